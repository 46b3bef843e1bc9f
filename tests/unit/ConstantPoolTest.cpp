/// The greedy driver takes back the constants that its folds made. Nothing that is left may notice.
#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/All.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Simplify.h"

#include "llvm/Support/FormatVariadic.h"

#include <gtest/gtest.h>
#include <random>

using namespace opsmith;

namespace {

/// Arithmetic on constants, of which every hundredth value is stored.
std::string makeChain(StringRef type, unsigned seed) {
  constexpr const char *kOps[] = {"addi", "subi", "xori", "muli", "maxsi"};
  constexpr unsigned kLength = 5000;
  std::minstd_rand random(seed);
  std::string text = llvm::formatv("func.func @f(%out: memref<{0}>) {{\n", type);
  for (unsigned i = 0; i < kLength; ++i) {
    if (i < 8 || random() % 8 == 0)
      text += llvm::formatv("%{0} = arith.constant {1} : {2}\n", i, random() % 100, type);
    else
      text += llvm::formatv("%{0} = arith.{1} %{2}, %{3} : {4}\n", i, kOps[random() % 5], i - 1,
                            i - 1 - (random() % 8), type);
    if (i % 100 == 99)
      text += llvm::formatv("memref.store %{0}, %out[] : memref<{1}>\n", i, type);
  }
  return text + "return }";
}

bool isUnique(Attribute attr) {
  return attr ==
         Attribute::get(attr.getContext(), {attr.getKind(), attr.getInts(), attr.getChildren(),
                                            attr.getBytes(), attr.getInfo()});
}

/// Folds 400 + 56, and hands it to an op with the hooks of `sink`, which holds on to it and lets go
/// of its constant, which then dies with its last user. Returns what the op then holds.
Attribute holdFoldedValue(Context &context, const OpInfo &sink) {
  Operation *module = parseModule(context, R"(func.func @f(%x: i32) -> i32 {
    %a = arith.constant 400 : i32
    %b = arith.constant 56 : i32
    %sum = arith.addi %a, %b : i32
    %unused = arith.addi %sum, %x : i32
    return %sum : i32
  })",
                                  "test.mlir");
  Block *body = module->getRegion().front()->front()->getRegion().front();
  Operation *op =
      Builder::before(body->back()->getPrevious())
          .create(sink, {body->back()->getOperands()}, {body->getArgument(0).getType()}, {});
  body->back()->setOperand(0, op->getResult());
  EXPECT_TRUE(rewriteGreedily(module));
  EXPECT_EQ(body->front(), op);
  return op->getSlot(0);
}

bool takeConstant(Operation *op) {
  Attribute value = getConstant(op->getOperand(0));
  if (value) {
    op->getSlots()[0] = value;
    op->setOperand(0, op->getBlock()->getArgument(0));
  }
  return static_cast<bool>(value);
}

} // namespace

TEST(ConstantPoolTest, ChainsFoldAsTheyDoForAListener) {
  for (StringRef type : {"i8", "i16", "i64", "i128"}) {
    std::string text = makeChain(type, type.size());
    Context context(getShippedDialects());
    Operation *module = parseModule(context, text, "test.mlir");
    ASSERT_TRUE(rewriteGreedily(module));
    module->walkPostOrder([](Operation *op) {
      for (Attribute slot : op->getSlots())
        EXPECT_TRUE(!slot || isUnique(slot));
    });

    Listener listener;
    Operation *watched = parseModule(context, text, "test.mlir");
    ASSERT_TRUE(rewriteGreedily(watched, {.listener = &listener}));
    EXPECT_EQ(toString(module), toString(watched));
  }
}

TEST(ConstantPoolTest, OpsThatAListenerHeardOfStayErased) {
  struct : Listener {
    void notifyErased(Operation *op) override { erased.push_back(op); }
    std::vector<Operation *> erased;
  } listener;
  Context context(getShippedDialects());
  rewriteGreedily(parseModule(context, makeChain("i32", 1), "test.mlir"), {.listener = &listener});
  EXPECT_GT(listener.erased.size(), 5000U);
  EXPECT_TRUE(llvm::all_of(listener.erased, [](Operation *op) { return op->isErased(); }));
}

TEST(ConstantPoolTest, AChainLeavesLittleBehind) {
  Context context(getShippedDialects());
  Operation *module = parseModule(context, R"(func.func @f() -> i32 {
    %0 = arith.constant 1000 : i32
    %1 = arith.addi %0, %0 : i32
    %2 = arith.addi %1, %1 : i32
    %3 = arith.addi %2, %2 : i32
    return %3 : i32
  })",
                                  "test.mlir");
  Block *body = module->getRegion().front()->front()->getRegion().front();
  ASSERT_TRUE(rewriteGreedily(module));
  EXPECT_EQ(toString(body->front()->getSlot(0)), "8000 : i32");
  // The last constant lies where the first folded one did, and so before its own value.
  EXPECT_LT(static_cast<const void *>(body->front()), body->front()->getSlot(0).getStorage());
  uint32_t numAttributes = context.getNumAttributes();
  IntegerAttr::get(IntegerType::get(context, 32), 2000);
  EXPECT_EQ(context.getNumAttributes(), numAttributes + 1);
}

TEST(ConstantPoolTest, AValueThatAFoldTookStaysUnique) {
  Context context(getShippedDialects());
  OpInfo byFold = *context.lookupOp("arith.trunci");
  byFold.fold = [](Operation *op, ArrayRef<Attribute>) {
    return takeConstant(op) ? FoldResult(op->getResult()) : FoldResult();
  };
  Attribute held = holdFoldedValue(context, byFold);
  EXPECT_EQ(toString(held), "456 : i32");
  EXPECT_TRUE(isUnique(held));
}

TEST(ConstantPoolTest, AValueThatAPatternTookStaysUnique) {
  Context context(getShippedDialects());
  OpInfo byPattern = *context.lookupOp("arith.trunci");
  byPattern.fold = nullptr;
  byPattern.canonicalize = [](Operation *op, Rewriter &) { return takeConstant(op); };
  Attribute held = holdFoldedValue(context, byPattern);
  EXPECT_EQ(toString(held), "456 : i32");
  EXPECT_TRUE(isUnique(held));
}

TEST(ConstantPoolTest, OnlyAnAttributeWithOneHolderIsForgotten) {
  Context context;
  Type i32 = IntegerType::get(context, 32);
  auto survives = [&, next = 0](function_ref<void(IntegerAttr)> hold) mutable {
    IntegerAttr attr = IntegerAttr::get(i32, ++next);
    hold(attr);
    context.forget(attr);
    return isUnique(attr);
  };
  EXPECT_FALSE(survives([](IntegerAttr) {}));
  EXPECT_TRUE(survives([&](IntegerAttr attr) { context.keep(attr); }));
  EXPECT_TRUE(survives([&](IntegerAttr attr) { IntegerAttr::get(i32, attr.getInt()); }));
  EXPECT_TRUE(survives([&](IntegerAttr attr) { ArrayAttr::get(context, {attr}); }));
  context.setNumThreads(2);
  EXPECT_TRUE(survives([&](IntegerAttr attr) {
    context.runTasks(2, [&](size_t, unsigned) { return isUnique(attr); });
  }));
}

TEST(ConstantPoolTest, ForgettingLeavesTheOtherAttributesUnique) {
  Context context;
  Type i32 = IntegerType::get(context, 32);
  std::vector<Attribute> held;
  for (int i = 0; i < 50000; ++i) {
    held.push_back(IntegerAttr::get(i32, i));
    if (i % 10 != 0 && i > 20)
      context.forget(std::exchange(held[i - 20], {}));
  }
  llvm::erase(held, Attribute());
  EXPECT_TRUE(llvm::all_of(held, isUnique));
}
