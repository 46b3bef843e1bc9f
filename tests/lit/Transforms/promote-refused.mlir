// RUN: opsmith-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// A shift within one buffer reads what it wrote.
!op = !transform.any_op
func.func @main(%a: memref<8xf32>) {
  %from = memref.subview %a[0] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1]>>
  %to = memref.subview %a[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  // expected-note @+1 {{the payload op}}
  linalg.copy ins(%from : memref<7xf32, strided<[1]>>) outs(%to : memref<7xf32, strided<[1], offset: 1>>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot promote operand 0: it may overlap operand 1}}
    %promoted = transform.structured.promote %0 {operands_to_promote = [0]} : (!op) -> !op
    transform.yield
  }
}

// -----

// The body reads the init behind the op's back.
!op = !transform.any_op
func.func @main(%a: memref<7xf32>, %c: memref<7xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : memref<7xf32>) outs(%c : memref<7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %first = arith.constant 0 : index
    %new = memref.load %c[%first] : memref<7xf32>
    linalg.yield %new : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{'memref.load' in the body may access it directly}}
    %promoted = transform.structured.promote %0 {operands_to_promote = [1]} : (!op) -> !op
    transform.yield
  }
}

// -----

// An operand that the op lacks.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot promote operand 3: the op has 3 operands}}
    %promoted = transform.structured.promote %0 {operands_to_promote = [3]} : (!op) -> !op
    transform.yield
  }
}

// -----

// A permutation of another rank.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{it has rank 2, but the copy permutation has 3 entries}}
    %promoted = transform.structured.promote %0 {copy_permutation = array<i64: 1, 2, 0>} : (!op) -> !op
    transform.yield
  }
}

// -----

// Workgroup memory of any size.
!op = !transform.any_op
func.func @main(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{dimension 0 has no static bound}}
    %promoted = transform.structured.promote %0 {mapping = [#gpu.memory_space<workgroup>]} : (!op) -> !op
    transform.yield
  }
}

// -----

// A mapping that names no memory.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{must be a #gpu.memory_space}}
    %promoted = transform.structured.promote %0 {mapping = [#gpu.thread<x>]} : (!op) -> !op
    transform.yield
  }
}

// -----

// Two memories.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{name different memory spaces}}
    %promoted = transform.structured.promote %0 {mapping = [#gpu.memory_space<workgroup>], memory_space = 1} : (!op) -> !op
    transform.yield
  }
}

// -----

// An impossible alignment.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{the alignment 12 is not a power of 2}}
    %promoted = transform.structured.promote %0 {alignment = 12} : (!op) -> !op
    transform.yield
  }
}

// -----

// Tensors.
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    // expected-error @+1 {{only memref operands can be promoted}}
    %promoted = transform.structured.promote %0 {use_alloca} : (!op) -> !op
    transform.yield
  }
}

// -----

// A full tile of one operand would overrun the others.
!op = !transform.any_op
func.func @main(%a: memref<7x10xf32>, %b: memref<10x5xf32>, %c: memref<7x5xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matmul ins(%a, %b : memref<7x10xf32>, memref<10x5xf32>) outs(%c : memref<7x5xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [3, 0, 0] : (!op) -> (!op, !op)
    // expected-remark @+1 {{full tiles are not used: operand 2 has none}}
    %promoted = transform.structured.promote %tile {use_full_tile_buffers = [true]} : (!op) -> !op
    transform.yield
  }
}
