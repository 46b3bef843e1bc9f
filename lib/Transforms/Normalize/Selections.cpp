/// Recognizing a maximum or minimum that is expressed with comparisons and `arith.select`.
#include "GenericPlan.h"
#include "SelectionAnalysis.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Normalize.h"

#include "llvm/ADT/APFloat.h"

namespace opsmith {

static bool isFilledWithNumber(Value init) {
  auto fill = init.getDefiningOp<linalg::FillOp>();
  auto number = fill ? getConstant(fill->getOperand(0)).as<FloatAttr>() : FloatAttr();
  return number && !number.getValue().isNaN();
}

/// Builds the one op that equals `selection`, the value yielded for `init`; null if there is none.
static Value buildCombiner(Builder &b, const GenericPlan::Operand &init, Value selection) {
  using Analysis = SelectionAnalysis;
  Analysis analysis(init.argument);
  std::optional<Analysis::Mask> mask = analysis.evaluateExtremum(selection);
  if (!mask)
    return {};
  bool takesNaN = *mask & Analysis::kElementNaN, replacesNaN = *mask & Analysis::kAccumulatorNaN;
  // An accumulator that starts as a number and never takes a NaN element is never NaN.
  bool isOrderIndependent = !selection.getType().is<FloatType>() || takesNaN != replacesNaN ||
                            (!takesNaN && isFilledWithNumber(init.value));
  return isOrderIndependent ? analysis.buildExtremum(b, *mask, takesNaN) : Value();
}

linalg::StructuredOp replaceSelections(Rewriter &rewriter, linalg::StructuredOp op) {
  if (!llvm::is_contained(op.getIteratorTypes(), linalg::IteratorType::reduction))
    return op;
  GenericPlan plan(op);
  bool isChanged = false;
  for (auto [init, value] : llvm::zip_equal(plan.inits, plan.yielded)) {
    if (!init.argument || !value.getDefiningOp<arith::SelectOp>())
      continue;
    rewriter.startAt(op.getBody()->back());
    if (Value combined = buildCombiner(rewriter, init, value)) {
      value = combined;
      isChanged = true;
    }
  }
  return isChanged ? plan.replace(rewriter) : op;
}

} // namespace opsmith
