/// Prints one lowered function as its kernels and the body of its host function.
///
/// The emitter decides nothing but names. Statements.cpp has what the host and kernels share,
/// Emitter.cpp launches and buffers, and EntryPoints.cpp the functions that users call.
#pragma once

#include "Constants.h"
#include "Listing.h"
#include "Pipeline.h"
#include "Scalars.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace opsmith::cuda {

/// Whether `op` is one of the `nvgpu` ops.
bool isMatrixOp(Operation *op);

/// What the functions of one .cu file share.
struct FileState {
  const Architecture &architecture;
  const ConstantTable &constants;
  /// The kernels and host functions so far.
  Listing code = {};
  bool hasMatrixOps = false;
  int64_t maxSharedBytes = 0;
};

class FunctionEmitter {
public:
  /// `function` is the one behind `launcher`, or its size function. `parameterNames` has a name for
  /// each of its arguments. What the emitter learns of kernels and memory goes to `launcher`.
  FunctionEmitter(func::FuncOp function, ArrayRef<std::string> parameterNames,
                  const WorkspacePlan &workspace, Launcher &launcher, FileState &file);

  /// Returns the declaration of each parameter, such as `const float *arg0`.
  SmallVector<std::string> declareParameters() const;
  /// Appends the kernels to the file, and then the function. `results` has the name of an
  /// `int64_t *` parameter, and an index there, for each returned value.
  bool run(const Twine &prototype, ArrayRef<std::pair<std::string, size_t>> results = {});

private:
  // Statements.cpp
  bool emitBlock(Block *block);
  bool emitOp(Operation *op);
  bool emitFor(Operation *op);
  bool emitIf(Operation *op);
  bool emitWhile(Operation *op);
  bool emitArithmetic(Operation *op);
  void emitLoad(Operation *op);
  void emitStore(Operation *op);
  /// Returns false if `op` is none of the ops that only name constants, registers or addresses.
  bool emitAlias(Operation *op);
  void emitAssert(Operation *op);
  /// Declares a variable for each of `variables`, initialized from `initial` unless that is empty.
  void declareVariables(ValueRange variables, ValueRange initial = {});
  void assign(ValueRange variables, ValueRange newValues);

  // MatrixOps.cpp
  bool emitMatrixOp(Operation *op);

  // Emitter.cpp
  bool emitLaunch(Operation *op);
  bool emitKernel(Operation *op, ArrayRef<std::string> parameters);
  bool emitWorkgroupBuffers(Operation *launch);
  bool emitPrivateBuffer(Operation *op, Value buffer);
  bool emitBuffer(Operation *op);
  void emitAllocation(Operation *op);
  void emitGlobal(Operation *op);
  void emitBufferCheck(size_t index, Value buffer, const Expression &length);

  CppType getCppType(Value value) const;
  /// Returns the next name that starts with `stem`.
  std::string makeName(StringRef stem);
  void bind(Value value, const Expression &expression);
  /// Binds `value` to a new variable, and returns a declaration such as `int64_t n3`.
  std::string declareVariable(Value value, StringRef stem);
  const Expression &getExpression(Value value) const { return expressions.at(value); }
  /// Returns the text of `value` for a context that converts it to its type.
  std::string printValue(Value value) const { return getExpression(value).printConverted(); }
  bool isInKernel() const { return out != &host; }

  func::FuncOp function;
  const WorkspacePlan &workspace;
  Launcher &launcher;
  FileState &file;
  Listing host;
  Listing *out = &host;
  /// Those of the host, or of the kernel being emitted. Each has the `CppType` of its value.
  llvm::DenseMap<Value, Expression> expressions;
  llvm::StringMap<unsigned> nameCounts;
  /// The buffer parameters that nothing writes.
  llvm::DenseSet<Value> readOnly;
  bool hasConstantsAddress = false;
  /// The kernel that was emitted last.
  KernelInfo kernel;
  int64_t dynamicSharedBytes = 0;
  int64_t privateBytes = 0;
};

} // namespace opsmith::cuda
