/// Creates and clones operations at an insertion point.
///
///   Builder b = Builder::before(op);
///   Value sum = arith::AddIOp::create(b, lhs, rhs).getResult();
///
/// A builder is a small value: copy it to build somewhere else for a while.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith {

class Mapping;

/// Hears of changes to the IR. Builders report creations; `Rewriter` reports the rest.
class Listener {
public:
  virtual ~Listener() = default;
  /// Called for each new op, those inside a clone included.
  virtual void notifyCreated(Operation *) {}
  virtual void notifyModified(Operation *) {}
  /// Called before the uses of the op's results change. `replacement` is the op that now does its
  /// job, or null.
  virtual void notifyReplaced(Operation *, Operation * /*replacement*/) {}
  /// Called before an op is erased, and for each op inside it.
  virtual void notifyErased(Operation *) {}
};

class Builder {
public:
  /// With no insertion point, new ops are in no block.
  explicit Builder(Context &context, Listener *listener = nullptr)
      : context(&context), listener(listener) {}
  /// Builds before `op`, at its location.
  static Builder before(Operation *op);

  Context &getContext() const { return *context; }
  Listener *getListener() const { return listener; }
  Block *getBlock() const { return block; }
  /// The op that new ops go before; null at the end of the block.
  Operation *getInsertionPoint() const { return point; }
  /// The location that new ops get.
  Location getLocation() const { return location; }
  void setLocation(Location newLocation) { location = newLocation; }

  void setInsertionPoint(Block *target, Operation *before) { block = target, point = before; }
  void setInsertionPoint(Operation *op) { setInsertionPoint(op->getBlock(), op); }
  void setInsertionPointAfter(Operation *op) { setInsertionPoint(op->getBlock(), op->getNext()); }
  void setInsertionPointToStart(Block *target) { setInsertionPoint(target, target->front()); }
  void setInsertionPointToEnd(Block *target) { setInsertionPoint(target, nullptr); }

  /// Creates an op from its operand groups, its result groups and its slots. Regions are empty;
  /// a variadic one is there `numVariadicRegions` times.
  Operation *create(const OpInfo &info, ArrayRef<ValueRange> operands,
                    ArrayRef<ArrayRef<Type>> results, ArrayRef<Attribute> slots,
                    ArrayRef<Block *> successors = {}, unsigned numVariadicRegions = 0);
  /// Offers the memory of an erased op to `create` until it is taken, as `OpParts::spare`. It may
  /// be null.
  void offerSpare(Operation *op) { spare = op; }
  /// Inserts an op that is in no block.
  Operation *insert(Operation *op);

  /// Copies an op and its regions, replacing the operands that `mapping` knows, and records the
  /// copied values in it.
  Operation *clone(Operation *op, Mapping &mapping);
  /// Copies an op onto other operands, in groups of the same sizes, with other result types.
  /// Result groups keep their sizes if the count is the same, and are shared anew if not.
  Operation *cloneWith(Operation *op, ValueRange operands, ArrayRef<Type> resultTypes);
  /// Copies an op but for what its regions hold. `groupSizes` is as in `OpParts`.
  Operation *cloneShell(Operation *op, ValueRange operands, ArrayRef<Type> resultTypes,
                        ArrayRef<uint32_t> groupSizes);
  /// Appends copies of the blocks of `from` to `to`.
  void cloneRegion(Region &from, Region &to, Mapping &mapping);

private:
  Context *context;
  Listener *listener;
  Block *block = nullptr;
  Operation *point = nullptr;
  Operation *spare = nullptr;
  Location location;
};

} // namespace opsmith
