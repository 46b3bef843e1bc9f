/// Writes the checked model as JSON, for scripts.

#include "Emit/Emitters.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace opsmith;
using namespace opsmith::gen;
using llvm::json::Array;
using llvm::json::Object;

static std::string text(StringRef bytes) {
  return llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
}

template <typename Range, typename Describe>
static Array describeEach(Range &&items, Describe describe) {
  Array described;
  for (const auto &item : items)
    described.push_back(describe(item));
  return described;
}

static Object describeNamed(const Named &named) {
  return Object{{"cppClass", cppName(named)},
                {"summary", text(named.summary)},
                {"description", text(named.description)}};
}

static llvm::json::Value describeCheck(const Check &check) {
  static constexpr StringRef kinds[] = {"Rule", "Let", "ForEach", "When", "Infer", "SameType"};
  return Object{{"kind", kinds[check.kind]},     {"expression", text(check.text)},
                {"binds", check.variable.name},  {"message", text(check.messageText)},
                {"groups", Array(check.groups)}, {"body", describeEach(check.body, describeCheck)}};
}

static Object describeGroup(const Group &group) {
  static constexpr StringRef kinds[] = {"operand", "result", "blockArgument"};
  static constexpr StringRef arities[] = {"single", "optional", "variadic"};
  return Object{{"name", group.name},
                {"kind", kinds[group.kind]},
                {"arity", arities[static_cast<size_t>(group.arity)]},
                {"constraint", group.constraint ? text(group.constraint->summary) : ""},
                {"effects", Array(group.effects)}};
}

static Object describeSlot(const Slot &slot) {
  return Object{{"name", slot.name},
                {"required", slot.presence == Presence::Required},
                {"type", slot.codec.type.str()},
                {"constraint", text(slot.constraint->summary)}};
}

/// The names of the ops that the op's decomposition may create; null if it has none.
static llvm::json::Value describeDecomposition(const Definition &op) {
  if (!op.decomposition)
    return nullptr;
  return describeEach(getCreatedOps(*op.decomposition),
                      [](const Definition *created) { return created->irName; });
}

static Object describeForeignDecomposition(const Definition *op) {
  return Object{{"name", op->irName}, {"decomposition", describeDecomposition(*op)}};
}

static Object describeDefinition(const Definition *definition) {
  static constexpr StringRef kinds[] = {"op", "attribute", "type"};
  Object object = describeNamed(*definition);
  object["kind"] = kinds[definition->kind];
  object["name"] = definition->irName;
  object["groups"] = describeEach(definition->groups, describeGroup);
  object["attributes"] = describeEach(definition->slots, describeSlot);
  object["regions"] =
      describeEach(definition->regions, [](const gen::Region &region) { return region.name; });
  object["successors"] = Array(definition->successors);
  object["flags"] = Array(definition->flags);
  object["interfaces"] = describeEach(definition->interfaces, [](const auto &implementation) {
    return implementation.interface->name;
  });
  object["rules"] = describeEach(definition->rules, describeCheck);
  object["format"] =
      definition->format ? llvm::json::Value(text(definition->format->text)) : nullptr;
  object["examples"] = describeEach(definition->source.examples,
                                    [](const Excerpt &example) { return text(example.text); });
  object["decomposition"] = describeDecomposition(*definition);
  object["hasVerifier"] = definition->hasVerifier;
  return object;
}

static Object describeEnum(const Enum *enumDef) {
  Object object = describeNamed(*enumDef);
  object["cases"] = describeEach(enumDef->cases, [](const Enum::Case &known) {
    return Object{
        {"symbol", known.symbol}, {"keyword", text(known.keyword)}, {"value", known.value}};
  });
  return object;
}

static Object describeInterface(const Interface *interface) {
  Object object = describeNamed(*interface);
  object["methods"] = describeEach(interface->methods, [](const Interface::Method &method) {
    return Object{{"name", method.variable.name},
                  {"type", method.variable.type.str()},
                  {"description", text(method.description)}};
  });
  object["rules"] = describeEach(interface->rules, describeCheck);
  return object;
}

std::string gen::emitJson(const Model &model) {
  llvm::json::Value root =
      Object{{"name", model.dialect->name},
             {"summary", text(model.dialect->summary)},
             {"description", text(model.dialect->description)},
             {"enums", describeEach(model.enums, describeEnum)},
             {"interfaces", describeEach(model.interfaces, describeInterface)},
             {"attrsAndTypes", describeEach(model.attrsAndTypes, describeDefinition)},
             {"foreignDecompositions",
              describeEach(model.foreignDecompositions, describeForeignDecomposition)},
             {"ops", describeEach(model.ops, describeDefinition)}};
  return llvm::formatv("{0:2}\n", root).str();
}
