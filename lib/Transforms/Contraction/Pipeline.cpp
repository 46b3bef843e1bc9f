/// Running a loop's copies to shared memory ahead of the code that reads them.
///
///   for k { copy(k); wait; barrier; use; barrier }
///
/// becomes, with three stages and a slot of each buffer for each,
///
///   for k in the first 2 { copy(k); wait for all but 1 }
///   for k { barrier; copy(k + 2); use; wait for all but 1 }
///   wait; barrier
///
/// The one barrier does both jobs: what the last wait landed is seen by all, and nobody still reads
/// the slot that is filled next.
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/NVGPU/NVGPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/SetVector.h"

namespace opsmith {
namespace {

constexpr int64_t kMaxStages = 16;

struct Plan {
  scf::ForOp loop;
  /// The ops before the first barrier, less the wait, and those between the barriers.
  SmallVector<Operation *> copying, reading;
  /// The flat buffers that the former write.
  llvm::SmallSetVector<Value, 2> buffers;
  bool isAllAsync = true;
};

/// Whether the operand is a flat buffer whose index is the next operand.
bool isIndexed(Use &use) {
  return use.getOwner()
             ->is<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp,
                  nvgpu::LdMatrixOp, nvgpu::DeviceAsyncCopyOp>() &&
         use.get().getType().as<MemRefType>().getRank() == 1;
}

/// Whether a buffer is an allocation, perhaps hinted, whose every access is in the loop.
bool belongsToLoop(Value buffer, Operation *loop) {
  Value storage = buffer;
  if (auto hint = buffer.getDefiningOp<iree_codegen::SwizzleHintOp>())
    storage = hint.getOperand();
  auto type = storage.getType().as<MemRefType>();
  auto isKnown = [&](Use *use) {
    Operation *user = use->getOwner();
    return user->is<memref::DeallocOp>() || user == buffer.getDefiningOp() ||
           (use->get() == buffer && loop->contains(user) && isIndexed(*use));
  };
  return storage.getDefiningOp<memref::AllocOp>() && !loop->definesInside(buffer) &&
         type.hasStaticShape() && !type.getLayout() && llvm::all_of(storage.getUses(), isKnown) &&
         llvm::all_of(buffer.getUses(), isKnown);
}

OrRefusal<Plan> analyze(Operation *op) {
  Refusal refusal(op, "expected a loop as 'transform.gpu.map_contraction_to_warps' leaves it with "
                      "'async_copies'");
  Plan plan{.loop = op->as<scf::ForOp>()};
  if (!plan.loop || op->getNumResults() != 0 || !plan.loop.getInductionVar().getType().isIndex() ||
      getConstantInt(plan.loop.getStep()) < 1 || getConstantInt(plan.loop.getStep()) > kMaxTileSize)
    return refusal;
  Block *body = op->getRegion().front();
  Operation *inner = body->front();
  for (; inner && !inner->is<nvgpu::DeviceAsyncCreateGroupOp>(); inner = inner->getNext())
    plan.copying.push_back(inner);
  Operation *wait = inner ? inner->getNext() : nullptr;
  if (!nvgpu::DeviceAsyncWaitOp::from(wait) || !wait->getNext()->is<gpu::BarrierOp>())
    return refusal;
  for (inner = wait->getNext()->getNext(); inner && !inner->is<gpu::BarrierOp>();
       inner = inner->getNext())
    plan.reading.push_back(inner);
  if (!inner || inner->getNext() != body->back())
    return refusal;

  SmallVector<Value> sources;
  bool isSound = true;
  for (Operation *copy : plan.copying) {
    isSound &= forEachEffect(copy, [&](Value memref, uint8_t effects) {
      if (effects == effect::Read)
        sources.push_back(memref);
      else
        plan.buffers.insert(memref);
    });
    copy->walkPostOrder([&](Operation *access) {
      plan.isAllAsync &=
          !access->is<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp>();
    });
  }
  SmallVector<Value> written(plan.buffers.getArrayRef());
  for (Operation *use : plan.reading) {
    isSound &= forEachEffect(use, [&](Value memref, uint8_t effects) {
      isSound &= effects == effect::Read || !plan.buffers.contains(memref);
      if (effects != effect::Read)
        written.push_back(memref);
    });
    // The two parts run for different iterations, so they share no value.
    use->walkPostOrder([&](Operation *user) {
      for (Value operand : user->getOperands())
        isSound &= !llvm::is_contained(plan.copying, operand.getDefiningOp());
    });
  }
  for (Value source : sources)
    isSound &= llvm::none_of(written, [&](Value target) { return mayOverlap(source, target); });
  if (!isSound || !llvm::all_of(plan.buffers, [&](Value b) { return belongsToLoop(b, op); }))
    return refusal;
  return plan;
}

class Pipeliner {
public:
  Pipeliner(Rewriter &rewriter, const Plan &plan, int64_t stages)
      : rewriter(rewriter), plan(plan), loop(plan.loop), context(loop->getContext()),
        stages(stages), step(*getConstantInt(loop.getStep())) {}

  Operation *run() {
    rewriter.startAt(loop);
    Builder b = rewriter;
    IndexSum early = enterUnrolled(b, stages - 1, 1);
    copy(b, early * step + loop.getLowerBound(), early);
    wait(b, stages - 2);

    // The loop carries the slot to read, and the one that was read last.
    auto steady = scf::ForOp::create(
        rewriter, loop.getLowerBound(), loop.getUpperBound(), loop.getStep(),
        {makeIndexConstant(rewriter, 0), makeIndexConstant(rewriter, stages - 1)});
    b.setInsertionPointToEnd(steady.getRegion().front());
    buildSteadyState(b, steady.getInductionVar(), steady.getIterArgs());
    wait(rewriter, 0);
    if (!loop->getNext()->is<gpu::BarrierOp>())
      gpu::BarrierOp::create(rewriter);
    rewriter.replaceOp(loop, {}, steady);

    for (Value buffer : plan.buffers) {
      auto type = buffer.getType().as<MemRefType>();
      for (Value value : {buffer, getViewRoot(buffer)})
        value.setType(type.withShape({type.getNumElements() * stages}));
    }
    return steady;
  }

private:
  void buildSteadyState(Builder &b, Value position, ValueRange slots) {
    gpu::BarrierOp::create(b);
    // If it can be told apart, the first step of the use goes first. The copies then issue while
    // it computes, and not while the whole block waits for them.
    Operation *steps = findUnrolledSteps();
    Mapping mapping;
    mapping.map(loop.getInductionVar(), position);
    for (Operation *op : plan.reading)
      if (steps && op != steps)
        b.clone(op, mapping);
    if (steps) {
      Mapping first = mapping;
      Block *body = steps->getRegion().front();
      first.map(body->getArgument(0), makeIndexConstant(b, 0));
      for (Operation *op : *body)
        if (op != body->back())
          cloneInSlot(b, op, first, slots[0]);
    }
    copy(b, IndexSum(position) + (stages - 1) * step, slots[1]);
    if (steps) {
      Value one = makeIndexConstant(b, 1);
      cloneInSlot(b, steps, mapping, slots[0])->setOperand(0, one);
    } else {
      for (Operation *op : plan.reading)
        cloneInSlot(b, op, mapping, slots[0]);
    }
    wait(b, stages - 2);

    Value next = (IndexSum(slots[0]) + 1).build(b);
    Value wrapped = arith::SelectOp::create(b, isBelow(b, next, getIndex(context, stages)), next,
                                            makeIndexConstant(b, 0))
                        .getResult();
    scf::YieldOp::create(b, {wrapped, slots[0]});
  }

  /// The use's one op with effects, if that is a fully unrolled loop from 0 in steps of 1.
  Operation *findUnrolledSteps() const {
    auto steps = scf::ForOp::from(plan.reading.empty() ? nullptr : plan.reading.back());
    bool isUnrolled =
        steps && steps->getNumResults() == 0 && getConstantInt(steps.getLowerBound()) == 0 &&
        getConstantInt(steps.getStep()) == 1 && getConstantInt(steps.getUpperBound()) > 1 &&
        getConstantInt(steps.getUpperBound()) == codec::readInt(steps->getAttr(kUnrollAttr));
    return isUnrolled && llvm::all_of(llvm::drop_end(plan.reading), isEffectFree)
               ? steps.getOperation()
               : nullptr;
  }

  Operation *cloneInSlot(Builder &b, Operation *op, Mapping &mapping, const IndexSum &slot) const {
    Operation *copy = b.clone(op, mapping);
    copy->walkPostOrder([&](Operation *inner) {
      for (Use &use : inner->getUses()) {
        if (!plan.buffers.contains(use.get()))
          continue;
        Builder before = Builder::before(inner);
        Use &index = inner->getUses()[use.getIndex() + 1];
        int64_t length = use.get().getType().as<MemRefType>().getNumElements();
        index.set((slot * length + index.get()).build(before));
      }
    });
    return copy;
  }

  /// Past the end of the loop, asynchronous copies read nothing. That needs no branch, so the CUDA
  /// compiler can mix them with the code around.
  void copy(Builder b, const IndexSum &position, const IndexSum &slot) const {
    Mapping mapping;
    mapping.map(loop.getInductionVar(), position.build(b));
    Value exists = isBelow(b, mapping.lookup(loop.getInductionVar()), loop.getUpperBound());
    if (!plan.isAllAsync)
      enterIf(b, exists);
    for (Operation *op : plan.copying)
      cloneInSlot(b, op, mapping, slot)->walkPostOrder([&](Operation *inner) {
        if (plan.isAllAsync && inner->is<nvgpu::DeviceAsyncCopyOp>())
          readOnlyIf(inner->as<nvgpu::DeviceAsyncCopyOp>(), exists);
      });
  }

  void readOnlyIf(nvgpu::DeviceAsyncCopyOp copy, Value condition) const {
    Rewriter b(context, rewriter.getListener());
    b.startAt(copy);
    Value count =
        copy.getSrcElements() ? copy.getSrcElements() : makeIndexConstant(b, copy.getDstElements());
    count = arith::SelectOp::create(b, condition, count, makeIndexConstant(b, 0)).getResult();
    b.replaceOp(copy, nvgpu::DeviceAsyncCopyOp::create(
                          b, copy.getDst(), copy.getDstIndices(), copy.getSrc(),
                          copy.getSrcIndices(), copy.getDstElements(), count, copy.getBypassL1()));
  }

  /// Closes a group, and waits for all but the latest `pending`.
  void wait(Builder &b, int64_t pending) const {
    Value group = nvgpu::DeviceAsyncCreateGroupOp::create(b).getAsyncToken();
    nvgpu::DeviceAsyncWaitOp::create(b, group, codec::makeInt(context, pending, 32));
  }

  Rewriter &rewriter;
  const Plan &plan;
  scf::ForOp loop;
  Context &context;
  int64_t stages;
  int64_t step;
};

} // namespace

OrRefusal<Operation *> pipelineLoop(Rewriter &rewriter, Operation *loop, int64_t stages) {
  if (stages < 1 || stages > kMaxStages)
    return Refusal(loop, "a pipeline has 1 to " + Twine(kMaxStages) + " stages");
  if (stages == 1)
    return loop;
  OrRefusal<Plan> plan = analyze(loop);
  if (!plan)
    return plan.getRefusal();
  return Pipeliner(rewriter, *plan, stages).run();
}

} // namespace opsmith
