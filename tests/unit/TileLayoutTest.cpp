// Layouts of staged tiles, judged by counting the banks of every phase.
#include "opsmith/Support/TileLayout.h"

#include "llvm/ADT/STLExtras.h"

#include <gtest/gtest.h>
#include <map>
#include <random>
#include <set>

using namespace opsmith;

namespace {

struct Walked {
  int64_t conflicts = 0;
  std::set<int64_t> offsets;
};

Walked walk(const TileLayout &layout, const Traversal &traversal, int64_t bytes) {
  Walked walked;
  int64_t width = layout.getAccessWidth(traversal);
  int64_t lanes = 128 / std::max<int64_t>(width * bytes, 4);
  std::map<std::array<int64_t, 3>, std::set<int64_t>> wordsInBank;
  for (int64_t slot = 0; slot != traversal.countVectors(); ++slot)
    for (int64_t element = 0; element != traversal.vector; ++element) {
      int64_t offset = layout.getOffset(traversal.vectorAxis, element), rest = slot;
      for (Digit digit : traversal.digits)
        offset += layout.getOffset(digit.axis, std::exchange(rest, rest / digit.size) % digit.size *
                                                   digit.weight);
      offset = layout.swizzle ? layout.swizzle->apply(offset) : offset;
      EXPECT_LT(offset, layout.size);
      walked.offsets.insert(offset);
      std::set<int64_t> &words =
          wordsInBank[{slot / lanes, element / width, offset * bytes / 4 % 32}];
      walked.conflicts += words.insert(offset * bytes / 4).second && words.size() > 1;
    }
  return walked;
}

void expectNoConflicts(ArrayRef<int64_t> tile, Traversal writer, Traversal reader, int64_t bytes) {
  TileLayout layout = TileLayout::choose(writer, reader, bytes);
  Walked written = walk(layout, writer, bytes), read = walk(layout, reader, bytes);
  EXPECT_EQ(written.offsets.size(), llvm::product_of(tile));
  EXPECT_EQ(written.offsets, read.offsets);
  EXPECT_EQ(written.conflicts + read.conflicts, 0);
}

} // namespace

TEST(TileLayout, PowersOfTwoHaveNoConflicts) {
  for (unsigned seed = 0; seed != 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    int64_t bytes = 1 << (seed % 4);
    SmallVector<int64_t> tile(2 + (random() % 3), 2);
    while (llvm::product_of(tile) < 1024)
      tile[random() % tile.size()] *= 2;
    auto makeTraversal = [&] {
      SmallVector<unsigned> order = {0, 1, 2, 3};
      order.resize(tile.size());
      llvm::shuffle(order.begin(), order.end(), random);
      return Traversal(tile, order,
                       std::min({tile[order[0]], 16 / bytes, int64_t(1) << (random() % 5)}));
    };
    Traversal writer = makeTraversal();
    expectNoConflicts(tile, writer, makeTraversal(), bytes);
  }
}

TEST(TileLayout, PaddingSpreadsShortRows) {
  SmallVector<int64_t> tile = {32, 32, 3};
  expectNoConflicts(tile, Traversal(tile, {2, 1, 0}, 1), Traversal(tile, {2, 0, 1}, 1), 4);
}

TEST(TileLayout, DerivesTheSwizzleOfATranspose) {
  LaneBasis row = {1, 2, 4, 8, 16}, column = {32, 64, 128, 256, 512};
  EXPECT_TRUE(isConflictFree(row, 4, std::nullopt));
  EXPECT_FALSE(isConflictFree(column, 4, std::nullopt));
  EXPECT_EQ(deriveSwizzle({row, column}, 4, 1, 1024), Swizzle::xorShuffle(32, 1));
  EXPECT_EQ(deriveSwizzle({row}, 4, 1, 1024), std::nullopt);
  // Chunks of four leave a column eight places.
  EXPECT_EQ(deriveSwizzle({row, column}, 4, 4, 1024), std::nullopt);
}
