/// Writes a declarative rewrite as a function that matches, computes, and only then changes the IR.

#include "Emit/Emitters.h"

using namespace opsmith;
using namespace opsmith::gen;

static std::string nameOfMatch(unsigned match) {
  return match == 0 ? "op" : "op" + std::to_string(match);
}

static std::string require(std::string condition) {
  return fill("if (!${condition})\n  return false;\n", {{"condition", std::move(condition)}});
}

static constexpr StringRef kMatch = R"(
opsmith::Operation *const ${name} = ${parent}->getGroup(${group}).front().getDefiningOp();
if (!fn::isOp(${name}, ::${class}::info))
  return false;
)";

static std::string writeBinding(const Pattern &pattern, const Pattern::Binding &binding,
                                Needs &needs) {
  const Definition &op = *pattern.matches[binding.match].op;
  bool isSlot = binding.part.kind == Part::Slot;
  std::string owner = nameOfMatch(binding.match);
  std::string index = std::to_string(binding.part.index);
  std::string whole = owner + (isSlot ? "->getSlotOrDefault(" : "->getGroup(") + index + ")";
  std::string text;
  if (binding.constraint)
    text += require((isSlot ? "e.meets(" : "fn::allMeet(e, ") + needs.use(*binding.constraint) +
                    ", " + whole + ")");
  Variable variable = binding.variable;
  if (variable.name.empty())
    return text;
  std::string value = isSlot                   ? readAttr(op.slots[binding.part.index].codec, whole)
                      : variable.type.isList() ? "fn::values(e, " + whole + ")"
                                               : whole + ".frontOrNull()";
  if (binding.isRepeat && isSlot)
    text += require("(!" + cppVariable({variable.name, Ty::Attr, Variable::RawSlot}) + " == !" +
                    whole + ")");
  if (binding.isRepeat)
    return text + require("(" + cppVariable(variable) + " == " + value + ")");
  text += declare(variable, value);
  return isSlot ? text + declare({variable.name, Ty::Attr, Variable::RawSlot}, whole) : text;
}

namespace {

/// Writes a pattern's results in two parts: what can still decline, and what changes the IR.
class ResultWriter {
public:
  ResultWriter(const Pattern &pattern, ExprWriter &writer, Needs &needs)
      : pattern(pattern), root(*pattern.matches[0].op), writer(writer), needs(needs) {}
  std::string write();

private:
  std::string compute(Ty type, std::string value);
  void requireTypes(const Group &group, const std::string &types);
  std::string writeOperand(const Pattern::Argument &argument, const Group &group);
  std::string writeAttribute(const Expr &value, const Definition &op, unsigned index);
  std::string writeCreation(const Pattern::Creation &creation);
  std::string writeReplacement();

  const Pattern &pattern;
  const Definition &root;
  ExprWriter &writer;
  Needs &needs;
  std::string checks;
  unsigned numComputed = 0;
};

} // namespace

static std::string nameOfCreation(size_t number) { return "made" + std::to_string(number); }

std::string ResultWriter::compute(Ty type, std::string value) {
  std::string name = "computed" + std::to_string(numComputed++);
  checks += fill("${type} const ${name} = ${value};\n",
                 {{"type", cppType(type)}, {"name", name}, {"value", std::move(value)}});
  return name;
}

void ResultWriter::requireTypes(const Group &group, const std::string &types) {
  checks += require(fill("fn::canHold(e, ${constraint}, opsmith::Arity::${arity}, ${types})",
                         {{"constraint", needs.use(*group.constraint)},
                          {"arity", group.arity == Arity::Single     ? "Single"
                                    : group.arity == Arity::Optional ? "Optional"
                                                                     : "Variadic"},
                          {"types", types}}));
}

std::string ResultWriter::writeOperand(const Pattern::Argument &argument, const Group &group) {
  if (argument.creation)
    return nameOfCreation(*argument.creation) + "->getResult()";
  std::string name = compute(argument.value.type, writer.write(argument.value));
  requireTypes(group, "fn::typesOf(e, " + name + ")");
  return name;
}

std::string ResultWriter::writeAttribute(const Expr &value, const Definition &op, unsigned index) {
  const Slot &slot = op.slots[index];
  std::string plain = compute(value.type, writer.write(value));
  // `dynamic` is what arithmetic gives when it overflows.
  if (value.type == Ty::Int && value.kind == Expr::Call)
    checks += require("(" + plain + " != opsmith::kDynamic)");
  std::string made = makeAttr(slot.codec, "e.getContext()", plain);
  // An optional attribute that is passed on stays absent if it was.
  if (const Pattern::Binding *binding = pattern.findBinding(value))
    if (const Slot &source = pattern.matches[binding->match].op->slots[binding->part.index];
        source.presence == Presence::Optional && !source.isUnit())
      made = cppVariable({value.variable.name, Ty::Attr, Variable::RawSlot}) +
             " ? opsmith::Attribute(" + made + ") : opsmith::Attribute()";
  std::string attr = compute(Ty::Attr, made);
  checks +=
      require("fn::canHold(e, ::" + cppName(op) + "::info.slots[" + labelled(index, slot.name) +
              "], " + attr + (value.type.kind == Ty::Int ? ", " + plain : "") + ")");
  return slot.presence == Presence::Required || slot.isUnit() ? plain : attr;
}

std::string ResultWriter::writeCreation(const Pattern::Creation &creation) {
  const Definition &op = *creation.op;
  bool isTyped = creation.firstReplaced || !creation.resultTypes.empty();
  std::vector<std::string> arguments{"rewriter"};
  for (unsigned i = 0; isTyped && i < op.numResults; ++i) {
    const Group &result = op.getResults()[i];
    bool isSingle = result.arity == Arity::Single;
    arguments.push_back(
        compute(Ty(Ty::Type, isSingle ? 0 : 1),
                !creation.firstReplaced
                    ? writer.write(creation.resultTypes[i])
                    : (isSingle ? "fn::firstType(" : "fn::typesOf(e, ") +
                          ("op->getGroup(" + std::to_string(*creation.firstReplaced + i) + "))")));
    requireTypes(result, arguments.back());
  }
  for (auto [argument, part] : llvm::zip(creation.arguments, op.arguments))
    arguments.push_back(argument.isAbsent         ? "{}"
                        : part.kind == Part::Slot ? writeAttribute(argument.value, op, part.index)
                                                  : writeOperand(argument, op.groups[part.index]));
  // Optional attributes that the pattern leaves out.
  arguments.insert(arguments.end(), op.arguments.size() - creation.arguments.size(), "{}");
  return fill("::${class}::${function}(${arguments})",
              {{"class", cppName(op)},
               {"function", isTyped && !op.builderInferences.empty() ? "createTyped" : "create"},
               {"arguments", llvm::join(arguments, ", ")}});
}

static constexpr StringRef kCanReplace = R"(
if (fn::typesOf(e, ${values}) != fn::typesOf(e, op->getGroup(${group})) ||
    llvm::any_of(opsmith::ValueRange(${values}), [&](auto v) { return v.getDefiningOp() == op; }))
  return false;
)";

std::string ResultWriter::writeReplacement() {
  if (pattern.lastReplacesRoot)
    return "rewriter.replaceOp(op, " + nameOfCreation(pattern.creations.size() - 1) + ");\n";
  std::string text = "llvm::SmallVector<opsmith::Value, 2> replacement;\n";
  for (auto [position, argument] : llvm::enumerate(pattern.replacement)) {
    std::string values = argument.creation
                             ? nameOfCreation(*argument.creation) + "->getResults()"
                             : compute(argument.value.type, writer.write(argument.value));
    if (!argument.creation)
      checks += fill(kCanReplace,
                     {{"values", values}, {"group", std::to_string(root.numOperands + position)}});
    text += "llvm::append_range(replacement, opsmith::ValueRange(" + values + "));\n";
  }
  return text + "rewriter.replaceOp(op, replacement);\n";
}

std::string ResultWriter::write() {
  std::string changes = pattern.creations.empty() ? "" : "rewriter.startAt(op);\n";
  for (auto [number, creation] : llvm::enumerate(pattern.creations))
    changes += fill("[[maybe_unused]] opsmith::Operation *const ${name} = ${creation};\n",
                    {{"name", nameOfCreation(number)}, {"creation", writeCreation(creation)}});
  changes += writeReplacement();
  return checks + require("e.holds(true)") + changes;
}

std::string gen::emitPattern(const Pattern &pattern, Needs &needs) {
  needs.headers.insert("opsmith/Rewrite/Rewriter.h");
  std::string text = "// " + comment(pattern.text).substr(4) + "\n";
  for (auto [number, match] : llvm::enumerate(pattern.matches))
    if (number > 0)
      text += fill(kMatch,
                   {{"name", nameOfMatch(number)},
                    {"parent", nameOfMatch(match.parent)},
                    {"group", labelled(match.group,
                                       pattern.matches[match.parent].op->groups[match.group].name)},
                    {"class", cppName(*match.op)}});
  text += "opsmith::Eval e(op->getContext());\n";
  for (const Pattern::Binding &binding : pattern.bindings)
    text += writeBinding(pattern, binding, needs);
  // The bindings are declared above, so the writer's own declarations are not taken.
  ExprWriter writer(needs);
  for (const Expr &condition : pattern.conditions)
    text += require("e.holds(" + writer.write(condition) + ")");
  return text + ResultWriter(pattern, writer, needs).write() + "return true;";
}
