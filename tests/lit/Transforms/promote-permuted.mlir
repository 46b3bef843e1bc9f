// RUN: opsmith-opt %s --split-input-file --check-rewrites --verify-diagnostics --transform-interpreter | FileCheck %s

// The result handle names the generic, which a second step promotes again.
// CHECK-LABEL: @dynamic(
// CHECK-DAG: %[[B:.*]] = memref.alloc() : memref<5x3xi32, #gpu.address_space<workgroup>>
// CHECK-DAG: %[[A:.*]] = memref.alloc() : memref<6x3xi32, #gpu.address_space<workgroup>>
// CHECK-COUNT-3: scf.for
// CHECK: %[[B_PART:.*]] = memref.subview %[[B]]
// CHECK: %[[TURNED:.*]] = memref.transpose {{.*}} (d0, d1) -> (d1, d0) {{.*}} to memref<?x?xi32, strided<[1, ?], offset: ?>>
// CHECK: memref.copy %[[TURNED]], %[[B_PART]]
// CHECK: %[[A_PART:.*]] = memref.subview %[[A]]
// CHECK: memref.copy %{{.*}}, %[[A_PART]]
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[A_PART]], %[[B_PART]] : {{.*}} attrs = {{ *}}{kept}
!op = !transform.any_op
!m = memref<?x?xi32>
func.func @dynamic(%a: !m, %b: !m, %c: !m) {
  linalg.matmul {kept} ins(%a, %b : !m, !m) outs(%c : !m)
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [6, 5, 3] : (!op) -> (!op, !op, !op, !op)
  %generic = transform.structured.promote %tile {operands_to_promote = [1],
      mapping = [#gpu.memory_space<workgroup>], copy_permutation = array<i64: 1, 0>} : (!op) -> !op
  %both = transform.structured.promote %generic {operands_to_promote = [0],
      mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
}

// -----

// Two steps share their barriers: one before the copies and one after.
// CHECK-LABEL: @barriers(
// CHECK: scf.for
// CHECK: gpu.barrier
// CHECK-NOT: gpu.barrier
// CHECK: memref.store
// CHECK-NOT: gpu.barrier
// CHECK: memref.store
// CHECK-NOT: linalg.generic
// CHECK: gpu.barrier
// CHECK-NEXT: linalg.generic
// CHECK-NOT: gpu.barrier
!op = !transform.any_op
!tile = memref<3x2xi32, strided<[2, 1], offset: ?>>
!part = memref<2xi32, strided<[1], offset: ?>>
!mine = memref<3xi32, strided<[1], offset: ?>>
func.func @barriers(%a: memref<6x2xi32>, %x: memref<6xi32>, %y: memref<4x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.subview %y[%tx, 0] [1, 3] [1, 1] : memref<4x3xi32> to !mine
    scf.for %k = %c0 to %c4 step %c1 {
      %tile = memref.subview %a[%k, 0] [3, 2] [1, 1] : memref<6x2xi32> to !tile
      %part = memref.subview %x[%k] [2] [1] : memref<6xi32> to !part
      linalg.matvec ins(%tile, %part : !tile, !part) outs(%mine : !mine)
    }
    gpu.terminator
  }
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %matvec = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
  %generic = transform.structured.promote %matvec {operands_to_promote = [0],
      mapping = [#gpu.memory_space<workgroup>], copy_permutation = array<i64: 1, 0>} : (!op) -> !op
  %both = transform.structured.promote %generic {operands_to_promote = [1],
      mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
}

// -----

// The barrier that makes the threads' writes visible stays before the copy that reads them.
// CHECK-LABEL: @published(
// CHECK: memref.store %arg0
// CHECK-NEXT: gpu.barrier
// CHECK: memref.load
// CHECK: gpu.barrier
// CHECK-NEXT: linalg.copy
!op = !transform.any_op
!mine = memref<4xi32, strided<[1], offset: ?>>
func.func @published(%v: i32, %x: memref<4xi32>, %y: memref<4x4xi32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.subview %y[%tx, 0] [1, 4] [1, 1] : memref<4x4xi32> to !mine
    %other = affine.apply affine_map<(t) -> (3 - t)>(%tx)
    memref.store %v, %x[%other] : memref<4xi32>
    gpu.barrier
    linalg.copy ins(%x : memref<4xi32>) outs(%mine : !mine)
    gpu.terminator
  }
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
  %staged = transform.structured.promote %copy {operands_to_promote = [0],
      mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
}

// -----

// An init behind a rank-reducing view is copied in and back, permuted and swizzled.
// CHECK-LABEL: @reduced(
// CHECK: %[[FLAT:.*]] = memref.alloc() {alignment = 64 : i64} : memref<32xi32>
// CHECK: iree_codegen.swizzle_hint %[[FLAT]][#iree_codegen.xor_shuffle<8, 2>]
// CHECK: %[[BUFFER:.*]] = memref.reinterpret_cast {{.*}} to memref<3x5x2xi32>
// CHECK: %[[TURNED:.*]] = memref.transpose {{.*}} (d0, d1, d2) -> (d1, d2, d0)
// CHECK: memref.copy %[[TURNED]], %[[BUFFER]]
// CHECK: memref.copy %[[BUFFER]], %[[TURNED]]
// CHECK: memref.dealloc %[[FLAT]]
!op = !transform.any_op
!c = memref<2x3x5xi32, strided<[60, 5, 1], offset: 15>>
func.func @reduced(%a: memref<2x3x?xi32>, %b: memref<2x?x5xi32>, %all: memref<2x4x3x5xi32>) {
  %c = memref.subview %all[0, 1, 0, 0] [2, 1, 3, 5] [1, 1, 1, 1] : memref<2x4x3x5xi32> to !c
  linalg.batch_matmul ins(%a, %b : memref<2x3x?xi32>, memref<2x?x5xi32>) outs(%c : !c)
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %matmul = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!op) -> !op
  %generic = transform.structured.promote %matmul {operands_to_promote = [2], mapping = [], alignment = 64,
      copy_permutation = array<i64: 1, 2, 0>, swizzle = #iree_codegen.xor_shuffle<8, 2>} : (!op) -> !op
}
