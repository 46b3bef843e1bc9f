/// Queries and builders that several stages of the lowering share.
#pragma once

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/SetVector.h"

namespace opsmith::cuda {

/// The op in `block` that is or contains `op`; null if there is none.
inline Operation *findAncestorIn(Block *block, Operation *op) {
  while (op && op->getBlock() != block)
    op = op->getParentOp();
  return op;
}

/// Returns the values from outside `op` that the ops in its regions use.
inline llvm::SetVector<Value> findCaptures(Operation *op) {
  llvm::SetVector<Value> captures;
  op->walkPostOrder([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (inner != op && !op->definesInside(operand))
        captures.insert(operand);
  });
  return captures;
}

inline Value buildComparison(Builder &b, arith::CmpIPredicate predicate, FoldResult lhs,
                             FoldResult rhs) {
  SmallVector<Value, 6> operands = materialize(b, {lhs, rhs});
  return arith::CmpIOp::create(b, predicate, operands[0], operands[1]).getResult();
}

} // namespace opsmith::cuda
