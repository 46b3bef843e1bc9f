/// The schedule interpreter: runs steps in order and keeps their handles honest.
///
/// Handles are brought up to date only when they are used, so a rewrite costs the same however many
/// handles there are.
#include "Steps.h"
#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace opsmith {
namespace {

/// Merging a handle with itself doubles it.
constexpr size_t kMaxOpsInHandle = size_t{1} << 24;

using StepFunction = bool (*)(Operation *, ScheduleState &);

StepFunction findStep(Operation *op) {
#define STEP(Op, function)                                                                         \
  if (op->is<transform::Op>())                                                                     \
    return [](Operation *step, ScheduleState &state) {                                             \
      return function(step->as<transform::Op>(), state);                                           \
    };
#include "Steps.def"
#undef STEP
  return nullptr;
}

Operation *findRepeat(ArrayRef<Operation *> ops) {
  llvm::DenseSet<Operation *> seen;
  const auto *repeat = llvm::find_if(ops, [&](Operation *op) { return !seen.insert(op).second; });
  return repeat == ops.end() ? nullptr : *repeat;
}

/// Each tiling adds loops, and the passes that follow recurse into them.
bool checkDepth(Operation *step, Operation *made) {
  size_t depth = made->getRegions().empty() ? 0 : 1;
  for (Operation *outer = made->getParentOp(); outer; outer = outer->getParentOp())
    ++depth;
  return depth <= limits::kRegionDepth || step->emitOpError() << "makes regions nest more than "
                                                              << limits::kRegionDepth << " deep";
}

} // namespace

ArrayRef<Operation *> ScheduleState::getPayload(Value handle) const {
  auto found = handles.find(handle);
  return found == handles.end() ? ArrayRef<Operation *>() : ArrayRef(found->second.ops);
}

bool ScheduleState::forEach(Value handle, function_ref<bool(Operation *)> apply) {
  return llvm::all_of(getPayload(handle), [&](Operation *op) {
    if (op->isErased())
      return refuse(op, "this step has already erased an op that its handle names");
    rewriter.startAt(op);
    return apply(op);
  });
}

bool ScheduleState::append(Value handle, ArrayRef<Operation *> ops) {
  std::vector<Operation *> &named = handles[handle].ops;
  if (named.size() + ops.size() > kMaxOpsInHandle)
    return step->emitOpError() << "gives a handle more than " << kMaxOpsInHandle << " ops";
  llvm::append_range(named, ops);
  return true;
}

bool ScheduleState::refuse(const Refusal &refusal) {
  refused = true;
  if (suppressing)
    return false;
  const PendingDiagnostic &error = step->emitError();
  error << refusal.reason;
  if (refusal.op)
    error.note(refusal.op->getLocation()) << "the payload op, '" << refusal.op->getName() << "'";
  return false;
}

void ScheduleState::notifyReplaced(Operation *op, Operation *successor) {
  if (successor)
    successors[op] = successor;
}

/// Makes an operand's handle follow replacements, or reports that it is dead.
bool ScheduleState::refresh(Use &operand) {
  Operation *user = operand.getOwner();
  auto found = handles.find(operand.get());
  if (found == handles.end())
    return user->emitOpError() << "operand " << operand.getIndex()
                               << " is not a handle of the running schedule";
  Handle &handle = found->second;
  if (handle.consumer)
    return (user->emitOpError() << "uses a handle that an earlier step consumed")
               .note(handle.consumer->getLocation())
           << "consumed here; use a result of this step";

  bool followed = false;
  for (Operation *&op : handle.ops)
    while (op->isErased()) {
      Operation *successor = successors.lookup(op);
      if (!successor)
        return (user->emitOpError() << "uses a handle to an op that an earlier step erased")
                   .note(op->getLocation())
               << "the erased op, '" << op->getName() << "'";
      op = successor;
      followed = true;
    }
  // Merging ops leaves one where the handle had several.
  if (llvm::DenseSet<Operation *> seen; followed)
    llvm::erase_if(handle.ops, [&](Operation *op) { return !seen.insert(op).second; });
  return true;
}

bool ScheduleState::checkType(Value handle) {
  auto type = handle.getType().as<transform::OperationType>();
  if (!type)
    return handle.getType().is<transform::AnyOpType>() ||
           step->emitOpError() << "cannot be run on parameters or handles to values";
  return llvm::all_of(getPayload(handle), [&](Operation *op) {
    return op->getName() == type.getOperationName() ||
           refuse(op, "a handle to '" + type.getOperationName() + "' ops cannot name a '" +
                          op->getName() + "'");
  });
}

SmallVector<Operation *> ScheduleState::findScopes(Operation *op) const {
  using namespace transform;
  if (op->is<SequenceOp, MatchOp, CastOp, SplitHandleOp, MergeHandlesOp, GetParentOp,
             GetProducerOfOperandOp>())
    return {};
  llvm::SetVector<Operation *, SmallVector<Operation *>> scopes;
  for (Value handle : op->getOperands())
    for (Operation *scope : getPayload(handle)) {
      // The handle has yet to follow replacements.
      while (scope && scope->isErased())
        scope = successors.lookup(scope);
      while (scope && scope->getParentOp() && !scope->hasTrait(trait::IsolatedFromAbove))
        scope = scope->getParentOp();
      if (scope)
        scopes.insert(scope);
    }
  return scopes.takeVector();
}

bool ScheduleState::runStep(Operation *op) {
  llvm::SaveAndRestore running(step, op);
  refused = false;
  StepFunction apply = findStep(op);
  if (!apply)
    return op->emitOpError() << "is not a step that a schedule can take";
  if (!llvm::all_of(op->getUses(), [&](Use &operand) { return refresh(operand); }))
    return false;
  for (Value consumed : op->as<transform::StepOp>().getConsumed()) {
    Handle &target = handles[consumed];
    if (Operation *repeat = findRepeat(target.ops))
      return refuse(repeat, "this step consumes its handle, which names an op twice");
    target.consumer = op;
  }
  for (Value result : op->getResults())
    handles[result] = {};
  bool rewrites = !op->as<transform::StepOp>().getConsumed().empty();
  auto isShallow = [&](Operation *made) { return made->isErased() || checkDepth(op, made); };
  return apply(op, *this) && llvm::all_of(op->getResults(), [&](Value result) {
           return checkType(result) && (!rewrites || llvm::all_of(getPayload(result), isShallow));
         });
}

bool ScheduleState::runBlock(Block *block, ValueRange results, bool suppress) {
  llvm::SaveAndRestore running(step, block->getParentOp());
  if (!llvm::all_of(block->getArguments(), [&](Value argument) { return checkType(argument); }))
    return false;
  llvm::SaveAndRestore silence(suppressing, suppressing || suppress);
  for (Operation *op : *block) {
    if (op->is<transform::YieldOp>()) {
      refused = false;
      for (auto [result, operand] : llvm::zip(results, op->getUses())) {
        if (!refresh(operand) || !append(result, getPayload(operand.get())))
          return false;
      }
      break;
    }
    SmallVector<Operation *> scopes = afterStep ? findScopes(op) : SmallVector<Operation *>();
    if (!runStep(op)) {
      if (!suppress || !refused)
        return false;
      for (Value result : op->getResults())
        handles[result] = {};
    }
    if (afterStep && !afterStep(op, scopes))
      return refused = false;
  }
  return true;
}

} // namespace opsmith
