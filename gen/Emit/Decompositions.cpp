/// Writes the kinds of expression that only decompositions have.

#include "Emit/Expressions.h"

using namespace opsmith;
using namespace opsmith::gen;

std::string ExprWriter::writeSteps(ArrayRef<Expr> steps) {
  return joinEach(steps, "", [&](const Expr &step) {
    return step.kind == Expr::Let ? declare(step.variable, write(step.args[0]))
                                  : fill("static_cast<void>(${step});\n", {{"step", write(step)}});
  });
}

static constexpr StringRef kIteration = R"(
[&] {
  const auto elements = ${list};
  ${type} state = ${initial};
  for ([[maybe_unused]] ${elementType} const ${element} : elements) {
    ${declaration}
    state = ${next};
  }
  return state;
}())";

std::string ExprWriter::writeIteration(const Expr &expr) {
  const Expr &loop = expr.args[0], &state = expr.args[1];
  return fill(kIteration, {{"list", write(loop.args[0])},
                           {"type", cppType(expr.type)},
                           {"initial", write(state.args[0])},
                           {"elementType", cppType(loop.variable.type)},
                           {"element", cppVariable(loop.variable)},
                           {"declaration", declare(state.variable, "state")},
                           {"next", write(expr.args[2])}});
}

static constexpr StringRef kCreation = R"(
[&]() -> ${type} {
  ${arguments}
  if (!(${canCreate}))
    return e.undefined<${type}>();
  opsmith::Operation *const created = ::${class}::${function}(${names});
  ${regions}
  return ${result};
}())";

static constexpr StringRef kRegion = R"(
opsmith::fillRegion(e, created->getRegion(${index}), [&] {
  ${steps}
});
)";

std::string ExprWriter::writeCreation(const Expr &expr) {
  const Definition &op = *expr.function->definition;
  ArrayRef<Expr> resultTypes = expr.args[0].args;
  std::string arguments;
  std::vector<std::string> names{"e.body->builder"}, conditions{"opsmith::canCreateOps(e)"};
  // C++ may evaluate arguments in any order, and the order of the ops must not depend on that.
  auto evaluate = [&](Ty type, std::string value) {
    std::string name = "argument" + std::to_string(names.size());
    arguments += fill("${type} const ${name} = ${value};\n",
                      {{"type", cppType(type)}, {"name", name}, {"value", std::move(value)}});
    return names.emplace_back(name);
  };
  for (const Expr &type : resultTypes)
    conditions.push_back("opsmith::arePresent(" + evaluate(type.type, write(type)) + ")");
  for (auto [argument, part] : llvm::zip_equal(expr.args[1].args, op.arguments)) {
    if (argument.kind == Expr::Absent) {
      names.emplace_back("{}");
      continue;
    }
    std::string name = evaluate(argument.type, write(argument));
    if (part.kind != Part::Slot) {
      if (op.groups[part.index].arity != Arity::Optional)
        conditions.push_back("opsmith::arePresent(" + name + ")");
      continue;
    }
    const Slot &slot = op.slots[part.index];
    std::string attr = makeAttr(slot.codec, "e.getContext()", name);
    if (argument.type.isList() && argument.type.kind >= Ty::Attr && argument.type.kind <= Ty::Expr)
      conditions.push_back("opsmith::arePresent(" + name + ")");
    if (argument.type.kind == Ty::Int)
      conditions.push_back(fill("fn::canHold(e, ::${class}::info.slots[${slot}], ${attr}, ${name})",
                                {{"class", cppName(op)},
                                 {"slot", labelled(part.index, slot.name)},
                                 {"attr", attr},
                                 {"name", name}}));
    if (slot.presence == Presence::Required || slot.isUnit())
      continue;
    // An optional attribute that is passed on stays absent if it was.
    if (Variable source = argument.variable;
        argument.kind == Expr::Var && source.role == Variable::Slot &&
        definition->slots[source.index].presence == Presence::Optional)
      attr = fill("${source} ? opsmith::Attribute(${attr}) : opsmith::Attribute()",
                  {{"source", read({source.name, Ty::Attr, Variable::RawSlot, source.index})},
                   {"attr", attr}});
    names.back() = attr;
  }
  std::string regions;
  for (auto [index, region] : llvm::enumerate(expr.args[2].args))
    regions +=
        fill(kRegion, {{"index", std::to_string(index)}, {"steps", writeSteps(region.args)}});
  bool isTyped = !resultTypes.empty() && !op.builderInferences.empty();
  return fill(kCreation, {{"type", cppType(expr.type)},
                          {"arguments", arguments},
                          {"canCreate", llvm::join(conditions, " && ")},
                          {"class", cppName(op)},
                          {"function", isTyped ? "createTyped" : "create"},
                          {"names", llvm::join(names, ", ")},
                          {"regions", regions},
                          {"result", expr.type.isList() ? "fn::values(e, created->getResults())"
                                                        : "created->getResult()"}});
}

std::string ExprWriter::writeTerm(const Expr &expr) {
  switch (expr.kind) {
  case Expr::Sequence: {
    std::string steps = writeSteps(ArrayRef(expr.args).drop_back());
    return fill("[&] {\n  ${steps}\n  return ${last};\n}()",
                {{"steps", steps}, {"last", write(expr.args.back())}});
  }
  case Expr::Require:
    return fill("(${condition} || opsmith::rejectDecomposition(e, ${message}))",
                {{"condition", write(expr.args[0])}, {"message", write(expr.args[1])}});
  case Expr::Iterate:
    return writeIteration(expr);
  case Expr::Create:
    return writeCreation(expr);
  case Expr::BlockArguments:
    return "opsmith::getArgumentsOfNewOp(e, " + std::to_string(expr.variable.index) + ")";
  default:
    llvm_unreachable("not a checked expression");
  }
}
