/// Chooses the values that make the iterations added by padding harmless, or judges given ones.
///
/// An added iteration is past the end of some loop. It reads the padding value from every operand
/// that this loop indexes, and anything from the others. It must not fail, and it must yield each
/// init that the loop does not index unchanged. So the body is evaluated once for each loop, on
/// what is known: for a matmul padded with zeros along k, `c + 0 * 0` is `c`.
#pragma once

#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// The number that changes nothing as the right operand of an op that `getCombiner` gives.
Attribute getNeutralValue(Operation *combiner);

struct PaddingValues {
  /// For each operand; null where the element type has no constants.
  SmallVector<Attribute, 4> values;
  /// The loops whose added iterations could not be shown harmless, and so must not run.
  SmallVector<unsigned, 4> unsafeLoops;
};

/// `loops` are those of the structured op that gain iterations. `given` has a value of the element
/// type, or null, for any number of leading operands. Refuses if the given values do harm for
/// certain.
OrRefusal<PaddingValues> choosePaddingValues(Operation *op, ArrayRef<unsigned> loops,
                                             ArrayRef<Attribute> given = {});

} // namespace opsmith
