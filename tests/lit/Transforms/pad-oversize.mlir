// A tile size above the length of its loop is still what the loop is padded to.
// RUN: opsmith-opt %s --transform-interpreter --check-rewrites --verify-diagnostics | FileCheck %s

// The least finite number is not neutral for a maximum of -inf, so added iterations are skipped.
// CHECK: tensor.pad
// CHECK: tensor<3x5xf32> to tensor<4x8xf32>
// CHECK: scf.if
!op = !transform.any_op
func.func @main(%a: tensor<3x5xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.reduce { arith.maximumf } ins(%a : tensor<3x5xf32>) outs(%c : tensor<3xf32>) dimensions = [1]
  return %r : tensor<3xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
  %tile:2 = transform.structured.tile_using_forall %0 tile_sizes [4] : (!op) -> (!op, !op)
  %part:2 = transform.structured.tile_using_for %tile#0 tile_sizes [0, 8] : (!op) -> (!op, !op)
  %padded:3 = transform.structured.pad %part#0 {padding_dimensions = [0, 1],
      padding_values = [0xFF7FFFFF : f32]} : (!op) -> (!op, !op, !op)
}
