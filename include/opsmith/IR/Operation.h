/// Operations, blocks and regions.
///
/// An operation is one allocation in its context's arena: a header, then its results, operands,
/// attribute slots, regions, successors and group bounds. Their counts are fixed when it is
/// created, and always fit its definition. Erased IR is unlinked but not freed, so a stale
/// pointer can still be asked `isErased()`, unless the op was given as an `OpParts::spare`.
#pragma once

#include "opsmith/IR/Attributes.h"
#include "opsmith/IR/Definition.h"
#include "opsmith/IR/Diagnostics.h"
#include "opsmith/IR/Value.h"

namespace opsmith {

class Region;

class Block {
public:
  /// A block that is in no region yet.
  static Block *create(Context &context, ArrayRef<Type> argumentTypes = {});

  Region *getParent() const { return parent; }
  Operation *getParentOp() const;
  Block *getNext() const { return next; }
  /// For side tables: it rises along the region, from 0 and with gaps where blocks were erased.
  uint32_t getNumber() const { return number; }

  ArrayRef<Value> getArguments() const { return {arguments, numArguments}; }
  Value getArgument(unsigned index) const { return getArguments()[index]; }
  Value addArgument(Type type, Location location = {});
  Location getArgumentLocation(unsigned index) const;
  void setArgumentLocation(unsigned index, Location location);

  ListIterator<Operation> begin() const;
  ListIterator<Operation> end() const;
  bool empty() const { return first == nullptr; }
  /// The first and last ops; null in an empty block.
  Operation *front() const { return first; }
  Operation *back() const { return last; }
  /// Inserts an op that is in no block, before `before` or, if that is null, at the end.
  void insert(Operation *op, Operation *before = nullptr);

  /// Free for one traversal at a time, as `ValueImpl::scratch` is.
  uint32_t scratch = 0;

private:
  friend class Operation;
  friend class Region;
  Block() = default;

  uint32_t numArguments = 0;
  Value *arguments = nullptr;
  Region *parent = nullptr;
  Block *next = nullptr;
  Operation *first = nullptr;
  Operation *last = nullptr;
  uint32_t number = 0;
  /// Whether the ops' `order` fields increase along the block.
  bool isOrdered = true;
};

class Region {
public:
  explicit Region(Operation *parent = nullptr) : parent(parent) {}
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;

  Operation *getParentOp() const { return parent; }
  ListIterator<Block> begin() const { return ListIterator<Block>(first); }
  ListIterator<Block> end() const { return ListIterator<Block>(); }
  bool empty() const { return first == nullptr; }
  bool hasOneBlock() const { return first && first == last; }
  /// The entry block; null in an empty region.
  Block *front() const { return first; }
  Block *back() const { return last; }

  /// Appends a block that is in no region, and returns it.
  Block *append(Block *block);
  /// Moves all of `other`'s blocks to the end of this region.
  void takeBlocks(Region &other);
  /// Erases a block whose values have no uses outside it.
  void erase(Block *block);

private:
  Operation *parent;
  Block *first = nullptr;
  Block *last = nullptr;
};

/// What an operation is created from.
struct OpParts {
  const OpInfo *info;
  Location location;
  ValueRange operands;
  ArrayRef<Type> resultTypes;
  /// The size of each operand group and then of each result group. Read only if the definition
  /// `hasVariadicGroups`.
  ArrayRef<uint32_t> groupSizes;
  /// An attribute or null for each slot; missing ones are null.
  ArrayRef<Attribute> slots;
  DictionaryAttr extraAttrs;
  unsigned numRegions = 0;
  ArrayRef<Block *> successors;
  /// An erased op whose memory to take, if it is large enough. Pointers to it then name the new op.
  Operation *spare = nullptr;
};

enum class WalkResult : uint8_t { Advance, SkipRegions, Stop };

class Operation {
public:
  /// An op with empty regions that is in no block yet.
  static Operation *create(Context &context, const OpParts &parts);
  Operation(const Operation &) = delete;
  Operation &operator=(const Operation &) = delete;

  const OpInfo &getInfo() const { return *info; }
  StringRef getName() const { return info->name; }
  bool hasTrait(uint32_t bits) const { return info->hasTrait(bits); }
  Context &getContext() const { return hasExtraAttrs ? extraAttrs.getContext() : *context; }
  Location getLocation() const { return location; }
  void setLocation(Location newLocation) { location = newLocation; }

  /// Tests for, and converts to, an op class or an interface.
  template <typename... OpT> bool is() { return (static_cast<bool>(OpT::from(this)) || ...); }
  template <typename OpT> OpT as() { return OpT::from(this); }

  unsigned getNumResults() const { return numResults; }
  ValueRange getResults() { return {getResultStorage(), numResults}; }
  Value getResult(unsigned index = 0) { return getResults()[index]; }
  bool hasUses();

  unsigned getNumOperands() const { return numOperands; }
  MutableArrayRef<Use> getUses() {
    return {reinterpret_cast<Use *>(getResultStorage() + numResults), numOperands};
  }
  ValueRange getOperands() { return {getUses().data(), numOperands}; }
  Value getOperand(unsigned index) { return getUses()[index].get(); }
  void setOperand(unsigned index, Value value) { getUses()[index].set(value); }

  /// The values of an operand or result group, numbered as in `OpInfo::groups`.
  ValueRange getGroup(unsigned group);
  /// The operands of an operand group, to change or to take positions from.
  MutableArrayRef<Use> getGroupUses(unsigned group);
  /// The number of the group that holds an operand or result. Not for unregistered ops.
  unsigned getGroupOfOperand(unsigned index);
  unsigned getGroupOfResult(unsigned index);
  /// As `OpParts::groupSizes`.
  SmallVector<uint32_t, 8> getGroupSizes();

  MutableArrayRef<Attribute> getSlots() {
    return {reinterpret_cast<Attribute *>(getUses().end()), info->slots.size()};
  }
  Attribute getSlot(unsigned slot) { return getSlots()[slot]; }
  Attribute getSlotOrDefault(unsigned slot);
  /// The attributes that the definition does not name; null if there are none.
  DictionaryAttr getExtraAttrs() const { return hasExtraAttrs ? extraAttrs : DictionaryAttr(); }
  void setExtraAttrs(DictionaryAttr attrs);
  /// By name, among slots and extra attributes. Setting null removes one.
  Attribute getAttr(StringRef name);
  void setAttr(StringRef name, Attribute value);

  MutableArrayRef<Region> getRegions() {
    return {reinterpret_cast<Region *>(getSlots().end()), numRegions};
  }
  Region &getRegion(unsigned index = 0) { return getRegions()[index]; }
  MutableArrayRef<Block *> getSuccessors() {
    return {reinterpret_cast<Block **>(getRegions().end()), numSuccessors};
  }

  Block *getBlock() const { return block; }
  Operation *getNext() const { return next; }
  Operation *getPrevious() const { return previous; }
  Operation *getParentOp() const { return block ? block->getParentOp() : nullptr; }
  /// The closest enclosing op of a class or interface; null if there is none.
  template <typename OpT> OpT getParentOfType() const {
    Operation *parent = getParentOp();
    while (parent && !parent->is<OpT>())
      parent = parent->getParentOp();
    return OpT::from(parent);
  }
  /// Whether `other` is this op or lies inside it.
  bool contains(const Operation *other) const;
  /// Whether `value` is defined in this op's regions.
  bool definesInside(Value value) const;
  /// `other` is in the same block. Constant time, amortized.
  bool isBeforeInBlock(const Operation *other) const;

  /// Visits this op and those inside it, outer ops first. Returns false if it was stopped.
  bool walk(function_ref<WalkResult(Operation *)> visit);
  /// Visits the ops inside and then this one. `visit` may erase the op that it is given.
  void walkPostOrder(function_ref<void(Operation *)> visit);

  /// Takes the op out of its block, if it is in one.
  void remove();
  /// Moves the op before `before` or, if that is null, to the end of `target`.
  void moveTo(Block *target, Operation *before = nullptr);
  /// Removes the op and drops its operands, and those of the ops inside. Its results are unused.
  void erase();
  bool isErased() const { return erased; }

  /// An error at the op; `emitOpError` starts it with "'name' op ".
  PendingDiagnostic emitError() const;
  PendingDiagnostic emitOpError() const;

private:
  friend class Block;
  /// The room left between the `order` fields of neighbours, for later insertions.
  static constexpr uint32_t kOrderGap = 64;

  Operation(const OpInfo &info, Context &context) : info(&info), context(&context) {}
  static size_t getBytes(const OpInfo &info, size_t numResults, size_t numOperands,
                         size_t numRegions, size_t numSuccessors);
  ValueImpl *getResultStorage() { return reinterpret_cast<ValueImpl *>(this + 1); }
  /// Where each group ends among the operands, or among the results.
  uint32_t *getGroupEnds() { return reinterpret_cast<uint32_t *>(getSuccessors().end()); }
  std::pair<uint32_t, uint32_t> getGroupBounds(unsigned group);
  unsigned findGroup(unsigned first, unsigned index);

  const OpInfo *info;
  /// The attributes know their context, so one word holds either.
  union {
    Context *context;
    DictionaryAttr extraAttrs;
  };
  Block *block = nullptr;
  Operation *previous = nullptr;
  Operation *next = nullptr;
  Location location;
  uint32_t order = 0;
  uint32_t numResults = 0;
  uint32_t numOperands = 0;
  uint32_t numRegions = 0;
  uint32_t numSuccessors : 30 = 0;
  uint32_t hasExtraAttrs : 1 = 0;
  uint32_t erased : 1 = 0;
};
static_assert(sizeof(Operation) == kOpHeaderBytes);

inline Operation *Block::getParentOp() const { return parent ? parent->getParentOp() : nullptr; }
inline ListIterator<Operation> Block::begin() const { return ListIterator<Operation>(first); }
inline ListIterator<Operation> Block::end() const { return ListIterator<Operation>(); }

/// The base of generated op classes and interfaces: a pointer to an operation, which may be null.
class OpHandle {
public:
  OpHandle() = default;
  explicit OpHandle(Operation *op) : op(op) {}

  explicit operator bool() const { return op != nullptr; }
  operator Operation *() const { return op; }
  Operation *operator->() const { return op; }
  Operation *getOperation() const { return op; }

protected:
  static Operation *match(Operation *op, const OpInfo &info) {
    return op && &op->getInfo() == &info ? op : nullptr;
  }

  Operation *op = nullptr;
};

} // namespace opsmith
