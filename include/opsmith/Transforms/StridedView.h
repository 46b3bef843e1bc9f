/// A memref as the indices that describe it, worked out from the ops that made it.
///
///   %t = memref.transpose %a (i, j) -> (j, i) : memref<4x8xf32> to ...
///
/// is `%a` with offset 0, sizes [8, 4] and strides [1, 8].
#pragma once

#include "opsmith/IR/Builder.h"
#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

/// Element (i, j, ...) is `base[offset + i * strides[0] + j * strides[1] ...]`.
struct StridedView {
  Value base;
  FoldResult offset;
  IndexList sizes;
  IndexList strides;

  /// The position in `base` of the element at `indices`.
  FoldResult locate(Builder &b, ArrayRef<FoldResult> indices) const;
  FoldResult locate(Builder &b, ValueRange indices) const;

  /// Takes the sizes and strides that `type`, which is strided and of this rank, knows.
  void refine(MemRefType type);
};

/// Whether `op` gives another offset, sizes and strides to the elements of its first operand: a
/// cast, slice, transpose or reshape of a memref, or a swizzle hint.
bool isStridedViewOp(Operation *op);
/// The result of such an op, given its first operand.
StridedView applyViewOp(Builder &b, Operation *op, const StridedView &source);

} // namespace opsmith
