/// What a type or attribute can be, as far as the tests on it tell before there is any IR.
#pragma once

#include "Model/Model.h"

namespace opsmith::gen {

/// Three sets, each with all that is possible and perhaps more.
struct Kinds {
  enum Form : uint32_t {
    Scalar = 1 << 0,
    Vector = 1 << 1,
    Tensor = 1 << 2,
    UnrankedTensor = 1 << 3,
    MemRef = 1 << 4,
    UnrankedMemRef = 1 << 5,
    Number = 1 << 6,
    String = 1 << 7,
    Array = 1 << 8,
    Dictionary = 1 << 9,
    Symbol = 1 << 10,
    Map = 1 << 11,
    OtherAttr = 1 << 12,
    Ranked = Vector | Tensor | MemRef,
    Shaped = Ranked | UnrankedTensor | UnrankedMemRef,
    Types = Scalar | Shaped,
  };

  uint32_t forms = ~0U;
  /// Of `elementType(x)`, by family and width.
  uint32_t elements = ~0U;
  /// A bit for each rank; the last stands for all higher ones too.
  uint32_t ranks = ~0U;

  bool isEmpty() const { return forms == 0 || elements == 0 || ranks == 0; }
  bool canBe(uint32_t wanted) const { return (forms & wanted) != 0; }
  bool canBeFunction() const;
  /// What `elementType` gives for these.
  Kinds getElements() const;

  Kinds operator&(Kinds other) const {
    return {forms & other.forms, elements & other.elements, ranks & other.ranks};
  }
  bool operator==(const Kinds &) const = default;
  Kinds operator|(Kinds other) const;
};

Kinds getKinds(const Constraint &constraint);
/// What the type of an attribute that is read as a number can be.
Kinds getKindsOfNumber(const Codec &codec);
/// What `subject` can be where `test` holds.
Kinds getKindsWhere(const Expr &test, const Variable &subject);
/// What `subject` must be for `expr` to have a value at all.
Kinds getKindsToCompute(const Expr &expr, const Variable &subject);

/// Whether some type may meet both constraints.
bool canShareType(const Constraint &a, const Constraint &b);

/// `expr` without the conversions and the `type(...)` around it.
const Expr &getCore(const Expr &expr);
const Expr &getCore(Expr &&) = delete;
bool isVariable(const Expr &expr, const Variable &variable);
/// The name of a call's C++ function or operator, less the core's namespace.
StringRef getNativeName(const Expr &expr);

} // namespace opsmith::gen
