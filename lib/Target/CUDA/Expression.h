/// Typed C++ expression trees, and their printer.
///
/// Each node has exactly the type that a C++ compiler gives its text, because operators accept only
/// operands of one type that is not subject to integer promotion. Only the printer inserts
/// parentheses, or omits a conversion that its context performs.
#pragma once

#include "opsmith/Support/LLVM.h"

#include <memory>
#include <string>

namespace opsmith::cuda {

enum class ScalarType : uint8_t {
  Bool,
  Int8,
  Int16,
  Int32,
  Int64,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Half,
  BFloat16,
  Float,
  Double,
};

StringRef getTypeName(ScalarType type);
unsigned getBitWidth(ScalarType type);
/// `width` is 8, 16, 32 or 64.
ScalarType getIntegerType(unsigned width, bool isSigned);
inline bool isFloat(ScalarType type) { return type >= ScalarType::Half; }
inline bool isNarrowFloat(ScalarType type) { return isFloat(type) && getBitWidth(type) == 16; }

struct CppType {
  enum class Kind : uint8_t { Scalar, Vector, Pointer, ConstPointer };

  CppType(ScalarType element, Kind kind = Kind::Scalar, int64_t length = 0)
      : element(element), kind(kind), length(length) {}
  bool operator==(const CppType &) const = default;
  /// Returns a declaration such as `const float *name`.
  std::string declare(const Twine &name) const;

  ScalarType element;
  Kind kind;
  /// The element count of a vector.
  int64_t length;
};

enum class Operator : uint8_t {
  Negate,
  Not,
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  BitAnd,
  BitXor,
  BitOr,
  And,
  Or,
};

/// An immutable tree. Copies share their nodes.
class Expression {
public:
  enum class Kind : uint8_t { Variable, Literal, Element, Cast, Unary, Binary, Conditional, Call };

  static Expression makeVariable(const Twine &name, CppType type);
  /// Wraps `value` to the width of `type`, which is an integer type or `Bool`.
  static Expression makeInteger(int64_t value, ScalarType type);
  /// `value` is finite, and `type` represents it exactly.
  static Expression makeFloat(double value, ScalarType type);
  static Expression makeElement(Expression vector, int64_t index);
  static Expression makeUnary(Operator op, Expression operand);
  /// The operands have one type, except for the amount of a shift.
  static Expression makeBinary(Operator op, Expression lhs, Expression rhs);
  static Expression makeConditional(Expression condition, Expression ifTrue, Expression ifFalse);
  static Expression makeCall(const Twine &callee, ArrayRef<Expression> arguments, CppType result);

  /// Converts as a C++ cast does. `type` is not `Bool`, and is a 16-bit float only if this is a
  /// float. A pointer converts to its address.
  Expression convertTo(ScalarType type) const;

  Kind getKind() const;
  CppType getType() const;
  ScalarType getScalarType() const { return getType().element; }
  ArrayRef<Expression> getOperands() const;
  unsigned getNodeCount() const;

  /// Returns text whose C++ type is `getType()`.
  std::string print() const;
  /// Returns text for a context that converts it to `getType()`: an initializer, the right side of
  /// an assignment, or the argument for a parameter of that type.
  std::string printConverted() const;

private:
  struct Node;
  class Printer;
  explicit Expression(Node node);

  std::shared_ptr<const Node> node;
};

} // namespace opsmith::cuda
