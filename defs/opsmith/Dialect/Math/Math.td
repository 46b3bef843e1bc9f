// Mathematical functions, element by element.

#ifndef OPSMITH_MATH_TD
#define OPSMITH_MATH_TD

include "opsmith/Dialect/Arith/Arith.td"

def Math_Dialect : Dialect {
  let name = "math";
  let summary = "Mathematical functions on scalars, vectors and tensors";
  let cppNamespace = "::opsmith::math";
  let header = "opsmith/Dialect/Math/Math.h";
  let hasConstantMaterializer = 1;
}

// Integers.

class Math_IntOp<string mnemonic, string summary, string description,
                 list<string> names = ["operand"]>
    : Arith_UniformOp<Math_Dialect, mnemonic, summary, description, names,
                      SignlessIntegerOrIndexLike, "i32", Arith_NoFlags, [Pure]> {
  let hasFolder = 1;
}

def Math_AbsIOp : Math_IntOp<"absi", "Gives the magnitude of an integer",
                             "The most negative integer stays as it is.">;
def Math_CountLeadingZerosOp
    : Math_IntOp<"ctlz", "Counts leading zero bits", "The count for 0 is the bit width.">;
def Math_CountTrailingZerosOp
    : Math_IntOp<"cttz", "Counts trailing zero bits", "The count for 0 is the bit width.">;
def Math_CtPopOp : Math_IntOp<"ctpop", "Counts set bits", "The count for -1 is the bit width.">;
def Math_IPowIOp : Math_IntOp<"ipowi", "Raises a signed integer to a power", [{
  Gives lhs^rhs, which wraps around. A negative power is 0, unless lhs is 1 or -1.
}], ["lhs", "rhs"]>;

// Floats.

class Math_FloatOp<string mnemonic, string summary, string description,
                   list<string> names = ["operand"]>
    : Arith_UniformOp<Math_Dialect, mnemonic, summary, description, names, FloatLike, "f32",
                      Arith_FastMath, [Pure]> {
  let hasFolder = 1;
}

def Math_AbsFOp : Math_FloatOp<"absf", "Gives the magnitude of a float", "Clears the sign bit.">;
def Math_CopySignOp : Math_FloatOp<"copysign", "Copies the sign of a float",
    "Gives the magnitude of lhs with the sign bit of rhs.", ["lhs", "rhs"]>;
def Math_FmaOp
    : Math_FloatOp<"fma", "Multiplies and adds", "Gives a * b + c, rounded once.", ["a", "b", "c"]>;

def Math_ClampFOp : Math_FloatOp<"clampf", "Clamps a float to a range",
    "The result is NaN if an operand is. `min` must not exceed `max`.", ["value", "min", "max"]> {
  let assemblyFormat = "$value `to` ` ` `[` $min `,` $max `]`" # !cast<string>(Arith_FastMathFormat)
                       # " attr-dict `:` type($result)";
  let hasFolder = 0;
  let decomposition =
      (Arith_MaximumFOp (Arith_MinimumFOp $value, $max, $fastmath), $min, $fastmath);
  let examples = [InFunction<"%x: f32, %low: f32, %high: f32",
                             "%r = math.clampf %x to [%low, %high] : f32">.text];
}

// Rounding to an integer value.

def Math_CeilOp
    : Math_FloatOp<"ceil", "Rounds up", "Gives the least whole number that is not below x.">;
def Math_FloorOp
    : Math_FloatOp<"floor", "Rounds down", "Gives the greatest whole number that is not above x.">;
def Math_RoundOp : Math_FloatOp<"round", "Rounds to the nearest integer, ties away from zero",
                                "2.5 becomes 3, and -2.5 becomes -3.">;
def Math_RoundEvenOp : Math_FloatOp<"roundeven", "Rounds to the nearest integer, ties to even",
                                    "2.5 becomes 2, and 3.5 becomes 4.">;
def Math_TruncOp : Math_FloatOp<"trunc", "Rounds toward zero", "Drops the fractional part.">;

// Powers, roots and logarithms.

defvar Math_NaNBelowZero = "It is NaN below zero.";

def Math_ExpOp : Math_FloatOp<"exp", "Raises e to a power", "Gives e^x.">;
def Math_Exp2Op : Math_FloatOp<"exp2", "Raises 2 to a power", "Gives 2^x.">;
def Math_ExpM1Op : Math_FloatOp<"expm1", "Raises e to a power and subtracts 1",
                                "Gives e^x - 1, accurately for x near 0.">;
def Math_LogOp : Math_FloatOp<"log", "Gives the natural logarithm", Math_NaNBelowZero>;
def Math_Log2Op : Math_FloatOp<"log2", "Gives the logarithm to base 2", Math_NaNBelowZero>;
def Math_Log10Op : Math_FloatOp<"log10", "Gives the logarithm to base 10", Math_NaNBelowZero>;
def Math_Log1pOp : Math_FloatOp<"log1p", "Gives the natural logarithm of 1 + x",
                                "It is accurate for x near 0, and NaN below -1.">;
def Math_SqrtOp : Math_FloatOp<"sqrt", "Gives the square root", Math_NaNBelowZero>;
def Math_RsqrtOp : Math_FloatOp<"rsqrt", "Gives one over the square root", Math_NaNBelowZero>;
def Math_CbrtOp : Math_FloatOp<"cbrt", "Gives the cube root", "It has the sign of x.">;
def Math_PowFOp : Math_FloatOp<"powf", "Raises a float to a power",
                               "Gives lhs^rhs, as C's pow does.", ["lhs", "rhs"]>;

def Math_FPowIOp : Op<Math_Dialect, "fpowi",
    [Pure, SameOperandsAndResultShape, AllTypesMatch<["lhs", "result"]>, Elementwise]> {
  let summary = "Raises a float to a signed integer power";
  let description = "Gives lhs^rhs. The result for an exponent of 0 is 1, even for NaN.";
  let arguments = !con((ins FloatLike:$lhs, SignlessIntegerOrIndexLike:$rhs),
                       Arith_FastMath.attributes);
  let results = (outs FloatLike:$result);
  let assemblyFormat = "$lhs `,` $rhs" # !cast<string>(Arith_FastMathFormat)
                       # " attr-dict `:` type($lhs) `,` type($rhs)";
  let examples = [InFunction<"%x: f32, %n: i32", "%r = math.fpowi %x, %n : f32, i32">.text];
}

// Trigonometric, hyperbolic and error functions.

defvar Math_TakesRadians = "The operand is in radians.";

def Math_SinOp : Math_FloatOp<"sin", "Gives the sine", Math_TakesRadians>;
def Math_CosOp : Math_FloatOp<"cos", "Gives the cosine", Math_TakesRadians>;
def Math_TanOp : Math_FloatOp<"tan", "Gives the tangent", Math_TakesRadians>;
def Math_AsinOp
    : Math_FloatOp<"asin", "Gives the inverse sine", "It is in [-pi/2, pi/2], or NaN if |x| > 1.">;
def Math_AcosOp
    : Math_FloatOp<"acos", "Gives the inverse cosine", "It is in [0, pi], or NaN if |x| > 1.">;
def Math_AtanOp : Math_FloatOp<"atan", "Gives the inverse tangent", "It is in [-pi/2, pi/2].">;
def Math_Atan2Op : Math_FloatOp<"atan2", "Gives the angle of a point",
    "It is in [-pi, pi], for the point with y = lhs and x = rhs.", ["lhs", "rhs"]>;
def Math_SinhOp : Math_FloatOp<"sinh", "Gives the hyperbolic sine", "Gives (e^x - e^-x) / 2.">;
def Math_CoshOp : Math_FloatOp<"cosh", "Gives the hyperbolic cosine", "Gives (e^x + e^-x) / 2.">;
def Math_TanhOp : Math_FloatOp<"tanh", "Gives the hyperbolic tangent", "It lies between -1 and 1.">;
def Math_AsinhOp
    : Math_FloatOp<"asinh", "Gives the inverse hyperbolic sine", "It has the sign of x.">;
def Math_AcoshOp
    : Math_FloatOp<"acosh", "Gives the inverse hyperbolic cosine", "It is NaN below 1.">;
def Math_AtanhOp
    : Math_FloatOp<"atanh", "Gives the inverse hyperbolic tangent", "It is NaN if |x| > 1.">;
def Math_ErfOp : Math_FloatOp<"erf", "Gives Gauss's error function", "It lies between -1 and 1.">;
def Math_ErfcOp : Math_FloatOp<"erfc", "Gives the complementary error function",
                               "Gives 1 - erf(x), accurately for large x.">;

// Classification.

class Math_ClassifyOp<string mnemonic, string summary_, string description_>
    : Op<Math_Dialect, mnemonic, [Pure, Elementwise]> {
  let summary = summary_;
  let description = description_;
  let arguments = !con((ins FloatLike:$operand), Arith_FastMath.attributes);
  let results = (outs BoolLike:$result);
  let rules = [Infer<"result", "withElementType(operand, integerType(1))">];
  let assemblyFormat = "$operand attr-dict `:` type($operand)";
  let examples = [InFunction<"%x: f32", "%r = math." # mnemonic # " %x : f32">.text];
}

def Math_IsNaNOp : Math_ClassifyOp<"isnan", "Tests for NaN", "It is true for any NaN."> {
  let decomposition = (Arith_CmpFOp "CmpFPredicate.UNO", $operand, $operand);
}

def Math_IsInfOp
    : Math_ClassifyOp<"isinf", "Tests for an infinity", "It is true for either sign."> {
  let decomposition = (Arith_CmpFOp "CmpFPredicate.OEQ", (Math_AbsFOp $operand),
                                    "createConstant(operand, infinity())");
}

def Math_IsFiniteOp : Math_ClassifyOp<"isfinite", "Tests for a finite float",
                                      "It is false for infinities and NaN."> {
  let decomposition = (Arith_CmpFOp "CmpFPredicate.OLT", (Math_AbsFOp $operand),
                                    "createConstant(operand, infinity())");
}

def Math_IsNormalOp : Math_ClassifyOp<"isnormal", "Tests for a normal float",
                                      "It is false for zeros, subnormals, infinities and NaN."> {
  let decomposition = (Arith_AndIOp (Math_IsFiniteOp $operand),
      (Arith_CmpFOp "CmpFPredicate.OGE", (Math_AbsFOp $operand),
                    "createConstant(operand, smallestNormal(operand))"));
}

// fpowi(x, 2)  =>  x * x, which is the same value
def : Pat<(Math_FPowIOp $x, (Arith_ConstantOp $n), $flags), (Arith_MulFOp $x, $x, $flags),
          ["asInt(n) == 2"]>;

#endif
