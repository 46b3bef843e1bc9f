// Only the run itself prints, and not the reference that it is checked against.
// RUN: opsmith-run %s --check | FileCheck %s --strict-whitespace --match-full-lines
// RUN: opsmith-opt %s --canonicalize --check-rewrites -o /dev/null | count 0

//      CHECK:rank 2, ( 0.5 )
// CHECK-NEXT:( ( 1, -2 ), ( 3, 4 ) )
// CHECK-NEXT:2
// CHECK-NEXT:check passed{{.*}}
memref.global "private" @counter : memref<i32> = dense<0>

func.func @increment() {
  %counter = memref.get_global @counter : memref<i32>
  %old = memref.load %counter[] : memref<i32>
  %one = arith.constant 1 : i32
  %new = arith.addi %old, %one : i32
  memref.store %new, %counter[] : memref<i32>
  return
}

func.func @main() {
  %matrix = arith.constant dense<0> : tensor<2x3xi8>
  %unranked = tensor.cast %matrix : tensor<2x3xi8> to tensor<*xi8>
  %rank = tensor.rank %unranked : tensor<*xi8>
  %half = arith.constant 0.5 : f32
  vector.print str "rank "
  vector.print %rank : index punctuation <comma>
  vector.print punctuation <open>
  vector.print %half : f32 punctuation <close>
  vector.print

  %vector = arith.constant dense<[[1, -2], [3, 4]]> : vector<2x2xi16>
  vector.print %vector : vector<2x2xi16>

  call @increment() : () -> ()
  call @increment() : () -> ()
  %counter = memref.get_global @counter : memref<i32>
  %count = memref.load %counter[] : memref<i32>
  vector.print %count : i32
  return
}
