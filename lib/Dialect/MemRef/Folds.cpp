#include "../Common/Folds.h"
#include "opsmith/Dialect/MemRef/MemRef.h"

namespace opsmith::memref {

static MemRefType getType(Value memref) { return memref.getType().as<MemRefType>(); }

static Permutation getOrder(TransposeOp transpose) {
  return *transpose.getPermutation().asPermutation();
}

SizeSource getSizeSource(Value memref, unsigned dim) {
  if (auto alloc = memref.getDefiningOp<AllocOp>())
    return pickDynamicSize(memref, dim, alloc.getDynamicSizes());
  if (auto alloca = memref.getDefiningOp<AllocaOp>())
    return pickDynamicSize(memref, dim, alloca.getDynamicSizes());
  if (auto subview = memref.getDefiningOp<SubViewOp>())
    return pickDynamicSize(memref, dim, subview.getSizes());
  if (auto view = memref.getDefiningOp<ViewOp>())
    return pickDynamicSize(memref, dim, view.getSizes());
  if (auto cast = memref.getDefiningOp<ReinterpretCastOp>())
    return {Slice::of(cast).sizes[dim]};
  if (auto transpose = memref.getDefiningOp<TransposeOp>())
    return {{}, transpose.getSource(), static_cast<unsigned>(getOrder(transpose)[dim])};
  return getViewSizeSource<CastOp, ExpandShapeOp>(memref, dim);
}

bool DimOp::canonicalize(Rewriter &rewriter) { return simplifyDim(rewriter, *this, getSizeSource); }
bool CastOp::canonicalize(Rewriter &rewriter) { return simplifyCast(rewriter, *this); }

FoldResult ExpandShapeOp::fold(ArrayRef<Attribute>) { return foldReshape<CollapseShapeOp>(*this); }
FoldResult CollapseShapeOp::fold(ArrayRef<Attribute>) { return foldReshape<ExpandShapeOp>(*this); }

/// transpose(x, p)[indices]  =>  x[indices permuted by the inverse of p]
template <typename AccessOp> static bool absorbTranspose(Rewriter &rewriter, AccessOp access) {
  auto transpose = TransposeOp::from(access.getMemref().getDefiningOp());
  if (!transpose)
    return false;
  SmallVector<Value, 6> indices = getOrder(transpose).inverse().apply(access.getIndices());
  for (auto [use, index] : llvm::zip_equal(access->getUses().take_back(indices.size()), indices))
    rewriter.setOperand(use, index);
  rewriter.setOperand(access.getMemrefUse(), transpose.getSource());
  rewriter.eraseIfDead(transpose);
  return true;
}

bool LoadOp::canonicalize(Rewriter &rewriter) {
  return absorbCast<CastOp>(rewriter, getMemrefUse()) || absorbTranspose(rewriter, *this);
}
bool StoreOp::canonicalize(Rewriter &rewriter) {
  return absorbCast<CastOp>(rewriter, getMemrefUse()) || absorbTranspose(rewriter, *this);
}
bool DeallocOp::canonicalize(Rewriter &rewriter) {
  return absorbCast<CastOp>(rewriter, getMemrefUse());
}

bool CopyOp::canonicalize(Rewriter &rewriter) {
  // copy(x, x)  =>  nothing
  if (getSource() == getTarget()) {
    rewriter.eraseOp(op);
    return true;
  }
  // The casts may be all that hides a mismatch, in code that never runs.
  MemRefType source = getType(skipCast<CastOp>(getSource()));
  MemRefType target = getType(skipCast<CastOp>(getTarget()));
  auto canMatch = [](int64_t a, int64_t b) { return a == b || isDynamic(a) || isDynamic(b); };
  return source && target && llvm::equal(source.getShape(), target.getShape(), canMatch) &&
         (absorbCast<CastOp>(rewriter, getSourceUse()) ||
          absorbCast<CastOp>(rewriter, getTargetUse()));
}

/// alloc(4) : memref<?>  =>  cast(alloc() : memref<4>)
template <typename AllocLike> static bool makeAllocPrecise(Rewriter &rewriter, AllocLike alloc) {
  MemRefType type = getType(alloc.getMemref());
  if (alloc.getDynamicSizes().empty() || type.getLayout())
    return false;
  SmallVector<Value, 6> sizes = alloc.getDynamicSizes().toVector();
  Type precise = type.withShape(foldSizes(alloc->getContext(), type.getShape(), sizes));
  return precise != type && replaceWithCast<CastOp>(rewriter, alloc,
                                                    AllocLike::create(rewriter, precise, sizes, {},
                                                                      alloc.getAlignmentAttr()));
}

bool AllocOp::canonicalize(Rewriter &rewriter) { return makeAllocPrecise(rewriter, *this); }
bool AllocaOp::canonicalize(Rewriter &rewriter) { return makeAllocPrecise(rewriter, *this); }

MemRefType getSubViewType(Value source, const Slice &slice) {
  MemRefType type = getType(source);
  StridedLayout layout = type.getStridedLayout()->sliced(splitMixed(slice.offsets).statics,
                                                         splitMixed(slice.strides).statics);
  return MemRefType::get(splitMixed(slice.sizes).statics, type.getElementType(),
                         StridedLayoutAttr::get(type.getContext(), layout), type.getMemorySpace());
}

/// Drops from `type` the dimensions that `reduced` leaves out of `whole`.
static MemRefType reduceLike(MemRefType type, MemRefType whole, MemRefType reduced) {
  if (reduced.getRank() == whole.getRank())
    return type;
  StridedLayout all = *type.getStridedLayout();
  StridedLayout before = *whole.getStridedLayout();
  StridedLayout after = *reduced.getStridedLayout();
  SmallVector<int64_t, 6> shape;
  StridedLayout layout = {{}, all.offset};
  for (unsigned dim = 0; dim < whole.getRank() && shape.size() < reduced.getRank(); ++dim)
    if (whole.getShape()[dim] == reduced.getShape()[shape.size()] &&
        before.strides[dim] == after.strides[shape.size()]) {
      shape.push_back(type.getShape()[dim]);
      layout.strides.push_back(all.strides[dim]);
    }
  return MemRefType::get(shape, type.getElementType(),
                         StridedLayoutAttr::get(type.getContext(), layout), type.getMemorySpace());
}

bool SubViewOp::canonicalize(Rewriter &rewriter) {
  Slice slice = Slice::of(*this);
  Value source = getSource();
  MemRefType type = getType(getResult());
  // x[all of it]  =>  x
  if (coversAll<DimOp>(slice, source, getSizeSource) && isAsPrecise(source.getType(), type))
    return replaceWithCast<CastOp>(rewriter, op, source, nullptr);

  if (!makeSlicePrecise<CastOp>(slice, source))
    return false;
  MemRefType precise = reduceLike(getSubViewType(source, slice),
                                  getSubViewType(getSource(), Slice::of(*this)), type);
  return isAsPrecise(precise, type) &&
         replaceWithCast<CastOp>(rewriter, op, slice.create<SubViewOp>(rewriter, precise, source));
}

bool TransposeOp::canonicalize(Rewriter &rewriter) {
  Permutation order = getOrder(*this);
  // transpose(cast(x))  =>  cast(transpose(x))
  Value source = skipCast<CastOp>(getSource());
  // transpose(transpose(x, p), q)  =>  transpose(x, p then q)
  if (auto inner = source.getDefiningOp<TransposeOp>()) {
    order = getOrder(inner).then(order);
    source = inner.getSource();
  }
  // transpose(x, identity)  =>  x
  if (order.isIdentity())
    return replaceWithCast<CastOp>(rewriter, op, source, nullptr);
  return source != getSource() &&
         replaceWithCast<CastOp>(
             rewriter, op,
             TransposeOp::create(rewriter, source,
                                 AffineMap::getPermutation(op->getContext(), order)));
}

} // namespace opsmith::memref
