/// The part of a launcher that depends only on its scalar parameters.
#pragma once

#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Mapping.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith::cuda {

class ParameterSlice {
public:
  explicit ParameterSlice(func::FuncOp function);

  /// Whether `value` can be computed before any kernel has run or any buffer is read.
  bool contains(Value value) const;
  /// Clones the ops that compute `values`, which are in the slice, but for values that `mapping`
  /// already has.
  void clone(Builder &b, ArrayRef<Value> values, Mapping &mapping) const;

private:
  func::FuncOp function;
  /// The index of each op of the slice, in program order.
  llvm::DenseMap<Operation *, unsigned> indices;
};

} // namespace opsmith::cuda
