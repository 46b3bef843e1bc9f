// Index arithmetic through affine maps.

#ifndef OPSMITH_AFFINE_TD
#define OPSMITH_AFFINE_TD

include "opsmith/OpBase.td"

def Affine_Dialect : Dialect {
  let name = "affine";
  let summary = "Index arithmetic through affine maps";
  let cppNamespace = "::opsmith::affine";
  let header = "opsmith/Dialect/Affine/Affine.h";
}

class Affine_MapOp<string mnemonic, Check resultCount> : Op<Affine_Dialect, mnemonic, [Pure]> {
  let arguments = (ins AffineMapAttr:$map, Variadic<Index>:$mapOperands);
  let results = (outs Index:$result);
  let rules = [
    Rule<"size(mapOperands) == numDims(map) + numSymbols(map)",
         "has {size(mapOperands)} operands "
         "for a map of {numDims(map)} dimensions and {numSymbols(map)} symbols">,
    resultCount
  ];
  let assemblyFormat = "$map `` map-operands($map, $mapOperands) attr-dict";
  let hasCanonicalizeMethod = 1;
}

def Affine_ApplyOp
    : Affine_MapOp<"apply", Rule<"size(exprs(map)) == 1", "mapping must produce one value">> {
  let summary = "Evaluates an affine map";
  let description = "The operands are the map's dimensions, and then its symbols.";
  let examples = [[{
    func.func @row_major(%row: index, %column: index, %start: index) {
      %at = affine.apply affine_map<(i, j)[s] -> (i * 16 + j + s)>(%row, %column)[%start]
      return
    }
  }]];
}

defvar Affine_HasResults = Rule<"size(exprs(map)) > 0", "affine map expects at least one result">;

def Affine_MinOp : Affine_MapOp<"min", Affine_HasResults> {
  let summary = "Gives the least result of an affine map";
  let description = "Tiling uses it for the size of a tile at a ragged edge.";
  let examples = [[{
    func.func @tile_size(%i: index, %n: index) {
      %size = affine.min affine_map<(i)[n] -> (32, n - i)>(%i)[%n]
      return
    }
  }]];
}

def Affine_MaxOp : Affine_MapOp<"max", Affine_HasResults> {
  let summary = "Gives the greatest result of an affine map";
  let description = "The results are compared as signed numbers.";
  let examples = [[{
    func.func @clamp(%i: index) {
      %start = affine.max affine_map<(i) -> (0, i - 1)>(%i)
      return
    }
  }]];
}

#endif
