/// The schedule steps that respell transposes and packs, and move invariant code.
#include "Steps.h"
#include "opsmith/Transforms/HoistInvariants.h"
#include "opsmith/Transforms/LowerPacks.h"
#include "opsmith/Transforms/LowerTransposes.h"

namespace opsmith {

/// Gives each of the step's results one of `ops`, unless that is null.
static bool record(Operation *step, ScheduleState &state, ArrayRef<Operation *> ops) {
  for (auto [handle, op] : llvm::zip_equal(step->getResults(), ops))
    if (op)
      state.append(handle, op);
  return true;
}

static bool replaceEach(Operation *step, ScheduleState &state,
                        OrRefusal<Operation *> (*rewrite)(Rewriter &, Operation *)) {
  return state.forEach(step->getOperand(0), [&](Operation *op) {
    OrRefusal<Operation *> successor = rewrite(state.getRewriter(), op);
    return successor ? record(step, state, *successor) : state.refuse(successor.getRefusal());
  });
}

bool applySpecialize(transform::SpecializeOp step, ScheduleState &state) {
  return replaceEach(step, state, specializeTranspose);
}

bool applyLowerTranspose(transform::LowerTransposeOp step, ScheduleState &state) {
  return replaceEach(step, state, lowerBufferTranspose);
}

bool applyLowerPack(transform::LowerPackOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    OrRefusal<LoweredPack> ops = lowerPack(state.getRewriter(), op);
    return ops ? record(step, state, {ops->pad, ops->expand, ops->transpose})
               : state.refuse(ops.getRefusal());
  });
}

bool applyLowerUnPack(transform::LowerUnPackOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    OrRefusal<LoweredUnPack> ops = lowerUnPack(state.getRewriter(), op);
    return ops ? record(step, state, {ops->empty, ops->transpose, ops->collapse, ops->slice})
               : state.refuse(ops.getRefusal());
  });
}

bool applyLICM(transform::ApplyLICMOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *loop) {
    OrRefusal<unsigned> moved = hoistInvariants(state.getRewriter(), loop);
    return moved || state.refuse(moved.getRefusal());
  });
}

} // namespace opsmith
