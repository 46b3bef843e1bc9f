// RUN: opsmith-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// Zero would win a maximum of negative numbers.
!op = !transform.any_op
func.func @main(%a: tensor<4x5xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x5xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.maximumf %x, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{0.000000e+00 : f32 is not neutral for 'arith.maximumf'}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [1], padding_values = [0.0 : f32]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// The last iteration of this reduction gives the result.
!op = !transform.any_op
func.func @main(%a: tensor<4x5xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x5xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.negf %x : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{would overwrite result 0}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [1], padding_values = [0.0 : f32]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Even a discarded quotient must not trap.
!op = !transform.any_op
func.func @main(%a: tensor<7xi32>, %b: tensor<7xi32>, %c: tensor<7xi32>) -> tensor<7xi32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a, %b : tensor<7xi32>, tensor<7xi32>) outs(%c : tensor<7xi32>) {
  ^bb0(%x: i32, %y: i32, %acc: i32):
    %new = arith.divsi %x, %y : i32
    linalg.yield %new : i32
  } -> tensor<7xi32>
  return %r : tensor<7xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{would make 'arith.divsi' divide by zero}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = [0 : i32, 0 : i32]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// The transpose is checked before anything is padded.
!op = !transform.any_op
func.func @main(%a: tensor<7x3xf32>, %c: tensor<7x3xf32>) -> tensor<7x3xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.copy ins(%a : tensor<7x3xf32>) outs(%c : tensor<7x3xf32>) -> tensor<7x3xf32>
  return %r : tensor<7x3xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %0 = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
  // expected-error @+1 {{cannot transpose operand 0, of rank 2, by a permutation of 3 entries}}
  %padded:3 = transform.structured.pad %0 {transpose_paddings = [[1, 2, 0]]} : (!op) -> (!op, !op, !op)
}

// -----

// A reversed operand of any size.
!op = !transform.any_op
func.func @main(%a: tensor<?xf32>, %c: tensor<?xf32>) -> tensor<?xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<?xf32>) outs(%c : tensor<?xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.negf %x : f32
    linalg.yield %new : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{runs backwards over operand 0}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A value of another type.
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{expects a padding value of type 'f32' for operand 0, got 0 : i32}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = [0 : i32]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A loop that the op lacks.
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot pad loop 3 of an op with 3 loops}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [3]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// A multiple of nothing.
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot pad to a multiple of 0}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [0] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Memrefs.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{only structured ops on tensors can be padded}}
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
