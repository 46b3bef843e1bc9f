#include "opsmith/Transforms/OverlayBuffers.h"

#include "WorkgroupBuffers.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/MathExtras.h"

#include <climits>

namespace opsmith {
namespace {

/// A row of the banks, so that no element moves to another bank.
constexpr int64_t kAlignment = 128;
/// No GPU has this much, and sums of such sizes do not overflow.
constexpr int64_t kMaxElements = int64_t(1) << 30;

struct Buffer {
  int64_t bytes;
  /// The phases in which it is first and last used. One phase ends before the next starts, in all
  /// threads.
  int first = INT_MAX;
  int last = 0;
  int64_t offset = 0;
};
using Buffers = llvm::MapVector<Value, Buffer>;

Buffers findBuffers(Block *body, Attribute workgroup) {
  Buffers buffers;
  for (Operation *op : *body) {
    auto allocation = op->as<memref::AllocOp>();
    auto type = allocation ? allocation.getMemref().getType().as<MemRefType>() : MemRefType();
    if (!type || type.getMemorySpace() != workgroup || !type.getElementType().getBitWidth() ||
        uint64_t(type.getNumElements()) > kMaxElements || op->getAttr("alignment") ||
        checkWorkgroupBuffer(op))
      continue;
    int64_t bytes =
        type.getNumElements() * DenseElementsAttr::getElementBytes(type.getElementType());
    buffers[allocation.getMemref()] = {int64_t(llvm::alignTo(bytes, kAlignment))};
  }
  return buffers;
}

/// Each op of the block is a phase, since distribution puts a barrier between two that use one
/// allocation. So is each stretch of a thread loop between the barriers in its own body.
void findPhases(Block *body, Buffers &buffers) {
  int phase = 0;
  auto note = [&](Operation *root) {
    root->walkPostOrder([&](Operation *op) {
      for (Value operand : op->getOperands())
        if (auto *found = buffers.find(getViewRoot(operand));
            found != buffers.end() && !isEffectFree(op) && !op->is<memref::DeallocOp>()) {
          found->second.first = std::min(found->second.first, phase);
          found->second.last = phase;
        }
    });
  };
  for (Operation *op : *body) {
    ++phase;
    if (!op->is<scf::ForallOp>() || isUnmappedLoop(op)) {
      note(op);
      continue;
    }
    for (Operation *inner : *op->getRegion().front()) {
      phase += inner->is<gpu::BarrierOp>();
      note(inner);
    }
  }
}

/// Puts each buffer after the earlier ones that it meets. Returns the bytes that all need.
int64_t assignOffsets(Buffers &buffers) {
  int64_t total = 0;
  for (auto &[value, buffer] : buffers) {
    for (auto &[earlier, other] : buffers) {
      if (earlier == value)
        break;
      if (other.first <= buffer.last && buffer.first <= other.last)
        buffer.offset = std::max(buffer.offset, other.offset + other.bytes);
    }
    total = std::max(total, buffer.offset + buffer.bytes);
  }
  return total;
}

} // namespace

std::optional<Refusal> overlayBuffers(Rewriter &rewriter, Operation *blockLoop) {
  if (!isBlockLoop(blockLoop) || blockLoop->getNumResults() != 0)
    return Refusal(blockLoop, "expected an 'scf.forall' on memrefs that is mapped to blocks");
  Context &context = blockLoop->getContext();
  Block *body = blockLoop->getRegion().front();
  Attribute workgroup = gpu::AddressSpaceAttr::get(context, gpu::AddressSpace::Workgroup);
  resolveSwizzleHints(rewriter, blockLoop);
  Buffers buffers = findBuffers(body, workgroup);
  if (buffers.size() < 2)
    return std::nullopt;
  findPhases(body, buffers);
  auto type = MemRefType::get({assignOffsets(buffers)}, IntegerType::get(context, 8), Attribute(),
                              workgroup);

  rewriter.startAt(buffers.front().first.getDefiningOp());
  Value bytes = memref::AllocOp::create(rewriter, type).getMemref();
  rewriter.setInsertionPoint(body->back());
  memref::DeallocOp::create(rewriter, bytes);
  for (auto &[value, buffer] : buffers) {
    for (Use *use : value.getUses())
      if (use->getOwner()->is<memref::DeallocOp>())
        rewriter.eraseOp(use->getOwner());
    rewriter.startAt(value.getDefiningOp());
    rewriter.replaceOp(value.getDefiningOp(),
                       memref::ViewOp::create(rewriter, value.getType(), bytes,
                                              makeIndexConstant(rewriter, buffer.offset)));
  }
  return std::nullopt;
}

} // namespace opsmith
