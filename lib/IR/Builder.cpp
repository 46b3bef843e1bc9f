#include "opsmith/IR/Builder.h"

#include "opsmith/IR/Context.h"
#include "opsmith/IR/Mapping.h"

using namespace opsmith;

Builder Builder::before(Operation *op) {
  Builder builder(op->getContext());
  builder.setInsertionPoint(op);
  builder.setLocation(op->getLocation());
  return builder;
}

Operation *Builder::create(const OpInfo &info, ArrayRef<ValueRange> operands,
                           ArrayRef<ArrayRef<Type>> results, ArrayRef<Attribute> slots,
                           ArrayRef<Block *> successors, unsigned numVariadicRegions) {
  if (info.dialect)
    context->loadDialect(*info.dialect);
  SmallVector<Value, 8> values;
  SmallVector<Type, 4> types;
  SmallVector<uint32_t, 8> sizes;
  for (ValueRange group : operands) {
    llvm::append_range(values, group);
    sizes.push_back(group.size());
  }
  for (ArrayRef<Type> group : results) {
    llvm::append_range(types, group);
    sizes.push_back(group.size());
  }
  unsigned numRegions = info.regions.size();
  if (info.hasTrait(trait::VariadicRegions))
    numRegions = numRegions - 1 + numVariadicRegions;
  return insert(
      Operation::create(*context, {.info = &info,
                                   .location = location,
                                   .operands = values,
                                   .resultTypes = types,
                                   .groupSizes = sizes,
                                   .slots = slots,
                                   .numRegions = numRegions,
                                   .successors = successors,
                                   .spare = spare && spare->isErased() ? spare : nullptr}));
}

static void notifyCreated(Listener *listener, Operation *root) {
  if (listener)
    root->walkPostOrder([&](Operation *op) { listener->notifyCreated(op); });
}

Operation *Builder::insert(Operation *op) {
  if (block)
    block->insert(op, point);
  notifyCreated(listener, op);
  return op;
}

Operation *Builder::cloneShell(Operation *op, ValueRange operands, ArrayRef<Type> resultTypes,
                               ArrayRef<uint32_t> groupSizes) {
  return insert(
      Operation::create(*context, {.info = &op->getInfo(),
                                   .location = op->getLocation(),
                                   .operands = operands,
                                   .resultTypes = resultTypes,
                                   .groupSizes = groupSizes,
                                   .slots = op->getSlots(),
                                   .extraAttrs = op->getExtraAttrs(),
                                   .numRegions = static_cast<unsigned>(op->getRegions().size()),
                                   .successors = op->getSuccessors()}));
}

// Copying takes two passes, as a use may come before its definition: the first copies the ops
// with their old operands, and the second replaces those.

static void copyBlocks(Region &from, Region &to, Mapping &mapping);

static void copyRegions(Operation *from, Operation *to, Mapping &mapping) {
  for (auto [source, target] : llvm::zip_equal(from->getRegions(), to->getRegions()))
    copyBlocks(source, target, mapping);
}

static Operation *copyOp(Operation *op, Mapping &mapping) {
  Operation *copy =
      Builder(op->getContext())
          .cloneShell(op, op->getOperands(), op->getResults().getTypes(), op->getGroupSizes());
  mapping.mapAll(op->getResults(), copy->getResults());
  copyRegions(op, copy, mapping);
  return copy;
}

static void copyBlocks(Region &from, Region &to, Mapping &mapping) {
  for (Block *block : from) {
    Block *copy = to.append(Block::create(from.getParentOp()->getContext()));
    mapping.map(block, copy);
    for (Value argument : block->getArguments())
      mapping.map(argument, copy->addArgument(argument.getType(),
                                              block->getArgumentLocation(argument.getIndex())));
    for (Operation *op : *block)
      copy->insert(copyOp(op, mapping));
  }
}

static void remap(Operation *root, const Mapping &mapping) {
  root->walkPostOrder([&](Operation *op) {
    for (Use &use : op->getUses())
      use.set(mapping.lookup(use.get()));
    for (Block *&successor : op->getSuccessors())
      successor = mapping.lookup(successor);
  });
}

Operation *Builder::clone(Operation *op, Mapping &mapping) {
  Operation *copy = copyOp(op, mapping);
  remap(copy, mapping);
  return insert(copy);
}

Operation *Builder::cloneWith(Operation *op, ValueRange operands, ArrayRef<Type> resultTypes) {
  assert(operands.size() == op->getNumOperands() && "the operand groups keep their sizes");
  SmallVector<uint32_t, 8> sizes = op->getGroupSizes();
  if (resultTypes.size() != op->getNumResults()) {
    sizes.truncate(op->getInfo().numOperandGroups);
    [[maybe_unused]] bool fits =
        shareAmongGroups(op->getInfo().getResultGroups(), resultTypes.size(), sizes);
    assert(fits && "the op cannot have that many results");
  }
  Operation *copy = Builder(*context).cloneShell(op, operands, resultTypes, sizes);
  Mapping mapping;
  copyRegions(op, copy, mapping);
  remap(copy, mapping);
  return insert(copy);
}

void Builder::cloneRegion(Region &from, Region &to, Mapping &mapping) {
  copyBlocks(from, to, mapping);
  for (Block *original : from) {
    for (Operation *op : *mapping.lookup(original)) {
      remap(op, mapping);
      notifyCreated(listener, op);
    }
  }
}
