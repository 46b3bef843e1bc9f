/// The steps that take a contraction to a kernel.
#include "Steps.h"
#include "opsmith/Transforms/Contraction.h"
#include "opsmith/Transforms/OverlayBuffers.h"
#include "opsmith/Transforms/Swizzles.h"

namespace opsmith {

/// The op that a handle names; null after a refusal if it names any other number.
static Operation *getOnlyOp(ScheduleState &state, Value handle) {
  ArrayRef<Operation *> ops = state.getPayload(handle);
  if (ops.size() == 1)
    return ops.front();
  state.refuse(nullptr, "expected a handle to one op, but it has " + Twine(ops.size()));
  return nullptr;
}

static bool record(Operation *step, ScheduleState &state, OrRefusal<Operation *> op) {
  return op ? state.append(step->getResult(), *op) : state.refuse(op.getRefusal());
}

bool applySplitContraction(transform::SplitContractionOp step, ScheduleState &state) {
  Operation *op = getOnlyOp(state, step.getTarget());
  if (!op)
    return false;
  SmallVector<Operation *> neighbours;
  for (Value handle : step.getNeighbours())
    llvm::append_range(neighbours, state.getPayload(handle));
  OrRefusal<ContractionGroup> group = ContractionGroup::get(op, neighbours);
  if (!group)
    return state.refuse(group.getRefusal());
  SplitContraction split = splitContraction(state.getRewriter(), *group);
  return state.append(step.getSum(), split.contraction) &&
         state.append(step.getEpilogue(), split.epilogue);
}

bool applyFuseProducers(transform::FuseProducersOp step, ScheduleState &state) {
  Operation *producer = getOnlyOp(state, step.getTarget());
  Operation *tile = producer ? getOnlyOp(state, step.getTile()) : nullptr;
  return tile && record(step, state, fuseProducers(state.getRewriter(), producer, tile));
}

bool applyStageContraction(transform::StageContractionOp step, ScheduleState &state) {
  std::optional<Swizzle> swizzles[] = {readSwizzle(step.getLhsSwizzleAttr()),
                                       readSwizzle(step.getRhsSwizzleAttr()),
                                       readSwizzle(step.getSumSwizzleAttr())};
  return state.forEach(step.getTarget(), [&](Operation *op) {
    return record(step, state,
                  stageContraction(state.getRewriter(), op, step.getSizes(), swizzles));
  });
}

bool applyMapContractionToWarps(transform::MapContractionToWarpsOp step, ScheduleState &state) {
  WarpOptions options{
      {step.getWarps()[0], step.getWarps()[1]}, step.getTensorCores(), step.getAsyncCopies()};
  return state.forEach(step.getTarget(), [&](Operation *op) {
    auto versions = mapContractionToWarps(state.getRewriter(), op, options);
    if (!versions)
      return state.refuse(versions.getRefusal());
    for (const MappedContraction &version : *versions) {
      state.append(step.getSumLoops(), version.sumLoop);
      state.append(step.getBlockLoops(), version.blockLoop);
    }
    return true;
  });
}

bool applyMapRowsToThreads(transform::MapRowsToThreadsOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    std::optional<Refusal> refusal =
        mapRowsToThreads(state.getRewriter(), op, step.getThreads(), step.getWidth());
    return !refusal || state.refuse(*refusal);
  });
}

bool applyPipeline(transform::PipelineOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *loop) {
    return record(step, state, pipelineLoop(state.getRewriter(), loop, step.getStages()));
  });
}

bool applyOverlayBuffers(transform::OverlayBuffersOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *loop) {
    std::optional<Refusal> refusal = overlayBuffers(state.getRewriter(), loop);
    return !refusal || state.refuse(*refusal);
  });
}

} // namespace opsmith
