/// The rule language's functions of numbers, affine maps and other attributes.

#include "opsmith/Asm/Limits.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Verify/Functions.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/SmallString.h"

#include <cmath>

using namespace opsmith;

int64_t fn::divide(Eval &e, int64_t a, int64_t b) {
  if (isDynamic(a) || isDynamic(b))
    return kDynamic;
  return b > 0 ? floorDiv(a, b) : e.undefined<int64_t>();
}

int64_t fn::numDims(Eval &e, AffineMap map) {
  return map ? map.getNumDims() : e.undefined<int64_t>();
}

int64_t fn::numSymbols(Eval &e, AffineMap map) {
  return map ? map.getNumSymbols() : e.undefined<int64_t>();
}

ArrayRef<AffineExpr> fn::exprs(Eval &e, AffineMap map) {
  return map ? map.getResults() : e.undefined<ArrayRef<AffineExpr>>();
}

int64_t fn::position(Eval &e, AffineExpr expr) {
  return expr ? expr.asDim().value_or(-1) : e.undefined<int64_t>();
}

int64_t fn::evaluate(Eval &e, AffineExpr expr, ArrayRef<int64_t> dims) {
  std::optional<int64_t> value = expr ? expr.evaluate(dims) : std::nullopt;
  return value ? *value : e.undefined<int64_t>();
}

static bool isDimCount(int64_t count) { return count >= 0 && count <= UINT16_MAX; }

AffineExpr fn::dimExpr(Eval &e, int64_t position) {
  return isDimCount(position) ? AffineExpr::dim(e.getContext(), position)
                              : e.undefined<AffineExpr>();
}

AffineExpr fn::constantExpr(Eval &e, int64_t value) {
  return isDynamic(value) ? e.undefined<AffineExpr>() : AffineExpr::constant(e.getContext(), value);
}

AffineExpr fn::addExprs(Eval &e, AffineExpr a, AffineExpr b) {
  return a && b ? a + b : e.undefined<AffineExpr>();
}

AffineExpr fn::scaleExpr(Eval &e, AffineExpr a, int64_t b) {
  return a && !isDynamic(b) ? a * b : e.undefined<AffineExpr>();
}

static bool usesOnlyDimsBelow(AffineExpr expr, int64_t numDims) {
  if (expr.isBinary())
    return usesOnlyDimsBelow(expr.getLhs(), numDims) && usesOnlyDimsBelow(expr.getRhs(), numDims);
  return expr.asConstant() || (expr.asDim() && expr.getNumber() < numDims);
}

AffineMap fn::affineMap(Eval &e, int64_t numDims, ArrayRef<AffineExpr> results) {
  auto fits = [&](AffineExpr expr) { return expr && usesOnlyDimsBelow(expr, numDims); };
  if (!isDimCount(numDims) || !llvm::all_of(results, fits))
    return e.undefined<AffineMap>();
  return AffineMap::get(e.getContext(), numDims, 0, results);
}

int64_t fn::asInt(Eval &e, Attribute attr) {
  auto number = as<IntegerAttr>(e, attr);
  return number && number.getValue().getSignificantBits() <= 64 ? number.getInt()
                                                                : e.undefined<int64_t>();
}

Attribute fn::integerAttr(Eval &e, Type type, int64_t value) {
  bool isInteger = type.is<IntegerType>() || type.is<IndexType>();
  return isInteger && type.getBitWidth() <= limits::kConstantBits ? IntegerAttr::get(type, value)
                                                                  : e.undefined<Attribute>();
}

Attribute fn::floatAttr(Eval &e, Type type, double value) {
  auto floatType = as<FloatType>(e, type);
  if (!floatType)
    return {};
  // The narrowest formats lack infinities, NaN, a sign or zero.
  const llvm::fltSemantics &semantics = floatType.getSemantics();
  if ((std::isinf(value) && !APFloat::semanticsHasInf(semantics)) ||
      (std::isnan(value) && !APFloat::semanticsHasNaN(semantics)) ||
      (std::signbit(value) && !APFloat::semanticsHasSignedRepr(semantics)))
    return e.undefined<Attribute>();
  return FloatAttr::get(floatType, value);
}

double fn::smallestNormal(Eval &e, Type type) {
  auto floatType = as<FloatType>(e, type);
  double smallest =
      floatType ? std::ldexp(1.0, APFloat::semanticsMinExponent(floatType.getSemantics())) : 0;
  return smallest > 0 ? smallest : e.undefined<double>();
}

Attribute fn::arrayAttr(Eval &e, ArrayRef<Attribute> elements) {
  return llvm::is_contained(elements, Attribute()) ? e.undefined<Attribute>()
                                                   : ArrayAttr::get(e.getContext(), elements);
}

StringRef fn::digits(Eval &e, Attribute attr) {
  auto number = as<IntegerAttr>(e, attr);
  if (!number)
    return {};
  llvm::SmallString<24> written;
  number.getValue().toString(written, 10, !isInteger<Signedness::Unsigned>(e, number.getType()));
  return text(e, {written});
}

StringRef fn::spelling(Eval &e, Attribute attr) {
  // Every integer constant is named after its type, so that case skips the printer.
  if (Type type = attr.as<Type>(); type.isSignlessInteger())
    return text(e, {"i", std::to_string(type.getBitWidth())});
  return attr ? text(e, {toString(attr)}) : e.undefined<StringRef>();
}

StringRef fn::asString(Eval &e, Attribute attr) {
  auto string = as<StringAttr>(e, attr);
  return string ? string.getValue() : "";
}

ArrayRef<int64_t> fn::asInts(Eval &e, Attribute attr) {
  if (auto dense = attr.as<DenseElementsAttr>()) {
    ListBuilder<int64_t> values(e);
    // `range` bounds the length of the list that a splat expands to.
    for (int64_t index : range(e, product(e, dense.getType().getShape())))
      values.add(asInt(e, dense.getElement(index)));
    return values.take();
  }
  bool isList = attr.is<DenseArrayAttr>() ||
                (attr.is<ArrayAttr>() && attr.getInts().size() == attr.getChildren().size());
  return isList ? attr.getInts() : e.undefined<ArrayRef<int64_t>>();
}

ArrayRef<Attribute> fn::elements(Eval &e, Attribute attr) {
  bool isList = attr.is<ArrayAttr>() || attr.is<SymbolRefAttr>();
  return isList ? attr.getChildren() : e.undefined<ArrayRef<Attribute>>();
}

Type fn::denseArrayType(Eval &e, Attribute attr) {
  auto array = as<DenseArrayAttr>(e, attr);
  return array ? array.getElementType() : Type();
}

bool fn::isSplat(Eval &, Attribute attr) {
  return attr.is<DenseElementsAttr>() && attr.as<DenseElementsAttr>().isSplat();
}

/// An absent dictionary is an empty one.
static DictionaryAttr asDictionary(Eval &e, Attribute attr) {
  return attr ? fn::as<DictionaryAttr>(e, attr) : DictionaryAttr();
}

ArrayRef<StringRef> fn::keys(Eval &e, Attribute dictionary) {
  ListBuilder<StringRef> names(e);
  for (NamedAttribute entry : asDictionary(e, dictionary).getEntries())
    names.add(entry.name.getValue());
  return names.take();
}

Attribute fn::lookup(Eval &e, Attribute dictionary, StringRef key) {
  return asDictionary(e, dictionary).lookup(key);
}

Attribute fn::slotOf(Eval &e, Attribute attr, const AttrInfo &info, unsigned slot) {
  return attr && attr.getInfo() == &info ? attr.getChildren()[slot] : e.undefined<Attribute>();
}

Attribute fn::orDefault(Eval &e, Attribute attr, const SlotInfo &slot) {
  return attr ? attr : e.getContext().getDefault(slot);
}
