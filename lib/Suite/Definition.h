/// What the suite tests of an op, attribute or type, and what it has found so far.
#pragma once

#include "opsmith/IR/Context.h"
#include "opsmith/IR/Definition.h"

#include <string>
#include <vector>

namespace opsmith::suite {

/// One way in which the verifier can reject an instance.
struct Check {
  enum Kind : uint8_t { Presence, Constraint, BlockCount, BlockArguments, Body, Rule };

  Kind kind;
  /// What its diagnostic carries.
  Cause cause;
  const Excerpt *where;
  /// The position of its part in `Provenance::parts`.
  unsigned part = 0;
  /// In words, as in "the constraint `self > 0` on $width".
  std::string description;
  /// Whether it is a mistake for this never to fire. If not, it has another job too.
  bool mustFire = true;
  /// A file that makes it fire; empty if none is known.
  std::string input;

  bool hasFired() const { return !input.empty(); }
  /// Whether changing its part is enough to break it, so that it needs no search.
  bool isAboutOnePart() const { return kind <= BlockCount; }
};

struct Definition {
  Definition(const DialectInfo &dialect, const OpInfo &op);
  Definition(const DialectInfo &dialect, const AttrInfo &attr);

  /// The position of the check that gave `diagnostic`, if that is about one of these.
  std::optional<size_t> findCheck(const Diagnostic &diagnostic) const;

  const DialectInfo *dialect;
  /// One of the two is null.
  const OpInfo *op = nullptr;
  const AttrInfo *attr = nullptr;
  const Provenance *source;
  /// As diagnostics have it: `'toy.add'`, `'!toy.tile'`.
  std::string quotedName;
  /// In the order in which they run.
  std::vector<Check> checks;

  /// Valid files that hold an instance: its own examples first, then those of others.
  std::vector<std::string> instances;
  size_t numOwnExamples = 0;
  /// Whether `instances` is one that the suite has built.
  bool isDerived = false;
  std::vector<std::string> counterexamples;
  /// If no instance can be built, the last check that an attempt got to.
  const Check *obstacle = nullptr;
};

} // namespace opsmith::suite
