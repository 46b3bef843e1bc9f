/// Maps byte offsets in a source text to locations, which have only 31 bits for all texts together.
#pragma once

#include <bit>
#include <cstddef>

namespace opsmith {

/// Each byte of a text under 1.5 GiB has its own location. In a larger one, such as a model with
/// its weights, 2^n bytes share one, so columns are rounded up.
class LocationScale {
public:
  explicit LocationScale(size_t textSize) : shift(std::bit_width(textSize / kMaxLocationCount)) {}

  /// Returns how far the location of the byte at `offset` is from that of the text's first byte.
  size_t getDistance(size_t offset) const { return (offset + (size_t{1} << shift) - 1) >> shift; }
  size_t getOffset(size_t distance) const { return distance << shift; }

private:
  static constexpr size_t kMaxLocationCount = size_t{3} << 29;

  int shift;
};

} // namespace opsmith
