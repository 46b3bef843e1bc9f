/// Integers wrap around, so they are computed as unsigned ones of at least 32 bits. Floats of 16
/// bits are computed as `float`, and rounded after every op. Where MLIR gives poison and C++ is
/// undefined, the helpers of Helpers.cuh give the interpreter's value.
#include "Scalars.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/IR/Effects.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

#include <functional>
#include <utility>

namespace opsmith::cuda {

std::optional<ScalarType> getScalarType(Type type) {
  if (auto floatType = type.as<FloatType>())
    return llvm::StringSwitch<std::optional<ScalarType>>(floatType.getName())
        .Case("f16", ScalarType::Half)
        .Case("bf16", ScalarType::BFloat16)
        .Case("f32", ScalarType::Float)
        .Case("f64", ScalarType::Double)
        .Default(std::nullopt);
  unsigned width = type.getBitWidth();
  if (width == 1)
    return ScalarType::Bool;
  if (!llvm::is_contained({8U, 16U, 32U, 64U}, width))
    return std::nullopt;
  auto integer = type.as<IntegerType>();
  return getIntegerType(width, !integer || integer.getSignedness() != Signedness::Unsigned);
}

StringRef getTypeName(Type type) {
  std::optional<ScalarType> scalar = getScalarType(type);
  return scalar ? getTypeName(*scalar) : "";
}

static Expression buildBitCast(const Expression &value, ScalarType type) {
  if (value.getType() == type || (!isFloat(type) && !isFloat(value.getScalarType())))
    return value.convertTo(type);
  return Expression::makeCall("opsmith::bitCast<" + getTypeName(type) + ">", value, type);
}

Expression buildConstant(Attribute number) {
  ScalarType type = *getScalarType(getAttrType(number));
  auto floatAttr = number.as<FloatAttr>();
  if (!floatAttr)
    return Expression::makeInteger(number.as<IntegerAttr>().getInt(), type);
  APFloat value = floatAttr.getValue();
  if (value.isFinite())
    return Expression::makeFloat(floatAttr.getDouble(), type);
  return buildBitCast(Expression::makeInteger(value.bitcastToAPInt().getSExtValue(),
                                              getIntegerType(getBitWidth(type), false)),
                      type);
}

Expression extendInteger(const Expression &value, bool isSigned) {
  unsigned width = getBitWidth(value.getScalarType());
  ScalarType type = getIntegerType(std::max(width, 32U), isSigned);
  if (width != 1)
    return value.convertTo(getIntegerType(width, isSigned)).convertTo(type);
  Expression bit = value.convertTo(type);
  return isSigned ? Expression::makeUnary(Operator::Negate, bit) : bit;
}

Expression truncateInteger(const Expression &value, ScalarType type) {
  if (type != ScalarType::Bool)
    return value.convertTo(type);
  ScalarType source = value.getScalarType();
  Expression lowBit =
      Expression::makeBinary(Operator::BitAnd, value, Expression::makeInteger(1, source));
  return Expression::makeBinary(Operator::NotEqual, lowBit, Expression::makeInteger(0, source));
}

namespace {

using enum Operator;
constexpr bool kSigned = true, kUnsigned = false;

/// One op, with the expressions of its operands.
struct Instruction {
  Operation *op;
  ArrayRef<Expression> operands;
  ScalarType resultType;

  unsigned getOperandWidth() const { return getBitWidth(operands[0].getScalarType()); }

  SmallVector<Expression, 3> getIntegers(bool isSigned) const {
    SmallVector<Expression, 3> integers;
    for (const Expression &operand : operands)
      integers.push_back(extendInteger(operand, isSigned));
    return integers;
  }

  /// Returns the operands as `float` or `double`.
  SmallVector<Expression, 3> getFloats() const {
    SmallVector<Expression, 3> floats;
    for (const Expression &operand : operands)
      floats.push_back(isNarrowFloat(operand.getScalarType()) ? operand.convertTo(ScalarType::Float)
                                                              : operand);
    return floats;
  }

  Expression convertResult(const Expression &value) const {
    return isFloat(resultType) ? value.convertTo(resultType) : truncateInteger(value, resultType);
  }

  /// `callee` returns the type of its first argument.
  Expression call(const Twine &callee, ArrayRef<Expression> arguments) const {
    return convertResult(Expression::makeCall(callee, arguments, arguments[0].getType()));
  }

  Expression apply(Operator symbol, ArrayRef<Expression> pair) const {
    return convertResult(Expression::makeBinary(symbol, pair[0], pair[1]));
  }
};

using Rule = std::function<std::optional<Expression>(const Instruction &)>;
using RuleTable = llvm::StringMap<Rule>;

//===-- Integers ------------------------------------------------------------------------------===//

Rule makeIntegerOperator(Operator symbol, bool isSigned) {
  return [=](const Instruction &in) { return in.apply(symbol, in.getIntegers(isSigned)); };
}

Rule makeIntegerCall(StringRef callee, bool isSigned) {
  return [=](const Instruction &in) { return in.call(callee, in.getIntegers(isSigned)); };
}

/// Signed arithmetic, which the CUDA compiler optimizes better, needs the `nsw` flag.
Rule makeWrappingOperator(Operator symbol) {
  return [=](const Instruction &in) {
    using Flags = arith::IntegerOverflowFlags;
    auto flags = in.op->getAttr("overflowFlags").as<arith::IntegerOverflowFlagsAttr>();
    bool isSigned = flags && (flags.getValue() & Flags::nsw) != Flags::none;
    return in.apply(symbol, in.getIntegers(isSigned));
  };
}

Rule makeBitwiseOperator(Operator symbol, std::optional<Operator> logicalSymbol) {
  return [=](const Instruction &in) {
    if (in.resultType == ScalarType::Bool && logicalSymbol)
      return Expression::makeBinary(*logicalSymbol, in.operands[0], in.operands[1]);
    return in.apply(symbol, in.getIntegers(in.resultType != ScalarType::Bool));
  };
}

/// `callee` is for amounts that may reach the width of the type that the shift is computed in.
Rule makeShift(Operator symbol, bool isSigned, StringRef callee) {
  return [=](const Instruction &in) {
    Expression value = extendInteger(in.operands[0], isSigned);
    int64_t amount = getConstantInt(in.op->getOperand(1)).value_or(-1);
    if (amount >= 0 && amount < in.getOperandWidth())
      return in.apply(symbol, {value, Expression::makeInteger(amount, ScalarType::Int32)});
    return in.call(callee, {value, extendInteger(in.operands[1], kUnsigned)});
  };
}

/// In C++, the minimum divided by -1 has no remainder either.
Expression buildSignedRemainder(const Instruction &in) {
  bool mayOverflow =
      in.getOperandWidth() >= 32 && getConstantInt(in.op->getOperand(1)).value_or(-1) == -1;
  return mayOverflow ? in.call("opsmith::remainder", in.getIntegers(kSigned))
                     : in.apply(Remainder, in.getIntegers(kSigned));
}

Expression buildIntegerComparison(const Instruction &in) {
  // In the order of the predicates: eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge.
  constexpr Operator kOperators[] = {Equal,        NotEqual, Less,      LessEqual, Greater,
                                     GreaterEqual, Less,     LessEqual, Greater,   GreaterEqual};
  arith::CmpIPredicate predicate = in.op->as<arith::CmpIOp>().getPredicate();
  SmallVector<Expression, 3> pair = in.getIntegers(predicate < arith::CmpIPredicate::ult);
  return Expression::makeBinary(kOperators[std::to_underlying(predicate)], pair[0], pair[1]);
}

Rule makeIntegerCast(bool isSigned) {
  return [=](const Instruction &in) { return in.convertResult(in.getIntegers(isSigned)[0]); };
}

/// `callee` takes the value and its width.
Rule makeBitCount(StringRef callee) {
  return [=](const Instruction &in) {
    return in.call(callee, {in.getIntegers(kUnsigned)[0],
                            Expression::makeInteger(in.getOperandWidth(), ScalarType::Int32)});
  };
}

void addIntegerRules(RuleTable &rules) {
  rules["arith.addi"] = makeWrappingOperator(Add);
  rules["arith.subi"] = makeWrappingOperator(Subtract);
  rules["arith.muli"] = makeWrappingOperator(Multiply);
  rules["arith.divsi"] = makeIntegerOperator(Divide, kSigned);
  rules["arith.divui"] = makeIntegerOperator(Divide, kUnsigned);
  rules["arith.ceildivsi"] = makeIntegerCall("opsmith::ceilDiv", kSigned);
  rules["arith.ceildivui"] = makeIntegerCall("opsmith::ceilDiv", kUnsigned);
  rules["arith.floordivsi"] = makeIntegerCall("opsmith::floorDiv", kSigned);
  rules["arith.remsi"] = buildSignedRemainder;
  rules["arith.remui"] = makeIntegerOperator(Remainder, kUnsigned);
  rules["arith.andi"] = makeBitwiseOperator(BitAnd, And);
  rules["arith.ori"] = makeBitwiseOperator(BitOr, Or);
  rules["arith.xori"] = makeBitwiseOperator(BitXor, std::nullopt);
  rules["arith.shli"] = makeShift(ShiftLeft, kUnsigned, "opsmith::shiftLeft");
  rules["arith.shrsi"] = makeShift(ShiftRight, kSigned, "opsmith::shiftRight");
  rules["arith.shrui"] = makeShift(ShiftRight, kUnsigned, "opsmith::shiftRight");
  rules["arith.maxsi"] = makeIntegerCall("opsmith::max", kSigned);
  rules["arith.minsi"] = makeIntegerCall("opsmith::min", kSigned);
  rules["arith.maxui"] = makeIntegerCall("opsmith::max", kUnsigned);
  rules["arith.minui"] = makeIntegerCall("opsmith::min", kUnsigned);
  rules["arith.cmpi"] = buildIntegerComparison;
  rules["math.absi"] = makeIntegerCall("opsmith::abs", kSigned);
  rules["math.ipowi"] = makeIntegerCall("opsmith::integerPower", kSigned);
  rules["math.ctlz"] = makeBitCount("opsmith::countLeadingZeros");
  rules["math.cttz"] = makeBitCount("opsmith::countTrailingZeros");
  rules["math.ctpop"] = makeIntegerCall("opsmith::countOnes", kUnsigned);
  for (StringRef name : {"arith.extsi", "arith.trunci", "arith.index_cast"})
    rules[name] = makeIntegerCast(kSigned);
  for (StringRef name : {"arith.extui", "arith.index_castui"})
    rules[name] = makeIntegerCast(kUnsigned);
}

//===-- Floats --------------------------------------------------------------------------------===//

Rule makeFloatCall(StringRef callee) {
  return [=](const Instruction &in) { return in.call(callee, in.getFloats()); };
}

/// `name` is the C library's function for `double`.
Rule makeLibraryCall(StringRef name) {
  return [=](const Instruction &in) {
    return in.call(name + (in.resultType == ScalarType::Double ? "" : "f"), in.getFloats());
  };
}

/// Compilers may contract C++'s operators into an FMA, but never `callee`. A 16-bit result is
/// rounded before any other op uses it, which prevents that too.
Rule makeContractibleOperator(Operator symbol, StringRef callee) {
  return [=](const Instruction &in) {
    using Flags = arith::FastMathFlags;
    auto flags = in.op->getAttr("fastmath").as<arith::FastMathFlagsAttr>();
    bool mayContract = flags && (flags.getValue() & Flags::contract) != Flags::none;
    return mayContract || isNarrowFloat(in.resultType) ? in.apply(symbol, in.getFloats())
                                                       : in.call(callee, in.getFloats());
  };
}

Expression buildFloatComparison(const Instruction &in) {
  using enum arith::CmpFPredicate;
  SmallVector<Expression, 3> pair = in.getFloats();
  auto compare = [&](Operator symbol) { return Expression::makeBinary(symbol, pair[0], pair[1]); };
  auto either = [&](Operator first, Operator second) {
    return Expression::makeBinary(Or, compare(first), compare(second));
  };
  auto negate = [](Expression condition) {
    return Expression::makeUnary(Not, std::move(condition));
  };
  arith::CmpFPredicate predicate = in.op->as<arith::CmpFOp>().getPredicate();
  // clang-format off
  switch (predicate) {
  case OEQ: return compare(Equal);
  case OGT: return compare(Greater);
  case OGE: return compare(GreaterEqual);
  case OLT: return compare(Less);
  case OLE: return compare(LessEqual);
  case ONE: return either(Less, Greater);
  case ORD: return either(LessEqual, Greater);
  case UEQ: return negate(either(Less, Greater));
  case UGT: return negate(compare(LessEqual));
  case UGE: return negate(compare(Less));
  case ULT: return negate(compare(GreaterEqual));
  case ULE: return negate(compare(Greater));
  case UNE: return compare(NotEqual);
  case UNO: return negate(either(LessEqual, Greater));
  case AlwaysFalse: case AlwaysTrue: break;
  }
  // clang-format on
  // The comparison keeps the operands' variables used.
  bool isTrue = predicate == AlwaysTrue;
  return Expression::makeBinary(isTrue ? Or : And,
                                Expression::makeInteger(isTrue, ScalarType::Bool), compare(Equal));
}

std::optional<Expression> buildFloatCast(const Instruction &in) {
  if (auto truncation = in.op->as<arith::TruncFOp>())
    if (auto mode = truncation.getRoundingmode();
        mode && mode != arith::RoundingMode::to_nearest_even)
      return std::nullopt;
  return in.convertResult(in.operands[0]);
}

Rule makeIntegerToFloat(bool isSigned) {
  return [=](const Instruction &in) {
    Expression value = in.getIntegers(isSigned)[0];
    if (!isNarrowFloat(in.resultType))
      return in.convertResult(value);
    // An integer that `float` rounds is past the range of f16, but not past that of bf16.
    if (in.resultType == ScalarType::Half || in.getOperandWidth() <= 16)
      return in.convertResult(value.convertTo(ScalarType::Float));
    return in.convertResult(Expression::makeCall("opsmith::roundToOdd", value, ScalarType::Double));
  };
}

Rule makeFloatToInteger(bool isSigned) {
  return [=](const Instruction &in) {
    unsigned width = getBitWidth(in.resultType);
    ScalarType type = getIntegerType(std::max(width, 32U), isSigned);
    int64_t min = isSigned ? llvm::minIntN(width) : 0;
    int64_t max = isSigned ? llvm::maxIntN(width) : static_cast<int64_t>(llvm::maxUIntN(width));
    return in.convertResult(Expression::makeCall(
        "opsmith::saturate",
        {in.getFloats()[0], Expression::makeInteger(min, type), Expression::makeInteger(max, type)},
        type));
  };
}

void addFloatRules(RuleTable &rules) {
  rules["arith.addf"] = makeContractibleOperator(Add, "opsmith::add");
  rules["arith.subf"] = makeContractibleOperator(Subtract, "opsmith::subtract");
  rules["arith.mulf"] = makeContractibleOperator(Multiply, "opsmith::multiply");
  rules["arith.divf"] = [](const Instruction &in) { return in.apply(Divide, in.getFloats()); };
  rules["arith.negf"] = [](const Instruction &in) {
    return in.convertResult(Expression::makeUnary(Negate, in.getFloats()[0]));
  };
  rules["arith.maximumf"] = makeFloatCall("opsmith::maximum");
  rules["arith.minimumf"] = makeFloatCall("opsmith::minimum");
  rules["arith.maxnumf"] = makeFloatCall("opsmith::maxNumber");
  rules["arith.minnumf"] = makeFloatCall("opsmith::minNumber");
  rules["arith.cmpf"] = buildFloatComparison;
  rules["math.rsqrt"] = makeFloatCall("opsmith::reciprocalSqrt");
  rules["math.fma"] = [](const Instruction &in) {
    return in.call("opsmith::fusedMultiplyAdd", in.operands);
  };
  rules["math.fpowi"] = [](const Instruction &in) {
    return in.call("opsmith::floatPower",
                   {in.getFloats()[0], extendInteger(in.operands[1], kSigned)});
  };

  rules["arith.remf"] = makeLibraryCall("fmod");
  rules["math.absf"] = makeLibraryCall("fabs");
  rules["math.powf"] = makeLibraryCall("pow");
  rules["math.roundeven"] = makeLibraryCall("rint");
  for (StringRef name :
       {"acos",  "acosh", "asin",  "asinh", "atan", "atan2", "atanh", "cbrt",  "ceil", "copysign",
        "cos",   "cosh",  "erf",   "erfc",  "exp",  "exp2",  "expm1", "floor", "log",  "log10",
        "log1p", "log2",  "round", "sin",   "sinh", "sqrt",  "tan",   "tanh",  "trunc"})
    rules[("math." + name).str()] = makeLibraryCall(name);

  rules["arith.extf"] = buildFloatCast;
  rules["arith.truncf"] = buildFloatCast;
  rules["arith.sitofp"] = makeIntegerToFloat(kSigned);
  rules["arith.uitofp"] = makeIntegerToFloat(kUnsigned);
  rules["arith.fptosi"] = makeFloatToInteger(kSigned);
  rules["arith.fptoui"] = makeFloatToInteger(kUnsigned);
}

/// Between integers that differ only in signedness.
std::optional<Expression> buildSignednessCast(const Instruction &in) {
  if (in.operands.size() != 1 || isFloat(in.operands[0].getScalarType()) ||
      isFloat(in.resultType) || in.getOperandWidth() != getBitWidth(in.resultType))
    return std::nullopt;
  return in.operands[0].convertTo(in.resultType);
}

RuleTable buildRules() {
  RuleTable rules;
  addIntegerRules(rules);
  addFloatRules(rules);
  rules["arith.select"] = [](const Instruction &in) {
    return Expression::makeConditional(in.operands[0], in.operands[1], in.operands[2]);
  };
  rules["arith.bitcast"] = [](const Instruction &in) {
    return buildBitCast(in.operands[0], in.resultType);
  };
  rules["builtin.unrealized_conversion_cast"] = buildSignednessCast;
  return rules;
}

} // namespace

std::optional<Expression> buildArithmetic(Operation *op, ArrayRef<Expression> operands) {
  static const RuleTable rules = buildRules();
  auto rule = rules.find(op->getName());
  auto isScalar = [](const Expression &operand) {
    return operand.getType().kind == CppType::Kind::Scalar;
  };
  std::optional<ScalarType> resultType =
      op->getNumResults() == 1 ? getScalarType(op->getResult().getType()) : std::nullopt;
  if (rule == rules.end() || !resultType || !llvm::all_of(operands, isScalar))
    return std::nullopt;
  return rule->second({op, operands, *resultType});
}

} // namespace opsmith::cuda
