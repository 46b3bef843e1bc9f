/// NumPy's .npy format, versions 1.0 to 3.0, for arrays of booleans, integers and floats.
///
/// NumPy has no `bf16`. Such an array is written as `float32`, which holds it exactly, and is read
/// from `float32`, rounded, or from its bits as `uint16` or as the `V2` that ml_dtypes saves.
#pragma once

#include "opsmith/Exec/Array.h"

#include "llvm/Support/Error.h"

namespace opsmith::exec {

/// A file's contents, in either order and byte order, as a row-major array of `element`s. An
/// integer may come from the signed or the unsigned type of its size. With `allowsNarrowing`, the
/// file's type may also be wider: floats are rounded, and integers must fit `element`.
llvm::Expected<Array> decodeNpy(StringRef contents, ElementType element,
                                bool allowsNarrowing = false);

std::string encodeNpy(const Array &array);

} // namespace opsmith::exec
