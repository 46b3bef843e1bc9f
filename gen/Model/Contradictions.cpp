#include "Model/Contradictions.h"

#include "Rules/Analysis.h"
#include "Rules/Kinds.h"

#include "llvm/ADT/Sequence.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {

class ContradictionFinder {
public:
  ContradictionFinder(const Definition &definition, const SourceText &source)
      : definition(definition), source(source) {}
  bool checkTypes(const Check &check) const;
  bool checkSlots(const Expr &condition) const;
  bool checkInferred(const Check &check) const;
  bool checkAttributeType(const Check &check) const;
  bool checkEqualities(const Expr &condition) const;
  /// `measure` is the function that gives the same for all the groups.
  bool checkAlike(ArrayRef<unsigned> groups, StringRef measure) const;

private:
  Kinds getKindsSoFar(unsigned group) const;
  SmallVector<unsigned> findGroups(const Expr &values) const;
  std::string describe(unsigned group) const {
    return "'" + definition.groups[group].name + "' (" +
           definition.groups[group].constraint->summary + ")";
  }
  bool error(const Twine &message) const { return gen::error(source, 0, message); }

  const Definition &definition;
  const SourceText &source;
};

} // namespace

Kinds ContradictionFinder::getKindsSoFar(unsigned group) const {
  Kinds kinds = getKinds(*definition.groups[group].constraint);
  for (const Check &earlier : definition.rules)
    if (earlier.kind == Check::Rule)
      kinds = kinds & getKindsWhere(earlier.expr, definition.getTypesVariable(group));
  return kinds;
}

bool ContradictionFinder::checkTypes(const Check &check) const {
  for (unsigned group = 0; group < definition.numOperands + definition.numResults; ++group) {
    if (definition.groups[group].arity == Arity::Variadic)
      continue;
    Variable subject = definition.getTypesVariable(group);
    Kinds needed = check.kind == Check::Rule ? getKindsWhere(check.expr, subject)
                                             : getKindsToCompute(check.expr, subject);
    bool byConstraint = (getKinds(*definition.groups[group].constraint) & needed).isEmpty();
    if (byConstraint || (getKindsSoFar(group) & needed).isEmpty())
      return error(quoteCode(check.text) + " can never " +
                   (check.kind == Check::Rule ? "hold" : "be computed") + " for " +
                   describe(group) + (byConstraint ? "" : ", after the rules before it"));
  }
  return true;
}

bool ContradictionFinder::checkSlots(const Expr &condition) const {
  SmallVector<const Expr *> conditions{&condition};
  for (const Check &earlier : definition.rules)
    if (earlier.kind == Check::Rule)
      conditions.push_back(&earlier.expr);
  for (unsigned index = 0; index < definition.slots.size(); ++index) {
    const Slot &slot = definition.slots[index];
    Variable subject{slot.name, slot.codec.type, Variable::Slot, index};
    if (slot.presence != Presence::Optional && !canBeMet(slot, conditions, subject))
      return error(quoteCode(source.text) + " can never hold for '" + slot.name + "' (" +
                   slot.constraint->summary + ")" +
                   (conditions.size() > 1 ? ", after the rules before it" : ""));
    if (slot.defaultValue && isFalseOfDefault(condition, slot, subject))
      return error("the default of '" + slot.name + "' breaks " + quoteCode(source.text));
  }
  return true;
}

/// The operands and results that a name, `operands`, `results` or a sum of those stands for.
SmallVector<unsigned> ContradictionFinder::findGroups(const Expr &values) const {
  const Expr &core = getCore(values);
  SmallVector<unsigned> groups;
  if (getNativeName(core) == "concat")
    for (const Expr &arg : core.args)
      llvm::append_range(groups, findGroups(arg));
  if (core.kind != Expr::Var)
    return groups;
  unsigned numValues = definition.numOperands + definition.numResults;
  Variable::Role role = core.variable.role;
  if (role == Variable::Operands)
    llvm::append_range(groups, llvm::seq(0U, definition.numOperands));
  if (role == Variable::Results)
    llvm::append_range(groups, llvm::seq(definition.numOperands, numValues));
  if ((role == Variable::Group || role == Variable::GroupTypes) && core.variable.index < numValues)
    groups.push_back(core.variable.index);
  return groups;
}

bool ContradictionFinder::checkAlike(ArrayRef<unsigned> groups, StringRef measure) const {
  for (auto [position, b] : llvm::enumerate(groups)) {
    for (unsigned a : groups.take_front(position)) {
      Kinds both = getKindsSoFar(a) & getKindsSoFar(b);
      bool differ =
          measure == "type" ? both.isEmpty() || !canShareType(*definition.groups[a].constraint,
                                                              *definition.groups[b].constraint)
          : measure == "elementType" ? both.elements == 0
                                     : (measure == "rank" || measure == "shape") && both.ranks == 0;
      if (differ)
        return error(describe(a) + " and " + describe(b) + " can never have the same " +
                     (measure == "elementType" ? "element type" : measure));
    }
  }
  return true;
}

/// Knows `f(a) == f(b)`, `allEqual([f(a), f(b)])` and `allEqual([f(v) for v in values])`.
bool ContradictionFinder::checkEqualities(const Expr &condition) const {
  if (condition.kind == Expr::And)
    return checkEqualities(condition.args[0]) && checkEqualities(condition.args[1]);
  if (condition.kind != Expr::Call || (condition.text != "==" && condition.text != "allEqual"))
    return true;
  const Expr &all = condition.text == "==" ? condition : condition.args[0];
  auto isMeasure = [](const Expr &item) {
    return item.kind == Expr::Call && item.args.size() == 1;
  };
  if (all.args.empty() || !isMeasure(all.args[0]))
    return true;
  const Expr &first = all.args[0];
  SmallVector<unsigned> groups;
  if (all.kind == Expr::Comprehension && all.args.size() == 2 &&
      isVariable(first.args[0], all.args[1].variable))
    groups = findGroups(all.args[1].args[0]);
  else if (all.kind == Expr::List || &all == &condition)
    for (const Expr &item : all.args)
      if (isMeasure(item) && item.text == first.text && !item.args[0].type.isList())
        llvm::append_range(groups, findGroups(item.args[0]));
  return checkAlike(groups, first.text);
}

bool ContradictionFinder::checkInferred(const Check &check) const {
  unsigned target = check.groups[0];
  const Expr &value = getCore(check.expr);
  bool isElement = getNativeName(value) == "elementType";
  SmallVector<unsigned> from = findGroups(isElement ? value.args[0] : value);
  if (from.size() != 1 || (value.kind == Expr::Call) != isElement)
    return true;
  if (isElement)
    return !(getKindsSoFar(from[0]).getElements() & getKindsSoFar(target)).isEmpty() ||
           error(describe(target) + " can never have the element type of " + describe(from[0]));
  if (from[0] == target)
    return error("the type of '" + definition.groups[target].name + "' is inferred from itself");
  return checkAlike({from[0], target}, "type");
}

/// For groups that must have the type of an attribute.
bool ContradictionFinder::checkAttributeType(const Check &check) const {
  if (getNativeName(check.expr) != "typeOfAttr" ||
      check.expr.args[0].variable.role != Variable::RawSlot)
    return true;
  const Slot &slot = definition.slots[check.expr.args[0].variable.index];
  for (unsigned group : check.groups)
    if ((getKindsSoFar(group) & getKindsOfNumber(slot.codec)).isEmpty())
      return error(describe(group) + " can never have the type of '" + slot.name + "' (" +
                   slot.constraint->summary + ")");
  return true;
}

bool gen::checkCanHold(const Check &check, const Definition &definition, const SourceText &source) {
  ContradictionFinder finder(definition, source);
  switch (check.kind) {
  case Check::Rule:
    return finder.checkTypes(check) && finder.checkEqualities(check.expr) &&
           finder.checkSlots(check.expr);
  case Check::SameType:
    return finder.checkAlike(check.groups, "type") && finder.checkAttributeType(check);
  case Check::Infer:
    return finder.checkTypes(check) && finder.checkInferred(check) &&
           finder.checkAttributeType(check);
  default:
    return finder.checkTypes(check);
  }
}
