#include "BlockReductions.h"

#include "Staging.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/ReduceCoalesced.h"

#include <bit>

namespace opsmith {
namespace {

/// The barriers of the combining steps cost about as much as this many sequential terms.
constexpr int64_t kMinSavedTerms = 48;

struct BlockReduction {
  Reduction reduction;
  int64_t resultThreads;
  int64_t sharingThreads;
};

/// Whether `memref` is a view of a swizzled buffer, which cannot be indexed as a flat one.
bool isSwizzled(Value memref) {
  while (!memref.getDefiningOp<iree_codegen::SwizzleHintOp>()) {
    AliasedOperand source = getAliasedOperand(memref);
    if (source.aliasing != Aliasing::View)
      return false;
    memref = source.use->get();
  }
  return true;
}

std::optional<BlockReduction> planBlockReduction(Operation *op, int64_t threadCount) {
  OrRefusal<Reduction> reduction = Reduction::get(op);
  if (!reduction || llvm::any_of(reduction->loops.accesses, [](const LoopAccess &access) {
        return isSwizzled(access.memref);
      }))
    return std::nullopt;
  auto getMaxSize = [&](ArrayRef<int64_t> loops) {
    int64_t size = 1;
    for (int64_t loop : loops)
      size = multiplySizes(size, getLoopBound(op, loop));
    return isDynamic(size) ? INT64_MAX : size;
  };
  int64_t resultCount = getMaxSize(reduction->parallel), termCount = getMaxSize(reduction->reduced);
  if (resultCount < 1 || resultCount > threadCount || termCount < kMinSavedTerms)
    return std::nullopt;
  auto sharingThreads =
      int64_t(std::bit_floor(uint64_t(std::min(threadCount / resultCount, termCount / 2))));
  if (termCount - termCount / sharingThreads < kMinSavedTerms)
    return std::nullopt;
  return BlockReduction{std::move(*reduction), resultCount, sharingThreads};
}

} // namespace

int64_t getBlockReductionThreadCount(Operation *op, int64_t maxThreadCount) {
  std::optional<BlockReduction> plan = planBlockReduction(op, maxThreadCount);
  return plan ? plan->resultThreads * plan->sharingThreads : 0;
}

void parallelizeBlockReduction(Rewriter &rewriter, Operation *op, int64_t threadCount) {
  if (std::optional<BlockReduction> plan = planBlockReduction(op, threadCount))
    reduceInBlock(rewriter, plan->reduction, plan->resultThreads, plan->sharingThreads);
}

} // namespace opsmith
