/// Spelling `linalg.pack` and `linalg.unpack` with a pad, a reshape and a transpose.
///
///   linalg.pack %a padding_value(%zero : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 2]
///       into %b : tensor<7x6xf32> -> tensor<2x3x4x2xf32>
///
/// becomes
///
///   %padded = tensor.pad %a low[0, 0] high[1, 0]                              // 8x6
///   %tiles = tensor.expand_shape %padded [[0, 1], [2, 3]]                     // 2x4x3x2
///   linalg.transpose ins(%tiles) outs(%b) permutation = [0, 2, 1, 3]
///
/// and `linalg.unpack` the same steps backwards, ending in a slice and a copy to its destination.
/// Sizes and tiles may be dynamic.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

struct LoweredPack {
  /// Null if the op has no padding value.
  Operation *pad = nullptr;
  /// Null if it has no tiles.
  Operation *expand = nullptr;
  Operation *transpose = nullptr;
};
OrRefusal<LoweredPack> lowerPack(Rewriter &rewriter, Operation *op);

struct LoweredUnPack {
  Operation *empty = nullptr;
  Operation *transpose = nullptr;
  /// Null if the op has no tiles.
  Operation *collapse = nullptr;
  Operation *slice = nullptr;
};
OrRefusal<LoweredUnPack> lowerUnPack(Rewriter &rewriter, Operation *op);

} // namespace opsmith
