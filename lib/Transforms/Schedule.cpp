#include "opsmith/Transforms/Schedule.h"

#include "Steps.h"
#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Transforms/Overlap.h"

namespace opsmith {

static bool isSequence(Operation *op) {
  return op->is<transform::NamedSequenceOp, transform::SequenceOp>();
}

/// Visits the sequences in `module` and in the modules nested in it.
static void forEachSequence(Operation *module, function_ref<void(Operation *)> visit) {
  module->walk([&](Operation *op) {
    if (isSequence(op))
      visit(op);
    return op == module || op->is<ModuleOp>() ? WalkResult::Advance : WalkResult::SkipRegions;
  });
}

/// The sequence, or the outermost module inside `root` that holds nothing but it and others.
static Operation *getContainer(Operation *sequence, Operation *root) {
  Operation *container = sequence;
  auto holdsOnlySchedules = [&](Block *block) {
    return llvm::all_of(*block, [&](Operation *op) { return op == container || isSequence(op); });
  };
  while (container->getParentOp() != root && container->getParentOp()->is<ModuleOp>() &&
         holdsOnlySchedules(container->getBlock()))
    container = container->getParentOp();
  return container;
}

Operation *findSchedule(Operation *module) {
  Operation *named = nullptr;
  Operation *unnamed = nullptr;
  forEachSequence(module, [&](Operation *sequence) {
    if (sequence->is<transform::SequenceOp>())
      unnamed = unnamed ? unnamed : sequence;
    else if (!named && getSymbolName(sequence).getValue() == "__transform_main")
      named = sequence;
  });
  return named ? named : unnamed;
}

bool runSchedule(Operation *sequence, Operation *payload, StepHook afterStep) {
  Block *body = sequence->getRegion().front();
  if (!body)
    return sequence->emitOpError() << "has no body to run";
  if (body->getArguments().size() != 1 || sequence->getNumOperands() != 0)
    return sequence->emitOpError() << "must take one handle, to the payload, to be run";

  // Out of the payload, the schedule can neither match nor rewrite itself.
  Operation *container = nullptr;
  Block *home = nullptr;
  SmallVector<Operation *> followers;
  if (sequence != payload && payload->contains(sequence)) {
    container = getContainer(sequence, payload);
    home = container->getBlock();
    followers.assign(ListIterator(container->getNext()), home->end());
    container->remove();
  }

  OverlapScope overlapScope;
  ScheduleState state(payload->getContext(), afterStep);
  state.append(body->getArgument(0), payload);
  bool succeeded = state.runBlock(body, {}, suppressesFailures(sequence));

  if (container) {
    llvm::erase_if(followers, [&](Operation *op) { return op->getBlock() != home; });
    home->insert(container, followers.empty() ? nullptr : followers.front());
  }
  return succeeded;
}

bool applySchedule(Operation *module) {
  Operation *sequence = findSchedule(module);
  return !sequence || runSchedule(sequence, module);
}

void eraseSchedule(Operation *module) {
  SmallVector<Operation *> sequences;
  forEachSequence(module, [&](Operation *sequence) { sequences.push_back(sequence); });
  for (Operation *sequence : sequences)
    if (!sequence->isErased())
      getContainer(sequence, module)->erase();
}

} // namespace opsmith
