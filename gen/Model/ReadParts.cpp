/// Reads the declarations of ops, attributes and types: their names and their named parts.

#include "Model/Reader.h"
#include "opsmith/Support/Spelling.h"

using namespace opsmith;
using namespace opsmith::gen;

/// The runtime numbers groups in a byte, and keeps sets of slots in a word.
static constexpr size_t kMaxGroups = 255;
static constexpr size_t kMaxSlots = 64;

std::optional<unsigned> gen::findValueGroup(const Definition &op, StringRef name,
                                            const Origin &origin) {
  std::optional<unsigned> group = op.findGroup(name);
  if (group && op.groups[*group].kind != Group::BlockArgument)
    return group;
  SmallVector<StringRef> names;
  for (const Group &other : ArrayRef(op.groups).take_front(op.numOperands + op.numResults))
    names.push_back(other.name);
  errorAtName(origin, name,
              "'" + op.irName + "' has no operand or result '" + name + "'" +
                  didYouMean(name, names));
  return std::nullopt;
}

const Record *gen::getRecord(const llvm::Init *value) {
  const auto *def = llvm::dyn_cast<llvm::DefInit>(value);
  return def ? def->getDef() : nullptr;
}

/// Calls `visit` with each entry of a field such as `(ins I32:$a)`. An unnamed entry is called
/// `unnamed` and its position.
static void forEachEntry(const Record &record, StringRef field, StringRef head, StringRef unnamed,
                         function_ref<void(const llvm::Init *, StringRef name)> visit) {
  const llvm::DagInit *dag = record.getValueAsDag(field);
  if (dag->getOperator()->getAsString() != head)
    error({&record, nullptr, field.str()}, "'" + field + "' starts with '" + head + "', not '" +
                                               dag->getOperator()->getAsString() + "'");
  for (unsigned i = 0; i < dag->getNumArgs(); ++i) {
    std::string name = dag->getArgNameStr(i).str();
    if (name.empty())
      name = (unnamed + (dag->getNumArgs() == 1 ? Twine() : Twine(i))).str();
    visit(dag->getArg(i), name);
  }
}

void Reader::readPart(const Record &record, Definition &definition, const llvm::Init *value,
                      StringRef name, Group::Kind kind) {
  Origin origin{&record, nullptr, ("$" + name).str(), ("'" + name + "': ").str()};
  Group group{.kind = kind, .name = name.str()};
  const Record *constraint = getRecord(value);
  if (constraint && constraint->isSubClassOf("Arg")) {
    for (const Record *effect : constraint->getValueAsListOfDefs("effects"))
      group.effects.push_back(getText(*effect, "name"));
    constraint = constraint->getValueAsDef("constraint");
  }
  bool isOp = definition.kind == Definition::Op;
  if (!isOp || (constraint && kind == Group::Operand && constraint->isSubClassOf("Attr"))) {
    if (!group.effects.empty())
      error(origin, "an attribute cannot have the memory effect Mem" + group.effects[0]);
    std::optional<Slot> slot =
        isOp ? readSlot(*constraint, name, origin) : readParameter(value, name, origin);
    if (!slot)
      return;
    definition.arguments.push_back(
        {Part::Slot, static_cast<unsigned>(definition.slots.size()), 1, name.str()});
    definition.slots.push_back(std::move(*slot));
    return;
  }
  if (constraint &&
      (constraint->isSubClassOf("Variadic") || constraint->isSubClassOf("Optional"))) {
    group.arity = constraint->isSubClassOf("Variadic") ? Arity::Variadic : Arity::Optional;
    constraint = constraint->getValueAsDef("baseType");
  }
  if (!constraint || !constraint->isSubClassOf("TypeConstraint")) {
    bool confines = constraint && constraint->isSubClassOf("AttrConstraint");
    error(origin, Twine("expected a type constraint") +
                      (kind == Group::Operand ? " or an attribute" : "") + ", but found " +
                      (constraint ? getDisplayName(*constraint).str() : value->getAsString()) +
                      (confines ? ", which belongs in a ConfinedAttr" : ""));
    return;
  }
  group.constraint = &getConstraint(*constraint, origin);
  if (kind == Group::Operand)
    definition.arguments.push_back({Part::Values, definition.numOperands, 1, name.str()});
  definition.groups.push_back(std::move(group));
  ++(kind == Group::Operand ? definition.numOperands : definition.numResults);
}

void Reader::readParts(const Record &record, Definition &definition) {
  bool isOp = definition.kind == Definition::Op;
  forEachEntry(record, isOp ? "arguments" : "parameters", "ins", "operand",
               [&](const llvm::Init *value, StringRef name) {
                 readPart(record, definition, value, name, Group::Operand);
               });
  if (!isOp)
    return;
  forEachEntry(record, "results", "outs", "result", [&](const llvm::Init *value, StringRef name) {
    readPart(record, definition, value, name, Group::Result);
  });
  auto expect = [&](const llvm::Init *value, StringRef name, StringRef className,
                    bool &isVariadic) -> const Record * {
    const Record *kind = getRecord(value);
    Origin origin{&record, nullptr, ("$" + name).str()};
    if (!kind || !kind->isSubClassOf(className)) {
      error(origin, "'" + name + "' must be declared as a " + className + ", such as Any" +
                        className + ", not as " +
                        (kind ? getDisplayName(*kind).str() : value->getAsString()));
      return nullptr;
    }
    if (std::exchange(isVariadic, kind->isSubClassOf(("Variadic" + className).str())))
      error(origin, "'" + name + "' cannot follow '" +
                        (className == "Region" ? definition.regions.back().name
                                               : definition.successors.back()) +
                        "', as only the last can be a Variadic" + className);
    return kind;
  };
  forEachEntry(record, "regions", "region", "region", [&](const llvm::Init *value, StringRef name) {
    const Record *kind = expect(value, name, "Region", definition.hasVariadicRegions);
    if (!kind)
      return;
    int64_t min = kind->getValueAsInt("minBlocks");
    int64_t max = kind->getValueAsInt("maxBlocks");
    if (!llvm::isUInt<31>(min) || (max != -1 && (max < min || !llvm::isUInt<31>(max))))
      error({&record, nullptr, ("$" + name).str()},
            "no region can have the number of blocks that " + getDisplayName(*kind) + " asks of '" +
                name + "'");
    definition.regions.push_back({name.str(), static_cast<unsigned>(min),
                                  max < 0 ? std::nullopt : std::optional<unsigned>(max)});
  });
  forEachEntry(record, "successors", "successor", "successor",
               [&](const llvm::Init *value, StringRef name) {
                 if (expect(value, name, "Successor", definition.hasVariadicSuccessors))
                   definition.successors.push_back(name.str());
               });
}

void Reader::readBlockArguments(const Record &record, Definition &op) {
  for (const Record *entry : record.getValueAsListOfDefs("blockArguments")) {
    Origin origin{&record, entry, "blockArguments"};
    Group group{
        .kind = Group::BlockArgument, .name = getText(*entry, "name"), .arity = Arity::Variadic};
    std::string regionName = getText(*entry, "regionName");
    group.region =
        llvm::find_if(op.regions, [&](const Region &r) { return r.name == regionName; }) -
        op.regions.begin();
    if (group.region == op.regions.size()) {
      errorAtName(origin, regionName, "'" + op.irName + "' has no region '" + regionName + "'");
      continue;
    }
    if (op.hasVariadicRegions && group.region + 1 == op.regions.size())
      errorAtName(origin, regionName,
                  "the arguments of the variadic region '" + regionName + "' cannot be named");
    for (const Group &other : op.groups)
      if (other.kind == Group::BlockArgument && other.region == group.region && !other.types)
        errorAtName(origin, group.name,
                    "no arguments are left for '" + group.name + "' after '" + other.name + "'");

    SourceText source = getSource(*entry, "types", origin);
    if (!source.text.empty()) {
      // A parser has the types of values before it has the values; a finished op also has regions.
      Checker checker = makeChecker(op, View::Types);
      for (auto [index, region] : llvm::enumerate(op.regions))
        if (!op.hasVariadicRegions || index + 1 < op.regions.size())
          checker.getScope().add(
              {region.name, Ty::Region, Variable::Region, static_cast<unsigned>(index)});
      group.types = checker.checkExpr(source);
      if (!group.types)
        continue;
      if (convert(*group.types, Ty::Type))
        group.arity = Arity::Single;
      else if (!convert(*group.types, Ty(Ty::Type, 1)))
        error(source, 0,
              "expected a type or a list of types, but this is " + group.types->type.str());
    }
    op.groups.push_back(std::move(group));
  }
}

/// Every part needs a name of its own, and so does each of its accessors.
void gen::checkPartNames(const Record &record, const Definition &definition) {
  llvm::StringMap<std::string> takenBy;
  auto claim = [&](const std::string &name, std::initializer_list<StringRef> suffixes) {
    Origin origin{&record, nullptr, ":$" + name};
    if (!isIdentifier(name)) {
      errorAtName(origin, name, "'" + name + "' is not a name");
      return;
    }
    if (name == "operandSegmentSizes" || name == "resultSegmentSizes")
      error(origin, "'" + name +
                        "' is written for you; add AttrSizedOperandSegments or "
                        "AttrSizedResultSegments instead");
    for (StringRef suffix : suffixes) {
      auto [entry, isNew] = takenBy.try_emplace(toUpperCamel(name) + suffix.str(), name);
      if (isNew)
        continue;
      origin.isSecond = entry->second == name;
      error(origin, origin.isSecond
                        ? "two parts are named '" + name + "'"
                        : "the accessor get" + entry->first().str() + " of '" + name +
                              "' is taken by '" + entry->second + "'; choose another name");
      return;
    }
  };
  for (const Group &group : definition.groups)
    group.kind == Group::Operand ? claim(group.name, {"", "Use", "Uses"}) : claim(group.name, {""});
  for (const Slot &slot : definition.slots)
    claim(slot.name, {"", "Attr"});
  for (const Region &region : definition.regions)
    claim(region.name, {""});
  for (const std::string &name : definition.successors)
    claim(name, {""});
  if (definition.groups.size() > kMaxGroups || definition.slots.size() > kMaxSlots ||
      definition.regions.size() > kMaxGroups || definition.successors.size() > kMaxGroups)
    error({&record}, "the limits are " + Twine(kMaxSlots) + " attributes, and " +
                         Twine(kMaxGroups) + " each of named values, regions and successors");
}

Definition &Reader::getDefinition(const Record &record) {
  if (Definition *known = definitions.lookup(&record))
    return *known;
  Definition &definition = model.storage.definitions.emplace_back();
  definitions[&record] = &definition;
  definition.kind = record.isSubClassOf("Op")        ? Definition::Op
                    : record.isSubClassOf("TypeDef") ? Definition::Type
                                                     : Definition::Attr;
  definition.dialect = findOwner(record);
  definition.name = getClassName(record);
  definition.summary = getText(record, "summary");
  definition.description = getText(record, "description");
  definition.extraClassDeclaration = getText(record, "extraClassDeclaration");
  std::string mnemonic = getText(record, "mnemonic");
  definition.irName = definition.dialect->name + "." + mnemonic;
  if (mnemonic.empty() || Cursor({definition.irName, {}}).peekWord(".$") != definition.irName)
    errorAtName({&record}, mnemonic,
                "'" + record.getName() +
                    "' needs a mnemonic of letters, digits, '_' and '.', not '" + mnemonic + "'");
  readParts(record, definition);
  return definition;
}
