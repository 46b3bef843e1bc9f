#include "opsmith/Transforms/Normalize.h"

#include "../Bufferize/Tensors.h"
#include "../Fuse/Finish.h"
#include "../Staging.h"
#include "GenericPlan.h"
#include "Reshapes.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/FuseElementwise.h"
#include "opsmith/Transforms/PrepareForGPU.h"

#include "llvm/ADT/DenseSet.h"

namespace opsmith {
namespace {

using bufferizer::getShapedType;
using linalg::StructuredOp;

bool isSequentialControlFlow(Operation *op) {
  return op->is<scf::ForOp, scf::IfOp, scf::WhileOp>();
}

/// Appends the ops in `parent` and in its sequential control flow, in program order.
void collectOps(Operation *parent, SmallVectorImpl<Operation *> &ops) {
  for (Region &region : parent->getRegions())
    for (Block *block : region)
      for (Operation *op : *block) {
        ops.push_back(op);
        if (isSequentialControlFlow(op))
          collectOps(op, ops);
      }
}

/// dense<x>  =>  fill(x, empty)
void replaceSplatWithFill(Rewriter &rewriter, arith::ConstantOp constant) {
  auto elements = constant.getValue().as<DenseElementsAttr>();
  auto type = constant.getResult().getType().as<TensorType>();
  if (!elements || !elements.isSplat() || !type || type.getEncoding() ||
      type.getNumElements() == 0 || !elements.getElement(0))
    return;
  Value scalar = makeElementConstant(rewriter, type.getElementType(), elements.getElement(0));
  Value empty = tensor::EmptyOp::create(rewriter, type, {}).getResult();
  rewriter.replaceOp(constant, linalg::FillOp::create(rewriter, scalar, empty));
}

/// Applies the rewrites that turn other ops into structured ones, or remove uses of their results.
void simplifyOp(Rewriter &rewriter, Operation *op) {
  rewriter.startAt(op);
  if (auto constant = op->as<arith::ConstantOp>()) {
    replaceSplatWithFill(rewriter, constant);
  } else if (auto dim = op->as<tensor::DimOp>()) {
    auto type = dim.getSource().getType().as<TensorType>();
    uint64_t index = getConstantInt(dim.getIndex()).value_or(-1);
    if (type && index < type.getRank() && !dim.getSource().isBlockArgument())
      rewriter.replaceOp(op, materialize(rewriter, buildSize(rewriter, dim.getSource(), index)));
  } else if (auto extract = op->as<tensor::ExtractOp>()) {
    auto fill = extract.getTensor().getDefiningOp<linalg::FillOp>();
    if (fill && fill->getOperand(0).getType() == extract.getResult().getType())
      rewriter.replaceOp(op, fill->getOperand(0));
  } else if (isElementwiseOnTensors(op)) {
    rewriter.replaceOp(op, bufferizer::makeElementwiseGeneric(rewriter, op));
  }
}

/// insert_slice(expand_shape(x))  =>  insert_slice(x), if the expansion only adds sizes of 1. The
/// producer of `x` can then write to the slice.
void bypassUnitExpansion(Rewriter &rewriter, tensor::InsertSliceOp insert) {
  auto expand = insert.getSource().getDefiningOp<tensor::ExpandShapeOp>();
  if (!expand)
    return;
  Value source = expand->getOperand(0);
  auto isNotUnit = [](int64_t size) { return size != 1; };
  if (llvm::equal(
          getShapedType(source).getShape(),
          llvm::make_filter_range(getShapedType(expand.getResult()).getShape(), isNotUnit))) {
    rewriter.setOperand(insert.getSourceUse(), source);
    rewriter.eraseIfDead(expand);
  }
}

/// Rewrites structured ops, each after its producers.
class Normalizer {
public:
  explicit Normalizer(Rewriter &rewriter) : rewriter(rewriter) {}

  void normalize(StructuredOp op) {
    op = dropUnitDimensions(rewriter, foldProducers(op));
    op = moveAboveEpilogueExpansion(foldProducers(op));
    // An epilogue keeps the unit loops that its contraction has kept.
    if (!readsUnitLoopsOfReduction(op))
      op = foldProducers(dropUnitLoops(rewriter, op));
    if (StructuredOp last = splitArgmax(rewriter, op); last != op)
      op = removeUnusedResults(rewriter, foldProducers(last));
    op = separateAssertions(rewriter, replaceSelections(rewriter, op));
    if (llvm::is_contained(op.getIteratorTypes(), linalg::IteratorType::reduction) ||
        llvm::any_of(GenericPlan(op).inputs,
                     [&](const auto &input) { return isEpilogueInput(input, input.value); }))
      reductionResults.insert_range(op->getResults());
  }

private:
  StructuredOp foldProducers(StructuredOp op) {
    return foldBroadcasts(rewriter, sinkExtensions(rewriter, op));
  }

  /// Whether `input` is read once per element, and `source` is the result of a reduction.
  bool isEpilogueInput(const GenericPlan::Operand &input, Value source) const {
    return reductionResults.contains(source) && input.map.asPermutation();
  }

  bool readsUnitLoopsOfReduction(StructuredOp op) const {
    return getElementwiseValue(op) &&
           llvm::any_of(GenericPlan(op).inputs, [&](const GenericPlan::Operand &input) {
             return isEpilogueInput(input, input.value) &&
                    llvm::is_contained(getShapedType(input.value).getShape(), 1);
           });
  }

  /// f(expand_shape(sum))  =>  expand_shape(f(sum)), unless that would put a reshape between `f`
  /// and a producer that can fuse into it.
  StructuredOp moveAboveEpilogueExpansion(StructuredOp op) {
    GenericPlan plan(op);
    auto isFusible = [](const GenericPlan::Operand &input) {
      return input.map.asPermutation() && input.value.hasOneUse() &&
             getElementwiseValue(input.value.getDefiningOp());
    };
    if (!getElementwiseValue(op) || llvm::any_of(plan.inputs, isFusible))
      return op;
    for (auto [index, input] : llvm::enumerate(plan.inputs)) {
      auto expand = input.value.getDefiningOp<tensor::ExpandShapeOp>();
      if (!expand || !isEpilogueInput(input, expand->getOperand(0)))
        continue;
      if (StructuredOp moved = moveAboveExpansion(rewriter, op, index)) {
        for (Use &operand : moved->getUses())
          mergeReshapes(rewriter, operand.get().getDefiningOp());
        return moved;
      }
    }
    return op;
  }

  Rewriter &rewriter;
  /// The results of reductions, and of the elementwise ops that follow them.
  llvm::DenseSet<Value> reductionResults;
};

void normalizeFunction(Rewriter &rewriter, Operation *function) {
  auto forEachOp = [&](bool isReversed, function_ref<void(Operation *)> visit) {
    SmallVector<Operation *> ops;
    collectOps(function, ops);
    for (Operation *op : llvm::reverse_conditionally(ops, isReversed))
      if (!op->isErased())
        visit(op);
  };
  forEachOp(/*isReversed=*/false, [&](Operation *op) { simplifyOp(rewriter, op); });
  forEachOp(/*isReversed=*/true, [&](Operation *op) {
    if (llvm::any_of(op->getResults(), bufferizer::isTensor) && !rewriter.eraseIfDead(op) &&
        isNormalizable(op))
      removeUnusedResults(rewriter, op->as<StructuredOp>());
  });
  SmallVector<Operation *> scheduledOps;
  forEachOp(/*isReversed=*/false, [&](Operation *op) {
    if (!isSequentialControlFlow(op) && !op->is<StructuredOp>())
      op->walkPostOrder([&](Operation *inner) { scheduledOps.push_back(inner); });
  });
  for (Operation *op : scheduledOps)
    if (!op->isErased() && isNormalizable(op))
      replaceSelections(rewriter,
                        foldFills(rewriter, removeUnusedResults(rewriter, op->as<StructuredOp>())));
  Normalizer normalizer(rewriter);
  forEachOp(/*isReversed=*/false, [&](Operation *op) {
    if (auto insert = op->as<tensor::InsertSliceOp>())
      bypassUnitExpansion(rewriter, insert);
    else if (isNormalizable(op) && !op->is<linalg::FillOp>())
      normalizer.normalize(op->as<StructuredOp>());
    else
      mergeReshapes(rewriter, op);
  });
}

} // namespace

void normalizeTensorOps(Rewriter &rewriter, Operation *root) {
  for (func::FuncOp function : getFunctions(root))
    normalizeFunction(rewriter, function);
}

} // namespace opsmith
