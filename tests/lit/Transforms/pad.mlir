// RUN: split-file %s %t
// RUN: opsmith-opt --transform-interpreter %t/multiples | FileCheck %t/multiples && opsmith-run --check %t/multiples
// RUN: opsmith-opt --transform-interpreter %t/unbounded | FileCheck %t/unbounded && opsmith-run --check %t/unbounded
// RUN: opsmith-opt --transform-interpreter %t/maximum | FileCheck %t/maximum && opsmith-run --check %t/maximum
// RUN: opsmith-opt --transform-interpreter %t/magnitude | FileCheck %t/magnitude && opsmith-run --check %t/magnitude
// RUN: opsmith-opt --transform-interpreter %t/divisor | FileCheck %t/divisor && opsmith-run --check %t/divisor
// RUN: opsmith-opt --transform-interpreter %t/guarded | FileCheck %t/guarded && opsmith-run --check %t/guarded
// RUN: opsmith-opt --transform-interpreter %t/gather | FileCheck %t/gather && opsmith-run --check %t/gather
// RUN: opsmith-opt --transform-interpreter %t/window | FileCheck %t/window && opsmith-run --check %t/window
// RUN: opsmith-opt --transform-interpreter %t/mixed | FileCheck %t/mixed && opsmith-run --check %t/mixed
// RUN: opsmith-opt --transform-interpreter %t/reversed-input | FileCheck %t/reversed-input && opsmith-run --check %t/reversed-input
// RUN: opsmith-opt --transform-interpreter %t/reversed-init | FileCheck %t/reversed-init && opsmith-run --check %t/reversed-init
// RUN: opsmith-opt --transform-interpreter %t/fastmath | FileCheck %t/fastmath && opsmith-run --check %t/fastmath

//--- mixed
// Zero stays neutral through a conversion, so the op keeps its name.
// CHECK: linalg.matmul ins({{.*}} : tensor<7x16xf16>, tensor<16x5xi8>)
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf16>, %b: tensor<10x5xi8>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf16>, tensor<10x5xi8>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [8] {padding_dimensions = [2]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- multiples
// Loops grow to multiples, and the result is copied back.
// CHECK: linalg.matmul ins({{.*}} : tensor<8x16xf32>, tensor<16x5xf32>) outs({{.*}} : tensor<8x5xf32>)
// CHECK: %[[PART:.*]] = tensor.extract_slice %{{.*}}[0, 0] [7, 5] [1, 1]
// CHECK: linalg.copy ins(%[[PART]] : tensor<7x5xf32>) outs(%arg2
!op = !transform.any_op
func.func @main(%a: tensor<7x10xf32>, %b: tensor<10x5xf32>, %c: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x10xf32>, tensor<10x5xf32>) outs(%c : tensor<7x5xf32>) -> tensor<7x5xf32>
  return %r : tensor<7x5xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4, 8] {padding_dimensions = [0, 2], padding_values = ["0", 0.0 : f32], copy_back_op = "linalg.copy"}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- magnitude
// Zero is no harm to a maximum of magnitudes. A string may give the value's type.
// CHECK: tensor.pad
// CHECK: linalg.generic {{.*}} : tensor<8xf32>
!op = !transform.any_op
func.func @main(%a: tensor<7xf32>, %b: tensor<f32>) -> tensor<f32> {
  %r = linalg.reduce ins(%a : tensor<7xf32>) outs(%b : tensor<f32>) dimensions = [0]
      (%x: f32, %acc: f32) {
    %size = math.absf %x : f32
    %most = arith.maximumf %size, %acc : f32
    linalg.yield %most : f32
  }
  return %r : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0], padding_values = ["0.0 : f32"]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- unbounded
// A size with no bound is rounded at run time.
// CHECK: ceildiv 4
// CHECK-COUNT-2: tensor.pad
// CHECK-NOT: tensor.pad
// CHECK: bufferization.materialize_in_destination
!op = !transform.any_op
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [2]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- maximum
// The default value is the neutral one.
// CHECK: %[[LOWEST:.*]] = arith.constant 0xFF800000 : f32
// CHECK: tensor.yield %[[LOWEST]]
// CHECK-NOT: scf.if
!op = !transform.any_op
func.func @main(%a: tensor<4x5xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x5xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.maximumf %x, %acc : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [0, 4] : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [1]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- divisor
// A divisor is not padded with zero.
// CHECK: tensor.yield %c0_i32
// CHECK: tensor.yield %c1_i32
// CHECK-NOT: scf.if
!op = !transform.any_op
func.func @main(%a: tensor<7xi32>, %b: tensor<7xi32>, %c: tensor<7xi32>) -> tensor<7xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a, %b : tensor<7xi32>, tensor<7xi32>) outs(%c : tensor<7xi32>) {
  ^bb0(%x: i32, %y: i32, %acc: i32):
    %new = arith.divsi %x, %y : i32
    linalg.yield %new : i32
  } -> tensor<7xi32>
  return %r : tensor<7xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [4] : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [0], padding_values = [0 : i32]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- guarded
// No value is neutral for a sum of indices, so the added iterations are skipped.
// CHECK: ins({{.*}} : tensor<4x8xi32>)
// CHECK: %[[INSIDE:.*]] = arith.cmpi slt, %{{.*}}, %c5
// CHECK: scf.if %[[INSIDE]]
!op = !transform.any_op
func.func @main(%a: tensor<4x5xi32>, %c: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x5xi32>) outs(%c : tensor<4xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %n = arith.index_cast %k : index to i32
    %new = arith.addi %acc, %n : i32
    linalg.yield %new : i32
  } -> tensor<4xi32>
  return %r : tensor<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [1]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- gather
// The added iterations do not read a table past its end.
// CHECK: scf.if
// CHECK-NEXT: tensor.extract
!op = !transform.any_op
func.func @main(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %i = linalg.index 0 : index
    %new = tensor.extract %a[%i] : tensor<7xf32>
    linalg.yield %new : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- window
// An operand that two loops index grows by what they add.
// CHECK: ins({{.*}} : tensor<10xf32>, tensor<3xf32>) outs({{.*}} : tensor<8xf32>)
// CHECK-NOT: scf.if
!op = !transform.any_op
func.func @main(%a: tensor<9xf32>, %b: tensor<3xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : tensor<9xf32>, tensor<3xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %y: f32, %acc: f32):
    %t = arith.mulf %x, %y : f32
    %new = arith.addf %acc, %t : f32
    linalg.yield %new : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- reversed-input
// Loops that run backwards are padded before the start.
// CHECK: affine_map<(d0) -> (-d0 + 7)>
// CHECK: tensor.pad %arg0 low[1] high[0]
!op = !transform.any_op
func.func @main(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.negf %x : f32
    linalg.yield %new : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- reversed-init
// A reversed result starts after its padding.
// CHECK: affine_map<(d0) -> (-d0 + 7)>
// CHECK: tensor.extract_slice %{{.*}}[1] [7] [1]
!op = !transform.any_op
func.func @main(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (6 - i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.negf %x : f32
    linalg.yield %new : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %padded:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [0]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}

//--- fastmath
// The op has promised not to meet an infinity.
// CHECK: scf.if
!op = !transform.any_op
func.func @main(%a: tensor<4x5xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x5xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %new = arith.maximumf %x, %acc fastmath<ninf> : f32
    linalg.yield %new : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %tile, %tile_loops:1 = transform.structured.tile_using_for %0 tile_sizes [0, 4] : (!op) -> (!op, !op)
    %padded:3 = transform.structured.pad %tile {padding_dimensions = [1]}
        : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
