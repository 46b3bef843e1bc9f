/// What bufferization promises to C++ callers, beyond what opsmith-opt shows.
#include "opsmith/Transforms/Bufferize.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/All.h"

#include <gtest/gtest.h>

using namespace opsmith;

namespace {

class BufferizeTest : public testing::Test {
protected:
  Operation *parse(StringRef text) { return parseModule(context, text, "test.mlir"); }

  Context context{getShippedDialects()};
  Rewriter rewriter{context};
};

TEST_F(BufferizeTest, RefusalLeavesTheModuleUnchanged) {
  Operation *module = parse(R"(
    func.func private @unknown() -> tensor<?xf32>
    func.func @same(%a: tensor<?xf32>) -> tensor<?xf32> {
      %n = arith.negf %a : tensor<?xf32>
      return %n : tensor<?xf32>
    }
    func.func @caller(%a: tensor<?xf32>) {
      %fine = call @same(%a) : (tensor<?xf32>) -> tensor<?xf32>
      %refused = call @unknown() : () -> tensor<?xf32>
      return
    })");
  ASSERT_TRUE(module);
  std::string before = toString(module);
  std::optional<Refusal> refusal = bufferize(rewriter, module);
  ASSERT_TRUE(refusal);
  EXPECT_EQ(context.getPosition(refusal->op->getLocation()).line, 9U);
  EXPECT_EQ(toString(module), before);
  EXPECT_TRUE(module->getRegion().front()->back()->getRegion().front()->getArgument(0).hasOneUse());
}

TEST_F(BufferizeTest, WorkgroupLimitCountsExistingBuffers) {
  auto usesWorkspace = [&](int64_t limit) {
    Operation *module = parse(R"(
      func.func @f(%a: tensor<8xf32>) {
        scf.forall (%i) in (3) {
          %m = memref.alloc() : memref<8xf32, #gpu.address_space<workgroup>>
          %n = arith.negf %a : tensor<8xf32>
        } {mapping = [#gpu.block<x>]}
        return
      })");
    EXPECT_FALSE(bufferize(rewriter, module, {.workgroupBytes = limit}));
    return StringRef(toString(module)).contains("memref<3x8xf32>");
  };
  EXPECT_FALSE(usesWorkspace(64));
  EXPECT_TRUE(usesWorkspace(63));
}

} // namespace
