// Corners of structured ops, valid or not.

func.func @f(%f: f32, %t: tensor<4xf16>) {
  %0 = linalg.fill ins(%f : f32) outs(%t : tensor<4xf16>) -> tensor<4xf16>
  return
}
// -----
func.func @f(%f: vector<2xf32>, %t: tensor<4xvector<2xf32>>) {
  %0 = linalg.fill ins(%f : vector<2xf32>) outs(%t : tensor<4xvector<2xf32>>) -> tensor<4xvector<2xf32>>
  return
}
// -----
func.func @f(%f: complex<f32>, %t: tensor<complex<f32>>) {
  %0 = linalg.fill {a} ins(%f : complex<f32>) outs(%t : tensor<complex<f32>>) {b} -> (tensor<complex<f32>>)
  return
}
// -----
func.func @f(%f: tensor<f32>, %t: tensor<4xf32>) {
  %0 = linalg.fill ins(%f : tensor<f32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%f: f32, %t: tensor<4xf32>) {
  %0 = linalg.copy ins(%f : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%f: f32, %t: vector<4xf32>) {
  linalg.fill ins(%f : f32) outs(%t : vector<4xf32>)
  return
}
// -----
func.func @f(%f: tensor<4xf16>, %t: tensor<4xbf16>) {
  %0 = linalg.copy ins(%f : tensor<4xf16>) outs(%t : tensor<4xbf16>) -> tensor<4xbf16>
  return
}
// -----
func.func @f(%f: tensor<4xindex>, %t: tensor<4xi32>) {
  %0 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%f : tensor<4xindex>) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  return
}
// -----
func.func @f(%f: tensor<4xi32>, %t: tensor<4xindex>) {
  %0 = linalg.copy ins(%f : tensor<4xi32>) outs(%t : tensor<4xindex>) -> tensor<4xindex>
  return
}
// -----
func.func @f(%f: tensor<4xui8>, %t: tensor<4xui8>) {
  %0 = linalg.copy ins(%f : tensor<4xui8>) outs(%t : tensor<4xui8>) -> tensor<4xui8>
  return
}
// -----
func.func @f(%f: tensor<4xui8>, %t: tensor<4xi8>) {
  %0 = linalg.copy ins(%f : tensor<4xui8>) outs(%t : tensor<4xi8>) -> tensor<4xi8>
  return
}
// -----
func.func @f(%f: tensor<4xf32>, %t: tensor<4xindex>) {
  %0 = linalg.copy ins(%f : tensor<4xf32>) outs(%t : tensor<4xindex>) -> tensor<4xindex>
  return
}
// -----
func.func @f(%f: tensor<4xf32>, %t: memref<4xf32>) {
  linalg.copy ins(%f : tensor<4xf32>) outs(%t : memref<4xf32>)
  return
}
// -----
func.func @f(%f: memref<4xf32>, %t: tensor<4xf32>) {
  %0 = linalg.copy ins(%f : memref<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: memref<4x4xindex>) {
  linalg.matmul ins(%a, %a : memref<4x4xindex>, memref<4x4xindex>) outs(%a : memref<4x4xindex>)
  return
}
// -----
func.func @f(%a: memref<4x4xi1>) {
  linalg.matmul {cast = #linalg.type_fn<cast_signed>} ins(%a, %a : memref<4x4xi1>, memref<4x4xi1>) outs(%a : memref<4x4xi1>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n, m)>] {a} ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, k)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
  ,
  affine_map<(m, n, k) -> (m, n)>] ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>) indexing_maps = []
  return
}
// -----
func.func @f(%a: memref<4x4xf32>) {
  linalg.matmul {linalg.memoized_indexing_maps = [affine_map<(m, n, k) -> (m, k)>]} ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>) -> ()
  return
}
// -----
func.func @f(%a: memref<4x4x4xf32>) {
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (m, b, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, m, n)>] ins(%a, %a : memref<4x4x4xf32>, memref<4x4x4xf32>) outs(%a : memref<4x4x4xf32>)
  return
}
// -----
func.func @f(%a: memref<4x4x4xf32>) {
  linalg.batch_matmul indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, k, n)>, affine_map<(b, m, n, k) -> (b, n, m)>] ins(%a, %a : memref<4x4x4xf32>, memref<4x4x4xf32>) outs(%a : memref<4x4x4xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map outs(%a : tensor<4xf32>) () {
    %c = arith.constant 1.0 : f32
    linalg.yield %c : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) (%x: f32) {
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map { arith.addf } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) {a}
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xi1>) {
  %0 = linalg.map { arith.cmpf {predicate = 1} } ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%b : tensor<4xi1>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map { arith.constant {value = 1.0 : f32} } outs(%a : tensor<4xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xindex>) {
  %0 = linalg.map { linalg.index {dim = 0} } outs(%a : tensor<4xindex>)
  return
}
// -----
func.func private @g(f32) -> f32
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map { func.call {callee = @g} } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  return }
// -----
func.func private @g(f32) -> f32
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) (%x: f32, %y: f32) {
    %r = func.call @g(%x) : (f32) -> f32
    linalg.yield %r : f32 }
  return }
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<4xi32>) {
  %0 = linalg.map { builtin.unrealized_conversion_cast } ins(%a : tensor<4xf32>) outs(%b : tensor<4xi32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<?xf32>) {
  %0 = linalg.map { math.exp } ins(%a : tensor<4xf32>) outs(%b : tensor<?xf32>)
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map {a} ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) (%x: f32, %y: f32) {
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.map ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) () {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0 = linalg.reduce { arith.subf } ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) dimensions = [0] {a}
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0 = linalg.reduce ins(%a : tensor<4xf32>) outs(%b : tensor<f32>) dimensions = [0] (%x: f32, %y: f32) {
    %r = arith.subf %x, %y : f32
    linalg.yield %r : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.reduce { arith.addf } ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) dimensions = []
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0 = linalg.reduce ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%b : tensor<f32>) dimensions = [0] (%x: f32, %z: f32, %y: f32) {
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<f32>) {
  %0:2 = linalg.reduce ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%b, %b : tensor<f32>, tensor<f32>) dimensions = [0] (%x: f32, %z: f32, %y: f32, %w: f32) {
    linalg.yield %x, %w : f32, f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.transpose {a} ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) permutation = [0]
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<?xf32>) {
  %0 = linalg.transpose ins(%a : tensor<4xf32>) outs(%b : tensor<?xf32>) permutation = [0]
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x4x3xf32>) {
  %0 = linalg.broadcast ins(%a : tensor<4xf32>) outs(%b : tensor<2x4x3xf32>) dimensions = [2, 0]
  return
}
// -----
func.func @f(%a: f32, %b: tensor<2xf32>) {
  %0 = linalg.broadcast ins(%a : f32) outs(%b : tensor<2xf32>) dimensions = [0]
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"], foo = 1} outs(%a : memref<4xf32>) attrs = {bar} {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins() outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["window"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
    iterator_types = ["foo"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i)[s] -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %v: vector<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : vector<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%w: vector<4xf32>, %x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>, %v: vector<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : vector<4xf32>) outs(%a : memref<4xf32>) {
  ^bb0(%w: f32, %x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<0xf32>, %b: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : memref<4xf32>) outs(%a : memref<0xf32>) {
  ^bb0(%w: f32, %x: f32):
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    %c = arith.constant true
    scf.if %c {
      %i = linalg.index 0 : index
    }
    linalg.yield %x : f32
  }
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x2xf32>, %i: index) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%i] into %b : tensor<4xf32> -> tensor<2x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x?xf32>) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x?xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<2x?xf32>) {
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<2x?xf32> -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>, %f: f32) {
  %0 = linalg.pack %a padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<3x2xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>, %b: tensor<3x2xf32>) {
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<3x2xf32> -> tensor<4xf32>
  return
}
// -----
func.func @f(%a: tensor<5xf32>, %b: tensor<2x?xf32>, %i: index) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [%i] into %b : tensor<5xf32> -> tensor<2x?xf32>
  return
}
// -----
func.func @f(%a: tensor<4xf32>) {
  %0 = linalg.pack %a outer_dims_perm = [] inner_dims_pos = [] inner_tiles = [] into %a : tensor<4xf32> -> tensor<4xf32>
  return
}
// -----
func.func @broadcast_contraction(%a: memref<5xi8>, %b: memref<7x5xi8>, %c: memref<3x7xi32>) {
  linalg.contract indexing_maps = [affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : memref<5xi8>, memref<7x5xi8>) outs(%c : memref<3x7xi32>) {cast = #linalg.type_fn<cast_unsigned>}
  return
}
// -----
func.func @functions_as_attributes(%x: f32, %a: tensor<4xf32>) {
  %0 = linalg.add {one = #linalg.unary_fn<erf>, two = #linalg.binary_fn<min_unsigned>, three = #linalg.ternary_fn<select>}
      ins(%x, %a : f32, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func.func @dilated(%a: memref<1x9x9x2xf16>, %w: memref<2x3x2xf16>, %out: memref<1x3x5x2xf32>) {
  linalg.depthwise_conv_2d_nhwc_hwc {dilations = dense<[3, 2]> : vector<2xi64>, strides = dense<[2, 1]> : tensor<2xi64>}
      ins(%a, %w : memref<1x9x9x2xf16>, memref<2x3x2xf16>) outs(%out : memref<1x3x5x2xf32>)
  return
}
// -----
func.func @scalable_marks_are_dropped(%m: memref<8x8xf32>, %i: index) {
  %0 = memref.subview %m[0, %i] [[4], 2] [1, [1]] : memref<8x8xf32> to memref<4x2xf32, strided<[8, 1], offset: ?>>
  return
}
