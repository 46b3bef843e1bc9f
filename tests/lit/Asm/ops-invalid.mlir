// RUN: opsmith-opt %s --split-input-file --verify-diagnostics

// Counts that do not fit an op's definition do not stop the parse.
func.func @counts(%a: i32, %c: i1) {
  // expected-error @below {{'arith.addi' op expected 2 operands, but found 1}}
  %0 = "arith.addi"(%a) : (i32) -> i32
  // expected-error @below {{'arith.addi' op expected 1 result, but found 2}}
  %1:2 = "arith.addi"(%0, %0) : (i32, i32) -> (i32, i32)
  // expected-error @below {{'scf.if' op expected 2 regions, but found 0}}
  "scf.if"(%c) : (i1) -> ()
  // expected-error @below {{'scf.for' op expected at least 3 operands, but found 1}}
  "scf.for"(%a) ({}) : (i32) -> ()
  // expected-error @below {{operand count (1) does not match with the total size (0)}}
  %2 = "memref.alloc"(%a) <{operandSegmentSizes = array<i32: 0, 0>}> : (i32) -> memref<f32>
  // expected-error @below {{cannot have negative elements}}
  %3 = "memref.alloc"(%a) <{operandSegmentSizes = array<i32: 2, -1>}> : (i32) -> memref<f32>
  // expected-error @below {{has no property 'aligment'; did you mean 'alignment'?}}
  %4 = "memref.alloc"() <{aligment = 8}> : () -> memref<f32>
  // expected-error @below {{'cf.br' op expected 1 successor, but found 0}}
  "cf.br"() : () -> ()
}

// -----
// expected-error @below {{custom op 'arith.constnat' is unknown; did you mean 'arith.constant'?}}
%0 = arith.constnat 1 : i32

// -----
// expected-error @below {{custom op 'constant' is unknown; did you mean 'arith.constant'?}}
%0 = constant 1 : i32

// -----
// expected-error @below {{--allow-unregistered-dialect}}
"other.op"() : () -> ()

// -----
// expected-note @below {{prior use here}}
func.func @use(%a: i32) {
  // expected-error @below {{'%a' expects different type than prior uses: 'i64' vs 'i32'}}
  %0 = arith.addi %a, %a : i64
  return
}

// -----
// expected-note @below {{previously defined here}}
func.func @redefinition(%a: i1) {
  scf.if %a {
    // expected-error @below {{redefinition of SSA value '%a'}}
    %a = arith.constant true
  }
}

// -----
func.func @out_of_scope(%c: i1) -> i1 {
  scf.if %c {
    %inner = arith.constant true
  }
  // expected-error @below {{use of undeclared SSA value name '%inner'}}
  return %inner : i1
}

// -----
func.func @forward_type() {
  // expected-note @below {{previously used here with type 'i32'}}
  %0 = arith.addi %1, %1 : i32
  // expected-error @below {{definition of SSA value '%1#0' has type 'i64'}}
  %1 = arith.constant 1 : i64
}

// -----
func.func @result_number(%a: i32) -> i32 {
  // expected-error @below {{reference to invalid result number}}
  return %a#1 : i32
}

// -----
// expected-error @below {{operation defines 1 results but was provided 2 to bind}}
%a, %b = arith.constant 1 : i32

// -----
func.func @types(%a: i32) {
  // expected-error @below {{has 2 operands in a list, but 1 types}}
  return %a, %a : i32
}

// -----
func.func @blocks() {
  // expected-error @below {{reference to an undefined block '^nowhere'}}
  cf.br ^nowhere
}

// -----
func.func @blocks() {
^twice:
  return
// expected-error @below {{redefinition of block '^twice'}}
^twice:
  return
}

// -----
// What is missing is reported where it belongs, not at whatever comes next.
func.func @missing(%a: i32) {
  // expected-error @below {{expected ':'}}
  %0 = arith.addi %a, %a

  return
}

// -----
// expected-note @below {{the region starts here}}
func.func @unclosed() {
  // expected-error @below {{expected '}' before the end of the file}}
  return
