/// Groups the accesses of a warp's lanes into requests, and counts what the requests cost.
///
/// Lanes run one after another, so a request is put together afterwards: the n-th access that each
/// lane makes at one line, counted from the last barrier, belongs to that line's n-th request.
#pragma once

#include "opsmith/Target/CUDA/Runtime.h"

#include <array>

namespace opsmith::emulator {

inline constexpr unsigned kWarpSize = 32;

class WarpTraffic {
public:
  explicit WarpTraffic(cuda::Counters &counters) : counters(counters) {}

  void record(unsigned line, unsigned lane, bool isShared, uint64_t address, unsigned bytes);
  /// Counts and forgets the requests that none of `runningLanes` can still join.
  void retire(uint32_t runningLanes);

private:
  struct Request {
    std::array<uint64_t, kWarpSize> addresses;
    /// 0 for a lane that takes no part.
    std::array<uint8_t, kWarpSize> bytes{};
  };
  struct Site {
    std::vector<Request> requests;
    /// How many of `requests` each lane has passed.
    std::array<uint32_t, kWarpSize> passed{};
    bool isShared = false;
  };

  void countShared(const Request &request);
  void countGlobal(const Request &request);

  cuda::Counters &counters;
  /// Indexed by twice the line, plus one for shared memory.
  std::vector<Site> sites;
  std::vector<unsigned> activeSites;
};

} // namespace opsmith::emulator
