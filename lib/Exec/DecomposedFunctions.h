/// Copies of functions in which the ops that the interpreter has no implementation for are replaced
/// with their decompositions. The functions themselves do not change.
#pragma once

#include "opsmith/IR/SymbolTable.h"

#include <string>

namespace opsmith::exec {

class DecomposedFunctions {
public:
  explicit DecomposedFunctions(SymbolTables &symbols) : symbols(symbols) {}
  DecomposedFunctions(const DecomposedFunctions &) = delete;
  DecomposedFunctions &operator=(const DecomposedFunctions &) = delete;
  ~DecomposedFunctions();

  /// A new copy of `function`, or `function` itself if it has no such op.
  Operation *decompose(Operation *function);
  /// Why an op with no implementation was left in a function that `decompose` returned.
  std::string explainUnsupportedOp(Operation *op) const;

private:
  SymbolTables &symbols;
  SmallVector<Operation *> copies;
  llvm::DenseMap<Operation *, std::string> failures;
};

} // namespace opsmith::exec
