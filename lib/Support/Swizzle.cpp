#include "opsmith/Support/Swizzle.h"

#include "opsmith/Support/Strided.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace opsmith {

Swizzle Swizzle::xorShuffle(int64_t rowWidth, int64_t accessWidth, std::optional<int64_t> rowStride,
                            std::optional<int64_t> perPhase) {
  return {Kind::XorShuffle, rowWidth, accessWidth, rowStride.value_or(rowWidth),
          perPhase.value_or(1)};
}

Swizzle Swizzle::rotateRows(int64_t rowWidth, int64_t accessWidth) {
  return {Kind::RotateRows, rowWidth, accessWidth, rowWidth, 1};
}

int64_t Swizzle::getPhaseLength() const { return multiplySizes(rowStride, perPhase); }

int64_t Swizzle::getPeriod() const { return multiplySizes(getPhaseLength(), getNumChunks()); }

bool Swizzle::isBijection() const {
  // Whether the row width divides the phase length, which may overflow.
  bool hasOnePhasePerRow = perPhase % (rowWidth / std::gcd(rowWidth, rowStride)) == 0;
  return rowWidth % accessWidth == 0 && hasOnePhasePerRow &&
         (kind == Kind::RotateRows || llvm::isPowerOf2_64(getNumChunks()));
}

bool Swizzle::isBijectionOn(int64_t numElements) const {
  return isBijection() && numElements >= 0 && numElements % rowWidth == 0;
}

int64_t Swizzle::apply(int64_t offset) const {
  int64_t chunk = offset % rowWidth / accessWidth;
  int64_t phase = offset / rowStride / perPhase % getNumChunks();
  int64_t moved = kind == Kind::XorShuffle ? chunk ^ phase : (chunk + phase) % getNumChunks();
  return offset + ((moved - chunk) * accessWidth);
}

} // namespace opsmith
