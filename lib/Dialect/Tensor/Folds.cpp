#include "../Common/Folds.h"
#include "opsmith/Dialect/Tensor/Tensor.h"

namespace opsmith::tensor {

SizeSource getSizeSource(Value tensor, unsigned dim) {
  if (auto empty = tensor.getDefiningOp<EmptyOp>())
    return pickDynamicSize(tensor, dim, empty.getDynamicSizes());
  if (auto slice = tensor.getDefiningOp<ExtractSliceOp>())
    return pickDynamicSize(tensor, dim, slice.getSizes());
  // An op with a region may be a loop that yields another shape than it starts with, unless it
  // says that it writes the operand itself.
  AliasedOperand updated = getAliasedOperand(tensor);
  if (updated.aliasing == Aliasing::Update && (getDeclaredEffects(*updated.use) & effect::Write))
    return {{}, updated.use->get(), dim};
  return getViewSizeSource<CastOp, ExpandShapeOp>(tensor, dim);
}

bool DimOp::canonicalize(Rewriter &rewriter) { return simplifyDim(rewriter, *this, getSizeSource); }
bool CastOp::canonicalize(Rewriter &rewriter) { return simplifyCast(rewriter, *this); }

FoldResult ExpandShapeOp::fold(ArrayRef<Attribute>) { return foldReshape<CollapseShapeOp>(*this); }
FoldResult CollapseShapeOp::fold(ArrayRef<Attribute>) { return foldReshape<ExpandShapeOp>(*this); }

bool ExtractOp::canonicalize(Rewriter &rewriter) {
  return absorbCast<CastOp>(rewriter, getTensorUse());
}

// empty(4) : tensor<?>  =>  cast(empty() : tensor<4>)
bool EmptyOp::canonicalize(Rewriter &rewriter) {
  if (getDynamicSizes().empty())
    return false;
  auto type = getResult().getType().as<TensorType>();
  SmallVector<Value, 6> sizes = getDynamicSizes().toVector();
  Type precise = type.withShape(foldSizes(op->getContext(), type.getShape(), sizes));
  return precise != type &&
         replaceWithCast<CastOp>(rewriter, op, EmptyOp::create(rewriter, precise, sizes));
}

/// The type of `part`, a slice, once the constants among its dynamic sizes are static.
static Type getPartType(Value part, ValueRange dynamicSizes) {
  auto type = part.getType().as<TensorType>();
  SmallVector<Value, 6> sizes = dynamicSizes.toVector();
  return type.withShape(foldSizes(type.getContext(), type.getShape(), sizes));
}

bool ExtractSliceOp::canonicalize(Rewriter &rewriter) {
  Slice slice = Slice::of(*this);
  Value source = getSource();
  Type type = getResult().getType();
  // x[all of it]  =>  x
  if (source.getType() == type && coversAll<DimOp>(slice, source, getSizeSource))
    return replaceWithCast<CastOp>(rewriter, op, source, nullptr);
  // insert(x, y, s)[s]  =>  x
  auto insert = source.getDefiningOp<InsertSliceOp>();
  if (insert && insert.getSource().getType() == type && Slice::of(insert) == slice)
    return replaceWithCast<CastOp>(rewriter, op, insert.getSource(), nullptr);

  return makeSlicePrecise<CastOp>(slice, source) &&
         replaceWithCast<CastOp>(
             rewriter, op,
             slice.create<ExtractSliceOp>(rewriter, getPartType(getResult(), getSizes()), source));
}

/// Moves constants into the lists of an insertion, casting its source before `castPoint`.
template <typename InsertOp>
static bool makeInsertPrecise(Rewriter &rewriter, InsertOp insert, Operation *castPoint) {
  Slice slice = Slice::of(insert);
  if (!slice.foldConstants() ||
      !slice.fitsIn(insert.getDest().getType().template as<ShapedType>().getShape()))
    return false;
  Value source = insert.getSource();
  if (Type precise = getPartType(source, insert.getSizes()); precise != source.getType()) {
    Builder b = rewriter;
    b.setInsertionPoint(castPoint);
    source = CastOp::create(b, precise, source).getDest();
  }
  Operation *precise = slice.create<InsertOp>(rewriter, source, insert.getDest());
  precise->setExtraAttrs(insert->getExtraAttrs());
  rewriter.replaceOp(insert, precise);
  return true;
}

bool InsertSliceOp::canonicalize(Rewriter &rewriter) {
  Slice slice = Slice::of(*this);
  // insert(x, y, all of y)  =>  x
  if (getSource().getType() == getDest().getType() &&
      coversAll<DimOp>(slice, getDest(), getSizeSource))
    return replaceWithCast<CastOp>(rewriter, op, getSource(), nullptr);
  // insert(y[s], y, s)  =>  y
  auto extract = getSource().getDefiningOp<ExtractSliceOp>();
  if (extract && extract.getSource() == getDest() && Slice::of(extract) == slice)
    return replaceWithCast<CastOp>(rewriter, op, getDest(), nullptr);
  return makeInsertPrecise(rewriter, *this, op);
}

bool ParallelInsertSliceOp::canonicalize(Rewriter &rewriter) {
  return makeInsertPrecise(rewriter, *this, op->getParentOp());
}

// pad(x) by nothing  =>  x, unless it is marked `nofold`
FoldResult PadOp::fold(ArrayRef<Attribute>) {
  auto isZero = [&](ArrayRef<int64_t> statics, ValueRange values) {
    return areAll(joinMixed(op->getContext(), statics, values), 0);
  };
  bool addsNothing = isZero(getStaticLow(), getLow()) && isZero(getStaticHigh(), getHigh());
  return addsNothing && !getNofold() ? getSource() : Value();
}

} // namespace opsmith::tensor
