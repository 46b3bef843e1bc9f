/// Arrays in host memory: the interpreter's tensors, memrefs and vectors, and the arguments and
/// results of a run on any back end. A scalar is an array of rank 0.
#pragma once

#include "opsmith/Exec/Element.h"

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/Support/Endian.h"

namespace opsmith::exec {

using Shape = SmallVector<int64_t, 6>;

/// Bytes, with a record of which were written and of their `Exactness`. Positions are in bytes.
class Buffer : public llvm::RefCountedBase<Buffer> {
public:
  enum class Contents : uint8_t { Zeros, Uninitialized };
  /// Null if the host has too little memory.
  static llvm::IntrusiveRefCntPtr<Buffer> create(size_t size, Contents);
  Buffer(const Buffer &) = delete;
  ~Buffer() { free(); }

  /// The size of all buffers that are not freed.
  static uint64_t getLiveBytes();

  MutableArrayRef<char> getBytes() const { return {data, size}; }
  bool isFreed() const { return data == nullptr; }
  void free();

  /// False if every byte is known to be initialized.
  bool mayBeUninitialized() const { return states != nullptr; }
  bool isInitialized(int64_t at, ElementType element) const {
    return !states || (states[at] && states[at + element.bytes - 1]);
  }
  uint64_t loadBits(int64_t at, ElementType element) const {
    return element.wrap(read(data + at, element.bytes));
  }
  void load(int64_t at, ElementType element, Scalar &value) const {
    value = {loadBits(at, element),
             states && states[at] ? static_cast<Exactness>(states[at]) : Exactness::Bits};
  }
  void store(int64_t at, ElementType element, const Scalar &value) {
    write(data + at, element.bytes, element.width == 1 ? value.bits & 1 : value.bits);
    if (states || value.exactness != Exactness::Bits)
      storeState(at, element.bytes, value.exactness);
  }

  /// Elements at `at`, `at + step` and so on.
  struct Row {
    Buffer *buffer;
    int64_t at;
    int64_t step;
  };
  /// Copies in order. What is uninitialized in `from` becomes so in `to`.
  static void copy(Row from, Row to, int64_t count, ElementType element);

  /// Whether `memref.alloc` made it.
  bool isOnHeap = false;

private:
  Buffer() = default;
  char *getStates() { return states ? states : allocateStates(); }
  char *allocateStates();
  void storeState(int64_t at, unsigned bytes, Exactness exactness) {
    write(getStates() + at, bytes, static_cast<uint64_t>(exactness) * 0x0101010101010101);
  }

  static uint64_t read(const char *from, unsigned bytes) {
    using namespace llvm::support::endian;
    return bytes == 4   ? read32le(from)
           : bytes == 8 ? read64le(from)
           : bytes == 2 ? read16le(from)
                        : *from;
  }
  static void write(char *to, unsigned bytes, uint64_t bits) {
    using namespace llvm::support::endian;
    if (bytes == 4)
      write32le(to, bits);
    else if (bytes == 8)
      write64le(to, bits);
    else if (bytes == 2)
      write16le(to, bits);
    else
      *to = static_cast<char>(bits);
  }

  char *data = nullptr;
  size_t size = 0;
  /// For each byte, its `Exactness`, or 0 if it is uninitialized. Null while all are `Bits`.
  char *states = nullptr;
};

/// A strided view that lies within its buffer. Copies share the buffer.
struct Array {
  llvm::IntrusiveRefCntPtr<Buffer> buffer;
  ElementType element;
  Shape shape;
  StridedLayout layout;
  /// The byte of the buffer that the layout counts from.
  int64_t base = 0;

  /// A row-major array; nothing if it is too large for the host.
  static std::optional<Array> create(ElementType element, ArrayRef<int64_t> shape,
                                     Buffer::Contents contents = Buffer::Contents::Zeros);
  /// A row-major copy, in a buffer of its own.
  std::optional<Array> clone() const;

  int64_t getNumElements() const { return multiplySizes(shape); }
  /// The position in the buffer of the element whose first indices these are, the rest being 0.
  int64_t locate(ArrayRef<int64_t> index) const {
    int64_t offset = layout.offset;
    for (size_t i = 0; i != index.size(); ++i)
      offset += index[i] * layout.strides[i];
    return base + (offset * element.bytes);
  }
  Scalar load(ArrayRef<int64_t> index = {}) const {
    Scalar value;
    buffer->load(locate(index), element, value);
    return value;
  }
  void store(ArrayRef<int64_t> index, const Scalar &value) const {
    buffer->store(locate(index), element, value);
  }

  /// Whether every element lies within the buffer, as it must before any is touched.
  bool fitsBuffer() const;
  /// The first element that was never written, if there is one.
  std::optional<Shape> findUninitialized() const;
  /// Copies the elements of an array of the same shape, in row-major order.
  void assign(const Array &source) const;
  void fill(const Scalar &value) const;
};

/// Calls `visit` with each index of `shape` in row-major order, until it returns false.
bool forEachIndex(ArrayRef<int64_t> shape, function_ref<bool(ArrayRef<int64_t>)> visit);

/// Such as "[2, 3]".
std::string formatIndex(ArrayRef<int64_t> index);

/// Whether an array of this shape can be a value of `type`, which may be a scalar's.
bool fitsShape(Type type, ArrayRef<int64_t> shape);

/// The layout in which an argument of this type and shape is passed: the type's own, with offset 0
/// and the tightest strides, last dimension first, where those are dynamic.
StridedLayout getArgumentLayout(Type type, ArrayRef<int64_t> shape);

/// How many elements a buffer needs to hold a view; negative if it reaches before the buffer or
/// the number overflows.
int64_t getExtent(ArrayRef<int64_t> shape, const StridedLayout &layout);

/// A copy of `data` in that layout; nothing if it is too large or reaches before its buffer.
std::optional<Array> placeArgument(Type type, const Array &data);

} // namespace opsmith::exec
