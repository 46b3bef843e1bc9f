/// Choosing between a fast kernel and a general one when the launcher runs.
///
///   Precondition needs(op);
///   needs.requireAlignedRows(op->getOperand(0), 16);
///   Operation *general = needs.split(rewriter);
///
/// turns `op` into
///
///   %address = memref.extract_aligned_pointer_as_index %a
///   %holds = ... (%address mod 16) == 0 ...
///   scf.if %holds { op } else { general }
///
/// A step whose kernel needs something of its operands splits the op itself, and gives the general
/// copy as a further handle. So no edit of a schedule can make a misaligned access.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

class Precondition {
public:
  /// `op` has no results. The arithmetic for each requirement is built before it.
  explicit Precondition(Operation *op) : op(op), b(Builder::before(op)) {}

  void require(Value holds);
  void requireMultiple(FoldResult index, int64_t divisor);
  /// Of the first element of a strided memref.
  void requireAligned(Value memref, int64_t bytes);
  /// The same, and of each stride but those that are 1 by its type.
  void requireAlignedRows(Value memref, int64_t bytes);

  /// Whether constants alone show that it fails.
  bool neverHolds() const { return hasFailed; }
  /// Leaves `op` to run only if the requirements are met, and returns the copy of it that runs if
  /// they are not. Returns null and changes nothing if they always are.
  Operation *split(Rewriter &rewriter);

private:
  Operation *op;
  Builder b;
  Value condition;
  bool hasFailed = false;
};

/// What such a step leaves.
struct TiledVariants {
  /// The block-mapped loops, whose thread-mapped ones all have one size.
  SmallVector<Operation *, 2> grids;
  /// Null if those always apply.
  Operation *general;
};

/// The offset and strides of a strided memref, in elements: constants where its type has them.
struct Placement {
  Placement(Builder &b, Value memref);
  FoldResult offset;
  IndexList strides;
};

} // namespace opsmith
