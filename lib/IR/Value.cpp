#include "opsmith/IR/Value.h"

#include "opsmith/IR/Operation.h"

using namespace opsmith;

Block *Value::getBlock() const {
  Operation *definition = getDefiningOp();
  return definition ? definition->getBlock() : static_cast<ArgumentImpl *>(impl)->block;
}

void Value::replaceAllUsesWith(Value other) const {
  if (other == *this)
    return;
  while (impl->firstUse)
    impl->firstUse->set(other);
}

void Use::set(Value newValue) {
  if (link) {
    *link = next;
    if (next)
      next->link = link;
  }
  value = newValue;
  link = value ? &value.getImpl()->firstUse : nullptr;
  next = link ? std::exchange(*link, this) : nullptr;
  if (next)
    next->link = &next;
}

unsigned Use::getIndex() const { return this - owner->getUses().data(); }

SmallVector<Value, 6> ValueRange::toVector() const { return {begin(), end()}; }

SmallVector<Type, 6> ValueRange::getTypes() const {
  SmallVector<Type, 6> types;
  for (Value value : *this)
    types.push_back(value.getType());
  return types;
}
