// Two matmuls read one extension of %x, as the Q and K projections from torch-mlir do.
!h = tensor<1024x1024xf16>
!f = tensor<1024x1024xf32>
func.func @main(%x: !h, %query_weight: !h, %key_weight: !h) -> (!f, !f) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !f
  %init = linalg.fill ins(%zero : f32) outs(%empty : !f) -> !f
  %x32 = linalg.copy ins(%x : !h) outs(%empty : !f) -> !f
  %query32 = linalg.copy ins(%query_weight : !h) outs(%empty : !f) -> !f
  %key32 = linalg.copy ins(%key_weight : !h) outs(%empty : !f) -> !f
  %query = linalg.matmul ins(%x32, %query32 : !f, !f) outs(%init : !f) -> !f
  %key = linalg.matmul ins(%x32, %key32 : !f, !f) outs(%init : !f) -> !f
  return %query, %key : !f, !f
}
