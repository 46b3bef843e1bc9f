/// Reads constraints on types and attributes, and the slots that attribute constraints declare.

#include "Model/Reader.h"
#include "Rules/Kinds.h"
#include "Rules/Parser.h"
#include "opsmith/Support/Spelling.h"

using namespace opsmith;
using namespace opsmith::gen;

static const Record *getBase(const Record &attr) {
  return attr.isSubClassOf("WrappedAttr") ? attr.getValueAsDef("baseAttr") : nullptr;
}

Codec Reader::getCodec(const Record &attr) {
  if (const Record *base = getBase(attr))
    return getCodec(*base);
  const Record &record = *attr.getValueAsDef("codec");
  Cursor cursor(getSource(record, "valueType", {&attr}));
  Codec codec{
      .type =
          parseType(cursor, [](StringRef) -> const Enum * { return nullptr; }).value_or(Ty::Attr),
      .read = getText(record, "read"),
      .make = getText(record, "make"),
      .syntax = getText(record, "syntax"),
      .width = static_cast<unsigned>(record.getValueAsInt("width")),
      .isBare = record.getValueAsBit("isBare")};
  if (attr.isSubClassOf("EnumInfo")) {
    codec.type = {Ty::Case, 0, &getEnum(attr)};
    codec.syntax = "Enum";
  }
  if (attr.isSubClassOf("EnumAttr"))
    codec.type = {Ty::Case, 0, &getEnum(*attr.getValueAsDef("enum"))};
  if (attr.isSubClassOf("AttrDef")) {
    codec.declared = &getDefinition(attr);
    if (attr.getValueAsDag("parameters")->getNumArgs() > 0)
      codec.syntax = "Declared";
  }
  if (attr.isSubClassOf("TypedArrayAttrBase"))
    if (const Record *element = attr.getValueAsDef("elementAttr");
        element->isSubClassOf("EnumAttr"))
      codec.declared = &getDefinition(*element);
  return codec;
}

static Constraint &addConstraint(Model &model, const Record &record) {
  Constraint &constraint = model.storage.constraints.emplace_back();
  StringRef name = getDisplayName(record);
  constraint.name = (isIdentifier(name) ? name : "Constraint").str() + "_" +
                    std::to_string(model.storage.constraints.size());
  constraint.title = name;
  constraint.summary = getText(record, "summary");
  if (constraint.summary.empty())
    constraint.summary = getText(record, "predicate");
  constraint.message = getText(record, "message");
  constraint.predicateText = getText(record, "predicate");
  return constraint;
}

static Expr checkPredicate(Declarations &declarations, const Record &record, Ty self,
                           const Origin &origin) {
  Scope scope;
  scope.bind("self", self);
  return Checker(declarations, scope)
      .checkExpr(getSource(record, "predicate", origin), Ty::Bool)
      .value_or(Expr());
}

/// Each of a `ConfinedAttr`'s constraints is a link that has the one before it as its base.
const Constraint &Reader::confine(const Record &record, const Origin &use) {
  const Constraint *last = &getConstraint(*getBase(record), use);
  for (const Record *added : record.getValueAsListOfDefs("constraints")) {
    Constraint &link = addConstraint(model, record);
    link.base = last;
    link.title = getDisplayName(*added);
    link.self = getCodec(record);
    link.predicateText = getText(*added, "predicate");
    if (!getText(*added, "message").empty())
      link.message = getText(*added, "message");
    Origin origin = use.at(getDisplayName(*added));
    origin.context +=
        (getDisplayName(*added) + " on " + getBase(record)->getValueAsString("summary") + ": ")
            .str();
    if (added->isSubClassOf("ArrayConstraint") && !link.self.type.isList())
      error(origin, "this constraint is for arrays");
    else if (added->isSubClassOf("IntConstraint") && link.self.type != Ty::Int)
      error(origin, "this constraint is for integers");
    else
      link.predicate = checkPredicate(*this, *added, link.self.type, origin);
    last = &link;
  }
  return *last;
}

const Constraint &Reader::getConstraint(const Record &record, const Origin &use) {
  if (const Constraint *known = constraints.lookup(&record))
    return *known;
  if (const Record *base = getBase(record)) {
    const Constraint &wrapped =
        record.isSubClassOf("ConfinedAttr") ? confine(record, use) : getConstraint(*base, use);
    return *(constraints[&record] = &wrapped);
  }
  if (llvm::is_contained(constraintsBeingRead, &record)) {
    error({&record}, "the constraint '" + getDisplayName(record) + "' depends on itself");
    return addConstraint(model, record);
  }

  Constraint &constraint = addConstraint(model, record);
  Origin origin = record.isAnonymous() ? use : Origin{&record};
  constraintsBeingRead.push_back(&record);
  if (record.isSubClassOf("TypeConstraint")) {
    constraint.self = {.type = Ty::Type, .read = "readType"};
    SourceText only = getSource(record, "onlyType", origin);
    constraint.onlyTypeText = only.text;
    if (!only.text.empty())
      constraint.onlyType = Checker(*this, {}).checkExpr(only, Ty::Type);
  }
  constraint.predicate = checkPredicate(*this, record, constraint.self.type, origin);
  constraintsBeingRead.pop_back();
  constraints[&record] = &constraint;
  if (getKinds(constraint).isEmpty())
    error(origin, "nothing can meet " + constraint.title + ": " + constraint.summary);

  if (record.isSubClassOf("EnumInfo"))
    constraint.enumDef = &getEnum(record);
  if (record.isSubClassOf("AttrOrTypeDef"))
    constraint.declared = &getDefinition(record);
  if (record.isSubClassOf("TypeDef") && record.getValueAsDag("parameters")->getNumArgs() == 0) {
    constraint.onlyTypeText = (record.getName() + ".get()").str();
    constraint.onlyType = Checker(*this, {}).checkExpr({constraint.onlyTypeText, origin}, Ty::Type);
  }
  return constraint;
}

const Expr *Reader::lookupType(StringRef name) {
  const Record *record = findNamed(name);
  if (!record || !record->isSubClassOf("TypeConstraint"))
    return nullptr;
  const std::optional<Expr> &type = getConstraint(*record, {record}).onlyType;
  return type ? &*type : nullptr;
}

/// Besides expressions, takes the C++ that ODS files have for defaults: `{}`, `{1, 2}`,
/// `SmallVector<int64_t>{1, 2}`, `std::nullopt` and `"text"`.
static std::string toExpression(StringRef text, Ty type) {
  if (type.isList() && text.ends_with("nullopt"))
    return "[]";
  if (type.isList() && text.contains('{') && !text.starts_with("[") &&
      text.rtrim(')').ends_with("}"))
    return ("[" + text.split('{').second.rsplit('}').first + "]").str();
  if (type == Ty::Bool && (text == "0" || text == "1"))
    return text == "0" ? "false" : "true";
  if (text.size() < 2 || !text.starts_with("\"") || !text.ends_with("\""))
    return text.str();
  std::string quoted = "'";
  for (char c : text.drop_front().drop_back())
    quoted.append(StringRef("'{}").contains(c) ? 2 : 1, c);
  return quoted + "'";
}

/// Takes `case` and `ns::Enum::case`.
static std::optional<Expr> readDefaultCase(StringRef text, Ty type, const Origin &origin) {
  StringRef word = text.substr(text.find_last_of(":.") + 1);
  SmallVector<StringRef> symbols;
  for (const Enum::Case &known : type.enumDef->cases) {
    if ((known.symbol == word && !text.contains('|')) || known.keyword == text)
      return Expr{.kind = Expr::Case, .text = known.symbol, .type = type};
    symbols.push_back(known.symbol);
  }
  errorAtName(origin, text,
              "the default '" + text + "' is not a case of '" + type.enumDef->name + "'" +
                  didYouMean(word, symbols));
  return std::nullopt;
}

void Reader::readDefault(const Record &holder, Slot &slot, const Origin &origin) {
  std::string text = StringRef(getText(holder, "defaultValue")).trim().str();
  Ty type = slot.codec.type;
  Origin inDefault = origin.heldBy(&holder);
  inDefault.context += "in the default: ";
  slot.defaultValue =
      type.kind == Ty::Case && !type.isList()
          ? readDefaultCase(text, type, origin)
          : Checker(*this, {}).checkExpr({toExpression(text, type), inDefault}, type);
  if (const Constraint *broken = slot.defaultValue ? findBroken(slot) : nullptr)
    error(origin,
          "the default '" + text + "' breaks " + broken->title + ": " + slot.constraint->summary);
}

static bool checkFeasible(const Slot &slot, const Origin &origin) {
  SmallVector<StringRef> titles;
  for (const Constraint *link = slot.constraint; link->base; link = link->base)
    titles.insert(titles.begin(), link->title);
  return canBeMet(slot) || error(origin, "nothing can meet " + llvm::join(titles, " and ") + ": " +
                                             slot.constraint->summary);
}

Slot Reader::readSlot(const Record &attr, StringRef name, const Origin &origin) {
  Slot slot{
      .name = name.str(), .constraint = &getConstraint(attr, origin), .codec = getCodec(attr)};
  if (!checkFeasible(slot, origin))
    return slot;
  for (const Record *layer = &attr; layer; layer = getBase(*layer)) {
    slot.isDiscardable = slot.isDiscardable || layer->isSubClassOf("DiscardableAttr");
    if (slot.isUnit() && layer->isSubClassOf("DefaultValuedAttr") &&
        getText(*layer, "defaultValue") != "false")
      error(origin, "a UnitAttr is false by default; use a BoolAttr for another default");
    if (slot.presence != Presence::Required || slot.isUnit())
      continue;
    if (layer->isSubClassOf("OptionalAttr"))
      slot.presence = Presence::Optional;
    if (layer->isSubClassOf("DefaultValuedAttr")) {
      slot.presence = layer->isSubClassOf("DefaultValuedOptionalAttr") ? Presence::DefaultedOptional
                                                                       : Presence::Defaulted;
      readDefault(*layer, slot, origin);
    }
  }
  if (slot.isUnit())
    slot.presence = Presence::Optional;
  return slot;
}
