/// Running the schedule that a module carries.
///
/// A module's schedule is its `transform.named_sequence @__transform_main`, or failing that its
/// first `transform.sequence`, directly inside it or in a nested module.
#pragma once

#include "opsmith/Rewrite/Pass.h"

namespace opsmith {

/// Null if the module has no schedule.
Operation *findSchedule(Operation *module);

/// Runs a sequence with `payload` as its first handle. The sequence may lie inside the payload or
/// anywhere else in the context. Returns false after reporting an error.
bool runSchedule(Operation *sequence, Operation *payload, StepHook afterStep = nullptr);

/// Runs the module's schedule on it, if it has one.
bool applySchedule(Operation *module);

/// Erases the module's sequences, and the nested modules that held nothing else.
void eraseSchedule(Operation *module);

/// `transform-interpreter`, and the other passes of this library.
ArrayRef<Pass> getTransformPasses();

} // namespace opsmith
