/// The bitwise comparison of two arrays, on which `findDifference` and `Reference` are built.
#pragma once

#include "opsmith/Exec/Array.h"

namespace opsmith::exec {

/// An element whose bits differ between two arrays.
struct Difference {
  /// The element's row-major number.
  size_t element;
  /// Nothing if the element is uninitialized.
  std::optional<uint64_t> actual;
  uint64_t expected;
  /// The element of the interpreter's output.
  Scalar asWritten;
};

/// Calls `visit` with the row-major number and the index of each element of `array`.
void forEachElement(const Array &array, function_ref<void(size_t, ArrayRef<int64_t>)> visit);

bool isInitialized(const Array &array, ArrayRef<int64_t> index);

/// Such as "the shape is [3], not [2]"; nothing if the shapes are equal.
std::optional<std::string> findShapeDifference(const Array &expected, const Array &actual);

/// Compares `actual` with `expected` wherever `asWritten` is initialized. All have one shape.
std::vector<Difference> collectDifferences(const Array &asWritten, const Array &expected,
                                           const Array &actual);

/// Such as "element [0, 1] is 7, not 3 (12 of 35 differ)", with `detail` before the count.
/// `differences` is not empty, and `array` gives the shape and the element type.
std::string describeDifferences(const Array &array, ArrayRef<Difference> differences,
                                StringRef detail = "");

} // namespace opsmith::exec
