/// Turns a function into steps. Each family of ops has a file that says how.
#pragma once

#include "Machine.h"

#include "llvm/ADT/StringMap.h"

namespace opsmith::exec {

/// The frame of a GPU thread, which holds only the values that its region uses.
struct ThreadValues : FrameSize {
  /// Where the values from outside the region are in the host's frame, and in the thread's.
  Slots inHost, inThread;
};

class Compiler {
public:
  explicit Compiler(Machine &machine) : machine(machine) {}

  Function compileFunction(Operation *function);
  Graph compileGraph(Region &region);
  Body compileBlock(Block *block);
  /// The first block of a region.
  Body compileRegion(Operation *op, unsigned region = 0) {
    return compileBlock(op->getRegion(region).front());
  }

  /// Calls `compile`, which compiles the region of `op`, with slots numbered anew.
  ThreadValues compileForThreads(Operation *op, function_ref<void()> compile);

  /// The slot of a value that is set, or read without being taken.
  Slot get(Value value);
  Slots get(ValueRange values);
  /// The slot of an operand of `op`, which says whether `op` may take it.
  Slot use(Operation *op, Value operand);
  Slots use(Operation *op, ValueRange operands);
  /// The slot in which the insertions into a shared output of an `scf.forall` gather.
  Slot getGathered(Value sharedOut);
  MixedSlots get(ArrayRef<int64_t> statics, ValueRange values) {
    return {Shape(statics), get(values)};
  }

  Machine &machine;
  /// Whether the ops being compiled are in the body of a structured op with a reduction loop.
  bool isInReduction = false;

private:
  /// The last op in a tensor's block that uses it, perhaps in its regions.
  struct Lifetime {
    Operation *lastUser = nullptr;
    unsigned numUses = 0;
  };
  Lifetime getLifetime(Value value);
  Step compileOp(Operation *op);

  llvm::DenseMap<Value, Slot> slots;
  llvm::DenseMap<Value, Slot> gathered;
  llvm::DenseMap<Value, Lifetime> lifetimes;
  unsigned numScalars = 0;
  unsigned numArrays = 0;
};

/// How to compile each op, by name.
class OpTable : public llvm::StringMap<std::function<Step(Compiler &, Operation *)>> {
public:
  template <typename OpT> void add(Step (*compile)(Compiler &, OpT)) {
    (*this)[OpT::info.name] = [=](Compiler &c, Operation *op) { return compile(c, OpT(op)); };
  }
};

void addArithmeticOps(OpTable &table);
void addControlOps(OpTable &table);
void addGpuOps(OpTable &table);
void addViewOps(OpTable &table);
void addDataOps(OpTable &table);
void addLinalgOps(OpTable &table);
void addPrintOps(OpTable &table);
/// Any op with the structured interface; empty for another.
Step compileStructured(Compiler &c, Operation *op);
/// Whether `op` is in the table or is structured, and so needs no decomposition.
bool hasImplementation(Operation *op);

/// Runs `body` once for each index of `shape`, as threads that wait for each other at barriers.
/// `start` sets each one's arguments.
bool runAsThreads(Operation *op, Frame &host, const ThreadValues &values, ArrayRef<int64_t> shape,
                  function_ref<void(Frame &, ArrayRef<int64_t>)> start, const Body &body);

/// A step that only reports. What cannot be run is an error only if it is reached.
Step refuse(Operation *op, std::string why);

inline ElementType getElement(Value value) { return *ElementType::of(value.getType()); }
inline bool isMemRef(Value value) {
  return value.getType().is<MemRefType>() || value.getType().is<UnrankedMemRefType>();
}

} // namespace opsmith::exec
