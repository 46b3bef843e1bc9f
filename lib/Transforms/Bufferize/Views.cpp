#include "Views.h"

#include "InPlace.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith::bufferizer {

MemRefType getBufferType(ShapedType tensor, Attribute memorySpace) {
  return MemRefType::get(tensor.getShape(), tensor.getElementType(), Attribute(), memorySpace);
}

static MemRefType getViewType(MemRefType source, ArrayRef<int64_t> shape,
                              const StridedLayout &layout) {
  return MemRefType::get(shape, source.getElementType(), layout, source.getMemorySpace());
}

/// A reshape of a row-major buffer is row-major.
static Type getReshapedType(MemRefType source, ArrayRef<int64_t> shape,
                            const StridedLayout &layout) {
  return source.getLayout() ? getViewType(source, shape, layout) : source.withShape(shape);
}

/// MLIR takes `strided<[1]>` for no layout when it checks a reshape, so such a source is cast
/// first.
static MemRefType dropTrivialLayout(Builder &b, Value &source) {
  auto type = source.getType().as<MemRefType>();
  if (type.getLayout() && type.getStridedLayout() == StridedLayout{.strides = {1}})
    source = memref::CastOp::create(b, type.withShape(type.getShape()), source).getDest();
  return source.getType().as<MemRefType>();
}

Value makeSubView(Builder &b, Value source, const Slice &slice, ArrayRef<int64_t> shape) {
  MemRefType type = memref::getSubViewType(source, slice);
  StridedLayout full = *type.getStridedLayout();
  StridedLayout layout{.offset = full.offset};
  for (unsigned dim : getKeptDims(type.getShape(), shape))
    layout.strides.push_back(full.strides[dim]);
  return slice.create<memref::SubViewOp>(b, getViewType(type, shape, layout), source).getResult();
}

Value makeExpanded(Builder &b, Value source, ArrayRef<Attribute> groups,
                   ArrayRef<FoldResult> sizes) {
  MemRefType type = dropTrivialLayout(b, source);
  SplitList shape = splitMixed(sizes);
  StridedLayout outer = *type.getStridedLayout();
  StridedLayout layout{SmallVector<int64_t, 6>(sizes.size(), 1), outer.offset};
  for (auto [group, stride] : llvm::zip_equal(groups, outer.strides))
    for (int64_t dim : llvm::reverse(group.getInts()))
      layout.strides[dim] = std::exchange(stride, multiplySizes(stride, shape.statics[dim]));
  return memref::ExpandShapeOp::create(b, getReshapedType(type, shape.statics, layout), source,
                                       groups, shape.values, shape.statics)
      .getResult();
}

/// The stride of the dimension that a group becomes; nothing if the group may have gaps.
static std::optional<int64_t> getMergedStride(ArrayRef<int64_t> group, ArrayRef<int64_t> sizes,
                                              ArrayRef<int64_t> strides) {
  while (group.size() > 1 && sizes[group.back()] == 1)
    group = group.drop_back();
  int64_t inner = group.back();
  int64_t extent = multiplySizes(strides[inner], sizes[inner]);
  for (int64_t dim : llvm::reverse(group.drop_back())) {
    if (sizes[dim] != 1 && (isDynamic(extent) || strides[dim] != extent))
      return std::nullopt;
    extent = multiplySizes(extent, sizes[dim]);
  }
  return isDynamic(sizes[inner]) && group.size() > 1 ? kDynamic : strides[inner];
}

Value makeCollapsed(Builder &b, Value source, ArrayRef<Attribute> groups, ArrayRef<int64_t> shape) {
  MemRefType type = dropTrivialLayout(b, source);
  StridedLayout from = *type.getStridedLayout();
  StridedLayout layout{.offset = from.offset};
  for (Attribute group : type.getLayout() ? groups : ArrayRef<Attribute>()) {
    std::optional<int64_t> stride = getMergedStride(group.getInts(), type.getShape(), from.strides);
    if (!stride)
      return {};
    layout.strides.push_back(*stride);
  }
  return memref::CollapseShapeOp::create(b, getReshapedType(type, shape, layout), source, groups)
      .getResult();
}

Value makeReinterpreted(Builder &b, Value source, ArrayRef<FoldResult> sizes) {
  SplitList shape = splitMixed(sizes);
  StridedLayout layout = StridedLayout::contiguous(shape.statics);
  IndexList strides(sizes.size());
  FoldResult stride = getIndex(b.getContext(), 1);
  for (size_t dim = sizes.size(); dim-- > 0;) {
    strides[dim] = isDynamic(layout.strides[dim]) ? materialize(b, stride)
                                                  : getIndex(b.getContext(), layout.strides[dim]);
    if (dim > 0)
      stride = mulIndex(b, stride, sizes[dim]);
  }
  Slice view{{getIndex(b.getContext(), 0)}, IndexList(sizes), strides};
  Type type = getShapedType(source).withShape(shape.statics);
  return view.create<memref::ReinterpretCastOp>(b, type, source).getResult();
}

} // namespace opsmith::bufferizer
