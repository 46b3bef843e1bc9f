// Corners of loops and launches, valid or not.

func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
    %0 = affine.apply affine_map<()[s0] -> (s0)>()[%j]
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i : index {
    scf.yield
  } {a}
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i iter_args(%a = %i) -> index {
    scf.yield %a : index
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i iter_args() -> () {
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j : index = %i to %i step %i {
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
    scf.yield {a}
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
    scf.yield %i : index
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i iter_args(%a = %i) -> index {
  }
  return
}
// -----
func.func @f(%i: index) {
  %0:2 = scf.for %j = %i to %i step %i iter_args(%a = %i, %b = %i) -> (index, index) {
    scf.yield %a : index
  }
  return
}
// -----
func.func @f(%i: index, %f: f32) {
  %0 = scf.for %j = %i to %i step %i iter_args(%a = %i) -> (index) {
    scf.yield %f : f32
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.if %c {
  } else {
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.if %c -> () {
  } else {
    scf.yield
  } {a}
  return
}
// -----
func.func @f(%c: i1) {
  %0 = scf.if %c -> i1 {
    scf.yield %c : i1
  } else {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.if %c {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @f(%c: i1) {
  %0 = scf.while (%a = %c) : (i1) -> (i1) {
    scf.condition(%a)
  } do {
  ^bb0(%b: i1):
    scf.yield %b : i1
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while () : () -> () {
    scf.condition(%c) {a}
  } do {
    scf.yield
  } attributes {a}
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.condition(%c)
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @f() {
  scf.forall () in () {
  }
  return
}
// -----
func.func @f() {
  scf.forall (%i) in (-1) {
    scf.forall.in_parallel {}
  } {mapping = []}
  return
}
// -----
func.func @f() {
  scf.forall (%i) = (0) to (4) step (0) {
  }
  return
}
// -----
func.func @f() {
  scf.forall (%i) = (0) to (4) step (1) {
  }
  return
}
// -----
func.func @f() {
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<0xffff0000>]}
  return
}
// -----
func.func @f() {
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<x>, #gpu.mask<3>]}
  return
}
// -----
func.func @f() {
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.thread<x>, #gpu.block<x>]}
  return
}
// -----
func.func @f() {
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.thread<x>, #gpu.thread<x>]}
  return
}
// -----
func.func @f() {
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.thread<x>, #gpu.thread<linear_dim_0>]}
  return
}
// -----
func.func @f() {
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<linear_dim_0>, #gpu.mask<0xffffffffffffffff>]}
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      %1 = arith.constant 1 : i32
    }
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {
    tensor.parallel_insert_slice %t into %o[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0:2 = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4xf32>, tensor<4xf32>) {
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = gpu.thread_id x upper_bound 32
  %1 = gpu.block_dim y {upper_bound = 4 : index}
  %2 = "gpu.grid_dim"() {dimension = #gpu<dim z>} : () -> index
  return
}
// -----
func.func @f(%i: index) {
  %0 = gpu.thread_id x upper_bound 32 : index
  return
}
// -----
func.func @f(%i: index, %n: i32) {
  %t = gpu.launch async clusters(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) blocks(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) dynamic_shared_memory_size %n module(@a) function(@b) workgroup(%w : memref<2xf32, 3>) private() {
    %x = arith.addi %a, %d : index
    %y = arith.addi %g, %k : index
    %z = arith.addi %o, %r : index
    gpu.terminator
  } {a}
  return
}
// -----
func.func @f(%i: index, %t: !gpu.async.token) {
  %t2 = gpu.launch async [%t, %t] blocks(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) {
    cf.br ^a
  ^a:
    gpu.terminator
  } {module = @a}
  return
}
// -----
func.func @f(%i: index, %t: !gpu.async.token) {
  gpu.launch [] blocks(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) {
    func.return
  }
  return
}
// -----
func.func @f(%i: index) {
  gpu.launch blocks(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) workgroup(%w : memref<2xf32, #gpu.address_space<private>>) {
    gpu.terminator
  }
  return
}
// -----
func.func @a(%c: i1) {
  return
^a:
  scf.if %c {
    %0 = arith.addi %0, %0 : i32
  }
  return }
// -----
func.func private @a(memref<2x!gpu.async.token>)
// -----
func.func private @a(memref<2xf32, "a" : i32>, memref<2xf32, #gpu.thread<x>>, memref<2xf32, #gpu<address_space<global>>>)
// -----
module attributes {x.a = #gpu.thread<"x">} {}
