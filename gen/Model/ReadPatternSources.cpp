/// Reads what a declarative rewrite matches: its source and its conditions.

#include "Model/PatternReader.h"
#include "Rules/Kinds.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::DagInit;

Ty PatternReader::getType(const Definition &op, const Part &part) {
  if (part.kind == Part::Slot)
    return op.slots[part.index].codec.type;
  return {Ty::Value, op.groups[part.index].arity == Arity::Variadic ? 1U : 0U};
}

static bool isSingleValue(const Definition &op, const Part &part) {
  return part.kind == Part::Values && op.groups[part.index].arity == Arity::Single;
}

std::optional<std::string> PatternReader::getExpression(const llvm::Init *entry, Ty type) {
  if (const auto *text = llvm::dyn_cast<llvm::StringInit>(entry))
    return text->getValue().str();
  // TableGen's `true` and `false` are numbers.
  if (const auto *number = llvm::dyn_cast<llvm::IntInit>(entry))
    return type != Ty::Bool ? number->getAsString() : number->getValue() != 0 ? "true" : "false";
  const Record *known = getRecord(entry);
  if (known && known->isSubClassOf("EnumCase") && type.kind == Ty::Case)
    return type.enumDef->name + "." + getText(*known, "symbol");
  return std::nullopt;
}

bool PatternReader::checkFits(const Constraint *given, const Twine &what, const Definition &op,
                              const Group &expected, const Origin &where) {
  return !given || canShareType(*given, *expected.constraint) ||
         error(where, what + " is " + given->summary + ", but '" + expected.name + "' of " +
                          op.name + " (" + op.irName + ") is " + expected.constraint->summary);
}

bool PatternReader::checkArgumentCount(const Definition &op, size_t count, StringRef name,
                                       StringRef rewriteKind, const Origin &where) {
  auto canBeLeftOut = [&](const Part &part) {
    return part.kind == Part::Slot && op.slots[part.index].presence != Presence::Required;
  };
  if (count <= op.arguments.size() &&
      llvm::all_of(llvm::drop_begin(op.arguments, count), canBeLeftOut))
    return true;
  auto names = llvm::map_range(op.arguments, [](const Part &part) { return part.name; });
  return error(where, "'" + name + "' (" + op.irName + ") has " + Twine(op.arguments.size()) +
                          " operands and attributes (" + llvm::join(names, ", ") + "), but the " +
                          rewriteKind + " gives " + Twine(count));
}

const Definition *PatternReader::readOp(const DagInit &dag, unsigned numEntries) {
  const Record *head = getRecord(dag.getOperator());
  std::string name = dag.getOperator()->getAsString();
  auto fail = [&](const Twine &message) {
    return error(origin.at(name), "'" + name + "' " + message), nullptr;
  };
  if (!head || !head->isSubClassOf("Op"))
    return fail("is not an op");
  const Definition &op = reader.getDefinition(*head);
  if (!op.successors.empty() || op.regions.size() > (getText(*head, "body").empty() ? 0 : 1))
    return fail("has regions or successors, which a pattern cannot name");
  return checkArgumentCount(op, numEntries, name, "pattern", origin.at(name)) ? &op : nullptr;
}

bool PatternReader::bind(Pattern::Binding binding, StringRef name, const std::string &path) {
  if (binding.constraint)
    pattern.demands.insert(path + " meets " + binding.constraint->name);
  if (!name.empty() && name != "_") {
    const Definition &op = *pattern.matches[binding.match].op;
    binding.variable = {name.str(), getType(op, binding.part),
                        binding.part.kind == Part::Slot ? Variable::Slot : Variable::Local};
    if (const Variable *earlier = checker.getScope().lookup(name)) {
      if (earlier->type != binding.variable.type)
        return error(origin.at("$" + name), "'" + name + "' is both " + earlier->type.str() +
                                                " and " + binding.variable.type.str());
      binding.isRepeat = true;
      pattern.demands.insert(path + " equals " + paths[name]);
    } else {
      checker.getScope().add(binding.variable);
      paths[name] = path;
    }
  }
  if (binding.constraint || !binding.variable.name.empty())
    pattern.bindings.push_back(std::move(binding));
  return true;
}

bool PatternReader::readSourceEntry(const llvm::Init *entry, StringRef name, unsigned match,
                                    const Part &part, const std::string &path) {
  const Definition &op = *pattern.matches[match].op;
  Pattern::Binding binding{match, part};
  if (const auto *inner = llvm::dyn_cast<DagInit>(entry)) {
    if (!isSingleValue(op, part))
      return error(origin.at(inner->getOperator()->getAsString()),
                   "only a single operand can be matched by an op, and '" + part.name + "' of '" +
                       op.irName + "' is none");
    unsigned next = pattern.matches.size();
    return readMatch(*inner, match, part.index, path) &&
           checkFits(pattern.matches[next].op->getResults()[0].constraint,
                     "the result of '" + inner->getOperator()->getAsString() + "'", op,
                     op.groups[part.index], origin.at(inner->getOperator()->getAsString())) &&
           bind(binding, name, path);
  }
  if (std::optional<std::string> value =
          part.kind == Part::Slot ? getExpression(entry, getType(op, part)) : std::nullopt) {
    std::string given = name.empty() || name == "_"
                            ? "the_" + part.name + std::to_string(pattern.bindings.size())
                            : name.str();
    impliedConditions.push_back(given + " == (" + *value + ")");
    if (op.slots[part.index].presence == Presence::Optional && !op.slots[part.index].isUnit())
      impliedConditions.push_back("present(" + given + ")");
    return bind(binding, given, path);
  }
  if (!llvm::isa<llvm::UnsetInit>(entry)) {
    const Record *constraint = getRecord(entry);
    bool isSlot = part.kind == Part::Slot;
    if (!constraint || !constraint->isSubClassOf(isSlot ? "Attr" : "TypeConstraint"))
      return error(origin.at(constraint ? getDisplayName(*constraint).str() : entry->getAsString()),
                   "'" + part.name + "' of '" + op.irName + "' can be matched by a name or by " +
                       (isSlot ? "an attribute constraint" : "a type constraint or an op"));
    binding.constraint = &reader.getConstraint(*constraint, origin);
    Origin where = origin.at(getDisplayName(*constraint));
    std::string what = (name.empty() ? getDisplayName(*constraint) : name).str();
    if (!isSlot &&
        !checkFits(binding.constraint, "'" + what + "'", op, op.groups[part.index], where))
      return false;
    if (isSlot &&
        (getKinds(*binding.constraint) & getKinds(*op.slots[part.index].constraint)).isEmpty())
      return error(where, "'" + what + "' is " + binding.constraint->summary + ", but '" +
                              part.name + "' of '" + op.irName + "' is " +
                              op.slots[part.index].constraint->summary);
  }
  return bind(binding, name, path);
}

bool PatternReader::readMatch(const DagInit &dag, unsigned parent, unsigned group,
                              const std::string &path) {
  const Definition *op = readOp(dag, dag.getNumArgs());
  if (!op)
    return false;
  unsigned match = pattern.matches.size();
  pattern.matches.push_back({op, parent, group});
  pattern.demands.insert(path + " is " + op->irName);
  if ((match > 0 || !dag.getNameStr().empty()) && op->numResults != 1)
    return error(origin.at(dag.getOperator()->getAsString()),
                 "'" + op->irName + "' does not have one result, so it cannot stand for a value");
  if (match == 0)
    reader.checkDefinition(*getRecord(dag.getOperator()));
  if (!dag.getNameStr().empty() &&
      !bind({match, {Part::Values, op->numOperands}}, dag.getNameStr(), path))
    return false;
  for (unsigned i = 0; i < dag.getNumArgs(); ++i)
    if (!readSourceEntry(dag.getArg(i), dag.getArgNameStr(i), match, op->arguments[i],
                         path + "." + std::to_string(i)))
      return false;
  return true;
}

std::string PatternReader::describe(const Expr &expr) const {
  bool isBound = expr.kind == Expr::Var && paths.contains(expr.text);
  std::string text =
      std::to_string(expr.kind) + (isBound ? paths.lookup(expr.text) : expr.text) + "(";
  for (const Expr &arg : expr.args)
    text += describe(arg) + ",";
  return text + ")";
}

bool PatternReader::readCondition(StringRef text) {
  std::optional<Expr> condition = checker.checkExpr({text, origin}, Ty::Bool);
  if (!condition)
    return false;
  if (!condition->isTrue())
    pattern.demands.insert(describe(*condition));
  pattern.conditions.push_back(std::move(*condition));
  return true;
}

bool PatternReader::read(const DagInit &source) {
  pattern.text = source.getAsString();
  auto isCondition = [&](StringRef text) { return readCondition(text); };
  return readMatch(source, 0, 0, "root") && llvm::all_of(impliedConditions, isCondition) &&
         llvm::all_of(record.getValueAsListOfStrings("conditions"), isCondition) && readResults();
}
