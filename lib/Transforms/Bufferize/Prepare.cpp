/// Everything that bufferization refuses.
#include "Sizes.h"
#include "Tensors.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Decomposition.h"
#include "opsmith/Transforms/Decompose.h"

#include <list>

namespace opsmith::bufferizer {

/// Without globals, each element of a constant that is not a splat becomes a store.
static constexpr int64_t kMaxConstantElements = 65536;

using Verdict = std::optional<Refusal>;

static Refusal refuse(Operation *op, const Twine &cause) {
  return {op, "cannot bufferize '" + op->getName() + "': " + cause};
}

static bool hasTensorSignature(func::FuncOp function) {
  auto type = function.getFunctionType().as<FunctionType>();
  return llvm::any_of(type.getInputs(), isTensorType) ||
         llvm::any_of(type.getResults(), isTensorType);
}

static bool hasBufferForm(Operation *op) {
  return op->is<tensor::EmptyOp, tensor::DimOp, tensor::CastOp, tensor::ExtractOp, tensor::InsertOp,
                tensor::ExtractSliceOp, tensor::InsertSliceOp, tensor::ParallelInsertSliceOp,
                tensor::PadOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp, linalg::StructuredOp,
                linalg::PackOp, linalg::UnPackOp, scf::ForOp, scf::ForallOp, scf::IfOp,
                scf::WhileOp, scf::ConditionOp, scf::YieldOp, func::FuncOp, func::CallOp,
                func::ReturnOp, arith::ConstantOp, bufferization::MaterializeInDestinationOp,
                bufferization::ToTensorOp, iree_codegen::SwizzleHintOp>() ||
         (op->hasTrait(trait::Elementwise) && op->getNumResults() != 0 && op->getRegions().empty());
}

static Verdict checkTypes(Operation *op, ArrayRef<Type> types) {
  for (Type type : llvm::make_filter_range(types, isTensorType)) {
    auto tensor = type.as<TensorType>();
    if (!tensor)
      return refuse(op, "a tensor has no rank");
    if (tensor.getEncoding())
      return refuse(op, "a tensor has an encoding");
    if (DenseElementsAttr::getElementBytes(tensor.getElementType()) == 0)
      return refuse(op, "a tensor's elements are not numbers");
  }
  return std::nullopt;
}

/// The analysis relies on ops running in the order in which they are written.
static Verdict checkSurroundings(Operation *op) {
  Operation *scope = op;
  for (; scope && !scope->is<func::FuncOp>(); scope = scope->getParentOp()) {
    Operation *parent = scope->getParentOp();
    if (parent && !scope->getBlock()->getParent()->hasOneBlock())
      return refuse(op, "it is in a region with several blocks");
    if (parent && parent->hasTrait(trait::Unregistered))
      return refuse(op, "it is inside the unregistered op '" + parent->getName() + "'");
    if (parent && parent->hasTrait(trait::GraphRegions) && !parent->is<scf::InParallelOp>())
      break;
  }
  return scope && scope->is<func::FuncOp>() ? Verdict()
                                            : refuse(op, "it is not in the body of a 'func.func'");
}

static Verdict checkConstant(arith::ConstantOp op, const BufferizeOptions &options) {
  ShapedType type = getShapedType(op.getResult());
  if (type.getElementType().is<ComplexType>())
    return refuse(op, "only integer and float elements are supported");
  auto dense = op.getValue().as<DenseElementsAttr>();
  if (!options.mayAddGlobals &&
      (!dense || (!dense.isSplat() && type.getNumElements() > kMaxConstantElements)))
    return refuse(op, "a resource, a sparse constant or one of more than " +
                          Twine(kMaxConstantElements) +
                          " elements needs a 'memref.global'; run the pass on the module");
  return std::nullopt;
}

static Verdict checkPad(tensor::PadOp pad) {
  auto isNegative = [](int64_t amount) { return amount < 0 && !isDynamic(amount); };
  if (llvm::any_of(pad.getStaticLow(), isNegative) || llvm::any_of(pad.getStaticHigh(), isNegative))
    return refuse(pad, "its padding is negative");
  uint8_t effects = 0;
  if (!forEachEffect(pad, [&](Value, uint8_t more) { effects |= more; }) || effects & ~effect::Read)
    return refuse(pad, "its region may write to memory");
  return std::nullopt;
}

static Verdict checkOp(Operation *op, const Decompositions &decompositions,
                       const BufferizeOptions &options) {
  if (auto function = op->as<func::FuncOp>(); function && hasTensorSignature(function)) {
    auto type = function.getFunctionType().as<FunctionType>();
    if (!function.getBody().empty() && !function.getBody().hasOneBlock())
      return refuse(op, "it has several blocks");
    Verdict verdict = checkTypes(op, type.getInputs());
    return verdict ? verdict : checkTypes(op, type.getResults());
  }
  if (!touchesTensors(op))
    return std::nullopt;
  if (!hasBufferForm(op) && !decompositions.contains(op))
    return refuse(op, "it has no form that works on buffers" + getDecompositionHint(op));
  if (Verdict verdict = checkSurroundings(op))
    return verdict;
  if (Verdict verdict = checkTypes(op, op->getResults().getTypes()))
    return verdict;
  if (auto constant = op->as<arith::ConstantOp>())
    return checkConstant(constant, options);
  if (auto pad = op->as<tensor::PadOp>())
    return checkPad(pad);
  if (op->is<tensor::ExpandShapeOp, tensor::CollapseShapeOp>()) {
    ShapedType from = getShapedType(op->getOperand(0));
    ShapedType to = getShapedType(op->getResult());
    if ((from.getRank() == 0 && !to.hasStaticShape()) ||
        (to.getRank() == 0 && !from.hasStaticShape()))
      return refuse(op, "it reshapes between rank 0 and dynamic sizes");
  }
  return std::nullopt;
}

/// A function and its calls change together, so both are in `root` or neither is.
static Verdict checkCalls(Operation *root) {
  Operation *top = root;
  while (top->getParentOp())
    top = top->getParentOp();
  Verdict verdict;
  SymbolTables symbols;
  top->walk([&](Operation *op) {
    auto call = op->as<func::CallOp>();
    if (call && touchesTensors(op) &&
        root->contains(op) !=
            root->contains(symbols.lookup(op, call.getCalleeAttr().as<SymbolRefAttr>())))
      verdict = refuse(op, "the caller and the callee must be bufferized together; "
                           "run the pass on their module");
    return verdict ? WalkResult::Stop : WalkResult::Advance;
  });
  return verdict;
}

static Verdict checkCarriedSizes(Operation *op, IndexNumbers &numbers) {
  if (std::optional<std::pair<unsigned, unsigned>> size = findChangingSize(op, numbers))
    return refuse(op, "dimension " + Twine(size->second) + " of loop-carried value #" +
                          Twine(size->first) + " may change size from one iteration to the next");
  return std::nullopt;
}

static bool needsDestinations(Operation *op) {
  return op->is<func::CallOp, scf::IfOp, scf::WhileOp>() ||
         (op->is<arith::SelectOp>() && !isTensor(op->getOperand(0)));
}

/// Checks each op by itself, and returns those that touch tensors.
static OrRefusal<SmallVector<Operation *>>
checkOps(Operation *root, const Decompositions &decompositions, const BufferizeOptions &options) {
  Verdict verdict;
  SmallVector<Operation *> tensorOps;
  root->walk([&](Operation *op) {
    if (touchesTensors(op) && !op->is<func::FuncOp>())
      tensorOps.push_back(op);
    verdict = checkOp(op, decompositions, options);
    return verdict ? WalkResult::Stop : WalkResult::Advance;
  });
  if (!verdict && root->getParentOp())
    verdict = root->is<func::FuncOp>() || root->hasTrait(trait::SymbolTable)
                  ? checkCalls(root)
                  : refuse(root, "expected a function or a module");
  if (verdict)
    return *verdict;
  return tensorOps;
}

OrRefusal<Destinations> prepare(Rewriter &rewriter, Operation *root,
                                const BufferizeOptions &options) {
  Decompositions decompositions(root->getContext());
  auto needsDecomposition = [&](Operation *op) {
    return decompositions.contains(op) && touchesTensors(op) && !op->is<linalg::StructuredOp>();
  };
  OrRefusal<SmallVector<Operation *>> checkedOps = checkOps(root, decompositions, options);
  if (checkedOps && llvm::any_of(*checkedOps, needsDecomposition)) {
    SmallVector<Refusal, 0> refusals = decomposeAll(rewriter, root, {needsDecomposition});
    if (!refusals.empty())
      return refusals.front();
    checkedOps = checkOps(root, decompositions, options);
  }
  if (!checkedOps)
    return checkedOps.getRefusal();
  ArrayRef<Operation *> tensorOps = *checkedOps;

  IndexNumbers numbers;
  for (Operation *op : tensorOps) {
    numbers.add(op->getParentOfType<func::FuncOp>());
    if (Verdict changes = checkCarriedSizes(op, numbers))
      return *changes;
  }

  Destinations destinations;
  std::list<EarlyIndices> pending;
  for (Operation *op : llvm::make_filter_range(tensorOps, needsDestinations)) {
    EarlyIndices &early = pending.emplace_back(op, &numbers);
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor)) {
      Value empty = makeEmpty(early.getBuilder(), getShapedType(result),
                              [&](unsigned dim) { return early.getSize(result, dim); });
      if (!empty)
        return refuse(op, "the sizes of result #" + Twine(result.getIndex()) +
                              " are not known before it runs");
      destinations[result] = empty;
    }
  }
  for (EarlyIndices &early : pending)
    early.commit(rewriter.getListener());
  return destinations;
}

} // namespace opsmith::bufferizer
