// An op that never read its init reads no uninitialized element after it is padded.
// RUN: split-file %s %t
// RUN: opsmith-opt --transform-interpreter %t/parallel | FileCheck %t/parallel && opsmith-run --check %t/parallel
// RUN: opsmith-opt --transform-interpreter %t/overwritten | FileCheck %t/overwritten && opsmith-run --check %t/overwritten
// RUN: opsmith-run --check %t/linearized
// RUN: opsmith-run --check %t/transposed
// RUN: opsmith-opt --transform-interpreter --check-rewrites %t/threads

//--- parallel
// An added iteration writes only padding, so it yields a constant.
// CHECK-NOT: linalg.fill
// CHECK: else {
// CHECK-NEXT: arith.constant
!op = !transform.any_op
func.func @main(%table: tensor<9xf32>, %indices: tensor<7xindex>) -> tensor<7xf32> {
  %empty = tensor.empty() : tensor<7xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%indices : tensor<7xindex>) outs(%empty : tensor<7xf32>) {
  ^bb0(%index: index, %old: f32):
    %element = tensor.extract %table[%index] : tensor<9xf32>
    linalg.yield %element : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!op) -> (!op, !op)
    %0:3 = transform.structured.pad %tile#0 {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- overwritten
// An added iteration must keep the element of the last real one, so it reads the init.
// CHECK: tensor.empty
// CHECK: linalg.fill
// CHECK: scf.forall
!op = !transform.any_op
func.func @main(%table: tensor<9xf32>, %indices: tensor<5x7xindex>) -> tensor<5xf32> {
  %empty = tensor.empty() : tensor<5xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%indices : tensor<5x7xindex>) outs(%empty : tensor<5xf32>) {
  ^bb0(%index: index, %old: f32):
    %element = tensor.extract %table[%index] : tensor<9xf32>
    linalg.yield %element : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %rows:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    %tile:2 = transform.structured.tile_using_for %rows#0 tile_sizes [0, 4] : (!op) -> (!op, !op)
    %0:3 = transform.structured.pad %tile#0 {padding_dimensions = [0, 1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- linearized
!op = !transform.any_op
func.func @main(%table: tensor<9xf32>, %indices: tensor<2x3xindex>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<6xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i * 3 + j)>], iterator_types = ["parallel", "parallel"]}
      ins(%indices : tensor<2x3xindex>) outs(%empty : tensor<6xf32>) {
  ^bb0(%index: index, %old: f32):
    %element = tensor.extract %table[%index] : tensor<9xf32>
    linalg.yield %element : f32
  } -> tensor<6xf32>
  return %r : tensor<6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %0:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- threads
// The threads copy the uninitialized init into its padded tile with loads and stores.
!op = !transform.any_op
func.func @main(%table: tensor<9xf32>, %indices: tensor<7xindex>) -> tensor<7xf32> {
  %empty = tensor.empty() : tensor<7xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%indices : tensor<7xindex>) outs(%empty : tensor<7xf32>) {
  ^bb0(%index: index, %old: f32):
    %element = tensor.extract %table[%index] : tensor<9xf32>
    linalg.yield %element : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile:2 = transform.structured.tile_using_forall %op tile_sizes [4] (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tile#0 {padding_dimensions = [0], nofold_flags = [1, 1]} : (!op) -> (!op, !op, !op)
    transform.gpu.prepare %root : !op
    %function = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %launch = transform.gpu.map_forall_to_blocks %function generate_gpu_launch : (!op) -> !op
    %0 = transform.gpu.map_nested_forall_to_threads %launch block_dims = [2, 1, 1] : (!op) -> !op
    transform.yield
  }
}

//--- transposed
// The uninitialized elements reach the second padding through a hoisted pad and its transpose.
!op = !transform.any_op
func.func @main(%table: tensor<9xf32>, %indices: tensor<5x7xindex>) -> tensor<5xf32> {
  %empty = tensor.empty() : tensor<5xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%indices : tensor<5x7xindex>) outs(%empty : tensor<5xf32>) {
  ^bb0(%index: index, %old: f32):
    %element = tensor.extract %table[%index] : tensor<9xf32>
    linalg.yield %element : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile:3 = transform.structured.tile_using_for %op tile_sizes [2, 4] : (!op) -> (!op, !op, !op)
    %first:3 = transform.structured.pad %tile#0 {nofold_flags = [0, 1], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %first#0[1] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 2 loops, transpose by [0] : (!op) -> !op
    %second:3 = transform.structured.pad %first#0 {padding_dimensions = [0, 1]} : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
