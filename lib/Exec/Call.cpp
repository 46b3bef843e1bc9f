#include "opsmith/Exec/Call.h"

#include "opsmith/Asm/Printer.h"

using namespace opsmith;
using namespace opsmith::exec;

static bool isMemRef(Type type) { return type.is<MemRefType>() || type.is<UnrankedMemRefType>(); }

FunctionType exec::getSignature(func::FuncOp function) {
  return function.getFunctionType().as<FunctionType>();
}

std::optional<std::vector<Array>> exec::placeArguments(func::FuncOp function,
                                                       ArrayRef<Array> inputs) {
  std::vector<Array> arguments;
  for (const auto &[i, type, input] : llvm::enumerate(getSignature(function).getInputs(), inputs)) {
    std::optional<Array> argument = isMemRef(type) ? placeArgument(type, input) : input;
    if (!argument) {
      function->emitError() << "argument " << i << " does not fit in memory as " << type;
      return std::nullopt;
    }
    arguments.push_back(*argument);
  }
  return arguments;
}

Outputs exec::collectOutputs(FunctionType signature, ArrayRef<Array> arguments,
                             ArrayRef<Array> results, bool includesAll) {
  Outputs outputs;
  for (auto [i, result] : llvm::enumerate(results))
    outputs.push_back({"result" + std::to_string(i), result});
  for (const auto &[i, type, argument] : llvm::enumerate(signature.getInputs(), arguments))
    if (includesAll || isMemRef(type))
      outputs.push_back({"arg" + std::to_string(i), argument});
  return outputs;
}

bool exec::checkOutputsInitialized(func::FuncOp function, ArrayRef<Output> outputs) {
  for (const auto &[name, array] : outputs)
    if (std::optional<Shape> index = array.findUninitialized())
      return function->emitError()
             << "element " << formatIndex(*index) << " of " << name << " is left uninitialized";
  return true;
}
