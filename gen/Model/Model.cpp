#include "Model/Model.h"

#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::gen;

std::optional<unsigned> Definition::findGroup(StringRef groupName) const {
  for (auto [index, group] : llvm::enumerate(groups))
    if (group.name == groupName)
      return index;
  return std::nullopt;
}

Arity Definition::getArity(const Part &part) const {
  if (part.kind == Part::Values || part.kind == Part::Types) {
    Arity arity = part.count == 0 ? Arity::Optional : groups[part.index + part.count - 1].arity;
    bool isOpen = llvm::any_of(ArrayRef(groups).slice(part.index, part.count),
                               [](const Group &group) { return group.arity != Arity::Single; });
    return part.count > 1 && isOpen ? Arity::Variadic : arity;
  }
  bool isRegion = part.kind == Part::Region;
  bool isLast = part.index + part.count == (isRegion ? regions.size() : successors.size());
  return part.kind != Part::Slot && isLast &&
                 (isRegion ? hasVariadicRegions : hasVariadicSuccessors)
             ? Arity::Variadic
             : Arity::Single;
}

Variable Definition::getTypesVariable(unsigned group) const {
  Ty type(Ty::Type, groups[group].arity == Arity::Variadic ? 1 : 0);
  return {groups[group].name, type, Variable::GroupTypes, group};
}

std::string gen::toUpperCamel(StringRef name) {
  return llvm::convertToCamelFromSnakeCase(name, /*capitalizeFirst=*/true);
}

bool gen::isReservedInCpp(StringRef word) {
  static constexpr StringRef words =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t"
      " char16_t char32_t class co_await co_return co_yield compl concept const const_cast"
      " consteval constexpr constinit continue decltype default delete do double dynamic_cast else"
      " enum explicit export extern false float for friend goto if inline int long mutable"
      " namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
      " register reinterpret_cast requires return short signed sizeof static static_assert"
      " static_cast struct switch template this thread_local throw true try typedef typeid typename"
      " _Pragma typeof union unsigned using virtual void volatile wchar_t while xor xor_eq"
      " assert errno i386 int64_t linux math_errhandling stderr stdin stdout unix"
      " BIG_ENDIAN EOF INFINITY LITTLE_ENDIAN NAN NDEBUG NULL ";
  return word.starts_with("__") || words.contains((" " + word + " ").str());
}

static void addCallees(const Expr &root, llvm::SetVector<const Function *> &callees) {
  root.walk([&](const Expr &expr) {
    if (!expr.function || !callees.insert(expr.function))
      return;
    addCallees(expr.function->body, callees);
    for (const Constraint *link = expr.function->constraint; link; link = link->base)
      addCallees(link->predicate, callees);
  });
}

llvm::SetVector<const Function *> gen::getCallees(const Expr &root) {
  llvm::SetVector<const Function *> callees;
  addCallees(root, callees);
  return callees;
}

llvm::SetVector<const Definition *> gen::getCreatedOps(const Expr &root) {
  llvm::SetVector<const Definition *> ops;
  for (const Function *callee : getCallees(root))
    if (callee->kind == Function::CreateOp)
      ops.insert(callee->definition);
  return ops;
}
