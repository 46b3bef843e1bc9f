/// Small random changes to types and attributes.
#include "Values.h"

#include "llvm/ADT/Twine.h"

#include <cmath>
#include <numeric>

using namespace opsmith;
using namespace opsmith::suite;

/// The kinds whose children can change without the rest of the node changing.
static bool isContainer(Attribute attr) {
  return attr.is<Type>() || attr.is<ArrayAttr>() || attr.getKind() == AttrKind::Declared;
}

static Attribute withChildren(Attribute attr, ArrayRef<Attribute> children) {
  if (attr.is<ArrayAttr>())
    return ArrayAttr::get(attr.getContext(), children);
  return Attribute::get(attr.getContext(), {attr.getKind(), attr.getInts(), children,
                                            attr.getBytes(), attr.getInfo()});
}

Attribute suite::rewrite(Attribute attr, function_ref<Attribute(Attribute)> change) {
  if (!attr)
    return attr;
  if (isContainer(attr)) {
    SmallVector<Attribute> children;
    for (Attribute child : attr.getChildren())
      children.push_back(rewrite(child, change));
    if (ArrayRef(children) != attr.getChildren())
      attr = withChildren(attr, children);
  }
  return change(attr);
}

std::optional<Ints> suite::getIntList(Attribute attr) {
  bool hasList =
      (attr.is<ShapedType>() && attr.as<ShapedType>().hasRank()) ||
      (attr.is<DenseArrayAttr>() && !attr.as<DenseArrayAttr>().getElementType().is<FloatType>()) ||
      (attr.is<ArrayAttr>() && attr.getInts().size() == attr.getChildren().size());
  return hasList ? std::optional(Ints(attr.getInts())) : std::nullopt;
}

Attribute suite::withIntList(Attribute attr, ArrayRef<int64_t> list) {
  Context &context = attr.getContext();
  if (auto shaped = attr.as<ShapedType>()) {
    if (llvm::any_of(list, [](int64_t size) { return size < 0 && size != kDynamic; }))
      return attr;
    if (!shaped.hasRank() || shaped.getRank() != list.size())
      return shaped.withShape(list);
    return Attribute::get(context, {attr.getKind(), list, attr.getChildren(), attr.getBytes()});
  }
  if (auto dense = attr.as<DenseArrayAttr>()) {
    Ints wrapped;
    for (int64_t number : list)
      wrapped.push_back(IntegerAttr::get(dense.getElementType(), number).getInt());
    return DenseArrayAttr::get(dense.getElementType(), wrapped);
  }
  Type type = attr.getChildren().empty() ? IntegerType::get(context, 64)
                                         : getAttrType(attr.getChildren().front());
  SmallVector<Attribute> elements;
  for (int64_t number : list)
    elements.push_back(IntegerAttr::get(type, number));
  return ArrayAttr::get(context, elements);
}

/// Drops, repeats, swaps or replaces an element, or adds one.
template <typename T, unsigned N>
static void editList(Random &random, SmallVector<T, N> &list, function_ref<T(const T *)> make) {
  size_t choice = random.below(9);
  uint64_t place = random.next();
  if (list.empty() || choice == 0) {
    list.push_back(make(nullptr));
    return;
  }
  size_t i = place % list.size();
  if (choice == 1)
    list.insert(list.begin(), make(nullptr));
  else if (choice == 2)
    list.push_back(T(list[i]));
  else if (choice == 3)
    list.erase(list.begin() + i);
  else if (choice == 4)
    std::swap(list[i], list[random.below(list.size())]);
  else if (choice == 5)
    list[i] = list[random.below(list.size())];
  else
    list[i] = make(&list[i]);
}

int64_t Values::varyNumber(int64_t number) {
  if (number == kDynamic || random.oneIn(2))
    return pickNumber();
  // Unsigned, so that overflow wraps.
  auto bits = static_cast<uint64_t>(number);
  const uint64_t variants[] = {bits + 1, bits - 1, bits * 2, static_cast<uint64_t>(number / 2),
                               bits + 1, bits * 3, -bits,    bits * bits};
  return static_cast<int64_t>(random.pick(variants));
}

Ints Values::inventInts() {
  Ints list(pickLength());
  size_t choice = random.below(5);
  if (choice == 0) {
    llvm::fill(list, pickNumber());
  } else if (choice == 1) {
    for (int64_t &number : list)
      number = pickNumber();
  } else {
    // Sizes from 2 on, the identity, or another permutation.
    std::iota(list.begin(), list.end(), choice == 2 ? 2 : 0);
    for (size_t i = 1; choice == 4 && i < list.size(); ++i)
      std::swap(list[i], list[random.below(i + 1)]);
  }
  return list;
}

Ints Values::varyInts(ArrayRef<int64_t> list) {
  Ints result(list);
  switch (random.below(12)) {
  case 10:
  case 11: {
    // The extremes, which rules single out.
    static constexpr int64_t kFillers[] = {0, 1, kDynamic};
    size_t length = random.oneIn(2) ? list.size() : random.below(2);
    return Ints(length, random.pick(kFillers));
  }
  case 0:
    return inventInts();
  case 1:
    // This keeps a permutation one, and the next undoes it.
    result.push_back(std::ssize(list));
    return result;
  case 2:
    llvm::erase(result, std::ssize(list) - 1);
    if (result.size() == list.size() && !result.empty())
      result.pop_back();
    return result;
  default:
    editList<int64_t>(random, result,
                      [&](const int64_t *old) { return old ? varyNumber(*old) : pickNumber(); });
    return result;
  }
}

SmallVector<Attribute> Values::varyElements(ArrayRef<Attribute> elements, bool areTypes) {
  SmallVector<Attribute> result(elements);
  if (!elements.empty() && random.oneIn(6)) {
    result.resize(random.oneIn(3) ? 0 : pickLength(), elements.back());
    return result;
  }
  if (!elements.empty() && random.oneIn(3)) {
    Attribute &element = result[random.below(result.size())];
    element = vary(element);
    return result;
  }
  editList<Attribute>(random, result, [&](const Attribute *old) {
    if (old)
      return vary(*old);
    return elements.empty() || random.oneIn(4) ? invent(areTypes) : vary(random.pick(elements));
  });
  return result;
}

Type Values::makeShaped(ArrayRef<int64_t> shape, Type element) {
  Ints sizes(shape);
  size_t choice = random.below(12);
  for (int64_t &size : sizes)
    if (choice < 3 ? size <= 0 : size < 0 && size != kDynamic)
      size = 2;
  if (choice < 3)
    return VectorType::get(sizes, element);
  if (choice == 3)
    return UnrankedTensorType::get(element);
  if (choice == 4)
    return UnrankedMemRefType::get(element);
  return choice < 9 ? Type(TensorType::get(sizes, element)) : MemRefType::get(sizes, element);
}

Type Values::varyLayout(MemRefType type) {
  ArrayRef<int64_t> shape = type.getShape();
  Attribute layout;
  std::optional<StridedLayout> strided = type.getStridedLayout();
  size_t choice = random.below(8);
  if (choice == 0 && !shape.empty()) {
    layout = varyMap(AffineMap::getIdentity(context, shape.size()));
  } else if (choice > 1 && strided) {
    size_t i = random.below(shape.size() + 1);
    int64_t &number = i < shape.size() ? strided->strides[i] : strided->offset;
    if (choice > 2)
      number = varyNumber(number);
    layout = StridedLayoutAttr::get(context, *strided);
  }
  return MemRefType::get(shape, type.getElementType(), layout, type.getMemorySpace());
}

Type Values::varyShaped(ShapedType type) {
  ArrayRef<int64_t> shape = type.getShape();
  Type element = type.getElementType();
  switch (random.below(12)) {
  case 0:
    return element;
  case 1:
  case 2:
    return type.withElementType(random.oneIn(4) ? varyType(element) : pickScalar());
  case 3:
  case 4:
    return makeShaped(shape, element);
  case 5:
  case 6:
    if (auto memref = type.as<MemRefType>())
      return varyLayout(memref);
    [[fallthrough]];
  case 7: {
    if (auto vector = type.as<VectorType>(); vector && !shape.empty()) {
      SmallVector<bool> scalable;
      for (unsigned i = 0; i < shape.size(); ++i)
        scalable.push_back(vector.isScalable(i));
      bool &flag = scalable[random.below(shape.size())];
      flag = !flag;
      return VectorType::get(shape, element, scalable);
    }
    Attribute mark = random.oneIn(2)
                         ? pick(attributes)
                         : IntegerAttr::get(IntegerType::get(context, 64), pickNumber());
    if (auto memref = type.as<MemRefType>())
      return MemRefType::get(shape, element, memref.getLayout(), mark);
    if (type.is<TensorType>() && random.oneIn(3))
      return TensorType::get(shape, element, mark);
    [[fallthrough]];
  }
  default:
    return withIntList(type, varyInts(shape)).as<Type>();
  }
}

static ArrayRef<Type> asTypes(ArrayRef<Attribute> attrs) {
  return {static_cast<const Type *>(attrs.data()), attrs.size()};
}

Type Values::varyType(Type type) {
  if (auto shaped = type.as<ShapedType>())
    return varyShaped(shaped);
  if (auto function = type.as<FunctionType>()) {
    bool isInputs = random.oneIn(2);
    SmallVector<Attribute> list =
        varyElements(asAttributes(isInputs ? function.getInputs() : function.getResults()), true);
    return FunctionType::get(context, isInputs ? asTypes(list) : function.getInputs(),
                             isInputs ? function.getResults() : asTypes(list));
  }
  if (type.is<TupleType>())
    return TupleType::get(context, asTypes(varyElements(type.getChildren(), true)));
  if (type.getInfo() && !type.getChildren().empty() && !random.oneIn(8))
    return varyParameter(type).as<Type>();
  if (type.is<ComplexType>() && random.oneIn(2))
    return ComplexType::get(pickScalar());
  if (auto integer = type.as<IntegerType>(); integer && random.oneIn(4))
    if (int64_t width = varyNumber(integer.getWidth()); width > 0 && width <= 4096)
      return IntegerType::get(context, width, integer.getSignedness());
  return random.oneIn(3) ? makeShaped(inventInts(), type) : pickScalar();
}

AffineMap Values::varyMap(AffineMap map) {
  unsigned numDims = map.getNumDims();
  unsigned numSymbols = map.getNumSymbols();
  SmallVector<AffineExpr> results(map.getResults());
  auto makeExpr = [&](const AffineExpr *old) {
    AffineExpr leaf = numDims == 0 || random.oneIn(5)
                          ? AffineExpr::constant(context, random.below(3))
                          : AffineExpr::dim(context, random.below(numDims));
    if (!old)
      return leaf;
    const AffineExpr variants[] = {leaf,     leaf,  *old + leaf, *old + 1,        *old - 1,
                                   *old * 2, -*old, *old % 2,    old->floorDiv(2)};
    return random.pick(variants);
  };
  switch (random.below(10)) {
  case 0:
    return AffineMap::getIdentity(context, pickLength());
  case 1:
    ++numDims;
    if (random.oneIn(2))
      results.push_back(AffineExpr::dim(context, numDims - 1));
    break;
  case 2:
    if (numDims > 0) {
      --numDims;
      llvm::erase_if(results, [&](AffineExpr result) { return result.usesDim(numDims); });
    }
    break;
  case 3:
    ++numSymbols;
    break;
  default:
    editList<AffineExpr>(random, results, makeExpr);
  }
  return AffineMap::get(context, numDims, numSymbols, results);
}

Attribute Values::varyDictionary(DictionaryAttr dictionary) {
  SmallVector<NamedAttribute> entries(dictionary.getEntries());
  if (!entries.empty() && random.oneIn(2)) {
    NamedAttribute *entry = &entries[random.below(entries.size())];
    if (random.oneIn(2))
      entries.erase(entry);
    else
      entry->value = vary(entry->value);
  } else if (StringRef key = pickWord(); !key.empty() && !dictionary.lookup(key)) {
    entries.push_back(
        {StringAttr::get(context, key), random.oneIn(3) ? UnitAttr::get(context) : invent(false)});
  }
  dictionary = DictionaryAttr::get(context, entries);
  return random.oneIn(3) ? varyDictionary(dictionary) : dictionary;
}

Attribute Values::varyString(StringRef text) {
  size_t choice = random.below(4);
  return StringAttr::get(context, choice == 0   ? std::string(pickLength(), 'a')
                                  : choice == 1 ? (text + pickWord()).str()
                                                : pickWord().str());
}

Attribute Values::varyParameter(Attribute declared) {
  SmallVector<Attribute> parameters(declared.getChildren());
  if (parameters.empty())
    return declared;
  size_t i = random.below(parameters.size());
  const SlotInfo &slot = declared.getInfo()->slots[i];
  Attribute changed = adapt(random.pick(parameters), parameters[i]);
  if (slot.presence != Presence::Required && parameters[i] && random.oneIn(4))
    changed = {};
  else if (!random.oneIn(5) || !meets(slot.constraint, changed))
    changed = findMeeting(slot, parameters[i]);
  parameters[i] = changed;
  return declared.getInfo()->get(context, parameters);
}

Attribute Values::inventDeclared(const AttrInfo &info) {
  SmallVector<Attribute> parameters;
  for (const SlotInfo &slot : info.slots)
    parameters.push_back(slot.presence == Presence::Required || random.oneIn(2) ? findMeeting(slot)
                                                                                : Attribute());
  return info.get(context, parameters);
}

Attribute Values::makeConstant(Type type) {
  if (auto real = type.as<FloatType>())
    return FloatAttr::get(real, static_cast<double>(pickNumber()));
  if (type.is<IntegerType>() || type.isIndex())
    return IntegerAttr::get(type, pickNumber());
  auto shaped = type.as<ShapedType>();
  size_t bytes = DenseElementsAttr::getElementBytes(type.getElementTypeOrSelf());
  if (!shaped || bytes == 0 || shaped.getNumElements() <= 0)
    return {};
  bool isSplat = shaped.getNumElements() > 64 || random.oneIn(2);
  std::string data(bytes * (isSplat ? 1 : shaped.getNumElements()), '\0');
  data[0] = isSplat ? '\0' : '\1';
  return DenseElementsAttr::get(shaped, data);
}

Attribute Values::vary(Attribute attr) {
  switch (attr.getKind()) {
  case AttrKind::Integer:
    if (auto integer = attr.as<IntegerAttr>(); !random.oneIn(8))
      return IntegerAttr::get(integer.getType(), varyNumber(integer.getInt()));
    [[fallthrough]];
  case AttrKind::DenseElements:
    if (Type type = varyType(getAttrType(attr)); isWritable(type))
      if (Attribute constant = makeConstant(type))
        return constant;
    return attr;
  case AttrKind::Float: {
    auto other = pick(attributes).as<FloatAttr>();
    double old = other ? other.getDouble() : attr.as<FloatAttr>().getDouble();
    auto whole = static_cast<double>(pickNumber());
    const double variants[] = {old, -old, old / 2, old * 2, whole, whole + 0.5, HUGE_VAL, NAN};
    return FloatAttr::get(attr.as<FloatAttr>().getType(), random.pick(variants));
  }
  case AttrKind::String:
    return varyString(attr.getBytes());
  case AttrKind::SymbolRef: {
    SmallVector<StringAttr> path(random.oneIn(6) ? 2 : 1);
    for (StringAttr &name : path)
      name = StringAttr::get(context, pickWord());
    return SymbolRefAttr::get(path);
  }
  case AttrKind::Array:
  case AttrKind::DenseArray:
    if (std::optional<Ints> list = getIntList(attr);
        list && (attr.is<DenseArrayAttr>() || !random.oneIn(list->empty() ? 2 : 8)))
      return withIntList(attr, varyInts(*list));
    if (attr.is<ArrayAttr>())
      return ArrayAttr::get(context, varyElements(attr.getChildren(), false));
    return DenseArrayAttr::get(attr.as<DenseArrayAttr>().getElementType(), Ints(pickLength()));
  case AttrKind::Dictionary:
    return varyDictionary(attr.as<DictionaryAttr>());
  case AttrKind::AffineMap:
    return varyMap(attr.as<AffineMap>());
  case AttrKind::Declared:
    return random.oneIn(6) ? invent(false) : varyParameter(attr);
  default:
    return attr.is<Type>() ? varyType(attr.as<Type>()) : invent(false);
  }
}

Attribute Values::invent(bool isType) {
  if (!isType && !random.oneIn(5)) {
    Attribute attr = pick(attributes);
    if (random.oneIn(6))
      return ArrayAttr::get(context, SmallVector<Attribute>(pickLength(), attr));
    return attr;
  }
  if (!random.oneIn(3))
    return pick(types);
  Type element = pickScalar();
  return makeShaped(inventInts(), element);
}

Attribute Values::adapt(Attribute hint, Attribute model) {
  if (!hint || !model)
    return hint;
  if (hint.getInfo() && hint.getInfo() != model.getInfo() && !hint.getChildren().empty())
    return adapt(random.pick(hint.getChildren()), model);
  if (model.getInfo() && !model.getChildren().empty() && hint.getInfo() != model.getInfo()) {
    SmallVector<Attribute> parameters(model.getChildren());
    Attribute &parameter = parameters[random.below(parameters.size())];
    parameter = adapt(hint, parameter);
    return model.getInfo()->get(context, parameters);
  }
  if (hint.is<Type>() && model.is<Type>()) {
    Type element = hint.as<Type>().getElementTypeOrSelf();
    auto shaped = model.as<ShapedType>();
    size_t choice = random.below(4);
    if (choice == 0)
      return shaped ? shaped.withElementType(element) : element;
    if (choice > 1 || !shaped || !getIntList(hint))
      return hint;
  }

  std::optional<Ints> list = getIntList(hint);
  std::optional<Ints> modelList = getIntList(model);
  if (list && modelList && !random.oneIn(4))
    return withIntList(model, *list);
  std::optional<int64_t> number;
  if (list)
    number = list->empty() || random.oneIn(2) ? std::ssize(*list) : random.pick(*list);
  else if (auto integer = hint.as<IntegerAttr>())
    number = integer.getInt();
  if (number && model.is<IntegerAttr>())
    return IntegerAttr::get(getAttrType(model), *number);
  if (number && modelList) {
    if (*number >= 0 && *number <= 16 && (modelList->empty() || random.oneIn(2))) {
      modelList->resize(*number, 1);
      if (!model.is<Type>() && random.oneIn(2))
        std::iota(modelList->begin(), modelList->end(), 0);
    } else if (!modelList->empty()) {
      (*modelList)[random.below(modelList->size())] = *number;
    }
    return withIntList(model, *modelList);
  }
  if (hint.is<StringAttr>() && model.is<SymbolRefAttr>())
    return SymbolRefAttr::get(hint.as<StringAttr>());
  if (hint.is<Type>() && getAttrType(model))
    return makeConstant(hint.as<Type>());
  return model.is<Type>() && !hint.is<Type>() ? getAttrType(hint) : hint;
}
