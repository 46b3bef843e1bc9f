#include "opsmith/Transforms/Residue.h"

#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Rewrite/MixedList.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/SaveAndRestore.h"

#include <numeric>

namespace opsmith {
namespace {

/// Deeper chains of ops count as unknown, which keeps the recursion off the end of the stack.
constexpr unsigned kMaxDepth = 64;

/// A number that overflowed is `kDynamic`, and leaves nothing known.
Residue make(int64_t modulus, int64_t remainder) {
  if (isDynamic(modulus) || isDynamic(remainder))
    return {};
  return {std::abs(modulus), modulus == 0 ? remainder : floorMod(remainder, std::abs(modulus))};
}

int64_t gcd(int64_t lhs, int64_t rhs) {
  return isDynamic(lhs) || isDynamic(rhs) ? kDynamic : std::gcd(lhs, rhs);
}

int64_t getDivisor(Residue index) { return gcd(index.modulus, index.remainder); }

Residue add(Residue lhs, Residue rhs) {
  return make(gcd(lhs.modulus, rhs.modulus), addSizes(lhs.remainder, rhs.remainder));
}

Residue multiply(Residue lhs, Residue rhs) {
  return make(
      gcd(multiplySizes(lhs.modulus, getDivisor(rhs)), multiplySizes(rhs.modulus, lhs.remainder)),
      multiplySizes(lhs.remainder, rhs.remainder));
}

Residue either(Residue lhs, Residue rhs) {
  return make(gcd(gcd(lhs.modulus, rhs.modulus), addSizes(lhs.remainder, -rhs.remainder)),
              lhs.remainder);
}

/// `lhs` plus any multiple of `rhs`.
Residue addMultiple(Residue lhs, Residue rhs) { return add(lhs, make(getDivisor(rhs), 0)); }

Residue floorDivide(Residue lhs, Residue rhs) {
  if (rhs.modulus != 0 || rhs.remainder <= 0 || lhs.modulus % rhs.remainder != 0)
    return {};
  return make(lhs.modulus / rhs.remainder, floorDiv(lhs.remainder, rhs.remainder));
}

/// The lowest set bit, or a high one for 0.
int64_t getLowBit(int64_t number) { return number == 0 ? int64_t{1} << 62 : number & -number; }

class Analysis {
public:
  Residue get(FoldResult index) {
    if (std::optional<int64_t> number = getConstantInt(index))
      return make(0, *number);
    Value value = index.getValue();
    if (auto found = known.find(value); found != known.end())
      return found->second;
    if (depth == kMaxDepth)
      return {};
    llvm::SaveAndRestore deeper(depth, depth + 1);
    Residue residue =
        value.isBlockArgument() ? getArgument(value) : getResult(value.getDefiningOp());
    return known[value] = residue;
  }

private:
  Residue getArgument(Value value) {
    Operation *owner = value.getBlock()->getParentOp();
    if (auto loop = scf::ForOp::from(owner); loop && value == loop.getInductionVar())
      return addMultiple(get(loop.getLowerBound()), get(loop.getStep()));
    auto forall = scf::ForallOp::from(owner);
    if (!forall)
      return {};
    auto pick = [&](ArrayRef<int64_t> statics, ValueRange values) {
      return get(joinMixed(owner->getContext(), statics, values)[value.getIndex()]);
    };
    return addMultiple(pick(forall.getStaticLowerBound(), forall.getDynamicLowerBound()),
                       pick(forall.getStaticStep(), forall.getDynamicStep()));
  }

  Residue getExpr(AffineExpr expr, AffineMap map, ValueRange operands) {
    if (std::optional<int64_t> number = expr.asConstant())
      return make(0, *number);
    if (!expr.isBinary())
      return get(operands[expr.getNumber() + (expr.asDim() ? 0 : map.getNumDims())]);
    Residue lhs = getExpr(expr.getLhs(), map, operands),
            rhs = getExpr(expr.getRhs(), map, operands);
    switch (expr.getAffineKind()) {
    case AffineKind::Add:
      return add(lhs, rhs);
    case AffineKind::Mul:
      return multiply(lhs, rhs);
    case AffineKind::Mod:
      return addMultiple(lhs, rhs);
    case AffineKind::FloorDiv:
      return floorDivide(lhs, rhs);
    default:
      return floorDivide(add(lhs, add(rhs, {0, -1})), rhs);
    }
  }

  /// The low bits that are known of both operands decide those of the result.
  Residue getBitwise(Operation *op) {
    Residue lhs = get(op->getOperand(0)), rhs = get(op->getOperand(1));
    int64_t bound = std::min(getLowBit(lhs.modulus), getLowBit(rhs.modulus));
    if (op->is<arith::XOrIOp>())
      return make(bound, lhs.remainder ^ rhs.remainder);
    if (op->is<arith::OrIOp>())
      return make(bound, lhs.remainder | rhs.remainder);
    int64_t zeros = std::max(getLowBit(getDivisor(lhs)), getLowBit(getDivisor(rhs)));
    return zeros > bound ? make(zeros, 0) : make(bound, lhs.remainder & rhs.remainder);
  }

  Residue getResult(Operation *op) {
    auto operand = [&](unsigned position) { return get(op->getOperand(position)); };
    if (op->is<affine::ApplyOp, affine::MinOp, affine::MaxOp>()) {
      auto map = op->getAttr("map").as<AffineMap>();
      Residue residue = getExpr(map.getResults().front(), map, op->getOperands());
      for (AffineExpr expr : map.getResults().drop_front())
        residue = either(residue, getExpr(expr, map, op->getOperands()));
      return residue;
    }
    if (op->is<arith::AddIOp>())
      return add(operand(0), operand(1));
    if (op->is<arith::SubIOp>())
      return add(operand(0), multiply(operand(1), {0, -1}));
    if (op->is<arith::MulIOp>())
      return multiply(operand(0), operand(1));
    if (op->is<arith::RemSIOp>())
      return addMultiple(operand(0), operand(1));
    if (op->is<arith::FloorDivSIOp>())
      return floorDivide(operand(0), operand(1));
    if (op->is<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp>())
      return either(operand(0), operand(1));
    if (op->is<arith::SelectOp>())
      return either(operand(1), operand(2));
    if (op->is<arith::AndIOp, arith::OrIOp, arith::XOrIOp>())
      return getBitwise(op);
    if (op->is<arith::ShLIOp>())
      if (int64_t bits = getConstantInt(op->getOperand(1)).value_or(-1); bits >= 0 && bits < 63)
        return multiply(operand(0), {0, int64_t{1} << bits});
    return {};
  }

  llvm::SmallDenseMap<Value, Residue, 16> known;
  unsigned depth = 0;
};

} // namespace

Residue getResidue(FoldResult index) { return Analysis().get(index); }

} // namespace opsmith
