#include "Rules/Analysis.h"

#include "Rules/Kinds.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Support/Strided.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MathExtras.h"

using namespace opsmith;
using namespace opsmith::gen;

// Bounds.

namespace {
struct Bounds {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;
};
} // namespace

/// Narrows the bounds on `subject` or its size by the comparisons with numbers that `test` needs.
static void narrow(const Expr &test, const Variable &subject, Bounds &bounds) {
  if (test.kind == Expr::And) {
    narrow(test.args[0], subject, bounds);
    narrow(test.args[1], subject, bounds);
  }
  int64_t number = 0;
  if (test.args.size() != 2 || test.args[1].kind != Expr::Literal ||
      StringRef(test.args[1].text).getAsInteger(10, number))
    return;
  bool isSize = getNativeName(test.args[0]) == "size" || getNativeName(test.args[0]) == "length";
  if (!isVariable(isSize ? test.args[0].args[0] : test.args[0], subject))
    return;
  StringRef relation = getNativeName(test);
  if (isSize)
    bounds.low = std::max<int64_t>(bounds.low, 0);
  if (relation == "==" || relation.starts_with(">"))
    bounds.low = std::max(bounds.low, relation == ">" ? addSizes(number, 1) : number);
  if (relation == "==" || relation.starts_with("<"))
    bounds.high = std::min(bounds.high, relation == "<" ? number - 1 : number);
}

bool gen::canBeMet(const Slot &slot, ArrayRef<const Expr *> conditions, const Variable &subject) {
  Bounds bounds;
  // Rules read a signless number as a signed one.
  if (unsigned width = slot.codec.width; slot.codec.type == Ty::Int && width > 1 && width < 64)
    bounds = slot.codec.isUnsigned() ? Bounds{0, static_cast<int64_t>(llvm::maxUIntN(width))}
                                     : Bounds{llvm::minIntN(width), llvm::maxIntN(width)};
  for (const Constraint *link = slot.constraint; link; link = link->base)
    narrow(link->predicate, {"self"}, bounds);
  for (const Expr *condition : conditions)
    narrow(*condition, subject, bounds);
  return bounds.low <= bounds.high;
}

// Constants.

namespace {

/// A number, a truth value, a list, or a string as the list of its bytes.
struct Constant {
  int64_t number = 0;
  std::vector<Constant> elements;
  std::optional<double> real;
  bool operator==(const Constant &) const = default;
};

/// Evaluates as much of the language as constraints on numbers and lists use. Anything else is
/// unknown.
class Evaluator {
public:
  explicit Evaluator(unsigned &steps) : steps(steps) {}
  std::optional<Constant> evaluate(const Expr &expr);
  llvm::StringMap<Constant> variables;

private:
  std::optional<Constant> call(const Expr &expr, ArrayRef<Constant> args);
  bool collect(const Expr &comprehension, size_t clause, Constant &list);

  /// Counts the calls so far: a mistaken function may call itself.
  unsigned &steps;
};

} // namespace

static Constant truth(bool value) { return {value ? 1 : 0}; }

static std::optional<Constant> callOnNumbers(StringRef name, int64_t a, int64_t b) {
  if (name == "<" || name == ">=")
    return truth((a < b) == (name == "<"));
  if (name == ">" || name == "<=")
    return truth((a > b) == (name == ">"));
  if (name == "add" || name == "multiply")
    return Constant{name == "add" ? addSizes(a, b) : multiplySizes(a, b)};
  if (name == "divide" && b > 0 && !isDynamic(a))
    return Constant{floorDiv(a, b)};
  if (name == "!" || name == "isPowerOfTwo")
    return truth(name == "!" ? a == 0 : a > 0 && llvm::isPowerOf2_64(a));
  return std::nullopt;
}

std::optional<Constant> Evaluator::call(const Expr &expr, ArrayRef<Constant> args) {
  if (expr.function->kind == Function::Composed) {
    constexpr unsigned kMaxCalls = 1000;
    if (++steps > kMaxCalls)
      return std::nullopt;
    Evaluator inner(steps);
    for (auto [parameter, arg] : llvm::zip_equal(expr.function->parameters, args))
      inner.variables[parameter.name] = arg;
    return inner.evaluate(expr.function->body);
  }
  if (args.empty())
    return std::nullopt;
  StringRef name = getNativeName(expr);
  const std::vector<Constant> &list = args[0].elements;
  auto numbers = llvm::to_vector(
      llvm::map_range(list, [](const Constant &element) { return element.number; }));
  if (name == "==" || name == "!=")
    return truth((args[0] == args[1]) == (name == "=="));
  if (args[0].real && args.size() == 2)
    return name.starts_with("<") || name.starts_with(">")
               ? callOnNumbers(name, *args[0].real > args[1].real ? 1 : 0,
                               *args[0].real < args[1].real ? 1 : 0)
               : std::nullopt;
  if (name == "size" || name == "length")
    return Constant{std::ssize(list)};
  if (name == "at" && args[1].number >= 0 && args[1].number < std::ssize(list))
    return list[args[1].number];
  if (name == "indexOf")
    return Constant{llvm::is_contained(list, args[1]) ? llvm::find(list, args[1]) - list.begin()
                                                      : -1};
  if (name == "all" || name == "any")
    return truth(name == "all" ? !llvm::is_contained(numbers, 0) : llvm::is_contained(numbers, 1));
  if (name == "isPermutation")
    return truth(Permutation::isValid(numbers));
  constexpr int64_t kMaxRange = 64;
  if (name == "range" && args[0].number >= 0 && args[0].number <= kMaxRange) {
    Constant range;
    for (int64_t i = 0; i < args[0].number; ++i)
      range.elements.push_back({i});
    return range;
  }
  return callOnNumbers(name, args.front().number, args.back().number);
}

bool Evaluator::collect(const Expr &comprehension, size_t clause, Constant &list) {
  bool isInnermost = clause == comprehension.args.size();
  std::optional<Constant> value =
      evaluate(isInnermost ? comprehension.args[0] : comprehension.args[clause].args[0]);
  if (!value)
    return false;
  if (isInnermost)
    return list.elements.push_back(*value), true;
  if (comprehension.args[clause].kind == Expr::If)
    return value->number == 0 || collect(comprehension, clause + 1, list);
  return llvm::all_of(value->elements, [&](const Constant &element) {
    Evaluator inner = *this;
    inner.variables[comprehension.args[clause].variable.name] = element;
    return inner.collect(comprehension, clause + 1, list);
  });
}

std::optional<Constant> Evaluator::evaluate(const Expr &expr) {
  Constant result;
  switch (expr.kind) {
  case Expr::Literal:
    if (expr.type == Ty::Bool)
      return truth(expr.isTrue());
    if (double real = 0; expr.type == Ty::Float && !StringRef(expr.text).getAsDouble(real))
      return Constant{.real = real};
    return StringRef(expr.text).getAsInteger(10, result.number) ? std::nullopt
                                                                : std::optional(result);
  case Expr::Text:
    for (const Expr &piece : expr.args) {
      if (piece.kind != Expr::Words)
        return std::nullopt;
      for (char byte : piece.text)
        result.elements.push_back({byte});
    }
    return result;
  case Expr::Var:
    return variables.contains(expr.variable.name) ? std::optional(variables[expr.variable.name])
                                                  : std::nullopt;
  case Expr::And:
  case Expr::Or:
  case Expr::Choice: {
    std::optional<Constant> first = evaluate(expr.args[0]);
    if (first && expr.kind == Expr::Choice)
      return evaluate(expr.args[first->number != 0 ? 1 : 2]);
    return !first || (first->number != 0) == (expr.kind == Expr::Or) ? first
                                                                     : evaluate(expr.args[1]);
  }
  case Expr::Comprehension:
    return collect(expr, 1, result) ? std::optional(result) : std::nullopt;
  case Expr::Case:
    for (const Enum::Case &known : expr.type.enumDef->cases)
      result.number = known.symbol == expr.text ? known.value : result.number;
    return result;
  case Expr::Convert:
    if (std::optional<Constant> whole = evaluate(expr.args[0]); whole && expr.type == Ty::Float)
      return Constant{.real = static_cast<double>(whole->number)};
    return expr.args[0].type.kind == Ty::Nothing ? std::optional(result) : std::nullopt;
  case Expr::List:
  case Expr::Call:
    for (const Expr &arg : expr.args) {
      std::optional<Constant> value = evaluate(arg);
      if (!value)
        return std::nullopt;
      result.elements.push_back(*value);
    }
    return expr.kind == Expr::List ? result : call(expr, result.elements);
  default:
    return std::nullopt;
  }
}

const Constraint *gen::findBroken(const Slot &slot) {
  unsigned steps = 0;
  Evaluator evaluator(steps);
  std::optional<Constant> self = evaluator.evaluate(*slot.defaultValue);
  if (!self)
    return nullptr;
  evaluator.variables["self"] = *self;
  // The links that have a base see the plain value; the last sees the attribute.
  const Constraint *link = slot.constraint;
  for (; link->base; link = link->base)
    if (evaluator.evaluate(link->predicate) == truth(false))
      return link;
  auto fits = [&codec = slot.codec](const Constant &constant) {
    return codec.width == 0 ||
           (!codec.isUnsigned() && llvm::isIntN(codec.width, constant.number)) ||
           (codec.make != "makeSigned" && constant.number >= 0 &&
            llvm::isUIntN(codec.width, constant.number));
  };
  return slot.codec.type.kind != Ty::Int || (fits(*self) && llvm::all_of(self->elements, fits))
             ? nullptr
             : link;
}

bool gen::isFalseOfDefault(const Expr &condition, const Slot &slot, const Variable &subject) {
  bool readsIt = false;
  bool readsOthers = false;
  condition.walk([&](const Expr &expr) {
    if (expr.kind == Expr::Var && expr.variable.name == subject.name)
      (expr.variable == subject ? readsIt : readsOthers) = true;
  });
  unsigned steps = 0;
  Evaluator evaluator(steps);
  std::optional<Constant> value = evaluator.evaluate(*slot.defaultValue);
  if (!value || !readsIt || readsOthers)
    return false;
  evaluator.variables[subject.name] = *value;
  return evaluator.evaluate(condition) == truth(false);
}
