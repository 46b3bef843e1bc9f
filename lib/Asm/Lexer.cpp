#include "Lexer.h"

#include <array>
#include <string_view>

using namespace opsmith;

namespace {

enum LetterClass : uint8_t {
  Space = 1,
  Digit = 2,
  HexDigit = 4,
  WordStart = 8,
  WordLetter = 16,
  NameLetter = 32,
  Mark = 64,
  Escaped = 128,
};

constexpr std::array<uint8_t, 256> kClasses = [] {
  std::array<uint8_t, 256> classes{};
  auto add = [&](std::string_view letters, unsigned bits) {
    for (char letter : letters)
      classes[static_cast<uint8_t>(letter)] |= bits;
  };
  add(" \t\r\n", Space);
  add("0123456789", Digit | HexDigit | WordLetter | NameLetter);
  add("abcdefABCDEF", HexDigit);
  add("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", WordStart | WordLetter | NameLetter);
  add("$.", WordLetter | NameLetter);
  add("-", NameLetter);
  add("()[]}<>,:=+*?|/", Mark);
  add("\"\\nt", Escaped);
  return classes;
}();

bool isIn(char letter, unsigned classes) {
  return (kClasses[static_cast<uint8_t>(letter)] & classes) != 0;
}

/// Scans one token. Each function starts at `cursor` and leaves it after what it has read.
struct Scanner {
  const char *cursor;
  const char *limit;

  char look(ptrdiff_t ahead = 0) const { return limit - cursor > ahead ? cursor[ahead] : '\0'; }

  void skip(unsigned classes) {
    while (cursor != limit && isIn(*cursor, classes))
      ++cursor;
  }

  void skipBlanks() {
    for (skip(Space); look() == '/' && look(1) == '/'; skip(Space))
      while (cursor != limit && *cursor != '\n' && *cursor != '\r')
        ++cursor;
  }

  TokenKind number() {
    if (look() == '0' && look(1) == 'x' && isIn(look(2), HexDigit)) {
      cursor += 2;
      skip(HexDigit);
      return TokenKind::Integer;
    }
    skip(Digit);
    if (look() != '.')
      return TokenKind::Integer;
    ++cursor;
    skip(Digit);
    int digit = look(1) == '-' || look(1) == '+' ? 2 : 1;
    if ((look() == 'e' || look() == 'E') && isIn(look(digit), Digit)) {
      cursor += digit;
      skip(Digit);
    }
    return TokenKind::Float;
  }

  TokenKind string(TokenKind kind) {
    // A large constant is one string with no escape, which `memchr` crosses many bytes at a time.
    // Each block stays in the cache for its three searches.
    constexpr size_t kBlockSize = 16 << 10;
    ++cursor;
    for (size_t length = kBlockSize; length == kBlockSize; cursor += length) {
      StringRef block = StringRef(cursor, limit - cursor).take_front(kBlockSize);
      StringRef plain = block.substr(0, block.find('"'));
      length = std::min({plain.find('\\'), plain.find('\n'), plain.size()});
    }
    for (; cursor != limit && *cursor != '\n'; ++cursor) {
      if (*cursor == '"') {
        ++cursor;
        return kind;
      }
      if (*cursor != '\\')
        continue;
      if (isIn(look(1), HexDigit) && isIn(look(2), HexDigit))
        cursor += 2;
      else if (isIn(look(1), Escaped))
        ++cursor;
      else
        break;
    }
    return TokenKind::Invalid;
  }

  TokenKind name(TokenKind kind) {
    const char *first = ++cursor;
    skip(isIn(look(), Digit) ? Digit : NameLetter);
    return cursor == first ? TokenKind::Invalid : kind;
  }

  TokenKind symbol() {
    ++cursor;
    if (look() == '"')
      return string(TokenKind::SymbolName);
    if (!isIn(look(), WordStart))
      return TokenKind::Invalid;
    skip(WordLetter);
    return TokenKind::SymbolName;
  }

  TokenKind punctuation(unsigned length) {
    cursor += length;
    return TokenKind::Punctuation;
  }

  TokenKind token() {
    if (cursor == limit)
      return TokenKind::End;
    if (isIn(*cursor, Mark))
      return punctuation(1);
    if (isIn(*cursor, WordStart)) {
      skip(WordLetter);
      return TokenKind::Word;
    }
    if (*cursor == '%')
      return name(TokenKind::ValueName);
    if (isIn(*cursor, Digit))
      return number();
    switch (*cursor) {
    case '"':
      return string(TokenKind::String);
    case '^':
      return name(TokenKind::BlockName);
    case '!':
      return name(TokenKind::TypeName);
    case '#':
      return look(1) == '-' && look(2) == '}' ? punctuation(3) : name(TokenKind::AttrName);
    case '@':
      return symbol();
    case '-':
      return punctuation(look(1) == '>' ? 2 : 1);
    case '{':
      return punctuation(look(1) == '-' && look(2) == '#' ? 3 : 1);
    default:
      if (look() == '.' && look(1) == '.' && look(2) == '.')
        return punctuation(3);
      ++cursor;
      return TokenKind::Invalid;
    }
  }
};

} // namespace

void Lexer::resetTo(const char *position) {
  previousEnd = position;
  Scanner scanner{position, limit};
  scanner.skipBlanks();
  const char *begin = scanner.cursor;
  TokenKind kind = scanner.token();
  auto size = static_cast<size_t>(scanner.cursor - begin);
  token = {{begin, size}, kind, kind == TokenKind::Punctuation && size == 1 ? *begin : '\0'};
}

bool opsmith::isWord(StringRef text) {
  return !text.empty() && isIn(text.front(), WordStart) &&
         llvm::all_of(text, [](char letter) { return isIn(letter, WordLetter); });
}

bool opsmith::isNameLetter(char letter) { return isIn(letter, NameLetter); }

// Constants run to hundreds of megabytes, so these loops are written for the compiler to vectorize.
bool opsmith::isHex(StringRef digits) {
  uint8_t sawOther = 0;
  for (uint8_t letter : digits.bytes())
    sawOther |= (static_cast<uint8_t>(letter - '0') > 9) &
                (static_cast<uint8_t>((letter | 0x20) - 'a') > 5);
  return !sawOther && digits.size() % 2 == 0;
}

static char decodeByte(uint8_t high, uint8_t low) {
  auto decode = [](uint8_t digit) -> uint8_t { return (digit & 0xF) + (digit > '9' ? 9 : 0); };
  return static_cast<char>(decode(high) << 4 | decode(low));
}

void opsmith::decodeHex(StringRef digits, char *data) {
  for (size_t i = 0; i < digits.size() / 2; ++i)
    data[i] = decodeByte(digits[2 * i], digits[(2 * i) + 1]);
}

StringRef opsmith::decodeString(StringRef quoted, SmallVectorImpl<char> &storage) {
  StringRef text = quoted.drop_front().drop_back();
  if (!text.contains('\\'))
    return text;
  storage.resize_for_overwrite(text.size());
  char *next = storage.begin();
  for (size_t i = 0; i < text.size(); ++i) {
    char letter = text[i];
    if (letter == '\\') {
      letter = text[++i];
      if (isIn(letter, HexDigit))
        letter = decodeByte(letter, text[++i]);
      else if (letter == 'n')
        letter = '\n';
      else if (letter == 't')
        letter = '\t';
    }
    *next++ = letter;
  }
  storage.truncate(next - storage.begin());
  return {storage.data(), storage.size()};
}
