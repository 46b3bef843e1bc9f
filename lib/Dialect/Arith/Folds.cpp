/// Constant folding on scalars, where one constant operand is enough too. The driver has moved the
/// constant of a commutative op to the right. What would be undefined, such as a division by zero,
/// is left as it is.
#include "opsmith/Asm/Limits.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/IR/Effects.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

namespace opsmith::arith {

using Constants = ArrayRef<Attribute>;
using Int = const APInt &;
using MaybeInt = std::optional<APInt>;

static bool isZero(Attribute attr) {
  return attr.is<IntegerAttr>() && attr.as<IntegerAttr>().getValue().isZero();
}
static bool isOne(Attribute attr) {
  return attr.is<IntegerAttr>() && attr.as<IntegerAttr>().getValue().isOne();
}
static bool isAllOnes(Attribute attr) {
  return attr.is<IntegerAttr>() && attr.as<IntegerAttr>().getValue().isAllOnes();
}

/// Null for a vector or tensor.
static FoldResult getZero(Operation *op) {
  Type type = op->getResult().getType();
  return type.is<ShapedType>() ? Attribute() : IntegerAttr::get(type, 0);
}

static FoldResult foldInts(Constants operands, function_ref<MaybeInt(Int, Int)> compute) {
  auto lhs = operands[0].as<IntegerAttr>();
  auto rhs = operands[1].as<IntegerAttr>();
  MaybeInt result = lhs && rhs ? compute(lhs.getValue(), rhs.getValue()) : std::nullopt;
  return result ? IntegerAttr::get(lhs.getType(), *result) : Attribute();
}

// Sums and products.

FoldResult AddIOp::fold(Constants operands) {
  // x + 0  =>  x
  if (isZero(operands[1]))
    return getLhs();
  return foldInts(operands, [](Int a, Int b) { return a + b; });
}

FoldResult SubIOp::fold(Constants operands) {
  // x - 0  =>  x
  if (isZero(operands[1]))
    return getLhs();
  return foldInts(operands, [](Int a, Int b) { return a - b; });
}

FoldResult MulIOp::fold(Constants operands) {
  // x * 0  =>  0;  x * 1  =>  x
  if (isZero(operands[1]))
    return getRhs();
  if (isOne(operands[1]))
    return getLhs();
  return foldInts(operands, [](Int a, Int b) { return a * b; });
}

// Division.

static FoldResult foldQuotient(Operation *op, Constants operands, bool isSigned,
                               APInt::Rounding rounding) {
  // x / 1  =>  x
  if (isOne(operands[1]))
    return op->getOperand(0);
  return foldInts(operands, [&](Int a, Int b) -> MaybeInt {
    if (b.isZero() || (isSigned && a.isMinSignedValue() && b.isAllOnes()))
      return std::nullopt;
    return isSigned ? llvm::APIntOps::RoundingSDiv(a, b, rounding)
                    : llvm::APIntOps::RoundingUDiv(a, b, rounding);
  });
}

FoldResult DivSIOp::fold(Constants operands) {
  return foldQuotient(op, operands, true, APInt::Rounding::TOWARD_ZERO);
}
FoldResult DivUIOp::fold(Constants operands) {
  return foldQuotient(op, operands, false, APInt::Rounding::DOWN);
}
FoldResult CeilDivSIOp::fold(Constants operands) {
  return foldQuotient(op, operands, true, APInt::Rounding::UP);
}
FoldResult CeilDivUIOp::fold(Constants operands) {
  return foldQuotient(op, operands, false, APInt::Rounding::UP);
}
FoldResult FloorDivSIOp::fold(Constants operands) {
  return foldQuotient(op, operands, true, APInt::Rounding::DOWN);
}

using Method = APInt (APInt::*)(Int) const;

static FoldResult foldRemainder(Operation *op, Constants operands, Method method) {
  // x % 1  =>  0
  if (isOne(operands[1]))
    return getZero(op);
  return foldInts(operands, [&](Int a, Int b) { return b.isZero() ? MaybeInt() : (a.*method)(b); });
}

FoldResult RemSIOp::fold(Constants operands) { return foldRemainder(op, operands, &APInt::srem); }
FoldResult RemUIOp::fold(Constants operands) { return foldRemainder(op, operands, &APInt::urem); }

// Bits.

FoldResult AndIOp::fold(Constants operands) {
  // x & -1  =>  x;  x & 0  =>  0
  if (isAllOnes(operands[1]))
    return getLhs();
  return isZero(operands[1]) ? getRhs() : foldInts(operands, std::bit_and<>());
}

FoldResult OrIOp::fold(Constants operands) {
  // x | 0  =>  x;  x | -1  =>  -1
  if (isZero(operands[1]))
    return getLhs();
  return isAllOnes(operands[1]) ? getRhs() : foldInts(operands, std::bit_or<>());
}

FoldResult XOrIOp::fold(Constants operands) {
  // x ^ 0  =>  x
  if (isZero(operands[1]))
    return getLhs();
  return foldInts(operands, std::bit_xor<>());
}

static FoldResult foldShift(Operation *op, Constants operands, Method method) {
  // x shifted by 0  =>  x
  if (isZero(operands[1]))
    return op->getOperand(0);
  return foldInts(
      operands, [&](Int a, Int b) { return b.uge(a.getBitWidth()) ? MaybeInt() : (a.*method)(b); });
}

FoldResult ShLIOp::fold(Constants operands) { return foldShift(op, operands, &APInt::shl); }
FoldResult ShRSIOp::fold(Constants operands) { return foldShift(op, operands, &APInt::ashr); }
FoldResult ShRUIOp::fold(Constants operands) { return foldShift(op, operands, &APInt::lshr); }

// Comparison and selection.

FoldResult MaxSIOp::fold(Constants operands) { return foldInts(operands, llvm::APIntOps::smax); }
FoldResult MaxUIOp::fold(Constants operands) { return foldInts(operands, llvm::APIntOps::umax); }
FoldResult MinSIOp::fold(Constants operands) { return foldInts(operands, llvm::APIntOps::smin); }
FoldResult MinUIOp::fold(Constants operands) { return foldInts(operands, llvm::APIntOps::umin); }

static bool compare(CmpIPredicate predicate, Int a, Int b) {
  // In the order of the predicates.
  const bool outcomes[] = {a == b,   a != b,   a.slt(b), a.sle(b), a.sgt(b),
                           a.sge(b), a.ult(b), a.ule(b), a.ugt(b), a.uge(b)};
  return outcomes[static_cast<size_t>(predicate)];
}

FoldResult CmpIOp::fold(Constants operands) {
  auto lhs = operands[0].as<IntegerAttr>();
  auto rhs = operands[1].as<IntegerAttr>();
  if (lhs && rhs)
    return IntegerAttr::getBool(op->getContext(),
                                compare(getPredicate(), lhs.getValue(), rhs.getValue()));
  // A value compares with itself as any number does.
  if (getLhs() == getRhs())
    return IntegerAttr::getBool(op->getContext(), compare(getPredicate(), APInt(), APInt()));
  return {};
}

FoldResult SelectOp::fold(Constants operands) {
  if (isOne(operands[0]))
    return getTrueValue();
  return isZero(operands[0]) ? getFalseValue() : Value();
}

// Casts of integers.

static FoldResult foldResize(Operation *op, Attribute operand, bool isSigned) {
  auto number = operand.as<IntegerAttr>();
  Type type = op->getResult().getType();
  if (!number || type.getBitWidth() > limits::kConstantBits)
    return {};
  return IntegerAttr::get(
      type, APInt(llvm::APSInt(number.getValue(), !isSigned).extOrTrunc(type.getBitWidth())));
}

FoldResult ExtSIOp::fold(Constants operands) { return foldResize(op, operands[0], true); }
FoldResult ExtUIOp::fold(Constants operands) { return foldResize(op, operands[0], false); }
FoldResult IndexCastOp::fold(Constants operands) { return foldResize(op, operands[0], true); }
FoldResult IndexCastUIOp::fold(Constants operands) { return foldResize(op, operands[0], false); }

FoldResult TruncIOp::fold(Constants operands) { return foldResize(op, operands[0], false); }

// Floats.

static FoldResult foldFloats(Constants operands,
                             function_ref<APFloat(const APFloat &, const APFloat &)> compute) {
  auto lhs = operands[0].as<FloatAttr>();
  auto rhs = operands[1].as<FloatAttr>();
  // The narrowest formats have nothing to give for an overflow or for 0 / 0.
  if (!lhs || !rhs || lhs.getType().getWidth() < 16)
    return {};
  return FloatAttr::get(lhs.getType(), compute(lhs.getValue(), rhs.getValue()));
}

FoldResult AddFOp::fold(Constants operands) { return foldFloats(operands, std::plus<>()); }
FoldResult SubFOp::fold(Constants operands) { return foldFloats(operands, std::minus<>()); }
FoldResult MulFOp::fold(Constants operands) { return foldFloats(operands, std::multiplies<>()); }
FoldResult DivFOp::fold(Constants operands) { return foldFloats(operands, std::divides<>()); }
FoldResult MaximumFOp::fold(Constants operands) { return foldFloats(operands, llvm::maximum); }
FoldResult MinimumFOp::fold(Constants operands) { return foldFloats(operands, llvm::minimum); }
FoldResult MaxNumFOp::fold(Constants operands) { return foldFloats(operands, llvm::maximumnum); }
FoldResult MinNumFOp::fold(Constants operands) { return foldFloats(operands, llvm::minimumnum); }

FoldResult RemFOp::fold(Constants operands) {
  return foldFloats(operands, [](APFloat dividend, const APFloat &divisor) {
    dividend.mod(divisor);
    return dividend;
  });
}

FoldResult NegFOp::fold(Constants operands) {
  return foldFloats({operands[0], operands[0]},
                    [](const APFloat &x, const APFloat &) { return -x; });
}

FoldResult CmpFOp::fold(Constants operands) {
  auto lhs = operands[0].as<FloatAttr>();
  auto rhs = operands[1].as<FloatAttr>();
  if (!lhs || !rhs)
    return {};
  // For each predicate, a bit for each `APFloat::cmpResult`: less, equal, greater, unordered.
  constexpr uint8_t kTrueFor[] = {0b0000, 0b0010, 0b0100, 0b0110, 0b0001, 0b0011, 0b0101, 0b0111,
                                  0b1010, 0b1100, 0b1110, 0b1001, 0b1011, 0b1101, 0b1000, 0b1111};
  unsigned outcomes = kTrueFor[static_cast<size_t>(getPredicate())];
  return IntegerAttr::getBool(op->getContext(),
                              ((outcomes >> lhs.getValue().compare(rhs.getValue())) & 1) != 0);
}

// Casts from and to floats. Those to the narrowest formats, or with a rounding mode, stay.

static FloatType getFoldableFloatType(Operation *op) {
  auto type = op->getResult().getType().as<FloatType>();
  return type && type.getWidth() >= 16 ? type : FloatType();
}

static FoldResult foldFloatResize(Operation *op, Attribute operand) {
  FloatType type = getFoldableFloatType(op);
  if (!type || !operand.is<FloatAttr>())
    return {};
  APFloat value = operand.as<FloatAttr>().getValue();
  bool losesInformation = false;
  value.convert(type.getSemantics(), APFloat::rmNearestTiesToEven, &losesInformation);
  return FloatAttr::get(type, value);
}

FoldResult ExtFOp::fold(Constants operands) { return foldFloatResize(op, operands[0]); }
FoldResult TruncFOp::fold(Constants operands) {
  return getRoundingmodeAttr() ? FoldResult() : foldFloatResize(op, operands[0]);
}

static FoldResult foldIntToFloat(Operation *op, Attribute operand, bool isSigned) {
  FloatType type = getFoldableFloatType(op);
  if (!type || !operand.is<IntegerAttr>() || op->getOperand(0).getType().getBitWidth() == 0)
    return {};
  APFloat value(type.getSemantics());
  value.convertFromAPInt(operand.as<IntegerAttr>().getValue(), isSigned,
                         APFloat::rmNearestTiesToEven);
  return FloatAttr::get(type, value);
}

FoldResult SIToFPOp::fold(Constants operands) { return foldIntToFloat(op, operands[0], true); }
FoldResult UIToFPOp::fold(Constants operands) { return foldIntToFloat(op, operands[0], false); }

static FoldResult foldFloatToInt(Operation *op, Attribute operand, bool isSigned) {
  Type type = op->getResult().getType();
  if (!operand.is<FloatAttr>() || type.getBitWidth() == 0 ||
      type.getBitWidth() > limits::kConstantBits)
    return {};
  llvm::APSInt value(type.getBitWidth(), !isSigned);
  bool isExact = false;
  if (operand.as<FloatAttr>().getValue().convertToInteger(value, APFloat::rmTowardZero, &isExact) ==
      APFloat::opInvalidOp)
    return {};
  return IntegerAttr::get(type, APInt(value));
}

FoldResult FPToSIOp::fold(Constants operands) { return foldFloatToInt(op, operands[0], true); }
FoldResult FPToUIOp::fold(Constants operands) { return foldFloatToInt(op, operands[0], false); }

FoldResult BitcastOp::fold(Constants operands) {
  auto integer = operands[0].as<IntegerAttr>();
  auto real = operands[0].as<FloatAttr>();
  Type type = getOut().getType();
  if ((!integer && !real) || type.getBitWidth() > 64)
    return {};
  APInt bits = integer ? integer.getValue() : real.getValue().bitcastToAPInt();
  if (auto floatType = type.as<FloatType>())
    return FloatAttr::get(floatType, APFloat(floatType.getSemantics(), bits));
  return IntegerAttr::get(type, bits);
}

} // namespace opsmith::arith
