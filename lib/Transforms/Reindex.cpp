#include "Reindex.h"

#include "Staging.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Structured.h"

using namespace opsmith;

static bool runsBackwards(const LinearForm &form) {
  return form.isLinear() && form.constant >= 0 && form.constant < INT64_MAX &&
         llvm::all_of(form.terms, [](const auto &term) { return term.coefficient < 0; });
}

bool Reindexing::straighten(unsigned operand, unsigned dim) {
  Context &context = op->getContext();
  SmallVector<AffineExpr, 6> indices(maps[operand].getResults());
  std::optional<LinearForm> form = LinearForm::get(indices[dim]);
  auto isEmpty = [](const LoopSource &source) { return source.size == 0; };
  if (form && runsBackwards(*form) && llvm::none_of(sources, isEmpty)) {
    indices[dim] = simplify(AffineExpr::constant(context, form->constant) - indices[dim]);
    flips[operand].push_back({dim, form->constant});
  } else if (operand < numInputs) {
    // The operand stays, unread, as its other dimensions may be all that gives a loop its range.
    indices[dim] = AffineExpr::constant(context, 0);
    gathered.insert(operand);
  } else {
    return false;
  }
  maps[operand] = AffineMap::get(context, maps[operand].getNumDims(), 0, indices);
  return true;
}

std::optional<Slice> Reindexing::getFlippedSlice(Builder &b, unsigned operand) const {
  Context &context = b.getContext();
  std::optional<Slice> slice;
  for (const Flip &flip : flips.lookup(operand)) {
    if (!slice)
      slice = Slice::get(context, {}, getSizes(b, op->getOperand(operand)));
    FoldResult &size = slice->sizes[flip.dim];
    // A dimension that one loop alone indexes has to be as long as that loop.
    if (std::optional<int64_t> loop = maps[operand].getResults()[flip.dim].asDim()) {
      size = getSize(b, sources[*loop].operand, sources[*loop].dim);
      slice->offsets[flip.dim] = getIndex(context, flip.start);
    } else {
      // The dimension is shorter only if the op is empty.
      size = minIndex(b, size, getIndex(context, flip.start + 1));
      slice->offsets[flip.dim] =
          maxIndex(b, subIndex(b, size, getIndex(context, 1)), getIndex(context, 0));
    }
    slice->strides[flip.dim] = getIndex(context, -1);
  }
  return slice;
}

/// Replaces a body's argument with the element of `source` that `map` names.
static void readInBody(Rewriter rewriter, Value argument, Value source, AffineMap map) {
  if (!argument.hasUses())
    return;
  rewriter.setInsertionPointToStart(argument.getBlock());
  IndexList loops;
  for (unsigned loop = 0; loop < map.getNumDims(); ++loop) {
    bool isUsed =
        llvm::any_of(map.getResults(), [&](AffineExpr index) { return index.usesDim(loop); });
    loops.push_back(isUsed ? linalg::IndexOp::create(rewriter, loop).getResult()
                           : getIndex(rewriter.getContext(), 0));
  }
  SmallVector<Value, 6> position;
  for (AffineExpr index : map.getResults())
    position.push_back(materialize(rewriter, makeApply(rewriter, index, loops)));
  rewriter.replaceAllUsesWith(
      argument, source.getType().is<TensorType>()
                    ? tensor::ExtractOp::create(rewriter, source, position).getResult()
                    : memref::LoadOp::create(rewriter, source, position).getResult());
}

linalg::StructuredOp Reindexing::apply(Rewriter &rewriter) const {
  if (flips.empty() && gathered.empty())
    return op;
  rewriter.startAt(op);
  SmallVector<AffineMap> oldMaps = op.getIndexingMaps();
  SmallVector<Value, 6> oldOperands = op->getOperands().toVector(), operands = oldOperands;
  SmallVector<std::optional<Slice>, 3> slices;
  for (auto [position, operand] : llvm::enumerate(operands))
    if (slices.emplace_back(getFlippedSlice(rewriter, position)))
      operand = makeSlice(rewriter, operand, *slices.back());

  auto generic = replaceWithGeneric(rewriter, op, operands, maps)->as<linalg::StructuredOp>();
  for (unsigned input : gathered)
    readInBody(rewriter, generic.getBody()->getArgument(input), oldOperands[input], oldMaps[input]);
  rewriter.setInsertionPointAfter(generic);
  for (Value result : generic->getResults()) {
    size_t init = numInputs + result.getIndex();
    if (!slices[init])
      continue;
    SmallVector<Use *> readers(result.getUses());
    Value whole = makeInsertSlice(rewriter, result, oldOperands[init], *slices[init]);
    for (Use *reader : readers)
      rewriter.setOperand(*reader, whole);
  }
  return generic;
}
