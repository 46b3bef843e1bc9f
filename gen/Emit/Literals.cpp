/// Collects the constants that checks depend on, from which the verifier suite makes its mutants.

#include "Emit/Emitters.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::gen;

namespace {

class Literals {
public:
  void add(ArrayRef<Check> rules) {
    for (const Check &check : rules) {
      check.expr.walk([&](const Expr &expr) { add(expr); });
      add(check.body);
    }
  }

  void add(const Constraint *constraint) {
    for (; constraint && seen.insert(constraint).second; constraint = constraint->base)
      constraint->predicate.walk([&](const Expr &expr) { add(expr); });
  }

  std::vector<std::string> found;

private:
  static bool isNumber(const Expr &expr) {
    return expr.kind == Expr::Literal && !expr.text.empty() && llvm::isDigit(expr.text.front());
  }

  void addText(std::string text) {
    // The suite tries these two anyway.
    if (text != "0" && text != "1" && !llvm::is_contained(found, text))
      found.push_back(std::move(text));
  }

  void add(const Expr &expr) {
    if (isNumber(expr))
      addText(expr.text);
    else if (expr.kind == Expr::Case)
      addText(std::to_string(llvm::find_if(expr.type.enumDef->cases, [&](const Enum::Case &known) {
                               return known.symbol == expr.text;
                             })->value));
    else if (expr.kind == Expr::Words)
      addText("'" + expr.text + "'");
    else if (expr.kind == Expr::List && !expr.args.empty() && llvm::all_of(expr.args, isNumber))
      addText(
          ("[" + Twine(joinEach(expr.args, ", ", [](const Expr &arg) { return arg.text; })) + "]")
              .str());
    else if (expr.kind == Expr::Call && expr.text == "-" && expr.args.size() == 1 &&
             isNumber(expr.args[0]))
      addText("-" + expr.args[0].text);

    const Function *function = expr.function;
    if (!function || !seen.insert(function).second)
      return;
    if (function->kind == Function::Composed)
      function->body.walk([&](const Expr &inner) { add(inner); });
    else if (function->kind == Function::Meets)
      add(function->constraint);
    else if (function->kind == Function::IsOp)
      addText("'" + function->definition->irName + "'");
  }

  llvm::SmallPtrSet<const void *, 16> seen;
};

} // namespace

std::string gen::listLiterals(ArrayRef<Check> rules, const Definition *definition) {
  Literals literals;
  literals.add(rules);
  if (definition) {
    for (const Group &group : definition->groups)
      literals.add(group.constraint);
    for (const Slot &slot : definition->slots)
      literals.add(slot.constraint);
  }
  return llvm::join(literals.found, " ");
}
