#include "opsmith/Transforms/Overlap.h"

#include "CallOverlap.h"
#include "Footprint.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/SetVector.h"

#include <algorithm>
#include <iterator>
#include <numeric>

namespace opsmith {

bool isMemRefValue(Value value) {
  return value.getType().is<MemRefType>() || value.getType().is<UnrankedMemRefType>();
}

/// Whether `root` is an allocation, a global, or an argument of a function or kernel.
static bool isOrigin(Value root) {
  if (root.getDefiningOp<memref::GetGlobalOp>())
    return true;
  if (root.getDefiningOp<func::CallOp>())
    return CallOverlap::get(root).isFresh(root);
  if (!root.isBlockArgument())
    return (getDeclaredEffects(root) & effect::Allocate) != 0;
  Block *block = root.getBlock();
  Operation *owner = block->getParentOp();
  return block == block->getParent()->front() &&
         (owner->hasTrait(trait::IsolatedFromAbove) || owner->is<gpu::LaunchOp>());
}

static CallOverlap::Relation getRelation(Value lhs, Value rhs) {
  return lhs.isBlockArgument() && rhs.isBlockArgument()
             ? CallOverlap::get(lhs).getRelation(lhs, rhs)
             : CallOverlap::Relation::Disjoint;
}

bool isDistinctRoot(Value root) {
  OverlapScope scope;
  return isOrigin(root) && !root.getDefiningOp<memref::GetGlobalOp>() &&
         !(root.isBlockArgument() && CallOverlap::get(root).isShared(root));
}

/// The values that a select, a branch or a loop chooses `root` from; none for any other root.
static SmallVector<Value, 2> getChoices(Value root) {
  auto getYielded = [](Region &region, unsigned position) {
    return region.front()->back()->getOperand(position);
  };
  Operation *op = root.isBlockArgument() ? root.getBlock()->getParentOp() : root.getDefiningOp();
  if (op->is<arith::SelectOp>())
    return {op->getOperand(1), op->getOperand(2)};
  if (op->is<scf::IfOp>())
    return {getYielded(op->getRegion(0), root.getIndex()),
            getYielded(op->getRegion(1), root.getIndex())};
  if (auto loop = op->as<scf::ForOp>()) {
    unsigned position = root.getIndex() - (root.isBlockArgument() ? 1 : 0);
    return {loop.getInitArgs()[position], getYielded(loop.getRegion(), position)};
  }
  return {};
}

/// Calls `visit` on each view that selects, branches and loops may choose as `root`.
static void forEachChoice(Value root, function_ref<void(Value)> visit) {
  llvm::SmallSetVector<Value, 4> seen;
  seen.insert(root);
  for (size_t next = 0; next < seen.size(); ++next)
    for (Value choice : getChoices(seen[next])) {
      seen.insert(getViewRoot(choice));
      visit(choice);
    }
}

/// The origins, one of which `root` is a view of; none if it may be of any.
static SmallVector<Value, 2> findOrigins(Value root) {
  SmallVector<Value, 2> origins;
  bool isKnown = true;
  auto add = [&](Value view) {
    Value candidate = getViewRoot(view);
    if (isOrigin(candidate))
      origins.push_back(candidate);
    else
      isKnown &= !getChoices(candidate).empty();
  };
  add(root);
  forEachChoice(root, add);
  return isKnown ? origins : SmallVector<Value, 2>();
}

static bool mayOriginBeGlobal(Value origin) {
  return origin.isBlockArgument() ? CallOverlap::get(origin).mayReceiveGlobal(origin)
                                  : bool(origin.getDefiningOp<memref::GetGlobalOp>());
}

bool mayViewGlobal(Value memref) {
  SmallVector<Value, 2> origins = findOrigins(getViewRoot(memref));
  return origins.empty() || llvm::any_of(origins, mayOriginBeGlobal);
}

static bool mayOriginsOverlap(Value lhs, Value rhs) {
  auto lhsGlobal = lhs.getDefiningOp<memref::GetGlobalOp>();
  auto rhsGlobal = rhs.getDefiningOp<memref::GetGlobalOp>();
  if (lhsGlobal && rhsGlobal)
    return lhsGlobal.getNameAttr() == rhsGlobal.getNameAttr();
  if (lhsGlobal || rhsGlobal)
    return mayOriginBeGlobal(lhsGlobal ? rhs : lhs);
  return lhs == rhs || getRelation(lhs, rhs) != CallOverlap::Relation::Disjoint;
}

static bool mayShareOrigin(Value lhsRoot, Value rhsRoot) {
  SmallVector<Value, 2> lhs = findOrigins(lhsRoot);
  SmallVector<Value, 2> rhs = findOrigins(rhsRoot);
  return lhs.empty() || rhs.empty() || llvm::any_of(lhs, [&](Value first) {
           return llvm::any_of(rhs, [&](Value second) { return mayOriginsOverlap(first, second); });
         });
}

/// The view and those that it was made from, as far as each holds all of its elements.
static SmallVector<Value> getEnclosingViews(Value view) {
  SmallVector<Value> views = {view};
  for (Operation *op = view.getDefiningOp();
       op && op->is<memref::SubViewOp, memref::CastOp, memref::TransposeOp, memref::ExpandShapeOp,
                    memref::CollapseShapeOp>();
       op = views.back().getDefiningOp())
    views.push_back(op->getOperand(0));
  return views;
}

/// Whether, along one dimension, all of `lhs` comes before `rhs`. Strides are positive constants.
static bool endsBefore(const Slice &lhs, const Slice &rhs, unsigned dim, Context &context) {
  auto input = [&](unsigned position) { return AffineExpr::symbol(context, position); };
  std::optional<int64_t> overhang =
      getUpperBound(input(0) + (input(1) - 1) * input(2) - input(3),
                    {lhs.offsets[dim], lhs.sizes[dim], lhs.strides[dim], rhs.offsets[dim]});
  return overhang && *overhang < 0;
}

/// Whether two subviews of one memref have no index of it in common.
static bool areApart(memref::SubViewOp lhs, memref::SubViewOp rhs) {
  if (!lhs || !rhs || !isSameView(lhs.getSource(), rhs.getSource()) ||
      mayOverlapItself(lhs.getSource()))
    return false;
  Slice first = Slice::of(lhs);
  Slice second = Slice::of(rhs);
  for (unsigned dim = 0; dim < first.offsets.size(); ++dim) {
    std::optional<int64_t> stride = getConstantInt(first.strides[dim]);
    std::optional<int64_t> otherStride = getConstantInt(second.strides[dim]);
    if (!(stride > 0 && otherStride > 0))
      continue;
    if (endsBefore(first, second, dim, lhs->getContext()) ||
        endsBefore(second, first, dim, lhs->getContext()))
      return true;
    // Such as the even and the odd elements.
    std::optional<int64_t> offset = getConstantInt(first.offsets[dim]);
    std::optional<int64_t> otherOffset = getConstantInt(second.offsets[dim]);
    int64_t period = std::gcd(*stride, *otherStride);
    if (offset && otherOffset && floorMod(*offset, period) != floorMod(*otherOffset, period))
      return true;
  }
  return false;
}

/// Whether two lists of enclosing views lead into subviews that are apart. Those have equal
/// sources, so they lie just past the views that the lists share.
static bool partWays(ArrayRef<Value> views, ArrayRef<Value> others) {
  constexpr size_t kMaxCompared = 16;
  while (!views.empty() && !others.empty() && views.back() == others.back()) {
    views = views.drop_back();
    others = others.drop_back();
  }
  for (Value view : views.take_back(kMaxCompared))
    for (Value other : others.take_back(kMaxCompared))
      if (areApart(view.getDefiningOp<memref::SubViewOp>(),
                   other.getDefiningOp<memref::SubViewOp>()))
        return true;
  return false;
}

/// That of the first of `views` that has one.
static std::optional<Footprint> findFootprint(ArrayRef<Value> views) {
  for (Value view : views)
    if (std::optional<Footprint> footprint = Footprint::of(view))
      return footprint;
  return std::nullopt;
}

/// Whether two ops make the same view, if their sources are the same.
static bool viewAlike(Operation *lhs, Operation *rhs) {
  if (!lhs || !rhs || lhs->getResults().getTypes() != rhs->getResults().getTypes())
    return false;
  if (lhs->is<memref::SubViewOp>() && rhs->is<memref::SubViewOp>())
    return Slice::of(lhs->as<memref::SubViewOp>()) == Slice::of(rhs->as<memref::SubViewOp>());
  return lhs->is<memref::TransposeOp>() && rhs->is<memref::TransposeOp>() &&
         lhs->as<memref::TransposeOp>().getPermutation() ==
             rhs->as<memref::TransposeOp>().getPermutation();
}

bool mayOverlap(Value lhs, Value rhs) {
  auto hasElements = [](Value view) {
    return isMemRefValue(view) &&
           !llvm::is_contained(view.getType().as<ShapedType>().getShape(), 0);
  };
  if (!hasElements(lhs) || !hasElements(rhs))
    return false;
  if (lhs == rhs)
    return true;
  OverlapScope scope;
  Value lhsRoot = getViewRoot(lhs);
  Value rhsRoot = getViewRoot(rhs);
  if (lhsRoot != rhsRoot)
    return mayShareOrigin(lhsRoot, rhsRoot);
  SmallVector<Value> views = getEnclosingViews(lhs);
  SmallVector<Value> others = getEnclosingViews(rhs);
  if (partWays(views, others))
    return false;
  std::optional<Footprint> first = findFootprint(views);
  std::optional<Footprint> second = findFootprint(others);
  return !first || !second || !first->avoids(*second);
}

OverlapIndex::OverlapIndex(ValueRange values) : values(values.begin(), values.end()) {
  OverlapScope scope;
  for (auto [position, value] : llvm::enumerate(values)) {
    if (!isMemRefValue(value))
      continue;
    Value root = getViewRoot(value);
    (isDistinctRoot(root) ? byDistinctRoot[root] : chosen).push_back(position);
    all.push_back(position);
  }
}

SmallVector<unsigned> OverlapIndex::getCandidates(Value memref) const {
  if (!isMemRefValue(memref))
    return {};
  Value root = getViewRoot(memref);
  if (!isDistinctRoot(root))
    return {all.begin(), all.end()};
  SmallVector<unsigned> candidates;
  std::ranges::merge(byDistinctRoot.lookup(root), chosen, std::back_inserter(candidates));
  return candidates;
}

SmallVector<unsigned> OverlapIndex::getOverlaps(Value memref) const {
  OverlapScope scope;
  SmallVector<unsigned> found = getCandidates(memref);
  llvm::erase_if(found, [&](unsigned position) { return !mayOverlap(values[position], memref); });
  return found;
}

bool mayWrite(Operation *op, Value memref) {
  OverlapScope scope;
  bool writes = false;
  bool declared = forEachEffect(op, [&](Value other, uint8_t effects) {
    writes |= (effects & (effect::Write | effect::Free)) != 0 && mayOverlap(memref, other);
  });
  return writes || !declared;
}

/// Steps back from both views over casts, and over ops that take the same view of their sources.
static void skipMatchingViews(Value &lhs, Value &rhs) {
  auto skipCasts = [](Value view) {
    while (auto cast = view.getDefiningOp<memref::CastOp>())
      view = cast.getSource();
    return view;
  };
  for (;;) {
    lhs = skipCasts(lhs);
    rhs = skipCasts(rhs);
    if (lhs == rhs || !viewAlike(lhs.getDefiningOp(), rhs.getDefiningOp()))
      return;
    lhs = lhs.getDefiningOp()->getOperand(0);
    rhs = rhs.getDefiningOp()->getOperand(0);
  }
}

bool isSameView(Value lhs, Value rhs) {
  skipMatchingViews(lhs, rhs);
  if (lhs == rhs)
    return true;
  if (getViewRoot(lhs) != getViewRoot(rhs) || lhs.getType() != rhs.getType())
    return false;
  std::optional<Footprint> footprint = Footprint::of(lhs);
  return footprint && footprint == Footprint::of(rhs);
}

bool isSameOrDisjoint(Value lhs, Value rhs) {
  OverlapScope scope;
  skipMatchingViews(lhs, rhs);
  return isSameView(lhs, rhs) || getRelation(lhs, rhs) == CallOverlap::Relation::SameOrDisjoint;
}

/// Whether the known strides show, or leave open, that two indices meet. A stride known only at run
/// time counts as safe unless the function itself `chose` it, and such a size as `unknownSize`.
static bool stridesMayMeet(MemRefType type, ArrayRef<int64_t> shape, bool chose,
                           int64_t unknownSize) {
  std::optional<StridedLayout> layout = type.getStridedLayout();
  if (!layout)
    return !type.getLayout().as<AffineMap>().asPermutation();
  SmallVector<std::pair<int64_t, int64_t>, 6> dims;
  for (auto [stride, size] : llvm::zip_equal(layout->strides, shape)) {
    if (size == 0 || size == 1)
      continue;
    if (isDynamic(stride) && chose)
      return true;
    if (!isDynamic(stride))
      dims.emplace_back(std::abs(stride), isDynamic(size) ? unknownSize : size);
  }
  llvm::sort(dims);
  int64_t span = 0;
  for (auto [stride, size] : dims) {
    if (stride <= span || isDynamic(span))
      return true;
    span = addSizes(span, multiplySizes(stride, addSizes(size, -1)));
  }
  return false;
}

bool showsDistinctElements(Value memref) {
  auto type = memref.getType().as<MemRefType>();
  SmallVector<int64_t, 6> bounds(type.getShape());
  for (auto [dim, size] : llvm::enumerate(bounds))
    if (std::optional<int64_t> bound = isDynamic(size) ? getSizeUpperBound(memref, dim) : size)
      size = std::max<int64_t>(*bound, 0);
  return !stridesMayMeet(type, bounds, /*chose=*/true, /*unknownSize=*/kDynamic);
}

/// Whether the view's type shows its elements to be distinct, whatever its dynamic sizes are.
static bool hasInjectiveType(Value memref) {
  auto type = memref.getType().as<MemRefType>();
  return type &&
         (!type.getLayout() || (type.getStridedLayout() &&
                                !stridesMayMeet(type, type.getShape(), /*chose=*/true, kDynamic)));
}

/// Whether the ops that made `views.front()` from `views.back()`, or the latter, repeat elements.
/// A select, branch or loop that chooses `views.back()` is taken to choose a view that does not.
static bool repeatsElements(ArrayRef<Value> views) {
  if (llvm::any_of(views, [](Value view) {
        auto subview = view.getDefiningOp<memref::SubViewOp>();
        return subview && (llvm::is_contained(subview.getStaticStrides(), 0) ||
                           llvm::any_of(subview.getStrides(),
                                        [](Value stride) { return getConstantInt(stride) == 0; }));
      }))
    return true;
  // The other views keep distinct elements distinct, so the outermost decides.
  Value outermost = views.back();
  if ((outermost.isBlockArgument() || outermost.getDefiningOp<func::CallOp>()) &&
      CallOverlap::get(outermost).mayRepeatElements(outermost))
    return true;
  auto type = outermost.getType().as<MemRefType>();
  if (!type || !type.getLayout())
    return false;
  if (outermost.getDefiningOp<memref::ReinterpretCastOp>())
    return !showsDistinctElements(outermost);
  return stridesMayMeet(type, type.getShape(), /*chose=*/false, /*unknownSize=*/2);
}

bool mayOverlapItself(Value memref) {
  // Its own type mostly settles it, with no walk along the views.
  if (!isMemRefValue(memref) || hasInjectiveType(memref))
    return false;
  OverlapScope scope;
  SmallVector<Value> views = getEnclosingViews(memref);
  bool repeats = repeatsElements(views);
  forEachChoice(views.back(), [&](Value choice) {
    repeats = repeats || (!hasInjectiveType(choice) && repeatsElements(getEnclosingViews(choice)));
  });
  return repeats;
}

} // namespace opsmith
