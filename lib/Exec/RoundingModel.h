/// The rounding errors by which a correct back end or schedule may differ from the interpreter.
///
/// A perturbed run draws them at random, several times larger than real ones, so that a few runs
/// span the results of all correct implementations. `Reference` makes such runs.
///
/// A real error depends on the operands, so a loop that adds the same number again and again makes
/// the same error each time. To grow as such errors do, a perturbation is a hash of its operands.
#pragma once

#include "opsmith/Exec/Interpreter.h"

#include <array>

namespace opsmith::exec {

/// What the rounding error of a sum depends on, whatever the order of its terms. The type is wide
/// enough for the square of any `double`.
struct SumStatistics {
  long double init = 0;
  /// Includes `init`.
  long double sum = 0;
  long double sumOfSquaredTerms = 0;
  uint64_t termCount = 0;
  /// Whether the terms are products, which a tensor core may compute.
  bool isContraction = false;
};

class RoundingModel {
public:
  explicit RoundingModel(const RoundingOptions &options) : options(options) {}

  /// Whether a reduction's sums are to be gathered in `SumStatistics` and given to `roundSum`.
  bool hasExactSums() const { return options.mode != RoundingMode::AsWritten; }

  /// A key whose perturbations are independent of all others.
  uint64_t createKey() { return hashKey(++keyCount); }

  /// Each of these gives half of one perturbation.
  using NoiseKeys = std::array<uint64_t, 2>;

  /// Rounds the result of an op that may round differently elsewhere. `roundingCount` is the
  /// largest error of the op in half units in the last place: 1 if it is correctly rounded.
  Scalar roundResult(double value, ElementType type, int roundingCount, NoiseKeys keys) const;
  Scalar roundSum(const SumStatistics &statistics, ElementType type);

  const RoundingOptions options;

private:
  bool isPerturbed() const { return hasExactSums() && options.mode != RoundingMode::ExactSums; }
  uint64_t hashKey(uint64_t key) const;
  /// The factor of one perturbation of a value of `type`.
  double computeNoise(ElementType type, NoiseKeys keys) const;

  uint64_t keyCount = 0;
};

} // namespace opsmith::exec
