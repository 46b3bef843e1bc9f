/// The numbers that programs compute with.
#pragma once

#include "opsmith/Exec/NarrowFloat.h"
#include "opsmith/IR/Types.h"

#include <cmath>

namespace opsmith::exec {

/// A type that can be run: an integer of 1 to 64 bits, `index`, or one of four floats.
///
/// A number is held in 64 bits: an integer sign-extended, so that `true` is -1, and a float as its
/// own bits.
struct ElementType {
  enum Kind : uint8_t { Integer, F16, BF16, F32, F64 };

  Kind kind = Integer;
  uint8_t width = 64;
  /// The size in memory: 1, 2, 4 or 8.
  uint8_t bytes = 8;
  bool isUnsigned = false;

  /// The type itself, or the elements of a shaped type; nothing if those cannot be run.
  static std::optional<ElementType> of(Type type);
  static ElementType getInteger(unsigned width, bool isUnsigned = false);
  static ElementType getFloat(Kind kind);

  bool isFloat() const { return kind != Integer; }
  /// Such as "f32" or "i8".
  std::string getName() const;
  /// A number as text that reads back as the same number.
  std::string format(uint64_t bits) const;

  uint64_t signExtend(uint64_t bits) const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
  uint64_t zeroExtend(uint64_t bits) const { return bits << (64 - width) >> (64 - width); }
  /// The held form of the number in the low `width` bits.
  uint64_t wrap(uint64_t bits) const { return isFloat() ? zeroExtend(bits) : signExtend(bits); }

  double toDouble(uint64_t bits) const {
    if (kind == F32)
      return std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (kind == F64)
      return std::bit_cast<double>(bits);
    return kind == F16 ? Half::widen(bits) : BFloat::widen(bits);
  }
  /// Rounds to nearest, ties to even.
  uint64_t fromDouble(double value) const {
    if (kind == F32)
      return std::bit_cast<uint32_t>(static_cast<float>(value));
    if (kind == F64)
      return std::bit_cast<uint64_t>(value);
    return kind == F16 ? Half::narrow(value) : BFloat::narrow(value);
  }
};

/// How closely every correct implementation of a function must reproduce a value, strictest first.
enum class Exactness : uint8_t {
  /// An integer, or a float that was only moved.
  Bits = 1,
  /// A float whose rounding is fixed. The sign of a zero and the bits of a NaN may differ.
  Value,
  /// It depends on a reduction, a library function or a fastmath op.
  Approximate,
};

struct Scalar {
  uint64_t bits = 0;
  /// Only a run with `InterpreterOptions::rounding` gives anything but `Bits`.
  Exactness exactness = Exactness::Bits;
};

} // namespace opsmith::exec
