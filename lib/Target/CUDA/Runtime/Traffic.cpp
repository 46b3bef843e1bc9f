#include "Traffic.h"

#include "llvm/ADT/STLExtras.h"

using namespace opsmith;
using namespace opsmith::emulator;

namespace {

constexpr unsigned kBanks = 32;
constexpr unsigned kBankBytes = 4;
constexpr unsigned kSectorBytes = 32;

/// Calls `visit` with runs of the aligned units of `unitBytes` that some lanes touch, from `first`
/// up to `end`. No unit is in two runs.
template <typename Visit>
void forEachRun(ArrayRef<uint64_t> addresses, ArrayRef<uint8_t> bytes, unsigned unitBytes,
                Visit visit) {
  SmallVector<std::pair<uint64_t, uint64_t>, kWarpSize> runs;
  int shift = llvm::countr_zero(unitBytes);
  for (size_t lane = 0; lane != bytes.size(); ++lane)
    if (bytes[lane] != 0)
      runs.emplace_back(addresses[lane] >> shift,
                        ((addresses[lane] + bytes[lane] - 1) >> shift) + 1);
  if (!llvm::is_sorted(runs))
    std::sort(runs.begin(), runs.end());
  uint64_t seen = 0;
  for (auto [first, end] : runs)
    if (end > seen)
      visit(std::max(first, std::exchange(seen, end)), end);
}

} // namespace

void WarpTraffic::record(unsigned line, unsigned lane, bool isShared, uint64_t address,
                         unsigned bytes) {
  unsigned key = (2 * line) + isShared;
  if (key >= sites.size())
    sites.resize(key + 1);
  Site &site = sites[key];
  if (site.requests.empty())
    activeSites.push_back(key);
  site.isShared = isShared;
  uint32_t position = site.passed[lane]++;
  Request &request =
      position < site.requests.size() ? site.requests[position] : site.requests.emplace_back();
  request.addresses[lane] = address;
  request.bytes[lane] = bytes;
}

void WarpTraffic::retire(uint32_t runningLanes) {
  llvm::erase_if(activeSites, [&](unsigned key) {
    Site &site = sites[key];
    auto complete = static_cast<uint32_t>(site.requests.size());
    for (uint32_t lanes = runningLanes; lanes; lanes &= lanes - 1)
      complete = std::min(complete, site.passed[llvm::countr_zero(lanes)]);
    for (const Request &request : ArrayRef(site.requests).take_front(complete))
      site.isShared ? countShared(request) : countGlobal(request);
    site.requests.erase(site.requests.begin(), site.requests.begin() + complete);
    for (uint32_t &passed : site.passed)
      passed -= std::min(passed, complete);
    return site.requests.empty();
  });
}

void WarpTraffic::countShared(const Request &request) {
  unsigned widest = std::max<unsigned>(*llvm::max_element(request.bytes), kBankBytes);
  unsigned phaseLanes = kBanks * kBankBytes / widest;
  for (unsigned lane = 0; lane != kWarpSize; lane += phaseLanes) {
    std::array<unsigned, kBanks> words{};
    unsigned passes = 1;
    forEachRun(ArrayRef(request.addresses).slice(lane, phaseLanes),
               ArrayRef(request.bytes).slice(lane, phaseLanes), kBankBytes,
               [&](uint64_t first, uint64_t end) {
                 for (uint64_t word = first; word != end; ++word)
                   passes = std::max(passes, ++words[word % kBanks]);
               });
    counters.sharedBankConflicts += passes - 1;
  }
}

void WarpTraffic::countGlobal(const Request &request) {
  auto addBytes = [&](uint64_t &total, unsigned unitBytes) {
    forEachRun(request.addresses, request.bytes, unitBytes,
               [&](uint64_t first, uint64_t end) { total += (end - first) * unitBytes; });
  };
  addBytes(counters.globalBytesUsed, 1);
  addBytes(counters.globalBytesMoved, kSectorBytes);
}
