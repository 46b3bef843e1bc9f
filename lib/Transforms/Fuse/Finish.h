/// What is done to an elementwise op on tensors once nothing more fuses into it, so that its kernel
/// can be coalesced and needs no temporary.
#pragma once

#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// Erases what was computed for `tensor`, now that only its sizes may be read.
void retire(Rewriter &rewriter, Value tensor);

/// `f(expand_shape(x))  =>  expand_shape(f(x))`, so that `f` can join the kernel that computes `x`.
/// `op` is elementwise with one result, and `input` is the index of the expanded operand. Returns
/// the new op, or null if another operand cannot be collapsed in the same way.
linalg::StructuredOp moveAboveExpansion(Rewriter &rewriter, linalg::StructuredOp op, size_t input);

/// Each init's map is a permutation, and the body has no effects.
void finishElementwise(Rewriter &rewriter, linalg::StructuredOp op);

} // namespace opsmith
