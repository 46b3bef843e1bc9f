/// Moving `arith.extf` from tensors into the bodies of their readers.
///
/// Front ends extend `f16` operands to `f32` before a matmul. Once the matmul reads the `f16`
/// tensor, it can use tensor cores, and no `f32` copy is stored.
#include "../Bufferize/Tensors.h"
#include "../Gather.h"
#include "GenericPlan.h"
#include "Reshapes.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Normalize.h"

#include "llvm/ADT/APFloat.h"

namespace opsmith {

using bufferizer::getShapedType;
using linalg::StructuredOp;

/// Replaces `op` with an extension of `narrow`, which later readers find at once.
static void replaceWithExtension(Rewriter &rewriter, Operation *op, Value narrow) {
  Type elementType = op->getResult().getType().getElementTypeOrSelf();
  Operation *extension = makeGeneric(
      rewriter, narrow, buildEmptyLike(rewriter, narrow, elementType), [&](Rewriter &body) {
        return arith::ExtFOp::create(body, elementType, body.getBlock()->getArgument(0)).getOut();
      });
  replaceAndPrune(rewriter, op, extension->getResults(), extension);
}

/// Returns the tensor that `producer` extends. Unless that is one of its inputs, `producer` is
/// first split into an op that computes `narrowElement` and an op that only extends it.
static Value splitExtension(Rewriter &rewriter, StructuredOp producer, Value narrowElement) {
  GenericPlan plan(producer);
  for (const GenericPlan::Operand &input : plan.inputs)
    if (input.argument == narrowElement && isEffectFree(producer) &&
        input.map == plan.inits[0].map &&
        input.value.getType() ==
            getShapedType(plan.inits[0].value).withElementType(narrowElement.getType()))
      return input.value;

  Value init = plan.inits[0].value;
  rewriter.startAt(producer);
  plan.inits[0].value = buildEmptyLike(rewriter, init, narrowElement.getType());
  plan.yielded[0] = narrowElement;
  Value narrow = plan.build(rewriter)->getResult();
  replaceWithExtension(rewriter, producer, narrow);
  return narrow;
}

/// The number of `narrowType` whose extension is the constant `scalar`, or null.
static Attribute narrowConstant(Value scalar, FloatType narrowType) {
  auto constant = getConstant(scalar).as<FloatAttr>();
  if (!constant || constant.getType().getBitWidth() <= narrowType.getBitWidth())
    return {};
  llvm::APFloat value = constant.getValue();
  bool isInexact = false;
  value.convert(narrowType.getSemantics(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  return isInexact ? Attribute() : FloatAttr::get(narrowType, value);
}

/// A fill or an empty tensor of `narrowType` whose extension equals `tensor`, or null.
static Value buildNarrowUniform(Builder &b, Value tensor, FloatType narrowType) {
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return buildEmptyLike(b, tensor, narrowType);
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  if (!fill || fill->getOperand(0).getType() != tensor.getType().getElementTypeOrSelf())
    return {};
  Attribute constant = narrowConstant(fill->getOperand(0), narrowType);
  if (!constant)
    return {};
  Value scalar = arith::ConstantOp::create(b, constant).getResult();
  return linalg::FillOp::create(b, scalar, buildEmptyLike(b, tensor, narrowType))->getResult();
}

static FloatType getFloatType(Value tensor) {
  return tensor.getType().getElementTypeOrSelf().as<FloatType>();
}

/// A tensor whose extension equals `tensor`, or null. The views, pads and insertions between the
/// extension and `tensor` move above the extension.
static Value buildNarrowTensor(Rewriter &rewriter, Value tensor, unsigned depth) {
  Operation *op = tensor.getDefiningOp();
  if (Value element = getElementwiseValue(op, /*allowEffects=*/true)) {
    auto extension = element.getDefiningOp<arith::ExtFOp>();
    return extension ? splitExtension(rewriter, op->as<StructuredOp>(), extension.getIn())
                     : Value();
  }
  if (!op || depth == kMaxViewDepth || op->getExtraAttrs() || !tensor.getType().is<TensorType>() ||
      !(isTensorView(op) || op->is<tensor::PadOp, tensor::InsertSliceOp>()))
    return {};
  Value source = buildNarrowTensor(rewriter, op->getOperand(0), depth + 1);
  if (!source)
    return {};
  FloatType narrowType = getFloatType(source);
  Value destination, padding;
  if (op->is<tensor::InsertSliceOp>()) {
    destination = buildNarrowTensor(rewriter, op->getOperand(1), depth + 1);
    rewriter.startAt(op);
    if (!destination)
      destination = buildNarrowUniform(rewriter, op->getOperand(1), narrowType);
    if (!destination || getFloatType(destination) != narrowType)
      return {};
  }
  rewriter.startAt(op);
  if (auto pad = op->as<tensor::PadOp>()) {
    Attribute constant = narrowConstant(bufferizer::getTerminator(pad)->getOperand(0), narrowType);
    if (!constant || pad.getNofold() || !isEffectFree(pad))
      return {};
    padding = arith::ConstantOp::create(rewriter, constant).getResult();
  }

  SmallVector<Value, 6> operands = op->getOperands().toVector();
  operands[0] = source;
  if (destination)
    operands[1] = destination;
  Operation *narrow =
      rewriter.cloneWith(op, operands, getShapedType(tensor).withElementType(narrowType));
  if (padding)
    rewriter.setOperand(bufferizer::getTerminator(narrow)->getUses()[0], padding);
  replaceWithExtension(rewriter, op, narrow->getResult());
  return narrow->getResult();
}

static bool isChainedConversion(Operation *op) {
  return op->is<arith::ExtFOp, arith::TruncFOp>() &&
         op->getOperand(0).getDefiningOp<arith::ExtFOp>();
}

StructuredOp sinkExtensions(Rewriter &rewriter, StructuredOp op) {
  SmallVector<std::pair<size_t, Value>, 2> narrowInputs;
  // A split replaces operands of `op`, so the plan is made afterwards.
  for (size_t index = 0, inputCount = op.getInputs().size(); index != inputCount; ++index)
    if (Value narrow = buildNarrowTensor(rewriter, op->getOperand(index), 0))
      narrowInputs.emplace_back(index, narrow);
  // A contraction of a narrow tensor and a splat needs both in the narrow type.
  if (isBinaryReduction(op) && narrowInputs.size() == 1) {
    auto [index, narrow] = narrowInputs.front();
    rewriter.startAt(op);
    if (Value fill = buildNarrowUniform(rewriter, op->getOperand(1 - index), getFloatType(narrow)))
      narrowInputs.emplace_back(1 - index, fill);
  }
  // Building the generic also merges the chains of conversions in its body.
  if (narrowInputs.empty() && llvm::none_of(*op.getBody(), isChainedConversion))
    return op;
  GenericPlan plan(op);
  for (auto [index, narrow] : narrowInputs)
    plan.inputs[index].value = narrow;
  return plan.replace(rewriter);
}

} // namespace opsmith
