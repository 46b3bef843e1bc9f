// RUN: opsmith-opt %s --transform-interpreter --split-input-file --verify-diagnostics

func.func @f() {
  // expected-note @below {{the payload op}}
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.block<x>, #gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{cannot map two dimensions of a loop to 'x'}}
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  // expected-note @below {{the payload op}}
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.block<x>, #gpu.block<linear_dim_0>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{cannot mix linear dimensions}}
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  // expected-note @below {{the payload op}}
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{a grid's size along y must be from 1 to 65535, but is 70000}}
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch grid_dims = [1, 70000, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-note @below {{the payload op}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
  } {mapping = [#gpu.block<x>]}
  return %r : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    // expected-error @below {{cannot map a loop on tensors}}
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  // expected-note @below {{the payload op}}
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a block has at most 1024 threads, but this one has 2048}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [64, 32, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    scf.forall (%j) in (8) {
      // expected-note @below {{the payload op}}
      gpu.barrier
    } {mapping = [#gpu.thread<x>]}
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a barrier that only some threads would reach}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [32, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    // expected-note @below {{the payload op}}
    scf.forall (%j) in (8) {
    } {mapping = [#gpu.memory_space<private>]}
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{every dimension must go to threads, or to warps}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [32, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%n: index) {
  scf.forall (%i) in (4) {
    // expected-note @below {{the payload op}}
    %m = memref.alloc(%n) : memref<?xf32>
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{its size has no bound}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [32, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @f(%c: i1, %a: memref<4xf32>) {
  scf.forall (%i) in (4) {
    %m = memref.alloc() : memref<4xf32>
    // expected-note @below {{the payload op}}
    %either = arith.select %c, %m, %a : memref<4xf32>
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{this op passes it on}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [32, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @g()
func.func @f() {
  scf.forall (%i) in (4) {
    // expected-note @below {{the payload op}}
    func.call @g() : () -> ()
  } {mapping = [#gpu.block<x>]}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %launch = transform.gpu.map_forall_to_blocks %root generate_gpu_launch : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{an op that does not declare its effects}}
    %mapped = transform.gpu.map_nested_forall_to_threads %launch block_dims = [32, 1, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
