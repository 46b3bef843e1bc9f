// RUN: split-file %s %t
// RUN: opsmith-opt --transform-interpreter %t/cyclic | FileCheck %t/cyclic && opsmith-run --check %t/cyclic
// RUN: opsmith-opt --transform-interpreter %t/nested | FileCheck %t/nested && opsmith-run --check %t/nested
// RUN: opsmith-opt --transform-interpreter %t/invariant | FileCheck %t/invariant && opsmith-run --check %t/invariant
// RUN: opsmith-opt --transform-interpreter %t/forall | FileCheck %t/forall && opsmith-run --check %t/forall
// RUN: opsmith-opt --transform-interpreter %t/triangular | FileCheck %t/triangular && opsmith-run --check %t/triangular
// RUN: opsmith-opt --transform-interpreter %t/empty | FileCheck %t/empty && opsmith-run --check %t/empty
// RUN: opsmith-opt --transform-interpreter %t/accumulator | FileCheck %t/accumulator && opsmith-run --check %t/accumulator

//--- cyclic
// Tiles are stored under the permutation, and read under its inverse.
// CHECK: tensor.empty() : tensor<2x2x3x4x2xf32>
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: linalg.transpose ins(%[[PADDED]] : tensor<2x3x4xf32>) {{.*}} permutation = [1, 2, 0]
// CHECK: %[[BACK:.*]] = linalg.transpose ins({{.*}} : tensor<3x4x2xf32>) {{.*}} permutation = [2, 0, 1]
// CHECK: linalg.batch_matmul ins(%[[BACK]],
!op = !transform.any_op
func.func @main(%a: tensor<3x5x7xf32>, %b: tensor<3x7x6xf32>, %c: tensor<3x5x6xf32>) -> tensor<3x5x6xf32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<3x5x7xf32>, tensor<3x7x6xf32>) outs(%c : tensor<3x5x6xf32>) -> tensor<3x5x6xf32>
  return %r : tensor<3x5x6xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:3 = transform.structured.tile_using_for %0 tile_sizes [2, 3, 0, 4] : (!op) -> (!op, !op, !op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2, 3], nofold_flags = [1, 1, 1], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 2 loops, transpose by [1, 2, 0] : (!op) -> !op
    transform.yield
  }
}

//--- nested
// Only the loops that move the tile get a dimension, at both levels of tiling.
// CHECK-NOT: scf.for
// CHECK: tensor.empty() : tensor<2x3x7x2xf32>
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %outer, %outer_loops:2 = transform.structured.tile_using_for %0 tile_sizes [0, 4, 6] : (!op) -> (!op, !op, !op)
    %tile, %tile_loops:2 = transform.structured.tile_using_for %outer tile_sizes [0, 2, 2] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 1], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 4 loops : (!op) -> !op
    transform.yield
  }
}

//--- invariant
// A pad that depends on no loop is transposed twice too.
// CHECK: tensor.pad
// CHECK: %[[STORED:.*]] = linalg.transpose
// CHECK: scf.for
// CHECK: linalg.transpose ins(%[[STORED]]
!op = !transform.any_op
func.func @main(%a: tensor<4x4xf32>, %b: tensor<4x5xf32>, %c: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x4xf32>, tensor<4x5xf32>) outs(%c : tensor<4x5xf32>) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [0, 2, 0] : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 1], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 1 loops, transpose by [1, 0] : (!op) -> !op
    transform.yield
  }
}

//--- forall
// Hoisting stops at a parallel loop.
// CHECK: scf.forall
// CHECK-NOT: scf.for
// CHECK: tensor.empty() : tensor<3x4x4xf32>
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rows, %forall = transform.structured.tile_using_forall %0 tile_sizes [4] : (!op) -> (!op, !op)
    %tile, %tile_loops:2 = transform.structured.tile_using_for %rows tile_sizes [0, 2, 4] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 1], copy_back_op = "none"}
        : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 3 loops : (!op) -> !op
    transform.yield
  }
}

//--- triangular
// With no static bound, the longest inner loop is found at run time.
// CHECK: %[[MOST:.*]] = scf.for {{.*}} -> (index)
// CHECK: tensor.empty(%{{.*}}, %[[MOST]]) : tensor<?x?x3x4xf32>
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %width = tensor.dim %a, %c1 : tensor<3x?xf32>
  %end = arith.subi %width, %c3 : index
  %all = scf.for %i = %c0 to %end step %c3 iter_args(%outer = %out) -> (tensor<3xf32>) {
    %r = scf.for %k = %i to %end step %c3 iter_args(%acc = %outer) -> (tensor<3xf32>) {
      %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
      %full = tensor.pad %tile low[0, 0] high[0, 1] {
      ^bb0(%p: index, %q: index):
        tensor.yield %zero : f32
      } : tensor<3x3xf32> to tensor<3x4xf32>
      %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
      scf.yield %next : tensor<3xf32>
    }
    scf.yield %r : tensor<3xf32>
  }
  return %all : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %0 by 2 loops : (!op) -> !op
    transform.yield
  }
}

//--- empty
// The slice is out of bounds, but its loop never runs.
// CHECK: %[[TILE:.*]] = scf.for {{.*}} -> (tensor<3x4xf32>)
// CHECK: tensor.pad
// CHECK: scf.for
// CHECK-NEXT: linalg.matvec ins(%[[TILE]],
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %at = tensor.dim %a, %c1 : tensor<3x?xf32>
  %end = arith.remui %c9, %c3 : index
  %r = scf.for %k = %c0 to %end step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    %tile = tensor.extract_slice %a[0, %at] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

//--- accumulator
// The reduction loop carries the padded accumulator.
// CHECK: %[[START:.*]] = tensor.pad
// CHECK: %[[END:.*]] = scf.for {{.*}} iter_args(%[[ACC:.*]] = %[[START]]) -> (tensor<4x5xf32>)
// CHECK: %[[NEXT:.*]] = linalg.matmul {{.*}} outs(%[[ACC]] :
// CHECK-NEXT: scf.yield %[[NEXT]]
// CHECK: tensor.extract_slice %[[END]][0, 0]
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:2 = transform.structured.tile_using_for %0 tile_sizes [4, 0, 4] : (!op) -> (!op, !op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2]}
        : (!op) -> (!op, !op, !op)
    %pad = transform.get_producer_of_operand %padded#0[2] : (!op) -> !op
    %hoisted = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
    transform.yield
  }
}
