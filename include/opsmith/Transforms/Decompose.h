/// Replacing ops with the decompositions that their definitions give.
///
///   %r = math.clampf %x to [%a, %b]    =>    %m = arith.minimumf %x, %b
///                                            %r = arith.maximumf %m, %a
///
/// The decomposition of an `Elementwise` op is written for scalars. On tensors it becomes the body
/// of a `linalg.generic`, and on vectors it is repeated for each element.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

class SymbolTables;

/// What to append to the error for an op that cannot be run or compiled: advice to give it a
/// decomposition. It is empty for shipped and unregistered ops.
StringRef getDecompositionHint(Operation *op);

struct DecomposeOptions {
  /// Which of the ops that have a decomposition to replace; all of them if it is null.
  function_ref<bool(Operation *)> filter;
  /// Tables that are up to date; null to index them anew.
  SymbolTables *symbols = nullptr;
};

/// Replaces the ops inside `root` that have a decomposition, and then those that that makes.
/// Returns a refusal for each op that could not be replaced, in the order of the IR.
[[nodiscard]] SmallVector<Refusal, 0> decomposeAll(Rewriter &rewriter, Operation *root,
                                                   const DecomposeOptions &options = {});

/// The `decompose` pass. It reports refusals as errors.
bool runDecompose(Operation *root);

} // namespace opsmith
