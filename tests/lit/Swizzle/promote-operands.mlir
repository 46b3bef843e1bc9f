// DEFINE: %{promote} = opsmith-opt %s --split-input-file --verify-diagnostics --check-rewrites --iree-codegen-gpu-promote-matmul-operands
// RUN: %{promote} --canonicalize | FileCheck %s
// RUN: %{promote} --bufferize | FileCheck %s --check-prefix=BUFFERS
// RUN: %{promote} --canonicalize --cse --bufferize --iree-codegen-resolve-swizzle-hints | not grep swizzle_hint

// Each requested operand gets a copy with its own config.
// CHECK-LABEL: @plain(
// CHECK: %[[M:.*]] = linalg.copy {lowering_config = #iree_gpu.use_global_load_dma} ins(%arg0
// CHECK: %[[V:.*]] = linalg.copy {lowering_config = #iree_gpu.derived_thread_config} ins(%arg1
// CHECK: linalg.matvec {{.*}} ins(%[[M]], %[[V]] :
#config = #iree_gpu.lowering_config<{promote_operands = [0, 1],
    promotion_types = [#iree_gpu.use_global_load_dma, #iree_gpu.derived_thread_config]}>
func.func @plain(%m: tensor<5x?xi32>, %v: tensor<?xi32>, %y: tensor<5xi32>) -> tensor<5xi32> {
  %r = linalg.matvec {lowering_config = #config} ins(%m, %v : tensor<5x?xi32>, tensor<?xi32>)
      outs(%y : tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}

// -----

#swizzled = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config,
                                      swizzle = #iree_codegen.xor_shuffle<8, 2>>
#first = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = [#swizzled]}>
!a = tensor<3x4x8xi32>
!b = tensor<3x8x2xi32>
!c = tensor<3x4x2xi32>

// A transpose is copied like any other tensor, and the copy then does its work.
// CHECK-LABEL: @named_transpose(
// CHECK: %[[T:.*]] = linalg.transpose
// CHECK: %[[FLAT:.*]] = tensor.empty() : tensor<96xi32>
// CHECK: %[[HINT:.*]] = iree_codegen.swizzle_hint %[[FLAT]][#iree_codegen.xor_shuffle<8, 2>]
// CHECK: %[[TILE:.*]] = tensor.expand_shape %[[HINT]]
// CHECK: %[[COPY:.*]] = linalg.copy {{.*}} ins(%[[T]] : {{.*}}) outs(%[[TILE]] :
// CHECK: linalg.batch_matmul {{.*}} ins(%[[COPY]], %arg1
// BUFFERS-LABEL: @named_transpose(
// BUFFERS-NOT: memref.alloc
// BUFFERS: %[[ONLY:.*]] = memref.alloc() : memref<96xi32>
// BUFFERS-NEXT: iree_codegen.swizzle_hint %[[ONLY]]
// BUFFERS-NOT: memref.alloc
func.func @named_transpose(%x: tensor<8x3x4xi32>, %b: !b, %c: !c) -> !c {
  %e = tensor.empty() : !a
  %a = linalg.transpose ins(%x : tensor<8x3x4xi32>) outs(%e : !a) permutation = [1, 2, 0]
  %r = linalg.batch_matmul {lowering_config = #first} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}

// CHECK-LABEL: @generic_transpose(
// CHECK: %[[T:.*]] = linalg.generic
// CHECK: iree_codegen.swizzle_hint
// CHECK: linalg.copy {{.*}} ins(%[[T]] :
// BUFFERS-LABEL: @generic_transpose(
// BUFFERS-NOT: memref.alloc
// BUFFERS: %[[ONLY:.*]] = memref.alloc() : memref<96xi32>
// BUFFERS-NEXT: iree_codegen.swizzle_hint %[[ONLY]]
// BUFFERS-NOT: memref.alloc
func.func @generic_transpose(%x: tensor<8x3x4xi32>, %b: !b, %c: !c) -> !c {
  %e = tensor.empty() : !a
  %a = linalg.generic {iterator_types = ["parallel", "parallel", "parallel"],
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j, k, i)>]}
      ins(%x : tensor<8x3x4xi32>) outs(%e : !a) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> !a
  %r = linalg.batch_matmul {lowering_config = #first} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}

// CHECK-LABEL: @computed(
// CHECK-NOT: swizzle_hint
// CHECK: %[[A:.*]] = linalg.map {{.*}}lowering_config = #iree_gpu.derived_thread_config
// CHECK-NEXT: linalg.batch_matmul {{.*}} ins(%[[A]],
// BUFFERS-LABEL: @computed(
func.func @computed(%x: !a, %b: !b, %c: !c) -> !c {
  %e = tensor.empty() : !a
  // expected-note @below {{because of this op}}
  %a = linalg.map { math.absi } ins(%x : !a) outs(%e : !a)
  // expected-remark @below {{this swizzle is not applied: operand 0 is computed in place}}
  %r = linalg.batch_matmul {lowering_config = #first} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}

// CHECK-LABEL: @filled(
// CHECK: %[[A:.*]] = linalg.fill ins(
// CHECK-NEXT: linalg.batch_matmul {{.*}} ins(%[[A]],
func.func @filled(%x: i32, %b: !b, %c: !c) -> !c {
  %e = tensor.empty() : !a
  // expected-note @below {{because of this op}}
  %a = linalg.fill ins(%x : i32) outs(%e : !a) -> !a
  // expected-remark @below {{this swizzle is not applied: operand 0 is a fill}}
  %r = linalg.batch_matmul {lowering_config = #first} ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}

// The buffer is whole rows, and has room for the largest tile.
// CHECK-LABEL: @ragged(
// CHECK: iree_codegen.swizzle_hint {{.*}} : tensor<24xi32>
// CHECK: tensor.expand_shape {{.*}} : tensor<21xi32> into tensor<3x7xi32>
func.func @ragged(%m: tensor<3x9xi32>, %n: index, %v: tensor<9xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %k = affine.min affine_map<(n) -> (n, 7)>(%n)
  %a = tensor.extract_slice %m[0, 1] [3, %k] [1, 1] : tensor<3x9xi32> to tensor<3x?xi32>
  %x = tensor.extract_slice %v[0] [%k] [1] : tensor<9xi32> to tensor<?xi32>
  %r = linalg.matvec {lowering_config = #first} ins(%a, %x : tensor<3x?xi32>, tensor<?xi32>)
      outs(%y : tensor<3xi32>) -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// CHECK-LABEL: @unbounded(
// CHECK-NOT: swizzle_hint
// CHECK: linalg.copy {lowering_config = #iree_gpu.derived_thread_config}
func.func @unbounded(%x: tensor<?xi32>, %y: tensor<i32>) -> tensor<i32> {
  // expected-remark @below {{this swizzle is not applied: operand 0 has a size with no bound}}
  %r = linalg.dot {lowering_config = #first} ins(%x, %x : tensor<?xi32>, tensor<?xi32>)
      outs(%y : tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

// CHECK-LABEL: @result(
// CHECK: %[[R:.*]] = linalg.batch_matmul
// CHECK: %[[COPY:.*]] = linalg.copy {{.*}} ins(%[[R]] :
// CHECK: return %[[COPY]]
func.func @result(%a: !a, %b: !b, %c: !c) -> !c {
  %r = linalg.batch_matmul {lowering_config = #iree_gpu.lowering_config<{promote_operands = [2]}>}
      ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}
