#include "opsmith/IR/Operation.h"

#include "opsmith/IR/Context.h"

#include "llvm/ADT/Twine.h"

using namespace opsmith;

static size_t countBounds(const OpInfo &info) {
  return info.hasVariadicGroups ? info.numOperandGroups + info.numResultGroups : 0;
}

size_t Operation::getBytes(const OpInfo &info, size_t numResults, size_t numOperands,
                           size_t numRegions, size_t numSuccessors) {
  return sizeof(Operation) + (numResults * sizeof(ValueImpl)) + (numOperands * sizeof(Use)) +
         (info.slots.size() * sizeof(Attribute)) + (numRegions * sizeof(Region)) +
         (numSuccessors * sizeof(Block *)) + (countBounds(info) * sizeof(uint32_t));
}

Operation *Operation::create(Context &context, const OpParts &parts) {
  const OpInfo &info = *parts.info;
  size_t size = getBytes(info, parts.resultTypes.size(), parts.operands.size(), parts.numRegions,
                         parts.successors.size());
  Operation *spare = parts.spare;
  assert((!spare || spare->erased) && "the spare op is in use");
  bool fits = spare && size <= getBytes(*spare->info, spare->numResults, spare->numOperands,
                                        spare->numRegions, spare->numSuccessors);
  auto *op = new (fits ? spare : context.allocate(size)) Operation(info, context);
  op->location = parts.location;
  op->setExtraAttrs(parts.extraAttrs);
  op->numResults = parts.resultTypes.size();
  op->numOperands = parts.operands.size();
  op->numRegions = parts.numRegions;
  op->numSuccessors = parts.successors.size();

  for (uint32_t i = 0; i < op->numResults; ++i)
    new (op->getResultStorage() + i) ValueImpl{.type = parts.resultTypes[i], .index = i};
  for (uint32_t i = 0; i < op->numOperands; ++i)
    new (&op->getUses()[i]) Use(op, parts.operands[i]);
  for (size_t i = 0; i < info.slots.size(); ++i) {
    Attribute attr = i < parts.slots.size() ? parts.slots[i] : Attribute();
    if (!attr && info.slots[i].presence == Presence::Defaulted)
      attr = context.getDefault(info.slots[i]);
    op->getSlots()[i] = attr;
  }
  for (Region &region : op->getRegions())
    new (&region) Region(op);
  llvm::copy(parts.successors, op->getSuccessors().begin());
  uint32_t end = 0;
  for (size_t group = 0; group < countBounds(info); ++group) {
    end = (group == info.numOperandGroups ? 0 : end) + parts.groupSizes[group];
    op->getGroupEnds()[group] = end;
  }
  return op;
}

bool Operation::hasUses() {
  return llvm::any_of(getResults(), [](Value result) { return result.hasUses(); });
}

/// The start and size of a group, among the operands or among the results.
std::pair<uint32_t, uint32_t> Operation::getGroupBounds(unsigned group) {
  unsigned position = group < info->numOperandGroups ? group : group - info->numOperandGroups;
  if (!info->hasVariadicGroups)
    return {position, 1};
  uint32_t start = position == 0 ? 0 : getGroupEnds()[group - 1];
  return {start, getGroupEnds()[group] - start};
}

ValueRange Operation::getGroup(unsigned group) {
  auto [start, size] = getGroupBounds(group);
  return (group < info->numOperandGroups ? getOperands() : getResults()).slice(start, size);
}

MutableArrayRef<Use> Operation::getGroupUses(unsigned group) {
  auto [start, size] = getGroupBounds(group);
  return getUses().slice(start, size);
}

unsigned Operation::findGroup(unsigned first, unsigned index) {
  if (!info->hasVariadicGroups)
    return first + index;
  while (getGroupEnds()[first] <= index)
    ++first;
  return first;
}

unsigned Operation::getGroupOfOperand(unsigned index) { return findGroup(0, index); }

unsigned Operation::getGroupOfResult(unsigned index) {
  return findGroup(info->numOperandGroups, index);
}

SmallVector<uint32_t, 8> Operation::getGroupSizes() {
  SmallVector<uint32_t, 8> sizes;
  for (int group = 0; group < info->numOperandGroups + info->numResultGroups; ++group)
    sizes.push_back(getGroupBounds(group).second);
  return sizes;
}

Attribute Operation::getSlotOrDefault(unsigned slot) {
  Attribute attr = getSlot(slot);
  return attr ? attr : getContext().getDefault(info->slots[slot]);
}

void Operation::setExtraAttrs(DictionaryAttr attrs) {
  Context &owner = getContext();
  hasExtraAttrs = attrs && !attrs.getChildren().empty();
  if (hasExtraAttrs)
    new (&extraAttrs) DictionaryAttr(attrs);
  else
    context = &owner;
}

Attribute Operation::getAttr(StringRef name) {
  std::optional<unsigned> slot = info->findSlot(name);
  return slot ? getSlot(*slot) : getExtraAttrs().lookup(name);
}

void Operation::setAttr(StringRef name, Attribute value) {
  if (std::optional<unsigned> slot = info->findSlot(name)) {
    getSlots()[*slot] = value;
    return;
  }
  SmallVector<NamedAttribute> entries(getExtraAttrs().getEntries());
  llvm::erase_if(entries, [&](NamedAttribute entry) { return entry.name.getValue() == name; });
  if (value)
    entries.push_back({StringAttr::get(getContext(), name), value});
  setExtraAttrs(DictionaryAttr::get(getContext(), entries));
}

bool Operation::contains(const Operation *other) const {
  while (other && other != this)
    other = other->getParentOp();
  return other != nullptr;
}

bool Operation::definesInside(Value value) const {
  Block *home = value.getBlock();
  return home && contains(home->getParentOp());
}

bool Operation::isBeforeInBlock(const Operation *other) const {
  assert(block && block == other->block && "the ops are in different blocks");
  if (!block->isOrdered) {
    size_t count = std::distance(block->begin(), block->end());
    // The wider the gaps, the rarer this is. Half of the numbers stay free for appending.
    uint32_t gap = std::max<size_t>(UINT32_MAX / 2 / count, 1);
    uint32_t position = 0;
    for (Operation *op : *block)
      op->order = position += gap;
    block->isOrdered = true;
  }
  return order < other->order;
}

bool Operation::walk(function_ref<WalkResult(Operation *)> visit) {
  if (WalkResult result = visit(this); result != WalkResult::Advance)
    return result != WalkResult::Stop;
  for (Region &region : getRegions())
    for (Block *inner : region)
      for (Operation *op : *inner)
        if (!op->walk(visit))
          return false;
  return true;
}

void Operation::walkPostOrder(function_ref<void(Operation *)> visit) {
  for (Region &region : getRegions())
    for (Block *inner : region)
      for (Operation *op : *inner)
        op->walkPostOrder(visit);
  visit(this);
}

void Operation::remove() {
  if (!block)
    return;
  (previous ? previous->next : block->first) = next;
  (next ? next->previous : block->last) = previous;
  block = nullptr;
  previous = next = nullptr;
}

void Operation::moveTo(Block *target, Operation *before) {
  if (before == this)
    return;
  remove();
  target->insert(this, before);
}

void Operation::erase() {
  remove();
  walkPostOrder([](Operation *op) {
    op->erased = 1;
    for (Use &use : op->getUses())
      use.set({});
  });
}

PendingDiagnostic Operation::emitError() const {
  return opsmith::emitError(getContext(), location);
}

PendingDiagnostic Operation::emitOpError() const {
  return {getContext(), Severity::Error, location, "'" + getName() + "' op "};
}
