#include "Emit/Expressions.h"

using namespace opsmith;
using namespace opsmith::gen;

std::string Needs::use(const Constraint &constraint) {
  if (constraint.base)
    use(*constraint.base);
  constraints.insert(&constraint);
  return constraint.name;
}

/// The underscore keeps rules' names apart from C++'s and from the generated code's own.
std::string gen::cppVariable(const Variable &variable) {
  if (variable.role == Variable::GroupTypes)
    return variable.name + "_type_of";
  if (variable.role == Variable::RawSlot)
    return variable.name + "_attr_of";
  if (variable.role >= Variable::Op)
    return variable.name + "_itself";
  return variable.name + "_" +
         (variable.role == Variable::Local && variable.index > 0
              ? "v" + std::to_string(variable.index)
              : "");
}

std::string gen::declare(const Variable &variable, StringRef value) {
  return fill(
      "[[maybe_unused]] ${type} const ${name} = ${value};\n",
      {{"type", cppType(variable.type)}, {"name", cppVariable(variable)}, {"value", value.str()}});
}

std::string ExprWriter::read(const Variable &variable) {
  if (variable.role != Variable::Local && !llvm::is_contained(partsRead, variable))
    partsRead.push_back(variable);
  return cppVariable(variable);
}

std::string ExprWriter::getGroup(unsigned group) const {
  const Group &info = definition->groups[group];
  if (site == Site::Builder)
    return cppParameter(info.name);
  return (info.kind == Group::BlockArgument ? "opsmith::getBlockArguments(op, " : "op->getGroup(") +
         labelled(group, info.name) + ")";
}

std::string ExprWriter::getRawSlot(unsigned slot, bool withDefault) const {
  static constexpr StringRef sources[][2] = {
      {"op->getSlot(${slot})", "op->getSlotOrDefault(${slot})"},
      {"attr.getChildren()[${slot}]", "attr.getChildren()[${slot}]"},
      {"p.getSlot(${slot})", "p.getSlot(${slot})"},
      {"slots[${slot}]", "fn::orDefault(e, slots[${slot}], info.slots[${slot}])"}};
  bool hasDefault = withDefault && definition->slots[slot].defaultValue;
  return fill(sources[static_cast<size_t>(site)][hasDefault ? 1 : 0],
              {{"slot", std::to_string(slot)}});
}

std::string ExprWriter::getInitializer(const Variable &variable) const {
  std::string index = std::to_string(variable.index);
  bool isList = variable.type.isList();
  switch (variable.role) {
  case Variable::Group:
    return isList ? "fn::values(e, " + getGroup(variable.index) + ")"
                  : getGroup(variable.index) + ".frontOrNull()";
  case Variable::GroupTypes:
    if (site == Site::Parser)
      return (isList ? "p.getTypes(" : "p.getType(") + index + ")";
    // A builder holds a result's types, and not its values.
    if (site == Site::Builder && definition->groups[variable.index].kind == Group::Result)
      return definition->groups[variable.index].arity == Arity::Optional
                 ? fill("${types}.empty() ? opsmith::Type() : ${types}[0]",
                        {{"types", getGroup(variable.index)}})
                 : getGroup(variable.index);
    return (isList ? "fn::typesOf(e, " : "fn::firstType(") + getGroup(variable.index) + ")";
  case Variable::Slot:
    return readAttr(definition->slots[variable.index].codec, getRawSlot(variable.index, true));
  case Variable::RawSlot:
    return getRawSlot(variable.index, false);
  case Variable::Region:
    return isList ? "fn::regionsOf(e, op).drop_front(" + index + ")"
                  : "&op->getRegion(" + index + ")";
  case Variable::Successor:
    return "op->getSuccessors()" + (isList ? ".drop_front(" + index + ")" : "[" + index + "]");
  case Variable::Method:
    return "methods." + cppVariable(variable) + "(e, op)";
  case Variable::Op:
    return "op";
  default:
    return "fn::" + variable.name + "Of(e, op)";
  }
}

std::string ExprWriter::takeDeclarations() {
  return joinEach(std::exchange(partsRead, {}), "", [&](const Variable &variable) {
    return declare(variable, getInitializer(variable));
  });
}

/// Wraps `statement` in a comprehension's clauses.
std::string ExprWriter::writeLoops(const Expr &comprehension, std::string statement) {
  for (const Expr &clause : llvm::reverse(llvm::drop_begin(comprehension.args)))
    statement = fill(clause.kind == Expr::For
                         ? "for ([[maybe_unused]] ${type} const ${name} : ${subject})\n  ${body}"
                         : "if (${subject})\n  ${body}",
                     {{"type", cppType(clause.variable.type)},
                      {"name", cppVariable(clause.variable)},
                      {"subject", write(clause.args[0])},
                      {"body", statement}});
  return statement;
}

std::string ExprWriter::writeCallWith(const Expr &call, ArrayRef<std::string> args) {
  const Function &function = *call.function;
  const Definition *owner = function.definition;
  std::string withEval =
      llvm::join(llvm::concat<const std::string>(ArrayRef<std::string>("e"), args), ", ");
  std::string typeArgument = function.isGeneric() ? "<" + cppType(call.typeArgument) + ">" : "";
  std::string info = owner ? "::" + cppName(*owner) + "::info" : "";
  switch (function.kind) {
  case Function::Composed:
    needs.functions.insert(&function);
    return function.cppName + typeArgument + "(" + withEval + ")";
  case Function::Native: {
    if (!function.header.empty())
      needs.headers.insert(function.header);
    StringRef name = function.cppName;
    return (name.starts_with("opsmith::fn::") ? name.split("::").second : name).str() +
           typeArgument + "(" + withEval + ")";
  }
  case Function::Operator:
    return args.size() == 1 ? "(" + function.cppName + args[0] + ")"
                            : "(" + args[0] + " " + function.cppName + " " + args[1] + ")";
  case Function::Meets:
    return "e.meets(" + needs.use(*function.constraint) + ", " + args[0] + ")";
  case Function::IsOp:
    return "fn::isOp(" + args[0] + ", " + info + ")";
  case Function::OpName:
    return "llvm::StringRef(" + quote(owner->irName) + ")";
  case Function::CreateOp:
    return "opsmith::createBodyOp(e, " + info + ", " + args[0] + ", " + args[1] + ")";
  case Function::GetDeclared:
    return fill("fn::verified(e, ::${class}::get(e.getContext()${args})).as<${type}>()",
                {{"type", cppType(function.result)},
                 {"class", cppName(*owner)},
                 {"args", joinEach(args, "", [](const std::string &arg) { return ", " + arg; })}});
  case Function::ReadSlot:
    return readAttr(owner->slots[function.index].codec,
                    "fn::slotOf(e, " + args[0] + ", " + info + ", " +
                        labelled(function.index, function.name) + ")");
  case Function::Implements:
    return "static_cast<bool>(::" + cppName(*function.interface) + "::from(" + args[0] + "))";
  case Function::CallMethod:
    return fill("fn::callMethod<::${class}>(e, ${op}, &::${class}::Methods::${method})",
                {{"class", cppName(*function.interface)},
                 {"op", args[0]},
                 {"method", cppVariable(function.interface->methods[function.index].variable)}});
  }
  llvm_unreachable("all cases are handled");
}

static bool createsOps(const Expr &root) {
  bool found = false;
  root.walk(
      [&](const Expr &expr) { found = found || (expr.function && expr.function->createsOps); });
  return found;
}

std::string ExprWriter::writeCall(const Expr &call) {
  // `all` and `any` of a comprehension stop at the first element that decides them.
  bool isAll = call.function->cppName == "opsmith::fn::all";
  if ((isAll || call.function->cppName == "opsmith::fn::any") &&
      call.args[0].kind == Expr::Comprehension) {
    std::string test = write(call.args[0].args[0]);
    return fill("[&] {\n  ${loops}\n  return ${otherwise};\n}()",
                {{"loops", writeLoops(call.args[0], fill(isAll ? "if (!${test})\n  return false;"
                                                               : "if (${test})\n  return true;",
                                                         {{"test", test}}))},
                 {"otherwise", isAll ? "true" : "false"}});
  }

  std::vector<std::string> args;
  args.reserve(call.args.size());
  for (const Expr &arg : call.args)
    args.push_back(write(arg));
  if (llvm::count_if(call.args, createsOps) < 2)
    return writeCallWith(call, args);
  // C++ may evaluate arguments in any order, and the order of the ops must not depend on that.
  std::string steps;
  for (auto [index, arg] : llvm::enumerate(args)) {
    std::string name = "argument" + std::to_string(index);
    steps += fill("const auto ${name} = ${value};\n",
                  {{"name", name}, {"value", std::exchange(arg, name)}});
  }
  return fill("[&] {\n  ${steps}\n  return ${call};\n}()",
              {{"steps", steps}, {"call", writeCallWith(call, args)}});
}

std::string ExprWriter::writeConversion(const Expr &expr) {
  if (const Variable *values = expr.getValuesReadAsTypes(); values && site == Site::Parser)
    return read(definition->getTypesVariable(values->index));
  const Expr &from = expr.args[0];
  if (from.type == expr.type)
    return write(from);
  if (from.type.kind == Ty::Nothing)
    return cppType(expr.type) + "()";
  if (expr.type == Ty::Value)
    return "fn::getOnlyValue(e, " + write(from) + ")";
  if (from.type.kind == Ty::Value)
    return (from.type.isList() ? "fn::typesOf(e, " : "fn::typeOf(e, ") + write(from) + ")";
  return (from.type.isList() ? "opsmith::asAttributes"
                             : "static_cast<" + cppType(expr.type) + ">") +
         "(" + write(from) + ")";
}

std::string ExprWriter::writeText(const Expr &expr) {
  if (expr.args.empty() || (expr.args.size() == 1 && expr.args[0].kind == Expr::Words))
    return "llvm::StringRef(" + quote(expr.args.empty() ? "" : expr.args[0].text) + ")";
  return "fn::text(e, {" +
         joinEach(expr.args, ", ",
                  [&](const Expr &piece) {
                    return piece.kind == Expr::Words ? quote(piece.text)
                                                     : "fn::show(e, " + write(piece) + ")";
                  }) +
         "})";
}

std::string ExprWriter::write(const Expr &expr) {
  auto arg = [&](size_t index) { return write(expr.args[index]); };
  switch (expr.kind) {
  case Expr::Literal:
    if (expr.type == Ty::Int)
      return expr.text == "dynamic" ? "opsmith::kDynamic" : "int64_t{" + expr.text + "}";
    return expr.text;
  case Expr::Text:
    return writeText(expr);
  case Expr::Var:
    return read(expr.variable);
  case Expr::Case:
    // By number, as a macro may have the case's name.
    for (const Enum::Case &known : expr.type.enumDef->cases)
      if (known.symbol == expr.text)
        return cppType(expr.type) + "{/*" + known.symbol + "*/ " + cppNumber(known.value) + "}";
    llvm_unreachable("not a checked case");
  case Expr::Call:
    return writeCall(expr);
  case Expr::And:
  case Expr::Or:
    return fill("(${lhs} ${operator} ${rhs})",
                {{"lhs", arg(0)}, {"operator", expr.text}, {"rhs", arg(1)}});
  case Expr::Choice:
    return fill("(${condition} ? ${yes} : ${no})",
                {{"condition", arg(0)}, {"yes", arg(1)}, {"no", arg(2)}});
  case Expr::List:
    return fill("fn::list<${type}>(e, {${elements}})",
                {{"type", cppType(expr.type.element())},
                 {"elements",
                  joinEach(expr.args, ", ", [&](const Expr &element) { return write(element); })}});
  case Expr::Comprehension:
    return fill(
        "[&] {\n  fn::ListBuilder<${type}> list(e);\n  ${loops}\n  return list.take();\n}()",
        {{"type", cppType(expr.type.element())},
         {"loops", writeLoops(expr, fill("list.add(${x});", {{"x", arg(0)}}))}});
  case Expr::Convert:
    return writeConversion(expr);
  default:
    return writeTerm(expr);
  }
}

static std::string writeSignature(const Function &function) {
  return fill("${template}${result} ${name}([[maybe_unused]] opsmith::Eval &e${parameters})",
              {{"template", function.isGeneric() ? "template <typename T>\n" : ""},
               {"result", cppType(function.result)},
               {"name", function.cppName},
               {"parameters", joinEach(function.parameters, "", [](const Variable &parameter) {
                  return ", [[maybe_unused]] " + cppType(parameter.type) + " " +
                         cppVariable(parameter);
                })}});
}

static constexpr StringRef kPredicate = R"(
bool meets_${name}([[maybe_unused]] opsmith::Eval &e, opsmith::Attribute attr) {
  ${self}
  return ${test};
}

)";

static std::string writePredicate(Needs &needs, const Constraint &constraint) {
  SmallVector<std::string> tests;
  if (constraint.declared)
    tests.push_back("attr.is<::" + cppName(*constraint.declared) + ">()");
  if (tests.empty() || !constraint.predicate.isTrue())
    tests.push_back(ExprWriter(needs).write(constraint.predicate));
  if (const Enum *enumDef = constraint.enumDef)
    tests.push_back("::" + enumDef->dialect->cppNamespace + "::" + cppEnumInfoName(*enumDef) +
                    ".isValid(opsmith::codec::readInt(attr))");
  return fill(kPredicate,
              {{"name", constraint.name},
               {"self", declare({"self", constraint.self.type}, readAttr(constraint.self, "attr"))},
               {"test", llvm::join(tests, " && ")}});
}

static constexpr StringRef kConstraint = R"(
bool meets_${name}(opsmith::Eval &, opsmith::Attribute);
constexpr opsmith::Constraint ${name} = {meets_${name}, ${summary}, ${message}, ${base}, ${text}};
)";

std::string gen::writeNeeds(Needs &needs) {
  std::string declarations;
  std::string definitions;
  size_t numFunctions = 0;
  size_t numConstraints = 0;
  while (numFunctions < needs.functions.size() || numConstraints < needs.constraints.size()) {
    if (numFunctions < needs.functions.size()) {
      const Function &function = *needs.functions[numFunctions++];
      declarations += writeSignature(function) + ";\n";
      definitions += fill("${signature} {\n  return ${body};\n}\n\n",
                          {{"signature", writeSignature(function)},
                           {"body", ExprWriter(needs).write(function.body)}});
      continue;
    }
    const Constraint &constraint = *needs.constraints[numConstraints++];
    bool canFail = constraint.declared || !constraint.predicate.isTrue();
    declarations +=
        fill(kConstraint, {{"name", constraint.name},
                           {"summary", quote(constraint.summary)},
                           {"message", quote(constraint.message)},
                           {"base", constraint.base ? "&" + constraint.base->name : "nullptr"},
                           {"text", canFail ? quote(constraint.predicateText) : "nullptr"}});
    definitions += writePredicate(needs, constraint);
  }
  return declarations + "\n" + definitions;
}
