// Vectors: small arrays that live in registers.

#ifndef OPSMITH_VECTOR_TD
#define OPSMITH_VECTOR_TD

include "opsmith/Dialect/Common/Slices.td"

def Vector_Dialect : Dialect {
  let name = "vector";
  let summary = "Small arrays that live in registers";
  let cppNamespace = "::opsmith::vector";
  let header = "opsmith/Dialect/Vector/Vector.h";
}

class Vector_Op<string mnemonic, list<Trait> traits = []> : Op<Vector_Dialect, mnemonic, traits>;

def Vector_TransposeOp : Vector_Op<"transpose", [Pure]> {
  let summary = "Permutes the dimensions of a vector";
  let description = "Result dimension i is source dimension `permutation[i]`, as in NumPy.";
  let arguments = (ins AnyVector:$vector, PermutationAttr:$permutation);
  let results = (outs AnyVector:$result);
  let rules = [
    Rule<"size(permutation) == rank(vector)", "transposition length mismatch: {size(permutation)}">,
    Infer<"result", "vectorType(permuted(shape(vector), permutation), "
          "permuted(scalableDims(vector), permutation), elementType(vector))">
  ];
  let assemblyFormat = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)";
  let examples = [[{
    func.func @rotate(%v: vector<2x3x4xf32>) {
      %r = vector.transpose %v, [1, 2, 0] : vector<2x3x4xf32> to vector<3x4x2xf32>
      return
    }
  }]];
}

// `part` is what lies at `static_position` in `whole`: a vector of the remaining dimensions, or an
// element. A position of -1 gives an unspecified value.
class Vector_PartAt<string whole, string part> : Trait<[
  MixedList<"dynamic_position", "static_position">,
  Let<"depth", "size(static_position)">,
  Rule<"depth <= rank(" # whole # ")",
       "expected position attribute of rank no greater than vector rank">,
  ForEach<"i", "range(depth)",
          Rule<"static_position[i] == dynamic || (static_position[i] >= -1 "
               "&& static_position[i] < dim(" # whole # ", i))",
               "expected position #{i} to be -1, or a non-negative integer smaller than the "
               "vector's dimension">>,
  Infer<part, "partAt(" # whole # ", size(static_position))">
]>;
def : Function<"partAt(t: type, depth: int) -> type", [{
  depth == rank(t) ? elementType(t)
  : vectorType(dropFront(shape(t), depth), dropFront(scalableDims(t), depth), elementType(t))
}]>;

def Vector_ExtractOp : Vector_Op<"extract", [Pure, Vector_PartAt<"source", "result">]> {
  let summary = "Takes an element or a smaller vector out of a vector";
  let description = "The position indexes the leading dimensions.";
  let arguments = (ins AnyVector:$source, Variadic<Index>:$dynamic_position,
                       DenseI64ArrayAttr:$static_position);
  let results = (outs AnyType:$result);
  let assemblyFormat = [{
    $source `[` mixed($dynamic_position, $static_position) `]` attr-dict
    `:` type($result) `from` type($source)
  }];
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @parts(%v: vector<2x4xf32>, %j: index) {
      %row = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32>
      %x = vector.extract %v[1, %j] : f32 from vector<2x4xf32>
      return
    }
  }]];
}

def Vector_InsertOp : Vector_Op<"insert",
    [Pure, AllTypesMatch<["dest", "result"]>, Vector_PartAt<"dest", "valueToStore">]> {
  let summary = "Replaces an element or a smaller vector in a vector";
  let description = "The position indexes the leading dimensions.";
  let arguments = (ins AnyType:$valueToStore, AnyVector:$dest, Variadic<Index>:$dynamic_position,
                       DenseI64ArrayAttr:$static_position);
  let results = (outs AnyVector:$result);
  let assemblyFormat = [{
    $valueToStore `,` $dest ` ` `[` mixed($dynamic_position, $static_position) `]` attr-dict
    `:` type($valueToStore) `into` type($dest)
  }];
  let examples = [[{
    func.func @update(%v: vector<2x4xf32>, %row: vector<4xf32>, %x: f32, %j: index) {
      %a = vector.insert %row, %v [1] : vector<4xf32> into vector<2x4xf32>
      %b = vector.insert %x, %a [0, %j] : f32 into vector<2x4xf32>
      return
    }
  }]];
}

def Vector_FromElementsOp : Vector_Op<"from_elements", [Pure]> {
  let summary = "Makes a vector of scalars";
  let description = "They are its elements, in row-major order.";
  let arguments = (ins Variadic<AnyType>:$elements);
  let results = (outs AnyVector:$dest);
  let rules = [
    Rule<"!any(scalableDims(dest))", "the result must have a fixed size">,
    Rule<"size(elements) == product(shape(dest))",
         "has {size(elements)} operands for {product(shape(dest))} elements">,
    Infer<"elements", "repeat(elementType(dest), product(shape(dest)))">
  ];
  let assemblyFormat = "$elements attr-dict `:` type($dest)";
  let examples = [[{
    func.func @pair(%x: f32, %y: f32) {
      %v = vector.from_elements %x, %y : vector<2xf32>
      return
    }
  }]];
}

def Vector_BroadcastOp
    : Vector_Op<"broadcast", [Pure, AllElementTypesMatch<["source", "vector"]>]> {
  let summary = "Repeats a scalar or a vector to fill a larger vector";
  let description = [{
    The source's dimensions line up with the result's last ones. Those of size 1 stretch.
  }];
  let arguments = (ins AnyType:$source);
  let results = (outs AnyVector:$vector);
  let rules = [
    When<"isShaped(source)", [
      Rule<"isVector(source)", "source type is not a vector">,
      Let<"lead", "rank(vector) - rank(source)">,
      Rule<"lead >= 0", "source rank higher than destination rank">,
      ForEach<"i", "range(rank(source))", Rule<[{
        (dim(source, i) == 1 && !scalableDims(source)[i])
        || (dim(source, i) == dim(vector, lead + i)
          && scalableDims(source)[i] == scalableDims(vector)[lead + i])
      }], "dimension mismatch: source dimension {i} cannot stretch to {type(vector)}">>
    ]>
  ];
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($vector)";
  let examples = [[{
    func.func @repeat(%x: f32, %column: vector<3x1xf32>) {
      %splat = vector.broadcast %x : f32 to vector<4xf32>
      %block = vector.broadcast %column : vector<3x1xf32> to vector<2x3x4xf32>
      return
    }
  }]];
}

def Vector_ShapeCastOp
    : Vector_Op<"shape_cast", [Pure, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Gives a vector another shape";
  let description = "The elements keep their row-major order.";
  let arguments = (ins AnyVector:$source);
  let results = (outs AnyVector:$result);
  let rules = [
    Rule<"product(shape(source)) == product(shape(result))",
         "has different number of elements at source ({product(shape(source))}) and result "
         "({product(shape(result))})">,
    Rule<"count(scalableDims(source), true) == count(scalableDims(result), true)",
         "has different number of scalable dims at source and result">
  ];
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let examples = [[{
    func.func @flatten(%v: vector<2x4xf32>) {
      %flat = vector.shape_cast %v : vector<2x4xf32> to vector<8xf32>
      return
    }
  }]];
}

// `vector` can be moved to or from `base`, starting at `indices`.
class Vector_Accesses<string vector> : Trait<[
  Rule<"rank(base) == 0 || (!any(scalableDims(" # vector # ")) && product(shape(" # vector
       # ")) == 1) || (isStrided(base) && last(strides(base)) == 1)",
       "most minor memref dim must have unit stride">,
  Rule<"isVector(elementType(base)) || rank(" # vector # ") <= rank(base)",
       "base memref has lower rank than the vector">,
  Rule<"elementType(base) == type(" # vector # ") || elementType(base) == elementType(" # vector
       # ")",
       "base and " # vector # " element type should match">,
  Rule<"size(indices) == rank(base)", "requires {rank(base)} indices">
]>;

def Vector_LoadOp : Vector_Op<"load", [Vector_Accesses<"result">]> {
  let summary = "Reads a vector from a buffer";
  let description = [{
    The vector's dimensions run along the buffer's last ones, from the indices on.
  }];
  let arguments = !con((ins Arg<AnyMemRef, "", [MemRead]>:$base, Variadic<Index>:$indices),
                       AccessHints);
  let results = (outs AnyVector:$result);
  let assemblyFormat = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)";
  let examples = [[{
    func.func @read(%m: memref<8x16xf32>, %i: index, %j: index) {
      %v = vector.load %m[%i, %j] {alignment = 16} : memref<8x16xf32>, vector<4xf32>
      return
    }
  }]];
}

def Vector_StoreOp : Vector_Op<"store", [Vector_Accesses<"valueToStore">]> {
  let summary = "Writes a vector to a buffer";
  let description = [{
    The vector's dimensions run along the buffer's last ones, from the indices on.
  }];
  let arguments = !con((ins AnyVector:$valueToStore, Arg<AnyMemRef, "", [MemWrite]>:$base,
                            Variadic<Index>:$indices), AccessHints);
  let assemblyFormat =
      "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)";
  let examples = [[{
    func.func @write(%v: vector<4xf32>, %m: memref<8x16xf32>, %i: index, %j: index) {
      vector.store %v, %m[%i, %j] : memref<8x16xf32>, vector<4xf32>
      return
    }
  }]];
}

def Vector_FMAOp
    : Vector_Op<"fma", [Pure, Elementwise, AllTypesMatch<["lhs", "rhs", "acc", "result"]>]> {
  let summary = "Multiplies and adds vectors of floats";
  let description = "Gives lhs * rhs + acc, rounded once.";
  let arguments = (ins VectorOf<[AnyFloat]>:$lhs, VectorOf<[AnyFloat]>:$rhs,
                       VectorOf<[AnyFloat]>:$acc);
  let results = (outs VectorOf<[AnyFloat]>:$result);
  let assemblyFormat = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)";
  let examples = [[{
    func.func @accumulate(%a: vector<4xf32>, %b: vector<4xf32>, %sum: vector<4xf32>) {
      %r = vector.fma %a, %b, %sum : vector<4xf32>
      return
    }
  }]];
}

def Vector_PrintPunctuation : I32EnumAttr<"PrintPunctuation", "punctuation", [
  EnumCase<"NoPunctuation", 0, "no_punctuation">, EnumCase<"NewLine", 1, "newline">,
  EnumCase<"Comma", 2, "comma">, EnumCase<"Open", 3, "open">, EnumCase<"Close", 4, "close">
]> {
  let cppNamespace = Vector_Dialect.cppNamespace;
}
def Vector_PrintPunctuationAttr : EnumAttr<Vector_Dialect, Vector_PrintPunctuation, "punctuation">;

def Vector_PrintOp : Vector_Op<"print"> {
  let summary = "Prints a number, a vector or a string";
  let description = [{
    A vector prints as `( 1, 2 )`. The punctuation follows the value, and is a line break by default.
    A string prints as it is.
  }];
  let arguments = (ins Optional<AnyTypeOf<[AnyVector, AnyInteger, Index, AnyFloat]>>:$source,
                       DefaultValuedAttr<Vector_PrintPunctuationAttr, "NewLine">:$punctuation,
                       OptionalAttr<StrAttr>:$stringLiteral);
  let rules = [
    Rule<"!present(stringLiteral) || (!present(source) && punctuation == PrintPunctuation.NewLine)",
         "takes no operand and no punctuation with a string">
  ];
  let assemblyFormat = [{
    ($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation)
    attr-dict
  }];
  let examples = [[{
    func.func @show(%v: vector<4xf32>, %i: index) {
      vector.print str "row "
      vector.print %i : index punctuation <comma>
      vector.print %v : vector<4xf32>
      return
    }
  }]];
}

// transpose(x, identity)  =>  x
def : Pat<(Vector_TransposeOp $x, $p), (replaceWithValue $x), ["p == indices(p)"]>;
// transpose(transpose(x, p), q)  =>  transpose(x, p then q)
def : Pat<(Vector_TransposeOp (Vector_TransposeOp $x, $p), $q),
          (Vector_TransposeOp $x, "permuted(p, q)")>;
// transpose(x, p)  =>  shape_cast(x), if p moves only dimensions of size 1
def : Pat<(Vector_TransposeOp $x, $p), (Vector_ShapeCastOp $x),
          ["!any(scalableDims(x))",
           "[d for d in p if dim(x, d) != 1] == [d for d in indices(p) if dim(x, d) != 1]"]>;
// transpose(broadcast(x))  =>  broadcast(x), for a scalar
def : Pat<(Vector_TransposeOp (Vector_BroadcastOp $x), $p), (Vector_BroadcastOp $x),
          ["!isShaped(x)"]>;
// shape_cast(x) to the type of x  =>  x
def : Pat<(Vector_ShapeCastOp:$r $x), (replaceWithValue $x), ["type(r) == type(x)"]>;
// shape_cast(shape_cast(x))  =>  shape_cast(x)
def : Pat<(Vector_ShapeCastOp (Vector_ShapeCastOp $x)), (Vector_ShapeCastOp $x)>;

#endif
