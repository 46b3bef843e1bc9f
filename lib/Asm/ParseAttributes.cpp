/// The builtin attributes, but for those that hold elements.
#include "ParserImpl.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

using namespace opsmith;

bool Parser::parseMemoized(Attribute &attr, function_ref<bool()> parse) {
  // The extent is not known before the parse, so the key runs to the first closing bracket.
  StringRef rest = textFrom(token.begin());
  StringRef window = rest.take_front(256);
  size_t close = window.find('>');
  if (close != StringRef::npos && window[close - 1] == '-')
    close = window.find('>', close + 1);
  size_t hash = llvm::xxh3_64bits(window.take_front(close));
  Spelling &recent = recentSpellings[hash % recentSpellings.size()];
  if (recent.value && rest.starts_with(recent.text)) {
    attr = recent.value;
    resetTo(rest.begin() + recent.text.size());
    return true;
  }

  size_t expansionBefore = aliasExpansion;
  if (!parse())
    return false;
  StringRef text = rest.take_front(previousEnd - rest.begin());
  // Each use of an alias has to count towards the limit.
  if (text.back() == '>' && aliasExpansion == expansionBefore)
    recent = {text, attr};
  return true;
}

bool Parser::atAttribute() {
  static constexpr StringLiteral kKeywords[] = {"affine_map",     "affine_set", "array", "dense",
                                                "dense_resource", "distinct",   "false", "loc",
                                                "sparse",         "strided",    "true",  "unit"};
  return atNumber() || at('[') || at('{') || at(TokenKind::String) || at(TokenKind::SymbolName) ||
         at(TokenKind::AttrName) || llvm::is_contained(kKeywords, token.text) || startsType(token);
}

bool Parser::parseAttribute(Attribute &attr) {
  const char *position = token.begin();
  return nested([&] { return parseAnyAttribute(attr); }) && admit(attr, position);
}

bool Parser::parseAnyAttribute(Attribute &attr) {
  if (atNumber())
    return parseNumber({}, /*mayHaveType=*/true, attr);
  if (at(TokenKind::AttrName))
    return parseDialectSymbol(attr);
  if (at(TokenKind::SymbolName))
    return parseSymbolRef(attr);
  if (at(TokenKind::String)) {
    StringRef text = takeText();
    Type type;
    if (!parseOptionalType(type))
      return false;
    attr = StringAttr::get(context, text, type.is<NoneType>() ? Type() : type);
    return true;
  }
  if (at('[')) {
    SmallVector<Attribute, 8> elements;
    if (!parseList('[', ']', [&] { return parseAttribute(elements.emplace_back()); }))
      return false;
    attr = ArrayAttr::get(context, elements);
    return true;
  }
  if (at('{')) {
    DictionaryAttr dictionary;
    bool parsed = parseDictionary(dictionary);
    attr = dictionary;
    return parsed;
  }
  return parseKeywordAttribute(attr);
}

bool Parser::parseKeywordAttribute(Attribute &attr) {
  if (at("affine_map") || at("affine_set"))
    return parseMemoized(attr, [&] {
      auto *parse = takeText() == "affine_map" ? parseAffineMap : parseIntegerSet;
      return expect('<') && parse(*this, attr) && expect('>');
    });
  if (at("strided"))
    return parseStridedLayout(attr);
  if (at("array"))
    return parseMemoized(attr, [&] { return parseDenseArray(attr); });
  if (at("dense") || at("sparse") || at("dense_resource"))
    return parseElements({}, attr);
  if (at("distinct"))
    return parseDistinct(attr);
  if (consume("loc"))
    return expect('(') && parseLocation(attr) && expect(')');
  if (atBool()) {
    attr = IntegerAttr::getBool(context, takeText() == "true");
    return true;
  }
  if (consume("unit")) {
    attr = UnitAttr::get(context);
    return true;
  }
  if (!startsType(token))
    return expected("attribute value");
  Type type;
  bool parsed = parseType(type);
  attr = type;
  return parsed;
}

bool Parser::parseNumber(Type type, bool mayHaveType, Attribute &attr) {
  Literal literal;
  if (!parseLiteral(literal) || (mayHaveType && !parseOptionalType(type)))
    return false;
  if (!type && literal.token.kind == TokenKind::Float)
    type = FloatType::get(context, 64);
  else if (!type)
    type = IntegerType::get(context, 64);
  APInt bits;
  if (!convertNumber(*this, literal, type, bits))
    return false;
  if (auto floatType = type.as<FloatType>())
    attr = FloatAttr::get(floatType, APFloat(floatType.getSemantics(), bits));
  else
    attr = IntegerAttr::get(type, bits);
  return true;
}

bool Parser::parseEntries(EntryHandler handle) {
  if (at(TokenKind::AttrName)) {
    const char *position = token.begin();
    Attribute attr;
    if (!parseAttribute(attr))
      return false;
    if (!attr.is<DictionaryAttr>())
      return errorAt(position) << "expected a dictionary, but found " << attr;
    return llvm::all_of(attr.as<DictionaryAttr>().getEntries(), [&](NamedAttribute entry) {
      return handle(entry.name.getValue(), entry.value, position);
    });
  }

  llvm::SmallDenseSet<llvm::CachedHashStringRef, 8> seen;
  return parseList('{', '}', [&]() -> bool {
    const char *position = token.begin();
    if (!at(TokenKind::Word) && !at(TokenKind::String))
      return expected("attribute name");
    StringRef name = takeText();
    if (name.empty())
      return errorAt(position) << "expected valid attribute name";
    if (!seen.insert(llvm::CachedHashStringRef(name)).second)
      return errorAt(position) << "duplicate key '" << name << "' in dictionary attribute";
    if (!consume('='))
      return handle(name, UnitAttr::get(context), position);
    Attribute value;
    return parseAttribute(value) && handle(name, value, position);
  });
}

bool Parser::parseDictionary(DictionaryAttr &dictionary) {
  SmallVector<NamedAttribute, 4> entries;
  if (!parseEntries([&](StringRef name, Attribute value, const char *) {
        entries.push_back({StringAttr::get(context, name), value});
        return true;
      }))
    return false;
  dictionary = DictionaryAttr::get(context, entries);
  return true;
}

bool Parser::parseSymbolRef(Attribute &attr) {
  SmallVector<StringAttr, 2> path{StringAttr::get(context, takeText())};
  while (at(':') && peek().mark == ':') {
    advance();
    advance();
    if (!at(TokenKind::SymbolName))
      return expected("nested symbol reference identifier");
    path.push_back(StringAttr::get(context, takeText()));
  }
  attr = SymbolRefAttr::get(path);
  return true;
}

bool Parser::parseStridedLayout(Attribute &attr) {
  auto parseSize = [&](int64_t &size) -> bool {
    const char *position = token.begin();
    size = kDynamic;
    if (consume('?'))
      return true;
    return parseInteger(size) &&
           (!isDynamic(size) || errorAt(position) << "integer value too large");
  };
  StridedLayout layout;
  advance();
  if (!expect('<') ||
      !parseList('[', ']', [&] { return parseSize(layout.strides.emplace_back()); }) ||
      (consume(',') && !(expect("offset") && expect(':') && parseSize(layout.offset))))
    return false;
  attr = StridedLayoutAttr::get(context, layout);
  return expect('>');
}

bool Parser::parseDistinct(Attribute &attr) {
  const char *position = token.begin();
  advance();
  int64_t number = 0;
  Attribute referenced = UnitAttr::get(context);
  if (!expect('[') || !(at(TokenKind::Integer) || expected("distinct ID")) ||
      !parseInteger(number) || !expect(']') || !expect('<') ||
      (!at('>') && !parseAttribute(referenced)) || !expect('>'))
    return false;

  // The number holds only in this file; the address of its first use is unique in the context.
  int64_t identity = reinterpret_cast<intptr_t>(position);
  Attribute &known = distinctAttrs[number];
  if (!known)
    known = Attribute::get(context, {AttrKind::Distinct, identity, referenced});
  attr = known;
  return attr.getChildren()[0] == referenced ||
         errorAt(position) << "referenced attribute does not match previous definition: "
                           << attr.getChildren()[0];
}
