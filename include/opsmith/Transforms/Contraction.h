/// The rewrites that take a contraction on memrefs to a kernel. See docs/matmul.md.
///
///   fill(c); c += a * b; d = c + bias
///
/// `splitContraction` leaves a bare sum, and one elementwise op for everything around it:
///
///   sum = 0; sum += a * b; d = sum + bias
///
/// That op is tiled to blocks. `fuseProducers` pulls the sum into the tile, where its loop is tiled
/// too, and `stageContraction` pads the tiles into swizzled workgroup buffers:
///
///   forall blocks {
///     sum = 0
///     for k { x = 0; copy(a[m, k], x); y = 0; copy(b[k, n], y); sum += x * y }
///     d[m, n] = sum + bias[n]
///   }
///
/// `mapContractionToWarps` shares the copies among threads and keeps the sum in their registers,
/// `mapRowsToThreads` shares the last op, and `pipelineLoop` runs the copies ahead of the sum.
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Swizzle.h"
#include "opsmith/Transforms/Refusal.h"

#include <array>

namespace opsmith {

/// A structured op on memrefs that does `init += convert(a) * convert(b)`, and indexes each
/// operand with distinct loops.
struct Contraction {
  static OrRefusal<Contraction> match(Operation *op);
  /// Whether with these inputs it sums products of `f16`, or of `bf16`, in `f32`.
  bool suitsTensorCores(Value lhs, Value rhs) const;

  Operation *op;
  /// The op in the body that converts each input, or null.
  std::array<Operation *, 2> conversions;
  /// What the sum is kept in: the init's element type, but 32 bits for narrower ones.
  Type sumType;
};

/// The loops of a structured op that index a strided memref, from the one that moves it most.
/// Unknown strides count as larger than known ones, and as row-major among themselves.
SmallVector<int64_t, 6> getLoopsByStride(Value memref, AffineMap map);

/// A tile of a contraction spans the fastest loop of each operand, and has only a row, a column and
/// a summed loop. So in `c[m, n] += a[m, k, l] * b[n, l, k]`, `b` is transposed into a temporary
/// `t[l, k, n]`. Does nothing to other ops, or where each element of a copy would have few uses.
void repackOperands(Rewriter &rewriter, Operation *op);

/// A contraction, and the ops beside it that can run in its kernel.
struct ContractionGroup {
  /// `neighbours` transpose, broadcast or widen an input for it alone, or are elementwise ops that
  /// lead up to the init or on from it. Refuses unless all can run where the last of them stands.
  static OrRefusal<ContractionGroup> get(Operation *op, ArrayRef<Operation *> neighbours);
  /// The group with as many neighbours as there can be, of those that `isFree`.
  static OrRefusal<ContractionGroup> find(Operation *op, function_ref<bool(Operation *)> isFree);

  /// A memref, and how the contraction's loops index it.
  struct Operand {
    Value memref;
    AffineMap map;
    bool operator==(const Operand &) const = default;
    bool has(int64_t loop) const { return llvm::is_contained(*map.asProjection(), loop); }
  };
  /// An op that sets elements, and its loops in terms of the contraction's.
  struct Member {
    Operation *op;
    AffineMap loops;
  };

  Contraction contraction;
  /// Every op of the group, in program order.
  SmallVector<Operation *, 4> ops;
  /// Those that the epilogue stands for, the contraction included.
  SmallVector<Member, 4> members;
  /// What the contraction reads once their producers are folded.
  std::array<Operand, 2> inputs;
  /// What the epilogue reads, and what it writes that is not a temporary. The last written first.
  SmallVector<Operand, 4> reads, writes;
  /// The init's loops, from the one that moves the first of `writes` most; then the summed ones.
  SmallVector<int64_t, 6> loopOrder;
  /// Pairs of loops that run through every operand as one. The second takes over the first, which
  /// then runs once; `ranges` has the static trip counts after that.
  SmallVector<std::array<int64_t, 2>, 2> merges;
  SmallVector<int64_t, 6> ranges;
};

struct SplitContraction {
  /// Its loop `i` was `loopOrder[i]`. The epilogue has the first of those loops.
  Operation *contraction;
  Operation *epilogue;
};
SplitContraction splitContraction(Rewriter &rewriter, const ContractionGroup &group);

/// `tile` lies directly in an `scf.forall`, and reads a slice of a temporary that `producer`
/// updates. Moves the ops that write the temporary into the loop, where they work on a buffer of
/// the slice's size. Returns what `producer` becomes.
OrRefusal<Operation *> fuseProducers(Rewriter &rewriter, Operation *producer, Operation *tile);

/// Pads a contraction's loops to `sizes`, in workgroup buffers with a swizzle or none for each
/// operand. Three of the sizes are not 1. The init is a buffer of the enclosing `scf.forall` that
/// starts as zero.
OrRefusal<Operation *> stageContraction(Rewriter &rewriter, Operation *op, ArrayRef<int64_t> sizes,
                                        ArrayRef<std::optional<Swizzle>> swizzles);

struct WarpOptions {
  /// How many warps share the tile's rows, and its columns.
  std::array<int64_t, 2> warps;
  /// `nvgpu.mma.sync`, and not a tile of scalars in each thread.
  bool usesTensorCores;
  bool copiesAsynchronously;
};

/// With no tensor cores, a warp's lanes stand in this many rows and columns. Each takes squares of
/// `getSquareSide` elements, given the warp's rows and columns.
inline constexpr std::array<int64_t, 2> kLaneGrid = {4, 8};
int64_t getSquareSide(ArrayRef<Type> elementTypes, std::array<int64_t, 2> sizes);

struct MappedContraction {
  /// The innermost loop of the sum, and the loop over blocks.
  Operation *sumLoop;
  Operation *blockLoop;
};
/// `op` is staged. If wide copies need an alignment that shows only at run time, the loop over
/// blocks is split, and its second version copies element by element.
OrRefusal<SmallVector<MappedContraction, 2>>
mapContractionToWarps(Rewriter &rewriter, Operation *op, const WarpOptions &options);

/// Shares the tile of an elementwise op among `threads`, with neighbours along its last loop. Each
/// takes `width` elements at once, or one if the operands' alignment turns out not to allow that.
[[nodiscard]] std::optional<Refusal> mapRowsToThreads(Rewriter &rewriter, Operation *op,
                                                      int64_t threads, int64_t width);

/// Gives the buffers that `loop` stages room for `stages` iterations, and copies that far ahead.
/// The loop is as `mapContractionToWarps` leaves it. Returns the new loop.
OrRefusal<Operation *> pipelineLoop(Rewriter &rewriter, Operation *loop, int64_t stages);

} // namespace opsmith
