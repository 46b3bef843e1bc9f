// RUN: opsmith-opt %s --transform-interpreter --bufferize | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy
// c + a * b, with the tiles of a padded, transposed and packed once per block.
!op = !transform.any_op

// The only copy of a whole operand comes before the loops. All others move one tile.
// CHECK: memref.copy %arg2, %arg3
// CHECK-NEXT: scf.forall
// CHECK: %[[PACKED:.*]] = memref.alloc() : memref<5x16x32xf32, #gpu.address_space<workgroup>>
// CHECK: memref.alloc() : memref<32x16xf32, #gpu.address_space<workgroup>>
// CHECK: scf.for
// CHECK: memref.copy {{.*}} to memref<?x?xf32, strided<[16, 1]>, #gpu.address_space<workgroup>>
// CHECK: %[[SLOT:.*]] = memref.subview %[[PACKED]]
// CHECK-NEXT: linalg.transpose {{.*}} outs(%[[SLOT]]
// CHECK-COUNT-3: memref.alloc() : memref<{{[0-9x]+}}f32, #gpu.address_space<workgroup>>
// CHECK-NEXT: scf.for
// CHECK-COUNT-2: memref.copy {{.*}} to memref<?x?xf32, strided<[32, 1]>, #gpu.address_space<workgroup>>
// CHECK-NEXT: linalg.matmul
// CHECK: memref.copy {{.*}} to memref<?x?xf32, strided<[100, 1], offset: ?>>
func.func @main(%a: tensor<130x70xf32>, %b: tensor<70x100xf32>, %c: tensor<130x100xf32>) -> tensor<130x100xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<130x70xf32>, tensor<70x100xf32>)
      outs(%c : tensor<130x100xf32>) -> tensor<130x100xf32>
  return %r : tensor<130x100xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %rows, %blocks = transform.structured.tile_using_forall %matmul tile_sizes [32]
        (mapping = [#gpu.block<x>]) : (!op) -> (!op, !op)
    %tile, %loops:2 = transform.structured.tile_using_for %rows tile_sizes [0, 32, 16]
        : (!op) -> (!op, !op, !op)
    %padded, %pads, %back = transform.structured.pad %tile pad_to_multiple_of [32, 32, 16] {
        padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [0, 1, 2],
        nofold_flags = [1, 0, 0], copy_back_op = "none"} : (!op) -> (!op, !op, !op)
    %lhs = transform.get_producer_of_operand %padded[0] : (!op) -> !op
    %packed = transform.structured.hoist_pad %lhs by 2 loops, transpose by [1, 0] : (!op) -> !op
    transform.yield
  }
}
