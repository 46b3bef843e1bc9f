// RUN: opsmith-run %s --entry=loops | FileCheck %s --check-prefix=LOOPS
// RUN: opsmith-run %s --entry=branches | FileCheck %s --check-prefix=BRANCHES
// RUN: opsmith-run %s --entry=sharing | FileCheck %s --check-prefix=SHARING
// RUN: opsmith-run %s --entry=launch | FileCheck %s --check-prefix=LAUNCH
// RUN: opsmith-run %s --entry=vectors | FileCheck %s --check-prefix=VECTORS
// RUN: opsmith-run %s --entry=views | FileCheck %s --check-prefix=VIEWS

// Carried values swap at once, and an i8 loop ends although 120 + 10 wraps round.
// LOOPS: result0: i8 = 120
// LOOPS: result1: i8 = 110
// LOOPS: result2: i8 = -126
func.func @loops() -> (i8, i8, i8) {
  %c0 = arith.constant 0 : i8
  %c10 = arith.constant 10 : i8
  %max = arith.constant 127 : i8
  %last:2 = scf.for %i = %c0 to %max step %c10 iter_args(%a = %c0, %b = %c0) -> (i8, i8) : i8 {
    scf.yield %i, %a : i8, i8
  }
  %wrapped = scf.while (%n = %c0) : (i8) -> i8 {
    %more = arith.cmpi sge, %n, %c0 : i8
    scf.condition(%more) %n : i8
  } do {
  ^bb0(%m: i8):
    %next = arith.addi %m, %c10 : i8
    scf.yield %next : i8
  }
  return %last#0, %last#1, %wrapped : i8, i8, i8
}

func.func @factorial(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %small = arith.cmpi sle, %n, %c1 : index
  cf.cond_br %small, ^done(%c1 : index), ^recurse
^recurse:
  %less = affine.apply affine_map<(n) -> (n - 1)>(%n)
  %rest = call @factorial(%less) : (index) -> index
  %product = arith.muli %n, %rest : index
  cf.br ^done(%product : index)
^done(%result: index):
  return %result : index
}

// BRANCHES: result0: i64 = 3628800
func.func @branches() -> index {
  %c10 = arith.constant 10 : index
  %r = call @factorial(%c10) : (index) -> index
  return %r : index
}

// An update never shows through another name for the old tensor.
// SHARING: result0: 3xi32 = 1 2 3
// SHARING: result1: 3xi32 = 1 2 9
// SHARING: result2: 3xi32 = 3 2 1
// SHARING: result3: 3xi32 = 1 2 3
func.func @sharing() -> (tensor<?xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32
  %data = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %own = arith.maxsi %data, %data : tensor<3xi32>
  %alias = tensor.cast %own : tensor<3xi32> to tensor<?xi32>
  %once = scf.for %i = %c0 to %c3 step %c1 iter_args(%unused = %data) -> tensor<3xi32> {
    %fresh = tensor.insert %nine into %own[%i] : tensor<3xi32>
    scf.yield %fresh : tensor<3xi32>
  }
  %reversed = scf.forall (%i) in (3) shared_outs(%out = %own) -> tensor<3xi32> {
    %j = affine.apply affine_map<(i) -> (2 - i)>(%i)
    %one = tensor.extract_slice %data[%i] [1] [1] : tensor<3xi32> to tensor<i32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%j] [1] [1] : tensor<i32> into tensor<3xi32>
    }
  }
  return %alias, %once, %reversed, %data : tensor<?xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}

// Each thread reads what a later one wrote before the barrier.
// LAUNCH: arg0: 2x3xi64 = 2 1 0 12 11 10
!tile = memref<3xindex, #gpu.address_space<workgroup>>
func.func @launch(%out: memref<2x3xindex>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %id = gpu.thread_id x
    %mine = affine.apply affine_map<(b, t) -> (b * 10 + t)>(%by, %id)
    memref.store %mine, %tile[%tx] : !tile
    gpu.barrier
    %opposite = affine.apply affine_map<(t)[n] -> (n - 1 - t)>(%tx)[%sx]
    %theirs = memref.load %tile[%opposite] : !tile
    memref.store %theirs, %out[%by, %tx] : memref<2x3xindex>
    gpu.terminator
  }
  return
}

// VECTORS: result0: 6xf32 = 1 4 2 5 3 6
// VECTORS: result1: 2x3xf32 = 1 2 3 9 11 13
func.func @vectors() -> (vector<6xf32>, vector<2x3xf32>) {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %one = arith.constant dense<1.0> : vector<1xf32>
  %v = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %t = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %flat = vector.shape_cast %t : vector<3x2xf32> to vector<6xf32>
  %buffer = memref.alloca() : memref<3x4xf32>
  vector.store %v, %buffer[%c1, %c1] : memref<3x4xf32>, vector<2x3xf32>
  %back = vector.load %buffer[%c1, %c1] : memref<3x4xf32>, vector<2x3xf32>
  %row = vector.extract %back[%c1] : vector<3xf32> from vector<2x3xf32>
  %twos = vector.broadcast %two : f32 to vector<3xf32>
  %ones = vector.broadcast %one : vector<1xf32> to vector<3xf32>
  %odd = vector.fma %row, %twos, %ones : vector<3xf32>
  %r = vector.insert %odd, %v[1] : vector<3xf32> into vector<2x3xf32>
  return %flat, %r : vector<6xf32>, vector<2x3xf32>
}

// VIEWS: result0: 2xi16 = 2 5
// VIEWS: result1: 2x2xi16 = 2 4 3 5
// VIEWS: result2: i64 = 3
!column = memref<2xi16, strided<[3], offset: 1>>
!square = memref<2x2xi16, strided<[1, 2], offset: ?>>
func.func @views() -> (!column, !square, index) {
  %c4 = arith.constant 4 : index
  %data = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi16>
  %bytes = memref.alloc() : memref<16xi8>
  %flat = memref.view %bytes[%c4][] : memref<16xi8> to memref<6xi16>
  bufferization.materialize_in_destination %data in writable %flat : (tensor<6xi16>, memref<6xi16>) -> ()
  %rows = memref.expand_shape %flat [[0, 1]] output_shape [2, 3] : memref<6xi16> into memref<2x3xi16>
  %column = memref.subview %rows[0, 1] [2, 1] [1, 1] : memref<2x3xi16> to !column
  %base, %offset, %size, %stride = memref.extract_strided_metadata %column
      : !column -> memref<i16>, index, index, index
  %square = memref.reinterpret_cast %base to offset: [%offset], sizes: [2, 2], strides: [1, 2]
      : memref<i16> to !square
  return %column, %square, %stride : !column, !square, index
}
