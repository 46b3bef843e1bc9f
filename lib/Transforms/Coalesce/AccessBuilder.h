/// Builds the loads, stores and body of a structured op at a point given along its axes.
#pragma once

#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/LoopAccesses.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

using Values = SmallVector<Value, 16>;

std::optional<Refusal> checkVectorBytes(Operation *op, int64_t bytes);

/// The digits of `index`, with `sizes` as their bases, both from the fastest. The last is
/// unbounded.
IndexList delinearize(Builder &b, FoldResult index, ArrayRef<FoldResult> sizes);
/// Either may be null, for true.
Value conjoin(Builder &b, Value lhs, Value rhs);
/// Builds an `scf.forall` over `count` blocks or threads, and moves `b` into it.
Value enterBlocks(Builder &b, FoldResult count);
Value enterThreads(Builder &b, int64_t count);
Value makeWorkgroupAlloc(Builder &b, Type element, int64_t size);

/// `width` consecutive elements of a flat memref, in one access.
Values loadRow(Builder &b, Value memref, FoldResult offset, int64_t width);
void storeRow(Builder &b, Value memref, FoldResult offset, ArrayRef<Value> elements);

class AccessBuilder {
public:
  /// Builds sizes and flat views at `b`, which is outside the kernel.
  AccessBuilder(Builder &b, const LoopAccesses &loops, ArrayRef<Axis> axes);

  /// A *point* has a coordinate for each axis. Each call covers `steps` from it along `axis`.
  struct Span {
    IndexList point;
    unsigned axis;
    int64_t steps;
  };

  /// In elements, from the access's first.
  FoldResult getOffset(Builder &b, const LoopAccess &access, ArrayRef<FoldResult> point) const;
  /// Gives zeros if `guard`, which may be null, or one of the access's own bounds fails.
  Values load(Builder &b, const LoopAccess &access, const Span &span, Value guard) const;
  void store(Builder &b, const LoopAccess &access, const Span &span, ArrayRef<Value> values) const;
  /// Copies the body for one step of the span, with the accesses' elements that `elements` has.
  /// Returns what it yields. If the steps of a span share `gatheredRows`, the first loads a vector
  /// for each row gather.
  using GatheredRows = llvm::SmallDenseMap<Operation *, Values, 1>;
  Values buildBody(Builder &b, const Span &span, int64_t step, const Mapping &elements,
                   GatheredRows *gatheredRows = nullptr) const;

  /// Of each axis.
  IndexList sizes;

private:
  struct Flat {
    Value view;
    IndexList strides;
    /// For each axis, the last loop and the size of each run.
    SmallVector<SmallVector<int64_t, 4>, 6> loops;
    SmallVector<IndexList, 6> sizes;
  };
  const Flat &getFlat(const LoopAccess &access) const {
    return flats[&access - loops.accesses.data()];
  }
  /// The values of the loops and symbols, as the access's indices take them.
  IndexList getInputs(Builder &b, const LoopAccess &access, ArrayRef<FoldResult> point) const;
  FoldResult locate(Builder &b, const LoopAccess &access, ArrayRef<FoldResult> inputs) const;

  const LoopAccesses &loops;
  ArrayRef<Axis> axes;
  IndexList ranges;
  SmallVector<Flat, 4> flats;
  /// For an op of the body, the results of the loads in it that are accesses.
  llvm::DenseMap<Operation *, SmallVector<Value, 1>> loads;
};

} // namespace opsmith
