#include "Format/Parser.h"
#include "Model/Inference.h"

#include <set>

using namespace opsmith;
using namespace opsmith::gen;

namespace {

class FormatChecker {
public:
  FormatChecker(const SourceText &source, const Definition &definition, Format &format)
      : source(source), definition(definition), format(format), planner(definition) {}
  bool check();

private:
  bool checkSequence(std::vector<Element> &elements, bool isConditional);
  bool checkElement(Element &element);
  bool checkOptional(Element &group);
  bool checkRegion(Element &element);
  bool checkCompleteness();
  bool note(const Element &element, const Part &part);
  bool checkCanSplit(const Part &part);
  bool canBeAbsent(const Part &part) const;
  bool canAnchor(const Element &element) const;
  bool error(size_t offset, const Twine &message) const {
    return gen::error(source, offset, message);
  }

  const SourceText &source;
  const Definition &definition;
  Format &format;
  InferencePlanner planner;
  /// The parts that the text so far spells, by kind and number.
  std::set<std::pair<Part::Kind, unsigned>> seen;
  std::optional<unsigned> signatureRegion;
  bool hasAttrDict = false;
  bool hasSharedTypes = false;
};

} // namespace

bool FormatChecker::canBeAbsent(const Part &part) const {
  if (part.kind == Part::Slot)
    return definition.slots[part.index].presence != Presence::Required;
  if (part.kind == Part::Region || part.kind == Part::Successor)
    return definition.getArity(part) == Arity::Variadic ||
           (part.kind == Part::Region && definition.regions[part.index].minBlocks == 0);
  return llvm::all_of(ArrayRef(definition.groups).slice(part.index, part.count),
                      [](const Group &group) { return group.arity != Arity::Single; });
}

bool FormatChecker::canAnchor(const Element &element) const {
  return isAttrDict(element) || element.kind == Element::Optional ||
         (element.kind != Element::Implied && !element.parts.empty() &&
          llvm::all_of(element.parts, [&](const Part &part) { return canBeAbsent(part); }));
}

/// One list for groups of any sizes can be split only if it has the types of operands that have
/// been read already.
bool FormatChecker::checkCanSplit(const Part &part) {
  if (part.kind == Part::Values && hasSharedTypes && seen.contains({Part::Types, part.index}))
    return error(part.offset, "'" + part.name + "' must come before 'type(operands)'");
  bool isResults = part.name == "results";
  if (part.count < 2 || !definition.hasFlag(isResults ? "SizedResultGroups" : "SizedOperandGroups"))
    return true;
  SmallVector<StringRef> open;
  for (const Group &group : ArrayRef(definition.groups).slice(part.index, part.count))
    if (group.arity != Arity::Single)
      open.push_back(group.name);
  if (open.size() < 2)
    return true;
  hasSharedTypes = part.kind == Part::Types && !isResults;
  return hasSharedTypes ||
         error(part.offset, "ambiguous format: '" + part.name + "' does not say where '" + open[0] +
                                "' ends and '" + open[1] + "' begins");
}

/// Records that `element` gives the parser `part`.
bool FormatChecker::note(const Element &element, const Part &part) {
  // These only refer to a part that another element spells.
  bool isReference = (element.kind == Element::MapOperands && part.kind == Part::Slot) ||
                     (element.kind == Element::Signature && part.kind == Part::Region);
  if (element.kind == Element::MapOperands && isReference &&
      !seen.contains({part.kind, part.index}))
    return error(part.offset, "'" + part.name + "' must come before its operands");
  if (isReference)
    return true;
  if (!checkCanSplit(part))
    return false;
  for (unsigned index = part.index; index < part.index + part.count; ++index) {
    if (part.kind == Part::Values && definition.groups[index].kind == Group::Result)
      return error(part.offset,
                   "'" + part.name + "' is a result, so only its type can be in the format");
    // A custom directive may also read a part that is spelled elsewhere.
    if (!seen.emplace(part.kind, index).second && element.kind != Element::Custom)
      return error(part.offset, "'" + part.name + "' is in the format twice");
    if (part.kind == Part::Types || element.kind == Element::Typed)
      planner.knownGroups.set(index);
    if (part.kind == Part::Slot) {
      planner.knownSlots.set(index);
      format.namedSlots |= uint64_t{1} << index;
    }
  }
  return true;
}

/// A region's arguments are all named before it, or else all in its entry block's label.
bool FormatChecker::checkRegion(Element &element) {
  unsigned region = element.parts[0].index;
  SmallVector<unsigned> groups;
  for (auto [index, group] : llvm::enumerate(definition.groups))
    if (group.kind == Group::BlockArgument && group.region == region)
      groups.push_back(index);
  auto isNamed = [&](unsigned group) { return seen.contains({Part::Values, group}); };
  element.argumentsShown = signatureRegion == region || llvm::any_of(groups, isNamed);
  if (llvm::none_of(groups, isNamed))
    return true;
  for (unsigned group : groups) {
    const std::string &name = definition.groups[group].name;
    if (!isNamed(group))
      return error(element.offset,
                   "the format names some of this region's arguments before it, but not '" + name +
                       "'");
    if (!planner.infer(group, element.inferences))
      return error(element.offset, "the parser cannot know the types of '" + name +
                                       "' by the time it reaches this region");
  }
  return true;
}

bool FormatChecker::checkOptional(Element &group) {
  const Element *first = getFirstElement(group.children);
  if (!first || (first->kind != Element::Literal && first->kind != Element::Plain))
    return error(group.offset, "an optional group starts with a literal, '$name' or 'type(...)'");
  auto isImplied = [](const Element &element) { return element.kind == Element::Implied; };
  auto isAnchor = [](const Element &element) { return element.isAnchor; };
  if (llvm::none_of(group.children, isAnchor) && llvm::none_of(group.children, isImplied) &&
      llvm::none_of(group.otherwise, isImplied))
    return error(group.offset, "the printer cannot tell when to print " + describe(group) +
                                   ": mark its anchor with '^'");
  for (const Element &child : group.children) {
    if (child.isAnchor && !canAnchor(child))
      return error(child.offset, "only what can be absent can anchor a group, and '" +
                                     (child.parts.empty() ? child.text : child.parts[0].name) +
                                     "' cannot");
    // What the group does not spell when it is left out must come from the other branch.
    for (const Part &part : child.parts)
      if (group.otherwise.empty() && !canBeAbsent(part) && part.count == 1)
        return error(part.offset,
                     "'" + part.name + "' is always there, so it cannot be in an optional group");
  }
  auto seenBefore = seen;
  if (!checkSequence(group.children, true))
    return false;
  std::swap(seen, seenBefore);
  bool isValid = checkSequence(group.otherwise, true);
  seen.merge(seenBefore);
  return isValid;
}

bool FormatChecker::checkElement(Element &element) {
  switch (element.kind) {
  case Element::Optional:
    return checkOptional(element);
  case Element::AnyOrder:
    return llvm::all_of(element.children, [&](Element &clause) { return checkOptional(clause); });
  case Element::AttrDict:
  case Element::AttrDictWithKeyword:
  case Element::PropDict:
  case Element::Dict:
    if (definition.kind != Definition::Op)
      return error(element.offset,
                   "only an op has a dictionary of attributes, such as 'attr-dict'");
    if (isAttrDict(element) && !element.isRepeated && std::exchange(hasAttrDict, true))
      return error(element.offset, "'attr-dict' is in the format twice");
    if (isAttrDict(element))
      planner.knownSlots.set();
    break;
  case Element::Implied:
    if (!planner.prepare(element.value, element.inferences))
      return error(
          element.offset,
          "the parser cannot know all that this expression reads by the time it gets here");
    break;
  case Element::Signature:
    signatureRegion = element.parts[3].index;
    break;
  case Element::Plain:
    if (element.parts[0].kind == Part::Region && !checkRegion(element))
      return false;
    break;
  default:
    break;
  }
  return llvm::all_of(element.parts, [&](const Part &part) { return note(element, part); });
}

bool FormatChecker::checkSequence(std::vector<Element> &elements, bool isConditional) {
  for (Element &element : elements) {
    if (element.isAnchor && !isConditional)
      return error(element.offset,
                   "the anchor '^' on " + describe(element) + " belongs in an optional group");
    // An optional attribute is its own optional group, unless it is what its group depends on.
    bool isLoose = element.kind == Element::Plain && !element.isAnchor &&
                   element.parts[0].kind == Part::Slot &&
                   definition.slots[element.parts[0].index].presence == Presence::Optional &&
                   (!isConditional || &element != getFirstElement(elements));
    if (isLoose) {
      element.isAnchor = true;
      element = {.kind = Element::Optional, .offset = element.offset, .children = {element}};
    }
    if (!checkElement(element))
      return false;
  }
  return true;
}

bool FormatChecker::checkCompleteness() {
  size_t end = source.text.rtrim().size();
  auto require = [&](Part::Kind kind, unsigned index, StringRef what, StringRef name) {
    return seen.contains({kind, index}) ||
           error(end, "the format lacks " + what + " '" + name + "'");
  };
  bool isOp = definition.kind == Definition::Op;
  bool isValid = !isOp || hasAttrDict || error(end, "the format lacks 'attr-dict'");
  for (auto [index, slot] : llvm::enumerate(definition.slots))
    isValid = isValid && (isOp || require(Part::Slot, index, "parameter", slot.name));
  for (auto [index, operand] : llvm::enumerate(definition.getOperands()))
    isValid = isValid && require(Part::Values, index, "operand", operand.name);
  for (auto [index, region] : llvm::enumerate(definition.regions))
    isValid = isValid && ((index == 0 && definition.body) ||
                          require(Part::Region, index, "region", region.name));
  for (auto [index, name] : llvm::enumerate(definition.successors))
    isValid = isValid && require(Part::Successor, index, "successor", name);
  for (unsigned group = 0; isValid && group < definition.numOperands + definition.numResults;
       ++group) {
    StringRef name = definition.groups[group].name;
    isValid = planner.infer(group, format.inferences) ||
              error(end, "the parser cannot know the type of '" + name + "': add type($" + name +
                             ") to the format, or a rule that infers it");
  }
  return isValid;
}

bool FormatChecker::check() {
  return checkSequence(format.elements, false) && checkUnambiguous(source, definition, format) &&
         checkCompleteness();
}

bool gen::checkFormat(const SourceText &source, const Definition &definition, Format &format) {
  return FormatChecker(source, definition, format).check();
}
