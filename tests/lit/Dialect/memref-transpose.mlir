// RUN: opsmith-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @any_spelling_of_the_layout
// CHECK: memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1) : memref<2x3x4xf32> to memref<4x2x3xf32, strided<[1, 12, 4]>>
// CHECK-COUNT-2: memref.transpose
func.func @any_spelling_of_the_layout(%a: memref<2x3x4xf32>, %b: memref<3x2xf32, strided<[1, 3]>>) {
  %0 = memref.transpose %a (i, j, k) -> (k, i, j) : memref<2x3x4xf32> to memref<4x2x3xf32, strided<[1, 12, 4]>>
  %1 = memref.transpose %a (i, j, k) -> (k, i, j) : memref<2x3x4xf32> to memref<4x2x3xf32, affine_map<(a, b, c) -> (a + 12 * b + 4 * c)>>
  %2 = memref.transpose %b (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 3]>> to memref<2x3xf32>
  return
}

// -----

func.func @strides_of_the_inverse(%a: memref<2x3x4xf32>) {
  // expected-error @+1 {{output type 'memref<4x2x3xf32, strided<[4, 1, 12]>>' does not match transposed input type 'memref<4x2x3xf32, strided<[1, 12, 4]>>'}}
  %0 = memref.transpose %a (i, j, k) -> (k, i, j) : memref<2x3x4xf32> to memref<4x2x3xf32, strided<[4, 1, 12]>>
  return
}

// -----

!rows = memref<?x?xf32, affine_map<(r, c)[start, width] -> (start + width * r + c)>>

func.func @three_independent_mistakes(%a: !rows) {
  // expected-error @+1 {{'memref.transpose' op expected a permutation map}}
  %0 = memref.transpose %a (i, j) -> (j, j) : !rows to !rows
  // expected-error @+1 {{'memref.transpose' op expected a permutation map of same rank as the input}}
  %1 = memref.transpose %a (i) -> (i) : !rows to !rows
  // expected-error @+1 {{does not match transposed input type 'memref<?x?xf32, strided<[1, ?], offset: ?>>'}}
  %2 = memref.transpose %a (i, j) -> (j, i) : !rows to !rows
  return
}

// -----

func.func @not_strided(%a: memref<4x4xf32, affine_map<(i, j) -> (i floordiv 2, j)>>) {
  // expected-error @+1 {{operand #0 must be strided memref}}
  %0 = memref.transpose %a (i, j) -> (j, i) : memref<4x4xf32, affine_map<(i, j) -> (i floordiv 2, j)>> to memref<4x4xf32>
  return
}
