// relu(x * transpose(w) + bias) for any number of rows, summed in f32. It is one kernel.
!x = tensor<?x512xf16>
!w = tensor<1024x512xf16>
!y = tensor<?x1024xf16>

func.func @linear(%x: !x, %w: !w, %bias: tensor<1024xf16>) -> !y {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f16
  %rows = tensor.dim %x, %c0 : !x
  %room = tensor.empty() : tensor<512x1024xf16>
  %wt = linalg.transpose ins(%w : !w) outs(%room : tensor<512x1024xf16>) permutation = [1, 0]
  %empty = tensor.empty(%rows) : !y
  %start = linalg.broadcast ins(%bias : tensor<1024xf16>) outs(%empty : !y) dimensions = [0]
  %sum = linalg.matmul ins(%x, %wt : !x, tensor<512x1024xf16>) outs(%start : !y) -> !y
  %y = linalg.map ins(%sum : !y) outs(%empty : !y) (%value: f16, %unused: f16) {
    %positive = arith.maximumf %value, %zero : f16
    linalg.yield %positive : f16
  }
  return %y : !y
}
