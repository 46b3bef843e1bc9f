// RUN: opsmith-opt %s --split-input-file --verify-diagnostics --mlir-print-debuginfo | FileCheck %s
// RUN: opsmith-opt %s --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not='loc('

// CHECK-DAG: #[[NAME:loc[0-9]*]] = loc("x")
// CHECK-DAG: #[[FILE:loc[0-9]*]] = loc("model.py":3:4 to 5:6)
// CHECK-DAG: #[[CALL:loc[0-9]*]] = loc(callsite(#[[NAME]] at #[[FILE]]))
// CHECK-DAG: #[[FUSED:loc[0-9]*]] = loc(fused<"why">[#[[CALL]], #[[NAME]]])
// CHECK: func.func @kept(%arg0: i32 loc(#[[NAME]]))
// CHECK-NEXT: arith.addi {{.*}} loc(#[[FUSED]])
// CHECK-NEXT: return loc("{{.*}}locations.mlir":[[# @LINE + 5]]:3)
// PLAIN: func.func @kept(%arg0: i32)
#file = loc("model.py":3:4 to 5:6)
func.func @kept(%a: i32 loc(#name)) {
  %0 = arith.addi %a, %a : i32 loc(#later)
  return
}
#name = loc("x")
#later = loc(fused<"why">[callsite(#name at #file), "x"])

// -----
func.func @errors_stay_in_this_file(%a: f32) {
  // expected-error @below {{'arith.addi' op}}
  %0 = arith.addi %a, %a : f32 loc("elsewhere.py":1:1)
  return
}

// -----
// expected-error @below {{location alias '#never' was never defined}}
module {} loc(#never)

// -----
// expected-error @below {{expected location, but found 1 : i64}}
module {} loc(#number)
#number = 1
