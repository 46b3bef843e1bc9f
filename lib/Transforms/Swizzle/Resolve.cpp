/// A swizzle is applied to a whole allocation, by each element's offset from its start. Every view
/// then agrees on where an element lies, whether or not it was taken through the hint.
#include "SwizzledAccess.h"
#include "ViewChain.h"
#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/RowMajor.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace opsmith {
namespace {

struct Plan {
  Swizzle swizzle;
  /// The allocation, and then each view of it after its source.
  SmallVector<Value> views;
  llvm::SmallSetVector<Operation *, 4> loopNests;
};

bool isAllocation(Value buffer) {
  if (buffer.isBlockArgument())
    return gpu::LaunchOp::from(buffer.getBlock()->getParentOp()) &&
           buffer.getBlock() == buffer.getBlock()->getParent()->front();
  return buffer.getDefiningOp()->is<memref::AllocOp, memref::AllocaOp>();
}

bool isView(Operation *op) {
  return isStridedViewOp(op) || op->is<memref::ExtractStridedMetadataOp>();
}

/// Whether the op needs the buffer, but none of its elements.
bool ignoresElements(Operation *op) {
  return op->is<memref::DimOp, memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp>();
}

std::optional<Refusal> checkAllocation(Operation *hint, Value buffer, const Swizzle &swizzle) {
  if (!isAllocation(buffer))
    return Refusal(hint,
                   "the buffer is not allocated here, so others may see where its elements lie");
  auto type = buffer.getType().as<MemRefType>();
  if (type.getLayout())
    return Refusal(hint, "the allocation has a layout");
  int64_t known = 1;
  for (int64_t size : type.getShape())
    known = multiplySizes(known, isDynamic(size) ? 1 : size);
  if (!swizzle.isBijectionOn(known))
    return Refusal(hint,
                   "the allocation is not a whole number of rows of " + Twine(swizzle.rowWidth));
  return std::nullopt;
}

std::optional<Refusal> addUse(Plan &plan, Use &use) {
  Operation *user = use.getOwner();
  if (isView(user)) {
    auto type = user->getResult().getType().as<MemRefType>();
    if (!type || !type.getStridedLayout())
      return Refusal(user, "a view of the buffer has no rank or no strides");
    if (auto other = user->as<iree_codegen::SwizzleHintOp>();
        other && readSwizzle(other.getSwizzle()) != plan.swizzle)
      return Refusal(user, "the buffer is given two different swizzles");
    plan.views.push_back(user->getResult());
  } else if (isLoopNest(user)) {
    plan.loopNests.insert(user);
  } else if (!ignoresElements(user)) {
    return checkSwizzledAccess(use, plan.swizzle);
  }
  return std::nullopt;
}

OrRefusal<Plan> analyze(iree_codegen::SwizzleHintOp hint) {
  Plan plan{*readSwizzle(hint.getSwizzle()), {skipViews(hint.getOperand(), isView)}, {}};
  if (std::optional<Refusal> refusal = checkAllocation(hint, plan.views.front(), plan.swizzle))
    return *refusal;
  for (size_t i = 0; i != plan.views.size(); ++i)
    for (Use *use : plan.views[i].getUses())
      if (std::optional<Refusal> refusal = addUse(plan, *use))
        return *refusal;
  return plan;
}

void startAfter(Builder &b, Value buffer) {
  if (buffer.isBlockArgument())
    b.setInsertionPointToStart(buffer.getBlock());
  else
    b.setInsertionPointAfter(buffer.getDefiningOp());
}

StridedView viewAllocation(Builder &b, Value buffer) {
  startAfter(b, buffer);
  IndexList sizes = getSizes(b, buffer);
  StridedView view{buffer, getIndex(b.getContext(), 0), sizes, getRowMajorStrides(b, sizes)};
  if (sizes.size() == 1)
    return view;
  FoldResult count = getIndex(b.getContext(), 1);
  for (FoldResult size : sizes)
    count = mulIndex(b, count, size);
  ShapedType flat = buffer.getType().as<MemRefType>().withShape(splitMixed(count).statics);
  view.base = makeRowMajorView(b, buffer, flat, count);
  return view;
}

void apply(Rewriter &rewriter, const Plan &plan) {
  for (Operation *nest : plan.loopNests)
    lowerToLoops(rewriter, nest);

  // The accesses are listed first, as the rewritten ones may use the allocation itself.
  SmallVector<Use *> accesses;
  for (Value view : plan.views)
    for (Use *use : view.getUses())
      if (!isView(use->getOwner()) && !ignoresElements(use->getOwner()))
        accesses.push_back(use);

  llvm::DenseMap<Value, StridedView> views;
  views[plan.views.front()] = viewAllocation(rewriter, plan.views.front());
  for (Value view : llvm::drop_begin(plan.views)) {
    Operation *op = view.getDefiningOp();
    rewriter.startAt(op);
    StridedView source = views.lookup(op->getOperand(0));
    views[view] = isStridedViewOp(op)
                      ? applyViewOp(rewriter, op, source)
                      : StridedView{source.base, getIndex(op->getContext(), 0), {}, {}};
  }
  for (Use *use : accesses)
    swizzleAccess(rewriter, *use, views.at(use->get()), plan.swizzle);

  for (Value view : llvm::reverse(llvm::drop_begin(plan.views))) {
    Operation *op = view.getDefiningOp();
    if (op->is<iree_codegen::SwizzleHintOp>())
      rewriter.replaceOp(op, op->getOperand(0));
    else if (!op->hasUses())
      rewriter.eraseOp(op);
  }
}

} // namespace

std::optional<Refusal> resolveSwizzleHint(Rewriter &rewriter, Operation *hint) {
  OrRefusal<Plan> plan = analyze(hint->as<iree_codegen::SwizzleHintOp>());
  if (!plan)
    return plan.getRefusal();
  rewriter.setLocation(hint->getLocation());
  apply(rewriter, *plan);
  return std::nullopt;
}

std::optional<Refusal> swizzleAllocation(Rewriter &rewriter, Value view, const Swizzle &swizzle) {
  Value buffer = skipViews(view, isView);
  Operation *owner =
      buffer.isBlockArgument() ? buffer.getBlock()->getParentOp() : buffer.getDefiningOp();
  auto type = buffer.getType().as<MemRefType>();
  if (!isAllocation(buffer) || !type.hasStaticShape() || type.getLayout())
    return Refusal(owner, "the buffer is not an allocation with static sizes and no layout");

  SmallVector<Value> views = {buffer};
  SmallVector<iree_codegen::SwizzleHintOp, 1> hints;
  for (size_t i = 0; i != views.size(); ++i)
    for (Use *use : views[i].getUses())
      if (Operation *user = use->getOwner(); isView(user)) {
        views.push_back(user->getResult());
        if (auto hint = user->as<iree_codegen::SwizzleHintOp>())
          hints.push_back(hint);
      }
  if (hints.size() == 1 && readSwizzle(hints.front().getSwizzle()) == swizzle)
    return std::nullopt;
  for (iree_codegen::SwizzleHintOp hint : hints)
    rewriter.replaceOp(hint, hint.getOperand());

  SmallVector<Use *> uses(buffer.getUses());
  rewriter.setLocation(owner->getLocation());
  startAfter(rewriter, buffer);
  Value swizzled = makeSwizzled(rewriter, type, swizzle, [&](ShapedType storage) {
    buffer.setType(storage);
    return buffer;
  });
  rewriter.notifyModified(owner);
  for (Use *use : uses)
    if (!use->getOwner()->is<memref::DeallocOp>())
      rewriter.setOperand(*use, swizzled);
  return std::nullopt;
}

void resolveSwizzleHints(Rewriter &rewriter, Operation *root) {
  SmallVector<Operation *> hints;
  root->walkPostOrder([&](Operation *op) {
    if (op->is<iree_codegen::SwizzleHintOp>() && isStridedViewOp(op))
      hints.push_back(op);
  });
  for (Operation *hint : hints) {
    if (hint->isErased() || hint->getOperand(0) == hint->getResult())
      continue;
    if (std::optional<Refusal> refusal = resolveSwizzleHint(rewriter, hint)) {
      remarkDroppedSwizzle(hint->getLocation(), *refusal);
      rewriter.replaceOp(hint, hint->getOperand(0));
    }
  }
  // Composing index arithmetic leaves its parts unused.
  if (!hints.empty())
    root->walkPostOrder([&](Operation *op) {
      if (op->is<affine::ApplyOp, arith::ConstantOp>())
        rewriter.eraseIfDead(op);
    });
}

} // namespace opsmith
