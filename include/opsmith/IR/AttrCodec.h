/// Converts between attributes and the plain values that accessors, builders and rules use.
/// `AttrCodec` records in Attributes.td name these functions.
///
/// Reading is total: an attribute that is null or of another kind reads as zero or as empty.
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Attributes.h"

namespace opsmith::codec {

inline Attribute readAttr(Attribute attr) { return attr; }
inline Type readType(Attribute attr) { return attr.as<Type>(); }
inline AffineMap readMap(Attribute attr) { return attr.as<AffineMap>(); }
inline bool readUnit(Attribute attr) { return static_cast<bool>(attr); }
inline int64_t readInt(Attribute attr) {
  return attr.is<IntegerAttr>() ? attr.as<IntegerAttr>().getInt() : 0;
}
inline bool readBool(Attribute attr) { return readInt(attr) != 0; }
double readFloat(Attribute attr);
/// A string, or the name in a reference to a symbol.
StringRef readString(Attribute attr);
/// The values of a dense array or of an array of integers.
ArrayRef<int64_t> readInts(Attribute attr);
ArrayRef<Attribute> readAttrs(Attribute attr);
ArrayRef<Type> readTypes(Attribute attr);
ArrayRef<AffineMap> readMaps(Attribute attr);

/// `width` is that of `SlotInfo`.
inline Attribute makeAttr(Context &, Attribute value, unsigned /*width*/) { return value; }
Attribute makeUnit(Context &context, bool value, unsigned width);
Attribute makeInt(Context &context, int64_t value, unsigned width);
Attribute makeSigned(Context &context, int64_t value, unsigned width);
Attribute makeUnsigned(Context &context, int64_t value, unsigned width);
Attribute makeFloat(Context &context, double value, unsigned width);
Attribute makeString(Context &context, StringRef value, unsigned width);
Attribute makeSymbolRef(Context &context, StringRef value, unsigned width);
Attribute makeDenseArray(Context &context, ArrayRef<int64_t> values, unsigned width);
Attribute makeIntArray(Context &context, ArrayRef<int64_t> values, unsigned width);
template <typename T>
Attribute makeArray(Context &context, ArrayRef<T> values, unsigned /*width*/) {
  return ArrayAttr::get(context, asAttributes(values));
}

} // namespace opsmith::codec
