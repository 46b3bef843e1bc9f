/// Moving one access from a view to the swizzled places in its allocation.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Swizzle.h"
#include "opsmith/Transforms/Refusal.h"
#include "opsmith/Transforms/StridedView.h"

namespace opsmith {

/// Refuses unless `operand` is a memref that its op reads or writes at the indices after it, in a
/// way that the swizzle can serve.
[[nodiscard]] std::optional<Refusal> checkSwizzledAccess(Use &operand, const Swizzle &swizzle);

/// `view` describes the operand, and its base is flat. Replaces the op.
void swizzleAccess(Rewriter &rewriter, Use &operand, const StridedView &view,
                   const Swizzle &swizzle);

} // namespace opsmith
