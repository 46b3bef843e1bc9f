#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"

namespace opsmith::vector {

// insert(x, y, position)[position]  =>  x
FoldResult ExtractOp::fold(ArrayRef<Attribute>) {
  auto insert = getSource().getDefiningOp<InsertOp>();
  bool isSamePlace = insert && insert.getStaticPosition() == getStaticPosition() &&
                     llvm::equal(insert.getDynamicPosition(), getDynamicPosition());
  return isSamePlace ? insert.getValueToStore() : Value();
}

// transpose(x, p)[position]  =>  x[position permuted by the inverse of p], if p leaves the
// dimensions of the extracted part where they are
bool ExtractOp::canonicalize(Rewriter &rewriter) {
  auto transpose = getSource().getDefiningOp<TransposeOp>();
  if (!transpose)
    return false;
  ArrayRef<int64_t> order = transpose.getPermutation();
  size_t depth = getStaticPosition().size();
  std::optional<Permutation> leading = Permutation::get(order.take_front(depth));
  if (!leading || !llvm::is_sorted(order.drop_front(depth)))
    return false;
  SplitList position = splitMixed(leading->inverse().apply(
      joinMixed(op->getContext(), getStaticPosition(), getDynamicPosition())));
  rewriter.replaceOp(
      op, ExtractOp::create(rewriter, transpose.getVector(), position.values, position.statics));
  return true;
}

} // namespace opsmith::vector
