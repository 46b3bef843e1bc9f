// The ops that give other sizes and strides to the same elements.
#include "Views.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/AttrCodec.h"

using namespace opsmith;
using namespace opsmith::exec;

std::optional<Array> exec::slice(Operation *op, const Array &whole, ArrayRef<int64_t> offsets,
                                 ArrayRef<int64_t> sizes, ArrayRef<int64_t> strides) {
  bool isEmpty = llvm::is_contained(sizes, 0);
  for (size_t dim = 0; dim != sizes.size(); ++dim) {
    auto isInside = [&](int64_t index) { return index >= 0 && index < whole.shape[dim]; };
    int64_t last = addSizes(offsets[dim], multiplySizes(addSizes(sizes[dim], -1), strides[dim]));
    if (sizes[dim] < 0 || !(isEmpty || (isInside(offsets[dim]) && isInside(last)))) {
      op->emitOpError() << "is out of bounds: offsets " << formatIndex(offsets) << ", sizes "
                        << formatIndex(sizes) << " and strides " << formatIndex(strides)
                        << " in shape " << formatIndex(whole.shape);
      return std::nullopt;
    }
  }
  return Array{whole.buffer, whole.element, Shape(sizes), whole.layout.sliced(offsets, strides),
               whole.base};
}

std::optional<Array> SliceSlots::apply(Frame &frame, const Array &whole) const {
  std::optional<Array> part =
      slice(op, whole, frame.getInts(offsets), frame.getInts(sizes), frame.getInts(strides));
  if (!part || partShape.size() == sizes.statics.size())
    return part;
  size_t kept = 0;
  for (auto [dim, size] : llvm::enumerate(sizes.statics)) {
    if (kept == partShape.size() || size != partShape[kept])
      continue;
    part->shape[kept] = part->shape[dim];
    part->layout.strides[kept++] = part->layout.strides[dim];
  }
  part->shape.truncate(kept);
  part->layout.strides.truncate(kept);
  return part;
}

Array exec::permute(Array array, const Permutation &permutation) {
  array.shape = permutation.apply(array.shape);
  array.layout = array.layout.permuted(permutation);
  return array;
}

Array exec::dropLeadingDims(Array array, size_t count) {
  for (auto *list : {&array.shape, &array.layout.strides})
    list->erase(list->begin(), list->begin() + count);
  return array;
}

namespace {

/// Holds a view to what its type says, since a back end goes by the type alone.
bool conform(Operation *op, Array &view, const std::optional<StridedLayout> &layout) {
  Type type = op->getResult().getType();
  bool fits = fitsShape(type, view.shape);
  if (fits && layout && !llvm::is_contained(view.shape, 0)) {
    fits = isDynamic(layout->offset) || layout->offset == view.layout.offset;
    for (auto [size, stride, declared] :
         llvm::zip_equal(view.shape, view.layout.strides, layout->strides)) {
      // No element tells what the stride of a dimension of size 1 is.
      if (size == 1 && !isDynamic(declared))
        stride = declared;
      fits &= isDynamic(declared) || stride == declared;
    }
  }
  if (fits)
    return true;
  return op->emitOpError() << "gives shape " << formatIndex(view.shape) << ", strides "
                           << formatIndex(view.layout.strides) << " and offset "
                           << view.layout.offset << ", which is no " << type;
}

enum class Elements : uint8_t { Shared, Copied };

/// A step whose result is what `change` makes of its first operand.
template <typename Change>
Step makeView(Compiler &c, Operation *op, const Change &change,
              Elements elements = Elements::Shared) {
  auto memref = op->getResult().getType().as<MemRefType>();
  return [=, layout = memref ? memref.getStridedLayout() : std::nullopt,
          source = c.use(op, op->getOperand(0)), result = c.get(op->getResult())](Frame &frame) {
    std::optional<Array> view = change(frame, frame.take(source));
    if (!view || !conform(op, *view, layout))
      return false;
    return frame.set(result, elements == Elements::Copied ? frame.machine.copy(op, *view)
                                                          : std::move(view));
  };
}

template <typename OpT> Step compileCast(Compiler &c, OpT op) {
  return makeView(c, op, [](Frame &, const Array &source) { return source; });
}

template <typename OpT, Elements Kind> Step compileSlice(Compiler &c, OpT op) {
  auto change = [slots = SliceSlots(c, op, op.getResult())](Frame &frame, const Array &source) {
    return slots.apply(frame, source);
  };
  return makeView(c, op, change, Kind);
}

Step makeTranspose(Compiler &c, Operation *op, const Permutation &permutation, Elements elements) {
  return makeView(
      c, op, [=](Frame &, Array source) { return permute(std::move(source), permutation); },
      elements);
}

Step compileMemRefTranspose(Compiler &c, memref::TransposeOp op) {
  return makeTranspose(c, op, *op.getPermutation().asPermutation(), Elements::Shared);
}

Step compileVectorTranspose(Compiler &c, vector::TransposeOp op) {
  return makeTranspose(c, op, *Permutation::get(op.getPermutation()), Elements::Copied);
}

Step compileShapeCast(Compiler &c, vector::ShapeCastOp op) {
  return makeView(c, op, [op](Frame &, Array source) {
    source.shape = Shape(op.getResult().getType().as<ShapedType>().getShape());
    source.layout = StridedLayout::contiguous(source.shape);
    return source;
  });
}

Step compileFromElements(Compiler &c, vector::FromElementsOp op) {
  return [op, elements = c.get(op.getElements()), result = c.get(op.getDest())](Frame &frame) {
    ArrayRef<int64_t> shape = op.getDest().getType().as<ShapedType>().getShape();
    std::optional<Array> vector = frame.machine.allocate(op, getElement(op.getDest()), shape);
    const Slot *next = elements.begin();
    auto store = [&](ArrayRef<int64_t> index) {
      vector->store(index, frame.scalar(*next++));
      return true;
    };
    return vector && forEachIndex(shape, store) && frame.set(result, std::move(vector));
  };
}

Step compileBroadcast(Compiler &c, vector::BroadcastOp op) {
  ArrayRef<int64_t> shape = op.getVector().getType().as<ShapedType>().getShape();
  if (Slot source = c.get(op.getSource()); !source.isArray)
    return [=, element = getElement(op.getVector()), result = c.get(op.getVector())](Frame &frame) {
      std::optional<Array> vector = frame.machine.allocate(op, element, shape);
      if (vector)
        vector->fill(frame.scalar(source));
      return frame.set(result, std::move(vector));
    };
  auto stretch = [shape](Frame &, Array source) {
    Shape &strides = source.layout.strides;
    for (auto [size, stride] : llvm::zip_equal(source.shape, strides))
      stride = size == 1 ? 0 : stride;
    strides.insert(strides.begin(), shape.size() - strides.size(), 0);
    source.shape = Shape(shape);
    return source;
  };
  return makeView(c, op, stretch, Elements::Copied);
}

template <typename OpT> Step compileExpand(Compiler &c, OpT op) {
  auto expand = [op, sizes = c.get(op.getStaticOutputShape(), op.getOutputShape())](
                    Frame &frame, Array source) -> std::optional<Array> {
    Shape shape = frame.getInts(sizes), strides(shape.size(), 1);
    bool fits = llvm::all_of(shape, [](int64_t size) { return size >= 0; }) &&
                multiplySizes(shape) == source.getNumElements();
    Type type = op->getResult().getType();
    for (auto [size, declared] : llvm::zip_equal(shape, type.as<ShapedType>().getShape()))
      fits &= isDynamic(declared) || declared == size;
    for (auto [dim, group] : llvm::enumerate(op.getReassociation())) {
      int64_t size = 1;
      for (int64_t part : llvm::reverse(codec::readInts(group))) {
        strides[part] = multiplySizes(size, source.layout.strides[dim]);
        size = multiplySizes(size, shape[part]);
      }
      fits &= size == source.shape[dim];
    }
    if (!fits) {
      op->emitOpError() << "cannot expand " << formatIndex(source.shape) << " to "
                        << formatIndex(shape);
      return std::nullopt;
    }
    source.shape = shape;
    source.layout.strides = strides;
    return source;
  };
  return makeView(c, op, expand);
}

template <typename OpT> Step compileCollapse(Compiler &c, OpT op) {
  return makeView(c, op, [op](Frame &, Array source) -> std::optional<Array> {
    Shape shape, strides;
    bool isContiguous = true;
    for (Attribute group : op.getReassociation()) {
      int64_t size = 1, stride = 1;
      for (int64_t part : llvm::reverse(codec::readInts(group))) {
        if (size == 1)
          stride = source.layout.strides[part];
        else if (source.shape[part] != 1)
          isContiguous &= source.layout.strides[part] == multiplySizes(size, stride);
        size = multiplySizes(size, source.shape[part]);
      }
      shape.push_back(size);
      strides.push_back(stride);
    }
    if ((!isContiguous && source.getNumElements() != 0) || llvm::is_contained(shape, kDynamic) ||
        multiplySizes(shape) != source.getNumElements()) {
      op->emitOpError() << "cannot collapse shape " << formatIndex(source.shape) << " with strides "
                        << formatIndex(source.layout.strides);
      return std::nullopt;
    }
    source.shape = shape;
    source.layout.strides = strides;
    return source;
  });
}

std::optional<Array> keepIfInside(Operation *op, Array view, bool isInsideSource = true) {
  if (!checkLive(op, view))
    return std::nullopt;
  if (isInsideSource && llvm::all_of(view.shape, [](int64_t size) { return size >= 0; }) &&
      view.fitsBuffer())
    return view;
  op->emitOpError() << "is out of bounds: a view of shape " << formatIndex(view.shape)
                    << " reaches past its source";
  return std::nullopt;
}

Step compileView(Compiler &c, memref::ViewOp op) {
  auto view = [op, element = getElement(op.getResult()), shift = c.get(op.getByteShift()),
               sizes = c.get(op.getResult().getType().as<ShapedType>().getShape(), op.getSizes())](
                  Frame &frame, const Array &bytes) {
    Shape shape = frame.getInts(sizes);
    int64_t start = frame.getInt(shift);
    int64_t end = addSizes(start, multiplySizes(multiplySizes(shape), element.bytes));
    return keepIfInside(op,
                        {bytes.buffer, element, shape, StridedLayout::contiguous(shape),
                         addSizes(bytes.locate({}), start)},
                        start >= 0 && end >= 0 && end <= bytes.shape[0]);
  };
  return makeView(c, op, view);
}

Step compileReinterpretCast(Compiler &c, memref::ReinterpretCastOp op) {
  auto view = [op, offsets = c.get(op.getStaticOffsets(), op.getOffsets()),
               sizes = c.get(op.getStaticSizes(), op.getSizes()),
               strides = c.get(op.getStaticStrides(), op.getStrides())](Frame &frame,
                                                                        Array source) {
    source.shape = frame.getInts(sizes);
    source.layout = {frame.getInts(strides), frame.getInts(offsets)[0]};
    return keepIfInside(op, std::move(source));
  };
  return makeView(c, op, view);
}

Step compileAddress(Compiler &c, memref::ExtractAlignedPointerAsIndexOp op) {
  return [source = c.get(op.getSource()), result = c.get(op.getAlignedPointer())](Frame &frame) {
    const Array &view = frame.array(source);
    frame.setInt(result, reinterpret_cast<intptr_t>(view.buffer->getBytes().data()) + view.base);
    return true;
  };
}

Step compileMetadata(Compiler &c, memref::ExtractStridedMetadataOp op) {
  return [source = c.get(op.getSource()), results = c.get(op->getResults())](Frame &frame) {
    const Array &view = frame.array(source);
    frame.array(results[0]) = {view.buffer, view.element, {}, {}, view.base};
    // An empty array may have no strides or offset to speak of.
    auto known = [](int64_t number) { return isDynamic(number) ? 0 : number; };
    frame.setInt(results[1], known(view.layout.offset));
    const Slot *next = results.begin() + 2;
    for (int64_t number : llvm::concat<const int64_t>(view.shape, view.layout.strides))
      frame.setInt(*next++, known(number));
    return true;
  };
}

template <typename OpT> Step compileDim(Compiler &c, OpT op) {
  return [op, source = c.get(op.getSource()), index = c.get(op.getIndex()),
          result = c.get(op.getResult())](Frame &frame) -> bool {
    const Shape &shape = frame.array(source).shape;
    int64_t dim = frame.getInt(index);
    if (static_cast<size_t>(dim) >= shape.size())
      return op->emitOpError() << "is out of bounds: dimension " << dim << " of rank "
                               << shape.size();
    frame.setInt(result, shape[dim]);
    return true;
  };
}

/// The op's decomposition needs a ranked tensor.
Step compileRank(Compiler &c, tensor::RankOp op) {
  return [tensor = c.get(op.getTensor()), result = c.get(op.getResult())](Frame &frame) {
    frame.setInt(result, std::ssize(frame.array(tensor).shape));
    return true;
  };
}

} // namespace

void exec::addViewOps(OpTable &table) {
  table.add(compileCast<tensor::CastOp>);
  table.add(compileCast<memref::CastOp>);
  // A swizzle only says where a back end should put the elements.
  table.add(compileCast<iree_codegen::SwizzleHintOp>);
  table.add(compileSlice<tensor::ExtractSliceOp, Elements::Copied>);
  table.add(compileSlice<memref::SubViewOp, Elements::Shared>);
  table.add(compileMemRefTranspose);
  table.add(compileVectorTranspose);
  table.add(compileShapeCast);
  table.add(compileBroadcast);
  table.add(compileExpand<tensor::ExpandShapeOp>);
  table.add(compileExpand<memref::ExpandShapeOp>);
  table.add(compileCollapse<tensor::CollapseShapeOp>);
  table.add(compileCollapse<memref::CollapseShapeOp>);
  table.add(compileView);
  table.add(compileReinterpretCast);
  table.add(compileFromElements);
  table.add(compileAddress);
  table.add(compileMetadata);
  table.add(compileRank);
  table.add(compileDim<tensor::DimOp>);
  table.add(compileDim<memref::DimOp>);
}
