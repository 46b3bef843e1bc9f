// The schedule steps that take a contraction on memrefs to a kernel, in the order that they run.

#ifndef OPSMITH_TRANSFORM_CONTRACTION_TD
#define OPSMITH_TRANSFORM_CONTRACTION_TD

include "opsmith/Dialect/IREECodegen/IREECodegen.td"
include "opsmith/Dialect/Transform/Core.td"

class Transform_ContractionOp<string mnemonic, dag options, string optionsFormat>
    : Transform_Op<mnemonic> {
  let arguments = !con((ins Transform_Handle:$target), options);
  let results = (outs Transform_Handle:$transformed);
  let methods = [Method<"consumed", "[target]">];
  let assemblyFormat = "$target " # optionsFormat # !cast<string>(Transform_TypesFormat);
}

class Transform_ContractionExample<code steps> : Transform_Schedule<[{
    %op = transform.structured.match interface{LinalgOp} in %root : (!any) -> !any}] # steps>;

def Transform_SplitContractionOp : Transform_ContractionOp<"structured.split_contraction",
    (ins Variadic<Transform_Handle>:$neighbours), "(`with` $neighbours^)?"> {
  let summary = "Splits a contraction into a sum from zero, and one elementwise op after it";
  let description = [{
    The sum goes to a temporary, of 32 bits for narrower types. The epilogue adds the init, and does
    the work of the `neighbours` that lead up to the init or on from it. Neighbours that only
    transpose, broadcast or widen an input fold into the sum. Both ops' first loops are those of the
    last output, from the slowest to the fastest. A loop that continues another in every operand is
    merged into it, and then runs once.
  }];
  let results = (outs Transform_Handle:$sum, Transform_Handle:$epilogue);
  let methods = [Method<"consumed", "operands">];
  let examples = [Transform_ContractionExample<[{
    %fill, %matmul, %bias = transform.split_handle %op : (!any) -> (!any, !any, !any)
    %sum, %epilogue = transform.structured.split_contraction %matmul with %fill, %bias
        : (!any, !any, !any) -> (!any, !any)
  }]>.text];
}

def Transform_FuseProducersOp : Transform_ContractionOp<"structured.fuse_producers",
    (ins Transform_Handle:$tile), "`into` $tile"> {
  let summary = "Computes a temporary tile by tile, in the loop that reads it";
  let description = [{
    `tile` lies in an `scf.forall` and reads a slice of the allocation that the target updates. All
    ops that write it move into the loop, and work on a buffer of the slice's size.
  }];
  let examples = [Transform_ContractionExample<[{
    %fill, %sum, %epilogue = transform.split_handle %op : (!any) -> (!any, !any, !any)
    %tile, %grid = transform.structured.tile_using_forall %epilogue tile_sizes [64, 64]
        : (!any) -> (!any, !any)
    %fused = transform.structured.fuse_producers %sum into %tile : (!any, !any) -> !any
  }]>.text];
}

def Transform_StageContractionOp : Transform_ContractionOp<"gpu.stage_contraction",
    (ins DenseI64ArrayAttr:$sizes, OptionalAttr<IREECodegen_SwizzleAttr>:$lhs_swizzle,
         OptionalAttr<IREECodegen_SwizzleAttr>:$rhs_swizzle,
         OptionalAttr<IREECodegen_SwizzleAttr>:$sum_swizzle), "`sizes` `=` $sizes"> {
  let summary = "Promotes the tiles of a contraction to workgroup buffers, padded with zeros";
  let description = [{
    `sizes` has a power of two for each loop. All are 1 but a row loop's, a column loop's and a
    summed loop's. An input's buffer keeps the order that its dimensions have in memory.
  }];
  let examples = [Transform_ContractionExample<[{
    %staged = transform.gpu.stage_contraction %op sizes = [128, 128, 64]
        {lhs_swizzle = #iree_codegen.xor_shuffle<64, 8>} : (!any) -> !any
  }]>.text];
}

def Transform_MapRowsToThreadsOp : Transform_ContractionOp<"gpu.map_rows_to_threads",
    (ins I64Attr:$threads, I64Attr:$width), "`threads` `=` $threads `width` `=` $width"> {
  let summary = "Shares the tile of an elementwise op among threads, in pieces of rows";
  let description = [{
    Two loops of the tile run more than once, and the later makes the rows. A piece has `width`
    elements if the operands' alignment allows, and else one.
  }];
  let results = (outs);
  let examples = [Transform_ContractionExample<[{
    transform.gpu.map_rows_to_threads %op threads = 128 width = 4 : (!any) -> ()
  }]>.text];
}

def Transform_MapContractionToWarpsOp : Transform_ContractionOp<"gpu.map_contraction_to_warps",
    (ins ConfinedAttr<DenseI64ArrayAttr, [ArrayCount<2>]>:$warps, UnitAttr:$tensor_cores,
         UnitAttr:$async_copies), "`warps` `=` $warps"> {
  let summary = "Keeps the sum of a staged contraction in the registers of a grid of warps";
  let description = [{
    With `tensor_cores` they use `nvgpu.ldmatrix` and `nvgpu.mma.sync`, and else each thread has a
    tile of scalars. With `async_copies` the inputs are staged by `nvgpu.device_async_copy`, as
    wide as their alignment allows. Where that shows only at run time, there are two versions of
    the loop over blocks, and the results name the loops of both.
  }];
  let results = (outs Transform_Handle:$sum_loops, Transform_Handle:$block_loops);
  let examples = [Transform_ContractionExample<[{
    %loops, %grids = transform.gpu.map_contraction_to_warps %op warps = [2, 2]
        {async_copies, tensor_cores} : (!any) -> (!any, !any)
  }]>.text];
}

def Transform_PipelineOp : Transform_ContractionOp<"gpu.pipeline", (ins I64Attr:$stages),
                                                   "`stages` `=` $stages"> {
  let summary = "Runs the staging copies of a loop ahead of the code that reads them";
  let description = [{
    The target is a loop of a sum that was mapped to warps with `async_copies`. Its buffers get room
    for `stages` iterations, and an iteration is left with one barrier.
  }];
  let examples = [Transform_Schedule<[{
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!any) -> !any
    %pipelined = transform.gpu.pipeline %loop stages = 3 : (!any) -> !any
  }]>.text];
}

def Transform_OverlayBuffersOp : Transform_Op<"gpu.overlay_buffers"> {
  let summary = "Lets workgroup buffers that are never needed at once share their bytes";
  let description = [{
    The target is a block-mapped `scf.forall`, and the buffers are those that its body allocates.
    Their swizzle hints are resolved first.
  }];
  let arguments = (ins Transform_Handle:$target);
  let assemblyFormat = "$target attr-dict `:` type($target)";
  let examples = [Transform_Schedule<[{
    %grid = transform.structured.match ops{["scf.forall"]} in %root : (!any) -> !any
    transform.gpu.overlay_buffers %grid : !any
  }]>.text];
}

#endif
