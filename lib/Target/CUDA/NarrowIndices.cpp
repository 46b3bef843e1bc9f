/// Index arithmetic in 32 bits wherever its range allows, since a GPU takes several instructions
/// for an op on 64, and dozens for a division.
///
/// Ranges start at constants, the sizes of launches, the bounds of loops and the launcher's checks.
#include "Pipeline.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/MapToGPU.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/MathExtras.h"

namespace opsmith::cuda {
namespace {

/// Both ends belong to it.
struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool fits32Bits() const { return low > INT32_MIN && high <= INT32_MAX; }
};

/// The range of an op that is monotonic in each operand. `apply` says whether it overflowed.
Range spanCorners(Operation *op, Range lhs, Range rhs,
                  function_ref<bool(int64_t, int64_t, int64_t &)> apply) {
  Range result{INT64_MAX, INT64_MIN};
  for (int64_t x : {lhs.low, lhs.high})
    for (int64_t y : {rhs.low, rhs.high}) {
      int64_t corner = 0;
      if (apply(x, y, corner)) {
        auto flags = op->getAttr("overflowFlags").as<arith::IntegerOverflowFlagsAttr>();
        if (!flags || flags.getValue() != arith::IntegerOverflowFlags::nsw)
          return {};
        corner = (op->is<arith::MulIOp>() ? (x < 0) != (y < 0) : x < 0) ? INT64_MIN : INT64_MAX;
      }
      result = {std::min(result.low, corner), std::max(result.high, corner)};
    }
  return result;
}

Range inferRange(Operation *op, Range lhs, Range rhs) {
  if (op->is<arith::AddIOp>())
    return spanCorners(op, lhs, rhs, llvm::AddOverflow<int64_t>);
  if (op->is<arith::SubIOp>())
    return spanCorners(op, lhs, rhs, llvm::SubOverflow<int64_t>);
  if (op->is<arith::MulIOp>())
    return spanCorners(op, lhs, rhs, llvm::MulOverflow<int64_t>);
  if (op->is<arith::MinSIOp>())
    return {std::min(lhs.low, rhs.low), std::min(lhs.high, rhs.high)};
  if (op->is<arith::MaxSIOp>())
    return {std::max(lhs.low, rhs.low), std::max(lhs.high, rhs.high)};
  if (rhs.low < 0)
    return {};
  if (op->is<arith::AndIOp>())
    return {0, lhs.low < 0 ? rhs.high : std::min(lhs.high, rhs.high)};
  if (op->is<arith::ShRSIOp>() && rhs.low == rhs.high && rhs.low < 32)
    return {lhs.low >> rhs.low, lhs.high >> rhs.low};
  if (lhs.low < 0)
    return {};
  if (op->is<arith::XOrIOp, arith::OrIOp>())
    return {0, int64_t(llvm::NextPowerOf2(lhs.high | rhs.high) - 1)};
  // A divisor of 0 has no defined result.
  if (op->is<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp>())
    return {0, lhs.high / std::max<int64_t>(rhs.low, 1)};
  if (op->is<arith::CeilDivSIOp>())
    return {0, ceilDiv(lhs.high, std::max<int64_t>(rhs.low, 1))};
  if (op->is<arith::RemSIOp, arith::RemUIOp>())
    return {0, std::clamp<int64_t>(rhs.high - 1, 0, lhs.high)};
  return {};
}

class Narrower {
public:
  /// A kernel has one of its own, which knows what that of the `host` does.
  explicit Narrower(Context &context, const Narrower *host = nullptr)
      : b(context), i32(IntegerType::get(context, 32)), index(IndexType::get(context)), host(host) {
  }

  void run(Operation *root) {
    noteRanges(root);
    visitRegions(root);
    root->walk([&](Operation *op) {
      if (op->getRegions().empty())
        b.eraseIfDead(op);
      return op != root && op->is<gpu::LaunchOp>() ? WalkResult::SkipRegions : WalkResult::Advance;
    });
  }

private:
  void visitRegions(Operation *parent) {
    for (Region &region : parent->getRegions())
      for (Block *block : region)
        for (Operation *op : *block)
          visit(op);
  }

  void visit(Operation *op) {
    if (op->is<gpu::LaunchOp>())
      return Narrower(op->getContext(), this).run(op);
    if (dropNeedlessSelect(op) || dropNeedlessCheck(op))
      return;
    if (op->getNumOperands() == 2 && op->getNumResults() == 1 && op->getRegions().empty() &&
        op->getOperand(0).getType().isIndex() && op->getOperand(1).getType().isIndex())
      return visitBinary(op);
    noteRanges(op);
    visitRegions(op);
  }

  Range getRange(Value value) const {
    if (std::optional<int64_t> constant = getConstantInt(value))
      return {*constant, *constant};
    auto found = ranges.find(value);
    return found != ranges.end() ? found->second : host ? host->getRange(value) : Range();
  }

  bool isNeverTrue(Value condition) const {
    return neverTrue.contains(condition) || (host && host->isNeverTrue(condition));
  }

  void noteRanges(Operation *op) {
    if (auto launch = op->as<gpu::LaunchOp>()) {
      Block *body = launch.getBody().front();
      for (unsigned id = 0; id != 6; ++id) {
        int64_t most = std::clamp<int64_t>(
            getRange(op->getOperand(launch.getGridSizeXUse().getIndex() + id)).high, 1,
            (id < 3 ? kMaxGridSize : kMaxBlockSize)[id % 3]);
        ranges[body->getArgument(id)] = {0, most - 1};
        ranges[body->getArgument(6 + id)] = {1, most};
      }
    } else if (auto loop = op->as<scf::ForOp>(); loop && !loop.getUnsignedCmp()) {
      int64_t first = getRange(loop.getLowerBound()).low, end = getRange(loop.getUpperBound()).high;
      if (loop.getInductionVar().getType().isIndex() && first < end)
        ranges[loop.getInductionVar()] = {first, end - 1};
    } else if (op->is<gpu::ThreadIdOp, gpu::BlockDimOp>()) {
      ranges[op->getResult()] = {0, kMaxBlockThreads};
    } else if (op->is<cf::AssertOp>() && op->getParentOp()->is<func::FuncOp>()) {
      auto check = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
      if (check && check.getPredicate() == arith::CmpIPredicate::sge &&
          getConstantInt(check->getOperand(1)) == 0 && !ranges.contains(check->getOperand(0)))
        ranges[check->getOperand(0)] = {0, INT64_MAX};
    }
  }

  /// Such as the one that turns a remainder into a modulus, if the dividend is not negative.
  bool dropNeedlessSelect(Operation *op) {
    auto select = op->as<arith::SelectOp>();
    if (!select || !isNeverTrue(select.getCondition()))
      return false;
    b.replaceOp(op, select.getFalseValue());
    return true;
  }

  /// The sizes of two memrefs may have turned out to be one value.
  bool dropNeedlessCheck(Operation *op) {
    if (!op->is<cf::AssertOp>())
      return false;
    auto check = op->getOperand(0).getDefiningOp<arith::CmpIOp>();
    if (check && check.getPredicate() == arith::CmpIPredicate::eq &&
        check->getOperand(0) == check->getOperand(1))
      b.eraseOp(op);
    return op->isErased();
  }

  /// Rounding down needs no correction where nothing is negative, and no division by a power of 2.
  /// An unsigned remainder needs no test for a divisor of -1.
  Operation *simplifyDivision(Operation *op) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    bool isUnsigned = getRange(lhs).low >= 0 && getRange(rhs).low >= 0;
    int64_t divisor = getConstantInt(rhs).value_or(0);
    bool isShift = divisor > 0 && llvm::isPowerOf2_64(divisor);
    Operation *simpler = nullptr;
    b.startAt(op);
    if (isShift && (op->is<arith::FloorDivSIOp>() || (isUnsigned && op->is<arith::DivSIOp>())) &&
        divisor <= INT32_MAX)
      simpler = arith::ShRSIOp::create(b, lhs, makeIndexConstant(b, llvm::Log2_64(divisor)));
    else if (isShift && isUnsigned && op->is<arith::RemSIOp>())
      simpler = arith::AndIOp::create(b, lhs, makeIndexConstant(b, divisor - 1));
    else if (isUnsigned && divisor == 0 && op->is<arith::RemSIOp>())
      simpler = arith::RemUIOp::create(b, lhs, rhs);
    else if (isUnsigned && divisor == 0 && op->is<arith::DivSIOp, arith::FloorDivSIOp>())
      simpler = arith::DivUIOp::create(b, lhs, rhs);
    else if (isUnsigned && op->is<arith::FloorDivSIOp>())
      simpler = arith::DivSIOp::create(b, lhs, rhs);
    if (!simpler)
      return op;
    b.replaceOp(op, simpler);
    return simpler;
  }

  Value getNarrow(Value value) {
    if (std::optional<int64_t> constant = getConstantInt(value))
      return arith::ConstantOp::create(b, IntegerAttr::get(i32, *constant)).getResult();
    if (auto widened = value.getDefiningOp<arith::IndexCastOp>())
      if (widened->getOperand(0).getType() == i32)
        return widened->getOperand(0);
    // Once for each kernel, where the value first exists in it.
    Builder at = b;
    Operation *launch = b.getInsertionPoint()->getParentOfType<gpu::LaunchOp>();
    if (!launch->definesInside(value))
      at.setInsertionPointToStart(launch->getRegion().front());
    else if (value.isBlockArgument())
      at.setInsertionPointToStart(value.getBlock());
    else
      at.setInsertionPointAfter(value.getDefiningOp());
    Value &narrow = casts[value];
    return narrow = narrow ? narrow : arith::IndexCastOp::create(at, i32, value)->getResult();
  }

  void visitBinary(Operation *op) {
    op = simplifyDivision(op);
    Range lhs = getRange(op->getOperand(0)), rhs = getRange(op->getOperand(1));
    Range range = op->is<arith::CmpIOp>() ? Range{0, 1} : inferRange(op, lhs, rhs);
    Value result = op->getResult();
    if (auto compare = op->as<arith::CmpIOp>();
        compare && compare.getPredicate() == arith::CmpIPredicate::slt && lhs.low >= rhs.high)
      neverTrue.insert(result);
    if (host && lhs.fits32Bits() && rhs.fits32Bits() && range.fits32Bits()) {
      b.startAt(op);
      for (Use &operand : op->getUses())
        operand.set(getNarrow(operand.get()));
      if (op->is<arith::CmpIOp>())
        return;
      if (op->is<arith::AddIOp, arith::SubIOp, arith::MulIOp>())
        op->setAttr("overflowFlags", arith::IntegerOverflowFlagsAttr::get(
                                         b.getContext(), arith::IntegerOverflowFlags::nsw));
      result.setType(i32);
      b.setInsertionPointAfter(op);
      Operation *widened = arith::IndexCastOp::create(b, index, result);
      result.replaceAllUsesWith(widened->getResult());
      widened->setOperand(0, std::exchange(result, widened->getResult()));
    }
    ranges[result] = range;
  }

  Rewriter b;
  Type i32;
  Type index;
  const Narrower *host;
  llvm::DenseMap<Value, Range> ranges;
  llvm::DenseSet<Value> neverTrue;
  llvm::DenseMap<Value, Value> casts;
};

} // namespace

void narrowIndices(func::FuncOp function) { Narrower(function->getContext()).run(function); }

} // namespace opsmith::cuda
