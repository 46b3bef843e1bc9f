/// Gathers decompositions and the functions that they call, and checks that none is recursive.

#include "Model/DecompositionReader.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::gen;

/// The ops whose decompositions lead from `from` to `goal`, ending with `goal`; empty if none do.
static SmallVector<StringRef> findPath(const Definition &from, const Definition &goal,
                                       llvm::SmallPtrSetImpl<const Definition *> &visited) {
  if (!from.decomposition || !visited.insert(&from).second)
    return {};
  for (const Definition *created : getCreatedOps(*from.decomposition)) {
    if (created == &goal)
      return {goal.irName};
    if (SmallVector<StringRef> path = findPath(*created, goal, visited); !path.empty()) {
      path.insert(path.begin(), created->irName);
      return path;
    }
  }
  return {};
}

/// `record` is the op's own, or a `Decomposition` for it.
void Reader::readDecomposition(const Record &record, const Record &opRecord) {
  checkDefinition(opRecord);
  Definition &op = getDefinition(opRecord);
  Origin origin{&record, nullptr, "decomposition"};
  if (op.decomposition) {
    error(origin, "'" + op.irName + "' has a decomposition already");
    return;
  }
  if (op.hasFlag("Terminator") || op.hasFlag("Symbol")) {
    error(origin,
          "'" + op.irName + "' is a terminator or a symbol, so other ops cannot replace it");
    return;
  }
  op.decomposition = DecompositionReader(*this, record, &op)
                         .readDecomposition(*record.getValueAsDag("decomposition"));
  llvm::SmallPtrSet<const Definition *, 8> visited;
  if (SmallVector<StringRef> path = findPath(op, op, visited); !path.empty())
    error(origin, "the decomposition of '" + op.irName + "' never ends: " + op.irName + " -> " +
                      llvm::join(path, " -> "));
}

void Reader::readDecompositions(ArrayRef<const Dialect *> chosen) {
  for (auto [function, record] : decompositionFunctions)
    function->body = DecompositionReader(*this, *record, nullptr)
                         .readFunctionBody(*record->getValueAsDag("body"), *function)
                         .value_or(Expr());
  for (auto [function, record] : decompositionFunctions)
    checkNotRecursive(*function, *record);
  if (countErrors() > 0)
    return;

  // Those of included dialects are read too, as a cycle may pass through them.
  auto isRead = [&](const Dialect *dialect) {
    return llvm::is_contained(chosen, dialect) || llvm::is_contained(model.dependencies, dialect);
  };
  for (const Record *record : getDefs("Op")) {
    llvm::SaveAndRestore scope(current, findOwner(*record));
    if (isRead(current) && !record->isValueUnset("decomposition"))
      readDecomposition(*record, *record);
  }
  for (const Record *record : getDefs("Decomposition")) {
    const Record &opRecord = *record->getValueAsDef("op");
    const Dialect *owner = findRewriteOwner(*record, {record->getValueAsDag("decomposition")},
                                            {opRecord.getValueAsDef("dialect")});
    if (!isRead(owner))
      continue;
    llvm::SaveAndRestore scope(current, owner);
    readDecomposition(*record, opRecord);
    if (Definition &op = getDefinition(opRecord); owner != op.dialect) {
      op.hasForeignDecomposition = true;
      if (owner == model.dialect)
        model.foreignDecompositions.push_back(&op);
    }
  }
}
