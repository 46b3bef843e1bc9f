#include "PaddingValues.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Math/Math.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Effects.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

using namespace opsmith;

namespace {

/// The numbers that are neutral for some op, in the order in which they are tried.
enum class Special : uint8_t { Zero, One, Lowest, Highest, AllBits };
constexpr Special kSpecials[] = {Special::Zero, Special::One, Special::Lowest, Special::Highest,
                                 Special::AllBits};
/// Trying each operand as the odd one out evaluates the body 20 times for each.
constexpr size_t kMaxSearchedOperands = 64;

/// For floats, `AllBits` is a NaN. Null for a type that `arith.constant` cannot spell.
Attribute getSpecial(Type type, Special which) {
  if (auto real = type.as<FloatType>()) {
    const llvm::fltSemantics &semantics = real.getSemantics();
    bool negative = which == Special::Lowest && APFloat::semanticsHasSignedRepr(semantics);
    if (which == Special::Lowest || which == Special::Highest)
      return FloatAttr::get(real, APFloat::semanticsHasInf(semantics)
                                      ? APFloat::getInf(semantics, negative)
                                      : APFloat::getLargest(semantics, negative));
    if (which == Special::AllBits && APFloat::semanticsHasNaN(semantics))
      return FloatAttr::get(real, APFloat::getQNaN(semantics));
    return FloatAttr::get(real, which == Special::Zero ? 0.0 : 1.0);
  }
  unsigned width = type.getBitWidth();
  if (width == 0 || (!type.isSignlessInteger() && !type.isIndex()))
    return {};
  if (which == Special::Lowest || which == Special::Highest)
    return IntegerAttr::get(type, which == Special::Lowest ? APInt::getSignedMinValue(width)
                                                           : APInt::getSignedMaxValue(width));
  return IntegerAttr::get(type, which == Special::AllBits ? APInt::getAllOnes(width)
                                                          : APInt(width, which == Special::One));
}

bool isSpecial(Attribute number, Special which) {
  auto real = number.as<FloatAttr>();
  if (real && which == Special::Zero)
    return real.getValue().isZero();
  if (real && which == Special::AllBits)
    return real.getValue().isNaN();
  return number && number == getSpecial(getAttrType(number), which);
}

/// The number that leaves the other operand of `op` as it is, when it is operand `position`.
std::optional<Special> getNeutral(Operation *op, unsigned position) {
  using namespace arith;
  if (op->is<AddFOp, AddIOp, OrIOp, XOrIOp, MaxUIOp>() ||
      (position == 1 && op->is<SubFOp, SubIOp>()))
    return Special::Zero;
  if (op->is<MulFOp, MulIOp>() || (position == 1 && op->is<DivFOp>()))
    return Special::One;
  if (op->is<MaximumFOp, MaxSIOp>())
    return Special::Lowest;
  if (op->is<MinimumFOp, MinSIOp>())
    return Special::Highest;
  if (op->is<AndIOp, MinUIOp, MaxNumFOp, MinNumFOp>())
    return Special::AllBits;
  return std::nullopt;
}

/// Whether `number` changes the other operand only if that is a NaN or infinite.
bool isNearlyNeutral(Operation *op, Attribute number) {
  if (!number.is<FloatAttr>())
    return false;
  APFloat value = number.as<FloatAttr>().getValue();
  return (value.isInfinity() || value.isLargest()) &&
         (value.isNegative() ? op->is<arith::MaxNumFOp, arith::MaximumFOp>()
                             : op->is<arith::MinNumFOp, arith::MinimumFOp>());
}

/// Whether `op` takes a maximum of magnitudes and `number` is 0, which any real one hides.
bool isLeastMagnitude(Operation *op, unsigned position, Attribute number) {
  return op->is<arith::MaximumFOp, arith::MaxNumFOp>() && isSpecial(number, Special::Zero) &&
         op->getOperand(position).getDefiningOp<math::AbsFOp>();
}

/// Whether `op` has promised never to see a number such as this.
bool rulesOut(Operation *op, Attribute number) {
  auto flags = op->getAttr("fastmath").as<arith::FastMathFlagsAttr>();
  return number.is<FloatAttr>() && !number.as<FloatAttr>().getValue().isFinite() && flags &&
         flags.getValue() != arith::FastMathFlags::none;
}

bool isIntegerDivision(Operation *op) {
  using namespace arith;
  return op->is<DivSIOp, DivUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, RemSIOp, RemUIOp>();
}

/// The result of a float op that has no fold, if its operands are constants that make it exact.
Attribute evaluateFloat(Operation *op, ArrayRef<Attribute> operands) {
  auto type = op->getResult().getType().as<FloatType>();
  if (!type || llvm::is_contained(operands, Attribute()))
    return {};
  if (op->is<arith::SIToFPOp, arith::UIToFPOp>() && isSpecial(operands[0], Special::Zero))
    return FloatAttr::get(type, 0.0);
  if (!operands[0].is<FloatAttr>())
    return {};
  APFloat number = operands[0].as<FloatAttr>().getValue();
  if (op->is<arith::ExtFOp, arith::TruncFOp>()) {
    bool isInexact = false;
    number.convert(type.getSemantics(), APFloat::rmNearestTiesToEven, &isInexact);
    return isInexact ? Attribute() : FloatAttr::get(type, number);
  }
  if (op->is<arith::NegFOp, math::AbsFOp>())
    return FloatAttr::get(type, op->is<arith::NegFOp>() ? -number : llvm::abs(number));
  if (op->is<math::ExpOp, math::Exp2Op>() && (number.isZero() || number.isNegInfinity()))
    return FloatAttr::get(type, number.isZero() ? 1.0 : 0.0);
  bool keepsZero =
      op->is<math::SqrtOp, math::TanhOp, math::ErfOp, math::SinOp>() && number.isZero();
  bool choosesOne =
      op->is<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp>();
  return keepsZero || (choosesOne && operands[0] == operands[1]) ? operands[0] : Attribute();
}

/// What is known about a value of the body; by default, nothing.
struct Known {
  Attribute constant;
  /// The block argument of the init that the value equals.
  Value init;
  /// The op that made it from an init and a constant that is not neutral.
  Operation *spoiler = nullptr;
  Attribute spoilingValue;
};

struct Verdict {
  enum Kind : uint8_t { Harmless, Unsure, Harmful } kind = Harmless;
  std::string harm;
};

/// Evaluates the body for an iteration that is past the end of one loop.
class AddedIteration {
public:
  AddedIteration(linalg::StructuredOp op, ArrayRef<AffineMap> maps, ArrayRef<Attribute> values,
                 unsigned loop) {
    Block *body = op.getBody();
    size_t numInputs = op.getInputs().size();
    auto isPadding = [&](size_t operand) {
      return llvm::is_contained(maps[operand].getResults(),
                                AffineExpr::dim(op->getContext(), loop));
    };
    for (auto [operand, argument] : llvm::enumerate(body->getArguments())) {
      // An init still holds its padding value only if no other iteration has written there.
      if (isPadding(operand) && (operand < numInputs || maps[operand].asPermutation()))
        known[argument].constant = values[operand];
      else if (operand >= numInputs)
        known[argument].init = argument;
    }
    for (Operation *inner : *body)
      evaluate(inner);
    for (auto [init, yielded] : llvm::enumerate(body->back()->getOperands()))
      if (!isPadding(numInputs + init))
        checkUnchanged(lookup(yielded), body->getArgument(numInputs + init), init);
  }

  const Verdict &getVerdict() const { return verdict; }

private:
  Known lookup(Value value) const { return known.lookup_or(value, Known{getConstant(value)}); }

  void report(Verdict::Kind kind, const Twine &harm = "") {
    if (kind > verdict.kind)
      verdict = {kind, harm.str()};
  }

  void checkUnchanged(const Known &yielded, Value argument, size_t init) {
    if (yielded.spoiler)
      report(Verdict::Harmful, "would change result " + Twine(init) + ": " +
                                   toString(yielded.spoilingValue) + " is not neutral for '" +
                                   yielded.spoiler->getName() + "'");
    else if (yielded.constant)
      report(Verdict::Harmful,
             "would overwrite result " + Twine(init) + " with " + toString(yielded.constant));
    else if (yielded.init != argument)
      report(Verdict::Unsure);
  }

  void evaluate(Operation *op) {
    Known result;
    if (op->getNumResults() == 1 && op->getRegions().empty())
      known[op->getResult()] = result = getResult(op);
    if (result.constant || isSpeculatable(op))
      return;
    Attribute divisor = isIntegerDivision(op) ? lookup(op->getOperand(1)).constant : Attribute();
    if (isSpecial(divisor, Special::Zero))
      report(Verdict::Harmful, "would make '" + op->getName() + "' divide by zero");
    else if (!divisor.is<IntegerAttr>() || isSpecial(divisor, Special::AllBits))
      report(Verdict::Unsure);
  }

  Known getResult(Operation *op) const {
    SmallVector<Attribute, 3> constants;
    for (Value operand : op->getOperands())
      constants.push_back(lookup(operand).constant);
    if (llvm::none_of(constants, [](Attribute constant) { return bool(constant); }))
      return {getConstant(op->getResult())};
    if (llvm::any_of(constants, [op](Attribute constant) { return rulesOut(op, constant); }))
      return {};

    for (auto [position, constant] : llvm::enumerate(constants)) {
      std::optional<Special> neutral = constant ? getNeutral(op, position) : std::nullopt;
      if (!neutral)
        continue;
      Known other = lookup(op->getOperand(1 - position));
      if (isSpecial(constant, *neutral))
        return other;
      if (other.init && !isNearlyNeutral(op, constant) && !isLeastMagnitude(op, position, constant))
        return {.spoiler = op, .spoilingValue = constant};
    }
    if (op->is<math::FmaOp>() && isSpecial(constants[0], Special::Zero) &&
        isSpecial(constants[1], Special::Zero))
      return lookup(op->getOperand(2));
    if (Attribute number = evaluateFloat(op, constants))
      return {number};
    return fold(op, constants);
  }

  Known fold(Operation *op, MutableArrayRef<Attribute> constants) const {
    if (!op->getInfo().fold)
      return {};
    // A fold expects the constant on the right, and may change its op in place, so it gets a copy.
    SmallVector<Value, 6> operands = op->getOperands().toVector();
    if (op->hasTrait(trait::Commutative) && !constants.back()) {
      std::swap(operands.front(), operands.back());
      std::swap(constants.front(), constants.back());
    }
    Operation *copy =
        Builder(op->getContext()).cloneWith(op, operands, op->getResults().getTypes());
    FoldResult folded = op->getInfo().fold(copy, constants);
    Known result = folded.getValue() ? lookup(folded.getValue()) : Known{folded.getConstant()};
    copy->erase();
    return result;
  }

  llvm::SmallDenseMap<Value, Known, 16> known;
  Verdict verdict;
};

} // namespace

Attribute opsmith::getNeutralValue(Operation *combiner) {
  return getSpecial(combiner->getResult().getType(), *getNeutral(combiner, 1));
}

OrRefusal<PaddingValues> opsmith::choosePaddingValues(Operation *op, ArrayRef<unsigned> loops,
                                                      ArrayRef<Attribute> given) {
  auto structured = op->as<linalg::StructuredOp>();
  SmallVector<AffineMap> maps = structured.getIndexingMaps();
  auto isGiven = [&](size_t operand) { return operand < given.size() && given[operand]; };
  auto operands = llvm::seq<size_t>(op->getNumOperands());
  bool anyGiven = llvm::any_of(operands, isGiven);

  std::optional<PaddingValues> best;
  std::string harm;
  // Returns whether the search is over. Operand `odd` gets `oddOne`, and the others `usual`.
  auto attempt = [&](Special usual, size_t odd, Special oddOne) {
    PaddingValues choice;
    for (auto [operand, argument] : llvm::enumerate(structured.getBody()->getArguments()))
      choice.values.push_back(
          isGiven(operand) ? given[operand]
                           : getSpecial(argument.getType(), operand == odd ? oddOne : usual));
    for (unsigned loop : loops) {
      Verdict verdict = AddedIteration(structured, maps, choice.values, loop).getVerdict();
      if (verdict.kind == Verdict::Harmful && anyGiven) {
        if (harm.empty())
          harm = "cannot pad loop " + std::to_string(loop) + ": the padding " + verdict.harm;
        return false;
      }
      if (verdict.kind != Verdict::Harmless)
        choice.unsafeLoops.push_back(loop);
    }
    if (!best || choice.unsafeLoops.size() < best->unsafeLoops.size())
      best = std::move(choice);
    return best->unsafeLoops.empty();
  };

  // One value for all operands is nearly always enough. A sum of quotients needs 0 and 1.
  for (Special all : kSpecials)
    if (attempt(all, 0, all))
      return *best;
  for (size_t odd : llvm::seq(operands.size() <= kMaxSearchedOperands ? operands.size() : 0))
    for (Special usual : kSpecials)
      for (Special oddOne : kSpecials)
        if (!isGiven(odd) && oddOne != usual && attempt(usual, odd, oddOne))
          return *best;
  if (best)
    return *best;
  return Refusal(op, harm);
}
