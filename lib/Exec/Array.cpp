#include "opsmith/Exec/Array.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MemAlloc.h"

#include <atomic>

using namespace opsmith;
using namespace opsmith::exec;

namespace {

std::atomic<uint64_t> liveBytes;

std::optional<Array> allocate(ElementType element, ArrayRef<int64_t> shape, StridedLayout layout,
                              Buffer::Contents contents) {
  int64_t bytes = multiplySizes(getExtent(shape, layout), element.bytes);
  auto buffer = bytes < 0 ? nullptr : Buffer::create(bytes, contents);
  if (!buffer)
    return std::nullopt;
  return Array{std::move(buffer), element, Shape(shape), std::move(layout)};
}

/// Calls `visit` with the first indices of each run along the last dimension, and its length.
void forEachRow(ArrayRef<int64_t> shape, function_ref<void(ArrayRef<int64_t>, int64_t)> visit) {
  if (shape.empty())
    return visit({}, 1);
  if (shape.back() != 0)
    forEachIndex(shape.drop_back(), [&](ArrayRef<int64_t> index) {
      visit(index, shape.back());
      return true;
    });
}

Buffer::Row getRow(const Array &array, ArrayRef<int64_t> index) {
  int64_t stride = array.shape.empty() || array.shape.back() == 1 ? 1 : array.layout.strides.back();
  return {array.buffer.get(), array.locate(index), stride * array.element.bytes};
}

} // namespace

llvm::IntrusiveRefCntPtr<Buffer> Buffer::create(size_t size, Contents contents) {
  llvm::IntrusiveRefCntPtr<Buffer> buffer(new Buffer);
  buffer->data = static_cast<char *>(std::calloc(size + 1, 1));
  if (!buffer->data)
    return nullptr;
  buffer->size = size;
  liveBytes += size;
  if (contents == Contents::Uninitialized) {
    buffer->states = static_cast<char *>(std::calloc(size + 1, 1));
    if (!buffer->states)
      return nullptr;
  }
  return buffer;
}

uint64_t Buffer::getLiveBytes() { return liveBytes; }

void Buffer::free() {
  liveBytes -= std::exchange(size, 0);
  std::free(std::exchange(data, nullptr));
  std::free(std::exchange(states, nullptr));
}

char *Buffer::allocateStates() {
  states = static_cast<char *>(llvm::safe_malloc(size));
  std::memset(states, static_cast<int>(Exactness::Bits), size);
  return states;
}

void Buffer::copy(Row from, Row to, int64_t count, ElementType element) {
  Buffer &source = *from.buffer, &target = *to.buffer;
  int64_t bytes = element.bytes;
  auto copyPlane = [&](const char *fromPlane, char *toPlane) {
    if (from.step == bytes && to.step == bytes && &source != &target)
      std::memcpy(toPlane + to.at, fromPlane + from.at, count * bytes);
    else
      for (int64_t i = 0; i != count; ++i)
        write(toPlane + to.at + (i * to.step), bytes,
              read(fromPlane + from.at + (i * from.step), bytes));
  };
  copyPlane(source.data, target.data);

  if (source.states)
    copyPlane(source.states, target.getStates());
  else if (target.states)
    for (int64_t i = 0; i != count; ++i)
      target.storeState(to.at + (i * to.step), bytes, Exactness::Bits);
}

std::optional<Array> Array::create(ElementType element, ArrayRef<int64_t> shape,
                                   Buffer::Contents contents) {
  return allocate(element, shape, StridedLayout::contiguous(shape), contents);
}

std::optional<Array> Array::clone() const {
  std::optional<Array> copy = create(element, shape);
  if (copy)
    copy->assign(*this);
  return copy;
}

bool Array::fitsBuffer() const {
  if (llvm::is_contained(shape, 0))
    return true;
  int64_t end = addSizes(base, multiplySizes(getExtent(shape, layout), element.bytes));
  return base >= 0 && end > base && static_cast<uint64_t>(end) <= buffer->getBytes().size();
}

std::optional<Shape> Array::findUninitialized() const {
  std::optional<Shape> found;
  if (!buffer->mayBeUninitialized())
    return found;
  forEachRow(shape, [&](ArrayRef<int64_t> index, int64_t count) {
    Buffer::Row row = getRow(*this, index);
    for (int64_t i = 0; i != count && !found; ++i)
      if (!buffer->isInitialized(row.at + (i * row.step), element)) {
        found.emplace(index);
        found->resize(shape.size(), i);
      }
  });
  return found;
}

void Array::assign(const Array &source) const {
  forEachRow(shape, [&](ArrayRef<int64_t> index, int64_t count) {
    Buffer::copy(getRow(source, index), getRow(*this, index), count, element);
  });
}

void Array::fill(const Scalar &value) const {
  forEachRow(shape, [&](ArrayRef<int64_t> index, int64_t count) {
    Buffer::Row row = getRow(*this, index);
    for (int64_t i = 0; i != count; ++i)
      buffer->store(row.at + (i * row.step), element, value);
  });
}

bool exec::forEachIndex(ArrayRef<int64_t> shape, function_ref<bool(ArrayRef<int64_t>)> visit) {
  if (llvm::is_contained(shape, 0))
    return true;
  Shape index(shape.size(), 0);
  while (visit(index)) {
    size_t dim = shape.size();
    for (; dim != 0 && ++index[dim - 1] == shape[dim - 1]; --dim)
      index[dim - 1] = 0;
    if (dim == 0)
      return true;
  }
  return false;
}

std::string exec::formatIndex(ArrayRef<int64_t> index) {
  std::string text = "[";
  llvm::interleave(index, [&](int64_t i) { text += std::to_string(i); }, [&] { text += ", "; });
  return text + "]";
}

bool exec::fitsShape(Type type, ArrayRef<int64_t> shape) {
  auto shaped = type.as<ShapedType>();
  if (!shaped)
    return shape.empty();
  auto fits = [](int64_t declared, int64_t size) {
    return isDynamic(declared) || declared == size;
  };
  return !shaped.hasRank() || llvm::equal(shaped.getShape(), shape, fits);
}

StridedLayout exec::getArgumentLayout(Type type, ArrayRef<int64_t> shape) {
  auto memref = type.as<MemRefType>();
  auto layout = memref && memref.getLayout() ? memref.getStridedLayout() : std::nullopt;
  if (!layout)
    return StridedLayout::contiguous(shape);
  if (isDynamic(layout->offset))
    layout->offset = 0;
  int64_t next = 1;
  for (auto [size, stride] : llvm::zip_equal(shape, layout->strides))
    if (!isDynamic(stride))
      next = std::max(next, multiplySizes(size, std::abs(stride)));
  for (size_t dim = shape.size(); dim-- != 0;)
    if (isDynamic(layout->strides[dim]))
      layout->strides[dim] = std::exchange(next, multiplySizes(next, shape[dim]));
  return *layout;
}

int64_t exec::getExtent(ArrayRef<int64_t> shape, const StridedLayout &layout) {
  if (llvm::is_contained(shape, 0))
    return 0;
  int64_t least = layout.offset, greatest = layout.offset;
  for (auto [size, stride] : llvm::zip_equal(shape, layout.strides)) {
    int64_t &end = stride < 0 ? least : greatest;
    end = addSizes(end, multiplySizes(addSizes(size, -1), stride));
  }
  return least < 0 ? -1 : addSizes(greatest, 1);
}

std::optional<Array> exec::placeArgument(Type type, const Array &data) {
  std::optional<Array> placed = allocate(
      data.element, data.shape, getArgumentLayout(type, data.shape), Buffer::Contents::Zeros);
  if (placed)
    placed->assign(data);
  return placed;
}
