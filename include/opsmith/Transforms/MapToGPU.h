/// Giving loops to the blocks and threads of a GPU.
///
///   scf.forall (%i) in (8) {
///     %tile = memref.alloc() : memref<64xf32, #gpu.address_space<workgroup>>
///     memref.copy %slice, %tile
///     scf.forall (%j) in (32) { ... } {mapping = [#gpu.thread<x>]}
///   } {mapping = [#gpu.block<x>]}
///
/// `mapToBlocks` makes that a launch of 8 blocks with one thread each, so every op still runs once
/// per block. `distribute` then widens the blocks, here to 32 threads:
///
///   gpu.launch blocks(%i, ...) threads(%j, ...) workgroup(%tile : memref<64xf32, ...>) {
///     scf.for %k = %j to %c64 step %c32 { load %slice[%k]; store to %tile[%k] }
///     gpu.barrier
///     ...
///   }
///
/// Each has a check, which changes nothing, and may be called only if that finds no refusal.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Refusal.h"

#include <array>

namespace opsmith {

/// Sizes along x, y and z.
using Dim3 = std::array<int64_t, 3>;

inline constexpr Dim3 kMaxGridSize = {INT32_MAX, 65535, 65535};
inline constexpr Dim3 kMaxBlockSize = {1024, 1024, 64};
inline constexpr int64_t kMaxBlockThreads = 1024;
inline constexpr int64_t kWarpThreads = 32;

/// Why no GPU runs a grid or block of these sizes; empty if one does. Sizes may be `kDynamic`.
std::string findGridProblem(Dim3 sizes);
std::string findBlockProblem(Dim3 sizes);

/// The sizes of a `gpu.launch`; `kDynamic` for those that are not constants.
Dim3 getGridSize(Operation *launch);
Dim3 getBlockSize(Operation *launch);

/// Whether `op` is an `scf.forall` with a mapping to blocks, or with no mapping.
bool isBlockLoop(Operation *op);
bool isUnmappedLoop(Operation *op);
/// The block-mapped loops that are or lie in `root`, but for those inside another or inside a
/// launch other than `root`.
SmallVector<Operation *> findBlockLoops(Operation *root);

/// Moves `op`, whose results are unused, into a new launch of one block of one thread.
Operation *wrapInLaunch(Rewriter &rewriter, Operation *op);

/// `forall` is mapped to blocks or not mapped. If it lies in a launch, that one is resized. The
/// grid is `grid` or else follows the trip counts, and blocks take turns if there are too few.
std::optional<Refusal> checkMapToBlocks(Operation *forall, std::optional<Dim3> grid = {});
/// Returns the launch.
Operation *mapToBlocks(Rewriter &rewriter, Operation *forall, std::optional<Dim3> grid = {});

/// Widens a launch from one thread a block to `block`, and shares the block's work among them.
std::optional<Refusal> checkDistribute(Operation *launch, Dim3 block);
void distribute(Rewriter &rewriter, Operation *launch, Dim3 block, int64_t warpSize = kWarpThreads);
/// A block size that suits the work in a launch of one thread a block.
Dim3 suggestBlockSize(Operation *launch);

/// The most elements that an allocated buffer can have; nothing if there is no bound.
std::optional<int64_t> getMaxElements(Value buffer);

} // namespace opsmith
