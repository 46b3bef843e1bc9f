/// Respelling the operands that a tile could not index as the whole op does.
///
/// A dimension that is walked backwards is turned round by a slice with a stride of -1:
///
///   ins(%a) with (i) -> (9 - i)       =>   ins(%a[9] [10] [-1]) with (i) -> (i)
///
/// Any other input is read in the body, where `linalg.index` counts over the whole op:
///
///   ins(%a) with (i) -> (i mod 3)     =>   tensor.extract %a[(linalg.index 0) mod 3]
#pragma once

#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

namespace opsmith {

class Reindexing {
public:
  explicit Reindexing(linalg::StructuredOp op)
      : op(op), maps(op.getIndexingMaps()), sources(getLoopSources(op)),
        numInputs(op.getInputs().size()) {}

  /// Plans to make an index a sum of positive multiples of loops. Returns false if it cannot.
  bool straighten(unsigned operand, unsigned dim);
  /// The indexing maps that the op will have.
  ArrayRef<AffineMap> getMaps() const { return maps; }

  /// Returns the op itself if nothing is planned, or else the generic that replaces it.
  linalg::StructuredOp apply(Rewriter &rewriter) const;

private:
  struct Flip {
    unsigned dim;
    /// The element that the first iteration touches.
    int64_t start;
  };

  /// Nothing if no dimension of the operand is flipped.
  std::optional<Slice> getFlippedSlice(Builder &b, unsigned operand) const;

  linalg::StructuredOp op;
  SmallVector<AffineMap> maps;
  SmallVector<LoopSource, 6> sources;
  size_t numInputs;
  /// By operand.
  llvm::DenseMap<unsigned, SmallVector<Flip, 1>> flips;
  /// The inputs that the body will read.
  llvm::SmallSetVector<unsigned, 1> gathered;
};

} // namespace opsmith
