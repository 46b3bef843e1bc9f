/// What the suite prints: messages at places in .td files, and the coverage.
#pragma once

#include "Definition.h"

#include <deque>

namespace opsmith::suite {

/// Prints `file:line:col: severity: message` to standard error.
void report(const Excerpt &where, Severity severity, const Twine &message);

/// The checks that are written once, in one place: an inherited rule is one for all its ops.
class Coverage {
public:
  struct Entry {
    bool hasFired() const;
    /// Whether it is one that should have fired, and has not.
    bool isMissed() const;
    const Check &getCheck() const { return holders.front().first->checks[holders.front().second]; }

    /// The definitions under test that have it, and its position in each.
    SmallVector<std::pair<Definition *, size_t>, 1> holders;
    /// Whether it was written for other dialects too, whose own suite answers for it.
    bool isBorrowed = false;
  };

  Coverage(std::deque<Definition> &definitions, DialectRegistry tested);

  ArrayRef<Entry> getEntries() const { return entries; }

  /// Names each constraint and rule that has not fired. Returns whether that is no error.
  bool reportUnfired() const;
  void printTable(raw_ostream &os) const;

private:
  const std::deque<Definition> &definitions;
  DialectRegistry tested;
  std::vector<Entry> entries;
};

} // namespace opsmith::suite
