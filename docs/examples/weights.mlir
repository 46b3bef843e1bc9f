// Multiplies each row of %x by a constant matrix, twice.
func.func @main(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %weight = arith.constant dense_resource<weight> : tensor<2x2xf32>
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %empty = tensor.empty(%rows) : tensor<?x2xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x2xf32>) -> tensor<?x2xf32>
  %y = linalg.matmul ins(%x, %weight : tensor<?x2xf32>, tensor<2x2xf32>)
                     outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  %z = linalg.matmul ins(%y, %weight : tensor<?x2xf32>, tensor<2x2xf32>)
                     outs(%zeros : tensor<?x2xf32>) -> tensor<?x2xf32>
  return %z : tensor<?x2xf32>
}

{-#
  dialect_resources: { builtin: { weight: "0x040000000000803F000000400000404000008040" } }
#-}
