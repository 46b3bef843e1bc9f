// RUN: opsmith-opt %s --split-input-file --check-rewrites --verify-diagnostics --transform-interpreter | FileCheck %s

// The handles name ops that later steps can take, and their types say which.
// CHECK-LABEL: @packs(
// CHECK: scf.for
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
!op = !transform.any_op
func.func @packs(%a: tensor<7xi32>, %b: tensor<2x4xi32>, %pad: i32) -> tensor<7xi32> {
  %p = linalg.pack %a padding_value(%pad : i32) inner_dims_pos = [0] inner_tiles = [4] into %b
      : tensor<7xi32> -> tensor<2x4xi32>
  %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<2x4xi32> -> tensor<7xi32>
  return %u : tensor<7xi32>
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !transform.op<"linalg.pack">
  %p:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
  %tile, %loop = transform.structured.tile_using_for %p#2 tile_sizes [1]
      : (!transform.op<"linalg.transpose">) -> (!op, !op)
  %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !transform.op<"linalg.unpack">
  %u:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
          !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
}

// -----

// CHECK-LABEL: @transposes(
// CHECK: memref.transpose %arg0
// CHECK: scf.for
// CHECK-NEXT: memref.copy
!op = !transform.any_op
func.func @transposes(%a: memref<2x3x4xi32>, %b: memref<3x4x2xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    linalg.transpose ins(%a : memref<2x3x4xi32>) outs(%b : memref<3x4x2xi32>) permutation = [1, 2, 0]
  }
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %transpose = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
  %generic = transform.structured.generalize %transpose : (!op) -> !op
  %named = transform.structured.specialize %generic : (!op) -> !transform.op<"linalg.transpose">
  %copy = transform.structured.lower_transpose %named
      : (!transform.op<"linalg.transpose">) -> !transform.op<"memref.copy">
  %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
  transform.apply_licm to %loop : !op
}

// -----

!op = !transform.any_op
func.func @in_place(%a: memref<3x3xi32>) {
  // expected-note @below {{the payload op}}
  linalg.transpose ins(%a : memref<3x3xi32>) outs(%a : memref<3x3xi32>) permutation = [1, 0]
  return
}
transform.sequence failures(propagate) {
^bb0(%root: !op):
  %transpose = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
  // expected-error @below {{cannot lower a transpose whose operands may overlap}}
  %copy = transform.structured.lower_transpose %transpose : (!op) -> !op
}
