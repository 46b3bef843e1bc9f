// RUN: split-file %s %t
// RUN: opsmith-opt --transform-interpreter %t/heap | FileCheck %t/heap && opsmith-run --check %t/heap
// RUN: opsmith-opt --transform-interpreter %t/cyclic | FileCheck %t/cyclic && opsmith-run --check %t/cyclic
// RUN: opsmith-opt --transform-interpreter %t/full | FileCheck %t/full && opsmith-run --check %t/full
// RUN: opsmith-opt --transform-interpreter %t/same-view | FileCheck %t/same-view && opsmith-run --check %t/same-view
// RUN: opsmith-opt --transform-interpreter %t/diagonal | FileCheck %t/diagonal && opsmith-run --check %t/diagonal
// RUN: opsmith-opt --transform-interpreter %t/block | FileCheck %t/block && opsmith-run --check %t/block
// RUN: opsmith-opt --transform-interpreter %t/threads | FileCheck %t/threads && opsmith-run --check %t/threads
// RUN: opsmith-opt --transform-interpreter %t/launch | FileCheck %t/launch && opsmith-run --check %t/launch
// RUN: opsmith-opt --transform-interpreter %t/divergent | FileCheck %t/divergent && opsmith-run --check %t/divergent
// RUN: opsmith-opt --transform-interpreter %t/private | FileCheck %t/private && opsmith-run --check %t/private
// RUN: opsmith-run --check --backend=cuda-emulator %t/threads
// RUN: opsmith-run --check --backend=cuda-emulator %t/launch

//--- private
// A new workgroup attribution goes before the private ones, even if it stands in for one.
// CHECK: workgroup(%{{.*}} : memref<1x1x4x3xf32, {{.*}}) private(%[[OWN:[^ ]*]] : memref<3xf32
// CHECK: linalg.fill {{.*}} outs(%[[OWN]] :
// CHECK: memref.copy %[[OWN]],
!op = !transform.any_op
!own = memref<3xf32, #gpu.address_space<private>>
func.func @main(%v: f32, %c: memref<4x3xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) private(%own : !own) {
    %row = memref.subview %c[%tx, 0] [1, 3] [1, 1] : memref<4x3xf32> to memref<3xf32, strided<[1], offset: ?>>
    linalg.fill ins(%v : f32) outs(%own : !own)
    linalg.copy ins(%own : !own) outs(%row : memref<3xf32, strided<[1], offset: ?>>)
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %1 = transform.structured.promote %0 {operands_to_promote = [0], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}

//--- heap
// Buffers have the tile's bounds, and the init is copied in and back.
// CHECK: %[[A:.*]] = memref.alloc() {alignment = 32 : i64} : memref<3x4xf32, 1>
// CHECK: %[[C:.*]] = memref.alloc() {alignment = 32 : i64} : memref<3x2xf32, 1>
// CHECK: %[[PART:.*]] = memref.subview %[[C]][0, 0]
// CHECK: memref.copy %[[VIEW:[^,]*]], %[[PART]] :
// CHECK-NEXT: linalg.matmul
// CHECK-NEXT: memref.copy %[[PART]], %[[VIEW]] :
// CHECK-NEXT: memref.dealloc %[[A]]
// CHECK-NEXT: memref.dealloc %[[C]]
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:3 = transform.structured.tile_using_for %0 tile_sizes [3, 2, 4] : (!op) -> (!op, !op, !op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [0, 2], alignment = 32, memory_space = 1, mapping = []} : (!op) -> !op
    transform.yield
  }
}

//--- cyclic
// A permuted copy composes the maps and keeps the op's attributes.
// CHECK: affine_map<(d0, d1, d2, d3) -> (d1, d3, d0)>
// CHECK: memref.alloca() : memref<3x4x2xf32>
// CHECK: memref.transpose %arg0 (d0, d1, d2) -> (d1, d2, d0) : {{.*}} strided<[4, 1, 12]>
// CHECK: linalg.generic {{.*}} attrs = {{ *}}{tag = 7 : i64}
!op = !transform.any_op
func.func @main(%a: memref<2x3x4xf32>, %b: memref<2x4x5xf32>, %c: memref<2x3x5xf32>) {
  linalg.batch_matmul {tag = 7} ins(%a, %b : memref<2x3x4xf32>, memref<2x4x5xf32>) outs(%c : memref<2x3x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!op) -> !op
    %promoted = transform.structured.promote %0 {operands_to_promote = [0, 2], copy_permutation = array<i64: 1, 2, 0>, use_alloca} : (!op) -> !op
    %generic = transform.cast %promoted : !op to !transform.op<"linalg.generic">
    transform.yield
  }
}

//--- full
// Full tiles of a maximum are filled with its neutral value.
// CHECK: %[[LOWEST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: linalg.fill ins(%[[LOWEST]] : f32) outs(%[[FULL:.*]] : memref<4x4xf32>)
// CHECK: linalg.generic {{.*}} ins(%[[FULL]] : memref<4x4xf32>)
!op = !transform.any_op
func.func @main(%a: memref<4x5xf32>, %c: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<4x5xf32>) outs(%c : memref<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.maximumf %x, %acc : f32
    linalg.yield %new : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [0, 4] : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile {use_full_tiles_by_default} : (!op) -> !op
    transform.yield
  }
}

//--- same-view
// An op that reads what it writes keeps doing so, in one buffer.
// CHECK: linalg.generic {{.*}} ins(%[[BUFFER:alloc]] : memref<4x4xf32>) outs(%[[BUFFER]] :
// CHECK: memref.copy %[[BUFFER]], %arg0
!op = !transform.any_op
func.func @main(%c: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (i, k)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%c : memref<4x4xf32>) outs(%c : memref<4x4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.addf %x, %acc : f32
    linalg.yield %new : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %promoted = transform.structured.promote %0 {operands_to_promote = [0]} : (!op) -> !op
    transform.yield
  }
}

//--- diagonal
// In a parallel loop, only the elements written are copied back.
// CHECK: memref.copy
// CHECK-COUNT-2: linalg.generic
// CHECK-NOT: memref.copy
!op = !transform.any_op
func.func @main(%a: memref<7x7xf32>, %c: memref<7x7xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>],
                       iterator_types = ["parallel"]}
      ins(%a : memref<7x7xf32>) outs(%c : memref<7x7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.negf %x : f32
    linalg.yield %new : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loop = transform.structured.tile_using_forall %0 tile_sizes [3]
        (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [1], copy_permutation = array<i64: 1, 0>} : (!op) -> !op
    transform.yield
  }
}

//--- block
// Each block has one buffer, outside its loops.
// CHECK: scf.forall
// CHECK: memref.alloc() : memref<4x4xf32, #gpu.address_space<workgroup>>
// CHECK: scf.for
// CHECK-NOT: gpu.barrier
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rows, %rows_loop = transform.structured.tile_using_forall %0 tile_sizes [4]
        (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %tile, %tile_loops:1 = transform.structured.tile_using_for %rows tile_sizes [0, 0, 4] : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [0], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}

//--- threads
// Each thread has its own slice of the block's buffer.
// CHECK: scf.forall
// CHECK: %[[ALL:.*]] = memref.alloc() : memref<3x2x10xf32, #gpu.address_space<workgroup>>
// CHECK: scf.forall (%[[THREAD:[^)]*]])
// CHECK: memref.subview %[[ALL]][%[[THREAD]], 0, 0]
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rows, %rows_loop = transform.structured.tile_using_forall %0 tile_sizes [6]
        (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %tile, %tile_loop = transform.structured.tile_using_forall %rows tile_sizes [2]
        (mapping = [#gpu.thread<x>]) : (!op) -> (!op, !op)
    %promoted = transform.structured.promote %tile {operands_to_promote = [0], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}

//--- launch
// Threads that read the same tile share its copy.
// CHECK: gpu.launch {{.*}} workgroup(%{{.*}} : memref<3x6xf32, #gpu.address_space<workgroup>>
// CHECK: gpu.barrier
// CHECK: memref.store
// CHECK: gpu.barrier
// CHECK-NEXT: linalg.reduce
// CHECK-NOT: gpu.barrier
!op = !transform.any_op
func.func @main(%a: memref<12x6xf32>, %c: memref<4x6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.subview %c[%tx, 0] [1, 6] [1, 1] : memref<4x6xf32> to memref<6xf32, strided<[1], offset: ?>>
    scf.for %k = %c0 to %c4 step %c1 {
      %rows = memref.subview %a[%k, 0] [3, 6] [1, 1] : memref<12x6xf32> to memref<3x6xf32, strided<[6, 1], offset: ?>>
      linalg.reduce { arith.addf } ins(%rows : memref<3x6xf32, strided<[6, 1], offset: ?>>)
          outs(%mine : memref<6xf32, strided<[1], offset: ?>>) dimensions = [0]
    }
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %promoted = transform.structured.promote %0 {operands_to_promote = [0], mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}

//--- divergent
// Threads that run different iterations cannot meet at a barrier.
// CHECK: gpu.launch {{.*}} workgroup(%{{.*}} : memref<1x1x4x3x6xf32, #gpu.address_space<workgroup>>
// CHECK-NOT: gpu.barrier
!op = !transform.any_op
func.func @main(%a: memref<12x6xf32>, %c: memref<4x6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %mine = memref.subview %c[%tx, 0] [1, 6] [1, 1] : memref<4x6xf32> to memref<6xf32, strided<[1], offset: ?>>
    scf.for %k = %c0 to %tx step %c1 {
      %rows = memref.subview %a[%k, 0] [3, 6] [1, 1] : memref<12x6xf32> to memref<3x6xf32, strided<[6, 1], offset: ?>>
      linalg.reduce { arith.addf } ins(%rows : memref<3x6xf32, strided<[6, 1], offset: ?>>)
          outs(%mine : memref<6xf32, strided<[1], offset: ?>>) dimensions = [0]
    }
    gpu.terminator
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %promoted = transform.structured.promote %0 {mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}
