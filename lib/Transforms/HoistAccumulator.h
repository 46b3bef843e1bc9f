/// Hoisting the pad of an accumulator: the loops carry the padded tile instead.
///
///   scf.for iter_args(%acc = %c) {              %start = pad(slice(%c))
///     %r = linalg.matmul outs(pad(slice(%acc)))  %end = scf.for iter_args(%acc = %start) {
///     yield insert(unpad(%r), %acc)        =>      yield linalg.matmul outs(%acc)
///   }                                            }
///                                                insert(unpad(%end), %c)
///
/// The padding then keeps what earlier iterations left there. Only the padding ever depends on
/// that.
#pragma once

#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Transforms/HoistPad.h"

namespace opsmith {

/// `loops` are directly nested, outermost first, and one of them carries the source of `pad`.
OrRefusal<Operation *> hoistAccumulator(Rewriter &rewriter, tensor::PadOp pad,
                                        ArrayRef<scf::ForOp> loops,
                                        const std::optional<Permutation> &transpose);

} // namespace opsmith
