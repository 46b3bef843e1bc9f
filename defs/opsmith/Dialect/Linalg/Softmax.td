// linalg.softmax. It is several loop nests, so it is not a structured op.

include "opsmith/Dialect/Math/Math.td"
include "opsmith/Dialect/MemRef/MemRef.td"

def : Function<"createShapedSize(shaped: value, d: int) -> value", [{
  isMemRef(shaped) && dim(shaped, d) == dynamic
  ? MemRef_DimOp.create([shaped, createIndex(d)], Index) : createTensorSize(shaped, d)
}]>;

// A tensor or a memref, as `source` is, that has its sizes without dimension `axis` and is filled
// with `initial`.
def : DecompositionFunction<"createAccumulator(source: value, axis: int, initial: value) -> value",
  (sequence
    "withElementType(withShape(source, without(shape(source), [axis])), initial)":$reducedType,
    [{
      [createShapedSize(source, d) for d in range(rank(source))
       if d != axis && dim(source, d) == dynamic]
    }]:$sizes,
    (choose:$init "isTensor(source)", (Tensor_EmptyOp $sizes, (returnType $reducedType)),
                  (MemRef_AllocOp $sizes, ?, (returnType $reducedType))),
    (Linalg_FillOp:$filled $initial, $init),
    "last([init] + filled)")>;

// exp(x - maximum), in the type `to`.
def : DecompositionFunction<"createShiftedExp(x: value, maximum: value, to: type) -> value",
  (Math_ExpOp (Arith_SubFOp "convert(x, to)", "convert(maximum, to)"))>;

def Linalg_SoftmaxOp : Op<Linalg_Dialect, "softmax",
    [AllElementTypesMatch<["input", "output"]>, ResultsOfInits<"[output]">,
     UpdateOf<"results", "output">]> {
  let summary = "Normalizes exponentials along one dimension";
  let description = [{
    Each element x becomes `exp(x - m) / sum(exp(x - m))`, where the maximum m and the sum run along
    `dimension`. Floats of fewer than 32 bits are computed in `f32`.
  }];
  let arguments = (ins StructuredInput<AnyShaped>:$input,
                       Arg<TensorOrMemref, "", [MemWrite]>:$output, I64Attr:$dimension);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let rules = [
    Rule<"hasRank(input) && canMatch(shape(input), shape(output))",
         "input type {type(input)} and output type {type(output)} have incompatible shapes">,
    Rule<"dimension >= 0 && dimension < rank(input)",
         "dimension {dimension} is out of range for rank {rank(input)}">
  ];
  let assemblyFormat = [{
    attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)`
    `outs` `(` $output `:` type($output) `)` (`->` type($results)^)?
  }];
  // On memrefs a structured op has no results, so `last([init] + updated)` is its updated init.
  let decomposition = (sequence
    Rule<"isMemRef(input) == isMemRef(output) && !isVector(input) && isFloat(elementType(input))",
         "expected two tensors or two memrefs of floats, but got {type(input)} and {type(output)}">,
    [{
      [assertEqual(createShapedSize(input, d), createShapedSize(output, d),
                   'linalg.softmax: the sizes of dimension {d} differ')
       for d in range(rank(input)) if input != output]
    }],
    "elementType(input)":$element,
    "bitWidth(element) < 32 ? F32 : element":$wide,
    "identityMap(rank(input))":$elementMap,
    "dropping(rank(input), [dimension])":$rowMap,
    "getIteratorAttrs(rank(input), [dimension])":$reducingLoops,

    "createAccumulator(input, dimension, createConstant(element, -infinity()))":$initialMaxima,
    (Linalg_GenericOp:$updatedMaxima $input, $initialMaxima, "[elementMap, rowMap]", $reducingLoops,
        (region (Linalg_YieldOp (Arith_MaximumFOp "outs[0]", "ins[0]")))),
    "last([initialMaxima] + updatedMaxima)":$maxima,

    "createAccumulator(input, dimension, createConstant(wide, 0))":$initialSums,
    (Linalg_GenericOp:$updatedSums "[input, maxima]", $initialSums, "[elementMap, rowMap, rowMap]",
        $reducingLoops,
        (region (Linalg_YieldOp
            (Arith_AddFOp "outs[0]", "createShiftedExp(ins[0], ins[1], wide)")))),
    "last([initialSums] + updatedSums)":$sums,

    (Linalg_GenericOp:$normalized "[input, maxima, sums]", $output,
        "[elementMap, rowMap, rowMap, elementMap]", "getIteratorAttrs(rank(input), [])",
        (region (Arith_DivFOp:$quotient "createShiftedExp(ins[0], ins[1], wide)", "ins[2]"),
                (Linalg_YieldOp "convert(quotient, element)"))),
    (choose "isMemRef(input)", (sequence (MemRef_DeallocOp $sums), (MemRef_DeallocOp $maxima))),
    $normalized);
  let examples = [[{
    func.func @rows(%x: tensor<4x8xf32>, %init: tensor<4x8xf32>) {
      %r = linalg.softmax dimension(1) ins(%x : tensor<4x8xf32>) outs(%init : tensor<4x8xf32>)
          -> tensor<4x8xf32>
      return
    }
  }], [{
    func.func @columns(%x: memref<?x8xf16>, %out: memref<?x8xf16>) {
      linalg.softmax dimension(0) ins(%x : memref<?x8xf16>) outs(%out : memref<?x8xf16>)
      return
    }
  }]];
}
