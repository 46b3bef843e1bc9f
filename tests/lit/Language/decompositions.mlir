// RUN: composite-opt %s --decompose --check-rewrites | FileCheck %s --check-prefix=DECOMPOSED
// RUN: composite-opt %s --canonicalize --check-rewrites | FileCheck %s --check-prefix=FOLDED

// An op is replaced only by a constant: a decomposition is not a canonical form.
// DECOMPOSED-LABEL: @scalars(
// DECOMPOSED-NOT: composite.
// DECOMPOSED: arith.addi %arg0, %arg0
// FOLDED-LABEL: @scalars(
// FOLDED-DAG: %[[DOUBLE:.*]] = arith.constant 42 : i32
// FOLDED-DAG: %[[SILU:.*]] = arith.constant 0.731058597 : f32
// FOLDED-DAG: %[[LOW:.*]] = arith.constant 21 : i32
// FOLDED: %[[KEPT:.*]] = composite.double %arg0
// FOLDED-NEXT: return %[[KEPT]], %[[DOUBLE]], %[[SILU]], %[[LOW]], %[[DOUBLE]] :
func.func @scalars(%x: i32) -> (i32, i32, f32, i32, i32) {
  %c21 = arith.constant 21 : i32
  %one = arith.constant 1.0 : f32
  %variable = composite.double %x : i32
  %constant = composite.double %c21 : i32
  %silu = composite.silu %one : f32
  %low, %high = composite.sort %constant, %c21 : i32
  return %variable, %constant, %silu, %low, %high : i32, i32, f32, i32, i32
}

// A loop does not fold, and leaves nothing behind.
// DECOMPOSED-LABEL: @loop(
// DECOMPOSED: scf.for
// FOLDED-LABEL: @loop(
// FOLDED-NEXT: arith.constant 5
// FOLDED-NEXT: composite.factorial
// FOLDED-NEXT: return
func.func @loop() -> index {
  %c5 = arith.constant 5 : index
  %r = composite.factorial %c5 : index
  return %r : index
}

// DECOMPOSED-LABEL: @optional_attribute(
// DECOMPOSED-NEXT: arith.truncf %arg0 : f64 to f16
// DECOMPOSED-NEXT: arith.truncf %arg0 upward : f64 to f32
func.func @optional_attribute(%x: f64) -> (f16, f32) {
  %nearest = composite.narrow %x : f16
  %upward = composite.narrow %x upward : f32
  return %nearest, %upward : f16, f32
}

// Static sizes leave no index arithmetic and no assertion.
// DECOMPOSED-LABEL: @static_concat(
// DECOMPOSED-NEXT: tensor.empty() : tensor<2x7xf32>
// DECOMPOSED-NEXT: tensor.insert_slice %arg0 into %{{.*}}[0, 0] [2, 3] [1, 1]
// DECOMPOSED-NEXT: tensor.insert_slice %arg1 into %{{.*}}[0, 3] [2, 4] [1, 1]
// DECOMPOSED-NEXT: return
func.func @static_concat(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) -> tensor<2x7xf32> {
  %r = tensor.concat dim(1) %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x7xf32>
  return %r : tensor<2x7xf32>
}

// A shape that is made of scalars is never stored.
// DECOMPOSED-LABEL: @reshape(
// DECOMPOSED-NOT: tensor.{{insert|extract|empty}}
// DECOMPOSED: tensor.expand_shape
// FOLDED-LABEL: @reshape(
func.func @reshape(%t: tensor<?x6xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %rows = tensor.dim %t, %c0 : tensor<?x6xf32>
  %shape = tensor.from_elements %c6, %rows : tensor<2xindex>
  %r = tensor.reshape %t(%shape) : (tensor<?x6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// FOLDED-LABEL: @tensor_folds(
// FOLDED-NEXT: %[[RANK:.*]] = arith.constant 1 : index
// FOLDED-NEXT: return %arg2, %[[RANK]], %arg1, %arg2 :
func.func @tensor_folds(%x: f32, %y: f32, %z: f32, %t: tensor<4xf32>) -> (f32, index, f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %matrix = tensor.from_elements %x, %y, %z, %x : tensor<2x2xf32>
  %element = tensor.extract %matrix[%c1, %c0] : tensor<2x2xf32>
  %rank = tensor.rank %t : tensor<4xf32>
  %splat = tensor.splat %y : tensor<4xf32>
  %single = tensor.concat dim(0) %splat : (tensor<4xf32>) -> tensor<4xf32>
  %repeated = tensor.extract %single[%c1] : tensor<4xf32>
  return %element, %rank, %repeated, %z : f32, index, f32, f32
}
