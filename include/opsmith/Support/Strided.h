/// Sizes that may be unknown until run time, and the strided layouts made of them.
///
/// Element (i, j, ...) of a strided buffer lies at `offset + i * strides[0] + j * strides[1] ...`.
///
///   contiguous([2, 3, 4])                      strides [12, 4, 1], offset 0
///   .permuted([2, 0, 1])                       strides [1, 12, 4], offset 0
///   .sliced(offsets [1, ?, 0], steps [2, 1, 1]) strides [2, 12, 4], offset ?
#pragma once

#include "opsmith/Support/LLVM.h"

#include <limits>

namespace opsmith {

class Permutation;

/// A size, stride or offset that is known only at run time; printed as `?`.
inline constexpr int64_t kDynamic = std::numeric_limits<int64_t>::min();

inline bool isDynamic(int64_t size) { return size == kDynamic; }

/// Sums and products are dynamic if an input is, or if they overflow. Zero times anything is zero.
int64_t addSizes(int64_t lhs, int64_t rhs);
int64_t multiplySizes(int64_t lhs, int64_t rhs);
int64_t multiplySizes(ArrayRef<int64_t> sizes);

/// Division that rounds down or up, and the remainder that is never negative. `rhs` is positive.
inline int64_t floorDiv(int64_t lhs, int64_t rhs) { return (lhs / rhs) - (lhs % rhs < 0 ? 1 : 0); }
inline int64_t ceilDiv(int64_t lhs, int64_t rhs) { return (lhs / rhs) + (lhs % rhs > 0 ? 1 : 0); }
inline int64_t floorMod(int64_t lhs, int64_t rhs) {
  return (lhs % rhs) + (lhs % rhs < 0 ? rhs : 0);
}

struct StridedLayout {
  SmallVector<int64_t, 6> strides;
  int64_t offset = 0;

  /// The row-major layout of `shape`.
  static StridedLayout contiguous(ArrayRef<int64_t> shape);

  StridedLayout permuted(const Permutation &permutation) const;
  /// The layout of the view that starts at `offsets` and takes every `steps[i]`-th element.
  StridedLayout sliced(ArrayRef<int64_t> offsets, ArrayRef<int64_t> steps) const;

  bool operator==(const StridedLayout &) const = default;
};

} // namespace opsmith
