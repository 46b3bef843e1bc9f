// Contractions: `out += a * b`, in the init's element type. Einsum.td explains the subscripts.

#ifndef OPSMITH_LINALG_CONTRACTIONS_TD
#define OPSMITH_LINALG_CONTRACTIONS_TD

include "opsmith/Dialect/Linalg/Einsum.td"

def Linalg_DotOp : Linalg_SumOfProductsOp<"dot", "k", "k", "k", ""> {
  let summary = "Adds the dot product of two vectors to a scalar";
  let counterexamples = [[{
    func.func @dot(%a: memref<8xcomplex<f32>>, %out: memref<complex<f32>>) {
      linalg.dot ins(%a, %a : memref<8xcomplex<f32>>, memref<8xcomplex<f32>>)
          outs(%out : memref<complex<f32>>)
      return
    }
  }]];
}
def Linalg_MatvecOp : Linalg_SumOfProductsOp<"matvec", "mk", "mk", "k", "m"> {
  let summary = "Adds a matrix times a vector to a vector";
}
def Linalg_VecmatOp : Linalg_SumOfProductsOp<"vecmat", "nk", "k", "kn", "n"> {
  let summary = "Adds a vector times a matrix to a vector";
}
def Linalg_BatchMatvecOp : Linalg_SumOfProductsOp<"batch_matvec", "bmk", "bmk", "bk", "bm"> {
  let summary = "Adds a batch of matrix-vector products to a batch of vectors";
}
def Linalg_BatchVecmatOp : Linalg_SumOfProductsOp<"batch_vecmat", "bnk", "bk", "bkn", "bn"> {
  let summary = "Adds a batch of vector-matrix products to a batch of vectors";
}
def Linalg_Mmt4DOp : Linalg_SumOfProductsOp<"mmt4d", "mnkijl", "mkil", "nkjl", "mnij"> {
  let summary = "Adds a tiled matrix times the transpose of another to a tiled matrix";
}
def Linalg_BatchMmt4DOp
    : Linalg_SumOfProductsOp<"batch_mmt4d", "bmnkijl", "bmkil", "bnkjl", "bmnij"> {
  let summary = "Is `linalg.mmt4d` on a batch";
}
def Linalg_QuantizedMatmulOp : Linalg_QuantizedOp<"quantized_matmul", "mnk", "mk", "kn", "mn"> {
  let summary = "Adds the product of two quantized matrices to a matrix";
}
def Linalg_QuantizedBatchMatmulOp
    : Linalg_QuantizedOp<"quantized_batch_matmul", "bmnk", "bmk", "bkn", "bmn"> {
  let summary = "Is `linalg.quantized_matmul` on a batch";
}

// Contractions whose maps are an attribute.

class Linalg_MappedContractionOp<string mnemonic, Attr maps>
    : NamedStructuredOp<Linalg_Dialect, mnemonic, 2,
                        !con((ins maps:$indexing_maps), Linalg_CastAttribute)> {
  list<Check> mapRules = [];
  let rules = [
    Linalg_SumsNumbers,
    Rule<"size(indexing_maps) == 3", "indexing_maps must have 3 affine maps">
  ] # mapRules;
  let indexingMaps = "indexing_maps";
  let body = "[multiplyAdd(ins[0], ins[1], outs[0], cast)]";
}

def : Function<"isProjectedPermutation(m: map) -> bool",
               "numSymbols(m) == 0 && isDistinct(dims(m)) && !contains(dims(m), -1)">;
def : Function<"absentDims(m: map) -> list<int>", "without(range(numDims(m)), dims(m))">;

// `indexing_maps` may transpose an input, or leave out any of its dimensions but the summed one.
class Linalg_MatmulBase<string mnemonic, int numLoops, string maps, list<Check> moreRules = []>
    : Linalg_MappedContractionOp<mnemonic, DefaultValuedAttr<AffineMapArrayAttr, maps>> {
  let iteratorTypes = "loops(" # numLoops # ", [" # !sub(numLoops, 1) # "])";
  let mapRules = [
    Let<"usual", maps>,
    ForEach<"i", "range(3)", Checks<[
      Let<"used", "dims(indexing_maps[i])">,
      Rule<"isDistinct(used) && all(contains(dims(usual[i]), d) for d in used)",
           "unexpected dim expression in the result of indexing map #{i}">,
      Rule<"i == 2 ? size(used) == size(dims(usual[i])) "
           ": contains(used, " # !sub(numLoops, 1) # ")",
           "invalid broadcast requested by indexing map #{i}">
    ]>>
  ] # moreRules;
  let assemblyFormat = "(`indexing_maps` `=` $indexing_maps^)? " # !cast<string>(NamedOpFormat);
}

def Linalg_MatmulOp : Linalg_MatmulBase<"matmul", 3,
    "[(m, n, k) -> (m, k), (m, n, k) -> (k, n), (m, n, k) -> (m, n)]"> {
  let summary = "Adds a matrix product to a matrix";
  let description = [{
    `out[m, n] += a[m, k] * b[k, n]`, unless `indexing_maps` transposes or broadcasts an input.
  }];
  let examples = [[{
    func.func @matmul(%a: tensor<4x8xf16>, %b: tensor<8x2xf16>, %init: tensor<4x2xf32>) {
      %r = linalg.matmul ins(%a, %b : tensor<4x8xf16>, tensor<8x2xf16>)
          outs(%init : tensor<4x2xf32>) -> tensor<4x2xf32>
      return
    }
  }], [{
    func.func @transposed_b(%a: memref<4x?xf32>, %b: memref<2x?xf32>, %out: memref<4x2xf32>) {
      linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                                     affine_map<(m, n, k) -> (n, k)>,
                                     affine_map<(m, n, k) -> (m, n)>]
          ins(%a, %b : memref<4x?xf32>, memref<2x?xf32>) outs(%out : memref<4x2xf32>)
      return
    }
  }]];
}

def Linalg_BatchedInputMaps : ForEach<"i", "range(2)", Checks<[
  Let<"used", "dims(indexing_maps[i])">,
  Rule<"size(used) == 3 ? used[0] == 0 : contains([[3], [0, 3], [1, 3], [3, 2]], used)",
       "indexing map #{i} must keep the batch first, and cannot both broadcast and transpose">
]>>;

def Linalg_BatchMatmulOp : Linalg_MatmulBase<"batch_matmul", 4,
    "[(b, m, n, k) -> (b, m, k), (b, m, n, k) -> (b, k, n), (b, m, n, k) -> (b, m, n)]", [
      Rule<"dims(indexing_maps[2]) == [0, 1, 2]", "cannot transpose its result">,
      Linalg_BatchedInputMaps]> {
  let summary = "Adds a batch of matrix products to a batch of matrices";
  let description = [{
    `out[b, m, n] += x[b, m, k] * y[b, k, n]`, unless `indexing_maps` transposes or broadcasts an
    input.
  }];
  let examples = [[{
    func.func @batched(%a: tensor<3x4x8xf32>, %b: tensor<3x8x2xf32>, %c: tensor<3x4x2xf32>) {
      %r = linalg.batch_matmul ins(%a, %b : tensor<3x4x8xf32>, tensor<3x8x2xf32>)
          outs(%c : tensor<3x4x2xf32>) -> tensor<3x4x2xf32>
      return
    }
  }]];
}

def Linalg_BatchReduceMatmulOp : Linalg_MatmulBase<"batch_reduce_matmul", 4,
    "[(b, m, n, k) -> (b, m, k), (b, m, n, k) -> (b, k, n), (b, m, n, k) -> (m, n)]", [
      Rule<"dims(indexing_maps[2]) == [1, 2]", "cannot transpose its result">,
      Linalg_BatchedInputMaps]> {
  let summary = "Adds the sum of a batch of matrix products to a matrix";
  let description = [{
    `out[m, n] += x[b, m, k] * y[b, k, n]`, unless `indexing_maps` transposes or broadcasts an
    input. As in MLIR 22, integers are converted as signed, whatever `cast` says.
  }];
  let iteratorTypes = "loops(4, [0, 3])";
  let body = "[multiplyAdd(ins[0], ins[1], outs[0], TypeFn.cast_signed)]";
  let examples = [[{
    func.func @summed(%a: tensor<3x4x8xf32>, %b: tensor<3x8x2xf32>, %c: tensor<4x2xf32>) {
      %r = linalg.batch_reduce_matmul ins(%a, %b : tensor<3x4x8xf32>, tensor<3x8x2xf32>)
          outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
      return
    }
  }]];
}

def Linalg_ContractOp : Linalg_MappedContractionOp<"contract", AffineMapArrayAttr> {
  let summary = "Adds any contraction of two inputs";
  let description = [{
    `out += a * b`, with each operand indexed by its map. The loops that the init's map lacks are
    summed over. There is at least one, and each indexes both inputs.
  }];
  let iteratorTypes = "loops(numDims(indexing_maps[2]), absentDims(indexing_maps[2]))";
  let mapRules = [
    ForEach<"i", "range(3)", Rule<"isProjectedPermutation(indexing_maps[i])",
            "indexing map #{i}, {indexing_maps[i]}, is not a projected permutation">>,
    Let<"summed", "absentDims(indexing_maps[2])">,
    Rule<"size(summed) > 0", "needs at least one loop that is summed over">,
    ForEach<"d", "summed",
            Rule<"contains(dims(indexing_maps[0]), d) && contains(dims(indexing_maps[1]), d)",
                 "loop {d} is summed over, so it must index both inputs">>
  ];
  let assemblyFormat = "`indexing_maps` `=` $indexing_maps " # !cast<string>(NamedOpFormat);
  let examples = [[{
    func.func @scores(%q: tensor<4x2x8xf16>, %k: tensor<6x2x8xf16>, %init: tensor<2x4x6xf32>) {
      %r = linalg.contract indexing_maps = [affine_map<(h, i, j, e) -> (i, h, e)>,
                                            affine_map<(h, i, j, e) -> (j, h, e)>,
                                            affine_map<(h, i, j, e) -> (h, i, j)>]
          ins(%q, %k : tensor<4x2x8xf16>, tensor<6x2x8xf16>) outs(%init : tensor<2x4x6xf32>)
          -> tensor<2x4x6xf32>
      return
    }
  }]];
}

#endif
