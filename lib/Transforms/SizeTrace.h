/// Following the size of a tensor's or memref's dimension back to the indices that make it.
#pragma once

#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

/// A size is the sum of `addends` and, unless `shaped` is null, of that value's dimension `dim`.
struct SizeTrace {
  IndexList addends;
  Value shaped;
  unsigned dim;
};

SizeTrace traceSize(Value shaped, unsigned dim);

} // namespace opsmith
