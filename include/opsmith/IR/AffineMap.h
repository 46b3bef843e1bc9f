/// Affine expressions and maps.
///
/// The operators simplify as they build, to the form that MLIR's parser gives the same text:
/// constants fold and move right, so `2 + d0 + 3` is `d0 + 5`. A difference is a sum with a
/// product by -1.
#pragma once

#include "opsmith/IR/Attribute.h"
#include "opsmith/Support/Permutation.h"

namespace opsmith {

enum class AffineKind : uint8_t { Add, Mul, Mod, FloorDiv, CeilDiv, Constant, Dim, Symbol };

class AffineExpr : public AttrOfKind<AttrKind::AffineExpr> {
public:
  using AttrOfKind::AttrOfKind;
  static AffineExpr dim(Context &context, unsigned position);
  static AffineExpr symbol(Context &context, unsigned position);
  static AffineExpr constant(Context &context, int64_t value);
  static AffineExpr binary(AffineKind kind, AffineExpr lhs, AffineExpr rhs);

  AffineKind getAffineKind() const { return static_cast<AffineKind>(getInts()[0]); }
  bool isBinary() const { return getAffineKind() < AffineKind::Constant; }
  AffineExpr getLhs() const { return getChildren<AffineExpr>()[0]; }
  AffineExpr getRhs() const { return getChildren<AffineExpr>()[1]; }
  /// The value of a constant, or the position of a dimension or symbol.
  int64_t getNumber() const { return getInts()[1]; }
  std::optional<int64_t> asConstant() const { return numberIf(AffineKind::Constant); }
  std::optional<int64_t> asDim() const { return numberIf(AffineKind::Dim); }

  /// Whether no dimension appears.
  bool isSymbolic() const;
  bool usesDim(unsigned position) const;
  /// A number that divides every value of the expression; 0 for the constant 0.
  int64_t getKnownDivisor() const;

  /// Substitutes for dimensions and symbols. Those past the end of their list stay.
  AffineExpr replace(ArrayRef<AffineExpr> dims, ArrayRef<AffineExpr> symbols = {}) const;
  /// Nothing if an input is missing, a divisor is not positive or the arithmetic overflows.
  std::optional<int64_t> evaluate(ArrayRef<int64_t> dims, ArrayRef<int64_t> symbols = {}) const;

  AffineExpr operator+(AffineExpr rhs) const { return binary(AffineKind::Add, *this, rhs); }
  AffineExpr operator*(AffineExpr rhs) const { return binary(AffineKind::Mul, *this, rhs); }
  AffineExpr operator%(AffineExpr rhs) const { return binary(AffineKind::Mod, *this, rhs); }
  AffineExpr floorDiv(AffineExpr rhs) const { return binary(AffineKind::FloorDiv, *this, rhs); }
  AffineExpr ceilDiv(AffineExpr rhs) const { return binary(AffineKind::CeilDiv, *this, rhs); }
  AffineExpr operator-() const { return *this * -1; }
  AffineExpr operator-(AffineExpr rhs) const { return *this + -rhs; }

  AffineExpr operator+(int64_t rhs) const { return *this + lift(rhs); }
  AffineExpr operator-(int64_t rhs) const { return *this - lift(rhs); }
  AffineExpr operator*(int64_t rhs) const { return *this * lift(rhs); }
  AffineExpr operator%(int64_t rhs) const { return *this % lift(rhs); }
  AffineExpr floorDiv(int64_t rhs) const { return floorDiv(lift(rhs)); }
  AffineExpr ceilDiv(int64_t rhs) const { return ceilDiv(lift(rhs)); }

private:
  AffineExpr lift(int64_t value) const { return constant(getContext(), value); }
  std::optional<int64_t> numberIf(AffineKind kind) const {
    return getAffineKind() == kind ? std::optional(getNumber()) : std::nullopt;
  }
};

/// `(d0, d1)[s0] -> (d1, d0 + s0)`. A map is an attribute as it stands.
class AffineMap : public AttrOfKind<AttrKind::AffineMap> {
public:
  using AttrOfKind::AttrOfKind;
  static AffineMap get(Context &context, unsigned numDims, unsigned numSymbols,
                       ArrayRef<AffineExpr> results);
  /// The map whose results are the dimensions at `positions`.
  static AffineMap getProjection(Context &context, unsigned numDims, ArrayRef<int64_t> positions);
  static AffineMap getPermutation(Context &context, const Permutation &permutation);
  static AffineMap getIdentity(Context &context, unsigned numDims);

  unsigned getNumDims() const { return static_cast<unsigned>(getInts()[0]); }
  unsigned getNumSymbols() const { return static_cast<unsigned>(getInts()[1]); }
  unsigned getNumInputs() const { return getNumDims() + getNumSymbols(); }
  ArrayRef<AffineExpr> getResults() const { return getChildren<AffineExpr>(); }
  unsigned getNumResults() const { return static_cast<unsigned>(getResults().size()); }

  /// The dimension that each result is, if all are distinct dimensions and there are no symbols.
  std::optional<SmallVector<int64_t, 6>> asProjection() const;
  std::optional<Permutation> asPermutation() const;
  /// Whether result `i` is dimension `i`, for every dimension.
  bool isIdentity() const;

  /// The map that applies `inner` and then this. Its symbols are this map's, then `inner`'s.
  AffineMap compose(AffineMap inner) const;
};

/// `(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)`: each result of a map is at least, or equal to, 0.
class IntegerSet : public AttrOfKind<AttrKind::IntegerSet> {
public:
  using AttrOfKind::AttrOfKind;
  static IntegerSet get(AffineMap constraints, ArrayRef<int64_t> isEquality);
  AffineMap getConstraints() const { return getChildren<AffineMap>()[0]; }
  bool isEquality(unsigned position) const { return getInts()[position] != 0; }
};

} // namespace opsmith
