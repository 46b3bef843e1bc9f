/// Which tiles of a tensor that loops carry are still as they were before those loops.
///
///   scf.for %i = %c0 to %c12 step %c4 iter_args(%acc = %c) {
///     %tile = tensor.extract_slice %acc[%i] [4] [1]       // the same as %c[%i] [4] [1]
///     ...
///     scf.yield (tensor.insert_slice %new into %acc[%i] [4] [1])
///   }
///
/// Each iteration replaces only the tile that it reads, and no two have an element in common.
#pragma once

#include "opsmith/Dialect/SCF/SCF.h"

namespace opsmith {

struct UnwrittenTiles {
  /// How many of the innermost loops leave the tile alone until they come to it.
  size_t numLoops = 0;
  /// The iteration arguments of those loops for which their inits can stand, as far as the tile
  /// goes.
  SmallVector<Value, 4> carried;
};

/// `loops` are directly nested, outermost first, and the innermost can see `tile`.
UnwrittenTiles findUnwrittenTiles(Value tile, ArrayRef<scf::ForOp> loops);

} // namespace opsmith
