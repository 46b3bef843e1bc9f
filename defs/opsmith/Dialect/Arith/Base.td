// The arith dialect, its attributes, and the shapes that its ops and those of math share.

#ifndef OPSMITH_ARITH_BASE_TD
#define OPSMITH_ARITH_BASE_TD

include "opsmith/OpBase.td"

def Arith_Dialect : Dialect {
  let name = "arith";
  let summary = "Integer and floating-point arithmetic on scalars, vectors and tensors";
  let cppNamespace = "::opsmith::arith";
  let header = "opsmith/Dialect/Arith/Arith.h";
  let hasConstantMaterializer = 1;
}

// Cases numbered from 0.
class Arith_Cases<list<string> symbols, list<string> keywords = symbols> {
  list<EnumCase> cases = !foreach(i, !range(symbols), EnumCase<symbols[i], i, keywords[i]>);
}

let cppNamespace = Arith_Dialect.cppNamespace in {
def Arith_CmpIPredicate : I64EnumAttr<"CmpIPredicate", "integer comparison",
    Arith_Cases<["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]>.cases>;

def Arith_CmpFPredicate : I64EnumAttr<"CmpFPredicate", "float comparison", Arith_Cases<
    ["AlwaysFalse", "OEQ", "OGT", "OGE", "OLT", "OLE", "ONE", "ORD",
     "UEQ", "UGT", "UGE", "ULT", "ULE", "UNE", "UNO", "AlwaysTrue"],
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
     "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"]>.cases>;

def Arith_RoundingMode : I32EnumAttr<"RoundingMode", "rounding mode",
    Arith_Cases<["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"]>.cases>;

defvar Arith_FastFlags = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];
defvar Arith_FastBits = !foreach(i, !range(Arith_FastFlags),
                                 I32BitEnumAttrCaseBit<Arith_FastFlags[i], i>);
def Arith_FastMathFlags : I32BitEnumAttr<"FastMathFlags", "fast-math flags",
    !listconcat([I32BitEnumAttrCaseNone<"none">], Arith_FastBits,
                [I32BitEnumAttrCaseGroup<"fast", Arith_FastBits>])> {
  let separator = ",";
}

def Arith_OverflowFlags : I32BitEnumAttr<"IntegerOverflowFlags", "overflow flags",
    [I32BitEnumAttrCaseNone<"none">, I32BitEnumAttrCaseBit<"nsw", 0>,
     I32BitEnumAttrCaseBit<"nuw", 1>]> {
  let separator = ", ";
}
}

def Arith_FastMathAttr : EnumAttr<Arith_Dialect, Arith_FastMathFlags, "fastmath">;
def Arith_OverflowAttr : EnumAttr<Arith_Dialect, Arith_OverflowFlags, "overflow">;

// Attributes that modify an op, with their piece of its format.
class Arith_Flags<dag attributes_, string format_> {
  dag attributes = attributes_;
  string format = format_;
}
defvar Arith_FastMathFormat = " (`fastmath` `` $fastmath^)?";
def Arith_NoFlags : Arith_Flags<(ins), "">;
def Arith_FastMath
    : Arith_Flags<(ins DefaultValuedAttr<Arith_FastMathAttr, "none">:$fastmath),
                  Arith_FastMathFormat>;
def Arith_Overflow : Arith_Flags<(ins DefaultValuedAttr<Arith_OverflowAttr, "none">:$overflowFlags),
                                 " (`overflow` `` $overflowFlags^)?">;
def Arith_Exact : Arith_Flags<(ins UnitAttr:$isExact), " (`exact` $isExact^)?">;

// An op whose operands, called `names`, and result all have one type.
class Arith_UniformOp<Dialect dialect, string mnemonic, string summary_, string description_,
                      list<string> names, TypeConstraint type, string exampleType,
                      Arith_Flags flags, list<Trait> traits>
    : Op<dialect, mnemonic, traits # [SameOperandsAndResultType, Elementwise]> {
  let summary = summary_;
  let description = description_;
  let arguments = !con(!dag(ins, !listsplat(type, !size(names)), names), flags.attributes);
  let results = (outs type:$result);
  let assemblyFormat = !interleave(!foreach(name, names, "$" # name), " `,` ") # flags.format
                       # " attr-dict `:` type($result)";
  let examples = [InFunction<"%x: " # exampleType,
      "%r = " # dialect.name # "." # mnemonic # " "
      # !interleave(!listsplat("%x", !size(names)), ", ") # " : " # exampleType>.text];
}

#endif
