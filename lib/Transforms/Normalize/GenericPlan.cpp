#include "GenericPlan.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace opsmith {

using linalg::StructuredOp;

GenericPlan::GenericPlan(StructuredOp op)
    : op(op), yielded(op.getBody()->back()->getOperands().toVector()),
      iteratorTypes(op.getIteratorTypes()) {
  ArrayRef<Value> arguments = op.getBody()->getArguments();
  size_t inputCount = op.getInputs().size();
  for (const auto &[index, value, map] : llvm::enumerate(op->getOperands(), op.getIndexingMaps())) {
    bool isUsed = index < arguments.size() && arguments[index].hasUses();
    (index < inputCount ? inputs : inits)
        .push_back({value, map, isUsed ? arguments[index] : Value()});
  }
  for (unsigned loop : llvm::seq(iteratorTypes.size()))
    loops.push_back(AffineExpr::dim(op->getContext(), loop));
}

bool GenericPlan::hasLoopSizes() {
  return llvm::all_of(llvm::seq(iteratorTypes.size()), [&](unsigned loop) {
    return llvm::any_of(getOperands(), [&](const Operand &operand) {
      return llvm::is_contained(operand.map.getResults(), AffineExpr::dim(op->getContext(), loop));
    });
  });
}

/// The result of a conversion of `extf(x)` in terms of `x`; null if `op` is no such conversion.
static Value foldConversion(Builder &b, Operation *op, const Mapping &mapping) {
  if (!op->is<arith::ExtFOp, arith::TruncFOp>())
    return {};
  auto extension = mapping.lookup(op->getOperand(0)).getDefiningOp<arith::ExtFOp>();
  if (!extension)
    return {};
  Type type = op->getResult().getType();
  if (extension.getIn().getType().getBitWidth() < type.getBitWidth())
    return arith::ExtFOp::create(b, type, extension.getIn()).getOut();
  return extension.getIn().getType() == type ? extension.getIn() : Value();
}

StructuredOp GenericPlan::build(Rewriter &rewriter) {
  SmallVector<Value, 6> values;
  SmallVector<AffineMap> maps;
  for (const Operand &operand : getOperands()) {
    values.push_back(operand.value);
    maps.push_back(operand.map);
  }
  SmallVector<Attribute> iteratorAttrs;
  for (linalg::IteratorType type : iteratorTypes)
    iteratorAttrs.push_back(linalg::IteratorTypeAttr::get(op->getContext(), type));
  rewriter.startAt(op);
  Operation *generic =
      linalg::GenericOp::create(rewriter, ValueRange(values).takeFront(inputs.size()),
                                ValueRange(values).dropFront(inputs.size()), maps, iteratorAttrs);

  Block *body = generic->getRegion().front();
  Builder b = rewriter;
  b.setInsertionPointToEnd(body);
  Mapping mapping;
  for (auto [operand, element] : llvm::zip_equal(getOperands(), body->getArguments()))
    if (Value argument = operand.argument)
      mapping.map(argument, argument.getType() == element.getType()
                                ? element
                                : arith::ExtFOp::create(b, argument.getType(), element).getOut());
  for (Operation *inner : *op.getBody()) {
    if (auto index = inner->as<linalg::IndexOp>()) {
      std::optional<int64_t> loop = loops[index.getDim()].asDim();
      mapping.map(index.getResult(),
                  loop ? linalg::IndexOp::create(b, *loop).getResult() : makeIndexConstant(b, 0));
    } else if (Value folded = foldConversion(b, inner, mapping)) {
      mapping.map(inner->getResult(), folded);
    } else if (inner != op.getBody()->back() && !llvm::is_contained(skippedOps, inner)) {
      b.clone(inner, mapping);
    }
  }
  linalg::YieldOp::create(
      b, llvm::map_to_vector(yielded, [&](Value value) { return mapping.lookup(value); }));
  SmallVector<Operation *> bodyOps = llvm::to_vector(*body);
  for (Operation *inner : llvm::reverse(bodyOps))
    if (isDead(inner))
      rewriter.eraseOp(inner);
  return generic->as<StructuredOp>();
}

StructuredOp GenericPlan::replace(Rewriter &rewriter) {
  StructuredOp generic = build(rewriter);
  replaceAndPrune(rewriter, op, generic->getResults(), generic);
  return generic;
}

void replaceAndPrune(Rewriter &rewriter, Operation *op, ValueRange values, Operation *successor) {
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  rewriter.replaceOp(op, values, successor);
  for (Value operand : operands)
    rewriter.eraseIfDead(operand.getDefiningOp());
}

bool isNormalizable(Operation *op) {
  auto isPlain = [](Value operand) {
    auto type = operand.getType().as<TensorType>();
    return type ? !type.getEncoding() && !findHintedEmpty(operand)
                : !operand.getType().is<ShapedType>();
  };
  return StructuredOp::from(op) && op->getNumResults() != 0 && !op->getExtraAttrs() &&
         llvm::all_of(op->getOperands(), isPlain);
}

bool isBinaryReduction(StructuredOp op) {
  return op->getNumOperands() == 3 && op->getNumResults() == 1 &&
         llvm::is_contained(op.getIteratorTypes(), linalg::IteratorType::reduction);
}

Value getElementwiseValue(Operation *op, bool allowEffects) {
  if (!isNormalizable(op) || op->getNumResults() != 1)
    return {};
  GenericPlan plan(op->as<StructuredOp>());
  bool isElementwise = plan.inits[0].map.asPermutation() && !plan.inits[0].argument &&
                       (allowEffects || llvm::all_of(*plan.op.getBody(), isEffectFree));
  return isElementwise ? plan.yielded[0] : Value();
}

bool dependsOn(Value value, Block *body, ValueRange sources) {
  llvm::DenseSet<Value> dependent(sources.begin(), sources.end());
  auto isIndependent = [&](Operation *op) {
    return llvm::none_of(op->getOperands(),
                         [&](Value operand) { return dependent.contains(operand); })
               ? WalkResult::Advance
               : WalkResult::Stop;
  };
  for (Operation *op : *body)
    if (!op->walk(isIndependent))
      dependent.insert_range(op->getResults());
  return dependent.contains(value);
}

bool usesLoop(AffineMap map, unsigned loop) {
  return llvm::any_of(map.getResults(), [&](AffineExpr index) { return index.usesDim(loop); });
}

} // namespace opsmith
