#include "opsmith/Transforms/Bufferize.h"
#include "opsmith/Transforms/Decompose.h"
#include "opsmith/Transforms/FoldTranspose.h"
#include "opsmith/Transforms/HoistInvariants.h"
#include "opsmith/Transforms/LowerPacks.h"
#include "opsmith/Transforms/LowerTransposes.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Schedule.h"
#include "opsmith/Transforms/Swizzles.h"

namespace opsmith {

static bool interpretSchedule(Operation *root, StepHook afterStep) {
  if (Operation *sequence = findSchedule(root))
    return runSchedule(sequence, root, afterStep);
  return root->emitError() << "found no schedule: expected a "
                              "'transform.named_sequence @__transform_main'";
}

static bool runFoldTransposes(Operation *root) {
  Rewriter rewriter(root->getContext());
  foldTransposes(rewriter, root);
  return true;
}

static bool runNormalizeTensorOps(Operation *root) {
  Rewriter rewriter(root->getContext());
  normalizeTensorOps(rewriter, root);
  return true;
}

static bool runResolveSwizzleHints(Operation *root) {
  Rewriter rewriter(root->getContext());
  resolveSwizzleHints(rewriter, root);
  return true;
}

static bool runPromoteMatmulOperands(Operation *root) {
  Rewriter rewriter(root->getContext());
  std::optional<Refusal> refusal = promoteMatmulOperands(rewriter, root);
  return !refusal || refusal->op->emitError() << refusal->reason;
}

/// Tries the rewrites on each op inside `root`, inner ones first. What they refuse stays as it is.
template <auto... rewrites> static bool runOnEachOp(Operation *root) {
  OverlapScope overlapScope;
  Rewriter rewriter(root->getContext());
  root->walkPostOrder([&](Operation *op) {
    if (op != root)
      static_cast<void>((static_cast<bool>(rewrites(rewriter, op)) || ...));
  });
  return true;
}

ArrayRef<Pass> getTransformPasses() {
  static constexpr Pass passes[] = {
      {"transform-interpreter", "Apply the module's schedule",
       [](Operation *root) { return interpretSchedule(root, nullptr); }, interpretSchedule},
      {"bufferize", "Turn tensors into buffers, in place where that is safe", runBufferize},
      {"decompose", "Replace ops with the decompositions that their definitions give",
       runDecompose},
      {"fold-transposes", "Fold transposes into the maps of the ops that read them",
       runFoldTransposes},
      {"normalize-tensor-ops",
       "Remove unit dimensions and unused results, and fold broadcasts and extensions",
       runNormalizeTensorOps},
      {"iree-codegen-resolve-swizzle-hints",
       "Move the elements of hinted buffers to their swizzled places", runResolveSwizzleHints},
      {"iree-codegen-gpu-promote-matmul-operands",
       "Copy the operands that each op's lowering_config asks for", runPromoteMatmulOperands},
      {"linalg-specialize-generic-ops", "Spell generics that transpose or copy as the named op",
       runOnEachOp<specializeTranspose>},
      {"lower-buffer-transposes", "Spell transposes of memrefs as a view and a copy",
       runOnEachOp<lowerBufferTranspose>},
      {"expand-strided-metadata", "Spell views with their offsets, sizes and strides",
       runOnEachOp<expandView>},
      {"lower-packs", "Spell packs and unpacks as a pad, a reshape and a transpose",
       runOnEachOp<lowerPack, lowerUnPack>},
      {"loop-invariant-code-motion", "Move invariant ops out of loops",
       runOnEachOp<hoistInvariants>},
  };
  return passes;
}

} // namespace opsmith
