#include "opsmith/Transforms/StridedView.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"

namespace opsmith {

FoldResult StridedView::locate(Builder &b, ArrayRef<FoldResult> indices) const {
  FoldResult position = offset;
  for (auto [at, stride] : llvm::zip_equal(indices, strides))
    position = addIndex(b, position, mulIndex(b, at, stride));
  return position;
}

FoldResult StridedView::locate(Builder &b, ValueRange indices) const {
  return locate(b, IndexList(indices.begin(), indices.end()));
}

void StridedView::refine(MemRefType type) {
  auto refineList = [&](IndexList &list, ArrayRef<int64_t> known) {
    for (auto [entry, constant] : llvm::zip_equal(list, known))
      entry = isDynamic(constant) ? entry : getIndex(type.getContext(), constant);
  };
  refineList(sizes, type.getShape());
  refineList(strides, type.getStridedLayout()->strides);
}

static StridedView slice(Builder &b, memref::SubViewOp op, const StridedView &source) {
  Slice slice = Slice::of(op);
  StridedView view{source.base, source.locate(b, slice.offsets), {}, {}};
  // Which dimensions of size 1 are dropped makes no difference, as their index is 0.
  ArrayRef<int64_t> kept = op.getResult().getType().as<MemRefType>().getShape();
  for (auto [dim, size] : llvm::enumerate(op.getStaticSizes()))
    if (view.sizes.size() != kept.size() && size == kept[view.sizes.size()]) {
      view.sizes.push_back(slice.sizes[dim]);
      view.strides.push_back(mulIndex(b, source.strides[dim], slice.strides[dim]));
    }
  return view;
}

static StridedView expand(Builder &b, memref::ExpandShapeOp op, const StridedView &source) {
  IndexList sizes = joinMixed(b.getContext(), op.getStaticOutputShape(), op.getOutputShape());
  IndexList strides(sizes.size(), getIndex(b.getContext(), 1));
  for (auto [group, inner] : llvm::zip_equal(op.getReassociation(), source.strides)) {
    FoldResult stride = inner;
    for (int64_t dim : llvm::reverse(codec::readInts(group)))
      strides[dim] = std::exchange(stride, mulIndex(b, stride, sizes[dim]));
  }
  return {source.base, source.offset, sizes, strides};
}

static StridedView collapse(Builder &b, memref::CollapseShapeOp op, const StridedView &source) {
  StridedView view{source.base, source.offset, {}, {}};
  FoldResult one = getIndex(b.getContext(), 1);
  for (Attribute group : op.getReassociation()) {
    FoldResult size = one, stride;
    // The stride is that of the last dimension with more than one element.
    for (int64_t dim : codec::readInts(group)) {
      size = mulIndex(b, size, source.sizes[dim]);
      std::optional<int64_t> known = getConstantInt(source.sizes[dim]);
      if (!stride || known > 1)
        stride = source.strides[dim];
      else if (!known) {
        Value counts = isBelow(b, one, source.sizes[dim]);
        SmallVector<Value, 6> choices = materialize(b, {source.strides[dim], stride});
        stride = arith::SelectOp::create(b, counts, choices[0], choices[1]).getResult();
      }
    }
    view.sizes.push_back(size);
    view.strides.push_back(stride);
  }
  return view;
}

bool isStridedViewOp(Operation *op) {
  if (op->is<iree_codegen::SwizzleHintOp>())
    return op->getResult().getType().is<MemRefType>();
  return op->is<memref::CastOp, memref::SubViewOp, memref::TransposeOp, memref::ExpandShapeOp,
                memref::CollapseShapeOp, memref::ReinterpretCastOp>();
}

StridedView applyViewOp(Builder &b, Operation *op, const StridedView &source) {
  if (auto subview = op->as<memref::SubViewOp>())
    return slice(b, subview, source);
  if (auto transpose = op->as<memref::TransposeOp>()) {
    Permutation order = *transpose.getPermutation().asPermutation();
    return {source.base, source.offset, order.apply(source.sizes), order.apply(source.strides)};
  }
  if (auto expansion = op->as<memref::ExpandShapeOp>())
    return expand(b, expansion, source);
  if (auto collapsing = op->as<memref::CollapseShapeOp>())
    return collapse(b, collapsing, source);
  if (auto cast = op->as<memref::ReinterpretCastOp>()) {
    Slice layout = Slice::of(cast);
    return {source.base, layout.offsets[0], layout.sizes, layout.strides};
  }
  return source;
}

} // namespace opsmith
