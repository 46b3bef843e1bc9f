/// A vectorizable implementation of contractions, such as matmuls and convolutions. It gives
/// the bits that running the body for each iteration gives.
#pragma once

#include "Machine.h"

#include "opsmith/Dialect/Linalg/Linalg.h"

namespace opsmith::exec {

/// An array, and the byte position of its element as a linear function of the loop indices.
struct LinearAccess {
  Array array;
  /// The position in the first iteration.
  int64_t start = 0;
  /// For each loop, the distance between two iterations.
  Shape steps;
};

/// An input of a contraction.
struct Factor {
  unsigned operandIndex;
  bool isZeroExtended;
};

/// If the body of `op` only adds the product of two inputs, which it may extend first, to its one
/// init: those inputs.
std::optional<std::array<Factor, 2>> matchContraction(linalg::StructuredOp op);

struct ContractionOperand {
  const LinearAccess *access;
  bool isZeroExtended = false;
};
/// The left factor, the right factor and the init.
using ContractionOperands = std::array<ContractionOperand, 3>;

/// Whether `runContraction` applies: the operands are initialized and in different buffers than the
/// init, and the loops that move the init reach each of its elements once.
bool canRunContraction(ArrayRef<int64_t> ranges, const ContractionOperands &operands);

/// Returns false after reporting the limit on steps at `op`.
bool runContraction(Machine &machine, Operation *op, ArrayRef<int64_t> ranges,
                    const ContractionOperands &operands);

} // namespace opsmith::exec
