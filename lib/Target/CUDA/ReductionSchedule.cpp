/// The automatic schedule for reductions.
///
/// A warp reads whole lines of the largest input, whether those hold one result's terms or one term
/// of several results. More threads, and then more blocks, share a result until the GPU is full.
#include "ScheduleText.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/ReduceCoalesced.h"

namespace opsmith::cuda {

constexpr int64_t kThreads = 256;
/// About four for each multiprocessor of a large GPU.
constexpr int64_t kWantedBlocks = 512;
/// The fewest vectors that are worth a thread, and worth a thread in a further block.
constexpr int64_t kTurns = 4;
constexpr int64_t kTurnsAfterSplit = 16;
constexpr int64_t kLineBytes = 128;
constexpr uint64_t kManyTerms = 512;
constexpr uint64_t kShortWindow = 64;

static ReductionTiling plan(const Reduction &reduction, int64_t vectorBytes) {
  int64_t width = reduction.getVectorWidth(vectorBytes);
  bool isAlongRows = reduction.isAlongRows();
  // What is dynamic is taken to be large: all of the input, if it is the only such size.
  auto count = [&](const Axis &axis, bool hasVectors) {
    int64_t size = reduction.loops.getSize(axis);
    bool isAlone = !isDynamic(reduction.loops.getSize(reduction.parallel));
    return ceilDiv(!isDynamic(size) ? size
                   : isAlone        ? int64_t(1) << 24
                                    : 4096,
                   hasVectors ? width : 1);
  };
  int64_t results = count(reduction.parallel, !isAlongRows);
  int64_t terms = count(reduction.reduced, isAlongRows);
  auto roundUp = [](int64_t number) {
    return int64_t(llvm::bit_ceil(uint64_t(std::min(number, kThreads))));
  };

  int64_t lineLanes =
      std::min(kWarpThreads, kLineBytes / (width * reduction.getMainInput().getElementBytes()));
  int64_t sharing = roundUp(ceilDiv(terms, kTurns));
  if (isAlongRows)
    sharing = std::max(sharing, roundUp(std::min(terms, width == 1 ? kWarpThreads : lineLanes)));
  else
    sharing = std::min(sharing, kThreads / roundUp(std::min(results, kWarpThreads)));
  int64_t resultThreads = std::min(kThreads / sharing, roundUp(results));
  int64_t splits = std::min(kWantedBlocks / ceilDiv(results, resultThreads),
                            terms / (sharing * kTurnsAfterSplit));
  if (splits < 4 || isDynamic(reduction.loops.getSize(reduction.parallel)))
    splits = 1;

  // Unless the terms far outweigh it, a transposed init gets enough results for whole sectors.
  std::optional<Reduction::Transposition> matrix = reduction.findTransposition();
  if (matrix && splits == 1 && uint64_t(reduction.loops.getSize(reduction.reduced)) < kManyTerms) {
    int64_t wanted = multiplySizes(matrix->leastTile) / (isAlongRows ? 1 : width);
    if (wanted > resultThreads && wanted * (isAlongRows ? sharing : 1) <= 2 * kThreads) {
      resultThreads = wanted;
      sharing = std::min(sharing, 2 * kThreads / wanted);
    }
  }
  return {resultThreads, sharing, splits, width == 1 ? 1 : vectorBytes};
}

/// Whether the lanes would cut across the rows of some input, as they do in a matmul.
static bool needsStaging(const Reduction &reduction) {
  int64_t lane = (reduction.isAlongRows() ? reduction.reduced : reduction.parallel).back();
  auto isCut = [&](const LoopAccess &access) {
    return !access.isInit &&
           llvm::any_of(llvm::concat<const int64_t>(reduction.parallel, reduction.reduced),
                        [&](int64_t loop) {
                          return access.distances[loop] != 0 &&
                                 access.distances[loop] < access.distances[lane];
                        });
  };
  return !reduction.parallel.empty() && llvm::any_of(reduction.loops.accesses, isCut);
}

/// Whether neighbouring results share all but one of their terms' elements, as in a convolution,
/// and a thread for each is enough. The general schedule then stages the window.
static bool slidesWindow(const Reduction &reduction) {
  const LoopAccesses &loops = reduction.loops;
  if (reduction.parallel.empty())
    return false;
  int64_t lane = reduction.parallel.back();
  auto slides = [&](const LoopAccess &access) {
    return access.distances[lane] == 1 && access.distances[reduction.reduced.back()] == 1 &&
           access.number < loops.op->getNumOperands();
  };
  return loops.getFirstInit().distances[lane] == 1 && slides(reduction.getMainInput()) &&
         (uint64_t(loops.getSize(reduction.reduced)) <= kShortWindow ||
          uint64_t(loops.getSize(reduction.parallel)) >= kWantedBlocks * kThreads);
}

static void writeTiling(raw_ostream &os, const Twine &target, const Twine &suffix,
                        const ReductionTiling &tiling) {
  os << "    %grid" << suffix << ", %rest" << suffix << " = transform.structured.reduce_coalesced "
     << target << "\n        threads " << toList({tiling.resultThreads, tiling.sharingThreads})
     << " splits " << tiling.splits << " vector_bytes " << tiling.vectorBytes << "\n       "
     << kTwoResults;
  writeMapping(os, suffix, tiling.resultThreads * tiling.sharingThreads);
}

bool suitsReductionSteps(Operation *op) {
  OrRefusal<Reduction> reduction = Reduction::get(op);
  return reduction && !needsStaging(*reduction) && !slidesWindow(*reduction);
}

bool writeReductionSteps(raw_ostream &os, Operation *op, size_t number) {
  if (!suitsReductionSteps(op))
    return false;
  OrRefusal<Reduction> reduction = Reduction::get(op);
  writeHeading(os, op);
  writeVariants(os, "%op" + Twine(number), number,
                [&](const Twine &target, const Twine &suffix, int64_t vectorBytes) {
                  ReductionTiling tiling = plan(*reduction, vectorBytes);
                  writeTiling(os, target, suffix, tiling);
                  return tiling.vectorBytes != 1;
                });
  return true;
}

} // namespace opsmith::cuda
