#include "opsmith/Transforms/ReduceCoalesced.h"

#include "../PaddingValues.h"
#include "AccessBuilder.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/RowMajor.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Swizzles.h"
#include "opsmith/Transforms/TileCoalesced.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace opsmith {

constexpr int64_t kMaxSplits = 1 << 16;
constexpr size_t kMaxInits = 4;
constexpr int64_t kLineBytes = 128;
constexpr int64_t kWordBytes = 4;

static SmallVector<const LoopAccess *, 4> select(const LoopAccesses &loops, bool inits) {
  SmallVector<const LoopAccess *, 4> found;
  for (const LoopAccess &access : loops.accesses)
    if (access.isInit == inits)
      found.push_back(&access);
  return found;
}

/// Whether each index of `map` is a constant, as with `keepdim`, or a loop of its own.
static bool isProjectionWithConstants(AffineMap map) {
  SmallVector<AffineExpr, 6> indices(map.getResults());
  llvm::erase_if(indices, [](AffineExpr index) { return index.asConstant().has_value(); });
  return AffineMap::get(map.getContext(), map.getNumDims(), 0, indices).asProjection().has_value();
}

OrRefusal<Reduction> Reduction::get(Operation *op) {
  OrRefusal<LoopAccesses> loops = LoopAccesses::get(op);
  if (!loops)
    return loops.getRefusal();
  Reduction found{std::move(*loops)};
  SmallVector<const LoopAccess *, 4> inits = select(found.loops, true);
  SmallVector<Dependence, 2> dependences = getDependences(op);
  if (dependences.size() != inits.size() || inits.size() > kMaxInits)
    return Refusal(op, "expected a reduction into each of at most " + Twine(kMaxInits) + " inits");
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  for (auto [number, dependence] : llvm::enumerate(dependences))
    if (!dependence.commutes || dependence.loops != dependences.front().loops ||
        !isProjectionWithConstants(maps[inits[number]->number]) || !getCombiner(op, number))
      return Refusal(op, "cannot reorder its iterations: " + dependence.cause);

  double most = 0;
  for (auto [position, access] : llvm::enumerate(found.loops.accesses)) {
    double count = 1;
    for (auto [range, distance] : llvm::zip_equal(found.loops.ranges, access.distances))
      count *= distance == 0 ? 1 : double(isDynamic(range) ? kTypicalSize : range);
    if (!access.isInit && count > most)
      std::tie(most, found.mainInput) = std::tie(count, position);
  }
  SmallVector<Axis, 8> single;
  for (auto [loop, range] : llvm::enumerate(found.loops.ranges))
    if (range != 1)
      single.push_back({int64_t(loop)});
  SmallVector<unsigned, 8> order = LoopAccesses::sortAxes(found.getMainInput(), single);
  for (unsigned next : llvm::reverse(order))
    (llvm::is_contained(dependences.front().loops, single[next][0]) ? found.reduced
                                                                    : found.parallel)
        .push_back(single[next][0]);
  return found;
}

SmallVector<Axis, 2> Reduction::getAxes() const {
  return parallel.empty() ? SmallVector<Axis, 2>{reduced} : SmallVector<Axis, 2>{parallel, reduced};
}

bool Reduction::isAlongRows() const {
  return parallel.empty() || LoopAccesses::sortAxes(getMainInput(), getAxes()).front() == 1;
}

int64_t Reduction::getVectorWidth(int64_t vectorBytes) const {
  SmallVector<Axis, 2> axes = getAxes();
  int64_t most = vectorBytes / getMainInput().getElementBytes();
  for (const LoopAccess *init : select(loops, true))
    most = isAlongRows() ? most : std::min(most, vectorBytes / init->getElementBytes());
  int64_t width = loops.getVectorWidth(select(loops, false), axes,
                                       isAlongRows() ? axes.size() - 1 : 0, vectorBytes);
  bool hasScalarReads = loops.hasOtherReads || !loops.rowGathers.empty();
  return hasScalarReads || getMainInput().isInit ? 1 : std::clamp<int64_t>(most, 1, width);
}

std::optional<Reduction::Transposition> Reduction::findTransposition() const {
  const LoopAccess &init = loops.getFirstInit(), &input = getMainInput();
  const auto *fastest =
      llvm::find_if(parallel, [&](int64_t loop) { return init.distances[loop] == 1; });
  if (parallel.end() - fastest < 2)
    return std::nullopt;
  int64_t columns = loops.getSize({fastest + 1, parallel.end()});
  int64_t rows = kSectorBytes / init.getElementBytes();
  if (isDynamic(columns) || columns == 0 || uint64_t(loops.ranges[*fastest]) < uint64_t(rows))
    return std::nullopt;
  double step = std::max(input.distances[parallel.back()], 1.0) * double(input.getElementBytes());
  auto perLine = int64_t(std::ceil(double(kLineBytes) / step));
  return Transposition{columns, {rows, int64_t(llvm::PowerOf2Ceil(std::min(perLine, columns)))}};
}

/// Combines two partial results. Those of a chain of subtractions add up.
static Value merge(Builder &b, Operation *combiner, Value lhs, Value rhs) {
  if (combiner->is<arith::SubFOp>())
    return arith::AddFOp::create(b, lhs, rhs).getResult();
  if (combiner->is<arith::SubIOp, arith::AddIOp>())
    return arith::AddIOp::create(b, lhs, rhs).getResult();
  return b.cloneWith(combiner, {lhs, rhs}, lhs.getType())->getResult();
}

namespace {

class KernelBuilder {
public:
  KernelBuilder(Builder &b, const Reduction &reduction, const ReductionTiling &tiling)
      : context(b.getContext()), tiling(tiling), op(reduction.loops.op), axes(reduction.getAxes()),
        reads(select(reduction.loops, false)), inits(select(reduction.loops, true)),
        memory(b, reduction.loops, axes), isAlongRows(reduction.isAlongRows()),
        width(reduction.getVectorWidth(tiling.vectorBytes)), resultsEach(isAlongRows ? 1 : width),
        threads(tiling.resultThreads * tiling.sharingThreads),
        numResults(axes.size() == 2 ? memory.sizes.front() : index(1)), split(index(0)),
        tile{1, tiling.resultThreads * resultsEach}, sizes{index(1), numResults},
        origin{index(0), index(0)}, reduction(reduction) {}

  /// With several splits, the results go to `temporaries`, split by split.
  Operation *build(Builder b, ArrayRef<Value> temporaries) {
    chooseTile(b);
    // Only a tile of one row is shared among blocks.
    IndexList counts = {ceilDivIndex(b, sizes[1], index(tile[1])),
                        tile[0] == 1 ? index(tiling.splits)
                                     : ceilDivIndex(b, sizes[0], index(tile[0]))};
    IndexList numbers = delinearize(b, enterBlocks(b, mulIndex(b, counts[0], counts[1])), counts);
    origin = {tile[0] == 1 ? index(0) : mulIndex(b, numbers[1], index(tile[0])),
              mulIndex(b, numbers[0], index(tile[1]))};
    split = tile[0] == 1 ? numbers[1] : index(0);
    buildTile(b, temporaries);
    return b.getBlock()->getParentOp();
  }

  /// Builds the work of one block. Outside `build`, that is the first tile of the results.
  void buildTile(Builder b, ArrayRef<Value> temporaries) {
    int64_t blockResults = tiling.resultThreads * resultsEach;
    for (const LoopAccess *init : inits) {
      Type type = init->element.getType();
      partials.push_back(tiling.sharingThreads == 1
                             ? Value()
                             : makeWorkgroupAlloc(b, type, threads * resultsEach));
      totals.push_back(makeTotals(b, *init));
    }

    buildShares(b);
    for (int64_t half = tiling.sharingThreads / 2; half != 0; half /= 2)
      buildHalving(b, half);
    Value thread = enterThreads(b, threads);
    int64_t each = tile[0] == 1 ? 1 : resultsEach;
    for (int64_t first = 0; first < blockResults / each; first += threads)
      buildResults(b, addIndex(b, thread, index(first)), each, temporaries);
  }

private:
  FoldResult index(int64_t value) const { return getIndex(context, value); }

  /// Gives a block several rows of the results, if the init runs along those and they fit.
  void chooseTile(Builder &b) {
    std::optional<Reduction::Transposition> matrix = reduction.findTransposition();
    int64_t count = tile[1];
    if (!matrix || tiling.splits != 1 || !llvm::isPowerOf2_64(count) ||
        multiplySizes(matrix->leastTile) > count || matrix->leastTile[1] < resultsEach ||
        matrix->columns % resultsEach != 0)
      return;
    sizes = {floorDivIndex(b, numResults, index(matrix->columns)), index(matrix->columns)};
    tile[0] = count / matrix->leastTile[1];
    while (tile[0] > matrix->leastTile[0] && getConstantInt(sizes[0]).value_or(0) % tile[0] != 0)
      tile[0] /= 2;
    tile[1] = count / tile[0];
  }

  /// It is written along the tile's rows, and read down its columns.
  Value makeTotals(Builder &b, const LoopAccess &init) const {
    int64_t count = tile[0] * tile[1], bytes = init.getElementBytes();
    Value buffer = makeWorkgroupAlloc(b, init.element.getType(), count);
    if (tile[0] == 1)
      return buffer;
    LaneBasis reader;
    int64_t phase = kLineBytes / std::max(resultsEach * bytes, kWordBytes);
    for (int64_t lane = 1; lane < std::min(tiling.resultThreads, phase); lane *= 2)
      reader.push_back(lane < tile[0] ? lane * tile[1] : lane / tile[0] * resultsEach);
    for (int64_t chunk = std::max(resultsEach, kWordBytes / bytes); chunk * bytes < kLineBytes;
         chunk *= 2)
      if (std::optional<Swizzle> swizzle = deriveSwizzle(reader, bytes, chunk, count))
        return iree_codegen::SwizzleHintOp::create(b, buffer, getSwizzleAttr(context, *swizzle))
            .getResult();
    return buffer;
  }

  /// The result at a place in the block's tile, and whether there is one. Null stands for true.
  std::pair<FoldResult, Value> findResult(Builder &b, FoldResult row, FoldResult column) const {
    std::array<FoldResult, 2> at = {addIndex(b, origin[0], row), addIndex(b, origin[1], column)};
    Value exists;
    for (auto [position, size, step] : llvm::zip_equal(at, sizes, tile))
      if (getConstantInt(size).value_or(1) % step != 0)
        exists = conjoin(b, exists, isBelow(b, position, size));
    return {addIndex(b, mulIndex(b, at[0], sizes[1]), at[1]), exists};
  }

  struct Place {
    Value thread;
    /// Among the block's results, in groups of `resultsEach`, and among those who share them.
    FoldResult result, sharer;
  };
  Place enterPlace(Builder &b) const {
    Value thread = enterThreads(b, threads);
    IndexList counts = {index(tiling.sharingThreads), index(tiling.resultThreads)};
    if (!isAlongRows)
      std::swap(counts[0], counts[1]);
    IndexList digits = delinearize(b, thread, counts);
    return {thread, digits[isAlongRows], digits[!isAlongRows]};
  }

  IndexList getPoint(FoldResult result, FoldResult step) const {
    return axes.size() == 2 ? IndexList{result, step} : IndexList{step};
  }

  /// `values` has `resultsEach` for each init. The last sharer left puts them side by side.
  void keep(Builder &b, const Place &place, ArrayRef<Value> values, bool isLast) const {
    for (size_t init : llvm::seq(inits.size()))
      storeRow(b, (isLast ? totals : partials)[init],
               mulIndex(b, isLast ? place.result : place.thread, index(resultsEach)),
               values.slice(init * resultsEach, resultsEach));
  }

  void buildShares(Builder b) const {
    Place place = enterPlace(b);
    IndexList at =
        tile[0] == 1 ? IndexList{place.result, index(0)}
                     : delinearize(b, place.result, {index(tile[1] / resultsEach), index(tile[0])});
    auto [result, exists] = findResult(b, at[1], mulIndex(b, at[0], index(resultsEach)));
    int64_t steps = width / resultsEach;
    FoldResult sharer = addIndex(b, mulIndex(b, split, index(tiling.sharingThreads)), place.sharer);
    SmallVector<Value, 6> bounds =
        materialize(b, {mulIndex(b, sharer, index(steps)), memory.sizes.back(),
                        index(tiling.splits * tiling.sharingThreads * steps)});
    if (exists)
      bounds[1] =
          arith::SelectOp::create(b, exists, bounds[1], makeIndexConstant(b, 0)).getResult();
    Values sums;
    for (size_t init : llvm::seq(inits.size()))
      sums.append(resultsEach,
                  arith::ConstantOp::create(b, getNeutralValue(getCombiner(op, init))).getResult());

    auto loop = scf::ForOp::create(b, bounds[0], bounds[1], bounds[2], sums);
    Builder inner = b;
    inner.setInsertionPointToEnd(loop.getRegion().front());
    AccessBuilder::Span span{getPoint(result, loop.getInductionVar()),
                             isAlongRows ? unsigned(axes.size() - 1) : 0, width};
    SmallVector<Values, 4> loaded;
    for (const LoopAccess *read : reads)
      loaded.push_back(memory.load(inner, *read, span, {}));
    llvm::copy(loop.getIterArgs(), sums.begin());
    for (int64_t step : llvm::seq(width)) {
      Mapping elements;
      for (auto [read, values] : llvm::zip_equal(reads, loaded))
        elements.map(read->element, values[step]);
      for (auto [number, init] : llvm::enumerate(inits))
        elements.map(init->element, sums[(number * resultsEach) + (step % resultsEach)]);
      for (auto [number, sum] : llvm::enumerate(memory.buildBody(inner, span, step, elements)))
        sums[(number * resultsEach) + (step % resultsEach)] = sum;
    }
    scf::YieldOp::create(inner, sums);
    keep(b, place, loop->getResults().toVector(), tiling.sharingThreads == 1);
  }

  void buildHalving(Builder b, int64_t half) const {
    Place place = enterPlace(b);
    enterIf(b, isBelow(b, place.sharer, index(half)));
    FoldResult own = mulIndex(b, place.thread, index(resultsEach));
    int64_t distance = half * resultsEach * (isAlongRows ? 1 : tiling.resultThreads);
    Values sums;
    for (auto [init, buffer] : llvm::enumerate(partials)) {
      Values lower = loadRow(b, buffer, own, resultsEach);
      Values upper = loadRow(b, buffer, addIndex(b, own, index(distance)), resultsEach);
      for (auto [lhs, rhs] : llvm::zip_equal(lower, upper))
        sums.push_back(merge(b, getCombiner(op, init), lhs, rhs));
    }
    keep(b, place, sums, half == 1);
  }

  /// Finishes `each` neighbours in a row of the tile. The next `number` takes the next row.
  void buildResults(Builder b, FoldResult number, int64_t each, ArrayRef<Value> temporaries) const {
    FoldResult count = index(tile[0] * tile[1] / each);
    IndexList at = delinearize(b, number, {index(tile[0]), index(tile[0] * tile[1])});
    at[1] = mulIndex(b, at[1], index(each));
    auto [result, exists] = findResult(b, at[0], at[1]);
    enterIf(b, conjoin(b, isBelow(b, number, count), exists));
    FoldResult offset = addIndex(b, mulIndex(b, at[0], index(tile[1])), at[1]);
    SmallVector<AccessBuilder::Span, 4> spans;
    for (int64_t step : llvm::seq(each))
      spans.push_back({getPoint(addIndex(b, result, index(step)), index(0)), 0, 1});
    for (auto [position, init] : llvm::enumerate(inits)) {
      Values sums = loadRow(b, totals[position], offset, each);
      if (!temporaries.empty()) {
        storeRow(b, temporaries[position], addIndex(b, mulIndex(b, split, numResults), result),
                 sums);
        continue;
      }
      for (auto [span, sum] : llvm::zip_equal(spans, sums))
        sum = merge(b, getCombiner(op, position), memory.load(b, *init, span, {}).front(), sum);
      for (auto [span, sum] : llvm::zip_equal(spans, sums))
        memory.store(b, *init, span, sum);
    }
  }

  Context &context;
  const ReductionTiling &tiling;
  Operation *op;
  SmallVector<Axis, 2> axes;
  SmallVector<const LoopAccess *, 4> reads, inits;
  AccessBuilder memory;
  bool isAlongRows;
  int64_t width, resultsEach, threads;
  FoldResult numResults, split;
  /// The rows and columns of results that a block takes, that there are, and that come before it.
  std::array<int64_t, 2> tile;
  std::array<FoldResult, 2> sizes, origin;
  const Reduction &reduction;
  /// Workgroup buffers, for each init.
  SmallVector<Value, 2> partials, totals;
};

struct SecondStage {
  Operation *op;
  SmallVector<Value, 2> allocations, flatViews;
};

} // namespace

/// Builds `init[p] += temporary[split, p]` for each init, with the temporaries before `b`.
static SecondStage buildSecondStage(Builder &b, const Reduction &reduction, int64_t splits) {
  Context &context = b.getContext();
  Operation *op = reduction.loops.op;
  IndexList ranges = getLoopRanges(b, op), sizes = {getIndex(context, splits)};
  FoldResult count = sizes.front();
  SmallVector<AffineExpr, 6> loops(ranges.size(), AffineExpr::constant(context, 0));
  SmallVector<Attribute> kinds = {
      linalg::IteratorTypeAttr::get(context, linalg::IteratorType::reduction)};
  for (int64_t loop : reduction.parallel) {
    loops[loop] = AffineExpr::dim(context, sizes.size());
    sizes.push_back(ranges[loop]);
    count = mulIndex(b, count, sizes.back());
    kinds.push_back(linalg::IteratorTypeAttr::get(context, linalg::IteratorType::parallel));
  }
  // Loops that run once stay, so that the inits' maps are still projections.
  for (auto [loop, range] : llvm::enumerate(reduction.loops.ranges))
    if (range == 1) {
      loops[loop] = AffineExpr::dim(context, sizes.size());
      sizes.push_back(ranges[loop]);
      kinds.push_back(linalg::IteratorTypeAttr::get(context, linalg::IteratorType::parallel));
    }

  SecondStage stage{};
  SmallVector<const LoopAccess *, 4> inits = select(reduction.loops, true);
  SmallVector<AffineMap> maps(inits.size(), AffineMap::getIdentity(context, sizes.size()));
  SmallVector<Value, 2> outputs;
  SplitList shape = splitMixed(sizes);
  for (const LoopAccess *init : inits) {
    auto type = MemRefType::get(shape.statics, init->element.getType());
    stage.allocations.push_back(memref::AllocOp::create(b, type, shape.values).getMemref());
    stage.flatViews.push_back(makeRowMajorView(b, stage.allocations.back(),
                                               type.withShape(splitMixed(count).statics), count));
    outputs.push_back(init->memref);
    SmallVector<AffineExpr, 6> indices;
    for (AffineExpr index : init->indices)
      indices.push_back(index.replace(loops));
    maps.push_back(AffineMap::get(context, sizes.size(), 0, indices));
  }
  stage.op = linalg::GenericOp::create(b, stage.allocations, outputs, maps, kinds);
  Builder inner = b;
  Block *body = stage.op->getRegion().front();
  inner.setInsertionPointToEnd(body);
  Values sums;
  for (size_t init : llvm::seq(inits.size()))
    sums.push_back(merge(inner, getCombiner(op, init), body->getArgument(inits.size() + init),
                         body->getArgument(init)));
  linalg::YieldOp::create(inner, sums);
  for (Value allocation : stage.allocations)
    memref::DeallocOp::create(b, allocation);
  return stage;
}

OrRefusal<TiledVariants> reduceCoalesced(Rewriter &rewriter, Operation *op,
                                         const ReductionTiling &tiling) {
  OrRefusal<Reduction> reduction = Reduction::get(op);
  if (!reduction)
    return reduction.getRefusal();
  int64_t threads = multiplySizes(tiling.resultThreads, tiling.sharingThreads);
  if (tiling.resultThreads < 1 || threads < 1 || threads > kMaxBlockThreads ||
      !llvm::isPowerOf2_64(tiling.sharingThreads))
    return Refusal(op, "a block has 1 to " + Twine(kMaxBlockThreads) +
                           " threads, and a power of two of them share a result");
  if (tiling.splits < 1 || tiling.splits > kMaxSplits)
    return Refusal(op, "1 to " + Twine(kMaxSplits) + " blocks can share a result");
  if (std::optional<Refusal> refusal = checkVectorBytes(op, tiling.vectorBytes))
    return *refusal;

  SmallVector<Axis, 2> axes = reduction->getAxes();
  int64_t width = reduction->getVectorWidth(tiling.vectorBytes);
  Precondition needs(op);
  for (const LoopAccess *read : select(reduction->loops, false))
    reduction->loops.getSpread(*read, axes, reduction->isAlongRows() ? axes.size() - 1 : 0, width,
                               &needs);
  TiledVariants variants{{}, needs.split(rewriter)};

  rewriter.startAt(op);
  KernelBuilder builder(rewriter, *reduction, tiling);
  SecondStage second{};
  Builder b = rewriter;
  if (tiling.splits > 1) {
    second = buildSecondStage(b, *reduction, tiling.splits);
    b.setInsertionPoint(second.op);
  }
  variants.grids.push_back(builder.build(b, second.flatViews));
  rewriter.eraseOp(op);
  if (second.op)
    variants.grids.append(
        reduceCoalesced(rewriter, second.op, {tiling.resultThreads, tiling.sharingThreads, 1, 1})
            ->grids);
  return variants;
}

void reduceInBlock(Rewriter &rewriter, const Reduction &reduction, int64_t resultThreads,
                   int64_t sharingThreads) {
  rewriter.startAt(reduction.loops.op);
  ReductionTiling tiling{resultThreads, sharingThreads, /*splits=*/1, /*vectorBytes=*/1};
  KernelBuilder(rewriter, reduction, tiling).buildTile(rewriter, {});
  rewriter.eraseOp(reduction.loops.op);
}

} // namespace opsmith
