// The iterations of a thread-mapped loop wait for each other at a barrier, as its threads will.
// RUN: opsmith-run %s | FileCheck %s
// CHECK: result0: 4xi64 = 3 2 1 0

func.func @main() -> memref<4xindex> {
  %staged = memref.alloc() : memref<4xindex>
  %out = memref.alloc() : memref<4xindex>
  scf.forall (%i) in (4) {
    memref.store %i, %staged[%i] : memref<4xindex>
    gpu.barrier
    %mirror = affine.apply affine_map<(i) -> (3 - i)>(%i)
    %x = memref.load %staged[%mirror] : memref<4xindex>
    memref.store %x, %out[%i] : memref<4xindex>
  } {mapping = [#gpu.thread<x>]}
  return %out : memref<4xindex>
}
