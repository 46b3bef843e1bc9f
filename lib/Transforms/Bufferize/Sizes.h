/// Telling that two indices are equal, and computing a size earlier than the program does.
#pragma once

#include "opsmith/Dialect/Common/Sizes.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Dominance.h"
#include "opsmith/IR/SymbolTable.h"

#include "llvm/ADT/DenseSet.h"

#include <map>

namespace opsmith::bufferizer {

/// Numbers indices and the sizes of tensors. Two that have the same number are equal wherever both
/// are defined. It takes a tensor that a loop carries to keep its sizes, which `prepare` checks.
class IndexNumbers {
public:
  /// Numbers what a function defines, unless that is done. Changing it makes the numbers stale.
  void add(Operation *function);

  unsigned get(FoldResult index);
  unsigned getSize(Value tensor, unsigned dim);
  /// The first index or size that got the number.
  SizeSource getOrigin(unsigned number) const { return origins[number]; }
  /// The function that a call names, with its values numbered.
  Operation *getCallee(Operation *call);

private:
  void visit(Operation *op);
  void numberIndex(Operation *op);
  std::optional<unsigned> deriveSize(Value result, unsigned dim);
  std::optional<unsigned> deriveCallSize(Value result, unsigned dim);
  void shareSizes(Value from, Value to);
  /// The number that `table` has for `key`; a new one if it has none.
  template <typename Table, typename Key>
  unsigned intern(Table &table, const Key &key, SizeSource origin);

  llvm::DenseMap<Attribute, unsigned> constants;
  llvm::DenseMap<Value, unsigned> values;
  llvm::DenseMap<std::pair<Value, unsigned>, unsigned> sizes;
  std::map<SmallVector<uintptr_t, 6>, unsigned> expressions;
  SmallVector<SizeSource, 0> origins;
  llvm::DenseSet<Operation *> functions;
  SymbolTables symbols;
  unsigned callDepth = 0;
};

/// The position of a tensor that `loop` carries, and a dimension of it, whose size may change from
/// one iteration to the next. Nothing if there is none, or for an op that is no loop.
std::optional<std::pair<unsigned, unsigned>> findChangingSize(Operation *loop,
                                                              IndexNumbers &numbers);

/// Repeats index arithmetic so that its result is known before `anchor`. The new ops wait outside
/// the IR until `commit`, and are erased if that never comes. A null result means failure.
class EarlyIndices {
public:
  /// Without `numbers`, it cannot look into the sizes of tensors.
  explicit EarlyIndices(Operation *anchor, IndexNumbers *numbers = nullptr);
  EarlyIndices(const EarlyIndices &) = delete;
  EarlyIndices &operator=(const EarlyIndices &) = delete;
  ~EarlyIndices();

  FoldResult get(FoldResult index);
  FoldResult getSize(Value shaped, unsigned dim);
  /// Builds after the waiting ops.
  Builder &getBuilder() { return b; }
  void commit(Listener *listener);

private:
  /// The calls that lead from the anchor's function to the one being looked at, innermost first.
  struct Frame {
    Operation *call;
    const Frame *caller;
  };
  FoldResult get(FoldResult index, const Frame *frame);
  FoldResult getSize(Value shaped, unsigned dim, const Frame *frame);
  FoldResult computeSize(Value tensor, unsigned dim, const Frame *frame);
  FoldResult choose(Value condition, Value lhs, Value rhs, unsigned dim, const Frame *frame);
  bool isAvailable(Value value, const Frame *frame);

  Operation *anchor;
  IndexNumbers *numbers;
  Builder b;
  Dominance dominance;
  /// Bounds the depth and the work of one question.
  int stepsLeft = 0;
};

} // namespace opsmith::bufferizer
