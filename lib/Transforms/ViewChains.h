/// Analyses follow each view back to its buffer, so a long chain of views would cost its length at
/// every link. This cuts it now and then:
///
///   %v64 = memref.subview %v63 ...
///   %v65 = memref.subview %v64 ...
///
/// becomes
///
///   %same = memref.reinterpret_cast %v1 to ...
///   %v65 = memref.subview %same ...
///
/// Where the type would say too little, a run of subviews is merged into one instead.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// Cuts only where the analyses learn as much about each op's operands as from the whole chain.
void shortenViewChains(Rewriter &rewriter, Operation *root);

} // namespace opsmith
