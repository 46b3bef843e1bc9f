/// One call of a function, on any back end.
#pragma once

#include "opsmith/Exec/Call.h"
#include "opsmith/Exec/Interpreter.h"
#include "opsmith/Target/CUDA/Runtime.h"

namespace opsmith {

using exec::getSignature;
using exec::Output;
using exec::Outputs;

/// Each of these leaves `inputs` as they were, and returns nothing after reporting an error.
std::optional<Outputs> callOnInterpreter(func::FuncOp function, ArrayRef<exec::Array> inputs,
                                         const exec::InterpreterOptions &options);

/// Applies the schedule, and consumes the module. `counters` is set if the launcher was called.
std::optional<Outputs> callOnCuda(cuda::Machine machine, Operation *module, func::FuncOp function,
                                  ArrayRef<exec::Array> inputs,
                                  const exec::InterpreterOptions &options,
                                  std::optional<cuda::Counters> &counters);

} // namespace opsmith
