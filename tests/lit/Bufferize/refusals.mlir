// RUN: opsmith-opt %s --bufferize --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @grows(%a: tensor<?xf32>, %x: f32, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  // expected-error @below {{cannot bufferize 'scf.for': dimension 0 of loop-carried value #0 may change size}}
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %a) -> tensor<?xf32> {
    %p = tensor.pad %t low[0] high[1] {
    ^bb0(%j: index):
      tensor.yield %x : f32
    } : tensor<?xf32> to tensor<?xf32>
    scf.yield %p : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

func.func private @unknown() -> tensor<?xf32>

func.func @caller() {
  // expected-error @below {{the sizes of result #0 are not known before it runs}}
  %r = call @unknown() : () -> tensor<?xf32>
  return
}

// -----

func.func @endless() -> tensor<?xf32> {
  // expected-error @below {{the sizes of result #0 are not known before it runs}}
  %r = call @endless() : () -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

func.func @unregistered(%a: tensor<4xf32>) {
  // expected-error @below {{cannot bufferize 'other.use': it has no form that works on buffers}}
  "other.use"(%a) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @inside_unregistered(%a: tensor<4xf32>) {
  "other.region"() ({
    // expected-error @below {{it is inside the unregistered op 'other.region'}}
    %n = arith.negf %a : tensor<4xf32>
  }) : () -> ()
  return
}

// -----

// expected-error @below {{a tensor has no rank}}
func.func private @unranked(tensor<*xf32>)

// -----

// expected-error @below {{a tensor has an encoding}}
func.func private @encoded(tensor<4xf32, "sparse">)

// -----

// expected-error @below {{it has several blocks}}
func.func @branches(%a: tensor<4xf32>) -> tensor<4xf32> {
  cf.br ^next
^next:
  return %a : tensor<4xf32>
}

// -----

// expected-error @below {{it is not in the body of a 'func.func'}}
%e = tensor.empty() : tensor<4xf32>

// -----

func.func @complex() {
  // expected-error @below {{only integer and float elements are supported}}
  %c = arith.constant dense<(1.0, 2.0)> : tensor<4xcomplex<f32>>
  return
}

// -----

func.func @pad_stores(%a: tensor<4xf32>, %x: f32, %m: memref<f32>) {
  // expected-error @below {{its region may write to memory}}
  %p = tensor.pad %a low[0] high[1] {
  ^bb0(%i: index):
    memref.store %x, %m[] : memref<f32>
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<5xf32>
  return
}
