#include "HoistAccumulator.h"

#include "LoopSlice.h"
#include "Staging.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Loops.h"

#include "llvm/ADT/DenseSet.h"

using namespace opsmith;

namespace {

/// The round trip of an accumulator through the innermost loop's body.
struct RoundTrip {
  /// The iteration argument of each loop, outermost first.
  SmallVector<Value, 4> carried;
  /// The padded tile, once it has been updated.
  Value updated;
  /// The ops that take that back to the yield.
  SmallVector<Operation *, 3> tail;
};

Use *getOnlyUse(Value value) { return value.hasOneUse() ? *value.getUses().begin() : nullptr; }

template <typename OpT> OpT getOnlyUser(Value value) {
  return OpT::from(value.hasOneUse() ? getOnlyUse(value)->getOwner() : nullptr);
}

/// The position of an iteration argument among those of its loop.
unsigned getPosition(Value carried) { return carried.getIndex() - 1; }

bool isOnlyYieldedAs(Value value, Value carried) {
  Use *use = getOnlyUse(value);
  return use && use->getOwner() == carried.getBlock()->back() &&
         use->getIndex() == getPosition(carried);
}

/// Whether the values of an init could make the body fail, have effects or reach another result.
bool mayLeak(linalg::StructuredOp op, unsigned operand) {
  Block *body = op.getBody();
  llvm::SmallDenseSet<Value, 8> derived = {body->getArgument(operand)};
  bool cannotFail = op->walk([&](Operation *inner) {
    if (inner == body->back() ||
        llvm::none_of(inner->getOperands(), [&](Value v) { return derived.contains(v); }))
      return WalkResult::Advance;
    // What a branch yields is only passed on, whatever else the branch does.
    bool isYield = inner->hasTrait(trait::Terminator);
    Operation *user = isYield ? inner->getParentOp() : inner;
    derived.insert_range(user->getResults());
    return isSpeculatable(user) || (isYield && user->is<scf::IfOp>()) ? WalkResult::Advance
                                                                      : WalkResult::Stop;
  });
  if (!cannotFail)
    return true;
  return llvm::any_of(body->back()->getUses(), [&](Use &yielded) {
    return op.getInputs().size() + yielded.getIndex() != operand && derived.contains(yielded.get());
  });
}

/// What a padded tile becomes, if all that happens to it is an update in which its padding reaches
/// only padding, or a loop of those. Otherwise null.
Value findUpdate(Value padded) {
  Use *use = getOnlyUse(padded);
  if (!use || use->getOwner()->getBlock() != padded.getBlock())
    return {};
  if (auto update = use->getOwner()->as<linalg::StructuredOp>()) {
    size_t numInputs = update.getInputs().size();
    bool isSafe = use->getIndex() >= numInputs && !mayLeak(update, use->getIndex());
    return isSafe ? update->getResult(use->getIndex() - numInputs) : Value();
  }
  auto loop = use->getOwner()->as<scf::ForOp>();
  if (!loop)
    return {};
  size_t position = use - loop.getInitArgsUses().data();
  Value carried = loop.getIterArgs()[position];
  Value next = findUpdate(carried);
  return next && isOnlyYieldedAs(next, carried) ? loop->getResult(position) : Value();
}

/// Follows the updated tile through the ops that undo the pad, and then each of `slices`.
bool findTail(tensor::PadOp pad, ArrayRef<tensor::ExtractSliceOp> slices, RoundTrip &trip) {
  Value value = trip.updated;
  auto take = [&](Operation *op) {
    trip.tail.push_back(op);
    value = op->getResult();
  };
  Type tile = pad.getSource().getType();
  // A slice to go back into, or else the type, shows that just the padding is dropped.
  if (slices.empty() && !tile.as<TensorType>().hasStaticShape())
    return false;
  IndexList low = joinMixed(pad->getContext(), pad.getStaticLow(), pad.getLow());
  if (auto unpad = getOnlyUser<tensor::ExtractSliceOp>(value)) {
    if (!llvm::equal(Slice::of(unpad).offsets, low, isSameIndex) ||
        !Slice::of(unpad).hasUnitStrides())
      return false;
    take(unpad);
  }
  if (Use *use = getOnlyUse(value);
      use && use->getOwner()->is<linalg::CopyOp, bufferization::MaterializeInDestinationOp>() &&
      use->getOwner()->getOperand(1) == pad.getSource())
    take(use->getOwner());
  if (value.getType() != tile)
    return false;

  // Tiling puts a tensor of rank 0 back without having sliced it.
  while (auto insert = getOnlyUser<tensor::InsertSliceOp>(value)) {
    Value whole = slices.empty() ? trip.carried.back() : slices.front().getSource();
    if (insert.getDest() != whole ||
        Slice::of(insert) != (slices.empty() ? Slice() : Slice::of(slices.front())))
      return false;
    take(insert);
    slices = slices.drop_front(slices.empty() ? 0 : 1);
  }
  return slices.empty() && isOnlyYieldedAs(value, trip.carried.back());
}

std::optional<RoundTrip> findRoundTrip(tensor::PadOp pad, ArrayRef<scf::ForOp> loops) {
  RoundTrip trip;
  SmallVector<tensor::ExtractSliceOp, 2> slices;
  SmallVector<Value, 3> unpadded = {pad.getSource()};
  while (auto slice = unpadded.back().getDefiningOp<tensor::ExtractSliceOp>()) {
    slices.push_back(slice);
    unpadded.push_back(slice.getSource());
  }
  Value carried = unpadded.back();
  for (scf::ForOp loop : llvm::reverse(loops)) {
    if (!llvm::is_contained(loop.getIterArgs(), carried))
      return std::nullopt;
    if (!trip.carried.empty()) {
      Value inner = trip.carried.front();
      if (!carried.hasOneUse() ||
          !isOnlyYieldedAs(inner.getBlock()->getParentOp()->getResult(getPosition(inner)), carried))
        return std::nullopt;
    }
    trip.carried.insert(trip.carried.begin(), carried);
    carried = loop.getInitArgs()[getPosition(carried)];
  }

  trip.updated = findUpdate(pad.getResult());
  if (!trip.updated || !findTail(pad, slices, trip))
    return std::nullopt;
  for (Value value : unpadded)
    for (Use *use : value.getUses())
      if (Operation *user = use->getOwner();
          user != pad && !llvm::is_contained(slices, user) && !llvm::is_contained(trip.tail, user))
        return std::nullopt;
  return trip;
}

/// Puts `loop` in a conditional that skips it if it is empty.
void guardLoop(Rewriter &rewriter, scf::ForOp loop) {
  rewriter.setInsertionPoint(loop);
  Value runs = isBelow(rewriter, loop.getLowerBound(), loop.getUpperBound());
  auto [guard, thenBlock, elseBlock] = makeIf(rewriter, runs, loop->getResults().getTypes());
  for (auto [from, to] : llvm::zip(loop->getResults(), guard->getResults()))
    rewriter.replaceAllUsesWith(from, to);
  loop->moveTo(thenBlock);
  rewriter.setInsertionPointToEnd(thenBlock);
  scf::YieldOp::create(rewriter, loop->getResults());
  rewriter.setInsertionPointToEnd(elseBlock);
  scf::YieldOp::create(rewriter, loop.getInitArgs());
}

Operation *apply(Rewriter &rewriter, tensor::PadOp pad, ArrayRef<scf::ForOp> loops,
                 const RoundTrip &trip, const LoopSlice &head,
                 const std::optional<Permutation> &transpose) {
  auto store = [&](Value tile) {
    return transpose ? makeTranspose(rewriter, tile, *transpose) : tile;
  };
  auto load = [&](Value stored) {
    return transpose ? makeTranspose(rewriter, stored, transpose->inverse()) : stored;
  };
  scf::ForOp outer = loops.front();
  rewriter.setLocation(pad->getLocation());
  if (head.mayBeEmpty(0))
    guardLoop(rewriter, outer);

  Use &init = outer.getInitArgsUses()[getPosition(trip.carried.front())];
  Mapping mapping;
  mapping.map(trip.carried.back(), init.get());
  rewriter.setInsertionPoint(outer);
  head.buildFlat(rewriter, mapping);
  Value hoisted = mapping.lookup(pad.getResult());
  rewriter.setOperand(init, store(hoisted));
  for (auto [loop, carried] : llvm::zip(loops, trip.carried)) {
    carried.setType(init.get().getType());
    loop->getResult(getPosition(carried)).setType(carried.getType());
    rewriter.notifyModified(loop);
  }

  Operation *yield = pad->getBlock()->back();
  rewriter.setInsertionPoint(yield);
  rewriter.setOperand(yield->getUses()[getPosition(trip.carried.back())], store(trip.updated));

  Value result = outer->getResult(getPosition(trip.carried.front()));
  SmallVector<Use *> readers(result.getUses());
  rewriter.setInsertionPointAfter(outer);
  result = load(result);
  mapping.map(trip.updated, result);
  for (Operation *op : trip.tail)
    result = rewriter.clone(op, mapping)->getResult();
  for (Use *reader : readers)
    rewriter.setOperand(*reader, result);

  for (Operation *op : llvm::reverse(trip.tail))
    rewriter.replaceOp(op, mapping.lookup(op->getResult()).getDefiningOp());
  rewriter.setInsertionPoint(pad);
  replaceAndClean(rewriter, pad, load(trip.carried.back()), hoisted.getDefiningOp());
  return hoisted.getDefiningOp();
}

} // namespace

OrRefusal<Operation *> opsmith::hoistAccumulator(Rewriter &rewriter, tensor::PadOp pad,
                                                 ArrayRef<scf::ForOp> loops,
                                                 const std::optional<Permutation> &transpose) {
  std::optional<RoundTrip> trip = findRoundTrip(pad, loops);
  if (!trip)
    return Refusal(pad, "cannot hoist a pad of a tensor that the loops carry, unless they only "
                        "update the padded tile and put it back");
  SmallVector<Value> needed = {pad.getResult()};
  for (Operation *op : trip->tail)
    llvm::copy_if(op->getOperands(), std::back_inserter(needed),
                  [](Value operand) { return operand.getType().isIndex(); });
  OrRefusal<LoopSlice> head = LoopSlice::collect(loops, needed, trip->carried.back());
  if (!head)
    return head.getRefusal();
  for (auto [depth, loop] : llvm::enumerate(loops)) {
    if (head->dependsOn(depth))
      return Refusal(loop, "cannot hoist the pad of an accumulator over a loop that moves its tile "
                           "to where an earlier iteration may have written");
    if (depth > 0 && head->mayBeEmpty(depth))
      return Refusal(loop, "cannot hoist the pad of an accumulator past an inner loop that may be "
                           "empty");
  }
  return apply(rewriter, pad, loops, *trip, *head, transpose);
}
