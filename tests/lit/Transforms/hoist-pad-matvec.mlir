// Hoisting the pads of a tiled matvec and matmul, for each kind of size and each obstacle.
// RUN: opsmith-opt %s --check-rewrites --verify-diagnostics --transform-interpreter --canonicalize --cse | FileCheck %s

!op = !transform.any_op
!y = tensor<5xi32>

// CHECK-LABEL: @whole_tiles(
// CHECK: %[[PACKED:.*]] = scf.for {{.*}} -> (tensor<3x3xi32>)
// CHECK: tensor.pad
// CHECK: scf.for
// CHECK-NOT: tensor.pad
// CHECK: %[[X:.*]] = tensor.extract_slice %[[PACKED]]
// CHECK: linalg.matvec {{.*}} ins(%{{.*}}, %[[X]] :
func.func @whole_tiles(%m: tensor<5x9xi32>, %x: tensor<9xi32>, %y: !y) -> !y {
  %r = linalg.matvec {vector} ins(%m, %x : tensor<5x9xi32>, tensor<9xi32>) outs(%y : !y) -> !y
  return %r : !y
}

// CHECK-LABEL: @ragged_tiles(
// CHECK: %[[PACKED:.*]] = scf.for {{.*}} -> (tensor<4x3xi32>)
// CHECK: tensor<?xi32> to tensor<3xi32>
// CHECK: scf.for
// CHECK: %[[X:.*]] = tensor.extract_slice %[[PACKED]]
// CHECK: linalg.matvec {{.*}} ins(%{{.*}}, %[[X]] :
func.func @ragged_tiles(%m: tensor<5x10xi32>, %x: tensor<10xi32>, %y: !y) -> !y {
  %r = linalg.matvec {vector} ins(%m, %x : tensor<5x10xi32>, tensor<10xi32>) outs(%y : !y) -> !y
  return %r : !y
}

// CHECK-LABEL: @dynamic_size(
// CHECK: tensor.empty(%{{.*}}) : tensor<?x3xi32>
// CHECK: %[[PACKED:.*]] = scf.for {{.*}} -> (tensor<?x3xi32>)
// CHECK: scf.for
// CHECK: %[[X:.*]] = tensor.extract_slice %[[PACKED]]
// CHECK: linalg.matvec {{.*}} ins(%{{.*}}, %[[X]] :
func.func @dynamic_size(%m: tensor<5x?xi32>, %x: tensor<?xi32>, %y: !y) -> !y {
  %r = linalg.matvec {vector} ins(%m, %x : tensor<5x?xi32>, tensor<?xi32>) outs(%y : !y) -> !y
  return %r : !y
}

// CHECK-LABEL: @transposed(
// CHECK: %[[PACKED:.*]] = scf.for {{.*}} -> (tensor<?x3x5xi32>)
// CHECK: %[[PADDED:.*]] = tensor.pad
// CHECK: linalg.transpose ins(%[[PADDED]] : tensor<5x3xi32>)
// CHECK: scf.for
// CHECK: %[[STORED:.*]] = tensor.extract_slice %[[PACKED]]
// CHECK: %[[M:.*]] = linalg.transpose ins(%[[STORED]] : tensor<3x5xi32>)
// CHECK: linalg.matvec {{.*}} ins(%[[M]],
func.func @transposed(%m: tensor<5x?xi32>, %x: tensor<?xi32>, %y: !y) -> !y {
  %r = linalg.matvec {matrix} ins(%m, %x : tensor<5x?xi32>, tensor<?xi32>) outs(%y : !y) -> !y
  return %r : !y
}

// The right operand leaves both loops and the left one only the inner, past a padded fill. The
// output's pad stays.
// CHECK-LABEL: @fused_fill(
// CHECK: %[[RHS:.*]] = scf.for {{.*}} -> (tensor<2x2x3xi32>)
// CHECK: scf.for {{.*}} -> (tensor<7x3xi32>)
// CHECK: linalg.fill
// CHECK: %[[LHS:.*]] = scf.for {{.*}} -> (tensor<2x4x2xi32>)
// CHECK: scf.for
// CHECK-DAG: %[[A:.*]] = tensor.extract_slice %[[LHS]]
// CHECK-DAG: %[[B:.*]] = tensor.extract_slice %[[RHS]]
// CHECK: %[[C:.*]] = tensor.pad
// CHECK: linalg.matmul ins(%[[A]], %[[B]] : {{.*}}) outs(%[[C]] :
func.func @fused_fill(%a: tensor<7x4xi32>, %b: tensor<4x3xi32>, %c: tensor<7x3xi32>) -> tensor<7x3xi32> {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %r = scf.for %i = %c0 to %c7 step %c4 iter_args(%out = %c) -> tensor<7x3xi32> {
    %n = affine.min affine_map<(i) -> (4, 7 - i)>(%i)
    %rows = tensor.extract_slice %a[%i, 0] [%n, 4] [1, 1] : tensor<7x4xi32> to tensor<?x4xi32>
    %old = tensor.extract_slice %out[%i, 0] [%n, 3] [1, 1] : tensor<7x3xi32> to tensor<?x3xi32>
    %clear = linalg.fill {fused} ins(%zero : i32) outs(%old : tensor<?x3xi32>) -> tensor<?x3xi32>
    %new = linalg.matmul ins(%rows, %b : tensor<?x4xi32>, tensor<4x3xi32>)
        outs(%clear : tensor<?x3xi32>) -> tensor<?x3xi32>
    %next = tensor.insert_slice %new into %out[%i, 0] [%n, 3] [1, 1] : tensor<?x3xi32> into tensor<7x3xi32>
    scf.yield %next : tensor<7x3xi32>
  }
  return %r : tensor<7x3xi32>
}

// Each of these pads is refused, and stays in the one loop.
// CHECK-LABEL: @obstacles(
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK-COUNT-2: tensor.pad
// CHECK: scf.for {{.*}} -> (index)
// CHECK-NOT: scf.for
// CHECK-COUNT-3: tensor.pad
// CHECK-NOT: scf.for
// CHECK: return
func.func @obstacles(%x: tensor<6xi32>, %n: i1, %cell: memref<index>, %y: tensor<i32>) -> tensor<i32> {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %r = scf.for %i = %c0 to %c6 step %c2 iter_args(%sum = %y) -> tensor<i32> {
    %tile = tensor.extract_slice %x[%i] [2] [1] : tensor<6xi32> to tensor<2xi32>
    %computed = tensor.pad %tile low[0] high[1] {
    ^bb0(%at: index):
      %value = arith.index_cast %i : index to i32
      tensor.yield %value : i32
    } {stays} : tensor<2xi32> to tensor<3xi32>
    %first = tensor.extract %x[%i] : tensor<6xi32>
    %read = tensor.pad %tile low[1] high[0] {
    ^bb0(%at: index):
      tensor.yield %first : i32
    } {stays} : tensor<2xi32> to tensor<3xi32>
    %s0 = linalg.dot ins(%computed, %read : tensor<3xi32>, tensor<3xi32>) outs(%sum : tensor<i32>) -> tensor<i32>

    %cast = arith.index_castui %n : i1 to index
    %loaded = memref.load %cell[] : memref<index>
    %looped = scf.for %j = %c0 to %i step %c2 iter_args(%count = %c0) -> index {
      %more = arith.addi %count, %j : index
      scf.yield %more : index
    }
    %byCast = tensor.pad %tile low[%cast] high[1] {
    ^bb0(%at: index):
      tensor.yield %zero : i32
    } {stays} : tensor<2xi32> to tensor<?xi32>
    %byLoad = tensor.pad %tile low[%loaded] high[1] {
    ^bb0(%at: index):
      tensor.yield %zero : i32
    } {stays} : tensor<2xi32> to tensor<?xi32>
    %byLoop = tensor.pad %tile low[%looped] high[1] {
    ^bb0(%at: index):
      tensor.yield %zero : i32
    } {stays} : tensor<2xi32> to tensor<?xi32>
    %s1 = linalg.reduce { arith.addi } ins(%byCast : tensor<?xi32>) outs(%s0 : tensor<i32>) dimensions = [0]
    %s2 = linalg.reduce { arith.addi } ins(%byLoad : tensor<?xi32>) outs(%s1 : tensor<i32>) dimensions = [0]
    %s3 = linalg.reduce { arith.addi } ins(%byLoop : tensor<?xi32>) outs(%s2 : tensor<i32>) dimensions = [0]
    scf.yield %s3 : tensor<i32>
  }
  return %r : tensor<i32>
}

transform.sequence failures(suppress) {
^bb0(%root: !op):
  %v = transform.structured.match attributes {vector} in %root : (!op) -> !op
  %v_tile, %v_loop = transform.structured.tile_using_for %v tile_sizes [0, 3] : (!op) -> (!op, !op)
  %v_padded:3 = transform.structured.pad %v_tile {padding_dimensions = [1], nofold_flags = [0, 1, 0],
      copy_back_op = "none"} : (!op) -> (!op, !op, !op)
  %v_pad = transform.get_producer_of_operand %v_padded#0[1] : (!op) -> !op
  %v_hoisted = transform.structured.hoist_pad %v_pad by 1 loops : (!op) -> !op

  %m = transform.structured.match attributes {matrix} in %root : (!op) -> !op
  %m_tile, %m_loop = transform.structured.tile_using_for %m tile_sizes [0, 3] : (!op) -> (!op, !op)
  %m_padded:3 = transform.structured.pad %m_tile {padding_dimensions = [1], copy_back_op = "none"}
      : (!op) -> (!op, !op, !op)
  %m_pad = transform.get_producer_of_operand %m_padded#0[0] : (!op) -> !op
  %m_hoisted = transform.structured.hoist_pad %m_pad by 1 loops, transpose by [1, 0] : (!op) -> !op

  %fill = transform.structured.match attributes {fused} in %root : (!op) -> !op
  %filled:3 = transform.structured.pad %fill {padding_dimensions = [0], copy_back_op = "none"}
      : (!op) -> (!op, !op, !op)
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %matmul tile_sizes [0, 0, 2] : (!op) -> (!op, !op)
  %padded:3 = transform.structured.pad %tile {padding_dimensions = [0, 1, 2], nofold_flags = [1, 1, 1],
      copy_back_op = "none"} : (!op) -> (!op, !op, !op)
  %lhs = transform.get_producer_of_operand %padded#0[0] : (!op) -> !op
  %rhs = transform.get_producer_of_operand %padded#0[1] : (!op) -> !op
  %lhs_hoisted = transform.structured.hoist_pad %lhs by 1 loops : (!op) -> !op
  %rhs_hoisted = transform.structured.hoist_pad %rhs by 2 loops : (!op) -> !op

  %stay = transform.structured.match attributes {stays} in %root : (!op) -> !op
  %each:5 = transform.split_handle %stay : (!op) -> (!op, !op, !op, !op, !op)
  %0 = transform.structured.hoist_pad %each#0 by 1 loops : (!op) -> !op
  %1 = transform.structured.hoist_pad %each#1 by 1 loops : (!op) -> !op
  %2 = transform.structured.hoist_pad %each#2 by 1 loops : (!op) -> !op
  %3 = transform.structured.hoist_pad %each#3 by 1 loops : (!op) -> !op
  %4 = transform.structured.hoist_pad %each#4 by 1 loops : (!op) -> !op
}
