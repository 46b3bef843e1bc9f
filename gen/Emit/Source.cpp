/// Writes a dialect's source file: the tables of Definition.h, and the functions that they name.

#include "Emit/Emitters.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {

/// The designated initializers of a table, in the order of its fields.
class Fields {
public:
  /// An empty value leaves the field at its default.
  Fields &add(StringRef name, StringRef value) {
    if (!value.empty())
      fields.push_back(("." + name + " = " + value).str());
    return *this;
  }
  Fields &add(StringRef name, size_t number) {
    return add(name, number == 0 ? "" : std::to_string(number));
  }
  std::string inLine() const { return "{" + llvm::join(fields, ", ") + "}"; }
  std::string inLines() const { return "{\n    " + llvm::join(fields, ",\n    ") + "}"; }

private:
  std::vector<std::string> fields;
};

class SourceWriter {
public:
  explicit SourceWriter(const Model &model) : model(model) {}
  std::string write(StringRef headerName);

private:
  void writeEnum(const Enum &enumDef);
  void writeInterface(const Interface &interface);
  std::string writeAttributeVerifier(const Named &owner);
  void writeDeclared(const Definition &definition);
  void writeOp(const Definition &op);
  std::string writeGroup(const Definition &op, const Group &group);
  std::string writeSlots(const Definition &definition);
  std::string writeImplementations(const Definition &op);
  std::string writeOpVerifier(const Definition &op);
  std::string writeResultNames(const Definition &op);
  std::string writeCanonicalizer(const Definition &op, const Named &owner);
  void addFormat(const Definition &definition, Fields &fields);
  /// The statements that check `rules`. Adds the table of them that `writeProvenance` refers to.
  std::string writeChecks(const Named &owner, ArrayRef<Check> rules, ExprWriter &writer,
                          const Definition *definition);
  std::string writeProvenance(const Named &owner, StringRef literals);
  std::string addExcerpts(const Named &owner, StringRef role, ArrayRef<Excerpt> excerpts);

  /// These add something private to the file, for `owner`, and return its name. Nothing is added
  /// for an empty array, and its name is empty.
  std::string addFunction(const Named &owner, StringRef role, StringRef signature,
                          std::string body);
  std::string addArray(const Named &owner, StringRef role, StringRef type,
                       ArrayRef<std::string> elements);
  /// A function of an `Eval` and an op that returns `value`.
  std::string addComputation(const Definition &op, StringRef role, const Expr &value,
                             bool asList = false);

  const Model &model;
  Needs needs;
  std::string privatePart;
  std::string publicPart;
  /// The table of rules of the definition that is being written; empty if it has none.
  std::string ruleTable;
};

} // namespace

template <typename Range, typename Write>
static std::vector<std::string> writeEach(Range &&items, Write write) {
  std::vector<std::string> written;
  llvm::transform(items, std::back_inserter(written), write);
  return written;
}

static constexpr StringRef kEvalAndOp =
    "([[maybe_unused]] opsmith::Eval &e, [[maybe_unused]] opsmith::Operation *op)";

std::string SourceWriter::addFunction(const Named &owner, StringRef role, StringRef signature,
                                      std::string body) {
  std::string name = (owner.name + "_" + role).str();
  privatePart +=
      fill(signature, {{"name", name}}) + fill(" {\n  ${body}\n}\n\n", {{"body", std::move(body)}});
  return name;
}

std::string SourceWriter::addArray(const Named &owner, StringRef role, StringRef type,
                                   ArrayRef<std::string> elements) {
  if (elements.empty())
    return "";
  std::string name = (owner.name + "_" + role).str();
  privatePart +=
      fill("constexpr ${type} ${name}[] = {\n    ${elements}};\n\n",
           {{"type", type.str()}, {"name", name}, {"elements", llvm::join(elements, ",\n")}});
  return name;
}

std::string SourceWriter::addComputation(const Definition &op, StringRef role, const Expr &value,
                                         bool asList) {
  ExprWriter writer(needs, &op);
  std::string code = writer.write(value);
  Ty type = value.type;
  if (asList && !type.isList()) {
    code = "fn::list<" + cppType(type) + ">(e, {" + code + "})";
    type = type.list();
  }
  return addFunction(op, role, cppType(type) + " ${name}" + kEvalAndOp.str(),
                     writer.takeDeclarations() + "return " + code + ";");
}

static std::string writeExcerpt(const Excerpt &excerpt) {
  return "{" + quote(excerpt.file) + ", " + std::to_string(excerpt.line) + ", " +
         std::to_string(excerpt.column) + ", " + quote(excerpt.text) +
         (excerpt.isVerbatim ? ", true" : ", false") + (excerpt.infers ? ", true}" : "}");
}

std::string SourceWriter::addExcerpts(const Named &owner, StringRef role,
                                      ArrayRef<Excerpt> excerpts) {
  return addArray(owner, role, "opsmith::Excerpt", writeEach(excerpts, writeExcerpt));
}

std::string SourceWriter::writeChecks(const Named &owner, ArrayRef<Check> rules, ExprWriter &writer,
                                      const Definition *definition) {
  RuleTable table{owner.name + "_rules"};
  std::string checks = emitChecks(rules, writer, definition, table);
  ruleTable = addExcerpts(owner, "rules", table.rules);
  return checks;
}

std::string SourceWriter::writeProvenance(const Named &owner, StringRef literals) {
  return Fields()
      .add("name", writeExcerpt(owner.source.name))
      .add("parts", addExcerpts(owner, "parts", owner.source.parts))
      .add("rules", std::exchange(ruleTable, {}))
      .add("examples", addExcerpts(owner, "examples", owner.source.examples))
      .add("counterexamples", addExcerpts(owner, "counterexamples", owner.source.counterexamples))
      .add("literals", literals.empty() ? "" : quote(literals))
      .inLine();
}

void SourceWriter::writeEnum(const Enum &enumDef) {
  std::string cases = addArray(
      enumDef, "cases", "opsmith::EnumCase", writeEach(enumDef.cases, [](const Enum::Case &known) {
        return "{" + quote(known.keyword) + ", " + cppNumber(known.value) + "}";
      }));
  publicPart += "constinit const opsmith::EnumInfo " + cppEnumInfoName(enumDef) + " = {" +
                quote(enumDef.name) + ", " + cases + ", " + quote(enumDef.separator) + "};\n\n";
}

static constexpr StringRef kInterfaceRules = R"(
[[maybe_unused]] const auto &methods =
    *static_cast<const ::${class}::Methods *>(op->getInfo().findInterface(::${class}::info));
${declarations}
if (e.isUndefined())
  return e.cannotCompute(${what});
${checks}
return true;)";

static constexpr StringRef kMethod = R"(
${type} ${class}::get${Name}() const {
  opsmith::Eval e(op->getContext());
  return static_cast<${type}>(fn::callMethod<${class}>(e, op, &Methods::${method}));
}

)";

void SourceWriter::writeInterface(const Interface &interface) {
  Fields fields;
  fields.add("name", quote(interface.name));
  if (!interface.rules.empty()) {
    ExprWriter writer(needs);
    std::string checks = writeChecks(interface, interface.rules, writer, nullptr);
    fields.add("verify", addFunction(interface, "verify", "bool ${name}" + kEvalAndOp.str(),
                                     fill(kInterfaceRules,
                                          {{"class", cppName(interface)},
                                           {"declarations", writer.takeDeclarations()},
                                           {"what", quote("the methods of " + interface.name)},
                                           {"checks", checks}})));
  }
  fields.add("source", writeProvenance(interface, listLiterals(interface.rules, nullptr)));
  publicPart += "constinit const opsmith::InterfaceInfo " + interface.name +
                "::info = " + fields.inLine() + ";\n\n";
  for (const Interface::Method &method : interface.methods)
    publicPart += fill(kMethod, {{"type", cppMethodResult(method.variable.type)},
                                 {"class", interface.name},
                                 {"Name", toUpperCamel(method.variable.name)},
                                 {"method", cppVariable(method.variable)}});
}

static constexpr StringRef kAttributeVerifier =
    R"(bool ${name}(opsmith::Eval &e, [[maybe_unused]] opsmith::Operation *op,
    [[maybe_unused]] llvm::StringRef key_, [[maybe_unused]] opsmith::Attribute value_,
    [[maybe_unused]] llvm::StringRef place_))";

std::string SourceWriter::writeAttributeVerifier(const Named &owner) {
  if (model.attributeRules.empty())
    return "";
  ExprWriter writer(needs);
  std::string checks = writeChecks(owner, model.attributeRules, writer, nullptr);
  return addFunction(owner, "verifyAttribute", kAttributeVerifier,
                     writer.takeDeclarations() + checks + "return true;");
}

std::string SourceWriter::writeSlots(const Definition &definition) {
  static constexpr StringRef presences[] = {"", "opsmith::Presence::Optional",
                                            "opsmith::Presence::Defaulted",
                                            "opsmith::Presence::DefaultedOptional"};
  return addArray(
      definition, "slots", "opsmith::SlotInfo", writeEach(definition.slots, [&](const Slot &slot) {
        const Codec &codec = slot.codec;
        Fields fields;
        fields.add("name", quote(slot.name))
            .add("presence", presences[static_cast<size_t>(slot.presence)])
            .add("constraint", "&" + needs.use(*slot.constraint));
        if (slot.defaultValue) {
          std::string value =
              makeAttr(codec, "context", ExprWriter(needs).write(*slot.defaultValue));
          fields.add("makeDefault",
                     addFunction(definition, "default_" + slot.name,
                                 "opsmith::Attribute ${name}(opsmith::Context &context)",
                                 "opsmith::Eval e(context);\nreturn " + value + ";"));
        }
        fields.add("syntax", codec.syntax == "Full" ? "" : "opsmith::Syntax::" + codec.syntax)
            .add("width", codec.width);
        if (codec.syntax == "Enum")
          fields.add("enumInfo", "&::" + codec.type.enumDef->dialect->cppNamespace +
                                     "::" + cppEnumInfoName(*codec.type.enumDef));
        return fields
            .add("attrInfo", codec.declared ? "&::" + cppName(*codec.declared) + "::info" : "")
            .add("isDiscardable", slot.isDiscardable ? "true" : "")
            .add("signedness", codec.isUnsigned()           ? "opsmith::Signedness::Unsigned"
                               : codec.make == "makeSigned" ? "opsmith::Signedness::Signed"
                                                            : "")
            .add("isBare", codec.isBare ? "true" : "")
            .inLine();
      }));
}

void SourceWriter::addFormat(const Definition &definition, Fields &fields) {
  if (!definition.format)
    return;
  StringRef subject =
      definition.kind == Definition::Op ? "opsmith::Operation *op" : "opsmith::Attribute attr";
  fields.add("parse", addFunction(definition, "parse",
                                  "bool ${name}([[maybe_unused]] opsmith::FormatParser &p)",
                                  emitParser(definition, needs)));
  fields.add(
      "print",
      addFunction(definition, "print",
                  "void ${name}([[maybe_unused]] opsmith::FormatPrinter &p, [[maybe_unused]] " +
                      subject.str() + ")",
                  emitPrinter(definition, needs)));
}

static constexpr StringRef kDeclaredRules = R"(
opsmith::Eval e(attr.getContext());
e.start(attr, location);
if (!e.checkParameters())
  return false;
${declarations}
${checks}
return true;)";

void SourceWriter::writeDeclared(const Definition &definition) {
  Fields fields;
  fields.add("name", quote(definition.irName))
      .add("isType", definition.kind == Definition::Type ? "true" : "")
      .add("slots", writeSlots(definition));
  addFormat(definition, fields);
  if (!definition.slots.empty()) {
    ExprWriter writer(needs, &definition, Site::Attr);
    std::string checks = writeChecks(definition, definition.rules, writer, &definition);
    fields.add("verify",
               addFunction(definition, "verify",
                           "bool ${name}(opsmith::Attribute attr, opsmith::Location location)",
                           fill(kDeclaredRules, {{"declarations", writer.takeDeclarations()},
                                                 {"checks", checks}})));
  }
  fields.add("source", writeProvenance(definition, listLiterals(definition.rules, &definition)));
  publicPart += "constinit const opsmith::AttrInfo " + definition.name +
                "::info = " + fields.inLines() + ";\n\n" + emitBuilders(definition, needs);
}

std::string SourceWriter::writeGroup(const Definition &op, const Group &group) {
  static constexpr StringRef arities[] = {"", "opsmith::Arity::Optional",
                                          "opsmith::Arity::Variadic"};
  return Fields()
      .add("name", quote(group.name))
      .add("arity", arities[static_cast<size_t>(group.arity)])
      .add("constraint", group.constraint ? "&" + needs.use(*group.constraint) : "")
      .add("effects",
           joinEach(group.effects, " | ",
                    [](const std::string &effect) { return "opsmith::effect::" + effect; }))
      .add("aliasing", group.aliasing.empty() ? "" : "opsmith::Aliasing::" + group.aliasing)
      .add("aliasOf", group.aliasOf)
      .add("region", group.region)
      .add("types", group.types
                        ? addComputation(op, "types_" + group.name, *group.types, /*asList=*/true)
                        : "")
      .inLine();
}

std::string SourceWriter::writeImplementations(const Definition &op) {
  return addArray(
      op, "interfaces", "opsmith::InterfaceImpl",
      writeEach(op.interfaces, [&](const Definition::Implementation &implementation) {
        const Interface &interface = *implementation.interface;
        std::vector<std::string> methods;
        for (auto [method, value] : llvm::zip_equal(interface.methods, implementation.methods))
          methods.push_back(addComputation(op, interface.name + "_" + method.variable.name, value));
        std::string table = addArray(op, interface.name, "::" + cppName(interface) + "::Methods",
                                     {"{" + llvm::join(methods, ", ") + "}"});
        return "{&::" + cppName(interface) + "::info, " + table + "}";
      }));
}

std::string SourceWriter::writeOpVerifier(const Definition &op) {
  if (op.rules.empty() && !op.hasVerifier)
    return "";
  ExprWriter writer(needs, &op);
  std::string checks = writeChecks(op, op.rules, writer, &op);
  return addFunction(
      op, "verify", "bool ${name}" + kEvalAndOp.str(),
      writer.takeDeclarations() + checks +
          (op.hasVerifier ? "return ::" + cppName(op) + "(op).verify();" : "return true;"));
}

std::string SourceWriter::writeResultNames(const Definition &op) {
  if (op.resultNames.empty())
    return "";
  ExprWriter writer(needs, &op);
  std::string statements = joinEach(op.resultNames, "", [&](const auto &entry) {
    return "if (group == " + labelled(entry.first, op.groups[entry.first].name) +
           ")\n  llvm::append_range(name, " + writer.write(entry.second) + ");\n";
  });
  bool needsEval = llvm::any_of(op.resultNames, [](const auto &entry) {
    return llvm::any_of(entry.second.args,
                        [](const Expr &piece) { return piece.kind != Expr::Words; });
  });
  return addFunction(op, "nameResults",
                     "void ${name}([[maybe_unused]] opsmith::Operation *op, unsigned group, "
                     "llvm::SmallVectorImpl<char> &name)",
                     (needsEval ? "opsmith::Eval e(op->getContext());\n" : "") +
                         writer.takeDeclarations() + statements);
}

std::string SourceWriter::writeCanonicalizer(const Definition &op, const Named &owner) {
  static constexpr StringRef signature =
      "bool ${name}(opsmith::Operation *op, opsmith::Rewriter &rewriter)";
  std::vector<std::string> attempts;
  for (auto [number, pattern] : llvm::enumerate(op.patterns))
    attempts.push_back(addFunction(owner, "pattern" + std::to_string(number), signature,
                                   emitPattern(pattern, needs)) +
                       "(op, rewriter)");
  if (op.hasCanonicalizeMethod && op.dialect == model.dialect)
    attempts.push_back("::" + cppName(op) + "(op).canonicalize(rewriter)");
  return attempts.empty() ? ""
                          : addFunction(owner, "canonicalize", signature,
                                        "return " + llvm::join(attempts, " ||\n       ") + ";");
}

void SourceWriter::writeOp(const Definition &op) {
  auto writeRegion = [](const gen::Region &region) {
    return "{" + quote(region.name) + ", " + std::to_string(region.minBlocks) +
           (region.maxBlocks ? ", " + std::to_string(*region.maxBlocks) : "") + "}";
  };
  bool hasVariadicGroups =
      llvm::any_of(ArrayRef(op.groups).take_front(op.numOperands + op.numResults),
                   [](const Group &group) { return group.arity != Arity::Single; });
  Fields fields;
  fields.add("name", quote(op.irName))
      .add("dialect", "&" + cppDialectName(*op.dialect))
      .add("traits", joinEach(op.flags, " | ",
                              [](const std::string &flag) { return "opsmith::trait::" + flag; }))
      .add("groups", addArray(op, "groups", "opsmith::GroupInfo",
                              writeEach(op.groups,
                                        [&](const Group &group) { return writeGroup(op, group); })))
      .add("numOperandGroups", op.numOperands)
      .add("numResultGroups", op.numResults)
      .add("hasVariadicGroups", hasVariadicGroups ? "true" : "")
      .add("slots", writeSlots(op))
      .add("regions",
           addArray(op, "regions", "opsmith::RegionInfo", writeEach(op.regions, writeRegion)))
      .add("numSuccessors", op.successors.size())
      .add("interfaces", writeImplementations(op))
      .add("implicitTerminator",
           op.implicitTerminator ? "&::" + cppName(*op.implicitTerminator) + "::info" : "")
      .add("defaultDialect", op.defaultDialect.empty() ? "" : quote(op.defaultDialect));
  addFormat(op, fields);
  if (std::string test = op.format ? emitSpellingTest(op, needs) : ""; !test.empty())
    fields.add("canSpell", addFunction(op, "canSpell",
                                       "bool ${name}([[maybe_unused]] const opsmith::FormatPrinter "
                                       "&p, [[maybe_unused]] opsmith::Operation *op)",
                                       test));
  fields.add("nameResults", writeResultNames(op));
  if (op.body)
    fields.add("body", addComputation(op, "body", *op.body))
        .add("populate", "opsmith::populateRegions");
  fields.add("verify", writeOpVerifier(op));
  if (op.hasFolder)
    fields.add("fold", addFunction(op, "fold",
                                   "opsmith::FoldResult ${name}(opsmith::Operation *op, "
                                   "llvm::ArrayRef<opsmith::Attribute> operands)",
                                   "return ::" + cppName(op) + "(op).fold(operands);"));
  fields.add("canonicalize", writeCanonicalizer(op, op));
  if (op.decomposition && !op.hasForeignDecomposition)
    fields.add("decompose", addComputation(op, "decompose", *op.decomposition));
  fields.add("source", writeProvenance(op, listLiterals(op.rules, &op)));
  publicPart += "constinit const opsmith::OpInfo " + op.name + "::info = " + fields.inLines() +
                ";\n\n" + emitBuilders(op, needs);
}

static constexpr StringRef kSource = R"(
// The ${name} dialect. Generated by opsmith-tblgen; edit the .td file instead.
#include "${header}"

#include "opsmith/Asm/Format.h"
#include "opsmith/Verify/Functions.h"
${includes}
${hideMacros}

namespace fn = opsmith::fn;

namespace {

${needs}${private}} // namespace

namespace ${namespace} {

${public}constinit const opsmith::DialectInfo ${table} = ${fields};

} // namespace ${namespace}
)";

std::string SourceWriter::write(StringRef headerName) {
  const Dialect &dialect = *model.dialect;
  for (const Enum *enumDef : model.enums)
    writeEnum(*enumDef);
  for (const Interface *interface : model.interfaces)
    writeInterface(*interface);
  for (const Definition *definition : model.attrsAndTypes)
    writeDeclared(*definition);
  for (const Definition *op : model.ops)
    writeOp(*op);

  Named owner{.name = cppDialectName(dialect)};
  auto infoOf = [](const Definition *definition) {
    return "&::" + cppName(*definition) + "::info";
  };
  auto tableOf = [](const Dialect *other) {
    return "&::" + other->cppNamespace + "::" + cppDialectName(*other);
  };
  auto patternsFor = [&](const Definition *op) {
    return "{" + infoOf(op) + ", " +
           writeCanonicalizer(*op, {.name = op->dialect->name + "_" + op->name}) + "}";
  };
  auto writeForeignDecomposition = [&](const Definition *op) {
    return "{" + infoOf(op) + ", " +
           addComputation(*op, "decompose_" + op->dialect->name, *op->decomposition) + "}";
  };
  Fields fields;
  fields.add("name", quote(dialect.name))
      .add("ops", addArray(owner, "ops", "const opsmith::OpInfo *", writeEach(model.ops, infoOf)))
      .add("attrsAndTypes", addArray(owner, "attrsAndTypes", "const opsmith::AttrInfo *",
                                     writeEach(model.attrsAndTypes, infoOf)))
      .add("dependencies", addArray(owner, "dependencies", "const opsmith::DialectInfo *",
                                    writeEach(model.dependencies, tableOf)))
      .add("foreignPatterns", addArray(owner, "foreignPatterns", "opsmith::ForeignPatterns",
                                       writeEach(model.foreignRoots, patternsFor)))
      .add("foreignDecompositions",
           addArray(owner, "foreignDecompositions", "opsmith::ForeignDecomposition",
                    writeEach(model.foreignDecompositions, writeForeignDecomposition)))
      .add("materializeConstant", dialect.hasConstantMaterializer ? "materializeConstant" : "")
      .add("verifyAttribute", writeAttributeVerifier(owner))
      .add("source", writeExcerpt(dialect.source));
  std::string needed = writeNeeds(needs);
  return fill(kSource, {{"name", dialect.name},
                        {"header", headerName.str()},
                        {"includes", joinEach(needs.headers, "\n",
                                              [](const std::string &header) {
                                                return "#include \"" + header + "\"";
                                              })},
                        {"hideMacros", hideMacros(getClassNames(model))},
                        {"needs", needed},
                        {"private", privatePart},
                        {"namespace", dialect.cppNamespace},
                        {"public", publicPart},
                        {"table", owner.name},
                        {"fields", fields.inLines()}});
}

std::string gen::emitSource(const Model &model, StringRef headerName) {
  return SourceWriter(model).write(headerName);
}

std::string gen::emitExport(const Model &model, StringRef name) {
  return fill(
      name.empty()
          ? ""
          : "\n\nextern const opsmith::DialectInfo *const ${name} = &${namespace}::${table};\n",
      {{"name", name.str()},
       {"namespace", model.dialect->cppNamespace},
       {"table", cppDialectName(*model.dialect)}});
}
