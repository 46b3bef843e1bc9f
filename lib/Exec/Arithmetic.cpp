// The arith, math and affine ops, on scalars and element by element.
//
// Floats are computed as doubles and then rounded. For + - * / and sqrt that is the correctly
// rounded result, as a double has over twice the digits of any narrower type. Where MLIR gives
// poison, the result is a GPU's: long shifts and conversions to integers saturate.
#include "Compiler.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/IR/AttrCodec.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

using Inputs = std::array<const Scalar *, 3>;

struct Kernel;
/// Returns null, or why there is no result.
using Run = const char *(*)(const Kernel &, const Inputs &, Scalar &);

/// One op's work on one element.
struct Kernel {
  Run run;
  /// The type of the last operand, and of the result.
  ElementType in, out;
  unsigned numInputs;
  /// The predicate of a comparison, or the rounding mode of a conversion.
  int64_t mode;
  /// Null unless the run tracks exactness.
  RoundingModel *rounding;
  /// Whether the op may round differently elsewhere even on the same operands.
  bool isApproximate;
  /// Makes the op's perturbations independent of those of other ops on the same operands.
  uint64_t noiseKey;

  double real(const Inputs &inputs, unsigned i) const { return in.toDouble(inputs[i]->bits); }

  /// Rounds `value` to the result's type. `roundingCount` is the largest error of a back end's
  /// version of the op, in half units in the last place; 0 if its result needs no rounding.
  Scalar round(const Inputs &inputs, double value, int roundingCount = 1) const {
    if (!rounding)
      return {out.fromDouble(value)};
    if (roundingCount > (isApproximate ? 0 : 1) || getExactness(inputs) == Exactness::Approximate)
      return rounding->roundResult(value, out, roundingCount,
                                   {inputs[0]->bits + noiseKey, inputs[1]->bits - noiseKey});
    return {out.fromDouble(value), Exactness::Value};
  }

  /// Calls `run`. The result is no more exact than any input.
  const char *apply(const Inputs &inputs, Scalar &result) const {
    const char *failure = run(*this, inputs, result);
    if (rounding)
      result.exactness = std::max(result.exactness, getExactness(inputs));
    return failure;
  }

  static Exactness getExactness(const Inputs &inputs) {
    return std::max({inputs[0]->exactness, inputs[1]->exactness, inputs[2]->exactness});
  }
};

const llvm::fltSemantics &getSemantics(ElementType type) {
  return type.kind == ElementType::F16    ? APFloat::IEEEhalf()
         : type.kind == ElementType::BF16 ? APFloat::BFloat()
         : type.kind == ElementType::F32  ? APFloat::IEEEsingle()
                                          : APFloat::IEEEdouble();
}

APFloat toAPFloat(ElementType type, const Scalar &value) {
  return {getSemantics(type), APInt(type.width, value.bits)};
}

//===-- Integers ------------------------------------------------------------------------------===//

/// Two operands, each read as signed and as unsigned.
struct Ints {
  int64_t a, b;
  uint64_t ua, ub;
  unsigned width;

  Ints(const Kernel &k, const Inputs &in)
      : a(in[0]->bits), b(in[1]->bits), ua(k.in.zeroExtend(a)), ub(k.in.zeroExtend(b)),
        width(k.in.width) {}
};

template <typename F> Run integer(F) {
  return [](const Kernel &k, const Inputs &in, Scalar &result) -> const char * {
    result = {k.out.signExtend(F()(Ints(k, in)))};
    return nullptr;
  };
}

enum class Overflow : uint8_t { Never, OnLeastByMinusOne };

template <Overflow Overflows, typename F> Run division(F) {
  return [](const Kernel &k, const Inputs &in, Scalar &result) -> const char * {
    Ints x(k, in);
    if (x.b == 0)
      return "divides by zero";
    if (Overflows != Overflow::Never && x.b == -1 && x.ua == uint64_t(1) << (x.width - 1))
      return "overflows: it divides the least integer by -1";
    result = {k.out.signExtend(F()(x))};
    return nullptr;
  };
}

const char *compareIntegers(const Kernel &k, const Inputs &in, Scalar &result) {
  Ints x(k, in);
  // In the order of the predicates: eq, ne, slt, sle, sgt, sge, ult, ule, ugt, uge.
  const bool answers[] = {x.a == x.b,
                          x.a != x.b,
                          x.a<x.b, x.a <= x.b, x.a> x.b,
                          x.a >= x.b,
                          x.ua<x.ub, x.ua <= x.ub, x.ua> x.ub,
                          x.ua >= x.ub};
  result = {-uint64_t(answers[k.mode])};
  return nullptr;
}

/// `base` to the power `exponent`, modulo 2^64. A negative power is rounded toward zero.
uint64_t computePower(int64_t base, int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  uint64_t power = 1, square = base;
  for (uint64_t bits = exponent; bits != 0; bits >>= 1, square *= square)
    if (bits & 1)
      power *= square;
  return power;
}

void addIntegerOps(function_ref<void(StringRef, Run)> add) {
  add("arith.addi", integer([](Ints x) { return x.ua + x.ub; }));
  add("arith.subi", integer([](Ints x) { return x.ua - x.ub; }));
  add("arith.muli", integer([](Ints x) { return x.ua * x.ub; }));
  add("arith.andi", integer([](Ints x) { return x.ua & x.ub; }));
  add("arith.ori", integer([](Ints x) { return x.ua | x.ub; }));
  add("arith.xori", integer([](Ints x) { return x.ua ^ x.ub; }));
  add("arith.shli", integer([](Ints x) { return x.ub < x.width ? x.ua << x.ub : 0; }));
  add("arith.shrui", integer([](Ints x) { return x.ub < x.width ? x.ua >> x.ub : 0; }));
  add("arith.shrsi", integer([](Ints x) { return x.a >> std::min<uint64_t>(x.ub, 63); }));
  add("arith.maxsi", integer([](Ints x) { return std::max(x.a, x.b); }));
  add("arith.minsi", integer([](Ints x) { return std::min(x.a, x.b); }));
  add("arith.maxui", integer([](Ints x) { return std::max(x.ua, x.ub); }));
  add("arith.minui", integer([](Ints x) { return std::min(x.ua, x.ub); }));
  add("math.absi", integer([](Ints x) { return x.a < 0 ? -x.ua : x.ua; }));
  add("math.ctlz", integer([](Ints x) { return x.width - std::bit_width(x.ua); }));
  add("math.cttz", integer([](Ints x) { return x.ua ? std::countr_zero(x.ua) : int(x.width); }));
  add("math.ctpop", integer([](Ints x) { return std::popcount(x.ua); }));
  add("math.ipowi", integer([](Ints x) { return computePower(x.a, x.b); }));
  add("arith.cmpi", compareIntegers);

  constexpr Overflow kNever = Overflow::Never, kSigned = Overflow::OnLeastByMinusOne;
  add("arith.divsi", division<kSigned>([](Ints x) { return x.a / x.b; }));
  add("arith.ceildivsi",
      division<kSigned>([](Ints x) { return llvm::divideCeilSigned(x.a, x.b); }));
  add("arith.floordivsi",
      division<kSigned>([](Ints x) { return llvm::divideFloorSigned(x.a, x.b); }));
  add("arith.remsi", division<kNever>([](Ints x) { return x.b == -1 ? 0 : x.a % x.b; }));
  add("arith.divui", division<kNever>([](Ints x) { return x.ua / x.ub; }));
  add("arith.ceildivui", division<kNever>([](Ints x) { return llvm::divideCeil(x.ua, x.ub); }));
  add("arith.remui", division<kNever>([](Ints x) { return x.ua % x.ub; }));

  for (StringRef name : {"arith.extsi", "arith.trunci", "arith.index_cast"})
    add(name, integer([](Ints x) { return x.a; }));
  for (StringRef name : {"arith.extui", "arith.index_castui"})
    add(name, integer([](Ints x) { return x.ua; }));
}

//===-- Floats --------------------------------------------------------------------------------===//

/// `RoundingCount` is as in `Kernel::round`.
template <int RoundingCount, typename F> Run real(F) {
  return [](const Kernel &k, const Inputs &in, Scalar &result) -> const char * {
    result = k.round(in, F()(k.real(in, 0), k.real(in, 1)), RoundingCount);
    return nullptr;
  };
}

const char *fusedMultiplyAdd(const Kernel &k, const Inputs &in, Scalar &result) {
  APFloat fused = toAPFloat(k.in, *in[0]);
  fused.fusedMultiplyAdd(toAPFloat(k.in, *in[1]), toAPFloat(k.in, *in[2]),
                         APFloat::rmNearestTiesToEven);
  result = k.round(in, k.in.toDouble(fused.bitcastToAPInt().getZExtValue()));
  return nullptr;
}

/// Changes the sign bit alone, even of a NaN. A back end need not keep a NaN's bits, though.
template <bool Clears> const char *changeSign(const Kernel &k, const Inputs &in, Scalar &result) {
  uint64_t sign = uint64_t(1) << (k.in.width - 1);
  result = {Clears ? in[0]->bits & ~sign : in[0]->bits ^ sign,
            k.rounding ? Exactness::Value : Exactness::Bits};
  return nullptr;
}

const char *copySign(const Kernel &k, const Inputs &in, Scalar &result) {
  uint64_t sign = uint64_t(1) << (k.in.width - 1);
  result = *in[0];
  result.bits = (in[0]->bits & ~sign) | (in[1]->bits & sign);
  return nullptr;
}

const char *raiseToInteger(const Kernel &k, const Inputs &in, Scalar &result) {
  double base = k.out.toDouble(in[0]->bits);
  auto exponent = static_cast<int64_t>(in[1]->bits);
  // An exponent above 2^53 loses its parity as a double.
  double magnitude = std::pow(std::abs(base), static_cast<double>(exponent));
  result = k.round(in, exponent % 2 == 0 ? magnitude : std::copysign(magnitude, base), 8);
  return nullptr;
}

/// The greater of two numbers, where +0 is greater than -0; NaN if either is.
double maximum(double a, double b) {
  return std::isunordered(a, b) ? a + b : a > b || (a == b && !std::signbit(a)) ? a : b;
}
double maxNumber(double a, double b) {
  return std::isnan(a) ? b : std::isnan(b) ? a : maximum(a, b);
}

const char *compareFloats(const Kernel &k, const Inputs &in, Scalar &result) {
  double a = k.real(in, 0), b = k.real(in, 1);
  // Predicates 1 to 7 need both to be numbers, and 8 to 14 are the same but hold for a NaN.
  const bool ordered[] = {false, a == b, a > b, a >= b, a < b, a <= b, a != b, true};
  bool answer =
      k.mode == 15 ||
      (std::isunordered(a, b) ? k.mode >= 8 : ordered[k.mode < 8 ? k.mode : (k.mode - 7) % 7]);
  result = {-uint64_t(answer)};
  return nullptr;
}

const char *choose(const Kernel &, const Inputs &in, Scalar &result) {
  result = in[0]->bits ? *in[1] : *in[2];
  return nullptr;
}

template <bool IsSigned> const char *toFloat(const Kernel &k, const Inputs &in, Scalar &result) {
  APFloat value(getSemantics(k.out));
  value.convertFromAPInt(APInt(k.in.width, k.in.zeroExtend(in[0]->bits)), IsSigned,
                         APFloat::rmNearestTiesToEven);
  result = {value.bitcastToAPInt().getZExtValue()};
  return nullptr;
}

template <bool IsSigned> const char *toInteger(const Kernel &k, const Inputs &in, Scalar &result) {
  llvm::APSInt value(k.out.width, !IsSigned);
  bool isExact;
  toAPFloat(k.in, *in[0]).convertToInteger(value, APFloat::rmTowardZero, &isExact);
  result = {static_cast<uint64_t>(value.getSExtValue())};
  return nullptr;
}

const char *convertFloat(const Kernel &k, const Inputs &in, Scalar &result) {
  double x = k.real(in, 0);
  result = k.round(in, x, k.out.width < k.in.width ? 1 : 0);
  if (k.mode != 0) {
    constexpr llvm::RoundingMode kModes[] = {APFloat::rmTowardNegative, APFloat::rmTowardPositive,
                                             APFloat::rmTowardZero, APFloat::rmNearestTiesToAway};
    APFloat rounded(x);
    bool losesInformation;
    rounded.convert(getSemantics(k.out), kModes[k.mode - 1], &losesInformation);
    result.bits = rounded.bitcastToAPInt().getZExtValue();
  }
  return nullptr;
}

const char *bitcast(const Kernel &k, const Inputs &in, Scalar &result) {
  result = {k.out.wrap(in[0]->bits)};
  return nullptr;
}

void addFloatOps(function_ref<void(StringRef, Run)> add) {
  add("arith.addf", real<1>([](double a, double b) { return a + b; }));
  add("arith.subf", real<1>([](double a, double b) { return a - b; }));
  add("arith.mulf", real<1>([](double a, double b) { return a * b; }));
  add("arith.divf", real<1>([](double a, double b) { return a / b; }));
  add("arith.remf", real<0>([](double a, double b) { return std::fmod(a, b); }));
  add("arith.maximumf", real<0>([](double a, double b) { return maximum(a, b); }));
  add("arith.minimumf", real<0>([](double a, double b) { return -maximum(-a, -b); }));
  add("arith.maxnumf", real<0>([](double a, double b) { return maxNumber(a, b); }));
  add("arith.minnumf", real<0>([](double a, double b) { return -maxNumber(-a, -b); }));
  add("arith.negf", changeSign<false>);
  add("math.absf", changeSign<true>);
  add("math.fma", fusedMultiplyAdd);
  add("vector.fma", fusedMultiplyAdd);
  add("math.ceil", real<0>([](double a, double) { return std::ceil(a); }));
  add("math.floor", real<0>([](double a, double) { return std::floor(a); }));
  add("math.round", real<0>([](double a, double) { return std::round(a); }));
  add("math.roundeven", real<0>([](double a, double) { return std::nearbyint(a); }));
  add("math.trunc", real<0>([](double a, double) { return std::trunc(a); }));
  add("math.sqrt", real<1>([](double a, double) { return std::sqrt(a); }));
  // CUDA's library is within 2 units in the last place, or 4 for pow, and each is two roundings.
  add("math.rsqrt", real<4>([](double a, double) { return 1 / std::sqrt(a); }));
  add("math.exp", real<4>([](double a, double) { return std::exp(a); }));
  add("math.exp2", real<4>([](double a, double) { return std::exp2(a); }));
  add("math.log", real<4>([](double a, double) { return std::log(a); }));
  add("math.log2", real<4>([](double a, double) { return std::log2(a); }));
  add("math.tanh", real<4>([](double a, double) { return std::tanh(a); }));
  add("math.erf", real<4>([](double a, double) { return std::erf(a); }));
  add("math.sin", real<4>([](double a, double) { return std::sin(a); }));
  add("math.cos", real<4>([](double a, double) { return std::cos(a); }));
  add("math.powf", real<8>([](double a, double b) { return std::pow(a, b); }));
  add("math.expm1", real<8>([](double a, double) { return std::expm1(a); }));
  add("math.log10", real<8>([](double a, double) { return std::log10(a); }));
  add("math.log1p", real<8>([](double a, double) { return std::log1p(a); }));
  add("math.cbrt", real<8>([](double a, double) { return std::cbrt(a); }));
  add("math.tan", real<8>([](double a, double) { return std::tan(a); }));
  add("math.asin", real<8>([](double a, double) { return std::asin(a); }));
  add("math.acos", real<8>([](double a, double) { return std::acos(a); }));
  add("math.atan", real<8>([](double a, double) { return std::atan(a); }));
  add("math.sinh", real<8>([](double a, double) { return std::sinh(a); }));
  add("math.cosh", real<8>([](double a, double) { return std::cosh(a); }));
  add("math.asinh", real<8>([](double a, double) { return std::asinh(a); }));
  add("math.acosh", real<8>([](double a, double) { return std::acosh(a); }));
  add("math.atanh", real<8>([](double a, double) { return std::atanh(a); }));
  add("math.erfc", real<8>([](double a, double) { return std::erfc(a); }));
  add("math.atan2", real<8>([](double a, double b) { return std::atan2(a, b); }));
  add("math.copysign", copySign);
  add("math.fpowi", raiseToInteger);

  add("arith.cmpf", compareFloats);
  add("arith.select", choose);
  add("arith.extf", convertFloat);
  add("arith.truncf", convertFloat);
  add("arith.sitofp", toFloat<true>);
  add("arith.uitofp", toFloat<false>);
  add("arith.fptosi", toInteger<true>);
  add("arith.fptoui", toInteger<false>);
  add("arith.bitcast", bitcast);
}

//===-- Steps ---------------------------------------------------------------------------------===//

const llvm::StringMap<Run> &getRuns() {
  static const llvm::StringMap<Run> runs = [] {
    llvm::StringMap<Run> all;
    auto add = [&](StringRef name, Run run) { all[name] = run; };
    addIntegerOps(add);
    addFloatOps(add);
    return all;
  }();
  return runs;
}

Kernel makeKernel(const Compiler &c, Operation *op, Run run) {
  RoundingModel *rounding = c.machine.rounding.get();
  auto fastMath = op->getAttr("fastmath").as<arith::FastMathFlagsAttr>();
  bool isApproximate = c.isInReduction || (rounding && rounding->options.approximatesAllOps) ||
                       (fastMath && fastMath.getValue() != arith::FastMathFlags::none);
  return {run,
          getElement(op->getOperands().back()),
          getElement(op->getResult()),
          op->getNumOperands(),
          codec::readInt(op->getAttr(run == convertFloat ? "roundingmode" : "predicate")),
          rounding,
          isApproximate,
          rounding ? rounding->createKey() : 0};
}

/// Operands past the last repeat it, so that a kernel may read them without a test.
using InputSlots = std::array<Slot, 3>;

bool runOnArrays(Frame &frame, Operation *op, const Kernel &kernel, InputSlots slots, Slot result) {
  const Array &last = frame.array(slots.back());
  std::optional<Array> out = frame.machine.allocate(op, kernel.out, last.shape);
  if (!out)
    return false;
  std::array<Scalar, 3> values;
  Inputs inputs;
  for (unsigned i = 0; i != inputs.size(); ++i)
    inputs[i] =
        slots[i].isArray ? &values[std::min(i, kernel.numInputs - 1)] : &frame.scalar(slots[i]);
  for (Slot slot : ArrayRef(slots).take_front(kernel.numInputs))
    if (slot.isArray &&
        !(checkSameShape(op, frame.array(slot), last) && checkInitialized(op, frame.array(slot))))
      return false;

  for (int64_t n = 0, count = out->getNumElements(); n != count; ++n) {
    for (unsigned i = 0; i != kernel.numInputs; ++i) {
      if (!slots[i].isArray)
        continue;
      const Array &input = frame.array(slots[i]);
      input.buffer->load(n * input.element.bytes, input.element, values[i]);
    }
    Scalar value;
    if (const char *failure = kernel.apply(inputs, value))
      return op->emitOpError() << failure;
    out->buffer->store(n * kernel.out.bytes, kernel.out, value);
  }
  return frame.set(result, std::move(out));
}

Step compileElementwise(Compiler &c, Operation *op, Run run) {
  if (run == choose && isMemRef(op->getResult()))
    return [operands = c.get(op->getOperands()), result = c.get(op->getResult())](Frame &frame) {
      return frame.set(result, frame.array(operands[frame.getInt(operands[0]) ? 1 : 2]));
    };
  if (isMemRef(op->getResult()))
    return refuse(op, "the interpreter does not apply it to a memref");

  Kernel kernel = makeKernel(c, op, run);
  InputSlots slots;
  for (unsigned i = 0; i != slots.size(); ++i)
    slots[i] = c.get(op->getOperand(std::min(i, kernel.numInputs - 1)));
  Slot result = c.get(op->getResult());
  if (result.isArray)
    return [=](Frame &frame) { return runOnArrays(frame, op, kernel, slots, result); };
  return [=](Frame &frame) -> bool {
    Inputs inputs = {&frame.scalar(slots[0]), &frame.scalar(slots[1]), &frame.scalar(slots[2])};
    const char *failure = kernel.apply(inputs, frame.scalar(result));
    return !failure || op->emitOpError() << failure;
  };
}

constexpr StringLiteral kAffineOps[] = {"affine.apply", "affine.min", "affine.max"};

/// The least or greatest of a map's results; nothing if one fails, or there is none.
std::optional<int64_t> pickResult(AffineMap map, ArrayRef<int64_t> inputs, bool takesGreatest) {
  std::optional<int64_t> best;
  for (AffineExpr expr : map.getResults()) {
    std::optional<int64_t> value =
        expr.evaluate(inputs.take_front(map.getNumDims()), inputs.drop_front(map.getNumDims()));
    if (!value)
      return std::nullopt;
    if (!best || (takesGreatest ? *value > *best : *value < *best))
      best = value;
  }
  return best;
}

Step compileAffine(Compiler &c, Operation *op) {
  return
      [op, takesGreatest = op->getName() == "affine.max", map = op->getAttr("map").as<AffineMap>(),
       operands = c.get(op->getOperands()), result = c.get(op->getResult())](Frame &frame) -> bool {
        Shape inputs = frame.getInts(operands);
        std::optional<int64_t> best = pickResult(map, inputs, takesGreatest);
        if (!best && map.getResults().empty())
          return op->emitOpError() << "has no value to pick";
        if (!best)
          return op->emitOpError()
                 << "overflows, or divides by zero or less, on " << formatIndex(inputs);
        frame.setInt(result, *best);
        return true;
      };
}

} // namespace

void exec::addArithmeticOps(OpTable &table) {
  for (const auto &entry : getRuns())
    table[entry.getKey()] = [run = entry.getValue()](Compiler &c, Operation *op) {
      return compileElementwise(c, op, run);
    };
  for (StringRef name : kAffineOps)
    table[name] = compileAffine;
}
