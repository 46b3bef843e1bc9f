#include "Gather.h"

#include "Staging.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith {

Operation *makeGeneric(Rewriter &rewriter, ValueRange inputs, ValueRange inits,
                       function_ref<SmallVector<Value, 6>(Rewriter &)> body) {
  Context &context = rewriter.getContext();
  unsigned rank = inits[0].getType().as<ShapedType>().getRank();
  SmallVector<AffineMap> maps(inputs.size() + inits.size(), AffineMap::getIdentity(context, rank));
  SmallVector<Attribute> loops(
      rank, linalg::IteratorTypeAttr::get(context, linalg::IteratorType::parallel));
  auto generic = linalg::GenericOp::create(rewriter, inputs, inits, maps, loops);
  Rewriter inner = rewriter;
  inner.setInsertionPointToEnd(generic.getRegion().front());
  linalg::YieldOp::create(inner, body(inner));
  return generic;
}

Operation *makeGeneric(Rewriter &rewriter, ValueRange inputs, Value init, ValueBuilder body) {
  return makeGeneric(rewriter, inputs, ValueRange(init),
                     [&](Rewriter &inner) { return SmallVector<Value, 6>{body(inner)}; });
}

/// The indices of the generic whose body is being built.
static IndexList makeLoopIndices(Builder &b, Value init) {
  IndexList indices;
  for (unsigned loop = 0; loop < init.getType().as<ShapedType>().getRank(); ++loop)
    indices.push_back(linalg::IndexOp::create(b, loop).getResult());
  return indices;
}

Operation *makeChoice(Rewriter &rewriter, Type type, Value condition, ValueBuilder onTrue,
                      ValueBuilder onFalse) {
  Branches branches = makeIf(rewriter, condition, type);
  for (auto [block, build] :
       {std::pair(branches.thenBlock, onTrue), std::pair(branches.elseBlock, onFalse)}) {
    Rewriter inner = rewriter;
    inner.setInsertionPointToEnd(block);
    scf::YieldOp::create(inner, build(inner));
  }
  return branches.op;
}

/// The element of `source` at `indices`, or what `outside` builds if there is none.
static Value makeGuardedExtract(Rewriter &rewriter, Value source, ArrayRef<FoldResult> indices,
                                function_ref<bool(size_t dim)> mayBeOutside, ValueBuilder outside) {
  SmallVector<Value, 6> position = materialize(rewriter, indices);
  auto extract = [&](Rewriter &b) {
    return tensor::ExtractOp::create(b, source, position).getResult();
  };
  Value isInside;
  for (auto [dim, index] : llvm::enumerate(position)) {
    if (!mayBeOutside(dim))
      continue;
    // Read as unsigned, a negative index is past the end too.
    Value size = materialize(rewriter, getSize(rewriter, source, dim));
    Value fits =
        arith::CmpIOp::create(rewriter, arith::CmpIPredicate::ult, index, size).getResult();
    isInside = isInside ? arith::AndIOp::create(rewriter, isInside, fits).getResult() : fits;
  }
  Type element = source.getType().as<ShapedType>().getElementType();
  return isInside ? makeChoice(rewriter, element, isInside, extract, outside)->getResult()
                  : extract(rewriter);
}

/// dest[i] = source[i - low], or else what the region yields
static Operation *gatherPad(Rewriter &rewriter, tensor::PadOp pad) {
  IndexList low = joinMixed(pad->getContext(), pad.getStaticLow(), pad.getLow());
  Value init = makeEmpty(rewriter, getSizesAsTyped(rewriter, pad.getResult()),
                         pad.getResult().getType().as<TensorType>());
  return makeGeneric(rewriter, {}, init, [&](Rewriter &body) {
    IndexList indices = makeLoopIndices(body, init);
    IndexList inSource;
    for (auto [index, before] : llvm::zip_equal(indices, low))
      inSource.push_back(subIndex(body, index, before));
    auto isPadded = [&](size_t dim) { return pad.getStaticLow()[dim] || pad.getStaticHigh()[dim]; };
    return makeGuardedExtract(body, pad.getSource(), inSource, isPadded, [&](Rewriter &outside) {
      Block *region = pad.getRegion().front();
      Mapping mapping;
      mapping.mapAll(region->getArguments(), materialize(outside, indices));
      for (Operation *inner : *region)
        if (inner != region->back())
          outside.clone(inner, mapping);
      return mapping.lookup(region->back()->getOperand(0));
    });
  });
}

template <typename OpT> static Permutation getOuterOrder(OpT op, unsigned rank) {
  return op.getOuterDimsPerm().empty() ? Permutation::identity(rank)
                                       : *Permutation::get(op.getOuterDimsPerm());
}

/// dest[outer, inner] = source[outer * tile + inner]
static Operation *gatherPack(Rewriter &rewriter, linalg::PackOp pack) {
  Value source = pack.getSource();
  unsigned rank = source.getType().as<ShapedType>().getRank();
  IndexList tiles =
      joinMixed(rewriter.getContext(), pack.getStaticInnerTiles(), pack.getInnerTiles());
  auto isPadded = [&](size_t dim) {
    ArrayRef<int64_t> tiled = pack.getInnerDimsPos();
    ArrayRef<int64_t> packed = pack.getDest().getType().as<ShapedType>().getShape();
    const int64_t *place = llvm::find(tiled, int64_t(dim));
    if (place == tiled.end())
      return false;
    int64_t reach = multiplySizes(packed[getOuterOrder(pack, rank).inverse()[dim]],
                                  packed[rank + (place - tiled.begin())]);
    return isDynamic(reach) || reach != source.getType().as<ShapedType>().getShape()[dim];
  };
  return makeGeneric(rewriter, {}, pack.getDest(), [&](Rewriter &body) {
    IndexList indices = makeLoopIndices(body, pack.getDest());
    IndexList plain = getOuterOrder(pack, rank).inverse().apply(ArrayRef(indices).take_front(rank));
    for (auto [i, dim] : llvm::enumerate(pack.getInnerDimsPos()))
      plain[dim] = addIndex(body, mulIndex(body, plain[dim], tiles[i]), indices[rank + i]);
    if (Value padding = pack.getPaddingValue())
      return makeGuardedExtract(body, source, plain, isPadded, [&](Rewriter &) { return padding; });
    return tensor::ExtractOp::create(body, source, materialize(body, plain)).getResult();
  });
}

/// dest[i] = source[i floordiv tile, i mod tile]
static Operation *gatherUnPack(Rewriter &rewriter, linalg::UnPackOp unpack) {
  IndexList tiles =
      joinMixed(rewriter.getContext(), unpack.getStaticInnerTiles(), unpack.getInnerTiles());
  return makeGeneric(rewriter, {}, unpack.getDest(), [&](Rewriter &body) {
    IndexList outer = makeLoopIndices(body, unpack.getDest());
    IndexList inner;
    for (auto [dim, tile] : llvm::zip_equal(unpack.getInnerDimsPos(), tiles)) {
      FoldResult index = std::exchange(outer[dim], floorDivIndex(body, outer[dim], tile));
      inner.push_back(subIndex(body, index, mulIndex(body, outer[dim], tile)));
    }
    IndexList packed = getOuterOrder(unpack, outer.size()).apply(outer);
    packed.append(inner);
    return tensor::ExtractOp::create(body, unpack.getSource(), materialize(body, packed))
        .getResult();
  });
}

bool isGather(Operation *op) { return op->is<tensor::PadOp, linalg::PackOp, linalg::UnPackOp>(); }

Operation *makeGather(Rewriter &rewriter, Operation *op) {
  rewriter.startAt(op);
  if (auto pad = op->as<tensor::PadOp>())
    return gatherPad(rewriter, pad);
  if (auto pack = op->as<linalg::PackOp>())
    return gatherPack(rewriter, pack);
  return gatherUnPack(rewriter, op->as<linalg::UnPackOp>());
}

} // namespace opsmith
