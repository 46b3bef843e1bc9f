// RUN: opsmith-opt %s --transform-interpreter --check-rewrites --verify-diagnostics | FileCheck %s
// RUN: opsmith-run %s --backend=cuda-emulator --check

// CHECK-DAG: #[[LANE:.*]] = affine_map<(d0) -> (d0 mod 32)>
// CHECK-DAG: #[[WARP:.*]] = affine_map<(d0) -> (d0 floordiv 32)>
!op = !transform.any_op
func.func @main(%a: memref<9x70xf32>, %b: memref<9x70xf32>, %sums: memref<2xf32>) {
  // The lanes of each warp share a row.
  // CHECK: threads(%[[X:[a-z0-9]*]],
  // CHECK: %[[W:.*]] = affine.apply #[[WARP]](%[[X]])
  // CHECK: scf.for %{{.*}} = %[[W]] to %c3{{.*}} step %c2
  // CHECK: affine.apply #[[LANE]](%[[X]])
  // CHECK: scf.for %{{.*}} to %c70{{.*}} step %c32
  scf.forall (%block) in (3) {
    scf.forall (%warp) in (3) {
      %row = affine.apply affine_map<(i, j) -> (i * 3 + j)>(%block, %warp)
      scf.forall (%i) in (70) {
        %x = memref.load %a[%row, %i] : memref<9x70xf32>
        memref.store %x, %b[%row, %i] : memref<9x70xf32>
      } {mapping = [#gpu.lane<linear_dim_0>]}
    } {mapping = [#gpu.warp<x>]}
  } {mapping = [#gpu.block<x>]}

  // The lanes would have to wait for each other, so the first does it all.
  // CHECK: gpu.launch
  // CHECK: scf.if
  // CHECK: memref.load
  scf.forall (%block) in (1) {
    scf.forall (%warp) in (2) {
      %x = memref.load %sums[%warp] : memref<2xf32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %sums[%warp] : memref<2xf32>
    } {mapping = [#gpu.warp<linear_dim_0>]}
  } {mapping = [#gpu.block<x>]}
  return
}

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!op) -> !op
  %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [64, 1, 1] : (!op) -> !op
}
