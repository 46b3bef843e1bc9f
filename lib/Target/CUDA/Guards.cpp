/// Protection from what is undefined in C++ but defined, or an error, in the interpreter.
#include "OpUtilities.h"
#include "Pipeline.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith::cuda {

using arith::CmpIPredicate;

static bool mayOverflow(scf::ForOp loop) {
  if (loop.getStep().getType().getBitWidth() != 64 || getConstantInt(loop.getStep()) == 1)
    return false;
  std::optional<int64_t> end = getUpperBound(loop.getUpperBound()),
                         step = getUpperBound(loop.getStep());
  return loop.getUnsignedCmp() || !end || !step || !llvm::checkedAdd(*end, *step);
}

void markOverflowingLoops(Operation *module) {
  module->walkPostOrder([](Operation *op) {
    if (auto loop = op->as<scf::ForOp>(); loop && mayOverflow(loop))
      op->setAttr(kMayOverflowAttr, UnitAttr::get(op->getContext()));
  });
}

static bool isSignedQuotient(Operation *op) {
  return op->is<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp>();
}

bool mayTrap(Operation *op) {
  if (!isSignedQuotient(op) &&
      !op->is<arith::DivUIOp, arith::CeilDivUIOp, arith::RemSIOp, arith::RemUIOp>())
    return false;
  int64_t divisor = getConstantInt(op->getOperand(1)).value_or(0);
  return divisor == 0 || (divisor == -1 && isSignedQuotient(op));
}

static Value compareWithConstant(Builder &b, CmpIPredicate predicate, Value value,
                                 int64_t constant) {
  return buildComparison(b, predicate, value, IntegerAttr::get(value.getType(), constant));
}

static void guardDivision(Operation *op) {
  Builder b = Builder::before(op);
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  cf::AssertOp::create(b, compareWithConstant(b, CmpIPredicate::ne, divisor, 0), "a divisor is 0");
  if (!isSignedQuotient(op))
    return;
  Value isAboveMin = compareWithConstant(b, CmpIPredicate::ne, dividend,
                                         llvm::minIntN(dividend.getType().getBitWidth()));
  Value fits =
      arith::OrIOp::create(b, isAboveMin, compareWithConstant(b, CmpIPredicate::ne, divisor, -1))
          .getResult();
  cf::AssertOp::create(b, fits, "a quotient overflows");
}

static void guardStep(scf::ForOp loop) {
  Builder b = Builder::before(loop);
  CmpIPredicate predicate = loop.getUnsignedCmp() ? CmpIPredicate::ne : CmpIPredicate::sgt;
  cf::AssertOp::create(b, compareWithConstant(b, predicate, loop.getStep(), 0),
                       "a step is not positive");
}

void guardHostOps(func::FuncOp function) {
  function->walk([](Operation *op) {
    if (mayTrap(op))
      guardDivision(op);
    else if (auto loop = op->as<scf::ForOp>();
             loop && getConstantInt(loop.getStep()).value_or(0) <= 0)
      guardStep(loop);
    return op->is<gpu::LaunchOp>() ? WalkResult::SkipRegions : WalkResult::Advance;
  });
}

} // namespace opsmith::cuda
