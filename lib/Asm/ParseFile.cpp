/// The top level of a file: ops, aliases and metadata.
#include "ParserImpl.h"

#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace opsmith;

bool Parser::parseAliasDefinition() {
  bool isType = at(TokenKind::TypeName);
  StringRef kind = isType ? "type" : "attribute";
  StringRef name = takeText();
  if (aliases.find(name))
    return errorAt(name.begin()) << "redefinition of " << kind << " alias id '" << name.drop_front()
                                 << "'";
  if (name.contains('.'))
    return errorAt(name.begin()) << kind << " names with a '.' are reserved for dialects";
  if (!consume('='))
    return expected("'=' in " + kind + " alias definition");

  const char *start = token.begin();
  size_t expansionBefore = aliasExpansion;
  Attribute value;
  Type type;
  if (!(isType ? parseType(type) : parseAttribute(value)))
    return false;
  if (isType)
    value = type;
  size_t expansion = aliasExpansion - expansionBefore + (previousEnd - start);
  // These are printed as aliases again, so what they hold is written out once.
  if (value.is<AffineMap>() || value.is<IntegerSet>() || value.getKind() == AttrKind::Location)
    expansion = 0;
  else
    aliasExpansion = expansionBefore;
  aliases.push(name, {value, expansion});
  return true;
}

bool Parser::parseAliasUse(Attribute &attr) {
  StringRef name = takeText();
  const auto *found = aliases.find(name);
  if (!found)
    return errorAt(name.begin()) << "undefined symbol alias id '" << name.drop_front() << "'";
  attr = found->value.attr;
  aliasExpansion += found->value.expansion;
  return aliasExpansion <= limits::kAliasExpansionBytes ||
         errorAt(name.begin()) << "aliases may expand to at most "
                               << (limits::kAliasExpansionBytes >> 20) << " MiB of text";
}

/// Whether `blob` is `0x`, a power of two in four little-endian bytes, and the data.
static bool isValidBlob(StringRef blob) {
  if (!blob.consume_front("0x") || blob.size() < 8 || !isHex(blob))
    return false;
  uint32_t alignment = llvm::support::endian::read32le(llvm::fromHex(blob.take_front(8)).data());
  return alignment == 0 || llvm::isPowerOf2_32(alignment);
}

/// Returns the hexadecimal digits that follow the prefix and the alignment.
static std::optional<StringRef> getResourceDigits(ResourceElementsAttr resource) {
  return resource.getContext().getResource(resource.getKey()).transform([](StringRef blob) {
    return blob.drop_front(StringRef("0x00000000").size());
  });
}

std::optional<size_t> opsmith::getResourceSize(ResourceElementsAttr resource) {
  return getResourceDigits(resource).transform([](StringRef digits) { return digits.size() / 2; });
}

void opsmith::decodeResource(ResourceElementsAttr resource, char *data) {
  decodeHex(getResourceDigits(resource).value_or(""), data);
}

bool Parser::parseResource(StringRef owner, bool isExternal) {
  if (!at(TokenKind::Word) && !at(TokenKind::String))
    return expected("identifier key for 'resource' entry");
  StringRef key = takeText();
  if (!expect(':'))
    return false;
  const char *position = token.begin();
  bool isFlag = isExternal && atBool();
  if (!isFlag && !at(TokenKind::String))
    return expected("a string for resource '" + key + "'");
  StringRef text = takeText();
  if ((!isExternal || text.starts_with("0x")) && !isValidBlob(text))
    return errorAt(position) << "expected hex string blob for key '" << key
                             << "', with its alignment in the first 4 bytes";
  if (!isExternal) {
    context.setResource(key, text);
    return true;
  }
  Attribute value = isFlag ? IntegerAttr::getBool(context, text == "true")
                           : Attribute(StringAttr::get(context, text));
  externalResources.push_back(ArrayAttr::get(
      context, {StringAttr::get(context, owner), StringAttr::get(context, key), value}));
  return true;
}

bool Parser::parseMetadata() {
  auto parseSection = [&]() -> bool {
    bool isExternal = at("external_resources");
    if (!isExternal && !at("dialect_resources"))
      return errorAt(token.begin())
             << "expected 'dialect_resources' or 'external_resources' in file metadata";
    advance();
    auto parseOwner = [&]() -> bool {
      if (!at(TokenKind::Word))
        return expected("identifier key for 'resource' entry");
      StringRef owner = takeText();
      if (!isExternal && owner != "builtin")
        return errorAt(owner.begin()) << "dialect '" << owner << "' has no resources";
      return expect(':') && parseList('{', '}', [&] { return parseResource(owner, isExternal); });
    };
    return expect(':') && parseList('{', '}', parseOwner);
  };
  return consume("#-}") || (parseList(parseSection) && expect("#-}"));
}

bool Parser::parseTopLevel(Block *block) {
  scopes.enterRegion();
  while (!at(TokenKind::End)) {
    bool parsed = at(TokenKind::AttrName) || at(TokenKind::TypeName) ? parseAliasDefinition()
                  : consume("{-#")                                   ? parseMetadata()
                                                                     : parseOperation(block);
    if (!parsed)
      return false;
  }
  hadError |= !scopes.checkUses();
  return applyLaterLocations() && scopes.leaveRegion();
}

Operation *Parser::parseFile() {
  const OpInfo *moduleInfo = context.lookupOp("builtin.module");
  if (!moduleInfo) {
    errorAt(previousEnd) << "the builtin dialect is not loaded";
    return nullptr;
  }
  Operation *module = Operation::create(
      context, {.info = moduleInfo, .location = locate(previousEnd), .numRegions = 1});
  Block *body = module->getRegion().append(Block::create(context));
  if (!parseTopLevel(body))
    return nullptr;

  Operation *only = body->front();
  if (only && only == body->back() && &only->getInfo() == moduleInfo) {
    only->remove();
    module = only;
  }
  if (!externalResources.empty())
    context.setExternalResources(module, ArrayAttr::get(context, externalResources));
  if (hadError && options.afterRecovery)
    options.afterRecovery(module);
  return hadError ? nullptr : module;
}

Operation *opsmith::parseModule(Context &context, StringRef text, Location start,
                                ParseOptions options) {
  return Parser(context, text, start, options).parseFile();
}

/// Gives the context a copy of `text`, and makes `text` that copy.
static std::optional<Location> addCopy(Context &context, StringRef &text, StringRef name) {
  std::unique_ptr<llvm::MemoryBuffer> buffer = llvm::MemoryBuffer::getMemBufferCopy(text, name);
  text = buffer->getBuffer();
  return context.addSource(std::move(buffer));
}

Operation *opsmith::parseModule(Context &context, StringRef text, StringRef name,
                                ParseOptions options) {
  std::optional<Location> start = addCopy(context, text, name);
  return start ? parseModule(context, text, *start, options) : nullptr;
}

Attribute opsmith::parseAttribute(Context &context, StringRef text) {
  std::optional<Location> start = addCopy(context, text, "<attribute>");
  if (!start)
    return {};
  Parser parser(context, text, *start, {});
  Attribute attr;
  bool parsed = parser.parseAttribute(attr) &&
                (parser.at(TokenKind::End) || parser.expected("the end of the attribute"));
  return parsed ? attr : Attribute();
}
