/// Passes, and the pipelines that run them.
///
///   std::string error;
///   auto pipeline = Pipeline::parse("builtin.module(func.func(cse),canonicalize)", passes, error);
///   pipeline->run(module, {.verifyEach = true});
#pragma once

#include "opsmith/IR/Operation.h"

#include <string>
#include <vector>

namespace opsmith {

class RewriteChecker;

/// Called after each step of a pass, with the op that spells it, and the functions or larger
/// ops that it may have changed or erased. Returning false ends the pass.
using StepHook = function_ref<bool(Operation *step, ArrayRef<Operation *> scopes)>;

struct Pass {
  /// The name in a pipeline, and the command-line flag.
  StringRef name;
  StringRef summary;
  /// Rewrites what lies inside the op. Returns false after reporting an error.
  bool (*run)(Operation *);
  /// The same, for a pass that is made of steps; otherwise null.
  bool (*runInSteps)(Operation *, StepHook afterStep) = nullptr;
  /// Whether, inside a function, it reads and changes no other function's body, and leaves the
  /// function op as it is. It is then run on each function of a module, side by side.
  bool isLocal = false;
  /// As `run`, for a local pass that cannot fail; otherwise null. It returns whether it changed
  /// anything, and a function that it did not change is not verified again.
  bool (*simplify)(Operation *) = nullptr;
};

/// `canonicalize` and `cse`.
ArrayRef<Pass> getCorePasses();

struct PipelineHooks {
  /// Whether to verify the op that a pass ran on, after each pass.
  bool verifyEach = false;
  /// Called around a pass with all the ops that it runs on, for timing and printing. `afterPass`
  /// comes before verification, and not at all if the pass failed. Either may be null.
  function_ref<void(const Pass &, ArrayRef<Operation *>)> beforePass;
  function_ref<void(const Pass &, ArrayRef<Operation *>)> afterPass;
  /// Sees the IR after each pass and each step of one. It may be null.
  RewriteChecker *checker = nullptr;
};

class Pipeline {
public:
  /// Reads `op-name(element, ...)`, where an element is the name of one of `passes`, or again such
  /// a pipeline, for the ops of that name directly inside. The name `any` stands for every op that
  /// is isolated from above. On failure, sets `error` to a message.
  static std::optional<Pipeline> parse(StringRef text, ArrayRef<Pass> passes, std::string &error);

  /// Appends a pass that runs on the root.
  void add(const Pass &pass);

  /// Each pass runs on all of its ops before the next starts. Stops after the first that fails.
  bool run(Operation *root, const PipelineHooks &hooks = {}) const;

private:
  class Parser;
  bool accepts(Operation *op) const;
  bool runElements(ArrayRef<Operation *> roots, const PipelineHooks &hooks) const;

  /// A pipeline is one pass, or else a list of elements for the ops named `anchor`.
  Pass pass = {};
  std::string anchor = "any";
  std::vector<Pipeline> elements;
};

} // namespace opsmith
