/// Tiling an elementwise op or a permutation for a GPU, so that every access is coalesced.
///
///   linalg.transpose ins(%a) outs(%b) permutation = [1, 0]
///
/// with its input staged becomes
///
///   scf.forall (%tile) in (...) {
///     %shared = iree_codegen.swizzle_hint (memref.alloc)
///     scf.forall (%t) in (256) { vector.load %a ...; vector.store %shared ... }   // in %a's order
///     scf.forall (%t) in (256) { memref.load %shared ...; vector.store %b ... }   // in %b's order
///   } {mapping = [#gpu.block<x>]}
///
/// A thread's turns are unrolled, with all of its loads first. The vectors are as wide as the types
/// allow, and what else they need is checked at run time (see Variants.h).
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/TileLayout.h"
#include "opsmith/Transforms/LoopAccesses.h"
#include "opsmith/Transforms/Variants.h"

namespace opsmith {

/// The most vectors that one thread moves for one operand.
inline constexpr int64_t kMaxTurns = 64;
/// Global memory moves in aligned pieces of this size.
inline constexpr int64_t kSectorBytes = 32;
/// The fewest threads that get a row of a broadcast to themselves. Their vectors fill 128 bytes.
inline constexpr int64_t kLeastRowLanes = 8;

struct CoalescedTiling {
  /// They hold each loop once, but for those that run once. Neighbouring blocks differ in the last.
  SmallVector<Axis, 6> axes;
  SmallVector<int64_t, 6> tileSizes;
  /// The `LoopAccess::number` of each read that goes through workgroup memory.
  SmallVector<int64_t, 2> staged;
  int64_t vectorBytes = 16;
  int64_t threads = 256;
};

/// A warp that moves single bytes covers one sector's worth, and would split nearly every sector of
/// a ragged row. So a row of the tile is handed out from its first sector boundary on. Gives that
/// row's length and how many of the traversal's digits count through it, or zeros if there is none.
std::pair<int64_t, size_t> countAlignedBytes(const LoopAccess &access, ArrayRef<Axis> axes,
                                             const Traversal &traversal);

/// What both of the tilings below ask.
std::optional<Refusal> checkTiling(const LoopAccesses &loops, const CoalescedTiling &tiling);

/// `op` is a structured op on memrefs whose iterations are independent.
OrRefusal<TiledVariants> tileCoalesced(Rewriter &rewriter, Operation *op,
                                       const CoalescedTiling &tiling);

/// For when the fastest axis of the staged read or of the output has a dynamic size, which turns
/// out short and no multiple of 32 bytes. The tile then takes its shape at run time, so that its
/// rows span several axes. `general` is for all other sizes.
OrRefusal<TiledVariants> tileShortRows(Rewriter &rewriter, Operation *op, ArrayRef<Axis> axes,
                                       int64_t staged, int64_t threads);

} // namespace opsmith
