/// Affine expressions, maps and integer sets.
#include "PrinterImpl.h"

using namespace opsmith;

/// The most negative number has no literal, as its magnitude does not fit.
constexpr int64_t kUnspellable = INT64_MIN;

static void printOperand(Output &out, AffineExpr expr) {
  if (!expr.isBinary())
    return printAffineExpr(out, expr);
  out << '(';
  printAffineExpr(out, expr);
  out << ')';
}

/// The magnitude of a negative constant; 0 for any other expression.
static int64_t getNegatedConstant(AffineExpr expr) {
  int64_t value = expr.asConstant().value_or(0);
  return value < 0 && value != kUnspellable ? -value : 0;
}

static void printSum(Output &out, AffineExpr lhs, AffineExpr rhs) {
  printAffineExpr(out, lhs);
  if (int64_t subtrahend = getNegatedConstant(rhs)) {
    out << " - " << subtrahend;
    return;
  }
  int64_t factor = rhs.getAffineKind() == AffineKind::Mul ? getNegatedConstant(rhs.getRhs()) : 0;
  out << (factor == 0 ? " + " : " - ");
  if (factor == 0)
    return printAffineExpr(out, rhs);
  if (factor == 1 && rhs.getLhs().getAffineKind() != AffineKind::Add)
    return printAffineExpr(out, rhs.getLhs());
  printOperand(out, rhs.getLhs());
  if (factor != 1)
    out << " * " << factor;
}

void opsmith::printAffineExpr(Output &out, AffineExpr expr) {
  auto printProduct = [&](StringRef spelling) {
    printOperand(out, expr.getLhs());
    printOperand(out << spelling, expr.getRhs());
  };
  switch (expr.getAffineKind()) {
  case AffineKind::Add:
    return printSum(out, expr.getLhs(), expr.getRhs());
  case AffineKind::Mul:
    if (expr.getRhs().asConstant() == -1)
      return printOperand(out << '-', expr.getLhs());
    return printProduct(" * ");
  case AffineKind::Mod:
    return printProduct(" mod ");
  case AffineKind::FloorDiv:
    return printProduct(" floordiv ");
  case AffineKind::CeilDiv:
    return printProduct(" ceildiv ");
  case AffineKind::Constant:
    if (expr.getNumber() == kUnspellable)
      out << '(' << kUnspellable + 1 << " - 1)";
    else
      out << expr.getNumber();
    return;
  case AffineKind::Dim:
    out << 'd' << expr.getNumber();
    return;
  case AffineKind::Symbol:
    out << 's' << expr.getNumber();
    return;
  }
}

static void printInputs(Output &out, AffineMap map) {
  auto printNames = [&](char open, char prefix, unsigned count, char close) {
    out << open;
    for (unsigned i = 0; i < count; ++i)
      out << (i == 0 ? "" : ", ") << prefix << i;
    out << close;
  };
  printNames('(', 'd', map.getNumDims(), ')');
  if (map.getNumSymbols() != 0)
    printNames('[', 's', map.getNumSymbols(), ']');
}

void opsmith::printAffineMap(Output &out, AffineMap map) {
  printInputs(out, map);
  out << " -> (";
  out.list(map.getResults(), [&](AffineExpr result) { printAffineExpr(out, result); });
  out << ')';
}

void opsmith::printIntegerSet(Output &out, IntegerSet set) {
  printInputs(out, set.getConstraints());
  out << " : (";
  unsigned position = 0;
  out.list(set.getConstraints().getResults(), [&](AffineExpr constraint) {
    printAffineExpr(out, constraint);
    out << (set.isEquality(position++) ? " == 0" : " >= 0");
  });
  out << ')';
}
