/// The one representation behind every attribute, type and affine expression.
///
/// Each is an immutable node of a kind, some integers, some child nodes and some bytes, uniqued
/// in its context, so equal things are the same pointer. That ends only for a node given to
/// `Context::forget`. Handle classes give the parts names. A type is an attribute: wherever an
/// attribute may stand, a type may.
///
///   if (auto memref = type.as<MemRefType>())     // null if `type` is null or something else
///     use(memref.getShape());
#pragma once

#include "opsmith/Support/LLVM.h"

#include "llvm/ADT/DenseMapInfo.h"

namespace opsmith {

class Attribute;
class Context;
struct AttrInfo;

enum class AttrKind : uint8_t {
  IntegerType,
  IndexType,
  FloatType,
  NoneType,
  ComplexType,
  TupleType,
  FunctionType,
  VectorType,
  TensorType,
  UnrankedTensorType,
  MemRefType,
  UnrankedMemRefType,
  DeclaredType,
  OpaqueType,
  LastType = OpaqueType,

  Unit,
  Integer,
  Float,
  String,
  Array,
  Dictionary,
  DenseArray,
  DenseElements,
  SparseElements,
  ResourceElements,
  SymbolRef,
  AffineExpr,
  AffineMap,
  IntegerSet,
  StridedLayout,
  Distinct,
  Location,
  Declared,
  Opaque,
};

/// A node's header. Its integers and children follow it in memory, and then any `Tail`.
struct alignas(8) AttrStorage {
  /// What most nodes lack. The bytes follow it.
  struct Tail {
    /// The definition of a `Declared` attribute or a `DeclaredType`; otherwise null.
    const AttrInfo *info;
    size_t numBytes;
  };

  Context *context;
  uint32_t numInts;
  uint32_t numChildren;
  /// Counts up from 0 in each context, for side tables.
  uint32_t id;
  uint32_t hash;
  /// Nodes in the tree with shared children written out, saturating. Bounds the printed size.
  uint32_t weight;
  /// The longest chain of children, saturating. Bounds recursion.
  uint16_t depth;
  AttrKind kind : 7;
  bool hasTail : 1;
  /// Whether `Context::forget` leaves it alone.
  mutable bool isKept = false;
};

/// What identifies a node. Children may be null.
struct AttrKey {
  AttrKind kind;
  ArrayRef<int64_t> ints;
  ArrayRef<Attribute> children;
  StringRef bytes;
  const AttrInfo *info = nullptr;
};

class Attribute {
public:
  Attribute() = default;
  explicit Attribute(const AttrStorage *storage) : storage(storage) {}
  static Attribute get(Context &context, const AttrKey &key);
  static bool classof(Attribute) { return true; }

  explicit operator bool() const { return storage != nullptr; }
  bool operator==(const Attribute &) const = default;

  template <typename T> bool is() const { return storage && T::classof(*this); }
  template <typename T> T as() const { return T(is<T>() ? storage : nullptr); }

  const AttrStorage *getStorage() const { return storage; }
  Context &getContext() const { return *storage->context; }
  AttrKind getKind() const { return storage->kind; }
  const AttrInfo *getInfo() const { return storage->hasTail ? getTail()->info : nullptr; }
  ArrayRef<int64_t> getInts() const {
    return {reinterpret_cast<const int64_t *>(storage + 1), storage->numInts};
  }
  /// The children, viewed as handles of class `T`, which the caller knows them to be.
  template <typename T = Attribute> ArrayRef<T> getChildren() const {
    return {reinterpret_cast<const T *>(getInts().end()), storage->numChildren};
  }
  StringRef getBytes() const {
    if (!storage->hasTail)
      return "";
    return {reinterpret_cast<const char *>(getTail() + 1), getTail()->numBytes};
  }

private:
  const AttrStorage::Tail *getTail() const {
    return reinterpret_cast<const AttrStorage::Tail *>(getChildren().end());
  }

  const AttrStorage *storage = nullptr;
};

/// Views a list of handles as a list of plain attributes.
template <typename T> ArrayRef<Attribute> asAttributes(ArrayRef<T> handles) {
  static_assert(sizeof(T) == sizeof(Attribute) && std::is_base_of_v<Attribute, T>);
  return {static_cast<const Attribute *>(handles.data()), handles.size()};
}

/// The base of a handle class for the nodes of one kind.
template <AttrKind Kind, typename Base = Attribute> class AttrOfKind : public Base {
public:
  using Base::Base;
  static bool classof(Attribute attr) { return attr.getKind() == Kind; }

protected:
  template <typename T>
  static T intern(Context &context, ArrayRef<int64_t> ints = {}, ArrayRef<Attribute> children = {},
                  StringRef bytes = {}) {
    return T(Attribute::get(context, {Kind, ints, children, bytes}).getStorage());
  }
};

inline llvm::hash_code hash_value(Attribute attr) { return llvm::hash_value(attr.getStorage()); }

} // namespace opsmith

template <typename T>
struct llvm::DenseMapInfo<T, std::enable_if_t<std::is_base_of_v<opsmith::Attribute, T>>> {
  using Pointer = DenseMapInfo<const opsmith::AttrStorage *>;
  static T getEmptyKey() { return T(Pointer::getEmptyKey()); }
  static T getTombstoneKey() { return T(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(T attr) { return Pointer::getHashValue(attr.getStorage()); }
  static bool isEqual(T lhs, T rhs) { return lhs == rhs; }
};
