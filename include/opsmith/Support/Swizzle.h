/// Swizzles: reorderings of a buffer's elements that spread accesses over memory banks.
///
/// A buffer is seen as rows of `rowWidth` elements, each cut into chunks of `accessWidth`. A
/// swizzle moves each chunk within its row, by an amount that is the row's phase. With four chunks:
///
///   phase    xorShuffle    rotateRows
///     0      0 1 2 3       0 1 2 3         (where chunks 0 to 3 go)
///     1      1 0 3 2       1 2 3 0
///     2      2 3 0 1       2 3 0 1
///     3      3 2 1 0       3 0 1 2
///
/// So a column, which lay in one bank, is spread over four, and a chunk stays in one piece.
#pragma once

#include <cstdint>
#include <optional>

namespace opsmith {

/// All four numbers are positive, and count elements.
struct Swizzle {
  enum class Kind : uint8_t { XorShuffle, RotateRows };

  Kind kind;
  int64_t rowWidth;
  int64_t accessWidth;
  /// The phase advances once every `rowStride * perPhase` elements.
  int64_t rowStride;
  int64_t perPhase;

  static Swizzle xorShuffle(int64_t rowWidth, int64_t accessWidth,
                            std::optional<int64_t> rowStride = {},
                            std::optional<int64_t> perPhase = {});
  static Swizzle rotateRows(int64_t rowWidth, int64_t accessWidth);

  int64_t getNumChunks() const { return rowWidth / accessWidth; }
  /// How many consecutive elements share a phase; `kDynamic` if that overflows.
  int64_t getPhaseLength() const;
  /// `apply(o + period) == apply(o) + period` for every `o`; `kDynamic` if that overflows.
  int64_t getPeriod() const;

  /// Whether each row is whole chunks that trade places, so that `apply` is a bijection on any
  /// whole number of rows.
  bool isBijection() const;
  bool isBijectionOn(int64_t numElements) const;

  /// Where the element at `offset`, which is not negative, goes. There is at least one chunk.
  int64_t apply(int64_t offset) const;

  bool operator==(const Swizzle &) const = default;
};

} // namespace opsmith
