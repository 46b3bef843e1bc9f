/// Declares the function of each step in Steps.def.
#pragma once

#include "opsmith/Dialect/Transform/Transform.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/ScheduleState.h"

namespace opsmith {

#define STEP(Op, function) bool function(transform::Op step, ScheduleState &state);
#include "Steps.def"
#undef STEP

/// The sizes for op `position` of `targets`, from a mixed list whose values are handles. Each
/// handle names, for each target, an op that gives an index.
OrRefusal<IndexList> resolveSizes(ScheduleState &state, ArrayRef<int64_t> statics,
                                  ValueRange handles, ArrayRef<Operation *> targets,
                                  size_t position);

/// Whether `sequence` is a `transform.sequence failures(suppress)`.
bool suppressesFailures(Operation *sequence);

} // namespace opsmith
