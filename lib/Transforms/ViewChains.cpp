#include "ViewChains.h"

#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/RowMajor.h"
#include "opsmith/Transforms/StridedView.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace opsmith {

static constexpr unsigned kMaxLinks = 32;

namespace {
struct Chain {
  Value first;
  unsigned links = 0;
  /// How many of the last links are slices.
  unsigned slices = 0;
  /// Whether another view is taken of anything along it, and the two may have to be told apart.
  bool hasBranches = false;
};

/// Finds the chains that it matters to keep apart from their branches.
class Branches {
public:
  void visit(Operation *op) {
    for (Value result : op->getResults())
      if (AliasedOperand source = getAliasedOperand(result); source.aliasing == Aliasing::View) {
        ++numViews[source.use->get()];
        Value root = getRoot(source.use->get());
        roots[result] = root;
      }
    if (!op->getRegions().empty() && !op->is<linalg::StructuredOp>())
      return;
    llvm::SmallDenseMap<Value, Value> used;
    forEachEffect(op, [&](Value view, uint8_t) {
      if (used.try_emplace(getRoot(view), view).first->second != view)
        compared.insert(getRoot(view));
    });
  }

  bool startAt(Value view) const {
    return numViews.lookup(view) > 1 && compared.contains(getRoot(view));
  }

private:
  Value getRoot(Value view) const { return roots.lookup_or(view, view); }

  llvm::DenseMap<Value, unsigned> numViews;
  llvm::DenseMap<Value, Value> roots;
  /// The roots of which one op uses two views.
  llvm::DenseSet<Value> compared;
};
} // namespace

/// Only the chain could show that dynamic strides or unbounded sizes keep a view's elements
/// distinct, or that a dynamic offset keeps them apart from those of another branch.
/// A negative offset cannot be spelled.
static bool saysEnough(Value view, const Chain &chain) {
  auto type = view.getType().as<MemRefType>();
  std::optional<StridedLayout> layout = type ? type.getStridedLayout() : std::nullopt;
  if (!layout || !type.getLayout())
    return layout.has_value();
  return !llvm::is_contained(layout->strides, kDynamic) &&
         (isDynamic(layout->offset) || layout->offset >= 0) &&
         (!chain.hasBranches || (type.hasStaticShape() && !isDynamic(layout->offset))) &&
         (type.hasStaticShape() || showsDistinctElements(view));
}

/// The elements of `view`, taken straight from `first`.
static Value reinterpret(Builder &b, Value view, Value first) {
  auto type = view.getType().as<MemRefType>();
  IndexList sizes = getSizes(b, view);
  if (!type.getLayout())
    return makeRowMajorView(b, first, type, sizes);
  Context &context = b.getContext();
  StridedLayout layout = *type.getStridedLayout();
  FoldResult offset = isDynamic(layout.offset)
                          ? memref::ExtractStridedMetadataOp::create(b, view).getOffset()
                          : getIndex(context, layout.offset);
  return Slice{{offset}, sizes, getIndices(context, layout.strides)}
      .create<memref::ReinterpretCastOp>(b, type, first)
      .getResult();
}

/// Whether the op is a subview or a cast that keeps the rank.
static bool isSlice(Operation *op) {
  auto from = op->getOperand(0).getType().as<MemRefType>();
  auto to = op->getResult().getType().as<MemRefType>();
  return op->is<memref::SubViewOp, memref::CastOp>() && from && to && from.getStridedLayout() &&
         to.getStridedLayout() && from.getRank() == to.getRank();
}

/// The elements of `view`, as one subview in place of the last `count` slices. That still shows
/// them to be as distinct as those of its source.
static Value mergeSlices(Builder &b, Value view, unsigned count) {
  Slice merged = Slice::get(b.getContext(), {}, getSizes(b, view));
  Value source = view;
  for (; count != 0; --count, source = source.getDefiningOp()->getOperand(0)) {
    auto subview = source.getDefiningOp<memref::SubViewOp>();
    if (!subview)
      continue;
    Slice outer = Slice::of(subview);
    for (auto [offset, stride, start, step] :
         llvm::zip_equal(merged.offsets, merged.strides, outer.offsets, outer.strides)) {
      offset = addIndex(b, start, mulIndex(b, offset, step));
      stride = mulIndex(b, stride, step);
    }
  }
  // With no constants, its type agrees with whatever the casts have claimed.
  for (FoldResult &index : llvm::concat<FoldResult>(merged.offsets, merged.sizes, merged.strides))
    index = materialize(b, index);
  return memref::CastOp::create(b, view.getType(), makeSlice(b, source, merged)).getDest();
}

void shortenViewChains(Rewriter &rewriter, Operation *root) {
  SmallVector<Operation *> ops;
  Branches branches;
  root->walkPostOrder([&](Operation *op) {
    branches.visit(op);
    if (isStridedViewOp(op) && !op->is<iree_codegen::SwizzleHintOp>())
      ops.push_back(op);
  });
  llvm::DenseMap<Value, Chain> chains;
  for (Operation *op : ops) {
    Value view = op->getResult(), source = op->getOperand(0);
    Chain chain = chains.lookup_or(source, Chain{view});
    chain.hasBranches |= branches.startAt(source);
    chain.slices = isSlice(op) ? chain.slices + 1 : 0;
    if (++chain.links > kMaxLinks && view.hasUses()) {
      bool reinterprets = saysEnough(view, chain);
      if (reinterprets || (chain.slices > kMaxLinks && !chain.hasBranches)) {
        SmallVector<Use *> uses(view.getUses());
        chain.hasBranches |= branches.startAt(view);
        rewriter.setLocation(op->getLocation());
        rewriter.setInsertionPointAfter(op);
        view = reinterprets ? reinterpret(rewriter, view, chain.first)
                            : mergeSlices(rewriter, view, chain.slices);
        for (Use *use : uses)
          rewriter.setOperand(*use, view);
        chain.links = 2;
        chain.slices = reinterprets ? 0 : 2;
      }
    }
    chains[view] = chain;
  }
}

} // namespace opsmith
