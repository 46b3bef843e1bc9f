// A loop keeps a tensor's size if the ops of an iteration require that, in any operand order.
// RUN: opsmith-opt %s --bufferize --check-rewrites --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=tensor

// CHECK-COUNT-7: func.func
!t = tensor<?xf32>

// The result takes its size from the first operand.
func.func @carried_last(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %square = arith.mulf %y, %y : !t
    %next = arith.addf %square, %sum : !t
    scf.yield %next : !t
  }
  return %r : !t
}

// The init has the size of the other input.
func.func @structured(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %size = tensor.dim %y, %c0 : !t
    %empty = tensor.empty(%size) : !t
    %next = linalg.add ins(%y, %sum : !t, !t) outs(%empty : !t) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

// A cast requires its static size.
func.func @casts(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %static = tensor.cast %sum : !t to tensor<13xf32>
    %negated = arith.negf %static : tensor<13xf32>
    %next = tensor.cast %negated : tensor<13xf32> to !t
    scf.yield %next : !t
  }
  return %r : !t
}

// Each branch keeps the size.
func.func @branches(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %next = scf.if %flag -> !t {
      %added = arith.addf %y, %sum : !t
      scf.yield %added : !t
    } else {
      scf.yield %sum : !t
    }
    scf.yield %next : !t
  }
  return %r : !t
}

func.func private @add(%a: !t, %b: !t) -> !t {
  %r = arith.addf %a, %b : !t
  return %r : !t
}

// The callee requires equal sizes.
func.func @call(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %next = func.call @add(%y, %sum) : (!t, !t) -> !t
    scf.yield %next : !t
  }
  return %r : !t
}

func.func @while(%x: !t, %y: !t) -> !t {
  %true = arith.constant true
  %false = arith.constant false
  %r = scf.while (%sum = %x, %again = %true) : (!t, i1) -> !t {
    scf.condition(%again) %sum : !t
  } do {
  ^bb0(%current: !t):
    %next = arith.addf %y, %current : !t
    scf.yield %next, %false : !t, i1
  }
  return %r : !t
}

// -----

!t = tensor<?xf32>

// What one branch requires does not hold in the other.
func.func @one_branch(%x: !t, %y: !t, %flag: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // expected-error @below {{dimension 0 of loop-carried value #0 may change size}}
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %x) -> !t {
    %next = scf.if %flag -> !t {
      %added = arith.addf %y, %sum : !t
      scf.yield %added : !t
    } else {
      scf.yield %y : !t
    }
    scf.yield %next : !t
  }
  return %r : !t
}
