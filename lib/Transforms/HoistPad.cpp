#include "opsmith/Transforms/HoistPad.h"

#include "HoistAccumulator.h"
#include "LoopSlice.h"
#include "Staging.h"
#include "UnwrittenTiles.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

using namespace opsmith;

namespace {

/// Packs the tiles of one pad, whose `slice` says what computes them.
class Packer {
public:
  Packer(Rewriter &rewriter, tensor::PadOp pad, ArrayRef<scf::ForOp> loops, const LoopSlice &slice,
         ValueRange unwritten, const std::optional<Permutation> &transpose)
      : rewriter(rewriter), context(pad->getContext()), pad(pad), loops(loops), slice(slice),
        unwritten(unwritten), transpose(transpose),
        type(pad.getResult().getType().as<TensorType>()) {}

  Operation *run() {
    rewriter.startAt(pad);
    Builder before = rewriter;
    before.setInsertionPoint(loops.front());
    IndexList sizes = getStoredSizes(rewriter, pad.getResult());
    Value empty =
        slice.hasLoops() ? makeEmpty(before, getPackedSizes(before, sizes), type) : Value();

    Mapping mapping;
    Value packed = slice.build(before, mapping, empty, [&](Builder &b, Value carried) {
      return store(b, mapping, carried);
    });

    Value tile = empty ? makeCorner(rewriter, packed, getPosition(rewriter, {}), sizes) : packed;
    if (transpose)
      tile = makeTranspose(rewriter, tile, transpose->inverse());
    Operation *hoisted = mapping.lookup(pad.getResult()).getDefiningOp();
    replaceAndClean(rewriter, pad, tile, hoisted);
    return hoisted;
  }

private:
  IndexList getStoredSizes(Builder &b, Value tile) const {
    IndexList sizes = getSizesAsTyped(b, tile);
    return transpose ? transpose->apply(sizes) : sizes;
  }

  /// Which tile this is, in the loops that `mapping` maps these to.
  IndexList getPosition(Builder &b, const Mapping &mapping) const {
    IndexList position;
    for (auto [depth, loop] : llvm::enumerate(loops))
      if (slice.dependsOn(depth))
        position.push_back(makeIterationNumber(b, mapping.lookup(loop.getInductionVar()),
                                               mapping.lookup(loop.getLowerBound()),
                                               mapping.lookup(loop.getStep())));
    return position;
  }

  /// Puts the copied pad's tile in its place in `packed`, or with no loops, gives it alone.
  Value store(Builder &b, const Mapping &mapping, Value packed) const {
    Value tile = mapping.lookup(pad.getResult());
    if (!packed)
      return transpose ? makeTranspose(b, tile, *transpose) : tile;
    IndexList position = getPosition(b, mapping);
    IndexList sizes = getStoredSizes(b, tile);
    if (transpose)
      tile = makeTranspose(b, tile, *transpose, makeCorner(b, packed, position, sizes));
    return makeInsertSlice(b, tile, packed, getCorner(context, position, sizes));
  }

  /// `index` as it can be used before the loops; null if it varies in them.
  FoldResult getInvariant(FoldResult index) const {
    if (std::optional<int64_t> constant = getConstantInt(index))
      return getIndex(context, *constant);
    return loops.front()->definesInside(index.getValue()) ? FoldResult() : index;
  }

  /// The greatest value that `index` takes in the `depth` outer loops, found by running them.
  FoldResult measure(Builder &before, Value index, size_t depth) const {
    OrRefusal<LoopSlice> part = LoopSlice::collect(loops.take_front(depth), index, {}, unwritten);
    Mapping mapping;
    return part->build(before, mapping, makeIndexConstant(before, 0), [&](Builder &b, Value most) {
      return materialize(b, maxIndex(b, most, mapping.lookup(index)));
    });
  }

  FoldResult makeTripCount(Builder &b, FoldResult lower, FoldResult upper, FoldResult step) const {
    return maxIndex(b, ceilDivIndex(b, subIndex(b, upper, lower), step), getIndex(context, 0));
  }

  FoldResult getMostIterations(Builder &before, size_t depth) const {
    scf::ForOp loop = loops[depth];
    Value lower = loop.getLowerBound();
    Value upper = loop.getUpperBound();
    Value step = loop.getStep();
    if (getInvariant(lower) && getInvariant(upper) && getInvariant(step))
      return makeTripCount(before, getInvariant(lower), getInvariant(upper), getInvariant(step));
    if (int64_t bound = getTripCountBound(lower, upper, step); !isDynamic(bound))
      return getIndex(context, bound);
    Builder inside = before;
    inside.setInsertionPoint(loop);
    Value count = materialize(inside, makeTripCount(inside, lower, upper, step));
    return measure(before, count, depth);
  }

  /// Room for every tile: exact where it is the same throughout the loops, else the most there is.
  IndexList getPackedSizes(Builder &before, ArrayRef<FoldResult> tileSizes) const {
    IndexList sizes;
    for (size_t depth = 0; depth < loops.size(); ++depth)
      if (slice.dependsOn(depth))
        sizes.push_back(getMostIterations(before, depth));
    for (FoldResult size : tileSizes) {
      if (FoldResult invariant = getInvariant(size))
        sizes.push_back(invariant);
      else if (std::optional<int64_t> bound = getUpperBound(size))
        sizes.push_back(getIndex(context, std::max<int64_t>(*bound, 0)));
      else
        sizes.push_back(measure(before, size.getValue(), loops.size()));
    }
    return sizes;
  }

  Rewriter &rewriter;
  Context &context;
  tensor::PadOp pad;
  ArrayRef<scf::ForOp> loops;
  const LoopSlice &slice;
  ValueRange unwritten;
  const std::optional<Permutation> &transpose;
  TensorType type;
};

OrRefusal<Operation *> pack(Rewriter &rewriter, tensor::PadOp pad, ArrayRef<scf::ForOp> loops,
                            ValueRange unwritten, const std::optional<Permutation> &transpose) {
  OrRefusal<LoopSlice> slice = LoopSlice::collect(loops, pad.getResult(), {}, unwritten);
  if (!slice)
    return slice.getRefusal();
  return Packer(rewriter, pad, loops, *slice, unwritten, transpose).run();
}

OrRefusal<Operation *> hoistOver(Rewriter &rewriter, tensor::PadOp pad, ArrayRef<scf::ForOp> loops,
                                 const std::optional<Permutation> &transpose) {
  Value source = getViewRoot(pad.getSource());
  if (!source.isBlockArgument() || !loops.front()->definesInside(source))
    return pack(rewriter, pad, loops, {}, transpose);
  if (UnwrittenTiles tiles = findUnwrittenTiles(pad.getSource(), loops); tiles.numLoops != 0)
    return pack(rewriter, pad, loops.take_back(tiles.numLoops), tiles.carried, transpose);

  size_t count = loops.size();
  OrRefusal<Operation *> hoisted = hoistAccumulator(rewriter, pad, loops, transpose);
  while (!hoisted && --count != 0)
    hoisted = hoistAccumulator(rewriter, pad, loops.take_back(count), transpose);
  ArrayRef<scf::ForOp> rest = loops.drop_back(count);
  if (!hoisted || rest.empty() || (*hoisted)->getParentOp() != rest.back())
    return hoisted;
  OrRefusal<Operation *> further =
      hoistOver(rewriter, (*hoisted)->as<tensor::PadOp>(), rest, std::nullopt);
  return further ? further : hoisted;
}

} // namespace

OrRefusal<Operation *> opsmith::hoistPad(Rewriter &rewriter, Operation *op, int64_t numLoops,
                                         std::optional<Permutation> transpose) {
  auto pad = op->as<tensor::PadOp>();
  if (!pad)
    return Refusal(op, "only a 'tensor.pad' can be hoisted; an operand that needs no padding has "
                       "one only if its nofold flag is set");
  if (numLoops < 1)
    return Refusal(op, "cannot hoist over " + Twine(numLoops) + " loops");
  if (Attribute preset = op->getAttr(kHoistTranspose); preset && !transpose) {
    transpose = preset.is<DenseArrayAttr>() ? Permutation::get(preset.getInts()) : std::nullopt;
    if (!transpose)
      return Refusal(op, "the pad's '" + kHoistTranspose + "' is not a permutation");
  }
  if (size_t rank = pad.getStaticLow().size(); transpose && transpose->size() != rank)
    return Refusal(op, "cannot transpose a tile of rank " + Twine(rank) + " by a permutation of " +
                           Twine(transpose->size()) + " entries");

  SmallVector<scf::ForOp, 4> loops;
  for (Operation *parent = op->getParentOp();
       parent->is<scf::ForOp>() && std::ssize(loops) < numLoops; parent = parent->getParentOp())
    loops.insert(loops.begin(), parent->as<scf::ForOp>());
  if (loops.empty())
    return Refusal(op, "cannot hoist a pad that is not directly inside an 'scf.for'");

  OrRefusal<Operation *> hoisted = hoistOver(rewriter, pad, loops, transpose);
  if (hoisted)
    (*hoisted)->setAttr(kHoistTranspose, {});
  return hoisted;
}

SmallVector<Refusal, 0> opsmith::hoistOperandPads(Rewriter &rewriter, Operation *op,
                                                  ArrayRef<int64_t> depths) {
  SmallVector<Refusal, 0> refusals;
  for (auto [use, depth] : llvm::zip(op->getUses(), depths))
    if (auto pad = use.get().getDefiningOp<tensor::PadOp>(); pad && depth != 0)
      if (OrRefusal<Operation *> hoisted = hoistPad(rewriter, pad, depth); !hoisted)
        refusals.push_back(hoisted.getRefusal());
  return refusals;
}
