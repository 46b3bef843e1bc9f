// What a `Reference` lets pass, and what it does not.
#include "opsmith/Dialect/All.h"
#include "opsmith/Driver/Input.h"
#include "opsmith/Exec/Reference.h"
#include "opsmith/IR/Context.h"

#include <gtest/gtest.h>

using namespace opsmith;
using namespace opsmith::exec;

namespace {

constexpr int64_t kRows = 50, kLength = 4096;

/// Gives the dot products of the rows of `a` with `b`, their positive parts, and a copy of `b`.
constexpr StringLiteral kSource = R"(
  func.func @main(%a: tensor<50x4096xf32>, %b: tensor<4096xf32>)
      -> (tensor<50xf32>, tensor<50xf32>, tensor<4096xf32>) {
    %zeros = arith.constant dense<0.0> : tensor<50xf32>
    %sums = linalg.matvec ins(%a, %b : tensor<50x4096xf32>, tensor<4096xf32>)
        outs(%zeros : tensor<50xf32>) -> tensor<50xf32>
    %parts = arith.maximumf %sums, %zeros : tensor<50xf32>
    return %sums, %parts, %b : tensor<50xf32>, tensor<50xf32>, tensor<4096xf32>
  })";

float get(const Array &array, ArrayRef<int64_t> index) {
  return static_cast<float>(array.element.toDouble(array.load(index).bits));
}
void set(const Array &array, int64_t index, float value) {
  array.store(index, {array.element.fromDouble(value)});
}

struct Check : testing::Test {
  void SetUp() override {
    Operation *module = loadModuleFromText(context, kSource, "source");
    ASSERT_TRUE(module);
    Operation *function = module->getRegion().front()->front();
    for (Value argument : function->getRegion().front()->getArguments())
      inputs.push_back(*makeRandom(argument.getType(), inputs.size(), UINT64_MAX));
    reference = Reference::create(func::FuncOp(function), inputs, {});
    ASSERT_TRUE(reference);
    for (const Output &output : reference->getOutputs())
      expected.push_back(output.array);
  }

  std::optional<std::string> findDifference(int result, const Array &actual) {
    return reference->compare({"result" + std::to_string(result), actual})
        .transform([](const Mismatch &mismatch) { return mismatch.description; });
  }

  /// The sums, backwards and with fused multiplications, from term `first` on.
  Array sumBackwards(int64_t first, float floor = -INFINITY) const {
    Array sums = *Array::create(inputs[0].element, kRows);
    for (int64_t row = 0; row != kRows; ++row) {
      float sum = 0;
      for (int64_t i = kLength - 1; i >= first; --i)
        sum = std::fma(get(inputs[0], {row, i}), get(inputs[1], i), sum);
      set(sums, row, std::max(sum, floor));
    }
    return sums;
  }

  Context context{getShippedDialects()};
  std::vector<Array> inputs, expected;
  std::optional<Reference> reference;
};

TEST_F(Check, AllowsAnotherOrderOfASum) {
  Array sums = sumBackwards(0);
  ASSERT_NE(sums.buffer->getBytes(), expected[0].buffer->getBytes());
  EXPECT_EQ(findDifference(0, sums), std::nullopt);
  EXPECT_EQ(findDifference(1, sumBackwards(0, 0)), std::nullopt);
}

TEST_F(Check, CatchesOneLostTermOfThousands) {
  EXPECT_NE(findDifference(0, sumBackwards(1)), std::nullopt);
  EXPECT_NE(findDifference(1, sumBackwards(1, 0)), std::nullopt);
}

TEST_F(Check, CatchesANaN) {
  Array sums = sumBackwards(0);
  set(sums, 7, NAN);
  EXPECT_TRUE(findDifference(0, sums).value().starts_with("element [7] is nan, not "));
}

TEST_F(Check, HoldsMovedDataToItsBits) {
  Array copy = *expected[2].clone();
  EXPECT_EQ(findDifference(2, copy), std::nullopt);
  set(copy, 9, std::nextafter(get(copy, 9), 2.0F));
  EXPECT_TRUE(findDifference(2, copy).value().ends_with("(1 of 4096 differ)"));
}

TEST(FindDifference, ComparesShapesAndBits) {
  ElementType f32 = ElementType::getFloat(ElementType::F32);
  Array zeros = *Array::create(f32, 3), changed = *zeros.clone();
  Array uninitialized = *Array::create(f32, 3, Buffer::Contents::Uninitialized);
  EXPECT_EQ(findDifference(zeros, changed), std::nullopt);
  set(changed, 1, -0.0F);
  EXPECT_EQ(findDifference(zeros, changed), "element [1] is -0, not 0 (1 of 3 differ)");
  EXPECT_EQ(findDifference(uninitialized, changed), std::nullopt);
  EXPECT_EQ(findDifference(zeros, uninitialized),
            "element [0] is uninitialized, not 0 (3 of 3 differ)");
  EXPECT_EQ(findDifference(zeros, *Array::create(f32, 2)), "the shape is [2], not [3]");
}

} // namespace
