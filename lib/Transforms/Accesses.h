/// The buffers that some code reads and writes, for deciding where threads must wait for each
/// other, and what may be copied.
#pragma once

#include "opsmith/IR/Operation.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/MapVector.h"

#include <optional>

namespace opsmith {

/// Whether each op in `root` declares its effects or is an assertion. An assertion accesses no
/// memory, and if it fails the program stops, whichever iteration ran first.
bool hasKnownEffects(Operation *root);

/// Whole buffers, not the views of them: two views that are apart in one iteration of a loop may
/// meet in the next.
class Accesses {
public:
  Accesses() = default;
  /// The declared effects of `op` and the ops inside it, on buffers that it did not allocate.
  explicit Accesses(Operation *op);

  void add(const Accesses &other);
  bool writes() const;
  /// Whether one side may write what the other touches.
  bool conflictsWith(const Accesses &other) const;

private:
  /// Each buffer, and whether it is written.
  using Buffers = llvm::SmallMapVector<Value, bool, 4>;
  /// Those that overlap no other of their kind, and the rest.
  Buffers distinct, chosen;
};

/// The views that the ops of a block touch.
class BodyAccesses {
public:
  explicit BodyAccesses(Block *body);

  /// An op that may change `view`, or read it if `countsReads`; null if there is none.
  Operation *findAccess(Value view, bool countsReads) const;

private:
  struct Access {
    Operation *op;
    Value memref;
    uint8_t effects;
  };
  SmallVector<Access, 2> accesses;
  std::optional<OverlapIndex> index;
  /// The first op that may have effects that it does not declare.
  Operation *unknown = nullptr;
};

} // namespace opsmith
