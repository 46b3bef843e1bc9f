/// Views that several families of ops take.
#pragma once

#include "Compiler.h"

#include "opsmith/Support/Permutation.h"

namespace opsmith::exec {

/// The slice that an op such as `memref.subview` names.
class SliceSlots {
public:
  /// `part` has the type of the slice, which may leave out dimensions of size 1.
  template <typename OpT>
  SliceSlots(Compiler &c, OpT op, Value part)
      : op(op), offsets(c.get(op.getStaticOffsets(), op.getOffsets())),
        sizes(c.get(op.getStaticSizes(), op.getSizes())),
        strides(c.get(op.getStaticStrides(), op.getStrides())),
        partShape(part.getType().as<ShapedType>().getShape()) {}

  std::optional<Array> apply(Frame &frame, const Array &whole) const;

private:
  Operation *op;
  MixedSlots offsets, sizes, strides;
  ArrayRef<int64_t> partShape;
};

/// The view of `sizes` elements from `offsets` on, `strides` apart, if that is within `whole`.
std::optional<Array> slice(Operation *op, const Array &whole, ArrayRef<int64_t> offsets,
                           ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides);

Array permute(Array array, const Permutation &permutation);
/// The elements whose first indices are 0.
Array dropLeadingDims(Array array, size_t count);

} // namespace opsmith::exec
