#include "Workers.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace opsmith {

/// The axis of a mapping at `level`, and `LoopMapping::warps` for it.
static std::optional<std::pair<gpu::MappingId, int64_t>> readMapping(Attribute attr, Level level) {
  if (attr.is<gpu::BlockMappingAttr>() != (level == Level::Blocks))
    return std::nullopt;
  if (auto block = attr.as<gpu::BlockMappingAttr>())
    return {{block.getId(), 0}};
  if (auto thread = attr.as<gpu::ThreadMappingAttr>())
    return {{thread.getId(), 0}};
  if (auto lane = attr.as<gpu::LaneMappingAttr>())
    return {{lane.getId(), 0}};
  if (auto warp = attr.as<gpu::WarpMappingAttr>())
    return {{warp.getId(), 1}};
  if (auto group = attr.as<gpu::WarpgroupMappingAttr>())
    return {{group.getId(), LoopMapping::kWarpsPerGroup}};
  return std::nullopt;
}

OrRefusal<LoopMapping> LoopMapping::get(Operation *op, Level level) {
  auto forall = op->as<scf::ForallOp>();
  if (op->getNumResults() != 0)
    return Refusal(op, "cannot map a loop on tensors: bufferize it first, or leave this step out");
  for (int64_t step : forall.getStaticStep())
    if (step <= 0 && !isDynamic(step))
      return Refusal(op, "cannot map a loop whose step is not positive");

  SmallVector<unsigned, 6> ids;
  int64_t warps = 0;
  for (Attribute attr : forall.getMapping()) {
    auto read = readMapping(attr, level);
    if (!read || (!ids.empty() && read->second != warps))
      return Refusal(op, Twine("cannot map this loop: every dimension must go to ") +
                             (level == Level::Blocks ? "#gpu.block"
                                                     : "threads, or to warps, or to warpgroups"));
    gpu::MappingId id = read->first;
    warps = read->second;
    if (llvm::is_contained(ids, static_cast<unsigned>(id)))
      return Refusal(op, "cannot map two dimensions of a loop to '" + gpu::stringify(id) + "'");
    ids.push_back(static_cast<unsigned>(id));
  }
  auto isAxis = [](unsigned id) { return id <= static_cast<unsigned>(gpu::MappingId::z); };
  if (llvm::any_of(ids, isAxis)) {
    if (!llvm::all_of(ids, isAxis))
      return Refusal(op, "cannot mix linear dimensions with x, y and z in one mapping");
    return LoopMapping{false, ids, warps};
  }
  auto order = llvm::to_vector<6>(llvm::seq<unsigned>(forall.getStaticStep().size()));
  if (!ids.empty())
    llvm::sort(order, [&](unsigned a, unsigned b) { return ids[a] > ids[b]; });
  return LoopMapping{true, order, warps};
}

IndexList LoopMapping::getWorkersNeeded(Builder &b, ArrayRef<FoldResult> tripCounts) const {
  IndexList needed = getIndices(b.getContext(), {1, 1, 1});
  for (auto [dim, count] : llvm::enumerate(tripCounts)) {
    FoldResult &workers = needed[isLinear ? 0 : order[dim]];
    workers = mulIndex(b, workers, count);
  }
  return needed;
}

/// Replaces the ids and sizes of a level that has one worker with constants.
static void pinIds(Rewriter &rewriter, Operation *launch, Level level, ArrayRef<Value> ids,
                   ArrayRef<Value> sizes) {
  auto pin = [&](Value value, int64_t constant) {
    if (value.hasUses())
      rewriter.replaceAllUsesWith(value, makeIndexConstant(rewriter, constant));
  };
  bool blocks = level == Level::Blocks;
  for (auto [id, size] : llvm::zip_equal(ids, sizes)) {
    pin(id, 0);
    pin(size, 1);
  }
  launch->walkPostOrder([&](Operation *op) {
    if (blocks ? op->is<gpu::BlockIdOp>() : op->is<gpu::ThreadIdOp>())
      rewriter.replaceOp(op, makeIndexConstant(rewriter, 0));
    else if (blocks ? op->is<gpu::GridDimOp>() : op->is<gpu::BlockDimOp>())
      rewriter.replaceOp(op, makeIndexConstant(rewriter, 1));
  });
}

Workers::Workers(Rewriter &rewriter, Operation *op, Level level, ArrayRef<FoldResult> counts)
    : level(level), counts(counts) {
  auto launch = op->as<gpu::LaunchOp>();
  // Ids, sizes and size operands each come for blocks and then for threads.
  unsigned first = level == Level::Blocks ? 0 : 3;
  ArrayRef<Value> arguments = launch.getBody().front()->getArguments();
  ArrayRef<Value> idArguments = arguments.slice(first, 3), sizes = arguments.slice(6 + first, 3);
  rewriter.startAt(op);
  pinIds(rewriter, op, level, idArguments, sizes);
  for (unsigned axis = 0; axis != 3; ++axis) {
    Use &operand = op->getUses()[launch.getGridSizeXUse().getIndex() + first + axis];
    Operation *old = operand.get().getDefiningOp();
    rewriter.setOperand(operand, materialize(rewriter, counts[axis]));
    rewriter.eraseIfDead(old);
    std::optional<int64_t> count = getConstantInt(counts[axis]);
    ids.push_back(count == 1 ? getIndex(op->getContext(), 0) : idArguments[axis]);
    if (!count)
      this->counts[axis] = sizes[axis];
  }
}

/// Gives worker `id` of `count` every `count`-th of `size` iterations.
static FoldResult enterShare(Builder &b, FoldResult id, FoldResult count, FoldResult size) {
  if (isSameIndex(count, size))
    return id;
  std::optional<int64_t> workers = getConstantInt(count), most = getUpperBound(size);
  if (!workers || !most || *most > *workers)
    return enterLoop(b, id, size, count);
  enterIf(b, isBelow(b, id, size));
  return *most == 1 ? getIndex(b.getContext(), 0) : id;
}

IndexList Workers::enter(Builder &b, const LoopMapping &mapping,
                         ArrayRef<FoldResult> tripCounts) const {
  if (mapping.isLinear)
    return enterLinear(b, mapping.order, tripCounts);
  IndexList shares = mapping.getWorkersNeeded(b, tripCounts);
  for (unsigned axis : {2, 1, 0})
    shares[axis] = enterShare(b, ids[axis], counts[axis], shares[axis]);
  IndexList numbers;
  for (unsigned axis : mapping.order)
    numbers.push_back(shares[axis]);
  return numbers;
}

std::pair<FoldResult, FoldResult> Workers::linearize(Builder &b) const {
  FoldResult id = getIndex(b.getContext(), 0), count = getIndex(b.getContext(), 1);
  for (unsigned axis = 0; axis != 3; ++axis) {
    id = addIndex(b, id, mulIndex(b, ids[axis], count));
    count = mulIndex(b, count, counts[axis]);
  }
  return {id, count};
}

std::pair<Workers, Workers> Workers::split(Builder &b, int64_t size, bool isLinear) const {
  Context &context = b.getContext();
  Workers groups = *this, members = *this;
  members.ids = getIndices(context, {0, 0, 0});
  members.counts = getIndices(context, {1, 1, 1});
  if (isLinear) {
    groups = members;
    std::tie(groups.ids[0], groups.counts[0]) = linearize(b);
  }
  size = std::gcd(size, *getConstantInt(groups.counts[0]));
  members.ids[0] = makeApply(b, AffineExpr::dim(context, 0) % size, groups.ids[0]);
  members.counts[0] = getIndex(context, size);
  for (FoldResult *number : {groups.ids.data(), groups.counts.data()})
    *number = floorDivIndex(b, *number, members.counts[0]);
  return {groups, members};
}

IndexList Workers::enterLinear(Builder &b, ArrayRef<unsigned> order,
                               ArrayRef<FoldResult> sizes) const {
  Context &context = b.getContext();
  auto [id, count] = linearize(b);
  FoldResult total = getIndex(context, 1);

  // Threads count through a ragged tile as through a whole one, which divides by constants.
  IndexList extents(sizes);
  for (unsigned dim : order) {
    std::optional<int64_t> most = getUpperBound(sizes[dim]);
    if (level == Level::Threads && dim != order.front() && most > 0 && most <= kMaxBlockThreads)
      extents[dim] = getIndex(context, *most);
    total = mulIndex(b, total, extents[dim]);
  }

  FoldResult rest = enterShare(b, id, count, total);
  IndexList numbers(sizes.size());
  Value isInside;
  for (unsigned dim : llvm::reverse(order)) {
    if (getConstantInt(extents[dim]) == 1 || getConstantInt(total) == 0) {
      numbers[dim] = getIndex(context, 0);
    } else if (dim == order.front()) {
      numbers[dim] = rest;
    } else {
      SmallVector<Value, 6> pair = materialize(b, {rest, extents[dim]});
      rest = arith::DivSIOp::create(b, pair[0], pair[1]).getResult();
      numbers[dim] = arith::RemSIOp::create(b, pair[0], pair[1]).getResult();
    }
    if (isSameIndex(extents[dim], sizes[dim]))
      continue;
    Value fits = isBelow(b, numbers[dim], sizes[dim]);
    isInside = isInside ? arith::AndIOp::create(b, isInside, fits).getResult() : fits;
  }
  if (isInside)
    enterIf(b, isInside);
  return numbers;
}

} // namespace opsmith
