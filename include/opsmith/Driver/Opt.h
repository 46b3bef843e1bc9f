/// The `main` of opsmith-opt, and of an opt tool for any other dialects.
#pragma once

#include "opsmith/IR/Context.h"
#include "opsmith/Rewrite/Checker.h"
#include "opsmith/Rewrite/Pass.h"

namespace opsmith {

/// Returns the exit status. The builtin dialect and the core passes are always there.
/// `--verifier-suite` tests the dialects in `own` or, if there are none, all that are loaded.
/// `--check-rewrites` needs `makeChecker`, which is `exec::checkRewrites` in a tool that links it.
int optMain(int argc, char **argv, DialectRegistry dialects, ArrayRef<Pass> extraPasses = {},
            DialectRegistry own = {}, CheckerFactory makeChecker = nullptr);

} // namespace opsmith
