/// The steps that make kernels.
#include "Steps.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/PrepareForGPU.h"
#include "opsmith/Transforms/ReduceCoalesced.h"
#include "opsmith/Transforms/TileCoalesced.h"

namespace opsmith {

/// Missing sizes are 1. There are at most three.
static Dim3 toDim3(ArrayRef<int64_t> sizes) {
  Dim3 result = {1, 1, 1};
  // A written size is never unknown, whatever its bits.
  llvm::replace_copy(sizes, result.begin(), kDynamic, kDynamic + 1);
  return result;
}

bool applyPrepareForGPU(transform::PrepareForGPUOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *module) {
    if (!module->hasTrait(trait::SymbolTable))
      return state.refuse(module, "only a module can be prepared");
    std::optional<Refusal> refusal =
        prepareForGPU(state.getRewriter(), module, {}, step.getNormalize());
    return !refusal || state.refuse(*refusal);
  });
}

static SmallVector<Axis, 6> readAxes(ArrayRef<Attribute> lists) {
  SmallVector<Axis, 6> axes;
  for (Attribute loops : lists)
    axes.emplace_back(codec::readInts(loops));
  return axes;
}

/// Runs a step whose results are block-mapped loops and the general copies of its targets.
static bool tileEach(Operation *step, ScheduleState &state,
                     function_ref<OrRefusal<TiledVariants>(Rewriter &, Operation *)> tile) {
  return state.forEach(step->getOperand(0), [&](Operation *op) {
    OrRefusal<TiledVariants> tiled = tile(state.getRewriter(), op);
    if (!tiled)
      return state.refuse(tiled.getRefusal());
    return state.append(step->getResult(0), tiled->grids) &&
           (!tiled->general || state.append(step->getResult(1), tiled->general));
  });
}

bool applyTileCoalesced(transform::TileCoalescedOp step, ScheduleState &state) {
  CoalescedTiling tiling{readAxes(step.getAxes()), llvm::to_vector<6>(step.getTileSizes()),
                         llvm::to_vector<2>(step.getStaged()), step.getVectorBytes(),
                         step.getThreads()};
  return tileEach(step, state,
                  [&](Rewriter &b, Operation *op) { return tileCoalesced(b, op, tiling); });
}

bool applyTileShortRows(transform::TileShortRowsOp step, ScheduleState &state) {
  return tileEach(step, state, [&](Rewriter &b, Operation *op) {
    return tileShortRows(b, op, readAxes(step.getAxes()), step.getStaged(), step.getThreads());
  });
}

bool applyReduceCoalesced(transform::ReduceCoalescedOp step, ScheduleState &state) {
  ReductionTiling tiling{step.getThreads()[0], step.getThreads()[1], step.getSplits(),
                         step.getVectorBytes()};
  return tileEach(step, state,
                  [&](Rewriter &b, Operation *op) { return reduceCoalesced(b, op, tiling); });
}

bool applyMapForallToBlocks(transform::MapForallToBlocksOp step, ScheduleState &state) {
  std::optional<Dim3> grid;
  if (!step.getGridDims().empty())
    grid = toDim3(step.getGridDims());
  return state.forEach(step.getTarget(), [&](Operation *target) {
    if (!step.getGenerateGpuLaunch() && !target->is<gpu::LaunchOp>())
      return state.refuse(target, "the target is not a 'gpu.launch': add 'generate_gpu_launch'");
    SmallVector<Operation *> loops = findBlockLoops(target);
    if (loops.empty())
      return state.refuse(target, "found no 'scf.forall' that is mapped to blocks");
    if (loops.size() > 1 && loops.front()->getParentOfType<gpu::LaunchOp>())
      return state.refuse(loops[1], "cannot map two loops to the blocks of one launch");
    for (Operation *loop : loops)
      if (std::optional<Refusal> refusal = checkMapToBlocks(loop, grid))
        return state.refuse(*refusal);
    for (Operation *loop : loops)
      state.append(step->getResult(), mapToBlocks(state.getRewriter(), loop, grid));
    return true;
  });
}

bool applyMapNestedForallToThreads(transform::MapNestedForallToThreadsOp step,
                                   ScheduleState &state) {
  if (step.getBlockDims().empty() || step.getBlockDims().size() > 3)
    return state.refuse(nullptr, "block_dims must have one to three sizes");
  if (step.getWarpSize() < 1 || step.getWarpSize() > kMaxBlockThreads)
    return state.refuse(nullptr, "warp_size must be from 1 to " + Twine(kMaxBlockThreads));
  Dim3 block = toDim3(step.getBlockDims());
  return state.forEach(step.getTarget(), [&](Operation *launch) {
    if (!launch->is<gpu::LaunchOp>())
      return state.refuse(launch, "the target is not a 'gpu.launch'");
    if (std::optional<Refusal> refusal = checkDistribute(launch, block))
      return state.refuse(*refusal);
    distribute(state.getRewriter(), launch, block, step.getWarpSize());
    return state.append(step->getResult(), launch);
  });
}

} // namespace opsmith
