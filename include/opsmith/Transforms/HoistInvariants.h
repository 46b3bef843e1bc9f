/// Loop-invariant code motion.
///
///   scf.for %i = %c0 to %n step %c1 {              %row = arith.muli %y, %width
///     %row = arith.muli %y, %width           =>    scf.for %i = %c0 to %n step %c1 {
///     %at = arith.addi %row, %i                      %at = arith.addi %row, %i
///
/// Only ops without effects move. One that could fail, such as a division or a slice, leaves a loop
/// only if that is sure to run.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// Moves before `loop`, an `scf.for`, `scf.forall` or `scf.while`, the ops of its body that give
/// the same in every iteration. Returns how many moved.
OrRefusal<unsigned> hoistInvariants(Rewriter &rewriter, Operation *loop);

} // namespace opsmith
