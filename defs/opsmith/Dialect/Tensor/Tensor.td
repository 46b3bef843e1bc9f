// Tensors: immutable arrays. An op that changes one gives a new one.

#ifndef OPSMITH_TENSOR_TD
#define OPSMITH_TENSOR_TD

include "opsmith/Dialect/Common/Slices.td"
include "opsmith/Dialect/Tensor/Sizes.td"

def Tensor_Dialect : Dialect {
  let name = "tensor";
  let summary = "Making, reading and updating immutable arrays";
  let cppNamespace = "::opsmith::tensor";
  let header = "opsmith/Dialect/Tensor/Tensor.h";
}

class Tensor_Op<string mnemonic, list<Trait> traits = []> : Op<Tensor_Dialect, mnemonic, traits>;

def Tensor_EmptyOp : Tensor_Op<"empty", [Pure]> {
  let summary = "Gives a tensor that has a shape and no contents";
  let description = "Reading its elements is an error. It serves as the destination of other ops.";
  let arguments = (ins Variadic<Index>:$dynamicSizes);
  let results = (outs Res<AnyRankedTensor, "", [MemAlloc]>:$result);
  let rules = [SizesEachDynamicDim<"dynamicSizes", "result">];
  let assemblyFormat = "`(` $dynamicSizes `)` attr-dict `:` type($result)";
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @destination(%n: index) {
      %t = tensor.empty(%n) : tensor<?x8xf32>
      return
    }
  }]];
}

def Tensor_DimOp : DimBase<Tensor_Dialect, AnyTensor> {
  let summary = "Gives the size of a tensor's dimension";
  let examples = [[{
    func.func @columns(%t: tensor<4x?xf32>) {
      %c1 = arith.constant 1 : index
      %n = tensor.dim %t, %c1 : tensor<4x?xf32>
      return
    }
  }]];
}

def Tensor_CastOp : CastBase<Tensor_Dialect, AnyTensor, "true"> {
  let summary = "Changes which of a tensor's sizes are known";
  let description = "A size or rank that becomes known must be the one that the tensor has.";
  let examples = [[{
    func.func @refine(%t: tensor<?x8xf32>) {
      %known = tensor.cast %t : tensor<?x8xf32> to tensor<4x8xf32>
      %unranked = tensor.cast %t : tensor<?x8xf32> to tensor<*xf32>
      return
    }
  }]];
}

def Tensor_ExtractOp : Tensor_Op<"extract", [NoMemoryEffect]> {
  let summary = "Reads one element of a tensor";
  let description = "The indices must be in bounds.";
  let arguments = (ins Arg<AnyRankedTensor, "", [MemRead]>:$tensor, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let rules = [Infer<"result", "elementType(tensor)">, IndexesEach<"tensor", "extract_element">];
  let assemblyFormat = "$tensor `[` $indices `]` attr-dict `:` type($tensor)";
  let resultNames = [ResultName<"result", "extracted">];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @read(%t: tensor<4x8xf32>, %i: index, %j: index) {
      %x = tensor.extract %t[%i, %j] : tensor<4x8xf32>
      return
    }
  }]];
}

def Tensor_InsertOp : Tensor_Op<"insert",
    [NoMemoryEffect, AllTypesMatch<["dest", "result"]>, UpdateOf<"result", "dest">]> {
  let summary = "Replaces one element of a tensor";
  let description = "The indices must be in bounds.";
  let arguments = (ins AnyType:$scalar, Arg<AnyRankedTensor, "", [MemRead, MemWrite]>:$dest,
                       Variadic<Index>:$indices);
  let results = (outs AnyRankedTensor:$result);
  let rules = [Infer<"scalar", "elementType(dest)">, IndexesEach<"dest", "insert">];
  let assemblyFormat = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)";
  let resultNames = [ResultName<"result", "inserted">];
  let examples = [[{
    func.func @write(%x: f32, %t: tensor<4x8xf32>, %i: index, %j: index) {
      %r = tensor.insert %x into %t[%i, %j] : tensor<4x8xf32>
      return
    }
  }]];
}

def Tensor_ExtractSliceOp : Tensor_Op<"extract_slice",
    [NoMemoryEffect, SliceOf<"source", "result">, ViewOf<"result", "source">]> {
  let summary = "Takes a slice of a tensor";
  let description = [{
    In each dimension, takes `size` elements from `offset` on, `stride` apart. The result type may
    leave out dimensions of size 1.
  }];
  let arguments = !con((ins AnyRankedTensor:$source), SliceArguments);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat =
      "$source" # !cast<string>(SliceFormat) # "`:` type($source) `to` type($result)";
  let resultNames = [ResultName<"result", "extracted_slice">];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @slices(%t: tensor<8x16xf32>, %i: index, %n: index) {
      %tile = tensor.extract_slice %t[2, 4] [4, 4] [1, 2] : tensor<8x16xf32> to tensor<4x4xf32>
      %row = tensor.extract_slice %t[%i, 0] [1, %n] [1, 1] : tensor<8x16xf32> to tensor<?xf32>
      return
    }
  }]];
}

class Tensor_InsertSliceBase<string mnemonic, list<Trait> traits>
    : Tensor_Op<mnemonic, traits # [SliceOf<"dest", "source">]> {
  let arguments = !con((ins Arg<AnyRankedTensor, "", [MemRead]>:$source,
                            Arg<AnyRankedTensor, "", [MemRead, MemWrite]>:$dest), SliceArguments);
  let assemblyFormat =
      "$source `into` $dest" # !cast<string>(SliceFormat) # "`:` type($source) `into` type($dest)";
  let hasCanonicalizeMethod = 1;
}

def Tensor_InsertSliceOp : Tensor_InsertSliceBase<"insert_slice",
    [NoMemoryEffect, AllTypesMatch<["dest", "result"]>, UpdateOf<"result", "dest">]> {
  let summary = "Replaces a slice of a tensor";
  let description = "The slice is given as for `tensor.extract_slice`.";
  let results = (outs AnyRankedTensor:$result);
  let resultNames = [ResultName<"result", "inserted_slice">];
  let examples = [[{
    func.func @put_tile(%tile: tensor<4x4xf32>, %t: tensor<8x16xf32>, %i: index) {
      %r = tensor.insert_slice %tile into %t[%i, 4] [4, 4] [1, 1]
          : tensor<4x4xf32> into tensor<8x16xf32>
      return
    }
  }]];
}

def Tensor_ParallelInsertSliceOp
    : Tensor_InsertSliceBase<"parallel_insert_slice", [UnknownEffects]> {
  let summary = "Gives one iteration's slice of an `scf.forall` result";
  let description = [{
    The destination is a shared output of the loop. Iterations write disjoint slices.
  }];
  let rules = [
    Rule<"name(parent(op)) == 'scf.forall.in_parallel'",
         "expects parent op 'scf.forall.in_parallel'">,
    Rule<"contains(arguments(regionsOf(parent(parent(op)))[0]), dest)",
         "may only insert into an output block argument">
  ];
  let examples = [[{
    func.func @repeat_row(%row: tensor<8xf32>, %init: tensor<4x8xf32>) {
      %r = scf.forall (%i) in (4) shared_outs(%out = %init) -> (tensor<4x8xf32>) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %row into %out[%i, 0] [1, 8] [1, 1]
              : tensor<8xf32> into tensor<4x8xf32>
        }
      }
      return
    }
  }]];
}

def Tensor_PadOp : Tensor_Op<"pad",
    [Pure, RecursiveMemoryEffects, AttrSizedOperandSegments, SameOperandsAndResultRank,
     SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Surrounds a tensor with more elements";
  let description = [{
    Adds `low[i]` elements before dimension i and `high[i]` after it. The region computes each new
    element from its indices. `nofold` keeps the op even if it adds nothing.
  }];
  let arguments = (ins Arg<AnyRankedTensor, "", [MemRead]>:$source, Variadic<Index>:$low,
                       Variadic<Index>:$high, DenseI64ArrayAttr:$static_low,
                       DenseI64ArrayAttr:$static_high, UnitAttr:$nofold);
  let results = (outs Res<AnyRankedTensor, "", [MemAlloc]>:$result);
  let regions = (region SizedRegion<1>:$region);
  let blockArguments = [BlockArgs<"indices", "region", "repeat(indexType(), rank(source))">];
  let rules = [
    SizedMixedList<"low", "static_low", "rank(source)", "low padding">,
    SizedMixedList<"high", "static_high", "rank(source)", "high padding">,
    Let<"padded", "[dim(source, i) + static_low[i] + static_high[i] for i in range(rank(source))]">,
    Rule<"all(padded[i] == dynamic || padded[i] == dim(result, i) for i in indices(padded))",
         "specified type {type(result)} does not match the padded sizes {padded}">,
    Rule<"elementType(result) == elementType(source)",
         "expected element type to be {elementType(source)}">,
    Rule<"type(yielded(region)) == [elementType(result)]",
         "expected yield type to match shape element type">
  ];
  let assemblyFormat = [{
    $source (`nofold` $nofold^)? `low` `[` mixed($low, $static_low) `]`
    `high` `[` mixed($high, $static_high) `]` $region attr-dict `:` type($source) `to` type($result)
  }];
  let resultNames = [ResultName<"result", "padded">];
  let hasFolder = 1;
  let examples = [[{
    func.func @border(%t: tensor<4x?xf32>, %zero: f32, %n: index) {
      %r = tensor.pad %t low[1, 0] high[2, %n] {
      ^bb0(%i: index, %j: index):
        tensor.yield %zero : f32
      } : tensor<4x?xf32> to tensor<7x?xf32>
      return
    }
  }]];
}

def Tensor_YieldOp
    : Tensor_Op<"yield", [Pure, Terminator, ParentOneOf<["GenerateOp", "PadOp"]>]> {
  let summary = "Gives the value of one element";
  let description = "Ends the region of a `tensor.generate` or `tensor.pad`.";
  let arguments = (ins AnyType:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
  let examples = [[{
    func.func @pad_with_position(%t: tensor<5xindex>) {
      %r = tensor.pad %t nofold low[0] high[3] {
      ^bb0(%i: index):
        tensor.yield %i : index
      } : tensor<5xindex> to tensor<8xindex>
      return
    }
  }]];
}

def Tensor_ExpandShapeOp : ExpandShapeBase<Tensor_Dialect, AnyRankedTensor> {
  let summary = "Splits dimensions of a tensor";
  let description = [{
    Group i lists the result dimensions that source dimension i becomes, in row-major order.
  }];
  let resultNames = [ResultName<"result", "expanded">];
  let examples = [[{
    func.func @split(%t: tensor<?x12xf32>, %n: index) {
      %r = tensor.expand_shape %t [[0], [1, 2]] output_shape [%n, 3, 4]
          : tensor<?x12xf32> into tensor<?x3x4xf32>
      return
    }
  }]];
}

def Tensor_CollapseShapeOp : CollapseShapeBase<Tensor_Dialect, AnyRankedTensor> {
  let summary = "Merges neighbouring dimensions of a tensor";
  let description = [{
    Group i lists the source dimensions that become result dimension i, in row-major order.
  }];
  let resultNames = [ResultName<"result", "collapsed">];
  let examples = [[{
    func.func @merge(%t: tensor<2x3x4xf32>) {
      %r = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
      return
    }
  }]];
}

include "opsmith/Dialect/Tensor/Composites.td"

#endif
