// RUN: opsmith-opt %s --allow-unregistered-dialect > %t
// RUN: FileCheck %s < %t
// RUN: opsmith-opt %t --allow-unregistered-dialect | diff %t -
// RUN: %if mlir-opt-22 %{ mlir-opt-22 %s --allow-unregistered-dialect | diff %t - %}

// The builtin attributes, and how each is printed.

// Integers
"x.y"() {a = 7} : () -> ()
// CHECK{LITERAL}: {a = 7 : i64}
"x.y"() {a = [255 : i8, 255 : ui8, 0x10 : index, -1 : i1, 3]} : () -> ()
// CHECK{LITERAL}: {a = [-1 : i8, 255 : ui8, 16 : index, true, 3]}
"x.y"() {a = 170141183460469231731687303715884105727 : i128} : () -> ()
// CHECK{LITERAL}: {a = 170141183460469231731687303715884105727 : i128}

// Floats read back to the same bits
"x.y"() {a = 1.5} : () -> ()
// CHECK{LITERAL}: {a = 1.500000e+00 : f64}
"x.y"() {a = 0.7 : f32} : () -> ()
// CHECK{LITERAL}: {a = 0.699999988 : f32}
"x.y"() {a = 123456789.0 : f32} : () -> ()
// CHECK{LITERAL}: {a = 0x4CEB79A3 : f32}
"x.y"() {a = [0x7FF0000000000000 : f64, -0.0]} : () -> ()
// CHECK{LITERAL}: {a = [0x7FF0000000000000 : f64, -0.000000e+00]}
"x.y"() {a = 100.0 : f4E2M1FN} : () -> ()
// CHECK{LITERAL}: {a = 6.000000e+00 : f4E2M1FN}

// Strings, symbols and dictionaries
"x.y"() {a = "a\n\"\\\41é"} : () -> ()
// CHECK{LITERAL}: {a = "a\0A\22\\A\C3\A9"}
"x.y"() {a = @"plain"::@"two words"} : () -> ()
// CHECK{LITERAL}: {a = @plain::@"two words"}
"x.y"() {a = {z = 1 : i8, "b c", a = unit}} : () -> ()
// CHECK{LITERAL}: {a = {a, "b c", z = 1 : i8}}

// Dense arrays
"x.y"() {a = [array<i64>, array<i1: true, false>, array<i8: 255>]} : () -> ()
// CHECK{LITERAL}: {a = [array<i64>, array<i1: true, false>, array<i8: -1>]}
"x.y"() {a = array<f32: 1.5, 0x7F800000>} : () -> ()
// CHECK{LITERAL}: {a = array<f32: 1.500000e+00, 0x7F800000>}

// Dense elements
"x.y"() {a = dense<[[1, -2], [3, 4]]> : vector<2x2xi4>} : () -> ()
// CHECK{LITERAL}: {a = dense<[[1, -2], [3, 4]]> : vector<2x2xi4>}
"x.y"() {a = dense<[7, 7]> : tensor<2xindex>} : () -> ()
// CHECK{LITERAL}: {a = dense<7> : tensor<2xindex>}
"x.y"() {a = dense<[[], []]> : tensor<2x0xi32>} : () -> ()
// CHECK{LITERAL}: {a = dense<> : tensor<2x0xi32>}
"x.y"() {a = dense<"0x0000803F00000040"> : tensor<2xf32>} : () -> ()
// CHECK{LITERAL}: {a = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}
"x.y"() {a = dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i8>>} : () -> ()
// CHECK{LITERAL}: {a = dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i8>>}
"x.y"() {a = dense<["a", "b"]> : tensor<2x!other.string>} : () -> ()
// CHECK{LITERAL}: {a = dense<["a", "b"]> : tensor<2x!other.string>}

// In hex, i1 is packed eight to a byte
"x.y"() {a = dense<"0x06"> : tensor<3xi1>} : () -> ()
// CHECK{LITERAL}: {a = dense<[false, true, true]> : tensor<3xi1>}
"x.y"() {a = dense<"0xFF"> : tensor<30xi1>} : () -> ()
// CHECK{LITERAL}: {a = dense<true> : tensor<30xi1>}
"x.y"() {a = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>} : () -> ()
// CHECK{LITERAL}: {a = dense<"0x0102030405060708090A0B0C0D"> : tensor<104xi1>}

// Sparse elements
"x.y"() {a = sparse<[[0, 1], [1, 1]], [1, 2]> : tensor<2x2xi32>} : () -> ()
// CHECK{LITERAL}: {a = sparse<[[0, 1], [1, 1]], [1, 2]> : tensor<2x2xi32>}
"x.y"() {a = sparse<> : tensor<2xf32>} : () -> ()
// CHECK{LITERAL}: {a = sparse<> : tensor<2xf32>}

// Distinct attributes are numbered anew
"x.y"() {a = [distinct[7]<>, distinct[3]<>, distinct[7]<unit>]} : () -> ()
// CHECK{LITERAL}: {a = [distinct[0]<>, distinct[1]<>, distinct[0]<>]}

// Declared attributes, in both spellings
"x.y"() {a = #arith.fastmath<ninf, nnan>} : () -> ()
// CHECK{LITERAL}: {a = #arith.fastmath<nnan,ninf>}
"x.y"() {a = #gpu<address_space<private>>} : () -> ()
// CHECK{LITERAL}: {a = #gpu.address_space<private>}
"x.y"() {a = #gpu<dim y>} : () -> ()
// CHECK{LITERAL}: {a = #gpu<dim y>}
"x.y"() {a = #other.thing<"x"> : i32} : () -> ()
// CHECK{LITERAL}: {a = #other.thing<"x"> : i32}
