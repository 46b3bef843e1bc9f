/// Reports mistakes in definitions at their line and column.
///
/// TableGen keeps only one position for each record, and merges identical anonymous records. So a
/// position inside a string is found by looking for that string in the text of the definition that
/// holds it, and then in the text of its classes.
#pragma once

#include "opsmith/Support/LLVM.h"

#include "llvm/ADT/Twine.h"

#include <string>

namespace llvm {
class Record;
} // namespace llvm

namespace opsmith::gen {

struct Excerpt;

/// Where something was written.
struct Origin {
  /// The definition that is being read.
  const llvm::Record *owner = nullptr;
  /// The record whose field it is, if that is another.
  const llvm::Record *holder = nullptr;
  /// Text in the owner to point at if nothing better is found, such as `$name` or a trait.
  std::string anchor;
  /// Starts each message, as in "in trait 'X': ".
  std::string context;
  /// The anchor is written twice, and its second place is meant.
  bool isSecond = false;
  /// Text of the owner after which the anchor is looked for first, such as a field's name.
  std::string after;

  Origin heldBy(const llvm::Record *record) const {
    return {owner, record, anchor, context, false, after};
  }
  Origin at(const Twine &text) const { return {owner, holder, text.str(), context, false, after}; }
};

/// A string in one of the small languages.
struct SourceText {
  StringRef text;
  Origin origin;
};

/// These return false, so that a function that returns success can end with them.
bool error(const Origin &origin, const Twine &message);
bool error(const SourceText &source, size_t offset, const Twine &message);
/// At the first place in the owner that quotes `name`.
bool errorAtName(const Origin &origin, StringRef name, const Twine &message);
/// At the start of the main file.
bool errorInFile(const Twine &message);
void warning(const Origin &origin, const Twine &message);
/// An expression in quotes, on one line.
std::string quoteCode(StringRef text);
unsigned countErrors();
void forgetErrors();

/// Where a definition, one of its parts and one of its strings stand, for the verifier suite.
Excerpt locateName(const llvm::Record &record, StringRef name);
Excerpt locatePart(const llvm::Record &owner, StringRef name);
Excerpt locateText(const llvm::Record &owner, StringRef text);
/// A rule has one position in all the ops that inherit it, and two that read alike have two.
Excerpt locateRule(const llvm::Record &rule, const Origin &origin, StringRef text);

/// The buffer that a record is defined in, as `llvm::SrcMgr` numbers them.
unsigned getFileOf(const llvm::Record &record);
inline constexpr unsigned kMainFile = 1;

} // namespace opsmith::gen
