#include "RoundingModel.h"

using namespace opsmith;
using namespace opsmith::exec;

/// The largest size of each half of a perturbation, in units in the last place. Together they have
/// 4 times the standard deviation of a real rounding error.
constexpr double kNoiseUlps = 1.5;

/// Another framework's f32 and f64 code may use other formulas, and coarser library functions.
constexpr double kForeignNoiseFactor = 8;

/// A tensor core truncates each sum of 16 products. Those errors share a sign, and so grow
/// linearly.
constexpr double kTruncationNoisePerTerm = 1.0 / 32;

/// The distance between the numbers of `type` around `value`, which is finite.
static double getUlp(double value, ElementType type) {
  constexpr double kEpsilon[] = {0, 0x1p-10, 0x1p-7, 0x1p-23, 0x1p-52};
  constexpr double kMinNormal[] = {0, 0x1p-14, 0x1p-126, 0x1p-126, 0x1p-1022};
  constexpr uint64_t kExponentMask = uint64_t(0x7ff) << 52;
  auto powerOfTwo = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & kExponentMask);
  return std::max(powerOfTwo, kMinNormal[type.kind]) * kEpsilon[type.kind];
}

uint64_t RoundingModel::hashKey(uint64_t key) const {
  // SplitMix64's output function, which is the same on every machine.
  key += (options.seed + 1) * 0x9e3779b97f4a7c15;
  key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9;
  key = (key ^ key >> 27) * 0x94d049bb133111eb;
  return key ^ key >> 31;
}

double RoundingModel::computeNoise(ElementType type, NoiseKeys keys) const {
  // Each term is uniform in [-1, 1).
  double noise = 0;
  for (uint64_t key : keys)
    noise += static_cast<double>(static_cast<int64_t>(hashKey(key))) * 0x1p-63;
  return options.approximatesAllOps && type.bytes > 2 ? noise * kForeignNoiseFactor : noise;
}

Scalar RoundingModel::roundResult(double value, ElementType type, int roundingCount,
                                  NoiseKeys keys) const {
  // A zero is exact, as after a ReLU or a mask, or its operands' perturbations will move it.
  if (isPerturbed() && roundingCount != 0 && std::isfinite(value) && value != 0) {
    // Library functions of a 16-bit type are computed in f32, and so have one rounding's error.
    double ulpCount = type.bytes == 2 ? kNoiseUlps : std::max(kNoiseUlps, 0.75 * roundingCount);
    // Noise of a whole number of ulps makes the rounding that follows unbiased.
    value += computeNoise(type, keys) * ulpCount * getUlp(value, type);
  }
  return {type.fromDouble(value), Exactness::Approximate};
}

Scalar RoundingModel::roundSum(const SumStatistics &statistics, ElementType type) {
  auto [init, sum, squares, termCount, isContraction] = statistics;
  auto value = static_cast<double>(sum);
  // The root mean square of the partial sums, over all orders of the terms.
  auto partialSum = static_cast<double>(std::sqrt((init * init) + (((sum * sum) + squares) / 3)));
  if (isPerturbed() && std::isfinite(partialSum) && partialSum != 0) {
    ElementType accumulator = type.bytes == 2 && options.mode == RoundingMode::PerturbedWideSums
                                  ? ElementType::getFloat(ElementType::F32)
                                  : type;
    auto count = static_cast<double>(termCount);
    double growth = std::sqrt(count);
    if (isContraction && accumulator.kind == ElementType::F32)
      growth += count * kTruncationNoisePerTerm;
    // Each term may be rounded to `type` or, in an FMA, not be.
    auto norm = static_cast<double>(std::sqrt(squares));
    double termError = getUlp(norm, type);
    NoiseKeys keys = {std::bit_cast<uint64_t>(norm), createKey()};
    value += computeNoise(type, keys) * kNoiseUlps *
             std::hypot(growth * getUlp(partialSum, accumulator), termError);
  }
  return roundResult(value, type, /*roundingCount=*/1, {createKey(), createKey()});
}
