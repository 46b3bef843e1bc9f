/// An editable description of a structured op, from which a `linalg.generic` is built.
#pragma once

#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

struct GenericPlan {
  struct Operand {
    Value value;
    AffineMap map;
    /// The argument of the old body that the operand's element replaces; null if it has no uses.
    /// An element of a narrower float type is extended to the argument's type.
    Value argument;
  };

  explicit GenericPlan(linalg::StructuredOp op);

  auto getOperands() { return llvm::concat<Operand>(inputs, inits); }
  /// Whether each loop is the whole index of some operand dimension, which gives its trip count.
  bool hasLoopSizes();
  /// Builds the generic before `op`, with a copy of the live part of its body.
  linalg::StructuredOp build(Rewriter &rewriter);
  /// Builds the generic, replaces `op` with it and erases the producers that become unused.
  linalg::StructuredOp replace(Rewriter &rewriter);

  linalg::StructuredOp op;
  SmallVector<Operand, 4> inputs, inits;
  /// For each init, the value of the old body to yield.
  SmallVector<Value, 2> yielded;
  SmallVector<linalg::IteratorType> iteratorTypes;
  /// For each old loop, a new loop or the constant 0.
  SmallVector<AffineExpr, 6> loops;
  /// Ops of the old body, with no results, that are not copied.
  SmallVector<Operation *, 2> skippedOps;
};

/// Replaces the results of `op` with `values`, and erases the producers that become unused.
void replaceAndPrune(Rewriter &rewriter, Operation *op, ValueRange values, Operation *successor);

/// Whether `op` reduces two inputs into one init, as contractions and convolutions do.
bool isBinaryReduction(linalg::StructuredOp op);
/// The value that `op` yields, if it sets each element of its one result once without reading the
/// init, and has no effects unless `allowEffects`. Otherwise null.
Value getElementwiseValue(Operation *op, bool allowEffects = false);
/// Whether `value` is computed in `body` from one of `sources`, or is one.
bool dependsOn(Value value, Block *body, ValueRange sources);
bool usesLoop(AffineMap map, unsigned loop);

} // namespace opsmith
