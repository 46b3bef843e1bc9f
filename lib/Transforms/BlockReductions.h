/// Sharing the terms of a reduction among the threads of one block, where its results are too few
/// to occupy them.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"

namespace opsmith {

/// How many of `maxThreadCount` threads `parallelizeBlockReduction` would use for `op`; 0 if it
/// would not change `op`.
int64_t getBlockReductionThreadCount(Operation *op, int64_t maxThreadCount);

/// Replaces `op`, which runs once per block, with loops over at most `threadCount` threads along x.
/// Does nothing unless `op` is a reduction with few results and many terms.
void parallelizeBlockReduction(Rewriter &rewriter, Operation *op, int64_t threadCount);

} // namespace opsmith
