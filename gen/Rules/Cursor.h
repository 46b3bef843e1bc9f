/// Reads the words and punctuation of a rule, signature or format.
#pragma once

#include "Model/Source.h"

#include "llvm/ADT/StringExtras.h"

namespace opsmith::gen {

class Cursor {
public:
  explicit Cursor(SourceText source) : source(std::move(source)), rest(this->source.text) {}

  const SourceText &getSource() const { return source; }
  /// The position of the next token.
  size_t getOffset() {
    rest = rest.ltrim();
    return source.text.size() - rest.size();
  }
  void rewind(size_t offset) { rest = source.text.substr(offset); }
  bool atEnd() { return getOffset() == source.text.size(); }

  /// A word matches only a whole word.
  bool at(StringRef token) {
    getOffset();
    return isWordStart(token.front()) ? peekWord() == token : rest.starts_with(token);
  }
  bool consume(StringRef token) { return at(token) && rest.consume_front(token); }
  bool expect(StringRef token) { return consume(token) || error("expected '" + token + "'"); }

  /// A name, which may also hold the characters in `extra`; empty if none is next.
  StringRef peekWord(StringRef extra = "") {
    if (atEnd() || !isWordStart(rest.front()))
      return {};
    return rest.take_while(
        [&](char c) { return llvm::isAlnum(c) || c == '_' || extra.contains(c); });
  }
  StringRef takeWord(StringRef extra = "") { return take(peekWord(extra).size()); }

  /// What is left, with no space skipped, and taking from it.
  StringRef getRest() const { return rest; }
  StringRef take(size_t count) {
    StringRef taken = rest.take_front(count);
    rest = rest.substr(count);
    return taken;
  }

  /// At the next token, which it names.
  bool error(const Twine &message) {
    StringRef word = peekWord();
    StringRef next = word.empty() ? rest.take_until(llvm::isSpace).take_front(16) : word;
    bool isCpp = source.text.contains("::") || source.text.contains("$_");
    return errorAt(getOffset(),
                   message + (next.empty() ? "" : ", at '" + next.str() + "'") +
                       (isCpp ? "; this is an expression such as isFloat(self), not C++" : ""));
  }
  bool errorAt(size_t offset, const Twine &message) const {
    return gen::error(source, offset, message);
  }

  /// Bounds the depth of what is being parsed, for as long as it lives.
  class Nesting {
  public:
    explicit Nesting(Cursor &cursor) : cursor(cursor), outer(cursor.depth) {}
    Nesting(const Nesting &) = delete;
    ~Nesting() { cursor.depth = outer; }
    bool deepen() {
      constexpr unsigned kMaxDepth = 200;
      return ++cursor.depth <= kMaxDepth ||
             cursor.error("nested more than " + Twine(kMaxDepth) + " deep");
    }

  private:
    Cursor &cursor;
    unsigned outer;
  };

private:
  static bool isWordStart(char c) { return llvm::isAlpha(c) || c == '_'; }

  SourceText source;
  StringRef rest;
  unsigned depth = 0;
};

inline bool isIdentifier(StringRef name) {
  return !name.empty() && Cursor({name, {}}).peekWord() == name;
}

} // namespace opsmith::gen
