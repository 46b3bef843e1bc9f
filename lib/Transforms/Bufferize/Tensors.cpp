#include "Tensors.h"

#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith::bufferizer {

bool touchesTensors(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block *block : region)
      if (llvm::any_of(block->getArguments(), isTensor))
        return true;
  return llvm::any_of(op->getOperands(), isTensor) || llvm::any_of(op->getResults(), isTensor);
}

SmallVector<Carried, 2> getCarried(Operation *op) {
  SmallVector<Carried, 2> carried;
  auto collect = [&](MutableArrayRef<Use> inits, ValueRange arguments, Operation *yield) {
    for (auto [i, argument] : llvm::enumerate(arguments))
      if (isTensor(argument))
        carried.push_back({&inits[i], argument, yield ? &yield->getUses()[i] : nullptr});
  };
  if (auto loop = op->as<scf::ForOp>())
    collect(loop.getInitArgsUses(), loop.getIterArgs(), getTerminator(op));
  else if (auto forall = op->as<scf::ForallOp>())
    collect(forall.getOutputsUses(), forall.getSharedOuts(), nullptr);
  else if (auto repeat = op->as<scf::WhileOp>())
    collect(repeat.getInitsUses(), repeat.getBeforeArguments(), getTerminator(op, 1));
  return carried;
}

Value makeEmpty(Builder &b, ShapedType type, function_ref<FoldResult(unsigned)> getSize) {
  SmallVector<Value, 6> sizes;
  for (auto [dim, extent] : llvm::enumerate(type.getShape())) {
    if (!isDynamic(extent))
      continue;
    FoldResult size = getSize(dim);
    if (!size)
      return {};
    sizes.push_back(materialize(b, size));
  }
  return tensor::EmptyOp::create(b, type, sizes).getResult();
}

} // namespace opsmith::bufferizer
