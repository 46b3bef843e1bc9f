// Launchers that are called with pointers which opsmith-run never makes.
#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Input.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Target/CUDA/Compile.h"
#include "opsmith/Target/CUDA/Runtime.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include <array>
#include <gtest/gtest.h>
#include <numeric>

using namespace opsmith;

namespace {

constexpr size_t kRows = 8, kColumns = 64, kSize = kRows * kColumns;

constexpr StringLiteral kTranspose = R"(
  func.func @main(%in: memref<8x64xf32>, %out: memref<64x8xf32>) {
    linalg.transpose ins(%in : memref<8x64xf32>) outs(%out : memref<64x8xf32>) permutation = [1, 0]
    return
  })";

cuda::Program compile(StringRef text, const cuda::CompileOptions &options = {}) {
  Context context(getShippedDialects());
  return cuda::compile(loadModuleFromText(context, text, "test"), options)
      .value_or(cuda::Program());
}

/// Runs `calls` as the body of a launcher, whose buffer `p` is `memory` and counts up from 0.
/// There, `EXPECT` fails the run unless its condition holds.
cuda::Outcome run(const cuda::Program &program, const std::string &calls,
                  std::vector<float> &memory) {
  std::string source =
      program.source + "#define EXPECT(...) if (!(__VA_ARGS__)) return cudaErrorAssert\n" +
      "extern \"C\" cudaError_t start(float *p, cudaStream_t stream) {" + calls + "}";
  std::iota(memory.begin(), memory.end(), 0.0F);
  MutableArrayRef bytes(reinterpret_cast<char *>(memory.data()), memory.size() * sizeof(float));
  return cuda::runLauncher(cuda::Machine::Emulator, source, "start", {{bytes, "p"}});
}

} // namespace

TEST(Launcher, PointersNeedOnlyTheirElementsAlignment) {
  std::vector<float> memory(6 * kSize);
  cuda::Outcome outcome = run(compile(kTranspose), R"(
    OPSMITH_TRY(launch_main(p + 1, p + 1024, stream));
    OPSMITH_TRY(launch_main(p, p + 1539, stream));
    return launch_main(p + 4, p + 2560, stream);)",
                              memory);
  ASSERT_TRUE(outcome.findings.empty()) << outcome.findings.front().message;
  EXPECT_EQ(outcome.counters.kernelLaunches, 3U);
  for (auto [from, to] : {std::pair<size_t, size_t>(1, 1024), {0, 1539}, {4, 2560}})
    for (size_t i = 0; i != kSize; ++i)
      ASSERT_EQ(size_t(memory[to + i]), from + (i % kRows * kColumns) + (i / kRows));
}

TEST(Launcher, CallerMaySupplyTheWorkspace) {
  cuda::Program program = compile(R"(
    func.func @main(%in: memref<?xf32>) -> memref<?x1xf32> {
      %c0 = arith.constant 0 : index
      %n = memref.dim %in, %c0 : memref<?xf32>
      %temporary = memref.alloc(%n) : memref<?xf32>
      memref.copy %in, %temporary : memref<?xf32> to memref<?xf32>
      %out = memref.alloc(%n) : memref<?x1xf32>
      linalg.broadcast ins(%temporary : memref<?xf32>) outs(%out : memref<?x1xf32>) dimensions = [1]
      return %out : memref<?x1xf32>
    })");
  std::vector<float> memory(1024);
  cuda::Outcome outcome = run(program, R"(
    int64_t shape[2], bytes;
    OPSMITH_TRY(get_sizes_main(100, shape, &bytes));
    EXPECT(shape[0] == 100 && shape[1] == 1 && bytes == 512);
    OPSMITH_TRY(get_sizes_main(100, nullptr, nullptr));
    EXPECT(get_sizes_main(-1, shape, &bytes) == cudaErrorInvalidValue);
    // Too small, misaligned, and overlapping the input.
    EXPECT(enqueue_main(p, p + 128, 100, p + 256, bytes - 1, stream) == cudaErrorInvalidValue);
    EXPECT(enqueue_main(p, p + 128, 100, p + 260, bytes, stream) == cudaErrorInvalidValue);
    EXPECT(enqueue_main(p, p + 512, 100, p + 64, bytes, stream) == cudaErrorInvalidValue);
    return enqueue_main(p, p + 128, 100, p + 256, bytes, stream);)",
                              memory);
  ASSERT_TRUE(outcome.findings.empty()) << outcome.findings.front().message;
  EXPECT_EQ(outcome.counters.kernelLaunches, 2U);
  for (size_t i = 0; i != 100; ++i) {
    ASSERT_EQ(size_t(memory[128 + i]), i);
    ASSERT_EQ(size_t(memory[256 + i]), i);
  }
}

TEST(Launcher, LoaderValidatesTheWeightFile) {
  cuda::Program program = compile(R"(
    func.func @main() -> tensor<3xf32> {
      %weights = arith.constant dense<[7.0, 8.0, 9.0]> : tensor<3xf32>
      return %weights : tensor<3xf32>
    })",
                                  {.maxEmbeddedBytes = 0});
  // The right file, one with a wrong bit in its header and in its data, and a truncated one.
  std::vector<std::string> files(4, program.weights);
  files[1][12] ^= 1;
  files[2].back() ^= 1;
  files[3].pop_back();
  std::array<llvm::FileRemover, 4> removers;
  std::string calls = "const char *paths[] = {";
  for (auto [contents, remover] : llvm::zip_equal(files, removers)) {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("weights", "safetensors", path));
    remover.setFile(path);
    ASSERT_TRUE(writeFile(path, contents));
    calls += ("R\"path(" + path + ")path\", ").str();
  }
  std::vector<float> memory(3);
  cuda::Outcome outcome = run(program, calls + R"(};
    EXPECT(launch_main(p, stream) == cudaErrorIllegalState);
    EXPECT(load_weights_main("") == cudaErrorFileNotFound);
    OPSMITH_TRY(load_weights_main(paths[0]));
    for (int i = 1; i != 4; ++i) {
      EXPECT(load_weights_main(paths[i]) == cudaErrorInvalidValue);
    }
    OPSMITH_TRY(launch_main(p, stream));
    OPSMITH_TRY(free_weights_main());
    EXPECT(launch_main(p, stream) == cudaErrorIllegalState);
    return cudaSuccess;)",
                              memory);
  ASSERT_TRUE(outcome.findings.empty()) << outcome.findings.front().message;
  EXPECT_EQ(memory, std::vector<float>({7, 8, 9}));
}
