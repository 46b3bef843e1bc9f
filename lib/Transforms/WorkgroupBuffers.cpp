#include "WorkgroupBuffers.h"

#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/RowMajor.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

std::optional<int64_t> getMaxElements(Value buffer) {
  int64_t count = 1;
  for (unsigned dim : llvm::seq(buffer.getType().as<MemRefType>().getRank())) {
    std::optional<int64_t> most = getSizeUpperBound(buffer, dim);
    count = multiplySizes(count, most ? std::max<int64_t>(*most, 0) : kDynamic);
  }
  return isDynamic(count) ? std::nullopt : std::optional(count);
}

/// `buffer`, and the ranked views of it.
static SmallVector<Value> getViews(Value buffer) {
  SmallVector<Value> views = {buffer};
  for (size_t i = 0; i != views.size(); ++i)
    for (Use *use : views[i].getUses())
      if (Value view = getAliasingResult(*use); view && view.getType().is<MemRefType>() &&
                                                getAliasedOperand(view).aliasing == Aliasing::View)
        views.push_back(view);
  return views;
}

std::optional<Refusal> checkWorkgroupBuffer(Operation *allocation) {
  Value buffer = allocation->getResult();
  if (buffer.getType().as<MemRefType>().getLayout())
    return Refusal(allocation, "cannot put a buffer that has a layout in workgroup memory");
  if (!getMaxElements(buffer))
    return Refusal(allocation, "cannot put a buffer in workgroup memory: its size has no bound");
  SmallVector<Value> views = getViews(buffer);
  auto isOtherMemRef = [&](Value result) {
    return (result.getType().is<MemRefType>() || result.getType().is<UnrankedMemRefType>()) &&
           !llvm::is_contained(views, result);
  };
  for (Value view : views)
    for (Use *use : view.getUses())
      if (Operation *user = use->getOwner();
          user->hasTrait(trait::Terminator) || llvm::any_of(user->getResults(), isOtherMemRef) ||
          (!user->getRegions().empty() && !getDeclaredEffects(*use)))
        return Refusal(user, "cannot put a buffer in workgroup memory: this op passes it on, so "
                             "it may outlive its allocation");
  return std::nullopt;
}

void makeWorkgroupBuffer(Rewriter &rewriter, Operation *op, Operation *allocation) {
  Value buffer = allocation->getResult();
  auto space = gpu::AddressSpaceAttr::get(op->getContext(), gpu::AddressSpace::Workgroup);
  for (Value view : getViews(buffer)) {
    auto type = view.getType().as<MemRefType>();
    view.setType(MemRefType::get(type.getShape(), type.getElementType(), type.getLayout(), space));
    for (Use *use : view.getUses())
      if (use->getOwner()->is<memref::DeallocOp>())
        rewriter.eraseOp(use->getOwner());
  }

  auto launch = op->as<gpu::LaunchOp>();
  auto type = buffer.getType().as<MemRefType>();
  Value storage = launch.getBody().front()->addArgument(
      type.hasStaticShape() ? type : type.withShape({*getMaxElements(buffer)}),
      allocation->getLocation());
  launch.setWorkgroupAttributions(launch.getWorkgroupAttributions().value_or(0) + 1);
  rewriter.startAt(allocation);
  rewriter.replaceOp(allocation,
                     type.hasStaticShape()
                         ? storage
                         : makeRowMajorView(rewriter, storage, type, getSizes(rewriter, buffer)));
}

} // namespace opsmith
