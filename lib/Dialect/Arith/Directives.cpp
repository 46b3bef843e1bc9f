/// The types of `arith.select`: the condition's comes first, unless it is `i1`.

#include "opsmith/Asm/Format.h"
#include "opsmith/Dialect/Arith/Arith.h"

using namespace opsmith;

bool arith::parseSelectTypes(FormatParser &p, unsigned condition, unsigned result) {
  if (!p.types(result))
    return false;
  if (!p.consume(",")) {
    p.setType(condition, IntegerType::get(p.getContext(), 1));
    return true;
  }
  p.setType(condition, p.getType(result));
  Type type;
  if (!p.parseType(type))
    return false;
  p.setType(result, type);
  return true;
}

void arith::printSelectTypes(FormatPrinter &p, unsigned condition, unsigned result) {
  Operation *op = p.getOperation();
  if (op->getGroup(condition).front().getType().is<ShapedType>()) {
    p.types(op->getGroup(condition));
    p.text(", ");
  }
  p.types(op->getGroup(result));
}
