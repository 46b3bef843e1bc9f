/// Spelling a pad, pack or unpack as a `linalg.generic` that fetches each element of the result.
///
///   tensor.pad %a low[2] high[1]   =>   linalg.generic outs(%empty) {
///                                         %i = (linalg.index 0) - 2
///                                         scf.if (%i is inside %a) { tensor.extract %a[%i] } ...
#pragma once

#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// Whether `op` is one of those three.
bool isGather(Operation *op);
/// Builds the generic before such an op, which stays as it is.
Operation *makeGather(Rewriter &rewriter, Operation *op);

using ValueBuilder = function_ref<Value(Rewriter &)>;

/// An elementwise `linalg.generic`. `body` builds the element that it yields for each init.
Operation *makeGeneric(Rewriter &rewriter, ValueRange inputs, ValueRange inits,
                       function_ref<SmallVector<Value, 6>(Rewriter &)> body);
Operation *makeGeneric(Rewriter &rewriter, ValueRange inputs, Value init, ValueBuilder body);
/// An `scf.if` with one result.
Operation *makeChoice(Rewriter &rewriter, Type type, Value condition, ValueBuilder onTrue,
                      ValueBuilder onFalse);

} // namespace opsmith
