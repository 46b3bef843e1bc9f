/// Building the code of one thread.
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Residue.h"
#include "opsmith/Transforms/TileCoalesced.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/Sequence.h"

namespace opsmith {

Value makeZero(Builder &b, Type type) {
  auto real = type.as<FloatType>();
  return arith::ConstantOp::create(b, real ? Attribute(FloatAttr::get(real, 0.0))
                                           : IntegerAttr::get(type, 0))
      .getResult();
}

bool isZero(Value value) {
  auto real = getConstant(value).as<FloatAttr>();
  return real ? real.getValue().isZero() : getConstantInt(value) == 0;
}

int64_t getElementBytes(Value memref) {
  return DenseElementsAttr::getElementBytes(memref.getType().getElementTypeOrSelf());
}

IndexSum IndexSum::operator+(const IndexSum &other) const {
  IndexSum sum = *this;
  llvm::append_range(sum.terms, other.terms);
  sum.constant += other.constant;
  return sum;
}

IndexSum IndexSum::operator*(int64_t factor) const {
  IndexSum product = *this;
  for (auto &term : product.terms)
    term.second *= factor;
  product.constant *= factor;
  return product;
}

Value IndexSum::build(Builder &b) const {
  AffineExpr expr = AffineExpr::constant(b.getContext(), constant);
  IndexList operands;
  for (auto [value, factor] : terms) {
    expr = expr + AffineExpr::symbol(b.getContext(), operands.size()) * factor;
    operands.push_back(value);
  }
  return materialize(b, makeApply(b, expr, operands));
}

IndexSum getDigit(Builder &b, Value number, int64_t limit, int64_t below, int64_t count) {
  if (count == 1 || below >= limit)
    return 0;
  if (below != 1)
    number = arith::DivSIOp::create(b, number, makeIndexConstant(b, below)).getResult();
  if (below * count < limit)
    number = arith::RemSIOp::create(b, number, makeIndexConstant(b, count)).getResult();
  return number;
}

IndexSum enterUnrolled(Builder &b, int64_t count, std::optional<int64_t> unroll) {
  if (count == 1)
    return 0;
  IndexList bounds = getIndices(b.getContext(), {0, count, 1});
  Value counter = enterLoop(b, bounds[0], bounds[1], bounds[2]);
  b.getBlock()->getParentOp()->setAttr(
      kUnrollAttr, codec::makeInt(b.getContext(), std::min(count, unroll.value_or(count)), 64));
  return counter;
}

void writeOut(ArrayRef<Operation *> loops) {
  for (Operation *loop : llvm::reverse(loops)) {
    Builder b = Builder::before(loop);
    Block *body = loop->getRegion().front();
    for (int64_t i : llvm::seq(*getConstantInt(loop->as<scf::ForOp>().getUpperBound()))) {
      Mapping mapping;
      mapping.map(body->getArgument(0), makeIndexConstant(b, i));
      for (Operation *op : *body)
        if (op != body->back())
          b.clone(op, mapping);
    }
    loop->erase();
  }
}

Threads Threads::enter(Builder &b, int64_t count) {
  Context &context = b.getContext();
  Attribute axis = gpu::ThreadMappingAttr::get(context, gpu::MappingId::x);
  auto loop = scf::ForallOp::create(b, {}, {}, {}, int64_t(0), count, int64_t(1), {},
                                    ArrayAttr::get(context, axis));
  Block *body = loop->getRegion().front();
  b.setInsertionPointToEnd(body);
  auto end = scf::InParallelOp::create(b);
  if (end->getRegion().empty())
    end->getRegion().append(Block::create(context));
  b.setInsertionPoint(end);
  return {body->getArgument(0), count};
}

Threads::Piece Threads::enterShare(Builder &b, int64_t rows, int64_t columns, int64_t width,
                                   std::optional<int64_t> unroll, bool isWarpPerRow) const {
  int64_t across = std::min({columns / width, count, isWarpPerRow ? kWarpThreads : count}),
          down = count / across;
  IndexSum row = getDigit(b, id, count, across, down);
  IndexSum column = getDigit(b, id, count, 1, across) * width;
  if (down > rows)
    enterIf(b, isBelow(b, row.build(b), getIndex(b.getContext(), rows)));
  int64_t perRow = columns / width / across;
  Block *outside = b.getBlock();
  IndexSum pass = enterUnrolled(b, ceilDiv(rows, down), unroll), part = enterUnrolled(b, perRow);
  Piece piece{row + pass * down, column + part * (across * width), pass * perRow + part, {}};
  for (Block *block = b.getBlock(); block != outside; block = block->getParentOp()->getBlock())
    piece.loops.insert(piece.loops.begin(), block->getParentOp());
  return piece;
}

bool splitsSectors(Value memref, int64_t columns) {
  std::optional<StridedLayout> layout = memref.getType().as<MemRefType>().getStridedLayout();
  auto isWhole = [](int64_t stride) { return !isDynamic(stride) && stride % kSectorBytes == 0; };
  return getElementBytes(memref) == 1 && columns > kSectorBytes && layout &&
         layout->strides.back() == 1 && !llvm::all_of(llvm::drop_end(layout->strides), isWhole);
}

IndexSum alignToSectors(Builder &b, Value memref, ArrayRef<Value> outer, const IndexSum &column,
                        int64_t columns) {
  Placement placement(b, memref);
  FoldResult start = placement.offset;
  for (auto [index, stride] : llvm::zip(outer, placement.strides))
    start = addIndex(b, start, mulIndex(b, index, stride));
  // Not affine ops, which every user would absorb and so compute again.
  auto wrap = [&](Value index, int64_t count) {
    return arith::AndIOp::create(b, index, makeIndexConstant(b, count - 1)).getResult();
  };
  Value shift = wrap((IndexSum(materialize(b, start)) * -1).build(b), kSectorBytes);
  return wrap((column + shift).build(b), columns);
}

Value buildIsInside(Builder &b, ArrayRef<Value> indices, ArrayRef<FoldResult> sizes,
                    ArrayRef<int64_t> most) {
  Value isInside;
  for (auto [index, size, limit] : llvm::zip_equal(indices, sizes, most)) {
    if (getConstantInt(size) == limit)
      continue;
    Value fits = isBelow(b, index, size);
    isInside = isInside ? arith::AndIOp::create(b, isInside, fits).getResult() : fits;
  }
  return isInside;
}

Value allocateRegisters(Builder &b, Value memref, int64_t count) {
  auto type = MemRefType::get({count}, memref.getType().getElementTypeOrSelf());
  return memref::AllocaOp::create(b, type).getMemref();
}

Value loadAligned(Builder &b, Value memref, ValueRange indices, int64_t count) {
  auto type = VectorType::get(count, memref.getType().getElementTypeOrSelf());
  Attribute alignment = codec::makeInt(b.getContext(), count * getElementBytes(memref), 64);
  return vector::LoadOp::create(b, type, memref, indices, {}, alignment).getResult();
}

void storeAligned(Builder &b, Value vector, Value memref, ValueRange indices) {
  int64_t bytes = vector.getType().as<VectorType>().getNumElements() * getElementBytes(memref);
  vector::StoreOp::create(b, vector, memref, indices, {},
                          codec::makeInt(b.getContext(), bytes, 64));
}

Value findAlignedWhole(Value view, unsigned dim, int64_t width) {
  while (auto part = view.getDefiningOp<memref::SubViewOp>()) {
    Slice slice = Slice::of(part);
    if (slice.sizes.size() != view.getType().as<ShapedType>().getRank() ||
        !slice.hasUnitStrides() || !getResidue(slice.offsets[dim]).isMultipleOf(width))
      break;
    view = part.getSource();
  }
  return view;
}

} // namespace opsmith
