// RUN: opsmith-opt %s --bufferize | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc

// CHECK-LABEL: @private_and_workgroup
// CHECK: scf.forall
// CHECK-NEXT: %[[SHARED:.*]] = memref.alloc() : memref<32xf32, #gpu.address_space<workgroup>>
// CHECK-NEXT: scf.for
// CHECK: memref.subview %[[SHARED]][0] [%{{.*}}] [1]
// CHECK: scf.forall
// CHECK-NEXT: memref.alloca() : memref<4xf32, #gpu.address_space<private>>
// CHECK: memref.dealloc %[[SHARED]]
func.func @private_and_workgroup(%x: f32, %n: index, %m: memref<4x8xf32>) {
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  scf.forall (%block) in (4) {
    scf.for %k = %c0 to %n step %c32 {
      %size = affine.min affine_map<(k)[n] -> (32, n - k)>(%k)[%n]
      %e = tensor.empty(%size) : tensor<?xf32>
      %tile = linalg.fill ins(%x : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
      scf.forall (%thread) in (8) {
        %zeros = arith.constant dense<0.0> : tensor<4xf32>
        %y = tensor.extract %tile[%c0] : tensor<?xf32>
        %own = tensor.insert %y into %zeros[%c0] : tensor<4xf32>
        %z = tensor.extract %own[%block] : tensor<4xf32>
        memref.store %z, %m[%block, %thread] : memref<4x8xf32>
      } {mapping = [#gpu.thread<x>]}
    }
  } {mapping = [#gpu.block<x>]}
  return
}

// Either buffer of 160 KB fits, but not both.
// CHECK-LABEL: @too_large_together
// CHECK: %[[GLOBAL:.*]] = memref.alloc() : memref<2x3x40960xf32>
// CHECK-NEXT: scf.forall (%[[Y:.*]], %[[X:.*]]) in (2, 3)
// CHECK-NEXT: memref.alloc() : memref<40960xf32, #gpu.address_space<workgroup>>
// CHECK: memref.subview %[[GLOBAL]][%[[Y]], %[[X]], 0] [1, 1, 40960] [1, 1, 1]
// CHECK: memref.dealloc %{{.*}}workgroup
// CHECK: mapping
// CHECK-NEXT: memref.dealloc %[[GLOBAL]]
func.func @too_large_together(%a: tensor<40960xf32>, %m: memref<2x3xf32>) {
  scf.forall (%y, %x) in (2, 3) {
    %first = arith.negf %a : tensor<40960xf32>
    %second = arith.mulf %a, %first : tensor<40960xf32>
    %z = tensor.extract %second[%x] : tensor<40960xf32>
    memref.store %z, %m[%y, %x] : memref<2x3xf32>
  } {mapping = [#gpu.block<y>, #gpu.block<x>]}
  return
}

// CHECK-LABEL: @unbounded
// CHECK: %[[GLOBAL:.*]] = memref.alloc(%{{.*}}, %{{.*}}) : memref<?x?xf32>
// CHECK-NEXT: scf.forall
// CHECK: memref.subview %[[GLOBAL]]
// CHECK: mapping
// CHECK-NEXT: memref.dealloc %[[GLOBAL]]
func.func @unbounded(%a: tensor<?xf32>, %n: index, %m: memref<?xf32>) {
  scf.forall (%i) in (%n) {
    %negated = arith.negf %a : tensor<?xf32>
    %z = tensor.extract %negated[%i] : tensor<?xf32>
    memref.store %z, %m[%i] : memref<?xf32>
  } {mapping = [#gpu.block<x>]}
  return
}
