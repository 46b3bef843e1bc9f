// RUN: opsmith-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @tensors
// CHECK: %transposed = linalg.transpose ins(%arg0 : tensor<2x3x4xf32>) outs(%arg1 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
func.func @tensors(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %r = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  return %r : tensor<3x4x2xf32>
}

// CHECK-LABEL: @buffers_give_no_result
// CHECK: {{^ *}}linalg.transpose ins(%arg0 : memref<2x3x4xf32>)
func.func @buffers_give_no_result(%a: memref<2x3x4xf32>, %b: memref<3x4x2xf32>) {
  linalg.transpose ins(%a : memref<2x3x4xf32>) outs(%b : memref<3x4x2xf32>) permutation = [1, 2, 0]
  return
}

// -----

func.func @repeated_index(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>) {
  // expected-error @+1 {{'linalg.transpose' op permutation is not valid}}
  %r = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 1, 2]
  return
}

// -----

func.func @inverse_order(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>) {
  // expected-error @+1 {{'linalg.transpose' op dim(result, 0) = 3 doesn't match dim(input, permutation[0]) = 4}}
  %r = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [2, 0, 1]
  return
}

// -----

func.func @short_permutation(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>) {
  // expected-error @+1 {{'linalg.transpose' op size of permutation 2 does not match the argument rank 3}}
  %r = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 0]
  return
}

// -----

func.func @ranks_differ(%a: tensor<2x3xf32>, %b: tensor<3x4x2xf32>) {
  // expected-error @+1 {{'linalg.transpose' op input rank 2 does not match init rank 3}}
  %r = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 0, 2]
  return
}

// -----

func.func @element_types_differ(%a: tensor<2x3xf32>, %b: tensor<3x2xf16>) {
  // expected-error @+1 {{have same element type}}
  %r = linalg.transpose ins(%a : tensor<2x3xf32>) outs(%b : tensor<3x2xf16>) permutation = [1, 0]
  return
}

// -----

func.func @body_yields_the_init(%a: memref<2x3xf32>, %b: memref<3x2xf32>) {
  // expected-error @+1 {{does not have the body that its definition gives}}
  "linalg.transpose"(%a, %b) <{permutation = array<i64: 1, 0>}> ({
  ^bb0(%in: f32, %out: f32):
    linalg.yield %out : f32
  }) : (memref<2x3xf32>, memref<3x2xf32>) -> ()
  return
}
