/// A picture of where a shared buffer's elements lie among the banks.
#pragma once

#include "opsmith/Support/LLVM.h"
#include "opsmith/Support/Swizzle.h"

#include <string>

namespace opsmith {

struct SharedBuffer {
  std::string title;
  int64_t elementBytes;
  int64_t numElements;
  /// A bijection on the buffer.
  std::optional<Swizzle> swizzle;
};

/// An SVG with two panels for each buffer: its first lines of 32 banks before the swizzle, and
/// after it. An element has the colour of the bank that it lies in before.
std::string drawBankMaps(ArrayRef<SharedBuffer> buffers);

} // namespace opsmith
