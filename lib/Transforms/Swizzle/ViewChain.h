/// Following views back to what they are windows on.
#pragma once

#include "opsmith/IR/Operation.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace opsmith {

/// Goes from `value` to the first operand of its op, for as long as `passes` accepts that op. It
/// stops at a cycle, which a graph region may hold.
inline Value skipViews(Value value, function_ref<bool(Operation *)> passes) {
  llvm::SmallPtrSet<Operation *, 8> seen;
  for (Operation *op = value.getDefiningOp(); op && passes(op) && seen.insert(op).second;
       op = value.getDefiningOp())
    value = op->getOperand(0);
  return value;
}

} // namespace opsmith
