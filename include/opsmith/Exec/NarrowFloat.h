/// `f16` and `bf16` as bits. APFloat gives the same results, many times more slowly.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace opsmith {

/// An IEEE binary format of 16 bits.
template <int FractionBits> struct NarrowFloat {
  static constexpr int kMaxExponent = (1 << (15 - FractionBits)) - 1;
  static constexpr int kBias = kMaxExponent / 2;
  static constexpr uint16_t kInfinity = kMaxExponent << FractionBits;

  static double widen(uint16_t bits) {
    uint64_t exponent = (bits & 0x7fff) >> FractionBits;
    uint64_t fraction = bits & ((1 << FractionBits) - 1);
    double magnitude;
    if (exponent == 0) {
      uint64_t smallest = uint64_t(1023 + 1 - kBias - FractionBits) << 52;
      magnitude = double(fraction) * std::bit_cast<double>(smallest);
    } else {
      exponent = exponent == kMaxExponent ? 0x7ff : exponent + 1023 - kBias;
      magnitude = std::bit_cast<double>(exponent << 52 | fraction << (52 - FractionBits));
    }
    return bits & 0x8000 ? -magnitude : magnitude;
  }

  /// Rounds to nearest, ties to even.
  static uint16_t narrow(double value) {
    auto bits = std::bit_cast<uint64_t>(value);
    uint16_t sign = (bits >> 48) & 0x8000;
    if ((bits << 1) > (uint64_t(0x7ff) << 53))
      return sign | kInfinity | 1 << (FractionBits - 1);
    int exponent = int((bits >> 52) & 0x7ff) - 1023 + kBias;
    int dropped = 52 - FractionBits + std::max(0, 1 - exponent);
    if (dropped > 53)
      return sign;
    uint64_t significand = (bits << 12 >> 12) | uint64_t(1) << 52;
    uint64_t odd = (significand >> dropped) & 1;
    uint64_t rounded = (significand + (uint64_t(1) << (dropped - 1)) - 1 + odd) >> dropped;
    // The leading one, and any carry out of the fraction, add to the exponent.
    uint64_t magnitude = (uint64_t(std::max(0, exponent - 1)) << FractionBits) + rounded;
    return sign | std::min<uint64_t>(magnitude, kInfinity);
  }
};

using Half = NarrowFloat<10>;
using BFloat = NarrowFloat<7>;

} // namespace opsmith
