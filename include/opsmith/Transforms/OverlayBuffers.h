/// Letting workgroup buffers that are never needed at once share their bytes.
///
/// A matmul is done with its staged inputs when it writes its sum:
///
///   %a = memref.alloc() : memref<8192xf16, #workgroup>
///   %sum = memref.alloc() : memref<4096xf32, #workgroup>
///
/// become two `memref.view`s at offset 0 of one `memref<16384xi8, #workgroup>`.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// Overlays the static workgroup buffers that a block-mapped loop allocates in its own body. Their
/// swizzle hints are resolved first, since a swizzle applies to a whole allocation.
[[nodiscard]] std::optional<Refusal> overlayBuffers(Rewriter &rewriter, Operation *blockLoop);

} // namespace opsmith
