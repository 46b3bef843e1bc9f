/// Moving the assertions on an input of a contraction to an op of their own, which checks each
/// element once. The contraction can then be tiled and padded.
#include "GenericPlan.h"
#include "Reshapes.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Structured.h"

#include <array>

namespace opsmith {

using linalg::StructuredOp;

/// Whether each element of `input` is read, since the loops that do not index it are not empty.
static bool isAlwaysRead(const GenericPlan::Operand &input, ArrayRef<int64_t> ranges) {
  return input.value.getType().is<TensorType>() && input.map.asProjection() &&
         llvm::all_of(llvm::enumerate(ranges), [&](auto range) {
           return range.value() > 0 || usesLoop(input.map, range.index());
         });
}

/// Builds an elementwise op on input `index` of `op` that has all but the `skipped` assertions.
static void buildCheck(Rewriter &rewriter, StructuredOp op, unsigned index,
                       ArrayRef<Operation *> skipped) {
  Context &context = op->getContext();
  GenericPlan plan(op);
  GenericPlan::Operand input = plan.inputs[index];
  auto type = input.value.getType().as<TensorType>();
  Type flagType = IntegerType::get(context, 1);
  rewriter.startAt(op);
  input.map = AffineMap::getIdentity(context, type.getRank());
  plan.inputs = {input};
  plan.inits = {{buildEmptyLike(rewriter, input.value, flagType), input.map, {}}};
  plan.yielded = {arith::ConstantOp::create(rewriter, IntegerAttr::get(flagType, 1)).getResult()};
  plan.iteratorTypes.assign(type.getRank(), linalg::IteratorType::parallel);
  plan.skippedOps.assign(skipped.begin(), skipped.end());
  plan.build(rewriter);
}

StructuredOp separateAssertions(Rewriter &rewriter, StructuredOp op) {
  Block *body = op.getBody();
  if (!isBinaryReduction(op) || llvm::all_of(*body, isEffectFree) || !getIndexOps(op).empty())
    return op;
  GenericPlan plan(op);
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  // For each input, the assertions that depend on it. Those that depend on neither go to the first.
  std::array<SmallVector<Operation *>, 2> assertions;
  for (Operation *inner : *body) {
    if (isEffectFree(inner))
      continue;
    if (!inner->is<cf::AssertOp>() || dependsOn(inner->getOperand(0), body, body->getArgument(2)))
      return op;
    bool readsLhs = dependsOn(inner->getOperand(0), body, body->getArgument(0));
    bool readsRhs = dependsOn(inner->getOperand(0), body, body->getArgument(1));
    if ((readsLhs && readsRhs) || !isAlwaysRead(plan.inputs[readsRhs], ranges))
      return op;
    assertions[readsRhs].push_back(inner);
  }
  for (unsigned index : {0, 1})
    if (!assertions[index].empty())
      buildCheck(rewriter, op, index, assertions[1 - index]);
  llvm::append_range(plan.skippedOps, llvm::concat<Operation *>(assertions[0], assertions[1]));
  return plan.replace(rewriter);
}

} // namespace opsmith
