/// The `main` of opsmith-cuda, and of such a tool for more dialects.
#pragma once

#include "opsmith/IR/Context.h"

namespace opsmith {

/// Returns the exit status. `dialects` has the shipped ones.
int cudaMain(int argc, char **argv, DialectRegistry dialects);

} // namespace opsmith
