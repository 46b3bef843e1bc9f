// Functions with no schedule, between them using every kind of op that the back end takes.
#row = affine_map<(i) -> (i)>

// Scalars in and out, a call, a reduction whose result steers the host, and a constant.
func.func private @scale(%x: tensor<?xf32>, %s: f32) -> tensor<?xf32> {
  %r = linalg.generic {indexing_maps = [#row], iterator_types = ["parallel"]} outs(%x : tensor<?xf32>) {
  ^bb0(%old: f32):
    %new = arith.mulf %old, %s : f32
    linalg.yield %new : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}
func.func @host(%x: tensor<?xf32>, %s: f32) -> (f32, tensor<?xf32>, i1, tensor<2x2xi32>) {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %total = linalg.reduce { arith.addf } ins(%x : tensor<?xf32>) outs(%zero : tensor<f32>) dimensions = [0]
  %sum = tensor.extract %total[] : tensor<f32>
  %big = arith.cmpf ogt, %sum, %s : f32
  %factor = arith.select %big, %sum, %s : f32
  %scaled = call @scale(%x, %factor) : (tensor<?xf32>, f32) -> tensor<?xf32>
  %table = arith.constant dense<[[1, -2], [3, 4]]> : tensor<2x2xi32>
  return %sum, %scaled, %big, %table : f32, tensor<?xf32>, i1, tensor<2x2xi32>
}

// Every view, on arguments with layouts.
func.func @views(%a: memref<4x6x?xi32, strided<[?, ?, 2], offset: 3>>, %bytes: memref<96xi8>,
                 %out: memref<2x3x4xi32>) -> memref<?x4xi32> {
  %c2 = arith.constant 2 : index
  %c16 = arith.constant 16 : index
  %depth = memref.dim %a, %c2 : memref<4x6x?xi32, strided<[?, ?, 2], offset: 3>>
  %plane = memref.subview %a[0, 0, 5] [4, 6, 1] [1, 1, 1]
      : memref<4x6x?xi32, strided<[?, ?, 2], offset: 3>> to memref<4x6xi32, strided<[?, ?], offset: 13>>
  %split = memref.expand_shape %plane [[0], [1, 2]] output_shape [4, 2, 3]
      : memref<4x6xi32, strided<[?, ?], offset: 13>> into memref<4x2x3xi32, strided<[?, ?, ?], offset: 13>>
  %turned = memref.transpose %split (i, j, k) -> (j, k, i)
      : memref<4x2x3xi32, strided<[?, ?, ?], offset: 13>> to memref<2x3x4xi32, strided<[?, ?, ?], offset: 13>>
  memref.copy %turned, %out : memref<2x3x4xi32, strided<[?, ?, ?], offset: 13>> to memref<2x3x4xi32>
  %flat = memref.collapse_shape %out [[0, 1, 2]] : memref<2x3x4xi32> into memref<24xi32>
  %odd = memref.subview %flat[1] [12] [2] : memref<24xi32> to memref<12xi32, strided<[2], offset: 1>>
  %words = memref.view %bytes[%c16][] : memref<96xi8> to memref<12xi32>
  memref.copy %odd, %words : memref<12xi32, strided<[2], offset: 1>> to memref<12xi32>
  %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %out
      : memref<2x3x4xi32> -> memref<i32>, index, index, index, index, index, index, index
  %window = memref.reinterpret_cast %base to offset: [2], sizes: [%depth, 4], strides: [1, 2]
      : memref<i32> to memref<?x4xi32, strided<[1, 2], offset: 2>>
  %result = memref.alloc(%depth) : memref<?x4xi32>
  memref.copy %window, %result : memref<?x4xi32, strided<[1, 2], offset: 2>> to memref<?x4xi32>
  return %result : memref<?x4xi32>
}

// Loops whose order matters: scalar ones that swap their values, and an op that overlaps itself.
func.func @serial(%m: memref<40xi32>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %one = arith.constant 1 : i32
  %r:2 = scf.for %i = %c0 to %c40 step %c1 iter_args(%p = %one, %q = %one) -> (i32, i32) {
    %x = memref.load %m[%i] : memref<40xi32>
    %next = arith.addi %p, %x : i32
    memref.store %next, %m[%i] : memref<40xi32>
    scf.yield %next, %p : i32, i32
  }
  %front = memref.subview %m[0] [39] [1] : memref<40xi32> to memref<39xi32, strided<[1]>>
  %back = memref.subview %m[1] [39] [1] : memref<40xi32> to memref<39xi32, strided<[1], offset: 1>>
  linalg.generic {indexing_maps = [#row, #row], iterator_types = ["parallel"]}
      ins(%front : memref<39xi32, strided<[1]>>) outs(%back : memref<39xi32, strided<[1], offset: 1>>) {
  ^bb0(%before: i32, %own: i32):
    %sum = arith.addi %before, %own : i32
    linalg.yield %sum : i32
  }
  %halved = scf.while (%n = %r#0) : (i32) -> i32 {
    %more = arith.cmpi ugt, %n, %one : i32
    scf.condition(%more) %n : i32
  } do {
  ^bb0(%n: i32):
    %half = arith.shrui %n, %one : i32
    scf.yield %half : i32
  }
  return %halved, %r#1 : i32, i32
}

// Indices that are sums, quotients and remainders, and `linalg.index`.
func.func @indices(%image: tensor<20x45xf64>, %filter: tensor<3x4xf64>, %out: tensor<18x42xf64>)
    -> (tensor<18x42xf64>, tensor<900xf64>) {
  %blurred = linalg.generic {indexing_maps = [affine_map<(y, x, i, j) -> (y + i, x + j)>,
      affine_map<(y, x, i, j) -> (i, j)>, affine_map<(y, x, i, j) -> (y, x)>],
      iterator_types = ["parallel", "parallel", "reduction", "reduction"]}
      ins(%image, %filter : tensor<20x45xf64>, tensor<3x4xf64>) outs(%out : tensor<18x42xf64>) {
  ^bb0(%pixel: f64, %weight: f64, %sum: f64):
    %next = math.fma %pixel, %weight, %sum : f64
    linalg.yield %next : f64
  } -> tensor<18x42xf64>
  %empty = tensor.empty() : tensor<900xf64>
  %flat = linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 45, i mod 45)>, #row],
      iterator_types = ["parallel"]} ins(%image : tensor<20x45xf64>) outs(%empty : tensor<900xf64>) {
  ^bb0(%pixel: f64, %unused: f64):
    %i = linalg.index 0 : index
    %whole = arith.index_cast %i : index to i32
    %real = arith.sitofp %whole : i32 to f64
    %next = arith.addf %pixel, %real : f64
    linalg.yield %next : f64
  } -> tensor<900xf64>
  return %blurred, %flat : tensor<18x42xf64>, tensor<900xf64>
}

// What a block does once, around loops for its threads, with a buffer of a bounded size.
func.func @blocks(%m: memref<7x50xi64>, %totals: memref<7xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.forall (%row) = (1) to (7) step (2) {
    %count = affine.min affine_map<(i) -> (10 * i + 5, 50)>(%row)
    %part = memref.subview %m[%row, 0] [1, %count] [1, 1] : memref<7x50xi64> to memref<?xi64, strided<[1], offset: ?>>
    scf.for %round = %c0 to %c3 step %c1 {
      %copy = memref.alloca(%count) : memref<?xi64, #gpu.address_space<private>>
      memref.copy %part, %copy : memref<?xi64, strided<[1], offset: ?>> to memref<?xi64, #gpu.address_space<private>>
      %first = memref.load %copy[%round] : memref<?xi64, #gpu.address_space<private>>
      %total = memref.load %totals[%row] : memref<7xi64>
      %more = arith.addi %total, %first : i64
      memref.store %more, %totals[%row] : memref<7xi64>
      scf.forall (%i) in (%count) {
        %mirror = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%i)[%count]
        %x = memref.load %copy[%mirror] : memref<?xi64, #gpu.address_space<private>>
        %y = arith.addi %x, %more : i64
        memref.store %y, %part[%i] : memref<?xi64, strided<[1], offset: ?>>
      } {mapping = [#gpu.thread<y>]}
    }
  } {mapping = [#gpu.block<z>]}
  return
}

// A launch of the user's own is kept as it is.
func.func @launch(%m: memref<3x64xbf16>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c3, %gz = %c1)
      threads(%tx, %ty, %tz) in (%nx = %c64, %ny = %c1, %nz = %c1)
      workgroup(%row : memref<64xbf16, #gpu.address_space<workgroup>>)
      private(%own : memref<bf16, #gpu.address_space<private>>) {
    %x = memref.load %m[%by, %tx] : memref<3x64xbf16>
    memref.store %x, %row[%tx] : memref<64xbf16, #gpu.address_space<workgroup>>
    gpu.barrier
    %id = gpu.thread_id x
    %mirror = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%id)[%nx]
    %y = memref.load %row[%mirror] : memref<64xbf16, #gpu.address_space<workgroup>>
    memref.store %y, %own[] : memref<bf16, #gpu.address_space<private>>
    %z = memref.load %own[] : memref<bf16, #gpu.address_space<private>>
    memref.store %z, %m[%by, %tx] : memref<3x64xbf16>
    gpu.terminator
  }
  return
}
