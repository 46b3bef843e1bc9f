// RUN: opsmith-opt %s --check-rewrites --verify-diagnostics --loop-invariant-code-motion | FileCheck %s

// The inner loop is sure to run and the outer one is not, so the division stops between them.
// CHECK-LABEL: @nest(
// CHECK: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.addi
func.func @nest(%cell: memref<index>, %n: index, %x: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %c3 step %c1 {
      %old = memref.load %cell[] : memref<index>
      %square = arith.muli %x, %x : index
      %share = arith.divui %square, %n : index
      %new = arith.addi %old, %share : index
      memref.store %new, %cell[] : memref<index>
    }
  }
  return
}

// CHECK-LABEL: @guarded(
// CHECK: scf.forall
// CHECK-NEXT: cf.assert
// CHECK-NEXT: arith.divui
func.func @guarded(%out: memref<2xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  scf.forall (%i) in (2) {
    %isSafe = arith.cmpi ne, %n, %c0 : index
    cf.assert %isSafe, "n is 0"
    %one = arith.divui %n, %n : index
    memref.store %one, %out[%i] : memref<2xindex>
  }
  return
}

// A loop always tests its condition, but may never enter its body.
// CHECK-LABEL: @repeats(
// CHECK-NEXT: arith.divui
// CHECK-NEXT: arith.addi %arg0, %arg0
// CHECK-NEXT: scf.while
// CHECK: arith.remui
func.func @repeats(%x: index, %y: index) -> index {
  %r = scf.while (%i = %x) : (index) -> index {
    %limit = arith.divui %y, %x : index
    %goesOn = arith.cmpi ult, %i, %limit : index
    scf.condition(%goesOn) %i : index
  } do {
  ^bb0(%i: index):
    %twice = arith.addi %x, %x : index
    %rest = arith.remui %x, %y : index
    %step = arith.addi %twice, %rest : index
    %next = arith.addi %i, %step : index
    scf.yield %next : index
  }
  return %r : index
}

// The tile may have been filled only if the loop runs.
// CHECK-LABEL: func @unset_elements
// CHECK: scf.for
// CHECK-NEXT: arith.addi
func.func @unset_elements(%tile: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%acc = %tile) -> (tensor<4xi32>) {
    %twice = arith.addi %tile, %tile : tensor<4xi32>
    %next = arith.muli %acc, %twice : tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
