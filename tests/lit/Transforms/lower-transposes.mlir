// DEFINE: %{opt} = opsmith-opt %s --check-rewrites --verify-diagnostics
// RUN: %{opt} --linalg-specialize-generic-ops | FileCheck %s --check-prefix=NAMED
// RUN: %{opt} --lower-buffer-transposes | FileCheck %s --check-prefix=VIEW
// RUN: %{opt} --expand-strided-metadata | FileCheck %s --check-prefix=STRIDES
// RUN: %{opt} --lower-packs | FileCheck %s --check-prefix=PACK

!any = memref<?x?x?xi32, strided<[?, ?, 1], offset: ?>>

// Both sides are permuted, and the named op or the view takes the two together.
// NAMED-LABEL: @permuted_copy(
// NAMED-NEXT: linalg.transpose ins(%arg0 : {{.*}}) outs(%arg1 : {{.*}}) permutation = [1, 2, 0] {kept}
// VIEW-LABEL: @permuted_copy(
// VIEW-NEXT: %[[T:.*]] = memref.transpose %arg0 (d0, d1, d2) -> (d1, d2, d0)
// VIEW-NEXT: memref.copy %[[T]], %arg1
func.func @permuted_copy(%a: !any, %b: !any) {
  linalg.generic {iterator_types = ["parallel", "parallel", "parallel"],
      indexing_maps = [affine_map<(i, j, k) -> (i, k, j)>, affine_map<(i, j, k) -> (k, j, i)>]}
      ins(%a : !any) outs(%b : !any) attrs = {kept} {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  }
  return
}

// NAMED-LABEL: @keeps_init(
// NAMED-NEXT: linalg.generic
func.func @keeps_init(%a: memref<2x3xi32>, %b: memref<3x2xi32>) {
  linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}
      ins(%a : memref<2x3xi32>) outs(%b : memref<3x2xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %out : i32
  }
  return
}

// VIEW-LABEL: @named(
// VIEW-NEXT: memref.transpose %arg0 {{.*}} to memref<4x2x3xi32, strided<[1, 12, 4]>>
// VIEW-NEXT: memref.copy
func.func @named(%a: memref<2x3x4xi32>, %b: memref<4x2x3xi32>) {
  linalg.transpose ins(%a : memref<2x3x4xi32>) outs(%b : memref<4x2x3xi32>) permutation = [2, 0, 1]
  return
}

// VIEW-LABEL: @overlapping(
// VIEW-NEXT: linalg.transpose
func.func @overlapping(%a: memref<3x3xi32>) {
  linalg.transpose ins(%a : memref<3x3xi32>) outs(%a : memref<3x3xi32>) permutation = [1, 0]
  return
}

// STRIDES-LABEL: @descriptor(
// STRIDES-NEXT: %[[BASE:.*]], %[[OFFSET:.*]], %[[N:.*]]:3, %[[S:.*]]:3 = memref.extract_strided_metadata %arg0
// STRIDES-NEXT: memref.reinterpret_cast %[[BASE]] to offset: [%[[OFFSET]]],
// STRIDES-SAME: sizes: [%[[N]]#2, %[[N]]#0, %[[N]]#1], strides: [1, %[[S]]#0, %[[S]]#1]
func.func @descriptor(%a: !any, %b: !any) {
  %t = memref.transpose %a (i, j, k) -> (k, i, j) : !any to memref<?x?x?xi32, strided<[1, ?, ?], offset: ?>>
  memref.copy %t, %b : memref<?x?x?xi32, strided<[1, ?, ?], offset: ?>> to !any
  return
}

// STRIDES-LABEL: @reshapes(
// STRIDES-NEXT: memref.extract_strided_metadata
// STRIDES-NEXT: memref.reinterpret_cast {{.*}} offset: [0], sizes: [4, 2, 3], strides: [1, 12, 4]
// STRIDES-NEXT: memref.copy
func.func @reshapes(%a: memref<4x6xi32>, %b: memref<4x2x3xi32>) {
  %flat = memref.collapse_shape %a [[0, 1]] : memref<4x6xi32> into memref<24xi32>
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xi32> into memref<2x3x4xi32>
  %t = memref.transpose %cube (i, j, k) -> (k, i, j) : memref<2x3x4xi32> to memref<4x2x3xi32, strided<[1, 12, 4]>>
  memref.copy %t, %b : memref<4x2x3xi32, strided<[1, 12, 4]>> to memref<4x2x3xi32>
  return
}

// PACK-LABEL: @packs(
// PACK: %[[PADDED:.*]] = tensor.pad %arg0 low[0, 0] high[1, 1]
// PACK: %[[SPLIT:.*]] = tensor.expand_shape %[[PADDED]] {{.*}} into tensor<2x4x3x2xi32>
// PACK: %[[PACKED:.*]] = linalg.transpose ins(%[[SPLIT]] {{.*}} outs(%arg1 {{.*}} permutation = [2, 0, 1, 3]
// PACK: linalg.transpose ins(%[[PACKED]] {{.*}} permutation = [1, 2, 0, 3]
// PACK: tensor.collapse_shape {{.*}} into tensor<8x6xi32>
// PACK: tensor.extract_slice {{.*}} to tensor<7x5xi32>
!plain = tensor<7x5xi32>
!packed = tensor<3x2x4x2xi32>
func.func @packs(%a: !plain, %b: !packed, %c: !plain, %pad: i32) -> (!packed, !plain) {
  %p = linalg.pack %a padding_value(%pad : i32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1]
      inner_tiles = [4, 2] into %b : !plain -> !packed
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [4, 2]
      into %c : !packed -> !plain
  return %p, %u : !packed, !plain
}
