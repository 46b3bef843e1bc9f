/// Rewrites on tensors that convert equivalent front-end IR patterns to one canonical form.
///
///   %w = linalg.generic ins(%x : tensor<8x64xf16>) { arith.extf }
///   %s = linalg.generic {(i, j) -> (i, j), (i, j) -> (i, 0)} ins(%w) outs(%init : tensor<8x1xf32>)
///
/// becomes
///
///   %t = linalg.generic {(i, j) -> (i, j), (i, j) -> (i)} ins(%x) outs(...) { arith.extf; ... }
///   %s = tensor.expand_shape %t
///
/// Each rewrite takes a structured op that `isNormalizable`, and returns that op or the one that
/// replaces it. None changes a result, but for the sign of a zero that is an extremum.
#pragma once

#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// Whether `op` is a structured op on tensors and scalars that no schedule has annotated.
bool isNormalizable(Operation *op);

/// Removes each unused result that no other result depends on, with its init and its computation.
linalg::StructuredOp removeUnusedResults(Rewriter &rewriter, linalg::StructuredOp op);

/// Spells each maximum or minimum that a reduction computes with `arith.select` as one op, if that
/// treats NaN in the same way. Threads can then share the reduction.
linalg::StructuredOp replaceSelections(Rewriter &rewriter, linalg::StructuredOp op);

/// Replaces an argmax or argmin that has many terms and few results with two reductions that
/// threads can share, and an elementwise op. Returns that last op.
linalg::StructuredOp splitArgmax(Rewriter &rewriter, linalg::StructuredOp op);

/// Moves the assertions of a contraction, if each depends on at most one input, to elementwise ops.
linalg::StructuredOp separateAssertions(Rewriter &rewriter, linalg::StructuredOp op);

/// Reads the narrow source of each input that is an `arith.extf` of a tensor, or a view of one, and
/// extends its elements in the body.
linalg::StructuredOp sinkExtensions(Rewriter &rewriter, linalg::StructuredOp op);

/// Reads the scalar of each input that is a fill, or a view of one.
linalg::StructuredOp foldFills(Rewriter &rewriter, linalg::StructuredOp op);

/// Reads the source of each input that is a fill, broadcast, copy or transpose, however many
/// readers it has. A contraction keeps the inputs that it needs to stay one.
linalg::StructuredOp foldBroadcasts(Rewriter &rewriter, linalg::StructuredOp op);

/// Collapses the operand dimensions of size 1 that a constant indexes.
linalg::StructuredOp dropUnitDimensions(Rewriter &rewriter, linalg::StructuredOp op);

/// Removes the loops with one iteration, and the dimensions that they index. A contraction keeps a
/// row loop and a column loop.
linalg::StructuredOp dropUnitLoops(Rewriter &rewriter, linalg::StructuredOp op);

/// Applies all of these in each function in `root`, turns splat constants into fills, merges chains
/// of reshapes, and moves reshapes below the elementwise ops that follow a reduction. In an
/// `scf.forall` or a launch, it only removes unused results, replaces selections and folds fills.
void normalizeTensorOps(Rewriter &rewriter, Operation *root);

} // namespace opsmith
