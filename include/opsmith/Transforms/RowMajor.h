/// Row-major views whose sizes may be known only at run time.
#pragma once

#include "opsmith/IR/Builder.h"
#include "opsmith/Rewrite/MixedList.h"

namespace opsmith {

IndexList getRowMajorStrides(Builder &b, ArrayRef<FoldResult> sizes);

/// A `memref.reinterpret_cast` of the start of `buffer` to `type`, which has no layout.
Value makeRowMajorView(Builder &b, Value buffer, ShapedType type, ArrayRef<FoldResult> sizes);

} // namespace opsmith
