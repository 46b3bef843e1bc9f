/// Catching a wrong rewrite in the act, by running the IR after each pass and schedule step.
///
///   auto checker = exec::checkRewrites(module, {.seed = 1});
///   pipeline.run(module, {.checker = checker.get()});
///
///   error: step 'transform.structured.hoist_pad' changes the outputs of @main: in result0,
///   element [0, 1] is 7, not 3 (12 of 35 differ)
#pragma once

#include "opsmith/Rewrite/Checker.h"

namespace opsmith::exec {

/// Interprets each function inside `root` on seeded inputs, and keeps its outputs. One that cannot
/// be run gets a remark with the cause, and is not checked.
///
/// A function keeps its identity by its name. Its tensors may become memrefs, and its results
/// trailing arguments, as bufferization makes them.
std::unique_ptr<RewriteChecker> checkRewrites(Operation *root, const CheckOptions &options = {});

} // namespace opsmith::exec
