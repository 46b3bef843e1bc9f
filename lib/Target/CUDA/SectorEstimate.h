/// What a tiling would cost in global memory, before any kernel is built.
#pragma once

#include "opsmith/Transforms/TileCoalesced.h"

namespace opsmith::cuda {

/// About how many bytes of 32-byte sectors an access touches for each byte that it uses, if it goes
/// through the tiles in its own order with vectors of `width` elements.
double estimateTraffic(const LoopAccesses &loops, const CoalescedTiling &tiling,
                       const LoopAccess &access, int64_t width);

} // namespace opsmith::cuda
