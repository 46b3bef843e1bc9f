// RUN: opsmith-opt %s --canonicalize | FileCheck %s

// CHECK: #[[MIN:.*]] = affine_map<(d0) -> (d0 * -4 + 10, 4)>

// CHECK-LABEL: func @integers
// CHECK-NEXT:  %[[FOUR:.*]] = arith.constant 4 : i32
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi %arg0, %[[FOUR]]
// CHECK-NEXT:  return %[[SUM]], %arg0
func.func @integers(%x: i32, %y: i32) -> (i32, i32) {
  %c3 = arith.constant 3 : i32
  %c7 = arith.constant 7 : i32
  %0 = arith.addi %c7, %x : i32
  %1 = arith.subi %0, %c3 : i32
  %2 = arith.xori %x, %y : i32
  %3 = arith.xori %y, %2 : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: func @undefined
// CHECK:       arith.divsi
// CHECK-NEXT:  arith.divsi
// CHECK-NEXT:  arith.shli
func.func @undefined() -> (i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %0 = arith.divsi %least, %zero : i8
  %1 = arith.divsi %least, %minus_one : i8
  %2 = arith.shli %minus_one, %minus_one : i8
  return %0, %1, %2 : i8, i8, i8
}

// CHECK-LABEL: func @affine
// CHECK-NEXT:  %[[FOUR:.*]] = arith.constant 4 : index
// CHECK-NEXT:  %[[SIZE:.*]] = affine.min #[[MIN]](%arg0)
// CHECK-NEXT:  return %[[FOUR]], %[[SIZE]]
func.func @affine(%i: index) -> (index, index) {
  %c10 = arith.constant 10 : index
  %start = affine.apply affine_map<(d0) -> (d0 * 4)>(%i)
  %end = affine.apply affine_map<(d0) -> (d0 + 4)>(%start)
  %length = affine.apply affine_map<(d0, d1) -> (d1 - d0)>(%start, %end)
  %size = affine.min affine_map<(d0)[s0] -> (s0 - d0, 4, 9)>(%start)[%c10]
  return %length, %size : index, index
}

// CHECK-LABEL: func @sizes
// CHECK-NEXT:  %[[FIVE:.*]] = arith.constant 5 : index
// CHECK-NEXT:  return %arg1, %[[FIVE]]
func.func @sizes(%x: f32, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%n) : tensor<?x5xf32>
  %cast = tensor.cast %empty : tensor<?x5xf32> to tensor<?x?xf32>
  %full = linalg.fill ins(%x : f32) outs(%cast : tensor<?x?xf32>) -> tensor<?x?xf32>
  %0 = tensor.dim %full, %c0 : tensor<?x?xf32>
  %1 = tensor.dim %full, %c1 : tensor<?x?xf32>
  return %0, %1 : index, index
}

// CHECK-LABEL: func @constant_slice
// CHECK-NEXT:  %[[ROW:.*]] = memref.subview %arg0[2, 2] [1, 2] [1, 1] {{.*}} to memref<2xf32, strided<[1], offset: 18>>
// CHECK-NEXT:  memref.copy %[[ROW]], %arg1
func.func @constant_slice(%a: memref<4x8xf32>, %b: memref<2xf32>) {
  %c2 = arith.constant 2 : index
  %0 = memref.subview %a[%c2, %c2] [1, %c2] [1, 1] : memref<4x8xf32> to memref<?xf32, strided<[1], offset: ?>>
  memref.copy %0, %b : memref<?xf32, strided<[1], offset: ?>> to memref<2xf32>
  return
}

// With the constant in its list, the slice would not verify.
// CHECK-LABEL: func @slice_past_the_end
// CHECK:       tensor.extract_slice %arg0[%c9] [2] [1]
func.func @slice_past_the_end(%a: tensor<4xf32>) -> tensor<2xf32> {
  %c9 = arith.constant 9 : index
  %0 = tensor.extract_slice %a[%c9] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func @one_tile
// CHECK-NEXT:  %[[COPY:.*]] = linalg.copy ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>)
// CHECK-NEXT:  return %[[COPY]]
func.func @one_tile(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c4 iter_args(%acc = %b) -> tensor<4xf32> {
    %0 = tensor.extract_slice %a[%i] [4] [1] : tensor<4xf32> to tensor<4xf32>
    %1 = tensor.extract_slice %acc[%i] [4] [1] : tensor<4xf32> to tensor<4xf32>
    %2 = linalg.copy ins(%0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) -> tensor<4xf32>
    %3 = tensor.insert_slice %2 into %acc[%i] [4] [1] : tensor<4xf32> into tensor<4xf32>
    scf.yield %3 : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @empty_pads
// CHECK-NEXT:  %[[KEPT:.*]] = tensor.pad %arg0 nofold
// CHECK:       return %arg0, %[[KEPT]]
func.func @empty_pads(%a: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.pad %a low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  %1 = tensor.pad %a nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// Values that define each other are left alone.
// CHECK-LABEL: module @cycle
// CHECK-NEXT:  tensor.cast
// CHECK-NEXT:  tensor.cast
module @cycle {
  %0 = tensor.cast %1 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
}

// CHECK-LABEL: func @unreachable
// CHECK:       %[[SELF:.*]] = arith.addi %[[SELF]], %
func.func @unreachable(%x: i32) -> i32 {
  %zero = arith.subi %x, %x : i32
  return %zero : i32
^never:
  %0 = arith.addi %0, %zero : i32
  return %0 : i32
}
