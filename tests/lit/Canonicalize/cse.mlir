// RUN: opsmith-opt %s --cse | FileCheck %s

// CHECK-LABEL: func @commutes
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi
// CHECK-NEXT:  %[[AB:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT:  %[[BA:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT:  return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]]
func.func @commutes(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: func @memory
// CHECK-NEXT:  %[[BEFORE:.*]] = memref.load
// CHECK-NEXT:  memref.store
// CHECK-NEXT:  %[[AFTER:.*]] = memref.load
// CHECK-NEXT:  %[[ONE:.*]] = memref.alloc
// CHECK-NEXT:  %[[TWO:.*]] = memref.alloc
// CHECK-NEXT:  return %[[BEFORE]], %[[BEFORE]], %[[AFTER]], %[[ONE]], %[[TWO]]
func.func @memory(%m: memref<f32>, %x: f32) -> (f32, f32, f32, memref<f32>, memref<f32>) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  memref.store %x, %m[] : memref<f32>
  %2 = memref.load %m[] : memref<f32>
  %3 = memref.alloc() : memref<f32>
  %4 = memref.alloc() : memref<f32>
  return %0, %1, %2, %3, %4 : f32, f32, f32, memref<f32>, memref<f32>
}

// Neither branch dominates the other, nor what follows.
// CHECK-LABEL:   func @branches
// CHECK-COUNT-3: arith.muli
// CHECK-NOT:     arith.muli
func.func @branches(%c: i1, %a: i32) -> i32 {
  %0 = scf.if %c -> i32 {
    %1 = arith.muli %a, %a : i32
    scf.yield %1 : i32
  } else {
    scf.yield %a : i32
  }
  cf.cond_br %c, ^left, ^right
^left:
  %2 = arith.muli %a, %a : i32
  return %2 : i32
^right:
  %3 = arith.muli %a, %a : i32
  cf.br ^last
^last:
  %4 = arith.muli %a, %a : i32
  %5 = arith.addi %3, %4 : i32
  %6 = arith.addi %5, %0 : i32
  return %6 : i32
}

// CHECK-LABEL: func @regions
// CHECK:       %[[EXP:.*]] = linalg.map { math.exp }
// CHECK-NEXT:  %[[LOG:.*]] = linalg.map { math.log }
// CHECK-NEXT:  return %[[EXP]], %[[EXP]], %[[LOG]]
func.func @regions(%a: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.map { math.exp } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  %1 = linalg.map { math.exp } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  %2 = linalg.map { math.log } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
