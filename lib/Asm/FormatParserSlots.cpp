/// The elements of a format that read attributes.
#include "Encodings.h"
#include "ParserImpl.h"

#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Support/Spelling.h"

using namespace opsmith;

Attribute FormatParser::getSlot(unsigned slot) const {
  Attribute value = state.slots[slot];
  return value ? value : parser.context.getDefault(state.slotInfos[slot]);
}

void FormatParser::setSlot(unsigned slot, Attribute value) { state.slots[slot] = value; }

/// Fills a slot, unless a dictionary earlier in the format has.
static bool fill(Parser &parser, ParseState &state, unsigned slot, Attribute value) {
  if (state.slots[slot])
    return parser.errorAt(state.namePosition)
           << "'" << state.name << "' has attribute '" << state.slotInfos[slot].name << "' twice";
  state.slots[slot] = value;
  return true;
}

static Type getIntegerType(Context &context, const SlotInfo &slot) {
  return slot.width == 0 ? Type(IndexType::get(context))
                         : IntegerType::get(context, slot.width, slot.signedness);
}

static bool unknownCase(const Parser &parser, const EnumInfo &info, StringRef text,
                        const char *position) {
  SmallVector<StringRef, 16> keywords;
  for (const EnumCase &enumCase : info.cases)
    keywords.push_back(enumCase.keyword);
  return parser.errorAt(position) << "expected one of [" << llvm::join(keywords, ", ") << "] for "
                                  << info.name << didYouMean(text, keywords);
}

/// Adds the case or flags that `text` spells to `value`.
static bool addCases(const Parser &parser, const EnumInfo &info, StringRef text,
                     const char *position, int64_t &value) {
  SmallVector<StringRef, 4> keywords;
  if (info.separator.empty())
    keywords.push_back(text);
  else
    text.split(keywords, info.separator.trim());
  for (StringRef keyword : keywords) {
    std::optional<int64_t> found = info.lookup(keyword.trim());
    if (!found)
      return unknownCase(parser, info, keyword, position);
    value |= *found;
  }
  return true;
}

static bool parseEnum(Parser &parser, const SlotInfo &slot, Attribute &attr) {
  const EnumInfo &info = *slot.enumInfo;
  StringRef separator = info.separator.trim();
  // A comma may instead lead on to the format's next element.
  auto consumeSeparator = [&] {
    return !separator.empty() && parser.at(separator) &&
           (separator != "," || info.lookup(parser.peek().text)) && parser.consume(separator);
  };
  int64_t value = 0;
  do {
    const char *position = parser.token.begin();
    bool isText = parser.at(TokenKind::Word) || parser.at(TokenKind::String);
    if (!addCases(parser, info, isText ? parser.takeText() : "", position, value))
      return false;
  } while (consumeSeparator());
  attr = codec::makeInt(parser.context, value, slot.width);
  return true;
}

static bool parseText(Parser &parser, TokenKind kind, StringRef what, Attribute &attr) {
  if (!parser.at(kind))
    return parser.expected(what);
  attr = StringAttr::get(parser.context, parser.takeText());
  return true;
}

static bool atBareList(Parser &parser, const SlotInfo &slot) {
  return slot.syntax == Syntax::DenseArray ? parser.atNumber() : parser.atAttribute();
}

static bool parseBareList(Parser &parser, const SlotInfo &slot, Attribute &attr) {
  bool isEmpty = !atBareList(parser, slot);
  if (slot.syntax == Syntax::DenseArray) {
    Type element = getIntegerType(parser.context, slot);
    SmallVector<int64_t, 8> values;
    if (!isEmpty && !parser.parseArrayValues(element, values))
      return false;
    attr = DenseArrayAttr::get(element, values);
    return true;
  }
  SmallVector<Attribute, 8> elements;
  if (!isEmpty && !parser.parseList([&] { return parser.parseAttribute(elements.emplace_back()); }))
    return false;
  attr = ArrayAttr::get(parser.context, elements);
  return true;
}

static bool parseInSyntax(Parser &parser, const SlotInfo &slot, Attribute &attr) {
  Context &context = parser.context;
  if (slot.isBare)
    return parseBareList(parser, slot, attr);
  // An alias, or an attribute in full, may stand in for any short spelling.
  if (parser.at(TokenKind::AttrName) || parser.at(TokenKind::TypeName))
    return parser.parseAttribute(attr);
  switch (slot.syntax) {
  case Syntax::Full:
    break;
  case Syntax::Integer:
    return parser.parseNumber(getIntegerType(context, slot), /*mayHaveType=*/false, attr);
  case Syntax::Float:
    return parser.parseNumber(FloatType::get(context, slot.width), /*mayHaveType=*/false, attr);
  case Syntax::DenseArray: {
    Type element = getIntegerType(context, slot);
    SmallVector<int64_t, 8> values;
    if (!parser.expect('[') || (!parser.at(']') && !parser.parseArrayValues(element, values)))
      return false;
    attr = DenseArrayAttr::get(element, values);
    return parser.expect(']');
  }
  case Syntax::IntegerArray: {
    Type element = getIntegerType(context, slot);
    SmallVector<Attribute, 8> elements;
    if (!parser.parseList('[', ']', [&] {
          return parser.parseNumber(element, /*mayHaveType=*/true, elements.emplace_back());
        }))
      return false;
    attr = ArrayAttr::get(context, elements);
    return true;
  }
  case Syntax::String:
    return parseText(parser, TokenKind::String, "string", attr);
  case Syntax::SymbolName:
    return parseText(parser, TokenKind::SymbolName, "valid '@'-identifier for symbol name", attr);
  case Syntax::Keyword:
    return parseText(parser, parser.at(TokenKind::String) ? TokenKind::String : TokenKind::Word,
                     "valid keyword", attr);
  case Syntax::Enum:
    return parseEnum(parser, slot, attr);
  case Syntax::Declared:
    return parser.parseDeclaredBody(*slot.attrInfo, parser.token.begin(), attr);
  }
  return parser.parseAttribute(attr);
}

bool FormatParser::attr(unsigned slot) {
  Attribute value;
  return parseInSyntax(parser, state.slotInfos[slot], value) && fill(parser, state, slot, value);
}

bool FormatParser::qualifiedAttr(unsigned slot) {
  Attribute value;
  return parser.parseAttribute(value) && fill(parser, state, slot, value);
}

static bool atSlot(Parser &parser, const SlotInfo &slot) {
  if (slot.isBare)
    return atBareList(parser, slot);
  // A string with `(` after it names the next op.
  bool atString = parser.at(TokenKind::String) && !parser.touches('(');
  switch (slot.syntax) {
  case Syntax::Full:
    break;
  case Syntax::Integer:
  case Syntax::Float:
    return parser.atNumber() || (slot.width == 1 && parser.atBool());
  case Syntax::DenseArray:
  case Syntax::IntegerArray:
    return parser.at('[');
  case Syntax::String:
    return atString;
  case Syntax::SymbolName:
    return parser.at(TokenKind::SymbolName);
  case Syntax::Keyword:
    return atString || (parser.at(TokenKind::Word) && !parser.atLineStart());
  case Syntax::Enum:
    return atString || slot.enumInfo->lookup(parser.token.text);
  case Syntax::Declared:
    return parser.at('<') || parser.at(TokenKind::AttrName) ||
           (!slot.attrInfo->slots.empty() && slot.attrInfo->slots.front().syntax == Syntax::Enum &&
            atSlot(parser, slot.attrInfo->slots.front()));
  }
  return parser.at(TokenKind::String) ? atString : !parser.at("loc") && parser.atAttribute();
}

bool FormatParser::atAttr(unsigned slot) const { return atSlot(parser, state.slotInfos[slot]); }

static bool parseAttributes(Parser &parser, ParseState &state) {
  return parser.parseEntries([&](StringRef name, Attribute value, const char *position) {
    return parser.addAttribute(state, name, value, position);
  });
}

bool FormatParser::attrDict() { return !parser.at('{') || parseAttributes(parser, state); }

bool FormatParser::attrDictWithKeyword() {
  return !parser.consume("attributes") || parseAttributes(parser, state);
}

bool FormatParser::propDict() { return !parser.consume('<') || parser.parseProperties(state); }

/// Replaces the strings in an array with the enum attributes that they name.
static bool convertCases(const Parser &parser, const SlotInfo &slot, const char *position,
                         Attribute &value) {
  const SlotInfo *parameter = getEnumOfElements(slot);
  if (!parameter || !value.is<ArrayAttr>())
    return true;
  SmallVector<Attribute, 8> elements(value.as<ArrayAttr>().getElements());
  for (Attribute &element : elements) {
    auto text = element.as<StringAttr>();
    if (!text)
      continue;
    int64_t number = 0;
    if (!addCases(parser, *parameter->enumInfo, text.getValue(), position, number))
      return false;
    element = slot.attrInfo->get(parser.context,
                                 codec::makeInt(parser.context, number, parameter->width));
  }
  value = ArrayAttr::get(parser.context, elements);
  return true;
}

bool FormatParser::dict() {
  return parser.parseEntries([&](StringRef name, Attribute value, const char *position) {
    std::optional<unsigned> slot = state.info->findSlot(name);
    return (!slot || convertCases(parser, state.slotInfos[*slot], position, value)) &&
           parser.addAttribute(state, name, value, position);
  });
}

bool FormatParser::inlineMap(unsigned slot) {
  Attribute map;
  return parseAffineMap(parser, map) && fill(parser, state, slot, map);
}

static Attribute makeIntegers(Context &context, const SlotInfo &slot, ArrayRef<int64_t> values) {
  return slot.syntax == Syntax::IntegerArray ? codec::makeIntArray(context, values, slot.width)
                                             : codec::makeDenseArray(context, values, slot.width);
}

bool FormatParser::mixed(unsigned group, unsigned staticSlot, unsigned scalableSlot) {
  // As in MLIR, a list in brackets that has no slot for the marks accepts them and drops them.
  bool mayScale = scalableSlot != kNoSlot || parser.followsOpeningBracket();
  SmallVector<int64_t, 8> values;
  SmallVector<int64_t, 8> scalable;
  auto parseEntry = [&] {
    bool isScalable = mayScale && parser.consume('[');
    scalable.push_back(isScalable ? 1 : 0);
    int64_t &value = values.emplace_back(kDynamic);
    return (parser.at(TokenKind::ValueName)
                ? parser.parseValueUse(state.groups[group].names.emplace_back())
                : parser.parseInteger(value)) &&
           (!isScalable || parser.expect(']'));
  };
  bool atEntry =
      parser.at(TokenKind::ValueName) || parser.atNumber() || (mayScale && parser.at('['));
  auto fillWith = [&](unsigned slot, ArrayRef<int64_t> list) {
    return fill(parser, state, slot, makeIntegers(parser.context, state.slotInfos[slot], list));
  };
  return (!atEntry || parser.parseList(parseEntry)) && fillWith(staticSlot, values) &&
         (scalableSlot == kNoSlot || fillWith(scalableSlot, scalable));
}

namespace {

/// The inputs or the results of a signature.
struct SignatureSide {
  SmallVector<Type, 8> types;
  SmallVector<DictionaryAttr, 8> attrs;

  bool parseEntry(FormatParser &format) {
    return format.parseType(types.emplace_back()) && format.parseDictionary(attrs.emplace_back());
  }

  /// A dictionary for each entry; null if all are empty.
  Attribute getAttrs(Context &context) const {
    if (llvm::all_of(attrs, [](DictionaryAttr entry) { return entry.getEntries().empty(); }))
      return {};
    SmallVector<Attribute, 8> all;
    for (DictionaryAttr entry : attrs)
      all.push_back(entry ? entry : DictionaryAttr::get(context, {}));
    return ArrayAttr::get(context, all);
  }
};

} // namespace

bool FormatParser::signature(unsigned typeSlot, unsigned argAttrsSlot, unsigned resAttrsSlot,
                             unsigned region) {
  SignatureSide inputs;
  SignatureSide results;
  auto &arguments = state.signatureArguments;
  arguments.clear();
  state.signatureRegion = region;
  auto parseInput = [&]() -> bool {
    bool isNamed = parser.at(TokenKind::ValueName);
    if (!inputs.types.empty() && isNamed == arguments.empty())
      return error(isNamed ? "expected type instead of SSA identifier" : "expected SSA identifier");
    Argument argument;
    if (isNamed)
      argument.name = parser.takeText();
    if ((isNamed && !parser.expect(':')) || !inputs.parseEntry(*this) ||
        !parser.parseTrailingLocation(argument.location))
      return false;
    argument.type = inputs.types.back();
    if (isNamed)
      arguments.push_back(argument);
    return true;
  };
  // Without parentheses, a `{` after the result starts the body.
  auto parseResults = [&] {
    return parser.at('(') ? parser.parseList('(', ')', [&] { return results.parseEntry(*this); })
                          : parser.parseType(results.types.emplace_back());
  };
  if (!parser.parseList('(', ')', parseInput) || (parser.consume("->") && !parseResults()))
    return false;

  Context &context = parser.context;
  auto fillAttrs = [&](unsigned slot, const SignatureSide &side) {
    Attribute attrs = side.getAttrs(context);
    if (!attrs)
      return true;
    return slot == kNoSlot ? errorAtName("takes no attributes in its signature")
                           : fill(parser, state, slot, attrs);
  };
  return fill(parser, state, typeSlot, FunctionType::get(context, inputs.types, results.types)) &&
         fillAttrs(argAttrsSlot, inputs) && fillAttrs(resAttrsSlot, results);
}

bool FormatParser::structOf(ArrayRef<unsigned> slots) {
  SmallVector<StringRef, 8> names;
  for (unsigned slot : slots)
    names.push_back(state.slotInfos[slot].name);
  auto parseField = [&]() -> bool {
    StringRef name;
    if (!parseKeyword(name))
      return false;
    const StringRef *found = llvm::find(names, name);
    if (found == names.end())
      return parser.errorAt(name.begin()) << "'" << state.name << "' has no parameter '" << name
                                          << "'" << didYouMean(name, names);
    return parser.expect('=') && attr(slots[found - names.begin()]);
  };
  if (parser.at(TokenKind::Word) && !parser.parseList(parseField))
    return false;
  for (auto [slot, name] : llvm::zip_equal(slots, names))
    if (!state.slots[slot] && state.slotInfos[slot].presence == Presence::Required)
      return errorAtName(("is missing required parameter '" + name + "'").str());
  return true;
}
