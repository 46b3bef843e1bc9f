// RUN: opsmith-opt %s --transform-interpreter | FileCheck %s
// RUN: opsmith-run %s --check --entry=ragged
// RUN: opsmith-run %s --check --entry=threads
// RUN: opsmith-run %s --check --entry=window
// RUN: opsmith-run %s --check --entry=sized_by_value

!op = !transform.any_op

// CHECK-DAG: #[[EDGE:.*]] = affine_map<(d0) -> (-d0 + 7, 3)>

// The reduction goes outside. Only the size that does not divide is dynamic.
// CHECK-LABEL: func @ragged
// CHECK:       scf.for %[[K:.*]] = %{{.*}} to %c10 step %c5 iter_args
// CHECK:         scf.for %[[I:.*]] = %{{.*}} to %c7 step %c3 iter_args(%[[ACC:.*]] = %{{.*}})
// CHECK:           %[[N:.*]] = affine.min #[[EDGE]](%[[I]])
// CHECK:           tensor.extract_slice %arg0[%[[I]], %[[K]]] [%[[N]], 5] [1, 1]
// CHECK:           tensor.extract_slice %arg1[%[[K]], 0] [5, 4] [1, 1]
// CHECK:           tensor.extract_slice %[[ACC]][%[[I]], 0] [%[[N]], 4] [1, 1]
// CHECK:           %[[TILE:.*]] = linalg.matmul {ragged} {{.*}} -> tensor<?x4xf32>
// CHECK:           tensor.insert_slice %[[TILE]] into %[[ACC]][%[[I]], 0] [%[[N]], 4] [1, 1]
func.func @ragged(%a: tensor<7x10xf32>, %b: tensor<10x4xf32>, %c: tensor<7x4xf32>) -> tensor<7x4xf32> {
  %r = linalg.matmul {ragged} ins(%a, %b : tensor<7x10xf32>, tensor<10x4xf32>)
      outs(%c : tensor<7x4xf32>) -> tensor<7x4xf32>
  return %r : tensor<7x4xf32>
}

// Of four tiles of 2 over 5 rows, the last is empty.
// CHECK-LABEL: func @threads
// CHECK:       scf.forall (%{{.*}}, %{{.*}}) in (4, 2) {
// CHECK:         affine.max
// CHECK:         memref.subview %arg0{{.*}} to memref<3x2x?xi32,
// CHECK:         memref.subview %arg1{{.*}} to memref<?x3x2xi32,
// CHECK:       } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
func.func @threads(%a: memref<6x2x5xi32>, %b: memref<5x6x2xi32>) {
  linalg.transpose ins(%a : memref<6x2x5xi32>) outs(%b : memref<5x6x2xi32>) permutation = [2, 0, 1] {threads}
  return
}

// A tile of 4 outputs reads 2 * 3 + 2 + 1 inputs, and its index is that of the whole op.
// CHECK-LABEL: func @window
// CHECK:       scf.for %[[I:.*]] = %c0 to %c8
// CHECK:         %[[START:.*]] = affine.apply #{{.*}}(%[[I]])
// CHECK:         tensor.extract_slice %arg0[%[[START]]] [9] [1]
// CHECK:         %[[LOCAL:.*]] = linalg.index 0
// CHECK:         affine.apply #{{.*}}(%[[LOCAL]], %[[I]])
func.func @window(%x: tensor<17xi32>, %w: tensor<3xi32>, %y: tensor<8xi32>) -> tensor<8xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (2 * i + k)>, affine_map<(i, k) -> (k)>,
                                        affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%x, %w : tensor<17xi32>, tensor<3xi32>) outs(%y : tensor<8xi32>) attrs = {window} {
  ^bb0(%a: i32, %b: i32, %acc: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %p = arith.muli %a, %b : i32
    %q = arith.xori %p, %n : i32
    %s = arith.addi %acc, %q : i32
    linalg.yield %s : i32
  } -> tensor<8xi32>
  return %r : tensor<8xi32>
}

// CHECK-LABEL: func @sized_by_value
// CHECK:       %[[SIZE:.*]] = arith.index_cast
// CHECK:       %[[STEP:.*]] = affine.max #{{.*}}(%[[SIZE]])
// CHECK:       scf.for {{.*}} step %[[STEP]]
func.func @sized_by_value(%size: i8, %a: memref<9xf32>, %b: memref<9xf32>) {
  %step = arith.index_cast %size {size} : i8 to index
  linalg.copy {by_value} ins(%a : memref<9xf32>) outs(%b : memref<9xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %ragged = transform.structured.match attributes {ragged} in %root : (!op) -> !op
    %0:3 = transform.structured.tile_using_for %ragged tile_sizes [3, 0, 5] interchange = [2, 0, 1]
        : (!op) -> (!op, !op, !op)

    %threads = transform.structured.match attributes {threads} in %root : (!op) -> !op
    %1:2 = transform.structured.tile_using_forall %threads num_threads [4, 2]
        (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)

    %window = transform.structured.match attributes {window} in %root : (!op) -> !op
    %2:2 = transform.structured.tile_using_for %window tile_sizes [4] : (!op) -> (!op, !op)

    %size = transform.structured.match attributes {size} in %root : (!op) -> !op
    %copy = transform.structured.match attributes {by_value} in %root : (!op) -> !op
    %3:2 = transform.structured.tile_using_for %copy tile_sizes [%size] : (!op, !op) -> (!op, !op)
    transform.yield
  }
}
