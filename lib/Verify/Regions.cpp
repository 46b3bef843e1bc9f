#include "opsmith/Verify/Regions.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Verify/Functions.h"

using namespace opsmith;

static ArrayRef<GroupInfo> getArgumentGroups(const OpInfo &info) {
  return info.groups.drop_front(info.numOperandGroups + info.numResultGroups);
}

ValueRange opsmith::getBlockArguments(Operation *op, unsigned group) {
  ArrayRef<GroupInfo> groups = op->getInfo().groups;
  const GroupInfo &wanted = groups[group];
  Block *entry = op->getRegion(wanted.region).front();
  if (!entry)
    return {};
  Eval e(op->getContext());
  ArrayRef<Value> rest = entry->getArguments();
  for (const GroupInfo &other : getArgumentGroups(op->getInfo())) {
    if (other.region != wanted.region)
      continue;
    size_t count = other.arity == Arity::Single ? 1
                   : other.types                ? other.types(e, op).size()
                                                : rest.size();
    ArrayRef<Value> taken = rest.take_front(count);
    if (&other == &wanted)
      return taken;
    rest = rest.drop_front(taken.size());
  }
  llvm_unreachable("not a block-argument group");
}

namespace {
struct DeclaredArguments {
  ArrayRef<Type> types;
  /// The region's first group; null if it has no named arguments.
  const GroupInfo *first = nullptr;
  /// Whether more may follow `types`.
  bool isOpen = false;
};
} // namespace

static DeclaredArguments getDeclaredArguments(Eval &e, Operation *op, unsigned region) {
  DeclaredArguments declared;
  for (const GroupInfo &group : getArgumentGroups(op->getInfo())) {
    if (group.region != region)
      continue;
    if (!declared.first)
      declared.first = &group;
    declared.isOpen = !group.types;
    if (group.types)
      declared.types = fn::concat(e, declared.types, group.types(e, op));
  }
  return declared;
}

std::optional<SmallVector<Type>> opsmith::getDeclaredArgumentTypes(Operation *op, unsigned region) {
  Eval e(op->getContext());
  DeclaredArguments declared = getDeclaredArguments(e, op, region);
  if (!declared.first || e.isUndefined())
    return std::nullopt;
  SmallVector<Type> types(declared.types);
  if (Block *entry = op->getRegion(region).front(); entry && declared.isOpen)
    while (types.size() < entry->getArguments().size())
      types.push_back(entry->getArgument(types.size()).getType());
  return types;
}

bool opsmith::verifyBlockArguments(Eval &e, Operation *op) {
  for (auto [index, region] : llvm::enumerate(op->getRegions())) {
    if (region.empty())
      continue;
    DeclaredArguments declared = getDeclaredArguments(e, op, index);
    if (!declared.first)
      continue;
    StringRef name = op->getInfo().regions[index].name;
    if (e.isUndefined())
      return op->emitOpError() << "is malformed: cannot tell the arguments of region '" << name
                               << "'";
    ArrayRef<Value> arguments = region.front()->getArguments();
    size_t count = declared.types.size();
    if (declared.isOpen ? arguments.size() < count : arguments.size() != count)
      return op->emitOpError() << Cause{declared.first} << "expected region '" << name
                               << "' to have " << count << " arguments, but it has "
                               << arguments.size();
    for (auto [argument, type] : llvm::zip(arguments, declared.types))
      if (argument.getType() != type)
        return op->emitOpError() << Cause{declared.first} << "expected argument #"
                                 << argument.getIndex() << " of region '" << name
                                 << "' to have type " << type << ", but it has "
                                 << argument.getType();
  }
  return true;
}

/// Whether the custom form, which does not spell `op`, would read back with an op that does the
/// same. The op's attributes are `slots`, or else all have their defaults.
static bool isPlainly(Operation *op, const OpInfo &info, ArrayRef<Value> operands,
                      ArrayRef<Attribute> slots = {}) {
  if (&op->getInfo() != &info || op->getExtraAttrs())
    return false;
  for (auto [index, slot] : llvm::enumerate(info.slots))
    if (op->getSlotOrDefault(index) !=
        (slots.empty() ? op->getContext().getDefault(slot) : slots[index]))
      return false;
  return llvm::equal(op->getOperands(), operands) ||
         (op->hasTrait(trait::Commutative) &&
          llvm::equal(op->getOperands(), llvm::reverse(operands)));
}

static Value writeOrMatchOp(Eval &e, const OpInfo &info, ArrayRef<Value> operands,
                            ArrayRef<Attribute> slots, Type type) {
  if (!e.body || e.isUndefined() || operands.size() != info.numOperandGroups ||
      !arePresent(operands) || !type)
    return e.undefined<Value>();
  Builder &builder = e.body->builder;
  auto &matched = e.body->matched;
  if (!matched) {
    SmallVector<ValueRange, 4> groups(operands.begin(), operands.end());
    return builder.create(info, groups, {ArrayRef(type)}, slots)->getResult();
  }
  for (Operation *op : *builder.getBlock()) {
    if (isPlainly(op, info, operands, slots) && op->getResult().getType() == type &&
        !llvm::is_contained(*matched, op)) {
      matched->push_back(op);
      return op->getResult();
    }
  }
  return e.undefined<Value>();
}

Value opsmith::createBodyOp(Eval &e, const OpInfo &info, ArrayRef<Value> operands, Type type) {
  return writeOrMatchOp(e, info, operands, {}, type);
}

Value opsmith::createBodyOp(Eval &e, const OpInfo &info, Attribute value, Type type) {
  return writeOrMatchOp(e, info, {}, value, type);
}

/// Evaluates the declared body against the op's entry block, and returns the values to yield.
static ArrayRef<Value> runBody(Eval &e, Operation *op, BodyWriter &writer) {
  writer.builder.setInsertionPointToEnd(op->getRegion().front());
  writer.builder.setLocation(op->getLocation());
  e.body = &writer;
  ArrayRef<Value> yielded = op->getInfo().body(e, op);
  e.body = nullptr;
  return yielded;
}

bool opsmith::verifyDeclaredBody(Eval &e, Operation *op) {
  BodyWriter checker{Builder(op->getContext()), SmallVector<Operation *, 8>()};
  ArrayRef<Value> yielded = runBody(e, op, checker);
  Block &block = *op->getRegion().front();
  if (e.isUndefined() ||
      std::distance(block.begin(), block.end()) != std::ssize(*checker.matched) + 1 ||
      !isPlainly(block.back(), *op->getInfo().implicitTerminator, yielded))
    return op->emitOpError() << Cause{&op->getInfo()}
                             << "does not have the body that its definition gives for these types";
  return true;
}

void opsmith::populateRegions(Operation *op) {
  const OpInfo &info = op->getInfo();
  Eval e(op->getContext());
  for (auto [index, region] : llvm::enumerate(op->getRegions())) {
    DeclaredArguments declared = getDeclaredArguments(e, op, index);
    if (region.empty() && (declared.first || info.getRegion(index).minBlocks > 0))
      region.append(
          Block::create(op->getContext(), e.isUndefined() ? ArrayRef<Type>() : declared.types));
  }
  if (!info.body)
    return;
  BodyWriter writer{Builder(op->getContext()), std::nullopt};
  ArrayRef<Value> yielded = runBody(e, op, writer);
  writer.builder.create(*info.implicitTerminator,
                        {ValueRange(e.isUndefined() ? ArrayRef<Value>() : yielded)}, {}, {});
}

Operation *opsmith::populateRegions(Builder &builder, Operation *op) {
  populateRegions(op);
  if (Listener *listener = builder.getListener(); listener && op->getInfo().body)
    for (Operation *inner : *op->getRegion().front())
      listener->notifyCreated(inner);
  return op;
}

bool opsmith::canCreateOps(Eval &e) { return e.body && !e.body->matched && !e.isUndefined(); }

void opsmith::fillRegion(Eval &e, Region &region, function_ref<void()> createOps) {
  if (region.empty())
    region.append(Block::create(e.getContext()));
  llvm::SaveAndRestore outside(e.body->builder);
  e.body->builder.setInsertionPointToEnd(region.front());
  createOps();
}

ArrayRef<Value> opsmith::getArgumentsOfNewOp(Eval &e, unsigned group) {
  return fn::values(e, getBlockArguments(e.body->builder.getBlock()->getParentOp(), group));
}

bool opsmith::rejectDecomposition(Eval &e, StringRef message) {
  if (canCreateOps(e))
    e.body->failure = message;
  return e.undefined<bool>();
}

ArrayRef<Value> fn::inlineRegion(Eval &e, Region *region, ArrayRef<Value> arguments) {
  Block *block = region && region->hasOneBlock() ? region->front() : nullptr;
  if (!canCreateOps(e) || !block || block->empty() || !block->back()->hasTrait(trait::Terminator) ||
      region->getParentOp()->contains(e.body->builder.getBlock()->getParentOp()) ||
      !arePresent(arguments) ||
      ValueRange(arguments).getTypes() != ValueRange(block->getArguments()).getTypes())
    return e.undefined<ArrayRef<Value>>();
  Mapping mapping;
  mapping.mapAll(block->getArguments(), arguments);
  for (Operation *op : *block)
    if (op != block->back())
      e.body->builder.clone(op, mapping);
  ListBuilder<Value> yielded(e);
  for (Value operand : block->back()->getOperands())
    yielded.add(mapping.lookup(operand));
  return yielded.take();
}
