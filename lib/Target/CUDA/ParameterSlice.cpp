#include "ParameterSlice.h"

#include "OpUtilities.h"
#include "Pipeline.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/IR/Effects.h"

#include "llvm/ADT/SetVector.h"

namespace opsmith::cuda {

/// Returns the values from outside `op` that it or an op inside it uses.
static SmallVector<Value> getInputs(Operation *op) {
  SmallVector<Value> inputs(op->getOperands().begin(), op->getOperands().end());
  llvm::append_range(inputs, findCaptures(op));
  return inputs;
}

static bool isMemRef(Value value) { return value.getType().is<MemRefType>(); }

ParameterSlice::ParameterSlice(func::FuncOp function) : function(function) {
  function->walk([&](Operation *op) {
    if (op->is<gpu::LaunchOp>())
      return WalkResult::SkipRegions;
    // A condition around an op may be what keeps it from trapping or from looping forever.
    bool mayRunFirst = op->getParentOp() == function || (op->getRegions().empty() && !mayTrap(op));
    if (op->getNumResults() == 0 || !mayRunFirst || llvm::any_of(op->getResults(), isMemRef) ||
        !isEffectFree(op) ||
        !llvm::all_of(getInputs(op), [&](Value input) { return contains(input); }))
      return WalkResult::Advance;
    indices.try_emplace(op, indices.size());
    return WalkResult::SkipRegions;
  });
}

bool ParameterSlice::contains(Value value) const {
  if (value.isBlockArgument())
    return value.getBlock()->getParentOp() == function && !isMemRef(value);
  return indices.contains(value.getDefiningOp());
}

void ParameterSlice::clone(Builder &b, ArrayRef<Value> values, Mapping &mapping) const {
  llvm::SetVector<Operation *> needed;
  for (SmallVector<Value> pending(values); !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!value.isBlockArgument() && !mapping.contains(value) &&
        needed.insert(value.getDefiningOp()))
      pending.append(getInputs(value.getDefiningOp()));
  }
  auto ops = needed.takeVector();
  llvm::sort(ops,
             [&](Operation *lhs, Operation *rhs) { return indices.at(lhs) < indices.at(rhs); });
  for (Operation *op : ops)
    b.clone(op, mapping);
}

} // namespace opsmith::cuda
