// Small kernels with known costs, and with planted faults, on the emulator.
#include "opsmith/Exec/NarrowFloat.h"
#include "opsmith/Target/CUDA/Launcher.h"
#include "opsmith/Target/CUDA/Runtime.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>
#include <gtest/gtest.h>
#include <numeric>

using namespace opsmith;
using namespace opsmith::cuda;

namespace {

constexpr int kSide = 32;

struct Ran : Outcome {
  std::vector<float> out = std::vector<float>(size_t(kSide) * kSide);

  /// Whether a finding holds `text`.
  testing::AssertionResult found(StringRef text) const {
    testing::AssertionResult failure = testing::AssertionFailure();
    for (const Finding &finding : findings) {
      if (StringRef(finding.message).contains(text))
        return testing::AssertionSuccess() << finding.message;
      failure << finding.message << '\n';
    }
    return failure;
  }
};

/// Runs `body` with `in` holding 0, 1, 2 ... and `x` and `y` the thread's indices.
Ran run(const std::string &body, const std::string &configuration = "{1}, {32, 32}, 0") {
  std::string source = getPrelude().str() + R"(
    using namespace opsmith;
    __global__ void kernel(const float *in, float *out) {
      int x = threadIdx.x, y = threadIdx.y;
      )" + body + R"(
    }
    extern "C" cudaError_t start(const float *in, float *out, cudaStream_t stream) {
      return launch(kernel, )" +
                       configuration + ", stream, in, out); }";
  Ran ran;
  std::vector<float> in(ran.out.size());
  std::iota(in.begin(), in.end(), 0.0F);
  auto getBytes = [](std::vector<float> &data) {
    return MutableArrayRef(reinterpret_cast<char *>(data.data()), data.size() * sizeof(float));
  };
  static_cast<Outcome &>(ran) = runLauncher(Machine::Emulator, source, "start",
                                            {{getBytes(in), "in"}, {getBytes(ran.out), "out"}});
  return ran;
}

std::string transpose(const std::string &rowLength, const std::string &between) {
  return "float *tile = shared<float, 32 * 33, 0>(); int row = " + rowLength + R"(;
    float value = load(in, y * 32 + x);
    store(tile, y * row + x, value);
    )" + between +
         R"(
    value = load(tile, x * row + y);
    store(out, y * 32 + x, value);)";
}

TEST(Emulator, TransposesThroughAPaddedTileAtNoCost) {
  Ran ran = run(transpose("33", "barrier();"));
  ASSERT_FALSE(ran.found(""));
  for (int i = 0; i != kSide * kSide; ++i)
    ASSERT_EQ(ran.out[i], (i % kSide * kSide) + (i / kSide));
  EXPECT_EQ(ran.counters.sharedBankConflicts, 0U);
  EXPECT_EQ(ran.counters.getGlobalSectorEfficiency(), 1);
  EXPECT_EQ(ran.counters.kernelLaunches, 1U);
}

TEST(Emulator, CountsTheConflictsOfAnUnpaddedTile) {
  EXPECT_EQ(run(transpose("32", "barrier();")).counters.sharedBankConflicts, 32U * 31);
}

TEST(Emulator, SplitsWideAccessesIntoPhasesAndBroadcastsOneWord) {
  Ran ran = run(R"(float *tile = dynamicShared<float>(65536, 1024);
    storeVector(tile, x * 4, Vector<float, 4>{});  // Four phases, each over all banks.
    barrier();
    load(tile, 5);
    barrier();
    storeVector(tile, x * 8, Vector<float, 4>{});  // Four phases of two passes.)",
                "{1}, {32}, 69632");
  ASSERT_FALSE(ran.found(""));
  EXPECT_EQ(ran.counters.sharedBankConflicts, 4U);
}

TEST(Emulator, KeepsLanesTogetherOverLongLoops) {
  Ran ran = run("for (int i = 0; i != 5000; ++i) load(in, x * 8 + i % 8);", "{2}, {32}, 0");
  EXPECT_EQ(ran.counters.globalBytesUsed, 2U * 5000 * 32 * 4);
  EXPECT_EQ(ran.counters.getGlobalSectorEfficiency(), 0.125);
}

TEST(Emulator, FindsADroppedBarrier) {
  Ran ran = run(transpose("33", ""));
  EXPECT_TRUE(ran.found("race on a shared buffer"));
  EXPECT_EQ(ran.counters.races, 32U * 31);
}

TEST(Emulator, FindsAWriteThatOvertakesAnotherThreadsRead) {
  Ran ran = run(transpose("33", "barrier();") + "\nstore(tile, y * row + x, 0);");
  EXPECT_TRUE(ran.found("race on a shared buffer"));
}

TEST(Emulator, FindsARaceBetweenBlocks) {
  EXPECT_TRUE(run("store(out, x, 1);", "{2}, {32}, 0").found("by another block"));
}

TEST(Emulator, FindsDivergentBarriers) {
  EXPECT_TRUE(run("if (x < 7) barrier();").found("thread (7, 0, 0) has ended"));
  EXPECT_TRUE(run("if (y) barrier();\nelse barrier();").found("waits at another"));
}

TEST(Emulator, FindsBadAddresses) {
  EXPECT_TRUE(run("store(out, y * 32 + x + 1, 0);").found("write of 4 bytes at byte 4096 of out"));
  EXPECT_TRUE(run("load(shared<float, 31, 0>(), x - 1);").found("out-of-bounds read"));
  EXPECT_TRUE(run("float own[4]; store(own, x, 0);").found("private array"));
  EXPECT_TRUE(run("loadVector<4>(in, 2);").found("misaligned read of 16 bytes"));
}

TEST(Emulator, ForgetsSharedMemoryBetweenBlocks) {
  Ran ran = run(R"(float *tile = shared<float, 32, 0>();
    if (blockIdx.x == 0) store(tile, x, 1);
    load(tile, x);)",
                "{2}, {32}, 0");
  EXPECT_TRUE(
      ran.found("uninitialized byte 0 of a shared buffer, by thread (0, 0, 0) of block (1"));
}

TEST(Emulator, ReportsWhatTheDeviceWouldRefuse) {
  EXPECT_TRUE(run("", "{1}, {64, 32}, 0").found("invalid configuration"));
  EXPECT_TRUE(run("out[x] = 1;").found("crashed"));
  EXPECT_TRUE(run("no such thing;").found("failed on the CUDA source"));
}

// The expected places below are written as sums of strides over the bits of a lane's number and of
// an element's, as CUTLASS states them. The emulator follows the ISA's rows and columns.

TEST(Emulator, LoadsMatricesAsTheISALaysThemOut) {
  Ran ran = run(R"(__half *tile = shared<__half, 256, 0>();
    for (int i = x; i < 256; i += 32) store(tile, i, toHalf(i));
    barrier();
    auto plain = loadMatrices<4, false>(tile, x * 8);
    auto flipped = loadMatrices<2, true>(tile, x < 16 ? x * 8 : -1);
    for (int i = 0; i != 12; ++i)
      store(out, x * 12 + i, toFloat(i < 8 ? plain.elements[i] : flipped.elements[i - 8]));)",
                "{1}, {32}, 0");
  ASSERT_FALSE(ran.found(""));
  EXPECT_EQ(ran.counters.sharedBankConflicts, 0U);
  for (int lane = 0; lane != 32; ++lane)
    for (int i = 0; i != 12; ++i)
      ASSERT_EQ(ran.out[(lane * 12) + i],
                i < 8 ? (lane * 2) + (i % 2) + (i / 2 * 64)
                      : (lane % 4 * 16) + (lane / 4) + (i % 2 * 8) + ((i - 8) / 2 * 64));
}

TEST(Emulator, MultipliesMatricesAsTheISALaysThemOut) {
  // Each matrix holds a function of its column-major offsets; `b` is 8x16.
  Ran ran = run(R"(Vector<__nv_bfloat16, 8> a; Vector<__nv_bfloat16, 4> b; Vector<float, 4> c;
    auto place = [&](int i) { return x % 4 * 32 + x / 4 + i % 2 * 16 + i / 2 % 2 * 8 + i / 4 * 128; };
    for (int i = 0; i != 8; ++i) a.elements[i] = toBFloat16(place(i) % 13);
    for (int i = 0; i != 4; ++i) {
      b.elements[i] = toBFloat16((x % 4 * 16 + x / 4 + i % 2 * 8 + i / 2 * 64) % 11);
      c.elements[i] = place(i);
    }
    c = multiplyMatrices(a, b, c);
    for (int i = 0; i != 4; ++i) store(out, place(i), c.elements[i]);)",
                "{1}, {32}, 0");
  ASSERT_FALSE(ran.found(""));
  for (int place = 0; place != 128; ++place) {
    int sum = place;
    for (int k = 0; k != 16; ++k)
      sum += (((place % 16) + (16 * k)) % 13) * (((place / 16) + (8 * k)) % 11);
    ASSERT_EQ(ran.out[place], sum);
  }
}

TEST(Emulator, TakesEachMatrixAsOnePhase) {
  Ran ran = run(R"(float *tile = shared<float, 1024, 0>();
    copyAsync<4, true>(tile, x * 32, in, x * 4, 4);
    commitCopies(); waitForCopies<0>(); barrier();
    loadMatrices<2, false>(tile, x * 32);)",
                "{1}, {32}, 0");
  ASSERT_FALSE(ran.found(""));
  EXPECT_EQ(ran.counters.sharedBankConflicts, (4U + 2) * 7);
}

TEST(Emulator, FindsAWarpThatDoesNotMeet) {
  std::string multiply = "multiplyMatrices<__half>({}, {}, {});";
  EXPECT_TRUE(run("if (x != 9) " + multiply).found("lane 9 of its warp does not come"));
  EXPECT_TRUE(run("if (x < 5) " + multiply + "\nelse " + multiply).found("is at another"));
}

/// Copies the first 3 of each 4 elements in two groups, and reads a neighbour's first.
std::string copyTwice(const std::string &between) {
  return R"(float *tile = shared<float, 256, 0>();
    for (int i = 0; i != 2; ++i) {
      copyAsync<4, true>(tile, i * 128 + x * 4, in, x ? x * 4 : -64, x ? 3 : 0);
      commitCopies();
    }
    )" + between +
         R"(
    auto value = loadVector<4>(tile, (x ^ 1) * 4);
    storeVector(out, (x ^ 1) * 4, value);)";
}

TEST(Emulator, LandsACopyAtItsWait) {
  Ran ran = run(copyTwice("waitForCopies<1>(); barrier();"), "{1}, {32}, 0");
  ASSERT_FALSE(ran.found(""));
  for (int i = 0; i != 128; ++i)
    ASSERT_EQ(ran.out[i], i < 4 || i % 4 == 3 ? 0 : i);
  EXPECT_EQ(ran.counters.globalBytesUsed, (2U * 31 * 12) + 512);

  EXPECT_TRUE(run(copyTwice("waitForCopies<2>(); barrier();"), "{1}, {32}, 0")
                  .found("an asynchronous copy that has not been waited for"));
  EXPECT_TRUE(run(copyTwice("barrier(); waitForCopies<0>();"), "{1}, {32}, 0").found("race on"));
}

template <typename Format> void compareWithAPFloat(const llvm::fltSemantics &semantics) {
  for (unsigned bits = 0; bits != 1U << 16; ++bits) {
    APFloat number(semantics, APInt(16, bits));
    if (number.isNaN()) {
      ASSERT_TRUE(std::isnan(Format::widen(Format::narrow(Format::widen(bits)))));
      continue;
    }
    double value = Format::widen(bits);
    ASSERT_EQ(value, number.convertToDouble());
    double tie = (value + Format::widen(bits + 1)) / 2;
    for (double near : {value, value * 1.9, tie, tie * (1 + 0x1p-50), tie * (1 - 0x1p-50)}) {
      APFloat rounded(near);
      bool isInexact;
      rounded.convert(semantics, APFloat::rmNearestTiesToEven, &isInexact);
      ASSERT_TRUE(rounded.isNaN() || rounded.bitcastToAPInt() == Format::narrow(near)) << near;
    }
  }
}

TEST(NarrowFloat, RoundsAsAPFloatDoes) {
  compareWithAPFloat<Half>(APFloat::IEEEhalf());
  compareWithAPFloat<BFloat>(APFloat::BFloat());
}

} // namespace
