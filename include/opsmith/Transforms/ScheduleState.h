/// What a step of a schedule sees while it runs.
///
/// A step is a function, and a line in lib/Transforms/Steps.def that names it:
///
///   bool applyGeneralize(transform::GeneralizeOp step, ScheduleState &state) {
///     return state.forEach(step.getTarget(), [&](Operation *op) {
///       auto generic = generalize(state.getRewriter(), op);
///       return generic ? state.append(step->getResult(), *generic)
///                      : state.refuse(generic.getRefusal());
///     });
///   }
///
/// Before a step runs, the interpreter checks that its handles are live. Its results start empty.
#pragma once

#include "opsmith/Rewrite/Pass.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

class ScheduleState final : Listener {
public:
  explicit ScheduleState(Context &context, StepHook afterStep = nullptr)
      : rewriter(context, this), afterStep(afterStep) {}

  /// Changes made through it keep handles up to date: they follow `replaceOp` to the successor.
  Rewriter &getRewriter() { return rewriter; }

  /// The ops that an operand of the running step names.
  ArrayRef<Operation *> getPayload(Value handle) const;
  /// Calls `apply` with each of them, and the rewriter building before it, until one call fails.
  bool forEach(Value handle, function_ref<bool(Operation *)> apply);
  /// Adds ops to a result of the running step. Reports, and returns false, past the limit on a
  /// handle's size.
  bool append(Value handle, ArrayRef<Operation *> ops);

  /// Reports at the running step, with a note at the payload op if there is one. Returns false.
  bool refuse(const Refusal &refusal);
  bool refuse(Operation *payload, const Twine &reason) { return refuse(Refusal(payload, reason)); }

  /// Runs the steps of a block, whose arguments have their ops. With `suppress`, a step that
  /// refuses is passed over in silence. Then gives `results` what the block yields.
  bool runBlock(Block *block, ValueRange results = {}, bool suppress = false);

private:
  struct Handle {
    std::vector<Operation *> ops;
    /// The step that consumed it, if one has.
    Operation *consumer = nullptr;
  };

  /// The isolated ops around the payload of a step that is about to run, unless it only finds ops.
  SmallVector<Operation *> findScopes(Operation *op) const;
  bool runStep(Operation *op);
  bool refresh(Use &operand);
  bool checkType(Value handle);
  void notifyReplaced(Operation *op, Operation *successor) override;

  Rewriter rewriter;
  StepHook afterStep;
  llvm::DenseMap<Value, Handle> handles;
  llvm::DenseMap<Operation *, Operation *> successors;
  Operation *step = nullptr;
  bool suppressing = false;
  /// Whether the last failure was a refusal, and so left the payload sound.
  bool refused = false;
};

} // namespace opsmith
