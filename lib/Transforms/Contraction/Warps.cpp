/// From a staged contraction that runs once per block to the code of each thread:
///
///   scf.forall (%thread) {
///     registers = 0
///     for k { copy a share of both tiles; wait; barrier; registers += product; barrier }
///     sum = registers
///   }
#include "../Staging.h"
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Residue.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/TileCoalesced.h"
#include "opsmith/Transforms/Variants.h"

namespace opsmith {
namespace {

constexpr int64_t kLeastAsyncBytes = 4;
constexpr int64_t kMaxSumsPerThread = 256;
/// Narrow copies are many, and each that is unrolled holds an address in registers. Plain loads
/// need more, since a thread waits for each batch of them.
constexpr int64_t kNarrowCopiesAtOnce = 4;
constexpr int64_t kLoadsAtOnce = 16;

/// The ops that `stageContraction` leaves.
struct Staged {
  Operation *op;
  TileLoops loops;
  /// The outermost loop of the sum.
  Operation *nest;
  Operation *blockLoop;
  /// For each operand, and for each input.
  std::array<Operation *, 3> fills;
  std::array<Operation *, 2> copies;
};

/// Finds the ops that give an operand its first values.
bool findWriters(Staged &staged, unsigned operand) {
  Value buffer = staged.op->getOperand(operand);
  auto expansion = buffer.getDefiningOp<memref::ExpandShapeOp>();
  auto type = buffer.getType().as<MemRefType>();
  if (!expansion || expansion.getSrc().getType().as<MemRefType>().getRank() != 1 ||
      type.getLayout() ||
      type.getMemorySpace() !=
          gpu::AddressSpaceAttr::get(type.getContext(), gpu::AddressSpace::Workgroup) ||
      !getViewRoot(buffer).getDefiningOp<memref::AllocOp>() ||
      !staged.blockLoop->definesInside(getViewRoot(buffer)))
    return false;
  // Going back from the op, a copy comes first for an input, and then the fill.
  Operation *from = operand == 2 ? staged.nest : staged.op;
  SmallVector<Operation *, 2> found;
  for (Operation *op = from->getPrevious(); op; op = op->getPrevious())
    forEachEffect(op, [&](Value memref, uint8_t effects) {
      if (effects != effect::Allocate && mayOverlap(memref, buffer))
        found.push_back(op);
    });
  if (found.size() != (operand == 2 ? 1 : 2) || !found.back()->is<linalg::FillOp>() ||
      !isZero(found.back()->getOperand(0)) || found.back()->getOperand(1) != buffer)
    return false;
  staged.fills[operand] = found.back();
  if (operand == 2)
    return true;
  staged.copies[operand] = found.front();
  if (!found.front()->is<linalg::CopyOp>())
    return false;
  Value source = found.front()->getOperand(0), target = found.front()->getOperand(1);
  auto corner = target.getDefiningOp<memref::SubViewOp>();
  return source.getType().is<MemRefType>() &&
         source.getType().getElementTypeOrSelf() == type.getElementType() &&
         target.getType().as<ShapedType>().getRank() == type.getRank() &&
         multiplySizes(type.getShape().drop_back(2)) == 1 &&
         (target == buffer ||
          (corner && corner.getSource() == buffer && Slice::of(corner).hasZeroOffsets() &&
           Slice::of(corner).hasUnitStrides()));
}

OrRefusal<Staged> findStaged(Operation *op) {
  Refusal refusal(op, "expected a contraction as 'transform.gpu.stage_contraction' leaves it, in "
                      "nothing but the loops of its sum and a loop over blocks");
  OrRefusal<TileLoops> loops = TileLoops::get(op, getStaticLoopRanges(op));
  if (!loops)
    return refusal;
  Staged staged{op, *loops, op, op->getParentOp(), {}, {}};
  while (staged.blockLoop->is<scf::ForOp>() && staged.blockLoop->getNumResults() == 0)
    staged.blockLoop = (staged.nest = staged.blockLoop)->getParentOp();
  if (staged.nest == op || !isBlockLoop(staged.blockLoop) || !findWriters(staged, 0) ||
      !findWriters(staged, 1) || !findWriters(staged, 2))
    return refusal;
  bool holdsNothingElse = staged.nest->walk([&](Operation *inner) {
    if (inner == op || llvm::is_contained(staged.fills, inner) ||
        llvm::is_contained(staged.copies, inner) || isEffectFree(inner))
      return WalkResult::SkipRegions;
    return inner->contains(op) ? WalkResult::Advance : WalkResult::Stop;
  });
  return holdsNothingElse ? OrRefusal<Staged>(staged) : refusal;
}

std::optional<Refusal> checkOptions(const Contraction &contraction, const Staged &staged,
                                    const WarpOptions &options) {
  Operation *op = staged.op;
  if (options.usesTensorCores &&
      (!contraction.suitsTensorCores(op->getOperand(0), op->getOperand(1)) ||
       op->getOperand(2).getType().getElementTypeOrSelf() != contraction.sumType))
    return Refusal(op, "tensor cores need two inputs of f16 or of bf16, and an init of f32");
  int64_t warps = multiplySizes(options.warps);
  if (options.warps[0] < 1 || warps < 1 || warps > kMaxBlockThreads / kWarpThreads ||
      !llvm::isPowerOf2_64(warps))
    return Refusal(op, "the warps must be powers of two, and at most 32 in all");
  SmallVector<int64_t, 6> sizes = getStaticLoopRanges(op);
  std::array<int64_t, 3> least = {kLaneGrid[0], kLaneGrid[1], 4};
  if (options.usesTensorCores)
    least.fill(kFragmentSide);
  int64_t rows = sizes[staged.loops.outer[0]] / options.warps[0];
  int64_t columns = sizes[staged.loops.outer[1]] / options.warps[1];
  if (rows < least[0] || columns < least[1] || sizes[staged.loops.sum] < least[2])
    return Refusal(op, "each warp needs at least " + Twine(least[0]) + " rows, " + Twine(least[1]) +
                           " columns and " + Twine(least[2]) + " terms of the sum");
  if (rows * columns > kMaxSumsPerThread * kWarpThreads)
    return Refusal(op, "a thread cannot hold more than " + Twine(kMaxSumsPerThread) + " sums");
  return std::nullopt;
}

/// The most elements at once that a copy can move, if what it adds to `needs` holds.
int64_t chooseCopyWidth(const Staged &staged, unsigned input, Precondition &needs) {
  Value source = staged.copies[input]->getOperand(0);
  auto type = source.getType().as<MemRefType>();
  unsigned dim = type.getRank() - 1;
  if (!type.getStridedLayout() || type.getStridedLayout()->strides[dim] != 1)
    return 1;
  if (auto transpose = source.getDefiningOp<memref::TransposeOp>()) {
    dim = *transpose.getPermutation().getResults().back().asDim();
    source = transpose.getSource();
  }
  int64_t bytes = getElementBytes(source);
  int64_t row = staged.op->getOperand(input).getType().as<ShapedType>().getShape().back();
  for (int64_t width = std::min(kWidestAccess / bytes, row);
       width > 1 && width * bytes >= kLeastAsyncBytes; width /= 2) {
    Value whole = findAlignedWhole(source, dim, width);
    if (staged.blockLoop->definesInside(whole))
      continue;
    Precondition trial(staged.blockLoop);
    trial.requireAlignedRows(whole, width * bytes);
    if (trial.neverHolds())
      continue;
    needs.requireAlignedRows(whole, width * bytes);
    return width;
  }
  return 1;
}

/// Builds the calling thread's share of a padding copy.
void shareCopy(Builder b, const Threads &threads, Value source, Value buffer, int64_t width,
               bool mayBeAsync) {
  auto type = source.getType().as<MemRefType>();
  ArrayRef<int64_t> shape = buffer.getType().as<ShapedType>().getShape();
  IndexList sizes = getSizes(b, source);
  int64_t bytes = width * getElementBytes(source);
  bool isAsync = mayBeAsync && bytes >= kLeastAsyncBytes && type.getStridedLayout() &&
                 type.getStridedLayout()->strides.back() == 1;
  std::optional<int64_t> unroll;
  if (bytes != kWidestAccess)
    unroll = isAsync ? kNarrowCopiesAtOnce : kLoadsAtOnce;
  bool isTurned = width == 1 && splitsSectors(source, shape.back());
  int64_t rows = isTurned ? std::min(shape.end()[-2], kSectorBytes) : shape.end()[-2];
  IndexSum firstRow = enterUnrolled(b, shape.end()[-2] / rows, 1) * rows;
  auto [row, column, number, loops] =
      threads.enterShare(b, rows, shape.back(), width, unroll, isTurned);
  row = row + firstRow;
  SmallVector<Value, 6> indices(type.getRank() - 2, makeIndexConstant(b, 0));
  indices.push_back(row.build(b));
  if (isTurned)
    column = alignToSectors(b, source, indices, column, shape.back());
  indices.push_back(column.build(b));
  Value flat = buffer.getDefiningOp()->getOperand(0), to = (row * shape.back() + column).build(b);
  Value isInside = buildIsInside(b, indices, sizes, shape);

  if (isAsync) {
    FoldResult count = getIndex(b.getContext(), width);
    if (width != 1 && !getResidue(sizes.back()).isMultipleOf(width))
      count = minIndex(b, count, subIndex(b, sizes.back(), indices.back()));
    Value given;
    if (isInside)
      given = arith::SelectOp::create(b, isInside, materialize(b, count), makeIndexConstant(b, 0))
                  .getResult();
    nvgpu::DeviceAsyncCopyOp::create(b, flat, to, source, indices, width, given,
                                     bytes == kWidestAccess);
    return;
  }
  Builder loading = b;
  Value element;
  if (isInside) {
    Branches choice = makeIf(b, isInside, type.getElementType());
    element = choice.op->getResult();
    loading.setInsertionPointToEnd(choice.elseBlock);
    scf::YieldOp::create(loading, makeZero(loading, type.getElementType()));
    loading.setInsertionPointToEnd(choice.thenBlock);
  }
  Value loaded = memref::LoadOp::create(loading, source, indices).getResult();
  if (isInside)
    scf::YieldOp::create(loading, loaded);
  memref::StoreOp::create(b, element ? element : loaded, flat, to);
  // Each row of a batch has other lanes inside the matrix, so it gets an access of its own.
  if (isTurned)
    writeOut(loops);
}

StagedTiles getTiles(const Staged &staged) {
  Operation *op = staged.op;
  SmallVector<int64_t, 6> sizes = getStaticLoopRanges(op);
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  auto getFlat = [&](unsigned operand) {
    return op->getOperand(operand).getDefiningOp()->getOperand(0);
  };
  StagedTiles tiles{{}, {}, {}, sizes[staged.loops.sum], getFlat(2)};
  for (unsigned side : {0, 1}) {
    unsigned input = staged.loops.inputs[side];
    tiles.inputs[side] = getFlat(input);
    tiles.runsAlongSum[side] = maps[input].getResults().back().asDim() == staged.loops.sum;
    tiles.sizes[side] = sizes[staged.loops.outer[side]];
  }
  return tiles;
}

MappedContraction map(Rewriter &rewriter, const Staged &staged, const WarpOptions &options,
                      std::array<int64_t, 2> widths) {
  Operation *op = staged.op, *sumLoop = op->getParentOp();
  rewriter.startAt(staged.nest);
  Builder b = rewriter;
  Threads threads = Threads::enter(b, multiplySizes(options.warps) * kWarpThreads);
  std::unique_ptr<WarpTile> registers =
      WarpTile::create(b, op, staged.loops, getTiles(staged), threads, options);
  staged.nest->moveTo(b.getBlock(), b.getInsertionPoint());
  // It lets the sum take the place of the staged inputs.
  gpu::BarrierOp::create(b);
  registers->store(b);

  rewriter.startAt(op);
  for (unsigned input : {0, 1})
    shareCopy(rewriter, threads, staged.copies[input]->getOperand(0), op->getOperand(input),
              widths[input], options.copiesAsynchronously);
  if (options.copiesAsynchronously)
    nvgpu::DeviceAsyncWaitOp::create(
        rewriter, nvgpu::DeviceAsyncCreateGroupOp::create(rewriter).getAsyncToken());
  gpu::BarrierOp::create(rewriter);
  registers->accumulate(rewriter);
  gpu::BarrierOp::create(rewriter);

  rewriter.eraseOp(op);
  for (Operation *old : llvm::concat<Operation *const>(staged.fills, staged.copies))
    rewriter.eraseOp(old);
  staged.blockLoop->walkPostOrder([&](Operation *inner) {
    if (inner->is<memref::SubViewOp, memref::ExpandShapeOp>())
      rewriter.eraseIfDead(inner);
  });
  return {sumLoop, staged.blockLoop};
}

/// The op of `copy` that stands where `op` does in `original`.
Operation *findCounterpart(Operation *op, Operation *original, Operation *copy) {
  std::array<SmallVector<Operation *>, 2> ops;
  original->walkPostOrder([&](Operation *inner) { ops[0].push_back(inner); });
  copy->walkPostOrder([&](Operation *inner) { ops[1].push_back(inner); });
  return ops[1][llvm::find(ops[0], op) - ops[0].begin()];
}

} // namespace

OrRefusal<SmallVector<MappedContraction, 2>>
mapContractionToWarps(Rewriter &rewriter, Operation *op, const WarpOptions &options) {
  OrRefusal<Contraction> contraction = Contraction::match(op);
  if (!contraction)
    return contraction.getRefusal();
  OrRefusal<Staged> staged = findStaged(op);
  if (!staged)
    return staged.getRefusal();
  if (std::optional<Refusal> refusal = checkOptions(*contraction, *staged, options))
    return *refusal;

  Precondition needs(staged->blockLoop);
  std::array<int64_t, 2> widths = {1, 1};
  if (options.copiesAsynchronously)
    widths = {chooseCopyWidth(*staged, 0, needs), chooseCopyWidth(*staged, 1, needs)};
  Operation *general = needs.split(rewriter);
  if (general)
    general = findCounterpart(op, staged->blockLoop, general);
  SmallVector<MappedContraction, 2> versions = {map(rewriter, *staged, options, widths)};
  if (general)
    versions.push_back(map(rewriter, *findStaged(general), options, {1, 1}));
  return versions;
}

} // namespace opsmith
