/// Tokens with locations: what every part of the parser reads from and reports through.
#pragma once

#include "Lexer.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/LocationScale.h"

namespace opsmith {

/// A number, `true` or `false`, whose type is not yet known.
struct Literal {
  Token token;
  bool isNegative = false;
};

class TokenStream : public Lexer {
public:
  TokenStream(Context &context, StringRef text, Location start)
      : Lexer(text), context(context), origin(text.begin()), start(start), scale(text.size()) {}

  Location locate(const char *position) const {
    return start.advanced(scale.getDistance(position - origin));
  }
  PendingDiagnostic errorAt(const char *position) const {
    return emitError(context, locate(position));
  }
  /// Reports that `what` is missing, where it belongs: just after the token before.
  bool expected(const Twine &what) const;
  bool expect(char mark) { return consume(mark) || expectedLiteral(StringRef(&mark, 1)); }
  bool expect(StringRef literal) { return consume(literal) || expectedLiteral(literal); }

  /// One or more items, separated by commas.
  template <typename Item> bool parseList(Item item) {
    do {
      if (!item())
        return false;
    } while (consume(','));
    return true;
  }
  /// Any number of them, between brackets.
  template <typename Item> bool parseList(char open, char close, Item item) {
    return expect(open) && (consume(close) || (parseList(item) && expect(close)));
  }

  bool atLineStart() const {
    return StringRef(origin, token.begin() - origin).rtrim(" \t").ends_with("\n");
  }
  bool followsOpeningBracket() const {
    return StringRef(origin, token.begin() - origin).rtrim().ends_with("[");
  }
  bool atNumber() const { return at(TokenKind::Integer) || at(TokenKind::Float) || at('-'); }
  bool atBool() const { return at("true") || at("false"); }
  bool parseLiteral(Literal &literal);
  /// A signed number that fits in 64 bits.
  bool parseInteger(int64_t &value);
  /// The text of the next token, which is a word, a string or a symbol's name.
  StringRef takeText();

  /// Checks a node against the limits on depth and weight.
  bool admit(Attribute attr, const char *position) const;
  /// Runs `parse` one level deeper in an attribute, unless that is too deep.
  template <typename Parse> bool nested(Parse parse) {
    if (!enterLevel())
      return false;
    bool parsed = parse();
    --depth;
    return parsed;
  }

  Context &context;

private:
  bool expectedLiteral(StringRef literal) const;
  bool enterLevel();
  bool tooDeep(const char *position) const;

  const char *origin;
  Location start;
  LocationScale scale;
  unsigned depth = 0;
};

/// Gives a literal a type, or reports why it cannot have it. Both give the value's bits.
bool convertInteger(const TokenStream &stream, const Literal &literal, Type type, APInt &bits);
bool convertFloat(const TokenStream &stream, const Literal &literal, FloatType type, APInt &bits);
bool convertNumber(const TokenStream &stream, const Literal &literal, Type type, APInt &bits);

/// The number that decimal text stands for. As in MLIR, it is read as a double and then rounded.
std::optional<APFloat> readDecimal(StringRef digits, bool isNegative,
                                   const llvm::fltSemantics &semantics);

} // namespace opsmith
