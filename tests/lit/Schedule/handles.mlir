// RUN: opsmith-opt %s --transform-interpreter | FileCheck %s
// RUN: opsmith-run %s --check

!op = !transform.any_op

// CHECK-LABEL: func @main
// CHECK:       linalg.generic {{.*}} ins(%{{.*}} : f32)
// CHECK:       scf.for
// CHECK:         linalg.generic
// CHECK-SAME:    iterator_types = ["reduction", "parallel"]
// CHECK-SAME:    tensor<2x6xf32>, tensor<6xf32>
// CHECK-NOT:   scf.forall
// CHECK:       transform.named_sequence
func.func @main(%a: tensor<4x6xf32>, %x: tensor<6xf32>) -> tensor<4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.matvec ins(%a, %x : tensor<4x6xf32>, tensor<6xf32>) outs(%init : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %fill, %matvec = transform.split_handle %all : (!op) -> (!op, !op)
    %alias = transform.cast %matvec : !op to !transform.op<"linalg.matvec">
    %producer = transform.get_producer_of_operand %matvec[2] : (!op) -> !op
    %fills = transform.merge_handles deduplicate %fill, %producer : !op
    %0 = transform.structured.generalize %fills : (!op) -> !op

    // %alias follows the op into the loop.
    %1:2 = transform.structured.tile_using_for %matvec tile_sizes [2] : (!op) -> (!op, !op)
    %loop = transform.get_parent_op %alias : (!transform.op<"linalg.matvec">) -> !transform.op<"scf.for">

    // The refused step is skipped, and the next one runs.
    transform.sequence %loop : !transform.op<"scf.for"> failures(suppress) {
    ^bb0(%inside: !transform.op<"scf.for">):
      %first = transform.structured.match ops{["linalg.matvec"]} in %inside : (!transform.op<"scf.for">) -> !op
      %2:2 = transform.structured.tile_using_forall %first tile_sizes [0, 2] : (!op) -> (!op, !op)
      %again = transform.structured.match ops{["linalg.matvec"]} in %inside : (!transform.op<"scf.for">) -> !op
      %3 = transform.structured.interchange %again iterator_interchange = [1, 0] : (!op) -> !op
    }
    transform.apply_patterns to %root { transform.apply_patterns.canonicalization } : !op
    transform.yield
  }
}
