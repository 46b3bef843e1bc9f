#include "opsmith/Transforms/Generalize.h"

#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {

static SmallVector<Attribute> toAttributes(Context &context, ArrayRef<linalg::IteratorType> kinds) {
  SmallVector<Attribute> attrs;
  for (linalg::IteratorType kind : kinds)
    attrs.push_back(linalg::IteratorTypeAttr::get(context, kind));
  return attrs;
}

Operation *replaceWithGeneric(Rewriter &rewriter, Operation *op, ValueRange operands,
                              ArrayRef<AffineMap> maps) {
  auto structured = op->as<linalg::StructuredOp>();
  size_t numInputs = structured.getInputs().size();
  rewriter.startAt(op);
  auto generic = linalg::GenericOp::create(
      rewriter, operands.takeFront(numInputs), operands.dropFront(numInputs), maps,
      toAttributes(op->getContext(), structured.getIteratorTypes()));
  generic->setExtraAttrs(op->getExtraAttrs());

  Block *from = structured.getBody();
  Block *to = generic.getRegion().front();
  Mapping mapping;
  mapping.mapAll(from->getArguments(), to->getArguments());
  Builder inside = rewriter;
  inside.setInsertionPointToEnd(to);
  for (Operation *inner : *from)
    inside.clone(inner, mapping);
  rewriter.replaceOp(op, generic);
  return generic;
}

OrRefusal<Operation *> generalize(Rewriter &rewriter, Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured)
    return Refusal(op, "only a structured op can be generalized");
  if (op->is<linalg::GenericOp>())
    return op;
  return replaceWithGeneric(rewriter, op, op->getOperands(), structured.getIndexingMaps());
}

OrRefusal<Operation *> interchange(Rewriter &rewriter, Operation *op, ArrayRef<int64_t> order) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured)
    return Refusal(op, "only the loops of a structured op can be interchanged");
  if (order.empty())
    return generalize(rewriter, op);
  SmallVector<linalg::IteratorType> kinds = structured.getIteratorTypes();
  std::optional<Permutation> permutation = Permutation::get(order);
  if (!permutation || order.size() != kinds.size())
    return Refusal(op, "the interchange must be a permutation of the op's " + Twine(kinds.size()) +
                           " loops");
  Permutation newPlace = permutation->inverse();
  for (const Dependence &dependence : getDependences(op))
    if (!dependence.commutes && !llvm::is_sorted(dependence.loops, [&](unsigned a, unsigned b) {
          return newPlace[a] < newPlace[b];
        }))
      return Refusal(op, "the interchange would reorder iterations whose order matters: " +
                             dependence.cause);

  Context &context = op->getContext();
  SmallVector<AffineMap> maps = structured.getIndexingMaps();
  for (AffineMap &map : maps)
    map = map.compose(AffineMap::getPermutation(context, newPlace));
  auto generic = (*generalize(rewriter, op))->as<linalg::GenericOp>();
  generic.setIndexingMaps(maps);
  generic.setIteratorTypes(toAttributes(context, permutation->apply(kinds)));
  for (Operation *inner : getIndexOps(generic)) {
    auto index = inner->as<linalg::IndexOp>();
    index.setDim(newPlace[index.getDim()]);
  }
  rewriter.notifyModified(generic);
  return generic.getOperation();
}

} // namespace opsmith
