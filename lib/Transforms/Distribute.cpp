/// Distribution: sharing what one thread did for its block among many.
///
/// Every thread computes the block's scalars and follows its control flow, which is therefore
/// uniform, and the only place where barriers go. Everything that writes memory is shared out or
/// left to the first thread, and a barrier separates it from whatever may touch the same buffer.
#include "Accesses.h"
#include "BlockReductions.h"
#include "Workers.h"
#include "WorkgroupBuffers.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/Support/FormatVariadic.h"

namespace opsmith {
namespace {

/// What becomes of an op that ran once per block.
enum class Role : uint8_t {
  /// It at most reads, so every thread repeats it.
  Repeated,
  /// Control flow that every thread follows; the ops inside have roles of their own.
  Uniform,
  /// An `scf.forall` whose iterations go to the threads.
  ThreadLoop,
  /// A structured op or copy whose independent iterations go to the threads.
  Shared,
  /// The first thread runs it.
  Once,
  Allocation,
  Barrier,
};

bool holdsWorkForMany(Operation *root) {
  return !root->walk([&](Operation *op) {
    bool found = op != root && (op->is<scf::ForallOp, gpu::BarrierOp>() || isLoopNest(op));
    return found ? WalkResult::Stop : WalkResult::Advance;
  });
}

Role getRole(Operation *op) {
  if (op->is<memref::AllocOp, memref::AllocaOp>())
    return Role::Allocation;
  if (op->is<gpu::BarrierOp>())
    return Role::Barrier;
  if (isLoopNest(op))
    return Role::Shared;
  if (isUnmappedLoop(op) && op->getNumResults() != 0 && isEffectFree(op))
    return Role::Repeated;
  if (op->is<scf::ForallOp>())
    return isUnmappedLoop(op) && holdsWorkForMany(op) ? Role::Uniform : Role::ThreadLoop;
  bool isControl = op->is<scf::ForOp, scf::IfOp, scf::WhileOp>();
  if (isControl && holdsWorkForMany(op))
    return Role::Uniform;
  if (!Accesses(op).writes())
    return Role::Repeated;
  return isControl && op->getNumResults() != 0 ? Role::Uniform : Role::Once;
}

/// Visits the ops that run once per block, outer ones first.
void forEachBlockOp(Operation *parent, function_ref<void(Operation *, Role)> visit) {
  for (Region &region : parent->getRegions())
    for (Block *block : region)
      for (Operation *op : *block) {
        Role role = getRole(op);
        visit(op, role);
        if (role == Role::Uniform)
          forEachBlockOp(op, visit);
      }
}

/// The trip count of `loop`, if it counts from 0 to a constant over `#gpu.thread<x>`.
std::optional<int64_t> getThreadCount(scf::ForallOp loop) {
  bool isStatic =
      loop && loop.getMapping().size() == 1 &&
      loop.getMapping()[0] == gpu::ThreadMappingAttr::get(loop->getContext(), gpu::MappingId::x) &&
      loop.getStaticLowerBound()[0] == 0 && loop.getStaticStep()[0] == 1 &&
      !isDynamic(loop.getStaticUpperBound()[0]);
  return isStatic ? std::optional(loop.getStaticUpperBound()[0]) : std::nullopt;
}

/// Why a loop over `threadCount` threads that holds a barrier cannot run in `block`.
std::string describeThreadCountMismatch(int64_t threadCount, Dim3 block) {
  std::string demand = threadCount % kWarpThreads == 0 && threadCount != kWarpThreads
                           ? llvm::formatv("{0} warps need", threadCount / kWarpThreads).str()
                           : "the loop needs";
  return llvm::formatv("cannot distribute a barrier that only some threads would reach: {0} {1} "
                       "threads along x, but block_dims = [{2}, {3}, {4}] has {5}",
                       demand, threadCount, block[0], block[1], block[2], multiplySizes(block));
}

std::optional<Refusal> checkRole(Operation *op, Role role, Operation *launch, Dim3 block) {
  if (role == Role::Allocation)
    return checkWorkgroupBuffer(op);
  if (role == Role::ThreadLoop || (role == Role::Uniform && op->is<scf::ForallOp>()))
    if (auto mapping = LoopMapping::get(op, Level::Threads); !mapping)
      return mapping.getRefusal();
  if (role == Role::Once && op->getNumResults() != 0)
    return Refusal(op, "cannot leave an op to one thread if the others need its results");
  if (role == Role::Uniform || role == Role::Barrier)
    return std::nullopt;

  std::optional<Refusal> refusal;
  op->walk([&](Operation *inner) {
    // If each thread takes exactly one iteration, all of them reach the ops of the body.
    std::optional<int64_t> threadCount;
    if (inner->is<gpu::BarrierOp, nvgpu::DeviceAsyncCreateGroupOp, nvgpu::DeviceAsyncWaitOp>())
      threadCount = getThreadCount(op->as<scf::ForallOp>());
    if (threadCount && block == Dim3{*threadCount, 1, 1})
      return WalkResult::Advance;
    if (threadCount)
      refusal.emplace(inner, describeThreadCountMismatch(*threadCount, block));
    else if (inner->is<gpu::BarrierOp>())
      refusal.emplace(inner, "cannot distribute a barrier that only some threads would reach");
    else if (isBlockLoop(inner) || inner->is<gpu::LaunchOp>())
      refusal.emplace(inner, "cannot distribute a block that holds a grid of its own");
    else if (!inner->hasTrait(trait::DeclaredEffects | trait::RecursiveEffects) &&
             !inner->is<cf::AssertOp>() && !inner->getParentOp()->is<scf::InParallelOp>())
      refusal.emplace(inner, "cannot distribute an op that does not declare its effects");
    else if (inner->is<memref::DeallocOp>()) {
      Operation *source = getViewRoot(inner->getOperand(0)).getDefiningOp();
      if (!source || !source->is<memref::AllocOp>() || !launch->contains(source))
        refusal.emplace(inner, "cannot distribute a block that frees what it did not allocate");
    }
    return refusal ? WalkResult::Stop : WalkResult::Advance;
  });
  return refusal;
}

/// The independent loops of a structured op, ordered so that neighbouring threads, which differ in
/// the last, touch neighbouring elements. Global memory comes first, and then shared memory.
SmallVector<unsigned, 6> orderForCoalescing(Operation *op, Operation *launch) {
  auto getCost = [&](unsigned loop) {
    std::array<int, 2> cost = {};
    for (Use &operand : op->getUses()) {
      uint64_t stride = getLoopStride(op, operand.getIndex(), loop);
      cost[launch->definesInside(getViewRoot(operand.get()))] += llvm::bit_width(stride);
    }
    return cost;
  };
  SmallVector<unsigned, 6> loops = getIndependentLoops(op);
  llvm::sort(loops, [&](unsigned a, unsigned b) {
    return std::pair(getCost(a), b) > std::pair(getCost(b), a);
  });
  return loops;
}

/// Whether the lanes of a warp, which has no barrier of its own, can share these ops.
bool canShareWithoutBarriers(ArrayRef<Operation *> ops) {
  Accesses earlier;
  return llvm::all_of(ops, [&](Operation *op) {
    Role role = getRole(op);
    bool isPlain = role == Role::Repeated || role == Role::Shared ||
                   (role == Role::Once && op->getNumResults() == 0) ||
                   (role == Role::ThreadLoop && LoopMapping::get(op, Level::Threads));
    Accesses own(op);
    bool conflicts = earlier.conflictsWith(own);
    earlier.add(own);
    return isPlain && !conflicts;
  });
}

class Distributor {
public:
  Distributor(Rewriter &rewriter, Operation *launch, Dim3 block, int64_t warpSize)
      : rewriter(rewriter), launch(launch), warpSize(warpSize),
        needsBarriers(multiplySizes(block) > 1),
        threads(rewriter, launch, Level::Threads, getIndices(launch->getContext(), block)) {}

  void run() {
    SmallVector<Operation *> sequential;
    forEachBlockOp(launch, [&](Operation *op, Role role) {
      if (role == Role::Uniform && op->is<scf::ForallOp>())
        sequential.push_back(op);
    });
    for (Operation *forall : sequential)
      lowerToLoops(rewriter, forall);
    distributeBlock(launch->getRegion().front());
    for (Operation *allocation : allocations)
      makeWorkgroupBuffer(rewriter, launch, allocation);
  }

private:
  /// The accesses of some code that no barrier inside it separates from its start, or its end.
  struct Exposed {
    Accesses atStart;
    Accesses atEnd;
  };

  Exposed distributeBlock(Block *block) {
    Exposed exposed;
    bool isPastBarrier = false;
    for (Operation *op : *block) {
      Role role = getRole(op);
      Exposed own =
          role == Role::Uniform ? distributeRegions(op) : Exposed{Accesses(op), Accesses(op)};
      bool mustWait = exposed.atEnd.conflictsWith(own.atStart);
      if (mustWait)
        insertBarrier(op);
      if (mustWait || role == Role::Barrier) {
        exposed.atEnd = {};
        isPastBarrier = true;
      }
      if (!isPastBarrier)
        exposed.atStart.add(own.atStart);
      exposed.atEnd.add(own.atEnd);
      share(op, role, threads);
    }
    return exposed;
  }

  /// The regions may not run, so their barriers do not count for the code around them.
  Exposed distributeRegions(Operation *op) {
    Exposed exposed;
    for (Region &region : op->getRegions())
      for (Block *block : region) {
        Exposed inner = distributeBlock(block);
        exposed.atStart.add(inner.atStart);
        exposed.atEnd.add(inner.atEnd);
      }
    if (!op->is<scf::IfOp>() && exposed.atEnd.conflictsWith(exposed.atStart)) {
      for (Region &region : op->getRegions())
        insertBarrier(region.front()->back());
      exposed.atEnd = {};
    }
    return exposed;
  }

  void insertBarrier(Operation *before) {
    rewriter.startAt(before);
    if (needsBarriers)
      gpu::BarrierOp::create(rewriter);
  }

  void share(Operation *op, Role role, const Workers &workers) {
    op = makeStructured(rewriter, op);
    rewriter.startAt(op);
    Builder b = rewriter;
    if (role == Role::Allocation) {
      allocations.push_back(op);
    } else if (role == Role::ThreadLoop) {
      shareLoop(op, workers);
    } else if (role == Role::Shared) {
      IndexList ranges = getLoopRanges(b, op);
      IndexList indices = workers.enterLinear(b, orderForCoalescing(op, launch), ranges);
      buildIterations(b, op, ranges, indices);
      rewriter.eraseOp(op);
    } else if (role == Role::Once && needsBarriers) {
      workers.enterLinear(b, {}, {});
      op->moveTo(b.getBlock(), b.getInsertionPoint());
      rewriter.notifyModified(op);
    }
  }

  void shareLoop(Operation *forall, const Workers &workers) {
    Builder b = rewriter;
    LoopMapping mapping = *LoopMapping::get(forall, Level::Threads);
    if (mapping.warps == 0) {
      IndexList numbers = workers.enter(b, mapping, getTripCounts(b, forall));
      return inlineIteration(rewriter, forall, b, numbers);
    }
    auto [groups, lanes] = workers.split(b, mapping.warps * warpSize, mapping.isLinear);
    IndexList numbers = groups.enter(b, mapping, getTripCounts(b, forall));
    Block *body = forall->getRegion().front();
    SmallVector<Operation *> ops(body->begin(), ListIterator(body->back()));
    if (!canShareWithoutBarriers(ops)) {
      lanes.enterLinear(b, {}, {});
      ops.clear();
    }
    inlineIteration(rewriter, forall, b, numbers);
    for (Operation *op : ops)
      share(op, getRole(op), lanes);
  }

  Rewriter &rewriter;
  Operation *launch;
  int64_t warpSize;
  bool needsBarriers;
  Workers threads;
  SmallVector<Operation *> allocations;
};

} // namespace

std::optional<Refusal> checkDistribute(Operation *launch, Dim3 block) {
  if (std::string problem = findBlockProblem(block); !problem.empty())
    return Refusal(launch, problem);
  if (getBlockSize(launch) != Dim3{1, 1, 1})
    return Refusal(launch, "cannot distribute a launch whose blocks already have more than one "
                           "thread: each of those runs the whole body");
  if (!launch->getRegion().hasOneBlock())
    return Refusal(launch, "cannot distribute a launch whose body has branches");
  if (!launch->as<gpu::LaunchOp>().getPrivateBuffers().empty())
    return Refusal(launch, "cannot distribute a launch that has private buffers: the threads "
                           "would not see each other's writes to them");
  if (SmallVector<Operation *> loops = findBlockLoops(launch); !loops.empty())
    return Refusal(loops.front(), "cannot distribute a launch before its loop is mapped to blocks");
  std::optional<Refusal> refusal;
  forEachBlockOp(launch, [&](Operation *op, Role role) {
    if (!refusal)
      refusal = checkRole(op, role, launch, block);
  });
  return refusal;
}

void distribute(Rewriter &rewriter, Operation *launch, Dim3 block, int64_t warpSize) {
  promoteRequestedTiles(rewriter, launch);
  SmallVector<Operation *> loopNests;
  forEachBlockOp(launch, [&](Operation *op, Role role) {
    if (role == Role::Shared)
      loopNests.push_back(op);
  });
  for (Operation *op : loopNests)
    parallelizeBlockReduction(rewriter, op, block[0]);
  Distributor(rewriter, launch, block, warpSize).run();
}

Dim3 suggestBlockSize(Operation *launch) {
  constexpr int64_t kUsualThreads = 256;
  Dim3 block = {1, 1, 1};
  // What work that may go to any thread could use.
  int64_t wanted = 1;
  auto want = [&](int64_t count) {
    wanted = std::max(wanted, isDynamic(count) ? kUsualThreads : std::min(count, kUsualThreads));
  };
  forEachBlockOp(launch, [&](Operation *op, Role role) {
    if (role == Role::Shared) {
      want(getMaxElements(op->getOperands().back()).value_or(kDynamic));
      want(getBlockReductionThreadCount(op, kUsualThreads));
    }
    if (role != Role::ThreadLoop)
      return;
    OrRefusal<LoopMapping> mapping = LoopMapping::get(op, Level::Threads);
    ArrayRef<int64_t> bounds = op->as<scf::ForallOp>().getStaticUpperBound();
    if (!mapping || mapping->isLinear || mapping->warps != 0)
      return want(multiplySizes(multiplySizes(bounds),
                                mapping && mapping->warps ? mapping->warps * kWarpThreads : 1));
    for (auto [axis, bound] : llvm::zip_equal(mapping->order, bounds))
      block[axis] =
          std::clamp(isDynamic(bound) ? kWarpThreads : bound, block[axis], kMaxBlockSize[axis]);
  });
  for (unsigned axis : {2, 1})
    while (multiplySizes(block) > kMaxBlockThreads && block[axis] > 1)
      block[axis] = ceilDiv(block[axis], 2);
  if (multiplySizes(block) == 1 && wanted > 1)
    block[0] = ceilDiv(wanted, kWarpThreads) * kWarpThreads;
  return block;
}

} // namespace opsmith
