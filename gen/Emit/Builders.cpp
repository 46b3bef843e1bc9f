/// Writes an op's `create` and `createTyped`, and a declared attribute's or type's `get`.

#include "Emit/Emitters.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {
struct Parameter {
  std::string type;
  std::string name;
  bool canBeEmpty = false;
};
} // namespace

/// Whether a builder takes the slot's plain value, and not an attribute that may be null.
static bool takesPlainValue(const Slot &slot, const Definition &definition) {
  return slot.presence == Presence::Required || slot.isUnit() || definition.kind != Definition::Op;
}

static std::string getResultType(const Group &result) {
  return cppType(Ty(Ty::Type, result.arity == Arity::Single ? 0 : 1));
}

/// An optional parameter of a declared attribute or type, whose plain value has no null.
static bool needsOptional(const Slot &slot) {
  return slot.presence != Presence::Required && !slot.isUnit() && slot.codec.make != "makeAttr";
}

static std::vector<Parameter> getParameters(const Definition &definition,
                                            ArrayRef<Inference> inferred) {
  std::vector<Parameter> parameters;
  for (auto [index, result] : llvm::enumerate(definition.getResults()))
    if (llvm::none_of(inferred, [&, index = index](const Inference &step) {
          return step.group == definition.numOperands + index;
        }))
      parameters.push_back(
          {getResultType(result), cppParameter(result.name), result.arity != Arity::Single});
  for (const Part &part : definition.arguments) {
    Parameter &parameter = parameters.emplace_back("", cppParameter(part.name));
    if (part.kind == Part::Values) {
      Arity arity = definition.groups[part.index].arity;
      parameter.type = arity == Arity::Variadic ? "opsmith::ValueRange" : "opsmith::Value";
      parameter.canBeEmpty = arity != Arity::Single;
      continue;
    }
    const Slot &slot = definition.slots[part.index];
    parameter.type = cppType(takesPlainValue(slot, definition) ? slot.codec.type : Ty::Attr);
    if (takesPlainValue(slot, definition) && needsOptional(slot))
      parameter.type = "std::optional<" + parameter.type + ">";
    parameter.canBeEmpty = slot.presence != Presence::Required;
  }
  for (const std::string &successor : definition.successors)
    parameters.push_back({"opsmith::Block *", cppParameter(successor)});
  if (definition.hasVariadicSuccessors)
    parameters.back() = {"llvm::ArrayRef<opsmith::Block *>", parameters.back().name, true};
  if (definition.hasVariadicRegions)
    parameters.push_back({"unsigned", cppParameter(definition.regions.back().name), true});
  return parameters;
}

static std::string writeParameters(ArrayRef<Parameter> parameters, bool withDefaults) {
  std::string text;
  for (const Parameter &parameter : llvm::reverse(parameters)) {
    withDefaults = withDefaults && parameter.canBeEmpty;
    text.insert(0, ", " + parameter.type + " " + parameter.name + (withDefaults ? " = {}" : ""));
  }
  return text;
}

std::string gen::emitBuilderDeclarations(const Definition &definition) {
  auto declaration = [&](StringRef head, ArrayRef<Inference> inferred) {
    return "static " + definition.name + " " + head.str() +
           writeParameters(getParameters(definition, inferred), true) + ");\n";
  };
  if (definition.kind != Definition::Op)
    return declaration("get(opsmith::Context &context", {});
  std::string text = declaration("create(opsmith::Builder &builder", definition.builderInferences);
  if (!definition.builderInferences.empty())
    text += declaration("createTyped(opsmith::Builder &builder", {});
  for (const auto &parameters : definition.builders)
    text +=
        "static " + definition.name + " create(opsmith::Builder &builder" +
        joinEach(parameters, "",
                 [](const Definition::Parameter &p) { return ", " + p.cppType + " " + p.name; }) +
        ");\n";
  return text;
}

static std::string writeSlots(const Definition &definition, StringRef context) {
  if (definition.slots.empty())
    return "";
  return "const opsmith::Attribute slots[] = {" +
         joinEach(definition.slots, ", ",
                  [&](const Slot &slot) {
                    std::string name = cppParameter(slot.name);
                    if (!takesPlainValue(slot, definition))
                      return name;
                    if (needsOptional(slot))
                      return name + " ? opsmith::Attribute(" +
                             makeAttr(slot.codec, context, "*" + name) + ") : opsmith::Attribute()";
                    return makeAttr(slot.codec, context, name);
                  }) +
         "};";
}

static constexpr StringRef kGet = R"(
${name} ${name}::get(opsmith::Context &context${parameters}) {
  ${slots}
  return info.get(context, ${arguments}).as<${name}>();
}

)";

static constexpr StringRef kCreate = R"(
${name} ${name}::${function}(opsmith::Builder &builder${parameters}) {
  ${slots}
  ${inferences}
  ${targets}
  return ${name}(${creation});
}

)";

static constexpr StringRef kInference = R"(
${type} const ${name} = [&] {
  ${declarations}
  return ${value};
}();
)";

static std::string writeInferences(const Definition &op, ArrayRef<Inference> inferences,
                                   Needs &needs) {
  std::string statements;
  bool needsEval = false;
  for (const Inference &step : inferences) {
    const Group &result = op.groups[step.group];
    ExprWriter writer(needs, &op, Site::Builder);
    std::string value = writer.write(step.value);
    if (step.value.kind != Expr::Var || step.value.type.isList() ||
        step.value.variable.role != Variable::GroupTypes) {
      needsEval = true;
      value = fill("fn::inferred(e, ${value})", {{"value", value}});
    }
    statements += fill(kInference, {{"type", getResultType(result)},
                                    {"name", cppParameter(result.name)},
                                    {"declarations", writer.takeDeclarations()},
                                    {"value", value}});
  }
  return (needsEval ? "opsmith::Eval e(builder.getContext());\n" : "") + statements;
}

static std::string writeCreate(const Definition &op, StringRef function,
                               ArrayRef<Inference> inferences, Needs &needs) {
  auto wrapped = [](StringRef wrapper) {
    return [=](const Group &group) { return wrapper.str() + "(" + cppParameter(group.name) + ")"; };
  };
  std::string successors =
      "{" +
      joinEach(ArrayRef(op.successors).drop_back(op.hasVariadicSuccessors ? 1 : 0), ", ",
               cppParameter) +
      "}";
  std::string targets;
  if (op.hasVariadicSuccessors)
    targets = fill("llvm::SmallVector<opsmith::Block *> targets${fixed};\n"
                   "llvm::append_range(targets, ${rest});",
                   {{"fixed", std::exchange(successors, "targets")},
                    {"rest", cppParameter(op.successors.back())}});
  std::string creation =
      fill("builder.create(info, {${operands}}, {${results}}, ${slots}, ${successors}${regions})",
           {{"operands", joinEach(op.getOperands(), ", ", wrapped("opsmith::ValueRange"))},
            {"results", joinEach(op.getResults(), ", ", wrapped("llvm::ArrayRef<opsmith::Type>"))},
            {"slots", op.slots.empty() ? "{}" : "slots"},
            {"successors", successors},
            {"regions", op.hasVariadicRegions ? ", " + cppParameter(op.regions.back().name) : ""}});
  return fill(kCreate, {{"name", op.name},
                        {"function", function.str()},
                        {"parameters", writeParameters(getParameters(op, inferences), false)},
                        {"slots", writeSlots(op, "builder.getContext()")},
                        {"inferences", writeInferences(op, inferences, needs)},
                        {"targets", targets},
                        {"creation", op.regions.empty()
                                         ? creation
                                         : "opsmith::populateRegions(builder, " + creation + ")"}});
}

std::string gen::emitBuilders(const Definition &definition, Needs &needs) {
  if (definition.kind != Definition::Op)
    return fill(kGet, {{"name", definition.name},
                       {"parameters", writeParameters(getParameters(definition, {}), false)},
                       {"slots", writeSlots(definition, "context")},
                       {"arguments", definition.slots.empty() ? "{}" : "slots"}});
  std::string text = writeCreate(definition, "create", definition.builderInferences, needs);
  if (!definition.builderInferences.empty())
    text += writeCreate(definition, "createTyped", {}, needs);
  return text;
}
