/// What promoting tensors and deferring that share.
#pragma once

#include "opsmith/Transforms/LoweringConfig.h"

#include <vector>

namespace opsmith {

using RequestsByOp = std::vector<std::pair<Operation *, PromotionRequests>>;

/// Each structured op inside `root` with its requests, producers first.
OrRefusal<RequestsByOp> collectRequests(Operation *root);

/// The swizzle of the new tensor that a structured op's result is written into, if it has one.
std::optional<Swizzle> findInitSwizzle(Value result);

} // namespace opsmith
