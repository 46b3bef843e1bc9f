/// Estimates by walking a few tiles the way a kernel would.
#include "SectorEstimate.h"

#include "opsmith/Support/TileLayout.h"
#include "opsmith/Transforms/MapToGPU.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith::cuda {

constexpr int64_t kSampledTiles = 4;

namespace {

class Walker {
public:
  Walker(const LoopAccesses &loops, const CoalescedTiling &tiling, const LoopAccess &access,
         int64_t width)
      : loops(loops), tiling(tiling), access(access),
        traversal(tiling.tileSizes, LoopAccesses::sortAxes(access, tiling.axes), width) {
    // Requests for single bytes are aligned to sectors, so a row of the tile counts as one.
    int64_t row = countAlignedBytes(access, tiling.axes, traversal).first;
    lanes = std::max(row, kWarpThreads);
  }

  /// `number` picks the tile, differently along each axis.
  void walk(int64_t number) {
    SmallVector<SmallVector<int64_t, 64>, 6> offsets;
    for (auto [axis, tile] : llvm::zip_equal(tiling.axes, tiling.tileSizes)) {
      int64_t size = 1;
      for (int64_t loop : axis)
        size = std::min(size * getRange(loop), kLongEnough);
      int64_t first = (number + std::ssize(offsets)) % ceilDiv(size, tile) * tile;
      offsets.emplace_back();
      for (int64_t coordinate : llvm::seq(first, std::min(first + tile, size)))
        offsets.back().push_back(getOffset(axis, coordinate));
    }
    SmallVector<int64_t, 16> digits(traversal.digits.size());
    SmallVector<size_t, 6> point(offsets.size());
    for (int64_t slot = 0, count = traversal.countVectors(); slot != count; ++slot) {
      if (slot % lanes == 0)
        lastSector = -1;
      visit(offsets, point);
      for (auto [value, digit] : llvm::zip_equal(digits, traversal.digits)) {
        point[digit.axis] += digit.weight;
        if (++value != digit.size)
          break;
        point[digit.axis] -= std::exchange(value, 0) * digit.weight;
      }
    }
  }

  double getTraffic() const { return double(sectors * kSectorBytes) / double(usedBytes); }

private:
  /// No sampled tile lies beyond this along an axis.
  static constexpr int64_t kLongEnough = 1 << 24;

  int64_t getRange(int64_t loop) const {
    return isDynamic(loops.ranges[loop]) ? kTypicalSize : std::min(loops.ranges[loop], kLongEnough);
  }

  int64_t getOffset(const Axis &axis, int64_t coordinate) const {
    double offset = 0;
    for (int64_t loop : llvm::reverse(axis)) {
      offset += double(coordinate % getRange(loop)) * access.distances[loop];
      coordinate /= getRange(loop);
    }
    return int64_t(std::min(offset, 0x1p52));
  }

  void visit(ArrayRef<SmallVector<int64_t, 64>> offsets, ArrayRef<size_t> point) {
    uint64_t offset = 0;
    for (auto [along, coordinate] : llvm::zip_equal(offsets, point)) {
      if (coordinate >= along.size())
        return;
      offset += along[coordinate];
    }
    auto sector = int64_t(offset * access.getElementBytes() / kSectorBytes);
    sectors += std::exchange(lastSector, sector) != sector;
    usedBytes += traversal.vector * access.getElementBytes();
  }

  const LoopAccesses &loops;
  const CoalescedTiling &tiling;
  const LoopAccess &access;
  Traversal traversal;
  int64_t lanes;
  int64_t sectors = 0, usedBytes = 0, lastSector = -1;
};

} // namespace

double estimateTraffic(const LoopAccesses &loops, const CoalescedTiling &tiling,
                       const LoopAccess &access, int64_t width) {
  Walker walker(loops, tiling, access, width);
  for (int64_t number : llvm::seq(kSampledTiles))
    walker.walk(number);
  return walker.getTraffic();
}

} // namespace opsmith::cuda
