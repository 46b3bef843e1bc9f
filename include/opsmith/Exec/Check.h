/// Random inputs for a function, and the bitwise comparison of arrays. Exec/Reference.h compares
/// with a tolerance for rounding.
#pragma once

#include "opsmith/Exec/Array.h"

namespace opsmith::exec {

/// The size that random data has in every dynamic dimension, so that the sizes agree.
inline constexpr int64_t kRandomDynamicSize = 13;

enum class InputDistribution : uint8_t {
  /// Floats in (-1, 1), integers of magnitude 1 to 100, indices from 1 to 8, and booleans. So
  /// nothing divides by zero.
  Unit,
  /// As `Unit`, but floats of rank 2 or more are scaled down as a model's weights are, so that a
  /// contraction keeps the magnitude of its other operand.
  Scaled,
  /// As `Scaled`, but integers, and floats of rank 0 or 1 such as variances, are positive.
  PositiveVectors,
  /// As `Scaled`, but all floats are positive, and integers are 0 or 1.
  Positive,
};
inline constexpr InputDistribution kInputDistributions[] = {
    InputDistribution::Unit, InputDistribution::Scaled, InputDistribution::PositiveVectors,
    InputDistribution::Positive};

/// Such as "scaled like weights".
StringRef describeDistribution(InputDistribution distribution);

struct RandomOptions {
  InputDistribution distribution = InputDistribution::Unit;
  /// The first argument is taken for a model's input, and is never scaled.
  unsigned argumentIndex = 0;
  int64_t dynamicSize = kRandomDynamicSize;
};

/// Row-major data for a value of `type`, which can be run. It is the same on every machine. Gives
/// nothing if the array would pass `maxBytes`.
std::optional<Array> makeRandom(Type type, uint64_t seed, uint64_t maxBytes,
                                const RandomOptions &options = {});
/// The same with zeros, which takes no time however large it is.
std::optional<Array> makeZeros(Type type, uint64_t maxBytes,
                               int64_t dynamicSize = kRandomDynamicSize);

/// Describes how `actual` differs from `expected` in shape or in the bits of an element, if it
/// does. An uninitialized element of `expected` matches anything.
std::optional<std::string> findDifference(const Array &expected, const Array &actual);

} // namespace opsmith::exec
