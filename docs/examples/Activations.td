// The definitions that decompositions.md quotes.
include "opsmith/Dialect/Linalg/Linalg.td"

def Act_Dialect : Dialect {
  let name = "act";
  let cppNamespace = "::act";
}

def Act_DoubleOp : Op<Act_Dialect, "double", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins I32:$input);
  let results = (outs I32:$result);
  let decomposition = (Arith_AddIOp $input, $input);
}

// Horner's rule, from the highest coefficient on.
def Act_PolynomialOp : Op<Act_Dialect, "polynomial", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins AnyFloat:$x, DenseI64ArrayAttr:$coefficients);
  let results = (outs AnyFloat:$result);
  let decomposition = (sequence
    Rule<"size(coefficients) > 0", "it has no coefficients">,
    (iterate "dropFront(coefficients, 1)":$next, "createConstant(x, coefficients[0])":$partial,
      (Math_FmaOp $partial, $x, "createConstant(x, next)")));
}

def Act_SigmoidOp : Op<Act_Dialect, "sigmoid", [Pure, SameOperandsAndResultType, Elementwise]> {
  let arguments = (ins FloatLike:$input);
  let results = (outs FloatLike:$result);
  let decomposition = (sequence
    "createConstant(input, 1)":$one,
    (Arith_DivFOp $one, (Arith_AddFOp $one, (Math_ExpOp (Arith_NegFOp $input)))));
}

def Act_NormOp : Op<Act_Dialect, "squared_norm", [Pure]> {
  let arguments = (ins TensorRankOf<[F32], [1]>:$input);
  let results = (outs TensorRankOf<[F32], [0]>:$result);
  let decomposition = (Linalg_ReduceOp $input,
      (Tensor_SplatOp "createConstant(F32, 0)", ?, (returnType $result)), "[0]",
      (region (Linalg_YieldOp (Arith_AddFOp "outs[0]", (Arith_MulFOp "ins[0]", "ins[0]")))));
}

def Act_CubeOp : Op<Act_Dialect, "cube", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins AnyFloat:$input);
  let results = (outs AnyFloat:$result);
}

def : DecompositionFunction<"createSquare(x: value) -> value", (Arith_MulFOp $x, $x)>;
def : Decomposition<Act_CubeOp, (Arith_MulFOp $input, "createSquare(input)")>;
