// Moving a tensor into a tiled layout and back.
//
// The packed tensor has one outer dimension for each plain one, counting its tiles, in the order
// `outer_dims_perm`; then one inner dimension for each of `inner_dims_pos`, of size `inner_tiles`.

#ifndef OPSMITH_PACKING_TD
#define OPSMITH_PACKING_TD

include "opsmith/Dialect/Common/Slices.td"
include "opsmith/Dialect/Linalg/Structured.td"

class Linalg_PackingOp<string mnemonic, string plain, string packed, dag padding,
                       string paddingFormat,
                       list<Trait> traits>
    : Op<Linalg_Dialect, mnemonic, traits # [
        NoMemoryEffect, AllTypesMatch<["dest", "result"]>, AllElementTypesMatch<["source", "dest"]>,
        UpdateOf<"result", "dest">]> {
  list<Check> moreRules = [];
  let arguments = !con((ins Arg<AnyRankedTensor, "", [MemRead]>:$source,
                            Arg<AnyRankedTensor, "", [MemWrite]>:$dest),
                       padding,
                       (ins DefaultValuedOptionalAttr<PermutationAttr, "[]">:$outer_dims_perm,
                            DenseI64ArrayAttr:$inner_dims_pos, Variadic<Index>:$inner_tiles,
                            DenseI64ArrayAttr:$static_inner_tiles));
  let results = (outs AnyRankedTensor:$result);
  let rules = !listconcat([
    Let<"sizes", "shape(" # plain # ")">,
    Let<"packedSizes", "shape(" # packed # ")">,
    SizedMixedList<"inner_tiles", "static_inner_tiles", "size(inner_dims_pos)", "tile size">,
    Let<"knownTiles", "withConstants(static_inner_tiles, inner_tiles)">,
    Rule<"all(n > 0 || n == dynamic for n in knownTiles)", "tile sizes must be positive">,
    Rule<"isDistinct(inner_dims_pos) && all(d >= 0 && d < size(sizes) for d in inner_dims_pos)",
         "invalid inner_dims_pos vector">,
    Rule<"size(outer_dims_perm) == 0 || size(outer_dims_perm) == size(sizes)",
         "outer_dims_perm must be empty or have an entry for each of {size(sizes)} dimensions">,
    Rule<"size(packedSizes) == size(sizes) + size(inner_dims_pos)",
         "packed rank != (unpacked rank + num tiling factors), got {size(packedSizes)} != "
         "{size(sizes) + size(inner_dims_pos)}">,
    Rule<"dropFront(packedSizes, size(sizes)) == static_inner_tiles",
         "mismatch in inner tile sizes specified and shape of tiled dimension in the packed type">,
    Let<"tiles", "[contains(inner_dims_pos, d) ? static_inner_tiles[indexOf(inner_dims_pos, d)] "
        ": 1 for d in indices(sizes)]">,
    Let<"counts", "[sizes[d] == dynamic || tiles[d] == dynamic ? dynamic "
        ": ceilDiv(sizes[d], tiles[d]) for d in indices(sizes)]">,
    Let<"outer", "size(outer_dims_perm) == 0 ? counts : permuted(counts, outer_dims_perm)">,
    Rule<"canMatch(outer, slice(packedSizes, 0, size(sizes)))",
         "expected the packed type's outer sizes to be {outer}, but it is {type(" # packed # ")}">
  ], moreRules);
  let assemblyFormat = "$source " # paddingFormat # [{
    (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
    `inner_tiles` `=` `[` mixed($inner_tiles, $static_inner_tiles) `]` `into` $dest attr-dict
    `:` type($source) `->` type($dest)
  }];
  let resultNames = [ResultName<"result", mnemonic>];
}

def Linalg_PackOp
    : Linalg_PackingOp<"pack", "source", "dest", (ins Optional<AnyType>:$padding_value),
    "(`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?",
    [AttrSizedOperandSegments]> {
  let summary = "Moves a tensor into a tiled layout";
  let description = "Tiles that stick out of the source are filled with the padding value.";
  let moreRules = [
    Rule<"!present(padding_value) || type(padding_value) == elementType(source)",
         "expected padding_value has {elementType(source)} but got: {type(padding_value)}">,
    When<"!present(padding_value)", [ForEach<"i", "indices(knownTiles)", Checks<[
      Let<"d", "inner_dims_pos[i]">,
      Let<"numTiles", "packedSizes[size(outer_dims_perm) == 0 ? d : indexOf(outer_dims_perm, d)]">,
      Let<"divisor", "knownTiles[i] == dynamic ? numTiles : knownTiles[i]">,
      Rule<"sizes[d] == dynamic || divisor == dynamic || sizes[d] % max(divisor, 1) == 0",
           "needs a padding_value, as its tiles do not divide the source">
    ]>>]>
  ];
  let examples = [[{
    func.func @tile(%m: tensor<16x12xf32>, %dest: tensor<2x3x8x4xf32>) {
      %r = linalg.pack %m inner_dims_pos = [0, 1] inner_tiles = [8, 4] into %dest
          : tensor<16x12xf32> -> tensor<2x3x8x4xf32>
      return
    }
  }], [{
    func.func @ragged(%m: tensor<5x?xf32>, %zero: f32, %n: index, %dest: tensor<?x2x4x?xf32>) {
      %r = linalg.pack %m padding_value(%zero : f32) outer_dims_perm = [1, 0]
          inner_dims_pos = [0, 1] inner_tiles = [4, %n] into %dest
          : tensor<5x?xf32> -> tensor<?x2x4x?xf32>
      return
    }
  }]];
}

def Linalg_UnPackOp : Linalg_PackingOp<"unpack", "dest", "source", (ins), "", []> {
  let summary = "Moves a tensor out of a tiled layout";
  let description = "The inverse of `linalg.pack`. Padding is dropped.";
  let examples = [[{
    func.func @untile(%tiles: tensor<2x3x8x4xf32>, %dest: tensor<15x12xf32>) {
      %r = linalg.unpack %tiles inner_dims_pos = [0, 1] inner_tiles = [8, 4] into %dest
          : tensor<2x3x8x4xf32> -> tensor<15x12xf32>
      return
    }
  }]];
}

#endif
