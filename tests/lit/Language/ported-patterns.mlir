// RUN: lang-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[C:.*]] = port.cast %arg0 : i32 to i8
// CHECK-NEXT: return %arg0, %[[C]]
func.func @casts(%x: i32) -> (i32, i8) {
  %a = port.cast %x : i32 to f32
  %b = port.cast %a : f32 to i32
  %c = port.cast %a : f32 to i8
  return %b, %c : i32, i8
}

// CHECK-LABEL: @either_order_of_another_dialects_op
// CHECK-NEXT: port.fma %arg0 * %arg1 + %arg1
// CHECK-NEXT: port.fma %arg0 * %arg1 + %arg0
// CHECK-NEXT: arith.muli %arg2, %arg2 : i64
// CHECK-NEXT: arith.addi
func.func @either_order_of_another_dialects_op(%x: i32, %y: i32, %w: i64) -> (i32, i32, i64) {
  %m = arith.muli %x, %y : i32
  %a = arith.addi %m, %y : i32
  %b = arith.addi %x, %m : i32
  %n = arith.muli %w, %w : i64
  %c = arith.addi %n, %w : i64
  return %a, %b, %c : i32, i32, i64
}

// CHECK-LABEL: @optional_operands
// CHECK-NEXT: port.fma %arg0 * %arg1{{$}}
// CHECK-NEXT: port.fma %arg0 * %arg0{{$}}
// CHECK-NEXT: port.shift %arg1 by 1
func.func @optional_operands(%x: i32, %y: i32) -> (i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %a = port.fma %x * %y + %zero
  %b = port.fma %x * %x
  %c = port.fma %x * %x + %y
  return %a, %b, %c : i32, i32, i32
}

// 16 * 17 would be 16 in eight bits.
// CHECK-LABEL: @numbers_that_do_not_fit
// CHECK-NEXT: %[[A:.*]] = port.shift %arg0 by 16
// CHECK-NEXT: port.shift %arg0 by 32
// CHECK-NEXT: port.shift %[[A]] by 17
// CHECK-NEXT: return %arg0
func.func @numbers_that_do_not_fit(%x: i32) -> (i32, i32, i32) {
  %none = port.shift %x by 0
  %a = port.shift %x by 16
  %b = port.shift %a by 2
  %c = port.shift %a by 17
  return %none, %b, %c : i32, i32, i32
}

// CHECK-LABEL: @several_ops
// CHECK-NEXT: %[[S:.*]] = port.shift %arg0 by 5{{$}}
// CHECK-NEXT: port.log linux %[[S]]
// CHECK-NEXT: %[[F:.*]] = arith.sitofp %[[S]] : i32 to f32
// CHECK-NEXT: %[[N:.*]] = arith.negf %[[F]]
// CHECK-NEXT: port.shift %arg0 by 5 {hint = 7 : i64}
// CHECK-NEXT: port.log linux
// CHECK-NEXT: return %arg0, %[[N]], %arg0
func.func @several_ops(%x: i32) -> (i32, f32, i32) {
  %a:2 = port.pair %x
  %b:2 = port.pair %x {hint = 7 : i32}
  port.log NULL %x : i32
  return %a#0, %a#1, %b#0 : i32, f32, i32
}
