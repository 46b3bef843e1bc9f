/// The memref views that stand for views of tensors. Each has exactly the tensor's `shape`.
#pragma once

#include "opsmith/IR/Builder.h"
#include "opsmith/Rewrite/MixedList.h"

namespace opsmith::bufferizer {

/// The row-major memref that holds a tensor.
MemRefType getBufferType(ShapedType tensor, Attribute memorySpace = {});

/// `shape` may leave out dimensions of size 1.
Value makeSubView(Builder &b, Value source, const Slice &slice, ArrayRef<int64_t> shape);

/// `sizes` are constants where the result type is to have them.
Value makeExpanded(Builder &b, Value source, ArrayRef<Attribute> groups,
                   ArrayRef<FoldResult> sizes);

/// Null unless the source's type shows that each group of dimensions is contiguous.
Value makeCollapsed(Builder &b, Value source, ArrayRef<Attribute> groups, ArrayRef<int64_t> shape);

/// The start of a row-major buffer, as a row-major buffer with `sizes`, given as for
/// `makeExpanded`.
Value makeReinterpreted(Builder &b, Value source, ArrayRef<FoldResult> sizes);

} // namespace opsmith::bufferizer
