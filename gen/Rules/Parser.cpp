#include "Rules/Parser.h"

#include "Model/Model.h"
#include "opsmith/Support/Spelling.h"

#include <cmath>

using namespace opsmith;
using namespace opsmith::gen;

namespace {

class ExprParser {
public:
  explicit ExprParser(Cursor &cursor) : cursor(cursor) {}
  bool parseChoice(Expr &result);
  /// Up to the `quote`, or to the end if that is empty.
  bool parseText(Expr &result, StringRef quote);

private:
  bool parseBinary(Expr &result, size_t level);
  bool parseUnary(Expr &result);
  bool parsePrimary(Expr &result);
  bool parseNumber(Expr &result);
  bool parseElements(std::vector<Expr> &elements, StringRef close, bool &isComprehension);
  bool parseClauses(Expr &element);
  std::optional<SmallVector<StringRef>> tryMapDims();
  bool parseMapResults(Expr &result, ArrayRef<StringRef> dims);

  /// Notes that `expr` is spelled by the text from `begin` up to here.
  bool mark(Expr &expr, size_t begin) {
    expr.begin = begin;
    expr.end = cursor.getOffset();
    return true;
  }

  Cursor &cursor;
};

} // namespace

static Expr makeInt(size_t offset, size_t value) {
  return {.kind = Expr::Literal, .offset = offset, .text = std::to_string(value), .type = Ty::Int};
}

/// Makes `operand` the first argument of a new node.
static void wrap(Expr &operand, Expr::Kind kind, size_t offset, StringRef text = "") {
  Expr outer{.kind = kind, .offset = offset, .text = text.str()};
  outer.args.push_back(std::move(operand));
  operand = std::move(outer);
}

bool ExprParser::parseChoice(Expr &result) {
  Cursor::Nesting nesting(cursor);
  size_t begin = cursor.getOffset();
  if (!nesting.deepen() || !parseBinary(result, 0))
    return false;
  size_t offset = cursor.getOffset();
  if (!cursor.consume("?"))
    return true;
  wrap(result, Expr::Choice, offset);
  return parseChoice(result.args.emplace_back()) && cursor.expect(":") &&
         parseChoice(result.args.emplace_back()) && mark(result, begin);
}

bool ExprParser::parseBinary(Expr &result, size_t level) {
  static const std::vector<StringRef> levels[] = {
      {"||"}, {"&&"}, {"==", "!=", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}};
  size_t begin = cursor.getOffset();
  if (level == std::size(levels))
    return parseUnary(result) && mark(result, begin);
  if (!parseBinary(result, level + 1))
    return false;
  Cursor::Nesting nesting(cursor);
  for (;;) {
    size_t offset = cursor.getOffset();
    auto found =
        llvm::find_if(levels[level], [&](StringRef token) { return cursor.consume(token); });
    if (found == levels[level].end())
      return true;
    wrap(result, level == 0 ? Expr::Or : level == 1 ? Expr::And : Expr::Call, offset, *found);
    if (!nesting.deepen() || !parseBinary(result.args.emplace_back(), level + 1))
      return false;
    mark(result, begin);
  }
}

bool ExprParser::parseUnary(Expr &result) {
  Cursor::Nesting nesting(cursor);
  size_t offset = cursor.getOffset();
  if (cursor.at("!") || cursor.at("-")) {
    StringRef sign = cursor.take(1);
    if (!nesting.deepen() || !parseUnary(result))
      return false;
    if (sign == "-" && result.kind == Expr::Literal && llvm::isDigit(result.text.front()))
      result.text.insert(0, "-");
    else
      wrap(result, Expr::Call, offset, sign);
    return true;
  }
  if (!parsePrimary(result) || !mark(result, offset))
    return false;
  for (offset = cursor.getOffset(); cursor.consume("["); offset = cursor.getOffset()) {
    wrap(result, Expr::Call, offset, "[]");
    if (!nesting.deepen() || !parseChoice(result.args.emplace_back()) || !cursor.expect("]"))
      return false;
  }
  return true;
}

bool ExprParser::parseNumber(Expr &result) {
  char last = 0;
  bool isHex = cursor.getRest().starts_with("0x");
  auto continues = [&](char c) {
    bool isExponent = !isHex && llvm::toLower(std::exchange(last, c)) == 'e';
    return llvm::isAlnum(c) || c == '.' || (isExponent && (c == '-' || c == '+'));
  };
  StringRef digits = cursor.take(cursor.getRest().take_while(continues).size());
  int64_t whole = 0;
  double real = 0;
  if (!digits.getAsInteger(isHex ? 0 : 10, whole)) {
    result = makeInt(result.offset, whole);
    return true;
  }
  digits.consume_back("f");
  if (isHex || digits.find_first_of(".eE") == StringRef::npos || !llvm::to_float(digits, real) ||
      !std::isfinite(real))
    return cursor.errorAt(result.offset, "'" + digits + "' is not a 64-bit number");
  result.text = digits;
  result.type = Ty::Float;
  return true;
}

bool ExprParser::parsePrimary(Expr &result) {
  result.offset = cursor.getOffset();
  bool isComprehension = false;
  if (cursor.at("'") || cursor.at("\""))
    return parseText(result, cursor.take(1));
  if (std::optional<SmallVector<StringRef>> dims = tryMapDims())
    return parseMapResults(result, *dims);
  if (cursor.consume("("))
    return parseChoice(result) && cursor.expect(")");
  if (cursor.consume("[")) {
    result.kind = Expr::List;
    if (!parseElements(result.args, "]", isComprehension))
      return false;
    if (isComprehension)
      result = Expr(std::move(result.args.front()));
    return true;
  }
  if (!cursor.atEnd() && llvm::isDigit(cursor.getRest().front()))
    return parseNumber(result);
  // An op may be named as its C++ class is, with namespaces.
  cursor.consume("::");
  result.text = cursor.takeWord(".");
  while (!result.text.empty() && cursor.getRest().starts_with("::")) {
    result.text += cursor.take(2);
    result.text += cursor.takeWord(".");
  }
  if (result.text.empty() && cursor.at("$"))
    return cursor.error("rules name operands and attributes without '$'");
  if (result.text.empty())
    return cursor.error("expected an expression");
  result.kind = cursor.consume("(") ? Expr::Call : Expr::Name;
  return result.kind == Expr::Name || parseElements(result.args, ")", isComprehension);
}

/// `a, b` or `x for x in xs`, up to and including `close`.
bool ExprParser::parseElements(std::vector<Expr> &elements, StringRef close,
                               bool &isComprehension) {
  if (cursor.consume(close))
    return true;
  if (!parseChoice(elements.emplace_back()))
    return false;
  isComprehension = cursor.at("for");
  if (isComprehension)
    return parseClauses(elements.back()) && cursor.expect(close);
  while (cursor.consume(","))
    if (!parseChoice(elements.emplace_back()))
      return false;
  return cursor.expect(close);
}

bool ExprParser::parseClauses(Expr &element) {
  wrap(element, Expr::Comprehension, element.offset);
  Cursor::Nesting nesting(cursor);
  while (cursor.at("for") || cursor.at("if")) {
    Expr clause{.kind = cursor.takeWord() == "for" ? Expr::For : Expr::If,
                .offset = cursor.getOffset()};
    if (clause.kind == Expr::For) {
      clause.text = cursor.takeWord();
      if (clause.text.empty())
        return cursor.error("expected a name after 'for'");
      if (!cursor.expect("in"))
        return false;
    }
    if (!nesting.deepen() || !parseChoice(clause.args.emplace_back()))
      return false;
    element.args.push_back(std::move(clause));
  }
  return true;
}

/// Takes `(i, j) ->` if that is next.
std::optional<SmallVector<StringRef>> ExprParser::tryMapDims() {
  size_t start = cursor.getOffset();
  SmallVector<StringRef> dims;
  if (cursor.consume("(")) {
    while (!cursor.peekWord().empty()) {
      dims.push_back(cursor.takeWord());
      if (!cursor.consume(","))
        break;
    }
    if (cursor.consume(")") && cursor.consume("->"))
      return dims;
  }
  cursor.rewind(start);
  return std::nullopt;
}

static void replaceDims(Expr &expr, ArrayRef<StringRef> dims) {
  for (Expr &arg : expr.args)
    replaceDims(arg, dims);
  const auto *dim = llvm::find(dims, expr.text);
  if (expr.kind != Expr::Name || dim == dims.end())
    return;
  expr = makeInt(expr.offset, dim - dims.begin());
  wrap(expr, Expr::Call, expr.offset, "dimExpr");
}

/// A map literal is short for `affineMap(n, [...])`, with `dimExpr(i)` for each dimension's name.
bool ExprParser::parseMapResults(Expr &result, ArrayRef<StringRef> dims) {
  Expr results{.kind = Expr::List, .offset = result.offset};
  bool isComprehension = false;
  if (!cursor.expect("(") || !parseElements(results.args, ")", isComprehension))
    return false;
  for (Expr &expr : results.args)
    if (expr.kind == Expr::Literal)
      wrap(expr, Expr::Call, expr.offset, "constantExpr");
  replaceDims(results, dims);
  result.kind = Expr::Call;
  result.text = "affineMap";
  result.args = {makeInt(result.offset, dims.size()), std::move(results)};
  return true;
}

/// Braces, and quotes in quoted text, stand for themselves when doubled.
bool ExprParser::parseText(Expr &result, StringRef quote) {
  bool isQuoted = !quote.empty();
  result.kind = Expr::Text;
  auto addCharacter = [&](StringRef character) {
    if (result.args.empty() || result.args.back().kind != Expr::Words)
      result.args.push_back({.kind = Expr::Words});
    result.args.back().text += character;
  };
  while (!cursor.getRest().empty()) {
    StringRef rest = cursor.getRest();
    if (rest.starts_with("{{") || rest.starts_with("}}") ||
        (isQuoted && rest.starts_with((quote + quote).str()))) {
      addCharacter(cursor.take(2).take_front());
      continue;
    }
    StringRef character = cursor.take(1);
    if (isQuoted && character == quote)
      return true;
    if (character != "{")
      addCharacter(character);
    else if (!parseChoice(result.args.emplace_back()) || !cursor.expect("}"))
      return false;
  }
  return !isQuoted || cursor.errorAt(result.offset, "the string has no closing quote");
}

std::optional<Expr> gen::parseExpr(Cursor &cursor) {
  Expr expr;
  return ExprParser(cursor).parseChoice(expr) ? std::optional(std::move(expr)) : std::nullopt;
}

std::optional<Expr> gen::parseMessage(Cursor &cursor) {
  Expr expr;
  return ExprParser(cursor).parseText(expr, "") ? std::optional(std::move(expr)) : std::nullopt;
}

std::optional<Ty> gen::parseType(Cursor &cursor, EnumLookup lookupEnum) {
  size_t offset = cursor.getOffset();
  StringRef word = cursor.takeWord();
  if (word == "list") {
    Cursor::Nesting nesting(cursor);
    std::optional<Ty> element =
        nesting.deepen() && cursor.expect("<") ? parseType(cursor, lookupEnum) : std::nullopt;
    return element && cursor.expect(">") ? std::optional(element->list()) : std::nullopt;
  }
  if (word == "T")
    return Ty::Generic;
  if (const auto *known = llvm::find(kKindNames, word); known != std::end(kKindNames))
    return static_cast<Ty::Kind>(known - std::begin(kKindNames));
  if (const Enum *enumDef = lookupEnum(word))
    return Ty(Ty::Case, 0, enumDef);
  cursor.errorAt(offset, "unknown type '" + word + "'" + didYouMean(word, kKindNames));
  return std::nullopt;
}

std::optional<Variable> gen::parseTypedName(Cursor &cursor, EnumLookup lookupEnum) {
  StringRef name = cursor.takeWord();
  if (name.empty() ? !cursor.error("expected a name") : !cursor.expect(":"))
    return std::nullopt;
  std::optional<Ty> type = parseType(cursor, lookupEnum);
  return type ? std::optional(Variable{name.str(), *type}) : std::nullopt;
}

bool gen::parseSignature(Cursor &cursor, EnumLookup lookupEnum, Function &function) {
  function.name = cursor.takeWord();
  if (function.name.empty())
    function.name = cursor.take(cursor.getRest().find_first_not_of("!=<>+-*/%[]"));
  if (function.name.empty())
    return cursor.error("expected the function's name");
  if (!cursor.expect("("))
    return false;
  while (!cursor.consume(")")) {
    if (!function.parameters.empty() && !cursor.expect(","))
      return false;
    size_t offset = cursor.getOffset();
    std::optional<Variable> parameter = parseTypedName(cursor, lookupEnum);
    if (!parameter)
      return false;
    for (const Variable &other : function.parameters)
      if (other.name == parameter->name)
        return cursor.errorAt(offset, "two parameters are named '" + other.name + "'");
    function.parameters.push_back(*parameter);
  }
  std::optional<Ty> result = cursor.expect("->") ? parseType(cursor, lookupEnum) : std::nullopt;
  if (!result)
    return false;
  function.result = *result;
  if (result->kind == Ty::Generic && !function.isGeneric())
    return cursor.errorAt(0, "the result mentions T, but no parameter does");
  return cursor.atEnd() || cursor.error("expected the end of the signature");
}
