// RUN: opsmith-opt %s --check-rewrites --check-max-steps=1000 --transform-interpreter --bufferize \
// RUN:   --canonicalize --verify-diagnostics | FileCheck %s
// RUN: opsmith-opt %s --check-rewrites --check-max-steps=1000 --check-seed=5 --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(cse,canonicalize))' -o %t

!op = !transform.any_op

// The dynamic size has to be 5, which the checker finds.
// CHECK-LABEL: func @checked
// CHECK: scf.for
func.func @checked(%a: tensor<?xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.copy ins(%a : tensor<?xf32>) outs(%b : tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// expected-remark @below {{rewrites of @stray are not checked: it cannot be run}}
func.func @stray(%a: memref<4xf32>) -> f32 {
  %c4 = arith.constant 4 : index
  // expected-note @below {{is out of bounds}}
  %x = memref.load %a[%c4] : memref<4xf32>
  return %x : f32
}

// expected-remark @below {{rewrites of @large are not checked}}
// expected-note @below {{argument 0 is past the interpreter's limits: 'memref<2000xf32>' has more than 1000 elements (--check-max-steps)}}
func.func @large(%a: memref<2000xf32>) {
  return
}

func.func private @external()

transform.sequence failures(propagate) {
^bb0(%root: !op):
  %copy = transform.structured.match ops{["linalg.copy"]} in %root : (!op) -> !op
  %tile, %loop = transform.structured.tile_using_for %copy tile_sizes [2] : (!op) -> (!op, !op)
}
