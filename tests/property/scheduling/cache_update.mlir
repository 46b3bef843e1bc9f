// A slice whose offset is held in a tensor, as in JAX's dynamic_update_slice.
!cache = tensor<32x4096x128xf16>
func.func @main(%cache: !cache, %token: tensor<32x1x128xf16>, %position: tensor<i32>) -> !cache {
  %scalar = tensor.extract %position[] : tensor<i32>
  %index = arith.index_cast %scalar : i32 to index
  %result = tensor.insert_slice %token into %cache[0, %index, 0] [32, 1, 128] [1, 1, 1] : tensor<32x1x128xf16> into !cache
  return %result : !cache
}
