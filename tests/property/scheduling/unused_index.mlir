// A maximum beside an unused index, as torch-mlir emits it for each softmax.
func.func @main(%x: tensor<1x128256xf32>, %init: tensor<1xf32>) -> tensor<1xf32> {
  %zero = arith.constant 0 : i64
  %empty = tensor.empty() : tensor<1xi64>
  %indices = linalg.fill ins(%zero : i64) outs(%empty : tensor<1xi64>) -> tensor<1xi64>
  %result:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]} ins(%x : tensor<1x128256xf32>) outs(%init, %indices : tensor<1xf32>, tensor<1xi64>) {
  ^bb0(%value: f32, %maximum: f32, %index: i64):
    %column = linalg.index 1 : index
    %wide = arith.index_cast %column : index to i64
    %next = arith.maximumf %value, %maximum : f32
    %is_greater = arith.cmpf ogt, %value, %maximum : f32
    %next_index = arith.select %is_greater, %wide, %index : i64
    linalg.yield %next, %next_index : f32, i64
  } -> (tensor<1xf32>, tensor<1xi64>)
  return %result#0 : tensor<1xf32>
}
