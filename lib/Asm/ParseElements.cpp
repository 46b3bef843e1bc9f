/// The attributes that hold elements: `array`, `dense`, `sparse` and `dense_resource`.
#include "ParserImpl.h"

#include "opsmith/Asm/Limits.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

using namespace opsmith;

namespace {

/// A value or nested lists of values. The type comes after it, so it is read twice: `scan` finds
/// the shape, and `build` goes over the same text for the values.
class ElementsLiteral {
public:
  explicit ElementsLiteral(TokenStream &stream) : stream(stream), start(stream) {}

  bool scan() {
    start = static_cast<const Lexer &>(stream);
    return scanLevel(0);
  }
  /// Empty for a single value.
  ArrayRef<int64_t> getShape() const { return shape; }

  /// Errors of the whole are reported at `position`.
  bool build(ShapedType type, const char *position, DenseElementsAttr &attr) const {
    if (!shape.empty() && getShape() != type.getShape())
      return stream.errorAt(position) << "inferred shape of elements literal ([" << spellShape()
                                      << "]) does not match type " << type;
    if (shape.empty() && numValues == 0 && type.getNumElements() != 0)
      return stream.errorAt(position)
             << "parsed zero elements, but type " << type << " expected at least 1";
    Type element = type.getElementType();
    bool isComplex = element.is<ComplexType>();
    if (!isComplex && !element.is<IntegerType>() && !element.is<FloatType>() && !element.isIndex())
      return buildStrings(type, attr);
    Type number = isComplex ? element.as<ComplexType>().getElementType() : element;
    if (!checkWidth(number.getBitWidth(), position))
      return false;

    SmallVector<char, 64> data;
    if (start.at(TokenKind::String)) {
      if (!readHex(type, data))
        return false;
    } else if (numPairs * 2 != (isComplex ? numValues : 0)) {
      return stream.errorAt(position)
             << "expected " << (isComplex ? "complex" : "scalar") << " elements for type " << type;
    } else if (!readNumbers(number, data)) {
      return false;
    }
    attr = DenseElementsAttr::get(type, StringRef(data.data(), data.size()));
    return true;
  }

private:
  static constexpr int64_t kUnseen = -1;

  /// One digit can stand for hundreds of bytes.
  bool checkWidth(unsigned bits, const char *position) const {
    if (bits > limits::kConstantBits)
      return stream.errorAt(position)
             << "an integer constant may be at most " << limits::kConstantBits << " bits wide";
    return bits <= 128 || numValues * (bits / 8) <= limits::kWideListBytes ||
           stream.errorAt(position) << "a list of integers of over 128 bits may take at most "
                                    << (limits::kWideListBytes >> 20) << " MiB";
  }

  bool scanLevel(size_t level) {
    const char *position = stream.token.begin();
    auto inconsistent = [&]() -> bool {
      return stream.errorAt(position)
             << "tensor literal is invalid; sizes are not consistent between elements";
    };
    if (!stream.at('[')) {
      if (level != shape.size())
        return inconsistent();
      return scanElement();
    }
    // The first list at each level sets its size, and the first value sets the number of levels.
    if (level == shape.size()) {
      if (numValues != 0 || (level != 0 && shape.back() != kUnseen))
        return inconsistent();
      shape.push_back(kUnseen);
    }
    int64_t size = 0;
    auto scanItem = [&] {
      ++size;
      return scanLevel(level + 1);
    };
    if (!stream.nested([&] { return stream.parseList('[', ']', scanItem); }))
      return false;
    if (shape[level] != kUnseen && shape[level] != size)
      return inconsistent();
    shape[level] = size;
    return true;
  }

  bool scanElement() {
    if (!stream.consume('('))
      return scanValue();
    ++numPairs;
    return scanValue() && stream.expect(',') && scanValue() && stream.expect(')');
  }

  bool scanValue() {
    ++numValues;
    Literal literal;
    return stream.consume(TokenKind::String) || stream.parseLiteral(literal);
  }

  /// Visits the values that `scan` counted.
  bool forEachValue(function_ref<bool(const Literal &)> visit) const {
    Lexer lexer = start;
    bool isNegative = false;
    for (size_t left = numValues; left != 0; lexer.advancePastComma()) {
      if (!lexer.at(TokenKind::Punctuation)) {
        if (!visit({lexer.token, isNegative}))
          return false;
        --left;
      }
      isNegative = lexer.at('-');
    }
    return true;
  }

  bool readNumbers(Type type, SmallVectorImpl<char> &data) const {
    size_t numBytes = DenseElementsAttr::getElementBytes(type);
    APInt bits;
    return forEachValue([&](const Literal &literal) -> bool {
      if (literal.token.kind == TokenKind::String)
        return stream.errorAt(literal.token.begin()) << "expected a number of type " << type;
      if (!convertNumber(stream, literal, type, bits))
        return false;
      for (size_t i = 0; i < numBytes; ++i)
        data.push_back(static_cast<char>(bits.getRawData()[i / 8] >> (i % 8 * 8)));
      return true;
    });
  }

  bool readHex(ShapedType type, SmallVectorImpl<char> &data) const {
    StringRef digits = start.token.text.drop_front().drop_back();
    if (!digits.consume_front("0x") || !isHex(digits))
      return stream.errorAt(start.token.begin())
             << "expected string containing hex digits starting with `0x`";
    data.resize_for_overwrite(digits.size() / 2);
    decodeHex(digits, data.data());

    Type element = type.getElementType();
    int64_t count = type.getNumElements();
    auto size = static_cast<int64_t>(data.size());
    if (element.getBitWidth() != 1) {
      auto elementBytes = static_cast<int64_t>(DenseElementsAttr::getElementBytes(element));
      if (size == elementBytes || size == multiplySizes(count, elementBytes))
        return true;
    } else if (size == 1 && (data[0] == '\0' || data[0] == '\xFF')) {
      data[0] &= 1;
      return true;
    } else if (!isDynamic(count) && size == ceilDiv(count, 8)) {
      // The text packs eight to a byte.
      data.resize(count);
      for (int64_t i = count - 1; i >= 0; --i)
        data[i] = static_cast<char>((data[i / 8] >> (i % 8)) & 1);
      return true;
    }
    return stream.errorAt(start.token.begin())
           << "elements hex data size is invalid for provided type " << type;
  }

  bool buildStrings(ShapedType type, DenseElementsAttr &attr) const {
    SmallVector<StringAttr, 8> strings;
    SmallVector<char, 0> storage;
    if (!forEachValue([&](const Literal &literal) -> bool {
          const Token &token = literal.token;
          if (token.kind != TokenKind::String || numPairs != 0)
            return stream.errorAt(token.begin())
                   << "expected a string for an element of type " << type.getElementType();
          strings.push_back(StringAttr::get(stream.context, decodeString(token.text, storage)));
          return true;
        }))
      return false;
    attr = DenseElementsAttr::get(type, strings);
    return true;
  }

  std::string spellShape() const { return llvm::join(llvm::map_range(shape, llvm::itostr), ", "); }

  TokenStream &stream;
  Lexer start;
  SmallVector<int64_t, 6> shape;
  size_t numValues = 0;
  size_t numPairs = 0;
};

} // namespace

bool Parser::parseArrayValues(Type element, SmallVectorImpl<int64_t> &values) {
  auto integer = element.as<IntegerType>();
  bool isSigned =
      integer && integer.getWidth() > 1 && integer.getSignedness() != Signedness::Unsigned;
  return parseList([&] {
    Literal literal;
    APInt bits;
    if (element.getBitWidth() == 1 && !atBool())
      return expected("'true' or 'false' values for i1 type");
    if (!parseLiteral(literal) || !convertNumber(*this, literal, element, bits))
      return false;
    values.push_back(isSigned ? bits.getSExtValue() : static_cast<int64_t>(bits.getZExtValue()));
    return true;
  });
}

bool Parser::parseDenseArray(Attribute &attr) {
  advance();
  if (!expect('<'))
    return false;
  const char *position = token.begin();
  Type element;
  if (!parseType(element))
    return false;
  unsigned width = element.getBitWidth();
  if (element.isIndex() || width == 0 || (width != 1 && width % 8 != 0) || width > 64)
    return errorAt(position) << "expected i1, or an integer or float type of 1 to 8 whole bytes, "
                             << "but found " << element;
  SmallVector<int64_t, 8> values;
  if (!at('>') && !(expect(':') && parseArrayValues(element, values)))
    return false;
  attr = DenseArrayAttr::get(element, values);
  return expect('>');
}

bool Parser::parseElements(ShapedType type, Attribute &attr) {
  if (at("dense"))
    return parseDense(type, attr);
  if (at("sparse"))
    return parseSparse(type, attr);
  return at("dense_resource") ? parseDenseResource(type, attr) : expected("elements attribute");
}

bool Parser::parseElementsType(ShapedType &type) {
  if (type)
    return true;
  if (!expect(':'))
    return false;
  const char *position = token.begin();
  Type written;
  if (!parseType(written))
    return false;
  type = written.as<ShapedType>();
  if (!type)
    return errorAt(position) << "elements literal must be a shaped type";
  return type.hasStaticShape() || errorAt(position)
                                      << "elements literal type must have static shape";
}

bool Parser::parseDense(ShapedType type, Attribute &attr) {
  const char *position = token.begin();
  advance();
  ElementsLiteral literal(*this);
  DenseElementsAttr dense;
  if (!expect('<') || (!at('>') && !literal.scan()) || !expect('>') || !parseElementsType(type) ||
      !literal.build(type, position, dense))
    return false;
  attr = dense;
  return true;
}

/// Whether every index lies inside `shape`. The indices are a flat list of points.
static bool areInBounds(DenseElementsAttr indices, ArrayRef<int64_t> shape) {
  StringRef data = indices.getData();
  size_t numStored = data.size() / sizeof(int64_t);
  if (numStored == 0 || shape.empty())
    return true;
  for (size_t i = 0; i < std::max(numStored, shape.size()); ++i) {
    uint64_t index =
        llvm::support::endian::read64le(data.data() + (i % numStored * sizeof(int64_t)));
    if (index >= static_cast<uint64_t>(shape[i % shape.size()]))
      return false;
  }
  return true;
}

bool Parser::parseSparse(ShapedType type, Attribute &attr) {
  const char *position = token.begin();
  advance();
  ElementsLiteral indexLiteral(*this);
  ElementsLiteral valueLiteral(*this);
  if (!expect('<'))
    return false;
  bool isEmpty = at('>');
  if ((!isEmpty && !(indexLiteral.scan() && expect(',') && valueLiteral.scan())) || !expect('>') ||
      !parseElementsType(type))
    return false;

  int64_t rank = type.getRank();
  SmallVector<int64_t, 2> indexShape(indexLiteral.getShape());
  if (indexShape.empty())
    indexShape = {isEmpty ? 0 : 1, rank};
  int64_t count = indexShape[0];
  if (indexShape.size() == 1 ? rank != 1 : indexShape.size() != 2 || indexShape[1] != rank)
    return errorAt(position) << "expected each sparse index to have the rank of " << type;

  DenseElementsAttr indices;
  DenseElementsAttr values;
  if (!indexLiteral.build(TensorType::get(indexShape, IntegerType::get(context, 64)), position,
                          indices) ||
      !valueLiteral.build(TensorType::get(count, type.getElementType()), position, values))
    return false;
  if (!areInBounds(indices, type.getShape()))
    return errorAt(position) << "a sparse index is not contained within the shape of " << type;
  attr = SparseElementsAttr::get(type, indices, values);
  return true;
}

bool Parser::parseDenseResource(Type type, Attribute &attr) {
  advance();
  if (!expect('<'))
    return false;
  if (!at(TokenKind::Word) && !at(TokenKind::String))
    return expected("identifier key for 'resource' entry");
  StringRef key = takeText();
  if (!expect('>') || (!type && !expect(':')))
    return false;
  const char *position = token.begin();
  if (!type && !parseType(type))
    return false;
  if (!type.is<ShapedType>())
    return errorAt(position) << "`dense_resource` expected a shaped type";
  attr = ResourceElementsAttr::get(type.as<ShapedType>(), key);
  return true;
}
