// RUN: opsmith-run %s | FileCheck %s
// RUN: opsmith-run %s --entry=repeated_indices | FileCheck %s --check-prefix=REPEATED

// CHECK: result0: 3xi1 = 1 0 1
// CHECK: result1: 2xi24 = -1 -1
// CHECK: result2: 2x2xf16 = 0 1.5 -2 0
// CHECK: result3: 2xi32 = 7 -2
// CHECK: result4: 3xi8 = 5 0 5
// CHECK: result5: bf16 = 1.0078125
func.func @main() -> (tensor<3xi1>, tensor<2xi24>, tensor<2x2xf16>, tensor<2xi32>, tensor<3xi8>, bf16) {
  %flags = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %odd = arith.constant dense<-1> : tensor<2xi24>
  %sparse = arith.constant sparse<[[0, 1], [1, 0]], [1.5, -2.0]> : tensor<2x2xf16>
  %resource = arith.constant dense_resource<blob> : tensor<2xi32>
  %splat = arith.constant sparse<[[0], [2]], 5> : tensor<3xi8>
  %little = arith.constant 1.0001 : f32
  %up = arith.truncf %little upward : f32 to bf16
  return %flags, %odd, %sparse, %resource, %splat, %up
      : tensor<3xi1>, tensor<2xi24>, tensor<2x2xf16>, tensor<2xi32>, tensor<3xi8>, bf16
}

// As in MLIR, the first value of a repeated index counts.
// REPEATED: result0: 4xi8 = 0 5 0 0
// REPEATED: result1: 2x2xf32 = 0 1 2 0
// REPEATED: result2: 3xi8 = 0 0 7
func.func @repeated_indices() -> (tensor<4xi8>, tensor<2x2xf32>, tensor<3xi8>) {
  %row = arith.constant sparse<[[1], [1]], [5, 6]> : tensor<4xi8>
  %matrix = arith.constant sparse<[[0, 1], [1, 0], [0, 1], [1, 0]], [1.0, 2.0, 3.0, 4.0]> : tensor<2x2xf32>
  %flat = arith.constant sparse<[2, 2], [7, 8]> : tensor<3xi8>
  return %row, %matrix, %flat : tensor<4xi8>, tensor<2x2xf32>, tensor<3xi8>
}

{-#
  dialect_resources: {builtin: {blob: "0x0400000007000000FEFFFFFF"}}
#-}
