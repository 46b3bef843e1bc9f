#include "BufferPlace.h"

#include "Staging.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/DenseSet.h"

using namespace opsmith;

namespace {

bool isSequential(Operation *op) { return op->is<scf::ForOp, scf::IfOp, scf::WhileOp>(); }

Operation *leaveSequentialLoops(Operation *op) {
  while (isSequential(op->getParentOp()))
    op = op->getParentOp();
  return op;
}

SmallVector<Value, 3> getThreadCounts(gpu::LaunchOp launch) {
  return {launch.getBlockSizeX(), launch.getBlockSizeY(), launch.getBlockSizeZ()};
}

/// Whether all threads of a block reach `op` together, and with the same `view`.
bool isUniform(Operation *op, Value view, gpu::LaunchOp launch) {
  if (!launch.getBody().hasOneBlock())
    return false;
  SmallVector<Value> pending = {view};
  auto addControl = [&](Operation *control) {
    if (auto loop = control->as<scf::ForOp>())
      pending.append({loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
    else if (auto branch = control->as<scf::IfOp>())
      pending.push_back(branch.getCondition());
    return control->is<scf::ForOp, scf::IfOp>();
  };
  for (Operation *parent = op->getParentOp(); parent != launch; parent = parent->getParentOp())
    if (!addControl(parent))
      return false;

  llvm::DenseSet<Value> seen;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!launch->definesInside(value) || !seen.insert(value).second)
      continue;
    Operation *owner = value.getBlock()->getParentOp();
    if (Operation *source = value.getDefiningOp()) {
      if (source->is<gpu::ThreadIdOp>() || !source->getRegions().empty() || !isEffectFree(source))
        return false;
      llvm::append_range(pending, source->getOperands());
    } else if (owner == launch) {
      if (llvm::is_contained(launch.getThreadIds(), value) ||
          llvm::is_contained(launch.getPrivateBuffers(), value))
        return false;
    } else if (!owner->is<scf::ForOp>() || value != owner->as<scf::ForOp>().getInductionVar()) {
      return false;
    }
  }
  return true;
}

/// Walks out to the block. With no block scope, it leaves the mapped loops and stays inside the
/// other parallel ones, which may yet become blocks.
void leaveThreadLoops(BufferPlace &place) {
  SmallVector<Operation *, 4> loops;
  for (Operation *at = place.before;;) {
    Operation *parent = at->getParentOp();
    if (parent->is<gpu::LaunchOp>() || isBlockLoop(parent)) {
      place.before = at;
      place.loops.assign(loops.rbegin(), loops.rend());
      return;
    }
    if (!parent->is<scf::ForallOp>())
      return;
    loops.push_back(parent);
    at = leaveSequentialLoops(parent);
    if (!isUnmappedLoop(parent)) {
      place.before = at;
      place.loops.assign(loops.rbegin(), loops.rend());
    }
  }
}

} // namespace

OrRefusal<BufferPlace> opsmith::findBufferPlace(Operation *op, Value view, bool isWritten,
                                                BufferKind kind, bool hasStaticSize) {
  BufferPlace place;
  place.before = kind == BufferKind::Heap || !hasStaticSize ? op : leaveSequentialLoops(op);
  if (kind != BufferKind::Workgroup)
    return place;

  leaveThreadLoops(place);
  // A mapped loop says itself which thread runs what. A launch of one thread has nothing to share.
  auto launch = place.before->getParentOp()->as<gpu::LaunchOp>();
  if (launch && llvm::all_of(place.loops, isUnmappedLoop) &&
      getBlockSize(launch) != Dim3{1, 1, 1}) {
    place.launch = launch;
    place.isShared = !isWritten && isUniform(op, view, launch);
    if (auto counts = getThreadCounts(launch); !place.isShared)
      for (Value size : llvm::reverse(counts))
        place.sliceCounts.push_back(getUpperBound(size).value_or(kDynamic));
  }
  for (Operation *loop : place.loops) {
    ForallBounds bounds(loop);
    for (auto [lower, upper, step] : llvm::zip(bounds.lower, bounds.upper, bounds.steps))
      place.sliceCounts.push_back(getTripCountBound(lower, upper, step));
  }
  if (llvm::is_contained(place.sliceCounts, kDynamic))
    return Refusal(op, "cannot promote to workgroup memory here: each thread needs a buffer of its "
                       "own, and the number of threads has no static bound");
  for (int64_t &count : place.sliceCounts)
    count = std::max<int64_t>(count, 1);
  return place;
}

Value opsmith::addWorkgroupBuffer(Operation *op, MemRefType type) {
  auto launch = op->as<gpu::LaunchOp>();
  SmallVector<Value, 6> privates = launch.getPrivateBuffers().toVector();
  Value vacant = launch.getBody().front()->addArgument(type, op->getLocation());
  // Private attributions come last, so each moves up by one.
  for (Value buffer : llvm::reverse(privates)) {
    vacant.setType(buffer.getType());
    buffer.replaceAllUsesWith(vacant);
    vacant = buffer;
  }
  vacant.setType(type);
  launch.setWorkgroupAttributions(launch.getWorkgroupAttributions().value_or(0) + 1);
  return vacant;
}

IndexList opsmith::makeSlicePosition(Builder &b, const BufferPlace &place) {
  IndexList position;
  if (place.launch && !place.isShared)
    for (Value id : llvm::reverse(place.launch->as<gpu::LaunchOp>().getThreadIds()))
      position.push_back(id);
  for (Operation *op : place.loops) {
    auto loop = op->as<scf::ForallOp>();
    ForallBounds bounds(loop);
    for (auto [id, lower, step] : llvm::zip(loop.getInductionVars(), bounds.lower, bounds.steps))
      position.push_back(makeIterationNumber(b, id, lower, step));
  }
  return position;
}

/// Whether `barrier` may be what lets a thread see others' writes to `sources`.
static bool mayPublish(Operation *barrier, ArrayRef<Value> sources) {
  for (Operation *op = barrier->getPrevious(); op; op = op->getPrevious()) {
    if (op->is<gpu::BarrierOp>())
      return false;
    if (llvm::any_of(sources, [&](Value source) { return mayWrite(op, source); }))
      return true;
  }
  return !barrier->getParentOp()->is<gpu::LaunchOp>();
}

void opsmith::synchronizeBeforeCopies(Rewriter &rewriter, Operation *op, Operation *launch,
                                      ArrayRef<Value> sources) {
  Operation *previous = op->getPrevious();
  while (previous && isEffectFree(previous))
    previous = previous->getPrevious();
  if (previous && previous->is<gpu::BarrierOp>() && !mayPublish(previous, sources))
    rewriter.eraseOp(previous);

  // In a loop, slower threads may still be reading the previous tile.
  if (launch->contains(op->getParentOfType<scf::ForOp>()) &&
      llvm::none_of(*op->getBlock(), [](Operation *other) { return other->is<gpu::BarrierOp>(); }))
    gpu::BarrierOp::create(rewriter);
}

void opsmith::distributeElements(Builder &b, Operation *op, Value view,
                                 function_ref<void(Builder &, ValueRange)> visit) {
  auto launch = op->as<gpu::LaunchOp>();
  Context &context = b.getContext();
  FoldResult thread = getIndex(context, 0);
  FoldResult numThreads = getIndex(context, 1);
  for (auto [id, size] : llvm::zip(launch.getThreadIds(), getThreadCounts(launch))) {
    thread = addIndex(b, thread, mulIndex(b, id, numThreads));
    numThreads = mulIndex(b, numThreads, size);
  }
  IndexList sizes = getSizes(b, view);
  FoldResult total = getIndex(context, 1);
  for (FoldResult size : sizes)
    total = mulIndex(b, total, size);

  Builder inner = b;
  Value rest = enterLoop(inner, thread, total, numThreads);
  SmallVector<Value, 6> indices(sizes.size());
  for (size_t dim = sizes.size(); dim-- > 1;) {
    Value size = materialize(inner, sizes[dim]);
    indices[dim] = arith::RemUIOp::create(inner, rest, size).getResult();
    rest = arith::DivUIOp::create(inner, rest, size).getResult();
  }
  if (!indices.empty())
    indices.front() = rest;
  visit(inner, indices);
}
