/// What can be told about an attribute's value before there is any IR. Each answer errs on the side
/// of accepting the definition.
#pragma once

#include "Model/Model.h"

namespace opsmith::gen {

/// Whether the bounds on a slot's value, or on its size, leave room: those of its constraint, and
/// those of `conditions`, which call it `subject`.
bool canBeMet(const Slot &slot, ArrayRef<const Expr *> conditions = {},
              const Variable &subject = {});

/// The part of its constraint that a slot's default breaks; null if none is known to.
const Constraint *findBroken(const Slot &slot);
/// Whether a condition is known to fail whenever the slot, which it calls `subject`, has its
/// default.
bool isFalseOfDefault(const Expr &condition, const Slot &slot, const Variable &subject);

} // namespace opsmith::gen
