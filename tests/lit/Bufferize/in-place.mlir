// Every allocation and copy of the output is spelled out below.
// RUN: opsmith-opt %s --bufferize | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not=memref.dealloc --implicit-check-not=tensor

!t = tensor<4x4xf32>
#same = affine_map<(i, j) -> (i, j)>
#swap = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: @accumulate(%arg0: memref<4x4xf32>, %arg1: memref<4x4xf32>, %arg2: memref<4x4xf32>) {
// CHECK-NEXT: memref.copy %arg1, %arg2
// CHECK-NEXT: linalg.matmul ins(%arg0, %arg0 : {{.*}}) outs(%arg2
// CHECK-NEXT: linalg.matmul ins(%arg0, %arg1 : {{.*}}) outs(%arg2
func.func @accumulate(%a: !t, %c: !t) -> !t {
  %0 = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  %1 = linalg.matmul ins(%a, %c : !t, !t) outs(%0 : !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @overwritten_argument
// CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg2
func.func @overwritten_argument(%x: f32, %a: !t) -> !t {
  %0 = linalg.fill ins(%x : f32) outs(%a : !t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @shared_empty
// CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg2
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg3
func.func @shared_empty(%x: f32, %y: f32) -> (!t, !t) {
  %e = tensor.empty() : !t
  %0 = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
  %1 = linalg.fill ins(%y : f32) outs(%e : !t) -> !t
  return %0, %1 : !t, !t
}

// An input may be the init if each element is read just where it is written.
// CHECK-LABEL: @input_is_init
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: linalg.generic {{.*}} ins(%[[FIRST]] : {{.*}}) outs(%[[FIRST]]
// CHECK: linalg.generic {{.*}} ins(%[[FIRST]] : {{.*}}) outs(%arg1
// CHECK: memref.dealloc %[[FIRST]]
func.func @input_is_init(%a: !t) -> !t {
  %0 = arith.negf %a : !t
  %1 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%0 : !t) outs(%0 : !t) {
  ^bb0(%x: f32, %old: f32):
    %y = arith.addf %x, %old : f32
    linalg.yield %y : f32
  } -> !t
  %2 = linalg.generic {indexing_maps = [#swap, #same], iterator_types = ["parallel", "parallel"]}
      ins(%1 : !t) outs(%1 : !t) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> !t
  return %2 : !t
}

// A reduction that may have no iterations keeps its init, even if the body ignores it.
// CHECK-LABEL: @last_element
// CHECK-NEXT: memref.copy %arg1, %arg2
func.func @last_element(%a: tensor<?xf32>, %none: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce ins(%a : tensor<?xf32>) outs(%none : tensor<f32>) dimensions = [0]
      (%x: f32, %old: f32) { linalg.yield %x : f32 }
  return %0 : tensor<f32>
}

// The two slices match although their offsets are computed twice.
// CHECK-LABEL: @tiles
// CHECK: memref.copy %arg1, %arg2
// CHECK-NEXT: scf.for %{{[a-z0-9]+}} = %c0 to %c2 step %c1 {
// CHECK: %[[TILE:.*]] = memref.subview %arg2
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[TILE]]
func.func @tiles(%x: f32, %a: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a) -> !t {
    %row = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %s = tensor.extract_slice %t[%row, 0] [1, 4] [1, 1] : !t to tensor<4xf32>
    %f = linalg.fill ins(%x : f32) outs(%s : tensor<4xf32>) -> tensor<4xf32>
    %again = affine.apply affine_map<(i) -> (2 * i)>(%i)
    %u = tensor.insert_slice %f into %t[%again, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
    scf.yield %u : !t
  }
  return %r : !t
}

// Each iteration must see %start as it was, so the update has a buffer of its own.
// CHECK-LABEL: @read_by_next_iteration
// CHECK: %[[START:.*]] = memref.alloc
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.copy %[[START]], %[[OWN]]
// CHECK-NEXT: memref.store %arg0, %[[OWN]]
// CHECK-NEXT: memref.copy %[[OWN]], %arg3
// CHECK-COUNT-2: memref.dealloc
func.func @read_by_next_iteration(%x: f32, %n: index, %a: !t, %m: memref<4x4xf32>) {
  %c1 = arith.constant 1 : index
  %start = arith.negf %a : !t
  scf.for %i = %c1 to %n step %c1 {
    %u = tensor.insert %x into %start[%i, %i] : !t
    bufferization.materialize_in_destination %u in writable %m : (!t, memref<4x4xf32>) -> ()
  }
  return
}

// Both values are saved before either buffer is overwritten.
// CHECK-LABEL: @swapped
// CHECK-COUNT-2: memref.copy
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK-NEXT: %[[SECOND:.*]] = memref.alloc
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.copy %arg4, %[[FIRST]]
// CHECK-NEXT: memref.copy %arg3, %[[SECOND]]
// CHECK-NEXT: memref.copy %[[FIRST]], %arg3
// CHECK-NEXT: memref.copy %[[SECOND]], %arg4
// CHECK-COUNT-2: memref.dealloc
func.func @swapped(%a: !t, %b: !t, %n: index) -> (!t, !t) {
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c1 to %n step %c1 iter_args(%x = %a, %y = %b) -> (!t, !t) {
    scf.yield %y, %x : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: @one_branch_updates
// CHECK: scf.if %arg0 {
// CHECK-NEXT: memref.store %arg1, %arg4
func.func @one_branch_updates(%p: i1, %x: f32, %i: index, %a: !t) -> !t {
  %t = arith.negf %a : !t
  %r = scf.if %p -> !t {
    %u = tensor.insert %x into %t[%i, %i] : !t
    scf.yield %u : !t
  } else {
    scf.yield %t : !t
  }
  return %r : !t
}

// Iterations that run at once cannot share a scratch buffer from outside the loop.
// CHECK-LABEL: @parallel_scratch
// CHECK-NEXT: scf.forall
// CHECK-NEXT: %[[SCRATCH:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[SCRATCH]]
// CHECK-NEXT: %[[ROW:.*]] = memref.subview %arg1
// CHECK-NEXT: memref.copy %[[SCRATCH]], %[[ROW]]
// CHECK-NEXT: memref.dealloc %[[SCRATCH]]
func.func @parallel_scratch(%x: f32) -> !t {
  %scratch = tensor.empty() : tensor<4xf32>
  %e = tensor.empty() : !t
  %r = scf.forall (%i) in (4) shared_outs(%out = %e) -> !t {
    %f = linalg.fill ins(%x : f32) outs(%scratch : tensor<4xf32>) -> tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %f into %out[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
    }
  }
  return %r : !t
}

// An iteration that reads what others insert reads the old elements.
// CHECK-LABEL: @reads_other_slices
// CHECK-NEXT: memref.copy %arg0, %arg1
// CHECK: %[[COLUMN:.*]] = memref.subview %arg0
// CHECK-NEXT: %[[ROW:.*]] = memref.subview %arg1
// CHECK-NEXT: memref.copy %[[COLUMN]], %[[ROW]]
func.func @reads_other_slices(%a: !t) -> !t {
  %r = scf.forall (%i) in (4) shared_outs(%out = %a) -> !t {
    %column = tensor.extract_slice %out[0, %i] [4, 1] [1, 1] : !t to tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %column into %out[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
    }
  }
  return %r : !t
}

// Both copies keep the swizzle, though they start from one empty buffer.
// CHECK-LABEL: @swizzled
// CHECK: %[[A:.*]] = memref.alloc() : memref<16xf32>
// CHECK-NEXT: iree_codegen.swizzle_hint %[[A]]
// CHECK: %[[B:.*]] = memref.alloc() : memref<16xf32>
// CHECK-NEXT: iree_codegen.swizzle_hint %[[B]]
// CHECK: memref.copy %arg1, %arg2
// CHECK-COUNT-2: memref.dealloc
func.func @swizzled(%a: !t, %b: !t) -> !t {
  %flat = tensor.empty() : tensor<16xf32>
  %hint = iree_codegen.swizzle_hint %flat[#iree_codegen.xor_shuffle<4, 1>] : tensor<16xf32>
  %e = tensor.expand_shape %hint [[0, 1]] output_shape [4, 4] : tensor<16xf32> into !t
  %lhs = linalg.transpose ins(%a : !t) outs(%e : !t) permutation = [1, 0]
  %rhs = linalg.copy ins(%b : !t) outs(%e : !t) -> !t
  %r = linalg.matmul ins(%lhs, %rhs : !t, !t) outs(%b : !t) -> !t
  return %r : !t
}

// CHECK-LABEL: @padded(%arg0: memref<?xf32>, %arg1: f32, %arg2: memref<?xf32> {x.result}) -> f32
// CHECK: %[[OUT:.*]] = memref.reinterpret_cast %arg2 to offset: [0], sizes: [%{{.*}}], strides: [1]
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%[[OUT]]
// CHECK: %[[INSIDE:.*]] = memref.subview %[[OUT]][1]
// CHECK-NEXT: memref.copy %arg0, %[[INSIDE]]
// CHECK-NEXT: return %arg1
func.func @padded(%a: tensor<?xf32>, %x: f32) -> (tensor<?xf32> {x.result}, f32) {
  %p = tensor.pad %a low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %p, %x : tensor<?xf32>, f32
}

// CHECK-LABEL: @padded_where_inserted
// CHECK: %[[ROW:.*]] = memref.subview %arg3[%arg2, 0]
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[ROW]]
// CHECK-NEXT: %[[INSIDE:.*]] = memref.subview %[[ROW]]
// CHECK-NEXT: memref.copy %arg0, %[[INSIDE]]
func.func @padded_where_inserted(%a: tensor<3xf32>, %x: f32, %i: index) -> !t {
  %p = tensor.pad %a low[0] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<4xf32>
  %ones = arith.constant dense<1.0> : !t
  %r = tensor.insert_slice %p into %ones[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into !t
  return %r : !t
}

// The caller works out the size of the result, and hands on its own output.
// CHECK-LABEL: @caller
// CHECK: %[[OUT:.*]] = memref.reinterpret_cast %arg2
// CHECK-NEXT: call @padded(%arg0, %arg1, %[[OUT]]) : (memref<?xf32>, f32, memref<?xf32>) -> f32
func.func @caller(%a: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %p, %y = call @padded(%a, %x) : (tensor<?xf32>, f32) -> (tensor<?xf32>, f32)
  return %p : tensor<?xf32>
}

// CHECK: func.func private @declared(memref<4x4xf32>, memref<4x4xf32>){{$}}
func.func private @declared(!t) -> !t
