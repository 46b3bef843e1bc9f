#include "opsmith/Transforms/Pad.h"

#include "PaddingValues.h"
#include "Staging.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Affine/Composer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/HoistPad.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/SetVector.h"

using namespace opsmith;

namespace {

struct LoopPlan {
  /// The new trip count, if it is static.
  int64_t size = kDynamic;
  /// What a dynamic one is rounded up to a multiple of.
  int64_t multiple = 1;
  /// Whether the loop may gain iterations.
  bool grows = false;
};

struct PadPlan {
  SmallVector<LoopPlan, 6> loops;
  /// For each dimension of each operand, the padding before it, for loops that run backwards.
  SmallVector<SmallVector<int64_t, 6>, 4> low;
  PaddingValues padding;
};

/// The greatest value of an indexing expression, or the least, where dimension `i` of the result is
/// the trip count of loop `i`.
AffineExpr getExtreme(AffineExpr expr, bool greatest) {
  AffineExpr zero = AffineExpr::constant(expr.getContext(), 0);
  if (expr.asDim())
    return greatest ? expr - 1 : zero;
  if (!expr.isBinary())
    return expr;
  AffineKind kind = expr.getAffineKind();
  if (kind == AffineKind::Mod)
    return greatest ? expr.getRhs() - 1 : zero;
  bool flips = kind == AffineKind::Mul && expr.getRhs().asConstant() < 0;
  return AffineExpr::binary(kind, getExtreme(expr.getLhs(), greatest != flips),
                            getExtreme(expr.getRhs(), greatest));
}

bool usesGrowingLoop(AffineExpr expr, const PadPlan &plan) {
  return llvm::any_of(llvm::enumerate(plan.loops),
                      [&](auto loop) { return loop.value().grows && expr.usesDim(loop.index()); });
}

/// Whether a slice has its source's rank, and the whole of a static dimension.
bool keepsAll(tensor::ExtractSliceOp slice, unsigned dim) {
  ArrayRef<int64_t> whole = slice.getSource().getType().as<TensorType>().getShape();
  ArrayRef<int64_t> part = slice.getResult().getType().as<TensorType>().getShape();
  return whole.size() == part.size() && whole[dim] == part[dim] && !isDynamic(whole[dim]);
}

/// How far each iteration of a loop moves a slice along a dimension; 0 if that is not known.
int64_t getTileStep(tensor::ExtractSliceOp slice, unsigned dim) {
  Slice part = Slice::of(slice);
  affine::Composer composer(slice->getContext());
  std::optional<LinearForm> offset = LinearForm::get(composer.getExpr(part.offsets[dim]));
  if (!offset || !offset->isLinear() || offset->terms.size() != 1)
    return 0;
  Value counter = composer.getValue(offset->terms[0].expr);
  Operation *loop = counter.isBlockArgument() ? counter.getBlock()->getParentOp() : slice;
  FoldResult step;
  if (loop->is<scf::ForOp>() && counter.getIndex() == 0)
    step = loop->as<scf::ForOp>().getStep();
  else if (loop->is<scf::ForallOp>())
    step = ForallBounds(loop).steps[counter.getIndex()];
  return step ? multiplySizes(offset->terms[0].coefficient, getConstantInt(step).value_or(0)) : 0;
}

/// What a loop grows to: its static bound, or the tile size if it was tiled by more than that.
int64_t getFullSize(linalg::StructuredOp op, unsigned loop) {
  int64_t size = getStaticLoopRanges(op)[loop];
  if (isDynamic(size))
    return getLoopBound(op, loop);
  int64_t full = size;
  for (auto [operand, map] : llvm::zip(op->getOperands(), op.getIndexingMaps()))
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      auto slice = operand.getDefiningOp<tensor::ExtractSliceOp>();
      // The innermost tiling of the loop decides.
      for (int64_t step = 0; expr.asDim() == loop && slice && step == 0 && keepsAll(slice, dim);
           slice = slice.getSource().getDefiningOp<tensor::ExtractSliceOp>()) {
        step = getTileStep(slice, dim);
        full = std::max(full, step);
      }
    }
  return full;
}

std::optional<Refusal> planLoops(Operation *op, const PadOptions &options, PadPlan &plan) {
  if (!options.multiples.empty() && options.multiples.size() != options.loops.size())
    return Refusal(op, "expected a multiple for each padded loop");
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  plan.loops.resize(ranges.size());
  SmallVector<int64_t, 6> seen;
  for (auto [position, loop] : llvm::enumerate(options.loops)) {
    if (loop < 0 || loop >= std::ssize(ranges))
      return Refusal(op, "cannot pad loop " + Twine(loop) + " of an op with " +
                             Twine(ranges.size()) + " loops");
    int64_t multiple = options.multiples.empty() ? 1 : options.multiples[position];
    if (multiple < 1)
      return Refusal(op, "cannot pad to a multiple of " + Twine(multiple) + ": it is not positive");
    if (llvm::is_contained(seen, loop) && plan.loops[loop].multiple != multiple)
      return Refusal(op, "loop " + Twine(loop) + " is listed twice, with different multiples");
    seen.push_back(loop);

    int64_t bound = ranges[loop];
    if (options.useBounds)
      bound = multiple == 1 ? getFullSize(op->as<linalg::StructuredOp>(), loop)
                            : getLoopBound(op, loop);
    int64_t size = isDynamic(bound) ? kDynamic : multiplySizes(ceilDiv(bound, multiple), multiple);
    if (isDynamic(size) && !isDynamic(bound))
      return Refusal(op, "the padded size of loop " + Twine(loop) + " overflows");
    plan.loops[loop] = {size, multiple, isDynamic(size) ? multiple > 1 : size != ranges[loop]};
  }
  return std::nullopt;
}

std::optional<Refusal> planLowPadding(linalg::StructuredOp op, PadPlan &plan) {
  Context &context = op->getContext();
  // The amount goes into an indexing map, so it has to be a constant.
  auto findAmount = [&](AffineExpr least) {
    SmallVector<AffineExpr, 6> counts;
    for (auto [index, loop] : llvm::enumerate(plan.loops)) {
      int64_t count = loop.grows ? loop.size : getLoopBound(op, index);
      counts.push_back(isDynamic(count) ? AffineExpr::dim(context, index)
                                        : AffineExpr::constant(context, count));
    }
    return (-least).replace(counts).asConstant();
  };
  for (auto [operand, map] : llvm::enumerate(op.getIndexingMaps())) {
    plan.low.emplace_back();
    for (AffineExpr expr : map.getResults()) {
      AffineExpr least = getExtreme(expr, false);
      std::optional<int64_t> amount = usesGrowingLoop(least, plan) ? findAmount(least) : 0;
      if (!amount)
        return Refusal(op, "cannot pad a loop that runs backwards over operand " + Twine(operand) +
                               " without a static bound on how far it goes");
      plan.low.back().push_back(std::max<int64_t>(*amount, 0));
    }
  }
  return std::nullopt;
}

std::optional<Refusal> checkOperandOptions(Operation *op, const PadOptions &options) {
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    auto tensor = operand.getType().as<TensorType>();
    if (!tensor)
      continue;
    Type element = tensor.getElementType();
    if (DenseElementsAttr::getElementBytes(element.getElementTypeOrSelf()) == 0)
      return Refusal(op, "cannot pad a tensor of '" + toString(element) +
                             "': that type has no constants");
    Attribute value = index < options.values.size() ? options.values[index] : Attribute();
    if (value && !isElementValue(value, element))
      return Refusal(op, "expects a padding value of type '" + toString(element) +
                             "' for operand " + Twine(index) + ", got " + toString(value));
    const Permutation *order = options.getTranspose(index);
    if (order && order->size() != tensor.getRank())
      return Refusal(op, "cannot transpose operand " + Twine(index) + ", of rank " +
                             Twine(tensor.getRank()) + ", by a permutation of " +
                             Twine(order->size()) + " entries");
  }
  return std::nullopt;
}

OrRefusal<PadPlan> analyze(Operation *op, const PadOptions &options) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured || op->getNumResults() == 0)
    return Refusal(op, "only structured ops on tensors can be padded");
  PadPlan plan;
  if (std::optional<Refusal> refusal = planLoops(op, options, plan))
    return *refusal;
  if (std::optional<Refusal> refusal = planLowPadding(structured, plan))
    return *refusal;

  if (std::optional<Refusal> refusal = checkOperandOptions(op, options))
    return *refusal;

  // Only scalars are judged. Other values are taken to be anything, which is safe.
  SmallVector<Attribute, 4> given;
  for (auto [operand, value] : llvm::zip(op->getOperands(), options.values))
    given.push_back(operand.getType().is<TensorType>() &&
                            (value.is<IntegerAttr>() || value.is<FloatAttr>())
                        ? value
                        : Attribute());
  SmallVector<unsigned, 6> growing;
  for (auto [index, loop] : llvm::enumerate(plan.loops))
    if (loop.grows)
      growing.push_back(index);
  OrRefusal<PaddingValues> padding = choosePaddingValues(op, growing, given);
  if (!padding)
    return padding.getRefusal();
  plan.padding = *padding;
  for (auto [chosen, value] : llvm::zip(plan.padding.values, options.values))
    chosen = value ? value : chosen;
  return plan;
}

/// The size that dimension `dim` of `operand`, indexed by `expr`, is padded to at its end; null to
/// leave it.
FoldResult getPaddedSize(Builder &b, Value operand, unsigned dim, AffineExpr expr,
                         const PadPlan &plan, ArrayRef<FoldResult> paddedRanges) {
  if (std::optional<int64_t> loop = expr.asDim())
    return plan.loops[*loop].grows || !isDynamic(plan.loops[*loop].size) ? paddedRanges[*loop]
                                                                         : FoldResult();
  if (!usesGrowingLoop(expr, plan))
    return {};
  FoldResult needed = makeApply(b, getExtreme(expr, true) + 1, paddedRanges);
  std::optional<int64_t> bound = getSizeUpperBound(operand, dim);
  return maxIndex(b, needed, bound ? getIndex(b.getContext(), *bound) : getSize(b, operand, dim));
}

/// Null if there is nothing to add and no `nofold`. A `tensor.empty` if there are no elements even
/// then, since MLIR cannot bufferize such a pad.
Operation *padOperand(Builder &b, Use &use, AffineMap map, bool nofold, const PadPlan &plan,
                      ArrayRef<FoldResult> paddedRanges) {
  Value operand = use.get();
  ArrayRef<int64_t> low = plan.low[use.getIndex()];
  auto type = operand.getType().as<TensorType>();
  SmallVector<int64_t, 6> shape(type.getShape());
  const SmallVector<int64_t, 6> zeros(shape.size(), 0);
  IndexList high = getIndices(b.getContext(), zeros);
  for (auto [dim, expr] : llvm::enumerate(map.getResults()))
    if (FoldResult size = getPaddedSize(b, operand, dim, expr, plan, paddedRanges)) {
      high[dim] = subIndex(b, size, getSize(b, operand, dim));
      shape[dim] = addSizes(low[dim], getConstantInt(size).value_or(kDynamic));
    }
  SplitList added = splitMixed(high);
  bool isEmpty = llvm::is_contained(shape, 0);
  if ((!nofold || isEmpty) && added.statics == zeros && low == ArrayRef(zeros) &&
      type.getShape() == ArrayRef(shape))
    return nullptr;
  if (isEmpty) {
    IndexList sizes = getIndices(b.getContext(), shape);
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (isDynamic(shape[dim]))
        size = materialize(b, addIndex(b, addIndex(b, getSize(b, operand, dim), high[dim]),
                                       getIndex(b.getContext(), low[dim])));
    return makeEmpty(b, sizes, type).getDefiningOp();
  }

  Value constant =
      makeElementConstant(b, type.getElementType(), plan.padding.values[use.getIndex()]);
  auto pad = tensor::PadOp::create(b, type.withShape(shape), operand, {}, added.values, low,
                                   added.statics, nofold);
  Builder inner = b;
  inner.setInsertionPointToEnd(pad.getRegion().front());
  tensor::YieldOp::create(inner, constant);
  return pad;
}

/// Moves the indexing maps past any padding before the operands, which takes a generic.
Operation *shiftMaps(Rewriter &rewriter, Operation *op, const PadPlan &plan) {
  const SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  SmallVector<AffineMap> shifted;
  for (auto [map, low] : llvm::zip(maps, plan.low)) {
    SmallVector<AffineExpr, 6> exprs;
    for (auto [expr, amount] : llvm::zip(map.getResults(), low))
      exprs.push_back(amount == 0 ? expr : expr + amount);
    shifted.push_back(AffineMap::get(op->getContext(), map.getNumDims(), 0, exprs));
  }
  return shifted == maps ? op : replaceWithGeneric(rewriter, op, op->getOperands(), shifted);
}

/// The operands whose elements `tensor` may hold unchanged.
SmallVector<Use *, 2> findElementSources(Value tensor) {
  Operation *op =
      tensor.isBlockArgument() ? tensor.getBlock()->getParentOp() : tensor.getDefiningOp();
  SmallVector<Use *, 2> sources;
  if (op->is<scf::ForOp, scf::ForallOp>()) {
    // The carried arguments come last, in the order of the results.
    size_t position = tensor.getIndex();
    if (tensor.isBlockArgument())
      position -= tensor.getBlock()->getArguments().size() - op->getNumResults();
    sources.push_back(getAliasedOperand(op->getResult(position)).use);
    if (op->is<scf::ForOp>() && !tensor.isBlockArgument())
      sources.push_back(&op->getRegion().front()->back()->getUses()[position]);
  } else if (!tensor.isBlockArgument()) {
    auto structured = op->as<linalg::StructuredOp>();
    bool computes = structured ? structured.getBody()->front() != structured.getBody()->back()
                               : op->hasTrait(trait::Elementwise);
    for (Use &use : op->getUses())
      if (use.get().getType().is<TensorType>() &&
          (!computes || &use == getAliasedOperand(tensor).use))
        sources.push_back(&use);
  }
  return sources;
}

/// Fills each `tensor.empty` from which elements may reach `init` unchanged.
void initializeSources(Rewriter &rewriter, Use &init, Attribute value) {
  Type elementType = init.get().getType().getElementTypeOrSelf();
  llvm::SetVector<Use *> uses;
  uses.insert(&init);
  for (size_t next = 0; next < uses.size(); ++next) {
    Value tensor = uses[next]->get();
    if (tensor.getType().getElementTypeOrSelf() != elementType)
      continue;
    if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>()) {
      rewriter.setInsertionPointAfter(empty);
      Value element = makeElementConstant(rewriter, elementType, value);
      rewriter.setOperand(*uses[next],
                          linalg::FillOp::create(rewriter, element, tensor)->getResult());
    } else {
      uses.insert_range(findElementSources(tensor));
    }
  }
}

/// For each init, what an added iteration yields: its old element, or null if any value will do,
/// since the element is padding. An init that the body did not read may be uninitialized.
SmallVector<Value, 2> findKeptElements(Rewriter &rewriter, linalg::StructuredOp op,
                                       const PaddingValues &padding) {
  SmallVector<Value, 2> kept;
  SmallVector<AffineMap> maps = op.getIndexingMaps();
  for (size_t init = op.getInputs().size(); init < maps.size(); ++init) {
    Value element = op.getBody()->getArgument(init);
    bool isPadding = llvm::all_of(padding.unsafeLoops, [&](unsigned loop) {
      return llvm::is_contained(maps[init].getResults(), AffineExpr::dim(op->getContext(), loop));
    });
    if (!element.hasUses() && !isPadding)
      initializeSources(rewriter, op->getUses()[init], padding.values[init]);
    kept.push_back(element.hasUses() || !isPadding ? element : Value());
  }
  return kept;
}

/// Makes the body leave the results unchanged wherever an unsafe loop is past its end in `ranges`.
Operation *skipAddedIterations(Rewriter &rewriter, Operation *op, const PaddingValues &padding,
                               ArrayRef<FoldResult> ranges) {
  op = *generalize(rewriter, op);
  SmallVector<Value, 2> kept = findKeptElements(rewriter, op->as<linalg::StructuredOp>(), padding);
  Block *body = op->as<linalg::StructuredOp>().getBody();
  Operation *yield = body->back();
  SmallVector<Operation *> work;
  for (Operation *inner : *body)
    if (inner != yield && !inner->is<linalg::IndexOp>())
      work.push_back(inner);

  rewriter.setInsertionPoint(yield);
  Value inside;
  for (unsigned loop : padding.unsafeLoops) {
    Value below =
        isBelow(rewriter, linalg::IndexOp::create(rewriter, loop).getResult(), ranges[loop]);
    inside = inside ? arith::AndIOp::create(rewriter, inside, below).getResult() : below;
  }
  auto [guard, thenBlock, elseBlock] = makeIf(rewriter, inside, yield->getOperands().getTypes());
  for (Operation *inner : work)
    inner->moveTo(thenBlock);
  rewriter.setInsertionPointToEnd(thenBlock);
  scf::YieldOp::create(rewriter, yield->getOperands());
  rewriter.setInsertionPointToEnd(elseBlock);
  for (auto [element, type, value] : llvm::zip_equal(
           kept, yield->getOperands().getTypes(), ArrayRef(padding.values).take_back(kept.size())))
    if (!element)
      element = makeElementConstant(rewriter, type, value);
  scf::YieldOp::create(rewriter, kept);
  for (auto [use, result] : llvm::zip(yield->getUses(), guard->getResults()))
    rewriter.setOperand(use, result);
  return op;
}

Operation *makeCopyBack(Builder &b, CopyBack how, Value result, Value init) {
  if (how == CopyBack::LinalgCopy)
    return linalg::CopyOp::create(b, result, init);
  return bufferization::MaterializeInDestinationOp::create(b, result, init);
}

Padded apply(Rewriter &rewriter, Operation *op, const PadOptions &options, const PadPlan &plan) {
  Context &context = op->getContext();
  auto structured = op->as<linalg::StructuredOp>();
  rewriter.startAt(op);
  IndexList ranges = getLoopRanges(rewriter, op);
  IndexList paddedRanges = ranges;
  for (auto [range, loop] : llvm::zip(paddedRanges, plan.loops))
    if (!isDynamic(loop.size))
      range = getIndex(context, loop.size);
    else if (loop.grows)
      range = makeApply(rewriter,
                        AffineExpr::dim(context, 0).ceilDiv(loop.multiple) * loop.multiple, range);

  Padded padded;
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  for (auto [index, operand, map] : llvm::enumerate(operands, structured.getIndexingMaps())) {
    if (!operand.getType().is<TensorType>())
      continue;
    bool nofold = index < options.nofold.size() && options.nofold[index];
    if (Operation *pad =
            padOperand(rewriter, op->getUses()[index], map, nofold, plan, paddedRanges)) {
      operand = pad->getResult();
      if (!pad->is<tensor::PadOp>())
        continue;
      if (const Permutation *order = options.getTranspose(index))
        pad->setAttr(kHoistTranspose,
                     DenseArrayAttr::get(IntegerType::get(context, 64), order->getIndices()));
      padded.pads.push_back(pad);
    }
  }
  ValueRange paddedInits = ArrayRef(operands).take_back(op->getNumResults());
  padded.op = shiftMaps(rewriter, rewriter.cloneWith(op, operands, paddedInits.getTypes()), plan);
  if (!plan.padding.unsafeLoops.empty())
    padded.op = skipAddedIterations(rewriter, padded.op, plan.padding, ranges);

  rewriter.startAt(op);
  SmallVector<Value, 2> results = padded.op->getResults().toVector();
  for (auto [result, init, low] :
       llvm::zip(results, structured.getInits(), ArrayRef(plan.low).take_back(results.size()))) {
    bool isPadded = paddedInits[result.getIndex()] != init;
    if (isPadded &&
        (result.getType() != init.getType() || !init.getType().as<TensorType>().hasStaticShape()))
      result =
          makeSlice(rewriter, result,
                    Slice::get(context, getIndices(context, low), getSizesAsTyped(rewriter, init)));
    if (options.copyBack != CopyBack::None) {
      padded.copies.push_back(makeCopyBack(rewriter, options.copyBack, result, init));
      result = padded.copies.back()->getResult();
    }
  }
  rewriter.replaceOp(op, results, padded.op);
  return padded;
}

} // namespace

OrRefusal<Padded> opsmith::pad(Rewriter &rewriter, Operation *op, const PadOptions &options) {
  OrRefusal<PadPlan> plan = analyze(op, options);
  if (!plan)
    return plan.getRefusal();
  return apply(rewriter, op, options, *plan);
}
