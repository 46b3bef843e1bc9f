/// Whether memrefs share elements.
///
/// Distinct allocations and globals do not. Nor do distinct arguments of a function, unless a call
/// in the module passes views that may. Views of one buffer do, unless their offsets and sizes show
/// that they are apart. A memref of unknown origin may overlap any.
#pragma once

#include "opsmith/IR/Value.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

/// A question about a function's arguments reads all the calls in its module. While a scope lives,
/// its thread reads them only once, so no call that passes overlapping views may be added.
class OverlapScope {
public:
  OverlapScope();
  OverlapScope(const OverlapScope &) = delete;
  OverlapScope &operator=(const OverlapScope &) = delete;
  ~OverlapScope();
};

/// Ranked or not.
bool isMemRefValue(Value value);

/// False if either is not a memref.
bool mayOverlap(Value lhs, Value rhs);

/// Whether no other root of views can name this one's elements without being made from it.
bool isDistinctRoot(Value root);

/// Whether `op`, or an op inside it, may write or free an element of `memref`.
bool mayWrite(Operation *op, Value memref);

/// Whether equal indices name the same element in both.
bool isSameView(Value lhs, Value rhs);

/// The same, or else they share no element, as two arguments for which some calls pass one memref.
bool isSameOrDisjoint(Value lhs, Value rhs);

/// Whether two indices into a memref may name one element, as they do under a stride of 0.
bool mayOverlapItself(Value memref);

/// Whether a ranked memref's static strides, and the bounds of its sizes, rule that out.
bool showsDistinctElements(Value memref);

/// Sorts values by their buffers, so that a memref need not be compared with each.
class OverlapIndex {
public:
  explicit OverlapIndex(ValueRange values);

  /// The positions, in order, of the memrefs that may lie in the same buffer as `memref`.
  SmallVector<unsigned> getCandidates(Value memref) const;
  /// The positions, in order, of those that `mayOverlap` it.
  SmallVector<unsigned> getOverlaps(Value memref) const;

private:
  SmallVector<Value> values;
  llvm::SmallDenseMap<Value, SmallVector<unsigned, 2>> byDistinctRoot;
  /// Those with any other root, and every memref.
  SmallVector<unsigned, 2> chosen, all;
};

} // namespace opsmith
