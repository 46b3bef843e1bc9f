/// The elements of a format that read tokens, values, types and regions.
#include "ParserImpl.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

Context &FormatParser::getContext() const { return parser.context; }
Location FormatParser::getLocation() const { return parser.locate(state.namePosition); }

/// Whether the next token can only come after the op that is being parsed.
static bool atEndOfOp(const Parser &parser) {
  StringRef text = parser.token.text;
  return parser.atLineStart() &&
         (parser.at(TokenKind::Word) ? text.contains('.') || text == "return"
                                     : !parser.at(TokenKind::Punctuation) || text == "}");
}

bool FormatParser::expect(StringRef literal) {
  if (consume(literal))
    return true;
  if (!isWord(literal) || parser.at(TokenKind::Invalid) || parser.at(TokenKind::End) ||
      atEndOfOp(parser))
    return parser.expected("'" + literal + "'");
  return parser.errorAt(parser.token.begin()) << "expected '" << literal << "'";
}

bool FormatParser::consume(StringRef literal) {
  if (!at(literal))
    return false;
  parser.advance();
  return true;
}

bool FormatParser::at(StringRef literal) const {
  // Most tests fail, or are of one character; neither needs a call to compare memory.
  StringRef text = parser.token.text;
  return text.size() == literal.size() && text.front() == literal.front() &&
         (text.size() == 1 || text == literal);
}

bool FormatParser::atOperand() const {
  if (!parser.at(TokenKind::ValueName))
    return false;
  if (!parser.atLineStart())
    return true;
  Lexer ahead = static_cast<const Lexer &>(parser);
  do {
    if (!ahead.consume(TokenKind::ValueName) ||
        (ahead.consume(':') && !ahead.consume(TokenKind::Integer)))
      return true;
  } while (ahead.consume(','));
  return !ahead.at('=');
}

bool FormatParser::atType() const { return parser.startsType(parser.token); }
bool FormatParser::atRegion() const { return parser.at('{'); }
bool FormatParser::atSuccessor() const {
  // The next block's label is none.
  return parser.at(TokenKind::BlockName) &&
         (!parser.atLineStart() || (parser.peek().text != ":" && parser.peek().text != "("));
}

bool FormatParser::atBracedKeyword() const {
  return parser.at('{') && parser.peek().kind == TokenKind::Word;
}

bool FormatParser::error(StringRef message) {
  return parser.errorAt(parser.token.begin()) << message;
}

bool FormatParser::errorAtName(StringRef message) {
  return parser.errorAt(state.namePosition)
         << "'" << state.name << (state.info ? "' op " : "' ") << message;
}

bool FormatParser::parseType(Type &type) { return parser.parseType(type); }
bool FormatParser::parseAttribute(Attribute &attr) { return parser.parseAttribute(attr); }

bool FormatParser::parseElements(ShapedType type, Attribute &attr) {
  return parser.parseElements(type, attr);
}

bool FormatParser::parseKeyword(StringRef &keyword) {
  if (!parser.at(TokenKind::Word))
    return parser.expected("valid keyword");
  keyword = parser.takeText();
  return true;
}

bool FormatParser::parseDictionary(DictionaryAttr &dictionary) {
  dictionary = {};
  return !parser.at('{') || parser.parseDictionary(dictionary);
}

static bool isResultGroup(const OpInfo &info, unsigned group) {
  return group >= info.numOperandGroups && group < info.numOperandGroups + info.numResultGroups;
}

size_t FormatParser::getCount(unsigned group) const {
  const ParseState::Group &parsed = state.groups[group];
  return isResultGroup(*state.info, group) ? parsed.types.size() : parsed.names.size();
}

ArrayRef<Type> FormatParser::getTypes(unsigned group) const { return state.groups[group].types; }

Type FormatParser::getType(unsigned group) const {
  return getTypes(group).empty() ? Type() : getTypes(group).front();
}

void FormatParser::setTypes(unsigned group, ArrayRef<Type> types) {
  // `types` may be a view of the group's own.
  state.groups[group].types = SmallVector<Type, 2>(types);
}

void FormatParser::setType(unsigned group, Type type) {
  ParseState::Group &parsed = state.groups[group];
  parsed.types.assign(isResultGroup(*state.info, group) ? 1 : parsed.names.size(), type);
}

/// Reads as many items as `groups` allow, separated by commas. Past those that are needed, a comma
/// that no item follows is left for the format's next element.
template <typename AtItem, typename StartsItem, typename ParseItem>
static bool parseItems(Parser &parser, ArrayRef<GroupInfo> groups, AtItem atItem,
                       StartsItem startsItem, ParseItem parseItem) {
  size_t least = 0;
  size_t most = groups.size();
  for (const GroupInfo &group : groups) {
    least += group.arity == Arity::Single ? 1 : 0;
    most = group.arity == Arity::Variadic ? SIZE_MAX : most;
  }
  if (most == 0 || (least == 0 && !atItem()))
    return true;
  for (size_t count = 1; parseItem(); ++count) {
    if (count == most || (count >= least && !(parser.at(',') && startsItem(parser.peek()))))
      return true;
    if (!parser.expect(','))
      break;
  }
  return false;
}

static bool startsValue(const Token &token) { return token.kind == TokenKind::ValueName; }

/// Moves the tail of one list of the span's first group on to the other groups.
template <typename List>
static void spread(ParseState &state, GroupSpan span, ArrayRef<uint32_t> sizes,
                   List ParseState::Group::*list) {
  List &all = state.groups[span.first].*list;
  auto *next = all.begin() + sizes[0];
  for (unsigned i = 1; i < span.count; next += sizes[i++])
    (state.groups[span.first + i].*list).assign(next, next + sizes[i]);
  all.truncate(sizes[0]);
}

bool FormatParser::operands(GroupSpan span) {
  ArrayRef<GroupInfo> groups = state.info->groups.slice(span.first, span.count);
  if (groups.empty())
    return true;
  auto &names = state.groups[span.first].names;
  if (!parseItems(
          parser, groups, [&] { return atOperand(); }, startsValue,
          [&] { return parser.parseValueUse(names.emplace_back()); }))
    return false;
  if (span.count == 1)
    return true;
  SmallVector<uint32_t, 8> sizes;
  if (!shareAmongGroups(groups, names.size(), sizes))
    return errorAtName("cannot share its operands equally among its variadic groups");
  spread(state, span, sizes, &ParseState::Group::names);
  return true;
}

/// Reads the name of a block argument into its group.
static bool parseArgumentName(Parser &parser, ParseState::Group &group) {
  if (!parser.at(TokenKind::ValueName))
    return parser.expected("the name of a block argument");
  group.names.push_back({parser.takeText()});
  return true;
}

static bool parseArgumentLocation(Parser &parser, ParseState::Group &group) {
  if (!parser.at("loc"))
    return true;
  group.locations.resize(group.names.size());
  return parser.parseTrailingLocation(group.locations.back());
}

/// Reads a list for a block-argument group, in which each item starts with an argument's name.
template <typename ParseRest>
static bool parseArguments(Parser &parser, ParseState &state, unsigned group, ParseRest parseRest) {
  ParseState::Group &parsed = state.groups[group];
  return parseItems(
      parser, state.info->groups[group], [&] { return startsValue(parser.token); }, startsValue,
      [&] { return parseArgumentName(parser, parsed) && parseRest(parsed); });
}

bool FormatParser::blockArguments(unsigned group) {
  return parseArguments(parser, state, group, [&](ParseState::Group &parsed) {
    return parseArgumentLocation(parser, parsed);
  });
}

bool FormatParser::bind(unsigned argumentGroup, unsigned operandGroup) {
  return parseArguments(parser, state, argumentGroup, [&](ParseState::Group &parsed) {
    return parseArgumentLocation(parser, parsed) && parser.expect('=') &&
           parser.parseValueUse(state.groups[operandGroup].names.emplace_back());
  });
}

bool FormatParser::typedArguments(unsigned group) {
  return parseArguments(parser, state, group, [&](ParseState::Group &parsed) {
    return parser.expect(':') && parser.parseType(parsed.types.emplace_back()) &&
           parseArgumentLocation(parser, parsed);
  });
}

/// Gives a list of types to the groups of a span. If it fits in no way, the first group takes it
/// all, and the mismatch is reported when the op is created.
static bool assignTypes(FormatParser &format, ParseState &state, GroupSpan span,
                        ArrayRef<Type> types) {
  if (span.count == 0)
    return types.empty() || format.errorAtName("has more types than values");
  state.groups[span.first].types.assign(types.begin(), types.end());
  if (span.count == 1)
    return true;
  SmallVector<uint32_t, 8> sizes;
  size_t numNames = 0;
  for (unsigned i = 0; i < span.count; ++i)
    numNames += sizes.emplace_back(state.groups[span.first + i].names.size());
  if (numNames != types.size()) {
    if (numNames != 0)
      return format.errorAtName(
          ("has " + Twine(numNames) + " operands, but " + Twine(types.size()) + " types for them")
              .str());
    sizes.clear();
    if (!shareAmongGroups(state.info->groups.slice(span.first, span.count), types.size(), sizes))
      return true;
  }
  spread(state, span, sizes, &ParseState::Group::types);
  return true;
}

bool FormatParser::types(GroupSpan span) {
  SmallVector<Type, 8> list;
  return parseItems(
             parser, state.info->groups.slice(span.first, span.count), [&] { return atType(); },
             [&](const Token &token) { return parser.startsType(token); },
             [&] { return parser.parseType(list.emplace_back()); }) &&
         assignTypes(*this, state, span, list);
}

bool FormatParser::functionalType(GroupSpan inputs, GroupSpan results) {
  SmallVector<Type, 8> inputTypes;
  SmallVector<Type, 8> resultTypes;
  return parser.parseFunctionType(inputTypes, resultTypes) &&
         assignTypes(*this, state, inputs, inputTypes) &&
         assignTypes(*this, state, results, resultTypes);
}

bool FormatParser::resultList(GroupSpan span) {
  SmallVector<Type, 8> list;
  return parser.parseResultTypes(list) && assignTypes(*this, state, span, list);
}

bool FormatParser::mapOperands(unsigned mapSlot, unsigned group) {
  auto map = getSlot(mapSlot).as<AffineMap>();
  if (!map)
    return errorAtName("expected an affine map");
  auto &names = state.groups[group].names;
  auto parseOperand = [&] { return parser.parseValueUse(names.emplace_back()); };
  if (!parser.parseList('(', ')', parseOperand))
    return false;
  size_t numDims = names.size();
  if (parser.at('[') && !parser.parseList('[', ']', parseOperand))
    return false;
  // MLIR holds only `affine.apply`, whose map has one result, to the kind of brackets.
  bool isSplitRight = numDims == map.getNumDims() || map.getNumResults() != 1;
  return (isSplitRight && names.size() == map.getNumInputs()) ||
         errorAtName(("expected " + Twine(map.getNumDims()) + " dimension and " +
                      Twine(map.getNumSymbols()) + " symbol operands, as its map has")
                         .str());
}

bool FormatParser::successor(unsigned index) {
  return parser.parseSuccessor(state.successors[index]);
}

bool FormatParser::successors(unsigned /*first*/) {
  return !atSuccessor() ||
         parser.parseList([&] { return parser.parseSuccessor(state.successors.emplace_back()); });
}

bool FormatParser::regions(unsigned /*first*/) {
  return !atRegion() || parser.parseList([&] { return region(state.numRegions++); });
}

Region &FormatParser::getRegion(unsigned index) { return state.getRegion(index); }

bool FormatParser::region(unsigned index) {
  const OpInfo &info = *state.info;
  Region &region = state.getRegion(index);
  const char *position = parser.token.begin();
  bool isBody = state.signatureRegion == index;
  auto &arguments = state.signatureArguments;
  SmallVector<Argument, 4> named;
  for (size_t i = info.numOperandGroups + info.numResultGroups; i < info.groups.size(); ++i) {
    const ParseState::Group &group = state.groups[i];
    if (info.groups[i].region != index || group.names.empty())
      continue;
    if (group.types.size() != group.names.size() || llvm::is_contained(group.types, Type()))
      return errorAtName(("names " + Twine(group.names.size()) + " block arguments as '" +
                          info.groups[i].name + "', but has " +
                          Twine(llvm::count_if(group.types, [](Type type) { return !!type; })) +
                          " types for them")
                             .str());
    for (size_t j = 0; j < group.names.size(); ++j)
      named.push_back({group.names[j].name, group.types[j],
                       j < group.locations.size() ? group.locations[j] : TrailingLocation()});
  }

  if (!parser.parseRegion(region, isBody ? arguments : named))
    return false;
  if (isBody && region.empty() && !info.implicitTerminator)
    return parser.errorAt(position) << "expected non-empty function body";
  parser.completeRegion(region, info, index, getLocation());
  return true;
}
