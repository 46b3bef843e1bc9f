/// What transforms need to know about a structured op's loops. `op` is one, in all of these.
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/Rewrite/MixedList.h"

#include <string>

namespace opsmith {

/// That of one operand, without listing the others.
AffineMap getIndexingMap(Operation *op, unsigned operand);

/// An operand dimension that a loop alone indexes, and a static one if there is any.
struct LoopSource {
  Value operand;
  unsigned dim = 0;
  int64_t size = kDynamic;
};
SmallVector<LoopSource, 6> getLoopSources(Operation *op);

/// The trip count of each loop, or `kDynamic`.
SmallVector<int64_t, 6> getStaticLoopRanges(Operation *op);
/// The trip count of each loop: a constant if any operand's type gives one.
IndexList getLoopRanges(Builder &b, Operation *op);

/// A constant that the trip count of the loop never exceeds, or `kDynamic`.
int64_t getLoopBound(Operation *op, unsigned loop);
/// Whether a loop provably has no iteration, even where a cast or a view hides its size.
bool hasEmptyLoop(Operation *op);

/// The `linalg.index` ops that read this op's loops.
SmallVector<Operation *> getIndexOps(Operation *op);

/// The op that folds each iteration into init number `init`, if the body does nothing else with
/// that init and the order of the iterations does not matter but for rounding; otherwise null.
Operation *getCombiner(Operation *op, unsigned init);

/// `clones` maps the body of `op` to a copy of it. There, sets the `contract` flag on each `addf`
/// or `subf` that accumulates a product into a reduction, and on that `mulf`.
void allowFusedMultiplyAdds(Operation *op, const Mapping &clones);

/// Iterations that differ only along `loops` may touch the same memory.
struct Dependence {
  SmallVector<unsigned, 6> loops;
  /// Whether they may still run in any order, though not at once.
  bool commutes;
  /// Such as "operands 0 and 1 may overlap".
  std::string cause;
};
/// Loops that run only once are left out.
SmallVector<Dependence, 2> getDependences(Operation *op);

} // namespace opsmith
