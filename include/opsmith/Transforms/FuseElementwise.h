/// Computing the elements of a tensor where they are read, so that it is never stored.
///
///   %p = tensor.pad %a low[0, 0] high[0, 3]
///   %t = linalg.transpose ins(%p) outs(%empty) permutation = [1, 0]
///   %r = arith.addf %t, %b
///
/// becomes one `linalg.generic` on `%b`, whose body extracts from `%a` or takes the padding.
///
/// A producer is a pad, pack, unpack or structured op that sets each element once. It moves into
/// its only reader, through slices and reshapes, unless it would then do arithmetic repeatedly.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// Whether `op` is a scalar op, such as `arith.addf`, applied to each element of tensors.
bool isElementwiseOnTensors(Operation *op);

/// Leaves alone what a schedule has shaped: the ops in an `scf.forall` or a launch, those with
/// extra attributes, and pads that are `nofold` or in a loop.
void fuseElementwise(Rewriter &rewriter, Operation *function);

} // namespace opsmith
