/// Reads what a declarative rewrite makes.

#include "Model/PatternReader.h"
#include "Rules/Kinds.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::DagInit;

static bool hasOperator(const llvm::Init *entry, StringRef name) {
  const auto *dag = llvm::dyn_cast<DagInit>(entry);
  return dag && dag->getOperator()->getAsString() == name;
}

/// An entry that is `$name` or an expression.
bool PatternReader::readValue(const DagInit &dag, unsigned position, std::optional<Ty> wanted,
                              Expr &value) {
  const llvm::Init *entry = dag.getArg(position);
  std::string name = dag.getArgNameStr(position).str();
  std::optional<std::string> text = getExpression(entry, wanted.value_or(Ty::Value));
  if (const Record *constant = getRecord(entry); constant && constant->isSubClassOf("ConstantAttr"))
    text = getText(*constant, "constantValue");
  else if (!text && llvm::isa<llvm::UnsetInit>(entry) && !name.empty())
    text = name;
  if (!text)
    return error(origin.at(entry->getAsString()),
                 "expected '$name', an op, or an expression in a string, but found '" +
                     entry->getAsString() + "'");
  if (created.contains(*text))
    return error(origin.at("$" + name), "'" + *text +
                                            "' is made by this pattern, so it can only "
                                            "be an operand; write its op here instead");
  std::optional<Expr> checked = checker.checkExpr({*text, origin.at("$" + name)}, wanted);
  if (checked)
    value = std::move(*checked);
  return checked.has_value();
}

bool PatternReader::readArgument(const DagInit &dag, unsigned position, const Definition &op,
                                 const Part &part, Pattern::Argument &argument) {
  const llvm::Init *entry = dag.getArg(position);
  StringRef name = dag.getArgNameStr(position);
  Origin where = origin.at(name.empty() ? dag.getOperator()->getAsString() : "$" + name.str());
  bool isSlot = part.kind == Part::Slot;
  if (llvm::isa<llvm::UnsetInit>(entry) && name.empty()) {
    argument.isAbsent = true;
    return (isSlot ? op.slots[part.index].presence != Presence::Required
                   : op.groups[part.index].arity != Arity::Single) ||
           error(where, "'" + part.name + "' of '" + op.irName + "' cannot be left out with '?'");
  }

  const auto *inner = llvm::dyn_cast<DagInit>(entry);
  if (inner || created.contains(name)) {
    if (isSlot)
      return error(where, "'" + part.name + "' of '" + op.irName +
                              "' is an attribute; write its value as an expression in a string");
    if (inner && !readCreation(*inner))
      return false;
    argument.creation = inner ? pattern.creations.size() - 1 : created[name];
    const Definition &made = *pattern.creations[*argument.creation].op;
    if (made.numResults != 1 || made.getResults()[0].arity != Arity::Single)
      return error(where, "'" + made.irName +
                              "' does not have one result, so it cannot stand for a value");
    return checkFits(made.getResults()[0].constraint, "the result of '" + made.irName + "'", op,
                     op.groups[part.index], where);
  }

  if (!readValue(dag, position, getType(op, part), argument.value))
    return false;
  const Pattern::Binding *binding = isSlot ? nullptr : pattern.findBinding(argument.value);
  if (!binding)
    return true;
  if (binding->match == 0 && binding->part.index >= getRoot().numOperands)
    return error(where, "'" + name + "' is the result that is being replaced");
  const Constraint *declared =
      pattern.matches[binding->match].op->groups[binding->part.index].constraint;
  Kinds given =
      getKinds(*declared) & (binding->constraint ? getKinds(*binding->constraint) : Kinds());
  pattern.canDecline =
      pattern.canDecline || (given & getKinds(*op.groups[part.index].constraint)) != given;
  return checkFits(binding->constraint, "'" + name + "'", op, op.groups[part.index], where) &&
         checkFits(declared, "'" + name + "'", op, op.groups[part.index], where);
}

bool PatternReader::readResultTypes(const DagInit &types, Pattern::Creation &creation) {
  const Definition &op = *creation.op;
  if (types.getNumArgs() != op.numResults)
    return error(origin.at("returnType"), "'" + op.irName + "' has " + Twine(op.numResults) +
                                              " results, but 'returnType' gives " +
                                              Twine(types.getNumArgs()));
  for (auto [position, result] : llvm::enumerate(op.getResults()))
    if (!readValue(types, position, Ty(Ty::Type, result.arity == Arity::Single ? 0 : 1),
                   creation.resultTypes.emplace_back()))
      return false;
  return true;
}

/// `replaced` are the root's results whose place the op takes.
bool PatternReader::readCreation(const DagInit &dag, std::optional<ArrayRef<Group>> replaced) {
  bool hasTypes = dag.getNumArgs() > 0 && hasOperator(dag.getArgs().back(), "returnType");
  unsigned numEntries = dag.getNumArgs() - (hasTypes ? 1 : 0);
  const Definition *op = readOp(dag, numEntries);
  if (!op)
    return false;
  std::string head = dag.getOperator()->getAsString();
  Origin where = origin.at(head);
  // How an op's builder infers its types is worked out with the rest of its rules.
  reader.checkDefinition(*getRecord(dag.getOperator()));

  Pattern::Creation creation{op};
  if (replaced) {
    if (!llvm::equal(op->getResults(), *replaced,
                     [](const Group &a, const Group &b) { return a.arity == b.arity; }))
      return error(where, "'" + head + "' (" + op->irName + ") cannot replace '" +
                              getRoot().irName + "': their results differ in number");
    for (auto [made, old] : llvm::zip_equal(op->getResults(), *replaced))
      if (!checkFits(made.constraint, "the result of '" + head + "' (" + op->irName + ")",
                     getRoot(), old, where))
        return false;
    if (hasTypes)
      return error(origin.at("returnType"),
                   "'" + head + "' takes the types of what it replaces, so it has no 'returnType'");
    creation.firstReplaced = replaced->data() - getRoot().groups.data();
  } else if (hasTypes) {
    if (!readResultTypes(*llvm::cast<DagInit>(dag.getArgs().back()), creation))
      return false;
  } else if (op->builderInferences.size() != op->numResults) {
    return error(where, "no rule of '" + head + "' (" + op->irName +
                            ") infers its result type; end its entries with (returnType $x)");
  }

  for (unsigned i = 0; i < numEntries; ++i)
    if (!readArgument(dag, i, *op, op->arguments[i], creation.arguments.emplace_back()))
      return false;
  StringRef name = dag.getNameStr();
  if (!name.empty() &&
      (paths.contains(name) || !created.try_emplace(name, pattern.creations.size()).second))
    return error(where, "the name '" + name + "' is bound already");
  pattern.creations.push_back(std::move(creation));
  return true;
}

/// Whether the op's rules give its operand `group` the type of its result `result`.
static bool hasTypeOfResult(const Definition &op, unsigned group, unsigned result) {
  const Constraint &a = *op.groups[group].constraint;
  return (a.onlyType && a.onlyTypeText == op.groups[result].constraint->onlyTypeText) ||
         llvm::any_of(op.rules, [&](const Check &rule) {
           return llvm::is_contained(rule.groups, result) &&
                  (llvm::is_contained(rule.groups, group) ||
                   (rule.kind == Check::Infer &&
                    isVariable(rule.expr, op.getTypesVariable(group))));
         });
}

bool PatternReader::readReplacement(const DagInit &dag) {
  const Definition &root = getRoot();
  Origin where = origin.at("replaceWithValue");
  if (dag.getNumArgs() != root.numResults)
    return error(where, "'" + root.irName + "' has " + Twine(root.numResults) +
                            " results, but 'replaceWithValue' gives " + Twine(dag.getNumArgs()));
  for (auto [position, result] : llvm::enumerate(root.getResults())) {
    Pattern::Argument argument;
    unsigned group = root.numOperands + position;
    if (const auto *inner = llvm::dyn_cast<DagInit>(dag.getArg(position))) {
      if (!readCreation(*inner, ArrayRef(result)))
        return false;
      pattern.replacement.push_back({pattern.creations.size() - 1});
      continue;
    }
    bool isSingle = result.arity == Arity::Single;
    if (!readValue(dag, position, isSingle ? std::optional<Ty>(Ty::Value) : std::nullopt,
                   argument.value))
      return false;
    if (argument.value.type.kind != Ty::Value || argument.value.type.depth > 1)
      return error(where,
                   "'replaceWithValue' needs values, but this is " + argument.value.type.str());
    const Pattern::Binding *binding = pattern.findBinding(argument.value);
    if (binding &&
        !checkFits(pattern.matches[binding->match].op->groups[binding->part.index].constraint,
                   "'" + binding->variable.name + "'", root, result, where))
      return false;
    pattern.canDecline = pattern.canDecline || !binding || binding->match != 0 ||
                         !hasTypeOfResult(root, binding->part.index, group);
    pattern.replacement.push_back(std::move(argument));
  }
  return true;
}

bool PatternReader::readResults() {
  ArrayRef<const llvm::Init *> results = record.getValueAsListInit("results")->getElements();
  const Definition &root = getRoot();
  if (results.empty() && root.numResults > 0)
    return error(origin, "the pattern gives nothing for the results of '" + root.irName + "'");
  for (const llvm::Init *const &entry : results) {
    const auto *dag = llvm::dyn_cast<DagInit>(entry);
    if (!dag)
      return error(origin, "each result of a pattern is an op or 'replaceWithValue'");
    if (&entry != &results.back()) {
      if (!readCreation(*dag))
        return false;
    } else if (hasOperator(dag, "replaceWithValue")) {
      return readReplacement(*dag);
    } else {
      pattern.lastReplacesRoot = true;
      return readCreation(*dag, root.getResults());
    }
  }
  return true;
}
