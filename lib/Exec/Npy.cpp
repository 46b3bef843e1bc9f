#include "opsmith/Exec/Npy.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>

using namespace opsmith;
using namespace opsmith::exec;
using llvm::createStringError;
namespace endian = llvm::support::endian;

namespace {

constexpr StringLiteral kMagic = "\x93NUMPY";
/// NumPy's own limit.
constexpr size_t kMaxRank = 64;

/// The header is a Python dictionary: `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}`.
struct Header {
  std::optional<StringRef> descr;
  std::optional<bool> isFortran;
  std::optional<Shape> shape;
};

bool consume(StringRef &text, StringRef token) {
  text = text.ltrim();
  return text.consume_front(token);
}

std::optional<StringRef> parseString(StringRef &text) {
  for (StringRef quote : {"'", "\""}) {
    if (!consume(text, quote))
      continue;
    StringRef value;
    std::tie(value, text) = text.split(quote);
    return value;
  }
  return std::nullopt;
}

/// Items up to `close`, with commas between them and perhaps after the last.
bool parseItems(StringRef &text, StringRef open, StringRef close, function_ref<bool()> parseItem) {
  if (!consume(text, open))
    return false;
  while (!consume(text, close)) {
    if (!parseItem())
      return false;
    if (!consume(text, ","))
      return consume(text, close);
  }
  return true;
}

bool parseHeader(StringRef text, Header &header) {
  auto parseSize = [&] {
    text = text.ltrim();
    int64_t &size = header.shape->emplace_back();
    bool isValid = !text.consumeInteger(10, size) && size >= 0 && header.shape->size() <= kMaxRank;
    text.consume_front("L"); // Python 2 wrote long integers so.
    return isValid;
  };
  auto parseEntry = [&] {
    std::optional<StringRef> key = parseString(text);
    if (!key || !consume(text, ":"))
      return false;
    if (*key == "descr")
      return (header.descr = parseString(text)).has_value();
    if (*key == "fortran_order")
      return *(header.isFortran = consume(text, "True")) || consume(text, "False");
    header.shape.emplace();
    return *key == "shape" && parseItems(text, "(", ")", parseSize);
  };
  return parseItems(text, "{", "}", parseEntry) && text.trim().empty() && header.descr &&
         header.isFortran.has_value() && header.shape;
}

/// The type that an array of `element`s is saved as.
ElementType getSavedType(ElementType element) {
  return element.kind == ElementType::BF16 ? ElementType::getFloat(ElementType::F32) : element;
}

/// NumPy's code for a type, less the byte order, such as "f4".
std::string getCode(ElementType type) {
  char kind = type.isFloat() ? 'f' : type.width == 1 ? 'b' : type.isUnsigned ? 'u' : 'i';
  return kind + std::to_string(type.bytes);
}

/// Such as "float32" for "f4".
std::string describeCode(StringRef code) {
  unsigned bytes;
  if (code == "b1")
    return "bool";
  if (code.empty() || code.drop_front().getAsInteger(10, bytes) ||
      !StringRef("fiu").contains(code[0]))
    return "'" + code.take_front(32).str() + "'";
  return (code[0] == 'f' ? "float" : code[0] == 'i' ? "int" : "uint") + std::to_string(8 * bytes);
}

/// What a file's elements are read as, if `element`s can be made from them.
std::optional<ElementType> getStoredType(StringRef code, ElementType element) {
  if (code == getCode(getSavedType(element)))
    return getSavedType(element);
  std::string size = std::to_string(element.bytes);
  bool holdsBits =
      element.kind == ElementType::BF16
          ? code == "u2" || code == "V2"
          : !element.isFloat() && element.width > 1 && (code == "i" + size || code == "u" + size);
  return holdsBits ? std::optional(element) : std::nullopt;
}

/// The type with NumPy's `code`, if it is wider than `element` and both are floats or integers.
std::optional<ElementType> getWiderType(StringRef code, ElementType element) {
  for (ElementType::Kind kind : {ElementType::F32, ElementType::F64})
    if (ElementType type = ElementType::getFloat(kind);
        element.isFloat() && type.bytes > element.bytes && code == getCode(type))
      return type;
  for (unsigned width : {16, 32, 64})
    if (ElementType type = ElementType::getInteger(width);
        !element.isFloat() && element.width > 1 && type.bytes > element.bytes &&
        getStoredType(code, type))
      return type;
  return std::nullopt;
}

uint64_t convertBits(uint64_t bits, ElementType from, ElementType to) {
  if (!from.isFloat())
    return bits;
  // Between `bf16` and `f32`, going through a `double` would change the bits of a NaN.
  if (from.kind == ElementType::BF16)
    return bits << 16;
  if (from.kind == ElementType::F32 && to.kind == ElementType::BF16 && bits % (1 << 16) == 0)
    return bits >> 16;
  return to.fromDouble(from.toDouble(bits));
}

bool haveSameEncoding(ElementType first, ElementType second) {
  return first.kind == second.kind && first.bytes == second.bytes;
}

void convert(const Array &from, const Array &to) {
  if (haveSameEncoding(from.element, to.element))
    return to.assign(from);
  forEachIndex(to.shape, [&](ArrayRef<int64_t> index) {
    to.store(index, {convertBits(from.load(index).bits, from.element, to.element)});
    return true;
  });
}

/// The first integer of `data`, which holds `stored` elements, that is too large for `element`.
std::optional<size_t> findOutOfRangeValue(ArrayRef<char> data, ElementType stored,
                                          ElementType element) {
  unsigned storedWidth = 8 * stored.bytes;
  if (element.isFloat() || element.width == storedWidth)
    return std::nullopt;
  for (size_t offset = 0; offset != data.size(); offset += stored.bytes) {
    uint64_t bits = 0;
    std::memcpy(&bits, &data[offset], stored.bytes);
    if (!llvm::isUIntN(element.width, bits) &&
        !llvm::isIntN(element.width, llvm::SignExtend64(bits, storedWidth)))
      return offset / stored.bytes;
  }
  return std::nullopt;
}

} // namespace

llvm::Expected<Array> exec::decodeNpy(StringRef contents, ElementType element,
                                      bool allowsNarrowing) {
  if (!contents.consume_front(kMagic))
    return createStringError(contents.starts_with("PK")
                                 ? "this is an .npz archive, not an .npy file"
                                 : "this is not an .npy file");
  if (contents.size() < 6)
    return createStringError("the header is cut short");
  int version = static_cast<uint8_t>(contents[0]);
  if (version < 1 || version > 3)
    return createStringError("format version " + Twine(version) + " is not supported");
  size_t length =
      version == 1 ? endian::read16le(contents.data() + 2) : endian::read32le(contents.data() + 2);
  contents = contents.drop_front(version == 1 ? 4 : 6);
  if (length > contents.size())
    return createStringError("the header is cut short");
  Header header;
  if (!parseHeader(contents.take_front(length), header))
    return createStringError("the header does not describe a plain array of numbers");
  contents = contents.drop_front(length);

  StringRef code = header.descr->ltrim("<>|=");
  std::optional<ElementType> stored = getStoredType(code, element);
  if (!stored && allowsNarrowing)
    stored = getWiderType(code, element);
  if (!stored)
    return createStringError("it holds " + describeCode(code) + ", but " + element.getName() +
                             " needs " + describeCode(getCode(getSavedType(element))));
  Shape shape = *header.shape;
  if (static_cast<size_t>(multiplySizes(multiplySizes(shape), stored->bytes)) != contents.size())
    return createStringError("its " + Twine(contents.size()) + " bytes of data do not make " +
                             formatIndex(shape) + " elements of " + describeCode(code));

  std::optional<Array> raw = Array::create(*stored, shape);
  bool isReady = !*header.isFortran && haveSameEncoding(*stored, element);
  std::optional<Array> array = isReady ? raw : Array::create(element, shape);
  if (!raw || !array)
    return createStringError("there is not enough memory to load it");
  char *bytes = raw->buffer->getBytes().data();
  llvm::copy(contents, bytes);
  if (header.descr->starts_with(">"))
    for (size_t i = 0; i != contents.size(); i += stored->bytes)
      std::reverse(bytes + i, bytes + i + stored->bytes);
  if (std::optional<size_t> invalidIndex =
          findOutOfRangeValue({bytes, contents.size()}, *stored, element))
    return createStringError("value " + Twine(*invalidIndex) + " of its data does not fit " +
                             element.getName());
  if (*header.isFortran) {
    std::reverse(shape.begin(), shape.end());
    raw->layout.strides =
        llvm::to_vector<6>(llvm::reverse(StridedLayout::contiguous(shape).strides));
  }
  if (!isReady)
    convert(*raw, *array);
  return *array;
}

std::string exec::encodeNpy(const Array &array) {
  ElementType saved = getSavedType(array.element);
  std::string header = "{'descr': '" + ((saved.bytes == 1 ? "|" : "<") + getCode(saved)) +
                       "', 'fortran_order': False, 'shape': (";
  for (int64_t size : array.shape)
    header += std::to_string(size) + ", ";
  header += ")}";
  // The data starts on a multiple of 64 bytes. Version 2.0 has room for any header.
  bool isLong = header.size() > 60000;
  std::string file = kMagic.str() + (isLong ? '\2' : '\1') + std::string(isLong ? 5 : 3, '\0');
  header.resize(llvm::alignTo(file.size() + header.size() + 1, 64) - file.size() - 1, ' ');
  header += '\n';
  for (size_t i = 8; i != file.size(); ++i)
    file[i] = static_cast<char>(header.size() >> (8 * (i - 8)));
  file += header;

  std::optional<Array> packed = Array::create(saved, array.shape);
  if (!packed)
    llvm::report_bad_alloc_error("cannot encode an array");
  convert(array, *packed);
  return file.append(packed->buffer->getBytes().begin(), packed->buffer->getBytes().end());
}
