#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith::scf {

/// Replaces `op` with one run of one of its blocks.
static void replaceWithBlock(Rewriter &rewriter, Operation *op, Block *block,
                             ValueRange arguments) {
  rewriter.inlineBlock(block, arguments);
  rewriter.replaceOp(op, block->back()->getOperands().toVector());
}

/// A value that the body yields unchanged is its initial value throughout.
static bool forwardUnchanged(Rewriter &rewriter, ForOp loop) {
  bool changed = false;
  Operation *yield = loop.getRegion().front()->back();
  for (auto [init, argument, yielded, result] : llvm::zip_equal(
           loop.getInitArgs(), loop.getIterArgs(), yield->getOperands(), loop->getResults())) {
    if ((yielded != argument && yielded != init) || (!argument.hasUses() && !result.hasUses()))
      continue;
    rewriter.replaceAllUsesWith(argument, init);
    rewriter.replaceAllUsesWith(result, init);
    changed = true;
  }
  return changed;
}

bool ForOp::canonicalize(Rewriter &rewriter) {
  std::optional<int64_t> lower = getConstantInt(getLowerBound());
  std::optional<int64_t> upper = getConstantInt(getUpperBound());
  std::optional<int64_t> step = getConstantInt(getStep());
  // Signed and unsigned comparisons agree on these, and `i1` would read as either.
  bool isPlain = lower >= 0 && upper >= 0 && getStep().getType().getBitWidth() > 1;
  if (getLowerBound() == getUpperBound() || (isPlain && *upper <= *lower)) {
    rewriter.replaceOp(op, getInitArgs().toVector());
    return true;
  }
  if (isPlain && step >= *upper - *lower) {
    SmallVector<Value, 6> arguments = {getLowerBound()};
    llvm::append_range(arguments, getInitArgs());
    replaceWithBlock(rewriter, op, getRegion().front(), arguments);
    return true;
  }
  return forwardUnchanged(rewriter, *this);
}

bool IfOp::canonicalize(Rewriter &rewriter) {
  std::optional<int64_t> condition = getConstantInt(getCondition());
  if (!condition)
    return false;
  if (Block *taken = (*condition != 0 ? getThenRegion() : getElseRegion()).front())
    replaceWithBlock(rewriter, op, taken, {});
  else
    rewriter.eraseOp(op);
  return true;
}

} // namespace opsmith::scf
