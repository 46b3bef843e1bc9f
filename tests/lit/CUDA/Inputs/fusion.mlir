// What joins a contraction's kernel, and what must not.
#all = affine_map<(m, n) -> (m, n)>
#flipped = affine_map<(m, n) -> (n, m)>
#column = affine_map<(m, n) -> (n)>
#row = affine_map<(m, n) -> (m, 0)>

// KERNELS 1, TEMPORARIES 0
func.func @linear(%a: tensor<80x96xf16>, %b: tensor<80x64xf16>, %bias: tensor<64xf32>) -> tensor<96x64xf16> {
  %zero = arith.constant 0.0 : f32
  %e0 = tensor.empty() : tensor<96x80xf16>
  %t = linalg.transpose ins(%a : tensor<80x96xf16>) outs(%e0 : tensor<96x80xf16>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<96x64xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e1 : tensor<96x64xf32>) -> tensor<96x64xf32>
  %p = linalg.matmul ins(%t, %b : tensor<96x80xf16>, tensor<80x64xf16>) outs(%init : tensor<96x64xf32>) -> tensor<96x64xf32>
  %wide = linalg.broadcast ins(%bias : tensor<64xf32>) outs(%e1 : tensor<96x64xf32>) dimensions = [0]
  %sum = arith.addf %p, %wide : tensor<96x64xf32>
  %e2 = tensor.empty() : tensor<96x64xf16>
  %r = linalg.map ins(%sum : tensor<96x64xf32>) outs(%e2 : tensor<96x64xf16>) (%x: f32, %unused: f16) {
    %positive = arith.maximumf %x, %zero : f32
    %narrow = arith.truncf %positive : f32 to f16
    linalg.yield %narrow : f16
  }
  return %r : tensor<96x64xf16>
}

// KERNELS 1, TEMPORARIES 0
func.func @on_memrefs(%a: memref<40x3x72xf32>, %b: memref<3x72x48xf32>, %bias: memref<48xf32>, %out: memref<3x40x48xf32>) {
  %t = memref.alloc() : memref<3x40x72xf32>
  linalg.transpose ins(%a : memref<40x3x72xf32>) outs(%t : memref<3x40x72xf32>) permutation = [1, 0, 2]
  %c = memref.alloc() : memref<3x40x48xf32>
  linalg.broadcast ins(%bias : memref<48xf32>) outs(%c : memref<3x40x48xf32>) dimensions = [0, 1]
  linalg.batch_matmul ins(%t, %b : memref<3x40x72xf32>, memref<3x72x48xf32>) outs(%c : memref<3x40x48xf32>)
  memref.dealloc %t : memref<3x40x72xf32>
  linalg.map { math.tanh } ins(%c : memref<3x40x48xf32>) outs(%out : memref<3x40x48xf32>)
  memref.dealloc %c : memref<3x40x48xf32>
  return
}

// KERNELS 1, TEMPORARIES 0
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %bias: tensor<?xf32>, %start: f32) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = tensor.dim %a, %c0 : tensor<?x?xf32>
  %m = tensor.dim %a, %c1 : tensor<?x?xf32>
  %n = tensor.dim %b, %c1 : tensor<?x?xf32>
  %e0 = tensor.empty(%m, %k) : tensor<?x?xf32>
  %t = linalg.transpose ins(%a : tensor<?x?xf32>) outs(%e0 : tensor<?x?xf32>) permutation = [1, 0]
  %e1 = tensor.empty(%m, %n) : tensor<?x?xf32>
  %init = linalg.fill ins(%start : f32) outs(%e1 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %p = linalg.matmul ins(%t, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  %r = linalg.generic {indexing_maps = [#all, #column, #all], iterator_types = ["parallel", "parallel"]}
      ins(%p, %bias : tensor<?x?xf32>, tensor<?xf32>) outs(%e1 : tensor<?x?xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  } -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// The result is permuted, and the body reads its loops.
// KERNELS 1, TEMPORARIES 0
func.func @permuted(%a: tensor<3x72x40xbf16>, %b: tensor<3x40x136xbf16>, %c: tensor<3x72x136xf32>) -> tensor<136x3x72xf32> {
  %p = linalg.batch_matmul ins(%a, %b : tensor<3x72x40xbf16>, tensor<3x40x136xbf16>) outs(%c : tensor<3x72x136xf32>) -> tensor<3x72x136xf32>
  %e = tensor.empty() : tensor<136x3x72xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, i, j)>, affine_map<(i, j, k) -> (j, k, i)>],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%p : tensor<3x72x136xf32>) outs(%e : tensor<136x3x72xf32>) {
  ^bb0(%x: f32, %z: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %limit = arith.addi %j, %k : index
    %keeps = arith.cmpi sle, %i, %limit : index
    %negated = arith.negf %x : f32
    %s = arith.select %keeps, %x, %negated : f32
    linalg.yield %s : f32
  } -> tensor<136x3x72xf32>
  return %r : tensor<136x3x72xf32>
}

// The offset is known only at run time, and one of these two is not aligned.
// KERNELS 2, TEMPORARIES 0
func.func @offset(%a: memref<64x80xf16>, %b: memref<64x64xf16>, %c: memref<64x80xf32>, %at: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %start = arith.addi %at, %i : index
    %x = memref.subview %a[0, %start] [64, 64] [1, 1] : memref<64x80xf16> to memref<64x64xf16, strided<[80, 1], offset: ?>>
    %z = memref.subview %c[0, %start] [64, 64] [1, 1] : memref<64x80xf32> to memref<64x64xf32, strided<[80, 1], offset: ?>>
    linalg.matmul ins(%x, %b : memref<64x64xf16, strided<[80, 1], offset: ?>>, memref<64x64xf16>)
        outs(%z : memref<64x64xf32, strided<[80, 1], offset: ?>>)
  }
  return
}

// Other blocks would still be reading %a.
// KERNELS 2, TEMPORARIES 0
func.func @overwrites_input(%a: memref<128x128xf32>, %c: memref<128x128xf32>) {
  linalg.matmul ins(%a, %a : memref<128x128xf32>, memref<128x128xf32>) outs(%c : memref<128x128xf32>)
  linalg.copy ins(%c : memref<128x128xf32>) outs(%a : memref<128x128xf32>)
  return
}

// The last op reads elements that another block computes.
// KERNELS 2, TEMPORARIES 0
func.func @symmetrizes(%a: memref<128x32xf32>, %b: memref<32x128xf32>, %c: memref<128x128xf32>, %out: memref<128x128xf32>) {
  linalg.matmul ins(%a, %b : memref<128x32xf32>, memref<32x128xf32>) outs(%c : memref<128x128xf32>)
  linalg.generic {indexing_maps = [#all, #flipped, #all], iterator_types = ["parallel", "parallel"]}
      ins(%c, %c : memref<128x128xf32>, memref<128x128xf32>) outs(%out : memref<128x128xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %s = arith.subf %x, %y : f32
    linalg.yield %s : f32
  }
  return
}

// The matmul cannot wait for the copy, since the fill comes between.
// KERNELS 3, TEMPORARIES 0
func.func @input_changes(%a: memref<32x32xf32>, %c: memref<32x32xf32>, %out: memref<32x32xf32>, %x: f32) {
  linalg.matmul ins(%a, %a : memref<32x32xf32>, memref<32x32xf32>) outs(%c : memref<32x32xf32>)
  linalg.fill ins(%x : f32) outs(%a : memref<32x32xf32>)
  linalg.copy ins(%c : memref<32x32xf32>) outs(%out : memref<32x32xf32>)
  return
}

// KERNELS 1, TEMPORARIES 0
func.func @returns_both(%a: tensor<50x33xf32>, %b: tensor<33x70xf32>, %c: tensor<50x70xf32>, %scale: tensor<50x1xf32>)
    -> (tensor<50x70xf32>, tensor<50x70xf32>) {
  %p = linalg.matmul ins(%a, %b : tensor<50x33xf32>, tensor<33x70xf32>) outs(%c : tensor<50x70xf32>) -> tensor<50x70xf32>
  %r = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%scale : tensor<50x1xf32>) outs(%p : tensor<50x70xf32>) {
  ^bb0(%x: f32, %z: f32):
    %s = arith.mulf %x, %z : f32
    linalg.yield %s : f32
  } -> tensor<50x70xf32>
  return %p, %r : tensor<50x70xf32>, tensor<50x70xf32>
}

// KERNELS 2, TEMPORARIES 1
func.func @gated(%x: tensor<64x48xf16>, %u: tensor<48x80xf16>, %v: tensor<48x80xf16>) -> tensor<64x80xf16> {
  %zero = arith.constant dense<0.0> : tensor<64x80xf16>
  %p = linalg.matmul ins(%x, %u : tensor<64x48xf16>, tensor<48x80xf16>) outs(%zero : tensor<64x80xf16>) -> tensor<64x80xf16>
  %q = linalg.matmul ins(%x, %v : tensor<64x48xf16>, tensor<48x80xf16>) outs(%zero : tensor<64x80xf16>) -> tensor<64x80xf16>
  %r = arith.mulf %p, %q : tensor<64x80xf16>
  return %r : tensor<64x80xf16>
}

// KERNELS 2, TEMPORARIES 1
func.func @chain(%x: tensor<64x48xf32>, %u: tensor<48x80xf32>, %v: tensor<80x32xf32>, %c: tensor<64x32xf32>) -> tensor<64x32xf32> {
  %zero = arith.constant dense<0.0> : tensor<64x80xf32>
  %p = linalg.matmul ins(%x, %u : tensor<64x48xf32>, tensor<48x80xf32>) outs(%zero : tensor<64x80xf32>) -> tensor<64x80xf32>
  %h = arith.maximumf %p, %zero : tensor<64x80xf32>
  %r = linalg.matmul ins(%h, %v : tensor<64x80xf32>, tensor<80x32xf32>) outs(%c : tensor<64x32xf32>) -> tensor<64x32xf32>
  return %r : tensor<64x32xf32>
}

// Column-major buffers, with a step between the elements of one.
// KERNELS 1, TEMPORARIES 0
func.func @strided(%a: memref<40x50xf32, strided<[1, 44]>>, %b: memref<50x36xf32, strided<[2, 104], offset: 3>>,
                   %c: memref<40x36xf32, strided<[1, 40]>>) {
  linalg.matmul ins(%a, %b : memref<40x50xf32, strided<[1, 44]>>, memref<50x36xf32, strided<[2, 104], offset: 3>>)
      outs(%c : memref<40x36xf32, strided<[1, 40]>>)
  return
}

// One weight for the whole batch, widened beforehand: this is one product on tensor cores.
// KERNELS 1, TEMPORARIES 0
func.func @shared_weights(%a: tensor<4x24x64xf16>, %b: tensor<64x64xf16>, %c: tensor<4x24x64xf32>) -> tensor<4x24x64xf32> {
  %x = arith.extf %a : tensor<4x24x64xf16> to tensor<4x24x64xf32>
  %e = tensor.empty() : tensor<4x64x64xf16>
  %w = linalg.broadcast ins(%b : tensor<64x64xf16>) outs(%e : tensor<4x64x64xf16>) dimensions = [0]
  %r = linalg.batch_matmul ins(%x, %w : tensor<4x24x64xf32>, tensor<4x64x64xf16>) outs(%c : tensor<4x24x64xf32>) -> tensor<4x24x64xf32>
  return %r : tensor<4x24x64xf32>
}

// KERNELS 1, TEMPORARIES 0
func.func @copied_view(%a: memref<64x96xf32>, %c: memref<96x96xf32>) {
  %t = memref.alloca() : memref<96x64xf32>
  %v = memref.transpose %a (i, j) -> (j, i) : memref<64x96xf32> to memref<96x64xf32, strided<[1, 96]>>
  memref.copy %v, %t : memref<96x64xf32, strided<[1, 96]>> to memref<96x64xf32>
  linalg.matmul ins(%t, %a : memref<96x64xf32>, memref<64x96xf32>) outs(%c : memref<96x96xf32>)
  return
}
