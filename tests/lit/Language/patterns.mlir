// RUN: lang-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @conditions
// CHECK-NEXT: return %arg0, %arg0
func.func @conditions(%x: i8) -> (i8, i8) {
  %a = lang.scale %x by 1 : i8
  %b = lang.scale %x : i8
  return %a, %b : i8, i8
}

// CHECK-LABEL: @computed
// CHECK-NEXT: lang.scale %arg0 by 6 "outer" : i8
// CHECK-NEXT: lang.scale %arg0 by 8 : i8
// CHECK-NEXT: %[[C:.*]] = lang.scale %arg0 by 50 : i8
// CHECK-NEXT: lang.scale %[[C]] by 3 : i8
func.func @computed(%x: i8) -> (i8, i8, i8) {
  %a = lang.scale %x by 2 "inner" : i8
  %b = lang.scale %a by 3 "outer" : i8
  %absent = lang.scale %a by 4 : i8
  %c = lang.scale %x by 50 : i8
  %refused = lang.scale %c by 3 : i8
  return %b, %absent, %refused : i8, i8, i8
}

// CHECK-LABEL: @constraints
// CHECK-NEXT: %[[A:.*]] = lang.scale %arg0 by 6 : i32
// CHECK-NEXT: lang.hooked %[[A]] [*]
// CHECK-NEXT: lang.scale %arg1 by 7 : i8
func.func @constraints(%x: i32, %y: i8) -> (i32, i8) {
  %a = lang.scale %x by 7 : i32
  %b = lang.scale %y by 7 : i8
  return %a, %b : i32, i8
}

// CHECK-LABEL: @lists
// CHECK-NEXT: lang.scale %arg0 by 3 : i8
// CHECK-NEXT: lang.sum %arg0, %arg1 : i8
// CHECK-NEXT: lang.sum : i8
func.func @lists(%x: i8, %y: i8) -> (i8, i8, i8) {
  %a = lang.sum %x, %x, %x : i8
  %b = lang.sum %x, %y : i8
  %c = lang.sum : i8
  return %a, %b, %c : i8, i8, i8
}

// CHECK-LABEL: @hooks
// CHECK-NEXT: %[[H:.*]] = lang.hooked %arg0 [*]
// CHECK-NEXT: return %arg0, %[[H]]
func.func @hooks(%x: i32) -> (i32, i32) {
  %a = lang.hooked %x []
  %b = lang.hooked %x [***]
  return %a, %b : i32, i32
}
