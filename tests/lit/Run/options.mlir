// RUN: rm -rf %t && opsmith-run %s --check --output-dir %t/new --report %t/report.json | FileCheck %s
// RUN: ls %t/new | FileCheck %s --check-prefix=FILES
// RUN: FileCheck %s --check-prefix=REPORT <%t/report.json
// CHECK: result0: 13xf32 =
// CHECK: arg1: 13xf32 =
// CHECK: check passed
// FILES-NOT: arg0
// FILES: arg1.npy
// FILES-NEXT: result0.npy
// REPORT: "backend": "interpreter"

// The data depends on the seed, and on nothing else.
// RUN: opsmith-run %s --output-dir %t/same && cmp %t/new/result0.npy %t/same/result0.npy
// RUN: opsmith-run %s --output-dir %t/other --seed 1 && not cmp %t/new/result0.npy %t/other/result0.npy

// A failed run changes no file.
// RUN: not opsmith-run %s --output-dir %t/new --seed 1 --max-steps 5
// RUN: cmp %t/new/result0.npy %t/same/result0.npy

// RUN: not opsmith-run %s --entry mian 2>%t/errors
// RUN: not opsmith-run %s --input %t/new/arg1.npy 2>>%t/errors
// RUN: not opsmith-run %s --input %t/none.npy --input %t/none.npy 2>>%t/errors
// RUN: FileCheck %s --check-prefix=ERROR <%t/errors
// ERROR: error: there is no function 'mian'; did you mean 'main'?
// ERROR: error: the function has 2 arguments, but --input gives 1
// ERROR: error: argument 0 is 'tensor<?xf32>', but '{{.*}}none.npy' cannot be read
func.func @main(%a: tensor<?xf32>, %b: memref<?xf32>) -> tensor<?xf32> {
  %r = arith.mulf %a, %a : tensor<?xf32>
  return %r : tensor<?xf32>
}
