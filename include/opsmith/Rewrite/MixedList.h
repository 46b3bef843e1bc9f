/// Lists of indices of which some are constants and some values, such as `[%i, 0, 4]`.
///
/// An op stores one as an array with `kDynamic` for each value, and a group of those values.
/// Rewrites handle it as a list of `FoldResult`.
#pragma once

#include "opsmith/IR/Attributes.h"
#include "opsmith/IR/Builder.h"

namespace opsmith {

using IndexList = SmallVector<FoldResult, 6>;

/// A constant of type `index`.
FoldResult getIndex(Context &context, int64_t value);
IndexList getIndices(Context &context, ArrayRef<int64_t> values);
/// The number in an integer attribute, or behind a value that a constant op defines.
std::optional<int64_t> getConstantInt(FoldResult index);
/// Whether both are the same number or the same value.
bool isSameIndex(FoldResult lhs, FoldResult rhs);
bool areAll(ArrayRef<FoldResult> list, int64_t number);

/// Puts `values` in the places of `statics` that are `kDynamic`.
IndexList joinMixed(Context &context, ArrayRef<int64_t> statics, ValueRange values);

struct SplitList {
  SmallVector<int64_t, 6> statics;
  SmallVector<Value, 6> values;
};
/// The inverse of `joinMixed`. A value stays a value even if a constant op defines it.
SplitList splitMixed(ArrayRef<FoldResult> list);

/// Turns the values that are constants of at least `minimum` into attributes. Returns whether
/// there were any.
bool foldConstants(MutableArrayRef<FoldResult> list, int64_t minimum = 0);

/// A rectangular part of a tensor or memref, with an entry for each of its dimensions.
struct Slice {
  IndexList offsets;
  IndexList sizes;
  IndexList strides;

  /// With unit strides, and with zero offsets if `offsets` is empty.
  static Slice get(Context &context, ArrayRef<FoldResult> offsets, ArrayRef<FoldResult> sizes);
  /// The slice that an op such as `memref.subview` or `tensor.insert_slice` names.
  template <typename OpT> static Slice of(OpT op) {
    Context &context = op->getContext();
    return {joinMixed(context, op.getStaticOffsets(), op.getOffsets()),
            joinMixed(context, op.getStaticSizes(), op.getSizes()),
            joinMixed(context, op.getStaticStrides(), op.getStrides())};
  }

  /// Builds such an op: `leading` are the arguments of its `create` that come before the slice.
  template <typename OpT, typename... Leading> OpT create(Builder &b, Leading... leading) const {
    SplitList from = splitMixed(offsets), count = splitMixed(sizes), by = splitMixed(strides);
    return OpT::create(b, leading..., from.values, count.values, by.values, from.statics,
                       count.statics, by.statics);
  }

  /// Turns constant values into attributes, where those are allowed. Returns whether any were.
  bool foldConstants();
  /// Whether the attributes alone do not put the slice outside `shape`, as the verifier asks.
  bool fitsIn(ArrayRef<int64_t> shape) const;

  bool hasUnitStrides() const;
  bool hasZeroOffsets() const;
  /// Whether the lists hold the same indices.
  bool operator==(const Slice &other) const;
};

} // namespace opsmith
