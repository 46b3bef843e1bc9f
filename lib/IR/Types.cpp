#include "opsmith/IR/Types.h"

#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Attributes.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/Twine.h"

using namespace opsmith;

unsigned Type::getBitWidth() const {
  if (auto integer = as<IntegerType>())
    return integer.getWidth();
  if (auto real = as<FloatType>())
    return real.getWidth();
  return isIndex() ? 64 : 0;
}

IntegerType IntegerType::get(Context &context, unsigned width, Signedness signedness) {
  return intern<IntegerType>(context, {width, static_cast<int64_t>(signedness)});
}

IndexType IndexType::get(Context &context) { return intern<IndexType>(context); }

NoneType NoneType::get(Context &context) { return intern<NoneType>(context); }

FloatType FloatType::get(Context &context, StringRef name) {
  struct Format {
    StringRef name;
    unsigned width;
    APFloat::Semantics semantics;
  };
  static constexpr Format formats[] = {
      {"f32", 32, APFloat::S_IEEEsingle},
      {"f16", 16, APFloat::S_IEEEhalf},
      {"f64", 64, APFloat::S_IEEEdouble},
      {"bf16", 16, APFloat::S_BFloat},
      {"tf32", 19, APFloat::S_FloatTF32},
      {"f80", 80, APFloat::S_x87DoubleExtended},
      {"f128", 128, APFloat::S_IEEEquad},
      {"f8E5M2", 8, APFloat::S_Float8E5M2},
      {"f8E5M2FNUZ", 8, APFloat::S_Float8E5M2FNUZ},
      {"f8E4M3", 8, APFloat::S_Float8E4M3},
      {"f8E4M3FN", 8, APFloat::S_Float8E4M3FN},
      {"f8E4M3FNUZ", 8, APFloat::S_Float8E4M3FNUZ},
      {"f8E4M3B11FNUZ", 8, APFloat::S_Float8E4M3B11FNUZ},
      {"f8E3M4", 8, APFloat::S_Float8E3M4},
      {"f8E8M0FNU", 8, APFloat::S_Float8E8M0FNU},
      {"f6E2M3FN", 6, APFloat::S_Float6E2M3FN},
      {"f6E3M2FN", 6, APFloat::S_Float6E3M2FN},
      {"f4E2M1FN", 4, APFloat::S_Float4E2M1FN},
  };
  for (const Format &format : formats)
    if (format.name == name)
      return intern<FloatType>(context, {format.width, format.semantics}, {}, name);
  return {};
}

FloatType FloatType::get(Context &context, unsigned width) {
  return get(context, ("f" + Twine(width)).str());
}

const llvm::fltSemantics &FloatType::getSemantics() const {
  return APFloat::EnumToSemantics(static_cast<APFloat::Semantics>(getInts()[1]));
}

ComplexType ComplexType::get(Type element) {
  return intern<ComplexType>(element.getContext(), {}, {element});
}

TupleType TupleType::get(Context &context, ArrayRef<Type> types) {
  return intern<TupleType>(context, {}, asAttributes(types));
}

FunctionType FunctionType::get(Context &context, ArrayRef<Type> inputs, ArrayRef<Type> results) {
  SmallVector<Attribute, 8> types(inputs);
  llvm::append_range(types, results);
  return intern<FunctionType>(context, {std::ssize(inputs)}, types);
}

ShapedType ShapedType::withElementType(Type element) const {
  SmallVector<Attribute, 3> children(getChildren());
  children[0] = element;
  return get(getContext(), {getKind(), getInts(), children, getBytes()}).as<ShapedType>();
}

ShapedType ShapedType::withShape(ArrayRef<int64_t> shape) const {
  if (is<VectorType>())
    return VectorType::get(shape, getElementType());
  if (is<UnrankedTensorType>())
    return TensorType::get(shape, getElementType());
  if (auto tensor = as<TensorType>())
    return TensorType::get(shape, getElementType(), tensor.getEncoding());
  // Ranked and unranked memrefs both keep the memory space second.
  return MemRefType::get(shape, getElementType(), Attribute(), getChildren()[1]);
}

VectorType VectorType::get(ArrayRef<int64_t> shape, Type element, ArrayRef<bool> scalable) {
  std::string flags;
  if (llvm::is_contained(scalable, true))
    flags.assign(scalable.begin(), scalable.end());
  return intern<VectorType>(element.getContext(), shape, {element}, flags);
}

TensorType TensorType::get(ArrayRef<int64_t> shape, Type element, Attribute encoding) {
  return intern<TensorType>(element.getContext(), shape, {element, encoding});
}

UnrankedTensorType UnrankedTensorType::get(Type element) {
  return intern<UnrankedTensorType>(element.getContext(), {}, {element});
}

static Attribute dropDefaultSpace(Attribute memorySpace) {
  auto number = memorySpace.as<IntegerAttr>();
  return number && number.getInt() == 0 ? Attribute() : memorySpace;
}

MemRefType MemRefType::get(ArrayRef<int64_t> shape, Type element, Attribute layout,
                           Attribute memorySpace) {
  if (auto map = layout.as<AffineMap>(); map && map.isIdentity() && map.getNumSymbols() == 0)
    layout = {};
  return intern<MemRefType>(element.getContext(), shape,
                            {element, dropDefaultSpace(memorySpace), layout});
}

MemRefType MemRefType::get(ArrayRef<int64_t> shape, Type element, const StridedLayout &layout,
                           Attribute memorySpace) {
  return get(shape, element, StridedLayoutAttr::get(element.getContext(), layout), memorySpace);
}

/// Adds `factor * expr` to a layout. Fails if the expression divides or takes a remainder.
static bool addToLayout(AffineExpr expr, int64_t factor, StridedLayout &layout) {
  switch (expr.getAffineKind()) {
  case AffineKind::Add:
    return addToLayout(expr.getLhs(), factor, layout) && addToLayout(expr.getRhs(), factor, layout);
  case AffineKind::Mul: {
    // A product keeps its symbolic side on the right.
    int64_t scale = expr.getRhs().asConstant().value_or(kDynamic);
    return addToLayout(expr.getLhs(), multiplySizes(factor, scale), layout);
  }
  case AffineKind::Dim:
    layout.strides[expr.getNumber()] = addSizes(layout.strides[expr.getNumber()], factor);
    return true;
  case AffineKind::Constant:
    layout.offset = addSizes(layout.offset, multiplySizes(factor, expr.getNumber()));
    return true;
  case AffineKind::Symbol:
    layout.offset = kDynamic;
    return true;
  default:
    return false;
  }
}

std::optional<StridedLayout> MemRefType::getStridedLayout() const {
  if (auto strided = getLayout().as<StridedLayoutAttr>())
    return StridedLayout{SmallVector<int64_t, 6>(strided.getStrides()), strided.getOffset()};
  auto map = getLayout().as<AffineMap>();
  if (!getLayout() || (map && map.isIdentity()))
    return StridedLayout::contiguous(getShape());
  StridedLayout layout{SmallVector<int64_t, 6>(getRank(), 0)};
  if (!map || map.getNumResults() != 1 || map.getNumDims() != getRank() ||
      !addToLayout(map.getResults()[0], 1, layout))
    return std::nullopt;
  return layout;
}

UnrankedMemRefType UnrankedMemRefType::get(Type element, Attribute memorySpace) {
  return intern<UnrankedMemRefType>(element.getContext(), {},
                                    {element, dropDefaultSpace(memorySpace)});
}

OpaqueType OpaqueType::get(Context &context, StringRef text) {
  return intern<OpaqueType>(context, {}, {}, text);
}

bool opsmith::areEquivalent(Type lhs, Type rhs) {
  if (lhs == rhs)
    return true;
  auto left = lhs.as<MemRefType>();
  auto right = rhs.as<MemRefType>();
  if (!left || !right || left.getShape() != right.getShape() ||
      left.getElementType() != right.getElementType() ||
      left.getMemorySpace() != right.getMemorySpace())
    return false;
  std::optional<StridedLayout> layout = left.getStridedLayout();
  return layout && layout == right.getStridedLayout();
}
