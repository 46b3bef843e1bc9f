// Corners of functions, modules, types and attributes, valid or not.

func.func @f(%t: tensor<4xf32>, %u: tensor<?xf32>) {
  %0 = bufferization.materialize_in_destination %t in %u : (tensor<4xf32>, tensor<?xf32>) -> tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<*xf32>, %u: memref<*xf32>) {
  bufferization.materialize_in_destination %t in restrict writable %u : (tensor<*xf32>, memref<*xf32>) -> ()
  return
}
// -----
func.func @f(%c: i1) {
  cf.cond_br %c weights([1, -1]), ^a, ^a
^a:
  cf.br ^b()
^b:
  return
}
// -----
func.func @f(%c: i1) {
  cf.cond_br %c weights([]), ^a, ^a
^a:
  return
}
// -----
func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^a {branch_weights = array<i32: 1, 2>}
^a():
  return
}
// -----
func.func @f(%c: i1) {
  cf.assert %c, "a\n\00\"\\\E2" {a}
  return
}
// -----
func.func private @a(%x: i32)
// -----
func.func private @a(i32 {a.b}, ...)
// -----
func.func @a(i32) {
^bb0(%x: i32):
  return
}
// -----
func.func @a(i32) {
  return
}
// -----
func.func nested @a() -> (() -> ()) attributes {no_inline, a}
// -----
func.func public @"a b"() -> () { return }
// -----
func.func private @a() attributes {sym_name = "b"}
// -----
func.func private @a(i32) attributes {arg_attrs = [{a.b}]}
// -----
func.func private @a(i32 {}) -> (i32 {}) attributes {}
// -----
func.func private @a(i32 {b = 1})
// -----
func.func private @a(i32) -> (i32 {b = 1})
// -----
func.func private @a(i32) -> i32 {a.b}
// -----
func.func private a()
// -----
func.func foo @a()
// -----
func.func @a() {}
// -----
func.func @a() {
  func.func @b() { return }
  return }
// -----
func.func @a() {
  builtin.module { func.func private @a() }
  return }
// -----
func.func @a() {
  module { }
  return }
// -----
"func.func"() <{sym_name = "a", function_type = (i32) -> (), arg_attrs = [{}], sym_visibility = "private"}> ({}) : () -> ()
// -----
"func.func"() ({}) {sym_name = "a", function_type = () -> (), sym_visibility = "private"} : () -> ()
// -----
func.func @a(%x: i32 loc("a":1:2)) {
  %0 = "func.call"(%x) <{callee = @a}> : (i32) -> i32
  return loc(fused<"a">["b", unknown]) }
// -----
func.func @a() { call @a() {no_inline, arg_attrs = [{a}]} : () -> ()
  func.return {a} }
// -----
module @a attributes {sym_visibility = "private"} { module @a {} module {} }
// -----
module attributes {sym_visibility = "foo"} {}
// -----
module attributes {sym_name = "foo"} {}
// -----
module attributes {a} {}
// -----
module {
^bb0:
}
// -----
module {
^bb0(%x: i32):
}
// -----
module {
^bb0:
^bb1:
}
// -----
"builtin.module"() ({}) : () -> ()
// -----
%0 = unrealized_conversion_cast to i32
%1 = builtin.unrealized_conversion_cast %0, %0 : i32, i32 to () -> () {a}
// -----
func.func @a() {
  return
^a:
}
// -----
func.func @a() {
  cf.br ^a
  return
^a:
  return }
// -----
#a = 1
#b = [#a]
!c = tensor<2xf32, #b>
func.func private @a(!c) {-# #-}
// -----
#0 = 1
!1 = i32
#a-b$ = 2
func.func private @a(!1) attributes {a = #0, b = #a-b$}
// -----
func.func private @a(tensor<2 x ? x f32>, vector<[ 2 ] x 3 x i1>, memref<0x0xf32>, tensor<0xf32>, tensor<0x1xbf16>, memref<* x f32, 1>)
// -----
func.func private @a(memref<2xf32, affine_map<(i) -> (i)>, 0>, memref<2xf32, 0 : i32>, memref<2xf32, {a}>, memref<2xf32, strided<[0]>>)
// -----
func.func private @a(vector<2xcomplex<f32>>)
// -----
func.func private @a(tensor<2xtensor<2xf32>>)
// -----
func.func private @a(tensor<2xmemref<2xf32>>)
// -----
func.func private @a(memref<2xtuple<>>)
// -----
func.func private @a(complex<index>)
// -----
func.func private @a(memref<2xf32, 1.0>)
// -----
func.func private @a(!transform<any_op>, !transform<op<"a">>)
// -----
module attributes {x.a = [array<i8: -1, 255>, array<f16: 1.0>, array<i1>, array<ui8: 255>, array<f32: 0x7FC00000, -1.5>, array<bf16: 2.>]} {}
// -----
module attributes {x.a = array<i1: 1, 0>} {}
// -----
module attributes {x.a = array<f32: 1>} {}
// -----
module attributes {x.a = array<i32:>} {}
// -----
module attributes {x.a = [1 : index, 1 : si8, 255 : ui8, -1.0 : bf16, 1e3]} {}
// -----
module attributes {x.a = [distinct[0]<>, distinct[0]<>, distinct[1]<1>, @a::@"b c", unit, "a" : none, {"a b" = {}, true, i32 = 1}]} {}
// -----
module attributes {x.a = [affine_set<(i)[s] : (i - s >= 0, i == 2, i <= s)>, affine_set<() : ()>, affine_map<()[] -> ()>, strided<[], offset: -2>]} {}
// -----
module attributes {x.a = [loc(callsite("a" at "b":1:2)), loc("a":1:2 to 3:4), loc("a":1:2 to :4), loc("a":3), loc("n"(unknown)), loc(fused[]), loc(fused["a"])]} {}
// -----
module attributes {x.a = [sparse<[[0], [1]], 1> : tensor<4xi32>, sparse<[0, 1], [1, 2]> : tensor<4xi32>, sparse<[[0, 0]], "0x01000000"> : tensor<4x4xi32>, sparse<[[]], [1]> : tensor<i32>]} {}
// -----
module attributes {x.a = dense<[1, 2]> : tensor<?xi32>} {}
// -----
module attributes {x.a = dense<-1> : tensor<2xui8>} {}
// -----
module attributes {x.a = dense<256> : tensor<2xi8>} {}
// -----
module attributes {x.a = dense<true> : tensor<2xi8>} {}
// -----
module attributes {x.a = dense<1.0> : tensor<2xi8>} {}
// -----
module attributes {x.a = 1 : none} {}
// -----
module attributes {x.a = -0x7FC00000 : f32} {}
// -----
module attributes {x.a = "\q"} {}
