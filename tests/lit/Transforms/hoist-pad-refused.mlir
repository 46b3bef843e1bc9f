// RUN: opsmith-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// The padding value is computed in the region.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    // expected-note @+1 {{the payload op}}
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      %n = arith.index_cast %q : index to i32
      %v = arith.sitofp %n : i32 to f32
      tensor.yield %v : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{padding value is not a constant}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// The padding value is computed in the loop.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    %v = tensor.extract %a[%c0, %k] : tensor<3x?xf32>
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    // expected-note @+1 {{the payload op}}
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      tensor.yield %v : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{padding value is not a constant}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// A size comes from memory.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>, %sizes: memref<index>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    // expected-note @+1 {{the payload op}}
    %n = memref.load %sizes[] : memref<index>
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    %full = tensor.pad %tile low[0, 0] high[0, %n] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{'memref.load' in the loops, which has memory effects}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// A size comes from an integer.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>, %size: i32) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    // expected-note @+1 {{the payload op}}
    %n = arith.index_cast %size : i32 to index
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    %full = tensor.pad %tile low[0, 0] high[0, %n] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{has an operand that is not an index}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// A size comes from a loop.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    // expected-note @+1 {{the payload op}}
    %n = scf.for %j = %c0 to %k step %c1 iter_args(%same = %c1) -> (index) {
      scf.yield %same : index
    }
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    %full = tensor.pad %tile low[0, 0] high[0, %n] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{'scf.for' in the loops, which has a region}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// The source is not there before the loop.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    // expected-note @+1 {{the payload op}}
    %filled = linalg.fill ins(%zero : f32) outs(%a : tensor<3x?xf32>) -> tensor<3x?xf32>
    %tile = tensor.extract_slice %filled[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{'linalg.fill' in the loops, which computes its source}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// A permutation of another rank.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    // expected-note @+1 {{the payload op}}
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot transpose a tile of rank 2 by a permutation of 3 entries}}
    %hoisted = transform.structured.hoist_pad %0 by 1 loops, transpose by [1, 2, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// No loops.
!op = !transform.any_op
func.func @main(%a: tensor<3x?xf32>, %x: tensor<4xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %r = scf.for %k = %c0 to %c9 step %c3 iter_args(%acc = %out) -> (tensor<3xf32>) {
    %tile = tensor.extract_slice %a[0, %k] [3, 3] [1, 1] : tensor<3x?xf32> to tensor<3x3xf32>
    // expected-note @+1 {{the payload op}}
    %full = tensor.pad %tile low[0, 0] high[0, 1] {
    ^bb0(%p: index, %q: index):
      tensor.yield %zero : f32
    } : tensor<3x3xf32> to tensor<3x4xf32>
    %next = linalg.matvec ins(%full, %x : tensor<3x4xf32>, tensor<4xf32>) outs(%acc : tensor<3xf32>) -> tensor<3xf32>
    scf.yield %next : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot hoist over 0 loops}}
    %hoisted = transform.structured.hoist_pad %0 by 0 loops : (!op) -> !op
    transform.yield
  }
}

// -----

// Each iteration reads an element that the last one wrote.
!op = !transform.any_op
func.func @main(%a: tensor<4xf32>, %out: tensor<9xf32>) -> tensor<9xf32> {
  %zero = arith.constant 0.0 : f32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  // expected-note @+1 {{the payload op}}
  %r = scf.for %i = %c0 to %c6 step %c2 iter_args(%acc = %out) -> (tensor<9xf32>) {
    %tile = tensor.extract_slice %acc[%i] [3] [1] : tensor<9xf32> to tensor<3xf32>
    %full = tensor.pad %tile low[0] high[1] {
    ^bb0(%p: index):
      tensor.yield %zero : f32
    } : tensor<3xf32> to tensor<4xf32>
    %sum = linalg.map ins(%a : tensor<4xf32>) outs(%full : tensor<4xf32>) (%x: f32, %y: f32) {
      %s = arith.addf %x, %y : f32
      linalg.yield %s : f32
    }
    %part = tensor.extract_slice %sum[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
    %next = tensor.insert_slice %part into %acc[%i] [3] [1] : tensor<3xf32> into tensor<9xf32>
    scf.yield %next : tensor<9xf32>
  }
  return %r : tensor<9xf32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!op) -> !op
  // expected-error @+1 {{over a loop that moves its tile}}
  %hoisted = transform.structured.hoist_pad %pad by 1 loops : (!op) -> !op
}
