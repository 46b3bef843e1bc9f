// The emulator's findings are errors at the op behind the line of CUDA.
// RUN: not opsmith-run %s --backend=cuda-emulator --report %t.json 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT <%t.json
// REPORT: "kernel_launches": 1
// REPORT: "races": 1

// The interpreter's one order of the threads hides this race: there is no barrier.
// RUN: opsmith-run %s
!cell = memref<f32, #gpu.address_space<workgroup>>
func.func @main(%x: f32, %out: memref<2xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) workgroup(%cell : !cell) {
    %first = arith.cmpi ult, %tx, %c1 : index
    scf.if %first {
      memref.store %x, %cell[] : !cell
    }
    // CHECK: emulator.mlir:[[@LINE+5]]:{{.*}} error: race on a shared buffer: a read by thread (1, 0, 0)
    // CHECK: note: in this line of the kernel
    // CHECK-NEXT: load(
    // CHECK: note: the other is here
    // CHECK-NEXT: store(
    %v = memref.load %cell[] : !cell
    memref.store %v, %out[%tx] : memref<2xf32>
    gpu.terminator
  }
  return
}
