/// The C++ for scalar types, constants and arithmetic. It is the same on the host and in a kernel.
#pragma once

#include "Expression.h"
#include "opsmith/IR/Operation.h"

#include <optional>

namespace opsmith::cuda {

/// Returns nothing for a type that CUDA code cannot hold.
std::optional<ScalarType> getScalarType(Type type);
/// Returns an empty name for such a type.
StringRef getTypeName(Type type);

/// `number` is an integer or float attribute of a type that has a `ScalarType`.
Expression buildConstant(Attribute number);

/// Returns an integer or `bool` as the signed or unsigned number that its bits denote, in a type of
/// 32 or 64 bits.
Expression extendInteger(const Expression &value, bool isSigned);
/// Returns the low bits of an integer of 32 or 64 bits as `type`, which may be `Bool`.
Expression truncateInteger(const Expression &value, ScalarType type);

/// Returns the result of a primitive op on scalars; nothing for any other op.
std::optional<Expression> buildArithmetic(Operation *op, ArrayRef<Expression> operands);

} // namespace opsmith::cuda
