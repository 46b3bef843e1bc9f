/// Reads index values as affine expressions, and builds the op that computes an expression.
///
///   %a = affine.apply (d0) -> (d0 + 4) (%i)
///
///   composer.getExpr(a) - composer.getExpr(i)      // (s0 + 4) - s0
///   composer.create(b, ApplyOp::info, that)        // the constant 4, and no op
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Builder.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith::affine {

class Composer {
public:
  explicit Composer(Context &context) : context(context) {}

  /// A constant, the expression of an `affine.apply`, or else a symbol that stands for the value.
  AffineExpr getExpr(FoldResult index);
  SmallVector<AffineExpr, 6> getExprs(ArrayRef<FoldResult> indices);
  /// The results of an `affine.apply`, `affine.min` or `affine.max`.
  SmallVector<AffineExpr, 4> getResults(Operation *op);
  /// The value that one of this composer's symbols stands for.
  Value getValue(AffineExpr symbol) const { return values[symbol.getNumber()]; }

  /// The simplest form of the op `kind`, one of those three, over `exprs`.
  struct Form {
    /// Set if no op is needed.
    FoldResult folded;
    const OpInfo *kind = nullptr;
    AffineMap map;
    SmallVector<Value, 4> operands;

    FoldResult create(Builder &b) const;
  };
  Form getForm(const OpInfo &kind, ArrayRef<AffineExpr> exprs);

private:
  SmallVector<AffineExpr, 4> getCandidates(const OpInfo &kind, ArrayRef<AffineExpr> exprs);

  Context &context;
  SmallVector<Value, 8> values;
  llvm::SmallDenseMap<Value, AffineExpr, 8> known;
  unsigned depth = 0;
};

} // namespace opsmith::affine
