/// The builtin types.
#pragma once

#include "opsmith/IR/Attribute.h"
#include "opsmith/Support/Strided.h"

namespace opsmith {

class Type : public Attribute {
public:
  using Attribute::Attribute;
  static bool classof(Attribute attr) { return attr.getKind() <= AttrKind::LastType; }

  bool isIndex() const;
  bool isSignlessInteger() const;
  bool isSignlessInteger(unsigned width) const;
  /// The width of an integer or float; 64 for `index`; 0 for any other type.
  unsigned getBitWidth() const;
  /// The element type of a shaped type; any other type itself.
  Type getElementTypeOrSelf() const;
};

enum class Signedness : uint8_t { Signless, Signed, Unsigned };

class IntegerType : public AttrOfKind<AttrKind::IntegerType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static constexpr unsigned kMaxWidth = (1U << 24) - 1;
  static IntegerType get(Context &context, unsigned width,
                         Signedness signedness = Signedness::Signless);

  unsigned getWidth() const { return static_cast<unsigned>(getInts()[0]); }
  Signedness getSignedness() const { return static_cast<Signedness>(getInts()[1]); }
};

class IndexType : public AttrOfKind<AttrKind::IndexType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static IndexType get(Context &context);
};

class FloatType : public AttrOfKind<AttrKind::FloatType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  /// The type spelled `name`, such as "f32" or "f8E4M3FN"; null if there is none.
  static FloatType get(Context &context, StringRef name);
  /// The IEEE type of 16, 32 or 64 bits.
  static FloatType get(Context &context, unsigned width);

  StringRef getName() const { return getBytes(); }
  unsigned getWidth() const { return static_cast<unsigned>(getInts()[0]); }
  const llvm::fltSemantics &getSemantics() const;
};

class NoneType : public AttrOfKind<AttrKind::NoneType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static NoneType get(Context &context);
};

class ComplexType : public AttrOfKind<AttrKind::ComplexType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static ComplexType get(Type element);
  Type getElementType() const { return getChildren<Type>()[0]; }
};

class TupleType : public AttrOfKind<AttrKind::TupleType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static TupleType get(Context &context, ArrayRef<Type> types);
  ArrayRef<Type> getTypes() const { return getChildren<Type>(); }
};

class FunctionType : public AttrOfKind<AttrKind::FunctionType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static FunctionType get(Context &context, ArrayRef<Type> inputs, ArrayRef<Type> results);
  ArrayRef<Type> getInputs() const { return getChildren<Type>().take_front(getInts()[0]); }
  ArrayRef<Type> getResults() const { return getChildren<Type>().drop_front(getInts()[0]); }
};

/// A vector, tensor or memref, with or without a rank.
class ShapedType : public Type {
public:
  using Type::Type;
  static bool classof(Attribute attr) {
    return attr.getKind() >= AttrKind::VectorType && attr.getKind() <= AttrKind::UnrankedMemRefType;
  }

  Type getElementType() const { return getChildren<Type>()[0]; }
  bool hasRank() const {
    return getKind() != AttrKind::UnrankedTensorType && getKind() != AttrKind::UnrankedMemRefType;
  }
  /// The sizes, with `kDynamic` for `?`; empty for an unranked type.
  ArrayRef<int64_t> getShape() const { return getInts(); }
  unsigned getRank() const { return static_cast<unsigned>(getShape().size()); }
  bool hasStaticShape() const { return hasRank() && !llvm::is_contained(getShape(), kDynamic); }
  /// The product of the sizes, or `kDynamic`.
  int64_t getNumElements() const { return hasRank() ? multiplySizes(getShape()) : kDynamic; }

  ShapedType withElementType(Type element) const;
  /// The ranked type of the same kind with these sizes. A memref's layout and a vector's
  /// scalable flags are dropped; an encoding or memory space is kept.
  ShapedType withShape(ArrayRef<int64_t> shape) const;
};

class VectorType : public AttrOfKind<AttrKind::VectorType, ShapedType> {
public:
  using AttrOfKind::AttrOfKind;
  /// `scalable` is empty, or has a flag for each dimension.
  static VectorType get(ArrayRef<int64_t> shape, Type element, ArrayRef<bool> scalable = {});
  bool isScalable() const { return !getBytes().empty(); }
  bool isScalable(unsigned dim) const { return isScalable() && getBytes()[dim] != 0; }
};

class TensorType : public AttrOfKind<AttrKind::TensorType, ShapedType> {
public:
  using AttrOfKind::AttrOfKind;
  static TensorType get(ArrayRef<int64_t> shape, Type element, Attribute encoding = {});
  Attribute getEncoding() const { return getChildren()[1]; }
};

class UnrankedTensorType : public AttrOfKind<AttrKind::UnrankedTensorType, ShapedType> {
public:
  using AttrOfKind::AttrOfKind;
  static UnrankedTensorType get(Type element);
};

class MemRefType : public AttrOfKind<AttrKind::MemRefType, ShapedType> {
public:
  using AttrOfKind::AttrOfKind;
  /// `layout` is null, a `StridedLayoutAttr` or an `AffineMap`. An identity map and memory space
  /// 0 are the defaults, and are stored as null.
  static MemRefType get(ArrayRef<int64_t> shape, Type element, Attribute layout = {},
                        Attribute memorySpace = {});
  static MemRefType get(ArrayRef<int64_t> shape, Type element, const StridedLayout &layout,
                        Attribute memorySpace = {});

  Attribute getMemorySpace() const { return getChildren()[1]; }
  Attribute getLayout() const { return getChildren()[2]; }
  /// The layout as strides, however it is spelled; nothing for an affine map that has none.
  std::optional<StridedLayout> getStridedLayout() const;
};

class UnrankedMemRefType : public AttrOfKind<AttrKind::UnrankedMemRefType, ShapedType> {
public:
  using AttrOfKind::AttrOfKind;
  static UnrankedMemRefType get(Type element, Attribute memorySpace = {});
  Attribute getMemorySpace() const { return getChildren()[1]; }
};

/// A type of a dialect that is not loaded, kept as its text without the `!`.
class OpaqueType : public AttrOfKind<AttrKind::OpaqueType, Type> {
public:
  using AttrOfKind::AttrOfKind;
  static OpaqueType get(Context &context, StringRef text);
  StringRef getText() const { return getBytes(); }
};

/// Whether two types are equal but for how a memref's layout is spelled.
bool areEquivalent(Type lhs, Type rhs);

inline bool Type::isIndex() const { return is<IndexType>(); }
inline bool Type::isSignlessInteger() const {
  return is<IntegerType>() && as<IntegerType>().getSignedness() == Signedness::Signless;
}
inline bool Type::isSignlessInteger(unsigned width) const {
  return isSignlessInteger() && as<IntegerType>().getWidth() == width;
}
inline Type Type::getElementTypeOrSelf() const {
  return is<ShapedType>() ? as<ShapedType>().getElementType() : *this;
}

} // namespace opsmith
