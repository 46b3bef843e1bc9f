#include "opsmith/IR/Attributes.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/Support/Endian.h"

using namespace opsmith;

static ArrayRef<int64_t> getWords(const APInt &bits) {
  return {reinterpret_cast<const int64_t *>(bits.getRawData()), bits.getNumWords()};
}

static APInt fromWords(unsigned width, ArrayRef<int64_t> words) {
  if (width == 0)
    return APInt::getZeroWidth();
  return {width, ArrayRef(reinterpret_cast<const uint64_t *>(words.data()), words.size())};
}

UnitAttr UnitAttr::get(Context &context) { return intern<UnitAttr>(context); }

IntegerAttr IntegerAttr::get(Type type, int64_t value) {
  unsigned width = type.getBitWidth();
  if (width > 64)
    return get(type, APInt(width, value, /*isSigned=*/true));
  auto integer = type.as<IntegerType>();
  Signedness signedness = integer ? integer.getSignedness() : Signedness::Signed;
  if (signedness == Signedness::Unsigned || type.isSignlessInteger(1))
    value &= static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(width));
  else
    value = llvm::SignExtend64(value, width);
  return intern<IntegerAttr>(type.getContext(), {value}, {type});
}

IntegerAttr IntegerAttr::get(Type type, const APInt &value) {
  APInt fitted = value.sextOrTrunc(type.getBitWidth());
  if (fitted.getBitWidth() <= 64)
    return get(type, static_cast<int64_t>(fitted.getZExtValue()));
  return intern<IntegerAttr>(type.getContext(), getWords(fitted), {type});
}

IntegerAttr IntegerAttr::getBool(Context &context, bool value) {
  return get(IntegerType::get(context, 1), value ? 1 : 0);
}

APInt IntegerAttr::getValue() const { return fromWords(getType().getBitWidth(), getInts()); }

static APFloat convert(APFloat value, const llvm::fltSemantics &semantics) {
  bool losesInfo = false;
  value.convert(semantics, APFloat::rmNearestTiesToEven, &losesInfo);
  return value;
}

FloatAttr FloatAttr::get(FloatType type, double value) {
  return get(type, convert(APFloat(value), type.getSemantics()));
}

FloatAttr FloatAttr::get(FloatType type, const APFloat &value) {
  return intern<FloatAttr>(type.getContext(), getWords(value.bitcastToAPInt()), {type});
}

APFloat FloatAttr::getValue() const {
  return {getType().getSemantics(), fromWords(getType().getWidth(), getInts())};
}

double FloatAttr::getDouble() const {
  return convert(getValue(), APFloat::IEEEdouble()).convertToDouble();
}

StringAttr StringAttr::get(Context &context, StringRef text, Type type) {
  return intern<StringAttr>(context, {}, ArrayRef<Attribute>(&type, type ? 1 : 0), text);
}

ArrayAttr ArrayAttr::get(Context &context, ArrayRef<Attribute> elements) {
  SmallVector<int64_t, 8> values;
  if (llvm::all_of(elements, [](Attribute element) { return element.is<IntegerAttr>(); }))
    for (Attribute element : elements)
      values.push_back(element.as<IntegerAttr>().getInt());
  return intern<ArrayAttr>(context, values, elements);
}

// A dictionary's children are its names and values in turn.
static_assert(sizeof(NamedAttribute) == 2 * sizeof(Attribute));

void DictionaryAttr::sort(MutableArrayRef<NamedAttribute> entries) {
  auto isBefore = [](const NamedAttribute &lhs, const NamedAttribute &rhs) {
    return lhs.name.getValue() < rhs.name.getValue();
  };
  if (llvm::is_sorted(entries, isBefore))
    return;
  // Most comparisons need only the 8 bytes after what all names share, and so read no node.
  StringRef shared = entries.front().name.getValue();
  for (NamedAttribute entry : entries)
    shared =
        shared.take_front(llvm::mismatch(shared, entry.name.getValue()).first - shared.begin());
  SmallVector<std::pair<uint64_t, NamedAttribute>, 8> keyed;
  for (NamedAttribute entry : entries) {
    char key[sizeof(uint64_t)] = {};
    llvm::copy(entry.name.getValue().substr(shared.size(), sizeof(key)), key);
    keyed.emplace_back(llvm::support::endian::read64be(key), entry);
  }
  llvm::sort(keyed, [&](const auto &lhs, const auto &rhs) {
    return lhs.first != rhs.first ? lhs.first < rhs.first : isBefore(lhs.second, rhs.second);
  });
  llvm::copy(llvm::make_second_range(keyed), entries.begin());
}

DictionaryAttr DictionaryAttr::get(Context &context, ArrayRef<NamedAttribute> entries) {
  SmallVector<NamedAttribute, 8> sorted(entries);
  sort(sorted);
  return intern<DictionaryAttr>(
      context, {}, {reinterpret_cast<const Attribute *>(sorted.data()), 2 * sorted.size()});
}

ArrayRef<NamedAttribute> DictionaryAttr::getEntries() const {
  if (!*this)
    return {};
  return {reinterpret_cast<const NamedAttribute *>(getChildren().data()), getChildren().size() / 2};
}

Attribute DictionaryAttr::lookup(StringRef name) const {
  ArrayRef<NamedAttribute> entries = getEntries();
  const auto *entry = llvm::partition_point(
      entries, [&](const NamedAttribute &other) { return other.name.getValue() < name; });
  return entry != entries.end() && entry->name.getValue() == name ? entry->value : Attribute();
}

DenseArrayAttr DenseArrayAttr::get(Type element, ArrayRef<int64_t> values) {
  return intern<DenseArrayAttr>(element.getContext(), values, {element});
}

size_t DenseElementsAttr::getElementBytes(Type element) {
  if (auto complex = element.as<ComplexType>())
    return 2 * getElementBytes(complex.getElementType());
  if (element.is<IntegerType>() && element.getBitWidth() == 0)
    return 1;
  return llvm::divideCeil(element.getBitWidth(), 8);
}

DenseElementsAttr DenseElementsAttr::get(ShapedType type, StringRef data) {
  size_t size = getElementBytes(type.getElementType());
  // Data that equals itself shifted by one element repeats that element.
  bool isSplat = !data.empty() && data.drop_front(size) == data.drop_back(size);
  return intern<DenseElementsAttr>(type.getContext(), {isSplat ? 1 : 0}, {type},
                                   isSplat ? data.take_front(size) : data);
}

DenseElementsAttr DenseElementsAttr::get(ShapedType type, ArrayRef<StringAttr> strings) {
  bool isSplat = !strings.empty() && llvm::all_equal(strings);
  SmallVector<Attribute> children{type};
  llvm::append_range(children, isSplat ? strings.take_front() : strings);
  return intern<DenseElementsAttr>(type.getContext(), {isSplat ? 1 : 0}, children);
}

Attribute DenseElementsAttr::getElement(size_t position) const {
  Type element = getType().getElementType();
  if (element.getBitWidth() == 0)
    return {};
  size_t size = getElementBytes(element);
  APInt bits(size * 8, 0);
  llvm::LoadIntFromMemory(bits, getData().bytes_begin() + (isSplat() ? 0 : position * size), size);
  bits = bits.trunc(element.getBitWidth());
  if (auto real = element.as<FloatType>())
    return FloatAttr::get(real, APFloat(real.getSemantics(), bits));
  return IntegerAttr::get(element, bits);
}

SparseElementsAttr SparseElementsAttr::get(ShapedType type, DenseElementsAttr indices,
                                           DenseElementsAttr values) {
  return intern<SparseElementsAttr>(type.getContext(), {}, {type, indices, values});
}

ResourceElementsAttr ResourceElementsAttr::get(ShapedType type, StringRef key) {
  return intern<ResourceElementsAttr>(type.getContext(), {}, {type}, key);
}

SymbolRefAttr SymbolRefAttr::get(ArrayRef<StringAttr> path) {
  return intern<SymbolRefAttr>(path.front().getContext(), {}, asAttributes(path));
}

StridedLayoutAttr StridedLayoutAttr::get(Context &context, const StridedLayout &layout) {
  SmallVector<int64_t, 8> ints(ArrayRef<int64_t>(layout.strides));
  ints.push_back(layout.offset);
  return intern<StridedLayoutAttr>(context, ints);
}

OpaqueAttr OpaqueAttr::get(Context &context, StringRef text, Type type) {
  return intern<OpaqueAttr>(context, {}, {type}, text);
}

Type opsmith::getAttrType(Attribute attr) {
  if (!attr)
    return {};
  switch (attr.getKind()) {
  case AttrKind::String:
    return attr.as<StringAttr>().getType();
  case AttrKind::Integer:
  case AttrKind::Float:
  case AttrKind::DenseElements:
  case AttrKind::SparseElements:
  case AttrKind::ResourceElements:
  case AttrKind::Opaque:
    return attr.getChildren<Type>()[0];
  default:
    return {};
  }
}
