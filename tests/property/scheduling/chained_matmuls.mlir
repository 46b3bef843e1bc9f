// The result of one matmul is truncated to f16 and extended again for the next.
!h = tensor<1024x1024xf16>
!f = tensor<1024x1024xf32>
func.func @main(%x: !h, %a: !h, %b: !h) -> !f {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !f
  %empty16 = tensor.empty() : !h
  %x32 = linalg.copy ins(%x : !h) outs(%empty : !f) -> !f
  %a32 = linalg.copy ins(%a : !h) outs(%empty : !f) -> !f
  %init = linalg.fill ins(%zero : f32) outs(%empty : !f) -> !f
  %hidden = linalg.matmul ins(%x32, %a32 : !f, !f) outs(%init : !f) -> !f
  %hidden16 = linalg.copy ins(%hidden : !f) outs(%empty16 : !h) -> !h
  %hidden32 = linalg.copy ins(%hidden16 : !h) outs(%empty : !f) -> !f
  %b32 = linalg.copy ins(%b : !h) outs(%empty : !f) -> !f
  %result = linalg.matmul ins(%hidden32, %b32 : !f, !f) outs(%init : !f) -> !f
  return %result : !f
}
