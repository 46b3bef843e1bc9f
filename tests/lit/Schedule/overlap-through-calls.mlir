// RUN: opsmith-opt %s --transform-interpreter --check-rewrites --split-input-file --verify-diagnostics

// Shifted views, two calls up, and in only one of the calls.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @copy(%in: !view, %out: !view) {
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func private @swap(%a: !view, %b: !view) {
  call @copy(%b, %a) : (!view, !view) -> ()
  return
}
func.func @main(%m: memref<8xi32>) {
  %low_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %low = memref.cast %low_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %shifted_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %shifted = memref.cast %shifted_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  %high_slice = memref.subview %m[4] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 4>>
  %high = memref.cast %high_slice : memref<4xi32, strided<[1], offset: 4>> to !view
  call @swap(%low, %high) : (!view, !view) -> ()
  call @swap(%shifted, %low) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{operands 0 and 1 may overlap}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// The overlap reaches the operands only in the second round of a recursion.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func @rotate(%a: !view, %b: !view, %c: !view, %again: i1) {
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%a : !view) outs(%b : !view)
  scf.if %again {
    %false = arith.constant false
    func.call @rotate(%b, %c, %a, %false) : (!view, !view, !view, i1) -> ()
  }
  return
}
func.func @main(%m: memref<8xi32>, %n: memref<8xi32>, %again: i1) {
  %other_slice = memref.subview %n[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %other = memref.cast %other_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %low_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %low = memref.cast %low_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %shifted_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %shifted = memref.cast %shifted_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  call @rotate(%other, %low, %shifted, %again) : (!view, !view, !view, i1) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{operands 0 and 1 may overlap}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A callee returns a view of its argument.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @copy(%in: !view, %out: !view) {
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func private @shift(%m: memref<8xi32>) -> !view {
  %shifted_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %shifted = memref.cast %shifted_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  return %shifted : !view
}
func.func @main(%m: memref<8xi32>) {
  %low_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %low = memref.cast %low_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %shifted = call @shift(%m) : (memref<8xi32>) -> !view
  call @copy(%low, %shifted) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{operands 0 and 1 may overlap}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A view that repeats one element passes through a select, a result and an argument.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @identity(%v: !view) -> !view {
  return %v : !view
}
func.func private @copy(%in: !view, %out: !view) {
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func @main(%m: memref<8xi32>, %n: memref<8xi32>, %flag: i1) {
  %in_slice = memref.subview %n[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %in = memref.cast %in_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %plain_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %plain = memref.cast %plain_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %repeated = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [0]
      : memref<8xi32> to memref<4xi32, strided<[0]>>
  %hidden = memref.cast %repeated : memref<4xi32, strided<[0]>> to !view
  %chosen = arith.select %flag, %plain, %hidden : !view
  %out = call @identity(%chosen) : (!view) -> !view
  call @copy(%in, %out) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{the layout of operand 1 may repeat elements}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A caller passes the global that the callee reads.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
memref.global "private" @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
func.func private @copy(%out: !view) {
  %m = memref.get_global @table : memref<8xi32>
  %in_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %in = memref.cast %in_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func @main() {
  %m = memref.get_global @table : memref<8xi32>
  %shifted_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %shifted = memref.cast %shifted_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  call @copy(%shifted) : (!view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{operands 0 and 1 may overlap}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A copy of the input would be stale.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @copy(%in: !view, %out: !view) {
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func @main(%m: memref<8xi32>) {
  %low_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %low = memref.cast %low_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %shifted_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %shifted = memref.cast %shifted_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  call @copy(%low, %shifted) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{it may overlap operand 1}}
    %0 = transform.structured.promote %op {operands_to_promote = [0]} : (!op) -> !op
    transform.yield
  }
}

// -----

// Allowed: views that are apart, and one view twice, which is an update in place.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @copy(%in: !view, %out: !view) {
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func @main(%m: memref<8xi32>) {
  %even_slice = memref.subview %m[0] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 0>>
  %even = memref.cast %even_slice : memref<4xi32, strided<[2], offset: 0>> to !view
  %odd_slice = memref.subview %m[1] [4] [2] : memref<8xi32> to memref<4xi32, strided<[2], offset: 1>>
  %odd = memref.cast %odd_slice : memref<4xi32, strided<[2], offset: 1>> to !view
  call @copy(%even, %odd) : (!view, !view) -> ()
  call @copy(%odd, %odd) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Allowed: buffers that callees allocate.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
func.func private @copy(%in: !view, %out: !view) {
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func private @allocate(%x: i32) -> memref<8xi32> {
  %m = memref.alloc() : memref<8xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<8xi32>)
  return %m : memref<8xi32>
}
func.func @main(%x: i32) {
  %m = call @allocate(%x) : (i32) -> memref<8xi32>
  %n = call @allocate(%x) : (i32) -> memref<8xi32>
  %in_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %in = memref.cast %in_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  %out_slice = memref.subview %n[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %out = memref.cast %out_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  call @copy(%in, %out) : (!view, !view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Allowed: a global is distinct from an argument that no call gives a global.
!op = !transform.any_op
!view = memref<4xi32, strided<[?], offset: ?>>
memref.global "private" @table : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
func.func private @copy(%out: !view) {
  %m = memref.get_global @table : memref<8xi32>
  %in_slice = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 0>>
  %in = memref.cast %in_slice : memref<4xi32, strided<[1], offset: 0>> to !view
  linalg.copy ins(%in : !view) outs(%out : !view)
  return
}
func.func @main(%m: memref<8xi32>) {
  %out_slice = memref.subview %m[1] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 1>>
  %out = memref.cast %out_slice : memref<4xi32, strided<[1], offset: 1>> to !view
  call @copy(%out) : (!view) -> ()
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}
