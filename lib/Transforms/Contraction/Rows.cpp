/// Sharing the tile of an elementwise op among threads, a piece of a row for each.
#include "../Staging.h"
#include "Tiles.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/TileCoalesced.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace opsmith {
namespace {

/// Enough loads at once to hide their latency, of few enough operands to fit in registers.
constexpr int64_t kPiecesAtOnce = 8;
constexpr size_t kMaxEarly = 3;

class RowMapper {
public:
  /// `loops` are those of the rows and the columns, and `most` their bounds.
  RowMapper(Operation *op, std::array<unsigned, 2> loops, std::array<int64_t, 2> most)
      : op(op->as<linalg::StructuredOp>()), maps(this->op.getIndexingMaps()), loops(loops),
        most(most) {}

  /// Whether a row of the tile is a run of the operand's last dimension.
  bool isContiguous(unsigned operand) const {
    ArrayRef<AffineExpr> indices = maps[operand].getResults();
    return !indices.empty() && indices.back().asDim() == loops[1] &&
           getLoopStride(op, operand, loops[1]) == 1;
  }

  void require(Precondition &needs, int64_t width) const {
    Builder b = Builder::before(op);
    needs.requireMultiple(getLoopRanges(b, op)[loops[1]], width);
    for (Use &use : op->getUses())
      if (isContiguous(use.getIndex()))
        needs.requireAlignedRows(
            findAlignedWhole(use.get(), maps[use.getIndex()].getNumResults() - 1, width),
            std::min(width * getElementBytes(use.get()), kWidestAccess));
  }

  /// The operands that differ from row to row are read a batch at a time, ahead of any store that
  /// the CUDA compiler would not move them past.
  void build(Builder b, int64_t numThreads, int64_t width) {
    ranges = getLoopRanges(b, op);
    Threads threads = Threads::enter(b, numThreads);
    // Any other loop runs once at most.
    for (auto [loop, range] : llvm::enumerate(ranges))
      if (!llvm::is_contained(loops, loop) && getConstantInt(range) != 1)
        enterIf(b, isBelow(b, getIndex(b.getContext(), 0), range));
    unsigned output = op.getInputs().size();
    isTurned = width == 1 && isContiguous(output) && most[1] <= numThreads &&
               splitsSectors(op->getOperand(output), most[1]);
    int64_t rows = std::clamp<int64_t>(
        isTurned ? kSectorBytes : kPiecesAtOnce * numThreads * width / most[1], 1, most[0]);
    IndexSum firstRow = enterUnrolled(b, most[0] / rows, 1) * rows;

    SmallVector<Value> early(maps.size());
    size_t numEarly = 0;
    for (auto [operand, registers] : llvm::enumerate(early))
      if (numEarly < kMaxEarly && isWorthReadingEarly(operand)) {
        registers = allocateRegisters(b, op->getOperand(operand),
                                      std::max(rows * most[1] / numThreads, width));
        ++numEarly;
      }
    if (numEarly != 0) {
      Builder reading = b;
      IndexSum number = enterPiece(reading, threads, firstRow, rows, width);
      for (auto [operand, registers] : llvm::enumerate(early))
        for (auto [i, element] :
             llvm::enumerate(registers ? load(reading, operand) : SmallVector<Value, 4>()))
          memref::StoreOp::create(reading, element, registers, (number * width + i).build(reading));
    }

    IndexSum number = enterPiece(b, threads, firstRow, rows, width);
    SmallVector<Mapping, 4> mappings(width);
    for (auto [operand, argument] : llvm::enumerate(op.getBody()->getArguments())) {
      SmallVector<Value, 4> elements;
      for (int64_t i : llvm::seq(early[operand] ? width : 0))
        elements.push_back(
            memref::LoadOp::create(b, early[operand], (number * width + i).build(b)).getResult());
      if (elements.empty() && argument.hasUses())
        elements = load(b, operand);
      for (auto [mapping, element] : llvm::zip(mappings, elements))
        mapping.map(argument, element);
    }
    compute(b, mappings);
    // Each row of a batch has other lanes inside the matrix, so it gets accesses of its own.
    if (isTurned)
      writeOut(pieceLoops);
  }

private:
  bool isWorthReadingEarly(unsigned operand) const {
    auto type = op->getOperand(operand).getType().as<MemRefType>();
    return type && !type.getMemorySpace() && op.getBody()->getArgument(operand).hasUses() &&
           getLoopStride(op, operand, loops[0]) != 0;
  }

  /// Moves `b` to where it builds for each of the thread's pieces of some rows, and sets `points`.
  IndexSum enterPiece(Builder &b, const Threads &threads, const IndexSum &firstRow, int64_t rows,
                      int64_t width) {
    auto [row, column, number, nest] = threads.enterShare(b, rows, most[1], width, {}, isTurned);
    llvm::append_range(pieceLoops, nest);
    std::array<Value, 2> start = {(firstRow + row).build(b)};
    points.assign(width, IndexList(ranges.size(), getIndex(b.getContext(), 0)));
    for (IndexList &point : points)
      point[loops[0]] = start[0];
    if (unsigned output = op.getInputs().size(); isTurned)
      column = alignToSectors(b, op->getOperand(output), ArrayRef(locate(b, output, 0)).drop_back(),
                              column, most[1]);
    start[1] = column.build(b);
    if (Value isInside = buildIsInside(b, start, {ranges[loops[0]], ranges[loops[1]]}, most))
      enterIf(b, isInside);
    for (int64_t i : llvm::seq(width))
      points[i][loops[1]] = (column + i).build(b);
    return number;
  }

  SmallVector<Value, 6> locate(Builder &b, unsigned operand, size_t point) const {
    SmallVector<Value, 6> element;
    for (AffineExpr expr : maps[operand].getResults())
      element.push_back(materialize(b, makeApply(b, expr, points[point])));
    return element;
  }

  /// How many elements each access to an operand moves.
  int64_t getWidth(unsigned operand) const {
    return isContiguous(operand)
               ? std::min<int64_t>(points.size(),
                                   kWidestAccess / getElementBytes(op->getOperand(operand)))
               : 1;
  }

  SmallVector<Value, 4> load(Builder &b, unsigned operand) const {
    Value source = op->getOperand(operand);
    if (!source.getType().is<MemRefType>())
      return SmallVector<Value, 4>(points.size(), source);
    SmallVector<Value, 4> elements;
    if (getLoopStride(op, operand, loops[1]) == 0)
      elements.assign(points.size(),
                      memref::LoadOp::create(b, source, locate(b, operand, 0)).getResult());
    for (int64_t width = getWidth(operand); elements.size() != points.size();) {
      SmallVector<Value, 6> indices = locate(b, operand, elements.size());
      if (width == 1) {
        elements.push_back(memref::LoadOp::create(b, source, indices).getResult());
        continue;
      }
      Value vector = loadAligned(b, source, indices, width);
      for (int64_t i : llvm::seq(width))
        elements.push_back(vector::ExtractOp::create(b, vector, {}, i).getResult());
    }
    return elements;
  }

  void store(Builder &b, unsigned operand, ArrayRef<Value> elements) const {
    Value target = op->getOperand(operand);
    int64_t width = getWidth(operand);
    for (size_t first = 0; first != elements.size(); first += width) {
      SmallVector<Value, 6> indices = locate(b, operand, first);
      if (width == 1) {
        memref::StoreOp::create(b, elements[first], target, indices);
        continue;
      }
      auto type = VectorType::get(width, elements[first].getType());
      storeAligned(b,
                   vector::FromElementsOp::create(b, type, elements.slice(first, width)).getDest(),
                   target, indices);
    }
  }

  /// Each mapping has the operands' elements at one of the points.
  void compute(Builder &b, MutableArrayRef<Mapping> mappings) {
    Block *body = op.getBody();
    for (auto [mapping, point] : llvm::zip_equal(mappings, points))
      for (Operation *inner : *body) {
        if (auto index = inner->as<linalg::IndexOp>())
          mapping.map(index.getResult(), materialize(b, point[index.getDim()]));
        else if (inner != body->back())
          b.clone(inner, mapping);
      }
    for (Use &yielded : body->back()->getUses())
      store(b, op.getInputs().size() + yielded.getIndex(),
            llvm::map_to_vector(mappings, [&](Mapping &m) { return m.lookup(yielded.get()); }));
  }

  linalg::StructuredOp op;
  SmallVector<AffineMap> maps;
  std::array<unsigned, 2> loops;
  std::array<int64_t, 2> most;
  IndexList ranges;
  /// Whether the rows are handed out from a sector boundary of the first init.
  bool isTurned = false;
  SmallVector<Operation *, 4> pieceLoops;
  /// The iterations of a thread's piece.
  SmallVector<IndexList, 4> points;
};

} // namespace

std::optional<Refusal> mapRowsToThreads(Rewriter &rewriter, Operation *op, int64_t threads,
                                        int64_t width) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured || !isLoopNest(op) || !getDependences(op).empty() ||
      !llvm::all_of(*structured.getBody(), isEffectFree))
    return Refusal(op, "expected a structured op on memrefs whose iterations are independent");
  if (threads < 1 || threads > kMaxBlockThreads || width < 1 || width > kWidestAccess ||
      !llvm::isPowerOf2_64(threads * width))
    return Refusal(op, "the threads and the width must be powers of two, up to " +
                           Twine(kMaxBlockThreads) + " and " + Twine(kWidestAccess));
  SmallVector<unsigned, 2> loops;
  SmallVector<int64_t, 2> most;
  for (unsigned loop : llvm::seq<unsigned>(structured.getIteratorTypes().size()))
    if (int64_t bound = getLoopBound(op, loop); bound != 1) {
      if (bound < 1 || bound > kMaxTileSize)
        return Refusal(op, "loop " + Twine(loop) + " is empty, or too long for a tile");
      loops.push_back(loop);
      most.push_back(static_cast<int64_t>(llvm::PowerOf2Ceil(bound)));
    }
  if (loops.size() == 1 && loops[0] != 0) {
    loops.insert(loops.begin(), 0);
    most.insert(most.begin(), 1);
  }
  if (loops.size() != 2)
    return Refusal(op, "expected a tile with one loop for its rows and one for its columns");
  most[1] = std::max(most[1], width);

  auto replace = [&](Operation *version, int64_t elements) {
    rewriter.startAt(version);
    RowMapper(version, {loops[0], loops[1]}, {most[0], most[1]}).build(rewriter, threads, elements);
    rewriter.eraseOp(version);
  };
  Precondition needs(op);
  RowMapper mapper(op, {loops[0], loops[1]}, {most[0], most[1]});
  mapper.require(needs, width);
  // With several elements each and no vectors, neighbouring threads would write far apart.
  if (needs.neverHolds() || !mapper.isContiguous(op->getNumOperands() - 1))
    width = 1;
  else if (Operation *general = needs.split(rewriter))
    replace(general, 1);
  replace(op, width);
  return std::nullopt;
}

} // namespace opsmith
