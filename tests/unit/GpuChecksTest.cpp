// The GPU bundle's checks, on the emulator: they pass right kernels, also on pointers that are only
// aligned to their elements, and fail wrong ones.
#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Input.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Target/CUDA/Compile.h"
#include "opsmith/Target/CUDA/Runtime.h"

#include "llvm/Support/MemoryBuffer.h"

#include <array>
#include <gtest/gtest.h>

using namespace opsmith;

namespace {

constexpr StringLiteral kFunctions = R"(
  func.func @permute(%in: memref<8x16x24xi16>, %out: memref<16x24x8xi16>) {
    linalg.transpose ins(%in : memref<8x16x24xi16>) outs(%out : memref<16x24x8xi16>)
        permutation = [1, 2, 0]
    return
  }
  func.func @matmul(%a: memref<40x24xf16>, %b: memref<40x32xf16>, %c: memref<24x32xf16>) {
    %zero = arith.constant 0.0 : f16
    linalg.fill ins(%zero : f16) outs(%c : memref<24x32xf16>)
    linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>,
                                   affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
        ins(%a, %b : memref<40x24xf16>, memref<40x32xf16>) outs(%c : memref<24x32xf16>)
    return
  })";

constexpr StringLiteral kDriver = R"(
  extern "C" cudaError_t start(int64_t *out, cudaStream_t stream) {
    auto permute = [](int16_t *in, int16_t *out) { return launch_permute(in, out, {}); };
    auto multiply = [](__half *a, __half *b, __half *c) { return launch_matmul(a, b, c, {}); };
    using namespace checks;
    int64_t wrong[6];
    for (int offset = 0; offset != 2; ++offset) {
      OPSMITH_TRY(checkPermutation<int16_t>(permute, {3, {8, 16, 24}, {1, 2, 0}}, offset,
                                            wrong[offset]));
      OPSMITH_TRY(checkMatmul<__half>(multiply, {24, 32, 40, 1, 0}, offset, wrong[2 + offset]));
    }
    OPSMITH_TRY(checkPermutation<int16_t>(permute, {3, {8, 16, 24}, {2, 0, 1}}, 0, wrong[4]));
    OPSMITH_TRY(checkMatmul<__half>(multiply, {24, 32, 40, 1, 1}, 0, wrong[5]));
    return cudaMemcpyAsync(out, wrong, sizeof wrong, cudaMemcpyHostToDevice, stream);
  })";

TEST(GpuChecks, TellRightKernelsFromWrongOnes) {
  Context context(getShippedDialects());
  Operation *module = loadModuleFromText(context, kFunctions, "functions");
  ASSERT_TRUE(module);
  std::optional<cuda::Program> program = cuda::compile(module);
  auto checks = llvm::MemoryBuffer::getFile(OPSMITH_SOURCE_DIR "/tests/gpu/checks.cuh");
  ASSERT_TRUE(program && checks);

  std::array<int64_t, 6> wrong{};
  cuda::Outcome outcome = cuda::runLauncher(
      cuda::Machine::Emulator, (program->source + (*checks)->getBuffer() + kDriver).str(), "start",
      {{{reinterpret_cast<char *>(wrong.data()), sizeof wrong}, "wrong"}});
  ASSERT_TRUE(outcome.findings.empty()) << outcome.findings.front().message;
  for (int i = 0; i != 4; ++i)
    EXPECT_EQ(wrong[i], 0) << i;
  EXPECT_GT(wrong[4], 8 * 16 * 24 * 9 / 10);
  EXPECT_GT(wrong[5], 24 * 32 * 9 / 10);
}

} // namespace
