// The tensor ops that decompose into others. Linalg/Decompositions.td has the decompositions that
// need a loop nest.

def : Function<"createTensorSize(tensor: value, d: int) -> value", [{
  dim(tensor, d) == dynamic ? Tensor_DimOp.create([tensor, createIndex(d)], Index)
                            : createIndex(dim(tensor, d))
}]>;

def Tensor_RankOp : Tensor_Op<"rank", [Pure]> {
  let summary = "Gives the rank of a tensor";
  let description = "The rank is the number of dimensions.";
  let arguments = (ins AnyTensor:$tensor);
  let results = (outs Index:$result);
  let assemblyFormat = "$tensor attr-dict `:` type($tensor)";
  let resultNames = [ResultName<"result", "rank">];
  let decomposition = (sequence Rule<"hasRank(tensor)", "the tensor has no rank">,
                                "createIndex(rank(tensor))");
  let examples = [InFunction<"%t: tensor<4x?xf32>", "%r = tensor.rank %t : tensor<4x?xf32>">.text];
}

def Tensor_BitcastOp : Tensor_Op<"bitcast", [Pure]> {
  let summary = "Reads the bits of a tensor's elements as another type";
  let description = [{
    The two element types have one width. Unlike `arith.bitcast`, it takes signed and unsigned
    integers.
  }];
  let arguments = (ins TensorOf<[AnyInteger, AnyFloat]>:$source);
  let results = (outs TensorOf<[AnyInteger, AnyFloat]>:$dest);
  let rules = [
    Rule<"bitWidth(elementType(source)) == bitWidth(elementType(dest)) "
         "&& canHaveSameShape(source, dest)",
         "operand type {type(source)} and result type {type(dest)} are cast incompatible">
  ];
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($dest)";
  let examples = [InFunction<"%t: tensor<4xui32>",
                             "%r = tensor.bitcast %t : tensor<4xui32> to tensor<4xf32>">.text];
}

def Tensor_SplatOp : Tensor_Op<"splat", [Pure]> {
  let summary = "Gives a tensor whose elements all have one value";
  let description = "There is a size operand for each `?` of the result type.";
  let arguments = (ins AnyType:$input, Variadic<Index>:$dynamicSizes);
  let results = (outs AnyRankedTensor:$aggregate);
  let rules = [
    Infer<"input", "elementType(aggregate)">,
    SizesEachDynamicDim<"dynamicSizes", "aggregate">
  ];
  let assemblyFormat = "$input (`[` $dynamicSizes^ `]`)? attr-dict `:` type($aggregate)";
  let resultNames = [ResultName<"aggregate", "splat">];
  let examples = [[{
    func.func @repeat(%x: f32, %n: index) {
      %t = tensor.splat %x[%n] : tensor<?x8xf32>
      return
    }
  }]];
}

def Tensor_GenerateOp : Tensor_Op<"generate",
    [RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Computes each element of a tensor from its indices";
  let description = "There is a size operand for each `?` of the result type.";
  let arguments = (ins Variadic<Index>:$dynamicExtents);
  let results = (outs AnyRankedTensor:$result);
  let regions = (region SizedRegion<1>:$body);
  let blockArguments = [BlockArgs<"indices", "body", "repeat(indexType(), rank(result))">];
  let rules = [
    SizesEachDynamicDim<"dynamicExtents", "result">,
    Rule<"type(yielded(body)) == [elementType(result)]",
         "yields {type(yielded(body))}, but the element type is {elementType(result)}">
  ];
  let assemblyFormat = "$dynamicExtents $body attr-dict `:` type($result)";
  let resultNames = [ResultName<"result", "generated">];
  let examples = [[{
    func.func @index_sums(%n: index) {
      %t = tensor.generate %n {
      ^bb0(%i: index, %j: index):
        %sum = arith.addi %i, %j : index
        tensor.yield %sum : index
      } : tensor<?x3xindex>
      return
    }
  }]];
}

def Tensor_FromElementsOp : Tensor_Op<"from_elements", [Pure]> {
  let summary = "Makes a tensor of scalars";
  let description = "They are its elements, in row-major order.";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs AnyStaticShapeTensor:$result);
  let rules = [
    Rule<"size(elements) == elementCount(result)",
         "has {size(elements)} operands for {elementCount(result)} elements">,
    Infer<"elements", "repeat(elementType(result), elementCount(result))">
  ];
  let assemblyFormat = "$elements attr-dict `:` type($result)";
  let resultNames = [ResultName<"result", "from_elements">];
  let decomposition = (choose
    "size(elements) == 1", (Tensor_SplatOp "elements[0]", ?),
    (iterate "indices(elements)":$position, (Tensor_EmptyOp:$tensor ?, (returnType $result)),
      (Tensor_InsertOp "elements[position]", $tensor, [{
        [createIndex(position / product(dropFront(shape(result), d + 1)) % dim(result, d))
         for d in range(rank(result))]
      }])));
  let examples = [[{
    func.func @matrix(%x: f32, %y: f32) {
      %t = tensor.from_elements %x, %y, %y, %x : tensor<2x2xf32>
      return
    }
  }]];
}

// Inserts `source`, which has `sizes`, into `dest` at `offset` along dimension `axis`. A slice that
// must be empty is left out, as its offset may be out of bounds.
def : DecompositionFunction<
  "insertAlong(source: value, sizes: list<value>, dest: value, axis: int, offset: value) -> value",
  (choose
    [{
      contains(shape(source) + shape(dest), 0)
      || (dim(dest, axis) != dynamic && getStaticIndex(offset) == dim(dest, axis))
    }], $dest,
    (Tensor_InsertSliceOp $source, $dest, "selectDynamic([offset], [getStaticIndex(offset)])",
        "selectDynamic(sizes, shape(source))", ?,
        "[d == axis ? getStaticIndex(offset) : 0 for d in indices(sizes)]", "shape(source)",
        "repeat(1, size(sizes))"))>;

def Tensor_ConcatOp : Tensor_Op<"concat", [Pure, SameOperandsAndResultElementType]> {
  let summary = "Concatenates tensors along one dimension";
  let description = "The inputs have the same sizes in every dimension but `dim`.";
  let arguments = (ins I64Attr:$dim, Variadic<AnyRankedTensor>:$inputs);
  let results = (outs AnyRankedTensor:$result);
  let rules = [
    Rule<"size(inputs) > 0", "requires at least one input">,
    ForEach<"input", "inputs", Rule<"rank(input) == rank(result)",
            "has an input of rank {rank(input)}, but the result has rank {rank(result)}">>,
    Rule<"dim >= 0 && dim < rank(result)", "dim {dim} is out of range for rank {rank(result)}">,
    ForEach<"d", "range(rank(result))", Checks<[
      Let<"sizes", "[dim(input, d) for input in inputs]">,
      Rule<"d != dim || canMatch(sum(sizes), dim(result, d))",
           "result dimension {d} has size {dim(result, d)}, but the inputs' sizes {sizes} sum to "
           "{sum(sizes)}">,
      Rule<"d == dim || allEqual([n for n in sizes + [dim(result, d)] if n != dynamic])",
           "dimension {d} must have one size, but has {sizes} in the inputs and {dim(result, d)} "
           "in the result">
    ]>>
  ];
  let assemblyFormat =
      "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)";
  let resultNames = [ResultName<"result", "concat">];
  let decomposition = (sequence
    "[[createTensorSize(input, d) for d in range(rank(result))] for input in inputs]":$inputSizes,
    (iterate:$total "inputSizes":$sizes, "createIndex(0)":$sum, "createIndexSum(sum, sizes[dim])"),
    [{
      [dim(result, d) != dynamic ? createIndex(dim(result, d)) : d == dim ? total : inputSizes[0][d]
       for d in range(rank(result))]
    }]:$resultSizes,
    [{
      [assertEqual(sizes[d], resultSizes[d], 'tensor.concat: the sizes of dimension {d} differ')
       for sizes in inputSizes for d in indices(sizes) if d != dim]
    }],
    "assertEqual(total, resultSizes[dim], 'tensor.concat: the sizes do not sum to the result''s')",
    (Tensor_EmptyOp:$empty "selectDynamic(resultSizes, shape(result))", (returnType $result)),
    // The state is the tensor so far, and the offset of the next input.
    (iterate:$final "indices(inputs)":$i, "[empty, createIndex(0)]":$state, [{
      [insertAlong(inputs[i], inputSizes[i], state[0], dim, state[1]),
       createIndexSum(state[1], inputSizes[i][dim])]
    }]),
    "final[0]");
  let examples = [[{
    func.func @join(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>, %c: tensor<?x7xf32>) {
      %wide = tensor.concat dim(1) %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x7xf32>
      %tall = tensor.concat dim(0) %wide, %c : (tensor<2x7xf32>, tensor<?x7xf32>) -> tensor<?x7xf32>
      return
    }
  }]];
}

def : Function<"getFlatType(t: type) -> type", "withShape(t, [mergedSize(shape(t))])">;
// The reassociation that has all `count` dimensions in one group.
def : Function<"getSingleGroup(count: int) -> list<attr>",
               "[arrayAttr([integerAttr(I64, d) for d in range(count)])]">;

// Entry `d` of the tensor `sizes`, as an index. It reads no memory if the tensor is a constant or
// is made of scalars, so that a launcher knows the size without waiting for the GPU.
def : DecompositionFunction<"readShapeEntry(sizes: value, d: int) -> value", (choose
  "isDenseElementsAttr(constantValue(sizes))", "createIndex(asInts(constantValue(sizes))[d])",
  (sequence
    (choose:$entry "Tensor_FromElementsOp.is(definingOp(sizes))",
                   "operandsOf(definingOp(sizes))[d]",
                   (Tensor_ExtractOp $sizes, "createIndex(d)")),
    (choose "getStaticIndex(entry) != dynamic", "createIndex(getStaticIndex(entry))",
            "isIndex(entry)", $entry,
            (Arith_IndexCastOp $entry, (returnType Index)))))>;

def Tensor_ReshapeOp : Tensor_Op<"reshape", [Pure, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Gives a tensor the sizes that another tensor lists";
  let description = "The elements keep their number and their row-major order.";
  let arguments = (ins AnyTensor:$source, TensorRankOf<[AnySignlessInteger, Index], [1]>:$shape);
  let results = (outs AnyTensor:$result);
  let rules = [
    Rule<"!hasStaticShape(source) || !hasStaticShape(result) "
         "|| elementCount(source) == elementCount(result)",
         "the source has {elementCount(source)} elements, but the result has "
         "{elementCount(result)}">,
    Rule<"!hasRank(result) || dim(shape, 0) == rank(result)",
         "the shape operand has length {dim(shape, 0)}, but the result has rank {rank(result)}">
  ];
  let assemblyFormat = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)";
  let resultNames = [ResultName<"result", "reshape">];
  let decomposition = (sequence
    Rule<"hasRank(source) && hasRank(result)", "a tensor has no rank">,
    [{
      [dim(result, d) == dynamic ? readShapeEntry(shape, d) : createIndex(dim(result, d))
       for d in range(rank(result))]
    }]:$sizes,
    [{
      assertEqual(createIndexProduct([createTensorSize(source, d) for d in range(rank(source))]),
                  createIndexProduct(sizes), 'tensor.reshape: the numbers of elements differ')
    }],
    (choose:$flat
      "rank(source) == 0", (Tensor_ExpandShapeOp $source, "[]", ?, "[1]",
                                                 (returnType "getFlatType(source)")),
      "rank(source) == 1", $source,
      (Tensor_CollapseShapeOp $source, "getSingleGroup(rank(source))",
                              (returnType "getFlatType(source)"))),
    (choose:$cast "type(flat) == getFlatType(result)", $flat,
                  (Tensor_CastOp $flat, (returnType "getFlatType(result)"))),
    (choose
      "rank(result) == 0", (Tensor_CollapseShapeOp $cast, "[]"),
      "rank(result) == 1", $cast,
      (Tensor_ExpandShapeOp $cast, "getSingleGroup(rank(result))",
                            "selectDynamic(sizes, shape(result))", "shape(result)")));
  let examples = [[{
    func.func @regroup(%t: tensor<4x6xf32>, %columns: index) {
      %c3 = arith.constant 3 : index
      %shape = tensor.from_elements %c3, %columns : tensor<2xindex>
      %r = tensor.reshape %t(%shape) : (tensor<4x6xf32>, tensor<2xindex>) -> tensor<3x?xf32>
      return
    }
  }], [{
    func.func @flatten(%t: tensor<4x6xf32>) {
      %shape = arith.constant dense<24> : tensor<1xi64>
      %r = tensor.reshape %t(%shape) : (tensor<4x6xf32>, tensor<1xi64>) -> tensor<24xf32>
      return
    }
  }]];
}

// concat(x)  =>  x
def : Pat<(Tensor_ConcatOp $_, $inputs), (replaceWithValue "inputs[0]"), ["size(inputs) == 1"]>;
// splat(x)[i]  =>  x
def : Pat<(Tensor_ExtractOp (Tensor_SplatOp $x, $_), $_), (replaceWithValue $x)>;
// from_elements(x, y)[1]  =>  y
def : Pat<(Tensor_ExtractOp (Tensor_FromElementsOp:$tensor $elements), $position),
          (replaceWithValue [{
            elements[sum(getStaticIndex(position[d]) * product(dropFront(shape(tensor), d + 1))
                         for d in indices(position))]
          }]),
          [[{
            all(getStaticIndex(position[d]) >= 0 && getStaticIndex(position[d]) < dim(tensor, d)
                for d in indices(position))
          }]]>;
