/// Replacing an op with the ops that its definition decomposes it into.
///
///   Decompositions decompositions(context);
///   if (decompositions.contains(op)) {
///     Expansion expansion = decompositions.expand(op, symbols);
///     if (expansion.getFailure().empty())
///       expansion.commit(rewriter);
///   }
#pragma once

#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Rewrite/Rewriter.h"

#include "llvm/ADT/DenseMap.h"

#include <string>

namespace opsmith {

/// The verified ops of one op's decomposition. They stand before that op, unknown to any listener,
/// and are erased unless they are committed.
class Expansion {
public:
  Expansion(Operation *op, DecomposeFunction decompose, SymbolTables &symbols);
  Expansion(const Expansion &) = delete;
  Expansion &operator=(const Expansion &) = delete;
  ~Expansion();

  /// Why the op cannot be decomposed; empty if it can.
  StringRef getFailure() const { return failure; }
  /// The new ops in the op's block, in order.
  ArrayRef<Operation *> getOps() const { return ops; }
  /// The replacement for each result.
  ArrayRef<Value> getResults() const { return results; }
  /// Replaces the op, and returns the new ops.
  SmallVector<Operation *> commit(Rewriter &rewriter);

private:
  std::string checkOps(SymbolTables &symbols) const;

  Operation *op;
  SmallVector<Operation *> ops;
  SmallVector<Value, 2> results;
  std::string failure;
};

/// The decompositions that the dialects of a context give, for their own ops and for each other's.
class Decompositions {
public:
  explicit Decompositions(Context &context);

  bool contains(Operation *op) const { return find(op) != nullptr; }
  /// `op` has a decomposition, and verifies.
  Expansion expand(Operation *op, SymbolTables &symbols) const { return {op, find(op), symbols}; }
  /// Replaces an op that has no effects with its decomposition, if its scalar operands are
  /// constants and that folds to constants. Returns whether it did.
  bool fold(Rewriter &rewriter, Operation *op) const;

private:
  DecomposeFunction find(Operation *op) const {
    return op->getInfo().decompose ? op->getInfo().decompose : foreign.lookup(&op->getInfo());
  }
  using Constants = llvm::DenseMap<Value, Attribute>;
  bool evaluate(const Expansion &expansion, Constants &constants, SymbolTables &symbols,
                unsigned &remainingExpansions) const;

  llvm::SmallDenseMap<const OpInfo *, DecomposeFunction, 16> foreign;
};

} // namespace opsmith
