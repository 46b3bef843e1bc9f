func.func @main(%a: tensor<2x2xf32>, %x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %c = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %r = linalg.matmul ins(%a, %x : tensor<2x2xf32>, tensor<2x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  %s = linalg.matmul ins(%a, %r : tensor<2x2xf32>, tensor<2x3xf32>) outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %s : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.gpu.prepare %root : !transform.any_op
    %ops = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    %op0, %op1, %op2 = transform.split_handle %ops
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %sum1, %epilogue1 = transform.structured.split_contraction %op1 with %op0
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op)

    // linalg.matmul at line 3
    %tile1, %blocks1 = transform.structured.tile_using_forall %epilogue1 tile_sizes [8, 8]
        (mapping = [#gpu.block<linear_dim_1>, #gpu.block<linear_dim_0>])
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %fused1 = transform.structured.fuse_producers %sum1 into %tile1
        : (!transform.any_op, !transform.any_op) -> !transform.any_op
    %step1, %steps1 = transform.structured.tile_using_for %fused1 tile_sizes [0, 0, 8]
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %staged1 = transform.gpu.stage_contraction %step1 sizes = [8, 8, 8]
        {lhs_swizzle = #iree_codegen.xor_shuffle<32, 4>,
         sum_swizzle = #iree_codegen.xor_shuffle<32, 8>}
        : (!transform.any_op) -> !transform.any_op
    transform.gpu.map_rows_to_threads %tile1 threads = 64 width = 4
        : (!transform.any_op) -> ()
    %loop1, %grid1 = transform.gpu.map_contraction_to_warps %staged1 warps = [2, 1] {async_copies}
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.gpu.overlay_buffers %grid1 : !transform.any_op
    %launch1 = transform.gpu.map_forall_to_blocks %grid1 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel1 = transform.gpu.map_nested_forall_to_threads %launch1 block_dims = [64, 1, 1]
        : (!transform.any_op) -> !transform.any_op

    // linalg.matmul at line 4
    %grid2, %rest2 = transform.structured.reduce_coalesced %op2
        threads [8, 1] splits 1 vector_bytes 1
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch2 = transform.gpu.map_forall_to_blocks %grid2 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel2 = transform.gpu.map_nested_forall_to_threads %launch2 block_dims = [8, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
