/// What is known of an index's remainders, which tells whether a wide access is aligned.
///
///   scf.for %i = %c2 to %n step %c8 {     // getResidue(%i) is 2 modulo 8
#pragma once

#include "opsmith/IR/Value.h"

namespace opsmith {

/// The index is `remainder` plus a multiple of `modulus`. A constant has modulus 0.
struct Residue {
  int64_t modulus = 1;
  int64_t remainder = 0;

  bool isMultipleOf(int64_t divisor) const {
    return modulus % divisor == 0 && remainder % divisor == 0;
  }
};

/// Looks through affine ops, integer arithmetic and induction variables.
Residue getResidue(FoldResult index);

} // namespace opsmith
