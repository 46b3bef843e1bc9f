#include "Staging.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/APFloat.h"

using namespace opsmith;

int64_t opsmith::getTripCountBound(FoldResult lower, FoldResult upper, FoldResult step) {
  Context &context =
      step.getValue() ? step.getValue().getType().getContext() : step.getConstant().getContext();
  std::optional<int64_t> span =
      getUpperBound(AffineExpr::dim(context, 1) - AffineExpr::dim(context, 0), {lower, upper});
  if (!span)
    return kDynamic;
  return ceilDiv(std::max<int64_t>(*span, 0),
                 std::max<int64_t>(getLowerBound(step).value_or(1), 1));
}

FoldResult opsmith::makeIterationNumber(Builder &b, FoldResult position, FoldResult lower,
                                        FoldResult step) {
  Context &context = b.getContext();
  AffineExpr distance = AffineExpr::dim(context, 0) - AffineExpr::dim(context, 1);
  return makeApply(b, distance.floorDiv(AffineExpr::symbol(context, 2)), {position, lower, step});
}

IndexList opsmith::getSizesAsTyped(Builder &b, Value shaped) {
  IndexList sizes;
  for (auto [dim, size] : llvm::enumerate(shaped.getType().as<ShapedType>().getShape()))
    sizes.push_back(isDynamic(size) ? materialize(b, getSize(b, shaped, dim))
                                    : getIndex(b.getContext(), size));
  return sizes;
}

SmallVector<int64_t, 6> opsmith::getSizeBounds(Value shaped) {
  SmallVector<int64_t, 6> bounds(shaped.getType().as<ShapedType>().getShape());
  for (auto [dim, size] : llvm::enumerate(bounds))
    if (std::optional<int64_t> most =
            isDynamic(size) ? getSizeUpperBound(shaped, dim) : std::nullopt)
      size = std::max<int64_t>(*most, 0);
  return bounds;
}

Slice opsmith::getCorner(Context &context, ArrayRef<FoldResult> position,
                         ArrayRef<FoldResult> sizes) {
  IndexList offsets(position);
  offsets.append(sizes.size(), getIndex(context, 0));
  IndexList allSizes(position.size(), getIndex(context, 1));
  llvm::append_range(allSizes, sizes);
  return Slice::get(context, offsets, allSizes);
}

Value opsmith::makeCorner(Builder &b, Value source, ArrayRef<FoldResult> position,
                          ArrayRef<FoldResult> sizes) {
  auto whole = source.getType().as<ShapedType>();
  SmallVector<int64_t, 6> shape = splitMixed(sizes).statics;
  if (whole.hasStaticShape() && whole.getShape() == ArrayRef(shape))
    return source;

  Value part = makeSlice(b, source, getCorner(b.getContext(), position, sizes));
  if (auto view = part.getType().as<MemRefType>()) {
    StridedLayout layout = *view.getStridedLayout();
    layout.strides.erase(layout.strides.begin(), layout.strides.begin() + position.size());
    part.setType(MemRefType::get(shape, view.getElementType(), layout, view.getMemorySpace()));
  } else {
    part.setType(whole.withShape(shape));
  }
  return part;
}

bool opsmith::isElementValue(Attribute number, Type element) {
  auto complex = element.as<ComplexType>();
  if (!complex)
    return getAttrType(number) == element &&
           (number.is<IntegerAttr>() || number.is<FloatAttr>() || number.is<DenseElementsAttr>());
  auto parts = number.as<ArrayAttr>();
  return parts && parts.getElements().size() == 2 &&
         llvm::all_of(parts.getElements(), [&](Attribute part) {
           return isElementValue(part, complex.getElementType());
         });
}

/// The little-endian bytes of a complex number's parts.
static std::string getComplexBytes(ArrayAttr parts) {
  std::string bytes;
  for (Attribute part : parts.getElements()) {
    APInt bits = part.is<FloatAttr>() ? part.as<FloatAttr>().getValue().bitcastToAPInt()
                                      : part.as<IntegerAttr>().getValue();
    bits = bits.zext(8 * DenseElementsAttr::getElementBytes(getAttrType(part)));
    for (unsigned bit = 0; bit < bits.getBitWidth(); bit += 8)
      bytes += static_cast<char>(bits.extractBitsAsZExtValue(8, bit));
  }
  return bytes;
}

Value opsmith::makeElementConstant(Builder &b, Type element, Attribute number) {
  auto constant = [&](Attribute value) { return arith::ConstantOp::create(b, value).getResult(); };
  std::string zeros(DenseElementsAttr::getElementBytes(element.getElementTypeOrSelf()), '\0');
  if (auto vector = element.as<VectorType>())
    return constant(number ? number : DenseElementsAttr::get(vector, zeros));
  if (element.is<ComplexType>()) {
    std::string bytes = number ? getComplexBytes(number.as<ArrayAttr>()) : zeros;
    Value holder = constant(DenseElementsAttr::get(TensorType::get({}, element), bytes));
    return tensor::ExtractOp::create(b, holder, {}).getResult();
  }
  if (!number)
    number = DenseElementsAttr::get(TensorType::get({}, element), zeros).getElement(0);
  if (!element.is<IntegerType>() || element.isSignlessInteger())
    return constant(number);
  Type signless = IntegerType::get(b.getContext(), element.getBitWidth());
  Value bits = constant(IntegerAttr::get(signless, number.as<IntegerAttr>().getValue()));
  return UnrealizedConversionCastOp::create(b, element, bits)->getResult();
}

bool opsmith::isElementConstant(Value value) {
  Operation *op = value.getDefiningOp();
  bool unwraps =
      op && op->is<tensor::ExtractOp, UnrealizedConversionCastOp>() && op->getNumOperands() == 1;
  return static_cast<bool>(getConstant(unwraps ? op->getOperand(0) : value));
}

Value opsmith::makeEmpty(Builder &b, ArrayRef<FoldResult> sizes, TensorType like) {
  SplitList shape = splitMixed(sizes);
  return tensor::EmptyOp::create(b, like.withShape(shape.statics), shape.values).getResult();
}

Value opsmith::makeTranspose(Builder &b, Value input, const Permutation &permutation, Value init) {
  if (!init)
    init = makeEmpty(b, permutation.apply(getSizesAsTyped(b, input)),
                     input.getType().as<TensorType>());
  return linalg::TransposeOp::create(b, input, init, permutation.getIndices())->getResult();
}

void opsmith::replaceAndClean(Rewriter &rewriter, Operation *op, Value value,
                              Operation *successor) {
  SmallVector<Operation *, 8> producers;
  for (Value operand : op->getOperands())
    producers.push_back(operand.getDefiningOp());
  rewriter.replaceOp(op, value, successor);
  for (Operation *producer : producers)
    if (producer && !producer->isErased())
      rewriter.eraseIfDead(producer);
}

Branches opsmith::makeIf(Builder &b, Value condition, ArrayRef<Type> resultTypes) {
  auto op = scf::IfOp::create(b, resultTypes, condition);
  return {op, op.getThenRegion().front(), op.getElseRegion().append(Block::create(b.getContext()))};
}
