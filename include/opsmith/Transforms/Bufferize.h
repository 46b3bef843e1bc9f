/// Turning tensors into buffers.
///
///   func.func @f(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
///     %r = linalg.matmul ins(%a, %a) outs(%c)
///     return %r
///
/// becomes
///
///   func.func @f(%a: memref<4x4xf32>, %c: memref<4x4xf32>, %out: memref<4x4xf32>) {
///     memref.copy %c, %out
///     linalg.matmul ins(%a, %a) outs(%out)
///     return
///
/// What later steps can rely on:
///
/// - Tensor arguments become row-major memrefs that are never written. Tensor results become
///   trailing row-major arguments, in order; other results stay results.
/// - An output with dynamic sizes is used only through a `memref.reinterpret_cast` that spells out
///   its sizes and strides, so the function needs no more than its address.
/// - Data moves by `memref.copy`, between buffers that do not overlap. No loop or conditional
///   carries a new memref. The new views are `subview`, `cast`, `expand_shape` and
///   `collapse_shape`.
/// - A bounded temporary in a thread-mapped `scf.forall` is a static private `memref.alloca`. One
///   in a block-mapped loop is a static workgroup `memref.alloc`, if it fits. Both stand directly
///   in the body of the closest `scf.forall`. Any other is a slice of a plain `memref.alloc` before
///   the mapped loops or, if its size is not known there, a plain `memref.alloc` where it is used.
/// - Each new `memref.alloc` has a `memref.dealloc` in the same block.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

struct BufferizeOptions {
  /// The most workgroup memory that one block may use, its existing buffers included.
  int64_t workgroupBytes = int64_t{227} * 1024;
  /// Whether a constant that is not a splat becomes a `memref.global` beside its function, and not
  /// a store for each element.
  bool mayAddGlobals = true;
  /// Whether a `dense` constant that may be updated or returned is first copied from its global,
  /// once. Its users then need the same copies as those of any computed tensor.
  bool copiesConstants = false;
};

/// Bufferizes a function, or all those in a module. The function ops stay, and handles to loops and
/// structured ops follow them. Returns nothing on success; after a refusal the IR is unchanged, but
/// for ops that their decompositions have replaced.
[[nodiscard]] std::optional<Refusal> bufferize(Rewriter &rewriter, Operation *root,
                                               const BufferizeOptions &options = {});

/// The `bufferize` pass. It reports a refusal as an error.
bool runBufferize(Operation *root);

} // namespace opsmith
