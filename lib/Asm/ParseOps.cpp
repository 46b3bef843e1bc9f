/// Operations, in the custom form and the generic one.
#include "Encodings.h"
#include "ParserImpl.h"

#include "opsmith/Support/Spelling.h"

using namespace opsmith;

void ParseState::start(const OpInfo &opInfo, const char *position) {
  info = &opInfo;
  name = opInfo.name;
  namePosition = position;
  slotInfos = opInfo.slots;
  slots.assign(slotInfos.size(), Attribute());
  extraAttrs.clear();
  writtenGroupSizes = writtenResultSizes = {};
  // The generic form puts all operands in the first group.
  size_t numGroups = std::max<size_t>(opInfo.groups.size(), 1);
  if (groups.size() < numGroups)
    groups.resize(numGroups);
  for (Group &group : MutableArrayRef(groups).take_front(numGroups)) {
    group.names.clear();
    group.types.clear();
    group.locations.clear();
  }
  successors.clear();
  numRegions = 0;
  signatureRegion.reset();
  operands.clear();
  resultTypes.clear();
  groupSizes.clear();
}

void ParseState::start(const AttrInfo &attrInfo, const char *position) {
  info = nullptr;
  name = attrInfo.name;
  namePosition = position;
  slotInfos = attrInfo.slots;
  slots.assign(slotInfos.size(), Attribute());
}

Region &ParseState::getRegion(unsigned index) {
  while (regions.size() <= index)
    regions.emplace_back();
  return regions[index];
}

bool Parser::parseValueUse(ValueUse &use) {
  if (!at(TokenKind::ValueName))
    return expected("SSA operand");
  use = {token.text};
  advance();
  // Anything else that starts with `#` may be an attribute that follows the operand.
  if (!at(TokenKind::AttrName) || !llvm::isDigit(token.text[1]))
    return true;
  if (token.text.drop_front().getAsInteger(10, use.index) || use.index > INT32_MAX)
    return errorAt(token.begin()) << "invalid SSA value result number";
  advance();
  return true;
}

bool Parser::parseSuccessor(Block *&block) {
  if (!at(TokenKind::BlockName))
    return expected("block name");
  block = scopes.referToBlock(takeText());
  return true;
}

bool Parser::parseResultNames(ParseState &state) {
  state.resultNames.clear();
  if (!at(TokenKind::ValueName))
    return true;
  auto parseName = [&]() -> bool {
    if (!at(TokenKind::ValueName))
      return expected("valid SSA identifier");
    StringRef name = token.text;
    advance();
    int64_t count = 1;
    if (consume(':') && !parseInteger(count))
      return false;
    if (count < 1 || count > INT32_MAX)
      return errorAt(name.begin()) << "invalid number of results " << count;
    state.resultNames.push_back({name, static_cast<uint32_t>(count)});
    return true;
  };
  return parseList(parseName) && (consume('=') || expected("'=' after SSA name"));
}

bool Parser::bindResultNames(const ParseState &state, Operation *op) {
  uint64_t total = 0;
  for (const ParseState::ResultName &result : state.resultNames)
    total += result.count;
  if (total != 0 && total != op->getNumResults())
    return errorAt(state.resultNames.front().name.begin())
           << "operation defines " << op->getNumResults() << " results but was provided " << total
           << " to bind";
  unsigned next = 0;
  for (auto [name, count] : state.resultNames) {
    if (!scopes.defineValues(name, op->getResult(next), count))
      return false;
    next += count;
  }
  return true;
}

static std::string suggestOp(const Context &context, StringRef name) {
  SmallVector<StringRef, 0> names;
  for (const DialectInfo *dialect : context.getDialects()) {
    for (const OpInfo *op : dialect->ops) {
      // A name that lacks only its dialect is no misspelling, and would not count as close.
      if (op->name.split('.').second == name)
        return didYouMean(op->name, op->name);
      names.push_back(op->name);
    }
  }
  return didYouMean(name, names);
}

const OpInfo *Parser::parseOpName() {
  const char *position = token.begin();
  bool isGeneric = at(TokenKind::String);
  if (!isGeneric && !at(TokenKind::Word)) {
    expected("operation name in quotes");
    return nullptr;
  }
  StringRef written = takeText();
  if (const OpInfo *info = context.lookupOp(written))
    return info;

  StringRef name = written;
  SmallVector<char, 48> storage;
  if (!isGeneric && !defaultDialect.empty() && !written.contains('.')) {
    name = (defaultDialect + "." + written).toStringRef(storage);
    if (const OpInfo *info = context.lookupOp(name))
      return info;
  }
  bool isForeign = !context.lookupDialect(name.split('.').first);
  if (name.empty() || name.contains('\0')) {
    errorAt(position) << "invalid operation name";
    return nullptr;
  }
  if (isGeneric && isForeign && options.allowUnregistered)
    return &context.getUnregisteredOp(name);

  std::string hint = suggestOp(context, written);
  if (hint.empty() && name != written)
    hint = suggestOp(context, name);
  if (hint.empty() && isGeneric && isForeign)
    hint = "; --allow-unregistered-dialect keeps the ops of other dialects";
  errorAt(position) << (isGeneric ? "unregistered operation '" : "custom op '") << written
                    << (isGeneric ? "'" : "' is unknown") << hint;
  // The generic form can be read without a definition. A whole foreign dialect needs one error.
  hadError = true;
  return isGeneric && !isForeign ? &context.getUnregisteredOp(name) : nullptr;
}

bool Parser::parseOperation(Block *block) {
  StateLease lease(*this);
  ParseState &state = *lease;
  if (!parseResultNames(state))
    return false;
  const char *position = token.begin();
  bool isGeneric = at(TokenKind::String);
  const OpInfo *info = parseOpName();
  if (!info)
    return false;
  state.start(*info, position);
  if (scopes.getDepth() == 1)
    isInWrittenModule = block->empty() && info->name == "builtin.module";

  Operation *op = nullptr;
  TrailingLocation trailing;
  if (!(isGeneric ? parseGenericOp(state, op) : parseCustomOp(state, op)) ||
      !parseTrailingLocation(trailing))
    return false;
  block->insert(op);
  applyLocation(trailing, op);
  return bindResultNames(state, op);
}

bool Parser::resolveOperands(ParseState &state, const ParseState::Group &group) {
  if (group.names.size() != group.types.size())
    return errorAt(state.namePosition)
           << "'" << state.name << "' op has " << group.names.size() << " operands in a list, but "
           << group.types.size() << " types for them";
  for (size_t i = 0; i < group.names.size(); ++i) {
    if (!group.types[i])
      return errorAt(group.names[i].name.begin())
             << "'" << state.name << "' op cannot infer the type of this operand";
    state.operands.push_back(scopes.resolve(group.names[i], group.types[i]));
  }
  return true;
}

bool Parser::parseCustomOp(ParseState &state, Operation *&op) {
  const OpInfo &info = *state.info;
  if (!info.parse)
    return errorAt(state.namePosition) << "'" << info.name << "' has no custom assembly form";
  state.numRegions = info.regions.size() - (info.hasTrait(trait::VariadicRegions) ? 1 : 0);
  state.successors.resize(info.numSuccessors - (info.hasTrait(trait::VariadicSuccessors) ? 1 : 0));

  StringRef outerDialect = std::exchange(defaultDialect, info.defaultDialect);
  FormatParser format(*this, state);
  if (!info.parse(format))
    return false;
  defaultDialect = outerDialect;

  for (unsigned i = 0; i < info.numOperandGroups + info.numResultGroups; ++i) {
    const ParseState::Group &group = state.groups[i];
    state.groupSizes.push_back(group.types.size());
    if (i >= info.numOperandGroups)
      llvm::append_range(state.resultTypes, group.types);
    else if (!resolveOperands(state, group))
      return false;
  }
  if (llvm::is_contained(state.resultTypes, Type()))
    return errorAt(state.namePosition) << "'" << info.name << "' op cannot infer its result types";
  op = createCustomOp(state);
  return true;
}

/// MLIR still reads the older spelling.
static bool namesGroupSizes(const OpInfo &info, StringRef name) {
  return info.hasTrait(trait::SizedOperandGroups) &&
         (name == kGroupSizesName || name == "operand_segment_sizes");
}

/// Where the op keeps the attribute `name`; null if it is an extra one.
static Attribute *findProperty(ParseState &state, StringRef name) {
  if (state.info->hasTrait(trait::Unregistered))
    return nullptr;
  if (std::optional<unsigned> slot = state.info->findSlot(name))
    return &state.slots[*slot];
  if (state.info->hasTrait(trait::SizedResultGroups) && name == kResultSizesName)
    return &state.writtenResultSizes;
  return namesGroupSizes(*state.info, name) ? &state.writtenGroupSizes : nullptr;
}

bool Parser::addAttribute(ParseState &state, StringRef name, Attribute value,
                          const char *position) {
  Attribute *property = findProperty(state, name);
  if (!property) {
    state.extraAttrs.push_back({StringAttr::get(context, name), value});
    return true;
  }
  if (*property)
    return errorAt(position) << "'" << state.name << "' op has attribute '" << name << "' twice";
  *property = value;
  return true;
}

bool Parser::parseProperties(ParseState &state) {
  const OpInfo &info = *state.info;
  if (info.hasTrait(trait::Unregistered))
    return parseAttribute(state.slots[0]) && expect('>');
  bool hasNone = info.slots.empty() && !info.hasTrait(trait::SizedOperandGroups);
  if (hasNone && at('{') && peek().mark == '}') {
    errorAt(token.begin()) << "'" << info.name << "' op takes no properties";
    hadError = true;
  }
  auto addProperty = [&](StringRef name, Attribute value, const char *position) {
    if (findProperty(state, name))
      return addAttribute(state, name, value, position);
    SmallVector<StringRef, 8> names;
    for (const SlotInfo &slot : info.slots)
      names.push_back(slot.name);
    if (info.hasTrait(trait::SizedOperandGroups))
      names.push_back(kGroupSizesName);
    errorAt(position) << "'" << info.name << "' op has no property '" << name << "'"
                      << didYouMean(name, names);
    hadError = true;
    return true;
  };
  return parseEntries(addProperty) && expect('>');
}

bool Parser::parseGenericOp(ParseState &state, Operation *&op) {
  ParseState::Group &all = state.groups.front();
  auto parseOperand = [&] { return parseValueUse(all.names.emplace_back()); };
  auto parseTarget = [&] { return parseSuccessor(state.successors.emplace_back()); };
  auto parseNextRegion = [&] { return parseRegion(state.getRegion(state.numRegions++)); };
  // As in MLIR, a property wins over an attribute of the same name.
  auto addUnlessProperty = [&](StringRef name, Attribute value, const char *position) {
    Attribute *property = findProperty(state, name);
    return (property && *property) || addAttribute(state, name, value, position);
  };
  if (!parseList('(', ')', parseOperand) ||
      (consume('[') && !(parseList(parseTarget) && expect(']'))) ||
      (consume('<') && !parseProperties(state)) ||
      (consume('(') && !(parseList(parseNextRegion) && expect(')'))) ||
      (at('{') && !parseEntries(addUnlessProperty)))
    return false;

  if (!consume(':'))
    return expected("':' followed by operation type");
  const char *typePosition = token.begin();
  if (!parseFunctionType(all.types, state.resultTypes))
    return false;
  if (all.types.size() != all.names.size())
    return errorAt(typePosition) << "expected " << all.names.size() << " operand type"
                                 << (all.names.size() == 1 ? "" : "s") << " but had "
                                 << all.types.size();
  if (!resolveOperands(state, all))
    return false;
  op = createGenericOp(state);
  return true;
}
