// RUN: opsmith-run %s --backend=cuda-emulator --check
// RUN: opsmith-cuda %s | FileCheck %s

// An access is as wide as its alignment allows, up to 16 bytes.
// CHECK-LABEL: kernel0_main(
// CHECK-COUNT-4: loadVector<4>(arg0
// CHECK-COUNT-2: opsmith::load(arg0
// CHECK-COUNT-8: storeVector(arg1
// CHECK-NOT: storeVector
func.func @main(%in: memref<8x8xf32>, %out: memref<8x16xf32>, %bytes: memref<8x3xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.forall (%i) in (4) {
    %row = arith.muli %i, %c2 : index
    %tile = vector.load %in[%row, %c0] {alignment = 16} : memref<8x8xf32>, vector<2x8xf32>
    %pair = vector.load %in[%i, %c1] : memref<8x8xf32>, vector<2xf32>
    %wide = vector.broadcast %pair : vector<2xf32> to vector<8x2xf32>
    %turned = vector.transpose %tile, [1, 0] : vector<2x8xf32> to vector<8x2xf32>
    %half = arith.constant dense<0.5> : vector<8x2xf32>
    %sum = scf.for %k = %c0 to %c4 step %c1 iter_args(%acc = %wide) -> vector<8x2xf32> {
      %part = vector.extract %turned[%k] : vector<2xf32> from vector<8x2xf32>
      %moved = vector.insert %part, %acc [%i] : vector<2xf32> into vector<8x2xf32>
      %next = vector.fma %moved, %half, %turned : vector<8x2xf32>
      scf.yield %next : vector<8x2xf32>
    }
    %flat = vector.shape_cast %sum : vector<8x2xf32> to vector<16xf32>
    vector.store %flat, %out[%i, %c0] {alignment = 8} : memref<8x16xf32>, vector<16xf32>
    %x = arith.index_cast %i : index to i8
    %y = arith.constant -3 : i8
    %three = vector.from_elements %x, %y, %x : vector<3xi8>
    %squares = arith.muli %three, %three : vector<3xi8>
    vector.store %squares, %bytes[%i, %c0] : memref<8x3xi8>, vector<3xi8>
  } {mapping = [#gpu.block<x>]}
  return
}
