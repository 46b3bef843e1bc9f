#include "opsmith/Dialect/Linalg/Linalg.h"

#include "../Common/Folds.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Support/Permutation.h"

namespace opsmith::linalg {

static Permutation getOrder(TransposeOp transpose) {
  return *Permutation::get(transpose.getPermutation());
}

/// transpose(x, p)[indices]  =>  x[indices permuted by the inverse of p]
static bool forwardToExtracts(Rewriter &rewriter, TransposeOp transpose) {
  bool changed = false;
  for (Use *use : transpose->getResult().getUses())
    if (auto extract = use->getOwner()->as<tensor::ExtractOp>()) {
      rewriter.startAt(extract);
      SmallVector<Value, 6> indices = getOrder(transpose).inverse().apply(extract.getIndices());
      rewriter.replaceOp(extract,
                         tensor::ExtractOp::create(rewriter, transpose.getInput(), indices));
      changed = true;
    }
  return changed;
}

/// transpose(cast(x)) into y  =>  cast(transpose(x) into cast(y))
static bool absorbInputCast(Rewriter &rewriter, TransposeOp transpose) {
  Value input = skipCast<tensor::CastOp>(transpose.getInput());
  if (input == transpose.getInput())
    return false;
  Value init = transpose.getInit();
  Type type = init.getType().as<ShapedType>().withShape(
      getOrder(transpose).apply(input.getType().as<ShapedType>().getShape()));
  init = tensor::CastOp::create(rewriter, type, init).getDest();
  return replaceWithCast<tensor::CastOp>(rewriter, transpose,
                                         rewriter.cloneWith(transpose, {input, init}, type));
}

/// transpose(cast(x)) into cast(y)  =>  transpose(x) into y, for each cast whose sizes still agree
static bool absorbBufferCasts(Rewriter &rewriter, TransposeOp transpose) {
  auto getShape = [](Value view) { return view.getType().as<ShapedType>().getShape(); };
  Value input = transpose.getInput(), init = transpose.getInit();
  for (Value source : {skipCast<memref::CastOp>(input), input})
    for (Value target : {skipCast<memref::CastOp>(init), init})
      if ((source != input || target != init) &&
          ArrayRef(getOrder(transpose).apply(getShape(source))) == getShape(target)) {
        rewriter.setOperand(transpose.getInputUse(), source);
        rewriter.setOperand(transpose.getInitUse(), target);
        rewriter.eraseIfDead(input.getDefiningOp());
        rewriter.eraseIfDead(init.getDefiningOp());
        return true;
      }
  return false;
}

// On memrefs, the input may change between the two ops, and the init must be written.
bool TransposeOp::canonicalize(Rewriter &rewriter) {
  if (op->getNumResults() == 0)
    return absorbBufferCasts(rewriter, *this);
  // transpose(x, identity)  =>  x
  if (getOrder(*this).isIdentity() && getInput().getType() == getInit().getType()) {
    rewriter.replaceOp(op, getInput());
    return true;
  }
  // transpose(transpose(x, p), q)  =>  transpose(x, p then q)
  if (auto inner = getInput().getDefiningOp<TransposeOp>()) {
    setPermutation(getOrder(inner).then(getOrder(*this)).getIndices());
    rewriter.setOperand(getInputUse(), inner.getInput());
    rewriter.eraseIfDead(inner);
    return true;
  }
  return absorbInputCast(rewriter, *this) || forwardToExtracts(rewriter, *this);
}

} // namespace opsmith::linalg
