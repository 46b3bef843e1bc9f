/// The stages between a scheduled module and its text, in the order that they run.
#pragma once

#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Target/CUDA/Compile.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith::cuda {

/// Refuses types whose sizes or strides could overflow an offset.
bool checkSizeLimit(Operation *module);

/// Asserts before each structured op outside a parallel loop or launch that it indexes each operand
/// within that operand's sizes.
void assertMatchingSizes(func::FuncOp function);

/// On an `scf.for`: its 64-bit induction variable could overflow in the last step.
inline constexpr llvm::StringLiteral kMayOverflowAttr = "opsmith.may_overflow";
/// Sets `kMayOverflowAttr` on the program's own loops. Those that transforms add later count
/// elements, so they cannot overflow.
void markOverflowingLoops(Operation *module);

/// Stores each dynamic size of the results to a separate 0-d buffer. Bufferization turns results
/// into outputs, whose views need not show those sizes.
void recordResultSizes(func::FuncOp function);

/// A transform script that prepares a module for the GPU and gives a kernel to each structured op
/// that is in none. `module` is already prepared.
std::string writeAutomaticSchedule(Operation *module, const Architecture &architecture);

/// Leaves of the vector dialect only `from_elements`, `shape_cast`, `extract` of an element at a
/// constant position, and loads and stores of one row that a GPU does at once. Those need their
/// `alignment` attribute.
bool lowerVectors(func::FuncOp function);

/// Whether `op` is a launch, or `formKernels` makes all of it into one.
bool becomesKernel(Operation *op);
/// Puts everything that touches memory in a launch, but for loads whose values the host needs, and
/// distributes the launches that have one thread a block.
bool formKernels(func::FuncOp function);

/// Replaces the stores of `recordResultSizes`: `function` now returns every size of every result.
/// `signature` is its type from before its results became outputs.
void returnResultSizes(func::FuncOp function, FunctionType signature);

/// Replaces every memref with a flat one, and views with arithmetic on indices.
///
/// The function gets its launcher's parameters, less the stream; `numInputs` of its arguments were
/// there before its outputs. A buffer parameter is then used only through a
/// `memref.reinterpret_cast` that gives its length. Buffers allocated in a launch become static.
bool flattenMemRefs(func::FuncOp function, unsigned numInputs);

/// Moves loads on the host, and the arithmetic on their values, into the kernels that use them, so
/// that the launcher does not wait for the stream. Loads whose values the host needs stay.
void sinkDeviceScalars(func::FuncOp function);

/// Replaces affine ops with `arith` ops that promise not to overflow.
void expandAffineOps(Operation *root);

/// Computes in `i32` those indices of kernels that are sure to fit, and simplifies divisions.
/// Erases what that leaves unused.
void narrowIndices(func::FuncOp function);

/// The placement of the temporaries whose sizes follow from the launcher's scalar parameters.
struct WorkspacePlan {
  /// The result of a new `memref.alloc` of bytes; null if there is no such temporary.
  Value buffer;
  /// The byte offset in `buffer` for the `memref.alloc` of each temporary, which has no
  /// `memref.dealloc`. These uses are not in the IR, so nothing may simplify the function later.
  llvm::DenseMap<Operation *, Value> offsets{};
};
/// Temporaries with disjoint lifetimes share memory.
WorkspacePlan planWorkspace(func::FuncOp function);

/// Returns a new function, in no block, of the scalar parameters of `function`. It returns what
/// `returnResultSizes` made `function` return, which no longer does, and then the size of the
/// workspace. A size that depends on the contents of a buffer is -1.
func::FuncOp extractSizeFunction(func::FuncOp function, const WorkspacePlan &workspace);

/// Whether `op` is an integer division or remainder that may raise SIGFPE on the host.
bool mayTrap(Operation *op);
/// Asserts before each op outside a kernel that it has a defined result and terminates: no divisor
/// is 0, no quotient overflows, and each loop's step is positive.
void guardHostOps(func::FuncOp function);

struct LoweredFunction {
  func::FuncOp op;
  Launcher launcher;
  WorkspacePlan workspace = {};
};

/// Prints functions that hold only `scf.for`, `scf.if`, `scf.while`, launches, flat memrefs and
/// scalar arithmetic. Anything else is an error.
std::optional<Program> emit(ArrayRef<LoweredFunction> functions, const CompileOptions &options);

} // namespace opsmith::cuda
