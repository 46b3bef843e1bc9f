// RUN: opsmith-opt %s --cse --canonicalize --mlir-print-ir-after-all -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DUMP
// DUMP:         IR Dump After cse
// DUMP-COUNT-1: arith.muli
// DUMP-NOT:     arith.muli
// DUMP:         IR Dump After canonicalize

// RUN: opsmith-opt %s --pass-pipeline='builtin.module(func.func(cse))' --verify-each=false \
// RUN:   --mlir-disable-threading | diff %t -

// RUN: opsmith-opt %s --cse --mlir-timing -o %t.timed 2>&1 | FileCheck %s --check-prefix=TIME
// TIME: Execution time report
// TIME-DAG: Parse
// TIME-DAG: cse
// TIME-DAG: Print

// RUN: not opsmith-opt %s --cse --pass-pipeline='builtin.module(cse)' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BOTH
// BOTH: error: --pass-pipeline cannot be combined

// RUN: opsmith-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: Available Dialects: affine,arith,{{.*}}builtin,{{.*}}linalg,

func.func @twice(%a: i32, %b: i32) -> (i32, i32) {
  %0 = arith.muli %a, %b : i32
  %1 = arith.muli %a, %b : i32
  return %0, %1 : i32, i32
}
