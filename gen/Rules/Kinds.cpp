#include "Rules/Kinds.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringSwitch.h"

using namespace opsmith;
using namespace opsmith::gen;

/// Each family of integers has a bit for each of these widths, and one for all others.
static constexpr int64_t kWidths[] = {1, 8, 16, 32, 64};

namespace element {
enum : uint32_t {
  Signless = 0x3F,
  Signed = Signless << 6,
  Unsigned = Signless << 12,
  Integer = Signless | Signed | Unsigned,
  Index = 1 << 18,
  F16 = 1 << 19,
  BF16 = 1 << 20,
  F32 = 1 << 21,
  F64 = 1 << 22,
  OtherFloat = 1 << 23,
  Float = F16 | BF16 | F32 | F64 | OtherFloat,
  Function = 1 << 24,
  Declared = 1 << 25,
  /// A vector or memref inside another shaped type.
  Container = 1 << 26,
  Other = 1 << 27,
};
} // namespace element

static constexpr uint32_t kNestable = Kinds::Vector | Kinds::MemRef | Kinds::UnrankedMemRef;

Kinds Kinds::operator|(Kinds other) const {
  if (isEmpty() || other.isEmpty())
    return isEmpty() ? other : *this;
  return {forms | other.forms, elements | other.elements, ranks | other.ranks};
}

bool Kinds::canBeFunction() const { return canBe(Scalar) && (elements & element::Function) != 0; }

Kinds Kinds::getElements() const {
  return (elements & element::Container) != 0 ? Kinds{Scalar | kNestable} : Kinds{Scalar, elements};
}

/// The types whose `elementType` is one of `inner`.
static Kinds withElements(Kinds inner) {
  return {Kinds::Types, (inner.canBe(Kinds::Scalar) ? inner.elements : 0U) |
                            (inner.canBe(kNestable) ? element::Container : 0U)};
}

StringRef gen::getNativeName(const Expr &expr) {
  StringRef name = expr.function && expr.function->kind != Function::Composed
                       ? StringRef(expr.function->cppName)
                       : "";
  name.consume_front("opsmith::fn::");
  return name;
}

const Expr &gen::getCore(const Expr &expr) {
  bool isType = expr.function && expr.function->kind == Function::Composed &&
                expr.function->name == "type" && expr.args.size() == 1;
  return expr.kind == Expr::Convert || isType ? getCore(expr.args[0]) : expr;
}

bool gen::isVariable(const Expr &expr, const Variable &variable) {
  const Expr &core = getCore(expr);
  auto getRole = [](const Variable &v) {
    return v.role == Variable::GroupTypes ? Variable::Group : v.role;
  };
  return core.kind == Expr::Var && core.variable.name == variable.name &&
         core.variable.index == variable.index && getRole(core.variable) == getRole(variable);
}

static Kinds getKindsOfTest(StringRef name) {
  auto scalar = [](uint32_t elements) { return Kinds{Kinds::Scalar, elements}; };
  return llvm::StringSwitch<Kinds>(name)
      .Case("isInteger<opsmith::Signedness::Signless>", scalar(element::Signless))
      .Case("isInteger<opsmith::Signedness::Signed>", scalar(element::Signed))
      .Case("isInteger<opsmith::Signedness::Unsigned>", scalar(element::Unsigned))
      .Case("is<opsmith::IntegerType>", scalar(element::Integer))
      .Case("is<opsmith::IndexType>", scalar(element::Index))
      .Case("is<opsmith::FloatType>", scalar(element::Float))
      .Case("is<opsmith::FunctionType>", scalar(element::Function))
      .Cases({"is<opsmith::NoneType>", "is<opsmith::ComplexType>", "is<opsmith::TupleType>"},
             scalar(element::Other))
      .Case("is<opsmith::VectorType>", {Kinds::Vector, ~uint32_t{element::Container}})
      .Case("is<opsmith::TensorType>", {Kinds::Tensor})
      .Case("is<opsmith::UnrankedTensorType>", {Kinds::UnrankedTensor})
      .Cases({"is<opsmith::MemRefType>", "isStrided"}, {Kinds::MemRef})
      .Case("is<opsmith::UnrankedMemRefType>", {Kinds::UnrankedMemRef})
      .Case("is<opsmith::ShapedType>", {Kinds::Shaped})
      .Case("is<opsmith::Type>", {Kinds::Types})
      .Cases({"is<opsmith::IntegerAttr>", "is<opsmith::FloatAttr>"}, {Kinds::Number})
      .Case("is<opsmith::StringAttr>", {Kinds::String})
      .Case("is<opsmith::ArrayAttr>", {Kinds::Array})
      .Case("is<opsmith::DictionaryAttr>", {Kinds::Dictionary})
      .Case("is<opsmith::SymbolRefAttr>", {Kinds::Symbol})
      .Case("is<opsmith::AffineMap>", {Kinds::Map})
      .EndsWith("Attr>", {Kinds::OtherAttr})
      .Default({});
}

static Kinds getKindsOfFloat(const Expr &name) {
  if (name.kind != Expr::Text || name.args.size() != 1 || name.args[0].kind != Expr::Words)
    return {Kinds::Scalar, element::Float};
  return {Kinds::Scalar, llvm::StringSwitch<uint32_t>(name.args[0].text)
                             .Case("f16", element::F16)
                             .Case("bf16", element::BF16)
                             .Case("f32", element::F32)
                             .Case("f64", element::F64)
                             .Default(element::OtherFloat)};
}

/// For `x < 4` or `contains([1, 2], x)`: a bit for each of `values` that x can be, and one more if
/// it can be anything else.
static uint32_t getAllowed(const Expr &test, ArrayRef<int64_t> values) {
  bool isList = test.text == "contains";
  StringRef relation = isList ? "==" : getNativeName(test);
  if ((isList && test.args[0].kind != Expr::List) ||
      !llvm::is_contained({"==", "<", "<=", ">", ">="}, relation))
    return ~0U;
  uint32_t allowed = 0;
  for (const Expr &bound : isList ? ArrayRef(test.args[0].args) : ArrayRef(test.args[1])) {
    int64_t number = 0;
    if (bound.kind != Expr::Literal || StringRef(bound.text).getAsInteger(10, number))
      return ~0U;
    for (auto [bit, value] : llvm::enumerate(values))
      if (relation.contains(value < number ? '<' : value > number ? '>' : '='))
        allowed |= 1U << bit;
    if (relation != "==" || !llvm::is_contained(values, number))
      allowed |= 1U << values.size();
  }
  return allowed;
}

static uint32_t ofAnySign(uint32_t widths) { return widths | widths << 6 | widths << 12; }

static Kinds getKindsOfMeasure(const Expr &test, StringRef measure) {
  if (measure == "rank")
    return {Kinds::Ranked, ~0U, getAllowed(test, llvm::to_vector(llvm::seq<int64_t>(0, 31)))};
  uint32_t widths = getAllowed(test, kWidths) & element::Signless;
  auto where = [&](unsigned bit, uint32_t floats) { return (widths >> bit & 1) != 0 ? floats : 0; };
  return {Kinds::Scalar, ofAnySign(widths) | element::OtherFloat |
                             where(2, element::F16 | element::BF16) | where(3, element::F32) |
                             where(4, element::F64 | element::Index)};
}

namespace {

/// Looks into functions and constraints, of which a mistaken file may have a cycle, so each finder
/// gives up after some steps.
class KindFinder {
public:
  Kinds of(const Constraint &constraint);
  Kinds where(const Expr &test, const Variable &subject);
  Kinds toCompute(const Expr &expr, const Variable &subject);

private:
  Kinds whereCallHolds(const Expr &call);
  bool isSpent() { return ++steps > 2000; }

  unsigned steps = 0;
};

} // namespace

Kinds KindFinder::of(const Constraint &constraint) {
  if (constraint.declared)
    return constraint.declared->kind == Definition::Type ? Kinds{Kinds::Scalar, element::Declared}
                                                         : Kinds{Kinds::OtherAttr};
  if (constraint.base)
    return of(*constraint.base);
  Kinds kinds = where(constraint.predicate, {"self"});
  return constraint.self.type == Ty::Type ? kinds & Kinds{Kinds::Types} : kinds;
}

Kinds KindFinder::toCompute(const Expr &expr, const Variable &subject) {
  if (isSpent() || expr.args.empty())
    return {};
  if (expr.kind == Expr::Comprehension)
    return toCompute(expr.args[1].args[0], subject);
  if (expr.kind == Expr::And || expr.kind == Expr::Or || expr.kind == Expr::Choice)
    return toCompute(expr.args[0], subject);
  Kinds kinds;
  for (auto [position, arg] : llvm::enumerate(expr.args)) {
    kinds = kinds & toCompute(arg, subject);
    if (!expr.function || !isVariable(arg, subject))
      continue;
    if (int64_t axis = 0; expr.text == "dim" && expr.args.size() == 2 &&
                          expr.args[1].kind == Expr::Literal &&
                          !StringRef(expr.args[1].text).getAsInteger(10, axis))
      kinds.ranks &= axis < 0 ? 0 : ~0U << std::min<int64_t>(axis, 30) << 1;
    if (expr.function->kind == Function::Composed)
      kinds = kinds & toCompute(expr.function->body, expr.function->parameters[position]);
    else if (position == 0)
      kinds = kinds & llvm::StringSwitch<Kinds>(getNativeName(expr))
                          .Case("shape", {Kinds::Ranked})
                          .Case("withShape", {Kinds::Shaped})
                          .Cases({"strides", "offset"}, {Kinds::MemRef})
                          .Case("bitWidth", {Kinds::Scalar})
                          .Default({});
  }
  return kinds;
}

/// What the call's first argument can be.
Kinds KindFinder::whereCallHolds(const Expr &call) {
  const Function &function = *call.function;
  if (function.kind == Function::Meets)
    return of(*function.constraint);
  if (function.kind == Function::Composed)
    return where(function.body, function.parameters[0]);
  if (function.cppName == "==" && getNativeName(getCore(call.args[1])) == "floatType")
    return getKindsOfFloat(getCore(call.args[1]).args[0]);
  return getKindsOfTest(getNativeName(call));
}

Kinds KindFinder::where(const Expr &test, const Variable &subject) {
  if (isSpent())
    return {};
  if (test.kind == Expr::And)
    return where(test.args[0], subject) & where(test.args[1], subject);
  Kinds kinds = toCompute(test, subject);
  if (test.kind == Expr::Or)
    return kinds & (where(test.args[0], subject) | where(test.args[1], subject));
  if (test.kind != Expr::Call || test.args.empty())
    return kinds;
  const Expr &first = getCore(test.text == "contains" ? test.args.back() : test.args[0]);
  bool isMeasure = first.kind == Expr::Call && first.args.size() == 1 && test.args.size() == 2 &&
                   (first.text == "rank" || first.text == "bitWidth");
  if (test.text == "contains" && !isMeasure)
    return kinds;
  const Expr &tested = isMeasure ? getCore(first.args[0]) : first;
  bool isElement = getNativeName(tested) == "elementType";
  if (!isVariable(isElement ? tested.args[0] : tested, subject))
    return kinds;
  Kinds found = isMeasure ? getKindsOfMeasure(test, first.text) : whereCallHolds(test);
  return kinds & (isElement ? withElements(found) : found);
}

Kinds gen::getKinds(const Constraint &constraint) { return KindFinder().of(constraint); }

Kinds gen::getKindsOfNumber(const Codec &codec) {
  if (codec.type == Ty::Float)
    return {Kinds::Scalar, codec.width == 32 ? element::F32 : element::F64};
  if (codec.type != Ty::Int && codec.type != Ty::Bool)
    return {};
  if (codec.width == 0)
    return {Kinds::Scalar, element::Index};
  return {Kinds::Scalar, ofAnySign(1U << (llvm::find(kWidths, codec.width) - std::begin(kWidths)))};
}

Kinds gen::getKindsWhere(const Expr &test, const Variable &subject) {
  return KindFinder().where(test, subject);
}

Kinds gen::getKindsToCompute(const Expr &expr, const Variable &subject) {
  return KindFinder().toCompute(expr, subject);
}

bool gen::canShareType(const Constraint &a, const Constraint &b) {
  if (a.onlyType && b.onlyType && a.onlyType->text == b.onlyType->text)
    return a.onlyTypeText == b.onlyTypeText || a.onlyType->args.empty();
  return (!a.declared || !b.declared || a.declared == b.declared) &&
         !(getKinds(a) & getKinds(b)).isEmpty();
}
