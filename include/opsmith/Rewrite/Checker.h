/// What watches a pipeline for changes of meaning. The interpreter supplies one, in
/// Exec/CheckRewrites.h; tools that have no interpreter need only this.
#pragma once

#include "opsmith/IR/Operation.h"

#include <memory>

namespace opsmith {

class RewriteChecker {
public:
  virtual ~RewriteChecker() = default;

  /// Called when a pass or step has run on `ops`, none of which is inside another. `culprit` is
  /// such as "pass 'cse'", and `location` is that of a step. Returns false after reporting that the
  /// IR no longer means the same.
  virtual bool check(ArrayRef<Operation *> ops, const Twine &culprit, Location location = {}) = 0;
};

struct CheckOptions {
  unsigned seed = 0;
  /// A function that takes the interpreter more steps than this is not checked.
  uint64_t maxSteps = 200'000'000;
};

/// Makes a checker that holds later states of `root`, which verifies, to what it means now.
using CheckerFactory = std::unique_ptr<RewriteChecker> (*)(Operation *root, const CheckOptions &);

} // namespace opsmith
