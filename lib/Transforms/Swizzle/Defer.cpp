/// From copies and hints of whole operands back to requests, which kernels meet on tiles.
#include "../Staging.h"
#include "Requests.h"
#include "ViewChain.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREEGPU/IREEGPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/StridedView.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace opsmith {
namespace {

bool isInKernel(Operation *op) {
  while ((op = op->getParentOp()))
    if (op->is<gpu::LaunchOp>() || (op->is<scf::ForallOp>() && !isUnmappedLoop(op)))
      return true;
  return false;
}

bool isBufferHint(Operation *op) {
  return op->is<iree_codegen::SwizzleHintOp>() && isStridedViewOp(op);
}

/// What `input` is a window on, if that is staged outside any kernel: the result of a structured op
/// for a tensor, and of a hint for a memref. `wholes` has what the views passed so far lead back
/// to.
Value findStagedSource(Value input, llvm::DenseMap<Value, Value> &wholes) {
  SmallVector<Value> passed;
  input = skipViews(input, [&](Operation *view) {
    bool isNew =
        (view->is<tensor::ExtractSliceOp>() || (isStridedViewOp(view) && !isBufferHint(view))) &&
        !wholes.contains(view->getResult());
    if (isNew)
      passed.push_back(view->getResult());
    return isNew;
  });
  input = wholes.lookup_or(input, input);
  for (Value view : passed)
    wholes[view] = input;
  Operation *op = input.getDefiningOp();
  if (!op || isInKernel(op))
    return {};
  bool isCopy = op->is<linalg::StructuredOp>() &&
                (isCopyConfig(op->getAttr(kLoweringConfig)) || findInitSwizzle(input));
  return isCopy || isBufferHint(op) ? input : Value();
}

/// The request that stands for how `staged` is made.
PromotionRequest describe(Value staged, unsigned operand) {
  Operation *op = staged.getDefiningOp();
  Attribute config = op->getAttr(kLoweringConfig);
  auto hint = op->as<iree_codegen::SwizzleHintOp>();
  return {operand,
          isCopyConfig(config) ? config : iree_gpu::DerivedThreadConfigAttr::get(op->getContext()),
          hint ? readSwizzle(hint.getSwizzle()) : findInitSwizzle(staged)};
}

/// Returns whether `requests` changed. A request that the op makes itself goes first.
bool merge(PromotionRequests &requests, const PromotionRequest &request) {
  for (PromotionRequest &own : requests)
    if (own.operand == request.operand)
      return !own.swizzle && (own.swizzle = request.swizzle);
  requests.push_back(request);
  return true;
}

void unstage(Rewriter &rewriter, Value staged) {
  Operation *producer = staged.getDefiningOp();
  if (isBufferHint(producer))
    return rewriter.replaceOp(producer, producer->getOperand(0));
  if (isCopyConfig(producer->getAttr(kLoweringConfig)))
    producer->setAttr(kLoweringConfig, {});
  rewriter.notifyModified(producer);
  if (producer->is<linalg::CopyOp>() && producer->getOperand(0).getType() == staged.getType())
    return replaceAndClean(rewriter, producer, producer->getOperand(0), nullptr);
  if (!findInitSwizzle(staged))
    return;
  Use &init = *getAliasedOperand(staged).use;
  Operation *view = init.get().getDefiningOp();
  rewriter.startAt(producer);
  rewriter.setOperand(init, makeEmpty(rewriter, getSizesAsTyped(rewriter, init.get()),
                                      staged.getType().as<TensorType>()));
  rewriter.eraseIfDead(view);
}

} // namespace

std::optional<Refusal> deferPromotions(Rewriter &rewriter, Operation *root) {
  OrRefusal<RequestsByOp> plan = collectRequests(root);
  if (!plan)
    return plan.getRefusal();
  llvm::SetVector<Value> staged;
  llvm::DenseMap<Value, Value> wholes;
  for (auto &[op, requests] : *plan) {
    bool changed = false;
    for (auto [operand, input] : llvm::enumerate(op->as<linalg::StructuredOp>().getInputs()))
      if (Value source = findStagedSource(input, wholes)) {
        staged.insert(source);
        changed |= merge(requests, describe(source, operand));
      }
    if (changed)
      setPromotionRequests(rewriter, op, requests);
  }
  for (Value source : staged)
    unstage(rewriter, source);

  root->walkPostOrder([&](Operation *op) {
    if (!isBufferHint(op) || isInKernel(op))
      return;
    remarkDroppedSwizzle(op->getLocation(),
                         Refusal(op, "only tiles are swizzled, and no structured op reads any"));
    rewriter.replaceOp(op, op->getOperand(0));
  });
  return std::nullopt;
}

} // namespace opsmith
