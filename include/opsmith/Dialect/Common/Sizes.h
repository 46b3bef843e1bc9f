/// What the op that defines a tensor or memref says about its sizes.
#pragma once

#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

/// Where a size comes from: an index, or a dimension of another tensor or memref, or neither.
struct SizeSource {
  FoldResult size;
  Value shaped;
  unsigned dim = 0;
};

// These look one op back. The dimension is dynamic in the value's type, which has a rank.
namespace tensor {
SizeSource getSizeSource(Value tensor, unsigned dim);
} // namespace tensor
namespace memref {
SizeSource getSizeSource(Value memref, unsigned dim);

/// The type of a subview of the same rank.
MemRefType getSubViewType(Value source, const Slice &slice);
} // namespace memref

} // namespace opsmith
