#include "ConstantPool.h"

#include "opsmith/IR/Context.h"

using namespace opsmith;

Value ConstantPool::fold(Operation *op, ArrayRef<Attribute> operands) {
  uint32_t firstNewId = rewriter.getContext().getNumAttributes();
  FoldResult folded = op->getInfo().fold(op, operands);
  if (Attribute constant = folded.getConstant())
    return materialize(op, constant, constant.getStorage()->id >= firstNewId);
  // It may have copied a constant into the op whose value it returns.
  if (folded.getValue())
    keepValues();
  return folded.getValue();
}

Value ConstantPool::materialize(Operation *op, Attribute constant, bool isNew) {
  auto *create = op->getInfo().dialect->materializeConstant;
  if (!create || op->hasTrait(trait::ConstantLike))
    return {};
  if (!isNew)
    rewriter.getContext().keep(constant);
  rewriter.startAt(op);
  rewriter.offerSpare(spares.empty() ? nullptr : spares.pop_back_val());
  numCreated = 0;
  Value value = create(rewriter, constant, op->getResult().getType());
  rewriter.offerSpare(nullptr);
  Operation *created = value ? value.getDefiningOp() : nullptr;
  if (!created || !created->hasTrait(trait::ConstantLike))
    return value;
  bool ownsOp = !isWatched && numCreated == 1 && created == newest;
  bool ownsValue = ownsOp && isNew && created->getSlots() == ArrayRef(constant);
  return gather({created, ownsOp, ownsValue})->getResult();
}

bool ConstantPool::isGathered(Operation *op) const {
  return op->hasTrait(trait::ConstantLike) && op->getSlots().size() == 1 &&
         gathered.lookup({op->getBlock(), op->getSlot(0)}).op == op;
}

Operation *ConstantPool::gather(Entry entry) {
  Operation *op = entry.op;
  if (op->getNumOperands() != 0 || op->getNumResults() != 1 || op->getSlots().size() != 1 ||
      op->getExtraAttrs())
    return op;
  Region *region = op->getBlock()->getParent();
  for (Operation *parent = region->getParentOp();
       parent != root && !parent->hasTrait(trait::IsolatedFromAbove | trait::Unregistered);
       parent = region->getParentOp())
    region = parent->getBlock()->getParent();
  Block *home = region->front();

  auto [position, isFirst] = gathered.try_emplace({home, op->getSlot(0)}, entry);
  if (!isFirst) {
    Operation *known = position->second.op;
    if (known == op || &known->getInfo() != &op->getInfo() ||
        known->getResult().getType() != op->getResult().getType())
      return op;
    rewriter.replaceOp(op, known);
    if (entry.ownsOp)
      spares.push_back(op);
    return known;
  }
  // Those that are already at the top keep their order.
  Operation *previous = op->getPrevious();
  if (op->getBlock() != home || (previous && !isGathered(previous)))
    op->moveTo(home, home->front());
  return op;
}

void ConstantPool::notifyErased(Operation *op) {
  if (!isGathered(op))
    return;
  Attribute value = op->getSlot(0);
  auto position = gathered.find({op->getBlock(), value});
  if (position->second.ownsOp)
    spares.push_back(op);
  if (position->second.ownsValue)
    deadValues.push_back(value);
  gathered.erase(position);
}

void ConstantPool::forgetDeadValues() {
  for (Attribute value : deadValues)
    if (value.getStorage()->id >= firstOwnedId)
      rewriter.getContext().forget(value);
  deadValues.clear();
}

void ConstantPool::keepValues() { firstOwnedId = rewriter.getContext().getNumAttributes(); }
