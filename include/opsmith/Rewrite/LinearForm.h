/// An affine expression as a sum of multiples of terms, plus a constant.
///
///   (d0 + 2) * 4 - d0 + (d1 * 8 + d2) floordiv 4   =>   3 d0 + 2 d1 + 1 (d2 floordiv 4) + 8
///
/// A term is a dimension, a symbol, or a product, quotient or remainder that is not linear. Equal
/// sums have equal forms, which is how rewrites see that `(i + 4) - i` is 4.
#pragma once

#include "opsmith/IR/AffineMap.h"

namespace opsmith {

struct LinearForm {
  struct Term {
    AffineExpr expr;
    int64_t coefficient;
  };
  /// Dimensions and symbols come first, by position. No coefficient is 0.
  SmallVector<Term, 4> terms;
  int64_t constant = 0;

  /// Nothing if a coefficient overflows.
  static std::optional<LinearForm> get(AffineExpr expr);
  AffineExpr toExpr(Context &context) const;
  /// Whether every term is a dimension or a symbol.
  bool isLinear() const;
};

/// The expression rebuilt from its linear form.
AffineExpr simplify(AffineExpr expr);

} // namespace opsmith
