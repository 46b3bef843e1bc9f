#include "Differences.h"

#include "opsmith/Exec/Check.h"

#include "llvm/Support/FormatVariadic.h"

using namespace opsmith;
using namespace opsmith::exec;

void exec::forEachElement(const Array &array, function_ref<void(size_t, ArrayRef<int64_t>)> visit) {
  size_t element = 0;
  forEachIndex(array.shape, [&](ArrayRef<int64_t> index) {
    visit(element++, index);
    return true;
  });
}

bool exec::isInitialized(const Array &array, ArrayRef<int64_t> index) {
  return array.buffer->isInitialized(array.locate(index), array.element);
}

std::optional<std::string> exec::findShapeDifference(const Array &expected, const Array &actual) {
  if (actual.shape == expected.shape)
    return std::nullopt;
  return "the shape is " + formatIndex(actual.shape) + ", not " + formatIndex(expected.shape);
}

std::vector<Difference> exec::collectDifferences(const Array &asWritten, const Array &expected,
                                                 const Array &actual) {
  std::vector<Difference> differences;
  forEachElement(asWritten, [&](size_t element, ArrayRef<int64_t> index) {
    if (!isInitialized(asWritten, index))
      return;
    Difference difference{element, {}, expected.load(index).bits, asWritten.load(index)};
    if (isInitialized(actual, index))
      difference.actual = actual.load(index).bits;
    if (difference.actual != difference.expected)
      differences.push_back(difference);
  });
  return differences;
}

std::string exec::describeDifferences(const Array &array, ArrayRef<Difference> differences,
                                      StringRef detail) {
  const Difference &first = differences.front();
  Shape index(array.shape.size());
  for (size_t dim = index.size(), rest = first.element; dim-- != 0; rest /= array.shape[dim])
    index[dim] = static_cast<int64_t>(rest % array.shape[dim]);
  return llvm::formatv("element {0} is {1}, not {2}{3} ({4} of {5} differ)", formatIndex(index),
                       first.actual ? array.element.format(*first.actual) : "uninitialized",
                       array.element.format(first.expected), detail, differences.size(),
                       array.getNumElements());
}

std::optional<std::string> exec::findDifference(const Array &expected, const Array &actual) {
  if (std::optional<std::string> description = findShapeDifference(expected, actual))
    return description;
  std::vector<Difference> differences = collectDifferences(expected, expected, actual);
  if (differences.empty())
    return std::nullopt;
  return describeDifferences(expected, differences);
}
