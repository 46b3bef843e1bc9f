/// Reads the functions that rules call: the declared ones, and the members of definitions.

#include "Model/Reader.h"
#include "Rules/Parser.h"

using namespace opsmith;
using namespace opsmith::gen;

static bool haveSameParameters(const Function &a, const Function &b) {
  return llvm::equal(a.parameters, b.parameters,
                     [](const Variable &x, const Variable &y) { return x.type == y.type; });
}

static void readBinding(const Record &record, Function &function) {
  function.cppName = getText(record, "cppName");
  function.header = getText(record, "header");
  bool isOperator = function.cppName == "!"
                        ? function.parameters.size() == 1
                        : llvm::is_contained({"==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/"},
                                             function.cppName) &&
                              function.parameters.size() == 2;
  function.kind = isOperator ? Function::Operator : Function::Native;
  StringRef name = StringRef(function.cppName).ltrim(':');
  if (!isOperator && (name.empty() || Cursor({name, {}}).peekWord(":<>") != name))
    errorAtName({&record}, function.cppName,
                "'" + function.cppName + "' is not the name of a C++ function");
  if (!isIncludable(function.header))
    errorAtName({&record}, function.header, "the header's name cannot be written in an #include");
}

void Reader::checkNotRecursive(const Function &function, const Record &record) {
  if (getCallees(function.body).contains(&function))
    error(getSource(record, "signature", {&record}), 0,
          "'" + function.name + "' calls itself, so a rule might never end");
}

void Reader::readFunctions() {
  std::vector<std::pair<Function *, const Record *>> composed;
  for (StringRef kind : {"NativeFunction", "Function", "DecompositionFunction"}) {
    for (const Record *record : getDefs(kind)) {
      Function &function = model.storage.functions.emplace_back();
      Cursor cursor(getSource(*record, "signature", {record}));
      if (!parseSignature(cursor, [&](StringRef name) { return lookupEnum(name); }, function))
        continue;
      std::vector<Function *> &overloads = functions[function.name];
      if (llvm::any_of(overloads,
                       [&](const Function *other) { return haveSameParameters(*other, function); }))
        cursor.errorAt(0, "'" + function.name + "' is already defined for these types");
      overloads.push_back(&function);
      if (kind == "NativeFunction") {
        readBinding(*record, function);
        function.createsOps = function.isForDecompositions =
            function.cppName == "opsmith::fn::inlineRegion";
        continue;
      }
      function.cppName =
          (isIdentifier(function.name) ? function.name : "operator") + "_" +
          std::to_string(isIdentifier(function.name) ? overloads.size()
                                                     : model.storage.functions.size());
      function.createsOps = function.isForDecompositions = kind == "DecompositionFunction";
      (function.isForDecompositions ? decompositionFunctions : composed)
          .emplace_back(&function, record);
    }
  }

  for (auto [function, record] : composed) {
    Scope scope;
    for (const Variable &parameter : function->parameters)
      scope.add(parameter);
    SourceText source = getSource(*record, "body", {record});
    function->body = Checker(*this, scope).checkExpr(source, function->result).value_or(Expr());
  }
  for (auto [function, record] : composed) {
    checkNotRecursive(*function, *record);
    function->createsOps = llvm::any_of(getCallees(function->body),
                                        [](const Function *callee) { return callee->createsOps; });
  }
}

static Function makeMember(Function::Kind kind, StringRef name, ArrayRef<Ty> parameters,
                           Ty result) {
  Function member{.kind = kind, .name = name.str(), .result = result};
  for (Ty type : parameters)
    member.parameters.push_back({"", type});
  return member;
}

/// Whether a declared body can make the op from only its operands and a result type.
static bool isScalarOp(const Definition &op) {
  return op.numResults == 1 && op.regions.empty() && op.successors.empty() &&
         llvm::all_of(op.groups, [](const Group &group) { return group.arity == Arity::Single; }) &&
         llvm::none_of(op.slots,
                       [](const Slot &slot) { return slot.presence == Presence::Required; });
}

/// Whether a declared body can make the op from only its one attribute and a result type.
static bool isConstantOp(const Definition &op) {
  return op.numResults == 1 && op.groups.size() == 1 && op.regions.empty() &&
         op.successors.empty() && op.slots.size() == 1 &&
         op.slots[0].presence == Presence::Required;
}

static std::vector<Function> getMembersOf(const Definition &definition) {
  bool isOp = definition.kind == Definition::Op;
  Ty self = isOp ? Ty::Op : definition.kind == Definition::Type ? Ty::Type : Ty::Attr;
  std::vector<Function> members;
  if (isOp) {
    members.push_back(makeMember(Function::IsOp, "is", {Ty::Op}, Ty::Bool));
    members.push_back(makeMember(Function::OpName, "name", {}, Ty::String));
    bool isConstant = isConstantOp(definition);
    if (isConstant || isScalarOp(definition)) {
      Ty operands = isConstant ? Ty(Ty::Attr) : Ty(Ty::Value, 1);
      members.push_back(makeMember(Function::CreateOp, "create", {operands, Ty::Type}, Ty::Value));
      members.back().createsOps = true;
    }
  } else {
    auto parameters = llvm::to_vector(
        llvm::map_range(definition.slots, [](const Slot &slot) { return slot.codec.type; }));
    members.push_back(makeMember(Function::GetDeclared, "get", parameters, self));
  }
  for (auto [index, slot] : llvm::enumerate(definition.slots)) {
    members.push_back(makeMember(Function::ReadSlot, slot.name, {self}, slot.codec.type));
    members.back().index = index;
  }
  for (Function &member : members)
    member.definition = &definition;
  return members;
}

static std::vector<Function> getMembersOf(const Interface &interface) {
  std::vector<Function> members{makeMember(Function::Implements, "is", {Ty::Op}, Ty::Bool)};
  for (const Interface::Method &method : interface.methods) {
    members.push_back(
        makeMember(Function::CallMethod, method.variable.name, {Ty::Op}, method.variable.type));
    members.back().index = method.variable.index;
  }
  for (Function &member : members)
    member.interface = &interface;
  return members;
}

const std::vector<Function> &Reader::getMembers(StringRef owner) {
  const Record *record = findNamed(owner);
  if (auto known = members.find(record); known != members.end())
    return known->second;
  std::vector<Function> found;
  if (record && (record->isSubClassOf("Op") || record->isSubClassOf("AttrOrTypeDef")))
    found = getMembersOf(getDefinition(*record));
  if (record && record->isSubClassOf("OpInterface"))
    found = getMembersOf(getInterface(*record));
  if (record && (record->isSubClassOf("TypeConstraint") || record->isSubClassOf("Attr"))) {
    found.push_back(makeMember(Function::Meets, "is", {Ty::Attr}, Ty::Bool));
    found.back().constraint = &getConstraint(*record, {record});
    found.push_back(found.back());
    found.back().parameters[0].type = Ty::Type;
  }
  return members[record] = std::move(found);
}

std::vector<const Function *> Reader::lookupFunctions(StringRef name) {
  auto [owner, member] = name.split('.');
  std::vector<const Function *> found;
  if (member.empty())
    llvm::append_range(found, functions.lookup(name));
  else
    for (const Function &function : getMembers(owner))
      if (function.name == member)
        found.push_back(&model.storage.functions.emplace_back(function));
  return found;
}

std::vector<std::string> Reader::getCandidates(StringRef name) {
  auto [owner, member] = name.split('.');
  if (member.empty())
    return {functions.keys().begin(), functions.keys().end()};
  std::vector<std::string> candidates;
  for (const Function &function : getMembers(owner))
    candidates.push_back((owner + "." + function.name).str());
  if (!candidates.empty())
    return candidates;
  for (StringRef other : classes.keys())
    candidates.push_back((other + "." + member).str());
  for (const auto &[other, record] : records.getDefs())
    candidates.push_back((other + "." + member).str());
  return candidates;
}
