// RUN: opsmith-opt %s --split-input-file --verify-diagnostics --check-rewrites --iree-codegen-resolve-swizzle-hints --canonicalize | FileCheck %s --implicit-check-not=swizzle_hint
// RUN: opsmith-opt %s --split-input-file --verify-diagnostics --check-rewrites --expand-strided-metadata --iree-codegen-resolve-swizzle-hints

#xor = #iree_codegen.xor_shuffle<16, 4>
!flat = memref<64xi32>
!tile = memref<4x16xi32>

// Element 37 is in chunk 1 of row 2, and element 61 in chunk 3 of row 3.
// CHECK-LABEL: @constant_places(
// CHECK-DAG: %[[XOR:.*]] = arith.constant 45 : index
// CHECK-DAG: %[[ROTATED:.*]] = arith.constant 57 : index
// CHECK: memref.store %arg0, %{{.*}}[%[[XOR]]]
// CHECK: memref.store %arg0, %{{.*}}[%[[ROTATED]]]
func.func @constant_places(%x: i32) -> (i32, i32) {
  %c37 = arith.constant 37 : index
  %c61 = arith.constant 61 : index
  %a = memref.alloca() : !flat
  %b = memref.alloca() : !flat
  %xored = iree_codegen.swizzle_hint %a[#xor] : !flat
  %rotated = iree_codegen.swizzle_hint %b[#iree_codegen.rotate_rows<16, 4>] : !flat
  memref.store %x, %xored[%c37] : !flat
  memref.store %x, %rotated[%c61] : !flat
  // An access that passes the hint by is swizzled too.
  %p = memref.load %a[%c37] : !flat
  %q = memref.load %rotated[%c61] : !flat
  return %p, %q : i32, i32
}

// CHECK-LABEL: @vectors(
// CHECK: memref.store
// CHECK: arith.xori
// CHECK-NEXT: vector.load %alloca[%{{.*}}] : memref<64xi32>, vector<4xi32>
// CHECK-NEXT: vector.store
// One that spans two chunks becomes two.
// CHECK-COUNT-2: vector.load %alloca[%{{.*}}] : memref<64xi32>, vector<4xi32>
// CHECK-NOT: load
// CHECK: vector.store {{.*}} vector<8xi32>
// At an unknown place, it is still one access whenever it lies in one chunk.
// CHECK: scf.if
// CHECK: vector.load %alloca[%{{.*}}] : memref<64xi32>, vector<2xi32>
// CHECK: } else {
// CHECK-COUNT-2: memref.load
func.func @vectors(%in: !tile, %out: !tile, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %buffer = memref.alloca() : !flat
  %hint = iree_codegen.swizzle_hint %buffer[#xor] : !flat
  %tile = memref.expand_shape %hint [[0, 1]] output_shape [4, 16] : !flat into !tile
  memref.copy %in, %tile : !tile to !tile
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c16 step %c4 {
      %v = vector.load %tile[%i, %j] : !tile, vector<4xi32>
      vector.store %v, %out[%i, %j] : !tile, vector<4xi32>
    }
  }
  %wide = vector.load %tile[%c1, %c4] : !tile, vector<8xi32>
  vector.store %wide, %out[%c0, %c8] : !tile, vector<8xi32>
  %pair = vector.load %tile[%c1, %at] : !tile, vector<2xi32>
  vector.store %pair, %out[%c0, %c0] : !tile, vector<2xi32>
  return
}

// CHECK-LABEL: @argument(
// CHECK-NEXT: linalg.fill ins(%arg1 : i32) outs(%arg0 :
func.func @argument(%buffer: !flat, %x: i32) {
  // expected-remark @below {{this swizzle is not applied: the buffer is not allocated here}}
  %hint = iree_codegen.swizzle_hint %buffer[#xor] : !flat
  linalg.fill ins(%x : i32) outs(%hint : !flat)
  return
}

func.func @escapes(%x: i32) {
  %buffer = memref.alloca() : !flat
  // expected-remark @below {{the buffer is passed to 'func.call', whose accesses are unknown}}
  %hint = iree_codegen.swizzle_hint %buffer[#xor] : !flat
  // expected-note @below {{because of this op}}
  call @argument(%hint, %x) : (!flat, i32) -> ()
  return
}

func.func @disagree(%in: !flat, %out: !flat) {
  %buffer = memref.alloca() : !flat
  // expected-remark @below {{the buffer is given two different swizzles}}
  %first = iree_codegen.swizzle_hint %buffer[#xor] : !flat
  // expected-note @below {{because of this op}}
  %second = iree_codegen.swizzle_hint %buffer[#iree_codegen.xor_shuffle<8, 2>] : !flat
  memref.copy %in, %first : !flat to !flat
  memref.copy %second, %out : !flat to !flat
  return
}

// A promised alignment shows that an access lies in one chunk, and is kept where it still holds.
// CHECK-LABEL: @aligned(
// CHECK-NOT: scf.if
// CHECK-COUNT-2: vector.store {{.*}} {alignment = 16 : i64} : memref<64xi32>, vector<4xi32>
// CHECK-NOT: scf.if
// CHECK: vector.load {{.*}} {alignment = 16 : i64} : memref<64xi32>, vector<4xi32>
func.func @aligned(%v: vector<8xi32>, %n: i1) -> vector<4xi32> {
  %c8 = arith.constant 8 : index
  %c24 = arith.constant 24 : index
  %far = arith.select %n, %c8, %c24 : index
  %at = arith.remui %far, %c24 : index
  %buffer = memref.alloca() {alignment = 32} : !flat
  %hint = iree_codegen.swizzle_hint %buffer[#xor] : !flat
  vector.store %v, %hint[%at] {alignment = 32} : !flat, vector<8xi32>
  %r = vector.load %hint[%at] {alignment = 16} : !flat, vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// A module's ops may use each other in a circle.
#xor = #iree_codegen.xor_shuffle<16, 4>
!flat = memref<64xi32>
// expected-remark @below {{the buffer is not allocated here}}
%circle = iree_codegen.swizzle_hint %back[#xor] : !flat
%back = memref.cast %circle : !flat to !flat
