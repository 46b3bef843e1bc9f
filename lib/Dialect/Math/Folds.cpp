/// Constant folding on scalars. A function of floats is computed in double precision and rounded,
/// as the interpreter computes it.
#include "opsmith/Dialect/Math/Math.h"

#include "llvm/ADT/APFloat.h"

#include <cmath>

namespace opsmith::math {

using Constants = ArrayRef<Attribute>;

/// Whether all operands are floats of 16 to 64 bits. The narrowest formats have no infinity or NaN,
/// and wider ones do not fit in a double.
static bool areFoldableFloats(Constants operands) {
  return llvm::all_of(operands, [](Attribute operand) {
    auto number = operand.as<FloatAttr>();
    return number && number.getType().getWidth() >= 16 && number.getType().getWidth() <= 64;
  });
}

static FoldResult foldFunction(Constants operands, function_ref<double(double, double)> compute) {
  if (!areFoldableFloats(operands))
    return {};
  auto first = operands.front().as<FloatAttr>(), last = operands.back().as<FloatAttr>();
  return FloatAttr::get(first.getType(), compute(first.getDouble(), last.getDouble()));
}

#define OPSMITH_FOLD(Op, expression)                                                               \
  FoldResult Op::fold(Constants operands) {                                                        \
    return foldFunction(operands, [](double x, [[maybe_unused]] double y) { return expression; }); \
  }
OPSMITH_FOLD(AcosOp, std::acos(x))
OPSMITH_FOLD(AcoshOp, std::acosh(x))
OPSMITH_FOLD(AsinOp, std::asin(x))
OPSMITH_FOLD(AsinhOp, std::asinh(x))
OPSMITH_FOLD(AtanOp, std::atan(x))
OPSMITH_FOLD(Atan2Op, std::atan2(x, y))
OPSMITH_FOLD(AtanhOp, std::atanh(x))
OPSMITH_FOLD(CbrtOp, std::cbrt(x))
OPSMITH_FOLD(CeilOp, std::ceil(x))
OPSMITH_FOLD(CosOp, std::cos(x))
OPSMITH_FOLD(CoshOp, std::cosh(x))
OPSMITH_FOLD(ErfOp, std::erf(x))
OPSMITH_FOLD(ErfcOp, std::erfc(x))
OPSMITH_FOLD(ExpOp, std::exp(x))
OPSMITH_FOLD(Exp2Op, std::exp2(x))
OPSMITH_FOLD(ExpM1Op, std::expm1(x))
OPSMITH_FOLD(FloorOp, std::floor(x))
OPSMITH_FOLD(LogOp, std::log(x))
OPSMITH_FOLD(Log10Op, std::log10(x))
OPSMITH_FOLD(Log1pOp, std::log1p(x))
OPSMITH_FOLD(Log2Op, std::log2(x))
OPSMITH_FOLD(PowFOp, std::pow(x, y))
OPSMITH_FOLD(RoundOp, std::round(x))
OPSMITH_FOLD(RoundEvenOp, std::nearbyint(x))
OPSMITH_FOLD(RsqrtOp, 1 / std::sqrt(x))
OPSMITH_FOLD(SinOp, std::sin(x))
OPSMITH_FOLD(SinhOp, std::sinh(x))
OPSMITH_FOLD(SqrtOp, std::sqrt(x))
OPSMITH_FOLD(TanOp, std::tan(x))
OPSMITH_FOLD(TanhOp, std::tanh(x))
OPSMITH_FOLD(TruncOp, std::trunc(x))
#undef OPSMITH_FOLD

static FoldResult foldExactly(Constants operands,
                              function_ref<APFloat(ArrayRef<APFloat>)> compute) {
  if (!areFoldableFloats(operands))
    return {};
  SmallVector<APFloat, 3> values;
  for (Attribute operand : operands)
    values.push_back(operand.as<FloatAttr>().getValue());
  return FloatAttr::get(operands[0].as<FloatAttr>().getType(), compute(values));
}

FoldResult AbsFOp::fold(Constants operands) {
  return foldExactly(operands, [](ArrayRef<APFloat> x) { return llvm::abs(x[0]); });
}

FoldResult CopySignOp::fold(Constants operands) {
  return foldExactly(operands, [](ArrayRef<APFloat> x) { return APFloat::copySign(x[0], x[1]); });
}

FoldResult FmaOp::fold(Constants operands) {
  return foldExactly(operands, [](ArrayRef<APFloat> x) {
    APFloat result = x[0];
    result.fusedMultiplyAdd(x[1], x[2], APFloat::rmNearestTiesToEven);
    return result;
  });
}

FoldResult AbsIOp::fold(Constants operands) {
  auto number = operands[0].as<IntegerAttr>();
  return number ? IntegerAttr::get(number.getType(), number.getValue().abs()) : Attribute();
}

static FoldResult foldBitCount(Attribute operand, unsigned (APInt::*count)() const) {
  auto number = operand.as<IntegerAttr>();
  return number ? IntegerAttr::get(number.getType(), int64_t{(number.getValue().*count)()})
                : Attribute();
}

FoldResult CountLeadingZerosOp::fold(Constants operands) {
  return foldBitCount(operands[0], &APInt::countl_zero);
}
FoldResult CountTrailingZerosOp::fold(Constants operands) {
  return foldBitCount(operands[0], &APInt::countr_zero);
}
FoldResult CtPopOp::fold(Constants operands) { return foldBitCount(operands[0], &APInt::popcount); }

FoldResult IPowIOp::fold(Constants operands) {
  auto base = operands[0].as<IntegerAttr>(), exponent = operands[1].as<IntegerAttr>();
  if (!base || !exponent || exponent.getValue().isNegative() || base.getType().getBitWidth() > 64)
    return {};
  return IntegerAttr::get(base.getType(), llvm::APIntOps::pow(base.getValue(), exponent.getInt()));
}

Value materializeConstant(Builder &builder, Attribute value, Type type) {
  return arith::materializeConstant(builder, value, type);
}

} // namespace opsmith::math
