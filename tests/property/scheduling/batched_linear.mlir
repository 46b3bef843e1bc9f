// x @ weight.T + bias with a batch of one, and a transpose and reshapes after the extensions.
!x = tensor<8192x4096xf32>
!weight = tensor<4096x4096xf32>
func.func @main(%x: tensor<8192x4096xf16>, %weight: tensor<4096x4096xf16>, %bias: tensor<4096xf16>) -> tensor<8192x4096xf16> {
  %x32 = arith.extf %x : tensor<8192x4096xf16> to !x
  %weight32 = arith.extf %weight : tensor<4096x4096xf16> to !weight
  %bias32 = arith.extf %bias : tensor<4096xf16> to tensor<4096xf32>
  %square = tensor.empty() : !weight
  %transposed = linalg.transpose ins(%weight32 : !weight) outs(%square : !weight) permutation = [1, 0]
  %lhs = tensor.expand_shape %x32 [[0, 1], [2]] output_shape [1, 8192, 4096] : !x into tensor<1x8192x4096xf32>
  %rhs = tensor.expand_shape %transposed [[0, 1], [2]] output_shape [1, 4096, 4096] : !weight into tensor<1x4096x4096xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x8192x4096xf32>
  %batch = linalg.batch_matmul ins(%lhs, %rhs : tensor<1x8192x4096xf32>, tensor<1x4096x4096xf32>)
      outs(%zeros : tensor<1x8192x4096xf32>) -> tensor<1x8192x4096xf32>
  %product = tensor.collapse_shape %batch [[0, 1], [2]] : tensor<1x8192x4096xf32> into !x
  %row = tensor.expand_shape %bias32 [[0, 1]] output_shape [1, 4096] : tensor<4096xf32> into tensor<1x4096xf32>
  %empty = tensor.empty() : !x
  %sum = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%product, %row : !x, tensor<1x4096xf32>) outs(%empty : !x) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %value = arith.addf %a, %b : f32
    linalg.yield %value : f32
  } -> !x
  %result = arith.truncf %sum : !x to tensor<8192x4096xf16>
  return %result : tensor<8192x4096xf16>
}
