/// Folding a transpose of tensors into the indexing map of the structured op that reads it.
///
///   %t = linalg.transpose ins(%a) outs(%empty) permutation = [1, 0]
///   linalg.matmul ins(%t, %b) outs(%c)
///
/// becomes
///
///   linalg.matmul indexing_maps = [(m, n, k) -> (k, m), ...] ins(%a, %b) outs(%c)
///
/// Any structured op that only permutes its input counts as a transpose, and slices may lie between
/// the two. A reader whose maps are fixed becomes a `linalg.generic`.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"

namespace opsmith {

/// The permutation, as `linalg.transpose` would spell it, if `op` is a structured op that does
/// nothing but move its one input's elements into its one init. A copy gives the identity.
std::optional<Permutation> matchTranspose(Operation *op);

/// Folds the transposes that feed the inputs of `op`, one for each input, and erases those that are
/// left unused. Transposes with extra attributes stay, since those are instructions for later
/// steps. Returns `op`, or the generic that replaced it.
Operation *foldInputTransposes(Rewriter &rewriter, Operation *op);

/// The same for every structured op inside `root`. Readers go first, so of a transpose and its
/// inverse, as hoisting leaves them, the first stays.
void foldTransposes(Rewriter &rewriter, Operation *root);

} // namespace opsmith
