#include "opsmith/Rewrite/LinearForm.h"

#include "opsmith/Support/Strided.h"

namespace opsmith {

/// An order that depends only on the expressions' shapes.
static bool comesBefore(AffineExpr lhs, AffineExpr rhs) {
  if (lhs.isBinary() != rhs.isBinary())
    return rhs.isBinary();
  if (lhs.getAffineKind() != rhs.getAffineKind())
    return lhs.getAffineKind() < rhs.getAffineKind();
  if (!lhs.isBinary())
    return lhs.getNumber() < rhs.getNumber();
  return lhs.getLhs() != rhs.getLhs() ? comesBefore(lhs.getLhs(), rhs.getLhs())
                                      : comesBefore(lhs.getRhs(), rhs.getRhs());
}

// Sizes become `kDynamic` when they overflow, so each of these returns false then.

static bool addTerm(LinearForm &form, AffineExpr expr, int64_t scale) {
  if (std::optional<int64_t> number = expr.asConstant()) {
    form.constant = addSizes(form.constant, multiplySizes(*number, scale));
    return !isDynamic(form.constant);
  }
  auto *term = llvm::partition_point(
      form.terms, [&](const LinearForm::Term &other) { return comesBefore(other.expr, expr); });
  if (term == form.terms.end() || term->expr != expr)
    term = form.terms.insert(term, {expr, 0});
  int64_t coefficient = term->coefficient = addSizes(term->coefficient, scale);
  if (coefficient == 0)
    form.terms.erase(term);
  return !isDynamic(coefficient);
}

static bool add(LinearForm &form, AffineExpr expr, int64_t scale);

/// (q * c + r) div c  =>  q + r div c;  (q * c + r) mod c  =>  r mod c
static bool addDivision(LinearForm &form, AffineExpr expr, int64_t divisor, int64_t scale) {
  std::optional<LinearForm> dividend = LinearForm::get(expr.getLhs());
  if (!dividend)
    return false;
  Context &context = expr.getContext();
  bool keepsQuotient = expr.getAffineKind() != AffineKind::Mod;
  auto takeMultiple = [&](AffineExpr term, int64_t coefficient) {
    return !keepsQuotient || addTerm(form, term, multiplySizes(coefficient / divisor, scale));
  };
  LinearForm rest;
  for (auto [term, coefficient] : dividend->terms) {
    if (coefficient % divisor != 0)
      rest.terms.push_back({term, coefficient});
    else if (!takeMultiple(term, coefficient))
      return false;
  }
  if (dividend->constant % divisor != 0)
    rest.constant = dividend->constant;
  else if (!takeMultiple(AffineExpr::constant(context, 1), dividend->constant))
    return false;
  return addTerm(form,
                 AffineExpr::binary(expr.getAffineKind(), rest.toExpr(context),
                                    AffineExpr::constant(context, divisor)),
                 scale);
}

static bool add(LinearForm &form, AffineExpr expr, int64_t scale) {
  if (!expr.isBinary())
    return addTerm(form, expr, scale);
  AffineKind kind = expr.getAffineKind();
  if (kind == AffineKind::Add)
    return add(form, expr.getLhs(), scale) && add(form, expr.getRhs(), scale);

  AffineExpr rhs = simplify(expr.getRhs());
  std::optional<int64_t> number = rhs.asConstant();
  if (number && kind == AffineKind::Mul)
    return add(form, expr.getLhs(), multiplySizes(scale, *number));
  if (number > 0)
    return addDivision(form, expr, *number, scale);
  AffineExpr lhs = simplify(expr.getLhs());
  if (lhs.asConstant() && kind == AffineKind::Mul)
    return add(form, rhs, multiplySizes(scale, lhs.getNumber()));
  bool isSame = lhs == expr.getLhs() && rhs == expr.getRhs();
  return addTerm(form, isSame ? expr : AffineExpr::binary(kind, lhs, rhs), scale);
}

std::optional<LinearForm> LinearForm::get(AffineExpr expr) {
  LinearForm form;
  if (!add(form, expr, 1))
    return std::nullopt;
  return form;
}

AffineExpr LinearForm::toExpr(Context &context) const {
  AffineExpr sum;
  for (auto [expr, coefficient] : terms) {
    AffineExpr product = coefficient == 1 ? expr : expr * coefficient;
    sum = sum ? sum + product : product;
  }
  if (!sum)
    return AffineExpr::constant(context, constant);
  return constant == 0 ? sum : sum + constant;
}

bool LinearForm::isLinear() const {
  return llvm::none_of(terms, [](const Term &term) { return term.expr.isBinary(); });
}

/// Whether `toExpr` would build `expr` again, which takes less time to see than to do.
static bool spells(AffineExpr expr, const LinearForm &form) {
  auto isTerm = [](AffineExpr part, LinearForm::Term term) {
    return term.coefficient == 1
               ? part == term.expr
               : part.getAffineKind() == AffineKind::Mul && part.getLhs() == term.expr &&
                     part.getRhs().asConstant() == term.coefficient;
  };
  if (form.terms.empty())
    return false;
  if (form.constant != 0) {
    if (expr.getAffineKind() != AffineKind::Add || expr.getRhs().asConstant() != form.constant)
      return false;
    expr = expr.getLhs();
  }
  for (LinearForm::Term term : llvm::reverse(llvm::drop_begin(form.terms))) {
    if (expr.getAffineKind() != AffineKind::Add || !isTerm(expr.getRhs(), term))
      return false;
    expr = expr.getLhs();
  }
  return isTerm(expr, form.terms.front());
}

AffineExpr simplify(AffineExpr expr) {
  if (!expr.isBinary())
    return expr;
  std::optional<LinearForm> form = LinearForm::get(expr);
  return form && !spells(expr, *form) ? form->toExpr(expr.getContext()) : expr;
}

} // namespace opsmith
