/// Promotion that an op asks for itself, in its `lowering_config` attribute.
///
///   linalg.matmul {lowering_config = #iree_gpu.lowering_config<{promote_operands = [0],
///       promotion_types = [#iree_gpu.swizzle_operand<copy_config = #c, swizzle = #s>]}>}
///       ins(%a, %b : tensor<32x64xf32>, ...)
///
/// becomes, on tensors,
///
///   %flat = tensor.empty() : tensor<2048xf32>
///   %hint = iree_codegen.swizzle_hint %flat[#s]
///   %tile = tensor.expand_shape %hint [[0, 1]] output_shape [32, 64]
///   %copy = linalg.copy {lowering_config = #c} ins(%a) outs(%tile)
///   linalg.matmul ... ins(%copy, %b)
///
/// A kernel stages tiles and not whole operands, so there the requests wait until the op is tiled.
/// A swizzle that cannot be applied gets a remark. See docs/swizzles.md.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Swizzle.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

inline constexpr llvm::StringLiteral kLoweringConfig = "lowering_config";

/// Whether `config` is one that a staging copy may have. It may be null.
bool isCopyConfig(Attribute config);

struct PromotionRequest {
  unsigned operand;
  /// The `lowering_config` of the copy, such as `#iree_gpu.use_global_load_dma`.
  Attribute copyConfig;
  std::optional<Swizzle> swizzle;
};
using PromotionRequests = SmallVector<PromotionRequest, 3>;

/// What the op's `lowering_config` asks for; nothing if it has none. Refuses a malformed one.
OrRefusal<PromotionRequests> getPromotionRequests(Operation *op);
/// Replaces the requests in the op's `lowering_config`, and keeps its other entries.
void setPromotionRequests(Rewriter &rewriter, Operation *op, ArrayRef<PromotionRequest> requests);

/// Copies each tensor that `op`, a structured op, asks for. A fill is left alone, and any other
/// structured producer but a transpose only gets the copy's config. For an init, the result is
/// copied.
[[nodiscard]] std::optional<Refusal> promoteRequestedOperands(Rewriter &rewriter, Operation *op);
/// The same for every structured op inside `root`.
[[nodiscard]] std::optional<Refusal> promoteMatmulOperands(Rewriter &rewriter, Operation *root);

/// The inverse, for what is staged outside any kernel: copies of tensors, and hints on those or on
/// memrefs, become requests of the structured ops that read them.
[[nodiscard]] std::optional<Refusal> deferPromotions(Rewriter &rewriter, Operation *root);

/// Stages in workgroup memory what the ops on memrefs inside `launch` ask for, and removes their
/// requests. An op whose tiles would not fit is tiled further.
void promoteRequestedTiles(Rewriter &rewriter, Operation *launch);

} // namespace opsmith
