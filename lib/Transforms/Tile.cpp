#include "opsmith/Transforms/Tile.h"

#include "Gather.h"
#include "Reindex.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Dominance.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {
namespace {

struct Plan {
  linalg::StructuredOp op;
  Reindexing reindexing;
  SmallVector<int64_t, 6> ranges;
  /// The tiled loops, outermost first.
  SmallVector<unsigned, 6> tiled;
  /// For each loop: the size or count that was asked for; null if it is not tiled.
  IndexList numbers;
  /// For each loop: the tile size, or `kDynamic`; 0 if it is not tiled.
  SmallVector<int64_t, 6> steps;
  TileBy by = TileBy::Size;

  ArrayRef<AffineMap> getMaps() const { return reindexing.getMaps(); }
  bool isTiled(unsigned loop) const { return static_cast<bool>(numbers[loop]); }
  /// Whether the loop may have more than one tile, empty ones included.
  bool isSplit(unsigned loop) const {
    if (by == TileBy::Count)
      return isTiled(loop) && getConstantInt(numbers[loop]) != 1;
    return isTiled(loop) &&
           (isDynamic(steps[loop]) || isDynamic(ranges[loop]) || steps[loop] < ranges[loop]);
  }
  bool dependsOnSplit(AffineExpr expr) const {
    return llvm::any_of(tiled, [&](unsigned loop) { return isSplit(loop) && expr.usesDim(loop); });
  }
};

// Analysis.

/// The op on a tile keeps its maps, so moving the tile must move each index forward by an amount
/// that is the same all over the tile. Gives that amount in terms of the tile's offsets, or null.
AffineExpr getShift(const Plan &plan, AffineExpr index) {
  Context &context = index.getContext();
  SmallVector<AffineExpr, 6> moved;
  for (unsigned loop = 0; loop < plan.ranges.size(); ++loop) {
    AffineExpr dim = AffineExpr::dim(context, loop);
    // Offsets are multiples of the tile size, which lets `i floordiv 2` be tiled by 4.
    int64_t step = !plan.isSplit(loop) ? 0 : isDynamic(plan.steps[loop]) ? 1 : plan.steps[loop];
    moved.push_back(dim + AffineExpr::symbol(context, loop) * step);
  }
  std::optional<LinearForm> shift = LinearForm::get(index.replace(moved) - index);
  if (!shift || !shift->isLinear() || shift->constant != 0)
    return {};
  AffineExpr byOffsets = AffineExpr::constant(context, 0);
  for (auto [term, coefficient] : shift->terms) {
    if (term.asDim() || coefficient < 0)
      return {};
    int64_t step = isDynamic(plan.steps[term.getNumber()]) ? 1 : plan.steps[term.getNumber()];
    AffineExpr offset = AffineExpr::dim(context, term.getNumber());
    byOffsets = byOffsets + (coefficient % step == 0 ? offset * (coefficient / step)
                                                     : offset.floorDiv(step) * coefficient);
  }
  return byOffsets;
}

/// Whether an index never falls when a loop's rises, so that a tile's last point has the largest.
bool isMonotone(AffineExpr index) {
  if (!index.isBinary())
    return true;
  if (index.getAffineKind() == AffineKind::Add)
    return isMonotone(index.getLhs()) && isMonotone(index.getRhs());
  return index.getAffineKind() != AffineKind::Mod && index.getRhs().asConstant() > 0 &&
         isMonotone(index.getLhs());
}

std::optional<Refusal> planOperands(Plan &plan) {
  for (auto [position, operand] : llvm::enumerate(plan.op->getOperands())) {
    if (auto type = operand.getType().as<MemRefType>(); type && !type.getStridedLayout())
      return Refusal(plan.op,
                     "cannot tile: operand " + Twine(position) + " has a layout without strides");
    for (auto [dim, index] : llvm::enumerate(plan.getMaps()[position].getResults()))
      if (!index.asDim() && !getShift(plan, index) && !plan.reindexing.straighten(position, dim))
        return Refusal(plan.op, "cannot tile by these sizes: no slice of dimension " + Twine(dim) +
                                    " of operand " + Twine(position) +
                                    " holds just what a tile writes");
  }
  return std::nullopt;
}

OrRefusal<Plan> makePlan(Operation *op, TileBy by, ArrayRef<FoldResult> numbers) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured)
    return Refusal(op, "only a structured op, a pad, a pack or an unpack can be tiled");
  Plan plan = {structured, Reindexing(structured), getStaticLoopRanges(op)};
  size_t numLoops = plan.ranges.size();
  StringRef what = by == TileBy::Size ? "tile size" : "thread count";
  if (numbers.size() > numLoops)
    return Refusal(op, "got " + Twine(numbers.size()) + " " + what + "s for an op with " +
                           Twine(numLoops) + " loops");
  plan.by = by;
  plan.numbers.resize(numLoops);
  plan.steps.resize(numLoops);
  for (auto [loop, number] : llvm::enumerate(numbers)) {
    std::optional<int64_t> constant = getConstantInt(number);
    if (constant && *constant < 0)
      return Refusal(op, "a " + what + " cannot be negative, but got " + Twine(*constant));
    // A value that happens to be 0 still makes a loop, as the caller counts on one.
    if (constant == 0 && number.getConstant())
      continue;
    if (!constant && !Dominance().dominates(number.getValue(), op))
      return Refusal(op,
                     "the " + what + " of loop " + Twine(loop) + " is not defined before the op");
    int64_t step = constant ? std::max<int64_t>(*constant, 1) : kDynamic;
    plan.numbers[loop] = constant ? getIndex(op->getContext(), step) : number;
    int64_t range = plan.ranges[loop];
    if (by == TileBy::Count)
      step = !constant || isDynamic(range) ? kDynamic : std::max<int64_t>(ceilDiv(range, step), 1);
    plan.steps[loop] = step;
    plan.tiled.push_back(loop);
  }
  if (std::optional<Refusal> refusal = planOperands(plan))
    return *refusal;
  return plan;
}

/// Whether the tiled nest runs the points of `loops` in their old order. It does if it splits only
/// the first few of them, in order, and all but the last of those into single points.
bool keepsOrder(const Plan &plan, ArrayRef<unsigned> loops) {
  size_t next = 0;
  for (unsigned loop : plan.tiled) {
    if (!plan.isSplit(loop) || !llvm::is_contained(loops, loop))
      continue;
    if (loops[next] != loop || (next > 0 && plan.steps[loops[next - 1]] != 1))
      return false;
    ++next;
  }
  return true;
}

/// Whether tiles that differ along `loop` have disjoint slices in the dimension of this index.
bool separatesTiles(const Plan &plan, AffineExpr index, unsigned loop) {
  std::optional<LinearForm> form = LinearForm::get(index);
  if (!form || !form->isLinear() || !isMonotone(index))
    return false;
  int64_t stride = 0;
  int64_t reach = form->constant;
  for (auto [term, coefficient] : form->terms)
    if (term.asDim() == loop)
      stride = coefficient;
    else
      reach = addSizes(reach, multiplySizes(coefficient, addSizes(plan.ranges[*term.asDim()], -1)));
  return !isDynamic(reach) && reach < stride;
}

std::optional<Refusal> checkParallel(const Plan &plan) {
  linalg::StructuredOp op = plan.op;
  SmallVector<linalg::IteratorType> kinds = op.getIteratorTypes();
  SmallVector<Dependence, 2> dependences = getDependences(op);
  for (unsigned loop : plan.tiled) {
    if (!plan.isSplit(loop))
      continue;
    auto refuse = [&](const Twine &cause) {
      return Refusal(op, "cannot tile loop " + Twine(loop) + " in parallel: " + cause);
    };
    if (kinds[loop] != linalg::IteratorType::parallel)
      return refuse("it is a reduction");
    for (const Dependence &dependence : dependences)
      if (llvm::is_contained(dependence.loops, loop))
        return refuse(dependence.cause);
    // Each tile writes back the whole of its slice of a tensor, touched or not.
    for (size_t init = plan.getMaps().size() - op->getNumResults(); init < plan.getMaps().size();
         ++init)
      if (llvm::none_of(plan.getMaps()[init].getResults(),
                        [&](AffineExpr index) { return separatesTiles(plan, index, loop); }))
        return refuse("the tiles' slices of operand " + Twine(init) + " would overlap");
  }
  return std::nullopt;
}

// Rewriting.

class TileBuilder {
public:
  /// Computes what is the same for all tiles, before the op.
  TileBuilder(Rewriter &rewriter, const Plan &plan)
      : rewriter(rewriter), plan(plan), context(rewriter.getContext()) {
    rewriter.startAt(plan.op);
    ranges = getLoopRanges(rewriter, plan.op);
    offsets.assign(ranges.size(), getIndex(context, 0));
    sizes = ranges;
  }

  FoldResult getRange(unsigned loop) const { return ranges[loop]; }

  /// The size or count for a loop. A value is kept positive, so that the loop ends.
  FoldResult getNumber(unsigned loop) {
    return maxIndex(rewriter, plan.numbers[loop], getIndex(context, 1));
  }

  /// Sets the tile's place along a loop. With `mayOverrun`, the offset can be past the end.
  void place(unsigned loop, FoldResult offset, FoldResult step, bool mayOverrun) {
    offsets[loop] = offset;
    std::optional<int64_t> range = getConstantInt(ranges[loop]);
    std::optional<int64_t> size = getConstantInt(step);
    if (range && size && !mayOverrun && (*range <= *size || *range % *size == 0)) {
      sizes[loop] = getIndex(context, std::min(*range, *size));
      return;
    }
    sizes[loop] = makeMin(rewriter, {input(0) - input(1), input(2)}, {ranges[loop], offset, step});
    if (mayOverrun)
      sizes[loop] = maxIndex(rewriter, sizes[loop], getIndex(context, 0));
  }

  /// Builds the op on one tile. `carried` stands for the tensor inits.
  Operation *buildTile(ValueRange carried) {
    SmallVector<Value, 6> operands = plan.op->getOperands().toVector();
    size_t firstCarried = operands.size() - carried.size();
    llvm::copy(carried, operands.begin() + firstCarried);
    for (auto [position, operand] : llvm::enumerate(operands)) {
      Slice slice = getSlice(plan.op->getOperand(position), plan.getMaps()[position]);
      if (!slice.sizes.empty())
        operand = makeSlice(rewriter, operand, slice);
      if (position >= firstCarried)
        resultSlices.push_back(std::move(slice));
    }
    Operation *tile = rewriter.cloneWith(plan.op, operands,
                                         ValueRange(operands).dropFront(firstCarried).getTypes());
    offsetIndices(tile);
    return tile;
  }

  const Slice &getResultSlice(unsigned result) const { return resultSlices[result]; }

private:
  AffineExpr input(unsigned position) const { return AffineExpr::symbol(context, position); }

  Slice getSlice(Value operand, AffineMap map) {
    Slice slice;
    for (auto [dim, index] : llvm::enumerate(map.getResults())) {
      auto [offset, size] = index.asDim()
                                ? std::pair(offsets[*index.asDim()], sizes[*index.asDim()])
                                : getWindow(operand, dim, index);
      slice.offsets.push_back(offset);
      slice.sizes.push_back(size);
    }
    slice.strides.assign(slice.sizes.size(), getIndex(context, 1));
    return slice;
  }

  /// The offset and size in a dimension that an expression of loops indexes.
  std::pair<FoldResult, FoldResult> getWindow(Value operand, unsigned dim, AffineExpr index) {
    // A window of constant size is sliced even if no tile moves it, as promotion needs its bound.
    bool hasConstantSize =
        isMonotone(index) && llvm::all_of(llvm::enumerate(sizes), [&](auto loop) {
          return !index.usesDim(loop.index()) || getConstantInt(loop.value()) > 0;
        });
    if (!plan.dependsOnSplit(index) && !hasConstantSize)
      return {getIndex(context, 0), getSize(rewriter, operand, dim)};
    FoldResult offset = makeApply(rewriter, getShift(plan, index), offsets);
    FoldResult size;
    if (isMonotone(index)) {
      SmallVector<AffineExpr, 6> lastPoint;
      for (unsigned loop = 0; loop < sizes.size(); ++loop)
        lastPoint.push_back(input(loop) - 1);
      size = makeApply(rewriter, index.replace(lastPoint) + 1, sizes);
      if (llvm::all_of(sizes, [](FoldResult count) { return getLowerBound(count) > 0; }))
        return {offset, size};
    }
    // An empty tile touches nothing, so its operands need not reach as far as its last point.
    FoldResult rest = subIndex(rewriter, getSize(rewriter, operand, dim), offset);
    return {offset,
            maxIndex(rewriter, size ? minIndex(rewriter, size, rest) : rest, getIndex(context, 0))};
  }

  /// Makes `linalg.index` count from the start of the whole op, and not of the tile.
  void offsetIndices(Operation *tile) {
    Rewriter inside = rewriter;
    for (Operation *index : getIndexOps(tile)) {
      int64_t loop = index->as<linalg::IndexOp>().getDim();
      if (!plan.isTiled(loop))
        continue;
      inside.startAt(index);
      Value local = linalg::IndexOp::create(inside, loop).getResult();
      inside.replaceOp(index, materialize(inside, addIndex(inside, local, offsets[loop])));
    }
  }

  Rewriter &rewriter;
  const Plan &plan;
  Context &context;
  /// For each loop: its trip count, and the tile's place in it.
  IndexList ranges;
  IndexList offsets;
  IndexList sizes;
  SmallVector<Slice, 1> resultSlices;
};

/// The inits that are tensors, which the loops carry.
SmallVector<Value, 6> getCarried(Operation *op) {
  return op->getOperands().dropFront(op->getNumOperands() - op->getNumResults()).toVector();
}

Tiled buildForNest(Rewriter &rewriter, const Plan &plan) {
  if (plan.tiled.empty())
    return {plan.op};
  TileBuilder tiles(rewriter, plan);
  Value zero = makeIndexConstant(rewriter, 0);
  SmallVector<std::pair<Value, Value>, 4> bounds;
  for (unsigned loop : plan.tiled) {
    Value end = materialize(rewriter, tiles.getRange(loop));
    bounds.emplace_back(end, materialize(rewriter, tiles.getNumber(loop)));
  }

  Tiled tiled = {};
  SmallVector<Value, 6> carried = getCarried(plan.op);
  for (auto [end, step] : bounds) {
    auto loop = scf::ForOp::create(rewriter, zero, end, step, carried);
    if (!tiled.loops.empty())
      scf::YieldOp::create(rewriter, loop->getResults());
    tiled.loops.push_back(loop);
    carried = loop.getIterArgs().toVector();
    rewriter.setInsertionPointToEnd(loop.getRegion().front());
  }
  for (auto [position, op] : llvm::zip_equal(plan.tiled, tiled.loops)) {
    auto loop = op->as<scf::ForOp>();
    tiles.place(position, loop.getInductionVar(), loop.getStep(), false);
  }

  tiled.op = tiles.buildTile(carried);
  for (auto [result, whole] : llvm::zip_equal(tiled.op->getResults(), carried))
    whole = makeInsertSlice(rewriter, result, whole, tiles.getResultSlice(result.getIndex()));
  scf::YieldOp::create(rewriter, carried);
  rewriter.setInsertionPoint(plan.op);
  rewriter.replaceOp(plan.op, tiled.loops.front()->getResults(), tiled.op);
  return tiled;
}

Tiled buildForall(Rewriter &rewriter, const Plan &plan, ArrayAttr mapping) {
  const TileBy by = plan.by;
  TileBuilder tiles(rewriter, plan);
  IndexList counts;
  IndexList steps;
  for (unsigned loop : plan.tiled) {
    FoldResult given = tiles.getNumber(loop);
    FoldResult derived = ceilDivIndex(rewriter, tiles.getRange(loop), given);
    counts.push_back(by == TileBy::Count ? given : derived);
    steps.push_back(by == TileBy::Count ? derived : given);
  }
  SplitList ends = splitMixed(counts);
  auto forall = scf::ForallOp::create(
      rewriter, {}, ends.values, {}, SmallVector<int64_t>(counts.size(), 0), ends.statics,
      SmallVector<int64_t>(counts.size(), 1), getCarried(plan.op), mapping);

  rewriter.setInsertionPointToEnd(forall.getRegion().front());
  for (auto [loop, number, count, step] :
       llvm::zip_equal(plan.tiled, forall.getInductionVars(), ends.statics, steps)) {
    int64_t lastOffset =
        multiplySizes(addSizes(count, -1), getConstantInt(step).value_or(kDynamic));
    bool mayOverrun = by == TileBy::Count && (isDynamic(lastOffset) ||
                                              !(getConstantInt(tiles.getRange(loop)) > lastOffset));
    tiles.place(loop, mulIndex(rewriter, number, step), step, mayOverrun);
  }
  Operation *tile = tiles.buildTile(forall.getSharedOuts());
  rewriter.setInsertionPointToEnd(scf::InParallelOp::create(rewriter).getRegion().front());
  for (auto [result, whole] : llvm::zip_equal(tile->getResults(), forall.getSharedOuts()))
    makeParallelInsertSlice(rewriter, result, whole, tiles.getResultSlice(result.getIndex()));
  rewriter.setInsertionPoint(plan.op);
  rewriter.replaceOp(plan.op, forall->getResults(), tile);
  return {tile, {forall}};
}

/// Tiles an op that `isGather` as the generic that spells it.
OrRefusal<Tiled> tileGather(Rewriter &rewriter, Operation *op,
                            function_ref<OrRefusal<Tiled>(Operation *generic)> tile) {
  Operation *before = op->getPrevious();
  Operation *generic = makeGather(rewriter, op);
  OrRefusal<Tiled> tiled = tile(generic);
  if (!tiled) {
    while (op->getPrevious() != before)
      rewriter.eraseOp(op->getPrevious());
    return Refusal(op, tiled.getRefusal().reason);
  }
  Operation *whole = tiled->loops.empty() ? generic : tiled->loops.front();
  rewriter.replaceOp(op, whole->getResults(), tiled->op);
  return tiled;
}

} // namespace

OrRefusal<Tiled> tileUsingFor(Rewriter &rewriter, Operation *op, ArrayRef<FoldResult> sizes,
                              ArrayRef<int64_t> interchange) {
  if (isGather(op))
    return tileGather(rewriter, op, [&](Operation *generic) {
      return tileUsingFor(rewriter, generic, sizes, interchange);
    });
  OrRefusal<Plan> plan = makePlan(op, TileBy::Size, sizes);
  if (!plan)
    return plan.getRefusal();
  size_t numLoops = plan->ranges.size();
  if (!Permutation::isValid(interchange) || interchange.size() > numLoops)
    return Refusal(op, "the interchange must be a permutation of the op's " + Twine(numLoops) +
                           " loops, or of the first few");
  plan->tiled.clear();
  for (unsigned place = 0; place < numLoops; ++place)
    if (unsigned loop = place < interchange.size() ? interchange[place] : place;
        plan->isTiled(loop))
      plan->tiled.push_back(loop);
  for (const Dependence &dependence : getDependences(op))
    if (!dependence.commutes && !keepsOrder(*plan, dependence.loops))
      return Refusal(op,
                     "tiling would reorder iterations whose order matters: " + dependence.cause);
  plan->op = plan->reindexing.apply(rewriter);
  return buildForNest(rewriter, *plan);
}

OrRefusal<Tiled> tileUsingForall(Rewriter &rewriter, Operation *op, TileBy by,
                                 ArrayRef<FoldResult> numbers, ArrayAttr mapping) {
  if (isGather(op))
    return tileGather(rewriter, op, [&](Operation *generic) {
      return tileUsingForall(rewriter, generic, by, numbers, mapping);
    });
  OrRefusal<Plan> plan = makePlan(op, by, numbers);
  if (!plan)
    return plan.getRefusal();
  if (plan->tiled.empty())
    return Refusal(op, "no loop is tiled, so there is no 'scf.forall' to make");
  size_t numMapped = mapping ? mapping.getElements().size() : 0;
  if (numMapped != 0 && numMapped != plan->tiled.size())
    return Refusal(op, "the mapping has " + Twine(numMapped) + " entries for " +
                           Twine(plan->tiled.size()) + " tiled loops");
  if (std::optional<Refusal> refusal = checkParallel(*plan))
    return *refusal;
  plan->op = plan->reindexing.apply(rewriter);
  return buildForall(rewriter, *plan, numMapped != 0 ? mapping : ArrayAttr());
}

} // namespace opsmith
