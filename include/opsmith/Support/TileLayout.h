/// Where a tile's elements lie in shared memory, so that two ways through it meet no bank conflict.
///
/// If a tile's sizes are powers of two, an element is named by bits, and a way through the tile
/// gives each bit to the vector, the lane or a later turn. For 64x64 floats, fastest first:
///
///   writer   j0 j1 | j2 j3 j4 j5 i0 | i1 ...       rows, in vectors of 4
///   reader   i0 i1 | i2 i3 i4 j0 j1 | i5 ...       columns, one element at a time
///   layout   j0 j1 j2 j3 j4 | i2 i3 i4 | ...       then j2 j3 j4 ^= i2 i3 i4
///
/// Lanes then map to offsets linearly over GF(2), and a swizzle is linear too. An access is free of
/// conflicts exactly if its lanes span as many banks as words, which is a comparison of ranks.
/// Tiles of other sizes get padding instead, which may leave some conflicts.
#pragma once

#include "opsmith/Support/LLVM.h"
#include "opsmith/Support/Swizzle.h"

namespace opsmith {

/// The offsets, in elements, that the bits of a lane's number toggle within one phase.
using LaneBasis = SmallVector<uint64_t, 5>;

/// Whether each bank holds at most one of the words that the lanes touch.
bool isConflictFree(const LaneBasis &lanes, int64_t elementBytes,
                    const std::optional<Swizzle> &swizzle);
/// The narrowest XOR swizzle that keeps `accessWidth` elements together and frees all `accesses`
/// of conflicts, in a buffer of `size` elements; nothing if they need none, or none does.
std::optional<Swizzle> deriveSwizzle(ArrayRef<LaneBasis> accesses, int64_t elementBytes,
                                     int64_t accessWidth, int64_t size);

/// A part of a coordinate: it adds `weight` times a number below `size` along `axis`.
struct Digit {
  unsigned axis;
  int64_t weight;
  int64_t size;
  bool operator==(const Digit &) const = default;
};

/// A way through a tile. Neighbouring threads take neighbouring vectors, which `digits` count.
struct Traversal {
  /// `order` has the axes from the fastest, whose size `vector` divides.
  Traversal(ArrayRef<int64_t> tile, ArrayRef<unsigned> order, int64_t vector);

  int64_t countVectors() const;

  unsigned vectorAxis;
  int64_t vector;
  /// Fastest first. They are bits if the tile's sizes are powers of two.
  SmallVector<Digit, 16> digits;
};

class TileLayout {
public:
  /// May change which digits are the lanes of one traversal, but leaves it rows of 128 bytes.
  static TileLayout choose(Traversal &writer, Traversal &reader, int64_t elementBytes);

  /// Before the swizzle. The offsets of the axes add up, as do those of a traversal's digits.
  int64_t getOffset(unsigned axis, int64_t coordinate) const;
  /// How many elements of each of its vectors a traversal can move at once.
  int64_t getAccessWidth(const Traversal &traversal) const;

  int64_t size = 1;
  std::optional<Swizzle> swizzle;

private:
  /// Fastest first. `padding` has an entry for each digit, or none.
  TileLayout(ArrayRef<Digit> digits, int64_t accessWidth, ArrayRef<int64_t> padding = {});
  static TileLayout arrangeBits(const Traversal &owner, Traversal &other, int64_t elementBytes);
  static TileLayout pad(const Traversal &writer, const Traversal &reader, int64_t elementBytes);

  SmallVector<Digit, 16> digits;
  SmallVector<int64_t, 16> strides;
  int64_t accessWidth;
};

} // namespace opsmith
