/// The `indexing_maps = [...]` of `linalg.elementwise`, which is left out if all are identities.
/// Their rank is that of the init, whose type comes later, so a second directive fills them in.

#include "opsmith/Asm/Format.h"
#include "opsmith/Dialect/Linalg/Linalg.h"

using namespace opsmith;

static Attribute getIdentityMaps(Context &context, size_t inputCount, ArrayRef<Type> initTypes) {
  auto init = initTypes.empty() ? ShapedType() : initTypes.front().as<ShapedType>();
  AffineMap identity = AffineMap::getIdentity(context, init && init.hasRank() ? init.getRank() : 0);
  return ArrayAttr::get(context, SmallVector<Attribute, 4>(inputCount + 1, identity));
}

bool linalg::parseWrittenMaps(FormatParser &p, unsigned maps) {
  return !p.consume("indexing_maps") || (p.expect("=") && p.attr(maps));
}

void linalg::printWrittenMaps(FormatPrinter &p, unsigned maps) {
  auto op = p.getOperation()->as<ElementwiseOp>();
  if (op.getIndexingMapsAttr() ==
      getIdentityMaps(op->getContext(), op.getInputs().size(), op.getOutputs().getTypes()))
    return;
  p.text(" indexing_maps = ");
  p.attr(maps);
}

bool linalg::parseDefaultMaps(FormatParser &p, unsigned maps, unsigned inputs, unsigned inits) {
  if (!p.getSlot(maps))
    p.setSlot(maps, getIdentityMaps(p.getContext(), p.getCount(inputs), p.getTypes(inits)));
  return true;
}

void linalg::printDefaultMaps(FormatPrinter &, unsigned, unsigned, unsigned) {}
