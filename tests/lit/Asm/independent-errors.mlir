// RUN: opsmith-opt %s --split-input-file --verify-diagnostics

// The parser's errors hide neither each other nor the verifier's.
// expected-note @below {{prior use here}}
func.func @several(%a: i32, %m: memref<4xf32>) -> i32 {
  // expected-error @below {{expected 2 operands, but found 1}}
  %0 = "arith.addi"(%a) : (i32) -> i32
  // expected-error @below {{has no property 'aligment'; did you mean 'alignment'?}}
  %1 = "memref.alloc"() <{aligment = 8}> : () -> memref<f32>
  // expected-error @below {{use of value '%a' expects different type than prior uses}}
  %2 = arith.negf %a : f32
  // expected-error @below {{use of undeclared SSA value name '%b'}}
  %3 = arith.addi %0, %b : i32
  // expected-error @below {{incorrect number of indices for load}}
  %4 = memref.load %m[] : memref<4xf32>
  return %3 : i32
}
func.func @other(%x: f32) -> i32 {
  // expected-error @below {{operand #0 has type 'f32', but the enclosing function returns 'i32'}}
  return %x : f32
}

// -----

// An op that does not fit its definition is not reported again through its neighbours.
func.func @once(%c: i1) {
  scf.if %c {
    // expected-error @below {{expected 0 results, but found 1}}
    %0 = "scf.yield"() : () -> i1
  }
  // expected-error @below {{expected 2 regions, but found 1}}
  "scf.if"(%c) ({
    scf.yield
  }) : (i1) -> ()
  return
}

// -----

func.func @misspelt(%a: i32) {
  // expected-error @below {{unregistered operation 'arith.addii'; did you mean 'arith.addi'?}}
  %1 = "arith.addii"(%a, %a) : (i32, i32) -> i32
  // expected-error @below {{custom op 'arith.mult' is unknown; did you mean 'arith.mulf'?}}
  %0 = arith.mult %a, %a : i32
  return
}

// -----

// A dialect checks the attributes that have its prefix, on any op.
// expected-error @below {{has an argument with the unknown attribute bufferization.writeable = true}}
func.func @attributes(%t: tensor<4xf32> {bufferization.writeable = true}) {
  // expected-error @below {{has attribute 'linalg.hot', which the linalg dialect does not know}}
  gpu.barrier {linalg.hot}
  gpu.barrier {app.hot}
  return
}

// -----

// A missing clause is reported where the op turns out to end.
func.func @no_outs(%m: memref<4xf32>) {
  // expected-note @below {{the op starts here}}
  linalg.copy ins(%m : memref<4xf32>)
  // expected-error @below {{the 'linalg.copy' op before this lacks its 'outputs'}}
  return
}
