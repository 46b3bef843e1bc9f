/// Removing dimensions of size 1, which `keepdim` and a batch of one add.
///
/// Each operand is collapsed and each result expanded. Between two rewritten ops those reshapes
/// cancel, so the producer can fuse into its reader.
#include "../Bufferize/Tensors.h"
#include "GenericPlan.h"
#include "Reshapes.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

using bufferizer::getShapedType;
using linalg::StructuredOp;
using Operand = GenericPlan::Operand;

/// Whether an init is a slice or a loop-carried tensor, whose in-place update a reshape would hide.
static bool isUpdatedInPlace(const Operand &init) {
  return init.value.getDefiningOp<tensor::ExtractSliceOp>() ||
         (init.value.isBlockArgument() &&
          !init.value.getBlock()->getParentOp()->hasTrait(trait::IsolatedFromAbove));
}

/// Collapses the dimensions of size 1 that a constant indexes. Returns whether there were any.
static bool collapseOperand(Builder &b, Operand &operand) {
  SmallVector<AffineExpr, 6> indices;
  SmallVector<int64_t, 6> shape;
  for (auto [dim, index] : llvm::enumerate(operand.map.getResults()))
    if (int64_t size = getShapedType(operand.value).getShape()[dim];
        size != 1 || index.asConstant() != 0) {
      indices.push_back(index);
      shape.push_back(size);
    }
  if (indices.size() == operand.map.getNumResults())
    return false;
  Value collapsed = buildReshape(b, operand.value, shape);
  if (!collapsed)
    return false;
  operand.value = collapsed;
  operand.map = AffineMap::get(b.getContext(), operand.map.getNumDims(), 0, indices);
  return true;
}

/// Replaces the op of `plan`, unless the plan has its loops and no operand can be collapsed.
static StructuredOp collapseOperands(Rewriter &rewriter, GenericPlan &plan) {
  StructuredOp op = plan.op;
  rewriter.startAt(op);
  bool isChanged = plan.iteratorTypes.size() != plan.loops.size();
  for (Operand &input : plan.inputs)
    isChanged |= collapseOperand(rewriter, input);
  for (Operand &init : plan.inits)
    isChanged |= !isUpdatedInPlace(init) && collapseOperand(rewriter, init);
  if (!isChanged)
    return op;
  StructuredOp generic = plan.build(rewriter);
  SmallVector<Value, 2> results = op.getInits();
  for (auto [result, collapsed] : llvm::zip_equal(op->getResults(), generic->getResults()))
    if (result.hasUses())
      results[result.getIndex()] =
          buildReshape(rewriter, collapsed, getShapedType(result).getShape());
  replaceAndPrune(rewriter, op, results, generic);
  return generic;
}

StructuredOp dropUnitDimensions(Rewriter &rewriter, StructuredOp op) {
  GenericPlan plan(op);
  return llvm::is_contained(getStaticLoopRanges(op), 0) ? op : collapseOperands(rewriter, plan);
}

/// Whether the operands' sizes still agree with `ranges` once the loops are replaced by `loops`. A
/// dimension that `i + k` indexes may be longer than loop `i`, but one that `i` indexes may not.
static bool keepsSizes(GenericPlan &plan, ArrayRef<AffineExpr> loops, ArrayRef<int64_t> ranges) {
  for (const Operand &operand : plan.getOperands())
    for (auto [dim, index] : llvm::enumerate(operand.map.getResults())) {
      AffineExpr replaced = index.replace(loops);
      std::optional<int64_t> loop = index.asDim() ? index.asDim() : replaced.asDim();
      int64_t size = getShapedType(operand.value).getShape()[dim];
      if (replaced != index && loop && (isDynamic(size) || size != ranges[*loop]))
        return false;
    }
  return true;
}

/// Whether `loop` is the last row loop or the last column loop of a contraction.
static bool isLastMatrixLoop(const GenericPlan &plan, ArrayRef<AffineExpr> loops, unsigned loop) {
  auto getOwner = [&](unsigned candidate) {
    bool isInLhs = usesLoop(plan.inputs[0].map, candidate);
    bool isOwned = isInLhs != usesLoop(plan.inputs[1].map, candidate) &&
                   usesLoop(plan.inits[0].map, candidate);
    return isOwned ? std::optional(isInLhs) : std::nullopt;
  };
  return getOwner(loop) && llvm::none_of(llvm::seq<unsigned>(loops.size()), [&](unsigned other) {
           return other != loop && loops[other].asDim() && getOwner(other) == getOwner(loop);
         });
}

StructuredOp dropUnitLoops(Rewriter &rewriter, StructuredOp op) {
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  if (!llvm::is_contained(ranges, 1) || llvm::is_contained(ranges, 0))
    return op;
  GenericPlan plan(op);
  if (llvm::any_of(plan.inits, isUpdatedInPlace))
    return op;
  Context &context = op->getContext();
  for (auto [loop, range] : llvm::enumerate(ranges)) {
    if (range != 1 || (isBinaryReduction(op) && isLastMatrixLoop(plan, plan.loops, loop)))
      continue;
    AffineExpr previous = std::exchange(plan.loops[loop], AffineExpr::constant(context, 0));
    if (!keepsSizes(plan, plan.loops, ranges))
      plan.loops[loop] = previous;
  }

  SmallVector<linalg::IteratorType> keptTypes;
  for (auto [loop, type] : llvm::zip_equal(plan.loops, plan.iteratorTypes))
    if (loop.asDim()) {
      loop = AffineExpr::dim(context, keptTypes.size());
      keptTypes.push_back(type);
    }
  plan.iteratorTypes = keptTypes;
  for (Operand &operand : plan.getOperands())
    operand.map = operand.map.compose(AffineMap::get(context, keptTypes.size(), 0, plan.loops));
  return collapseOperands(rewriter, plan);
}

} // namespace opsmith
