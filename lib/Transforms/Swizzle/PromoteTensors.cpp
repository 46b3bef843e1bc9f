/// From a `lowering_config` to copies of tensors.
#include "../Staging.h"
#include "Requests.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/FoldTranspose.h"
#include "opsmith/Transforms/Swizzles.h"

namespace opsmith {
namespace {

/// Whether the op gives every element one value, so that reading it needs no memory.
bool isFill(linalg::StructuredOp op) {
  if (op->getNumResults() != 1 || !op.getIndexingMaps().back().asPermutation())
    return false;
  Value yielded = op.getBody()->back()->getOperand(0);
  if (op->is<linalg::FillOp>() || !op->definesInside(yielded) || getConstant(yielded))
    return true;
  return yielded.isBlockArgument() &&
         !op->getOperand(yielded.getIndex()).getType().is<ShapedType>();
}

bool isTransposing(Operation *op) {
  std::optional<Permutation> permutation = matchTranspose(op);
  return permutation && !permutation->isIdentity();
}

void remarkIfSwizzled(Operation *op, const PromotionRequest &request, Operation *cause,
                      const Twine &reason) {
  if (request.swizzle)
    remarkDroppedSwizzle(op->getLocation(),
                         Refusal(cause, "operand " + Twine(request.operand) + " " + reason));
}

/// A swizzled tensor for a copy of `source`; null if its size has no bound.
Value makeSwizzledEmpty(Builder &b, Value source, const Swizzle &swizzle) {
  auto type = source.getType().as<TensorType>();
  SmallVector<int64_t, 6> bounds = getSizeBounds(source);
  if (isDynamic(multiplySizes(bounds)) || llvm::is_contained(bounds, kDynamic))
    return {};
  Value whole = makeSwizzled(b, type.withShape(bounds), swizzle, [&](ShapedType flat) {
    return tensor::EmptyOp::create(b, flat, {}).getResult();
  });
  return makeCorner(b, whole, {}, getSizesAsTyped(b, source));
}

Operation *makeCopy(Builder &b, Operation *op, Value source, const PromotionRequest &request) {
  Value init = request.swizzle ? makeSwizzledEmpty(b, source, *request.swizzle) : Value();
  if (!init) {
    remarkIfSwizzled(op, request, op, "has a size with no bound");
    init = makeEmpty(b, getSizesAsTyped(b, source), source.getType().as<TensorType>());
  }
  Operation *copy = linalg::CopyOp::create(b, source, init);
  copy->setAttr(kLoweringConfig, request.copyConfig);
  return copy;
}

void promoteResult(Rewriter &rewriter, Operation *op, const PromotionRequest &request) {
  Value result = getAliasingResult(op->getUses()[request.operand]);
  SmallVector<Use *> uses(result.getUses());
  rewriter.setInsertionPointAfter(op);
  Value copy = makeCopy(rewriter, op, result, request)->getResult();
  for (Use *use : uses)
    rewriter.setOperand(*use, copy);
}

void promoteInput(Rewriter &rewriter, Operation *op, const PromotionRequest &request) {
  Use &operand = op->getUses()[request.operand];
  auto producer = operand.get().getDefiningOp<linalg::StructuredOp>();
  if (producer && isFill(producer))
    return remarkIfSwizzled(op, request, producer, "is a fill, which is not promoted");

  bool isSwizzled =
      producer && request.swizzle && findInitSwizzle(operand.get()) == request.swizzle;
  if (!producer || (isTransposing(producer) && !isSwizzled))
    return rewriter.setOperand(operand,
                               makeCopy(rewriter, op, operand.get(), request)->getResult());

  producer->setAttr(kLoweringConfig, request.copyConfig);
  rewriter.notifyModified(producer);
  if (!isSwizzled)
    remarkIfSwizzled(op, request, producer, "is computed in place, and not copied");
}

void apply(Rewriter &rewriter, Operation *op, ArrayRef<PromotionRequest> requests) {
  size_t numInputs = op->as<linalg::StructuredOp>().getInputs().size();
  for (const PromotionRequest &request : requests) {
    rewriter.startAt(op);
    if (!op->getOperand(request.operand).getType().is<TensorType>())
      remarkIfSwizzled(op, request, op, "is not a tensor");
    else if (request.operand < numInputs)
      promoteInput(rewriter, op, request);
    else
      promoteResult(rewriter, op, request);
  }
}

} // namespace

std::optional<Refusal> promoteRequestedOperands(Rewriter &rewriter, Operation *op) {
  if (!op->is<linalg::StructuredOp>())
    return Refusal(op, "only the operands of structured ops can be promoted");
  OrRefusal<PromotionRequests> requests = getPromotionRequests(op);
  if (!requests)
    return requests.getRefusal();
  apply(rewriter, op, *requests);
  return std::nullopt;
}

std::optional<Refusal> promoteMatmulOperands(Rewriter &rewriter, Operation *root) {
  OrRefusal<RequestsByOp> plan = collectRequests(root);
  if (!plan)
    return plan.getRefusal();
  for (auto &[op, requests] : *plan)
    apply(rewriter, op, requests);
  return std::nullopt;
}

} // namespace opsmith
