/// The interpreter's state while it runs.
///
/// A function is compiled once, to a closure for each op. Values are numbered into the slots of a
/// frame then, so nothing is looked up while it runs. Tensors and vectors are row-major arrays that
/// share their buffer until one is written to.
#pragma once

#include "DecomposedFunctions.h"
#include "RoundingModel.h"

#include "opsmith/Exec/Interpreter.h"
#include "opsmith/IR/SymbolTable.h"

namespace opsmith {
class Fiber;
} // namespace opsmith

namespace opsmith::exec {

class Frame;
struct Function;

/// Where a frame holds a value.
struct Slot {
  unsigned index = 0;
  bool isArray = false;
  /// Nothing reads the tensor after this use, which may therefore take its buffer.
  bool isLastUse = false;
};
using Slots = SmallVector<Slot, 4>;

/// Numbers of which some are constants and the rest, `kDynamic` here, are in slots.
struct MixedSlots {
  Shape statics;
  Slots values;
};

/// Runs one op. Returns false after reporting an error.
using Step = std::function<bool(Frame &)>;

/// A compiled block. The op that holds it acts on its terminator.
struct Body {
  Operation *owner = nullptr;
  Slots arguments;
  std::vector<Step> steps;
  Slots yields;
  /// What one run counts as, against the limit on steps.
  uint64_t cost = 1;

  bool run(Frame &frame) const;
};

/// A thread of a `gpu.launch`.
struct GpuThread {
  using Index = std::array<int64_t, 3>;
  Index threadId, blockId, blockDim, gridDim;
  Fiber *fiber = nullptr;
  /// Where it waits; null while it runs and once it has ended.
  Operation *barrier = nullptr;
};

class Machine {
public:
  explicit Machine(const InterpreterOptions &options);
  ~Machine();

  /// Reports if `steps` more would pass the limit.
  bool canSpend(Operation *op, uint64_t steps) const {
    return steps <= stepsLeft || reportStepLimit(op);
  }
  bool spend(Operation *op, uint64_t steps) {
    if (!canSpend(op, steps))
      return false;
    stepsLeft -= steps;
    if (stepsLeft < nextProgressUpdate)
      updateProgress();
    return true;
  }
  /// Reports if an array, beside `otherBytes`, would pass the limit on memory.
  bool canHold(Operation *op, ElementType element, ArrayRef<int64_t> shape,
               uint64_t otherBytes) const;
  std::optional<Array> allocate(Operation *op, ElementType element, ArrayRef<int64_t> shape,
                                Buffer::Contents contents = Buffer::Contents::Zeros);
  /// An uninitialized buffer with the layout of `type`.
  std::optional<Array> allocateMemRef(Operation *op, MemRefType type, ArrayRef<int64_t> shape);
  /// A row-major copy.
  std::optional<Array> copy(Operation *op, const Array &array);
  const Function &getFunction(Operation *function);

  /// The function that a `func.call` names; null unless it has a body.
  Operation *findCallee(Operation *call);
  Operation *lookupSymbol(Operation *user, Attribute reference);
  /// The buffer of each `memref.global` that the run has used.
  llvm::DenseMap<Operation *, std::optional<Array>> globals;

  const InterpreterOptions options;
  /// Null unless `options.rounding` is set.
  std::unique_ptr<RoundingModel> rounding;
  /// Counts deallocations, so that a long loop can tell cheaply that its buffers are still there.
  uint64_t numFrees = 0;
  uint64_t stepsLeft;
  SymbolTables ownSymbols;
  SymbolTables &symbols = options.symbols ? *options.symbols : ownSymbols;
  DecomposedFunctions decomposedFunctions{symbols};

private:
  bool reportStepLimit(Operation *op) const;
  void updateProgress();

  ProgressLine progress;
  /// The value of `stepsLeft` below which `progress` is next updated.
  uint64_t nextProgressUpdate;
  llvm::DenseMap<Operation *, std::unique_ptr<Function>> functions;
};

struct FrameSize {
  unsigned numScalars = 0;
  unsigned numArrays = 0;
};

/// The values of one call, or of one GPU thread.
class Frame {
public:
  Frame(Machine &machine, FrameSize size, const Frame *caller);

  Scalar &scalar(Slot slot) { return scalars[slot.index]; }
  Array &array(Slot slot) { return arrays[slot.index]; }
  int64_t getInt(Slot slot) { return static_cast<int64_t>(scalar(slot).bits); }
  void setInt(Slot slot, int64_t value) { scalar(slot) = {static_cast<uint64_t>(value)}; }
  Shape getInts(ArrayRef<Slot> slots);
  Shape getInts(const MixedSlots &list) {
    Shape numbers;
    numbers.resize_for_overwrite(list.statics.size());
    const Slot *next = list.values.begin();
    llvm::transform(list.statics, numbers.begin(),
                    [&](int64_t number) { return isDynamic(number) ? getInt(*next++) : number; });
    return numbers;
  }

  Array take(Slot slot) { return slot.isLastUse ? std::move(array(slot)) : array(slot); }
  /// The operand as an array that may be written: a memref itself, or a tensor that is not shared.
  std::optional<Array> takeDestination(Operation *op, Slot slot, bool isMemRef);
  /// Sets a result, unless making it failed.
  bool set(Slot slot, std::optional<Array> value);
  /// Passes values on all at once, as a branch does.
  void pass(ArrayRef<Slot> from, Frame &target, ArrayRef<Slot> to);
  void pass(ArrayRef<Slot> from, ArrayRef<Slot> to) { pass(from, *this, to); }

  /// What the values take, less the elements of arrays.
  size_t getBytes() const {
    return (scalars.size() * sizeof(Scalar)) + (arrays.size() * sizeof(Array));
  }
  /// Counts `bytes` more for the frames that are live, and reports if that is too many.
  bool hold(Operation *op, uint64_t bytes);

  Machine &machine;
  unsigned depthLeft;
  uint64_t heldBytes;
  GpuThread *thread = nullptr;
  /// The iteration of the innermost structured op.
  ArrayRef<int64_t> iteration;
  /// From `memref.alloca`; they end with the call.
  SmallVector<llvm::IntrusiveRefCntPtr<Buffer>, 0> stackBuffers;
  /// Of those made since the unused ones were last dropped. Waiting for a byte for each buffer
  /// keeps the search for them linear.
  size_t unsweptBytes = 0;

private:
  std::vector<Scalar> scalars;
  std::vector<Array> arrays;
};

/// A compiled region whose blocks may branch to each other.
struct Graph {
  struct Block {
    Body body;
    /// None for an exit, whose operands are the body's yields. With two, yield 0 chooses.
    SmallVector<std::pair<unsigned, Slots>, 2> successors;
  };
  std::vector<Block> blocks;

  const Slots &getArguments() const { return blocks.front().body.arguments; }
  /// Runs from the entry block, whose arguments are set. Returns the slots of the results.
  const Slots *run(Frame &frame) const;
};

struct Function : Graph, FrameSize {
  /// What making a frame counts as.
  uint64_t getCallSteps() const { return uint64_t(64) + numScalars + numArrays; }
  /// As `run`, and then ends the frame's stack buffers.
  const Slots *call(Frame &frame) const;
};

bool reportMissing(Operation *op, const Array &array);
bool reportOutOfBounds(Operation *op, const Array &array, ArrayRef<int64_t> index);

/// Each of these reports at `op` and returns false if the array cannot be accessed so.
inline bool checkLive(Operation *op, const Array &array) {
  // The base of a strided view has rank 0 even if the buffer is empty.
  return (!array.buffer->isFreed() && (!array.shape.empty() || array.fitsBuffer())) ||
         reportMissing(op, array);
}
inline bool checkIndex(Operation *op, const Array &array, ArrayRef<int64_t> index) {
  for (size_t dim = 0; dim != index.size(); ++dim)
    if (index[dim] < 0 || index[dim] >= array.shape[dim])
      return reportOutOfBounds(op, array, index);
  return checkLive(op, array);
}
bool checkInitialized(Operation *op, const Array &array);
bool checkSameShape(Operation *op, const Array &source, const Array &target);

inline bool Body::run(Frame &frame) const {
  if (!frame.machine.spend(owner, cost))
    return false;
  if (frame.depthLeft == 0)
    return owner->emitOpError() << "is nested in too many calls and regions for the interpreter";
  --frame.depthLeft;
  for (const Step &step : steps)
    if (!step(frame))
      return false;
  ++frame.depthLeft;
  return true;
}

} // namespace opsmith::exec
