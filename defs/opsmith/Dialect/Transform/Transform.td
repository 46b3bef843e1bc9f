// The schedule steps that find and transform structured ops, and map loops to a GPU.
// Each gives the same results or is refused.

#ifndef OPSMITH_TRANSFORM_TD
#define OPSMITH_TRANSFORM_TD

include "opsmith/Dialect/Common/Slices.td"
include "opsmith/Dialect/GPU/Mapping.td"
include "opsmith/Dialect/IREECodegen/IREECodegen.td"
include "opsmith/Dialect/Transform/Contraction.td"
include "opsmith/Dialect/Transform/Core.td"

def Transform_MatchInterface : I32EnumAttr<"MatchInterface", "a kind of op",
    [EnumCase<"LinalgOp", 0>, EnumCase<"TilingInterface", 1>, EnumCase<"LoopLikeInterface", 2>]> {
  let cppNamespace = Transform_Dialect.cppNamespace;
}

def Transform_MatchOp : Transform_Op<"structured.match"> {
  let summary = "Finds ops inside a target";
  let description = "Gives those that pass every filter, inner ops first.";
  let arguments = (ins Transform_Handle:$target, OptionalAttr<StrArrayAttr>:$ops,
                       OptionalAttr<Transform_MatchInterface>:$interface,
                       OptionalAttr<DictionaryAttr>:$op_attrs,
                       OptionalAttr<TypeAttr>:$filter_result_type,
                       OptionalAttr<TypeArrayAttr>:$filter_operand_types);
  let results = (outs Transform_Handle:$result);
  let assemblyFormat = [{
    (`ops` `{` $ops^ `}`)? (`interface` `{` $interface^ `}`)? (`attributes` $op_attrs^)?
    (`filter_result_type` `=` $filter_result_type^)?
    (`filter_operand_types` `=` $filter_operand_types^)?
    `in` $target
  }] # !cast<string>(Transform_TypesFormat);
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %marked = transform.structured.match interface{LinalgOp} attributes {hot} in %root
        : (!any) -> !any
  }]>.text];
}

// A step that consumes its target.
class Transform_RewritingOp<string mnemonic, dag options, string optionsFormat = "",
                            list<Trait> traits = [], TypeConstraint targetType = Transform_Handle>
    : Transform_Op<mnemonic, traits> {
  let arguments = !con((ins targetType:$target), options);
  let results = (outs Transform_Handle:$transformed);
  let methods = [Method<"consumed", "[target]">];
  let assemblyFormat = "$target " # optionsFormat # !cast<string>(Transform_TypesFormat);
}

class Transform_List<Attr base = DenseI64ArrayAttr> : DefaultValuedOptionalAttr<base, "[]">;
class Transform_StoredList<Attr base> : DefaultValuedAttr<base, "[]">;

def Transform_TileUsingForOp : Transform_RewritingOp<"structured.tile_using_for",
    (ins Variadic<Transform_HandleOrParam>:$dynamic_sizes, Transform_List<>:$static_sizes,
         Transform_List<>:$interchange, Transform_List<DenseBoolArrayAttr>:$scalable_sizes),
    "`tile_sizes` ` ` `[` mixed($dynamic_sizes, $static_sizes, $scalable_sizes) `]` "
    "(`interchange` `=` $interchange^)?"> {
  let summary = "Tiles structured ops with `scf.for` loops";
  let description = "Each size that is not 0 makes a loop. `interchange` orders the loops.";
  let results = (outs Transform_Handle:$tiled_linalg_op, Variadic<Transform_Handle>:$loops);
  let rules = [
    MixedList<"dynamic_sizes", "static_sizes">,
    Rule<"size(scalable_sizes) == size(static_sizes)",
         "expected same number of sizes ({size(static_sizes)}) and scalable sizes "
         "({size(scalable_sizes)})">,
    Let<"numLoops", "size(static_sizes) - count(static_sizes, 0)">,
    Rule<"size(loops) == numLoops",
         "expected number of loops to tile ({numLoops}) to match number of `loops` results "
         "({size(loops)})">
  ];
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %tiled, %loops:2 = transform.structured.tile_using_for %matmul tile_sizes [32, 16, 0]
        interchange = [1, 0, 2] : (!any) -> (!any, !any, !any)
  }]>.text];
}

class Transform_SizesFormat<string name> {
  string text = "`" # name # "` (`*` `(` $packed_" # name # "^ `)` implied($static_" # name
      # " = [])) : (` ` `[` mixed($" # name # ", $static_" # name # ") `]`)?";
}

def Transform_TileUsingForallOp : Transform_RewritingOp<"structured.tile_using_forall",
    (ins Variadic<Transform_HandleOrParam>:$num_threads,
         Variadic<Transform_HandleOrParam>:$tile_sizes,
         Optional<Transform_HandleOrParam>:$packed_num_threads,
         Optional<Transform_HandleOrParam>:$packed_tile_sizes,
         Transform_List<>:$static_num_threads, Transform_List<>:$static_tile_sizes,
         OptionalAttr<DeviceMappingArrayAttr>:$mapping),
    "oilist(" # Transform_SizesFormat<"num_threads">.text # " | "
    # Transform_SizesFormat<"tile_sizes">.text
    # ") (`(` `mapping` `=` $mapping^ `)`)?", [AttrSizedOperandSegments]> {
  let summary = "Tiles structured ops with an `scf.forall` loop";
  let description = [{
    Give the sizes of the tiles, or how many there are. Only parallel loops can be tiled.
  }];
  let results = (outs Transform_Handle:$tiled_op, Transform_Handle:$forall_op);
  let rules = [
    MixedList<"num_threads", "static_num_threads">,
    MixedList<"tile_sizes", "static_tile_sizes">,
    Let<"byCount", "count([size(static_num_threads) > 0, present(packed_num_threads)], true)">,
    Let<"bySize", "count([size(static_tile_sizes) > 0, present(packed_tile_sizes)], true)">,
    Rule<"byCount <= 1 && bySize <= 1",
         "a list of sizes and its packed form are mutually exclusive">,
    Rule<"byCount + bySize > 0",
         "either (packed_)num_threads or (packed_)tile_sizes must be specified">
  ];
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %tile, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [64, 64]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!any) -> (!any, !any)
    %part, %threads = transform.structured.tile_using_forall %tile num_threads [8, 16]
        (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!any) -> (!any, !any)
  }]>.text];
}

def Transform_PadOp : Transform_RewritingOp<"structured.pad",
    (ins Transform_StoredList<ArrayAttr>:$padding_values,
         Transform_StoredList<ConfinedAttr<I64ArrayAttr, [ArrayNonNegative]>>:$padding_dimensions,
         Variadic<Transform_HandleOrParam>:$pad_to_multiple_of,
         Transform_List<>:$static_pad_to_multiple_of,
         Transform_StoredList<I64ArrayAttr>:$nofold_flags,
         Transform_StoredList<IndexListArrayAttr>:$transpose_paddings,
         Transform_List<ConfinedAttr<I64ArrayAttr, [ArrayNonNegative]>>:$hoist_paddings,
         DefaultValuedStrAttr<StrAttr, "bufferization.materialize_in_destination">:$copy_back_op,
         UnitAttr:$use_prescribed_tensor_shapes),
    [{(`pad_to_multiple_of` ` ` `[` mixed($pad_to_multiple_of, $static_pad_to_multiple_of)^ `]`)?
      (`use_prescribed_tensor_shapes` $use_prescribed_tensor_shapes^)?}]> {
  let summary = "Pads the operands of structured ops to static sizes";
  let description = [{
    `padding_dimensions` lists loops. A padding value that would change the result is refused.
    Each operand's pad is hoisted over as many loops as `hoist_paddings` says. Whenever it is
    hoisted, it is stored as `transpose_paddings` says.
  }];
  let results = (outs Transform_Handle:$padded, Transform_Handle:$pad, Transform_Handle:$copy);
  let rules = [
    MixedList<"pad_to_multiple_of", "static_pad_to_multiple_of">,
    Rule<"all(flag == 0 || flag == 1 for flag in nofold_flags)",
         "expects nofold_flags to contain booleans (0/1), found {nofold_flags}">,
    Rule<"size(static_pad_to_multiple_of) == 0 "
         "|| size(static_pad_to_multiple_of) == size(padding_dimensions)",
         "expects as many multiples as padding_dimensions">,
    ForEach<"p", "transpose_paddings",
            Rule<"isPermutation(asInts(p))",
                 "expects transpose_paddings to be a permutation, found {p}">>,
    Rule<"contains(['bufferization.materialize_in_destination', 'linalg.copy', 'none'], "
         "copy_back_op)",
         "invalid copy_back_op">
  ];
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %padded, %pads, %copies = transform.structured.pad %matmul pad_to_multiple_of [8, 8, 4] {
      padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2],
      nofold_flags = [1, 1, 0]
    } : (!any) -> (!any, !any, !any)
  }]>.text];
}

def Transform_HoistPadOp : Transform_RewritingOp<"structured.hoist_pad",
    (ins I64Attr:$num_loops, Transform_StoredList<PermutationAttr>:$transpose),
    "`by` $num_loops `loops` (`,` `transpose` `by` $transpose^)?"> {
  let summary = "Hoists a `tensor.pad` out of loops";
  let description = [{
    All its tiles are padded beforehand, into one packed tensor. With `transpose`, they are stored
    transposed, and transposed back inside the loops.
  }];
  let examples = [Transform_Schedule<[{
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!any) -> !any
    %hoisted = transform.structured.hoist_pad %pad by 2 loops, transpose by [1, 0] : (!any) -> !any
  }]>.text];
}

def Transform_PromoteOp : Transform_RewritingOp<"structured.promote",
    (ins Transform_StoredList<I64ArrayAttr>:$operands_to_promote,
         Transform_StoredList<BoolArrayAttr>:$use_full_tile_buffers,
         UnitAttr:$use_full_tiles_by_default, UnitAttr:$use_original_subview_size,
         UnitAttr:$use_alloca,
         OptionalAttr<AnyAttr>:$memory_space,
         ConfinedAttr<OptionalAttr<DeviceMappingArrayAttr>, [ArrayMaxCount<1>]>:$mapping,
         OptionalAttr<PermutationAttr>:$copy_permutation, OptionalAttr<I64Attr>:$alignment,
         OptionalAttr<IREECodegen_SwizzleAttr>:$swizzle)> {
  let summary = "Stages operands of structured ops in buffers of their own";
  let description = [{
    `mapping` names the buffers' memory space. With `copy_permutation`, each is stored with its
    dimensions permuted, and the op becomes a `linalg.generic` that reads it that way. With
    `swizzle`, each gets an `iree_codegen.swizzle_hint`.
  }];
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %promoted = transform.structured.promote %matmul {
      operands_to_promote = [0], mapping = [#gpu.memory_space<workgroup>]
    } : (!any) -> !any
  }]>.text, Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %generic = transform.structured.promote %matmul {
      operands_to_promote = [1], copy_permutation = array<i64: 1, 0>
    } : (!any) -> !any
  }]>.text];
}

def Transform_PromoteOperandsOp : Transform_Op<"gpu.promote_operands"> {
  let summary = "Copies the tensors that the `lowering_config` of structured ops asks for";
  let description = [{
    Does for its targets what `--iree-codegen-gpu-promote-matmul-operands` does for all ops. On a
    tile inside a block-mapped loop, the copies are bufferized to workgroup memory.
  }];
  let arguments = (ins Transform_Handle:$target);
  let assemblyFormat = "$target attr-dict `:` type($target)";
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    transform.gpu.promote_operands %matmul : !any
  }]>.text];
}

def Transform_GeneralizeOp : Transform_RewritingOp<"structured.generalize", (ins)> {
  let summary = "Rewrites structured ops as `linalg.generic`";
  let description = "The maps, loops and body stay the same.";
  let examples = [Transform_Schedule<[{
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!any) -> !any
    %generic = transform.structured.generalize %matmul : (!any) -> !any
  }]>.text];
}

def Transform_InterchangeOp : Transform_RewritingOp<"structured.interchange",
    (ins Transform_List<PermutationAttr>:$iterator_interchange),
    "(`iterator_interchange` `=` $iterator_interchange^)?"> {
  let summary = "Reorders the loops of `linalg.generic` ops";
  let description = "New loop i is old loop `iterator_interchange[i]`.";
  let examples = [Transform_Schedule<[{
    %generic = transform.structured.match ops{["linalg.generic"]} in %root : (!any) -> !any
    %reordered = transform.structured.interchange %generic iterator_interchange = [1, 2, 0]
        : (!any) -> !any
  }]>.text];
}

def Transform_SpecializeOp : Transform_RewritingOp<"structured.specialize", (ins)> {
  let summary = "Rewrites `linalg.generic` ops that transpose or copy as the named op";
  let description = "Any other op is refused.";
  let examples = [Transform_Schedule<[{
    %generic = transform.structured.match ops{["linalg.generic"]} in %root : (!any) -> !any
    %named = transform.structured.specialize %generic : (!any) -> !any
  }]>.text];
}

def Transform_LowerTransposeOp : Transform_RewritingOp<"structured.lower_transpose", (ins)> {
  let summary = "Rewrites transposes of memrefs as a `memref.transpose` and a `memref.copy`";
  let description = "The result names the copies. Operands that may overlap are refused.";
  let examples = [Transform_Schedule<[{
    %transpose = transform.structured.match ops{["linalg.transpose"]} in %root : (!any) -> !any
    %copy = transform.structured.lower_transpose %transpose : (!any) -> !any
  }]>.text];
}

def Transform_LowerPackOp : Transform_RewritingOp<"structured.lower_pack",
    (ins DefaultValuedAttr<BoolAttr, "true">:$lowerPadLikeWithInsertSlice), "", [],
    Transform_HandleTo<"linalg.pack">> {
  let summary = "Rewrites `linalg.pack` ops as a pad, a reshape and a transpose";
  let description = [{
    There is a pad only with a padding value. `lowerPadLikeWithInsertSlice` has no effect.
  }];
  let results = (outs Transform_HandleTo<"tensor.pad">:$pad_op,
                      Transform_HandleTo<"tensor.expand_shape">:$expand_shape_op,
                      Transform_HandleTo<"linalg.transpose">:$transpose_op);
  let examples = [Transform_Schedule<[{
    %pack = transform.structured.match ops{["linalg.pack"]} in %root
        : (!any) -> !transform.op<"linalg.pack">
    %pad, %expand, %transpose = transform.structured.lower_pack %pack
        : (!transform.op<"linalg.pack">) -> (!transform.op<"tensor.pad">,
           !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
  }]>.text];
}

def Transform_LowerUnPackOp : Transform_RewritingOp<"structured.lower_unpack",
    (ins DefaultValuedAttr<BoolAttr, "true">:$lowerUnpadLikeWithExtractSlice), "", [],
    Transform_HandleTo<"linalg.unpack">> {
  let summary = "Rewrites `linalg.unpack` ops as a transpose, a reshape and a slice";
  let description = [{
    The slice is copied to the destination. `lowerUnpadLikeWithExtractSlice` has no effect.
  }];
  let results = (outs Transform_HandleTo<"tensor.empty">:$empty_op,
                      Transform_HandleTo<"linalg.transpose">:$transpose_op,
                      Transform_HandleTo<"tensor.collapse_shape">:$collapse_shape_op,
                      Transform_HandleTo<"tensor.extract_slice">:$extract_slice_op);
  let examples = [Transform_Schedule<[{
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root
        : (!any) -> !transform.op<"linalg.unpack">
    %empty, %transpose, %collapse, %slice = transform.structured.lower_unpack %unpack
        : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
           !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
           !transform.op<"tensor.extract_slice">)
  }]>.text];
}

def Transform_ApplyLICMOp : Transform_Op<"apply_licm"> {
  let summary = "Moves invariant ops out of loops";
  let description = "Ops leave only the loops that the handle names, so name inner loops first.";
  let arguments = (ins Transform_Handle:$target);
  let assemblyFormat = "`to` $target attr-dict `:` type($target)";
  let examples = [Transform_Schedule<[{
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!any) -> !any
    transform.apply_licm to %loops : !any
  }]>.text];
}

def Transform_PrepareForGPUOp : Transform_Op<"gpu.prepare"> {
  let summary = "Leaves each public function of a module with nothing but buffers";
  let description = [{
    Inlines calls, erases private functions, fuses transposes, pads, packs and elementwise ops into
    their readers, bufferizes, turns results into trailing output arguments, and spells each
    `memref.copy` as `linalg.copy`. With `normalize`, the rewrites of `--normalize-tensor-ops` run
    before fusion; without it, a copy from a constant's global stays a `memref.copy`.
  }];
  let arguments = (ins Transform_Handle:$target, UnitAttr:$normalize);
  let assemblyFormat = "$target attr-dict `:` type($target)";
  let examples = [Transform_Schedule<[{
    transform.gpu.prepare %root {normalize} : !any
  }]>.text];
}

def Transform_TileCoalescedOp : Transform_RewritingOp<"structured.tile_coalesced",
    (ins IndexListArrayAttr:$axes, DenseI64ArrayAttr:$tile_sizes, Transform_List<>:$staged,
         I64Attr:$vector_bytes, I64Attr:$threads),
    "`axes` $axes `tile_sizes` $tile_sizes (`stage` $staged^)? `vector_bytes` $vector_bytes "
    "`threads` $threads"> {
  let summary = "Tiles permutations and elementwise ops on memrefs for blocks and threads";
  let description = [{
    Each axis is a list of loops that count as one, and has a tile size. The inputs in `stage` are
    read in their own order, through swizzled workgroup memory. `general` names a copy of the op,
    which runs instead if the pointers or sizes do not allow the vectors.
  }];
  let results = (outs Transform_Handle:$forall_op, Transform_Handle:$general);
  let rules = [Rule<"size(tile_sizes) == size(axes)", "expects a tile size for each axis">];
  let examples = [Transform_Schedule<[{
    %op = transform.structured.match ops{["linalg.transpose"]} in %root : (!any) -> !any
    %grid, %rest = transform.structured.tile_coalesced %op axes [[0], [1]] tile_sizes [64, 64]
        stage [0] vector_bytes 16 threads 256 : (!any) -> (!any, !any)
  }]>.text];
}

def Transform_TileShortRowsOp : Transform_RewritingOp<"structured.tile_short_rows",
    (ins IndexListArrayAttr:$axes, I64Attr:$staged, I64Attr:$threads),
    "`axes` $axes `stage` $staged `threads` $threads"> {
  let summary = "Tiles permutations on memrefs with a shape that is chosen at run time";
  let description = [{
    This is for dynamic sizes that leave the rows of the staged input or of the output short and
    ragged. `general` names a copy of the op, which runs for all other sizes.
  }];
  let results = (outs Transform_Handle:$forall_op, Transform_Handle:$general);
  let examples = [Transform_Schedule<[{
    %op = transform.structured.match ops{["linalg.transpose"]} in %root : (!any) -> !any
    %grid, %rest = transform.structured.tile_short_rows %op axes [[0], [1]] stage 0 threads 256
        : (!any) -> (!any, !any)
  }]>.text];
}

def Transform_ReduceCoalescedOp : Transform_RewritingOp<"structured.reduce_coalesced",
    (ins ConfinedAttr<DenseI64ArrayAttr, [ArrayCount<2>]>:$threads, I64Attr:$splits,
         I64Attr:$vector_bytes),
    "`threads` $threads `splits` $splits `vector_bytes` $vector_bytes"> {
  let summary = "Tiles reductions on memrefs for blocks and threads";
  let description = [{
    `threads` says how many of a block's threads take different results, and how many share one.
    With `splits` above 1, that many blocks share a result, and a second loop combines their parts.
    `general` names a copy of the op, which runs instead if the pointers or sizes do not allow the
    vectors.
  }];
  let results = (outs Transform_Handle:$forall_ops, Transform_Handle:$general);
  let examples = [Transform_Schedule<[{
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!any) -> !any
    %grid, %rest = transform.structured.reduce_coalesced %op threads [8, 32] splits 1
        vector_bytes 16 : (!any) -> (!any, !any)
  }]>.text];
}

def Transform_MapForallToBlocksOp : Transform_RewritingOp<"gpu.map_forall_to_blocks",
    (ins Transform_List<>:$grid_dims, UnitAttr:$generate_gpu_launch),
    "(`generate_gpu_launch` $generate_gpu_launch^)? (`grid_dims` `=` $grid_dims^)?"> {
  let summary = "Gives each iteration of a block-mapped `scf.forall` to a block";
  let description = [{
    The target is a `gpu.launch` or, with `generate_gpu_launch`, an op in which to make one.
  }];
  let rules = [Rule<"size(grid_dims) == 0 || size(grid_dims) == 3",
                    "transform requires empty or size-3 grid_dims">];
  let examples = [Transform_Schedule<[{
    %function = transform.structured.match ops{["func.func"]} in %root : (!any) -> !any
    %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!any) -> !any
  }]>.text];
}

def Transform_MapNestedForallToThreadsOp : Transform_RewritingOp<"gpu.map_nested_forall_to_threads",
    (ins Transform_StoredList<DenseI64ArrayAttr>:$block_dims,
         DefaultValuedAttr<BoolAttr, "true">:$sync_after_distribute,
         DefaultValuedAttr<I64Attr, "32">:$warp_size),
    [{`block_dims` `=` $block_dims (`sync_after_distribute` `=` $sync_after_distribute^)?
      (`warp_size` `=` $warp_size^)?}]> {
  let summary =
      "Gives each iteration of the thread-mapped `scf.forall` loops in a launch to a thread";
  let description = [{
    Ops outside those loops are shared among the block's threads, with barriers between.
  }];
  let examples = [Transform_Schedule<[{
    %launch = transform.structured.match ops{["gpu.launch"]} in %root : (!any) -> !any
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [16, 8, 1]
        : (!any) -> !any
  }]>.text];
}

#endif
