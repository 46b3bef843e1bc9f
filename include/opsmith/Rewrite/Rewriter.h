/// A builder that also replaces, changes and erases, and tells its listener of each.
///
/// Transforms and patterns make every change through one, which is how the pattern driver knows
/// what to look at again and how a schedule's handles follow their ops.
#pragma once

#include "opsmith/IR/Builder.h"

namespace opsmith {

class Rewriter : public Builder {
public:
  using Builder::Builder;

  /// Builds before `op`, at its location.
  void startAt(Operation *op) {
    setInsertionPoint(op);
    setLocation(op->getLocation());
  }

  /// Replaces the results of `op` with `values` and erases it. `successor` is the op that now does
  /// its job, which handles to `op` will name; it may be null.
  void replaceOp(Operation *op, ValueRange values, Operation *successor = nullptr);
  /// The same, with the results of `successor`.
  void replaceOp(Operation *op, Operation *successor) {
    replaceOp(op, successor->getResults(), successor);
  }
  /// Erases an op whose results are unused. If new ops would go before it, they go in its place.
  void eraseOp(Operation *op);
  /// Erases `op` if nothing would miss it, and then the ops that only it used. It may be null.
  bool eraseIfDead(Operation *op);

  void replaceAllUsesWith(Value from, Value to);
  void setOperand(Use &operand, Value value);
  /// Reports a change made directly to an op's attributes, types or place.
  void notifyModified(Operation *op);

  /// Moves the ops of `source`, all but its terminator, to the insertion point, and replaces its
  /// arguments with `arguments`.
  void inlineBlock(Block *source, ValueRange arguments);
};

} // namespace opsmith
