// Ops that have decompositions and no C++. composite-opt, -run and -cuda have them.

include "opsmith/Dialect/Func/Func.td"
include "opsmith/Dialect/Linalg/Linalg.td"
include "opsmith/Dialect/SCF/SCF.td"

def Composite_Dialect : Dialect {
  let name = "composite";
  let cppNamespace = "::composite";
}

class Composite_UnaryOp<string mnemonic, TypeConstraint type, list<Trait> traits = []>
    : Op<Composite_Dialect, mnemonic, [Pure, SameOperandsAndResultType] # traits> {
  let arguments = (ins type:$input);
  let results = (outs type:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def Composite_DoubleOp : Composite_UnaryOp<"double", I32> {
  let decomposition = (Arith_AddIOp $input, $input);
}

def Composite_SigmoidOp : Composite_UnaryOp<"sigmoid", FloatLike, [Elementwise]> {
  let decomposition = (sequence
    "createConstant(input, 1)":$one,
    (Arith_DivFOp $one, (Arith_AddFOp $one, (Math_ExpOp (Arith_NegFOp $input)))));
}

def Composite_SiluOp : Composite_UnaryOp<"silu", FloatLike, [Elementwise]> {
  let decomposition = (Arith_MulFOp $input, (Composite_SigmoidOp $input));
}

// Elementwise, but never on scalars, so its decomposition gets the tensors.
def Composite_SquareOp : Composite_UnaryOp<"square", TensorOf<[F32]>, [Elementwise]> {
  let decomposition = (Arith_MulFOp $input, $input);
}

def Composite_SortOp
    : Op<Composite_Dialect, "sort", [Pure, SameOperandsAndResultType, Elementwise]> {
  let arguments = (ins SignlessIntegerLike:$a, SignlessIntegerLike:$b);
  let results = (outs SignlessIntegerLike:$low, SignlessIntegerLike:$high);
  let assemblyFormat = "operands attr-dict `:` type($a)";
  let decomposition = (replaceWithValue (Arith_MinSIOp $a, $b), (Arith_MaxSIOp $a, $b));
}

// Horner's rule, from the highest coefficient on, and then an optional offset.
def Composite_PolynomialOp : Op<Composite_Dialect, "polynomial", [Pure]> {
  let arguments = (ins I64:$x, DenseI64ArrayAttr:$coefficients, Optional<I64>:$offset);
  let results = (outs I64:$result);
  let assemblyFormat = "$x $coefficients (`+` $offset^)? attr-dict";
  let decomposition = (sequence
    (iterate:$total "coefficients":$coefficient, "createConstant(I64, 0)":$partial,
      (Arith_AddIOp (Arith_MulIOp $partial, $x), "createConstant(I64, coefficient)")),
    (choose "present(offset)", (Arith_AddIOp $total, $offset), $total));
}

// The last op takes the result's type, and an optional attribute stays absent.
def Composite_NarrowOp : Op<Composite_Dialect, "narrow", [Pure]> {
  let arguments = (ins F64:$input, OptionalAttr<Arith_RoundingMode>:$mode);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$input ($mode^)? attr-dict `:` type($result)";
  let decomposition = (Arith_TruncFOp $input, $mode);
}

def Composite_FactorialOp : Composite_UnaryOp<"factorial", Index> {
  let decomposition = (sequence
    "createIndex(1)":$one,
    (SCF_ForOp $one, (Arith_AddIOp $input, $one), $one, $one,
      (region (SCF_YieldOp (Arith_MulIOp "iterArgs[0]", $inductionVar)))));
}

def Composite_CallHelperOp : Composite_UnaryOp<"call_helper", I32> {
  let decomposition = (Func_CallOp "'helper'", $input);
}

def Composite_ActivateOp : NamedStructuredOp<Composite_Dialect, "activate", 1> {
  let indexingMaps = "repeat(identityMap(rank(outputs[0])), 2)";
  let iteratorTypes = "parallelLoops(rank(outputs[0]))";
  let body = "[Composite_SiluOp.create([ins[0]], outs[0])]";
}

def Composite_RepeatOp : Op<Composite_Dialect, "repeat", [Pure]> {
  let arguments = (ins AnyRankedTensor:$input, ConfinedAttr<I64Attr, [IntPositive]>:$count);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$input `,` $count attr-dict `:` type($input) `to` type($result)";
}
def : Decomposition<Composite_RepeatOp, (sequence
  Rule<"count <= 8", "count is {count}, but the maximum is 8">,
  (Tensor_ConcatOp 0, "repeat(input, count)"))>;

// Ops that cannot run.

def Composite_OpaqueOp : Composite_UnaryOp<"opaque", AnyType>;

def Composite_InvalidOp : Composite_UnaryOp<"invalid", AnyType> {
  let decomposition = (Arith_AddIOp $input, "createConstant(I8, 1)");
}

def Composite_MistypedOp : Composite_UnaryOp<"mistyped", AnyType> {
  let decomposition = (replaceWithValue "createConstant(I8, 1)");
}

def Composite_UndefinedOp : Composite_UnaryOp<"undefined", AnyType> {
  let decomposition = (Arith_AddIOp $input, "operands[1]");
}

def Composite_CircularOp : Composite_UnaryOp<"circular", AnyType> {
  let decomposition = (Arith_AddIOp $input, "resultsOf(op)[0]");
}
