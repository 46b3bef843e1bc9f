/// The algebra of swizzles, over every small choice of their numbers.
#include "opsmith/Support/Swizzle.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

using namespace opsmith;

namespace {

std::vector<Swizzle> getSmallSwizzles() {
  std::vector<Swizzle> swizzles;
  for (int64_t row = 1; row <= 16; ++row)
    for (int64_t access = 1; access <= row; ++access) {
      swizzles.push_back(Swizzle::rotateRows(row, access));
      for (int64_t stride = 1; stride <= 32; ++stride)
        for (int64_t perPhase = 1; perPhase <= 3; ++perPhase)
          swizzles.push_back(Swizzle::xorShuffle(row, access, stride, perPhase));
    }
  return swizzles;
}

/// Whether the rows of one period each keep their elements, and chunks stay in one piece.
bool permutesChunks(const Swizzle &swizzle) {
  std::set<int64_t> places;
  for (int64_t offset = 0; offset != swizzle.getPeriod(); ++offset) {
    int64_t place = swizzle.apply(offset), inChunk = offset % swizzle.accessWidth;
    if (!places.insert(place).second || place / swizzle.rowWidth != offset / swizzle.rowWidth ||
        place != swizzle.apply(offset - inChunk) + inChunk)
      return false;
  }
  return true;
}

TEST(SwizzleTest, BijectionsPermuteChunksAndRepeat) {
  int checked = 0;
  for (const Swizzle &swizzle : getSmallSwizzles()) {
    if (!swizzle.isBijection())
      continue;
    ++checked;
    ASSERT_TRUE(permutesChunks(swizzle));
    int64_t period = swizzle.getPeriod();
    for (int64_t offset = 0; offset != period; ++offset)
      ASSERT_EQ(swizzle.apply(offset + period), swizzle.apply(offset) + period);
  }
  EXPECT_GT(checked, 500);
}

TEST(SwizzleTest, ThreeChunksCanRotateButNotShuffle) {
  EXPECT_TRUE(Swizzle::rotateRows(12, 4).isBijectionOn(36));
  EXPECT_FALSE(Swizzle::rotateRows(12, 4).isBijectionOn(30));
  EXPECT_FALSE(Swizzle::xorShuffle(12, 4).isBijection());
  EXPECT_FALSE(permutesChunks(Swizzle::xorShuffle(12, 4)));
}

TEST(SwizzleTest, APhaseMustLastAWholeRow) {
  EXPECT_TRUE(Swizzle::xorShuffle(8, 2, 4, 2).isBijection());
  EXPECT_FALSE(Swizzle::xorShuffle(8, 2, 2).isBijection());
  EXPECT_FALSE(permutesChunks(Swizzle::xorShuffle(8, 2, 2)));
}

TEST(SwizzleTest, WorkedExamples) {
  EXPECT_EQ(Swizzle::xorShuffle(32, 4).apply((3 * 32) + 9), (3 * 32) + 5);
  EXPECT_EQ(Swizzle::xorShuffle(32, 4, 64, 2).getPeriod(), 64 * 2 * 8);
  EXPECT_EQ(Swizzle::rotateRows(12, 4).apply((2 * 12) + 9), (2 * 12) + 5);
}

} // namespace
