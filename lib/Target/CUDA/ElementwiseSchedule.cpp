/// The automatic schedule for permutations and other ops whose iterations are independent.
///
/// Loops that every access runs through as one are merged. An input that is contiguous along other
/// loops than the output is staged. Each of the two *sides* then gets a long axis of its own, made
/// of its fastest loops, and a tile takes a power of two of each: 15x15x32x15 reversed is tiled as
/// a 480x225 matrix. If the sides compete for short loops, as in Nx3x5 to Nx5x3, the tile is a box
/// that holds those whole.
#include "ScheduleText.h"
#include "SectorEstimate.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/TileCoalesced.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith::cuda {
namespace {

constexpr int64_t kLineBytes = 128;
constexpr int64_t kThreads = 256;
/// Four vectors of 16 bytes for each thread.
constexpr int64_t kTileBytes = 16 << 10;
constexpr int64_t kStagingBytes = 32 << 10;
constexpr int64_t kTurns = 16;
/// A thread of a broadcast writes about this many vectors for each read, and at most twice as many.
constexpr int64_t kBroadcastTurns = 4;
constexpr int64_t kVectorBytes = 16;
constexpr size_t kMaxStaged = 4;
/// An axis of this many elements loses little at its ragged end. One with no partner holds all of a
/// tile, and so has to be longer.
constexpr int64_t kLongAxis = 512;
constexpr int64_t kLongFlatAxis = 64 << 10;

using Order = SmallVector<unsigned, 8>;

/// The op has more than one iteration.
class Planner {
public:
  Planner(const LoopAccesses &loops, int64_t vectorBytes)
      : loops(loops), output(loops.getFirstInit()) {
    tiling.vectorBytes = vectorBytes;
    mergeLoops();
    chooseSides();
  }

  ArrayRef<Axis> getGroups() const { return groups; }

  /// The input to stage, if the rows that a tile would be made for may turn out short.
  const LoopAccess *findUnknownRows() const {
    auto hasUnknownRows = [&](const LoopAccess *side) {
      return isDynamic(loops.getSize(groups[LoopAccesses::sortAxes(*side, groups).front()]));
    };
    if (tiling.staged.empty())
      return hasUnknownRows(&output) ? reorderedInput : nullptr;
    return sides.size() == 2 && llvm::any_of(sides, hasUnknownRows) ? sides[1] : nullptr;
  }

  CoalescedTiling run() {
    if (tileBroadcast())
      return tiling;
    fuseAxes();
    measureVectors();
    growPowersOfTwo();
    if (!tiling.staged.empty() && !isEfficient()) {
      tiling.axes = groups;
      tiling.vectorBytes = 1;
      measureVectors();
      growBox();
    }
    int64_t elements = multiplySizes(tiling.tileSizes);
    tiling.threads =
        elements > kThreads * kTurns * *llvm::min_element(widths) ? 2 * kThreads : kThreads;
    tiling.threads = std::min<int64_t>(
        tiling.threads, llvm::alignTo(ceilDiv(elements, *llvm::max_element(widths)), kWarpThreads));
    if (*llvm::max_element(widths) == 1)
      tiling.vectorBytes = 1;
    if (sides.size() > 1)
      orderBlocks();
    return tiling;
  }

private:
  int64_t getSize(unsigned axis) const { return loops.getSize(tiling.axes[axis]); }
  static bool isBelow(int64_t size, int64_t limit) { return !isDynamic(size) && size < limit; }

  static Order getMovingAxes(const LoopAccess &access, ArrayRef<Axis> axes) {
    Order order = LoopAccesses::sortAxes(access, axes);
    llvm::erase_if(order, [&](unsigned axis) { return access.distances[axes[axis].back()] == 0; });
    return order;
  }

  bool hasOutputRows(const LoopAccess &access) const {
    return getMovingAxes(access, groups).front() == groups.size() - 1;
  }

  void mergeLoops() {
    SmallVector<Axis, 8> single;
    for (auto [loop, range] : llvm::enumerate(loops.ranges))
      if (range != 1)
        single.push_back({int64_t(loop)});
    Order order = LoopAccesses::sortAxes(output, single);
    for (unsigned next : llvm::reverse(order)) {
      int64_t loop = single[next].front();
      if (groups.empty() || !llvm::all_of(loops.accesses, [&](const LoopAccess &access) {
            return loops.continues(access, groups.back().back(), loop);
          }))
        groups.emplace_back();
      groups.back().push_back(loop);
    }
  }

  void chooseSides() {
    sides = {&output};
    unsigned last = groups.size() - 1;
    int64_t row = loops.getSize(groups[last]);
    for (const LoopAccess &access : loops.accesses) {
      Order order = getMovingAxes(access, groups);
      if (access.isInit || !llvm::is_contained(order, last))
        continue;
      // Its rows are the output's, but the next of them in memory is another.
      bool movesRows =
          order[0] == last && llvm::is_contained(order, last - 1) && order[1] != last - 1;
      reorderedInput = movesRows ? &access : reorderedInput;
      int64_t rowBytes = multiplySizes(row, access.getElementBytes());
      bool splitsSectors = isBelow(row, 2 * kWarpThreads) && rowBytes % kSectorBytes != 0;
      if (order[0] != last || (movesRows && splitsSectors)) {
        if (tiling.staged.size() != kMaxStaged) {
          tiling.staged.push_back(access.number);
          sides.push_back(&access);
        }
      } else if (movesRows && isBelow(rowBytes, 8 * kLineBytes) && rowBytes % kSectorBytes == 0) {
        // It needs no staging, but DRAM likes it better if a block reads neighbouring rows.
        scatteredInput = &access;
      }
    }
    if (tiling.staged.empty() && scatteredInput)
      sides.push_back(scatteredInput);
  }

  /// If every read has one element for a row, a few threads take each row and read that once.
  bool tileBroadcast() {
    const Axis &row = groups.back();
    auto isShared = [&](const LoopAccess &access) {
      return !access.element || access.ignores(row);
    };
    auto isSpread = [&](const LoopAccess &access) { return access.isSpreadAlong(row); };
    int64_t size = loops.getSize(row), width = kVectorBytes / output.getElementBytes();
    if (sides.size() != 1 || groups.size() == 1 || isDynamic(size) ||
        size % (kSectorBytes / output.getElementBytes()) != 0 ||
        size < 2 * kLeastRowLanes * width || !llvm::all_of(loops.accesses, isShared) ||
        llvm::none_of(loops.accesses, isSpread))
      return false;
    tiling.axes = {{}, row};
    for (const Axis &group : llvm::drop_end(groups))
      llvm::append_range(tiling.axes.front(), group);
    measureVectors();
    if (widths.front() != width) {
      tiling.axes.clear();
      return false;
    }
    int64_t vectors = size / width;
    int64_t lanes = std::clamp<int64_t>(llvm::bit_floor(uint64_t(vectors / kBroadcastTurns)),
                                        kLeastRowLanes, kThreads);
    int64_t turns = ceilDiv(vectors, lanes);
    turns = ceilDiv(turns, ceilDiv(turns, 2 * kBroadcastTurns));
    tiling.tileSizes = {kThreads / lanes, lanes * turns * width};
    tiling.threads = kThreads;
    return true;
  }

  void fuseAxes() {
    SmallVector<Axis, 6> axes = groups;
    SmallVector<bool, 8> isTaken(groups.size());
    /// An axis that may take in the groups that follow it in one side's order.
    struct Growth {
      const LoopAccess *side;
      unsigned axis;
      Order next;
    };
    SmallVector<Growth, 4> growing;
    for (const LoopAccess *side : sides) {
      Order order =
          side == &output ? LoopAccesses::sortAxes(output, groups) : getMovingAxes(*side, groups);
      // A row that the sides share stays out of the input's axis, and out of both if it is staged.
      bool leavesRow = side == &output ? !tiling.staged.empty() && hasOutputRows(*sides[1])
                                       : hasOutputRows(*side);
      if (leavesRow) {
        isTaken[order[0]] = true;
        order.erase(order.begin());
      }
      if (!std::exchange(isTaken[order[0]], true))
        growing.push_back({side, order[0], Order(llvm::drop_begin(order))});
    }

    auto getLength = [&](const Growth &growth) {
      return uint64_t(loops.getSize(axes[growth.axis]));
    };
    while (!growing.empty()) {
      Growth *shortest = llvm::min_element(
          growing, [&](const Growth &a, const Growth &b) { return getLength(a) < getLength(b); });
      Axis &axis = axes[shortest->axis];
      int64_t size = loops.getSize(axis);
      bool isFlat = sides.size() == 1;
      if (shortest->next.empty() || isTaken[shortest->next[0]] ||
          (isFlat ? size >= kLongFlatAxis
                  : !isBelow(size, kLongAxis) ||
                        !loops.continues(*shortest->side, groups[shortest->next[0]].back(),
                                         axis.front()))) {
        growing.erase(shortest);
        continue;
      }
      unsigned group = shortest->next[0];
      shortest->next.erase(shortest->next.begin());
      axis.insert(axis.begin(), groups[group].begin(), groups[group].end());
      axes[group].clear();
      isTaken[group] = true;
    }
    llvm::copy_if(axes, std::back_inserter(tiling.axes),
                  [](const Axis &axis) { return !axis.empty(); });
  }

  /// As `tileCoalesced` will find them.
  void measureVectors() {
    widths.clear();
    for (const LoopAccess *side : sides) {
      SmallVector<const LoopAccess *, 4> sweep = {side};
      bool isStaged = llvm::is_contained(tiling.staged, side->number);
      for (const LoopAccess &access : loops.accesses)
        if (!isStaged && !llvm::is_contained(tiling.staged, access.number))
          sweep.push_back(&access);
      widths.push_back(loops.getVectorWidth(
          sweep, tiling.axes, LoopAccesses::sortAxes(*side, tiling.axes).front(),
          loops.hasOtherReads && !isStaged ? 1 : tiling.vectorBytes));
    }
  }

  int64_t getMostElements() const {
    int64_t widest = 1, stagedBytes = 0, width = *llvm::min_element(widths);
    for (const LoopAccess &access : loops.accesses) {
      widest = std::max(widest, access.getElementBytes());
      stagedBytes += llvm::is_contained(tiling.staged, access.number) * access.getElementBytes();
    }
    int64_t most = kThreads * width * (stagedBytes == 0 && widest > 1 ? kTurns / 2 : kTurns);
    // Single bytes need rows of 64 or more on both sides.
    if (width == 1 && llvm::any_of(sides, [](auto *side) { return side->getElementBytes() == 1; }))
      most *= stagedBytes == 0 ? 1 : 2;
    most = std::min({most, kTileBytes / widest, kStagingBytes / std::max<int64_t>(stagedBytes, 1)});
    // Every load that is in flight holds registers.
    int64_t crowding = ceilDiv(int64_t(loops.accesses.size() - tiling.staged.size()), 4);
    return std::max<int64_t>(llvm::bit_floor(uint64_t(most / crowding)), kThreads);
  }

  /// The axis along which a side's rows in the tile could be twice as long, and how long they are.
  /// A long row does not grow where that would leave many lanes idle at the edge.
  std::optional<std::pair<int64_t, unsigned>> findRoom(const LoopAccess &side,
                                                       bool atAnyCost) const {
    Order order = LoopAccesses::sortAxes(side, tiling.axes);
    int64_t row = 1;
    if (&side == scatteredInput) {
      row = loops.getSize(groups.back());
      order.erase(order.begin());
    }
    for (unsigned axis : order) {
      int64_t size = getSize(axis), tile = tiling.tileSizes[axis];
      row *= tile;
      bool isShort = row < std::max(kWarpThreads, kLineBytes / side.getElementBytes());
      if (isDynamic(size) ||
          (tile < size &&
           (isShort || atAnyCost || ceilDiv(size, 2 * tile) * 2 * tile - size <= size / 7)))
        return std::pair(row, axis);
    }
    return std::nullopt;
  }

  void growPowersOfTwo() {
    tiling.tileSizes.assign(tiling.axes.size(), 1);
    for (int64_t elements = 1, most = getMostElements(); elements < most; elements *= 2) {
      std::optional<std::pair<int64_t, unsigned>> best;
      for (bool atAnyCost : {false, true}) {
        for (const LoopAccess *side : sides)
          if (auto room = findRoom(*side, atAnyCost); room && (!best || room->first < best->first))
            best = room;
        if (best)
          break;
      }
      if (!best)
        return;
      tiling.tileSizes[best->second] *= 2;
    }
  }

  /// Whether the tile is better than a box, which has to do without vectors and swizzles.
  bool isEfficient() const {
    auto hasWholeSectors = [&](const LoopAccess *side) {
      int64_t row = getSize(LoopAccesses::sortAxes(*side, tiling.axes).front());
      return isDynamic(row) || row % (kSectorBytes / side->getElementBytes()) == 0;
    };
    if (llvm::all_of(sides, hasWholeSectors))
      return true;
    double traffic = 0, usefulElements = 1;
    for (auto [axis, tile] : llvm::enumerate(tiling.tileSizes)) {
      int64_t size = getSize(axis);
      usefulElements *= isDynamic(size) ? double(tile) : double(size) / double(ceilDiv(size, tile));
    }
    if (usefulElements * 3 < double(getMostElements()) &&
        !isBelow(multiplySizes(loops.ranges), getMostElements()))
      return false;
    for (auto [side, width] : llvm::zip_equal(sides, widths))
      traffic += estimateTraffic(loops, tiling, *side, width) / double(sides.size());
    return 1 / traffic >= (output.getElementBytes() >= 4 ? 0.75 : 0.56);
  }

  /// Gives every side rows of about the same length, as long as fit.
  void growBox() {
    int64_t most = getMostElements();
    for (int64_t length = most; length == most || multiplySizes(tiling.tileSizes) > most ||
                                isDynamic(multiplySizes(tiling.tileSizes));
         length = length * 7 / 8) {
      tiling.tileSizes.assign(tiling.axes.size(), 1);
      for (const LoopAccess *side : sides) {
        int64_t wanted = std::max<int64_t>(length, 1);
        for (unsigned axis : LoopAccesses::sortAxes(*side, tiling.axes)) {
          int64_t size = getSize(axis);
          int64_t tile = isDynamic(size) ? wanted : ceilDiv(size, ceilDiv(size, wanted));
          tiling.tileSizes[axis] = std::max(tiling.tileSizes[axis], tile);
          wanted = tile == size ? ceilDiv(wanted, size) : 1;
        }
      }
    }
  }

  /// Blocks that run at the same time should be neighbours in the input too, so as to share DRAM
  /// pages and the sectors at their edges.
  void orderBlocks() {
    for (unsigned axis : LoopAccesses::sortAxes(*sides[1], tiling.axes)) {
      if (axis + 1 == tiling.axes.size() || isBelow(getSize(axis), tiling.tileSizes[axis] + 1))
        continue;
      auto moveUp = [&](auto &list) {
        std::rotate(list.begin() + axis, list.begin() + axis + 1, list.end() - 1);
      };
      moveUp(tiling.axes);
      moveUp(tiling.tileSizes);
      return;
    }
  }

  const LoopAccesses &loops;
  const LoopAccess &output;
  /// The merged loops, in the output's order from the slowest.
  SmallVector<Axis, 6> groups;
  /// The accesses whose orders shape the tile, the output first, and each one's vector width.
  SmallVector<const LoopAccess *, 4> sides;
  SmallVector<int64_t, 4> widths;
  /// An input that has the output's rows in another order, and one whose rows are also short.
  const LoopAccess *reorderedInput = nullptr;
  const LoopAccess *scatteredInput = nullptr;
  CoalescedTiling tiling;
};

void writeTiling(raw_ostream &os, const Twine &target, const Twine &suffix,
                 const CoalescedTiling &tiling) {
  os << "    %grid" << suffix << ", %rest" << suffix << " = transform.structured.tile_coalesced "
     << target << "\n        axes " << toLists(tiling.axes) << " tile_sizes "
     << toList(tiling.tileSizes);
  if (!tiling.staged.empty())
    os << " stage " << toList(tiling.staged);
  os << " vector_bytes " << tiling.vectorBytes << " threads " << tiling.threads << "\n       "
     << kTwoResults;
  writeMapping(os, suffix, tiling.threads);
}

} // namespace

bool writeElementwiseSteps(raw_ostream &os, Operation *op, size_t number) {
  OrRefusal<LoopAccesses> loops = LoopAccesses::get(op);
  if (!loops || llvm::is_contained(loops->ranges, 0) || multiplySizes(loops->ranges) == 1 ||
      !getDependences(op).empty())
    return false;
  writeHeading(os, op);
  std::string handle = "%op" + std::to_string(number);
  if (Planner planner(*loops, 1); const LoopAccess *input = planner.findUnknownRows()) {
    std::string suffix = std::to_string(number) + "_short";
    os << "    %grid" << suffix << ", %rest" << suffix << " = transform.structured.tile_short_rows "
       << handle << "\n        axes " << toLists(planner.getGroups()) << " stage " << input->number
       << " threads " << kThreads << "\n       " << kTwoResults;
    writeMapping(os, suffix, kThreads);
    os << "    // The same, for rows that are long or whole sectors\n";
    handle = "%rest" + suffix;
  }
  writeVariants(os, handle, number,
                [&](const Twine &target, const Twine &suffix, int64_t vectorBytes) {
                  CoalescedTiling tiling = Planner(*loops, vectorBytes).run();
                  writeTiling(os, target, suffix, tiling);
                  return tiling.vectorBytes != 1;
                });
  return true;
}

} // namespace opsmith::cuda
