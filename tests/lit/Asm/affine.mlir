// RUN: opsmith-opt %s > %t
// RUN: FileCheck %s < %t
// RUN: %if mlir-opt-22 %{ mlir-opt-22 %s | diff %t - %}

// Maps and sets get aliases in the order of their first use, and equal ones share one.

// CHECK:      #map = affine_map<(d0, d1)[s0] -> (d0 - d1, -d0, d0 - d1 * 2, d0 - (d1 + s0), d0 - 3)>
// CHECK-NEXT: #map1 = affine_map<(d0)[s0] -> ((d0 floordiv 3) mod 2, (d0 + 1) * s0, d0 ceildiv s0)>
// CHECK-NEXT: #map2 = affine_map<(d0) -> (d0 + 5)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 - s0 >= 0, -d0 + 3 >= 0, d0 - 2 == 0)>
// CHECK-NEXT: #set1 = affine_set<(d0) : (0 == 0)>
// CHECK-NEXT: {x.a = #map, x.b = #map1, x.c = #map2, x.d = memref<2xf32, #map2>, x.e = #set, x.f = #set1}
#shifted = affine_map<(mod) -> (mod + 5)>
module attributes {
  x.a = affine_map<(i, j)[n] -> (i - j, -i, i - 2 * j, i - (j + n), i - 3)>,
  x.b = affine_map<(i)[n] -> (i floordiv 3 mod 2, n * (1 + i), i ceildiv n)>,
  x.c = affine_map<(i) -> (2 + i + 3)>,
  x.d = memref<2xf32, #shifted>,
  x.e = affine_set<(i)[n] : (i >= n, i <= 3, i == 2)>,
  x.f = affine_set<(i) : ()>
} {}
