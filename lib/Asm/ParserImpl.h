/// The parser's state. Each section of `Parser` is implemented in the file that it names.
#pragma once

#include "Scopes.h"

#include "opsmith/Asm/Format.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/IR/AffineMap.h"

#include <array>
#include <deque>
#include <map>

namespace opsmith {

/// A `loc(...)` after an op or argument: a location, the name of an alias that is defined further
/// on, or neither.
struct TrailingLocation {
  Attribute location;
  StringRef laterAlias;
};

/// A block argument, named before its block exists.
struct Argument {
  StringRef name;
  Type type;
  TrailingLocation location;
};

/// The parts of the op or declared attribute that is being parsed. There is one for each level of
/// nesting, used again and again, so that its lists seldom allocate.
struct ParseState {
  struct Group {
    SmallVector<ValueUse, 2> names;
    SmallVector<Type, 2> types;
    /// For block arguments: the locations written after the first names.
    SmallVector<TrailingLocation, 0> locations;
  };
  struct ResultName {
    StringRef name;
    uint32_t count;
  };

  /// Starts on an op whose `resultNames` are already here.
  void start(const OpInfo &opInfo, const char *position);
  void start(const AttrInfo &attrInfo, const char *position);
  Region &getRegion(unsigned index);

  /// Null for an attribute.
  const OpInfo *info = nullptr;
  StringRef name;
  const char *namePosition = nullptr;
  SmallVector<ResultName, 2> resultNames;

  ArrayRef<SlotInfo> slotInfos;
  SmallVector<Attribute, 8> slots;
  SmallVector<NamedAttribute, 4> extraAttrs;
  /// The values of `operandSegmentSizes` and `resultSegmentSizes`, if they were written.
  Attribute writtenGroupSizes;
  Attribute writtenResultSizes;

  /// At least as many as the definition has.
  std::vector<Group> groups;
  SmallVector<Block *, 2> successors;
  std::deque<Region> regions;
  unsigned numRegions = 0;
  /// What `signature` read for the region `signatureRegion`.
  SmallVector<Argument, 4> signatureArguments;
  std::optional<unsigned> signatureRegion;

  /// The op's parts once they are resolved.
  SmallVector<Value, 8> operands;
  SmallVector<Type, 4> resultTypes;
  SmallVector<uint32_t, 8> groupSizes;
};

class Parser : public TokenStream {
public:
  Parser(Context &context, StringRef text, Location start, ParseOptions options)
      : TokenStream(context, text, start), options(options) {}

  // ParseFile.cpp
  Operation *parseFile();
  bool parseAliasUse(Attribute &attr);

  // ParseOps.cpp
  bool parseOperation(Block *block);
  bool parseValueUse(ValueUse &use);
  bool parseSuccessor(Block *&block);
  /// Puts an entry of an op's dictionary in its slot, or among its extra attributes.
  bool addAttribute(ParseState &state, StringRef name, Attribute value, const char *position);
  /// What follows the `<` of `<{...}>`.
  bool parseProperties(ParseState &state);

  // ParseRegions.cpp
  /// `arguments` are those of the entry block, if they were named before it.
  bool parseRegion(Region &region, ArrayRef<Argument> arguments = {});
  /// Adds the block and the terminator that the custom form of `info` may leave out.
  void completeRegion(Region &region, const OpInfo &info, unsigned index, Location location);

  // ParseLocations.cpp
  bool parseLocation(Attribute &location);
  bool parseTrailingLocation(TrailingLocation &trailing) {
    return !at("loc") || parseWrittenLocation(trailing);
  }

  // ParseTypes.cpp
  bool parseType(Type &type);
  /// `(a, b)`, appended to `types`.
  bool parseTypeList(SmallVectorImpl<Type> &types);
  /// `a` or `(a, b)`, appended to `types`.
  bool parseResultTypes(SmallVectorImpl<Type> &types);
  /// `(a) -> b`, or an alias of a function type.
  bool parseFunctionType(SmallVectorImpl<Type> &inputs, SmallVectorImpl<Type> &results);
  bool startsType(const Token &first);

  // ParseAttributes.cpp
  bool parseAttribute(Attribute &attr);
  bool atAttribute();
  /// A number of type `type`. If `mayHaveType`, one written after it is taken instead, and a null
  /// `type` is `i64` or `f64`.
  bool parseNumber(Type type, bool mayHaveType, Attribute &attr);
  using EntryHandler = function_ref<bool(StringRef name, Attribute value, const char *position)>;
  /// `{a = 1, b}`, or an alias of a dictionary.
  bool parseEntries(EntryHandler handle);
  bool parseDictionary(DictionaryAttr &dictionary);

  // ParseElements.cpp
  /// Numbers of type `element`, separated by commas.
  bool parseArrayValues(Type element, SmallVectorImpl<int64_t> &values);
  /// A `dense`, `sparse` or `dense_resource` attribute. If `type` is null, one follows it.
  bool parseElements(ShapedType type, Attribute &attr);

  // ParseDialectSymbols.cpp
  /// What follows the name of a declared attribute or type.
  bool parseDeclaredBody(const AttrInfo &info, const char *position, Attribute &attr);

private:
  /// Lends the `ParseState` of the next level of nesting.
  class StateLease {
  public:
    explicit StateLease(Parser &parser) : parser(parser) {
      if (parser.statesInUse == parser.states.size())
        parser.states.push_back(std::make_unique<ParseState>());
      state = parser.states[parser.statesInUse++].get();
    }
    StateLease(const StateLease &) = delete;
    StateLease &operator=(const StateLease &) = delete;
    ~StateLease() { --parser.statesInUse; }
    ParseState &operator*() const { return *state; }

  private:
    Parser &parser;
    ParseState *state;
  };

  struct Alias {
    Attribute attr;
    /// The text that one use adds when it is printed.
    size_t expansion;
  };
  /// An op, or else a block argument, that waits for a location alias.
  struct LaterLocation {
    StringRef alias;
    Operation *op;
    Value argument;
  };
  struct Spelling {
    StringRef text;
    Attribute value;
  };

  // ParseFile.cpp
  bool parseTopLevel(Block *block);
  bool parseAliasDefinition();
  bool parseMetadata();
  bool parseResource(StringRef owner, bool isExternal);

  // ParseOps.cpp
  bool parseResultNames(ParseState &state);
  bool bindResultNames(const ParseState &state, Operation *op);
  const OpInfo *parseOpName();
  bool parseCustomOp(ParseState &state, Operation *&op);
  bool parseGenericOp(ParseState &state, Operation *&op);
  bool resolveOperands(ParseState &state, const ParseState::Group &group);

  // CreateOp.cpp
  /// Both report counts that do not fit the definition, and then create a stand-in.
  Operation *createCustomOp(ParseState &state);
  Operation *createGenericOp(ParseState &state);
  Operation *createOp(ParseState &state, bool fits);

  // ParseRegions.cpp
  bool parseBlockLabel(Block *&block);
  bool addArgument(Block *block, const Argument &argument);

  // ParseLocations.cpp
  bool parseWrittenLocation(TrailingLocation &trailing);
  bool parseLocationBody(Attribute &location);
  bool parseFileOrNameLocation(Attribute &location);
  bool parseFusedLocation(Attribute &location);
  void applyLocation(const TrailingLocation &trailing, Operation *op, Value argument = {});
  bool applyLaterLocations();

  // ParseTypes.cpp
  Type lookupScalarType(StringRef name);
  bool parseCompoundType(Attribute &type);
  bool parseShape(SmallVectorImpl<int64_t> &shape, SmallVectorImpl<bool> *scalable = nullptr);
  bool parseShapeOrStar(SmallVectorImpl<int64_t> &shape, bool &hasRank);
  bool parseDimensionSeparator(const char *position);
  bool parseElementType(StringRef container, bool (*isValid)(Type), Type &element);
  bool parseVectorType(Attribute &type);
  bool parseTensorType(Attribute &type);
  bool parseMemRefType(Attribute &type);

  // ParseAttributes.cpp
  /// Runs `parse`, unless the same text, which ends in `>`, was parsed a short while ago.
  bool parseMemoized(Attribute &attr, function_ref<bool()> parse);
  bool parseAnyAttribute(Attribute &attr);
  bool parseKeywordAttribute(Attribute &attr);
  bool parseOptionalType(Type &type) { return !consume(':') || parseType(type); }
  bool parseSymbolRef(Attribute &attr);
  bool parseStridedLayout(Attribute &attr);
  bool parseDistinct(Attribute &attr);

  // ParseElements.cpp
  bool parseDenseArray(Attribute &attr);
  bool parseDense(ShapedType type, Attribute &attr);
  bool parseSparse(ShapedType type, Attribute &attr);
  bool parseDenseResource(Type type, Attribute &attr);
  bool parseElementsType(ShapedType &type);

  // ParseDialectSymbols.cpp
  /// An alias, or a dialect's attribute or type: what starts with `#` or `!`.
  bool parseDialectSymbol(Attribute &attr);
  bool parseDeclared(StringRef dialect, Attribute &attr);
  bool parseOpaque(StringRef dialect, Attribute &attr);
  bool skipAngleBrackets();

  ParseOptions options;
  Scopes scopes{*this};
  std::vector<std::unique_ptr<ParseState>> states;
  size_t statesInUse = 0;
  StringRef defaultDialect = "builtin";
  /// Whether the file starts with the `builtin.module` that is being parsed.
  bool isInWrittenModule = false;
  /// Whether an error was reported that did not stop the parse.
  bool hadError = false;

  /// By name, with its `#` or `!`.
  NameStack<Alias> aliases;
  size_t aliasExpansion = 0;
  std::map<int64_t, Attribute> distinctAttrs;
  std::vector<LaterLocation> laterLocations;
  std::vector<Attribute> externalResources;

  /// Each holds the last spelling with a given hash. Programs repeat their types in close
  /// succession, so a small table that stays in cache finds most of them.
  std::array<Spelling, 512> recentSpellings;
  std::array<Spelling, 32> recentScalars;
};

// ParseAffine.cpp
/// `(i, j)[n] -> (j, i + n)`.
bool parseAffineMap(TokenStream &stream, Attribute &map);
/// `(i)[n] : (i >= n)`.
bool parseIntegerSet(TokenStream &stream, Attribute &set);

} // namespace opsmith
