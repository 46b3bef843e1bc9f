/// Transposing the operands of a contraction whose rows no tile could follow.
#include "Tiles.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"

#include <algorithm>

namespace opsmith {

/// A copy pays once each of its elements is used this often.
constexpr int64_t kLeastUses = 8;

/// Gives the op a copy of an operand in which `loop` is the fastest. Returns what the op becomes.
static Operation *repack(Rewriter &rewriter, Operation *op, unsigned number, int64_t loop) {
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  SmallVector<int64_t, 6> loops = *maps[number].asProjection();
  Value original = operands[number];
  auto dims = llvm::to_vector<6>(sortDimsByStride(original).getIndices());
  int64_t *fastest = llvm::find(dims, llvm::find(loops, loop) - loops.begin());
  std::rotate(fastest, fastest + 1, dims.end());
  Permutation order = *Permutation::get(dims);

  rewriter.startAt(op);
  Value buffer = allocateBuffer(rewriter, order.apply(getSizes(rewriter, original)),
                                original.getType().getElementTypeOrSelf());
  linalg::TransposeOp::create(rewriter, original, buffer, dims);
  operands[number] = buffer;
  maps[number] =
      AffineMap::getProjection(op->getContext(), maps[number].getNumDims(), order.apply(loops));
  op = replaceWithGeneric(rewriter, op, operands, maps);
  rewriter.setInsertionPointAfter(op);
  if (number == 2)
    linalg::TransposeOp::create(rewriter, buffer, original, order.inverse().getIndices());
  memref::DeallocOp::create(rewriter, buffer);
  return op;
}

void repackOperands(Rewriter &rewriter, Operation *op) {
  if (!Contraction::match(op) || op->getExtraAttrs())
    return;
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  std::array<SmallVector<int64_t, 6>, 3> loops;
  for (auto [found, operand, map] : llvm::zip_equal(
           loops, op->getOperands(), op->as<linalg::StructuredOp>().getIndexingMaps())) {
    found = getLoopsByStride(operand, map);
    llvm::erase_if(found, [&](int64_t loop) { return ranges[loop] == 1; });
  }
  auto has = [&](unsigned operand, int64_t loop) {
    return llvm::is_contained(loops[operand], loop);
  };
  auto isSummed = [&](int64_t loop) { return has(0, loop) && has(1, loop) && !has(2, loop); };
  // The long loops that only one input and the init have.
  std::array<SmallVector<int64_t, 6>, 2> own;
  for (unsigned input : {0, 1})
    llvm::copy_if(loops[input], std::back_inserter(own[input]), [&](int64_t loop) {
      return has(2, loop) && !has(1 - input, loop) &&
             (isDynamic(ranges[loop]) || ranges[loop] >= kLeastUses);
    });
  if (own[0].empty() || own[1].empty() || llvm::none_of(loops[0], isSummed))
    return;
  int64_t column = loops[2].back();
  if (has(0, column) && has(1, column)) {
    column = own[1].back();
    op = repack(rewriter, op, 2, column);
  }
  unsigned right = has(1, column), left = 1 - right;
  if (!llvm::is_contained(own[right], column))
    return;

  int64_t leftRow = loops[left].back(), rightRow = loops[right].back();
  if (!isSummed(leftRow) && (has(right, leftRow) || !has(2, leftRow)))
    op = repack(rewriter, op, left, own[left].back());
  if (rightRow != column && (!isSummed(rightRow) || (isSummed(leftRow) && leftRow != rightRow)))
    repack(rewriter, op, right, column);
}

} // namespace opsmith
