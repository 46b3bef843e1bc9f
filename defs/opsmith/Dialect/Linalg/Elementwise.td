// Ops that apply one scalar function to every element: an op named after each function, and
// `linalg.elementwise`, which names the function in an attribute. None converts its inputs.

#ifndef OPSMITH_LINALG_ELEMENTWISE_TD
#define OPSMITH_LINALG_ELEMENTWISE_TD

include "opsmith/Dialect/Linalg/Structured.td"
include "opsmith/Dialect/Math/Math.td"

def Linalg_WideInteger : Type<"isInteger(self) && !I1.is(self)", "integers wider than 1 bit">;
def Linalg_Float : Type<"isFloat(self)", "floats">;
def Linalg_Number : Type<"isFloat(self) || isInteger(self)", "floats or integers">;
def Linalg_WideNumber
    : Type<"isFloat(self) || Linalg_WideInteger.is(self)", "floats or integers wider than 1 bit">;

// `kind` is the function's case of `ElementwiseKind`, and `value` computes it from `ins`.
class Linalg_Function<string kind_, int arity_, TypeConstraint elements_, string value_,
                      string meaning_> {
  string kind = kind_;
  int arity = arity_;
  TypeConstraint elements = elements_;
  string value = value_;
  string meaning = meaning_;
}
class Linalg_UnaryFunction<string kind, string op, string meaning>
    : Linalg_Function<kind, 1, Linalg_Float, op # ".create([ins[0]], ins[0])", meaning>;
class Linalg_BinaryFunction<string kind, TypeConstraint elements, string function, string meaning>
    : Linalg_Function<kind, 2, elements, function # "(ins[0], ins[1])", meaning>;

def Linalg_Exp : Linalg_UnaryFunction<"exp", "Math_ExpOp", "the exponential">;
def Linalg_Log : Linalg_UnaryFunction<"log", "Math_LogOp", "the natural logarithm">;
def Linalg_Abs : Linalg_UnaryFunction<"abs", "Math_AbsFOp", "the magnitude">;
def Linalg_Ceil : Linalg_UnaryFunction<"ceil", "Math_CeilOp", "the ceiling">;
def Linalg_Floor : Linalg_UnaryFunction<"floor", "Math_FloorOp", "the floor">;
def Linalg_NegF : Linalg_UnaryFunction<"negf", "Arith_NegFOp", "the negation">;
def Linalg_Reciprocal : Linalg_Function<"reciprocal", 1, Linalg_Float,
    "div(createConstant(ins[0], 1.0), ins[0])", "the reciprocal">;
def Linalg_Round
    : Linalg_UnaryFunction<"round", "Math_RoundOp", "the nearest integer (ties away from zero)">;
def Linalg_Sqrt : Linalg_UnaryFunction<"sqrt", "Math_SqrtOp", "the square root">;
def Linalg_Rsqrt : Linalg_UnaryFunction<"rsqrt", "Math_RsqrtOp", "the reciprocal square root">;
def Linalg_Square : Linalg_Function<"square", 1, Linalg_Float, "mul(ins[0], ins[0])", "the square">;
def Linalg_Tanh : Linalg_UnaryFunction<"tanh", "Math_TanhOp", "the hyperbolic tangent">;
def Linalg_Erf : Linalg_UnaryFunction<"erf", "Math_ErfOp", "the error function">;
def Linalg_Add : Linalg_BinaryFunction<"add", Linalg_Number, "add", "the sum">;
def Linalg_Sub : Linalg_BinaryFunction<"sub", Linalg_WideNumber, "sub", "the difference">;
def Linalg_Mul : Linalg_BinaryFunction<"mul", Linalg_Number, "mul", "the product">;
def Linalg_Div : Linalg_BinaryFunction<"div", Linalg_WideNumber, "div", "the signed quotient">;
def Linalg_DivUnsigned : Linalg_Function<"div_unsigned", 2, Linalg_WideInteger,
    "Arith_DivUIOp.create(ins, ins[0])", "the unsigned quotient">;
def Linalg_Max : Linalg_BinaryFunction<"max_signed", Linalg_Number, "max", "the signed maximum">;
def Linalg_Min : Linalg_BinaryFunction<"min_signed", Linalg_Number, "min", "the signed minimum">;
def Linalg_MaxUnsigned
    : Linalg_BinaryFunction<"max_unsigned", Linalg_WideInteger, "maxUnsigned", "the maximum">;
def Linalg_MinUnsigned
    : Linalg_BinaryFunction<"min_unsigned", Linalg_WideInteger, "minUnsigned", "the minimum">;
def Linalg_PowF
    : Linalg_Function<"powf", 2, Linalg_Float, "Math_PowFOp.create(ins, ins[0])", "the power">;
def Linalg_Select : Linalg_Function<"select", 3, AnyType, "Arith_SelectOp.create(ins, ins[1])",
                                    "`condition ? a : b`">;

// The inputs, but for a select's condition, have the init's elements, which the function takes.
class Linalg_TakesElements<Linalg_Function function> : Checks<[
  Let<"element", "elementType(outputs[0])">,
  Rule<!cast<string>(function.elements) # ".is(element)",
       "cannot compute on elements of type {element}: '" # function.kind # "' takes "
       # function.elements.summary>,
  Let<"actual", "indexedElements(inputs)">,
  Let<"required", !if(!eq(function.arity, 3), "[integerType(1), element, element]",
                      "repeat(element, " # function.arity # ")")>,
  Rule<"actual == required",
       "cannot compute on elements of types {actual}: the inputs must have {required}">
]>;

class Linalg_NamedElementwiseOp<string mnemonic, Linalg_Function function>
    : NamedStructuredOp<Linalg_Dialect, mnemonic, function.arity> {
  let summary = "Computes " # function.meaning # ", element by element";
  let description = "Each input has the init's shape, or else is a scalar or has rank 0.";
  let rules = [Linalg_TakesElements<function>];
  let indexingMaps = "elementwiseMaps(operands)";
  let iteratorTypes = "parallelLoops(rank(outputs[0]))";
  let body = "[" # function.value # "]";

  defvar type = !if(!eq(function.elements, Linalg_WideInteger), "tensor<4x?xi32>",
                    "tensor<4x?xf32>");
  defvar names = !cond(!eq(function.arity, 1) : ["%a"], !eq(function.arity, 2) : ["%a", "%b"],
                       true : ["%condition", "%a", "%b"]);
  defvar types = !foreach(name, names, !if(!eq(name, "%condition"), "tensor<4x?xi1>", type));
  let examples = [InFunction<
      !interleave(!foreach(i, !range(names), names[i] # ": " # types[i]), ", ")
          # ", %init: " # type,
      "%r = linalg." # mnemonic # " ins(" # !interleave(names, ", ") # " : "
          # !interleave(types, ", ") # ")\n      outs(%init : " # type # ") -> " # type>.text];
}

def Linalg_ExpOp : Linalg_NamedElementwiseOp<"exp", Linalg_Exp>;
def Linalg_LogOp : Linalg_NamedElementwiseOp<"log", Linalg_Log>;
def Linalg_AbsOp : Linalg_NamedElementwiseOp<"abs", Linalg_Abs>;
def Linalg_CeilOp : Linalg_NamedElementwiseOp<"ceil", Linalg_Ceil>;
def Linalg_FloorOp : Linalg_NamedElementwiseOp<"floor", Linalg_Floor>;
def Linalg_NegFOp : Linalg_NamedElementwiseOp<"negf", Linalg_NegF>;
def Linalg_ReciprocalOp : Linalg_NamedElementwiseOp<"reciprocal", Linalg_Reciprocal>;
def Linalg_RoundOp : Linalg_NamedElementwiseOp<"round", Linalg_Round>;
def Linalg_SqrtOp : Linalg_NamedElementwiseOp<"sqrt", Linalg_Sqrt>;
def Linalg_RsqrtOp : Linalg_NamedElementwiseOp<"rsqrt", Linalg_Rsqrt>;
def Linalg_SquareOp : Linalg_NamedElementwiseOp<"square", Linalg_Square>;
def Linalg_TanhOp : Linalg_NamedElementwiseOp<"tanh", Linalg_Tanh>;
def Linalg_ErfOp : Linalg_NamedElementwiseOp<"erf", Linalg_Erf>;
def Linalg_AddOp : Linalg_NamedElementwiseOp<"add", Linalg_Add>;
def Linalg_SubOp : Linalg_NamedElementwiseOp<"sub", Linalg_Sub>;
def Linalg_MulOp : Linalg_NamedElementwiseOp<"mul", Linalg_Mul>;
def Linalg_DivOp : Linalg_NamedElementwiseOp<"div", Linalg_Div>;
def Linalg_DivUnsignedOp : Linalg_NamedElementwiseOp<"div_unsigned", Linalg_DivUnsigned>;
def Linalg_MaxOp : Linalg_NamedElementwiseOp<"max", Linalg_Max>;
def Linalg_MinOp : Linalg_NamedElementwiseOp<"min", Linalg_Min>;
def Linalg_PowFOp : Linalg_NamedElementwiseOp<"powf", Linalg_PowF>;
def Linalg_SelectOp : Linalg_NamedElementwiseOp<"select", Linalg_Select>;

defvar Linalg_Functions = [
  Linalg_Exp, Linalg_Log, Linalg_Abs, Linalg_Ceil, Linalg_Floor, Linalg_NegF, Linalg_Reciprocal,
  Linalg_Round, Linalg_Sqrt, Linalg_Rsqrt, Linalg_Square, Linalg_Tanh, Linalg_Erf, Linalg_Add,
  Linalg_Sub, Linalg_Mul, Linalg_Div, Linalg_DivUnsigned, Linalg_Max, Linalg_Min,
  Linalg_MaxUnsigned, Linalg_MinUnsigned, Linalg_PowF, Linalg_Select];

class Linalg_FunctionEnum<string name, string summary, list<Linalg_Function> functions>
    : I32EnumAttr<name, summary, !foreach(i, !range(functions), EnumCase<functions[i].kind, i>)> {
  let cppNamespace = Linalg_Dialect.cppNamespace;
}
def Linalg_ElementwiseKind
    : Linalg_FunctionEnum<"ElementwiseKind", "scalar function", Linalg_Functions>;
def Linalg_ElementwiseKindAttr
    : EnumAttr<Linalg_Dialect, Linalg_ElementwiseKind, "elementwise_kind">;

// No op has these attributes, but MLIR's files may carry them in any dictionary.
def Linalg_UnaryFn : Linalg_FunctionEnum<"UnaryFn", "function of one scalar",
                                         !filter(f, Linalg_Functions, !eq(f.arity, 1))>;
def Linalg_BinaryFn : Linalg_FunctionEnum<"BinaryFn", "function of two scalars",
                                          !filter(f, Linalg_Functions, !eq(f.arity, 2))>;
def Linalg_TernaryFn : Linalg_FunctionEnum<"TernaryFn", "function of three scalars",
                                           !filter(f, Linalg_Functions, !eq(f.arity, 3))>;
def Linalg_UnaryFnAttr : EnumAttr<Linalg_Dialect, Linalg_UnaryFn, "unary_fn">;
def Linalg_BinaryFnAttr : EnumAttr<Linalg_Dialect, Linalg_BinaryFn, "binary_fn">;
def Linalg_TernaryFnAttr : EnumAttr<Linalg_Dialect, Linalg_TernaryFn, "ternary_fn">;

// The expression that picks, by `kind`, among `values`, which has one for each function.
class Linalg_ByKind<list<string> values> {
  string text = !interleave(!foreach(i, !range(!sub(!size(values), 1)),
      !strconcat("kind == ElementwiseKind.", Linalg_Functions[i].kind, " ? ", values[i], " : ")),
      "") # values[!sub(!size(values), 1)];
}
def : Function<"arityOf(kind: ElementwiseKind) -> int",
               Linalg_ByKind<!foreach(f, Linalg_Functions, !cast<string>(f.arity))>.text>;
def : Function<"applyFunction(kind: ElementwiseKind, ins: list<value>) -> value",
               Linalg_ByKind<!foreach(f, Linalg_Functions, f.value)>.text>;

def Linalg_ElementwiseOp : StructuredOpBase<Linalg_Dialect, "elementwise", "inputs", "outputs",
    "outputs",
    [AttrSizedOperandSegments, InputsAndOneInit<"arityOf(kind)">, ResultsOfInits<"outputs">]> {
  let summary = "Computes the function that `kind` names, element by element";
  let description = [{
    The inputs have the init's shape, unless `indexing_maps` transposes or broadcasts them.
  }];
  let arguments = !con(InsAndOuts, (ins Linalg_ElementwiseKindAttr:$kind,
                                        AffineMapArrayAttr:$indexing_maps));
  let rules = !foreach(f, Linalg_Functions,
                       When<"kind == ElementwiseKind." # f.kind, [Linalg_TakesElements<f>]>);
  let indexingMaps = "indexing_maps";
  let iteratorTypes = "parallelLoops(rank(outputs[0]))";
  let body = "[applyFunction(kind, ins)]";
  let assemblyFormat = "`kind` `` `=` `` qualified($kind) `` custom<WrittenMaps>($indexing_maps) "
      # !cast<string>(NamedOpFormat)
      # " `` custom<DefaultMaps>($indexing_maps, type($inputs), type($outputs))";
  let examples = [[{
    func.func @exp(%x: tensor<4x8xf32>, %init: tensor<4x8xf32>) {
      %r = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%x : tensor<4x8xf32>)
          outs(%init : tensor<4x8xf32>) -> tensor<4x8xf32>
      return
    }
  }], [{
    func.func @add_bias(%x: memref<8x4xi32>, %bias: memref<8xi32>, %out: memref<4x8xi32>) {
      linalg.elementwise kind=#linalg.elementwise_kind<add>
          indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>,
                           affine_map<(i, j) -> (i, j)>]
          ins(%x, %bias : memref<8x4xi32>, memref<8xi32>) outs(%out : memref<4x8xi32>)
      return
    }
  }]];
}

#endif
