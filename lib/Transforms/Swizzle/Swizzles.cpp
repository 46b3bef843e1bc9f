#include "opsmith/Transforms/Swizzles.h"

#include "ViewChain.h"
#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Affine/Composer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/RowMajor.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith {

std::optional<Swizzle> readSwizzle(Attribute attr) {
  if (auto shuffle = attr.as<iree_codegen::XORShuffleAttr>())
    return Swizzle::xorShuffle(shuffle.getRowWidth(), shuffle.getAccessWidth(),
                               shuffle.getRowStride(), shuffle.getPerPhase());
  if (auto rotation = attr.as<iree_codegen::RotateRowsAttr>())
    return Swizzle::rotateRows(rotation.getRowWidth(), rotation.getAccessWidth());
  return std::nullopt;
}

Attribute getSwizzleAttr(Context &context, const Swizzle &swizzle) {
  if (swizzle.kind == Swizzle::Kind::RotateRows)
    return iree_codegen::RotateRowsAttr::get(context, swizzle.rowWidth, swizzle.accessWidth);
  if (swizzle == Swizzle::xorShuffle(swizzle.rowWidth, swizzle.accessWidth))
    return iree_codegen::XORShuffleAttr::get(context, swizzle.rowWidth, swizzle.accessWidth);
  return iree_codegen::XORShuffleAttr::get(context, swizzle.rowWidth, swizzle.accessWidth,
                                           swizzle.rowStride, swizzle.perPhase);
}

Value makeSwizzledView(Builder &b, Value flat, const Swizzle &swizzle, ArrayRef<int64_t> shape) {
  Context &context = b.getContext();
  Value hinted =
      iree_codegen::SwizzleHintOp::create(b, flat, getSwizzleAttr(context, swizzle)).getResult();
  auto storage = flat.getType().as<ShapedType>();
  ShapedType type = storage.withShape(shape);
  bool isTensor = type.is<TensorType>();
  if (type.getNumElements() != storage.getNumElements()) {
    if (!isTensor)
      return makeRowMajorView(b, hinted, type, getIndices(context, shape));
    hinted =
        makeSlice(b, hinted, Slice::get(context, {}, getIndex(context, type.getNumElements())));
  }
  if (shape.size() == 1)
    return hinted;
  if (shape.empty())
    return isTensor ? tensor::CollapseShapeOp::create(b, type, hinted, {}).getResult()
                    : memref::CollapseShapeOp::create(b, type, hinted, {}).getResult();
  Attribute group =
      codec::makeIntArray(context, llvm::to_vector(llvm::seq<int64_t>(shape.size())), 64);
  return isTensor ? tensor::ExpandShapeOp::create(b, type, hinted, group, {}, shape).getResult()
                  : memref::ExpandShapeOp::create(b, type, hinted, group, {}, shape).getResult();
}

Value makeSwizzled(Builder &b, ShapedType type, const Swizzle &swizzle,
                   function_ref<Value(ShapedType)> allocate) {
  int64_t count = type.getNumElements();
  if (count < swizzle.rowWidth)
    return allocate(type);
  int64_t rounded = multiplySizes(ceilDiv(count, swizzle.rowWidth), swizzle.rowWidth);
  if (isDynamic(rounded))
    return allocate(type);
  return makeSwizzledView(b, allocate(type.withShape({rounded})), swizzle, type.getShape());
}

Operation *findHintedEmpty(Value tensor) {
  Operation *hint = nullptr;
  Value source = skipViews(tensor, [&](Operation *op) {
    hint = op->is<iree_codegen::SwizzleHintOp>() ? op : hint;
    return op->is<iree_codegen::SwizzleHintOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp,
                  tensor::CastOp, tensor::ExtractSliceOp>();
  });
  return source.getDefiningOp<tensor::EmptyOp>() ? hint : nullptr;
}

/// The terms of `offset` that are no multiples of `period`. The others pass through a swizzle
/// unchanged, so unrolled accesses that differ only in those share the rest of their arithmetic.
static FoldResult dropMultiples(Builder &b, FoldResult offset, int64_t period) {
  affine::Composer composer(b.getContext());
  std::optional<LinearForm> form = LinearForm::get(composer.getExpr(offset));
  if (!form || isDynamic(period))
    return offset;
  llvm::erase_if(form->terms,
                 [&](LinearForm::Term term) { return term.coefficient % period == 0; });
  form->constant = floorMod(form->constant, period);
  return composer.getForm(affine::ApplyOp::info, form->toExpr(b.getContext())).create(b);
}

/// Where chunks and phases are bit fields of the offset: offset ^ (offset >> shift & mask).
static Value makeBitShuffle(Builder &b, const Swizzle &swizzle, Value offset) {
  int64_t shift = llvm::Log2_64(swizzle.getPhaseLength() / swizzle.accessWidth);
  Value shifted = arith::ShRSIOp::create(b, offset, makeIndexConstant(b, shift)).getResult();
  Value mask = makeIndexConstant(b, swizzle.rowWidth - swizzle.accessWidth);
  Value phase = arith::AndIOp::create(b, shifted, mask).getResult();
  return arith::XOrIOp::create(b, offset, phase).getResult();
}

static FoldResult moveChunk(Builder &b, const Swizzle &swizzle, FoldResult offset) {
  if (std::optional<int64_t> number = getConstantInt(offset); number >= 0)
    return getIndex(b.getContext(), swizzle.apply(*number));
  bool isXor = swizzle.kind == Swizzle::Kind::XorShuffle;
  if (isXor && swizzle.getPhaseLength() > 0 && llvm::isPowerOf2_64(swizzle.getPhaseLength()))
    return makeBitShuffle(b, swizzle, materialize(b, offset));

  AffineExpr o = AffineExpr::symbol(b.getContext(), 0);
  AffineExpr phase = o.floorDiv(swizzle.rowStride).floorDiv(swizzle.perPhase);
  int64_t width = swizzle.accessWidth;
  if (!isXor)
    return makeApply(b, o - o % swizzle.rowWidth + (o + phase * width) % swizzle.rowWidth, offset);
  SmallVector<Value, 6> parts =
      materialize(b, {makeApply(b, o.floorDiv(width), offset),
                      makeApply(b, phase % swizzle.getNumChunks(), offset)});
  Value chunk = arith::XOrIOp::create(b, parts[0], parts[1]).getResult();
  return makeApply(b, AffineExpr::symbol(b.getContext(), 1) * width + o % width, {offset, chunk});
}

FoldResult makeSwizzledOffset(Builder &b, const Swizzle &swizzle, FoldResult offset) {
  if (swizzle.getNumChunks() == 1)
    return offset;
  FoldResult rest = dropMultiples(b, offset, swizzle.getPeriod());
  FoldResult multiples = subIndex(b, offset, rest);
  return addIndex(b, multiples, moveChunk(b, swizzle, rest));
}

void remarkDroppedSwizzle(Location location, const Refusal &why) {
  PendingDiagnostic remark = emitRemark(why.op->getContext(), location);
  remark << "this swizzle is not applied: " << why.reason;
  if (why.op->getLocation() != location)
    remark.note(why.op->getLocation()) << "because of this op";
}

} // namespace opsmith
