/// The part of a loop nest that computes some values, to be run again before the nest.
///
/// The copy keeps the loops that the values depend on and drops the rest. It must not run anything
/// that the nest would not have, so a dropped loop that may be empty stays, for one iteration.
#pragma once

#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

class LoopSlice {
public:
  /// `loops` are directly nested, outermost first, and hold `values`. Those may depend only on
  /// index arithmetic, on views and constant pads of tensors from outside, and on `carried`, which
  /// the caller will map. The copy reads the inits of the iteration arguments in `unwritten`.
  static OrRefusal<LoopSlice> collect(ArrayRef<scf::ForOp> loops, ValueRange values,
                                      Value carried = {}, ValueRange unwritten = {});

  bool dependsOn(size_t depth) const { return levels[depth].role == Role::Kept; }
  bool mayBeEmpty(size_t depth) const { return levels[depth].role == Role::RunOnce; }
  bool hasLoops() const;

  /// Builds the copy, which carries `init` through its loops. `body` fills the innermost one, where
  /// `mapping` knows the values, and returns the next carried value. Returns the last one.
  using Body = function_ref<Value(Builder &, Value carried)>;
  Value build(Builder &b, Mapping &mapping, Value init, Body body) const {
    return buildFrom(0, b, mapping, init, body);
  }
  /// Copies the ops alone, for values that depend on no loop.
  void buildFlat(Builder &b, Mapping &mapping) const;

private:
  enum class Role : uint8_t { Dropped, RunOnce, Kept };
  struct Level {
    scf::ForOp loop;
    Role role = Role::Dropped;
    SmallVector<Operation *, 8> ops;
    /// The iteration arguments for which their inits stand.
    SmallVector<Value, 2> bypassed;

    void cloneOps(Builder &b, Mapping &mapping) const;
  };

  Value buildFrom(size_t depth, Builder &b, Mapping &mapping, Value carried, Body body) const;

  SmallVector<Level, 4> levels;
};

} // namespace opsmith
