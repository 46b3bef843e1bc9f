// The init has the map (i, 0), which torch-mlir emits for keepdim=True.
func.func @main(%x: tensor<8192x4096xf32>, %init: tensor<8192x1xf32>) -> tensor<8192x1xf32> {
  %result = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]} ins(%x : tensor<8192x4096xf32>) outs(%init : tensor<8192x1xf32>) {
  ^bb0(%value: f32, %sum: f32):
    %next = arith.addf %value, %sum : f32
    linalg.yield %next : f32
  } -> tensor<8192x1xf32>
  return %result : tensor<8192x1xf32>
}
