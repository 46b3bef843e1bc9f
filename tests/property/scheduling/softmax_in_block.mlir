// A softmax with one block for each row.
!x = tensor<64x4096xf32>
!row = tensor<4096xf32>
#vector = affine_map<(j) -> (j)>
#scalar = affine_map<(j) -> ()>
func.func @main(%x: !x) -> !x {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %empty = tensor.empty() : !x
  %result = scf.forall (%i) in (64) shared_outs(%out = %empty) -> !x {
    %row = tensor.extract_slice %x[%i, 0] [1, 4096] [1, 1] : !x to !row
    %destination = tensor.extract_slice %out[%i, 0] [1, 4096] [1, 1] : !x to !row
    %scalar = tensor.empty() : tensor<f32>
    %maximum_init = linalg.fill ins(%lowest : f32) outs(%scalar : tensor<f32>) -> tensor<f32>
    %maximum = linalg.reduce { arith.maximumf } ins(%row : !row) outs(%maximum_init : tensor<f32>) dimensions = [0]
    %exponential = linalg.generic {indexing_maps = [#vector, #scalar, #vector], iterator_types = ["parallel"]}
        ins(%row, %maximum : !row, tensor<f32>) outs(%destination : !row) {
    ^bb0(%a: f32, %b: f32, %unused: f32):
      %difference = arith.subf %a, %b : f32
      %value = math.exp %difference : f32
      linalg.yield %value : f32
    } -> !row
    %sum_init = linalg.fill ins(%zero : f32) outs(%scalar : tensor<f32>) -> tensor<f32>
    %sum = linalg.reduce { arith.addf } ins(%exponential : !row) outs(%sum_init : tensor<f32>) dimensions = [0]
    %quotient = linalg.generic {indexing_maps = [#scalar, #vector], iterator_types = ["parallel"]}
        ins(%sum : tensor<f32>) outs(%exponential : !row) {
    ^bb0(%b: f32, %a: f32):
      %value = arith.divf %a, %b : f32
      linalg.yield %value : f32
    } -> !row
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %quotient into %out[%i, 0] [1, 4096] [1, 1] : !row into !x
    }
  } {mapping = [#gpu.block<x>]}
  return %result : !x
}
