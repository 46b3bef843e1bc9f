#include "Format/Parser.h"

#include "opsmith/Support/Spelling.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {

/// What a directive's argument must be.
enum class Want : uint8_t {
  Anything,
  Types,
  Operands,
  BlockArguments,
  Attribute,
  Map,
  Ints,
  Type,
  Region
};

struct Directive {
  StringRef name;
  Element::Kind kind;
  std::vector<Want> arguments;
  /// How many of the last arguments may be left out; and whether the last may be repeated.
  unsigned numOptional = 0;
  bool repeats = false;
};

const Directive kDirectives[] = {
    {"attr-dict", Element::AttrDict, {}},
    {"also-attr-dict", Element::AttrDict, {}},
    {"attr-dict-with-keyword", Element::AttrDictWithKeyword, {}},
    {"prop-dict", Element::PropDict, {}},
    {"dict", Element::Dict, {Want::Attribute}, 0, true},
    {"struct", Element::Struct, {Want::Attribute}, 0, true},
    {"functional-type", Element::FunctionalType, {Want::Types, Want::Types}},
    {"result-list", Element::ResultList, {Want::Types}},
    {"paren-list", Element::ParenList, {Want::Types}},
    {"inline", Element::Inline, {Want::Map}},
    {"map-operands", Element::MapOperands, {Want::Map, Want::Operands}},
    {"mixed", Element::Mixed, {Want::Operands, Want::Ints, Want::Ints}, 1},
    {"bind", Element::Bind, {Want::BlockArguments, Want::Operands}},
    {"typed", Element::Typed, {Want::BlockArguments}},
    {"signature", Element::Signature, {Want::Type, Want::Attribute, Want::Attribute, Want::Region}},
};
const Directive kCustom = {"custom", Element::Custom, {Want::Anything}, 1, true};

class FormatParser {
public:
  FormatParser(const SourceText &source, const Definition &definition, Checker &checker)
      : cursor(source), definition(definition), checker(checker) {}
  bool parse(std::vector<Element> &elements) {
    return parseSequence(elements) &&
           (cursor.atEnd() || cursor.error("expected an element of a format"));
  }

private:
  bool parseSequence(std::vector<Element> &elements);
  bool parseElement(Element &element);
  bool parseLiteral(Element &element);
  bool parseOptional(Element &element);
  bool parseAnyOrder(Element &element);
  bool parseImplied(Element &element);
  bool parseArguments(Element &element, const Directive &directive);
  bool parsePart(Part &part);
  std::vector<Part> getAll(StringRef word, size_t offset) const;
  void appendAll(std::vector<Element> &elements);
  bool resolve(Part &part);
  bool require(Part &part, Want want, StringRef directive);
  void markFlags(std::vector<Element> &elements) const;

  Cursor cursor;
  const Definition &definition;
  Checker &checker;
};

} // namespace

bool FormatParser::resolve(Part &part) {
  SmallVector<StringRef> names;
  auto search = [&](Part::Kind kind, auto &&items, auto getName) {
    for (auto [index, item] : llvm::enumerate(items)) {
      names.push_back(getName(item));
      if (names.back() == part.name) {
        part.kind = kind;
        part.index = index;
        return true;
      }
    }
    return false;
  };
  auto nameOf = [](const auto &item) -> StringRef { return item.name; };
  return search(Part::Values, definition.groups, nameOf) ||
         search(Part::Slot, definition.slots, nameOf) ||
         search(Part::Region, definition.regions, nameOf) ||
         search(Part::Successor, definition.successors, [](StringRef name) { return name; }) ||
         cursor.errorAt(part.offset, "the format names '" + part.name + "', which '" +
                                         definition.irName + "' does not have" +
                                         didYouMean(part.name, names));
}

bool FormatParser::parsePart(Part &part) {
  part.offset = cursor.getOffset();
  if (cursor.consume("$")) {
    part.name = cursor.takeWord();
    return resolve(part);
  }
  if (cursor.at("operands") || cursor.at("results")) {
    part.name = cursor.takeWord();
    part.index = part.name == "operands" ? 0 : definition.numOperands;
    part.count = part.name == "operands" ? definition.numOperands : definition.numResults;
    return true;
  }
  bool isQualified = cursor.consume("qualified") || cursor.consume("ref");
  if (!isQualified && !cursor.consume("type"))
    return cursor.error("expected '$name', 'operands', 'results' or 'type(...)'");
  Cursor::Nesting nesting(cursor);
  return nesting.deepen() && cursor.expect("(") && parsePart(part) && cursor.expect(")") &&
         (isQualified || require(part, Want::Types, "type"));
}

bool FormatParser::require(Part &part, Want want, StringRef directive) {
  auto isGroup = [&](Group::Kind kind) {
    return part.kind == Part::Values && part.count == 1 &&
           definition.groups[part.index].kind == kind;
  };
  auto holds = [&](Ty type) {
    return part.kind == Part::Slot && definition.slots[part.index].codec.type == type;
  };
  auto need = [&](bool isMet, StringRef what) {
    return isMet || cursor.errorAt(part.offset, "'" + directive + "' needs " + what +
                                                    " here, and '" + part.name + "' is not");
  };
  switch (want) {
  case Want::Anything:
    return need(part.count == 1, "one named part");
  case Want::Types:
    if (part.kind == Part::Values && !isGroup(Group::BlockArgument))
      part.kind = Part::Types;
    return need(part.kind == Part::Types, "an operand or result");
  case Want::Operands:
    return need(isGroup(Group::Operand) && definition.groups[part.index].arity == Arity::Variadic,
                "a variadic operand");
  case Want::BlockArguments:
    return need(isGroup(Group::BlockArgument), "block arguments");
  case Want::Attribute:
    return need(part.kind == Part::Slot, "an attribute");
  case Want::Map:
    return need(holds(Ty::Map), "an affine map attribute");
  case Want::Ints:
    return need(holds(Ty(Ty::Int, 1)) && definition.slots[part.index].codec.syntax == "DenseArray",
                "a dense array attribute");
  case Want::Type:
    return need(holds(Ty::Type), "a type attribute");
  case Want::Region:
    return need(part.kind == Part::Region && definition.getArity(part) == Arity::Single,
                "one region");
  }
  llvm_unreachable("all cases are handled");
}

bool FormatParser::parseArguments(Element &element, const Directive &directive) {
  element.kind = directive.kind;
  element.isRepeated = directive.name == "also-attr-dict";
  ArrayRef<Want> wants = directive.arguments;
  if (wants.empty())
    return true;
  if (!cursor.expect("("))
    return false;
  while (!cursor.consume(")")) {
    size_t position = element.parts.size();
    if (position >= wants.size() && !directive.repeats)
      return cursor.expect(")");
    if (position == 0 && directive.kind == Element::Struct && cursor.consume("params")) {
      element.parts = getAll("params", element.offset);
      continue;
    }
    Part &part = element.parts.emplace_back();
    if ((position > 0 && !cursor.expect(",")) || !parsePart(part) ||
        !require(part, wants[std::min(position, wants.size() - 1)], directive.name))
      return false;
  }
  return element.parts.size() + directive.numOptional >= wants.size() ||
         cursor.errorAt(element.offset, "'" + directive.name + "' needs " +
                                            Twine(wants.size() - directive.numOptional) +
                                            " arguments");
}

bool FormatParser::parseLiteral(Element &element) {
  size_t length = cursor.getRest().find('`');
  if (length == StringRef::npos)
    return cursor.errorAt(element.offset, "the literal has no closing '`'");
  StringRef text = cursor.take(length + 1).drop_back();
  bool isSpacing = text.empty() || text == " " || text == "\\n" || text == "\n";
  element.kind = isSpacing ? Element::Spacing : Element::Literal;
  element.text = text == "\\n" ? "\n" : text;
  bool isPunctuation = text == "->" || text == "..." ||
                       (text.size() == 1 && StringRef(":,=<>()[]{}?+*-|").contains(text));
  return isSpacing || isPunctuation || Cursor({text, {}}).peekWord(".$") == text ||
         cursor.errorAt(element.offset,
                        "the literal '" + text +
                            "' is neither one keyword nor one piece of punctuation");
}

/// After a group's first element, a unit attribute needs no spelling of its own.
void FormatParser::markFlags(std::vector<Element> &elements) const {
  for (Element &element : elements)
    if (&element != getFirstElement(elements) && element.kind == Element::Plain &&
        element.parts[0].kind == Part::Slot && definition.slots[element.parts[0].index].isUnit())
      element.kind = Element::Flag;
}

bool FormatParser::parseOptional(Element &element) {
  element.kind = Element::Optional;
  if (!parseSequence(element.children) || !cursor.expect(")"))
    return false;
  if (cursor.consume(":") &&
      (!cursor.expect("(") || !parseSequence(element.otherwise) || !cursor.expect(")")))
    return false;
  markFlags(element.children);
  return cursor.consume("?") || cursor.error("expected '?' after an optional group");
}

bool FormatParser::parseAnyOrder(Element &element) {
  element.kind = Element::AnyOrder;
  if (!cursor.expect("("))
    return false;
  do {
    Element &clause = element.children.emplace_back();
    clause.kind = Element::Optional;
    clause.offset = cursor.getOffset();
    if (!parseSequence(clause.children))
      return false;
    if (clause.children.empty() || clause.children.front().kind != Element::Literal)
      return cursor.errorAt(clause.offset, "each clause of 'oilist' starts with a literal");
    markFlags(clause.children);
    // A clause is printed if anything in it is present.
    for (Element &child : clause.children)
      child.isAnchor = child.kind != Element::Literal && child.kind != Element::Spacing;
  } while (cursor.consume("|"));
  return cursor.expect(")");
}

bool FormatParser::parseImplied(Element &element) {
  element.kind = Element::Implied;
  Part &part = element.parts.emplace_back();
  if (!cursor.expect("(") || !parsePart(part) || !cursor.expect("="))
    return false;
  if (part.kind != Part::Slot && (part.kind != Part::Types || part.count != 1 ||
                                  definition.groups[part.index].arity == Arity::Variadic))
    return cursor.errorAt(part.offset, "only an attribute or one value's type can be implied");
  std::optional<Expr> value = checker.checkExpr(
      cursor, part.kind == Part::Slot ? definition.slots[part.index].codec.type : Ty::Type);
  if (value)
    element.value = std::move(*value);
  return value && cursor.expect(")");
}

bool FormatParser::parseElement(Element &element) {
  element.offset = cursor.getOffset();
  if (cursor.consume("`"))
    return parseLiteral(element);
  if (cursor.consume("("))
    return parseOptional(element);
  StringRef word = cursor.peekWord("-");
  if (cursor.at("$") || llvm::is_contained({"operands", "results", "type", "qualified"}, word)) {
    if (!parsePart(element.parts.emplace_back()))
      return false;
    element.kind = word == "qualified" && element.parts[0].kind == Part::Slot ? Element::Qualified
                                                                              : Element::Plain;
    return true;
  }
  cursor.take(word.size());
  if (word == "oilist")
    return parseAnyOrder(element);
  if (word == "implied")
    return parseImplied(element);
  if (word == "custom") {
    if (!cursor.expect("<"))
      return false;
    element.text = cursor.takeWord();
    return (!element.text.empty() || cursor.error("expected the directive's name")) &&
           cursor.expect(">") && parseArguments(element, kCustom);
  }
  SmallVector<StringRef> names{"operands", "results", "type",  "qualified",
                               "oilist",   "implied", "custom"};
  for (const Directive &directive : kDirectives) {
    if (directive.name == word)
      return parseArguments(element, directive);
    names.push_back(directive.name);
  }
  if (word.empty())
    return cursor.error("expected an element of a format; punctuation goes between '`' marks");
  return cursor.errorAt(element.offset,
                        "unknown directive '" + word + "'" + didYouMean(word, names));
}

/// The parts that `params`, `regions` or `successors` stands for.
std::vector<Part> FormatParser::getAll(StringRef word, size_t offset) const {
  std::vector<Part> parts;
  auto add = [&](Part::Kind kind, StringRef name) {
    parts.push_back({kind, static_cast<unsigned>(parts.size()), 1, name.str(), offset});
  };
  if (word == "params")
    for (const Slot &slot : definition.slots)
      add(Part::Slot, slot.name);
  if (word == "regions")
    for (const Region &region : definition.regions)
      add(Part::Region, region.name);
  if (word == "successors")
    for (const std::string &name : definition.successors)
      add(Part::Successor, name);
  return parts;
}

/// Spells those parts with commas between them. One that can be absent takes its comma with it.
void FormatParser::appendAll(std::vector<Element> &elements) {
  size_t offset = cursor.getOffset();
  for (const Part &part : getAll(cursor.takeWord(), offset)) {
    Element comma{.kind = Element::Literal, .offset = offset, .text = ","};
    Element plain{.kind = Element::Plain, .offset = offset, .parts = {part}};
    plain.isAnchor =
        part.index > 0 &&
        (part.kind == Part::Slot ? definition.slots[part.index].presence != Presence::Required
                                 : definition.getArity(part) == Arity::Variadic);
    if (plain.isAnchor) {
      elements.push_back({.kind = Element::Optional, .offset = offset, .children = {comma, plain}});
      continue;
    }
    if (part.index > 0)
      elements.push_back(comma);
    elements.push_back(plain);
  }
}

bool FormatParser::parseSequence(std::vector<Element> &elements) {
  Cursor::Nesting nesting(cursor);
  if (!nesting.deepen())
    return false;
  while (!cursor.atEnd() && !cursor.at(")") && !cursor.at("|")) {
    if (cursor.at("params") || cursor.at("regions") || cursor.at("successors")) {
      appendAll(elements);
      continue;
    }
    if (!parseElement(elements.emplace_back()))
      return false;
    elements.back().isAnchor = cursor.consume("^");
  }
  return true;
}

std::optional<Format> gen::parseFormat(const SourceText &source, const Definition &definition,
                                       Checker &checker) {
  Format format{.text = source.text.str()};
  if (!FormatParser(source, definition, checker).parse(format.elements))
    return std::nullopt;
  return format;
}
