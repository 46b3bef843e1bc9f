/// The `main` of opsmith-run, and of a run tool for any other dialects.
#pragma once

#include "opsmith/IR/Context.h"

namespace opsmith {

/// Returns the exit status. `dialects` has the shipped ones among them.
int runMain(int argc, char **argv, DialectRegistry dialects);

} // namespace opsmith
