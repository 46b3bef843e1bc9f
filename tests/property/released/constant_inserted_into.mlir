func.func @main(%a: tensor<2x2xf32>, %x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %c = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %r = tensor.insert_slice %a into %c[0, 1] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.gpu.prepare %root : !transform.any_op
    %ops = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    %op0 = transform.split_handle %ops
        : (!transform.any_op) -> (!transform.any_op)

    // linalg.copy at line 3
    %grid0, %rest0 = transform.structured.tile_coalesced %op0
        axes [[0, 1]] tile_sizes [4] vector_bytes 1 threads 32
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch0 = transform.gpu.map_forall_to_blocks %grid0 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel0 = transform.gpu.map_nested_forall_to_threads %launch0 block_dims = [32, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
