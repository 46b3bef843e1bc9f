#include "opsmith/Support/Strided.h"

#include "opsmith/Support/Permutation.h"

#include "llvm/Support/MathExtras.h"

using namespace opsmith;

int64_t opsmith::addSizes(int64_t lhs, int64_t rhs) {
  int64_t sum = 0;
  if (isDynamic(lhs) || isDynamic(rhs) || llvm::AddOverflow(lhs, rhs, sum))
    return kDynamic;
  return sum;
}

int64_t opsmith::multiplySizes(int64_t lhs, int64_t rhs) {
  if (lhs == 0 || rhs == 0)
    return 0;
  int64_t product = 0;
  if (isDynamic(lhs) || isDynamic(rhs) || llvm::MulOverflow(lhs, rhs, product))
    return kDynamic;
  return product;
}

int64_t opsmith::multiplySizes(ArrayRef<int64_t> sizes) {
  int64_t product = 1;
  for (int64_t size : sizes)
    product = multiplySizes(product, size);
  return product;
}

StridedLayout StridedLayout::contiguous(ArrayRef<int64_t> shape) {
  StridedLayout layout;
  layout.strides.resize(shape.size());
  int64_t stride = 1;
  for (size_t dim = shape.size(); dim-- > 0;) {
    layout.strides[dim] = stride;
    // Outside an empty dimension no stride is ever used, and MLIR spells them all `?`.
    stride = shape[dim] == 0 ? kDynamic : multiplySizes(stride, shape[dim]);
  }
  return layout;
}

StridedLayout StridedLayout::permuted(const Permutation &permutation) const {
  return {permutation.apply(strides), offset};
}

StridedLayout StridedLayout::sliced(ArrayRef<int64_t> offsets, ArrayRef<int64_t> steps) const {
  StridedLayout result = *this;
  for (auto [stride, start, step] : llvm::zip_equal(result.strides, offsets, steps)) {
    result.offset = addSizes(result.offset, multiplySizes(start, stride));
    stride = multiplySizes(stride, step);
  }
  return result;
}
