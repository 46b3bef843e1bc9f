// Programs for test_op_coverage.py, for the ops whose examples cannot run: they read uninitialized
// memory, or lack a callee or a launch. Each uses the result of every op in it.

func.func @main(%x: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %empty = tensor.empty() : tensor<4xf32>
  %allocated = bufferization.alloc_tensor() : tensor<4xf32>
  %first = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %second = linalg.fill ins(%x : f32) outs(%allocated : tensor<4xf32>) -> tensor<4xf32>
  return %first, %second : tensor<4xf32>, tensor<4xf32>
}
// -----
memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>
func.func @main(%out: memref<2xf32>) {
  %table = memref.get_global @table : memref<2xf32>
  %heap = memref.alloc() : memref<2xf32>
  %stack = memref.alloca() : memref<2xf32>
  memref.copy %table, %heap : memref<2xf32> to memref<2xf32>
  memref.copy %heap, %stack : memref<2xf32> to memref<2xf32>
  memref.copy %stack, %out : memref<2xf32> to memref<2xf32>
  memref.dealloc %heap : memref<2xf32>
  return
}
// -----
func.func @main(%x: i32) -> i32 {
  %unsigned = builtin.unrealized_conversion_cast %x : i32 to ui32
  %signless = builtin.unrealized_conversion_cast %unsigned : ui32 to i32
  return %signless : i32
}
// -----
func.func @main(%condition: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %condition, ^exit(%x : i32), ^other
^other:
  cf.br ^exit(%y : i32)
^exit(%result: i32):
  return %result : i32
}
// -----
func.func private @halve(%x: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %half = arith.shrui %x, %c1 : i32
  return %half : i32
}
func.func @main(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %last = scf.while (%x = %start) : (i32) -> i32 {
    %nonzero = arith.cmpi ne, %x, %c0 : i32
    scf.condition(%nonzero) %x : i32
  } do {
  ^bb0(%x: i32):
    %next = func.call @halve(%x) : (i32) -> i32
    scf.yield %next : i32
  }
  return %last : i32
}
// -----
func.func @main(%out: memref<2x2xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %thread = gpu.thread_id x
    %block = gpu.block_id x
    %threads = gpu.block_dim x
    %blocks = gpu.grid_dim x
    %count = arith.muli %threads, %blocks : index
    gpu.barrier
    memref.store %count, %out[%block, %thread] : memref<2x2xindex>
    gpu.terminator
  }
  return
}
// -----
!shared = memref<16x16xf16, #gpu.address_space<workgroup>>
func.func @main(%in: memref<16x16xf16>, %out: memref<32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%lane, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%tile : !shared) {
    %row = arith.remui %lane, %c16 : index
    %half = arith.divui %lane, %c16 : index
    %column = arith.muli %half, %c8 : index
    %copy = nvgpu.device_async_copy %in[%row, %column], %tile[%row, %column], 8
        : memref<16x16xf16> to !shared
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group
    gpu.barrier
    %a = nvgpu.ldmatrix %tile[%row, %column] {numTiles = 4 : i32, transpose = false}
        : !shared -> vector<4x2xf16>
    %b = nvgpu.ldmatrix %tile[%row, %c0] {numTiles = 2 : i32, transpose = true}
        : !shared -> vector<2x2xf16>
    %zero = arith.constant dense<0.0> : vector<2x2xf32>
    %product = nvgpu.mma.sync(%a, %b, %zero) {mmaShape = [16, 8, 16]}
        : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
    %first = vector.extract %product[0, 0] : f32 from vector<2x2xf32>
    memref.store %first, %out[%lane] : memref<32xf32>
    gpu.terminator
  }
  return
}
