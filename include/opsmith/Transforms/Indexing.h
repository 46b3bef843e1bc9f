/// Index arithmetic that folds as it builds, and the sizes and slices of tensors and memrefs.
///
///   FoldResult rest = subIndex(b, getSize(b, tensor, 0), iv);   // affine.apply (-d0 + 130)
///   FoldResult size = minIndex(b, rest, getIndex(context, 64)); // affine.min (-d0 + 130, 64)
///   getUpperBound(size)                                         // 64
///
/// Results are constants or existing values where they can be. Otherwise they are one affine op,
/// composed with the `affine.apply` ops that feed it, which may leave those unused.
#pragma once

#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

/// In these, dimension `i` and symbol `i` both stand for `operands[i]`.
FoldResult makeApply(Builder &b, AffineExpr expr, ArrayRef<FoldResult> operands);
FoldResult makeMin(Builder &b, ArrayRef<AffineExpr> exprs, ArrayRef<FoldResult> operands);
FoldResult makeMax(Builder &b, ArrayRef<AffineExpr> exprs, ArrayRef<FoldResult> operands);

FoldResult addIndex(Builder &b, FoldResult lhs, FoldResult rhs);
FoldResult subIndex(Builder &b, FoldResult lhs, FoldResult rhs);
FoldResult mulIndex(Builder &b, FoldResult lhs, FoldResult rhs);
/// `rhs` is positive.
FoldResult floorDivIndex(Builder &b, FoldResult lhs, FoldResult rhs);
FoldResult ceilDivIndex(Builder &b, FoldResult lhs, FoldResult rhs);
FoldResult minIndex(Builder &b, FoldResult lhs, FoldResult rhs);
FoldResult maxIndex(Builder &b, FoldResult lhs, FoldResult rhs);

/// The size of a dimension of a ranked tensor or memref. It looks through slices, pads, casts,
/// allocations, destination-style results and loop-carried values before it builds a `dim` op.
FoldResult getSize(Builder &b, Value shaped, unsigned dim);
IndexList getSizes(Builder &b, Value shaped);

/// A constant that the index never exceeds, or is never below; nothing if none is found. They look
/// through affine ops, integer arithmetic, induction variables and sizes.
std::optional<int64_t> getUpperBound(FoldResult index);
std::optional<int64_t> getLowerBound(FoldResult index);
/// The same for an expression of indices, as in `makeApply`. This sees that `(i + 4) - i` is 4.
std::optional<int64_t> getUpperBound(AffineExpr expr, ArrayRef<FoldResult> operands);
/// The same for the size of a dimension, building nothing.
std::optional<int64_t> getSizeUpperBound(Value shaped, unsigned dim);

/// A `tensor.extract_slice` or `memref.subview` of the same rank. A memref has a strided layout.
Value makeSlice(Builder &b, Value source, const Slice &slice);
/// A `tensor.insert_slice`.
Value makeInsertSlice(Builder &b, Value source, Value destination, const Slice &slice);
/// A `tensor.parallel_insert_slice`.
void makeParallelInsertSlice(Builder &b, Value source, Value destination, const Slice &slice);

} // namespace opsmith
