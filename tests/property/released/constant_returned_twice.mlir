func.func @main(%a: tensor<2x2xf32>, %x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %c = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %n = linalg.map {arith.negf} ins(%x : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>)
  return %c, %n, %c : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.gpu.prepare %root : !transform.any_op
    %ops = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    %op0, %op1 = transform.split_handle %ops
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)

    // linalg.map at line 4
    %grid0, %rest0 = transform.structured.tile_coalesced %op0
        axes [[0, 1]] tile_sizes [8] vector_bytes 16 threads 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch0 = transform.gpu.map_forall_to_blocks %grid0 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel0 = transform.gpu.map_nested_forall_to_threads %launch0 block_dims = [32, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    // The same, for pointers or sizes that do not allow vectors
    %grid0_scalar, %rest0_scalar = transform.structured.tile_coalesced %rest0
        axes [[0, 1]] tile_sizes [8] vector_bytes 1 threads 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch0_scalar = transform.gpu.map_forall_to_blocks %grid0_scalar generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel0_scalar = transform.gpu.map_nested_forall_to_threads %launch0_scalar block_dims = [32, 1, 1]
        : (!transform.any_op) -> !transform.any_op

    // linalg.copy at line 5
    %grid1, %rest1 = transform.structured.tile_coalesced %op1
        axes [[0, 1]] tile_sizes [8] vector_bytes 16 threads 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch1 = transform.gpu.map_forall_to_blocks %grid1 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel1 = transform.gpu.map_nested_forall_to_threads %launch1 block_dims = [32, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    // The same, for pointers or sizes that do not allow vectors
    %grid1_scalar, %rest1_scalar = transform.structured.tile_coalesced %rest1
        axes [[0, 1]] tile_sizes [8] vector_bytes 1 threads 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch1_scalar = transform.gpu.map_forall_to_blocks %grid1_scalar generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel1_scalar = transform.gpu.map_nested_forall_to_threads %launch1_scalar block_dims = [32, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
