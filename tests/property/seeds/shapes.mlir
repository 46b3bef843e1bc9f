// Corners of tensor, memref and vector ops, valid or not.

func.func @f(%v: vector<4xf32>) {
  %0 = vector.extract %v[0] : vector<f32> from vector<4xf32>
  return
}
// -----
func.func @f(%v: vector<2x1xf32>) {
  %0 = vector.extract %v[0, 0] : vector<1x1xf32> from vector<2x1xf32>
  return
}
// -----
func.func @f(%v: vector<f32>) {
  %0 = vector.extract %v[] : f32 from vector<f32>
  return
}
// -----
func.func @f(%v: vector<f32>) {
  %0 = vector.extract %v[] : vector<f32> from vector<f32>
  return
}
// -----
func.func @f(%v: vector<f32>, %w: vector<4xf32>) {
  %0 = vector.insert %v, %w[0] : vector<f32> into vector<4xf32>
  return
}
// -----
func.func @f(%v: vector<f32>) {
  %0 = vector.insert %v, %v[] : vector<f32> into vector<f32>
  return
}
// -----
func.func @f(%v: vector<[4]xf32>) {
  %0 = vector.extract %v[4] : f32 from vector<[4]xf32>
  return
}
// -----
func.func @f(%v: vector<[4]xf32>) {
  %0 = vector.shape_cast %v : vector<[4]xf32> to vector<[2]x2xf32>
  return
}
// -----
func.func @f(%v: vector<[1]xf32>) {
  %0 = vector.broadcast %v : vector<[1]xf32> to vector<[4]xf32>
  return
}
// -----
func.func @f(%v: vector<1xf32>) {
  %0 = vector.broadcast %v : vector<1xf32> to vector<[4]xf32>
  return
}
// -----
func.func @f(%v: vector<f32>) {
  %0 = vector.transpose %v, [] : vector<f32> to vector<f32>
  return
}
// -----
func.func @f(%m: memref<4xvector<8xf32>>, %i: index) {
  %0 = vector.load %m[%i] : memref<4xvector<8xf32>>, vector<8xf32>
  return
}
// -----
func.func @f(%m: memref<f32>) {
  %0 = vector.load %m[] : memref<f32>, vector<1xf32>
  return
}
// -----
func.func @f(%m: memref<f32>) {
  %0 = vector.load %m[] : memref<f32>, vector<f32>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = vector.load %m[%i] {nontemporal = false} : memref<4xf32>, vector<2x2xf32>
  return
}
// -----
func.func @f(%m: memref<4x1xf32, strided<[2, 5]>>, %i: index) {
  %0 = vector.load %m[%i, %i] : memref<4x1xf32, strided<[2, 5]>>, vector<1x1xf32>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.load %m[%i] {nontemporal = false, alignment = 8} : memref<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.extract_slice %t[0] [0] [1] : tensor<4xf32> to tensor<0xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.extract_slice %t[4] [0] [1] : tensor<4xf32> to tensor<0xf32>
  return
}
// -----
func.func @f(%t: tensor<0xf32>) {
  %0 = tensor.extract_slice %t[0] [0] [1] : tensor<0xf32> to tensor<0xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.extract_slice %t[1] [4] [-1] : tensor<4xf32> to tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.extract_slice %t[1] [4] [0] : tensor<4xf32> to tensor<4xf32, "e">
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.extract_slice %t[0] [4] [1] : tensor<4xf32> to tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %i: index) {
  %0 = tensor.extract_slice %t[0] [%i] [1] : tensor<4xf32> to tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %i: index) {
  %0 = tensor.extract_slice %t[%i] [8] [1] : tensor<4xf32> to tensor<8xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %s: tensor<?xf32>) {
  %0 = tensor.insert_slice %s into %t[0] [4] [1] : tensor<?xf32> into tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<f32>) {
  %0 = tensor.insert_slice %t into %t[] [] [] : tensor<f32> into tensor<f32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.cast %t : tensor<4xf32> to tensor<4xf32, "e">
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.expand_shape %t [[0]] output_shape [4] : tensor<4xf32> into tensor<4xf32>
  %1 = tensor.collapse_shape %t [[0]] : tensor<4xf32> into tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [4, 7] : tensor<4xf32> into tensor<2x2xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %i: index) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%i, 2] : tensor<4xf32> into tensor<2x2xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %i: index) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%i, 2] : tensor<4xf32> into tensor<?x2xf32>
  return
}
// -----
func.func @f(%t: tensor<?xf32>, %i: index) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<?xf32> into tensor<2x2xf32>
  return
}
// -----
func.func @f(%t: tensor<?xf32>, %i: index) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<?xf32> into tensor<?x?xf32>
  return
}
// -----
func.func @f(%t: tensor<?xf32>, %i: index) {
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%i, 0] : tensor<?xf32> into tensor<?x0xf32>
  return
}
// -----
func.func @f(%t: tensor<f32>, %i: index) {
  %0 = tensor.expand_shape %t [] output_shape [%i] : tensor<f32> into tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<2x2xf32, "a">) {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xf32, "a"> into tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<*xf32>) {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<*xf32> into tensor<4xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: f32) {
  %0 = tensor.pad %t low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<3xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: f32) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %f : f32
  } : tensor<4xf32> to tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: f32) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %f : f32
  } {nofold} : tensor<4xf32> to tensor<5xf32>
  return
}
// -----
func.func @f(%t: tensor<4xf32>, %f: i8) {
  %0 = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %f : i8
  } : tensor<4xf32> to tensor<5xf32>
  return
}
// -----
func.func @f(%t: tensor<f32>, %f: f32) {
  %0 = tensor.pad %t low[] high[] {
    tensor.yield %f : f32
  } : tensor<f32> to tensor<f32>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32, strided<[?], offset: ?>>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[0] [4] [1] : memref<4xf32> to memref<4xf32>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[2] [1] [1] : memref<4xf32> to memref<f32, affine_map<() -> (2)>>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[3] [4] [-1] : memref<4xf32> to memref<4xf32, strided<[-1], offset: 3>>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.subview %m[0] [4] [0] : memref<4xf32> to memref<4xf32, strided<[0]>>
  return
}
// -----
func.func @f(%m: memref<?x?xf32>, %i: index) {
  %0 = memref.subview %m[0, 0] [%i, %i] [1, 1] : memref<?x?xf32> to memref<?x?xf32>
  %1 = memref.subview %m[0, 0] [4, 4] [0, 1] : memref<?x?xf32> to memref<4x4xf32, strided<[0, 1]>>
  return
}
// -----
func.func @f(%m: memref<8x1x1x8xf32, strided<[?, 32, 16, 1]>>) {
  %0 = memref.subview %m[0, 0, 0, 0] [8, 1, 1, 8] [1, 1, 1, 1] : memref<8x1x1x8xf32, strided<[?, 32, 16, 1]>> to memref<8x1x8xf32, strided<[?, 16, 1]>>
  return
}
// -----
func.func @f(%m: memref<8x8xf32>) {
  %0 = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<8x8xf32> to memref<1xf32, strided<[8]>>
  %1 = memref.subview %m[0, 0] [1, 1] [1, 1] : memref<8x8xf32> to memref<1xf32>
  return
}
// -----
func.func @f(%m: memref<8x8xf32>) {
  %0 = memref.subview %m[0, 0] [1, 4] [1, 1] : memref<8x8xf32> to memref<4xf32, strided<[8]>>
  return
}
// -----
func.func @f(%m: memref<8x8xf32>) {
  %0 = memref.subview %m[0, 0] [1, 4] [1, 1] : memref<8x8xf32> to memref<1x4xf32>
  return
}
// -----
func.func @f(%m: memref<0x8xf32>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<0x8xf32> to memref<8x0xf32, strided<[1, 8]>>
  return
}
// -----
func.func @f(%m: memref<8x0xf32>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<8x0xf32> to memref<0x8xf32, strided<[1, ?]>>
  return
}
// -----
func.func @f(%m: memref<8x0xf32>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<8x0xf32> to memref<0x8xf32, strided<[1, 0]>>
  return
}
// -----
func.func @f(%m: memref<?x?xf32>) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, affine_map<(i, j)[s] -> (i + j * s)>>
  %1 = memref.transpose %m (i, j) -> (i, j) : memref<?x?xf32> to memref<?x?xf32>
  return
}
// -----
func.func @f(%m: memref<f32>) {
  %0 = memref.transpose %m () -> () : memref<f32> to memref<f32>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.cast %m : memref<4xf32> to memref<4xf32, affine_map<(i)[a, b] -> (i * a + b)>>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.reinterpret_cast %m to offset: [%i], sizes: [%i], strides: [%i] : memref<4xf32> to memref<4xf32>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.reinterpret_cast %m to offset: [-1], sizes: [4], strides: [1] : memref<4xf32> to memref<4xf32, strided<[1], offset: -1>>
  return
}
// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [], strides: [] : memref<4xf32> to memref<f32>
  return
}
// -----
func.func @f(%m: memref<4xf32, strided<[1]>>) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<4xf32, strided<[1]>> into memref<2x2xf32, strided<[2, 1]>>
  return
}
// -----
func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%i, 2] : memref<4xf32> into memref<2x2xf32>
  return
}
// -----
func.func @f(%m: memref<f32, strided<[], offset: ?>>) {
  %0 = memref.expand_shape %m [] output_shape [1, 1] : memref<f32, strided<[], offset: ?>> into memref<1x1xf32, strided<[1, 1], offset: ?>>
  return
}
// -----
func.func @f(%m: memref<2x2xf32>) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32, strided<[1]>>
  return
}
// -----
func.func @f(%m: memref<1x1xf32, strided<[5, 7], offset: 2>>) {
  %0 = memref.collapse_shape %m [] : memref<1x1xf32, strided<[5, 7], offset: 2>> into memref<f32, strided<[], offset: 2>>
  %1 = memref.collapse_shape %m [[0, 1]] : memref<1x1xf32, strided<[5, 7], offset: 2>> into memref<1xf32, strided<[5], offset: 2>>
  return
}
// -----
func.func @f(%m: memref<?xi8, strided<[1]>>, %i: index) {
  %0 = memref.view %m[%i][] : memref<?xi8, strided<[1]>> to memref<4xf32, strided<[1]>>
  return
}
// -----
func.func @f(%m: memref<f32>) {
  %b, %o = memref.extract_strided_metadata %m : memref<f32> -> memref<f32>, index {a}
  return
}
// -----
func.func @f(%i: index) {
  %0 = memref.alloc()[%i] : memref<4xf32, affine_map<(i)[s] -> (i)>>
  %1 = memref.alloca()[] {alignment = 8 : i64} : memref<f32, 0>
  %2 = memref.alloc() : memref<2xmemref<*xf32, 2 : i32>, true>
  return
}
// -----
func.func @f(%i: index) {
  %0 = memref.alloc() {alignment = 0} : memref<4xf32>
  return
}
// -----
%0 = memref.alloca() : memref<f32>
// -----
func.func @f(%m: memref<4xf32>, %u: memref<*xf32>) {
  memref.copy %m, %u : memref<4xf32> to memref<*xf32>
  return
}
