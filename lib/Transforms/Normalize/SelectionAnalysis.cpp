#include "SelectionAnalysis.h"

#include "opsmith/Dialect/Arith/Arith.h"

#include <array>
#include <utility>

namespace opsmith {

using Mask = SelectionAnalysis::Mask;

/// Bounds the recursion, which may visit a value several times.
constexpr unsigned kMaxDepth = 6;

static bool isMaximumOp(Operation *op) {
  return op->is<arith::MaximumFOp, arith::MaxNumFOp, arith::MaxSIOp, arith::MaxUIOp>();
}

static bool isExtremumOp(Operation *op) {
  return isMaximumOp(op) ||
         op->is<arith::MinimumFOp, arith::MinNumFOp, arith::MinSIOp, arith::MinUIOp>();
}

bool SelectionAnalysis::Candidates::bind(Value value) {
  if (!element && value != accumulator && value.getType() == accumulator.getType())
    element = value;
  return value == accumulator || value == element;
}

std::optional<Mask> SelectionAnalysis::evaluateChoice(Value value, Candidates &candidates,
                                                      unsigned depth) {
  Operation *op = value == candidates.element ? nullptr : value.getDefiningOp();
  if (op && &candidates == &key && isExtremumOp(op) &&
      llvm::count(op->getOperands(), key.accumulator) == 1 &&
      key.bind(op->getOperand(op->getOperand(0) == key.accumulator))) {
    hasSignedComparison |= op->is<arith::MaxSIOp, arith::MinSIOp>();
    hasUnsignedComparison |= op->is<arith::MaxUIOp, arith::MinUIOp>();
    return (isMaximumOp(op) ? kGreater : kLess) |
           (op->is<arith::MaxNumFOp, arith::MinNumFOp>() ? kAccumulatorNaN : kElementNaN);
  }
  auto select = arith::SelectOp::from(op);
  if (!select) {
    if (!candidates.bind(value))
      return std::nullopt;
    return value == candidates.element ? kAll : 0;
  }
  std::optional<Mask> condition = evaluateCondition(select.getCondition(), depth + 1);
  if (!condition)
    return std::nullopt;
  std::optional<Mask> onTrue = evaluateChoice(select.getTrueValue(), candidates, depth + 1),
                      onFalse = evaluateChoice(select.getFalseValue(), candidates, depth + 1);
  if (!onTrue || !onFalse)
    return std::nullopt;
  return (*condition & *onTrue) | (~*condition & *onFalse);
}

std::optional<Mask> SelectionAnalysis::evaluateExtremum(Value value) {
  std::optional<Mask> mask = evaluateChoice(value, key);
  Type type = value.getType();
  bool isExtremum = mask && key.element && bool(*mask & kLess) != bool(*mask & kGreater) &&
                    !(hasSignedComparison && hasUnsignedComparison) && !type.is<ShapedType>();
  return isExtremum ? mask : std::nullopt;
}

Value SelectionAnalysis::buildExtremum(Builder &b, Mask mask, bool propagatesNaN) const {
  auto build = [&]<typename MaxOp, typename MinOp>() {
    return mask & kGreater ? MaxOp::create(b, key.element, key.accumulator).getResult()
                           : MinOp::create(b, key.element, key.accumulator).getResult();
  };
  if (key.element.getType().is<FloatType>())
    return propagatesNaN ? build.operator()<arith::MaximumFOp, arith::MinimumFOp>()
                         : build.operator()<arith::MaxNumFOp, arith::MinNumFOp>();
  return hasSignedComparison ? build.operator()<arith::MaxSIOp, arith::MinSIOp>()
                             : build.operator()<arith::MaxUIOp, arith::MinUIOp>();
}

std::optional<Mask> SelectionAnalysis::evaluateCondition(Value condition, unsigned depth) {
  Operation *op = condition.getDefiningOp();
  if (!op || depth > kMaxDepth)
    return std::nullopt;
  if (op->is<arith::CmpIOp>() && llvm::is_contained(op->getOperands(), index.accumulator)) {
    hasIndexComparison = true;
    return evaluateComparison(op, index).transform(
        [&](Mask mask) { return mask & indexOrdering ? kAll : 0; });
  }
  if (op->is<arith::CmpFOp, arith::CmpIOp>())
    return evaluateComparison(op, key);
  if (!op->is<arith::AndIOp, arith::OrIOp>())
    return std::nullopt;
  std::optional<Mask> lhs = evaluateCondition(op->getOperand(0), depth + 1),
                      rhs = evaluateCondition(op->getOperand(1), depth + 1);
  if (!lhs || !rhs)
    return std::nullopt;
  return op->is<arith::AndIOp>() ? *lhs & *rhs : *lhs | *rhs;
}

std::optional<Mask> SelectionAnalysis::evaluateComparison(Operation *op, Candidates &candidates) {
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (!candidates.bind(lhs) || !candidates.bind(rhs))
    return std::nullopt;
  // The orderings of `(lhs, rhs)` for which the predicate holds, in the order of the enum's cases.
  constexpr Mask kAtMost = kLess | kEqual, kAtLeast = kGreater | kEqual,
                 kUnequal = kLess | kGreater;
  Mask mask = 0;
  if (auto comparison = op->as<arith::CmpIOp>()) {
    constexpr std::array<Mask, 10> kMasks = {kEqual,   kUnequal, kLess,   kAtMost,  kGreater,
                                             kAtLeast, kLess,    kAtMost, kGreater, kAtLeast};
    arith::CmpIPredicate predicate = comparison.getPredicate();
    mask = kMasks[std::to_underlying(predicate)];
    if (&candidates == &key && predicate > arith::CmpIPredicate::ne)
      (predicate >= arith::CmpIPredicate::ult ? hasUnsignedComparison : hasSignedComparison) = true;
  } else {
    constexpr std::array<Mask, 16> kMasks = {
        0,      kEqual,   kGreater, kAtLeast, kLess,   kAtMost,  kUnequal, kOrdered,
        kEqual, kGreater, kAtLeast, kLess,    kAtMost, kUnequal, 0,        kOrdered};
    arith::CmpFPredicate predicate = op->as<arith::CmpFOp>().getPredicate();
    mask = kMasks[std::to_underlying(predicate)] |
           (predicate > arith::CmpFPredicate::ORD ? kUnordered : 0);
  }
  if (lhs == rhs) {
    Mask isNaN = kBothNaN | (lhs == candidates.element ? kElementNaN : kAccumulatorNaN);
    return (mask & kUnordered ? isNaN : 0) | (mask & kEqual ? kAll & ~isNaN : 0);
  }
  bool isAsymmetric = bool(mask & kLess) != bool(mask & kGreater);
  return lhs == candidates.accumulator && isAsymmetric ? mask ^ kUnequal : mask;
}

} // namespace opsmith
