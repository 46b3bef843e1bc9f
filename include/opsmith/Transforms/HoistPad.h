/// Hoisting a `tensor.pad`: every tile is padded once, before the loops, into one packed tensor.
///
///   scf.for %j { scf.for %k {
///     %tile = tensor.pad (tensor.extract_slice %a[0, %k]) : tensor<8x4xf32>
///     use(%tile)
///   } }
///
/// over 2 loops, with the transpose [1, 0], becomes
///
///   %packed = scf.for %k iter_args(tensor.empty() : tensor<3x4x8xf32>) {
///     %tile = tensor.pad (tensor.extract_slice %a[0, %k]) : tensor<8x4xf32>
///     tensor.insert_slice (linalg.transpose %tile) into %packed[%k floordiv 4, 0, 0]
///   }
///   scf.for %j { scf.for %k {
///     use(linalg.transpose (tensor.extract_slice %packed[%k floordiv 4, 0, 0]))
///   } }
///
/// The packed tensor has a dimension for each loop that the tile depends on. For an accumulator,
/// the loops that update one tile carry it padded, and those that move from tile to tile pack it.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// The attribute of a `tensor.pad` that holds the transpose to use if `hoistPad` is given none.
inline constexpr StringLiteral kHoistTranspose = "hoist_transpose";

/// Hoists over at most `numLoops` directly nested `scf.for` loops, and at least one. Stored
/// dimension `i` is tile dimension `transpose[i]`. Returns the new pad.
OrRefusal<Operation *> hoistPad(Rewriter &rewriter, Operation *pad, int64_t numLoops,
                                std::optional<Permutation> transpose = std::nullopt);

/// Hoists the pad that defines operand `i` of `op`, if one does, over `depths[i]` loops. Returns
/// the refusals of those that stay.
SmallVector<Refusal, 0> hoistOperandPads(Rewriter &rewriter, Operation *op,
                                         ArrayRef<int64_t> depths);

} // namespace opsmith
