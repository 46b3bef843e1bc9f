/// What promotion promises to C++ callers, beyond what a schedule shows.
#include "opsmith/Transforms/Promote.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/All.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"

#include <gtest/gtest.h>

using namespace opsmith;

namespace {

class PromoteTest : public testing::Test {
protected:
  Context context{getShippedDialects()};
  Rewriter rewriter{context};
  Operation *module = parseModule(context, R"(
    func.func @f(%a: memref<3x4xf32>, %x: memref<4xf32>, %y: memref<3xf32>) {
      linalg.matvec ins(%a, %x : memref<3x4xf32>, memref<4xf32>) outs(%y : memref<3xf32>)
      return
    })",
                                  "test.mlir");
  Block *body = module->getRegion().front()->front()->getRegion().front();
};

TEST_F(PromoteTest, CallbacksReplaceTheOpsThatAllocateAndCopy) {
  PromoteOptions options{.operands = {2}};
  SmallVector<Value> freed;
  options.allocate = [](Builder &b, MemRefType type, ValueRange sizes) {
    return memref::AllocaOp::create(b, type, sizes).getMemref();
  };
  options.deallocate = [&](Builder &, Value buffer) { freed.push_back(buffer); };
  options.copy = [](Builder &b, Value from, Value to) { linalg::CopyOp::create(b, from, to); };
  OrRefusal<Promoted> promoted = promote(rewriter, body->front(), options);
  ASSERT_TRUE(promoted);

  std::string names;
  for (Operation *op : *body)
    names += op->getName().str() + " ";
  EXPECT_EQ(names, "memref.alloca linalg.copy linalg.matvec linalg.copy func.return ");
  EXPECT_TRUE(freed == SmallVector<Value>{promoted->op->getOperand(2)});
}

TEST_F(PromoteTest, RefusingALaterOperandLeavesEarlierOnesUnchanged) {
  std::string before = toString(module);
  EXPECT_FALSE(promote(rewriter, body->front(), {.permutation = Permutation::get({1, 0})}));
  EXPECT_EQ(toString(module), before);
}

} // namespace
