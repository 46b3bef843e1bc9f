// Mistakes that must be reported on the line where MLIR reports them.

func.func @a() {
  return
  // c
  func.func @b() {}
// -----
func.func @a() {
  return
// -----
func.func @a() {
^bb0:
  return
  ;; func.func @b()
// -----
func.func @a() -> (i32
// c
{
// -----
func.func @a() {
^bb40:
^bb41:
  return
}
// -----
func.func @a() {
^bb40:
  return
^bb41:
^bb42:
  return
}
// -----
func.func @a() {
^bb42 (%x):
  return
}
// -----
func.func @a() {
^bb42 (i32):
  return
}
// -----
func.func @a() {
^bb42 (%x : i32)
  return
}
// -----
func.func @a() {
^bb42
  return
}
// -----
func.func @a() {
^bb42:
  cf.br ^bb42
}
// -----
func.func @a() {
^bb42:
  cf.br
}
// -----
func.func @a() {
  ""() : () -> ()
  return
}
// -----
func.func @a() {
  ""
  return
}
// -----
func.func @a() {
  "\00"() : () -> ()
  return
}
// -----
func.func @a() {
  "gpu.barrier"() : i32
  return
}
// -----
func.func @a() {
  "gpu.barrier"()
  return
}
// -----
func.func @a() {
  "gpu.barrier"(
  return
}
// -----
func.func @a() {
  "gpu.barrier"() : (i32) -> ()
  return
}
// -----
func.func @a() {
  "gpu.barrier"() {a = } : () -> ()
  return
}
// -----
func.func @a() {
  %x
  return
}
// -----
func.func @a() {
  %x =
}
// -----
func.func @a() {
  %x = return
}
// -----
func.func @a() {
  %x, = arith.constant 1 : i32
  return
}
// -----
func.func @a() {
  %x: = arith.constant 1 : i32
  return
}
// -----
func.func @a() {
  %x, %x = builtin.unrealized_conversion_cast to i1, i1
  return
}
// -----
func.func @a() {
  %x:2 = builtin.unrealized_conversion_cast to i1, i1
  return %x#2 : i1
}
// -----
func.func @a() -> i1 {
  cf.br ^b
^a:
  return %x#2 : i1
^b:
  %x:2 = builtin.unrealized_conversion_cast to i1, i1
  cf.br ^a
}
// -----
func.func @a() -> i1 {
  cf.br ^b
^a:
  return %x : i1
^b:
  %x = arith.constant 1 : i32
  cf.br ^a
}
// -----
func.func @a(%x: i1) {
^bb0(%y: i1):
  return
}
// -----
func.func @a(%x: i1, i32) {
  return
}
// -----
func.func @a(i1, %x: i32) {
  return
}
// -----
func.func @a(%x: i1,
%x: i32) {
  return
}
// -----
func.func @a(%x#1: i1) {
  return
}
// -----
func.func @a(i1, i32) {
^bb0(%y: i1):
  return
}
// -----
func.func @a(i1) {
^bb0(%y: i32):
  return
}
// -----
func.func @a() -> i32 {
^bb0:
  return
}
// -----
func.func @a(%x: i1) {
  cf.br ^a(%x : i1)
^a:
  return
}
// -----
func.func @a(%x: i1) {
  cf.br ^a(%x)
^a:
  return
}
// -----
func.func @a(%x: i32) {
  cf.cond_br %x, ^a, ^a
^a:
  return
}
// -----
func.func @a(%x: i1) {
  cf.cond_br %x, ^a
^a:
  return
}
// -----
func.func @a(%x: i1) {
  cf.cond_br %x ^a, ^a
^a:
  return
}
// -----
func.func @a(%x: i1) {
  cf.cond_br %x, ^a,
  return
^a:
  return
}
// -----
func.func @a(%x: i1) {
  cf.cond_br %x, ^a(%x, %x : i1), ^a
^a:
  return
}
// -----
func.func @a(%x: i1) {
  "cf.br"()[] : () -> ()
}
// -----
func.func @a(%x: i1) {
  "cf.br"()[^a, ] : () -> ()
^a:
  return
}
// -----
func.func @a(%x: i1) {
  scf.if %x {
    cf.br ^a
  }
^a:
  return
}
// -----
func.func @a(%x: i1) {
  scf.if %x {
    %y = arith.constant true
  }
  cf.assert %y, "a"
  return
}
// -----
func.func @a(%x: i1) {
  scf.if %x {
    cf.assert %y, "a"
  }
  %y = arith.constant true
  return
}
// -----
func.func @a(%x: i1) {
  cf.assert %y, "a"
  scf.if %x {
    %y = arith.constant true
  }
  return
}
// -----
func.func @a(%x: i1) {
  %y = scf.if %x -> i1 {
    scf.yield %y : i1
  } else {
    scf.yield %x : i1
  }
  return
}
// -----
func.func @a(%x: i1) {
  builtin.module {
    cf.assert %x, "a"
  }
  return
}
// -----
func.func @a(%x: i1) {
  func.func @b() {
    cf.assert %x, "a"
    return
  }
  return
}
// -----
func.func @a() {
  return
  return
}
// -----
func.func @a() {
  call @b() : () -> ()
  return
}
// -----
func.func @a() {
  call @a::@b() : () -> ()
  return
}
// -----
func.func @a() {
  call @a() : i32
  return
}
// -----
func.func @a() {
  call @a()
  return
}
// -----
func.func @a() attributes {
  return
}
// -----
func.func @a() attributes
func.func @b()
// -----
func.func @a
{
}
// -----
func.func @a() ->
}
// -----
func.func @
()
// -----
func.func @"a
()
// -----
func.func private @a(i32 {a.b = 1,
  a.b = 2})
// -----
func.func private @a(!b)
// -----
func.func private @a(!b.c)
// -----
func.func private @a(!b<"c">)
// -----
func.func private @a(!.c)
// -----
func.func private @a(!gpu.c)
// -----
func.func private @a(!gpu<"c)
// -----
func.func private @a(!transform.op<"a"
// c
)
// -----
func.func private @a(tuple<i32
// c
)
// -----
func.func private @a(tuple i32>)
// -----
func.func private @a(vector<1x
>)
// -----
func.func private @a(memref<1xf32, #a>)
// -----
func.func private @a(memref<1xf32,
affine_map<(i, j) -> (i)>>)
// -----
func.func private @a(tensor<-1xf32>)
// -----
func.func private @a(i0, si0, i16777215)
// -----
!a =
func.func private @a()
// -----
!a.b = i32
// -----
#a.b = 1
// -----
#a 1
// -----
#a = 1
#a = 2
// -----
#a = affine_map<(i) -> (i
// c
#b = 1
// -----
#a = affine_map<(i) -> (i + )>
#b = 1
// -----
#a = affine_map<(i) -> i>
#b = 1
// -----
#a = affine_map<(i) (i)>
#b = 1
// -----
#a = affine_map<(i, j) -> (i * j)>
#b = 1
// -----
#a = affine_map<(i, j) -> (+i)>
#b = 1
// -----
#a = affine_map<(i, j) -> (())>
#b = 1
// -----
#a = affine_map<(i, j) -> (99999999999999999999)>
#b = 1
// -----
#a = affine_set<(i) : (i)>
#b = 1
// -----
#a = affine_set<(i) : (i > 0)>
#b = 1
// -----
#a = affine_set<(i) -> (i)>
#b = 1
// -----
#a = affine_map<(i) : (i >= 0)>
#b = 1
// -----
#a = affine_set<(i) : (i >= 0,)>
#b = 1
// -----
#a = loc(#b)
#b = loc(unknown)
// -----
func.func @a() {
  return loc(#b)
}
#b = 1
// -----
func.func @a() {
  return loc(#b)
}
// -----
func.func @a() {
  return loc
}
// -----
func.func @a() {
  return loc("a":)
}
// -----
func.func @a() {
  return loc(fused<"a"
}
// -----
func.func @a() {
  return loc(callsite(#b at #b))
}
#b = loc(unknown)
// -----
{-#
  dialect_resources: {
    builtin: {
      a: "0x08000000"
    }
  }
  #-}
// -----
{-#
  dialect_resources: {
    foo: {
      a: "0x08000000"
    }
  }
  #-}
// -----
%0 = arith.constant dense_resource<a> : tensor<2xi32>
%1 = arith.constant dense_resource<"b c"> : tensor<1xi8>
{-# dialect_resources: { builtin: { "b c": "0x0100000001", a: "0x040000000100000002000000", unused: "0x01000000" } } #-}
// -----
}
// c
// -----
func.func private @a()
,
// c
// -----
func.func private @a()
^bb0:
// -----
module {
  func.func private @a()
  "func.func"() <{sym_name = "a", function_type = () -> (), sym_visibility = "private"}> ({}) : () -> ()
}
// -----
module {
  return
}
// -----
module {
  #a = 1
}
// -----
"builtin.module"() ({
^bb0:
  "cf.br"()[^bb0] : () -> ()
}) : () -> ()
// -----
"func.func"() ({
}) : () -> ()
// -----
"func.func"() <{sym_name = "a"}> ({
}) : () -> ()
// -----
"func.func"() <"a"> ({
}) : () -> ()
// -----
"gpu.barrier"() (
) : () -> ()
// -----
"gpu.barrier"() ({}
: () -> ()
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
  ^bb0:
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
    scf.yield
  ^bb1:
    scf.yield
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i {
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i
  gpu.barrier
  return
}
// -----
func.func @f(%i: index) {
  scf.for %i = %i to %i step %i {
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %j to %i step %i {
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i
  iter_args(%a = %i, %b = %i) -> (index) {
    scf.yield %a : index
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i
  iter_args(%a = %i)
  {
    scf.yield %a : index
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i
  iter_args(%a = %i) -> (f32) {
    scf.yield %a : f32
  }
  return
}
// -----
func.func @f(%i: index) {
  %0 = scf.for %j = %i to %i step %i {
  }
  return
}
// -----
func.func @f(%i: index) {
  scf.for %j = %i to %i step %i {
    func.return
  }
  return
}
// -----
func.func @f(%i: index) {
  "scf.for"(%i, %i, %i) ({
    scf.yield
  }) : (index, index, index) -> ()
  return
}
// -----
func.func @f(%i: index) {
  scf.yield
  return
}
// -----
func.func @f(%c: i1) {
  %0 = scf.if %c -> (i1) {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @f(%c: i1) {
  %0:2 = scf.if %c -> (i1, i1) {
    scf.yield %c : i1
  } else {
    scf.yield %c, %c : i1, i1
  }
  return
}
// -----
func.func @f(%c: i1) {
  %0 = scf.if %c -> (i32) {
    scf.yield %c : i1
  } else {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.if %c {
  ^bb0(%x: i1):
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : i1 {
    scf.condition(%c)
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
  ^bb0(%x: i32):
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c) %c : i1
  } do {
  ^bb0(%x: i1):
    scf.yield
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
  }
  return
}
// -----
func.func @f(%c: i1) {
  scf.while : () -> () {
    gpu.barrier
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
    func.return
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4)
  shared_outs(%o = %t) -> (tensor<?xf32>) {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0:2 = scf.forall (%i) in (4)
  shared_outs(%o = %t) -> (tensor<4xf32>) {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) -> (tensor<4xf32>) {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i, %j) in (4) {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    scf.yield
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel {
    }
  } {mapping = [1]}
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall (%i) in (4) {
  } {mapping = [#gpu.thread<x>, #gpu.mask<1>, #gpu.mask<1>]}
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  scf.forall.in_parallel {
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } ins(%a : memref<4xf32>)
  return
}
// -----
func.func @a(%a: memref<f32>) {
  linalg.generic {
    indexing_maps = [affine_map<() -> ()>],
    iterator_types = []
  } ins(%a : memref<f32>)
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>]
  } outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic
  outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  ^bb1:
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } ->
  f32
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: i1):
    linalg.yield %x : i1
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0:
  }
  return
}
// -----
func.func @f(%a: f32) {
  linalg.generic {
    indexing_maps = [affine_map<() -> ()>],
    iterator_types = []}
  outs(%a : f32) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: f32) {
  linalg.fill ins(%a : f32)
  outs(%a : f32)
  return
}
// -----
func.func @f(%a: memref<4xf32>, %f: f32) {
  %0 = linalg.fill ins(%f : f32)
  outs(%a : memref<4xf32>) -> memref<4xf32>
  return
}
// -----
func.func @f(%a: memref<4x4xcomplex<f32>>, %b: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x4xcomplex<f32>>, memref<4x4xf32>)
  outs(%b : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xvector<2xf32>>) {
  linalg.matmul ins(%a, %a : memref<4x4xvector<2xf32>>, memref<4x4xvector<2xf32>>) outs(%a : memref<4x4xvector<2xf32>>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul {cast = 1} ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>)
  outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>)
  outs(%a : memref<4x4xf32>)
  indexing_maps = []
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps
  ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>)
  outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps =
  ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>)
  outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4x4xf32>) {
  linalg.batch_matmul indexing_maps = [
  ,
  affine_map<(b, m, n, k) -> (b, m, n)>]
  ins(%a, %a : memref<4x4x4xf32>, memref<4x4x4xf32>) outs(%a : memref<4x4x4xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map
  ins(%a : tensor<4xf32>)
  outs(%a : tensor<4xf32>)
  (%x: f32, %y: f32) {
    linalg.yield %x, %x : f32, f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map
  ins(%a : tensor<4xf32>)
  outs(%a : tensor<4xf32>)
  (%x: f64, %y: f32) {
    linalg.yield %y : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map
  ins(%a : tensor<4xf32>)
  outs(%a : tensor<4xf32>)
  (%x: f32, %y: f64) {
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map { arith.addf } ins() outs()
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0 = linalg.reduce ins(%a : tensor<4xf32>)
  outs(%b : tensor<f32>)
  dimensions = [0]
  (%x: f32, %y: f64) {
    linalg.yield %y : f64
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0 = linalg.reduce ins(%a : tensor<4xf32>)
  outs(%b : tensor<f32>)
  dimensions = [0]
  (%x: f32) {
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xf16>) {
  %0 = linalg.transpose ins(%a : tensor<4xf32>)
  outs(%b : tensor<4xf16>)
  permutation = [0]
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: memref<4xf32>) {
  linalg.transpose ins(%a : tensor<4xf32>)
  outs(%b : memref<4xf32>)
  permutation = [0]
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  %0 = memref.transpose %a (i) -> (i)
  : memref<4xf32> to tensor<4xf32>
  return
}
// -----
func.func @f(%a: memref<4xf32>, %i: index) {
  %0 = memref.alloc(%i,
  ) : memref<?xf32>
  return
}
// -----
func.func @f(%a: memref<4xf32>, %i: i32) {
  %0 = memref.load %a[
  %i] : memref<4xf32>
  return
}
// -----
func.func @f(%a: memref<4xf32>, %i: index) {
  memref.store %i,
  %a[%i] : memref<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: f32) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
  } : tensor<4xf32> to tensor<5xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: f32) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    linalg.yield %f : f32
  } : tensor<4xf32> to tensor<5xf32>
  return
}
// -----
func.func @f(%i: index) {
  gpu.launch blocks(%g, %h, %j) in (%k = %i, %l = %i, %m = %i)
  threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) {
    func.return
  }
  return
}
// -----
func.func @f(%i: index) {
  gpu.launch blocks(%g, %h) in (%k = %i, %l = %i)
  threads(%o, %p, %q) in (%r = %i, %s = %i, %u = %i) {
    gpu.terminator
  }
  return
}
// -----
func.func @f(%i: index) {
  "gpu.launch"(%i, %i, %i, %i, %i) ({
    gpu.terminator
  }) : (index, index, index, index, index) -> ()
  return
}
// -----
func.func @f(%v: vector<4xf32>) {
  %0 = vector.fma %v, %v
  : vector<4xf32>
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant
  return
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant 1 : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant 300 : i8
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant dense<[1, 2]> : tensor<3xi8>
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant dense<[1, 2]> : i8
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant dense<[1, 2]>
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant dense<[1, [2]]> : tensor<2xi8>
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant dense<1> : tensor<?xi8>
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant [1]
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant "a"
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.constant unit
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.select %f, %f, %f : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.select %f, %f : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.addf %f : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.addf(%f, %f) : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.addf{%f, %f} : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.addf %f, %f
  gpu.barrier
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.addf %f, %f fastmath<foo> : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.cmpf 1, %f, %f : f32
  return
}
// -----
func.func @f(%f: f32) {
  %0 = arith.truncf %f foo : f32 to f16
  return
}
