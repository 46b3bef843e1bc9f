// A kernel stages and swizzles the tiles that a lowering_config asks for, whatever its schedule.
// RUN: split-file %s %t
// DEFINE: %{file} =
// DEFINE: %{check} = opsmith-run %{file} --backend=cuda-emulator --check 2> %t/log \
// DEFINE:   && not grep -P 'remark: (?!this op runs on one thread)' %t/log \
// DEFINE:   && opsmith-cuda %{file} | FileCheck %s
// CHECK: __global__
// CHECK: {{ \^ }}
// No operand is copied whole.
// CHECK-NOT: opsmith::Workspace

// With no schedule.
// REDEFINE: %{file} = %t/matmul
// RUN: %{check}

// Whole operands that are already copied go back to being requests.
// RUN: opsmith-opt %t/matmul --iree-codegen-gpu-promote-matmul-operands -o %t/promoted
// REDEFINE: %{file} = %t/promoted
// RUN: %{check}

// RUN: cat %t/matmul %t/threads > %t/by-threads
// REDEFINE: %{file} = %t/by-threads
// RUN: %{check}

// RUN: cat %t/matmul %t/tiles > %t/by-tiles
// REDEFINE: %{file} = %t/by-tiles
// RUN: %{check}

// REDEFINE: %{file} = %t/long
// RUN: %{check}

// A hint on a whole buffer moves to the tiles of an elementwise op.
// REDEFINE: %{file} = %t/buffer
// RUN: %{check}

// Each thread of a launch stages a row of its own, a part at a time.
// REDEFINE: %{file} = %t/launch
// RUN: %{check}

// RUN: opsmith-cuda %t/returned -o %t/returned.cu 2>&1 | FileCheck %s --check-prefix=REMARK
// REMARK: remark: this swizzle is not applied: only tiles are swizzled

// The swizzle is what removes the conflicts of reading down a column.
// RUN: opsmith-run %t/columns --backend=cuda-emulator --check --report - | FileCheck %s --check-prefix=NONE
// RUN: sed 's/xor_shuffle<32, 1>/xor_shuffle<32, 32>/' %t/columns > %t/unswizzled
// RUN: opsmith-run %t/unswizzled --backend=cuda-emulator --report - | FileCheck %s --check-prefix=MANY
// NONE: "shared_bank_conflicts": 0
// MANY: "shared_bank_conflicts": {{[1-9]}}

//--- matmul
#xor = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config,
                                 swizzle = #iree_codegen.xor_shuffle<16, 4>>
#rotate = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.use_global_load_dma,
                                    swizzle = #iree_codegen.rotate_rows<12, 4>>
#config = #iree_gpu.lowering_config<{promote_operands = [0, 1], promotion_types = [#xor, #rotate]}>
!c = tensor<40x36xf32>
func.func @main(%x: tensor<50x40xf32>, %b: tensor<50x36xf32>, %c: !c) -> !c {
  %e = tensor.empty() : tensor<40x50xf32>
  %a = linalg.transpose ins(%x : tensor<50x40xf32>) outs(%e : tensor<40x50xf32>) permutation = [1, 0]
  %r = linalg.matmul {lowering_config = #config} ins(%a, %b : tensor<40x50xf32>, tensor<50x36xf32>)
      outs(%c : !c) -> !c
  return %r : !c
}

//--- threads
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %block, %grid = transform.structured.tile_using_forall %matmul tile_sizes [16, 16]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %step, %loop = transform.structured.tile_using_for %block tile_sizes [0, 0, 16] : (!op) -> (!op, !op)
    %part, %threads = transform.structured.tile_using_forall %step tile_sizes [2, 2]
        (mapping = [#gpu.thread<y>, #gpu.thread<x>]) : (!op) -> (!op, !op)
    transform.yield
  }
}

//--- tiles
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    %block, %grid = transform.structured.tile_using_forall %matmul tile_sizes [16, 16]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    %step, %loop = transform.structured.tile_using_for %block tile_sizes [0, 0, 16] : (!op) -> (!op, !op)
    transform.gpu.promote_operands %step : !op
    transform.yield
  }
}

//--- long
// The operand is larger than shared memory.
#xor = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config,
                                 swizzle = #iree_codegen.xor_shuffle<32, 4>>
#config = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = [#xor]}>
func.func @main(%x: memref<70000xi32>, %sum: memref<i32>) {
  linalg.dot {lowering_config = #config} ins(%x, %x : memref<70000xi32>, memref<70000xi32>)
      outs(%sum : memref<i32>)
  return
}

//--- buffer
!v = memref<4096xf32>
func.func @main(%a: !v, %b: !v) {
  %hint = iree_codegen.swizzle_hint %a[#iree_codegen.xor_shuffle<32, 4>] : !v
  linalg.map { math.absf } ins(%hint : !v) outs(%b : !v)
  return
}

//--- launch
#xor = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config,
                                 swizzle = #iree_codegen.xor_shuffle<32, 1>>
#config = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = [#xor]}>
!row = memref<3000xi32, strided<[1], offset: ?>>
!cell = memref<i32, strided<[], offset: ?>>
func.func @main(%a: memref<32x3000xi32>, %sums: memref<32xi32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %row = memref.subview %a[%tx, 0] [1, 3000] [1, 1] : memref<32x3000xi32> to !row
    %sum = memref.subview %sums[%tx] [1] [1] : memref<32xi32> to !cell
    linalg.dot {lowering_config = #config} ins(%row, %row : !row, !row) outs(%sum : !cell)
    gpu.terminator
  }
  return
}

//--- returned
!v = tensor<64xf32>
func.func @main(%a: !v) -> !v {
  %empty = tensor.empty() : !v
  %hint = iree_codegen.swizzle_hint %empty[#iree_codegen.xor_shuffle<32, 4>] : !v
  %r = linalg.copy ins(%a : !v) outs(%hint : !v) -> !v
  return %r : !v
}

//--- columns
#xor = #iree_gpu.swizzle_operand<copy_config = #iree_gpu.derived_thread_config,
                                 swizzle = #iree_codegen.xor_shuffle<32, 1>>
#config = #iree_gpu.lowering_config<{promote_operands = [0], promotion_types = [#xor]}>
!m = memref<64x64xf32>
!op = !transform.any_op
func.func @main(%a: !m, %b: !m) {
  linalg.transpose ins(%a : !m) outs(%b : !m) permutation = [1, 0] {lowering_config = #config}
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %transpose = transform.structured.match ops{["linalg.transpose"]} in %root : (!op) -> !op
    %block, %grid = transform.structured.tile_using_forall %transpose tile_sizes [32, 32]
        (mapping = [#gpu.block<y>, #gpu.block<x>]) : (!op) -> (!op, !op)
    transform.yield
  }
}
