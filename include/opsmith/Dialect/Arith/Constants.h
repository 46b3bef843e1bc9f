/// Turning indices into values.
#pragma once

#include "opsmith/IR/Builder.h"

namespace opsmith {

/// The value itself, or a new `arith.constant`.
Value materialize(Builder &b, FoldResult index);
SmallVector<Value, 6> materialize(Builder &b, ArrayRef<FoldResult> indices);
Value makeIndexConstant(Builder &b, int64_t value);

} // namespace opsmith
