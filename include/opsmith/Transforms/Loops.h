/// Spelling structured ops and `scf.forall` loops as `scf.for` loops of loads and stores.
///
///   linalg.matvec ins(%a, %x) outs(%y)
///
/// becomes, with the accumulator in a register,
///
///   scf.for %m ... {
///     %start = memref.load %y[%m]
///     %sum = scf.for %k ... iter_args(%partial = %start) { ... }
///     memref.store %sum, %y[%m]
///   }
///
/// Structured ops here work on memrefs, and are seen only through the `StructuredOp` interface.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// On an `scf.for`: how many iterations the CUDA compiler should unroll.
inline constexpr llvm::StringLiteral kUnrollAttr = "unroll";

/// Builds a loop and moves `b` into it. Returns the induction variable.
Value enterLoop(Builder &b, FoldResult lowerBound, FoldResult upperBound, FoldResult step);
/// Builds an `scf.if` and moves `b` into it.
void enterIf(Builder &b, Value condition);
Value isBelow(Builder &b, FoldResult index, FoldResult limit);

/// Whether `op` is a structured op on memrefs, or a `memref.copy` of ranked ones.
bool isLoopNest(Operation *op);
/// Replaces such a `memref.copy` with `linalg.copy`, and returns any other op as it is.
Operation *makeStructured(Rewriter &rewriter, Operation *op);

/// The loops of a structured op whose iterations may run at once.
SmallVector<unsigned, 6> getIndependentLoops(Operation *op);
/// How many elements apart neighbouring iterations of `loop` touch an operand: 0 if it does not
/// depend on the loop, and `INT64_MAX` if that is not known.
int64_t getLoopStride(Operation *op, unsigned operand, unsigned loop);

/// Builds the iterations of a structured op at `indices`, which has an entry for each loop. Loops
/// with a null entry run over their `ranges`; the others are independent.
void buildIterations(Builder b, Operation *op, ArrayRef<FoldResult> ranges, IndexList indices);

/// The bounds and step of each loop of an `scf.forall`.
struct ForallBounds {
  explicit ForallBounds(Operation *forall);
  IndexList lower, upper, steps;
};
/// How often each loop of an `scf.forall` runs.
IndexList getTripCounts(Builder &b, Operation *forall);
/// Replaces an `scf.forall` that has no results with its body, put where `b` builds, for the
/// iteration that has these numbers.
void inlineIteration(Rewriter &rewriter, Operation *forall, Builder b,
                     ArrayRef<FoldResult> numbers);

/// Replaces an op that `isLoopNest`, or an `scf.forall` with no results, with `scf.for` loops.
void lowerToLoops(Rewriter &rewriter, Operation *op);

} // namespace opsmith
