/// The files that authors write into their definitions.
#pragma once

#include "Definition.h"

#include <deque>

namespace opsmith::suite {

/// Gives each definition the examples that hold an instance of it. Checks the examples and
/// counterexamples in `tested`, and returns whether all pass.
bool readExamples(std::deque<Definition> &definitions, DialectRegistry tested,
                  DialectRegistry loaded);

} // namespace opsmith::suite
