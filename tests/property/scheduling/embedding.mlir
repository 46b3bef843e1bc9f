// An embedding with a bounds assertion in its body, as torch-mlir emits it.
!out = tensor<16384x4096xf16>
func.func @main(%indices: tensor<16384xi64>, %table: tensor<32000x4096xf16>) -> !out {
  %row_count = arith.constant 32000 : index
  %empty = tensor.empty() : !out
  %result = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]} ins(%indices : tensor<16384xi64>) outs(%empty : !out) {
  ^bb0(%index: i64, %out: f16):
    %row = arith.index_cast %index : i64 to index
    %column = linalg.index 1 : index
    %in_bounds = arith.cmpi ult, %row, %row_count : index
    cf.assert %in_bounds, "row index is out of bounds"
    %value = tensor.extract %table[%row, %column] : tensor<32000x4096xf16>
    linalg.yield %value : f16
  } -> !out
  return %result : !out
}
