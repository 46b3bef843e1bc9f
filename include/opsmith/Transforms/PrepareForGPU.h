/// The rewrites that take no choices, and leave a module with only what kernels can be made of.
///
///   func.func @f(%a: tensor<4xf32>) -> (f32, tensor<4xf32>)
///
/// becomes a function with no calls, no tensors and no `memref.copy`:
///
///   func.func @f(%a: memref<4xf32>, %result0: memref<f32>, %result1: memref<4xf32>)
///
/// Outputs are used as those of `bufferize` are. Private functions are erased.
#pragma once

#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Transforms/Bufferize.h"

namespace opsmith {

/// The functions that are or lie in `root`.
SmallVector<func::FuncOp> getFunctions(Operation *root);
bool isPublic(func::FuncOp function);

/// Replaces every call in `functions` with its callee's body.
[[nodiscard]] std::optional<Refusal> inlineCalls(Rewriter &rewriter,
                                                 ArrayRef<func::FuncOp> functions);

/// After a refusal the module still means the same, but calls may have been inlined. With
/// `normalize`, `normalizeTensorOps` runs before fusion, and so other structured ops are left.
/// Without it, a copy from a global stays a `memref.copy`.
[[nodiscard]] std::optional<Refusal> prepareForGPU(Rewriter &rewriter, Operation *module,
                                                   const BufferizeOptions &options = {},
                                                   bool normalize = false);

} // namespace opsmith
