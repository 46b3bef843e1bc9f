#include "opsmith/Transforms/RowMajor.h"

#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith {

IndexList getRowMajorStrides(Builder &b, ArrayRef<FoldResult> sizes) {
  IndexList strides(sizes.size(), getIndex(b.getContext(), 1));
  for (size_t dim = sizes.size(); dim > 1; --dim)
    strides[dim - 2] = mulIndex(b, strides[dim - 1], sizes[dim - 1]);
  return strides;
}

Value makeRowMajorView(Builder &b, Value buffer, ShapedType type, ArrayRef<FoldResult> sizes) {
  Slice view{{getIndex(b.getContext(), 0)}, IndexList(sizes), getRowMajorStrides(b, sizes)};
  return view.create<memref::ReinterpretCastOp>(b, type, buffer).getResult();
}

} // namespace opsmith
