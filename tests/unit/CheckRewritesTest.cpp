/// Real transforms with a bug planted in each, which the rewrite checker has to find and name.
#include "opsmith/Exec/CheckRewrites.h"
#include "opsmith/Asm/Parser.h"
#include "opsmith/Dialect/All.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Math/Math.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Transforms/Bufferize.h"
#include "opsmith/Transforms/Promote.h"
#include "opsmith/Transforms/Schedule.h"

#include <gtest/gtest.h>

using namespace opsmith;

namespace {

// The tiles are cubes, so a wrong permutation still verifies. The hoist is on line 16.
constexpr StringLiteral kHoisting = R"(!op = !transform.any_op
!t = tensor<4x4x4xi32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.batch_matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
transform.sequence failures(suppress) {
^bb0(%root: !op):
  %op = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!op) -> !op
  %tile, %loops:4 = transform.structured.tile_using_for %op tile_sizes [2, 2, 2, 2]
      : (!op) -> (!op, !op, !op, !op, !op)
  %padded, %pads, %copies = transform.structured.pad %tile {nofold_flags = [1, 0, 0]}
      : (!op) -> (!op, !op, !op)
  transform.sequence %pads : !op failures(propagate) {
  ^bb0(%pad: !op):
    %packed = transform.structured.hoist_pad %pad by 4 loops, transpose by [1, 2, 0] : (!op) -> !op
  }
  transform.apply_cse to %root : !op
})";

constexpr StringLiteral kMatvec = R"(
func.func @main(%a: memref<3x4xf32>, %x: memref<4xf32>, %y: memref<3xf32>) {
  linalg.matvec ins(%a, %x : memref<3x4xf32>, memref<4xf32>) outs(%y : memref<3xf32>)
  return
})";

constexpr StringLiteral kInsertion = R"(
func.func @main(%a: tensor<?xi32>, %x: i32) -> (i32, tensor<?xi32>) {
  %c2 = arith.constant 2 : index
  %r = tensor.insert %x into %a[%c2] : tensor<?xi32>
  return %x, %r : i32, tensor<?xi32>
})";

template <typename OpT> OpT findLast(Operation *root) {
  OpT found;
  root->walkPostOrder([&](Operation *op) { found = op->is<OpT>() ? op->as<OpT>() : found; });
  return found;
}

/// What the checker reports of a pass, with the line of each message.
std::string check(StringRef text, const Pass &pass) {
  Context context(getShippedDialects());
  std::string messages;
  bool hasError = false;
  context.setDiagnosticHandler([&](const Diagnostic &diagnostic) {
    messages += std::to_string(context.getPosition(diagnostic.location).line) + ": ";
    messages += diagnostic.message;
    hasError |= diagnostic.severity == Severity::Error;
    for (const Diagnostic &note : diagnostic.notes)
      messages += "; " + note.message;
  });
  Operation *module = parseModule(context, text, "test.mlir");
  Pipeline pipeline;
  pipeline.add(pass);
  pipeline.add(getCorePasses().front());
  bool passed = pipeline.run(module, {.checker = exec::checkRewrites(module).get()});
  EXPECT_NE(passed, hasError);
  return messages;
}

#define EXPECT_STARTS(text, start) EXPECT_EQ((text).substr(0, sizeof(start) - 1), start)

template <bool Inverts> bool schedule(Operation *root, StepHook afterStep) {
  return runSchedule(findSchedule(root), root, [&](Operation *step, ArrayRef<Operation *> scopes) {
    if (!Inverts && step->getName() == "transform.structured.hoist_pad") {
      auto back = findLast<linalg::TransposeOp>(root);
      Builder b = Builder::before(back);
      Operation *wrong = linalg::TransposeOp::create(b, back->getOperand(0), back->getOperand(1),
                                                     SmallVector<int64_t>{1, 2, 0});
      back->getResult().replaceAllUsesWith(wrong->getResult());
    }
    return afterStep(step, scopes);
  });
}

TEST(CheckRewrites, NamesTheStepThatMissesAnInverse) {
  auto unused = [](Operation *) { return false; };
  EXPECT_EQ(check(kHoisting, {"schedule", "", unused, schedule<true>}), "");
  EXPECT_STARTS(check(kHoisting, {"schedule", "", unused, schedule<false>}),
                "16: step 'transform.structured.hoist_pad' changes the outputs of @main: in "
                "result0, element [0, 0, 0] is ");
}

/// Takes `Steps` steps that change @callee, of which the last changes what it gives its caller.
template <int Steps> bool changeCallee(Operation *root, StepHook afterStep) {
  Operation *test = findLast<arith::CmpIOp>(root), *callee = test->getParentOp();
  for (int i = 1; i <= Steps; ++i) {
    Builder b = Builder::before(test);
    Operation *constant = test->getOperand(1).getDefiningOp();
    Operation *other = arith::SubIOp::create(b, constant->getResult(), constant->getResult());
    if (i == Steps)
      test = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, other->getResult(),
                                   other->getResult());
    callee->getRegion().front()->back()->setOperand(0, test->getResult());
    if (!afterStep(callee, callee))
      return false;
  }
  return true;
}

TEST(CheckRewrites, FindsWhatOnlyACallerShows) {
  constexpr StringLiteral kText = R"(
func.func @main() -> i1 {
  %c = arith.constant 123456 : i64
  %r = call @callee(%c) : (i64) -> i1
  return %r : i1
}
func.func @callee(%x: i64) -> i1 {
  %c = arith.constant 123456 : i64
  %r = arith.cmpi eq, %x, %c : i64
  return %r : i1
})";
  auto unused = [](Operation *) { return false; };
  EXPECT_STARTS(check(kText, {"steps", "", unused, changeCallee<32>}),
                "7: step 'func.func' changes the outputs of @main");
  EXPECT_STARTS(check(kText, {"steps", "", unused, changeCallee<33>}),
                "2: pass 'steps' changes the outputs of @main");
}

enum class Copies : uint8_t { Both, OnlyIn, OnlyBack };

template <Copies Made> bool promoteInit(Operation *root) {
  PromoteOptions options{.operands = {2}};
  options.copy = [](Builder &b, Value from, Value to) {
    if (Made != (to.isBlockArgument() ? Copies::OnlyIn : Copies::OnlyBack))
      memref::CopyOp::create(b, from, to);
  };
  Rewriter rewriter(root->getContext());
  return bool(promote(rewriter, findLast<linalg::MatvecOp>(root), options));
}

TEST(CheckRewrites, FindsALostCopyBack) {
  EXPECT_EQ(check(kMatvec, {"stage", "", promoteInit<Copies::Both>}), "");
  EXPECT_STARTS(check(kMatvec, {"stage", "", promoteInit<Copies::OnlyIn>}),
                "2: pass 'stage' changes the outputs of @main: in arg2, element [0] is ");
}

TEST(CheckRewrites, FindsALostCopyIn) {
  EXPECT_EQ(check(kMatvec, {"stage", "", promoteInit<Copies::OnlyBack>}),
            "2: pass 'stage' makes @main fail; 'linalg.matvec' op reads uninitialized element [0] "
            "of an init");
}

TEST(CheckRewrites, DoesNotBlameAPassForWhatTheInterpreterLacks) {
  auto addOpaqueCast = [](Operation *root) {
    Operation *op = findLast<linalg::MatvecOp>(root);
    Builder b = Builder::before(op);
    UnrealizedConversionCastOp::create(b, op->getOperand(1).getType(), op->getOperand(0));
    return true;
  };
  EXPECT_STARTS(check(kMatvec, {"cast", "", addOpaqueCast}),
                "2: rewrites of @main are not checked from pass 'cast' on; ");
}

/// A long f16 sum, and the same product in f32.
constexpr StringLiteral kLongSum = R"(
func.func @main(%a: tensor<16x8192xf16>, %b: tensor<8192x16xf16>) -> tensor<16x16xf16> {
  %zeros = arith.constant dense<0.0> : tensor<16x16xf16>
  %wide_zeros = arith.constant dense<0.0> : tensor<16x16xf32>
  %wide = linalg.matmul ins(%a, %b : tensor<16x8192xf16>, tensor<8192x16xf16>)
      outs(%wide_zeros : tensor<16x16xf32>) -> tensor<16x16xf32>
  %rounded = arith.truncf %wide : tensor<16x16xf32> to tensor<16x16xf16>
  %r = linalg.matmul ins(%a, %b : tensor<16x8192xf16>, tensor<8192x16xf16>)
      outs(%zeros : tensor<16x16xf16>) -> tensor<16x16xf16>
  return %r : tensor<16x16xf16>
})";

TEST(CheckRewrites, AllowsAWiderSumButNotZeros) {
  auto widenSum = [](Operation *root) {
    findLast<linalg::MatmulOp>(root)->getResult().replaceAllUsesWith(
        findLast<arith::TruncFOp>(root)->getResult());
    return true;
  };
  auto dropSum = [](Operation *root) {
    Operation *sum = findLast<linalg::MatmulOp>(root);
    sum->getResult().replaceAllUsesWith(sum->getOperand(2));
    return true;
  };
  EXPECT_EQ(check(kLongSum, {"widen", "", widenSum}), "");
  EXPECT_STARTS(check(kLongSum, {"drop", "", dropSum}),
                "2: pass 'drop' changes the outputs of @main: in result0, element [");
}

TEST(CheckRewrites, FailsOnAChangeThatAnAllNaNOutputCannotShow) {
  constexpr StringLiteral kText = R"(
func.func @main(%x: f32) -> f32 {
  %magnitude = math.absf %x : f32
  %negative = arith.negf %magnitude : f32
  %r = math.log %negative : f32
  return %r : f32
})";
  auto replaceLog = [](Operation *root) {
    Operation *log = findLast<math::LogOp>(root);
    Builder b = Builder::before(log);
    log->getResult().replaceAllUsesWith(math::SqrtOp::create(b, log->getOperand(0))->getResult());
    return true;
  };
  EXPECT_EQ(check(kText, {"nothing", "", [](Operation *) { return true; }}), "");
  EXPECT_EQ(check(kText, {"replace", "", replaceLog}),
            "2: cannot tell whether pass 'replace' keeps result0 of @main: the function gives NaN "
            "or infinity on these inputs");
}

TEST(CheckRewrites, FindsALostFunction) {
  auto eraseMain = [](Operation *root) {
    root->getRegion().front()->front()->erase();
    return true;
  };
  EXPECT_EQ(check(kMatvec, {"erase", "", eraseMain}),
            "2: pass 'erase' removes the public function @main");
}

TEST(CheckRewrites, FindsInvalidIR) {
  auto swapInputs = [](Operation *root) {
    Operation *op = findLast<linalg::MatvecOp>(root);
    op->setOperand(0, op->getOperand(1));
    return true;
  };
  EXPECT_STARTS(check(kMatvec, {"swap", "", swapInputs}), "3: pass 'swap' leaves invalid IR; ");
}

TEST(CheckRewrites, FollowsResultsIntoArgumentsAndHoldsTensorsUnchanged) {
  EXPECT_EQ(check(kInsertion, {"bufferize", "", runBufferize}), "");
  auto alsoInPlace = [](Operation *root) {
    runBufferize(root);
    auto store = findLast<memref::StoreOp>(root);
    Builder b = Builder::before(store);
    memref::StoreOp::create(b, store->getOperand(0), store->getBlock()->getArgument(0),
                            store.getIndices());
    return true;
  };
  EXPECT_STARTS(check(kInsertion, {"bufferize", "", alsoInPlace}),
                "2: pass 'bufferize' changes the outputs of @main: in arg0, element [2] is ");
}

} // namespace
