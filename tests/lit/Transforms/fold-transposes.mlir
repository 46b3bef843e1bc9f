// RUN: opsmith-opt %s --fold-transposes -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: rm -rf %t.before %t.after
// RUN: opsmith-run %s --output-dir %t.before
// RUN: opsmith-run %t.mlir --output-dir %t.after
// RUN: diff -r %t.before %t.after

// CHECK-DAG: #[[CYCLED:.*]] = affine_map<(d0, d1, d2) -> (d2, d0, d1)>
// CHECK-DAG: #[[KM:.*]] = affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-LABEL: func.func @main
func.func @main(%a: tensor<2x3x4xf32>, %b: tensor<4x3xf32>, %c: tensor<3x3xf32>)
    -> (tensor<2x3x2xf32>, tensor<3x3xf32>, tensor<3x4xf32>) {
  // A copy has fixed maps, so it becomes a generic. The slice moves to the transpose's source.
  // CHECK-NOT: linalg.transpose
  // CHECK: %[[SLICE:.*]] = tensor.extract_slice %arg0[0, 1, 1] [2, 2, 3] [1, 1, 1]
  // CHECK: linalg.generic {indexing_maps = [#[[CYCLED]], {{.*}} ins(%[[SLICE]] :
  %e0 = tensor.empty() : tensor<3x4x2xf32>
  %t0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%e0 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %part = tensor.extract_slice %t0[1, 1, 0] [2, 3, 2] [1, 1, 1] : tensor<3x4x2xf32> to tensor<2x3x2xf32>
  %e1 = tensor.empty() : tensor<2x3x2xf32>
  %copy = linalg.copy ins(%part : tensor<2x3x2xf32>) outs(%e1 : tensor<2x3x2xf32>) -> tensor<2x3x2xf32>

  // A generic may transpose on its way out. It stays for its other use, and the matmul keeps its name.
  // CHECK: linalg.generic
  // CHECK: linalg.matmul indexing_maps = [#[[KM]], {{.*}} ins(%arg1, %arg1 :
  %e2 = tensor.empty() : tensor<3x4xf32>
  %t1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
                        iterator_types = ["parallel", "parallel"]}
      ins(%b : tensor<4x3xf32>) outs(%e2 : tensor<3x4xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<3x4xf32>
  %product = linalg.matmul ins(%t1, %b : tensor<3x4xf32>, tensor<4x3xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %copy, %product, %t1 : tensor<2x3x2xf32>, tensor<3x3xf32>, tensor<3x4xf32>
}
