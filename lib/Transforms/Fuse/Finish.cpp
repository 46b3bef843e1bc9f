#include "Finish.h"

#include "../Bufferize/Tensors.h"
#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Affine/Composer.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

using linalg::StructuredOp;

void retire(Rewriter &rewriter, Value tensor) {
  if (tensor.isBlockArgument())
    return;
  for (Use *use : llvm::to_vector(tensor.getUses()))
    if (auto dim = use->getOwner()->as<tensor::DimOp>())
      if (uint64_t position = getConstantInt(dim.getIndex()).value_or(-1);
          position < tensor.getType().as<ShapedType>().getRank()) {
        rewriter.startAt(dim);
        rewriter.replaceOp(dim, materialize(rewriter, getSize(rewriter, tensor, position)));
      }
  rewriter.eraseIfDead(tensor.getDefiningOp());
}

/// Builds a generic of parallel loops, and moves `inside` into its empty body.
static StructuredOp makeParallel(Builder &inside, ValueRange operands, size_t numInputs,
                                 ArrayRef<AffineMap> maps) {
  SmallVector<Attribute> kinds(
      maps.back().getNumDims(),
      linalg::IteratorTypeAttr::get(inside.getContext(), linalg::IteratorType::parallel));
  auto generic = linalg::GenericOp::create(inside, operands.takeFront(numInputs),
                                           operands.dropFront(numInputs), maps, kinds);
  inside.setInsertionPointToEnd(generic.getRegion().front());
  return generic->as<StructuredOp>();
}

/// A kernel writes in one order. So results whose fastest loops differ get an op each.
static void separateResults(Rewriter &rewriter, StructuredOp op) {
  // Each of those has a copy of the whole body.
  constexpr size_t kMaxResults = 64;
  if (op->getNumResults() > kMaxResults)
    return;
  SmallVector<AffineMap> maps = op.getIndexingMaps();
  size_t numInputs = op.getInputs().size();
  ArrayRef<Value> arguments = op.getBody()->getArguments();
  auto differs = [&](AffineMap map) {
    return map.getResults().back() != maps.back().getResults().back();
  };
  if (maps.back().getNumDims() == 0 || llvm::none_of(llvm::drop_begin(maps, numInputs), differs) ||
      llvm::any_of(arguments.drop_front(numInputs), [](Value init) { return init.hasUses(); }))
    return;
  SmallVector<Value, 2> results;
  for (size_t result : llvm::seq(op->getNumResults())) {
    SmallVector<Value, 6> operands = op.getInputs();
    SmallVector<AffineMap> ownMaps(maps.begin(), maps.begin() + numInputs);
    operands.push_back(op->getOperand(numInputs + result));
    ownMaps.push_back(maps[numInputs + result]);
    rewriter.startAt(op);
    Rewriter inside = rewriter;
    results.push_back(makeParallel(inside, operands, numInputs, ownMaps)->getResult());
    Mapping mapping;
    mapping.mapAll(arguments.take_front(numInputs), inside.getBlock()->getArguments().drop_back());
    for (Operation *inner : *op.getBody())
      if (inner != op.getBody()->back())
        inside.clone(inner, mapping);
    linalg::YieldOp::create(inside, mapping.lookup(op.getBody()->back()->getOperand(result)));
  }
  rewriter.replaceOp(op, results);
}

namespace {

/// Loop `loop` counts `outer * size + inner`.
struct LoopSplit {
  int64_t loop;
  int64_t size;
};

} // namespace

/// The loop that a symbol of `composer` is the index of, or -1.
static int64_t getLoop(const affine::Composer &composer, AffineExpr expr) {
  if (expr.getAffineKind() != AffineKind::Symbol)
    return -1;
  auto index = composer.getValue(expr).getDefiningOp<linalg::IndexOp>();
  return index ? int64_t(index.getDim()) : -1;
}

/// A loop that the body divides by a factor of its range, as an unpack does.
static std::optional<LoopSplit> findDividedLoop(StructuredOp op) {
  SmallVector<int64_t, 6> ranges = op.getIndexingMaps().back().asPermutation()->inverse().apply(
      op->getResult().getType().as<ShapedType>().getShape());
  affine::Composer composer(op->getContext());
  std::optional<LoopSplit> found;
  auto search = [&](auto &self, AffineExpr expr) -> void {
    if (!expr.isBinary())
      return;
    int64_t loop = getLoop(composer, expr.getLhs()), size = expr.getRhs().asConstant().value_or(0);
    if (expr.getAffineKind() == AffineKind::FloorDiv && loop >= 0 && size > 1 &&
        ranges[loop] > size && ranges[loop] % size == 0)
      found = {loop, size};
    self(self, expr.getLhs());
    self(self, expr.getRhs());
  };
  op->walkPostOrder([&](Operation *inner) {
    if (inner->is<tensor::ExtractOp>())
      for (Value index : inner->getOperands().dropFront(1))
        search(search, composer.getExpr(index));
  });
  return found;
}

/// `(outer * size + inner) floordiv size  =>  outer`, in the indices of the extracts in `op`.
static void undoDivisions(Rewriter &rewriter, Operation *op, LoopSplit split) {
  affine::Composer composer(op->getContext());
  auto rewrite = [&](auto &self, AffineExpr expr) -> AffineExpr {
    if (!expr.isBinary())
      return expr;
    AffineKind kind = expr.getAffineKind();
    if (getLoop(composer, expr.getLhs()) == split.loop + 1 &&
        expr.getRhs().asConstant() == split.size &&
        (kind == AffineKind::FloorDiv || kind == AffineKind::Mod))
      return kind == AffineKind::Mod ? expr.getLhs() : expr.getLhs() * 0;
    return AffineExpr::binary(kind, self(self, expr.getLhs()), self(self, expr.getRhs()));
  };
  op->walkPostOrder([&](Operation *inner) {
    if (!inner->is<tensor::ExtractOp>())
      return;
    rewriter.startAt(inner);
    for (Use &index : inner->getUses().drop_front()) {
      AffineExpr expr = rewrite(rewrite, simplify(composer.getExpr(index.get())));
      rewriter.setOperand(
          index,
          materialize(rewriter, composer.getForm(affine::ApplyOp::info, expr).create(rewriter)));
    }
  });
}

/// Makes two loops of one, on reshaped operands, which leaves the body's accesses linear.
static StructuredOp splitLoop(Rewriter &rewriter, StructuredOp op, LoopSplit split) {
  Context &context = op->getContext();
  SmallVector<AffineMap> maps = op.getIndexingMaps();
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  SmallVector<Attribute, 6> groups;
  rewriter.startAt(op);
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    SmallVector<int64_t, 6> old = *map.asProjection(), loops, shape;
    groups.clear();
    for (auto [dim, loop] : llvm::enumerate(old)) {
      SmallVector<int64_t, 2> group = {std::ssize(shape)};
      loops.push_back(loop + (loop > split.loop));
      shape.push_back(operand.getType().as<ShapedType>().getShape()[dim]);
      if (loop == split.loop) {
        group.push_back(std::ssize(shape));
        shape.back() /= split.size;
        shape.push_back(split.size);
        loops.push_back(loop + 1);
      }
      groups.push_back(codec::makeIntArray(context, group, 64));
    }
    map = AffineMap::getProjection(context, map.getNumDims() + 1, loops);
    if (loops.size() != old.size())
      operand = tensor::ExpandShapeOp::create(rewriter,
                                              operand.getType().as<ShapedType>().withShape(shape),
                                              operand, groups, {}, shape)
                    .getResult();
  }

  Builder inside = rewriter;
  StructuredOp generic = makeParallel(inside, operands, operands.size() - 1, maps);
  Mapping mapping;
  mapping.mapAll(op.getBody()->getArguments(), inside.getBlock()->getArguments());
  IndexList indices;
  for (unsigned loop : llvm::seq(maps.back().getNumDims()))
    indices.push_back(linalg::IndexOp::create(inside, loop).getResult());
  FoldResult *outer = &indices[split.loop];
  *outer = addIndex(inside, mulIndex(inside, *outer, getIndex(context, split.size)), outer[1]);
  indices.erase(outer + 1);
  for (Operation *inner : *op.getBody())
    if (auto index = inner->as<linalg::IndexOp>())
      mapping.map(index.getResult(), indices[index.getDim()].getValue());
    else
      inside.clone(inner, mapping);
  Value whole = tensor::CollapseShapeOp::create(rewriter, op->getResult().getType(),
                                                generic->getResult(), groups)
                    .getResult();
  rewriter.replaceOp(op, whole, generic);
  undoDivisions(rewriter, generic, split);
  return generic;
}

using LoopGroups = SmallVector<SmallVector<int64_t, 4>, 4>;

namespace {

/// An operand in which groups of loops have one dimension each.
struct Collapsed {
  /// Nothing unless `map` has each group whole and in order, or not at all.
  static std::optional<Collapsed> get(Value operand, AffineMap map, const LoopGroups &groups) {
    std::optional<SmallVector<int64_t, 6>> loops = map.asProjection();
    if (!loops)
      return std::nullopt;
    Collapsed found;
    for (size_t dim = 0; dim != loops->size(); dim += found.dims.back().size()) {
      const auto *group = llvm::find_if(groups, [&](ArrayRef<int64_t> candidate) {
        return ArrayRef(*loops).drop_front(dim).take_front(candidate.size()) == candidate;
      });
      if (group == groups.end())
        return std::nullopt;
      ArrayRef<int64_t> sizes =
          operand.getType().as<ShapedType>().getShape().slice(dim, group->size());
      found.shape.push_back(llvm::is_contained(sizes, kDynamic) ? kDynamic : multiplySizes(sizes));
      found.loops.push_back(group - groups.begin());
      found.dims.push_back(llvm::to_vector<4>(llvm::seq<int64_t>(dim, dim + group->size())));
    }
    return found;
  }

  SmallVector<Attribute, 6> getReassociation(Context &context) const {
    SmallVector<Attribute, 6> groups;
    for (ArrayRef<int64_t> group : dims)
      groups.push_back(codec::makeIntArray(context, group, 64));
    return groups;
  }

  Value build(Builder &b, Value operand) const {
    auto type = operand.getType().as<ShapedType>();
    if (!type || type.getRank() == shape.size())
      return operand;
    type = type.withShape(shape).as<ShapedType>();
    if (!operand.getDefiningOp<tensor::EmptyOp>())
      return tensor::CollapseShapeOp::create(b, type, operand, getReassociation(b.getContext()))
          .getResult();
    return bufferizer::makeEmpty(b, type, [&](unsigned group) {
      FoldResult size = getIndex(b.getContext(), 1);
      for (int64_t dim : dims[group])
        size = mulIndex(b, size, getSize(b, operand, dim));
      return size;
    });
  }

  SmallVector<int64_t, 6> shape, loops;
  LoopGroups dims;
};

} // namespace

StructuredOp moveAboveExpansion(Rewriter &rewriter, StructuredOp op, size_t input) {
  Context &context = op->getContext();
  auto expand = op->getOperand(input).getDefiningOp<tensor::ExpandShapeOp>();
  SmallVector<AffineMap> maps = op.getIndexingMaps();
  if (expand.getReassociation().empty() || !maps[input].asPermutation() || !getIndexOps(op).empty())
    return {};
  LoopGroups groups;
  for (Attribute group : expand.getReassociation()) {
    groups.emplace_back();
    for (int64_t dim : codec::readInts(group))
      groups.back().push_back(*maps[input].getResults()[dim].asDim());
  }
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  SmallVector<Collapsed, 4> plans;
  for (auto [operand, map] : llvm::zip_equal(operands, maps)) {
    std::optional<Collapsed> plan = Collapsed::get(operand, map, groups);
    if (!plan)
      return {};
    map = AffineMap::getProjection(context, groups.size(), plan->loops);
    plans.push_back(std::move(*plan));
  }

  rewriter.startAt(op);
  auto type = op->getResult().getType().as<ShapedType>();
  SmallVector<Value, 6> sizes;
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    if (isDynamic(size))
      sizes.push_back(materialize(rewriter, getSize(rewriter, operands.back(), dim)));
  for (auto [number, operand, plan] : llvm::enumerate(operands, plans))
    operand = number == input ? expand->getOperand(0) : plan.build(rewriter, operand);
  Builder inside = rewriter;
  StructuredOp generic = makeParallel(inside, operands, operands.size() - 1, maps);
  Mapping mapping;
  for (auto [old, argument] :
       llvm::zip(op.getBody()->getArguments(), inside.getBlock()->getArguments()))
    mapping.map(old, argument);
  for (Operation *inner : *op.getBody())
    inside.clone(inner, mapping);
  Value whole =
      tensor::ExpandShapeOp::create(rewriter, type, generic->getResult(),
                                    plans.back().getReassociation(context), sizes, type.getShape())
          .getResult();
  rewriter.replaceOp(op, whole, generic);
  retire(rewriter, expand.getResult());
  return generic;
}

static bool isExpandedReduction(Value tensor) {
  auto expand = tensor.getDefiningOp<tensor::ExpandShapeOp>();
  auto source = StructuredOp::from(expand ? expand->getOperand(0).getDefiningOp() : nullptr);
  return source && llvm::is_contained(source.getIteratorTypes(), linalg::IteratorType::reduction);
}

/// Computes a result that is only inserted into a tensor in the place where it goes.
static bool computeInSlice(Rewriter &rewriter, StructuredOp op) {
  Value result = op->getResult();
  auto insert = tensor::InsertSliceOp::from(
      result.hasOneUse() ? (*result.getUses().begin())->getOwner() : nullptr);
  Use &init = op->getUses().back();
  if (!insert || insert.getSource() != result || insert->getBlock() != op->getBlock() ||
      !init.get().getDefiningOp<tensor::EmptyOp>())
    return false;
  rewriter.startAt(insert);
  rewriter.setOperand(
      init, Slice::of(insert)
                .create<tensor::ExtractSliceOp>(rewriter, result.getType(), insert.getDest())
                .getResult());
  op->moveTo(insert->getBlock(), insert);
  return true;
}

void finishElementwise(Rewriter &rewriter, StructuredOp op) {
  if (op->getNumResults() != 1) {
    separateResults(rewriter, op);
    return;
  }
  for (size_t input : llvm::seq(op.getInputs().size()))
    if (isExpandedReduction(op->getOperand(input)) && moveAboveExpansion(rewriter, op, input))
      return;
  auto isStatic = [](Value operand) {
    auto type = operand.getType().as<ShapedType>();
    return !type || type.hasStaticShape();
  };
  auto isProjection = [](AffineMap map) { return map.asProjection().has_value(); };
  if (computeInSlice(rewriter, op) || !op->is<linalg::GenericOp>() ||
      !llvm::all_of(op->getOperands(), isStatic) ||
      !llvm::all_of(op.getIndexingMaps(), isProjection))
    return;
  while (std::optional<LoopSplit> split = findDividedLoop(op))
    op = splitLoop(rewriter, op, *split);
}

} // namespace opsmith
