/// Writes a dialect's header: its enums and classes.

#include "Emit/Emitters.h"

using namespace opsmith;
using namespace opsmith::gen;

static constexpr StringRef kEnum = R"(
${hideMacros}
${comment}
enum class ${name} : int64_t {
  ${cases}
};
${restoreMacros}
extern const opsmith::EnumInfo ${info};
inline std::string stringify(${name} value) { return ${info}.spell(static_cast<int64_t>(value)); }
${operators}

)";

static constexpr StringRef kFlagOperator = R"(
constexpr ${name} operator${sign}(${name} a, ${name} b) {
  return static_cast<${name}>(static_cast<int64_t>(a) ${sign} static_cast<int64_t>(b));
}
)";

static std::string emitEnum(const Enum *enumDef) {
  auto flagOperator = [&](const char *sign) {
    return fill(kFlagOperator, {{"name", enumDef->name}, {"sign", sign}});
  };
  SmallVector<StringRef> cases;
  for (const Enum::Case &known : enumDef->cases)
    if (!isReservedInCpp(known.symbol))
      cases.push_back(known.symbol);
  return fill(
      kEnum,
      {{"comment", comment(enumDef->summary)},
       {"hideMacros", hideMacros(cases)},
       {"restoreMacros", restoreMacros(cases)},
       {"name", enumDef->name},
       {"info", cppEnumInfoName(*enumDef)},
       {"cases", joinEach(enumDef->cases, "\n",
                          [](const Enum::Case &known) {
                            return cppCase(known.symbol) + " = " + cppNumber(known.value) + ",";
                          })},
       {"operators", enumDef->separator.empty() ? "" : flagOperator("|") + flagOperator("&")}});
}

static constexpr StringRef kInterface = R"(
${comment}
class ${name} : public opsmith::OpHandle {
public:
  /// What each op that has the interface provides.
  struct Methods {
    ${pointers}
  };

  using OpHandle::OpHandle;
  static const opsmith::InterfaceInfo info;
  static ${name} from(opsmith::Operation *op) {
    return ${name}(op && op->getInfo().findInterface(info) ? op : nullptr);
  }

  ${accessors}
};

)";

std::string gen::cppMethodResult(Ty type) {
  if (type.isList())
    return "llvm::SmallVector<" + cppType(type.element()) + ">";
  return type == Ty::String ? "std::string" : cppType(type);
}

static std::string emitInterface(const Interface *interface) {
  auto pointer = [](const Interface::Method &method) {
    return cppType(method.variable.type) + " (*" + cppVariable(method.variable) +
           ")(opsmith::Eval &, opsmith::Operation *);";
  };
  auto accessor = [](const Interface::Method &method) {
    return fill("${comment}\n${type} get${Name}() const;",
                {{"comment", comment(method.description)},
                 {"type", cppMethodResult(method.variable.type)},
                 {"Name", toUpperCamel(method.variable.name)}});
  };
  return fill(kInterface, {{"comment", comment(interface->description)},
                           {"name", interface->name},
                           {"pointers", joinEach(interface->methods, "\n", pointer)},
                           {"accessors", joinEach(interface->methods, "\n", accessor)}});
}

static constexpr StringRef kGetter = R"(
${type} get${Name}() const { return ${value}; }
opsmith::Attribute get${Name}Attr() const { return ${raw}; }
)";

static constexpr StringRef kSetter = R"(
void set${Name}(${type} value) const { set${Name}Attr(${made}); }
void set${Name}Attr(opsmith::Attribute attr) const { op->getSlots()[${index}] = attr; }
)";

static std::string emitSlotAccessors(const Definition &definition, unsigned index) {
  const Slot &slot = definition.slots[index];
  bool isOp = definition.kind == Definition::Op;
  std::string number = std::to_string(index);
  std::string raw =
      isOp ? "op->getSlot(" + number + ")" : "Attribute::getChildren()[" + number + "]";
  std::string type = cppType(slot.codec.type);
  std::string value = readAttr(
      slot.codec, isOp && slot.defaultValue ? "op->getSlotOrDefault(" + number + ")" : raw);
  Ty plain = slot.codec.type;
  bool isOptional = slot.presence == Presence::Optional && !plain.isList() &&
                    llvm::is_contained({Ty::Int, Ty::Float, Ty::Case}, plain.kind);
  std::string name = toUpperCamel(slot.name);
  std::string text =
      fill(kGetter,
           {{"type", isOptional ? "std::optional<" + type + ">" : type},
            {"Name", name},
            {"value", isOptional ? raw + " ? std::optional(" + value + ") : std::nullopt" : value},
            {"raw", raw}});
  if (isOp)
    text += fill(kSetter, {{"Name", name},
                           {"type", type},
                           {"made", makeAttr(slot.codec, "op->getContext()", "value")},
                           {"index", number}});
  return text;
}

static std::string emitGroupAccessors(const Definition &op, unsigned index) {
  const Group &group = op.groups[index];
  unsigned first = group.kind == Group::Operand ? 0 : op.numOperands;
  // A single value with only single values before it has a fixed position.
  bool isFixed = group.kind != Group::BlockArgument &&
                 llvm::all_of(ArrayRef(op.groups).slice(first, index - first + 1),
                              [](const Group &g) { return g.arity == Arity::Single; });
  StringRef getter =
      isFixed ? "opsmith::Value get${Name}() const { return op->get${Kind}(${position}); }\n"
      : group.arity == Arity::Variadic
          ? "opsmith::ValueRange get${Name}() const { return ${range}; }\n"
          : "opsmith::Value get${Name}() const { return ${range}.frontOrNull(); }\n";
  StringRef uses =
      group.kind != Group::Operand ? ""
      : group.arity == Arity::Single
          ? "opsmith::Use &get${Name}Use() const { return op->getGroupUses(${index})[0]; }\n"
          : "llvm::MutableArrayRef<opsmith::Use> get${Name}Uses() const { return "
            "op->getGroupUses(${index}); }\n";
  std::string number = std::to_string(index);
  return fill((getter + uses).str(),
              {{"Name", toUpperCamel(group.name)},
               {"Kind", group.kind == Group::Operand ? "Operand" : "Result"},
               {"position", std::to_string(index - first)},
               {"index", number},
               {"range", (group.kind == Group::BlockArgument ? "opsmith::getBlockArguments(op, "
                                                             : "op->getGroup(") +
                             number + ")"}});
}

static std::string emitAccessors(const Definition &definition) {
  std::string text;
  for (unsigned i = 0; i < definition.groups.size(); ++i)
    text += emitGroupAccessors(definition, i);
  for (unsigned i = 0; i < definition.slots.size(); ++i)
    text += emitSlotAccessors(definition, i);
  auto addAccessor = [&](const Part &part, StringRef one, StringRef all) {
    text += fill(definition.getArity(part) == Arity::Single ? one : all,
                 {{"Name", toUpperCamel(part.name)}, {"index", std::to_string(part.index)}});
  };
  for (unsigned i = 0; i < definition.regions.size(); ++i)
    addAccessor({Part::Region, i, 1, definition.regions[i].name},
                "opsmith::Region &get${Name}() const { return op->getRegion(${index}); }\n",
                "llvm::MutableArrayRef<opsmith::Region> get${Name}() const { return "
                "op->getRegions().drop_front(${index}); }\n");
  for (unsigned i = 0; i < definition.successors.size(); ++i)
    addAccessor({Part::Successor, i, 1, definition.successors[i]},
                "opsmith::Block *get${Name}() const { return op->getSuccessors()[${index}]; }\n",
                "llvm::ArrayRef<opsmith::Block *> get${Name}() const { return "
                "op->getSuccessors().drop_front(${index}); }\n");
  return text;
}

static constexpr StringRef kDeclared = R"(
${comment}
class ${name} : public opsmith::${base} {
public:
  using ${base}::${base};
  static const opsmith::AttrInfo info;
  static bool classof(opsmith::Attribute attr) { return attr.getInfo() == &info; }
  ${builders}
  ${accessors}
  ${read}
  ${extra}
};

)";

static constexpr StringRef kReadEnum = R"(
/// The case in `attr`; 0 if it is some other attribute.
static ${type} read(opsmith::Attribute attr) {
  return attr.is<${name}>() ? attr.as<${name}>().get${Name}() : ${type}();
}
)";

static std::string emitDeclared(const Definition *definition) {
  ArrayRef<Slot> slots = definition->slots;
  bool holdsEnum = slots.size() == 1 && slots[0].codec.syntax == "Enum" &&
                   slots[0].presence == Presence::Required;
  return fill(kDeclared,
              {{"comment", comment((definition->kind == Definition::Type ? "`!" : "`#") +
                                   definition->irName + "`: " + definition->summary)},
               {"name", definition->name},
               {"base", definition->kind == Definition::Type ? "Type" : "Attribute"},
               {"builders", emitBuilderDeclarations(*definition)},
               {"accessors", emitAccessors(*definition)},
               {"read", holdsEnum ? fill(kReadEnum, {{"type", cppType(slots[0].codec.type)},
                                                     {"name", definition->name},
                                                     {"Name", toUpperCamel(slots[0].name)}})
                                  : ""},
               {"extra", definition->extraClassDeclaration}});
}

static constexpr StringRef kOp = R"(
${comment}
class ${name} : public opsmith::OpHandle {
public:
  using OpHandle::OpHandle;
  static const opsmith::OpInfo info;
  static ${name} from(opsmith::Operation *op) { return ${name}(match(op, info)); }
  ${builders}
  ${accessors}
  ${verify}
  ${fold}
  ${canonicalize}
  ${extra}
};

)";

static std::string emitOp(const Definition *op) {
  return fill(
      kOp, {{"comment", comment("`" + op->irName + "`: " + op->summary)},
            {"name", op->name},
            {"builders", emitBuilderDeclarations(*op)},
            {"accessors", emitAccessors(*op)},
            {"verify", op->hasVerifier ? "bool verify();" : ""},
            {"fold", op->hasFolder
                         ? "opsmith::FoldResult fold(llvm::ArrayRef<opsmith::Attribute> operands);"
                         : ""},
            {"canonicalize",
             op->hasCanonicalizeMethod ? "bool canonicalize(opsmith::Rewriter &rewriter);" : ""},
            {"extra", op->extraClassDeclaration}});
}

static void findCustomDirectives(ArrayRef<Element> elements, std::set<std::string> &declarations) {
  for (const Element &element : elements) {
    if (element.kind == Element::Custom)
      declarations.insert(fill(
          "bool parse${name}(opsmith::FormatParser &${parts});\nvoid "
          "print${name}(opsmith::FormatPrinter &${parts});\n",
          {{"name", element.text},
           {"parts", joinEach(element.parts, "", [](const Part &) { return ", unsigned"; })}}));
    findCustomDirectives(element.children, declarations);
    findCustomDirectives(element.otherwise, declarations);
  }
}

/// An attribute's accessors may mention another's class, which must then come first.
static void addInOrder(const Definition *definition, const Model &model,
                       llvm::SetVector<const Definition *> &ordered) {
  for (const Slot &slot : definition->slots)
    if (slot.codec.isEnumAttr() && slot.codec.declared->dialect == model.dialect)
      ordered.insert(slot.codec.declared);
  ordered.insert(definition);
}

static constexpr StringRef kHeader = R"(
// The ${name} dialect. Generated by opsmith-tblgen; edit the .td file instead.
#pragma once

#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Verify/Regions.h"
${includes}
${hideMacros}

namespace ${namespace} {

${comment}
extern const opsmith::DialectInfo ${table};
${materializer}
${directives}

${enums}${interfaces}${declared}${ops}} // namespace ${namespace}
${restoreMacros}
)";

std::string gen::emitHeader(const Model &model) {
  const Dialect &dialect = *model.dialect;
  std::set<std::string> directives;
  llvm::SetVector<const Definition *> declared;
  for (const Definition *definition :
       llvm::concat<const Definition *const>(model.attrsAndTypes, model.ops))
    if (definition->format)
      findCustomDirectives(definition->format->elements, directives);
  for (const Definition *definition : model.attrsAndTypes)
    addInOrder(definition, model, declared);
  return fill(kHeader,
              {{"name", dialect.name},
               {"includes", joinEach(model.dependencies, "\n",
                                     [](const Dialect *other) {
                                       return "#include \"" + other->header + "\"";
                                     })},
               {"hideMacros", hideMacros(getClassNames(model))},
               {"restoreMacros", restoreMacros(getClassNames(model))},
               {"namespace", dialect.cppNamespace},
               {"comment", comment(dialect.summary)},
               {"table", cppDialectName(dialect)},
               {"materializer", dialect.hasConstantMaterializer
                                    ? "opsmith::Value materializeConstant(opsmith::Builder &, "
                                      "opsmith::Attribute, opsmith::Type);"
                                    : ""},
               {"directives", llvm::join(directives, "")},
               {"enums", joinEach(model.enums, "", emitEnum)},
               {"interfaces", joinEach(model.interfaces, "", emitInterface)},
               {"declared", joinEach(declared, "", emitDeclared)},
               {"ops", joinEach(model.ops, "", emitOp)}});
}
