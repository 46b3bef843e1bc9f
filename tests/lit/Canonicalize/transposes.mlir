// RUN: opsmith-opt %s --canonicalize --check-rewrites --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func @memref_pair
// CHECK-NEXT:  memref.transpose %arg0 (d0, d1, d2) -> (d2, d1, d0)
// CHECK-NEXT:  return
func.func @memref_pair(%a: memref<2x3x4xf32>) -> memref<4x3x2xf32, strided<[1, 4, 12]>> {
  %0 = memref.transpose %a (i, j, k) -> (j, k, i) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %1 = memref.transpose %0 (i, j, k) -> (j, i, k)
      : memref<3x4x2xf32, strided<[4, 1, 12]>> to memref<4x3x2xf32, strided<[1, 4, 12]>>
  return %1 : memref<4x3x2xf32, strided<[1, 4, 12]>>
}

// The transpose gets the static type, and its users keep theirs.
// CHECK-LABEL: func @memref_cast
// CHECK-NEXT:  %[[T:.*]] = memref.transpose %arg0 {{.*}} to memref<5x3xf32, strided<[1, 5]>>
// CHECK-NEXT:  memref.cast %[[T]] {{.*}} to memref<?x?xf32, strided<[1, ?]>>
func.func @memref_cast(%a: memref<3x5xf32>) -> memref<?x?xf32, strided<[1, ?]>> {
  %0 = memref.cast %a : memref<3x5xf32> to memref<?x?xf32>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  return %1 : memref<?x?xf32, strided<[1, ?]>>
}

// CHECK-LABEL: func @linalg_inverse_pair
// CHECK-NEXT:  return %arg0
func.func @linalg_inverse_pair(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>, %c: tensor<2x3x4xf32>)
    -> tensor<2x3x4xf32> {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xf32>) outs(%c : tensor<2x3x4xf32>) permutation = [2, 0, 1]
  return %1 : tensor<2x3x4xf32>
}

// On buffers even the identity moves data.
// CHECK-LABEL: func @linalg_on_buffers
// CHECK-NEXT:  linalg.transpose
func.func @linalg_on_buffers(%a: memref<2x3xf32>, %b: memref<2x3xf32>) {
  linalg.transpose ins(%a : memref<2x3xf32>) outs(%b : memref<2x3xf32>) permutation = [0, 1]
  return
}

// CHECK-LABEL: func @linalg_extract
// CHECK-NEXT:  tensor.extract %arg0[%arg4, %arg2, %arg3]
// CHECK-NEXT:  return
func.func @linalg_extract(%a: tensor<9x10x11xf32>, %b: tensor<10x11x9xf32>, %i: index, %j: index, %k: index) -> f32 {
  %0 = linalg.transpose ins(%a : tensor<9x10x11xf32>) outs(%b : tensor<10x11x9xf32>) permutation = [1, 2, 0]
  %1 = tensor.extract %0[%i, %j, %k] : tensor<10x11x9xf32>
  return %1 : f32
}

// The row is not one of the source, so its extract stays behind the transpose.
// CHECK-LABEL: func @vector_extracts
// CHECK-NEXT:  %[[T:.*]] = vector.transpose %arg0, [1, 2, 0]
// CHECK-NEXT:  vector.extract %arg0[2, 0, 1]
// CHECK-NEXT:  vector.extract %[[T]][0, 1]
func.func @vector_extracts(%a: vector<3x3x3xf32>) -> (f32, vector<3xf32>) {
  %0 = vector.transpose %a, [1, 2, 0] : vector<3x3x3xf32> to vector<3x3x3xf32>
  %1 = vector.extract %0[0, 1, 2] : f32 from vector<3x3x3xf32>
  %2 = vector.extract %0[0, 1] : vector<3xf32> from vector<3x3x3xf32>
  return %1, %2 : f32, vector<3xf32>
}

// CHECK-LABEL: func @vector_inverse_pair
// CHECK-NEXT:  return %arg0
func.func @vector_inverse_pair(%a: vector<2x3x4xf32>) -> vector<2x3x4xf32> {
  %0 = vector.transpose %a, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
  %1 = vector.transpose %0, [2, 0, 1] : vector<3x4x2xf32> to vector<2x3x4xf32>
  return %1 : vector<2x3x4xf32>
}

// CHECK-LABEL: func @memref_extract
// CHECK: %[[X:.*]] = memref.load %arg0[%arg3, %arg1, %arg2]
// CHECK-NEXT: memref.store %[[X]], %arg0[%arg1, %arg3, %arg2]
func.func @memref_extract(%a: memref<9x9x9xf32>, %i: index, %j: index, %k: index) {
  %0 = memref.transpose %a (i, j, k) -> (j, k, i) : memref<9x9x9xf32> to memref<9x9x9xf32, strided<[9, 1, 81]>>
  %1 = memref.load %0[%i, %j, %k] : memref<9x9x9xf32, strided<[9, 1, 81]>>
  memref.store %1, %0[%k, %j, %i] : memref<9x9x9xf32, strided<[9, 1, 81]>>
  return
}

// CHECK-LABEL: func @linalg_buffer_casts
// CHECK-NEXT: linalg.transpose ins(%arg0 : memref<2x3xf32>) outs(%arg1 : memref<3x2xf32>)
func.func @linalg_buffer_casts(%a: memref<2x3xf32>, %b: memref<3x2xf32>) {
  %0 = memref.cast %a : memref<2x3xf32> to memref<?x3xf32>
  %1 = memref.cast %b : memref<3x2xf32> to memref<3x?xf32>
  linalg.transpose ins(%0 : memref<?x3xf32>) outs(%1 : memref<3x?xf32>) permutation = [1, 0]
  return
}

// CHECK-LABEL: func @vector_casts
// CHECK-NEXT: %[[SAME:.*]] = vector.shape_cast %arg0 : vector<6xf32> to vector<2x3x1xf32>
// CHECK-NEXT: %[[SPLAT:.*]] = vector.broadcast %arg1 : f32 to vector<3x2xf32>
// CHECK-NEXT: return %[[SAME]], %[[SPLAT]]
func.func @vector_casts(%a: vector<6xf32>, %x: f32) -> (vector<2x3x1xf32>, vector<3x2xf32>) {
  %0 = vector.shape_cast %a : vector<6xf32> to vector<1x2x3xf32>
  %1 = vector.transpose %0, [1, 2, 0] : vector<1x2x3xf32> to vector<2x3x1xf32>
  %2 = vector.broadcast %x : f32 to vector<2x3xf32>
  %3 = vector.transpose %2, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %1, %3 : vector<2x3x1xf32>, vector<3x2xf32>
}

// CHECK-LABEL: func @identities
// CHECK-NEXT: memref.copy %arg2, %arg3
// CHECK-NEXT: return %arg0, %arg1
func.func @identities(%v: vector<2x3xf32>, %t: tensor<2x3xf32>, %m: memref<2x3xf32>, %out: memref<2x3xf32>)
    -> (vector<2x3xf32>, tensor<2x3xf32>) {
  %0 = vector.transpose %v, [0, 1] : vector<2x3xf32> to vector<2x3xf32>
  %1 = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%t : tensor<2x3xf32>) permutation = [0, 1]
  %2 = memref.transpose %m (i, j) -> (i, j) : memref<2x3xf32> to memref<2x3xf32, strided<[3, 1]>>
  memref.copy %2, %out : memref<2x3xf32, strided<[3, 1]>> to memref<2x3xf32>
  return %0, %1 : vector<2x3xf32>, tensor<2x3xf32>
}
