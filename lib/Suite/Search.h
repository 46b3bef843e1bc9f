/// The search for inputs that make a definition's checks fire, and for a valid one if it has none.
///
/// Checks run in order and stop at the first failure, so a mutant that fails check i has passed all
/// before it. The search keeps a few mutants for each outcome, and breeds from those that are close
/// to a check that it still wants.
#pragma once

#include "Definition.h"

namespace opsmith::suite {

/// What the searches share.
struct Resources {
  DialectRegistry dialects;
  /// The texts of valid declared attributes and types.
  std::vector<std::string> samples;
  /// Valid files in which an op with no example might belong.
  std::vector<std::string> hosts;
  uint64_t seed = 0;
};

struct Goal {
  /// The positions of the checks to fire. Others are recorded if they happen to.
  SmallVector<size_t> checks;
  /// How many mutants in a row may bring nothing new.
  unsigned patience = 0;
  /// Whether the aim is instead to replace the known inputs by ones that are easier to read.
  bool isPolishing = false;
  /// Searches that differ in this make other random choices.
  unsigned variant = 0;
};

/// Fills in the inputs of the checks that fire, and an instance or the obstacle if there is none.
void searchOp(Definition &definition, const Goal &goal, const Resources &resources);
/// The same, and adds to the samples.
void searchAttr(Definition &definition, const Goal &goal, Resources &resources);

} // namespace opsmith::suite
