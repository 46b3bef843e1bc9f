#include "Definition.h"

#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::suite;

static std::string quoteCode(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return ("`" + Twine(llvm::join(words, " ")) + "`").str();
}

static Check &addPartCheck(Definition &definition, Check::Kind kind, Cause cause, unsigned part,
                           const Twine &what) {
  const Excerpt &name = definition.source->parts[part];
  return definition.checks.emplace_back(
      Check{kind, cause, &name, part, (what + " $" + name.text).str()});
}

static void addLinks(Definition &definition, const void *entry, const Constraint *link,
                     unsigned part) {
  if (!link)
    return;
  addLinks(definition, entry, link->base, part);
  if (!link->text)
    return;
  std::string what = link->base ? quoteCode(link->text) : ("'" + link->summary + "'").str();
  // A parameter's parser may read only what is of the right kind.
  addPartCheck(definition, Check::Constraint, {entry, link}, part, "the constraint " + what + " on")
      .mustFire = definition.op || link->base;
}

static void addRules(Definition &definition, const Provenance &source) {
  for (const Excerpt &rule : source.rules)
    definition.checks.push_back({.kind = Check::Rule,
                                 .cause = {&rule},
                                 .where = &rule,
                                 .description = "the rule " + quoteCode(rule.text),
                                 .mustFire = !rule.infers});
}

/// Rules run first and may well imply these checks, whose declarations also name the arguments.
static void addBlockArguments(Definition &definition, unsigned region) {
  const OpInfo &op = *definition.op;
  unsigned first = op.numOperandGroups + op.numResultGroups;
  for (unsigned i = first; i < op.groups.size(); ++i) {
    if (op.groups[i].region != region)
      continue;
    if (op.groups[i].types)
      addPartCheck(definition, Check::BlockArguments, {&op.groups[i]}, i,
                   "the block arguments from")
          .mustFire = false;
    return;
  }
}

Definition::Definition(const DialectInfo &dialect, const OpInfo &op)
    : dialect(&dialect), op(&op), source(&op.source), quotedName(("'" + op.name + "'").str()) {
  unsigned part = op.groups.size();
  for (const SlotInfo &slot : op.slots) {
    if (slot.presence == Presence::Required)
      addPartCheck(*this, Check::Presence, {&slot}, part, "the need for");
    addLinks(*this, &slot, slot.constraint, part++);
  }
  for (int i = 0; i < op.numOperandGroups + op.numResultGroups; ++i)
    addLinks(*this, &op.groups[i], op.groups[i].constraint, i);
  for (const RegionInfo &region : op.regions) {
    if (region.minBlocks != RegionInfo().minBlocks || region.maxBlocks != RegionInfo().maxBlocks)
      addPartCheck(*this, Check::BlockCount, {&region}, part, "the number of blocks in");
    ++part;
  }
  addRules(*this, op.source);
  for (unsigned region = 0; region < op.regions.size(); ++region)
    addBlockArguments(*this, region);
  for (const InterfaceImpl &interface : op.interfaces)
    addRules(*this, interface.info->source);
  if (op.body)
    checks.push_back({.kind = Check::Body,
                      .cause = {&op},
                      .where = &op.source.name,
                      .description = "the declared body",
                      .mustFire = false});
}

Definition::Definition(const DialectInfo &dialect, const AttrInfo &attr)
    : dialect(&dialect), attr(&attr), source(&attr.source),
      quotedName(((attr.isType ? "'!" : "'#") + attr.name + "'").str()) {
  for (auto [part, slot] : llvm::enumerate(attr.slots))
    addLinks(*this, &slot, slot.constraint, part);
  addRules(*this, attr.source);
}

std::optional<size_t> Definition::findCheck(const Diagnostic &diagnostic) const {
  // The rules of an interface are the same entries for every op that has it.
  if (!StringRef(diagnostic.message).starts_with(quotedName))
    return std::nullopt;
  for (auto [index, check] : llvm::enumerate(checks))
    if (check.cause.entry == diagnostic.cause.entry && check.cause.link == diagnostic.cause.link)
      return index;
  return std::nullopt;
}
