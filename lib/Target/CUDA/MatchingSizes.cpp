/// A kernel trusts its operands to have the sizes that its loops run over, so the launcher checks.
#include "OpUtilities.h"
#include "Pipeline.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith::cuda {

namespace {

/// Bounds on an affine expression, inclusive.
struct Interval {
  FoldResult low, high;
  /// Whether some iteration attains each bound.
  bool isTight = true;
};

} // namespace

/// Bounds `expr` where dimension `i` is below `ranges[i]`, and every range is positive. A map of a
/// structured op has no symbols, so each factor and divisor is a constant.
static Interval computeInterval(Builder &b, AffineExpr expr, ArrayRef<FoldResult> ranges) {
  Context &context = b.getContext();
  FoldResult zero = getIndex(context, 0), one = getIndex(context, 1);
  if (std::optional<int64_t> constant = expr.asConstant())
    return {getIndex(context, *constant), getIndex(context, *constant)};
  if (std::optional<int64_t> dim = expr.asDim())
    return {zero, subIndex(b, ranges[*dim], one)};
  Interval lhs = computeInterval(b, expr.getLhs(), ranges),
           rhs = computeInterval(b, expr.getRhs(), ranges);
  AffineKind kind = expr.getAffineKind();
  if (kind == AffineKind::Mod)
    return {zero, subIndex(b, rhs.high, one), false};
  if (kind == AffineKind::Add) {
    bool sharesDim = llvm::any_of(llvm::seq<unsigned>(ranges.size()), [&](unsigned dim) {
      return expr.getLhs().usesDim(dim) && expr.getRhs().usesDim(dim);
    });
    return {addIndex(b, lhs.low, rhs.low), addIndex(b, lhs.high, rhs.high),
            lhs.isTight && rhs.isTight && !sharesDim};
  }
  if (getConstantInt(rhs.low).value_or(0) < 0)
    std::swap(lhs.low, lhs.high);
  AffineExpr step = AffineExpr::binary(kind, AffineExpr::dim(context, 0), expr.getRhs());
  return {makeApply(b, step, lhs.low), makeApply(b, step, lhs.high), lhs.isTight};
}

static Value buildIsOutside(Builder &b, const Interval &interval, FoldResult size) {
  Value isNegative = isBelow(b, interval.low, getIndex(b.getContext(), 0));
  Value isTooLarge = buildComparison(b, arith::CmpIPredicate::sge, interval.high, size);
  return arith::OrIOp::create(b, isNegative, isTooLarge).getResult();
}

static void assertInBounds(Builder &b, Value isOutside) {
  Value isInside = arith::XOrIOp::create(b, isOutside,
                                         materialize(b, IntegerAttr::getBool(b.getContext(), true)))
                       .getResult();
  cf::AssertOp::create(b, isInside, "an operand is indexed out of bounds");
}

/// Asserts that every iteration gives `index` a value from 0 to below `size`.
static void assertIndexRange(Builder &b, AffineExpr index, FoldResult size,
                             ArrayRef<FoldResult> ranges) {
  Context &context = b.getContext();
  FoldResult zero = getIndex(context, 0);
  Interval interval = computeInterval(b, index, ranges);
  std::optional<int64_t> excess = getConstantInt(subIndex(b, interval.high, size));
  if (getConstantInt(interval.low).value_or(-1) >= 0 && excess && *excess < 0)
    return;
  Value isOutside = buildIsOutside(b, interval, size);
  for (FoldResult range : ranges)
    if (getConstantInt(range).value_or(0) <= 0)
      isOutside = arith::AndIOp::create(b, isOutside, isBelow(b, zero, range)).getResult();
  if (interval.isTight)
    return assertInBounds(b, isOutside);

  // The bounds may be pessimistic, so where they do not fit, each index is tested.
  Builder inner = b;
  enterIf(inner, isOutside);
  IndexList iteration(ranges.size(), zero);
  for (auto [dim, range] : llvm::enumerate(ranges))
    if (index.usesDim(dim))
      iteration[dim] = enterLoop(inner, zero, range, getIndex(context, 1));
  FoldResult value = makeApply(inner, index, iteration);
  assertInBounds(inner, buildIsOutside(inner, {value, value}, size));
}

static void assertSizes(Builder &b, Operation *op, ArrayRef<FoldResult> ranges,
                        ArrayRef<AffineMap> maps) {
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), maps))
    for (auto [dim, index] : llvm::enumerate(map.getResults())) {
      FoldResult size = getSize(b, operand, dim);
      if (!index.asDim())
        assertIndexRange(b, index, size, ranges);
      else if (FoldResult range = ranges[*index.asDim()]; !isSameIndex(size, range))
        cf::AssertOp::create(b, buildComparison(b, arith::CmpIPredicate::eq, size, range),
                             "the operands' sizes differ");
    }
}

static bool isRankedTensor(Value value) { return value.getType().is<TensorType>(); }

void assertMatchingSizes(func::FuncOp function) {
  function->walk([&](Operation *op) {
    if (op == function || op->is<scf::ForOp, scf::IfOp, scf::WhileOp>())
      return WalkResult::Advance;
    Builder b = Builder::before(op);
    if (auto structured = op->as<linalg::StructuredOp>()) {
      assertSizes(b, op, getLoopRanges(b, op), structured.getIndexingMaps());
    } else if ((op->is<memref::CopyOp>() && isLoopNest(op)) ||
               (op->hasTrait(trait::Elementwise) && op->getNumOperands() > 1 &&
                llvm::all_of(op->getOperands(), isRankedTensor))) {
      IndexList sizes = getSizes(b, op->getOperand(0));
      AffineMap identity = AffineMap::getIdentity(b.getContext(), sizes.size());
      assertSizes(b, op, sizes, SmallVector<AffineMap>(op->getNumOperands(), identity));
    }
    return WalkResult::SkipRegions;
  });
}

} // namespace opsmith::cuda
