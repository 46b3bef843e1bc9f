// RUN: opsmith-opt %s --transform-interpreter | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: func @stopped
// CHECK-COUNT-2: arith.muli
// CHECK-NEXT: return
func.func @stopped(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %0 = arith.muli %x, %one : i32
  %1 = arith.muli %0, %one : i32
  %2 = arith.muli %1, %one : i32
  %3 = arith.muli %2, %one : i32
  return %3 : i32
}

// Each fold lets CSE merge more, which lets more fold. Iterations have no limit here.
// CHECK-LABEL: func @interleaved
// CHECK-NEXT: arith.constant 0
// CHECK-NEXT: return
func.func @interleaved(%x: i32, %y: i32) -> i32 {
  %0 = arith.muli %x, %y : i32
  %1 = arith.muli %x, %y : i32
  %2 = arith.maxsi %0, %1 : i32
  %3 = arith.muli %2, %x : i32
  %4 = arith.muli %0, %x : i32
  %5 = arith.subi %3, %4 : i32
  return %5 : i32
}

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %all = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %0:2 = transform.split_handle %all : (!op) -> (!op, !op)
  transform.apply_patterns to %0#0 {} {max_iterations = 2, max_num_rewrites = 1} : !op
  transform.apply_patterns to %0#1 { transform.apply_patterns.canonicalization }
      {apply_cse, max_num_rewrites = 1} : !op
}
