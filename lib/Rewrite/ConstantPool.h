/// The constants of one run of the greedy driver: one of each value, at the top of its function.
///
/// Each fold of a chain makes a constant that dies a few folds later. The pool takes back those
/// that only it knows, so that a chain of millions works on memory that stays in the cache.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

class ConstantPool {
public:
  /// `isWatched` says whether the driver's caller may come to know the ops that are made.
  ConstantPool(Operation *root, Rewriter &rewriter, bool isWatched)
      : root(root), rewriter(rewriter), isWatched(isWatched) {}

  /// Moves a constant to the top of its function, or replaces it with the equal one that is there.
  /// Returns the one that stays.
  Operation *gather(Operation *op) { return gather(Entry{op}); }
  /// Calls the op's fold, and makes a value of a constant that it returns. That may lie in the
  /// memory of an erased constant that came from here, whose pointers then name it.
  Value fold(Operation *op, ArrayRef<Attribute> operands);

  void notifyCreated(Operation *op) { newest = op, ++numCreated; }
  void notifyErased(Operation *op);
  /// Call after a pattern has applied, as it may have copied a constant's value into some op.
  void keepValues();
  /// Call between changes.
  void forgetDeadValues();

private:
  struct Entry {
    Operation *op = nullptr;
    /// Whether `fold` made the op, and no one outside the driver knows of it.
    bool ownsOp = false;
    /// Whether it made the op's attribute too.
    bool ownsValue = false;
  };

  Operation *gather(Entry entry);
  bool isGathered(Operation *op) const;
  Value materialize(Operation *op, Attribute constant, bool isNew);

  Operation *root;
  Rewriter &rewriter;
  bool isWatched;
  llvm::DenseMap<std::pair<Block *, Attribute>, Entry> gathered;
  /// Erased ops that the pool owned.
  SmallVector<Operation *, 16> spares;
  SmallVector<Attribute, 4> deadValues;
  Operation *newest = nullptr;
  size_t numCreated = 0;
  /// Other ops may hold the attributes with lower ids.
  uint32_t firstOwnedId = 0;
};

} // namespace opsmith
