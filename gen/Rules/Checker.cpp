#include "Rules/Checker.h"

#include "Model/Model.h"
#include "Rules/Parser.h"
#include "opsmith/Support/Spelling.h"

using namespace opsmith;
using namespace opsmith::gen;

Variable Scope::bind(StringRef name, Ty type) {
  unsigned hidden =
      llvm::count(reserved, name) +
      llvm::count_if(variables, [&](const Variable &other) { return other.name == name; });
  add({name.str(), type, Variable::Local, hidden});
  return variables.back();
}

const Variable *Scope::lookup(StringRef name) const {
  for (const Variable &variable : llvm::reverse(variables))
    if (variable.name == name)
      return &variable;
  return nullptr;
}

static std::optional<unsigned> getConversionCost(Ty from, Ty to) {
  if (from == to)
    return 0;
  if (from == Ty(Ty::Nothing, 1) && to.isList())
    return 1;
  if (from.depth != to.depth || from.depth > 1)
    return std::nullopt;
  if ((from.kind == Ty::Value && to.kind == Ty::Type) || (from == Ty::Int && to == Ty::Float))
    return 2;
  if (to.kind == Ty::Attr && llvm::is_contained({Ty::Type, Ty::Map, Ty::Expr}, from.kind))
    return 3;
  return std::nullopt;
}

bool gen::convert(Expr &expr, Ty wanted) {
  if (!getConversionCost(expr.type, wanted))
    return false;
  if (expr.type != wanted) {
    Expr converted{.kind = Expr::Convert, .offset = expr.offset, .type = wanted};
    converted.args.push_back(std::move(expr));
    expr = std::move(converted);
  }
  return true;
}

bool Checker::error(const Expr &expr, const Twine &message) const {
  return gen::error(*source, expr.offset, message);
}

std::string Checker::spell(const Expr &expr) const {
  return expr.begin == expr.end ? "this" : quoteCode(source->text.slice(expr.begin, expr.end));
}

bool Checker::reportUnknown(const Expr &expr, StringRef kind, std::vector<std::string> candidates) {
  SmallVector<StringRef> names(candidates.begin(), candidates.end());
  return error(expr, "unknown " + kind + " '" + expr.text + "'" + didYouMean(expr.text, names) +
                         (expr.text.find("::") != std::string::npos
                              ? "; a rule is not C++, and knows only the dialects that are included"
                              : ""));
}

bool Checker::checkName(Expr &expr) {
  if (const Variable *variable = scope.lookup(expr.text)) {
    expr.kind = Expr::Var;
    expr.variable = *variable;
    expr.type = variable->type;
    return true;
  }
  if (expr.text == "true" || expr.text == "false" || expr.text == "dynamic") {
    expr.kind = Expr::Literal;
    expr.type = expr.text == "dynamic" ? Ty::Int : Ty::Bool;
    return true;
  }
  if (const Expr *type = declarations.lookupType(expr.text)) {
    expr = {.kind = Expr::Convert,
            .offset = expr.offset,
            .args = {*type},
            .begin = expr.begin,
            .end = expr.end,
            .type = Ty::Type};
    return true;
  }
  auto [owner, member] = StringRef(expr.text).split('.');
  std::vector<std::string> candidates;
  if (const Enum *enumDef = declarations.lookupEnum(owner)) {
    for (const Enum::Case &known : enumDef->cases) {
      candidates.push_back((owner + "." + known.symbol).str());
      if (known.symbol == member) {
        expr.kind = Expr::Case;
        expr.text = known.symbol;
        expr.type = {Ty::Case, 0, enumDef};
        return true;
      }
    }
  } else if (!member.empty() && !scope.lookup(owner)) {
    expr.kind = Expr::Call;
    return checkCall(expr);
  }
  for (const Variable &variable : scope.getVariables())
    candidates.push_back(variable.name);
  return reportUnknown(expr, "name", candidates);
}

static Ty substitute(Ty type, Ty argument) {
  if (type.kind != Ty::Generic)
    return type;
  return {argument.kind, argument.depth + type.depth, argument.enumDef};
}

namespace {
struct Match {
  const Function *function;
  Ty typeArgument;
  unsigned cost;
};
} // namespace

/// Adds each way in which `function` can take `args`: T may be what any argument makes it.
static void addMatches(const Function &function, ArrayRef<Expr> args,
                       SmallVectorImpl<Match> &matches) {
  if (function.parameters.size() != args.size())
    return;
  SmallVector<Ty> typeArguments;
  for (auto [parameter, arg] : llvm::zip_equal(function.parameters, args))
    if (parameter.type.kind == Ty::Generic && arg.type.depth >= parameter.type.depth &&
        arg.type.kind != Ty::Nothing)
      typeArguments.emplace_back(arg.type.kind, arg.type.depth - parameter.type.depth,
                                 arg.type.enumDef);
  if (typeArguments.empty())
    typeArguments.emplace_back(Ty::Int);
  for (Ty typeArgument : typeArguments) {
    std::optional<unsigned> total = function.isGeneric() ? 1 : 0;
    for (auto [parameter, arg] : llvm::zip_equal(function.parameters, args)) {
      std::optional<unsigned> cost =
          getConversionCost(arg.type, substitute(parameter.type, typeArgument));
      total = total && cost ? std::optional(*total + (2 * *cost)) : std::nullopt;
    }
    if (total)
      matches.push_back({&function, typeArgument, *total});
  }
}

static std::string listTypes(ArrayRef<Variable> parameters) {
  return "(" +
         llvm::join(llvm::map_range(parameters, [](const Variable &p) { return p.type.str(); }),
                    ", ") +
         ")";
}

bool Checker::checkCall(Expr &expr) {
  for (Expr &arg : expr.args)
    if (!check(arg))
      return false;
  // Only the attribute itself can tell whether it is there, or what type a number has.
  if (expr.args.size() == 1 && expr.args[0].kind == Expr::Var &&
      expr.args[0].variable.role == Variable::Slot &&
      (expr.text == "present" ||
       (expr.text == "type" && (expr.args[0].type == Ty::Int || expr.args[0].type == Ty::Float ||
                                expr.args[0].type == Ty::Bool)))) {
    expr.args[0].variable.role = Variable::RawSlot;
    expr.args[0].type = expr.args[0].variable.type = Ty::Attr;
  }

  std::vector<const Function *> overloads = declarations.lookupFunctions(expr.text);
  if (overloads.empty())
    return reportUnknown(expr, "function", declarations.getCandidates(expr.text));
  SmallVector<Match> matches;
  for (const Function *overload : overloads)
    addMatches(*overload, expr.args, matches);
  if (matches.empty()) {
    auto wanted =
        llvm::map_range(overloads, [](const Function *f) { return listTypes(f->parameters); });
    auto given = llvm::map_range(
        expr.args, [&](const Expr &arg) { return spell(arg) + " (" + arg.type.str() + ")"; });
    return error(expr, "'" + expr.text + "' cannot take " +
                           (expr.args.empty() ? "nothing" : llvm::join(given, " and ")) +
                           "; it takes " + llvm::join(wanted, " or "));
  }
  Match best = *llvm::min_element(matches, [](Match a, Match b) { return a.cost < b.cost; });
  for (auto [parameter, arg] : llvm::zip_equal(best.function->parameters, expr.args))
    convert(arg, substitute(parameter.type, best.typeArgument));
  expr.function = best.function;
  expr.typeArgument = best.typeArgument;
  expr.type = substitute(best.function->result, best.typeArgument);
  return true;
}

bool Checker::checkComprehension(Expr &expr) {
  Checker inner = *this;
  for (Expr &clause : llvm::drop_begin(expr.args)) {
    Expr &subject = clause.args[0];
    if (clause.kind == Expr::If ? !inner.check(subject, Ty::Bool) : !inner.check(subject))
      return false;
    if (clause.kind == Expr::If)
      continue;
    if (!subject.type.isList())
      return error(subject, "expected a list after 'in', but " + spell(subject) + " is " +
                                subject.type.str());
    clause.variable = inner.scope.bind(clause.text, subject.type.element());
  }
  if (!inner.check(expr.args[0]))
    return false;
  expr.type = expr.args[0].type.list();
  return true;
}

/// Checks expressions and converts them all to the type of one of them.
bool Checker::unify(MutableArrayRef<Expr> exprs, Ty &common) {
  common = Ty::Nothing;
  for (Expr &expr : exprs) {
    if (!check(expr))
      return false;
    if (&expr == exprs.begin() || getConversionCost(common, expr.type))
      common = expr.type;
  }
  for (Expr &expr : exprs)
    if (!convert(expr, common))
      return error(expr, spell(expr) + " is " + expr.type.str() +
                             ", but it goes with something that is " + common.str());
  return true;
}

bool Checker::check(Expr &expr) {
  switch (expr.kind) {
  case Expr::Name:
    return checkName(expr);
  case Expr::Call:
    return checkCall(expr);
  case Expr::Comprehension:
    return checkComprehension(expr);
  case Expr::Words:
  case Expr::Text:
    expr.type = Ty::String;
    return llvm::all_of(expr.args, [&](Expr &piece) { return check(piece); });
  case Expr::And:
  case Expr::Or:
    expr.type = Ty::Bool;
    return check(expr.args[0], Ty::Bool) && check(expr.args[1], Ty::Bool);
  case Expr::Choice:
    return check(expr.args[0], Ty::Bool) &&
           unify(MutableArrayRef(expr.args).drop_front(), expr.type);
  case Expr::List:
    if (!unify(expr.args, expr.type))
      return false;
    expr.type = expr.type.list();
    return true;
  default:
    return true;
  }
}

bool Checker::check(Expr &expr, Ty wanted) {
  return check(expr) &&
         (convert(expr, wanted) || error(expr, "expected " + wanted.str() + ", but " + spell(expr) +
                                                   " is " + expr.type.str()));
}

std::optional<Expr> Checker::checkExpr(Cursor &cursor, std::optional<Ty> wanted) {
  source = &cursor.getSource();
  std::optional<Expr> expr = parseExpr(cursor);
  return expr && (wanted ? check(*expr, *wanted) : check(*expr)) ? expr : std::nullopt;
}

std::optional<Expr> Checker::checkExpr(const SourceText &text, std::optional<Ty> wanted) {
  // Syntax first: what follows a stray word is likelier to be the mistake than a type is.
  Cursor cursor(text);
  if (!parseExpr(cursor) ||
      (!cursor.atEnd() && !cursor.error("expected an operator or the end of the expression")))
    return std::nullopt;
  cursor.rewind(0);
  return checkExpr(cursor, wanted);
}

std::optional<Expr> Checker::checkMessage(const SourceText &text) {
  source = &text;
  Cursor cursor(text);
  std::optional<Expr> expr = parseMessage(cursor);
  return expr && check(*expr) ? expr : std::nullopt;
}
