#include "opsmith/IR/AffineMap.h"

#include "opsmith/Support/Strided.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace opsmith;

// An expression's integers are its kind, its number, whether it is symbolic, and its known divisor.

AffineExpr AffineExpr::dim(Context &context, unsigned position) {
  return intern<AffineExpr>(context, {static_cast<int64_t>(AffineKind::Dim), position, 0, 1});
}

AffineExpr AffineExpr::symbol(Context &context, unsigned position) {
  return intern<AffineExpr>(context, {static_cast<int64_t>(AffineKind::Symbol), position, 1, 1});
}

AffineExpr AffineExpr::constant(Context &context, int64_t value) {
  int64_t divisor = isDynamic(value) ? 1 : std::abs(value);
  return intern<AffineExpr>(context,
                            {static_cast<int64_t>(AffineKind::Constant), value, 1, divisor});
}

bool AffineExpr::isSymbolic() const { return getInts()[2] != 0; }

int64_t AffineExpr::getKnownDivisor() const { return getInts()[3]; }

static std::optional<int64_t> compute(AffineKind kind, int64_t lhs, int64_t rhs) {
  int64_t result = 0;
  if (kind == AffineKind::Add)
    return llvm::AddOverflow(lhs, rhs, result) ? std::nullopt : std::optional(result);
  if (kind == AffineKind::Mul)
    return llvm::MulOverflow(lhs, rhs, result) ? std::nullopt : std::optional(result);
  if (rhs <= 0)
    return std::nullopt;
  if (kind == AffineKind::Mod)
    return floorMod(lhs, rhs);
  return kind == AffineKind::FloorDiv ? floorDiv(lhs, rhs) : ceilDiv(lhs, rhs);
}

/// The constant `c` of an expression that is `x kind c`.
static std::optional<int64_t> getRightConstant(AffineExpr expr, AffineKind kind) {
  return expr.getAffineKind() == kind ? expr.getRhs().asConstant() : std::nullopt;
}

/// Splits `x * c` into its factors, and anything else into itself and 1.
static std::pair<AffineExpr, int64_t> splitCoefficient(AffineExpr expr) {
  if (std::optional<int64_t> coefficient = getRightConstant(expr, AffineKind::Mul))
    return {expr.getLhs(), *coefficient};
  return {expr, 1};
}

/// In sums and products, dimensions come before symbols and those before constants.
static bool areOutOfOrder(AffineExpr lhs, AffineExpr rhs) {
  if (lhs.asConstant())
    return !rhs.asConstant();
  if (lhs.isSymbolic() != rhs.isSymbolic())
    return lhs.isSymbolic();
  return !lhs.isBinary() && lhs.getAffineKind() == rhs.getAffineKind() &&
         lhs.getNumber() > rhs.getNumber();
}

/// x - (x floordiv q) * q  =>  x mod q
static AffineExpr recognizeRemainder(AffineExpr lhs, AffineExpr rhs) {
  auto [term, coefficient] = splitCoefficient(rhs);
  bool isProduct = coefficient == -1 && term.getAffineKind() == AffineKind::Mul;
  AffineExpr quotient = isProduct ? term.getLhs() : term;
  if (quotient.getAffineKind() != AffineKind::FloorDiv || quotient.getLhs() != lhs)
    return {};
  AffineExpr divisor = quotient.getRhs();
  bool matches = isProduct ? term.getRhs() == divisor
                           : coefficient < 0 && coefficient != kDynamic &&
                                 divisor.asConstant() == -coefficient;
  return matches ? lhs % divisor : AffineExpr();
}

static AffineExpr simplifyAdd(AffineExpr lhs, AffineExpr rhs) {
  // x + 0  =>  x
  if (rhs.asConstant() == 0)
    return lhs;
  // x * a + x * b  =>  x * (a + b)
  auto [left, leftCoefficient] = splitCoefficient(lhs);
  auto [right, rightCoefficient] = splitCoefficient(rhs);
  if (left == right)
    if (auto sum = compute(AffineKind::Add, leftCoefficient, rightCoefficient))
      return left * *sum;
  return recognizeRemainder(lhs, rhs);
}

static AffineExpr simplifyMul(AffineExpr lhs, AffineExpr rhs) {
  // x * 1  =>  x;  x * 0  =>  0
  if (rhs.asConstant() == 1)
    return lhs;
  return rhs.asConstant() == 0 ? rhs : AffineExpr();
}

static AffineExpr simplifyCommutative(AffineKind kind, AffineExpr lhs, AffineExpr rhs) {
  if (areOutOfOrder(lhs, rhs))
    return AffineExpr::binary(kind, rhs, lhs);
  if (AffineExpr simpler = kind == AffineKind::Add ? simplifyAdd(lhs, rhs) : simplifyMul(lhs, rhs))
    return simpler;
  std::optional<int64_t> inner = getRightConstant(lhs, kind);
  if (!inner)
    return {};
  // (x + a) + y  =>  (x + y) + a, and the same for products
  if (!rhs.asConstant())
    return AffineExpr::binary(kind, AffineExpr::binary(kind, lhs.getLhs(), rhs), lhs.getRhs());
  // (x + a) + b  =>  x + (a + b), and the same for products
  if (std::optional<int64_t> merged = compute(kind, *inner, rhs.getNumber()))
    return AffineExpr::binary(kind, lhs.getLhs(), AffineExpr::constant(lhs.getContext(), *merged));
  return {};
}

static bool isMultipleOf(AffineExpr expr, int64_t divisor) {
  return expr.getKnownDivisor() % divisor == 0;
}

static AffineExpr simplifyDivision(AffineKind kind, AffineExpr lhs, int64_t divisor) {
  if (divisor == 1)
    return lhs;
  // (x * (a * c)) div c  =>  x * a
  if (auto [term, coefficient] = splitCoefficient(lhs); coefficient % divisor == 0)
    return term * (coefficient / divisor);
  // (x + y) floordiv c  =>  x floordiv c + y floordiv c, if c divides one of them
  if (kind == AffineKind::FloorDiv && lhs.getAffineKind() == AffineKind::Add &&
      (isMultipleOf(lhs.getLhs(), divisor) || isMultipleOf(lhs.getRhs(), divisor)))
    return lhs.getLhs().floorDiv(divisor) + lhs.getRhs().floorDiv(divisor);
  return {};
}

static AffineExpr simplifyMod(AffineExpr lhs, int64_t divisor) {
  if (isMultipleOf(lhs, divisor))
    return AffineExpr::constant(lhs.getContext(), 0);
  // (x + y) mod c  =>  y mod c, if c divides x
  if (lhs.getAffineKind() == AffineKind::Add) {
    if (isMultipleOf(lhs.getLhs(), divisor))
      return lhs.getRhs() % divisor;
    if (isMultipleOf(lhs.getRhs(), divisor))
      return lhs.getLhs() % divisor;
  }
  // (x mod (a * c)) mod c  =>  x mod c
  std::optional<int64_t> inner = getRightConstant(lhs, AffineKind::Mod);
  return inner > 0 && *inner % divisor == 0 ? lhs.getLhs() % divisor : AffineExpr();
}

static AffineExpr simplify(AffineKind kind, AffineExpr lhs, AffineExpr rhs) {
  if (lhs.asConstant() && rhs.asConstant()) {
    std::optional<int64_t> value = compute(kind, lhs.getNumber(), rhs.getNumber());
    return value ? AffineExpr::constant(lhs.getContext(), *value) : AffineExpr();
  }
  if (kind == AffineKind::Add || kind == AffineKind::Mul)
    return simplifyCommutative(kind, lhs, rhs);
  int64_t divisor = rhs.asConstant().value_or(0);
  if (divisor <= 0)
    return {};
  return kind == AffineKind::Mod ? simplifyMod(lhs, divisor) : simplifyDivision(kind, lhs, divisor);
}

static int64_t findDivisor(AffineKind kind, AffineExpr lhs, AffineExpr rhs) {
  int64_t known = lhs.getKnownDivisor();
  if (kind == AffineKind::Mul)
    return compute(kind, known, rhs.getKnownDivisor()).value_or(1);
  if (kind == AffineKind::Add || kind == AffineKind::Mod)
    return std::gcd(known, rhs.getKnownDivisor());
  int64_t divisor = rhs.asConstant().value_or(0);
  return divisor > 0 && known % divisor == 0 ? known / divisor : 1;
}

AffineExpr AffineExpr::binary(AffineKind kind, AffineExpr lhs, AffineExpr rhs) {
  if (AffineExpr simpler = simplify(kind, lhs, rhs))
    return simpler;
  int64_t symbolic = lhs.isSymbolic() && rhs.isSymbolic() ? 1 : 0;
  return intern<AffineExpr>(lhs.getContext(),
                            {static_cast<int64_t>(kind), 0, symbolic, findDivisor(kind, lhs, rhs)},
                            {lhs, rhs});
}

bool AffineExpr::usesDim(unsigned position) const {
  return isBinary() ? getLhs().usesDim(position) || getRhs().usesDim(position)
                    : asDim() == position;
}

AffineExpr AffineExpr::replace(ArrayRef<AffineExpr> dims, ArrayRef<AffineExpr> symbols) const {
  if (isBinary()) {
    AffineExpr lhs = getLhs().replace(dims, symbols), rhs = getRhs().replace(dims, symbols);
    return lhs == getLhs() && rhs == getRhs() ? *this : binary(getAffineKind(), lhs, rhs);
  }
  ArrayRef<AffineExpr> inputs = asDim() ? dims : symbols;
  return !asConstant() && getNumber() < std::ssize(inputs) ? inputs[getNumber()] : *this;
}

std::optional<int64_t> AffineExpr::evaluate(ArrayRef<int64_t> dims,
                                            ArrayRef<int64_t> symbols) const {
  if (isBinary()) {
    std::optional<int64_t> lhs = getLhs().evaluate(dims, symbols);
    std::optional<int64_t> rhs = getRhs().evaluate(dims, symbols);
    return lhs && rhs ? compute(getAffineKind(), *lhs, *rhs) : std::nullopt;
  }
  if (asConstant())
    return getNumber();
  ArrayRef<int64_t> inputs = asDim() ? dims : symbols;
  return getNumber() < std::ssize(inputs) ? std::optional(inputs[getNumber()]) : std::nullopt;
}

AffineMap AffineMap::get(Context &context, unsigned numDims, unsigned numSymbols,
                         ArrayRef<AffineExpr> results) {
  return intern<AffineMap>(context, {numDims, numSymbols}, asAttributes(results));
}

AffineMap AffineMap::getProjection(Context &context, unsigned numDims,
                                   ArrayRef<int64_t> positions) {
  SmallVector<AffineExpr, 8> results;
  for (int64_t position : positions)
    results.push_back(AffineExpr::dim(context, position));
  return get(context, numDims, 0, results);
}

AffineMap AffineMap::getPermutation(Context &context, const Permutation &permutation) {
  return getProjection(context, permutation.size(), permutation.getIndices());
}

AffineMap AffineMap::getIdentity(Context &context, unsigned numDims) {
  return getPermutation(context, Permutation::identity(numDims));
}

std::optional<SmallVector<int64_t, 6>> AffineMap::asProjection() const {
  if (getNumSymbols() != 0)
    return std::nullopt;
  SmallVector<int64_t, 6> positions;
  llvm::SmallBitVector seen(getNumDims());
  for (AffineExpr result : getResults()) {
    std::optional<int64_t> position = result.asDim();
    if (!position || seen[*position])
      return std::nullopt;
    seen.set(*position);
    positions.push_back(*position);
  }
  return positions;
}

std::optional<Permutation> AffineMap::asPermutation() const {
  auto positions = asProjection();
  return positions && positions->size() == getNumDims() ? Permutation::get(*positions)
                                                        : std::nullopt;
}

bool AffineMap::isIdentity() const {
  for (auto [position, result] : llvm::enumerate(getResults()))
    if (result.asDim() != static_cast<int64_t>(position))
      return false;
  return getNumResults() == getNumDims();
}

AffineMap AffineMap::compose(AffineMap inner) const {
  assert(inner.getNumResults() == getNumDims() && "the maps do not chain");
  SmallVector<AffineExpr> shiftedSymbols;
  for (unsigned i = 0; i < inner.getNumSymbols(); ++i)
    shiftedSymbols.push_back(AffineExpr::symbol(getContext(), getNumSymbols() + i));
  SmallVector<AffineExpr> dims;
  for (AffineExpr result : inner.getResults())
    dims.push_back(result.replace({}, shiftedSymbols));
  SmallVector<AffineExpr> results;
  for (AffineExpr result : getResults())
    results.push_back(result.replace(dims));
  return get(getContext(), inner.getNumDims(), getNumSymbols() + inner.getNumSymbols(), results);
}

IntegerSet IntegerSet::get(AffineMap constraints, ArrayRef<int64_t> isEquality) {
  return intern<IntegerSet>(constraints.getContext(), isEquality, {constraints});
}
