// The structured ops. Structured.td says what they have in common.

#ifndef OPSMITH_LINALG_TD
#define OPSMITH_LINALG_TD

include "opsmith/Dialect/Linalg/Structured.td"
include "opsmith/Dialect/Linalg/Packing.td"

def Linalg_IteratorTypeArrayAttr
    : TypedArrayAttrBase<Linalg_IteratorTypeAttr, "array of iterator types">;

def Linalg_GenericOp : StructuredOpBase<Linalg_Dialect, "generic", "inputs", "outputs", "outputs",
    [AttrSizedOperandSegments, ResultsOfInits<"outputs">]> {
  let summary = "Spells out any structured op";
  let description = [{
    The indexing maps, the kinds of the loops and the scalar body are all written in the IR.
  }];
  let arguments = !con(InsAndOuts, (ins AffineMapArrayAttr:$indexing_maps,
                                        Linalg_IteratorTypeArrayAttr:$iterator_types,
                                        OptionalAttr<StrAttr>:$doc,
                                        OptionalAttr<StrAttr>:$library_call));
  let indexingMaps = "indexing_maps";
  let iteratorTypes = "[IteratorTypeAttr.value(t) for t in iterator_types]";
  let assemblyFormat = "dict($doc, $indexing_maps, $iterator_types, $library_call)"
      # InsAndOutsFormat<>.text # "(`attrs` `=` attr-dict^)? $region"
      # !cast<string>(TensorResultsFormat);
  let examples = [[{
    func.func @row_sums(%m: tensor<4x8xf32>, %init: tensor<4xf32>) {
      %sums = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
          iterator_types = ["parallel", "reduction"]}
          ins(%m : tensor<4x8xf32>) outs(%init : tensor<4xf32>) {
      ^bb0(%x: f32, %sum: f32):
        %next = arith.addf %sum, %x : f32
        linalg.yield %next : f32
      } -> tensor<4xf32>
      return
    }
  }], [{
    func.func @scale(%factor: f32, %v: memref<?xf32>) {
      linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
          ins(%factor : f32) outs(%v : memref<?xf32>) {
      ^bb0(%f: f32, %x: f32):
        %scaled = arith.mulf %f, %x : f32
        linalg.yield %scaled : f32
      }
      return
    }
  }]];
}

def Linalg_IndexOp : Op<Linalg_Dialect, "index", [Pure]> {
  let summary = "Gives the index of one loop of the enclosing structured op";
  let description = "Loops are numbered from the outermost, 0.";
  let arguments = (ins ConfinedAttr<I64Attr, [IntMinValue<0>]>:$dim);
  let results = (outs Index:$result);
  let rules = [
    Rule<"StructuredOp.is(parent(op))", "expected parent op with LinalgOp interface">,
    Let<"numLoops", "size(StructuredOp.iteratorTypes(parent(op)))">,
    Rule<"dim < numLoops",
         "expected dim ({dim}) to be lower than the number of loops ({numLoops}) of the enclosing "
         "LinalgOp">
  ];
  let assemblyFormat = "$dim attr-dict `:` type($result)";
  let examples = [[{
    func.func @iota(%out: memref<8xindex>) {
      linalg.map outs(%out : memref<8xindex>) (%old: index) {
        %i = linalg.index 0 : index
        linalg.yield %i : index
      }
      return
    }
  }]];
}

// Element by element.

defvar Linalg_CastAttribute =
    (ins DefaultValuedOptionalAttr<Linalg_TypeFnAttr, "cast_signed">:$cast);

def Linalg_FillOp : NamedStructuredOp<Linalg_Dialect, "fill", 1> {
  let summary = "Sets every element to one value";
  let description = "The input is a scalar of the init's element type.";
  let indexingMaps = "[projection(rank(outputs[0]), []), identityMap(rank(outputs[0]))]";
  let iteratorTypes = "parallelLoops(rank(outputs[0]))";
  let body = "[ins[0]]";
  let rules = [
    Rule<"!isIndexed(inputs[0])", "expected op with scalar input">,
    Rule<"type(inputs[0]) == elementType(outputs[0])",
         "expected fill value type ({type(inputs[0])}) to match output element type "
         "({elementType(outputs[0])})">
  ];
  let examples = [[{
    func.func @fill_tensor(%x: f32, %init: tensor<4x?xf32>) {
      %r = linalg.fill ins(%x : f32) outs(%init : tensor<4x?xf32>) -> tensor<4x?xf32>
      return
    }
  }], [{
    func.func @fill_buffer(%x: i8, %out: memref<16xi8>) {
      linalg.fill ins(%x : i8) outs(%out : memref<16xi8>)
      return
    }
  }]];
}

def Linalg_CopyOp : NamedStructuredOp<Linalg_Dialect, "copy", 1, Linalg_CastAttribute> {
  let summary = "Copies every element";
  let description = "Elements are converted to the init's type, integers as `cast` says.";
  let indexingMaps = "elementwiseMaps(operands)";
  let iteratorTypes = "parallelLoops(rank(outputs[0]))";
  let body = "[convert(ins[0], outs[0], cast)]";
  let examples = [[{
    func.func @copy(%in: memref<4x8xf32>, %out: memref<4x8xf32>) {
      linalg.copy ins(%in : memref<4x8xf32>) outs(%out : memref<4x8xf32>)
      return
    }
  }], [{
    func.func @widen(%in: tensor<?xi8>, %init: tensor<?xi32>) {
      %r = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%in : tensor<?xi8>)
          outs(%init : tensor<?xi32>) -> tensor<?xi32>
      return
    }
  }]];
}

// One input and one init, whose elements only move.

class Linalg_StructuredOp<string mnemonic, dag attribute>
    : StructuredOpBase<Linalg_Dialect, mnemonic, "[input]", "[init]", "init",
                       [AllElementTypesMatch<["input", "init"]>, ResultsOfInits<"[init]">]> {
  let arguments = !con((ins StructuredInput<TensorOrMemref>:$input,
                            StructuredInit<TensorOrMemref>:$init), attribute);
  let iteratorTypes = "parallelLoops(rank(init))";
  let body = "[ins[0]]";
  defvar name = !getdagname(attribute, 0);
  let assemblyFormat = "prop-dict also-attr-dict `ins` `(` $input `:` type($input) `)` "
                       "`outs` `(` $init `:` type($init) `)` also-attr-dict "
                       "`" # name # "` `=` $" # name # " attr-dict";
}

def Linalg_TransposeOp : Linalg_StructuredOp<"transpose", (ins PermutationAttr:$permutation)> {
  let summary = "Permutes dimensions, moving the data";
  let description = [{
    Result dimension i is input dimension `permutation[i]`, as in NumPy. `memref.transpose` gives a
    view, and moves nothing.
  }];
  let rules = [
    Rule<"rank(input) == rank(init)",
         "input rank {rank(input)} does not match init rank {rank(init)}">,
    Rule<"size(permutation) == rank(input)",
         "size of permutation {size(permutation)} does not match the argument rank {rank(input)}">,
    ForEach<"i", "range(rank(init))", Rule<"dim(init, i) == dim(input, permutation[i])",
            "dim(result, {i}) = {dim(init, i)} doesn't match "
            "dim(input, permutation[{i}]) = {dim(input, permutation[i])}">>
  ];
  let indexingMaps = "[projection(rank(init), inverse(permutation)), identityMap(rank(init))]";
  let resultNames = [ResultName<"results", "transposed">];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @rotate(%in: tensor<2x3x4xf32>, %init: tensor<3x4x2xf32>) {
      %r = linalg.transpose ins(%in : tensor<2x3x4xf32>) outs(%init : tensor<3x4x2xf32>)
          permutation = [1, 2, 0]
      return
    }
  }], [{
    func.func @swap(%in: memref<?x8xf16>, %out: memref<8x?xf16>) {
      linalg.transpose ins(%in : memref<?x8xf16>) outs(%out : memref<8x?xf16>)
          permutation = [1, 0]
      return
    }
  }]];
}

// `dimensions` are distinct dimensions of `large`, and `small` has the sizes of the others.
class Linalg_DropsDims<string large, string small> : Checks<[
  ForEach<"d", "dimensions", Rule<"d >= 0 && d < rank(" # large # ")",
          "dimension {d} is out of range: expected one in [0, {rank(" # large # ") - 1}]">>,
  Rule<"isDistinct(dimensions)", "dimensions {dimensions} should be distinct">,
  Rule<"shape(" # small # ") == without(shape(" # large # "), dimensions)",
       "expected {type(" # small # ")} to have the sizes {without(shape(" # large
       # "), dimensions)} "
       "of {type(" # large # ")} without dimensions {dimensions}">
]>;
def : Function<"dropping(numDims: int, dropped: list<int>) -> map",
               "projection(numDims, without(range(numDims), dropped))">;

def Linalg_BroadcastOp : Linalg_StructuredOp<"broadcast", (ins DenseI64ArrayAttr:$dimensions)> {
  let summary = "Repeats the input along new dimensions";
  let description = "`dimensions` lists those of the init that the input lacks.";
  let rules = [Linalg_DropsDims<"init", "input">];
  let indexingMaps = "[dropping(rank(init), dimensions), identityMap(rank(init))]";
  let resultNames = [ResultName<"results", "broadcasted">];
  let examples = [[{
    func.func @repeat_row(%row: tensor<8xf32>, %init: tensor<4x8xf32>) {
      %r = linalg.broadcast ins(%row : tensor<8xf32>) outs(%init : tensor<4x8xf32>)
          dimensions = [0]
      return
    }
  }]];
}

// Ops whose body is written in the IR, as a region or as one op's name: `{ arith.addf }`.

class Linalg_SameShapes<string values> : Rule<"allEqual([shape(v) for v in " # values # "])",
    "expects the same shape for all of {type(" # values # ")}">;

def Linalg_MapOp : StructuredOpBase<Linalg_Dialect, "map", "inputs", "[init]", "init",
                                    [ResultsOfInits<"[init]">]> {
  let summary = "Computes each element from the inputs' elements at the same position";
  let description = "All operands have one shape. The short form's op takes the inputs' elements.";
  let arguments = (ins StructuredInput<Variadic<TensorOrMemref>>:$inputs,
                       StructuredInit<TensorOrMemref>:$init);
  let rules = [Linalg_SameShapes<"operands">];
  let indexingMaps = "repeat(identityMap(rank(init)), size(operands))";
  let iteratorTypes = "parallelLoops(rank(init))";
  let assemblyFormat = [{
    `` custom<ShortBody>($region) also-attr-dict (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    `outs` `(` $init `:` type($init) `)`
    attr-dict `` custom<MapperBody>($region, $ins, type($inputs), type($init))
  }];
  let resultNames = [ResultName<"results", "mapped">];
  let examples = [[{
    func.func @add(%a: tensor<8xf32>, %b: tensor<8xf32>, %init: tensor<8xf32>) {
      %r = linalg.map { arith.addf } ins(%a, %b : tensor<8xf32>, tensor<8xf32>)
          outs(%init : tensor<8xf32>)
      return
    }
  }], [{
    func.func @square(%in: memref<?xi32>, %out: memref<?xi32>) {
      linalg.map ins(%in : memref<?xi32>) outs(%out : memref<?xi32>) (%x: i32, %old: i32) {
        %square = arith.muli %x, %x : i32
        linalg.yield %square : i32
      }
      return
    }
  }]];
}

def Linalg_ReduceOp : StructuredOpBase<Linalg_Dialect, "reduce", "inputs", "inits", "inits",
    [SameVariadicOperandSize, ResultsOfInits<"inits">]> {
  let summary = "Combines the elements along some dimensions";
  let description = [{
    Each init is an input without `dimensions`. The short form's op takes the init's element first.
  }];
  let arguments = (ins StructuredInput<Variadic<TensorOrMemref>>:$inputs,
                       StructuredInit<Variadic<TensorOrMemref>>:$inits,
                       ConfinedAttr<DenseI64ArrayAttr, [ArrayIncreasing]>:$dimensions);
  let rules = [
    Rule<"size(inputs) > 0 && size(inputs) == size(inits)",
         "expects as many inits as inputs, and at least one">,
    Linalg_SameShapes<"inputs">,
    Linalg_SameShapes<"inits">,
    Linalg_DropsDims<"inputs[0]", "inits[0]">
  ];
  let indexingMaps = [{
    repeat(identityMap(rank(inputs[0])), size(inputs))
      + repeat(dropping(rank(inputs[0]), dimensions), size(inits))
  }];
  let iteratorTypes = "loops(rank(inputs[0]), dimensions)";
  let assemblyFormat = [{
    `` custom<ShortBody>($region) also-attr-dict `ins` `(` $inputs `:` type($inputs) `)`
    `outs` `(` $inits `:` type($inits) `)` also-attr-dict `dimensions` `=` $dimensions
    attr-dict `` custom<CombinerBody>($region, $ins, type($inputs), type($inits))
  }];
  let resultNames = [ResultName<"results", "reduced">];
  let examples = [[{
    func.func @row_sums(%m: tensor<4x8xf32>, %init: tensor<4xf32>) {
      %r = linalg.reduce { arith.addf } ins(%m : tensor<4x8xf32>) outs(%init : tensor<4xf32>)
          dimensions = [1]
      return
    }
  }], [{
    func.func @largest(%m: memref<?x?xi8>, %out: memref<i32>) {
      linalg.reduce ins(%m : memref<?x?xi8>) outs(%out : memref<i32>) dimensions = [0, 1]
          (%x: i8, %best: i32) {
        %wide = arith.extsi %x : i8 to i32
        %next = arith.maxsi %best, %wide : i32
        linalg.yield %next : i32
      }
      return
    }
  }]];
}

include "opsmith/Dialect/Linalg/Elementwise.td"
include "opsmith/Dialect/Linalg/Contractions.td"
include "opsmith/Dialect/Linalg/Convolutions.td"
include "opsmith/Dialect/Linalg/Decompositions.td"
include "opsmith/Dialect/Linalg/Softmax.td"

#endif
