/// Random choices that are the same on every platform.
#pragma once

#include "opsmith/Support/LLVM.h"

#include <iterator>

namespace opsmith::suite {

/// SplitMix64. A copy repeats the original's choices, which is how one change is made to several
/// types alike. C++ leaves the order of a call's arguments open, so draw in only one of them.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint64_t next() {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  size_t below(size_t count) { return next() % count; }
  bool oneIn(size_t count) { return below(count) == 0; }
  /// An element of a range that is not empty.
  template <typename Range> auto pick(const Range &range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }

private:
  uint64_t state;
};

} // namespace opsmith::suite
