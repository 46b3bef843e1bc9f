#include "Expression.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

#include <bit>
#include <cassert>
#include <charconv>
#include <cmath>
#include <utility>

namespace opsmith::cuda {
namespace {

struct ScalarInfo {
  StringLiteral name;
  unsigned width;
};
/// In the order of `ScalarType`.
constexpr ScalarInfo kScalarInfos[] = {
    {"bool", 1},           {"int8_t", 8},    {"int16_t", 16},  {"int32_t", 32},  {"int64_t", 64},
    {"uint8_t", 8},        {"uint16_t", 16}, {"uint32_t", 32}, {"uint64_t", 64}, {"__half", 16},
    {"__nv_bfloat16", 16}, {"float", 32},    {"double", 64}};

/// Highest first.
enum class Precedence : uint8_t {
  Primary,
  Unary,
  Multiplicative,
  Additive,
  Comparison,
  Bitwise,
  And,
  Or,
  Conditional,
};

struct OperatorInfo {
  StringLiteral symbol;
  Precedence precedence;
  /// The lowest precedences that the operands may have without parentheses. They are stricter than
  /// the grammar's wherever `-Wparentheses` is, which lets all bitwise operators share one level.
  Precedence lhs, rhs;
};

OperatorInfo getOperatorInfo(Operator op) {
  using enum Precedence;
  // In the order of `Operator`.
  static constexpr OperatorInfo kInfos[] = {{"-", Unary, Primary, Primary},
                                            {"!", Unary, Primary, Primary},
                                            {"*", Multiplicative, Multiplicative, Unary},
                                            {"/", Multiplicative, Multiplicative, Unary},
                                            {"%", Multiplicative, Multiplicative, Unary},
                                            {"+", Additive, Additive, Multiplicative},
                                            {"-", Additive, Additive, Multiplicative},
                                            {"<<", Bitwise, Unary, Unary},
                                            {">>", Bitwise, Unary, Unary},
                                            {"<", Comparison, Additive, Additive},
                                            {"<=", Comparison, Additive, Additive},
                                            {">", Comparison, Additive, Additive},
                                            {">=", Comparison, Additive, Additive},
                                            {"==", Comparison, Additive, Additive},
                                            {"!=", Comparison, Additive, Additive},
                                            {"&", Bitwise, Unary, Unary},
                                            {"^", Bitwise, Unary, Unary},
                                            {"|", Bitwise, Unary, Unary},
                                            {"&&", And, And, Comparison},
                                            {"||", Or, Comparison, Comparison}};
  return kInfos[std::to_underlying(op)];
}

bool isSignedInteger(ScalarType type) {
  return type >= ScalarType::Int8 && type <= ScalarType::Int64;
}
bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }

[[maybe_unused]] bool isValidOperand(Operator op, CppType type) {
  if (op == Operator::Not || op == Operator::And || op == Operator::Or)
    return type == ScalarType::Bool;
  return type.kind == CppType::Kind::Scalar && getBitWidth(type.element) >= 32;
}

/// Whether a cast from `source` to the integer type `target` gives the same without going through
/// the integer type `middle`: either that keeps the value, or `target` drops the bits it changes.
bool isRedundantCast(CppType source, ScalarType middle, ScalarType target) {
  if (source.kind != CppType::Kind::Scalar || isFloat(source.element))
    return false;
  bool keepsValue = getBitWidth(source.element) < getBitWidth(middle) &&
                    (isSignedInteger(middle) || !isSignedInteger(source.element));
  return keepsValue || getBitWidth(target) <= getBitWidth(middle);
}

StringRef getNarrowingFunction(ScalarType type) {
  return type == ScalarType::Half ? "opsmith::toHalf" : "opsmith::toBFloat16";
}

} // namespace

StringRef getTypeName(ScalarType type) { return kScalarInfos[std::to_underlying(type)].name; }
unsigned getBitWidth(ScalarType type) { return kScalarInfos[std::to_underlying(type)].width; }

ScalarType getIntegerType(unsigned width, bool isSigned) {
  ScalarType narrowest = isSigned ? ScalarType::Int8 : ScalarType::UInt8;
  return static_cast<ScalarType>(std::to_underlying(narrowest) + std::countr_zero(width / 8));
}

std::string CppType::declare(const Twine &name) const {
  StringRef elementName = getTypeName(element);
  if (kind == Kind::Vector)
    return ("opsmith::Vector<" + elementName + ", " + Twine(length) + "> " + name).str();
  return ((kind == Kind::ConstPointer ? "const " : "") + elementName +
          (kind == Kind::Scalar ? " " : " *") + name)
      .str();
}

struct Expression::Node {
  Kind kind;
  CppType type;
  SmallVector<Expression, 2> operands = {};
  Operator op = {};
  /// The name of a variable or callee.
  std::string name = {};
  /// The value of an integer literal, or the index of an element.
  int64_t integer = 0;
  double floatValue = 0;
  unsigned nodeCount = 1;
};

Expression::Expression(Node root) {
  for (const Expression &operand : root.operands)
    root.nodeCount += operand.getNodeCount();
  node = std::make_shared<const Node>(std::move(root));
}

Expression::Kind Expression::getKind() const { return node->kind; }
CppType Expression::getType() const { return node->type; }
ArrayRef<Expression> Expression::getOperands() const { return node->operands; }
unsigned Expression::getNodeCount() const { return node->nodeCount; }

Expression Expression::makeVariable(const Twine &name, CppType type) {
  return Expression({.kind = Kind::Variable, .type = type, .name = name.str()});
}

Expression Expression::makeInteger(int64_t value, ScalarType type) {
  unsigned width = getBitWidth(type);
  value = isSignedInteger(type)
              ? llvm::SignExtend64(value, width)
              : value & static_cast<int64_t>(llvm::maskTrailingOnes<uint64_t>(width));
  return Expression({.kind = Kind::Literal, .type = type, .integer = value});
}

Expression Expression::makeFloat(double value, ScalarType type) {
  return Expression({.kind = Kind::Literal, .type = type, .floatValue = value});
}

Expression Expression::makeElement(Expression vector, int64_t index) {
  assert(index >= 0 && index < vector.getType().length && "index is out of bounds");
  ScalarType type = vector.getScalarType();
  return Expression(
      {.kind = Kind::Element, .type = type, .operands = {std::move(vector)}, .integer = index});
}

Expression Expression::makeUnary(Operator op, Expression operand) {
  CppType type = operand.getType();
  assert(isValidOperand(op, type) && "C++ would promote the operand");
  return Expression(
      {.kind = Kind::Unary, .type = type, .operands = {std::move(operand)}, .op = op});
}

Expression Expression::makeBinary(Operator op, Expression lhs, Expression rhs) {
  assert(isValidOperand(op, lhs.getType()) && (isShift(op) || lhs.getType() == rhs.getType()) &&
         "C++ would convert an operand");
  CppType type =
      getOperatorInfo(op).precedence == Precedence::Comparison ? ScalarType::Bool : lhs.getType();
  return Expression(
      {.kind = Kind::Binary, .type = type, .operands = {std::move(lhs), std::move(rhs)}, .op = op});
}

Expression Expression::makeConditional(Expression condition, Expression ifTrue,
                                       Expression ifFalse) {
  CppType type = ifTrue.getType();
  assert(condition.getType() == ScalarType::Bool && type == ifFalse.getType() &&
         "C++ would convert an operand");
  return Expression({.kind = Kind::Conditional,
                     .type = type,
                     .operands = {std::move(condition), std::move(ifTrue), std::move(ifFalse)}});
}

Expression Expression::makeCall(const Twine &callee, ArrayRef<Expression> arguments,
                                CppType result) {
  return Expression({.kind = Kind::Call,
                     .type = result,
                     .operands = SmallVector<Expression, 2>(arguments),
                     .name = callee.str()});
}

Expression Expression::convertTo(ScalarType type) const {
  ScalarType source = getScalarType();
  if (getType() == type)
    return *this;
  assert(type != ScalarType::Bool && (!isNarrowFloat(type) || isFloat(source)) &&
         "the conversion needs more than a cast");
  if (getType().kind != CppType::Kind::Scalar)
    return Expression({.kind = Kind::Cast, .type = type, .operands = {*this}});
  bool isLiteral = getKind() == Kind::Literal;
  if (isNarrowFloat(source))
    return (isLiteral ? makeFloat(node->floatValue, ScalarType::Float)
                      : makeCall("opsmith::toFloat", *this, ScalarType::Float))
        .convertTo(type);
  if (isNarrowFloat(type))
    return makeCall(getNarrowingFunction(type), *this, type);
  if (!isFloat(source) && !isFloat(type)) {
    if (isLiteral)
      return makeInteger(node->integer, type);
    if (getKind() == Kind::Cast && isRedundantCast(getOperands().front().getType(), source, type))
      return getOperands().front().convertTo(type);
  }
  return Expression({.kind = Kind::Cast, .type = type, .operands = {*this}});
}

class Expression::Printer {
public:
  /// `isConverted` says that the context converts the text to the type of `expression`.
  void print(const Expression &expression, Precedence lowest, bool isConverted) {
    const Node &node = *expression.node;
    if (isConverted && node.kind == Kind::Cast && node.type == ScalarType::Int64 &&
        node.operands[0].getType() == ScalarType::Int32)
      return print(node.operands[0], lowest, /*isConverted=*/false);
    bool needsParentheses = getPrecedence(node) > lowest;
    text += needsParentheses ? "(" : "";
    printNode(node, isConverted);
    text += needsParentheses ? ")" : "";
  }

  std::string text;

private:
  static Precedence getPrecedence(const Node &node) {
    if (node.kind == Kind::Unary || node.kind == Kind::Binary)
      return getOperatorInfo(node.op).precedence;
    if (node.kind == Kind::Literal && (node.integer < 0 || std::signbit(node.floatValue)))
      return Precedence::Unary;
    return node.kind == Kind::Conditional ? Precedence::Conditional : Precedence::Primary;
  }

  static bool isLiteral(const Expression &expression) {
    return expression.getKind() == Kind::Literal;
  }

  void printNode(const Node &node, bool isConverted) {
    ArrayRef<Expression> operands = node.operands;
    switch (node.kind) {
    case Kind::Variable:
      text += node.name;
      return;
    case Kind::Literal:
      text += isFloat(node.type.element) ? printFloat(node) : printInteger(node, isConverted);
      return;
    case Kind::Element:
      print(operands[0], Precedence::Primary, /*isConverted=*/false);
      text += ".elements[" + std::to_string(node.integer) + "]";
      return;
    case Kind::Cast:
      return printCall(getTypeName(node.type.element), operands);
    case Kind::Call:
      return printCall(node.name, operands);
    case Kind::Unary:
      text += getOperatorInfo(node.op).symbol;
      return print(operands[0], getOperatorInfo(node.op).lhs, /*isConverted=*/false);
    case Kind::Binary: {
      // The usual arithmetic conversions give one literal the type of the other operand.
      OperatorInfo info = getOperatorInfo(node.op);
      print(operands[0], info.lhs,
            isLiteral(operands[0]) && !isLiteral(operands[1]) && !isShift(node.op));
      text.append(" ").append(info.symbol).append(" ");
      return print(operands[1], info.rhs, isLiteral(operands[1]));
    }
    case Kind::Conditional:
      print(operands[0], Precedence::Comparison, /*isConverted=*/false);
      text += " ? ";
      print(operands[1], Precedence::Or, isConverted && isLiteral(operands[1]));
      text += " : ";
      return print(operands[2], Precedence::Or, isConverted && isLiteral(operands[2]));
    }
  }

  void printCall(StringRef callee, ArrayRef<Expression> arguments) {
    text.append(callee).append("(");
    llvm::interleave(
        arguments,
        [&](const Expression &argument) {
          print(argument, Precedence::Conditional, /*isConverted=*/false);
        },
        [&] { text += ", "; });
    text += ')';
  }

  static std::string printInteger(const Node &node, bool isConverted) {
    ScalarType type = node.type.element;
    if (type == ScalarType::Bool)
      return node.integer ? "true" : "false";
    // The minimum has no literal: its magnitude does not fit its type.
    std::string digits = !isSignedInteger(type)      ? std::to_string(uint64_t(node.integer)) + "u"
                         : node.integer == INT64_MIN ? "INT64_MIN"
                         : node.integer == INT32_MIN ? "INT32_MIN"
                                                     : std::to_string(node.integer);
    if (isConverted || getBitWidth(type) == 32)
      return digits;
    return (getTypeName(type) + "(" + digits + ")").str();
  }

  static std::string printFloat(const Node &node) {
    ScalarType type = node.type.element;
    char buffer[32];
    std::to_chars_result end =
        type == ScalarType::Double
            ? std::to_chars(buffer, std::end(buffer), node.floatValue)
            : std::to_chars(buffer, std::end(buffer), static_cast<float>(node.floatValue));
    std::string digits(buffer, end.ptr);
    if (digits.find_first_of(".e") == std::string::npos)
      digits += ".0";
    if (type != ScalarType::Double)
      digits += 'f';
    return isNarrowFloat(type) ? (getNarrowingFunction(type) + "(" + digits + ")").str() : digits;
  }
};

std::string Expression::print() const {
  Printer printer;
  printer.print(*this, Precedence::Conditional, /*isConverted=*/false);
  return std::move(printer.text);
}

std::string Expression::printConverted() const {
  Printer printer;
  printer.print(*this, Precedence::Conditional, /*isConverted=*/true);
  return std::move(printer.text);
}

} // namespace opsmith::cuda
