/// Lines of CUDA, each of which remembers the op that it came from.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith::cuda {

/// Any text as it can stand inside a `//` comment, in quotes.
std::string quote(StringRef text);
/// Such as `"a.mlir", line 6`.
std::string describeSource(Operation *op);
/// `head`, the items with commas between, and `tail`, broken into lines if it is long.
std::string layOut(const Twine &head, ArrayRef<std::string> arguments, StringRef tail);

class Listing {
public:
  /// The op behind the lines that follow.
  void setSource(Operation *op) { source = op; }
  /// Names the source's line in a comment, if the last such comment named another.
  void noteSource();

  /// `lines` has no line break at its end.
  void add(const Twine &lines);
  void open(const Twine &head);
  /// Ends a block and starts the next, as `else` does.
  void reopen(StringRef head);
  void close();
  void append(const Listing &other);

  std::string text;
  std::vector<Location> locations;

private:
  Operation *source = nullptr;
  unsigned notedLine = 0;
  unsigned depth = 0;
};

} // namespace opsmith::cuda
