#include "Model/DecompositionReader.h"

#include "Model/PatternReader.h"
#include "opsmith/Support/Spelling.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::DagInit;

static constexpr unsigned kMaxTermDepth = 64;
static const Ty kValueList(Ty::Value, 1);

static std::string getOperatorName(const llvm::Init *value) {
  const auto *dag = llvm::dyn_cast<DagInit>(value);
  return dag ? dag->getOperator()->getAsString() : "";
}

static Expr makeNode(Expr::Kind kind, Ty type, std::vector<Expr> args = {}) {
  return {.kind = kind, .args = std::move(args), .type = type};
}

static Expr makeLet(const Variable &variable, Expr value) {
  Expr let = makeNode(Expr::Let, variable.type, {std::move(value)});
  let.variable = variable;
  return let;
}

/// As `convert`, and also between a value and a list of one.
static bool convertTerm(Expr &expr, Ty type) {
  if (expr.type == Ty::Value && type == kValueList)
    expr = makeNode(Expr::List, type, {std::move(expr)});
  else if (expr.type == kValueList && type == Ty::Value)
    expr = makeNode(Expr::Convert, type, {std::move(expr)});
  return convert(expr, type);
}

static bool isSingle(const Group &group) { return group.arity == Arity::Single; }

SmallVector<DecompositionReader::Entry> DecompositionReader::getEntries(const DagInit &dag) {
  SmallVector<Entry> entries;
  for (unsigned i = 0; i < dag.getNumArgs(); ++i)
    entries.push_back({dag.getArg(i), dag.getArgNameStr(i)});
  return entries;
}

StringRef DecompositionReader::getBoundName(Entry entry) {
  const auto *dag = llvm::dyn_cast<DagInit>(entry.value);
  return dag && entry.name.empty() ? dag->getNameStr() : entry.name;
}

Origin DecompositionReader::locate(Entry entry) const {
  if (llvm::isa<DagInit>(entry.value))
    return origin.at(getOperatorName(entry.value));
  if (const Record *record = getRecord(entry.value))
    return origin.at(getDisplayName(*record));
  bool isName = llvm::isa<llvm::UnsetInit>(entry.value) && !entry.name.empty();
  return origin.at(isName ? "$" + entry.name.str() : entry.value->getAsString());
}

bool DecompositionReader::checkConstraint(const Constraint &given, const Twine &what,
                                          const Expected &expected, const Origin &where) const {
  if (expected.operand)
    return PatternReader::checkFits(&given, what, *expected.user, *expected.operand, where);
  return !expected.replaced || expected.replaced->size() != 1 ||
         PatternReader::checkFits(&given, what, *root, expected.replaced->front(), where);
}

std::optional<Expr> DecompositionReader::readLeaf(Entry entry, Checker &checker,
                                                  const Expected &expected) {
  Origin where = locate(entry);
  std::optional<std::string> text =
      PatternReader::getExpression(entry.value, expected.type.value_or(Ty::Int));
  const Record *record = getRecord(entry.value);
  bool isName = llvm::isa<llvm::UnsetInit>(entry.value) && !entry.name.empty();
  if (isName)
    text = entry.name.str();
  else if (record && record->isSubClassOf("ConstantAttr"))
    text = getText(*record, "constantValue");
  else if (record && record->isSubClassOf("TypeConstraint"))
    text = record->getName().str();
  if (!text)
    return error(where, "expected '$name', an op, or an expression in a string, but found '" +
                            entry.value->getAsString() + "'"),
           std::nullopt;
  if (isName && !checker.getScope().lookup(*text)) {
    auto names = llvm::map_to_vector(checker.getScope().getVariables(),
                                     [](const Variable &known) { return StringRef(known.name); });
    return error(where, "unknown name '" + *text + "'" + didYouMean(*text, names)), std::nullopt;
  }

  std::optional<Expr> expr = checker.checkExpr({*text, where});
  if (!expr || expr->kind != Expr::Var)
    return expr;
  const Variable &variable = expr->variable;
  if (variable.role == Variable::GroupTypes && expected.type && expected.type->kind == Ty::Value)
    return error(where, "'" + *text + "' is a result of '" + root->irName +
                            "', so its decomposition can use only its type"),
           std::nullopt;
  if (variable.role == Variable::Group && !checkConstraint(*root->groups[variable.index].constraint,
                                                           "'" + *text + "'", expected, where))
    return std::nullopt;
  return expr;
}

std::optional<Expr> DecompositionReader::readStep(Entry entry, Checker &checker,
                                                  bool mayBeTerminator) {
  if (const Record *rule = getRecord(entry.value); rule && rule->isSubClassOf("Rule")) {
    std::optional<Expr> condition =
        checker.checkExpr(getSource(*rule, "condition", origin), Ty::Bool);
    std::optional<Expr> message;
    if (getText(*rule, "message").empty()) {
      std::string text = "it requires " + quoteCode(getText(*rule, "condition"));
      message = makeNode(Expr::Text, Ty::String, {{.kind = Expr::Words, .text = text}});
    } else {
      message = checker.checkMessage(getSource(*rule, "message", origin));
    }
    if (!condition || !message)
      return std::nullopt;
    return makeNode(Expr::Require, Ty::Bool, {std::move(*condition), std::move(*message)});
  }
  std::optional<Expr> value = readTerm(entry, checker, {.mayBeTerminator = mayBeTerminator});
  StringRef name = getBoundName(entry);
  if (!value || name.empty())
    return value;
  Variable variable = checker.getScope().bind(name, value->type);
  return makeLet(variable, std::move(*value));
}

std::optional<Expr> DecompositionReader::readSequence(const DagInit &dag, Checker checker,
                                                      const Expected &expected) {
  SmallVector<Entry> entries = getEntries(dag);
  if (entries.empty())
    return error(origin.at("sequence"), "'sequence' needs at least one term"), std::nullopt;
  std::vector<Expr> steps;
  for (const Entry &entry : entries) {
    std::optional<Expr> step = &entry == &entries.back()
                                   ? readTerm(entry, checker, expected)
                                   : readStep(entry, checker, /*mayBeTerminator=*/false);
    if (!step)
      return std::nullopt;
    steps.push_back(std::move(*step));
  }
  Ty type = steps.back().type;
  return makeNode(Expr::Sequence, type, std::move(steps));
}

std::optional<Expr> DecompositionReader::readChoice(ArrayRef<Entry> entries, Checker &checker,
                                                    Expected expected) {
  if (entries.size() == 1)
    return readTerm(entries[0], checker, expected);
  if (entries.empty()) {
    if (expected.type != kValueList ||
        llvm::any_of(expected.replaced.value_or(ArrayRef<Group>()), isSingle))
      return error(origin.at("choose"), "'choose' needs a last term, for when no condition holds"),
             std::nullopt;
    return makeNode(Expr::List, kValueList);
  }
  std::optional<Expr> condition = readTerm(entries[0], checker, {Ty::Bool});
  if (!expected.type && entries.size() % 2 == 0)
    expected.type = kValueList;
  std::optional<Expr> chosen = condition ? readTerm(entries[1], checker, expected) : std::nullopt;
  if (!chosen)
    return std::nullopt;
  expected.type = chosen->type;
  std::optional<Expr> otherwise = readChoice(entries.drop_front(2), checker, expected);
  if (!otherwise)
    return std::nullopt;
  return makeNode(Expr::Choice, *expected.type,
                  {std::move(*condition), std::move(*chosen), std::move(*otherwise)});
}

std::optional<Expr> DecompositionReader::readIteration(const DagInit &dag, Checker checker) {
  SmallVector<Entry> entries = getEntries(dag);
  if (entries.size() != 3 || getBoundName(entries[0]).empty() || getBoundName(entries[1]).empty())
    return error(origin.at("iterate"),
                 "expected (iterate \"list\":$element, initial:$state, next)"),
           std::nullopt;
  std::optional<Expr> list = readTerm(entries[0], checker, {});
  std::optional<Expr> initial = list ? readTerm(entries[1], checker, {}) : std::nullopt;
  if (!initial)
    return std::nullopt;
  if (!list->type.isList())
    return error(locate(entries[0]), "'iterate' needs a list, but this is " + list->type.str()),
           std::nullopt;
  Ty stateType = initial->type;
  Variable element = checker.getScope().bind(getBoundName(entries[0]), list->type.element());
  Variable state = checker.getScope().bind(getBoundName(entries[1]), stateType);
  std::optional<Expr> next = readTerm(entries[2], checker, {stateType});
  if (!next)
    return std::nullopt;
  Expr loop = makeNode(Expr::For, list->type, {std::move(*list)});
  loop.variable = element;
  return makeNode(Expr::Iterate, stateType,
                  {std::move(loop), makeLet(state, std::move(*initial)), std::move(*next)});
}

std::optional<Expr> DecompositionReader::readReplacement(const DagInit &dag, Checker &checker,
                                                         const Expected &expected) {
  Origin where = origin.at("replaceWithValue");
  if (!expected.replaced)
    return error(where, "'replaceWithValue' gives the results of the decomposed op, so it must be "
                        "the last term"),
           std::nullopt;
  if (dag.getNumArgs() != expected.replaced->size())
    return error(where, "'" + root->irName + "' has " + Twine(expected.replaced->size()) +
                            " results, but 'replaceWithValue' gives " + Twine(dag.getNumArgs())),
           std::nullopt;
  Expr groups = makeNode(Expr::List, kValueList.list());
  for (auto [entry, result] : llvm::zip_equal(getEntries(dag), *expected.replaced)) {
    std::optional<Expr> values =
        readTerm(entry, checker, {.type = kValueList, .replaced = ArrayRef(result)});
    if (!values)
      return std::nullopt;
    groups.args.push_back(std::move(*values));
  }
  Expr call = makeNode(Expr::Call, kValueList, {std::move(groups)});
  call.function = reader.lookupFunctions("flatten").front();
  call.typeArgument = Ty::Value;
  return call;
}

/// A list with an entry for each result group; empty if the op's builder infers them all.
std::optional<Expr> DecompositionReader::readResultTypes(const DagInit &dag, const Definition &op,
                                                         const DagInit *types, Checker &checker,
                                                         const Expected &expected) {
  Expr list = makeNode(Expr::List, Ty(Ty::Type, 1));
  auto getType = [](const Group &result) { return Ty(Ty::Type, isSingle(result) ? 0 : 1); };
  auto add = [&](Expr type, const Group &result) {
    // One type stands for a list of one.
    if (!type.type.isList() && !isSingle(result) && convert(type, Ty::Type))
      type = makeNode(Expr::List, getType(result), {std::move(type)});
    list.args.push_back(std::move(type));
    return convert(list.args.back(), getType(result));
  };
  std::string head = dag.getOperator()->getAsString();
  if (types) {
    if (types->getNumArgs() != op.numResults)
      return error(origin.at("returnType"), "'" + op.irName + "' has " + Twine(op.numResults) +
                                                " results, but 'returnType' gives " +
                                                Twine(types->getNumArgs())),
             std::nullopt;
    for (auto [entry, result] : llvm::zip_equal(getEntries(*types), op.getResults())) {
      std::optional<Expr> type = readTerm(entry, checker, {});
      if (!type)
        return std::nullopt;
      if (!add(*type, result))
        return error(locate(entry), "expected " + getType(result).str() + " for '" + result.name +
                                        "' of '" + op.irName + "', but this is " +
                                        type->type.str()),
               std::nullopt;
    }
    return list;
  }
  if (op.builderInferences.size() == op.numResults)
    return list;
  bool takesRootTypes = expected.replaced && expected.replaced->size() == op.numResults;
  for (unsigned i = 0; takesRootTypes && i < op.numResults; ++i) {
    Variable variable = root->getTypesVariable(&(*expected.replaced)[i] - root->groups.data());
    takesRootTypes =
        add({.kind = Expr::Var, .type = variable.type, .variable = variable}, op.getResults()[i]);
  }
  if (!takesRootTypes)
    return error(origin.at(head), "no rule of '" + head + "' (" + op.irName +
                                      ") infers its result type; end its entries with "
                                      "(returnType $x)"),
           std::nullopt;
  return list;
}

std::optional<Expr> DecompositionReader::readArgument(Entry entry, const Definition &op,
                                                      const Part &part, Checker &checker) {
  bool isSlot = part.kind == Part::Slot;
  Ty type = PatternReader::getType(op, part);
  if (!llvm::isa<llvm::UnsetInit>(entry.value) || !entry.name.empty())
    return readTerm(entry, checker, {type, &op, isSlot ? nullptr : &op.groups[part.index]});
  if (isSlot ? op.slots[part.index].presence == Presence::Required
             : isSingle(op.groups[part.index]))
    return error(locate(entry),
                 "'" + part.name + "' of '" + op.irName + "' cannot be left out with '?'"),
           std::nullopt;
  return makeNode(Expr::Absent, type);
}

std::optional<Expr> DecompositionReader::readRegion(const DagInit &dag, const Definition &op,
                                                    unsigned region, Checker checker) {
  Expr sequence = makeNode(Expr::Sequence, Ty::Bool);
  for (auto [index, group] : llvm::enumerate(op.groups)) {
    if (group.kind != Group::BlockArgument || group.region != region)
      continue;
    Expr arguments = makeNode(Expr::BlockArguments, kValueList);
    arguments.variable.index = index;
    convertTerm(arguments, isSingle(group) ? Ty::Value : kValueList);
    Variable variable = checker.getScope().bind(group.name, arguments.type);
    sequence.args.push_back(makeLet(variable, std::move(arguments)));
  }
  SmallVector<Entry> entries = getEntries(dag);
  for (const Entry &entry : entries) {
    std::optional<Expr> step = readStep(entry, checker, &entry == &entries.back());
    if (!step)
      return std::nullopt;
    sequence.args.push_back(std::move(*step));
  }
  return sequence;
}

std::optional<Expr> DecompositionReader::readCreation(const DagInit &dag, Checker &checker,
                                                      const Expected &expected) {
  std::string head = dag.getOperator()->getAsString();
  Origin where = origin.at(head);
  const Record *record = getRecord(dag.getOperator());
  if (!record || !record->isSubClassOf("Op"))
    return error(where, "expected an op, 'sequence', 'choose', 'iterate' or 'replaceWithValue', "
                        "but found '" +
                            head + "'"),
           std::nullopt;
  reader.checkDefinition(*record);
  const Definition &op = reader.getDefinition(*record);
  auto fail = [&](const Twine &message) {
    return error(where, "'" + head + "' (" + op.irName + ") " + message), std::nullopt;
  };
  if (!op.successors.empty() || op.hasVariadicRegions)
    return fail("has successors or variadic regions, which a decomposition cannot create");
  if (op.hasFlag("Terminator") && !expected.mayBeTerminator)
    return fail("is a terminator, so it must be the last step of a 'region'");

  SmallVector<Entry> arguments = getEntries(dag);
  auto takeLast = [&](StringRef name) {
    bool isThere = !arguments.empty() && getOperatorName(arguments.back().value) == name;
    return isThere ? llvm::cast<DagInit>(arguments.pop_back_val().value) : nullptr;
  };
  const DagInit *types = takeLast("returnType");
  SmallVector<const DagInit *> regions;
  while (const DagInit *region = takeLast("region"))
    regions.insert(regions.begin(), region);
  if (!PatternReader::checkArgumentCount(op, arguments.size(), head, "decomposition", where))
    return std::nullopt;
  // A declared body is written by the op's builder, and a region that may be empty may be left out.
  size_t maxRegions = op.body ? 0 : op.regions.size();
  if (regions.size() > maxRegions ||
      (regions.size() < maxRegions && op.regions[regions.size()].minBlocks > 0))
    return fail("takes " + Twine(maxRegions) + " 'region' entries, but the decomposition gives " +
                Twine(regions.size()));

  ArrayRef<Group> results = op.getResults();
  if (llvm::all_of(results, isSingle)) {
    bool isCounted =
        expected.replaced ? llvm::all_of(*expected.replaced, isSingle) : expected.type == Ty::Value;
    size_t count = expected.replaced ? expected.replaced->size() : 1;
    if (isCounted && results.size() != count)
      return fail("has " + Twine(results.size()) + " results, but " + Twine(count) +
                  " are needed here");
  }
  if (results.size() == 1 &&
      !checkConstraint(*results[0].constraint, "the result of '" + head + "'", expected, where))
    return std::nullopt;

  std::optional<Expr> resultTypes = readResultTypes(dag, op, types, checker, expected);
  if (!resultTypes)
    return std::nullopt;
  Expr argumentList = makeNode(Expr::List, Ty::Nothing);
  arguments.resize(op.arguments.size(), {llvm::UnsetInit::get(dag.getRecordKeeper()), ""});
  for (auto [entry, part] : llvm::zip_equal(arguments, op.arguments)) {
    std::optional<Expr> argument = readArgument(entry, op, part, checker);
    if (!argument)
      return std::nullopt;
    argumentList.args.push_back(std::move(*argument));
  }
  Expr regionList = makeNode(Expr::List, Ty::Nothing);
  for (auto [index, region] : llvm::enumerate(regions)) {
    std::optional<Expr> steps = readRegion(*region, op, index, checker);
    if (!steps)
      return std::nullopt;
    regionList.args.push_back(std::move(*steps));
  }
  Expr creation =
      makeNode(Expr::Create, results.size() == 1 && isSingle(results[0]) ? Ty::Value : kValueList,
               {std::move(*resultTypes), std::move(argumentList), std::move(regionList)});
  creation.function = &reader.model.storage.functions.emplace_back(
      Function{.kind = Function::CreateOp, .createsOps = true, .definition = &op});
  return creation;
}

std::optional<Expr> DecompositionReader::readTerm(Entry entry, Checker &checker,
                                                  const Expected &expected) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > kMaxTermDepth)
    return error(locate(entry), "terms nest at most " + Twine(kMaxTermDepth) + " deep"),
           std::nullopt;
  const auto *dag = llvm::dyn_cast<DagInit>(entry.value);
  std::string head = getOperatorName(entry.value);
  std::optional<Expr> expr = !dag                 ? readLeaf(entry, checker, expected)
                             : head == "sequence" ? readSequence(*dag, checker, expected)
                             : head == "choose"   ? readChoice(getEntries(*dag), checker, expected)
                             : head == "iterate"  ? readIteration(*dag, checker)
                             : head == "replaceWithValue" ? readReplacement(*dag, checker, expected)
                                                          : readCreation(*dag, checker, expected);
  if (!expr)
    return std::nullopt;
  // With nothing else to go by, `[]` is a list of values.
  Ty type = expected.type.value_or(expr->type == Ty(Ty::Nothing, 1) ? kValueList : expr->type);
  if (Ty given = expr->type; !convertTerm(*expr, type))
    return error(locate(entry),
                 "expected " + type.str() + ", but this is " + given.str() +
                     (type.kind == Ty::Value && (given == Ty::Int || given == Ty::Float)
                          ? "; \"createConstant(type, number)\" makes a value"
                          : "")),
           std::nullopt;
  return expr;
}

std::optional<Expr> DecompositionReader::readDecomposition(const DagInit &term) {
  // The op's results do not exist yet, so their names stand for their types.
  Scope scope;
  Checker opChecker = reader.makeChecker(*root, Reader::View::Op);
  for (const Variable &variable : opChecker.getScope().getVariables()) {
    if (variable.role == Variable::Group && variable.index >= root->numOperands)
      scope.add(root->getTypesVariable(variable.index));
    else if (variable.role != Variable::Results)
      scope.add(variable);
  }
  Checker checker(reader, scope);
  return readTerm({&term, ""}, checker, {.type = kValueList, .replaced = root->getResults()});
}

std::optional<Expr> DecompositionReader::readFunctionBody(const DagInit &term,
                                                          const Function &function) {
  Scope scope;
  for (const Variable &parameter : function.parameters)
    scope.add(parameter);
  Checker checker(reader, scope);
  return readTerm({&term, ""}, checker, {function.result});
}
