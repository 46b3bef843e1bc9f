/// The rule language's functions of types, shapes and layouts.

#include "opsmith/Verify/Functions.h"

using namespace opsmith;

using Ints = ArrayRef<int64_t>;

ArrayRef<Type> fn::typesOf(Eval &e, ValueRange values) {
  MutableArrayRef<Type> types = e.allocate<Type>(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    types[i] = typeOf(e, values[i]);
  return types;
}

bool fn::haveSameType(ArrayRef<ValueRange> groups, Type first) {
  for (ValueRange group : groups) {
    for (Value value : group) {
      if (first && value.getType() != first)
        return false;
      first = value.getType();
    }
  }
  return true;
}

Type fn::typeOfAttr(Eval &e, Attribute attr) { return as<Type>(e, getAttrType(attr)); }

Type fn::integerType(Eval &e, int64_t width) {
  if (width < 0 || width > IntegerType::kMaxWidth)
    return e.undefined<Type>();
  return IntegerType::get(e.getContext(), width);
}

Type fn::floatType(Eval &e, StringRef name) {
  return as<Type>(e, FloatType::get(e.getContext(), name));
}

int64_t fn::bitWidth(Eval &e, Type type) {
  bool isNumber = type.is<IntegerType>() || type.is<FloatType>() || type.isIndex();
  return isNumber ? type.getBitWidth() : e.undefined<int64_t>();
}

ArrayRef<Type> fn::inputTypes(Eval &e, Type function) {
  auto type = as<FunctionType>(e, function);
  return type ? type.getInputs() : ArrayRef<Type>();
}

ArrayRef<Type> fn::resultTypes(Eval &e, Type function) {
  auto type = as<FunctionType>(e, function);
  return type ? type.getResults() : ArrayRef<Type>();
}

bool fn::equivalent(Eval &, ArrayRef<Type> a, ArrayRef<Type> b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), areEquivalent);
}

Ints fn::shape(Eval &e, Type type) {
  auto shaped = type.as<ShapedType>();
  return shaped && shaped.hasRank() ? shaped.getShape() : e.undefined<Ints>();
}

Type fn::withElementType(Eval &e, Type type, Type element) {
  if (!type || !element)
    return e.undefined<Type>();
  return type.is<ShapedType>() ? type.as<ShapedType>().withElementType(element) : element;
}

/// Whether a tensor or memref can have these sizes.
static bool areSizes(Ints sizes) {
  return llvm::all_of(sizes, [](int64_t size) { return size >= 0 || isDynamic(size); });
}

Type fn::withShape(Eval &e, Type type, Ints sizes) {
  if (auto vector = type.as<VectorType>())
    return vectorType(e, sizes, {}, vector.getElementType());
  if (!type.is<ShapedType>() || !areSizes(sizes))
    return e.undefined<Type>();
  return type.as<ShapedType>().withShape(sizes);
}

ArrayRef<bool> fn::scalableDims(Eval &e, Type type) {
  MutableArrayRef<bool> flags = e.allocate<bool>(shape(e, type).size());
  for (size_t dim = 0; dim < flags.size(); ++dim)
    flags[dim] = type.is<VectorType>() && type.as<VectorType>().isScalable(dim);
  return flags;
}

Type fn::vectorType(Eval &e, Ints sizes, ArrayRef<bool> scalable, Type element) {
  if (!element || (!scalable.empty() && scalable.size() != sizes.size()) ||
      llvm::any_of(sizes, [](int64_t size) { return size <= 0; }))
    return e.undefined<Type>();
  return VectorType::get(sizes, element, scalable);
}

Attribute fn::encoding(Eval &, Type type) {
  return type.is<TensorType>() ? type.as<TensorType>().getEncoding() : Attribute();
}

static std::optional<StridedLayout> findLayout(Type type) {
  return type.is<MemRefType>() ? type.as<MemRefType>().getStridedLayout() : std::nullopt;
}

bool fn::isStrided(Eval &e, Type type) {
  return type.is<MemRefType>() && (!layout(e, type).is<AffineMap>() || findLayout(type));
}

Ints fn::strides(Eval &e, Type type) {
  std::optional<StridedLayout> found = findLayout(type);
  return found ? copyOf<int64_t>(e, found->strides) : e.undefined<Ints>();
}

int64_t fn::offset(Eval &e, Type type) {
  std::optional<StridedLayout> found = findLayout(type);
  return found ? found->offset : e.undefined<int64_t>();
}

Attribute fn::layout(Eval &e, Type type) {
  auto memref = as<MemRefType>(e, type);
  return memref ? memref.getLayout() : Attribute();
}

Attribute fn::memorySpace(Eval &e, Type type) {
  if (auto unranked = type.as<UnrankedMemRefType>())
    return unranked.getMemorySpace();
  auto memref = as<MemRefType>(e, type);
  return memref ? memref.getMemorySpace() : Attribute();
}

Type fn::stridedView(Eval &e, Type type, Ints sizes, Ints strides, int64_t offset) {
  auto memref = type.as<MemRefType>();
  if (!memref || !areSizes(sizes) || sizes.size() != strides.size())
    return e.undefined<Type>();
  return MemRefType::get(sizes, memref.getElementType(),
                         StridedLayout{SmallVector<int64_t, 6>(strides), offset},
                         memref.getMemorySpace());
}
