// RUN: opsmith-opt %s --allow-unregistered-dialect > %t
// RUN: FileCheck %s < %t
// RUN: opsmith-opt %s --allow-unregistered-dialect --mlir-print-op-generic > %t.generic
// RUN: FileCheck %s --check-prefix=GENERIC < %t.generic
// RUN: opsmith-opt %t.generic --allow-unregistered-dialect | diff %t -
// RUN: %if mlir-opt-22 %{ mlir-opt-22 %s --allow-unregistered-dialect | diff %t - %}
// RUN: %if mlir-opt-22 %{ mlir-opt-22 %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | diff %t.generic - %}

// CHECK: func.func private @"no body"(i32 {x.a}, f32) -> (i32 {x.b})
func.func private @"no body"(i32 {x.a}, f32) -> (i32 {x.b})

// CHECK-LABEL: func.func @names(%arg0: i1) -> i32 {
// CHECK-NEXT:    %c-1_i32 = arith.constant -1 : i32
// CHECK-NEXT:    %c-1_i32_0 = arith.constant -1 : i32
// CHECK-NEXT:    %0:3 = "x.three"() <{p = 1 : i64}> {q} : () -> (i32, i32, i32)
// CHECK-NEXT:    %1 = scf.if %arg0 -> (i32) {
// CHECK-NEXT:      %3 = arith.addi %0#0, %0#2 overflow<nsw> : i32
// CHECK:         } else {
// CHECK-NEXT:      %3 = arith.addi %c-1_i32, %c-1_i32_0 : i32
// CHECK:         %2 = arith.muli %1, %1 : i32
// CHECK-NEXT:    return %2 : i32
// GENERIC: "arith.addi"({{.*}}) <{overflowFlags = #arith.overflow<nsw>}> : (i32, i32) -> i32
// GENERIC: "arith.addi"({{.*}}) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
func.func @names(%$flag: i1) -> i32 {
  %a-b = arith.constant -1 : i32
  %a.b = arith.constant -1 : i32
  %first, %rest:2 = "x.three"() <{p = 1}> {q} : () -> (i32, i32, i32)
  %r = scf.if %$flag -> i32 {
    // An attribute that the op declares goes to its property.
    %t = "arith.addi"(%first, %rest#1) {overflowFlags = #arith.overflow<nsw>} : (i32, i32) -> i32
    scf.yield %t : i32
  } else {
    %t = arith.addi %a-b, %a.b : i32
    scf.yield %t : i32
  }
  %s = arith.muli %r, %r#0 : i32
  func.return %s : i32
}

// CHECK-LABEL: func.func @forward_references
// CHECK-NEXT:    cf.br ^bb2
// CHECK-NEXT:  ^bb1(%0: i32):  // 2 preds: ^bb2, ^bb2
// CHECK-NEXT:    return %1 : i32
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    %1 = arith.addi
// GENERIC: "cf.cond_br"({{.*}})[^bb1, ^bb1] <{operandSegmentSizes = array<i32: 1, 1, 1>}>
func.func @forward_references(%c: i1, %x: i32) -> i32 {
  cf.br ^compute
^exit(%unused: i32):
  return %later : i32
^compute:
  %later = arith.addi %x, %x : i32
  cf.cond_br %c, ^exit(%x : i32), ^exit(%later : i32)
}

// A terminator is left out only if it would come back the same.
// CHECK-LABEL: func.func @implicit_terminators
// CHECK-NEXT:    scf.for %arg1 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT:    }
// GENERIC:     "scf.for"
// GENERIC-NEXT: ^bb0(%{{.*}}: index):
// GENERIC-NEXT:   "scf.yield"() : () -> ()
func.func @implicit_terminators(%n: index) {
  scf.for %i = %n to %n step %n {}
  return
}

// An empty block and no block are different things.
// CHECK:      "x.regions"() ({
// CHECK-NEXT: ^bb0:
// CHECK-NEXT: }, {
// CHECK-NEXT: }) : () -> ()
"x.regions"() ({ ^only: }, {}) : () -> ()

// CHECK:      module @inner {
// CHECK-NEXT: }
builtin.module @inner {}
