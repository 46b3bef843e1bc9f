#include "opsmith/IR/SymbolTable.h"

#include "opsmith/IR/Parallel.h"

using namespace opsmith;

StringAttr opsmith::getSymbolName(Operation *op) {
  return op->getAttr("sym_name").as<StringAttr>();
}

const SymbolTables::Index &SymbolTables::getIndex(Operation *table) {
  if (lender)
    if (auto lent = lender->tables.find(table); lent != lender->tables.end())
      return lent->second;
  auto [entry, isNew] = tables.try_emplace(table);
  if (isNew) {
    SmallVector<Operation *> children = getChildren(table);
    entry->second.reserve(children.size());
    for (Operation *op : children)
      if (StringAttr symbol = getSymbolName(op))
        entry->second.try_emplace(symbol, op);
  }
  return entry->second;
}

Operation *SymbolTables::lookupIn(Operation *table, StringAttr name) {
  return getIndex(table).lookup(name);
}

Operation *SymbolTables::lookup(Operation *from, SymbolRefAttr reference) {
  while (from && !from->hasTrait(trait::SymbolTable))
    from = from->getBlock() ? from->getParentOp() : originals.lookup(from);
  for (StringAttr name : reference.getPath()) {
    if (!from || !from->hasTrait(trait::SymbolTable))
      return nullptr;
    from = lookupIn(from, name);
  }
  return from;
}

void SymbolTables::setOriginal(Operation *copy, Operation *original) {
  if (original)
    originals[copy] = original;
  else
    originals.erase(copy);
}
