/// Folding the ops that only move data into the indexing maps of their readers.
#include "GenericPlan.h"
#include "Reshapes.h"
#include "opsmith/Transforms/Normalize.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

using linalg::StructuredOp;
using Operand = GenericPlan::Operand;

/// The scalar that each element of `input` equals, if it is a fill or a view of one.
static std::optional<Operand> findFillValue(StructuredOp reader, const Operand &input) {
  Operation *producer = input.value.getDefiningOp();
  for (unsigned depth = 0; depth != kMaxViewDepth && isTensorView(producer); ++depth)
    producer = producer->getOperand(0).getDefiningOp();
  if (!linalg::FillOp::from(producer) || !isNormalizable(producer) ||
      producer->getOperand(0).getType() != input.value.getType().getElementTypeOrSelf())
    return std::nullopt;
  return Operand{producer->getOperand(0),
                 AffineMap::get(reader->getContext(), input.map.getNumDims(), 0, {}),
                 input.argument};
}

/// The source of `input`, in terms of the loops of `reader`, if its producer only moves data.
static std::optional<Operand> findSource(StructuredOp reader, const Operand &input) {
  if (std::optional<Operand> scalar = findFillValue(reader, input))
    return scalar;
  Operation *producer = input.value.getDefiningOp();
  Value element = getElementwiseValue(producer);
  if (!element || !input.map.asProjection())
    return std::nullopt;
  GenericPlan plan(producer->as<StructuredOp>());
  const auto *source =
      llvm::find_if(plan.inputs, [&](const Operand &other) { return other.argument == element; });
  if (source == plan.inputs.end() || !source->map.asProjection())
    return std::nullopt;
  // A schedule may have hoisted a copy of a tensor out of the reader's loop.
  if (producer->getBlock() != reader->getBlock())
    return std::nullopt;
  AffineMap producerLoops =
      AffineMap::getPermutation(reader->getContext(), plan.inits[0].map.asPermutation()->inverse());
  return Operand{source->value, source->map.compose(producerLoops).compose(input.map),
                 input.argument};
}

/// Whether a contraction stays one if input `index` gets `map`: it may only lose batch loops.
static bool keepsContraction(const GenericPlan &plan, size_t index, AffineMap map) {
  return map.getNumResults() != 0 && llvm::all_of(llvm::seq(map.getNumDims()), [&](unsigned loop) {
           return usesLoop(map, loop) || !usesLoop(plan.inputs[index].map, loop) ||
                  (usesLoop(plan.inputs[1 - index].map, loop) && usesLoop(plan.inits[0].map, loop));
         });
}

/// Replaces each input of `op` with what `find` gives for it, until that gives nothing.
static StructuredOp foldInputs(Rewriter &rewriter, StructuredOp op,
                               std::optional<Operand> (*find)(StructuredOp, const Operand &)) {
  GenericPlan plan(op);
  bool isChanged = false;
  for (auto [index, input] : llvm::enumerate(plan.inputs))
    while (std::optional<Operand> source = find(op, input)) {
      if (isBinaryReduction(op) && !input.map.asPermutation() &&
          !keepsContraction(plan, index, source->map))
        break;
      Operand previous = std::exchange(input, *source);
      if (!plan.hasLoopSizes()) {
        input = previous;
        break;
      }
      isChanged = true;
    }
  return isChanged ? plan.replace(rewriter) : op;
}

StructuredOp foldFills(Rewriter &rewriter, StructuredOp op) {
  return foldInputs(rewriter, op, findFillValue);
}

StructuredOp foldBroadcasts(Rewriter &rewriter, StructuredOp op) {
  return foldInputs(rewriter, op, findSource);
}

} // namespace opsmith
