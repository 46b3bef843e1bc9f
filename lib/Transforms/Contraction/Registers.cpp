/// A warp's part of a sum, in registers: as fragments for tensor cores, or as plain scalars.
#include "Tiles.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {
namespace {

/// What both kinds share: where the warp's part lies, and its registers.
class RegisterTile : public WarpTile {
protected:
  RegisterTile(Builder &b, const StagedTiles &tiles, const Threads &threads,
               const WarpOptions &options)
      : tiles(tiles), threads(threads),
        sizes{tiles.sizes[0] / options.warps[0], tiles.sizes[1] / options.warps[1]},
        origin{getThreadDigit(b, kWarpThreads * options.warps[1], options.warps[0]) * sizes[0],
               getThreadDigit(b, kWarpThreads, options.warps[1]) * sizes[1]},
        sums(allocateRegisters(b, tiles.sum, sizes[0] * sizes[1] / kWarpThreads)) {
    Builder inner = b;
    Value index = enterUnrolled(inner, sizes[0] * sizes[1] / kWarpThreads).build(inner);
    memref::StoreOp::create(inner, makeZero(inner, sums.getType().getElementTypeOrSelf()), sums,
                            index);
  }

  IndexSum getThreadDigit(Builder &b, int64_t below, int64_t count) const {
    return getDigit(b, threads.id, threads.count, below, count);
  }

  /// Where an element of the warp's part of an input lies in its buffer.
  IndexSum locateInput(unsigned side, const IndexSum &own, const IndexSum &summed) const {
    return tiles.runsAlongSum[side] ? (origin[side] + own) * tiles.depth + summed
                                    : summed * tiles.sizes[side] + origin[side] + own;
  }

  IndexSum locateSum(const IndexSum &row, const IndexSum &column) const {
    return (origin[0] + row) * tiles.sizes[1] + origin[1] + column;
  }

  StagedTiles tiles;
  Threads threads;
  std::array<int64_t, 2> sizes;
  std::array<IndexSum, 2> origin;
  Value sums;
};

/// Tiles of 16x8, each four registers of `sums`, for `mma.sync.m16n8k16`.
class FragmentTile final : public RegisterTile {
public:
  FragmentTile(Builder &b, const StagedTiles &tiles, const Threads &threads,
               const WarpOptions &options)
      : RegisterTile(b, tiles, threads, options) {}

  void accumulate(Builder b) override {
    IndexSum step = enterUnrolled(b, tiles.depth / kFragmentSide) * kFragmentSide;
    std::array<Value, 2> fragments = {loadFragments(b, 0, step), loadFragments(b, 1, step)};
    IndexSum down = enterUnrolled(b, sizes[0] / kFragmentSide);
    Value left = read(b, fragments[0], down, 4);
    IndexSum across = enterUnrolled(b, sizes[1] / kPiece), number = getNumber(down, across);
    Value right = read(b, fragments[1], across, 2), old = read(b, sums, number, 2);
    write(b,
          nvgpu::MmaSyncOp::create(b, left, right, old, {kFragmentSide, kPiece, kFragmentSide})
              .getRes(),
          sums, number);
  }

  void store(Builder b) override {
    IndexSum row = getThreadDigit(b, 4, kPiece), column = getThreadDigit(b, 1, 4) * 2;
    IndexSum down = enterUnrolled(b, sizes[0] / kFragmentSide);
    IndexSum across = enterUnrolled(b, sizes[1] / kPiece), half = enterUnrolled(b, 2);
    Value pair = loadAligned(b, sums, (getNumber(down, across) * 4 + half * 2).build(b), 2);
    storeAligned(
        b, pair, tiles.sum,
        locateSum(down * kFragmentSide + half * kPiece + row, across * kPiece + column).build(b));
  }

private:
  /// The side of the square pieces that fragments are made of. A lane has two elements of each.
  static constexpr int64_t kPiece = 8;

  IndexSum getNumber(const IndexSum &down, const IndexSum &across) const {
    return down * (sizes[1] / kPiece) + across;
  }

  static Value read(Builder &b, Value registers, const IndexSum &number, int64_t pieces) {
    Value flat = loadAligned(b, registers, (number * (2 * pieces)).build(b), 2 * pieces);
    return vector::ShapeCastOp::create(b, flat.getType().as<VectorType>().withShape({pieces, 2}),
                                       flat)
        .getResult();
  }

  static void write(Builder &b, Value fragment, Value registers, const IndexSum &number) {
    auto type = fragment.getType().as<VectorType>();
    int64_t count = type.getNumElements();
    storeAligned(b, vector::ShapeCastOp::create(b, type.withShape({count}), fragment).getResult(),
                 registers, (number * count).build(b));
  }

  /// Loads 16x16 at a time. That is one left fragment, whose pieces go down the rows first, or two
  /// right ones, whose pieces go along the sum first.
  Value loadFragments(Builder b, unsigned side, const IndexSum &step) const {
    Value input = tiles.inputs[side];
    Value registers = allocateRegisters(b, input, sizes[side] * kFragmentSide / kWarpThreads);
    IndexSum own = getThreadDigit(b, kPiece << side, 2) * kPiece;
    IndexSum summed = step + getThreadDigit(b, kPiece << (1 - side), 2) * kPiece;
    IndexSum &row = tiles.runsAlongSum[side] ? own : summed;
    row = row + getThreadDigit(b, 1, kPiece);
    IndexSum number = enterUnrolled(b, sizes[side] / kFragmentSide);
    auto type = VectorType::get({4, 2}, input.getType().getElementTypeOrSelf());
    Value start = locateInput(side, own + number * kFragmentSide, summed).build(b);
    write(b,
          nvgpu::LdMatrixOp::create(b, type, input, start, !tiles.runsAlongSum[side], 4).getRes(),
          registers, number);
    return registers;
  }
};

/// A row-major matrix of sums in each lane. Its rows and columns come in groups of `width`, so
/// that every read of an input is a vector, and neighbouring lanes read neighbouring vectors.
class ScalarTile final : public RegisterTile {
public:
  ScalarTile(Builder &b, Operation *contraction, const TileLoops &loops, const StagedTiles &tiles,
             const Threads &threads, const WarpOptions &options)
      : RegisterTile(b, tiles, threads, options),
        body(contraction->as<linalg::StructuredOp>().getBody()), inputNumbers(loops.inputs),
        width(getSquareSide(ValueRange(body->getArguments()).getTypes(), sizes)),
        counts{sizes[0] / kLaneGrid[0], sizes[1] / kLaneGrid[1]},
        lane{getThreadDigit(b, kLaneGrid[1], kLaneGrid[0]), getThreadDigit(b, 1, kLaneGrid[1])} {}

  void accumulate(Builder b) override {
    // One step is hundreds of instructions, and all of them would not fit the instruction cache.
    IndexSum step = enterUnrolled(b, tiles.depth / width, 1) * width;
    // All the columns are held, and the rows pass a group at a time, which saves registers.
    std::array<int64_t, 2> held = {width, counts[1]};
    Value right = loadFactors(b, 1, step, 0, held[1]);
    IndexSum group = enterUnrolled(b, counts[0] / width);
    std::array<Value, 2> factors = {loadFactors(b, 0, step, group, held[0]), right};
    IndexSum summed = enterUnrolled(b, width);
    Mapping mapping;
    std::array<IndexSum, 2> own;
    for (unsigned side : {0, 1}) {
      own[side] = enterUnrolled(b, held[side]);
      Value index = locateFactor(side, held[side], own[side], summed).build(b);
      mapping.map(body->getArgument(inputNumbers[side]),
                  memref::LoadOp::create(b, factors[side], index).getResult());
    }
    Value index = ((group * width + own[0]) * counts[1] + own[1]).build(b);
    mapping.map(body->getArgument(2), memref::LoadOp::create(b, sums, index).getResult());
    for (Operation *inner : *body)
      if (inner != body->back())
        b.clone(inner, mapping);
    allowFusedMultiplyAdds(body->getParentOp(), mapping);
    memref::StoreOp::create(b, mapping.lookup(body->back()->getOperand(0)), sums, index);
  }

  void store(Builder b) override {
    IndexSum down = enterUnrolled(b, counts[0] / width), row = enterUnrolled(b, width);
    IndexSum across = enterUnrolled(b, counts[1] / width);
    IndexSum column = tiles.runsAlongSum[1] ? enterUnrolled(b, width) : 0;
    Value from = ((down * width + row) * counts[1] + across * width + column).build(b);
    Value to = locateSum(place(0, down, row), place(1, across, column)).build(b);
    if (tiles.runsAlongSum[1])
      memref::StoreOp::create(b, memref::LoadOp::create(b, sums, from).getResult(), tiles.sum, to);
    else
      storeAligned(b, loadAligned(b, sums, from, width), tiles.sum, to);
  }

private:
  /// The row or column of the warp's part that a member of one of the lane's groups is.
  IndexSum place(unsigned side, const IndexSum &group, const IndexSum &member) const {
    return group * (kLaneGrid[side] * width) + (tiles.runsAlongSum[side]
                                                    ? member * kLaneGrid[side] + lane[side]
                                                    : lane[side] * width + member);
  }

  IndexSum locateFactor(unsigned side, int64_t count, const IndexSum &own,
                        const IndexSum &summed) const {
    return tiles.runsAlongSum[side] ? own * width + summed : summed * count + own;
  }

  /// Loads `count` of the lane's rows or columns, for `width` terms of the sum.
  Value loadFactors(Builder b, unsigned side, const IndexSum &step, const IndexSum &firstGroup,
                    int64_t count) const {
    Value registers = allocateRegisters(b, tiles.inputs[side], count * width);
    IndexSum member, summed;
    (tiles.runsAlongSum[side] ? member : summed) = enterUnrolled(b, width);
    IndexSum group = enterUnrolled(b, count / width);
    IndexSum from = locateInput(side, place(side, firstGroup + group, member), step + summed);
    Value vector = loadAligned(b, tiles.inputs[side], from.build(b), width);
    storeAligned(b, vector, registers,
                 locateFactor(side, count, group * width + member, summed).build(b));
    return registers;
  }

  Block *body;
  std::array<unsigned, 2> inputNumbers;
  int64_t width;
  /// How many rows and columns each lane has.
  std::array<int64_t, 2> counts;
  std::array<IndexSum, 2> lane;
};

} // namespace

std::unique_ptr<WarpTile> WarpTile::create(Builder &b, Operation *contraction,
                                           const TileLoops &loops, const StagedTiles &tiles,
                                           const Threads &threads, const WarpOptions &options) {
  if (options.usesTensorCores)
    return std::make_unique<FragmentTile>(b, tiles, threads, options);
  return std::make_unique<ScalarTile>(b, contraction, loops, tiles, threads, options);
}

} // namespace opsmith
