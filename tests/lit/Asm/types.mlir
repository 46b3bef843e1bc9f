// RUN: opsmith-opt %s --allow-unregistered-dialect > %t
// RUN: FileCheck %s < %t
// RUN: opsmith-opt %t --allow-unregistered-dialect | diff %t -
// RUN: %if mlir-opt-22 %{ mlir-opt-22 %s --allow-unregistered-dialect | diff %t - %}

// The builtin types, and how each is printed.

// Scalars
"x.y"() {a = [i0, i1, si8, ui64, i16777215, index, none]} : () -> ()
// CHECK{LITERAL}: {a = [i0, i1, si8, ui64, i16777215, index, none]}
"x.y"() {a = [f16, bf16, tf32, f32, f64, f80, f128, f8E4M3FN, f8E8M0FNU, f6E2M3FN, f4E2M1FN]} : () -> ()
// CHECK{LITERAL}: {a = [f16, bf16, tf32, f32, f64, f80, f128, f8E4M3FN, f8E8M0FNU, f6E2M3FN, f4E2M1FN]}

// Shapes
"x.y"() {a = tensor<0x4xf32>} : () -> ()
// CHECK{LITERAL}: {a = tensor<0x4xf32>}
"x.y"() {a = tensor<4 x ? x complex<f32>>} : () -> ()
// CHECK{LITERAL}: {a = tensor<4x?xcomplex<f32>>}
"x.y"() {a = [tensor<*xf32>, tensor<f32>, tensor<2xvector<2xi8>, "sparse">]} : () -> ()
// CHECK{LITERAL}: {a = [tensor<*xf32>, tensor<f32>, tensor<2xvector<2xi8>, "sparse">]}
"x.y"() {a = [vector<f32>, vector<[4]x2x[8]xindex>]} : () -> ()
// CHECK{LITERAL}: {a = [vector<f32>, vector<[4]x2x[8]xindex>]}

// The default layout and memory space are left out
"x.y"() {a = memref<2xf32, affine_map<(i) -> (i)>, 0>} : () -> ()
// CHECK{LITERAL}: {a = memref<2xf32>}
"x.y"() {a = memref<?x2xf32, strided<[?, -1], offset: 0>, 3>} : () -> ()
// CHECK{LITERAL}: {a = memref<?x2xf32, strided<[?, -1]>, 3>}
"x.y"() {a = memref<*xmemref<2xf32>, #gpu.address_space<workgroup>>} : () -> ()
// CHECK{LITERAL}: {a = memref<*xmemref<2xf32>, #gpu.address_space<workgroup>>}

// Types that share a long prefix stay apart
"x.y"() {a = [memref<2xf32, strided<[1]>>, memref<2xf32, strided<[1]>, 1>, memref<2xf32, strided<[1]>>]} : () -> ()
// CHECK{LITERAL}: {a = [memref<2xf32, strided<[1]>>, memref<2xf32, strided<[1]>, 1>, memref<2xf32, strided<[1]>>]}

// Functions and tuples
"x.y"() {a = (i32) -> (f32)} : () -> ()
// CHECK{LITERAL}: {a = (i32) -> f32}
"x.y"() {a = () -> ((i32) -> ())} : () -> ()
// CHECK{LITERAL}: {a = () -> ((i32) -> ())}
"x.y"() {a = tuple<i32, tuple<>>} : () -> ()
// CHECK{LITERAL}: {a = tuple<i32, tuple<>>}

// Other dialects
"x.y"() {a = !transform.op<"linalg.matmul">} : () -> ()
// CHECK{LITERAL}: {a = !transform.op<"linalg.matmul">}
"x.y"() {a = !other<name<1>>} : () -> ()
// CHECK{LITERAL}: {a = !other.name<1>}
"x.y"() {a = !other.fn<a -> b, {[(">")]}>} : () -> ()
// CHECK{LITERAL}: {a = !other.fn<a -> b, {[(">")]}>}
