/// Padding the tiles of a contraction into workgroup buffers.
#include "../Staging.h"
#include "Tiles.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace opsmith {
namespace {

SmallVector<int64_t, 6> getPaddedShape(ArrayRef<int64_t> loops, ArrayRef<int64_t> sizes) {
  return llvm::map_to_vector<6>(loops, [&](int64_t loop) { return sizes[loop]; });
}

/// A buffer that lives through one iteration of `blockLoop`.
Value makeBuffer(Builder b, Operation *blockLoop, ArrayRef<int64_t> shape, Type element,
                 std::optional<Swizzle> swizzle) {
  Context &context = b.getContext();
  Block *body = blockLoop->getRegion().front();
  Attribute space = gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup);
  b.setInsertionPointToStart(body);
  auto type = MemRefType::get({multiplySizes(shape)}, element, Attribute(), space);
  Value storage = memref::AllocOp::create(b, type).getMemref(), flat = storage;
  if (swizzle)
    flat = makeSwizzledView(b, storage, *swizzle, type.getShape());
  Attribute group =
      codec::makeIntArray(context, llvm::to_vector(llvm::seq<int64_t>(shape.size())), 64);
  Value buffer =
      memref::ExpandShapeOp::create(b, type.withShape(shape), flat, group, {}, shape).getResult();
  b.setInsertionPoint(body->back());
  memref::DeallocOp::create(b, storage);
  return buffer;
}

/// The ops that use the init's buffer, other than to give it to the contraction.
struct SumUses {
  Value buffer;
  Operation *fill = nullptr;
  SmallVector<Use *, 2> readers;
};

OrRefusal<SumUses> findSumUses(Operation *op) {
  Refusal refusal(op, "the init must be all of a buffer of the enclosing 'scf.forall', which is "
                      "filled with zero before the op and only read after it");
  SumUses uses{op->getOperand(2)};
  Operation *user = op;
  while (auto view = uses.buffer.getDefiningOp<memref::SubViewOp>()) {
    Slice slice = Slice::of(view);
    Builder b = Builder::before(view);
    if (!uses.buffer.hasOneUse() ||
        slice.sizes.size() != uses.buffer.getType().as<ShapedType>().getRank() ||
        slice != Slice::get(op->getContext(), {}, getSizes(b, view.getSource())))
      return refusal;
    user = view;
    uses.buffer = view.getSource();
  }
  Operation *blockLoop = op->getParentOfType<scf::ForallOp>();
  Operation *allocation = uses.buffer.getDefiningOp<memref::AllocOp>();
  if (!allocation || allocation->getParentOp() != blockLoop)
    return refusal;
  Operation *nest = op;
  while (nest->getParentOp() != blockLoop)
    nest = nest->getParentOp();

  for (Use *use : uses.buffer.getUses()) {
    Operation *other = use->getOwner();
    if (other == user || other->is<memref::DeallocOp>())
      continue;
    if (other->getParentOp() != blockLoop || !other->is<linalg::StructuredOp>())
      return refusal;
    if (other->is<linalg::FillOp>() && !uses.fill && isZero(other->getOperand(0)) &&
        other->isBeforeInBlock(nest))
      uses.fill = other;
    else if (getDeclaredEffects(*use) == effect::Read && nest->isBeforeInBlock(other))
      uses.readers.push_back(use);
    else
      return refusal;
  }
  return uses.fill ? OrRefusal<SumUses>(uses) : refusal;
}

/// Zeroes `buffer`, and copies `source` to its corner with its dimensions in `order`.
void copyIn(Builder &b, Value source, const Permutation &order, Value buffer) {
  IndexList sizes = order.apply(getSizesAsTyped(b, source));
  if (!order.isIdentity())
    source =
        memref::TransposeOp::create(b, source, AffineMap::getPermutation(b.getContext(), order))
            .getResult();
  linalg::FillOp::create(b, makeZero(b, buffer.getType().getElementTypeOrSelf()), buffer);
  linalg::CopyOp::create(b, source, makeCorner(b, buffer, {}, sizes));
}

} // namespace

OrRefusal<Operation *> stageContraction(Rewriter &rewriter, Operation *op, ArrayRef<int64_t> sizes,
                                        ArrayRef<std::optional<Swizzle>> swizzles) {
  if (OrRefusal<Contraction> contraction = Contraction::match(op); !contraction)
    return contraction.getRefusal();
  if (OrRefusal<TileLoops> loops = TileLoops::get(op, sizes); !loops)
    return loops.getRefusal();
  for (auto [loop, size] : llvm::enumerate(sizes))
    if (int64_t bound = getLoopBound(op, loop); isDynamic(bound) || bound > size)
      return Refusal(op, "loop " + Twine(loop) + " may be longer than " + Twine(size) +
                             "; tile it first");
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  for (auto [map, swizzle] : llvm::zip_equal(maps, swizzles))
    if (swizzle &&
        !swizzle->isBijectionOn(multiplySizes(getPaddedShape(*map.asProjection(), sizes))))
      return Refusal(op, "a tile is not a whole number of its swizzle's rows");
  OrRefusal<SumUses> uses = findSumUses(op);
  if (!uses)
    return uses.getRefusal();

  rewriter.startAt(op);
  Operation *blockLoop = op->getParentOfType<scf::ForallOp>();
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  for (auto [number, operand, map] : llvm::enumerate(operands, maps)) {
    Permutation order = Permutation::identity(map.getNumResults());
    SmallVector<int64_t, 6> loops = *map.asProjection();
    if (number != 2) {
      // A tile keeps the layout that it has in memory, so that it can be copied in wide pieces.
      Permutation place = sortDimsByStride(operand).inverse();
      auto dims = llvm::to_vector<6>(order.getIndices());
      auto getKey = [&](int64_t dim) { return std::pair(sizes[loops[dim]] != 1, place[dim]); };
      llvm::sort(dims, [&](int64_t a, int64_t b) { return getKey(a) < getKey(b); });
      order = *Permutation::get(dims);
    }
    loops = order.apply(loops);
    Value buffer = makeBuffer(rewriter, blockLoop, getPaddedShape(loops, sizes),
                              operand.getType().getElementTypeOrSelf(), swizzles[number]);
    if (number != 2)
      copyIn(rewriter, operand, order, buffer);
    operand = buffer;
    map = AffineMap::getProjection(op->getContext(), sizes.size(), loops);
  }
  Operation *slice = op->getOperand(2).getDefiningOp<memref::SubViewOp>();
  Operation *staged = replaceWithGeneric(rewriter, op, operands, maps);
  rewriter.eraseIfDead(slice);

  rewriter.setOperand(uses->fill->getUses()[1], operands[2]);
  for (Use *reader : uses->readers) {
    rewriter.startAt(reader->getOwner());
    rewriter.setOperand(
        *reader, makeCorner(rewriter, operands[2], {}, getSizesAsTyped(rewriter, uses->buffer)));
  }
  for (Use *dealloc : uses->buffer.getUses())
    rewriter.eraseOp(dealloc->getOwner());
  rewriter.eraseOp(uses->buffer.getDefiningOp());
  return staged;
}

} // namespace opsmith
