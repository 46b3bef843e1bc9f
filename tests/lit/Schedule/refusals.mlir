// RUN: opsmith-opt %s --transform-interpreter --split-input-file --verify-diagnostics

// A reduction is never tiled in parallel.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot tile loop 1 in parallel: it is a reduction}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2, 2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Nor is a loop that is wrongly called parallel.
!op = !transform.any_op
func.func @f(%a: memref<4x4xf32>, %b: memref<7xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x4xf32>) outs(%b : memref<7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    linalg.yield %x : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{several iterations update one element of operand 1}}
    %0:2 = transform.structured.tile_using_forall %op num_threads [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Transposing in place depends on the order.
!op = !transform.any_op
func.func @f(%a: memref<4x4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]}
      ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    linalg.yield %x : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{order matters: operands 0 and 1 may overlap}}
    %0:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// So does writing through a stride of 0.
!op = !transform.any_op
func.func @f(%a: memref<4xf32>, %b: memref<4xf32, strided<[0]>>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<4xf32, strided<[0]>>) {
  ^bb0(%x: f32, %acc: f32):
    linalg.yield %x : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{the layout of operand 1 may repeat elements}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// And a body with effects of its own.
!op = !transform.any_op
func.func @f(%a: memref<4xf32>, %b: memref<4xf32>, %last: memref<f32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                  iterator_types = ["parallel"]}
      ins(%a : memref<4xf32>) outs(%b : memref<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    memref.store %x, %last[] : memref<f32>
    linalg.yield %x : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{'memref.store' in its body has effects on memory}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// And a reduction that does not commute.
!op = !transform.any_op
func.func @f(%a: memref<4x4xf32>, %b: memref<f32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
                  iterator_types = ["reduction", "reduction"]}
      ins(%a : memref<4x4xf32>) outs(%b : memref<f32>) {
  ^bb0(%x: f32, %acc: f32):
    %0 = arith.mulf %acc, %x : f32
    %1 = arith.addf %0, %x : f32
    linalg.yield %1 : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{the interchange would reorder iterations whose order matters}}
    %0 = transform.structured.interchange %op iterator_interchange = [1, 0] : (!op) -> !op
    transform.yield
  }
}

// -----

// The second tile would start to write in the middle of a pair.
!op = !transform.any_op
func.func @f(%a: memref<5xf32>, %b: memref<10xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i floordiv 2)>],
                  iterator_types = ["parallel"]}
      ins(%b : memref<10xf32>) outs(%a : memref<5xf32>) {
  ^bb0(%x: f32, %acc: f32):
    linalg.yield %x : f32
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    // expected-error @+1 {{no slice of dimension 0 of operand 1 holds just what a tile writes}}
    %0:2 = transform.structured.tile_using_for %op tile_sizes [3] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// Sizes are checked against the op.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{got 3 tile sizes for an op with 2 loops}}
    %0:4 = transform.structured.tile_using_for %op tile_sizes [2, 2, 2] : (!op) -> (!op, !op, !op, !op)
    transform.yield
  }
}

// -----

// They are not negative.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{a thread count cannot be negative, but got -2}}
    %0:2 = transform.structured.tile_using_forall %op num_threads [-2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A mapping has an entry for each loop made.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{the mapping has 2 entries for 1 tiled loops}}
    %0:2 = transform.structured.tile_using_forall %op tile_sizes [2] (mapping = [#gpu.block<x>, #gpu.block<y>]) : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An interchange is a permutation.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{the interchange must be a permutation}}
    %0:3 = transform.structured.tile_using_for %op tile_sizes [2, 2] interchange = [1, 1] : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

// -----

// Only structured ops are tiled.
!op = !transform.any_op
// expected-note @+1 {{the payload op}}
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @+1 {{an unpack can be tiled}}
    %0:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// A consumed handle is dead.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-note @+1 {{consumed here}}
    %0:2 = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)
    // expected-error @+1 {{uses a handle that an earlier step consumed}}
    %1 = transform.get_parent_op %op : (!op) -> !op
    transform.yield
  }
}

// -----

// So is one to an erased op.
!op = !transform.any_op
func.func @f() {
  // expected-note @+1 {{the erased op, 'tensor.empty'}}
  %unused = tensor.empty() : tensor<4xf32>
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!op) -> !op
    transform.apply_cse to %root : !op
    // expected-error @+1 {{uses a handle to an op that an earlier step erased}}
    %0 = transform.get_parent_op %op : (!op) -> !op
    transform.yield
  }
}

// -----

// An op is not rewritten twice by one step.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    %twice = transform.merge_handles %op, %op : !op
    // expected-error @+1 {{names an op twice}}
    %0 = transform.structured.generalize %twice : (!op) -> !op
    transform.yield
  }
}

// -----

// A typed handle names only its kind of op.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{a handle to 'scf.for' ops cannot name a 'linalg.matvec'}}
    %0 = transform.cast %op : !op to !transform.op<"scf.for">
    transform.yield
  }
}

// -----

// Splitting needs the right count.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{cannot split a handle to 1 ops into 2 handles}}
    %0:2 = transform.split_handle %op : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// An argument has no producer.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{operand 0 has no producer}}
    %0 = transform.get_producer_of_operand %op[0] : (!op) -> !op
    transform.yield
  }
}

// -----

// An operand number is in range.
!op = !transform.any_op
func.func @f(%a: memref<4x6xf32>, %x: memref<6xf32>, %y: memref<4xf32>) {
  // expected-note @+1 {{the payload op}}
  linalg.matvec ins(%a, %x : memref<4x6xf32>, memref<6xf32>) outs(%y : memref<4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!op) -> !op
    // expected-error @+1 {{there is no operand 3}}
    %0 = transform.get_producer_of_operand %op[3] : (!op) -> !op
    transform.yield
  }
}

// -----

// The threads with empty tiles would put back the sum as it was.
!op = !transform.any_op
func.func @f(%a: tensor<1xf32>, %sum: tensor<f32>) -> tensor<f32> {
  // expected-note @+1 {{the payload op}}
  %r = linalg.dot ins(%a, %a : tensor<1xf32>, tensor<1xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %op = transform.structured.match ops{["linalg.dot"]} in %root : (!op) -> !op
  // expected-error @+1 {{cannot tile loop 0 in parallel: it is a reduction}}
  %0:2 = transform.structured.tile_using_forall %op num_threads [4] : (!op) -> (!op, !op)
}
