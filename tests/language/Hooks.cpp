#include "Lang.h"

#include "opsmith/Asm/Format.h"
#include "opsmith/Rewrite/Rewriter.h"

namespace lang::nested {

using namespace opsmith;

bool parseStars(FormatParser &p, unsigned slot) {
  int64_t count = 0;
  if (!p.expect("["))
    return false;
  while (p.consume("*"))
    ++count;
  p.setSlot(slot, IntegerAttr::get(IntegerType::get(p.getContext(), 64), count));
  return p.expect("]");
}

void printStars(FormatPrinter &p, unsigned) {
  p.text("[" + std::string(HookedOp(p.getOperation()).getCount(), '*') + "]");
}

HookedOp HookedOp::create(Builder &builder, Value input) { return create(builder, input, 1); }

bool HookedOp::verify() {
  if (getCount() < 0 || getCount() > kMost)
    return op->emitOpError() << "has too many stars";
  return true;
}

FoldResult HookedOp::fold(ArrayRef<Attribute>) { return getCount() == 0 ? getInput() : Value(); }

bool HookedOp::canonicalize(Rewriter &rewriter) {
  if (getCount() == kMost)
    rewriter.replaceOp(op, create(rewriter, getInput()));
  return op->isErased();
}

} // namespace lang::nested
