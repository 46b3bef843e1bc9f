#include "opsmith/Rewrite/Rewriter.h"

#include "opsmith/IR/Effects.h"

namespace opsmith {

void Rewriter::replaceOp(Operation *op, ValueRange values, Operation *successor) {
  if (Listener *listener = getListener())
    listener->notifyReplaced(op, successor);
  for (auto [result, value] : llvm::zip_equal(op->getResults(), values))
    replaceAllUsesWith(result, value);
  eraseOp(op);
}

void Rewriter::eraseOp(Operation *op) {
  if (getInsertionPoint() == op)
    setInsertionPointAfter(op);
  if (Listener *listener = getListener())
    op->walkPostOrder([&](Operation *erased) { listener->notifyErased(erased); });
  op->erase();
}

bool Rewriter::eraseIfDead(Operation *op) {
  if (!op || op->isErased() || !isDead(op))
    return false;
  SmallVector<Operation *, 16> candidates = {op};
  while (!candidates.empty()) {
    Operation *candidate = candidates.pop_back_val();
    if (candidate->isErased() || !isDead(candidate))
      continue;
    for (Value operand : candidate->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        candidates.push_back(producer);
    eraseOp(candidate);
  }
  return true;
}

void Rewriter::replaceAllUsesWith(Value from, Value to) {
  if (from != to)
    for (Use *use : from.getUses())
      setOperand(*use, to);
}

void Rewriter::setOperand(Use &operand, Value value) {
  operand.set(value);
  notifyModified(operand.getOwner());
}

void Rewriter::notifyModified(Operation *op) {
  if (Listener *listener = getListener())
    listener->notifyModified(op);
}

void Rewriter::inlineBlock(Block *source, ValueRange arguments) {
  for (auto [argument, value] : llvm::zip_equal(source->getArguments(), arguments))
    replaceAllUsesWith(argument, value);
  for (Operation *op : *source) {
    if (op->hasTrait(trait::Terminator))
      continue;
    op->moveTo(getBlock(), getInsertionPoint());
    notifyModified(op);
  }
}

} // namespace opsmith
