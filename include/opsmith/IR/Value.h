/// SSA values, their uses, and views of lists of them.
#pragma once

#include "opsmith/IR/Diagnostics.h"
#include "opsmith/IR/Types.h"

#include "llvm/ADT/iterator.h"

namespace opsmith {

class Block;
class Operation;
class Use;

/// The size of `Operation`, which an op's results follow.
inline constexpr size_t kOpHeaderBytes = 64;

/// A result, which lies in its op, or the start of an `ArgumentImpl`.
struct ValueImpl {
  Type type;
  Use *firstUse = nullptr;
  uint32_t index : 31 = 0;
  uint32_t isBlockArgument : 1 = 0;
  /// Free for one traversal at a time to number values with, as the printer does.
  uint32_t scratch = 0;
};

struct ArgumentImpl : ValueImpl {
  /// Null for the parser's stand-in for a value that is not defined.
  Block *block = nullptr;
  Location location;
};

/// Ops mostly lie in their arena in the order of the text, so a sweep over a module that is larger
/// than the cache can ask early for those that it will reach soon.
inline void prefetchOpsAfter(const Operation *op) {
  constexpr size_t kDistance = 3072;
  constexpr size_t kBytesPerOp = 384;
  constexpr size_t kCacheLine = 64;
  for (size_t offset = kDistance; offset < kDistance + kBytesPerOp; offset += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const char *>(op) + offset);
}

/// Walks an intrusive list. It reads ahead, so the loop body may remove the current node.
template <typename Node>
class ListIterator
    : public llvm::iterator_facade_base<ListIterator<Node>, std::forward_iterator_tag, Node *,
                                        ptrdiff_t, Node **, Node *> {
public:
  explicit ListIterator(Node *node = nullptr)
      : node(node), next(node ? node->getNext() : nullptr) {}
  Node *operator*() const {
    if constexpr (std::is_same_v<Node, Operation>)
      prefetchOpsAfter(node);
    return node;
  }
  ListIterator &operator++() { return *this = ListIterator(next); }
  bool operator==(const ListIterator &other) const { return node == other.node; }

private:
  Node *node;
  Node *next;
};

/// An op's result or a block's argument.
class Value {
public:
  Value() = default;
  explicit Value(ValueImpl *impl) : impl(impl) {}
  explicit operator bool() const { return impl != nullptr; }
  bool operator==(const Value &) const = default;
  ValueImpl *getImpl() const { return impl; }

  Type getType() const { return impl->type; }
  void setType(Type type) const { impl->type = type; }
  bool isBlockArgument() const { return impl->isBlockArgument; }
  /// The position among the results or arguments of its owner.
  unsigned getIndex() const { return impl->index; }
  /// Null for a block argument.
  Operation *getDefiningOp() const {
    if (isBlockArgument())
      return nullptr;
    return reinterpret_cast<Operation *>(reinterpret_cast<char *>(impl - impl->index) -
                                         kOpHeaderBytes);
  }
  /// The defining op as an op class or interface; null if it is something else.
  template <typename OpT> OpT getDefiningOp() const { return OpT::from(getDefiningOp()); }
  /// The block that holds the argument or the defining op.
  Block *getBlock() const;

  llvm::iterator_range<ListIterator<Use>> getUses() const;
  bool hasUses() const { return impl->firstUse != nullptr; }
  bool hasOneUse() const;
  void replaceAllUsesWith(Value other) const;

private:
  ValueImpl *impl = nullptr;
};

/// An operand: a link in the list of its value's uses.
class Use {
public:
  Use(Operation *owner, Value value) : owner(owner) { set(value); }
  Use(const Use &) = delete;
  Use &operator=(const Use &) = delete;

  Value get() const { return value; }
  void set(Value newValue);
  Operation *getOwner() const { return owner; }
  /// The position among the owner's operands.
  unsigned getIndex() const;
  Use *getNext() const { return next; }

private:
  Value value;
  Use *next = nullptr;
  Use **link = nullptr;
  Operation *owner;
};

inline llvm::iterator_range<ListIterator<Use>> Value::getUses() const {
  return {ListIterator<Use>(impl->firstUse), ListIterator<Use>()};
}
inline bool Value::hasOneUse() const { return hasUses() && !impl->firstUse->getNext(); }

/// A view of values, whether they lie in an array, among an op's operands or among its results.
class ValueRange {
  enum class Source : uint8_t { Values, Uses, Results };

  /// Where a range starts.
  struct Base {
    const void *pointer = nullptr;
    Source source = Source::Values;

    Value at(ptrdiff_t i) const {
      if (source == Source::Uses)
        return static_cast<const Use *>(pointer)[i].get();
      if (source == Source::Values)
        return static_cast<const Value *>(pointer)[i];
      return Value(const_cast<ValueImpl *>(static_cast<const ValueImpl *>(pointer)) + i);
    }
  };

public:
  class iterator : public llvm::iterator_facade_base<iterator, std::random_access_iterator_tag,
                                                     Value, ptrdiff_t, Value *, Value> {
  public:
    iterator() = default;
    iterator(Base base, ptrdiff_t index) : base(base), index(index) {}
    using iterator_facade_base::operator-;
    Value operator*() const { return base.at(index); }
    ptrdiff_t operator-(const iterator &other) const { return index - other.index; }
    bool operator==(const iterator &other) const { return index == other.index; }
    bool operator<(const iterator &other) const { return index < other.index; }
    iterator &operator+=(ptrdiff_t n) { return index += n, *this; }
    iterator &operator-=(ptrdiff_t n) { return index -= n, *this; }

  private:
    Base base;
    ptrdiff_t index = 0;
  };

  ValueRange() = default;
  ValueRange(ArrayRef<Value> values) : base{values.data()}, count(values.size()) {}
  ValueRange(const SmallVectorImpl<Value> &values) : ValueRange(ArrayRef<Value>(values)) {}
  ValueRange(std::initializer_list<Value> values) : ValueRange(ArrayRef<Value>(values)) {}
  /// One value, or none if it is null.
  ValueRange(const Value &value) : base{&value}, count(value ? 1 : 0) {}
  ValueRange(const Use *uses, size_t count) : base{uses, Source::Uses}, count(count) {}
  ValueRange(ValueImpl *results, size_t count) : base{results, Source::Results}, count(count) {}

  size_t size() const { return count; }
  bool empty() const { return count == 0; }
  iterator begin() const { return {base, start}; }
  iterator end() const { return {base, start + static_cast<ptrdiff_t>(count)}; }
  Value operator[](size_t i) const {
    assert(i < count && "index out of range");
    return base.at(start + static_cast<ptrdiff_t>(i));
  }
  Value front() const { return (*this)[0]; }
  Value back() const { return (*this)[count - 1]; }
  Value frontOrNull() const { return empty() ? Value() : front(); }

  ValueRange slice(size_t from, size_t length) const {
    assert(from + length <= count && "slice out of range");
    ValueRange part = *this;
    part.start += static_cast<ptrdiff_t>(from);
    part.count = length;
    return part;
  }
  ValueRange takeFront(size_t n) const { return slice(0, n); }
  ValueRange dropFront(size_t n) const { return slice(n, count - n); }

  SmallVector<Value, 6> toVector() const;
  SmallVector<Type, 6> getTypes() const;

private:
  Base base;
  ptrdiff_t start = 0;
  size_t count = 0;
};

/// A value or a constant: what a fold returns, and an entry of a mixed static and dynamic list.
class FoldResult {
public:
  FoldResult() = default;
  FoldResult(Value value) : value(value) {}
  FoldResult(Attribute constant) : constant(constant) {}
  explicit operator bool() const { return value || constant; }
  bool operator==(const FoldResult &) const = default;

  Value getValue() const { return value; }
  Attribute getConstant() const { return constant; }

private:
  Value value;
  Attribute constant;
};

inline llvm::hash_code hash_value(Value value) { return llvm::hash_value(value.getImpl()); }

} // namespace opsmith

template <> struct llvm::DenseMapInfo<opsmith::Value> {
  using Pointer = DenseMapInfo<opsmith::ValueImpl *>;
  static opsmith::Value getEmptyKey() { return opsmith::Value(Pointer::getEmptyKey()); }
  static opsmith::Value getTombstoneKey() { return opsmith::Value(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(opsmith::Value v) { return Pointer::getHashValue(v.getImpl()); }
  static bool isEqual(opsmith::Value lhs, opsmith::Value rhs) { return lhs == rhs; }
};
