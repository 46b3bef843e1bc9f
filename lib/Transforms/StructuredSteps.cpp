/// The steps that simplify, tile and reorder the payload.
#include "Steps.h"
#include "opsmith/Rewrite/Simplify.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/Tile.h"

#include "llvm/Support/MathExtras.h"

namespace opsmith {

/// Calls `simplify` with each op of a handle, but those that simplifying another has erased.
static bool simplifyEach(ScheduleState &state, Value handle,
                         function_ref<void(Operation *)> simplify) {
  for (Operation *op : state.getPayload(handle))
    if (!op->isErased())
      simplify(op);
  return true;
}

bool applyCSE(transform::ApplyCSEOp step, ScheduleState &state) {
  return simplifyEach(state, step.getTarget(), [&](Operation *op) {
    eliminateCommonSubexpressions(op, state.getRewriter().getListener());
  });
}

static size_t countOps(Operation *root) {
  size_t count = 0;
  root->walkPostOrder([&](Operation *) { ++count; });
  return count;
}

bool applyPatterns(transform::ApplyPatternsOp step, ScheduleState &state) {
  GreedyOptions options = {.canonicalize = !step.getPatterns().front()->empty(),
                           .listener = state.getRewriter().getListener()};
  // One iteration reaches a fixed point unless it runs out of rewrites. -1 is no limit.
  options.maxRewrites =
      llvm::SaturatingMultiply<uint64_t>(step.getMaxIterations(), step.getMaxNumRewrites());
  return simplifyEach(state, step.getTarget(), [&](Operation *op) {
    size_t numOps = 0;
    do {
      rewriteGreedily(op, options);
      if (!step.getApplyCse())
        return;
      numOps = countOps(op);
      eliminateCommonSubexpressions(op, options.listener);
    } while (countOps(op) < numOps);
  });
}

static OrRefusal<FoldResult> getIndexResult(Operation *op, Operation *target) {
  if (op->isErased() || op->getNumResults() != 1 || !op->getResult().getType().isIndex())
    return Refusal(op, "a size must come from an op with one result, of type 'index'");
  Operation *scope = op->getParentOp();
  for (Operation *outer = target->getParentOp(); outer != scope; outer = outer->getParentOp())
    if (!outer || outer->hasTrait(trait::IsolatedFromAbove))
      return Refusal(op, "a size must be defined in the function of the op that it is for");
  return FoldResult(op->getResult());
}

OrRefusal<IndexList> resolveSizes(ScheduleState &state, ArrayRef<int64_t> statics,
                                  ValueRange handles, ArrayRef<Operation *> targets,
                                  size_t position) {
  Operation *target = targets[position];
  IndexList sizes = joinMixed(target->getContext(), statics, handles);
  for (FoldResult &size : sizes) {
    if (!size.getValue())
      continue;
    ArrayRef<Operation *> ops = state.getPayload(size.getValue());
    if (ops.size() != targets.size())
      return Refusal(target, "a handle gives " + Twine(ops.size()) + " sizes for " +
                                 Twine(targets.size()) + " target ops");
    OrRefusal<FoldResult> value = getIndexResult(ops[position], target);
    if (!value)
      return value.getRefusal();
    size = *value;
  }
  return sizes;
}

/// The sizes that the ops of one handle give, for every target alike.
static OrRefusal<IndexList> unpackSizes(ScheduleState &state, Value handle, Operation *target) {
  IndexList sizes;
  for (Operation *op : state.getPayload(handle)) {
    OrRefusal<FoldResult> value = getIndexResult(op, target);
    if (!value)
      return value.getRefusal();
    sizes.push_back(*value);
  }
  return sizes;
}

/// Gives the step's first result the tiled op, and each of the others a loop.
static bool record(Operation *step, ScheduleState &state, OrRefusal<Tiled> tiled) {
  if (!tiled)
    return state.refuse(tiled.getRefusal());
  for (auto [handle, loop] : llvm::zip_equal(step->getResults().dropFront(1), tiled->loops))
    state.append(handle, loop);
  return state.append(step->getResult(), tiled->op);
}

bool applyTileUsingFor(transform::TileUsingForOp step, ScheduleState &state) {
  // No back end has scalable vectors, so a scalable size is multiplied by 1.
  size_t position = 0;
  return state.forEach(step.getTarget(), [&](Operation *op) {
    OrRefusal<IndexList> sizes = resolveSizes(state, step.getStaticSizes(), step.getDynamicSizes(),
                                              state.getPayload(step.getTarget()), position++);
    return sizes ? record(step, state,
                          tileUsingFor(state.getRewriter(), op, *sizes, step.getInterchange()))
                 : state.refuse(sizes.getRefusal());
  });
}

bool applyTileUsingForall(transform::TileUsingForallOp step, ScheduleState &state) {
  bool byCount = step.getPackedNumThreads() || !step.getStaticNumThreads().empty();
  if (byCount && (step.getPackedTileSizes() || !step.getStaticTileSizes().empty()))
    return state.refuse(nullptr, "give either 'num_threads' or 'tile_sizes', not both");
  Value packed = byCount ? step.getPackedNumThreads() : step.getPackedTileSizes();
  size_t position = 0;
  return state.forEach(step.getTarget(), [&](Operation *op) {
    OrRefusal<IndexList> numbers =
        packed
            ? unpackSizes(state, packed, op)
            : resolveSizes(state, byCount ? step.getStaticNumThreads() : step.getStaticTileSizes(),
                           byCount ? step.getNumThreads() : step.getTileSizes(),
                           state.getPayload(step.getTarget()), position++);
    if (!numbers)
      return state.refuse(numbers.getRefusal());
    return record(step, state,
                  tileUsingForall(state.getRewriter(), op, byCount ? TileBy::Count : TileBy::Size,
                                  *numbers, step.getMappingAttr().as<ArrayAttr>()));
  });
}

static bool record(Operation *step, ScheduleState &state, OrRefusal<Operation *> op) {
  return op ? state.append(step->getResult(), *op) : state.refuse(op.getRefusal());
}

bool applyGeneralize(transform::GeneralizeOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    return record(step, state, generalize(state.getRewriter(), op));
  });
}

bool applyInterchange(transform::InterchangeOp step, ScheduleState &state) {
  return state.forEach(step.getTarget(), [&](Operation *op) {
    return record(step, state, interchange(state.getRewriter(), op, step.getIteratorInterchange()));
  });
}

} // namespace opsmith
