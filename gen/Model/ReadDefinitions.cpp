/// Checks the rest of an op, attribute or type once its parts are known: traits, interfaces, rules,
/// hooks and format.

#include "Format/Parser.h"
#include "Model/Inference.h"
#include "Model/Reader.h"
#include "Rules/Kinds.h"
#include "opsmith/Support/Spelling.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::gen;

/// Appends `trait` after those that it brings, each once.
static void flattenTrait(const Record *trait, const Origin &origin, std::vector<TraitUse> &traits) {
  if (llvm::any_of(traits, [&](const TraitUse &use) { return use.trait == trait; }))
    return;
  for (const Record *inner : trait->getValueAsListOfDefs("traits"))
    flattenTrait(inner, origin, traits);
  traits.push_back({trait, origin});
}

static std::vector<TraitUse> getTraits(const Record &record) {
  std::vector<TraitUse> traits;
  for (const Record *trait : record.getValueAsListOfDefs("traits")) {
    std::string name = getDisplayName(*trait).str();
    flattenTrait(trait, {&record, nullptr, name, "in trait '" + name + "': "}, traits);
  }
  return traits;
}

static bool hasTrait(ArrayRef<TraitUse> traits, StringRef name) {
  return llvm::any_of(traits, [&](const TraitUse &use) { return use.trait->getName() == name; });
}

static void readAliasing(const TraitUse &use, Definition &op) {
  std::optional<unsigned> result = findValueGroup(op, getText(*use.trait, "result"), use.origin);
  std::optional<unsigned> operand = findValueGroup(op, getText(*use.trait, "operand"), use.origin);
  if (!result || !operand)
    return;
  if (*result < op.numOperands || *operand >= op.numOperands)
    error(use.origin, "expected the name of a result and then that of an operand, but found '" +
                          op.groups[*result].name + "' and '" + op.groups[*operand].name + "'");
  op.groups[*result].aliasing = getText(*use.trait, "kind");
  op.groups[*result].aliasOf = *operand;
}

void Reader::readTraits(ArrayRef<TraitUse> traits, Definition &op) {
  static constexpr StringRef kFlags[] = {
      "Terminator",      "NoTerminator",       "IsolatedFromAbove", "GraphRegions",
      "Symbol",          "SymbolTable",        "DeclaredEffects",   "RecursiveEffects",
      "Speculatable",    "Commutative",        "ConstantLike",      "Elementwise",
      "AllocationScope", "SizedOperandGroups", "SizedResultGroups"};
  for (const TraitUse &use : traits) {
    const Record &trait = *use.trait;
    for (StringRef flag : trait.getValueAsListOfStrings("flags")) {
      if (!llvm::is_contained(kFlags, flag))
        errorAtName(use.origin.heldBy(&trait), flag,
                    "unknown flag '" + flag + "'" + didYouMean(flag, kFlags));
      op.flags.push_back(flag.str());
    }
    if (trait.isSubClassOf("AliasTrait"))
      readAliasing(use, op);
    if (trait.isSubClassOf("DefaultDialect"))
      op.defaultDialect = getText(trait, "dialectName");
    // A wrong name is reported by the trait's rule.
    if (trait.isSubClassOf("SingleBlockImplicitTerminator"))
      if (const Record *terminator = findNamed(getText(trait, "terminator"));
          terminator && terminator->isSubClassOf("Op")) {
        op.implicitTerminator = &getDefinition(*terminator);
        if (!hasTrait(getTraits(*terminator), "Terminator"))
          error(use.origin, "'" + terminator->getName() + "' lacks the trait Terminator");
      }
    if (!trait.isSubClassOf("OpInterface"))
      readRules(trait.getValueAsListOfDefs("rules"), use.origin.heldBy(&trait),
                makeChecker(op, trait.isSubClassOf("AllMatch") ? View::Op : View::Trait), &op,
                op.rules);
  }
  // The verifier lets only the last op of a block branch.
  if (!op.successors.empty())
    op.flags.emplace_back("Terminator");
  if (op.hasVariadicRegions)
    op.flags.emplace_back("VariadicRegions");
  if (op.hasVariadicSuccessors)
    op.flags.emplace_back("VariadicSuccessors");
  if (llvm::any_of(op.groups, [](const Group &group) { return !group.effects.empty(); }) &&
      !hasTrait(traits, "UnknownEffects"))
    op.flags.emplace_back("DeclaredEffects");
  llvm::sort(op.flags);
  op.flags.erase(llvm::unique(op.flags), op.flags.end());
}

void Reader::readMethods(const Record &record, ArrayRef<TraitUse> traits, Definition &op) {
  std::vector<const Record *> answers = record.getValueAsListOfDefs("methods");
  SmallVector<StringRef> asked;
  for (const TraitUse &use : traits) {
    if (!use.trait->isSubClassOf("OpInterface"))
      continue;
    Definition::Implementation &implementation =
        op.interfaces.emplace_back(&getInterface(*use.trait));
    for (const Interface::Method &method : implementation.interface->methods) {
      const std::string &name = method.variable.name;
      asked.push_back(name);
      auto isAnswer = [&](const Record *r) { return getText(*r, "name") == name; };
      auto answer = llvm::find_if(answers, isAnswer);
      if (llvm::count_if(answers, isAnswer) > 1)
        errorAtName({&record}, name, "the method '" + name + "' is answered twice");
      bool fallsBack = answer == answers.end() && !method.fallback.empty();
      Checker checker = makeChecker(op, fallsBack ? View::Trait : View::Op);
      SourceText source =
          answer != answers.end()
              ? getSource(**answer, "value", {&record})
              : SourceText{method.fallback.empty() ? name : method.fallback, use.origin};
      if (source.text.empty() || (source.text == name && !checker.getScope().lookup(name)))
        error(use.origin, "'" + op.irName + "' gives no answer to the method '" + name + "'");
      else if (std::optional<Expr> value = checker.checkExpr(source, method.variable.type))
        implementation.methods.push_back(std::move(*value));
    }
  }
  for (const Record *answer : answers)
    if (std::string name = getText(*answer, "name"); !llvm::is_contained(asked, name))
      errorAtName({&record, answer}, name,
                  "no interface of '" + op.irName + "' has a method '" + name + "'" +
                      didYouMean(name, asked));
}

/// A list of values can be split among groups if at most one is not single, or if a trait says how.
static void checkSeparable(const Record &record, ArrayRef<Group> groups, bool hasRule,
                           StringRef advice) {
  const Group *first = nullptr;
  for (const Group &group : groups) {
    if (group.arity == Arity::Single || hasRule)
      continue;
    if (first)
      error({&record, nullptr, "$" + group.name},
            "'" + group.name + "' cannot be told apart from '" + first->name +
                "', as both vary in size; add the trait " + advice);
    first = &group;
  }
}

/// Reports a trait that contradicts the op's parts or its other traits.
static void checkTraitFits(const TraitUse &use, ArrayRef<TraitUse> traits, const Definition &op) {
  static constexpr std::pair<StringRef, StringRef> kExclusive[] = {
      {"NoMemoryEffect", "UnknownEffects"},
      {"SameVariadicOperandSize", "AttrSizedOperandSegments"},
      {"SameVariadicResultSize", "AttrSizedResultSegments"}};
  StringRef name = use.trait->getName();
  for (auto [one, another] : kExclusive)
    for (const TraitUse &other : traits)
      if (name == one && other.trait->getName() == another)
        error(use.origin, "the op also has the trait '" + other.origin.anchor + "'");
  for (const Group &group : op.groups)
    if (name == "NoMemoryEffect" && !group.effects.empty() &&
        !getKinds(*group.constraint).canBe(~(Kinds::MemRef | Kinds::UnrankedMemRef)))
      error(use.origin,
            "the op has the effect Mem" + group.effects[0] + " on '" + group.name + "'");
  for (const Region &region : op.regions)
    if ((name == "SingleBlock" || name == "HasOnlyGraphRegion") && region.minBlocks > 1)
      error(use.origin, "the region '" + region.name + "' must have more than one block");
  if (name == "Symbol" &&
      llvm::none_of(op.slots, [](const Slot &slot) { return slot.name == "sym_name"; }))
    error(use.origin, "a Symbol needs the attribute SymbolNameAttr:$sym_name");
  if (op.regions.empty() &&
      (name == "SymbolTable" || use.trait->isSubClassOf("SingleBlockImplicitTerminator")))
    error(use.origin, "'" + op.irName + "' has no region");
}

/// Whether a parser can make the op from nothing.
static bool canBeEmpty(const Definition &op) {
  return op.successors.empty() && !op.hasVariadicRegions &&
         llvm::none_of(ArrayRef(op.groups).take_front(op.numOperands + op.numResults),
                       [](const Group &group) { return group.arity == Arity::Single; }) &&
         llvm::none_of(op.slots,
                       [](const Slot &slot) { return slot.presence == Presence::Required; });
}

static void readHooks(const Record &record, Definition &op) {
  op.hasVerifier = record.getValueAsBit("hasVerifier");
  op.hasFolder = record.getValueAsBit("hasFolder");
  op.hasCanonicalizeMethod = record.getValueAsBit("hasCanonicalizeMethod");
  if (op.hasFolder && (op.numResults != 1 || op.getResults()[0].arity != Arity::Single))
    error({&record, nullptr, "hasFolder"},
          "only an op with one result can fold; use hasCanonicalizeMethod");
  for (const Record *builder : record.getValueAsListOfDefs("builders")) {
    const llvm::DagInit *parameters = builder->getValueAsDag("parameters");
    op.builders.emplace_back();
    for (unsigned i = 0; i < parameters->getNumArgs(); ++i) {
      if (const auto *type = llvm::dyn_cast<llvm::StringInit>(parameters->getArg(i)))
        op.builders.back().push_back({type->getValue().str(), parameters->getArgNameStr(i).str()});
      else
        error({&record, nullptr, "builders"}, "a builder's parameters are C++ types in quotes");
    }
  }
}

static void planBuilder(Definition &op) {
  InferencePlanner planner(op);
  planner.knownGroups.set(0, op.numOperands);
  planner.knownSlots.set();
  for (unsigned group = op.numOperands; group < op.numOperands + op.numResults; ++group)
    if (!planner.infer(group, op.builderInferences))
      planner.knownGroups.set(group);
}

void Reader::checkOp(const Record &record, Definition &op) {
  std::vector<TraitUse> traits = getTraits(record);
  checkSeparable(record, op.getOperands(),
                 hasTrait(traits, "AttrSizedOperandSegments") ||
                     hasTrait(traits, "SameVariadicOperandSize"),
                 "AttrSizedOperandSegments or SameVariadicOperandSize");
  checkSeparable(record, op.getResults(),
                 hasTrait(traits, "AttrSizedResultSegments") ||
                     hasTrait(traits, "SameVariadicResultSize"),
                 "AttrSizedResultSegments or SameVariadicResultSize");
  readTraits(traits, op);
  for (const TraitUse &use : traits)
    checkTraitFits(use, traits, op);
  if (llvm::is_contained(op.flags, "ConstantLike") &&
      (op.slots.empty() || op.numResults != 1 || op.numOperands != 0))
    error({&record, nullptr, "ConstantLike"},
          "a ConstantLike op has an attribute, one result and no operands");
  readMethods(record, traits, op);
  readHooks(record, op);

  if (SourceText body = getSource(record, "body", {&record}); !body.text.empty()) {
    if (op.regions.empty() || op.regions[0].minBlocks != 1 || op.hasVariadicRegions ||
        !op.implicitTerminator || op.implicitTerminator->numOperands != 1)
      error(body, 0,
            "a declared body needs a SizedRegion<1>, and an implicit terminator that takes its "
            "values");
    op.body = makeChecker(op, View::Body).checkExpr(body, Ty(Ty::Value, 1));
    for (const Function *callee : getCallees(op.body.value_or(Expr())))
      if (callee->isForDecompositions)
        error(body, 0, "only a decomposition can call '" + callee->name + "', and a body cannot");
  } else if (hasTrait(traits, "ExplicitTerminator") ||
             (op.implicitTerminator && !canBeEmpty(*op.implicitTerminator))) {
    op.implicitTerminator = nullptr;
  }
  for (const Record *entry : record.getValueAsListOfDefs("resultNames")) {
    Origin origin{&record, entry, "resultNames"};
    std::optional<unsigned> group = findValueGroup(op, getText(*entry, "result"), origin);
    std::optional<Expr> text =
        makeChecker(op, View::Op).checkMessage(getSource(*entry, "text", origin));
    if (group && *group < op.numOperands)
      errorAtName(origin, op.groups[*group].name,
                  "'" + op.groups[*group].name + "' is an operand, and only results have names");
    if (group && text)
      op.resultNames.emplace_back(*group, std::move(*text));
  }
}

void Reader::readFormat(const Record &record, Definition &definition) {
  SourceText source = getSource(record, "assemblyFormat", {&record, nullptr, "assemblyFormat"});
  if (!record.getValueAsOptionalString("assemblyFormat")) {
    if (definition.kind == Definition::Op || definition.slots.empty())
      return;
    // Positions tell parameters apart only if none but the last can be absent.
    bool needsNames = llvm::any_of(llvm::drop_end(definition.slots), [](const Slot &slot) {
      return slot.presence != Presence::Required;
    });
    for (Slot &slot : definition.slots)
      slot.codec.isBare = false;
    source.text = needsNames ? "`<` struct(params) `>`" : "`<` params `>`";
  }
  Checker checker = makeChecker(definition, View::Types);
  definition.format = parseFormat(source, definition, checker);
  if (definition.format)
    checkFormat(source, definition, *definition.format);
}

static void readProvenance(const Record &record, Definition &definition) {
  Provenance &source = definition.source;
  source.name = locateName(record, record.getName());
  auto addParts = [&](const auto &parts) {
    for (const auto &part : parts)
      source.parts.push_back(locatePart(record, part.name));
  };
  addParts(definition.groups);
  addParts(definition.slots);
  addParts(definition.regions);
  for (StringRef text : record.getValueAsListOfStrings("examples"))
    source.examples.push_back(locateText(record, text));
  for (StringRef text : record.getValueAsListOfStrings("counterexamples"))
    source.counterexamples.push_back(locateText(record, text));
}

void Reader::checkDefinition(const Record &record) {
  if (!checked.insert(&record).second)
    return;
  unsigned errorsBefore = countErrors();
  Definition &definition = getDefinition(record);
  llvm::SaveAndRestore owner(current, definition.dialect);
  bool isOp = definition.kind == Definition::Op;
  if (isOp)
    readBlockArguments(record, definition);
  checkPartNames(record, definition);
  // Mistakes in the parts would only echo through the rules and the format.
  if (countErrors() != errorsBefore)
    return;
  if (isOp)
    checkOp(record, definition);
  for (const TraitUse &use : isOp ? std::vector<TraitUse>() : getTraits(record)) {
    if (use.trait->isSubClassOf("OpInterface") || !use.trait->getValueAsListInit("flags")->empty())
      error(use.origin, "'" + getDisplayName(*use.trait) + "' is only for ops");
    readRules(use.trait->getValueAsListOfDefs("rules"), use.origin.heldBy(use.trait),
              makeChecker(definition, View::Op), &definition, definition.rules);
  }
  readRules(record.getValueAsListOfDefs("rules"), {&record}, makeChecker(definition, View::Op),
            &definition, definition.rules);
  if (!isOp && definition.slots.empty() && !definition.rules.empty())
    error({&record, nullptr, "rules"}, "'" + definition.irName + "' has rules but no parameters");
  if (countErrors() != errorsBefore)
    return;
  readProvenance(record, definition);
  planBuilder(definition);
  readFormat(record, definition);
}
