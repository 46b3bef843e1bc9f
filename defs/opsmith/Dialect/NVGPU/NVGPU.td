// NVIDIA's matrix instructions and asynchronous copies.
//
// The matrix instructions are run by the 32 lanes of a warp together. A matrix is spread over
// their registers in 8x8 pieces: lane l holds row `l / 4` of each, from column `l % 4 * 2` on (for
// elements of 16 bits). A lane's share is a vector with one row for each piece.

#ifndef OPSMITH_NVGPU_TD
#define OPSMITH_NVGPU_TD

include "opsmith/Dialect/GPU/Mapping.td"

def NVGPU_Dialect : Dialect {
  let name = "nvgpu";
  let summary = "Matrix instructions and asynchronous copies of NVIDIA GPUs";
  let cppNamespace = "::opsmith::nvgpu";
  let header = "opsmith/Dialect/NVGPU/NVGPU.h";
}

class NVGPU_Op<string mnemonic, list<Trait> traits = []> : Op<NVGPU_Dialect, mnemonic, traits>;

def NVGPU_AsyncToken : TypeDef<NVGPU_Dialect, "DeviceAsyncToken"> {
  let mnemonic = "device.async.token";
  let summary = "device async token type";
  let description = "Names an asynchronous copy, or a group of them.";
  let examples = ["func.func private @wait(!nvgpu.device.async.token)"];
}

defvar NVGPU_Numbers = [AnyInteger, AnyFloat];
def NVGPU_Fragment : OfRank<VectorOf<NVGPU_Numbers>, [2]>;

// Workgroup memory goes by its name, or by the number 3.
def : Function<"isWorkgroupSpace(space: attr) -> bool", [{
  AddressSpaceAttr.is(space) ? AddressSpaceAttr.value(space) == AddressSpace.Workgroup
  : isIntegerAttr(space) && asInt(space) == 3
}]>;
class NVGPU_IsShared<string buffer>
    : Rule<"present(memorySpace(" # buffer # ")) && isWorkgroupSpace(memorySpace(" # buffer # "))",
           "expected " # buffer # " to be in workgroup memory">;
class NVGPU_IsIndexed<string buffer, string indices>
    : Rule<"size(" # indices # ") == rank(" # buffer # ")",
           "expected {rank(" # buffer # ")} " # indices # ", got {size(" # indices # ")}">;
class NVGPU_HasShape<string fragment, string shape>
    : Rule<"shape(" # fragment # ") == " # shape,
           "expected " # fragment # " to be shaped {" # shape # "}">;

def NVGPU_LdMatrixOp : NVGPU_Op<"ldmatrix", [AllElementTypesMatch<["srcMemref", "res"]>]> {
  let summary = "Loads pieces of a matrix from shared memory into a warp's registers";
  let description = [{
    A piece is 8 rows of 16 aligned bytes. The indices of lane `8 * i + j` give row j of piece i.
    Lane l gets 4 bytes of row `l / 4` of each piece or, with `transpose`, of that column.
  }];
  let arguments = (ins Arg<MemRefOf<NVGPU_Numbers>, "", [MemRead]>:$srcMemref,
                       Variadic<Index>:$indices, BoolAttr:$transpose, I32Attr:$numTiles);
  let results = (outs NVGPU_Fragment:$res);
  let rules = [
    NVGPU_IsShared<"srcMemref">,
    NVGPU_IsIndexed<"srcMemref", "indices">,
    Let<"bits", "bitWidth(elementType(res))">,
    Rule<"bits > 0 && bits <= 32", "works for elements of at most 32 bits">,
    Rule<"!transpose || bits == 16", "can transpose only elements of 16 bits">,
    NVGPU_HasShape<"res", "[numTiles, 32 / bits]">
  ];
  let assemblyFormat =
      "$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)";
  let examples = [[{
    func.func @fragment(%tile: memref<16x16xf16, #gpu.address_space<workgroup>>, %row: index,
                        %column: index) {
      %a = nvgpu.ldmatrix %tile[%row, %column] {numTiles = 4 : i32, transpose = false}
          : memref<16x16xf16, #gpu.address_space<workgroup>> -> vector<4x2xf16>
      return
    }
  }]];
}

def NVGPU_MmaSyncOp : NVGPU_Op<"mma.sync", [NoMemoryEffect, AllTypesMatch<["matrixC", "res"]>,
                                            AllElementTypesMatch<["matrixA", "matrixB"]>]> {
  let summary = "Multiplies and adds matrices that are spread over a warp's registers";
  let description = [{
    Gives A * B + C. `mmaShape` is `[m, n, k]`: A has m rows, and B, which is held transposed, has
    n. Pieces go down the rows first. `tf32Enabled` lets `f32` inputs lose precision.
  }];
  let arguments = (ins NVGPU_Fragment:$matrixA, NVGPU_Fragment:$matrixB, NVGPU_Fragment:$matrixC,
                       ConfinedAttr<I64ArrayAttr, [ArrayCount<3>]>:$mmaShape,
                       UnitAttr:$tf32Enabled);
  let results = (outs NVGPU_Fragment:$res);
  let rules = [
    Let<"element", "elementType(matrixA)">,
    Rule<"contains([floatType('f16'), floatType('bf16'), floatType('f32'), floatType('f64'), "
         "integerType(4), integerType(8)], element)",
         "expected inputs of i4, i8, f16, bf16, f32 or f64, got {element}">,
    Rule<"!tf32Enabled || element == floatType('f32')", "expected tf32 only for f32 inputs">,
    // A lane holds one register of each piece of an input.
    Let<"width", "max(32 / bitWidth(element), 1)">,
    Rule<"all(n > 0 for n in mmaShape) && mmaShape[0] % 8 == 0 && mmaShape[1] % 8 == 0 "
         "&& mmaShape[2] % (4 * width) == 0",
         "expected mmaShape to be whole pieces of {[8, 8, 4 * width]}">,
    Let<"pieces", "[mmaShape[0] / 8, mmaShape[1] / 8, mmaShape[2] / (4 * width)]">,
    NVGPU_HasShape<"matrixA", "[pieces[0] * pieces[2], width]">,
    NVGPU_HasShape<"matrixB", "[pieces[1] * pieces[2], width]">,
    NVGPU_HasShape<"matrixC", "[pieces[0] * pieces[1], 2]">
  ];
  let assemblyFormat = [{
    `(` $matrixA `,` $matrixB `,` $matrixC `)` attr-dict
    `:` `(` type($matrixA) `,` type($matrixB) `,` type($matrixC) `)` `->` type($res)
  }];
  let examples = [[{
    func.func @step(%a: vector<4x2xf16>, %b: vector<2x2xf16>, %c: vector<2x2xf32>) {
      %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]}
          : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
      return
    }
  }]];
}

defvar NVGPU_CopyExample = [{
  func.func @stage(%from: memref<64x64xf32>, %to: memref<64xf32, #gpu.address_space<workgroup>>,
                   %i: index, %count: index) {
    %copy = nvgpu.device_async_copy %from[%i, %i], %to[%i], 4, %count {bypassL1}
        : memref<64x64xf32> to memref<64xf32, #gpu.address_space<workgroup>>
    %group = nvgpu.device_async_create_group %copy
    nvgpu.device_async_wait %group {numGroups = 0 : i32}
    return
  }
}];

class NVGPU_HasUnitStride<string buffer>
    : Rule<"rank(" # buffer # ") == 0 || (isStrided(" # buffer # ") && last(strides(" # buffer
           # ")) == 1)", "the last dimension of " # buffer # " must have unit stride">;

def NVGPU_DeviceAsyncCopyOp : NVGPU_Op<"device_async_copy",
    [AttrSizedOperandSegments, AllElementTypesMatch<["src", "dst"]>]> {
  let summary = "Starts a copy from global to shared memory";
  let description = [{
    Writes `dstElements` elements, of which those past `srcElements` are zero. Both places are
    aligned to that many. The thread may rely on them once it has waited for the copy's group, and
    other threads after a barrier that follows the wait.
  }];
  let arguments = (ins Arg<MemRefOf<NVGPU_Numbers>, "", [MemWrite]>:$dst,
                       Variadic<Index>:$dstIndices,
                       Arg<MemRefOf<NVGPU_Numbers>, "", [MemRead]>:$src,
                       Variadic<Index>:$srcIndices, IndexAttr:$dstElements,
                       Optional<Index>:$srcElements, UnitAttr:$bypassL1);
  let results = (outs NVGPU_AsyncToken:$asyncToken);
  let rules = [
    NVGPU_HasUnitStride<"src">,
    NVGPU_HasUnitStride<"dst">,
    NVGPU_IsShared<"dst">,
    NVGPU_IsIndexed<"src", "srcIndices">,
    NVGPU_IsIndexed<"dst", "dstIndices">,
    Let<"bytes", "bitWidth(elementType(dst)) * dstElements / 8">,
    Rule<"contains([4, 8, 16], bytes)", "must copy 4, 8 or 16 bytes, not {bytes}">,
    Rule<"!bypassL1 || bytes == 16", "can bypass L1 only if it copies 16 bytes">
  ];
  let assemblyFormat = [{
    $src `[` $srcIndices `]` `,` $dst `[` $dstIndices `]` `,` $dstElements (`,` $srcElements^)?
    attr-dict `:` type($src) `to` type($dst)
  }];
  let examples = [NVGPU_CopyExample];
}

def NVGPU_DeviceAsyncCreateGroupOp : NVGPU_Op<"device_async_create_group"> {
  let summary = "Closes a group of asynchronous copies";
  let description = [{
    The group holds every copy that the thread has started since its last group, and may be empty.
  }];
  let arguments = (ins Variadic<NVGPU_AsyncToken>:$inputTokens);
  let results = (outs NVGPU_AsyncToken:$asyncToken);
  let assemblyFormat = "$inputTokens attr-dict";
  let examples = [NVGPU_CopyExample];
}

def NVGPU_DeviceAsyncWaitOp : NVGPU_Op<"device_async_wait"> {
  let summary = "Waits for groups of asynchronous copies";
  let description = [{
    Waits for all of the thread's groups but the latest `numGroups`, which is 0 by default.
  }];
  let arguments = (ins NVGPU_AsyncToken:$asyncDependencies,
                       OptionalAttr<ConfinedAttr<I32Attr, [IntNonNegative]>>:$numGroups);
  let assemblyFormat = "$asyncDependencies attr-dict";
  let examples = [NVGPU_CopyExample];
}

#endif
