#include "opsmith/Transforms/Promote.h"

#include "Accesses.h"
#include "BufferPlace.h"
#include "PaddingValues.h"
#include "Staging.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

#include <iterator>

using namespace opsmith;

namespace {

/// One buffer, and the operands that it stands in for: several if they are the same view.
struct Buffer {
  SmallVector<unsigned, 2> operands;
  Value view;
  /// For each dimension of the view, the buffer's size, or `kDynamic` for the view's own.
  SmallVector<int64_t, 6> shape;
  bool isWritten = false;
  bool needsContents = true;
  /// Whether other threads may be writing the elements of the view that the op skips.
  bool copiesBackSparsely = false;
  BufferPlace place;
  std::optional<Swizzle> swizzle;
  /// For a full tile: what lies past the view, and the dimensions in which the op sees that.
  Attribute fill;
  SmallVector<unsigned, 6> fullDims;
};

struct PromotePlan {
  SmallVector<Buffer, 3> buffers;
  SmallVector<AffineMap> maps;
  std::string whyPartial;
};

bool isOnGPU(BufferKind kind) {
  return kind == BufferKind::Workgroup || kind == BufferKind::Private;
}

// Analysis.

class Planner {
public:
  Planner(linalg::StructuredOp op, const PromoteOptions &options)
      : op(op), options(options), numInputs(op.getInputs().size()), operands(op->getOperands()),
        inits(op->getOperands().dropFront(numInputs)), body(op.getBody()),
        requests(getPromotionRequests(op)) {
    plan.maps = op.getIndexingMaps();
  }

  OrRefusal<PromotePlan> run() {
    if (std::optional<Refusal> refusal = chooseOperands())
      return *refusal;
    for (Buffer &buffer : plan.buffers) {
      if (std::optional<Refusal> refusal = checkOverlap(buffer))
        return *refusal;
      if (std::optional<Refusal> refusal = layOut(buffer))
        return *refusal;
    }
    plan.whyPartial = planFullTiles();
    return std::move(plan);
  }

private:
  Refusal refuse(int64_t operand, const Twine &reason) const {
    return {op, "cannot promote operand " + Twine(operand) + ": " + reason};
  }

  bool isInit(unsigned operand) const { return operand >= numInputs; }
  auto allOperands() const { return llvm::seq<unsigned>(op->getNumOperands()); }

  Buffer *findBuffer(unsigned operand) {
    auto found = bufferNumbers.find(operand);
    return found == bufferNumbers.end() ? nullptr : &plan.buffers[found->second];
  }

  /// The operands that may lie in the same buffer as `view`, or only the inits among them.
  SmallVector<unsigned> getNeighbours(Value view, bool withInputs) const {
    SmallVector<unsigned> found = (withInputs ? operands : inits).getCandidates(view);
    for (unsigned &position : found)
      position += withInputs ? 0 : numInputs;
    return found;
  }

  std::optional<Refusal> chooseOperands() {
    for (int64_t operand : options.operands)
      if (operand < 0 || operand >= op->getNumOperands())
        return refuse(operand, "the op has " + Twine(op->getNumOperands()) + " operands");
    llvm::SmallDenseSet<int64_t> listed(llvm::from_range, options.operands);
    for (unsigned operand : allOperands()) {
      Value view = op->getOperand(operand);
      if (!view.getType().is<MemRefType>() || findBuffer(operand) ||
          (!listed.empty() && !listed.contains(operand)))
        continue;
      // The readers of a view that the op writes must see its writes, so they move along with it.
      auto isSame = [&](unsigned other) {
        return other != operand && op->getOperand(other).getType().is<MemRefType>() &&
               isSameView(view, op->getOperand(other));
      };
      Buffer buffer{.operands = {operand}, .view = view};
      buffer.isWritten =
          isInit(operand) || llvm::any_of(getNeighbours(view, /*withInputs=*/false), isSame);
      if (buffer.isWritten)
        llvm::copy_if(getNeighbours(view, /*withInputs=*/true), std::back_inserter(buffer.operands),
                      isSame);
      for (unsigned member : buffer.operands)
        bufferNumbers.try_emplace(member, plan.buffers.size());
      plan.buffers.push_back(std::move(buffer));
    }
    if (plan.buffers.empty())
      return Refusal(op, "only memref operands can be promoted, and there are none to promote");
    return std::nullopt;
  }

  std::optional<Refusal> checkOverlap(const Buffer &buffer) const {
    unsigned operand = buffer.operands.front();
    if (buffer.isWritten && mayOverlapItself(buffer.view))
      return refuse(operand, "several of its indices may name one element");
    llvm::SmallDenseSet<unsigned> members(llvm::from_range, buffer.operands);
    for (unsigned other : getNeighbours(buffer.view, /*withInputs=*/buffer.isWritten))
      if (!members.contains(other) && mayOverlap(buffer.view, op->getOperand(other)))
        return refuse(operand, "it may overlap operand " + Twine(other) +
                                   ", and the op writes one of them, so a copy would be stale");
    if (Operation *inner = body.findAccess(buffer.view, buffer.isWritten))
      return refuse(operand, "'" + inner->getName() + "' in the body may access it directly");
    return std::nullopt;
  }

  std::optional<Swizzle> chooseSwizzle(unsigned operand) {
    if (requests && options.kind == BufferKind::Workgroup)
      for (const PromotionRequest &request : *requests)
        if (request.operand == operand && request.swizzle)
          return request.swizzle;
    return options.swizzle;
  }

  int64_t getBound(int64_t loop) {
    auto [entry, isNew] = loopBounds.try_emplace(loop);
    return isNew ? entry->second = getLoopBound(op, loop) : entry->second;
  }

  std::optional<Refusal> layOut(Buffer &buffer) {
    unsigned operand = buffer.operands.front();
    AffineMap map = plan.maps[operand];
    buffer.shape.assign(buffer.view.getType().as<MemRefType>().getShape());
    if (options.permutation && options.permutation->size() != buffer.shape.size())
      return refuse(operand, "it has rank " + Twine(buffer.shape.size()) +
                                 ", but the copy permutation has " +
                                 Twine(options.permutation->size()) + " entries");
    buffer.swizzle = chooseSwizzle(operand);
    bool needsBounds = isOnGPU(options.kind) || buffer.swizzle;
    for (auto [dim, size, expr] : llvm::enumerate(buffer.shape, map.getResults())) {
      if (!isDynamic(size) || (options.exactSizes && !needsBounds))
        continue;
      if (std::optional<int64_t> loop = expr.asDim())
        size = getBound(*loop);
      else if (std::optional<int64_t> bound = getSizeUpperBound(buffer.view, dim))
        size = std::max<int64_t>(*bound, 0);
      if (isDynamic(size) && needsBounds)
        return refuse(operand, "dimension " + Twine(dim) + " has no static bound, which " +
                                   (isOnGPU(options.kind) ? "GPU memory" : "a swizzle") +
                                   " needs; tile it first");
    }

    buffer.needsContents = !buffer.isWritten || buffer.operands.size() > 1 ||
                           !map.asPermutation() || op.getBody()->getArgument(operand).hasUses();
    buffer.copiesBackSparsely =
        (op->getParentOfType<scf::ForallOp>() || op->getParentOfType<gpu::LaunchOp>()) &&
        llvm::none_of(buffer.operands, [&](unsigned user) {
          return isInit(user) && plan.maps[user].asProjection();
        });

    OrRefusal<BufferPlace> place = findBufferPlace(op, buffer.view, buffer.isWritten, options.kind,
                                                   !llvm::is_contained(buffer.shape, kDynamic));
    if (!place)
      return place.getRefusal();
    buffer.place = *place;
    return std::nullopt;
  }

  bool wantsFullTile(unsigned operand) const {
    return operand < options.fullTiles.size() ? options.fullTiles[operand]
                                              : options.fullTilesByDefault;
  }

  /// The loops that would run past the end of a ragged tile.
  SmallVector<unsigned, 6> findGrowingLoops() const {
    SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
    SmallVector<unsigned, 6> loops;
    for (const Buffer &buffer : plan.buffers) {
      unsigned operand = buffer.operands.front();
      for (auto [size, expr] : llvm::zip(buffer.shape, plan.maps[operand].getResults()))
        if (std::optional<int64_t> loop = expr.asDim();
            loop && wantsFullTile(operand) && !isDynamic(size) && isDynamic(ranges[*loop]) &&
            !llvm::is_contained(loops, *loop))
          loops.push_back(*loop);
    }
    return loops;
  }

  /// Full tiles are padding, so they need neutral values and every operand of a loop to grow with
  /// it. Returns why not, if they cannot be used.
  std::string planFullTiles() {
    SmallVector<unsigned, 6> loops = findGrowingLoops();
    if (loops.empty())
      return {};
    SmallVector<std::pair<Buffer *, unsigned>> fullDims;
    for (unsigned operand : allOperands())
      for (auto [dim, expr] : llvm::enumerate(plan.maps[operand].getResults())) {
        if (llvm::none_of(loops, [expr = expr](unsigned loop) { return expr.usesDim(loop); }))
          continue;
        Buffer *buffer = findBuffer(operand);
        if (!buffer || !wantsFullTile(operand))
          return "operand " + std::to_string(operand) + " has none, and shares a loop with one";
        if (!expr.asDim() || buffer->operands.size() > 1 || buffer->place.isShared ||
            (buffer->isWritten && buffer->copiesBackSparsely))
          return "the way that operand " + std::to_string(operand) + " is accessed rules one out";
        fullDims.emplace_back(buffer, dim);
      }

    OrRefusal<PaddingValues> padding = choosePaddingValues(op, loops);
    if (!padding || !padding->unsafeLoops.empty() || llvm::any_of(fullDims, [&](auto full) {
          return !padding->values[full.first->operands.front()];
        }))
      return "no value to fill them with is known to leave the result unchanged";
    for (auto [buffer, dim] : fullDims) {
      buffer->fill = padding->values[buffer->operands.front()];
      buffer->fullDims.push_back(dim);
    }
    return {};
  }

  linalg::StructuredOp op;
  const PromoteOptions &options;
  size_t numInputs;
  OverlapIndex operands, inits;
  BodyAccesses body;
  OrRefusal<PromotionRequests> requests;
  llvm::SmallDenseMap<int64_t, int64_t> loopBounds;
  /// For each promoted operand, its place in the plan's buffers.
  llvm::SmallDenseMap<unsigned, size_t> bufferNumbers;
  PromotePlan plan;
};

// Rewriting.

class Promoter {
public:
  Promoter(Rewriter &rewriter, Operation *op, const PromoteOptions &options, PromotePlan plan)
      : rewriter(rewriter), op(op), options(options), plan(std::move(plan)) {}

  Promoted run() {
    rewriter.startAt(op);
    SmallVector<Staged, 3> staged;
    for (const Buffer &buffer : plan.buffers)
      staged.push_back(allocate(buffer));
    // Not before now: a new attribution renumbers those of the launch that are operands.
    operands = op->getOperands().toVector();
    for (auto [buffer, views] : llvm::zip(plan.buffers, staged)) {
      buffer.view = operands[buffer.operands.front()];
      stage(buffer, views);
    }
    copyIn(staged);

    if (options.permutation) {
      op = replaceWithGeneric(rewriter, op, operands, plan.maps);
    } else {
      for (auto [use, operand] : llvm::zip(op->getUses(), operands))
        rewriter.setOperand(use, operand);
    }

    rewriter.setInsertionPointAfter(op);
    for (auto [buffer, views] : llvm::zip(plan.buffers, staged))
      if (buffer.isWritten)
        copyBack(buffer, views);
    if (options.kind == BufferKind::Heap)
      for (const Staged &views : staged)
        deallocate(views.allocation);
    return {op, std::move(plan.whyPartial)};
  }

private:
  struct Staged {
    Value allocation;
    /// All of the buffer, with its own shape: the allocation, or a swizzled view of it.
    Value whole;
    /// The operand and its copy, with their dimensions in the same order.
    Value original;
    Value copy;
  };

  template <typename Range> auto inBufferOrder(const Range &items) const {
    return options.permutation.value_or(Permutation::identity(items.size())).apply(items);
  }

  Staged allocate(const Buffer &buffer) {
    Context &context = op->getContext();
    Value view = op->getOperand(buffer.operands.front());
    SmallVector<int64_t, 4> shape = buffer.place.sliceCounts;
    SmallVector<Value, 4> dynamicSizes;
    for (unsigned dim : inBufferOrder(llvm::to_vector(llvm::seq<unsigned>(buffer.shape.size())))) {
      shape.push_back(buffer.shape[dim]);
      if (isDynamic(shape.back()))
        dynamicSizes.push_back(materialize(rewriter, getSize(rewriter, view, dim)));
    }
    Attribute space = options.memorySpace;
    if (isOnGPU(options.kind))
      space = gpu::AddressSpaceAttr::get(context, options.kind == BufferKind::Workgroup
                                                      ? gpu::AddressSpace::Workgroup
                                                      : gpu::AddressSpace::Private);
    auto type = MemRefType::get(shape, view.getType().getElementTypeOrSelf(), Attribute(), space);

    Builder b = rewriter;
    b.setInsertionPoint(buffer.place.before);
    Staged views;
    auto allocateAs = [&](ShapedType storage) {
      views.allocation = makeAllocation(b, buffer, storage.as<MemRefType>(), dynamicSizes);
      return views.allocation;
    };
    views.whole =
        buffer.swizzle ? makeSwizzled(b, type, *buffer.swizzle, allocateAs) : allocateAs(type);
    return views;
  }

  Value makeAllocation(Builder &b, const Buffer &buffer, MemRefType type, ValueRange dynamicSizes) {
    if (options.allocate)
      return options.allocate(b, type, dynamicSizes);
    if (buffer.place.launch)
      return addWorkgroupBuffer(buffer.place.launch, type);
    Attribute alignment;
    if (options.alignment)
      alignment = IntegerAttr::get(IntegerType::get(b.getContext(), 64), *options.alignment);
    if (options.kind == BufferKind::Stack || options.kind == BufferKind::Private)
      return memref::AllocaOp::create(b, type, dynamicSizes, {}, alignment).getMemref();
    return memref::AllocOp::create(b, type, dynamicSizes, {}, alignment).getMemref();
  }

  void deallocate(Value allocation) {
    if (options.deallocate)
      options.deallocate(rewriter, allocation);
    else
      memref::DeallocOp::create(rewriter, allocation);
  }

  Value transpose(Value view, const Permutation &permutation) {
    AffineMap map = AffineMap::getPermutation(op->getContext(), permutation);
    return memref::TransposeOp::create(rewriter, view, map).getResult();
  }

  /// Gives a buffer to its operands.
  void stage(const Buffer &buffer, Staged &views) {
    IndexList sizes = getSizesAsTyped(rewriter, buffer.view);
    IndexList position = makeSlicePosition(rewriter, buffer.place);
    views.original = buffer.view;
    views.copy = makeCorner(rewriter, views.whole, position, inBufferOrder(sizes));

    Value seen = views.copy;
    if (buffer.fill) {
      for (unsigned dim : buffer.fullDims)
        sizes[dim] = getIndex(op->getContext(), buffer.shape[dim]);
      seen = makeCorner(rewriter, views.whole, position, inBufferOrder(sizes));
      if (buffer.needsContents)
        linalg::FillOp::create(rewriter,
                               arith::ConstantOp::create(rewriter, buffer.fill).getResult(), seen);
    }
    for (unsigned operand : buffer.operands) {
      AffineMap &map = plan.maps[operand];
      map = AffineMap::get(op->getContext(), map.getNumDims(), 0, inBufferOrder(map.getResults()));
      operands[operand] = seen;
    }

    // A layout with no strides cannot be transposed, but the buffer's always can.
    if (options.permutation && buffer.view.getType().as<MemRefType>().getStridedLayout())
      views.original = transpose(views.original, *options.permutation);
    else if (options.permutation)
      views.copy = transpose(views.copy, options.permutation->inverse());
  }

  void copy(Value source, Value target) {
    if (options.copy)
      options.copy(rewriter, source, target);
    else
      memref::CopyOp::create(rewriter, source, target);
  }

  void copyIn(ArrayRef<Staged> staged) {
    const Buffer *shared =
        llvm::find_if(plan.buffers, [](const Buffer &buffer) { return buffer.place.isShared; });
    bool anyShared = shared != plan.buffers.end();
    if (anyShared) {
      SmallVector<Value, 3> sources;
      for (const Buffer &buffer : plan.buffers)
        sources.push_back(buffer.view);
      synchronizeBeforeCopies(rewriter, op, shared->place.launch, sources);
    }
    for (const auto &[buffer, views] : llvm::zip(plan.buffers, staged)) {
      if (buffer.place.isShared && !options.copy)
        copyTogether(buffer.place.launch, views);
      else if (buffer.needsContents)
        copy(views.original, views.copy);
    }
    if (anyShared)
      gpu::BarrierOp::create(rewriter);
  }

  void copyTogether(Operation *launch, const Staged &views) {
    distributeElements(rewriter, launch, views.original, [&](Builder &b, ValueRange indices) {
      Value element = memref::LoadOp::create(b, views.original, indices).getResult();
      memref::StoreOp::create(b, element, views.copy, indices);
    });
  }

  void copyBack(const Buffer &buffer, const Staged &views) {
    if (!buffer.copiesBackSparsely)
      return copy(views.copy, views.original);
    // The op's own loops visit just the elements that it wrote. Its operands give their sizes.
    Context &context = op->getContext();
    auto structured = op->as<linalg::StructuredOp>();
    SmallVector<Attribute, 6> iterators;
    for (linalg::IteratorType iterator : structured.getIteratorTypes())
      iterators.push_back(linalg::IteratorTypeAttr::get(context, iterator));
    for (unsigned operand : buffer.operands) {
      if (operand < structured.getInputs().size())
        continue;
      SmallVector<AffineMap> maps = plan.maps;
      maps.push_back(maps[operand]);
      if (options.permutation)
        maps.back() = AffineMap::getPermutation(context, options.permutation->inverse())
                          .compose(maps[operand]);
      auto generic = linalg::GenericOp::create(rewriter, operands, buffer.view, maps, iterators);
      Builder inner = rewriter;
      inner.setInsertionPointToEnd(generic.getRegion().front());
      linalg::YieldOp::create(inner, generic.getIns()[operand]);
    }
  }

  Rewriter &rewriter;
  Operation *op;
  const PromoteOptions &options;
  PromotePlan plan;
  SmallVector<Value, 6> operands;
};

} // namespace

OrRefusal<Promoted> opsmith::promote(Rewriter &rewriter, Operation *op,
                                     const PromoteOptions &options) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured)
    return Refusal(op, "only the operands of structured ops can be promoted");
  if (options.alignment && (*options.alignment < 1 || !llvm::isPowerOf2_64(*options.alignment)))
    return Refusal(op, "the alignment " + Twine(*options.alignment) + " is not a power of 2");
  if (options.swizzle && !options.swizzle->isBijection())
    return Refusal(op, "the swizzle is no bijection");
  OrRefusal<PromotePlan> plan = Planner(structured, options).run();
  if (!plan)
    return plan.getRefusal();
  return Promoter(rewriter, op, options, std::move(*plan)).run();
}
