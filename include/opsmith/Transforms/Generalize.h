/// Spelling a structured op as a `linalg.generic`, and reordering its loops.
///
///   linalg.transpose ins(%a) outs(%b) permutation = [1, 0]
///
/// becomes
///
///   linalg.generic {indexing_maps = [(i, j) -> (j, i), (i, j) -> (i, j)], ...} ins(%a) outs(%b)
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// Returns the generic, which keeps the op's extra attributes. A generic is returned as it is.
OrRefusal<Operation *> generalize(Rewriter &rewriter, Operation *op);

/// Replaces a structured op with a generic that has the same loops and body, on `operands` (inputs,
/// then inits) indexed by `maps`. The results keep their types.
Operation *replaceWithGeneric(Rewriter &rewriter, Operation *op, ValueRange operands,
                              ArrayRef<AffineMap> maps);

/// Makes loop `i` the one that was loop `order[i]`, generalizing the op first. Returns the generic.
OrRefusal<Operation *> interchange(Rewriter &rewriter, Operation *op, ArrayRef<int64_t> order);

} // namespace opsmith
