// Operands that a tile cannot index as the whole op does.
// RUN: opsmith-opt %s --transform-interpreter --check-rewrites --verify-diagnostics | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: func @backwards
// CHECK: %[[FLIPPED:.*]] = tensor.extract_slice %arg1[9] [7] [-1]
// CHECK: %[[R:.*]] = scf.for {{.*}} step %c3 iter_args({{.*}} = %[[FLIPPED]])
// CHECK: tensor.insert_slice %[[R]] into %arg1[9] [7] [-1]
func.func @backwards(%a: tensor<7xi32>, %b: tensor<12xi32>) -> tensor<12xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (9 - i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xi32>) outs(%b : tensor<12xi32>) {
  ^bb0(%x: i32, %acc: i32):
    linalg.yield %x : i32
  } -> tensor<12xi32>
  return %r : tensor<12xi32>
}

// The second tile starts in the middle of a pair.
// CHECK-LABEL: func @pairs
// CHECK: scf.for
// CHECK: linalg.index 0
// CHECK: %[[X:.*]] = memref.load %arg0[
// CHECK: linalg.yield %[[X]]
func.func @pairs(%a: memref<5xf32>, %b: memref<10xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%a : memref<5xf32>) outs(%b : memref<10xf32>) {
  ^bb0(%x: f32, %acc: f32):
    linalg.yield %x : f32
  }
  return
}

// CHECK-LABEL: func @pad
// CHECK: scf.for {{.*}} step %c3
// CHECK: linalg.generic
// CHECK: tensor.extract %arg0[
// CHECK-NOT: tensor.pad %
func.func @pad(%a: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %r = tensor.pad %a low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %all = transform.structured.match interface{TilingInterface} in %root : (!op) -> !op
  // A scalable size counts as itself.
  %tiles:2 = transform.structured.tile_using_for %all tile_sizes [[3]] : (!op) -> (!op, !op)
}
