// Elements that arith.constant cannot spell are padded and hoisted too, as is a body with effects.
// RUN: opsmith-opt %s --transform-interpreter --check-rewrites --verify-diagnostics | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: func @unsigned
// CHECK: %[[BITS:.*]] = arith.constant -56 : i8
// CHECK: %[[VALUE:.*]] = builtin.unrealized_conversion_cast %[[BITS]] : i8 to ui8
// CHECK: tensor.yield %[[VALUE]]
// CHECK: scf.for {{.*}} -> (tensor<7xui8>)
func.func @unsigned(%a: tensor<7xui8>, %c: tensor<7xui8>) -> tensor<7xui8> {
  %r = linalg.copy ins(%a : tensor<7xui8>) outs(%c : tensor<7xui8>) -> tensor<7xui8>
  return %r : tensor<7xui8>
}

// CHECK-LABEL: func @complex
// CHECK: arith.constant dense<(1.000000e+00,2.000000e+00)> : tensor<complex<f32>>
// CHECK: scf.for {{.*}} -> (tensor<7xcomplex<f32>>)
// CHECK: arith.constant dense<(0.000000e+00,0.000000e+00)> : tensor<complex<f32>>
!c = tensor<7xcomplex<f32>>
// expected-remark @+2 {{not checked}}
// expected-note @+1 {{does not support the type}}
func.func @complex(%a: !c, %c: !c) -> !c {
  %r = linalg.transpose ins(%a : !c) outs(%c : !c) permutation = [0]
  return %r : !c
}

// No vector is known to be neutral, so the added iterations are skipped.
// CHECK-LABEL: func @vectors
// CHECK: arith.constant dense<0.000000e+00> : vector<2xf32>
// CHECK: scf.if
// CHECK-NEXT: arith.mulf
!v = vector<2xf32>
// expected-remark @+2 {{not checked}}
// expected-note @+1 {{does not support the type}}
func.func @vectors(%a: tensor<7x!v>, %c: tensor<!v>) -> tensor<!v> {
  %r = linalg.reduce { arith.mulf } ins(%a : tensor<7x!v>) outs(%c : tensor<!v>) dimensions = [0]
  return %r : tensor<!v>
}

// CHECK-LABEL: func @effects
// CHECK: scf.if
// CHECK-NEXT: memref.store
func.func @effects(%a: tensor<7xf32>, %c: tensor<7xf32>, %last: memref<f32>) -> tensor<7xf32> {
  %r = linalg.map ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) (%x: f32, %old: f32) {
    memref.store %x, %last[] : memref<f32>
    linalg.yield %x : f32
  }
  return %r : tensor<7xf32>
}

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %all = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
  %tiles:2 = transform.structured.tile_using_for %all tile_sizes [4] : (!op) -> (!op, !op)
  %unsigned, %complex, %rest = transform.split_handle %tiles#0 {overflow_result = 2} : (!op) -> (!op, !op, !op)
  %0:3 = transform.structured.pad %unsigned {padding_dimensions = [0], padding_values = [200 : ui8],
      hoist_paddings = [1]} : (!op) -> (!op, !op, !op)
  %1:3 = transform.structured.pad %complex {padding_dimensions = [0], padding_values = [[1.0 : f32, 2.0 : f32]],
      hoist_paddings = [1]} : (!op) -> (!op, !op, !op)
  %2:3 = transform.structured.pad %rest {padding_dimensions = [0]} : (!op) -> (!op, !op, !op)
}
