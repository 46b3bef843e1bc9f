/// The arguments and the outputs of one call of a function, on any back end.
#pragma once

#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Exec/Array.h"

namespace opsmith::exec {

/// A result of a call, or a memref argument after it.
struct Output {
  /// "result0" or "arg2".
  std::string name;
  Array array;
};
using Outputs = std::vector<Output>;

FunctionType getSignature(func::FuncOp function);

/// The inputs, with each memref in a buffer of its own, laid out as its type says. Gives nothing
/// after reporting an error.
std::optional<std::vector<Array>> placeArguments(func::FuncOp function, ArrayRef<Array> inputs);

/// The results, and then the memref arguments or, with `includesAll`, every argument.
Outputs collectOutputs(FunctionType signature, ArrayRef<Array> arguments, ArrayRef<Array> results,
                       bool includesAll = false);

/// Reports at `function`, and returns false, if an output has an uninitialized element.
bool checkOutputsInitialized(func::FuncOp function, ArrayRef<Output> outputs);

} // namespace opsmith::exec
