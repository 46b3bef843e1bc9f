/// Deciding what runs on the host and what in a kernel, where no schedule has.
///
/// The host keeps scalar arithmetic, allocations, and the control flow around kernels. A loop of
/// plain loads and stores becomes a kernel of one thread, since only that keeps its order.
#include "Fallbacks.h"
#include "Pipeline.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/MapToGPU.h"

namespace opsmith::cuda {

static bool holds(Operation *root, function_ref<bool(Operation *)> predicate) {
  return !root->walk([&](Operation *op) {
    return op != root && predicate(op) ? WalkResult::Stop : WalkResult::Advance;
  });
}

static bool needsHost(Operation *op) {
  return op->is<gpu::LaunchOp, memref::AllocOp, memref::AllocaOp, memref::DeallocOp>() ||
         isBlockLoop(op);
}

bool becomesKernel(Operation *op) {
  if (isUnmappedLoop(op))
    return !holds(op, needsHost);
  if (op->is<gpu::LaunchOp, scf::ForallOp, memref::StoreOp>() || isLoopNest(op))
    return true;
  auto staysOutside = [](Operation *inner) {
    return needsHost(inner) || inner->is<scf::ForallOp>() || isLoopNest(inner);
  };
  auto isAccess = [](Operation *inner) { return inner->is<memref::LoadOp, memref::StoreOp>(); };
  auto isShaped = [](Value result) { return result.getType().is<ShapedType>(); };
  return op->is<scf::ForOp, scf::IfOp, scf::WhileOp>() && !holds(op, staysOutside) &&
         holds(op, isAccess) && llvm::none_of(op->getResults(), isShaped);
}

/// The nearest op before or after `op` in its block that has effects, if that is a store.
static Operation *findStoreBeside(Operation *op, Operation *(Operation::*step)() const) {
  do
    op = (op->*step)();
  while (op && isEffectFree(op));
  return op && op->is<memref::StoreOp>() ? op : nullptr;
}

/// Wraps `op` in a launch, with the stores just before it. Its results come back through memory.
static Operation *moveToKernel(Rewriter &rewriter, Operation *op) {
  Operation *launch = wrapInLaunch(rewriter, op);
  Block *body = op->getBlock();
  if (op->is<memref::StoreOp>())
    for (Operation *store = findStoreBeside(launch, &Operation::getPrevious); store;) {
      Operation *earlier = findStoreBeside(store, &Operation::getPrevious);
      std::exchange(store, earlier)->moveTo(body, body->front());
    }
  for (Value result : op->getResults()) {
    if (!result.hasUses())
      continue;
    rewriter.startAt(launch);
    Value cell =
        memref::AllocOp::create(rewriter, MemRefType::get({}, result.getType())).getMemref();
    rewriter.setInsertionPointAfter(launch);
    rewriter.replaceAllUsesWith(result, memref::LoadOp::create(rewriter, cell, {}).getResult());
    memref::DeallocOp::create(rewriter, cell);
    rewriter.setInsertionPointAfter(op);
    memref::StoreOp::create(rewriter, result, cell, {});
  }
  return launch;
}

static std::optional<Refusal> formKernel(Rewriter &rewriter, Operation *op) {
  Operation *launch = op->as<gpu::LaunchOp>();
  SmallVector<Operation *> loops = findBlockLoops(op);
  if (Operation *grid = isUnmappedLoop(op) ? op : loops.empty() ? nullptr : loops.front()) {
    if (std::optional<Refusal> refusal = checkMapToBlocks(grid))
      return refusal;
    if (!launch && grid != op)
      return Refusal(grid, "a loop that is mapped to blocks cannot lie inside a kernel");
    launch = mapToBlocks(rewriter, grid);
  }
  if (!launch) {
    remarkOnSerialLoop(op);
    launch = moveToKernel(rewriter, op);
  }
  if (getBlockSize(launch) != Dim3{1, 1, 1} ||
      !launch->as<gpu::LaunchOp>().getPrivateBuffers().empty()) {
    promoteRequestedTiles(rewriter, launch);
    return std::nullopt;
  }
  Dim3 block = suggestBlockSize(launch);
  std::optional<Refusal> refusal = checkDistribute(launch, block);
  if (!refusal)
    distribute(rewriter, launch, block);
  return refusal;
}

bool formKernels(func::FuncOp function) {
  SmallVector<Operation *> kernels;
  function->walk([&](Operation *op) {
    if (!becomesKernel(op))
      return WalkResult::Advance;
    if (!op->is<memref::StoreOp>() || !findStoreBeside(op, &Operation::getNext))
      kernels.push_back(op);
    return WalkResult::SkipRegions;
  });
  Rewriter rewriter(function->getContext());
  for (Operation *op : kernels)
    if (std::optional<Refusal> refusal = formKernel(rewriter, op))
      return refusal->op->emitError() << refusal->reason;
  return true;
}

} // namespace opsmith::cuda
