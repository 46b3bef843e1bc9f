/// Reads `rules` lists.

#include "Model/Contradictions.h"
#include "Model/Reader.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::gen;

Checker Reader::makeChecker(const Definition &definition, View view) {
  Scope scope;
  auto addWholes = [&] {
    scope.add({"op", Ty::Op, Variable::Op});
    scope.add({"operands", Ty(Ty::Value, 1), Variable::Operands});
    scope.add({"results", Ty(Ty::Value, 1), Variable::Results});
    scope.add({"regions", Ty(Ty::Region, 1), Variable::Regions});
    scope.add({"successors", Ty(Ty::Block, 1), Variable::Successors});
  };
  bool seesOp = (view == View::Op || view == View::Trait) && definition.kind == Definition::Op;
  if (seesOp && view == View::Op)
    addWholes();
  auto depthOf = [&](Part::Kind kind, unsigned index) {
    return definition.getArity({kind, index}) == Arity::Variadic ? 1U : 0U;
  };
  for (unsigned i = 0; seesOp && i < definition.regions.size(); ++i)
    scope.add({definition.regions[i].name, Ty(Ty::Region, depthOf(Part::Region, i)),
               Variable::Region, i});
  for (unsigned i = 0; seesOp && i < definition.successors.size(); ++i)
    scope.add({definition.successors[i], Ty(Ty::Block, depthOf(Part::Successor, i)),
               Variable::Successor, i});
  for (unsigned i = 0; i < definition.groups.size(); ++i) {
    const Group &group = definition.groups[i];
    if (view == View::Types)
      scope.add(definition.getTypesVariable(i));
    else if ((group.kind == Group::BlockArgument) == (view == View::Body))
      scope.add(
          {group.name, Ty(Ty::Value, group.arity == Arity::Variadic ? 1 : 0), Variable::Group, i});
  }
  for (unsigned i = 0; i < definition.slots.size(); ++i)
    scope.add({definition.slots[i].name, definition.slots[i].codec.type, Variable::Slot, i});
  if (seesOp && view == View::Trait)
    addWholes();
  return {*this, scope};
}

static bool take(std::optional<Expr> checked, Expr &expr) {
  if (checked)
    expr = std::move(*checked);
  return checked.has_value();
}

bool Reader::readInfer(const Record &record, const Origin &origin, Checker checker,
                       const Definition &op, Check &check) {
  std::string target = getText(record, "target");
  std::optional<unsigned> group = findValueGroup(op, target, origin.heldBy(&record));
  if (!group)
    return false;
  check.groups = {*group};
  Ty type(Ty::Type, op.groups[*group].arity == Arity::Single ? 0 : 1);
  check.text = getText(record, "value");
  if (!take(makeChecker(op, View::Types).checkExpr(getSource(record, "value", origin), type),
            check.expr))
    return false;

  check.variable = checker.getScope().bind("expected", type);
  SourceText message = getSource(record, "message", origin);
  std::string usual =
      "expected '" + target + "' to have type {expected}, but it has {type(" + target + ")}";
  if (message.text.empty())
    message.text = usual;
  return take(checker.checkMessage(message), check.message);
}

bool Reader::readSameType(const Record &record, const Origin &origin, const Definition &op,
                          Check &check) {
  for (StringRef name : record.getValueAsListOfStrings("names")) {
    if (name == "operands" || name == "results") {
      unsigned first = name == "operands" ? 0 : op.numOperands;
      llvm::append_range(
          check.groups,
          llvm::seq(first, first + (name == "operands" ? op.numOperands : op.numResults)));
    } else if (check.text.empty() &&
               llvm::any_of(op.slots, [&](const Slot &slot) { return slot.name == name; })) {
      check.text = ("type(" + name + ")").str();
      if (!take(makeChecker(op, View::Types).checkExpr({check.text, origin}, Ty::Type), check.expr))
        return false;
    } else if (std::optional<unsigned> group = findValueGroup(op, name, origin.heldBy(&record))) {
      check.groups.push_back(*group);
    } else {
      return false;
    }
  }
  return true;
}

bool Reader::readRule(const Record &record, const Origin &origin, Checker &checker,
                      const Definition *op, Check &check) {
  auto readExpr = [&](StringRef field, std::optional<Ty> wanted) {
    check.text = getText(record, field);
    return take(checker.checkExpr(getSource(record, field, origin), wanted), check.expr);
  };
  auto readMessage = [&] {
    if (check.messageText.empty()) {
      check.message = {.kind = Expr::Text,
                       .args = {{.kind = Expr::Words,
                                 .text = "failed to verify that " + quoteCode(check.text)}}};
      return true;
    }
    return take(checker.checkMessage(getSource(record, "message", origin)), check.message);
  };
  auto bind = [&](Checker &where, Ty type) {
    std::string name = getText(record, "name");
    check.variable = where.getScope().bind(name, type);
    return isIdentifier(name) ||
           errorAtName(origin.heldBy(&record), name, "'" + name + "' is not a name");
  };

  if (record.getValue("message"))
    check.messageText = getText(record, "message");
  if (record.isSubClassOf("Rule"))
    return readExpr("condition", Ty::Bool) && readMessage();
  if (record.isSubClassOf("Let")) {
    check.kind = Check::Let;
    return readExpr("value", std::nullopt) && bind(checker, check.expr.type);
  }
  if (record.isSubClassOf("When")) {
    check.kind = Check::When;
    readRules(record.getValueAsListOfDefs("body"), origin, checker, nullptr, check.body);
    return readExpr("condition", Ty::Bool);
  }
  if (record.isSubClassOf("ForEach")) {
    check.kind = Check::ForEach;
    Checker inner = checker;
    if (!readExpr("elements", std::nullopt))
      return false;
    if (!check.expr.type.isList())
      return error(getSource(record, "elements", origin), 0,
                   "ForEach needs a list, but " + quoteCode(check.text) + " is " +
                       check.expr.type.str());
    if (!bind(inner, check.expr.type.element()))
      return false;
    readRules({record.getValueAsDef("body")}, origin, inner, nullptr, check.body);
    return true;
  }
  bool isInfer = record.isSubClassOf("Infer");
  if (!isInfer && !record.isSubClassOf("SameType"))
    return error(origin.at(getDisplayName(record)),
                 "'" + getDisplayName(record) + "' is not a kind of rule");
  if (!op || op->kind != Definition::Op)
    return error(origin.at(getDisplayName(record)),
                 "'" + getDisplayName(record) +
                     "' belongs directly in the rules of an op or trait");
  check.kind = isInfer ? Check::Infer : Check::SameType;
  return isInfer ? readInfer(record, origin, checker, *op, check)
                 : readSameType(record, origin, *op, check) && readMessage();
}

void Reader::readRules(ArrayRef<const Record *> rules, const Origin &origin, Checker checker,
                       const Definition *op, std::vector<Check> &checks) {
  // Lists that name each other can stand for any number of rules.
  constexpr unsigned kMaxDepth = 64, kMaxRules = 10000;
  llvm::SaveAndRestore deeper(ruleDepth, ruleDepth + 1);
  numRules = (ruleDepth == 1 ? 0 : numRules) + rules.size();
  if (ruleDepth > kMaxDepth || numRules > kMaxRules) {
    error(origin, "rules nest at most " + Twine(kMaxDepth) + " deep, and a list holds at most " +
                      Twine(kMaxRules) + " in all");
    return;
  }
  // What a list binds ends with it, but its C++ variables share a function with those of the lists
  // before it.
  for (const Check &earlier : checks)
    if (earlier.kind == Check::Let)
      checker.getScope().reserve(earlier.variable.name);
  for (const Record *record : rules) {
    Check check;
    if (!readRule(*record, origin, checker, op, check)) {
      if (check.kind == Check::Let)
        return;
      continue;
    }
    Origin where = origin.anchor.empty() ? origin.at(getDisplayName(*record)) : origin;
    if (op && !checkCanHold(check, *op, {check.text, where}))
      continue;
    if (check.kind == Check::Rule || check.kind == Check::Infer)
      check.source = locateRule(*record, origin, check.text);
    if (check.kind == Check::Infer)
      check.source.text = "type(" + getText(*record, "target") + ") == " + check.source.text;
    if (check.kind == Check::SameType) {
      std::vector<StringRef> names = record->getValueAsListOfStrings("names");
      check.source = locateRule(*record, origin, llvm::join(names, "\", \""));
      check.source.text = "one type for " + llvm::join(names, ", ");
    }
    check.source.infers = check.kind == Check::Infer || check.kind == Check::SameType;
    checks.push_back(std::move(check));
  }
}
