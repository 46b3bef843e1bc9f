// What ops on tensors and on memrefs have in common: indices, slices and reshapes.

#ifndef OPSMITH_SLICES_TD
#define OPSMITH_SLICES_TD

include "opsmith/OpBase.td"

// There is an index for each dimension of `shaped`.
class IndexesEach<string shaped, string what> : Rule<"size(indices) == rank(" # shaped # ")",
    "incorrect number of indices for " # what # ", expected {rank(" # shaped
    # ")} but got {size(indices)}">;

// There is an operand for each `?` in the type of `shaped`.
class SizesEachDynamicDim<string sizes, string shaped>
    : Rule<"size(" # sizes # ") == count(shape(" # shaped # "), dynamic)",
           "has {size(" # sizes # ")} dynamic sizes, but {type(" # shaped # ")} needs {count(shape("
           # shaped # "), dynamic)}">;

// A mixed list, `[%a, 4]`, is the attribute `[?, 4]` and an operand for each `?`.
class MixedList<string operands, string attribute>
    : Rule<"size(" # operands # ") == count(" # attribute # ", dynamic)",
           "expected {count(" # attribute # ", dynamic)} dynamic " # operands
           # " values, got {size(" # operands # ")}">;

// A mixed list with the values of those operands that are constants filled in.
def : Function<"constantOr(value: attr, fallback: int) -> int",
               "present(value) && isIntegerAttr(value) ? asInt(value) : fallback">;
def : Function<"withConstants(entries: list<int>, operands: list<value>) -> list<int>", [{
  [entries[i] != dynamic ? entries[i]
   : constantOr(constantValue(operands[count(slice(entries, 0, i), dynamic)]), dynamic)
   for i in indices(entries)]
}]>;

// A mixed list with `length` entries.
class SizedMixedList<string operands, string attribute, string length, string what> : Checks<[
  Rule<"size(" # attribute # ") == " # length,
       "expected {" # length # "} " # what # " values, got {size(" # attribute # ")}">,
  MixedList<operands, attribute>
]>;

class NotNegative<string list_, string what>
    : ForEach<"n", list_, Rule<"n >= 0 || n == dynamic",
                               "expected " # what # " to be non-negative, but got {n}">>;

// Slices take `sizes[i]` elements from `offsets[i]` on, `strides[i]` apart.

defvar SliceArguments = (ins Variadic<Index>:$offsets, Variadic<Index>:$sizes,
                             Variadic<Index>:$strides,
                             DenseI64ArrayAttr:$static_offsets, DenseI64ArrayAttr:$static_sizes,
                             DenseI64ArrayAttr:$static_strides);
defvar SliceFormat = [{
  `[` mixed($offsets, $static_offsets) `]` `[` mixed($sizes, $static_sizes) `]`
  `[` mixed($strides, $static_strides) `]` attr-dict
}];

class SliceLists<string numOffsets, string numDims> : Checks<[
  SizedMixedList<"offsets", "static_offsets", numOffsets, "offset">,
  SizedMixedList<"sizes", "static_sizes", numDims, "size">,
  SizedMixedList<"strides", "static_strides", numDims, "stride">,
  NotNegative<"static_offsets", "offsets">,
  NotNegative<"static_sizes", "sizes">
]>;

// Whether `part` is `whole` less some dimensions whose size is 1.
def : Function<"dropsOnlyUnitDims(whole: list<T>, part: list<T>, sizes: list<int>) -> bool", [{
  whole == part || (size(subsequence(whole, part)) == size(part)
                    && all(n == 1 for n in without(sizes, subsequence(whole, part))))
}]>;

// `part` is a slice of `whole`. It may leave out dimensions whose size is 1.
class SliceOf<string whole, string part> : Trait<[
  SliceLists<"rank(" # whole # ")", "rank(" # whole # ")">,
  Rule<"rank(" # part # ") <= rank(" # whole # ")",
       "expected rank to be smaller or equal to the other rank">,
  Rule<"dropsOnlyUnitDims(static_sizes, shape(" # part # "), static_sizes)",
       "expected {type(" # part
       # ")} to have the sizes {static_sizes} or a rank-reduced version of them">,
  Rule<"elementType(" # part # ") == elementType(" # whole # ")",
       "expected element type to be {elementType(" # whole # ")}">,
  ForEach<"i", "indices(static_offsets)", When<"dim(" # whole # ", i) != dynamic", [
    Let<"extent", "dim(" # whole # ", i)">,
    Let<"end", "static_offsets[i] + (static_sizes[i] - 1) * static_strides[i]">,
    Rule<"static_offsets[i] < extent",
         "offset {i} is out-of-bounds: {static_offsets[i]} >= {extent}">,
    Rule<"end < extent", "slice along dimension {i} runs out-of-bounds: {end} >= {extent}">
  ]>>
]> {
  let traits = [AttrSizedOperandSegments];
}

// Reshapes: each dimension of `collapsed` stands for a group of neighbouring ones of `expanded`.

def : Function<"groups(reassociation: list<attr>) -> list<list<int>>",
               "[asInts(g) for g in reassociation]">;
def : Function<"mergedSize(sizes: list<int>) -> int",
               "contains(sizes, dynamic) ? dynamic : product(sizes)">;

class Reassociates<string expanded, string collapsed> : Trait<[
  Let<"sizes", "shape(" # expanded # ")">,
  Let<"merged", "shape(" # collapsed # ")">,
  Let<"dimGroups", "groups(reassociation)">,
  Rule<"size(dimGroups) == size(merged)",
       "expected collapsed rank ({size(merged)}) to equal the number of reassociation groups "
       "({size(dimGroups)})">,
  When<"size(merged) > 0", [
    Rule<"flatten(dimGroups) == indices(sizes) && !contains(dimGroups, [])",
         "reassociation indices must be contiguous and cover all {size(sizes)} expanded dimensions">
  ]>,
  Rule<"size(merged) > 0 || all(canMatch(n, 1) for n in sizes)",
       "only dimensions of size 1 can be collapsed into rank 0">,
  ForEach<"i", "indices(merged)", Rule<"merged[i] == mergedSize(gather(sizes, dimGroups[i]))",
          "expected dimension {i} of the collapsed type to be "
          "{mergedSize(gather(sizes, dimGroups[i]))}, not {merged[i]}">>,
  Rule<"elementType(src) == elementType(result)", "expected element type to be {elementType(src)}">
]>;

class CollapseShapeBase<Dialect dialect, TypeConstraint type>
    : Op<dialect, "collapse_shape",
         [Pure, Reassociates<"src", "result">, ViewOf<"result", "src">]> {
  let arguments = (ins type:$src, IndexListArrayAttr:$reassociation);
  let results = (outs type:$result);
  let assemblyFormat = "$src $reassociation attr-dict `:` type($src) `into` type($result)";
  let hasFolder = 1;
}

def HasOutputShape : Trait<[
  SizedMixedList<"output_shape", "static_output_shape", "rank(result)", "output shape">,
  NotNegative<"static_output_shape", "output sizes">
]>;

class ExpandShapeBase<Dialect dialect, TypeConstraint type>
    : Op<dialect, "expand_shape",
         [Pure, Reassociates<"result", "src">, HasOutputShape, ViewOf<"result", "src">]> {
  let arguments = (ins type:$src, IndexListArrayAttr:$reassociation, Variadic<Index>:$output_shape,
                       DenseI64ArrayAttr:$static_output_shape);
  let results = (outs type:$result);
  let assemblyFormat = [{
    $src $reassociation `output_shape` ` ` `[` mixed($output_shape, $static_output_shape) `]`
    attr-dict `:` type($src) `into` type($result)
  }];
  let hasFolder = 1;
}

class DimBase<Dialect dialect, TypeConstraint type> : Op<dialect, "dim", [NoMemoryEffect]> {
  let description = "The index must be below the rank.";
  let arguments = (ins ConfinedType<type, "!hasRank(self) || rank(self) > 0",
                                    "non-0-ranked or unranked " # dialect.name>:$source,
                                    Index:$index);
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict $source `,` $index `:` type($source)";
  let resultNames = [ResultName<"result", "dim">];
  let hasCanonicalizeMethod = 1;
}

// A cast that changes what is known about a value, and not the value. `allowed` is a condition.
class CastBase<Dialect dialect, TypeConstraint type, string allowed>
    : Op<dialect, "cast", [Pure, ViewOf<"dest", "source">]> {
  let arguments = (ins type:$source);
  let results = (outs type:$dest);
  let rules = [
    Rule<"elementType(source) == elementType(dest) && canHaveSameShape(source, dest) && " # allowed,
         "operand type {type(source)} and result type {type(dest)} are cast incompatible">
  ];
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($dest)";
  let resultNames = [ResultName<"dest", "cast">];
  let hasCanonicalizeMethod = 1;
}

// Hints on a load or store.
defvar AccessHints = (ins DefaultValuedOptionalAttr<BoolAttr, "false">:$nontemporal,
                          OptionalAttr<AlignmentAttr>:$alignment);

#endif
