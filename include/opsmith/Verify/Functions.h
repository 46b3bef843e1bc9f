/// The C++ side of the functions in Functions.td, which says what each means, and of the language's
/// built-in forms. Each accepts any input, null handles included.
#pragma once

#include "opsmith/Verify/Lists.h"

#include "llvm/Support/SaveAndRestore.h"

#include <limits>

namespace opsmith::fn {

// Numbers.

inline int64_t add(Eval &, int64_t a, int64_t b) { return addSizes(a, b); }
inline int64_t multiply(Eval &, int64_t a, int64_t b) { return multiplySizes(a, b); }
int64_t divide(Eval &e, int64_t a, int64_t b);
inline bool isPowerOfTwo(Eval &, int64_t a) { return a > 0 && (a & (a - 1)) == 0; }

// Kinds.

template <typename T> bool is(Eval &, Attribute attr) { return attr.is<T>(); }
template <typename T> T as(Eval &e, Attribute attr) {
  return attr.is<T>() ? attr.as<T>() : e.undefined<T>();
}
template <Signedness S> bool isInteger(Eval &, Type type) {
  return type.is<IntegerType>() && type.as<IntegerType>().getSignedness() == S;
}
inline bool present(Eval &, Attribute x) { return static_cast<bool>(x); }
inline bool present(Eval &, Value x) { return static_cast<bool>(x); }
inline bool present(Eval &, const void *x) { return x != nullptr; }

// Types, shapes and layouts.

inline Type typeOf(Eval &e, Value value) { return value ? value.getType() : e.undefined<Type>(); }
ArrayRef<Type> typesOf(Eval &e, ValueRange values);
Type typeOfAttr(Eval &e, Attribute attr);
Type integerType(Eval &e, int64_t width);
Type floatType(Eval &e, StringRef name);
inline Type indexType(Eval &e) { return IndexType::get(e.getContext()); }
int64_t bitWidth(Eval &e, Type type);
ArrayRef<Type> inputTypes(Eval &e, Type function);
ArrayRef<Type> resultTypes(Eval &e, Type function);
inline bool equivalent(Eval &, Type a, Type b) { return areEquivalent(a, b); }
bool equivalent(Eval &e, ArrayRef<Type> a, ArrayRef<Type> b);

ArrayRef<int64_t> shape(Eval &e, Type type);
inline Type elementType(Eval &e, Type type) {
  return type ? type.getElementTypeOrSelf() : e.undefined<Type>();
}
Type withElementType(Eval &e, Type type, Type element);
Type withShape(Eval &e, Type type, ArrayRef<int64_t> sizes);
ArrayRef<bool> scalableDims(Eval &e, Type type);
Type vectorType(Eval &e, ArrayRef<int64_t> sizes, ArrayRef<bool> scalable, Type element);
Attribute encoding(Eval &e, Type type);

bool isStrided(Eval &e, Type type);
ArrayRef<int64_t> strides(Eval &e, Type type);
int64_t offset(Eval &e, Type type);
Attribute layout(Eval &e, Type type);
Attribute memorySpace(Eval &e, Type type);
Type stridedView(Eval &e, Type type, ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides,
                 int64_t offset);

// Affine maps.

int64_t numDims(Eval &e, AffineMap map);
int64_t numSymbols(Eval &e, AffineMap map);
ArrayRef<AffineExpr> exprs(Eval &e, AffineMap map);
int64_t position(Eval &e, AffineExpr expr);
int64_t evaluate(Eval &e, AffineExpr expr, ArrayRef<int64_t> dims);
AffineExpr dimExpr(Eval &e, int64_t position);
AffineExpr constantExpr(Eval &e, int64_t value);
AffineExpr addExprs(Eval &e, AffineExpr a, AffineExpr b);
AffineExpr scaleExpr(Eval &e, AffineExpr a, int64_t b);
AffineMap affineMap(Eval &e, int64_t numDims, ArrayRef<AffineExpr> results);

// Attributes.

int64_t asInt(Eval &e, Attribute attr);
Attribute integerAttr(Eval &e, Type type, int64_t value);
Attribute floatAttr(Eval &e, Type type, double value);
inline double infinity(Eval &) { return std::numeric_limits<double>::infinity(); }
double smallestNormal(Eval &e, Type type);
Attribute arrayAttr(Eval &e, ArrayRef<Attribute> elements);
StringRef digits(Eval &e, Attribute attr);
StringRef spelling(Eval &e, Attribute attr);
StringRef asString(Eval &e, Attribute attr);
ArrayRef<int64_t> asInts(Eval &e, Attribute attr);
ArrayRef<Attribute> elements(Eval &e, Attribute attr);
Type denseArrayType(Eval &e, Attribute attr);
bool isSplat(Eval &e, Attribute attr);
ArrayRef<StringRef> keys(Eval &e, Attribute dictionary);
Attribute lookup(Eval &e, Attribute dictionary, StringRef key);

// Ops, regions and symbols.

ArrayRef<Value> values(Eval &e, ValueRange range);
StringRef opName(Eval &e, Operation *op);
ArrayRef<Value> operandsOf(Eval &e, Operation *op);
ArrayRef<Value> resultsOf(Eval &e, Operation *op);
Attribute attribute(Eval &e, Operation *op, StringRef name);
Operation *parent(Eval &e, Operation *op);
Operation *definingOp(Eval &e, Value value);
Attribute constantValue(Eval &e, Value value);
Operation *lookupSymbol(Eval &e, Operation *from, StringRef name);
Operation *lastOp(Eval &e, Block *block);
Attribute extraAttributes(Eval &e, Operation *op);
ArrayRef<Operation *> ancestors(Eval &e, Operation *op);
ArrayRef<Operation *> users(Eval &e, Value value);
ArrayRef<Region *> regionsOf(Eval &e, Operation *op);
ArrayRef<Block *> successorsOf(Eval &e, Operation *op);
ArrayRef<Block *> blocks(Eval &e, Region *region);
ArrayRef<Operation *> ops(Eval &e, Block *block);
ArrayRef<Value> arguments(Eval &e, Block *block);
ArrayRef<Value> inlineRegion(Eval &e, Region *region, ArrayRef<Value> arguments);
template <uint32_t Trait> bool hasTrait(Eval &, Operation *op) { return op && op->hasTrait(Trait); }

// The forms that name a definition, and the checks that rules compile to.

inline bool isOp(Operation *op, const OpInfo &info) { return op && &op->getInfo() == &info; }
/// `SomeOp.attributeName(op)` and `SomeAttr.parameterName(attr)`.
Attribute slotOf(Eval &e, Operation *op, const OpInfo &info, unsigned slot);
Attribute slotOf(Eval &e, Attribute attr, const AttrInfo &info, unsigned slot);
/// `SomeType.get(...)`: undefined if what it made does not verify.
Attribute verified(Eval &e, Attribute declared);
Attribute orDefault(Eval &e, Attribute attr, const SlotInfo &slot);
/// `SomeInterface.method(op)`.
template <typename Interface, typename T>
T callMethod(Eval &e, Operation *op, T (*Interface::Methods::*method)(Eval &, Operation *)) {
  const void *methods = op ? op->getInfo().findInterface(Interface::info) : nullptr;
  // A method may ask another op, or its own, for a method, and so on for ever.
  constexpr unsigned kMaxDepth = 1000;
  static thread_local unsigned depth = 0;
  if (!methods || depth == kMaxDepth || (depth > 0 && e.isUndefined()))
    return e.undefined<T>();
  llvm::SaveAndRestore deeper(depth, depth + 1);
  return (static_cast<const typename Interface::Methods *>(methods)->*method)(e, op);
}

/// A list of exactly one value, as that value.
inline Value getOnlyValue(Eval &e, ArrayRef<Value> values) {
  return values.size() == 1 ? values[0] : e.undefined<Value>();
}
/// The type of a group's first value; null if it has none.
inline Type firstType(ValueRange values) { return values.empty() ? Type() : values[0].getType(); }
/// If `first` is given, that is the type that they must have.
bool haveSameType(ArrayRef<ValueRange> groups, Type first = {});
bool allMeet(Eval &e, const Constraint &constraint, ValueRange values);
/// Whether a pattern may give a group values of these types.
bool canHold(Eval &e, const Constraint &constraint, Arity arity, ArrayRef<Type> types);
/// Whether a pattern may put `attr` in a slot. `numbers` are those that it was made from.
bool canHold(Eval &e, const SlotInfo &slot, Attribute attr, ArrayRef<int64_t> numbers = {});
/// A result type that a builder inferred; `none` if it could not, so that the op fails to verify.
Type inferred(Eval &e, Type type);
ArrayRef<Type> inferred(Eval &e, ArrayRef<Type> types);

} // namespace opsmith::fn
