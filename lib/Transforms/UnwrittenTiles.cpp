#include "UnwrittenTiles.h"

#include "opsmith/Dialect/Affine/Composer.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"

using namespace opsmith;

/// How far `offset` moves when the induction variable rises by 1; 0 if other things in the loop
/// move it too.
static int64_t getPace(FoldResult offset, scf::ForOp loop) {
  affine::Composer composer(loop->getContext());
  std::optional<LinearForm> form = LinearForm::get(composer.getExpr(offset));
  if (!form || !form->isLinear())
    return 0;
  int64_t pace = 0;
  for (auto [term, coefficient] : form->terms) {
    Value value = composer.getValue(term);
    if (value == loop.getInductionVar())
      pace = coefficient;
    else if (loop->definesInside(value))
      return 0;
  }
  return pace;
}

/// Whether the slices of two iterations of `loop` never meet, whatever the loops inside it do.
static bool areApart(const Slice &slice, scf::ForOp loop) {
  auto input = [&](unsigned position) { return AffineExpr::symbol(loop->getContext(), position); };
  for (auto [offset, size, stride] : llvm::zip_equal(slice.offsets, slice.sizes, slice.strides)) {
    int64_t pace = getPace(offset, loop);
    if (pace == 0 || !(getConstantInt(stride) > 0))
      continue;
    AffineExpr advance = input(2) * pace * (pace < 0 ? -1 : 1);
    std::optional<int64_t> overhang =
        getUpperBound((input(0) - 1) * input(1) - advance, {size, stride, loop.getStep()});
    if (overhang && *overhang < 0)
      return true;
  }
  return false;
}

UnwrittenTiles opsmith::findUnwrittenTiles(Value tile, ArrayRef<scf::ForOp> loops) {
  UnwrittenTiles found;
  // The tile lies within the slice `read` of `whole`. If an inner loop starts from `whole`,
  // `updated` is that loop's result.
  Value whole = tile;
  tensor::ExtractSliceOp read;
  Value updated;
  for (scf::ForOp loop : llvm::reverse(loops)) {
    while (loop->definesInside(whole) && whole.getDefiningOp<tensor::ExtractSliceOp>()) {
      read = whole.getDefiningOp<tensor::ExtractSliceOp>();
      whole = read.getSource();
      updated = {};
    }
    if (loop->definesInside(whole)) {
      if (!read || !llvm::is_contained(loop.getIterArgs(), whole))
        break;
      unsigned position = whole.getIndex() - 1;
      Value yielded = loop.getRegion().front()->back()->getOperand(position);
      auto insert = yielded.getDefiningOp<tensor::InsertSliceOp>();
      bool writesOnlyThere =
          updated ? yielded == updated
                  : insert && insert.getDest() == whole && Slice::of(insert) == Slice::of(read);
      if (!writesOnlyThere || !areApart(Slice::of(read), loop))
        break;
      found.carried.push_back(whole);
      whole = loop.getInitArgs()[position];
      updated = loop->getResult(position);
    } else {
      updated = {};
    }
    ++found.numLoops;
  }
  return found;
}
