/// Building and merging `tensor.expand_shape` and `tensor.collapse_shape` ops.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// How many views a rewrite looks through, which keeps long chains from taking quadratic time.
inline constexpr unsigned kMaxViewDepth = 16;

/// In these, `op` may be null. A view is a reshape, a slice or a cast of operand 0.
bool isReshape(Operation *op);
bool isTensorView(Operation *op);

/// As `getSize`, but also looks through a collapse of dimensions of size 1. A `tensor.dim` of such
/// a collapse would keep its source from being fused or erased.
FoldResult buildSize(Builder &b, Value tensor, unsigned dim);

/// A `tensor.empty` with the sizes of `tensor`.
Value buildEmptyLike(Builder &b, Value tensor, Type elementType);

/// Returns `tensor` with another shape, as one reshape of the earliest tensor in its chain of
/// reshapes that allows it. An empty or filled tensor is built anew. Returns null unless one shape
/// groups the dimensions of the other, and each dynamic size is grouped only with sizes of 1.
Value buildReshape(Builder &b, Value tensor, ArrayRef<int64_t> shape);

/// Replaces a reshape with what `buildReshape` gives, if that is simpler. Other ops stay.
void mergeReshapes(Rewriter &rewriter, Operation *op);

} // namespace opsmith
