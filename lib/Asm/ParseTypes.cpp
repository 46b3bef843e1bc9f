/// The builtin types.
#include "ParserImpl.h"

#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/StringExtras.h"

#include <charconv>

using namespace opsmith;

static bool isCompoundTypeName(StringRef name) {
  return name == "tensor" || name == "memref" || name == "vector" || name == "complex" ||
         name == "tuple";
}

/// The width in `i32`, `si32` or `ui32`; empty for any other word.
static StringRef getIntegerWidthDigits(StringRef name) {
  bool hasPrefix = name.consume_front("i") || name.consume_front("si") || name.consume_front("ui");
  return hasPrefix && llvm::all_of(name, llvm::isDigit) ? name : StringRef();
}

static Type makeScalarType(Context &context, StringRef name) {
  if (name == "index")
    return IndexType::get(context);
  if (name == "none")
    return NoneType::get(context);
  StringRef digits = getIntegerWidthDigits(name);
  if (digits.empty())
    return FloatType::get(context, name);
  unsigned width = 0;
  if (digits.getAsInteger(10, width) || width > IntegerType::kMaxWidth)
    return {};
  if (name.front() == 'i')
    return IntegerType::get(context, width);
  return IntegerType::get(context, width,
                          name.front() == 's' ? Signedness::Signed : Signedness::Unsigned);
}

Type Parser::lookupScalarType(StringRef name) {
  auto hash = static_cast<size_t>((name.front() * 3) + name.back());
  Spelling &recent = recentScalars[hash % recentScalars.size()];
  if (recent.text != name) {
    Type type = makeScalarType(context, name);
    if (!type)
      return {};
    recent = {name, type};
  }
  return Type(recent.value.getStorage());
}

bool Parser::startsType(const Token &first) {
  if (first.kind != TokenKind::Word)
    return first.kind == TokenKind::TypeName || first.mark == '(';
  return isCompoundTypeName(first.text) || !getIntegerWidthDigits(first.text).empty() ||
         lookupScalarType(first.text);
}

bool Parser::parseType(Type &type) {
  const char *position = token.begin();
  if (at(TokenKind::Word) && !isCompoundTypeName(token.text)) {
    type = lookupScalarType(token.text);
    if (type) {
      advance();
      return true;
    }
    if (!getIntegerWidthDigits(token.text).empty())
      return errorAt(position) << "integer bitwidth is limited to " << IntegerType::kMaxWidth
                               << " bits";
    return expected("non-function type");
  }

  Attribute parsed;
  auto parse = [&] {
    if (at(TokenKind::Word))
      return parseMemoized(parsed, [&] { return parseCompoundType(parsed); });
    if (at(TokenKind::TypeName))
      return parseDialectSymbol(parsed);
    if (!at('('))
      return expected("non-function type");
    SmallVector<Type, 4> inputs;
    SmallVector<Type, 2> results;
    if (!parseFunctionType(inputs, results))
      return false;
    parsed = FunctionType::get(context, inputs, results);
    return true;
  };
  if (!nested(parse) || !admit(parsed, position))
    return false;
  type = parsed.as<Type>();
  return true;
}

bool Parser::parseTypeList(SmallVectorImpl<Type> &types) {
  return parseList('(', ')', [&] { return parseType(types.emplace_back()); });
}

bool Parser::parseResultTypes(SmallVectorImpl<Type> &types) {
  return at('(') ? parseTypeList(types) : parseType(types.emplace_back());
}

bool Parser::parseFunctionType(SmallVectorImpl<Type> &inputs, SmallVectorImpl<Type> &results) {
  if (at('('))
    return parseTypeList(inputs) && expect("->") && parseResultTypes(results);
  const char *position = token.begin();
  Type type;
  if (!parseType(type))
    return false;
  auto function = type.as<FunctionType>();
  if (!function)
    return errorAt(position) << "expected function type";
  llvm::append_range(inputs, function.getInputs());
  llvm::append_range(results, function.getResults());
  return true;
}

static bool isIntegerOrFloat(Type type) { return type.is<IntegerType>() || type.is<FloatType>(); }

static bool isVectorElement(Type type) { return isIntegerOrFloat(type) || type.isIndex(); }

static bool isStorable(Type type) {
  return isVectorElement(type) || type.is<ComplexType>() || type.is<VectorType>();
}

static bool isTensorElement(Type type) {
  return isStorable(type) || type.getKind() == AttrKind::DeclaredType || type.is<OpaqueType>();
}

static bool isMemRefElement(Type type) {
  return isStorable(type) || type.is<MemRefType>() || type.is<UnrankedMemRefType>();
}

static bool isMemorySpace(Attribute attr) {
  return attr.is<IntegerAttr>() || attr.is<StringAttr>() || attr.is<DictionaryAttr>() ||
         attr.getKind() == AttrKind::Declared || attr.is<OpaqueAttr>();
}

bool Parser::parseElementType(StringRef container, bool (*isValid)(Type), Type &element) {
  const char *position = token.begin();
  return parseType(element) &&
         (isValid(element) || errorAt(position)
                                  << "invalid " << container << " element type " << element);
}

bool Parser::parseCompoundType(Attribute &type) {
  StringRef name = takeText();
  if (!consume('<'))
    return expected("'<' in " + name + " type");
  if (name == "complex") {
    Type element;
    if (!parseElementType(name, isIntegerOrFloat, element))
      return false;
    type = ComplexType::get(element);
  } else if (name == "tuple") {
    SmallVector<Type, 4> types;
    if (!at('>') && !parseList([&] { return parseType(types.emplace_back()); }))
      return false;
    type = TupleType::get(context, types);
  } else if (!(name == "tensor"   ? parseTensorType(type)
               : name == "memref" ? parseMemRefType(type)
                                  : parseVectorType(type))) {
    return false;
  }
  return consume('>') || expected("'>' in " + name + " type");
}

/// Reads the `x` at or after `position`. It is no token of its own: `x4xf32` would be one word.
bool Parser::parseDimensionSeparator(const char *position) {
  if (!textFrom(position).starts_with('x')) {
    resetTo(position);
    if (!token.text.starts_with('x'))
      return expected("'x' in dimension list");
    position = token.begin();
  }
  resetTo(position + 1);
  return true;
}

bool Parser::parseShape(SmallVectorImpl<int64_t> &shape, SmallVectorImpl<bool> *scalable) {
  while (at(TokenKind::Integer) || at(scalable ? '[' : '?')) {
    if (shape.size() == limits::kRank)
      return errorAt(token.begin()) << "a type may have at most " << limits::kRank << " dimensions";
    bool isScalable = consume('[');
    if (isScalable && !at(TokenKind::Integer))
      return expected("the size of a scalable dimension");

    // Only the decimal digits count, for `0x4` is two sizes.
    int64_t size = kDynamic;
    const char *end = token.end();
    if (at(TokenKind::Integer)) {
      auto result = std::from_chars(token.begin(), token.end(), size);
      if (result.ec != std::errc())
        return errorAt(token.begin()) << "invalid dimension";
      end = result.ptr;
    }
    if (scalable && size == 0)
      return errorAt(token.begin()) << "vector types must have positive constant sizes";
    if (isScalable) {
      resetTo(end);
      if (!at(']'))
        return expected("']' after a scalable dimension");
      end = token.end();
    }
    shape.push_back(size);
    if (scalable)
      scalable->push_back(isScalable);
    if (!parseDimensionSeparator(end))
      return false;
  }
  return true;
}

bool Parser::parseShapeOrStar(SmallVectorImpl<int64_t> &shape, bool &hasRank) {
  hasRank = !at('*');
  return hasRank ? parseShape(shape) : parseDimensionSeparator(token.end());
}

bool Parser::parseVectorType(Attribute &type) {
  SmallVector<int64_t, 6> shape;
  SmallVector<bool, 8> scalable;
  Type element;
  if (!parseShape(shape, &scalable) || !parseElementType("vector", isVectorElement, element))
    return false;
  type = VectorType::get(shape, element, scalable);
  return true;
}

bool Parser::parseTensorType(Attribute &type) {
  SmallVector<int64_t, 6> shape;
  bool hasRank = false;
  Type element;
  Attribute encoding;
  if (!parseShapeOrStar(shape, hasRank) || !parseElementType("tensor", isTensorElement, element) ||
      (consume(',') && !parseAttribute(encoding)))
    return false;
  // MLIR cannot read these here.
  if (encoding && (encoding.is<StridedLayoutAttr>() || encoding.is<DenseArrayAttr>() ||
                   encoding.getKind() == AttrKind::Distinct))
    return errorAt(previousEnd) << encoding << " cannot be a tensor's encoding";
  if (hasRank)
    type = TensorType::get(shape, element, encoding);
  else if (encoding)
    return errorAt(previousEnd) << "cannot apply encoding to unranked tensor";
  else
    type = UnrankedTensorType::get(element);
  return true;
}

/// The rank of the memrefs that a layout is for; nothing if `attr` is no layout.
static std::optional<size_t> getLayoutRank(Attribute attr) {
  if (auto map = attr.as<AffineMap>())
    return map.getNumDims();
  if (auto strided = attr.as<StridedLayoutAttr>())
    return strided.getStrides().size();
  return std::nullopt;
}

bool Parser::parseMemRefType(Attribute &type) {
  const char *start = previousEnd;
  SmallVector<int64_t, 6> shape;
  bool hasRank = false;
  Type element;
  if (!parseShapeOrStar(shape, hasRank) || !parseElementType("memref", isMemRefElement, element))
    return false;

  Attribute layout;
  Attribute memorySpace;
  while (consume(',')) {
    const char *position = token.begin();
    Attribute attr;
    if (!parseAttribute(attr))
      return false;
    if (memorySpace)
      return errorAt(position) << "expected the memory space to be last in a memref type";
    std::optional<size_t> rank = getLayoutRank(attr);
    if (!rank && !isMemorySpace(attr))
      return errorAt(start) << "unsupported memory space " << attr;
    if (rank && (!hasRank || layout))
      return errorAt(position) << (layout ? "a memref type has at most one layout"
                                          : "cannot have a layout for unranked memref type");
    if (rank && *rank != shape.size())
      return errorAt(start) << "memref layout mismatch between rank and layout: " << shape.size()
                            << " != " << *rank;
    (rank ? layout : memorySpace) = attr;
  }
  if (hasRank)
    type = MemRefType::get(shape, element, layout, memorySpace);
  else
    type = UnrankedMemRefType::get(element, memorySpace);
  return true;
}
