/// A tile whose shape the launcher works out. Threads count through it in each side's order, and
/// divide to find their places, which costs less than the idle lanes of a fixed tile would.
#include "AccessBuilder.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/TileCoalesced.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith {
namespace {

/// From this many elements on, a fixed tile serves a ragged row well.
constexpr int64_t kLongRow = 48;
/// What a tile's rows are made up to, by the logarithm of the element size. They stay below twice
/// that, so a tile fits in 48 KB.
constexpr int64_t kRowLengths[] = {100, 64, 48, 24};
/// The tile has an element of padding after this many, to spread its columns over the banks.
constexpr int64_t kPaddingPeriod = 32;

using Order = SmallVector<unsigned, 8>;

class KernelBuilder {
public:
  KernelBuilder(Builder &b, const LoopAccesses &loops, const CoalescedTiling &tiling,
                const LoopAccess &staged)
      : context(b.getContext()), loops(loops), staged(staged), threads(tiling.threads),
        memory(b, loops, tiling.axes), inputOrder(LoopAccesses::sortAxes(staged, tiling.axes)),
        outputOrder(LoopAccesses::sortAxes(loops.getFirstInit(), tiling.axes)),
        rowLength(kRowLengths[llvm::Log2_64(staged.getElementBytes())]),
        capacity(4 * rowLength * rowLength) {}

  Operation *build(Builder b) {
    IndexList tile = chooseTile(b), counts;
    for (unsigned axis : outputOrder)
      counts.push_back(ceilDivIndex(b, memory.sizes[axis], tile[axis]));
    IndexList numbers = delinearize(b, enterBlocks(b, multiply(b, counts)), counts);
    origin = extents = tile;
    for (auto [axis, number] : llvm::zip_equal(outputOrder, numbers)) {
      origin[axis] = mulIndex(b, number, tile[axis]);
      FoldResult rest = maxIndex(b, subIndex(b, memory.sizes[axis], origin[axis]), index(1));
      extents[axis] = minIndex(b, tile[axis], rest);
    }
    volume = minIndex(b, multiply(b, extents), index(capacity));
    buffer =
        makeWorkgroupAlloc(b, staged.element.getType(), capacity + (capacity / kPaddingPeriod));
    readTile(b);
    writeTile(b);
    return b.getBlock()->getParentOp();
  }

private:
  FoldResult index(int64_t value) const { return getIndex(context, value); }

  FoldResult multiply(Builder &b, ArrayRef<FoldResult> factors) const {
    FoldResult product = index(1);
    for (FoldResult factor : factors)
      product = mulIndex(b, product, factor);
    return product;
  }

  /// From 1 to the axis's size. The constant shows later rewrites that the result is small.
  FoldResult fit(Builder &b, unsigned axis, FoldResult wanted) const {
    FoldResult most = minIndex(b, minIndex(b, memory.sizes[axis], wanted), index(capacity));
    SmallVector<Value, 6> pair = materialize(b, {most, index(1)});
    return arith::MaxSIOp::create(b, pair[0], pair[1]).getResult();
  }

  IndexList chooseTile(Builder &b) const {
    IndexList tile(memory.sizes.size(), index(1));
    for (const Order &order : {inputOrder, outputOrder}) {
      FoldResult wanted = index(rowLength);
      for (unsigned axis : order) {
        FoldResult size = fit(b, axis, wanted);
        tile[axis] = maxIndex(b, tile[axis], size);
        wanted = ceilDivIndex(b, wanted, size);
      }
    }
    // Rows that share their axes leave room, which goes to the output's.
    FoldResult spare =
        maxIndex(b, floorDivIndex(b, index(capacity / 2), multiply(b, tile)), index(1));
    for (unsigned axis : outputOrder) {
      FoldResult wanted = mulIndex(b, tile[axis], spare);
      tile[axis] = fit(b, axis, wanted);
      spare = maxIndex(b, floorDivIndex(b, wanted, tile[axis]), index(1));
    }
    return tile;
  }

  /// An element of the tile, and its number in some order.
  struct Visit {
    FoldResult number;
    IndexList inTile;
    AccessBuilder::Span span;
  };

  Visit locate(Builder &b, const Order &order, FoldResult number) const {
    Visit visit{number, origin, {origin, 0, 1}};
    IndexList sizes;
    for (unsigned axis : order)
      sizes.push_back(extents[axis]);
    for (auto [axis, digit] : llvm::zip_equal(order, delinearize(b, number, sizes))) {
      visit.inTile[axis] = digit;
      visit.span.point[axis] = addIndex(b, origin[axis], digit);
    }
    return visit;
  }

  /// The elements of the first axes in `order`, up to one that the tile does not hold whole.
  FoldResult measureRow(Builder &b, const Order &order) const {
    FoldResult length = index(1);
    for (unsigned axis : llvm::reverse(order)) {
      Value isCut = isBelow(b, extents[axis], memory.sizes[axis]);
      SmallVector<Value, 6> pair = materialize(b, {index(1), length});
      length = mulIndex(b, extents[axis],
                        arith::SelectOp::create(b, isCut, pair[0], pair[1]).getResult());
    }
    return maxIndex(b, minIndex(b, length, index(capacity)), index(1));
  }

  Visit enterElements(Builder &b, const LoopAccess &side, const Order &order) const {
    FoldResult row = side.getElementBytes() == 1 ? measureRow(b, order) : FoldResult();
    Value thread = enterThreads(b, threads);
    FoldResult number = enterLoop(b, thread, volume, index(threads));
    if (!row)
      return locate(b, order, number);
    // As `countAlignedBytes` explains.
    FoldResult column = delinearize(b, number, {row, volume}).front();
    FoldResult start = subIndex(b, number, column);
    FoldResult lag =
        subIndex(b, start, memory.getOffset(b, side, locate(b, order, start).span.point));
    FoldResult shift = makeApply(b, AffineExpr::symbol(context, 0) % kSectorBytes, lag);
    column = delinearize(b, addIndex(b, column, shift), {row, volume}).front();
    return locate(b, order, addIndex(b, start, column));
  }

  FoldResult pad(Builder &b, FoldResult offset) const {
    return addIndex(b, offset, floorDivIndex(b, offset, index(kPaddingPeriod)));
  }

  void readTile(Builder b) const {
    Visit visit = enterElements(b, staged, inputOrder);
    storeRow(b, buffer, pad(b, visit.number), memory.load(b, staged, visit.span, {}));
  }

  void writeTile(Builder b) const {
    Visit visit = enterElements(b, loops.getFirstInit(), outputOrder);
    FoldResult offset = index(0);
    for (unsigned axis : llvm::reverse(inputOrder))
      offset = addIndex(b, mulIndex(b, offset, extents[axis]), visit.inTile[axis]);
    Mapping elements;
    for (const LoopAccess &access : loops.accesses)
      if (access.element)
        elements.map(access.element, &access == &staged
                                         ? loadRow(b, buffer, pad(b, offset), 1)[0]
                                         : memory.load(b, access, visit.span, {})[0]);
    Values results = memory.buildBody(b, visit.span, 0, elements);
    for (const LoopAccess &access : loops.accesses)
      if (access.isInit)
        memory.store(b, access, visit.span, results[access.number - loops.getFirstInit().number]);
  }

  Context &context;
  const LoopAccesses &loops;
  const LoopAccess &staged;
  int64_t threads;
  AccessBuilder memory;
  Order inputOrder, outputOrder;
  int64_t rowLength, capacity;
  /// The block's tile, which is cut short at the edges.
  IndexList origin, extents;
  FoldResult volume;
  Value buffer;
};

} // namespace

OrRefusal<TiledVariants> tileShortRows(Rewriter &rewriter, Operation *op, ArrayRef<Axis> axes,
                                       int64_t staged, int64_t threads) {
  OrRefusal<LoopAccesses> loops = LoopAccesses::get(op);
  if (!loops)
    return loops.getRefusal();
  CoalescedTiling tiling{
      llvm::to_vector<6>(axes), SmallVector<int64_t, 6>(axes.size(), 1), {staged}, 1, threads};
  if (std::optional<Refusal> refusal = checkTiling(*loops, tiling))
    return *refusal;
  const LoopAccess &input = *llvm::find_if(
      loops->accesses, [&](const LoopAccess &access) { return access.number == staged; });

  rewriter.startAt(op);
  Value isShort;
  for (const LoopAccess *side : {&input, &loops->getFirstInit()}) {
    const Axis &row = axes[LoopAccesses::sortAxes(*side, axes).front()];
    if (!isDynamic(loops->getSize(row)))
      continue;
    FoldResult size = loops->buildSize(rewriter, row);
    AffineExpr excess =
        AffineExpr::symbol(op->getContext(), 0) % (kSectorBytes / side->getElementBytes());
    Value isRagged =
        isBelow(rewriter, getIndex(op->getContext(), 0), makeApply(rewriter, excess, size));
    Value holds =
        conjoin(rewriter, isRagged, isBelow(rewriter, size, getIndex(op->getContext(), kLongRow)));
    isShort = isShort ? arith::OrIOp::create(rewriter, isShort, holds).getResult() : holds;
  }
  Precondition needs(op);
  if (isShort)
    needs.require(isShort);
  Operation *general = needs.split(rewriter);
  Operation *grid = KernelBuilder(rewriter, *loops, tiling, input).build(rewriter);
  rewriter.eraseOp(op);
  return TiledVariants{{grid}, general};
}

} // namespace opsmith
