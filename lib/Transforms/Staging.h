/// What padding, hoisting and promotion share: each stands a larger tile in for an operand.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {

/// The most iterations of a loop with these bounds, or `kDynamic` if no constant limits them.
int64_t getTripCountBound(FoldResult lower, FoldResult upper, FoldResult step);
/// How many iterations came before the one whose induction variable is `position`.
FoldResult makeIterationNumber(Builder &b, FoldResult position, FoldResult lower, FoldResult step);

/// The sizes of a tensor or memref, with a value wherever its type has a `?`, so that a slice of
/// these sizes has the same shape.
IndexList getSizesAsTyped(Builder &b, Value shaped);

/// A constant that each size of a tensor or memref never exceeds, or `kDynamic`.
SmallVector<int64_t, 6> getSizeBounds(Value shaped);

/// The slice `[position..., 0...] [1..., sizes...]`.
Slice getCorner(Context &context, ArrayRef<FoldResult> position, ArrayRef<FoldResult> sizes);
/// That slice of `source`, without the dimensions of `position`; `source` if that is all of it.
Value makeCorner(Builder &b, Value source, ArrayRef<FoldResult> position,
                 ArrayRef<FoldResult> sizes);

/// Whether `number` is a value of `element`: a number of that type, the elements of that vector
/// type, or the two parts of a complex number in an array.
bool isElementValue(Attribute number, Type element);
/// Such a value, or zero if it is null, even of a type that `arith.constant` cannot spell.
Value makeElementConstant(Builder &b, Type element, Attribute number);
/// Whether `value` is a constant, or is made from one as that function does.
bool isElementConstant(Value value);

/// A `tensor.empty`, static in the sizes that are attributes.
Value makeEmpty(Builder &b, ArrayRef<FoldResult> sizes, TensorType like);
/// A `linalg.transpose` of a tensor into `init`, or into a new tensor.
Value makeTranspose(Builder &b, Value input, const Permutation &permutation, Value init = {});

/// Replaces the one result of `op`, and erases the ops that only it used.
void replaceAndClean(Rewriter &rewriter, Operation *op, Value value, Operation *successor);

/// An `scf.if` whose two blocks are empty.
struct Branches {
  Operation *op;
  Block *thenBlock;
  Block *elseBlock;
};
Branches makeIf(Builder &b, Value condition, ArrayRef<Type> resultTypes);

} // namespace opsmith
