/// The initial value of `memref.global`, whose type follows from the global's.

#include "opsmith/Asm/Format.h"
#include "opsmith/Dialect/MemRef/MemRef.h"

using namespace opsmith;

bool memref::parseInitialValue(FormatParser &p, unsigned typeSlot, unsigned valueSlot) {
  auto type = p.getSlot(typeSlot).as<MemRefType>();
  if (!type || !type.hasStaticShape())
    return p.errorAtName("expected a memref type with a static shape");
  if (!p.consume("="))
    return true;
  Attribute value = UnitAttr::get(p.getContext());
  if (!p.consume("uninitialized") &&
      !p.parseElements(TensorType::get(type.getShape(), type.getElementType()), value))
    return false;
  p.setSlot(valueSlot, value);
  return true;
}

void memref::printInitialValue(FormatPrinter &p, unsigned /*typeSlot*/, unsigned valueSlot) {
  Attribute value = p.getOperation()->getSlot(valueSlot);
  if (!value)
    return;
  p.text(" = ");
  if (value.is<UnitAttr>())
    p.text("uninitialized");
  else
    p.printElements(value);
}
