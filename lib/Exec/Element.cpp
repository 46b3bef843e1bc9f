#include "opsmith/Exec/Element.h"

#include <charconv>

using namespace opsmith;
using namespace opsmith::exec;

ElementType ElementType::getInteger(unsigned width, bool isUnsigned) {
  auto bytes = static_cast<uint8_t>(std::bit_ceil((width + 7) / 8));
  return {Integer, static_cast<uint8_t>(width), bytes, isUnsigned};
}

ElementType ElementType::getFloat(Kind kind) {
  uint8_t bytes = kind == F64 ? 8 : kind == F32 ? 4 : 2;
  return {kind, static_cast<uint8_t>(8 * bytes), bytes};
}

std::optional<ElementType> ElementType::of(Type type) {
  type = type.getElementTypeOrSelf();
  if (type.isIndex())
    return ElementType();
  if (auto integer = type.as<IntegerType>(); integer && integer.getWidth() - 1 < 64)
    return getInteger(integer.getWidth(), integer.getSignedness() == Signedness::Unsigned);
  if (auto real = type.as<FloatType>())
    for (Kind kind : {F32, F16, BF16, F64})
      if (real.getName() == getFloat(kind).getName())
        return getFloat(kind);
  return std::nullopt;
}

std::string ElementType::getName() const {
  return (kind == BF16 ? "bf" : isFloat() ? "f" : isUnsigned ? "ui" : "i") + std::to_string(width);
}

std::string ElementType::format(uint64_t bits) const {
  if (!isFloat())
    return isUnsigned || width == 1 ? std::to_string(zeroExtend(bits))
                                    : std::to_string(static_cast<int64_t>(bits));
  char text[32];
  double value = toDouble(bits);
  return {text, kind == F64 ? std::to_chars(text, std::end(text), value).ptr
                            : std::to_chars(text, std::end(text), static_cast<float>(value)).ptr};
}
