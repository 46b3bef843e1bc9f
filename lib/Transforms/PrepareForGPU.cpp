#include "opsmith/Transforms/PrepareForGPU.h"

#include "ViewChains.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Contraction.h"
#include "opsmith/Transforms/Decompose.h"
#include "opsmith/Transforms/FoldTranspose.h"
#include "opsmith/Transforms/FuseElementwise.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/RowMajor.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {

SmallVector<func::FuncOp> getFunctions(Operation *root) {
  SmallVector<func::FuncOp> functions;
  root->walk([&](Operation *op) {
    auto function = op->as<func::FuncOp>();
    if (function)
      functions.push_back(function);
    return function ? WalkResult::SkipRegions : WalkResult::Advance;
  });
  return functions;
}

bool isPublic(func::FuncOp function) {
  return !function.getSymVisibilityAttr() || function.getSymVisibility() == "public";
}

/// Adds an argument to `block`, and writes `value` to it.
static void addOutput(Rewriter &b, Block *block, Value value) {
  auto shaped = value.getType().as<MemRefType>();
  if (!shaped) {
    memref::StoreOp::create(b, value, block->addArgument(MemRefType::get({}, value.getType())), {});
    return;
  }
  auto type = MemRefType::get(shaped.getShape(), shaped.getElementType());
  Value output = block->addArgument(type);
  // The output takes the place of a buffer that was only allocated to be returned.
  Operation *allocation = value.getDefiningOp<memref::AllocOp>();
  bool isReplaced = allocation && shaped == type && allocation->getBlock() == b.getBlock();
  Builder at = isReplaced ? Builder::before(allocation) : Builder(b);
  if (!type.hasStaticShape())
    output = makeRowMajorView(
        at, output, type,
        isReplaced ? joinMixed(b.getContext(), type.getShape(), allocation->getOperands())
                   : getSizes(at, value));
  if (isReplaced)
    b.replaceOp(allocation, output);
  else
    memref::CopyOp::create(b, value, output);
}

/// Gives the results that bufferization left an output each, in their places among the others.
static void moveResultsToOutputs(Rewriter &rewriter, func::FuncOp function, FunctionType original) {
  Context &context = function->getContext();
  Block *old = function.getBody().front();
  Operation *terminator = old->back();
  if (terminator->getNumOperands() == 0)
    return;
  Block *body = function.getBody().append(Block::create(context));
  SmallVector<Value> kept;
  auto keepNext = [&] {
    kept.push_back(body->addArgument(old->getArgument(kept.size()).getType()));
  };
  while (kept.size() != original.getInputs().size())
    keepNext();
  rewriter.startAt(terminator);
  auto returned = terminator->getOperands().begin();
  for (Type result : original.getResults()) {
    if (result.is<TensorType>())
      keepNext();
    else
      addOutput(rewriter, body, *returned++);
  }

  rewriter.setInsertionPointToEnd(body);
  rewriter.inlineBlock(old, kept);
  func::ReturnOp::create(rewriter, {});
  rewriter.eraseOp(terminator);
  function.getBody().erase(old);
  function.setFunctionType(
      FunctionType::get(context, ValueRange(body->getArguments()).getTypes(), {}));
  function.setArgAttrsAttr({});
  function.setResAttrsAttr({});
  rewriter.notifyModified(function);
}

/// Gives each op that accumulates into a shared fill a fill of its own, which can join its kernel.
static void separateFills(Rewriter &rewriter, Operation *module) {
  module->walkPostOrder([&](Operation *op) {
    auto structured = op->as<linalg::StructuredOp>();
    if (!structured || op->getNumResults() != 1 || op->getParentOfType<scf::ForallOp>() ||
        !llvm::is_contained(structured.getIteratorTypes(), linalg::IteratorType::reduction))
      return;
    Use &init = op->getUses().back();
    Operation *fill = init.get().getDefiningOp();
    auto constant = getConstant(init.get()).as<DenseElementsAttr>();
    if (init.get().hasOneUse() || !(linalg::FillOp::from(fill) || (constant && constant.isSplat())))
      return;
    rewriter.startAt(op);
    Mapping mapping;
    rewriter.setOperand(init, rewriter.clone(fill, mapping)->getResult());
  });
}

/// A cast that adds nothing to an input's type would keep the op apart from the input's producer.
static void bypassCasts(Rewriter &rewriter, Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  auto isProjection = [](AffineMap map) { return map.asProjection().has_value(); };
  if (!structured || !llvm::all_of(structured.getIndexingMaps(), isProjection))
    return;
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  for (auto [use, map] : llvm::zip(op->getUses().take_front(structured.getInputs().size()),
                                   structured.getIndexingMaps())) {
    auto cast = use.get().getDefiningOp<tensor::CastOp>();
    auto source = cast ? cast->getOperand(0).getType().as<TensorType>() : TensorType();
    if (!source || source.getEncoding())
      continue;
    auto agrees = [&](auto dimension) {
      auto [size, castSize, loop] = dimension;
      return size == castSize ||
             (isDynamic(castSize) && (isDynamic(ranges[loop]) || ranges[loop] == size));
    };
    SmallVector<int64_t, 6> loops = *map.asProjection();
    if (llvm::all_of(llvm::zip_equal(source.getShape(),
                                     use.get().getType().as<ShapedType>().getShape(), loops),
                     agrees)) {
      rewriter.setOperand(use, cast->getOperand(0));
      rewriter.eraseIfDead(cast);
      for (auto [size, loop] : llvm::zip_equal(source.getShape(), loops))
        ranges[loop] = isDynamic(size) ? ranges[loop] : size;
    }
  }
}

std::optional<Refusal> prepareForGPU(Rewriter &rewriter, Operation *module,
                                     const BufferizeOptions &options, bool normalize) {
  OverlapScope overlapScope;
  SmallVector<func::FuncOp> all = getFunctions(module), functions;
  SmallVector<FunctionType> signatures;
  for (func::FuncOp function : llvm::make_filter_range(all, isPublic)) {
    functions.push_back(function);
    signatures.push_back(function.getFunctionType().as<FunctionType>());
    for (Type result : signatures.back().getResults())
      if (result.is<ShapedType>() && !result.as<ShapedType>().hasRank())
        return Refusal(function, "cannot make an output for a result that has no rank");
  }
  // A decomposition may make calls. One that fails is an error only if its op is left in the end.
  bool hasUndecomposedOps = !decomposeAll(rewriter, module).empty();
  if (std::optional<Refusal> refusal = inlineCalls(rewriter, functions))
    return refusal;
  for (func::FuncOp function : all)
    if (!isPublic(function) && function != module)
      rewriter.eraseOp(function);
  if (hasUndecomposedOps)
    if (SmallVector<Refusal, 0> refusals = decomposeAll(rewriter, module); !refusals.empty())
      return refusals.front();

  if (std::optional<Refusal> refusal = deferPromotions(rewriter, module))
    return refusal;
  module->walkPostOrder([&](Operation *op) { bypassCasts(rewriter, op); });
  if (normalize)
    normalizeTensorOps(rewriter, module);
  separateFills(rewriter, module);
  foldTransposes(rewriter, module);
  for (func::FuncOp function : functions)
    fuseElementwise(rewriter, function);
  // Schedules that were printed without `normalize` have no handle for the op that writes a
  // constant to a buffer. So that is one `memref.copy`, which is left to the automatic schedule.
  BufferizeOptions bufferizeOptions = options;
  bufferizeOptions.copiesConstants = !normalize;
  auto isCopyOfGlobal = [](Operation *op) {
    return op->is<memref::CopyOp>() && op->getOperand(0).getDefiningOp<memref::GetGlobalOp>();
  };
  if (std::optional<Refusal> refusal = bufferize(rewriter, module, bufferizeOptions))
    return refusal;
  // Only now does it show which of the remaining hints are on buffers in global memory.
  if (std::optional<Refusal> refusal = deferPromotions(rewriter, module))
    return refusal;
  for (auto [function, signature] : llvm::zip_equal(functions, signatures)) {
    moveResultsToOutputs(rewriter, function, signature);
    shortenViewChains(rewriter, function);
    function->walkPostOrder([&](Operation *op) {
      if (normalize || !isCopyOfGlobal(op))
        makeStructured(rewriter, op);
    });
    if (function.getBody().hasOneBlock())
      for (Operation *op : llvm::to_vector(*function.getBody().front()))
        repackOperands(rewriter, op);
  }
  return std::nullopt;
}

} // namespace opsmith
