/// Numbers, and the attributes that hold elements.
#include "PrinterImpl.h"
#include "TokenStream.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"

using namespace opsmith;

/// Longer lists of numbers are printed as one hex string.
constexpr int64_t kLongestList = 100;

/// A quick test that saves most computed numbers the first of `APFloat`'s slow conversions.
static bool needsOverSixDigits(const APFloat &value) {
  char text[32];
  auto countDigits = [&](auto number) {
    char *end = std::to_chars(text, std::end(text), number, std::chars_format::scientific).ptr;
    return std::count_if(text, std::find(text, end, 'e'), llvm::isDigit);
  };
  if (&value.getSemantics() == &APFloat::IEEEsingle())
    return countDigits(value.convertToFloat()) > 6;
  return &value.getSemantics() == &APFloat::IEEEdouble() &&
         countDigits(value.convertToDouble()) > 6;
}

/// Prints the first of these that reads back the same: six digits, all digits, the bits in hex.
static void printFloat(Output &out, const APFloat &value) {
  size_t start = out.size();
  auto readsBack = [&] {
    StringRef text = out.since(start);
    bool isNegative = text.consume_front("-");
    std::optional<APFloat> read = readDecimal(text, isNegative, value.getSemantics());
    if (text.contains('.') && read && read->bitwiseIsEqual(value))
      return true;
    out.buffer.truncate(start);
    return false;
  };
  if (value.isFinite()) {
    if (!needsOverSixDigits(value)) {
      value.toString(out.buffer, /*FormatPrecision=*/6, /*FormatMaxPadding=*/0,
                     /*TruncateZero=*/false);
      if (readsBack())
        return;
    }
    value.toString(out.buffer);
    if (readsBack())
      return;
  }
  value.bitcastToAPInt().toString(out.buffer, 16, /*Signed=*/false, /*formatAsCLiteral=*/true);
}

void Printer::printBits(Type type, const APInt &bits) {
  if (auto floatType = type.as<FloatType>())
    return printFloat(out, APFloat(floatType.getSemantics(), bits));
  auto integer = type.as<IntegerType>();
  bool isSigned = !integer || integer.getSignedness() != Signedness::Unsigned;
  if (type.isSignlessInteger(1))
    out << (bits.isZero() ? "false" : "true");
  else if (bits.getBitWidth() == 0)
    out << '0';
  else if (bits.getBitWidth() <= 64 && isSigned)
    out << bits.getSExtValue();
  else
    bits.toString(out.buffer, 10, isSigned);
}

void Printer::printArrayValues(DenseArrayAttr array) {
  Type type = array.getElementType();
  out.list(array.getValues(), [&](int64_t value) {
    printBits(type, APInt(64, static_cast<uint64_t>(value)).trunc(type.getBitWidth()));
  });
}

void Printer::printElement(DenseElementsAttr dense, size_t position) {
  if (!dense.getStrings().empty())
    return out.quoted(dense.getStrings()[position].getValue());
  Type type = dense.getType().getElementType();
  auto complex = type.as<ComplexType>();
  Type part = complex ? complex.getElementType() : type;
  size_t numBytes = DenseElementsAttr::getElementBytes(part);
  auto printPart = [&](size_t index) {
    APInt bits(numBytes * 8, 0);
    for (auto [i, byte] : llvm::enumerate(dense.getData().substr(index * numBytes, numBytes)))
      bits.insertBits(static_cast<uint8_t>(byte), i * 8, 8);
    printBits(part, bits.zextOrTrunc(part.getBitWidth()));
  };
  if (!complex)
    return printPart(position);
  out << '(';
  printPart(2 * position);
  out << ',';
  printPart((2 * position) + 1);
  out << ')';
}

void Printer::printHexValues(DenseElementsAttr dense) {
  StringRef data = dense.getData();
  std::string packed;
  if (dense.getType().getElementType().getBitWidth() == 1) {
    packed.resize(llvm::divideCeil(data.size(), 8));
    for (auto [i, bit] : llvm::enumerate(data))
      packed[i / 8] = static_cast<char>(packed[i / 8] | (bit & 1) << (i % 8));
    data = packed;
  }
  (out << "\"0x").hex(data);
  out << '"';
}

void Printer::printDenseValues(DenseElementsAttr dense, bool isTerse) {
  int64_t count = dense.getType().getNumElements();
  if (count == 0 && dense.getData().empty() && dense.getStrings().empty())
    return;
  if (dense.isSplat() && isTerse)
    return printElement(dense, 0);
  if (count > kLongestList && dense.getStrings().empty() && isTerse)
    return printHexValues(dense);

  // Counts through the indices; each that wraps closes a list, and the next element opens it anew.
  ArrayRef<int64_t> shape = dense.getType().getShape();
  SmallVector<int64_t, 6> indices(shape.size(), 0);
  size_t numWrapped = shape.size();
  for (int64_t position = 0; position < count; ++position) {
    if (position != 0)
      out << ", ";
    out.buffer.append(numWrapped, '[');
    printElement(dense, dense.isSplat() ? 0 : position);
    size_t dim = shape.size();
    for (; dim != 0 && ++indices[dim - 1] == shape[dim - 1]; --dim)
      indices[dim - 1] = 0;
    numWrapped = shape.size() - dim;
    out.buffer.append(numWrapped, ']');
  }
}

void Printer::spellElements(Attribute attr) {
  if (auto array = attr.as<DenseArrayAttr>()) {
    out << "array<";
    printAttribute(array.getElementType());
    if (!array.getValues().empty())
      out << ": ";
    printArrayValues(array);
    out << '>';
    return;
  }
  printElements(attr);
  printOptionalType(getAttrType(attr));
}

void Printer::printElements(Attribute attr) {
  if (auto dense = attr.as<DenseElementsAttr>()) {
    out << "dense<";
    printDenseValues(dense);
  } else if (auto sparse = attr.as<SparseElementsAttr>()) {
    out << "sparse<";
    if (sparse.getIndices().getType().getNumElements() != 0) {
      // One value in place of the indices would lose their number.
      printDenseValues(sparse.getIndices(), /*isTerse=*/false);
      out << ", ";
      printDenseValues(sparse.getValues());
    }
  } else {
    StringRef key = attr.as<ResourceElementsAttr>().getKey();
    resourceKeys.push_back(key);
    (out << "dense_resource<").wordOrQuoted(key);
  }
  out << '>';
}
