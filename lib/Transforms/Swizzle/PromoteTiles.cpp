/// Honouring a `lowering_config` inside a kernel, where the op works on a block's tile.
#include "../BufferPlace.h"
#include "../Staging.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Promote.h"
#include "opsmith/Transforms/Swizzles.h"
#include "opsmith/Transforms/Tile.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

namespace opsmith {
namespace {

/// The shared memory that every GPU gives a block.
constexpr int64_t kStagingBytes = 48 << 10;
/// The most that a tile takes of a loop whose size has no bound.
constexpr int64_t kUnboundedTile = 64;

bool isInWorkgroup(Value buffer) {
  auto type = buffer.getType().as<MemRefType>();
  auto space = type ? type.getMemorySpace().as<gpu::AddressSpaceAttr>() : gpu::AddressSpaceAttr();
  return space && space.getValue() == gpu::AddressSpace::Workgroup;
}

/// `kDynamic` if that is not known.
int64_t getBytes(Value buffer, ArrayRef<int64_t> shape) {
  return multiplySizes(multiplySizes(shape),
                       DenseElementsAttr::getElementBytes(buffer.getType().getElementTypeOrSelf()));
}

bool fitsIn(int64_t bytes, int64_t room) { return !isDynamic(bytes) && bytes <= room; }

int64_t getFreeBytes(gpu::LaunchOp launch) {
  int64_t used = 0;
  auto count = [&](Value buffer) {
    used = addSizes(used, getBytes(buffer, getSizeBounds(buffer)));
  };
  llvm::for_each(launch.getWorkgroupBuffers(), count);
  launch->walkPostOrder([&](Operation *op) {
    if (op->is<memref::AllocOp>())
      count(op->getResult());
  });
  return isDynamic(used) ? 0 : kStagingBytes - used;
}

class TilePromoter {
public:
  TilePromoter(Rewriter &rewriter, Operation *launch, Operation *op)
      : rewriter(rewriter), launch(launch->as<gpu::LaunchOp>()), op(op) {}

  void run(PromotionRequests requests) {
    setPromotionRequests(rewriter, op, {});
    llvm::erase_if(requests, [&](const PromotionRequest &request) { return settle(request); });
    if (requests.empty())
      return;
    if (Operation *threads = findThreadLoop()) {
      for (const PromotionRequest &request : requests)
        report(request, stageBefore(threads, request));
      return;
    }
    std::optional<Refusal> refusal = tileToFit(requests);
    for (const PromotionRequest &request : requests)
      report(request, refusal ? refusal : stage(request));
  }

private:
  void report(const PromotionRequest &request, const std::optional<Refusal> &refusal) {
    if (refusal)
      emitRemark(op->getContext(), op->getLocation())
          << "operand " << request.operand << " is not promoted"
          << (request.swizzle ? " or swizzled: " : ": ") << refusal->reason;
  }

  /// Whether the operand needs no copy, since it is a scalar or is staged already.
  bool settle(const PromotionRequest &request) {
    Value operand = op->getOperand(request.operand);
    if (!isInWorkgroup(operand))
      return !operand.getType().is<MemRefType>();
    if (request.swizzle)
      if (std::optional<Refusal> refusal = swizzleAllocation(rewriter, operand, *request.swizzle))
        remarkDroppedSwizzle(op->getLocation(), *refusal);
    return true;
  }

  /// The outermost loop around the op whose iterations go to threads.
  Operation *findThreadLoop() const {
    Operation *found = nullptr;
    for (Operation *outer = op->getParentOp(); outer != launch; outer = outer->getParentOp())
      if (outer->is<scf::ForallOp>() && !isUnmappedLoop(outer))
        found = outer;
    return found;
  }

  /// How many copies of a tile the block needs, where its threads work on different ones.
  int64_t countSlices(const PromotionRequest &request) const {
    bool isInit = request.operand >= op->as<linalg::StructuredOp>().getInputs().size();
    OrRefusal<BufferPlace> place =
        findBufferPlace(op, op->getOperand(request.operand), isInit, BufferKind::Workgroup, true);
    return place ? multiplySizes(place->sliceCounts) : kDynamic;
  }

  int64_t getStagedBytes(ArrayRef<PromotionRequest> requests, ArrayRef<int64_t> tiles) const {
    SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
    auto last = llvm::to_vector<6>(llvm::map_range(tiles, [](int64_t size) { return size - 1; }));
    int64_t bytes = 0;
    for (const PromotionRequest &request : requests) {
      SmallVector<int64_t, 6> shape = {countSlices(request)};
      for (AffineExpr index : maps[request.operand].getResults())
        shape.push_back(addSizes(index.evaluate(last).value_or(kDynamic), 1));
      bytes = addSizes(bytes, getBytes(op->getOperand(request.operand), shape));
    }
    return bytes;
  }

  /// Halves the longest loop until the staged operands fit.
  std::optional<Refusal> tileToFit(ArrayRef<PromotionRequest> requests) {
    SmallVector<int64_t, 6> bounds, tiles;
    for (unsigned loop : llvm::seq(op->as<linalg::StructuredOp>().getIteratorTypes().size())) {
      bounds.push_back(getLoopBound(op, loop));
      tiles.push_back(isDynamic(bounds.back()) ? kUnboundedTile : bounds.back());
    }
    for (int64_t room = getFreeBytes(launch); !fitsIn(getStagedBytes(requests, tiles), room);) {
      // Of equally long loops the last goes first, which in a contraction is the sum.
      auto longest = llvm::max_element(llvm::reverse(tiles));
      if (tiles.empty() || *longest <= 1)
        return Refusal(op, "no shared memory is left for it");
      *longest = static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(*longest - 1)));
    }
    if (tiles == bounds)
      return std::nullopt;
    for (auto [tile, bound] : llvm::zip_equal(tiles, bounds))
      tile = tile == bound ? 0 : tile;
    OrRefusal<Tiled> tiled = tileUsingFor(rewriter, op, getIndices(op->getContext(), tiles));
    if (!tiled)
      return tiled.getRefusal();
    op = tiled->op;
    return std::nullopt;
  }

  std::optional<Refusal> stage(const PromotionRequest &request) {
    PromoteOptions options;
    options.operands = {request.operand};
    options.kind = BufferKind::Workgroup;
    options.swizzle = request.swizzle;
    OrRefusal<Promoted> promoted = promote(rewriter, op, options);
    return promoted ? std::nullopt : std::optional(promoted.getRefusal());
  }

  /// Stages the block's tile once, of which each iteration of `threads` reads a slice.
  std::optional<Refusal> stageBefore(Operation *threads, const PromotionRequest &request) {
    Value tile = op->getOperand(request.operand);
    SmallVector<memref::SubViewOp, 2> slices;
    while (threads->definesInside(tile)) {
      auto slice = tile.getDefiningOp<memref::SubViewOp>();
      if (!slice || slice.getStaticSizes().size() != tile.getType().as<MemRefType>().getRank())
        return Refusal(op, "it is not a slice of a tile that the block's threads share");
      slices.push_back(slice);
      tile = slice.getSource();
    }
    if (mayWrite(threads, tile))
      return Refusal(op, "the block's threads may write it");
    SmallVector<int64_t, 6> shape = getSizeBounds(tile);
    if (llvm::is_contained(shape, kDynamic) || !fitsIn(getBytes(tile, shape), getFreeBytes(launch)))
      return Refusal(op, "the block's tile of it may not fit in shared memory");

    rewriter.startAt(threads);
    auto type =
        MemRefType::get(shape, tile.getType().getElementTypeOrSelf(), Attribute(),
                        gpu::AddressSpaceAttr::get(op->getContext(), gpu::AddressSpace::Workgroup));
    auto allocate = [&](ShapedType of) {
      return memref::AllocOp::create(rewriter, of).getMemref();
    };
    Value copy =
        request.swizzle ? makeSwizzled(rewriter, type, *request.swizzle, allocate) : allocate(type);
    copy = makeCorner(rewriter, copy, {}, getSizesAsTyped(rewriter, tile));
    memref::CopyOp::create(rewriter, tile, copy);
    rewriter.startAt(op);
    for (memref::SubViewOp slice : llvm::reverse(slices))
      copy = makeSlice(rewriter, copy, Slice::of(slice));
    rewriter.setOperand(op->getUses()[request.operand], copy);
    return std::nullopt;
  }

  Rewriter &rewriter;
  gpu::LaunchOp launch;
  Operation *op;
};

} // namespace

void promoteRequestedTiles(Rewriter &rewriter, Operation *launch) {
  std::vector<std::pair<Operation *, PromotionRequests>> plan;
  launch->walkPostOrder([&](Operation *op) {
    if (!op->is<linalg::StructuredOp>() || op->getNumResults() != 0)
      return;
    OrRefusal<PromotionRequests> requests = getPromotionRequests(op);
    if (!requests)
      emitRemark(op->getContext(), op->getLocation())
          << "nothing is promoted: " << requests.getRefusal().reason;
    else if (!requests->empty())
      plan.emplace_back(op, std::move(*requests));
  });
  for (auto &[op, requests] : plan)
    TilePromoter(rewriter, launch, op).run(std::move(requests));
}

} // namespace opsmith
