/// Merging loops that run through memory as one, so that short loops can fill a tile together.
///
///   c[b, s, n] += a[b, s, k] * w[k, n]      with 32 of b and 5 of s
///
/// becomes the same on views with 1 of b and 160 of s. The loops keep their numbers.
#include "Tiles.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

using Operand = ContractionGroup::Operand;

/// How far a loop moves an operand: nothing if it does not index it, and `kDynamic` if that is not
/// simply one of its strides.
static std::optional<int64_t> getStride(const Operand &operand, int64_t loop) {
  StridedLayout layout = *operand.memref.getType().as<MemRefType>().getStridedLayout();
  std::optional<int64_t> found;
  for (auto [index, stride] : llvm::zip_equal(operand.map.getResults(), layout.strides))
    if (index.asDim() == loop)
      found = found || llvm::is_contained(layout.strides, kDynamic) ? kDynamic : stride;
  return found;
}

void findMerges(ContractionGroup &group) {
  group.ranges = getStaticLoopRanges(group.contraction.op);
  SmallVector<Operand> operands(group.inputs.begin(), group.inputs.end());
  llvm::append_range(operands, llvm::concat<Operand>(group.reads, group.writes));
  // The new views would hide that two parts of one buffer lie apart.
  for (const Operand &written : group.writes)
    for (const Operand &other : operands)
      if (other != written && getViewRoot(other.memref) == getViewRoot(written.memref))
        return;
  if (llvm::any_of(group.ops, [](Operation *op) { return !getIndexOps(op).empty(); }))
    return;

  auto canMerge = [&](int64_t outer, int64_t inner) {
    auto continues = [&](const Operand &operand) {
      std::optional<int64_t> far = getStride(operand, outer), near = getStride(operand, inner);
      return far && near ? *far > 0 && *far == multiplySizes(*near, group.ranges[inner])
                         : far == near;
    };
    return outer != inner && group.ranges[outer] != 1 && group.ranges[inner] > 1 &&
           llvm::all_of(operands, continues);
  };
  auto loops = llvm::seq<int64_t>(group.ranges.size());
  for (int64_t inner : loops)
    for (bool hasMerged = true; hasMerged;) {
      auto outer = llvm::find_if(loops, [&](int64_t loop) { return canMerge(loop, inner); });
      hasMerged = outer != loops.end();
      if (!hasMerged)
        continue;
      group.merges.push_back({*outer, inner});
      group.ranges[inner] =
          multiplySizes(group.ranges[inner], std::exchange(group.ranges[*outer], 1));
    }
}

IndexList getMergedRanges(Builder &b, const ContractionGroup &group) {
  IndexList ranges = getLoopRanges(b, group.contraction.op);
  for (auto [outer, inner] : group.merges)
    ranges[inner] =
        mulIndex(b, ranges[inner], std::exchange(ranges[outer], getIndex(b.getContext(), 1)));
  return ranges;
}

Value viewMerged(Builder &b, const ContractionGroup &group, const Operand &operand,
                 ArrayRef<FoldResult> ranges) {
  if (llvm::none_of(group.merges, [&](auto merge) { return getStride(operand, merge[0]); }))
    return operand.memref;
  IndexList sizes = getSizes(b, operand.memref);
  for (auto [size, index] : llvm::zip_equal(sizes, operand.map.getResults()))
    if (index.asDim())
      size = ranges[*index.asDim()];
  auto type = operand.memref.getType().as<MemRefType>();
  Placement place(b, operand.memref);
  Type merged = MemRefType::get(splitMixed(sizes).statics, type.getElementType(),
                                *type.getStridedLayout(), type.getMemorySpace());
  return Slice{{place.offset}, sizes, place.strides}
      .create<memref::ReinterpretCastOp>(b, merged, operand.memref)
      .getResult();
}

} // namespace opsmith
