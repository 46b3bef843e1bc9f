/// Tiling: a structured op becomes loops around the same op on slices.
///
///   linalg.copy ins(%a : memref<10xf32>) outs(%b : memref<10xf32>)
///
/// with a tile size of 4 becomes
///
///   scf.for %i = %c0 to %c10 step %c4 {
///     %n = affine.min affine_map<(d0) -> (-d0 + 10, 4)>(%i)
///     %x = memref.subview %a[%i] [%n] [1]
///     %y = memref.subview %b[%i] [%n] [1]
///     linalg.copy ins(%x) outs(%y)
///   }
///
/// Every operand that has dimensions is sliced, and the loops carry the tensor results. A tile size
/// that divides its dimension gives a static type. A pad, pack or unpack is first spelled as a
/// `linalg.generic` over its result.
#pragma once

#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

struct Tiled {
  /// The op on one tile.
  Operation *op;
  /// Outermost first.
  SmallVector<Operation *, 4> loops;
};

/// One `scf.for` for each of `sizes` that is not 0; missing sizes are 0. Loop `i` of the nest is
/// that of dimension `interchange[i]`, and dimensions past the end of that list keep their places.
OrRefusal<Tiled> tileUsingFor(Rewriter &rewriter, Operation *op, ArrayRef<FoldResult> sizes,
                              ArrayRef<int64_t> interchange = {});

/// What the numbers given to `tileUsingForall` are.
enum class TileBy : uint8_t { Size, Count };

/// One `scf.forall`, from 0 in steps of 1, over the dimensions whose number is not 0. `mapping` is
/// null or has an entry for each of those. With `TileBy::Count` the last tiles may be empty, and
/// their offsets past the end.
OrRefusal<Tiled> tileUsingForall(Rewriter &rewriter, Operation *op, TileBy by,
                                 ArrayRef<FoldResult> numbers, ArrayAttr mapping = {});

} // namespace opsmith
