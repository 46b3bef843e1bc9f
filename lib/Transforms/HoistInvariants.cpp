#include "opsmith/Transforms/HoistInvariants.h"

#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/MapToGPU.h"

namespace opsmith {

static bool isLess(Context &context, FoldResult lower, FoldResult upper) {
  std::optional<int64_t> excess = getUpperBound(
      AffineExpr::symbol(context, 0) - AffineExpr::symbol(context, 1), {lower, upper});
  return excess && *excess < 0;
}

static bool isSureToRun(Region &region) {
  Operation *op = region.getParentOp();
  Context &context = op->getContext();
  if (auto loop = op->as<scf::ForOp>()) {
    Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
    // Narrow integers may wrap, which bounds do not allow for.
    bool isExact = lower.getType().isIndex() || (getConstant(lower) && getConstant(upper));
    return isExact && isLess(context, lower, upper) &&
           (!loop.getUnsignedCmp() || getLowerBound(lower) >= 0);
  }
  if (auto loop = op->as<scf::ForallOp>())
    return llvm::equal(
        joinMixed(context, loop.getStaticLowerBound(), loop.getDynamicLowerBound()),
        joinMixed(context, loop.getStaticUpperBound(), loop.getDynamicUpperBound()),
        [&](FoldResult lower, FoldResult upper) { return isLess(context, lower, upper); });
  return &region == &op->getRegion(0);
}

static bool mayDivideByZero(AffineExpr expr) {
  if (!expr.isBinary())
    return false;
  bool divides = expr.getAffineKind() != AffineKind::Add && expr.getAffineKind() != AffineKind::Mul;
  return (divides && expr.getRhs().asConstant().value_or(0) <= 0) ||
         mayDivideByZero(expr.getLhs()) || mayDivideByZero(expr.getRhs());
}

/// An op that is declared speculatable still needs its sizes and indices to be in range, which may
/// hold only where the loop runs.
static bool mayBeOutOfRange(Operation *op) {
  if (op->is<affine::ApplyOp, affine::MinOp, affine::MaxOp>())
    return llvm::any_of(op->getAttr("map").as<AffineMap>().getResults(), mayDivideByZero);
  if (op->is<tensor::DimOp, memref::DimOp>()) {
    int64_t dim = getConstantInt(op->getOperand(1)).value_or(-1);
    return dim < 0 || dim >= op->getOperand(0).getType().as<ShapedType>().getRank();
  }
  if (op->is<memref::TransposeOp, memref::ExtractStridedMetadataOp>())
    return false;
  bool hasShape = false, isStatic = true;
  for (ValueRange values : {op->getOperands(), op->getResults()})
    for (Value value : values) {
      auto shaped = value.getType().as<ShapedType>();
      hasShape |= static_cast<bool>(shaped);
      isStatic &= shaped ? shaped.hasStaticShape() : !value.getType().isIndex();
    }
  return (hasShape && !isStatic) || op->is<memref::CastOp, memref::ReinterpretCastOp>();
}

/// A tensor may have been filled only where the loop runs, as a hoisted pad is.
static bool mayReadUnsetElements(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured && !op->hasTrait(trait::Elementwise))
    return false;
  return llvm::any_of(op->getUses(), [&](Use &use) {
    return use.get().getType().is<TensorType>() &&
           (!structured || structured.getBody()->getArgument(use.getIndex()).hasUses());
  });
}

static bool canLeave(Operation *op, Operation *loop, bool isReached) {
  if (op->hasTrait(trait::Terminator) || !(isReached ? isEffectFree(op) : isSpeculatable(op)))
    return false;
  // A tensor in a mapped loop says which memory holds it, and which threads compute it.
  auto isTensor = [](Value result) { return result.getType().is<TensorType>(); };
  if (loop->is<scf::ForallOp>() && !isUnmappedLoop(loop) &&
      llvm::any_of(op->getResults(), isTensor))
    return false;
  return op->walk([&](Operation *inner) {
    bool varies = llvm::any_of(inner->getOperands(), [&](Value operand) {
      return loop->definesInside(operand) && !op->definesInside(operand);
    });
    bool mayFail = !isReached && (mayBeOutOfRange(inner) || mayReadUnsetElements(inner));
    return varies || mayFail ? WalkResult::Stop : WalkResult::Advance;
  });
}

OrRefusal<unsigned> hoistInvariants(Rewriter &rewriter, Operation *loop) {
  if (!loop->is<scf::ForOp, scf::ForallOp, scf::WhileOp>())
    return Refusal(loop, "the target is not a loop");
  unsigned count = 0;
  for (Region &region : loop->getRegions()) {
    bool isReached = isSureToRun(region);
    for (Operation *op : *region.front()) {
      if (canLeave(op, loop, isReached)) {
        op->moveTo(loop->getBlock(), loop);
        rewriter.notifyModified(op);
        ++count;
      } else if (isReached) {
        // An op with unknown effects, such as an assertion, may be what guards those after it.
        isReached = forEachEffect(op, [](Value, uint8_t) {});
      }
    }
  }
  return count;
}

} // namespace opsmith
