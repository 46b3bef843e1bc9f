/// Where a promoted buffer is allocated, and which threads share it.
///
/// Heap buffers surround the op. The others leave sequential loops and conditionals, but never a
/// parallel loop's iteration. Workgroup buffers alone go on out to their block, since that is what
/// owns them; threads that run the op on different tiles then each get a slice.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/Promote.h"

namespace opsmith {

struct BufferPlace {
  /// The op that the allocation goes before.
  Operation *before = nullptr;
  /// The `scf.forall` loops in between, each of whose iterations needs a slice.
  SmallVector<Operation *, 2> loops;
  /// The `gpu.launch`, if every one of its threads runs the op.
  Operation *launch = nullptr;
  /// Whether those threads all read the same tile together, and so share a copy of it.
  bool isShared = false;
  /// The leading dimensions that number the slices.
  SmallVector<int64_t, 4> sliceCounts;
};

/// `view` is the operand of `op` that the buffer stands in for.
OrRefusal<BufferPlace> findBufferPlace(Operation *op, Value view, bool isWritten, BufferKind kind,
                                       bool hasStaticSize);

/// Adds a `workgroup` attribution to a `gpu.launch`. An allocation there would run once a thread.
Value addWorkgroupBuffer(Operation *launch, MemRefType type);

/// The indices of the running thread's slice, one for each of `sliceCounts`.
IndexList makeSlicePosition(Builder &b, const BufferPlace &place);

/// Readies the place just before `op` for copies from `sources` that the threads of `launch` share,
/// and that a barrier will follow. Adds a barrier only if one is needed, and removes one that the
/// following barrier makes redundant.
void synchronizeBeforeCopies(Rewriter &rewriter, Operation *op, Operation *launch,
                             ArrayRef<Value> sources);

/// Has the threads of `launch` share the work of visiting each element of the memref `view`.
void distributeElements(Builder &b, Operation *launch, Value view,
                        function_ref<void(Builder &, ValueRange indices)> visit);

} // namespace opsmith
