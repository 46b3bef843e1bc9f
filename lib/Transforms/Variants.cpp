#include "opsmith/Transforms/Variants.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/StridedView.h"

namespace opsmith {

/// What an allocation is aligned to, in global and in shared memory.
constexpr int64_t kAllocationAlignment = 16;

static int64_t getElementBytes(Value memref) {
  return DenseElementsAttr::getElementBytes(memref.getType().getElementTypeOrSelf());
}

Placement::Placement(Builder &b, Value memref) {
  StridedLayout layout = *memref.getType().as<MemRefType>().getStridedLayout();
  auto metadata = memref::ExtractStridedMetadataOp::create(b, memref);
  auto choose = [&](int64_t known, Value value) {
    return isDynamic(known) ? value : getIndex(b.getContext(), known);
  };
  offset = choose(layout.offset, metadata.getOffset());
  for (auto [known, value] : llvm::zip_equal(layout.strides, metadata.getStrides()))
    strides.push_back(choose(known, value));
  if (!isDynamic(layout.offset) && !llvm::is_contained(layout.strides, kDynamic))
    metadata->erase();
}

void Precondition::requireMultiple(FoldResult index, int64_t divisor) {
  FoldResult rest = makeApply(b, AffineExpr::symbol(b.getContext(), 0) % divisor, index);
  hasFailed |= getConstantInt(rest).value_or(0) != 0;
  if (getConstantInt(rest) == 0)
    return;
  SmallVector<Value, 6> pair = materialize(b, {rest, getIndex(b.getContext(), 0)});
  require(arith::CmpIOp::create(b, arith::CmpIPredicate::eq, pair[0], pair[1]).getResult());
}

void Precondition::require(Value holds) {
  condition = condition ? arith::AndIOp::create(b, condition, holds).getResult() : holds;
}

void Precondition::requireAligned(Value memref, int64_t bytes) {
  int64_t width = getElementBytes(memref);
  if (bytes <= width)
    return;
  Value root = memref;
  while (root.getDefiningOp() && isStridedViewOp(root.getDefiningOp()))
    root = root.getDefiningOp()->getOperand(0);
  bool isAllocation =
      root.getDefiningOp<memref::AllocOp>() || root.getDefiningOp<memref::GetGlobalOp>();
  if (!isAllocation || bytes > kAllocationAlignment)
    requireMultiple(memref::ExtractAlignedPointerAsIndexOp::create(b, root).getAlignedPointer(),
                    bytes);
  requireMultiple(Placement(b, memref).offset, bytes / width);
}

void Precondition::requireAlignedRows(Value memref, int64_t bytes) {
  requireAligned(memref, bytes);
  IndexList strides = Placement(b, memref).strides;
  for (auto [size, stride] : llvm::zip_equal(memref.getType().as<MemRefType>().getShape(), strides))
    if (size != 1 && getConstantInt(stride) != 1)
      requireMultiple(stride, std::max<int64_t>(bytes / getElementBytes(memref), 1));
}

Operation *Precondition::split(Rewriter &rewriter) {
  if (!condition)
    return nullptr;
  rewriter.startAt(op);
  auto choice = scf::IfOp::create(rewriter, ArrayRef<Type>(), condition);
  rewriter.setInsertionPointToEnd(choice.getElseRegion().append(Block::create(b.getContext())));
  Mapping mapping;
  Operation *general = rewriter.clone(op, mapping);
  scf::YieldOp::create(rewriter);
  rewriter.setInsertionPointToEnd(choice.getThenRegion().front());
  op->moveTo(rewriter.getBlock(), scf::YieldOp::create(rewriter));
  rewriter.notifyModified(op);
  rewriter.startAt(op);
  return general;
}

} // namespace opsmith
