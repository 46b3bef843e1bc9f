// RUN: lang-opt %s --split-input-file --verify-diagnostics -o %t
// RUN: FileCheck %s < %t
// RUN: lang-opt %t --split-input-file --mlir-print-op-generic | lang-opt --split-input-file | FileCheck %s

// CHECK-LABEL: @parameters(
// CHECK-SAME: !wire.bus<8, "a">, !wire.grid<[2, 3] of f32>, !wire.grid<[] of f16 with i32, !wire.bus<1, "">>)
func.func private @parameters(!wire.bus<8, "a">, !wire.grid<[2, 3] of f32>,
                              !wire.grid<[] of f16 with i32, !wire.bus<1, "">>)

// CHECK-LABEL: @names
// CHECK-NEXT: port.default 4294967295 of %arg0
// CHECK-SAME: NULL = -1 : i32, int = #wire.pin<access = read|write|top, bus = !wire.bus<1, "b">>
// CHECK-NEXT: port.log BUFSIZ
func.func @names(%x: i32) {
  port.default 4294967295 of %x {NULL = 0xFFFFFFFF : i32, op = array<i64: 1, 1>,
      int = #wire.pin<bus = !wire.bus<1, "b">, delay = 1.0e-5, access = all|top>} : i32
  port.log BUFSIZ %x : i32
  return
}

// CHECK-LABEL: @lists
// CHECK-NEXT: port.split low(i32, i8) high(f32)
// CHECK-NEXT: port.cases [] {
// CHECK-NEXT: }{{$}}
// CHECK-NEXT: port.cases [1, 2] {
// CHECK-NEXT: }, {
// CHECK-NEXT: port.log errno
// CHECK-NEXT: }, {
// CHECK-NEXT: }
// CHECK-NEXT: port.switch ^bb1 ^bb2, ^bb1
// CHECK: port.switch ^bb2{{$}}
func.func @lists(%x: i32) {
  %r:3 = port.split low(i32, i8) high(f32)
  port.cases [] {}
  port.cases [1, 2] {}, { port.log errno %x : i32 }, {}
  port.switch ^a ^b, ^a
^a:
  port.switch ^b
^b:
  return
}

// -----
// expected-error@+1 {{failed to verify that 'bytes <= 64'}}
func.func private @f(!wire.bus<65, "a">)

// -----
// expected-error@+1 {{parameter 'element' failed to satisfy constraint: floating-point}}
func.func private @f(!wire.grid<[1] of 4>)

// -----
// expected-error@+1 {{cannot work out the type of 'result'}}
%r = port.widen 65

// -----
func.func @f(%x: i32) {
  // expected-error@+1 {{cannot be M_PI with [1, 1] and 2}}
  port.default 1 of %x {NULL = 4 : i32} : i32
  return
}

// -----
// The trait means all operands, and not the part of that name.
func.func @f(%x: i32, %f: f32) {
  // expected-error@+1 {{requires the same element type for all operands}}
  port.default 1 of %f, %x : f32, i32
  return
}

// -----
func.func @f(%x: i32) {
  // expected-error@+1 {{requires as many values in 'right' as in 'left'}}
  port.zip(%x, %x) ()
  return
}

// -----
// expected-error@+1 {{result count (1) does not match with the total size (2)}}
%r = "port.split"() <{resultSegmentSizes = array<i32: 1, 1>}> : () -> i32

// -----
// expected-error@+1 {{expected at least 1 region, but found 0}}
"port.cases"() <{values = array<i64>}> : () -> ()

// -----
// expected-error@+1 {{region #2 ('cases') failed to verify constraint}}
"port.cases"() <{values = array<i64: 1, 2>}> ({port.yield}, {port.yield}, {}) : () -> ()

// -----
%r = port.real 1.5
port.cases [] {
  // expected-error@+1 {{expects parent op 'builtin.module' or 'func.func'}}
  %s = port.real 2.5
}
port.log errno %r : f64

// -----
// expected-error@+1 {{has no depth}}
port.deep {endless}
