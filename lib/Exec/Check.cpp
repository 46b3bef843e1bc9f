#include "opsmith/Exec/Check.h"

#include "llvm/ADT/STLExtras.h"

#include <random>

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// The power of two nearest to sqrt(3 / K), where K estimates how many elements of an array of
/// `shape` one sum of a matmul or convolution takes. Numbers in (-1, 1) have variance 1 / 3.
double getWeightScale(ArrayRef<int64_t> shape) {
  if (shape.size() < 2 || llvm::is_contained(shape, 0))
    return 1;
  int64_t termCount = std::max({shape.back(), shape[shape.size() - 2],
                                multiplySizes(shape) / std::max(shape.front(), shape.back())});
  return std::ldexp(1.0, -static_cast<int>(std::bit_width<uint64_t>(termCount / 3) / 2));
}

uint64_t makeFloat(uint64_t random, ElementType element, double scale, bool isPositive) {
  // Far enough from zero that an f16 does not round to it.
  double magnitude = std::max(static_cast<double>(random >> 1) * 0x1p-63 * scale, 0x1p-20);
  return element.fromDouble(random & 1 && !isPositive ? -magnitude : magnitude);
}

uint64_t makeInteger(uint64_t random, ElementType element, bool isIndex,
                     InputDistribution distribution) {
  bool isOdd = random & 1;
  random >>= 1;
  if (element.width == 1 || distribution == InputDistribution::Positive)
    return isOdd;
  if (isIndex)
    return 1 + (random % 8);
  uint64_t magnitude = 1 + (random % std::min<uint64_t>(100, element.zeroExtend(-1) / 2));
  bool isSigned = !element.isUnsigned && distribution < InputDistribution::PositiveVectors;
  return isOdd && isSigned ? -magnitude : magnitude;
}

} // namespace

StringRef exec::describeDistribution(InputDistribution distribution) {
  constexpr StringLiteral kDescriptions[] = {
      "not scaled", "scaled like weights",
      "scaled like weights, with positive vectors and integers",
      "scaled like weights, with positive floats and integers of 0 or 1"};
  return kDescriptions[static_cast<size_t>(distribution)];
}

std::optional<Array> exec::makeZeros(Type type, uint64_t maxBytes, int64_t dynamicSize) {
  Shape shape;
  if (auto shaped = type.as<ShapedType>())
    shape = shaped.hasRank() ? Shape(shaped.getShape()) : Shape{kDynamic};
  llvm::replace(shape, kDynamic, dynamicSize);
  ElementType element = *ElementType::of(type);
  uint64_t bytes = multiplySizes(multiplySizes(shape), element.bytes);
  return bytes <= maxBytes ? Array::create(element, shape) : std::nullopt;
}

std::optional<Array> exec::makeRandom(Type type, uint64_t seed, uint64_t maxBytes,
                                      const RandomOptions &options) {
  std::optional<Array> array = makeZeros(type, maxBytes, options.dynamicSize);
  if (!array)
    return std::nullopt;
  ElementType element = array->element;
  InputDistribution distribution = options.distribution;
  bool isIndex = type.getElementTypeOrSelf().isIndex();
  bool isScaled = distribution != InputDistribution::Unit && options.argumentIndex != 0;
  double scale = isScaled ? getWeightScale(array->shape) : 1;
  bool isPositive = distribution >= (array->shape.size() < 2 ? InputDistribution::PositiveVectors
                                                             : InputDistribution::Positive);
  std::mt19937_64 random(seed);
  for (int64_t i = 0, count = array->getNumElements(); i != count; ++i)
    array->buffer->store(i * element.bytes, element,
                         {element.isFloat()
                              ? makeFloat(random(), element, scale, isPositive)
                              : makeInteger(random(), element, isIndex, distribution)});
  return array;
}
