// Corners of constants, arithmetic and affine maps, valid or not.

func.func @f() {
  %0 = arith.constant "foo" : i32
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<"a"> : tensor<2x!gpu.async.token>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<1> : tensor<2xui8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<1> : vector<2xsi8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<(1, 2)> : tensor<2xcomplex<ui8>>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[1, 2]> : memref<2xi8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[1, 1]> : vector<[2]xi8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense_resource<__elided__> : tensor<2xi8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense_resource<a> : tensor<?xi8>
  return
}
// -----
func.func @f() {
  %0 = arith.constant sparse<[[0, 0]], [1.0]> : tensor<2x2xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant sparse<> : tensor<2x2xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant sparse<0, 1.0> : vector<2xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant 0 : i0
  return
}
// -----
func.func @f() {
  %0 = arith.constant {a} true
  return
}
// -----
func.func @f() {
  %0 = arith.constant 255 : i8
  %1 = arith.constant -128 : i8
  %2 = arith.constant 0xFF : i8
  %3 = arith.constant -1 : i1
  %4 = arith.constant 1 : i1
  return
}
// -----
func.func @f() {
  %0 = arith.constant 18446744073709551615 : i64
  %1 = arith.constant -9223372036854775808 : index
  return
}
// -----
func.func @f() {
  %0 = arith.constant 18446744073709551615 : index
  return
}
// -----
func.func @f() {
  %0 = arith.constant 9223372036854775808 : index
  return
}
// -----
func.func @f() {
  %0 = arith.constant -0 : i32
  return
}
// -----
func.func @f() {
  %0 = arith.constant 1.0e400 : f32
  %1 = arith.constant 1. : f80
  %2 = arith.constant 0.1 : f128
  %3 = arith.constant 0x7FF : f16
  %4 = arith.constant 0.1 : f80
  return
}
// -----
func.func @f() {
  %0 = arith.constant 0.0 : f8E8M0FNU
  %1 = arith.constant 7.0 : f4E2M1FN
  %2 = arith.constant 500.0 : f8E4M3FN
  %3 = arith.constant -0.0 : f8E5M2FNUZ
  %4 = arith.constant 0.3 : tf32
  %5 = arith.constant 0xFF : f8E8M0FNU
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[1.0, 2.5]> : tensor<2xtf32>
  %1 = arith.constant dense<[1.0, 3.0]> : tensor<2xf80>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[true, 0]> : tensor<2xi1>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[1, 2]> : tensor<2xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<> : tensor<0xf32>
  %1 = arith.constant dense<[]> : tensor<0xi32>
  %2 = arith.constant dense<[[], []]> : tensor<2x0xi32>
  %3 = arith.constant dense<1> : tensor<0xi32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<[1]> : tensor<i32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<"0x0100"> : tensor<2xi4>
  %1 = arith.constant dense<"0x01"> : tensor<2xi1>
  %2 = arith.constant dense<"0x0000803F"> : tensor<3xf32>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<"0x0101"> : tensor<2xi1>
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<1.0> : tensor<4xf32, "enc">
  return
}
// -----
func.func @f() {
  %0 = arith.constant dense<1> : tensor<2xvector<2xi32>>
  return
}
// -----
func.func @f() {
  %0 = arith.constant 1.0000001788139343 : f32
  %1 = arith.constant 1.00000005960464477539062500000001 : f32
  %2 = arith.constant 1.00048828125000000001 : f16
  return
}
// -----
func.func @f() {
  %0 = arith.constant 4.9e-324 : f64
  %1 = arith.constant 1.0e-46 : f32
  %2 = arith.constant 3.4028235e38 : f32
  return
}
// -----
func.func @f(%x: i32) {
  %0 = arith.addi %x, %x overflow<nuw, nsw> : i32
  %1 = arith.addi %x, %x overflow<none> : i32
  %2 = arith.addi %x, %x {overflowFlags = #arith.overflow<nsw>} : i32
  return
}
// -----
func.func @f(%x: f32) {
  %0 = arith.addf %x, %x fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn> : f32
  %1 = arith.addf %x, %x {fastmath = #arith.fastmath<fast>} : f32
  %2 = arith.extf %x fastmath<none> : f32 to f64
  %3 = arith.truncf %x to_nearest_even fastmath<fast> : f32 to bf16
  return
}
// -----
func.func @f(%x: f16) {
  %0 = arith.extf %x : f16 to bf16
  return
}
// -----
func.func @f(%x: tf32) {
  %0 = arith.extf %x : tf32 to f32
  %1 = arith.bitcast %x : tf32 to i19
  return
}
// -----
func.func @f(%x: tf32) {
  %1 = arith.bitcast %x : tf32 to i32
  return
}
// -----
func.func @f(%x: tensor<*xf32>, %c: tensor<*xi1>) {
  %0 = arith.select %c, %x, %x : tensor<*xi1>, tensor<*xf32>
  %1 = arith.cmpf oeq, %x, %x : tensor<*xf32>
  %2 = arith.extf %x : tensor<*xf32> to tensor<*xf64>
  return
}
// -----
func.func @f(%x: tensor<?xf32>) {
  %2 = arith.extf %x : tensor<?xf32> to tensor<4xf64>
  return
}
// -----
func.func @f(%x: tensor<4xf32>) {
  %2 = arith.extf %x : tensor<4xf32> to tensor<*xf64>
  return
}
// -----
func.func @f(%x: tensor<?xi32>) {
  %2 = arith.index_cast %x : tensor<?xi32> to tensor<4xindex>
  return
}
// -----
func.func @f(%x: tensor<?xi32>) {
  %2 = arith.bitcast %x : tensor<?xi32> to tensor<4xf32>
  return
}
// -----
func.func @f(%x: tensor<?xi32>) {
  %2 = arith.sitofp %x : tensor<?xi32> to tensor<4xf32>
  return
}
// -----
func.func @f(%x: tensor<4xi32, "a">) {
  %2 = arith.sitofp %x : tensor<4xi32, "a"> to tensor<4xf32>
  return
}
// -----
func.func @f(%x: memref<4xindex>) {
  %2 = arith.index_cast %x : memref<4xindex> to memref<4xi8>
  return
}
// -----
func.func @f(%x: tensor<?xi32>, %y: tensor<4xi32>) {
  %2 = "arith.addi"(%x, %y) : (tensor<?xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}
// -----
func.func @f(%x: tensor<?xi32>) {
  %2 = "arith.addi"(%x, %x) : (tensor<?xi32>, tensor<?xi32>) -> tensor<4xi32>
  return
}
// -----
func.func @f(%x: tensor<?xi32>) {
  %2 = "arith.cmpi"(%x, %x) {predicate = 0} : (tensor<?xi32>, tensor<?xi32>) -> tensor<4xi1>
  return
}
// -----
func.func @f(%x: tensor<4xi32, "e">, %c: tensor<4xi1, "e">) {
  %2 = arith.cmpi eq, %x, %x : tensor<4xi32, "e">
  %3 = arith.select %c, %x, %x : tensor<4xi1, "e">, tensor<4xi32, "e">
  return
}
// -----
func.func @f(%x: memref<4xi32>, %c: i1) {
  %3 = arith.select %c, %x, %x : i1, memref<4xi32>
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<()[s0] -> (s0)>(%i)
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.min affine_map<(d0) -> (d0)>(%i)[] {a}
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 0 + d0 mod -1 + 3 ceildiv 0)>(%i)
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<(d0)[s0, s1] -> ((d0 * 4 + s0 * 8) floordiv 4 - (d0 - s1) * 2 + (d0 mod 8) mod 4 + s0 * s1 + d0 - (d0 floordiv 3) * 3)>(%i)[%i, %i]
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<(mod, index, i32) -> (index + i32)>(%i, %i, %i)
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<(d0) -> (d0 * -9223372036854775807 - 1)>(%i)
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<() -> (-9223372036854775807 - 1)>()
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.apply affine_map<() -> (9223372036854775807 + 9223372036854775807)>()
  return
}
// -----
func.func @f(%i: index) {
  %c = arith.constant 0 : index
  scf.for %j = %i to %i step %c {
  }
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %c = arith.constant 3 : index
  %0 = tensor.dim %t, %c : tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<5xf32>, %b: tensor<?x?xf32>) {
  %i = arith.constant 2 : index
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%i] into %b : tensor<5xf32> -> tensor<?x?xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf32>) {
  %i = arith.constant 2 : index
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%i] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<?x?xf32>) {
  %i = arith.constant 0 : index
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [%i] into %a : tensor<?x?xf32> -> tensor<4xf32>
  return
}
// -----
%0 = arith.addi %1, %1 : i32
%1 = arith.addi %0, %0 : i32
// -----
module { %0 = arith.constant 1 : i32
  func.func @a() -> i32 {
    return %0 : i32 } }
// -----
%0 = arith.constant 1 : i32
func.func @a() -> i32 {
  %0 = arith.constant 1 : i32
  return %0 : i32 }
// -----
%arg0 = arith.constant 1 : i32
func.func @a(%arg0: i32) -> i32 {
  return %arg0 : i32 }
// -----
%0 = arith.constant 1 : i32
module {
  %0 = arith.constant 1 : i32 }
// -----
func.func @a() {
  %0 = arith.addi %1, %1 : i32
  return }
func.func @b() {
  %1 = arith.constant 1 : i32
  return }
// -----
%0 = arith.constant {sym_name = "a"} 1 : i32
func.func private @a()
// -----
func.func @a() {
  return
^a:
  %0 = arith.addi %0, %0 : i32
  cf.br ^a }
// -----
func.func @a() {
  %0:0 = arith.constant 1 : i32
  return }
// -----
func.func @a() {
  %0:1 = arith.constant 1 : i32
  %1 = arith.addi %0#0, %0 # 0 : i32
  return }
// -----
module attributes {x.a = #arith.fastmath<"fast">} {}
