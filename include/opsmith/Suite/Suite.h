/// The verifier suite: the tests that a dialect's definitions imply.
///
/// Each example must verify and round-trip. Mutating the examples then gives, for each constraint
/// and rule, an input that breaks it; one for which none is found is reported as dead. See
/// docs/verifier-suite.md.
#pragma once

#include "opsmith/IR/Context.h"

#include <string>

namespace opsmith {

struct SuiteOptions {
  static constexpr unsigned kDefaultEffort = 200000;

  /// How many mutants are tried on a definition before its last rules are given up on.
  unsigned effort = kDefaultEffort;
  unsigned seed = 0;
  /// If not empty, the folder that gets the cases as lit files, whose `RUN` lines call `tool`.
  std::string litFolder;
  std::string tool;
};

/// Tests the definitions in `tested`, with all of `loaded` available to their examples. Prints the
/// coverage to standard output and errors to standard error, and returns whether there were none.
bool runVerifierSuite(DialectRegistry loaded, DialectRegistry tested, const SuiteOptions &options);

} // namespace opsmith
