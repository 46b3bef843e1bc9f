// Files that MLIR accepts and Opsmith refuses, for the reasons in docs/mlir-compatibility.md.

func.func @f(%v: vector<4xf32>) {
  %0 = vector.extract %v[0] : vector<1xf32> from vector<4xf32>
  return
}
// -----
func.func @f(%v: vector<1xf32>) {
  %0 = vector.extract %v[] : f32 from vector<1xf32>
  return
}
// -----
func.func @f(%v: vector<2x1xf32>) {
  %0 = vector.extract %v[0] : f32 from vector<2x1xf32>
  return
}
// -----
func.func @f(%v: vector<[4]xf32>, %w: vector<2x4xf32>) {
  %0 = vector.insert %v, %w[0] : vector<[4]xf32> into vector<2x4xf32>
  return
}
// -----
func.func @f(%v: vector<[2]x4xf32>) {
  %0 = vector.transpose %v, [1, 0] : vector<[2]x4xf32> to vector<[4]x2xf32>
  return
}
// -----
func.func @f(%x: f32) {
  %0 = arith.addf %x, %x fastmath<fast> {fastmath = #arith.fastmath<nnan>} : f32
  return
}
// -----
func.func @f(%x: f32) {
  %0 = arith.cmpf "oeq", %x, %x : f32
  %1 = arith.cmpf true, %x, %x : f32
  %2 = arith.cmpf oeq, %x, %x {predicate = 2} : f32
  return
}
// -----
func.func @f(%x: memref<4xi32>) {
  %2 = arith.index_cast %x : memref<4xi32> to memref<4xindex, 1>
  return
}
// -----
func.func @f(%x: memref<4xi32>) {
  %2 = arith.bitcast %x : memref<4xi32> to memref<4xf32, strided<[2]>>
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.min affine_map<()[s0] -> (s0)>(%i)
  return
}
// -----
func.func @f(%i: index) {
  %0 = affine.min affine_map<(d0) -> (d0)>()[%i]
  return
}
// -----
func.func @f(%t: tensor<2xf32>) {
  %0 = tensor.collapse_shape %t [] : tensor<2xf32> into tensor<f32>
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, k)>] ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}
// -----
!any = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%h: !any {transform.consumed}, %g: !any {transform.readonly}, %p: !transform.param<i64> {transform.readonly}) {
    %0 = transform.structured.promote %h {mapping = [#gpu.memory_space<workgroup>, #gpu.memory_space<private>]} : (!any) -> !any
    transform.yield
  }
}
// -----
func.func private @a(memref<2xf32, affine_map<(i) -> (i)>, affine_map<(i) -> (i + 1)>>)
// -----
module attributes {x.a = array<i128: 1>} {}
// -----
func.func @f(%n: index) {
  %0 = "memref.alloc"() <{aling = 8, operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<f32>
  return
}
// -----
func.func @f(%c: i1) {
  "cf.cond_br"(%c, %c)[^a, ^a] <{operandSegmentSizes = array<i32: 2, 0, 0>}> : (i1, i1) -> ()
^a:
  return
}
// -----
func.func @f(%v: vector<4xf32>, %x: f32, %i: index) {
  %0 = "vector.insert"(%x, %v, %i) <{static_position = array<i64: 0>}> : (f32, vector<4xf32>, index) -> vector<4xf32>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %x: f32) {
  "linalg.fill"(%x, %m) <{operandSegmentSizes = array<i32: 1, 1>}> ({
  ^bb0(%new: f32, %old: f32):
    linalg.yield %old : f32
  }) : (f32, memref<4xf32>) -> ()
  return
}
// -----
func.func @f(%m: memref<*xf32>) {
  linalg.copy ins(%m : memref<*xf32>) outs(%m : memref<*xf32>)
  return
}
// -----
func.func @f(%u: memref<*xf32>, %m: memref<f32>) {
  linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
  ins(%u : memref<*xf32>) outs(%m : memref<f32>) {
  ^bb0(%x: memref<*xf32>, %y: f32):
    linalg.yield %y : f32
  }
  return
}
// -----
func.func @f(%v: memref<4xindex>, %m: memref<index>) {
  "linalg.dot"(%v, %v, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: index, %b: index, %c: index):
    %p = arith.muli %a, %b : index
    %s = arith.addi %c, %p : index
    linalg.yield %s : index
  }) : (memref<4xindex>, memref<4xindex>, memref<index>) -> ()
  return
}
// -----
func.func @f(%a: memref<4x4xf32>, %v: memref<4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m)>]
  ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%v : memref<4xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf16>) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf16>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %x: f16) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f16
  } : tensor<4xf32> to tensor<5xf16>
  return
}
// -----
func.func @f(%n: index) {
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%a: f32, %b: index, %c: index, %d: index, %e: index, %f: index, %g: index, %h: index, %i: index, %j: index, %k: index, %l: index):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  return
}
// -----
func.func @f(%n: index) {
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%a: index, %b: index, %c: index, %d: index, %e: index, %f: index, %g: index, %h: index, %i: index, %j: index, %k: index, %l: index):
    gpu.terminator
  }) {workgroup_attributions = "none"} : (index, index, index, index, index, index) -> ()
  return
}
// -----
func.func @f() {
  scf.forall (%i) in (4) {
    "scf.forall.in_parallel"() ({
    ^bb0(%x: f32):
    }) : () -> ()
  }
  return
}
// -----
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  "transform.apply_patterns"(%root) ({}) : (!transform.any_op) -> ()
}
// -----
func.func @f(%m: memref<8x8xf16, 3>, %i: index) {
  %0 = nvgpu.ldmatrix %m[%i] {numTiles = 1 : i32, transpose = false} : memref<8x8xf16, 3> -> vector<1x2xf16>
  return
}
// -----
func.func @f(%a: vector<4x2xf16>, %b: vector<2x2xf16>) {
  %0 = nvgpu.mma.sync(%a, %b, %b) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<4xf16>
  return
}
// -----
func.func @f(%a: vector<4x2xf16>, %b: vector<2x2xf16>) {
  %0 = nvgpu.mma.sync(%a, %b, %b) {mmaShape = [16, 8, 16, 1]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
  return
}
// -----
func.func @f(%t: !nvgpu.device.async.token) {
  nvgpu.device_async_wait %t {numGroups = -1 : i32}
  return
}
// -----
func.func private @f(tensor<4xf32, >)
// -----
module attributes {x.a = dense<[(1, 2)]> : tensor<1xi32>} {}
// -----
func.func @f(%t: tensor<?xf32>) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [-1, 2] : tensor<?xf32> into tensor<?x2xf32>
  return
}
// -----
transform.sequence failures(propagate) {
^bb0(%root: !transform.any_op):
  %0 = transform.cast %root {bufferization.manual_deallocation} : !transform.any_op to !transform.any_op
}
// -----
func.func @f(%known: tensor<4xf32>, %any: tensor<?xf32>) {
  %0 = "arith.subf"(%known, %any) : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @boolean_difference(%a: memref<2x2xi1>, %zero: i1) {
  "linalg.quantized_matmul"(%a, %a, %zero, %zero, %a) <{operandSegmentSizes = array<i32: 4, 1>}> ({
  ^bb0(%x: i1, %y: i1, %x_zero: i1, %y_zero: i1, %sum: i1):
    linalg.yield %sum : i1
  }) : (memref<2x2xi1>, memref<2x2xi1>, i1, i1, memref<2x2xi1>) -> ()
  return
}
// -----
func.func @negative_stride(%a: memref<?x?x?xf32>, %window: memref<?xf32>, %out: memref<?x?x?xf32>) {
  linalg.pooling_nwc_sum {strides = dense<-1> : tensor<1xi64>}
      ins(%a, %window : memref<?x?x?xf32>, memref<?xf32>) outs(%out : memref<?x?x?xf32>)
  return
}
// -----
func.func @memref_result(%v: memref<4xf32>, %sum: memref<f32>) {
  %0 = linalg.contract indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
      ins(%v, %v : memref<4xf32>, memref<4xf32>) outs(%sum : memref<f32>) -> memref<f32>
  return
}
