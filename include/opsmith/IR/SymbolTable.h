/// Finding ops by their `sym_name`.
#pragma once

#include "opsmith/IR/Operation.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

/// The `sym_name` of an op; null if it has none.
StringAttr getSymbolName(Operation *op);

/// Indexes each table when first asked. Adding, erasing or renaming symbols makes it stale.
class SymbolTables {
public:
  /// Uses the tables that `other` has indexed, and never changes it, so threads may share one.
  void borrow(const SymbolTables &other) { lender = &other; }
  void index(Operation *table) { getIndex(table); }
  /// The first op directly inside `table` with that name; null if there is none.
  Operation *lookupIn(Operation *table, StringAttr name);
  /// Resolves a reference in the closest symbol table that is or encloses `from`.
  Operation *lookup(Operation *from, SymbolRefAttr reference);
  /// Makes references inside `copy`, which is in no block, resolve as they do in `original`. A null
  /// `original` undoes that.
  void setOriginal(Operation *copy, Operation *original);

private:
  using Index = llvm::DenseMap<StringAttr, Operation *>;
  const Index &getIndex(Operation *table);

  llvm::DenseMap<Operation *, Index> tables;
  llvm::DenseMap<Operation *, Operation *> originals;
  const SymbolTables *lender = nullptr;
};

} // namespace opsmith
