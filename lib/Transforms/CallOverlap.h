/// What a module's calls show about the memref arguments and results of its functions.
#pragma once

#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/IR/SymbolTable.h"

#include "llvm/ADT/DenseSet.h"

namespace opsmith {

class CallOverlap {
public:
  /// How two arguments of one function relate over all its calls. Each case admits more than the
  /// one before.
  enum class Relation : uint8_t { Disjoint, SameOrDisjoint, Unknown };

  /// The facts of the innermost `OverlapScope`, with the IR that holds `value` analyzed.
  static const CallOverlap &get(Value value);

  Relation getRelation(Value lhs, Value rhs) const { return relations.lookup({lhs, rhs}); }
  /// Whether some call passes, as `argument`, a view that may overlap another argument.
  bool isShared(Value argument) const { return shared.contains(argument); }
  /// Whether some call passes, or returns, as `value` a view that may name one element twice.
  bool mayRepeatElements(Value value) const { return repeating.contains(value); }
  /// Whether some call passes what may be a view of a `memref.global`.
  bool mayReceiveGlobal(Value argument) const { return receivingGlobals.contains(argument); }
  /// Whether the callee allocates this result of a call, and returns no other view of it.
  bool isFresh(Value result) const { return fresh.contains(result); }

private:
  void analyze(Operation *root);
  /// These return whether they learned anything.
  bool recordArguments(func::CallOp call, Block *callee);
  bool recordFreshResults(func::CallOp call, Block *callee);
  bool recordRepeatingResults(func::CallOp call, Block *callee);

  llvm::DenseSet<Operation *> roots;
  /// Holds both orders of each pair that is not disjoint.
  llvm::DenseMap<std::pair<Value, Value>, Relation> relations;
  llvm::DenseSet<Value> shared, repeating, receivingGlobals, fresh;
};

/// Whether `memref` may lie in a `memref.global`. It needs an `OverlapScope`.
bool mayViewGlobal(Value memref);

} // namespace opsmith
