// RUN: opsmith-opt %s --split-input-file --transform-interpreter --check-rewrites \
// RUN:   --verify-diagnostics | FileCheck %s

// Each operand has its own depth and transpose. The accumulator is carried by the reduction loop
// and packed over the two outside it, so no pad is left in the nest.
// CHECK-LABEL: func @each_operand
// CHECK-DAG: tensor.empty() : tensor<3x3x4x3xf32>
// CHECK-DAG: tensor.empty() : tensor<3x3x4x2xf32>
// CHECK-DAG: tensor.empty() : tensor<3x3x3x2xf32>
// CHECK: scf.for {{.*}} -> (tensor<7x5xf32>)
// CHECK-NOT: tensor.pad
// CHECK: scf.for {{.*}} iter_args(%[[ACC:.*]] = {{.*}}) -> (tensor<3x2xf32>)
// CHECK-NOT: tensor.pad
// CHECK: linalg.matmul {{.*}} outs(%[[ACC]] :
!op = !transform.any_op
func.func @each_operand(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:3 = transform.structured.tile_using_for %0 tile_sizes [3, 2, 4] : (!op) -> (!op, !op, !op, !op)
  %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2], hoist_paddings = [3, 3, 3],
      transpose_paddings = [[1, 0], [0, 1]]} : (!op) -> (!op, !op, !op)
}

// -----

// A pad remembers its transpose for a later step. An accumulator is hoisted through nested tiling.
// CHECK-LABEL: func @later
// CHECK-NOT: scf.for
// CHECK: tensor.pad %arg2
// CHECK: scf.for {{.*}} -> (tensor<8x5xf32>)
// CHECK: tensor.empty() : tensor<2x2x8xf32>
// CHECK-NOT: hoist_transpose = array
// CHECK: linalg.matmul
!op = !transform.any_op
func.func @later(%a: tensor<7x12xf32>, %b: tensor<12x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x12xf32>, tensor<12x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %outer:2 = transform.structured.tile_using_for %0 tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
  %inner:2 = transform.structured.tile_using_for %outer#0 tile_sizes [0, 0, 2] : (!op) -> (!op, !op)
  %padded:3 = transform.structured.pad %inner#0 pad_to_multiple_of [4]
      {padding_dimensions = [0], transpose_paddings = [[1, 0]]} : (!op) -> (!op, !op, !op)
  %lhs, %init = transform.split_handle %padded#1 : (!op) -> (!op, !op)
  %1 = transform.structured.hoist_pad %lhs by 1 loops : (!op) -> !op
  %2 = transform.structured.hoist_pad %init by 2 loops : (!op) -> !op
  transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !op
}

// -----

// CHECK-LABEL: func @no_loop
// CHECK: tensor.pad
!op = !transform.any_op
func.func @no_loop(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.copy ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) -> tensor<7xf32>
  return %r : tensor<7xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
  // expected-remark @+1 {{a pad stays where it is: cannot hoist a pad that is not directly inside}}
  %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4]
      {padding_dimensions = [0], hoist_paddings = [1]} : (!op) -> (!op, !op, !op)
}

// -----

// The size of a carried tensor is known before the loop that keeps it.
// CHECK-LABEL: func @carried_size
// CHECK: tensor.pad
// CHECK: scf.for
// CHECK-NOT: tensor.pad
// CHECK: linalg.copy
!op = !transform.any_op
func.func @carried_size(%a: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%acc = %c) -> (tensor<?xf32>) {
    %n = tensor.dim %acc, %c0 : tensor<?xf32>
    %rest = arith.subi %n, %i : index
    %part = tensor.extract_slice %a[%i] [%rest] [1] : tensor<?xf32> to tensor<?xf32>
    %full = tensor.pad %part low[0] high[%i] {
    ^bb0(%p: index):
      tensor.yield %zero : f32
    } : tensor<?xf32> to tensor<?xf32>
    %next = linalg.copy ins(%full : tensor<?xf32>) outs(%acc : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
  %hoisted = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
}
