// The link between tensors and the buffers that will hold them.

#ifndef OPSMITH_BUFFERIZATION_TD
#define OPSMITH_BUFFERIZATION_TD

include "opsmith/Dialect/MemRef/MemRef.td"
include "opsmith/Dialect/Tensor/Tensor.td"

def Bufferization_Dialect : Dialect {
  let name = "bufferization";
  let summary = "The link between tensors and the buffers that will hold them";
  let cppNamespace = "::opsmith::bufferization";
  let header = "opsmith/Dialect/Bufferization/Bufferization.h";
  let attributeRules = [
    When<"place == 'op'", [
      Rule<"key == 'bufferization.manual_deallocation'",
           "has attribute '{key}', which the bufferization dialect does not know">,
      Rule<"contains(['memref.alloc', 'memref.alloca', 'memref.dealloc'], name(op))",
           "cannot have '{key}', as it neither allocates nor frees">
    ]>,
    When<"place == 'argument'", [
      Rule<[{
        key == 'bufferization.writable' ? BoolAttr.is(value)
        : key == 'bufferization.access'
          ? isStringAttr(value)
            && contains(['none', 'read', 'write', 'read-write'], asString(value))
        : key == 'bufferization.buffer_layout' && (isMap(value) || isStridedLayoutAttr(value))
      }], "has an argument with the unknown attribute {key} = {value}">,
      Rule<"key != 'bufferization.writable' || size(blocks(regions[0])) > 0",
           "has no body, so its arguments cannot have '{key}'">
    ]>
  ];
}

def Bufferization_MaterializeInDestinationOp
    : Op<Bufferization_Dialect, "materialize_in_destination",
    [AllElementTypesMatch<["source", "dest"]>, UpdateOf<"result", "dest">]> {
  let summary = "Puts a tensor's elements in a given tensor or buffer";
  let description = [{
    With a tensor destination, the result is that tensor updated. A memref must be marked
    `writable`.
  }];
  let arguments = (ins Arg<AnyTensor, "", [MemRead]>:$source,
                       Arg<AnyTypeOf<[AnyTensor, AnyRankedOrUnrankedMemRef]>, "", [MemWrite]>:$dest,
                       UnitAttr:$restrict, UnitAttr:$writable);
  let results = (outs Optional<AnyTensor>:$result);
  let rules = [
    Infer<"result", "isTensor(dest) ? [type(dest)] : []",
          "must have a result of the destination's type exactly if that is a tensor">,
    Rule<"!restrict || isAnyMemRef(dest)", "'restrict' is valid only for memref destinations">,
    Rule<"writable == isAnyMemRef(dest)",
         "'writable' must be specified exactly if the destination is a memref">,
    Rule<"hasRank(source) == hasRank(dest) && canHaveSameShape(source, dest)",
         "source/destination shapes are incompatible">
  ];
  let assemblyFormat = [{
    $source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict
    `:` functional-type(operands, results)
  }];
  let examples = [[{
    func.func @into_tensor(%t: tensor<4xf32>, %dest: tensor<4xf32>) {
      %r = bufferization.materialize_in_destination %t in %dest
          : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      return
    }
  }], [{
    func.func @into_buffer(%t: tensor<?xf32>, %dest: memref<?xf32>) {
      bufferization.materialize_in_destination %t in writable %dest
          : (tensor<?xf32>, memref<?xf32>) -> ()
      return
    }
  }]];
}

def Bufferization_AllocTensorOp
    : Op<Bufferization_Dialect, "alloc_tensor", [AttrSizedOperandSegments]> {
  let summary = "Gives a tensor that is to have a buffer of its own";
  let description = [{
    It has the elements of `copy`, or else no contents and a size operand for each `?`.
    Bufferization chooses the memory, and ignores `size_hint` and `memory_space`.
  }];
  let arguments = (ins Variadic<Index>:$dynamic_sizes,
                       Arg<Optional<AnyTensor>, "", [MemRead]>:$copy, Optional<Index>:$size_hint,
                       OptionalAttr<AnyAttr>:$memory_space);
  let results = (outs Res<AnyTensor, "", [MemAlloc]>:$result);
  let rules = [
    When<"!present(copy)", [SizesEachDynamicDim<"dynamic_sizes", "result">]>,
    Rule<"!present(copy) || size(dynamic_sizes) == 0",
         "has {size(dynamic_sizes)} dynamic sizes, but takes none with 'copy'">,
    SameType<["copy", "result"], "requires 'copy' to have the type of the result">
  ];
  let assemblyFormat = [{
    `(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict
    `:` type($result)
  }];
  let decomposition = (choose "present(copy)", $copy, (Tensor_EmptyOp $dynamic_sizes));
  let examples = [[{
    func.func @allocate(%n: index, %t: tensor<4xf32>) {
      %empty = bufferization.alloc_tensor(%n) : tensor<?x8xf32>
      %copy = bufferization.alloc_tensor() copy(%t) : tensor<4xf32>
      return
    }
  }]];
}

// The two have the same shape, or are both unranked, and have the same element type.
class Bufferization_SameElements<string tensor, string buffer> : Trait<[
  Rule<"hasRank(" # tensor # ") ? hasRank(" # buffer # ") && shape(" # tensor # ") == shape("
       # buffer # ") : !hasRank(" # buffer # ")",
       "{type(" # tensor # ")} and {type(" # buffer # ")} have different shapes">
]> {
  let traits = [SameOperandsAndResultElementType];
}

def Bufferization_ToTensorOp
    : Op<Bufferization_Dialect, "to_tensor", [Bufferization_SameElements<"result", "buffer">]> {
  let summary = "Reads a buffer as a tensor";
  let description = [{
    The tensor has the elements that the buffer has when the op runs. `restrict` states that no
    other tensor is made from the buffer, and `writable` that bufferization may overwrite it.
  }];
  let arguments = (ins Arg<AnyRankedOrUnrankedMemRef, "", [MemRead]>:$buffer, UnitAttr:$restrict,
                       UnitAttr:$writable);
  let results = (outs AnyTensor:$result);
  let assemblyFormat = [{
    $buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict
    `:` type($buffer) `to` type($result)
  }];
  let examples = [InFunction<"%m: memref<4x?xf32>",
      "%t = bufferization.to_tensor %m restrict : memref<4x?xf32> to tensor<4x?xf32>">.text];
}

def Bufferization_ToBufferOp : Op<Bufferization_Dialect, "to_buffer",
    [Bufferization_SameElements<"tensor", "buffer">]> {
  let summary = "Gives a buffer that holds a tensor's elements";
  let description = [{
    The buffer is a new one, which nothing frees. `read_only` states that it is never written.
  }];
  let arguments = (ins AnyTensor:$tensor, UnitAttr:$read_only);
  let results = (outs Res<AnyRankedOrUnrankedMemRef, "", [MemAlloc]>:$buffer);
  let assemblyFormat =
      "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)";
  let decomposition = (sequence
    Rule<"hasRank(tensor)", "the tensor has no rank">,
    "numLayoutSymbols(buffer) == 0 ? buffer : withShape(buffer, shape(buffer))":$allocatedType,
    (MemRef_AllocOp:$allocation
        "[createTensorSize(tensor, d) for d in range(rank(tensor)) if dim(tensor, d) == dynamic]",
        ?, (returnType $allocatedType)),
    (Bufferization_MaterializeInDestinationOp $tensor, $allocation, false, true),
    (choose "allocatedType == buffer", $allocation, (MemRef_CastOp $allocation)));
  let examples = [InFunction<"%t: tensor<4x?xf32>",
      "%m = bufferization.to_buffer %t read_only : tensor<4x?xf32> to memref<4x?xf32>">.text];
}

#endif
