/// The places in a buffer that a view covers, where its type and the ops that made it say so.
///
///   %all = memref.alloc() : memref<64xi8>
///   %a = memref.view %all[%c32][] : memref<64xi8> to memref<2x4xf32>
///
/// covers the bytes `32 + 16 * i + 4 * j + k` of `%all`, for i < 2, j < 4 and k < 4.
#pragma once

#include "opsmith/IR/Value.h"

#include <optional>

namespace opsmith {

struct Footprint {
  struct Axis {
    int64_t stride;
    int64_t size;
    bool operator==(const Axis &) const = default;
  };

  /// Places count in the elements of this memref, from its base pointer.
  Value base;
  int64_t start = 0;
  SmallVector<Axis, 6> axes;

  /// None unless the offset, sizes and strides are all static.
  static std::optional<Footprint> of(Value view);

  /// Whether no place is in both. It gives up, with false, on a long search.
  bool avoids(const Footprint &other) const;

  bool operator==(const Footprint &) const = default;
};

} // namespace opsmith
