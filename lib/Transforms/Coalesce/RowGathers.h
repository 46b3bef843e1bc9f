/// Finding the loads in a body that read whole rows at computed positions, as an embedding does.
#pragma once

#include "opsmith/Transforms/LoopAccesses.h"

namespace opsmith {

/// The loop of the first init's last dimension, if each op of `reads` gathers rows along it.
std::optional<int64_t> findRowGatherLoop(const LoopAccesses &loops, ArrayRef<Operation *> reads);

} // namespace opsmith
