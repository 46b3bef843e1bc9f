#include "opsmith/IR/Context.h"
#include "opsmith/IR/Operation.h"

#include "llvm/ADT/bit.h"

using namespace opsmith;

Block *Block::create(Context &context, ArrayRef<Type> argumentTypes) {
  auto *block = new (context.allocate(sizeof(Block))) Block();
  for (Type type : argumentTypes)
    block->addArgument(type);
  return block;
}

Value Block::addArgument(Type type, Location location) {
  Context &context = type.getContext();
  // The capacity is the next power of two, so it need not be stored.
  if (numArguments == 0 || llvm::has_single_bit(numArguments)) {
    auto *grown =
        static_cast<Value *>(context.allocate(sizeof(Value) * std::max(1U, 2 * numArguments)));
    llvm::copy(getArguments(), grown);
    arguments = grown;
  }
  auto *argument = new (context.allocate(sizeof(ArgumentImpl)))
      ArgumentImpl{{.type = type, .index = numArguments, .isBlockArgument = 1}, this, location};
  return arguments[numArguments++] = Value(argument);
}

Location Block::getArgumentLocation(unsigned index) const {
  return static_cast<ArgumentImpl *>(getArgument(index).getImpl())->location;
}

void Block::setArgumentLocation(unsigned index, Location location) {
  static_cast<ArgumentImpl *>(getArgument(index).getImpl())->location = location;
}

void Block::insert(Operation *op, Operation *before) {
  assert(!op->block && (!before || before->block == this) && "misplaced insertion");
  op->block = this;
  op->next = before;
  op->previous = before ? before->previous : last;
  (op->previous ? op->previous->next : first) = op;
  (before ? before->previous : last) = op;

  // Take a number between the neighbours' if there is one; else renumber when next asked.
  uint64_t low = op->previous ? op->previous->order : 0;
  uint64_t high = before ? before->order : low + (2 * uint64_t{Operation::kOrderGap});
  // The next op most likely goes after this one or, at the block's start, before it.
  uint64_t step = std::min<uint64_t>((high - low) / 2, Operation::kOrderGap);
  op->order = static_cast<uint32_t>(op->previous ? low + step : high - step);
  isOrdered = isOrdered && step != 0 && low < op->order;
}

Block *Region::append(Block *block) {
  assert(!block->parent && "the block is in a region already");
  block->parent = this;
  block->number = last ? last->number + 1 : 0;
  (last ? last->next : first) = block;
  return last = block;
}

void Region::takeBlocks(Region &other) {
  for (Block *block : other) {
    block->parent = nullptr;
    block->next = nullptr;
    append(block);
  }
  other.first = other.last = nullptr;
}

void Region::erase(Block *block) {
  while (Operation *op = block->back())
    op->erase();
  Block *previous = nullptr;
  for (Block *other = first; other != block; other = other->next)
    previous = other;
  (previous ? previous->next : first) = block->next;
  if (last == block)
    last = previous;
  block->parent = nullptr;
  block->next = nullptr;
}
