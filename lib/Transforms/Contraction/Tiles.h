/// What the rewrites of contractions share.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/Contraction.h"

#include "llvm/Support/MathExtras.h"

#include <memory>

namespace opsmith {

/// In bytes.
inline constexpr int64_t kWidestAccess = 16;
inline constexpr int64_t kMaxTileSize = 1024;

// Match.cpp

bool isContractionElement(Type type);
bool isAllocation(Value buffer);

/// The dimensions of a strided memref: those of size 1, and then from the one that moves it most.
Permutation sortDimsByStride(Value memref);

/// The three loops of a contraction that a tile spans. Side 0 is the init's rows, and 1 its
/// columns.
struct TileLoops {
  /// `sizes` has an entry for each loop.
  static OrRefusal<TileLoops> get(Operation *op, ArrayRef<int64_t> sizes);

  std::array<int64_t, 2> outer;
  int64_t sum;
  /// The input that has each side's loop.
  std::array<unsigned, 2> inputs;
};

// Merge.cpp

/// Sets the group's `merges` and `ranges`, from its operands.
void findMerges(ContractionGroup &group);
/// The trip counts of the contraction's loops after the merges, and an operand as those see it.
IndexList getMergedRanges(Builder &b, const ContractionGroup &group);
Value viewMerged(Builder &b, const ContractionGroup &group,
                 const ContractionGroup::Operand &operand, ArrayRef<FoldResult> ranges);

// Threads.cpp

Value makeZero(Builder &b, Type type);
/// Of either sign.
bool isZero(Value value);
int64_t getElementBytes(Value memref);

/// An index that is a sum of multiples of others.
class IndexSum {
public:
  IndexSum(int64_t constant = 0) : constant(constant) {}
  IndexSum(Value value) : terms{{value, 1}} {}
  IndexSum operator+(const IndexSum &other) const;
  IndexSum operator*(int64_t factor) const;
  Value build(Builder &b) const;

private:
  SmallVector<std::pair<Value, int64_t>, 6> terms;
  int64_t constant = 0;
};

/// `number / below % count`, for a number from 0 up to `limit`.
IndexSum getDigit(Builder &b, Value number, int64_t limit, int64_t below, int64_t count);

/// Counts from 0 to `count`, and moves `b` into the loop. The loop is to be unrolled `unroll`
/// times, by default fully. There is none for a count of 1.
IndexSum enterUnrolled(Builder &b, int64_t count, std::optional<int64_t> unroll = {});

/// Replaces such loops with copies of their bodies. A loop is listed before those inside it.
void writeOut(ArrayRef<Operation *> loops);

/// The threads of a block.
struct Threads {
  /// Builds an `scf.forall` with an iteration for each, and moves `b` into it.
  static Threads enter(Builder &b, int64_t count);

  /// Where a piece starts, and how many of the thread's own come before it.
  struct Piece {
    IndexSum row, column, number;
    /// Over the pieces, from the outermost.
    SmallVector<Operation *, 2> loops;
  };
  /// Moves `b` into loops over the calling thread's share of a tile, in pieces of `width` elements
  /// of a row. All sizes are powers of two.
  Piece enterShare(Builder &b, int64_t rows, int64_t columns, int64_t width,
                   std::optional<int64_t> unroll = {}, bool isWarpPerRow = false) const;

  Value id;
  int64_t count;
};

/// A warp that moves single bytes covers one sector's worth, and would split every sector of a
/// ragged row. Whether that goes for a tile whose rows run along the memref's last dimension.
bool splitsSectors(Value memref, int64_t columns);
/// Turns such a row, so that `column` 0 is at a sector boundary. `outer` has the other indices.
/// Rows that are `kSectorBytes` apart turn alike.
IndexSum alignToSectors(Builder &b, Value memref, ArrayRef<Value> outer, const IndexSum &column,
                        int64_t columns);

/// Whether each of `indices` is below its size. Null if that is sure: the index is below `most`,
/// and the size is that constant.
Value buildIsInside(Builder &b, ArrayRef<Value> indices, ArrayRef<FoldResult> sizes,
                    ArrayRef<int64_t> most);

/// A row-major `memref.alloc`.
Value allocateBuffer(Builder &b, ArrayRef<FoldResult> sizes, Type element);

/// A private buffer for elements like those of `memref`. It stays in registers if every loop that
/// indexes it is unrolled.
Value allocateRegisters(Builder &b, Value memref, int64_t count);

/// Accesses to `count` elements, which are aligned to their whole size.
Value loadAligned(Builder &b, Value memref, ValueRange indices, int64_t count);
void storeAligned(Builder &b, Value vector, Value memref, ValueRange indices);

/// The memref that `view` is a slice of, as far back as the slices start at multiples of `width`
/// along `dim`. If the rows of that one are aligned to `width` elements, those of `view` are.
Value findAlignedWhole(Value view, unsigned dim, int64_t width);

// Registers.cpp

/// A staged contraction's operands as flat buffers.
struct StagedTiles {
  /// By side, as in `TileLoops`.
  std::array<Value, 2> inputs;
  /// Whether an input's elements are neighbours along the sum, and not along its own loop.
  std::array<bool, 2> runsAlongSum;
  std::array<int64_t, 2> sizes;
  int64_t depth;
  Value sum;
};

/// A warp's part of the sum, which stays in its lanes' registers.
class WarpTile {
public:
  /// Builds the registers, with zeros in them.
  static std::unique_ptr<WarpTile> create(Builder &b, Operation *contraction,
                                          const TileLoops &loops, const StagedTiles &tiles,
                                          const Threads &threads, const WarpOptions &options);
  virtual ~WarpTile() = default;

  /// Adds the product of the staged inputs.
  virtual void accumulate(Builder b) = 0;
  /// Writes the registers to the sum's buffer.
  virtual void store(Builder b) = 0;
};

/// The sides of one `nvgpu.ldmatrix` of four pieces.
inline constexpr int64_t kFragmentSide = 16;

} // namespace opsmith
