/// Removing the results that nothing reads, such as the index beside each maximum of a softmax.
#include "GenericPlan.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Normalize.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

namespace opsmith {

using linalg::StructuredOp;

/// The values that the used results of `op`, or the effects of its body, depend on.
static llvm::SetVector<Value> findLiveValues(StructuredOp op) {
  Block *body = op.getBody();
  llvm::SetVector<Value> live;
  auto markOperands = [&](Operation *root) {
    root->walkPostOrder([&](Operation *inner) { live.insert_range(inner->getOperands()); });
  };
  for (Operation *inner : *body)
    if (inner != body->back() && !isEffectFree(inner))
      markOperands(inner);
  for (auto [result, value] : llvm::zip_equal(op->getResults(), body->back()->getOperands()))
    if (result.hasUses())
      live.insert(value);
  size_t inputCount = op.getInputs().size();
  for (size_t index = 0; index != live.size(); ++index) {
    Value value = live[index];
    if (value.getBlock() != body)
      continue;
    if (!value.isBlockArgument())
      markOperands(value.getDefiningOp());
    else if (value.getIndex() >= inputCount)
      live.insert(body->back()->getOperand(value.getIndex() - inputCount));
  }
  return live;
}

StructuredOp removeUnusedResults(Rewriter &rewriter, StructuredOp op) {
  if (!op->hasUses() ||
      llvm::all_of(op->getResults(), [](Value result) { return result.hasUses(); }))
    return op;
  llvm::SetVector<Value> live = findLiveValues(op);
  GenericPlan original(op), plan(op);
  plan.inits.clear();
  plan.yielded.clear();
  SmallVector<Value, 2> keptResults;
  for (auto [result, init, value] :
       llvm::zip_equal(op->getResults(), original.inits, original.yielded))
    if (result.hasUses() || live.contains(init.argument)) {
      plan.inits.push_back(init);
      plan.yielded.push_back(value);
      keptResults.push_back(result);
    }
  if (keptResults.size() == op->getNumResults())
    return op;
  auto allInputs = plan.inputs;
  llvm::erase_if(plan.inputs, [&](const auto &input) { return !live.contains(input.argument); });
  if (!plan.hasLoopSizes())
    plan.inputs = allInputs;
  if (!plan.hasLoopSizes())
    return op;

  StructuredOp generic = plan.build(rewriter);
  SmallVector<Value, 2> replacements = op.getInits();
  for (auto [result, replacement] : llvm::zip_equal(keptResults, generic->getResults()))
    replacements[result.getIndex()] = replacement;
  replaceAndPrune(rewriter, op, replacements, generic);
  return generic;
}

} // namespace opsmith
