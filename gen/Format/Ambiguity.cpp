/// Finds the places where a parser that must choose by the next token can be misled.

#include "Format/Parser.h"
#include "Rules/Kinds.h"

using namespace opsmith;
using namespace opsmith::gen;

/// Literals, and kinds of token. A kind has a space in its name, which no literal has.
using Tokens = SmallVector<std::string, 2>;

static constexpr const char *kValue = "a value";
static constexpr const char *kType = "a type";
static constexpr const char *kNumber = "a number";
static constexpr const char *kString = "a string";
static constexpr const char *kSymbol = "a symbol";
static constexpr const char *kWord = "a word";
static constexpr const char *kAttribute = "an attribute";

/// The offset of an element that stands for what follows the whole format.
static constexpr size_t kAfterOp = StringRef::npos;

/// How an attribute in full can start.
static Tokens getLeadingTokens(Kinds kinds) {
  static constexpr std::pair<uint32_t, const char *> kStarts[] = {
      {Kinds::OtherAttr | Kinds::Map, kAttribute},
      {Kinds::Number, kNumber},
      {Kinds::Number, "-"},
      {Kinds::Number, "true"},
      {Kinds::Number, "false"},
      {Kinds::String, kString},
      {Kinds::Symbol, kSymbol},
      {Kinds::Types, kType},
      {Kinds::Types, "("},
      {Kinds::Array, "["},
      {Kinds::Dictionary, "{"}};
  Tokens tokens;
  for (auto [forms, token] : kStarts)
    if (kinds.canBe(forms))
      tokens.push_back(token);
  return tokens;
}

/// Where it decides whether a group is there, the parser takes any attribute for one in full.
static Tokens getLeadingTokens(const Slot &slot, bool isGuard) {
  const Codec &codec = slot.codec;
  if (codec.isBare)
    return getLeadingTokens(codec.type.kind == Ty::Int ? Kinds{Kinds::Number} : Kinds());
  if (codec.syntax == "Integer" || codec.syntax == "Float")
    return codec.width == 1 ? Tokens{kNumber, "-", "true", "false"} : Tokens{kNumber, "-"};
  if (codec.syntax == "DenseArray" || codec.syntax == "IntegerArray")
    return {"["};
  if (codec.syntax == "String")
    return {kString};
  if (codec.syntax == "SymbolName")
    return {kSymbol};
  if (codec.syntax == "Keyword")
    return {kWord, kString, kType, kAttribute};
  if (codec.syntax == "Full")
    return getLeadingTokens(isGuard ? Kinds() : getKinds(*slot.constraint));
  Tokens tokens;
  if (codec.syntax == "Declared")
    tokens = isGuard ? Tokens{"<", kAttribute} : Tokens{"<"};
  if (codec.type.kind != Ty::Case || (codec.syntax == "Declared" && !isGuard))
    return tokens;
  if (isGuard)
    tokens.push_back(kString);
  for (const Enum::Case &known : codec.type.enumDef->cases)
    tokens.push_back(known.keyword);
  return tokens;
}

/// A string or a number may have a type after it, and a map prints as `#map`, which `<` would
/// continue.
static Tokens getContinuations(const Slot &slot) {
  Tokens tokens;
  Kinds kinds = getKinds(*slot.constraint);
  if (slot.codec.syntax == "Full" && kinds.canBe(Kinds::String | Kinds::Number))
    tokens.push_back(":");
  if (kinds.canBe(Kinds::Map))
    tokens.push_back("<");
  if (slot.codec.syntax == "Enum" && StringRef(slot.codec.type.enumDef->separator).trim() == "|")
    tokens.push_back("|");
  return tokens;
}

std::string gen::describe(const Element &element) {
  if (isAttrDict(element))
    return "attr-dict";
  if (!element.parts.empty())
    return "'" + element.parts[0].name + "'";
  if (element.kind == Element::Literal)
    return "'" + element.text + "'";
  for (const Element &child : element.children)
    if (!child.parts.empty())
      return "the group of " + describe(child);
  return "the group";
}

namespace {

class AmbiguityFinder {
public:
  AmbiguityFinder(const SourceText &source, const Definition &definition)
      : source(source), definition(definition) {}
  /// `afterwards` is what may directly follow `elements`.
  bool check(ArrayRef<Element> elements, ArrayRef<const Element *> afterwards,
             const Element *guard = nullptr) const;

private:
  Tokens getLeadingTokens(const Element &element, bool isGuard) const;
  bool checkFollowers(const Element &element, const Tokens &claimed,
                      ArrayRef<const Element *> followers) const;
  bool checkJoin(const Element &left, ArrayRef<const Element *> followers) const;

  const SourceText &source;
  const Definition &definition;
};

} // namespace

Tokens AmbiguityFinder::getLeadingTokens(const Element &element, bool isGuard) const {
  switch (element.kind) {
  case Element::Literal:
    return {element.text};
  case Element::Optional:
    return getLeadingTokens(*getFirstElement(element.children), isGuard);
  case Element::AttrDict:
  case Element::Dict:
    return {"{"};
  case Element::AttrDictWithKeyword:
    return {"attributes"};
  case Element::FunctionalType:
  case Element::Inline:
  case Element::MapOperands:
  case Element::Signature:
    return {"("};
  case Element::Bind:
  case Element::Typed:
    return {kValue};
  case Element::Mixed:
    return {kValue, kNumber};
  case Element::Plain:
    break;
  default:
    return {};
  }
  const Part &part = element.parts[0];
  if (part.kind == Part::Slot)
    return ::getLeadingTokens(definition.slots[part.index], isGuard);
  if (part.kind == Part::Region)
    return {"{"};
  if (part.count == 0)
    return {};
  if (part.kind != Part::Types)
    return {part.kind == Part::Values ? kValue : "a block"};
  const Constraint *constraint =
      part.count == 1 ? definition.groups[part.index].constraint : nullptr;
  return isGuard || !constraint || getKinds(*constraint).canBeFunction() ? Tokens{kType, "("}
                                                                         : Tokens{kType};
}

bool AmbiguityFinder::checkFollowers(const Element &element, const Tokens &claimed,
                                     ArrayRef<const Element *> followers) const {
  for (const Element *next : followers) {
    if (next->offset == kAfterOp) {
      if (llvm::is_contained(claimed, next->text))
        return error(source, element.offset,
                     "ambiguous format: " + describe(element) + " could take a '" + next->text +
                         "' that comes after the op");
      continue;
    }
    for (const std::string &token : getLeadingTokens(*next, /*isGuard=*/false)) {
      auto isWord = [](const std::string &text) { return isIdentifier(text); };
      bool isClaimedWord = token == kWord ? llvm::any_of(claimed, isWord)
                                          : isWord(token) && llvm::is_contained(claimed, kWord);
      if (isClaimedWord || llvm::is_contained(claimed, token))
        return error(
            source, next->offset,
            "ambiguous format: " + (StringRef(token).contains(' ') ? token : "a '" + token + "'") +
                (next->kind == Element::Literal ? " here" : " that starts " + describe(*next)) +
                " could also belong to " + describe(element) + " before it");
    }
  }
  return true;
}

/// With no space between them, two words or numbers would read as one.
bool AmbiguityFinder::checkJoin(const Element &left, ArrayRef<const Element *> followers) const {
  auto isWordLike = [](const std::string &token) {
    return isIdentifier(token) || token == kWord || token == kNumber || token == kType;
  };
  Tokens own = getLeadingTokens(left, /*isGuard=*/false);
  if (left.kind == Element::Optional ||
      (llvm::none_of(own, isWordLike) && !llvm::is_contained(own, kValue) &&
       !llvm::is_contained(own, kSymbol)))
    return true;
  for (const Element *next : followers)
    if (next->offset != kAfterOp &&
        llvm::any_of(getLeadingTokens(*next, /*isGuard=*/false), isWordLike))
      return error(source, next->offset,
                   "ambiguous format: with no space between them, " + describe(left) + " and " +
                       describe(*next) + " would read as one word");
  return true;
}

bool AmbiguityFinder::check(ArrayRef<Element> elements, ArrayRef<const Element *> afterwards,
                            const Element *guard) const {
  SmallVector<const Element *> followers(afterwards);
  for (const Element &element : llvm::reverse(elements)) {
    if (element.kind == Element::Spacing || element.kind == Element::Implied ||
        element.kind == Element::Flag)
      continue;
    if (const Element *next = &element + 1;
        next != elements.end() && next->kind == Element::Spacing && next->text.empty() &&
        (next + 1 == elements.end() || next[1].kind != Element::Spacing) &&
        !checkJoin(element, followers))
      return false;
    if (element.kind == Element::AnyOrder) {
      if (!check(element.children, followers))
        return false;
      llvm::append_range(followers, llvm::make_pointer_range(element.children));
      continue;
    }
    const Part *part = element.kind == Element::Plain ? element.parts.data() : nullptr;
    Arity arity = part ? definition.getArity(*part) : Arity::Single;
    if (part && part->kind == Part::Slot && definition.slots[part->index].codec.isBare)
      arity = Arity::Variadic;
    // An anchor, and the first element of a group, are there whenever the group is.
    bool canBeEmpty =
        arity != Arity::Single &&
        (part->count < 2 || llvm::none_of(
                                ArrayRef(definition.groups).slice(part->index, part->count),
                                [](const Group &g) { return g.arity == Arity::Single; }));
    bool isSkippable =
        element.kind == Element::Optional ||
        ((isAttrDict(element) || canBeEmpty) && !element.isAnchor && &element != guard);
    Tokens claimed = isSkippable ? getLeadingTokens(element, /*isGuard=*/true) : Tokens();
    if (arity == Arity::Variadic)
      claimed.push_back(",");
    if (element.kind == Element::Plain && element.parts[0].kind == Part::Slot)
      llvm::append_range(claimed, getContinuations(definition.slots[element.parts[0].index]));
    if (!checkFollowers(element, claimed, followers) ||
        !check(element.children, followers, getFirstElement(element.children)) ||
        !check(element.otherwise, followers))
      return false;
    if (!isSkippable)
      followers.clear();
    followers.push_back(&element);
  }
  return true;
}

bool gen::checkUnambiguous(const SourceText &source, const Definition &definition,
                           const Format &format) {
  // An op's location, and the ops that modules and functions print with no prefix.
  std::vector<Element> after;
  if (definition.kind == Definition::Op)
    for (const char *word : {"loc", "module", "call", "return"})
      after.push_back({.kind = Element::Literal, .offset = kAfterOp, .text = word});
  return AmbiguityFinder(source, definition)
      .check(format.elements, llvm::to_vector_of<const Element *>(llvm::make_pointer_range(after)));
}
