// What MLIR leaves undefined is an error at the op.
// RUN: rm -f %t
// RUN: not opsmith-run %s --max-steps=100000 --entry=overrun 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=slice 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=uninitialized 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=unfilled 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=freed 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=foreign 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=zero 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=sizes 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=cast 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=huge 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=wide 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=divergent 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=endless 2>>%t
// RUN: not opsmith-run %s --entry=recursive 2>>%t
// RUN: not opsmith-run %s --max-steps=100000 --entry=unwritten 2>>%t
// RUN: FileCheck %s <%t

func.func @overrun(%m: memref<4x2xf32>) {
  %i = arith.constant 2 : index
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} is out of bounds: index [2, 2] of shape [4, 2]
  %v = memref.load %m[%i, %i] : memref<4x2xf32>
  return
}

func.func @slice(%t: tensor<?xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} is out of bounds: offsets [10], sizes [3] and strides [2] in shape [13]
  %s = tensor.extract_slice %t[10] [3] [2] : tensor<?xf32> to tensor<3xf32>
  return
}

func.func @uninitialized() {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  linalg.copy ins(%a : memref<f32>) outs(%b : memref<f32>)
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} reads uninitialized element []
  %v = memref.load %b[] : memref<f32>
  return
}

func.func @unfilled(%v: tensor<3xf32>) {
  %e = tensor.empty() : tensor<f32>
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} reads uninitialized element [] of an init
  %r = linalg.dot ins(%v, %v : tensor<3xf32>, tensor<3xf32>) outs(%e : tensor<f32>) -> tensor<f32>
  return
}

func.func @freed(%x: f32) {
  %m = memref.alloc() : memref<2xf32>
  memref.dealloc %m : memref<2xf32>
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} uses a buffer after it was freed
  linalg.fill ins(%x : f32) outs(%m : memref<2xf32>)
  return
}

func.func @foreign(%m: memref<2xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} frees a buffer that memref.alloc did not make
  memref.dealloc %m : memref<2xf32>
  return
}

func.func @zero(%x: i32) {
  %c0 = arith.constant 0 : i32
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} divides by zero
  %r = arith.remui %x, %c0 : i32
  return
}

func.func @sizes(%a: memref<?xf32>, %b: memref<4xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} has operands whose sizes disagree: loop 0 runs over both 13 and 4
  linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<4xf32>)
  return
}

func.func @cast(%t: tensor<?xf32>) {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} gives shape [13]
  %r = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  return
}

func.func @huge() {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} takes the interpreter past its limit of 4096 MiB
  %e = tensor.empty() : tensor<1000000x1000000xf32>
  return
}

func.func @wide() {
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} cannot be run: the interpreter does not support the type 'i128'
  %c = arith.constant 1 : i128
  return
}

func.func @divergent() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %first = arith.cmpi ult, %tx, %c1 : index
    scf.if %first {
      // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} is divergent: in block [0, 0, 0], thread [0, 0, 0] waits here
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

func.func @endless() {
  %true = arith.constant true
  // CHECK: :[[@LINE+1]]:{{.*}} error: {{.*}} takes the interpreter past its limit of 100000 steps
  scf.while : () -> () {
    scf.condition(%true)
  } do {
    scf.yield
  }
  return
}

// CHECK: :[[@LINE+1]]:1: error: {{.*}} too many calls and regions
func.func @recursive() {
  call @recursive() : () -> ()
  return
}

// CHECK: :[[@LINE+1]]:1: error: element [0] of result0 is left uninitialized
func.func @unwritten() -> tensor<2xf32> {
  %e = tensor.empty() : tensor<2xf32>
  return %e : tensor<2xf32>
}
