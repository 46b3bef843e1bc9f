// A splat as large as the other operand, as TOSA's lowering emits it.
!t = tensor<8192x4096xf32>
func.func @main(%x: !t) -> !t {
  %half = arith.constant dense<0.5> : !t
  %empty = tensor.empty() : !t
  %result = linalg.map { arith.mulf } ins(%x, %half : !t, !t) outs(%empty : !t)
  return %result : !t
}
