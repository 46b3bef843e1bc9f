/// Sharing iterations among the blocks of a grid, or among the threads of a block.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/MapToGPU.h"

namespace opsmith {

enum class Level : uint8_t { Blocks, Threads };

/// Where the dimensions of an `scf.forall` go.
struct LoopMapping {
  static constexpr int64_t kWarpsPerGroup = 4;

  /// Refuses a mapping to anything but `level`. A loop with no mapping gets a linear one.
  static OrRefusal<LoopMapping> get(Operation *forall, Level level);

  /// How many workers along x, y and z give each iteration its own.
  IndexList getWorkersNeeded(Builder &b, ArrayRef<FoldResult> tripCounts) const;

  bool isLinear = true;
  /// If it is linear, the loop's dimensions from slowest to fastest. If not, the axis of each.
  SmallVector<unsigned, 6> order;
  /// How many warps take an iteration together; 0 if one thread or block does.
  int64_t warps = 0;
};

/// The `enter` functions build the loops and conditions that give the calling worker its share,
/// move the builder into them, and return the numbers of the iteration there.
class Workers {
public:
  /// Resizes one level of a launch, which had a single worker. Its ids and sizes keep their old
  /// values for the ops that were there. `counts` are defined outside the launch.
  Workers(Rewriter &rewriter, Operation *launch, Level level, ArrayRef<FoldResult> counts);

  IndexList enter(Builder &b, const LoopMapping &mapping, ArrayRef<FoldResult> tripCounts) const;
  /// Shares the dimensions in `order`, neighbouring workers taking neighbours along the last.
  /// The entries for other dimensions are null.
  IndexList enterLinear(Builder &b, ArrayRef<unsigned> order, ArrayRef<FoldResult> sizes) const;

  /// Splits threads into groups of `size` neighbours, or of a divisor of it if their number calls
  /// for that. Gives the groups, and the members of the calling thread's own.
  std::pair<Workers, Workers> split(Builder &b, int64_t size, bool isLinear) const;

private:
  /// The calling worker's number among all, and how many there are.
  std::pair<FoldResult, FoldResult> linearize(Builder &b) const;

  Level level;
  IndexList ids;
  IndexList counts;
};

} // namespace opsmith
