#include "opsmith/Support/TileLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <array>

namespace opsmith {

constexpr int64_t kBanks = 32;
constexpr int64_t kWordBytes = 4;
constexpr int64_t kLineBytes = kBanks * kWordBytes;

using Digits = SmallVector<Digit, 16>;

/// How many lanes share a pass through the banks.
static int64_t countPhaseLanes(int64_t accessBytes) {
  return kLineBytes / std::max(accessBytes, kWordBytes);
}

/// The dimension of the span of `vectors` over GF(2).
static size_t getRank(ArrayRef<uint64_t> vectors) {
  LaneBasis basis;
  for (uint64_t vector : vectors) {
    for (uint64_t pivot : basis)
      vector = std::min(vector, vector ^ pivot);
    if (vector != 0)
      basis.push_back(vector);
  }
  return basis.size();
}

bool isConflictFree(const LaneBasis &lanes, int64_t elementBytes,
                    const std::optional<Swizzle> &swizzle) {
  LaneBasis words, banks;
  for (uint64_t offset : lanes) {
    words.push_back((swizzle ? swizzle->apply(int64_t(offset)) : offset) * elementBytes /
                    kWordBytes);
    banks.push_back(words.back() % kBanks);
  }
  return getRank(banks) == getRank(words);
}

std::optional<Swizzle> deriveSwizzle(ArrayRef<LaneBasis> accesses, int64_t elementBytes,
                                     int64_t accessWidth, int64_t size) {
  auto suits = [&](const std::optional<Swizzle> &swizzle) {
    return llvm::all_of(accesses, [&](const LaneBasis &lanes) {
      return isConflictFree(lanes, elementBytes, swizzle);
    });
  };
  if (suits(std::nullopt))
    return std::nullopt;
  int64_t line = kLineBytes / elementBytes;
  for (int64_t width = 2 * accessWidth; width <= line && size % width == 0; width *= 2)
    for (int64_t stride = line; stride < size; stride *= 2)
      if (Swizzle swizzle = Swizzle::xorShuffle(width, accessWidth, stride); suits(swizzle))
        return swizzle;
  return std::nullopt;
}

static void appendBits(Digits &digits, unsigned axis, int64_t from, int64_t to) {
  for (int64_t weight = from; weight < to; weight *= 2)
    digits.push_back({axis, weight, 2});
}

Traversal::Traversal(ArrayRef<int64_t> tile, ArrayRef<unsigned> order, int64_t vector)
    : vectorAxis(order.front()), vector(vector) {
  bool hasBits = llvm::all_of(tile, llvm::isPowerOf2_64);
  for (unsigned axis : order) {
    int64_t weight = axis == vectorAxis ? vector : 1;
    if (hasBits)
      appendBits(digits, axis, weight, tile[axis]);
    else if (tile[axis] != weight)
      digits.push_back({axis, weight, tile[axis] / weight});
  }
}

int64_t Traversal::countVectors() const {
  return llvm::product_of(llvm::map_range(digits, [](Digit digit) { return digit.size; }));
}

/// With those of the vector first.
static Digits getAllDigits(const Traversal &traversal) {
  Digits digits;
  appendBits(digits, traversal.vectorAxis, 1, traversal.vector);
  digits.append(traversal.digits);
  return digits;
}

TileLayout::TileLayout(ArrayRef<Digit> digits, int64_t accessWidth, ArrayRef<int64_t> padding)
    : digits(digits), accessWidth(accessWidth) {
  for (auto [position, digit] : llvm::enumerate(digits)) {
    strides.push_back(size + (padding.empty() ? 0 : padding[position]));
    size = strides.back() * digit.size;
  }
}

int64_t TileLayout::getOffset(unsigned axis, int64_t coordinate) const {
  int64_t offset = 0;
  for (auto [digit, stride] : llvm::zip_equal(digits, strides))
    if (digit.axis == axis)
      offset += coordinate / digit.weight % digit.size * stride;
  return offset;
}

int64_t TileLayout::getAccessWidth(const Traversal &traversal) const {
  return getOffset(traversal.vectorAxis, 1) == 1 ? std::min(accessWidth, traversal.vector) : 1;
}

static void bringForward(MutableArrayRef<Digit> digits, function_ref<bool(Digit)> isWanted) {
  Digits sorted(llvm::make_filter_range(digits, isWanted));
  llvm::append_range(sorted, llvm::make_filter_range(digits, std::not_fn(isWanted)));
  llvm::copy(sorted, digits.begin());
}

/// The owner's first 128 bytes make a line, so it has no conflict under any swizzle of lines.
TileLayout TileLayout::arrangeBits(const Traversal &owner, Traversal &other, int64_t elementBytes) {
  Digits bits = getAllDigits(owner);
  auto countBits = [&](int64_t bytes) {
    return std::min<size_t>(llvm::Log2_64(bytes / elementBytes), bits.size());
  };
  int64_t chunkBytes = std::max(owner.vector * elementBytes, kWordBytes);
  size_t chunkBits = countBits(chunkBytes), lineBits = countBits(kLineBytes);
  auto isInChunk = [&](Digit bit) {
    return llvm::is_contained(ArrayRef(bits).take_front(chunkBits), bit);
  };
  auto getPhase = [&](const Traversal &traversal) {
    int64_t width = traversal.vectorAxis == owner.vectorAxis ? owner.vector : 1;
    return ArrayRef(traversal.digits)
        .take_front(llvm::Log2_64(countPhaseLanes(width * elementBytes)));
  };

  // A swizzle moves whole chunks. So a phase reaches at most a line's worth of them, and its other
  // lanes have to differ inside a chunk.
  if (size_t reach = lineBits - chunkBits; reach < getPhase(other).size()) {
    auto *first = other.digits.begin();
    for (; reach != 0 && first != other.digits.end(); ++first)
      reach -= !isInChunk(*first);
    bringForward({first, other.digits.end()}, isInChunk);
  }

  // The bits that the swizzle reads and those that it changes must each lie together.
  auto isLane = [&](Digit bit) { return llvm::is_contained(getPhase(other), bit); };
  bringForward({bits.begin() + chunkBits, bits.begin() + lineBits}, std::not_fn(isLane));
  bringForward({bits.begin() + lineBits, bits.end()}, isLane);

  TileLayout layout(bits, owner.vector);
  SmallVector<LaneBasis, 2> accesses;
  for (ArrayRef<Digit> phase : {getPhase(owner), getPhase(other)}) {
    LaneBasis &lanes = accesses.emplace_back();
    for (Digit bit : phase)
      lanes.push_back(layout.getOffset(bit.axis, bit.weight));
  }
  layout.swizzle = deriveSwizzle(accesses, elementBytes, chunkBytes / elementBytes, layout.size);
  return layout;
}

/// The extra passes of a traversal's first phases. It stops counting at `enough`.
static int64_t countConflicts(const TileLayout &layout, const Traversal &traversal,
                              int64_t elementBytes, int64_t enough) {
  constexpr int64_t kPhases = 24;
  int64_t lanes = countPhaseLanes(layout.getAccessWidth(traversal) * elementBytes);
  int64_t count = std::min(traversal.countVectors(), kPhases * lanes), conflicts = 0, offset = 0;
  SmallVector<int64_t, 16> values(traversal.digits.size()), steps;
  for (Digit digit : traversal.digits)
    steps.push_back(layout.getOffset(digit.axis, digit.weight));
  auto advance = [&] {
    for (size_t i = 0; i != values.size(); ++i) {
      offset += steps[i];
      if (++values[i] != traversal.digits[i].size)
        return;
      offset -= std::exchange(values[i], 0) * steps[i];
    }
  };
  for (int64_t first = 0; first < count && conflicts < enough; first += lanes) {
    std::array<SmallVector<int64_t, 4>, kBanks> banks;
    size_t passes = 1;
    for (int64_t lane = first; lane != std::min(first + lanes, count); ++lane, advance()) {
      int64_t word = offset * elementBytes / kWordBytes;
      if (!llvm::is_contained(banks[word % kBanks], word))
        banks[word % kBanks].push_back(word);
      passes = std::max(passes, banks[word % kBanks].size());
    }
    conflicts += int64_t(passes) - 1;
  }
  return conflicts;
}

/// Tries both orders, and in each the padding of one digit after another.
TileLayout TileLayout::pad(const Traversal &writer, const Traversal &reader, int64_t elementBytes) {
  TileLayout best(getAllDigits(writer), writer.vector);
  int64_t mostElements = best.size + (best.size / 2), fewest = INT64_MAX;
  for (const Traversal *owner : {&writer, &reader}) {
    Digits digits = getAllDigits(*owner);
    SmallVector<int64_t, 16> padding(digits.size());
    int64_t step = std::max(owner->vector, kWordBytes / elementBytes), fewestHere = INT64_MAX;
    for (size_t level = std::max(llvm::Log2_64(owner->vector), 1U); level < digits.size(); ++level)
      for (auto trial = padding; trial[level] * elementBytes < kLineBytes; trial[level] += step) {
        TileLayout layout(digits, owner->vector, trial);
        if (layout.size > mostElements || fewest == 0)
          break;
        int64_t conflicts = countConflicts(layout, writer, elementBytes, fewestHere);
        conflicts += countConflicts(layout, reader, elementBytes, fewestHere - conflicts);
        if (conflicts < fewestHere)
          std::tie(fewestHere, padding) = std::tie(conflicts, trial);
        if (conflicts < fewest)
          std::tie(fewest, best) = std::tie(conflicts, layout);
      }
  }
  return best;
}

TileLayout TileLayout::choose(Traversal &writer, Traversal &reader, int64_t elementBytes) {
  auto isBit = [](Digit digit) { return digit.size == 2; };
  if (!llvm::all_of(writer.digits, isBit) || !llvm::all_of(reader.digits, isBit))
    return pad(writer, reader, elementBytes);
  // The side with the wider vector has bytes to spare in each row when its lanes are rearranged.
  return reader.vector < writer.vector ? arrangeBits(reader, writer, elementBytes)
                                       : arrangeBits(writer, reader, elementBytes);
}

} // namespace opsmith
