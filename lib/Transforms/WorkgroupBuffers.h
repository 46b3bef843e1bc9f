/// Turning the buffers that a block allocates into `workgroup` attributions of its launch.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// `allocation` is a `memref.alloc` or `memref.alloca` in any memory space. One attribution serves
/// every time that it runs.
std::optional<Refusal> checkWorkgroupBuffer(Operation *allocation);
void makeWorkgroupBuffer(Rewriter &rewriter, Operation *launch, Operation *allocation);

} // namespace opsmith
