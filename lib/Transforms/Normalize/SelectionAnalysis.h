/// Evaluating the comparisons and `arith.select` ops that update the accumulators of a reduction.
///
/// Such an expression only sees how the new element and the accumulator are ordered. So it is
/// evaluated for all orderings at once, as a bit mask.
#pragma once

#include "opsmith/IR/Builder.h"

#include <optional>

namespace opsmith {

class SelectionAnalysis {
public:
  using Mask = unsigned;
  /// The element is less than, equal to or greater than the accumulator, or one or both are NaN.
  static constexpr Mask kLess = 1, kEqual = 2, kGreater = 4, kElementNaN = 8, kAccumulatorNaN = 16,
                        kBothNaN = 32;
  static constexpr Mask kOrdered = kLess | kEqual | kGreater,
                        kUnordered = kElementNaN | kAccumulatorNaN | kBothNaN,
                        kAll = kOrdered | kUnordered;

  struct Candidates {
    /// Whether `value` is one of the two. The first other value of their type becomes the element.
    bool bind(Value value);

    Value accumulator;
    Value element = {};
  };

  /// `indexAccumulator` is that of an argmax, or null.
  explicit SelectionAnalysis(Value keyAccumulator, Value indexAccumulator = {})
      : key{keyAccumulator}, index{indexAccumulator} {}

  /// The orderings of `key` for which `value` is the element of `candidates`; for the others it is
  /// their accumulator. Nothing if it may be neither.
  std::optional<Mask> evaluateChoice(Value value, Candidates &candidates, unsigned depth = 0);
  /// The result of `evaluateChoice` for `key`, if `value` is a maximum or a minimum of numbers.
  std::optional<Mask> evaluateExtremum(Value value);
  /// Builds the one op for such a `mask`. For floats, it propagates NaN or ignores it.
  Value buildExtremum(Builder &b, Mask mask, bool propagatesNaN) const;

  Candidates key, index;
  /// What comparisons of `index` are taken to see, and whether there was one.
  Mask indexOrdering = kGreater;
  bool hasIndexComparison = false;

private:
  std::optional<Mask> evaluateCondition(Value condition, unsigned depth);
  std::optional<Mask> evaluateComparison(Operation *op, Candidates &candidates);

  bool hasSignedComparison = false, hasUnsignedComparison = false;
};

} // namespace opsmith
