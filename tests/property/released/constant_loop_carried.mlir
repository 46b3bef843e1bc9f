func.func @main(%a: tensor<2x2xf32>, %x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %c = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %c) -> tensor<2x3xf32> {
    %s = linalg.matmul ins(%a, %x : tensor<2x2xf32>, tensor<2x3xf32>) outs(%sum : tensor<2x3xf32>) -> tensor<2x3xf32>
    scf.yield %s : tensor<2x3xf32>
  }
  return %r : tensor<2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.gpu.prepare %root : !transform.any_op
    %ops = transform.structured.match interface{LinalgOp} in %root
        : (!transform.any_op) -> !transform.any_op
    %op0 = transform.split_handle %ops
        : (!transform.any_op) -> (!transform.any_op)

    // linalg.matmul at line 7
    %grid0, %rest0 = transform.structured.reduce_coalesced %op0
        threads [8, 1] splits 1 vector_bytes 1
        : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %launch0 = transform.gpu.map_forall_to_blocks %grid0 generate_gpu_launch
        : (!transform.any_op) -> !transform.any_op
    %kernel0 = transform.gpu.map_nested_forall_to_threads %launch0 block_dims = [8, 1, 1]
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
