// Arithmetic. Integers have no sign of their own: each op says how it reads them.

#ifndef OPSMITH_ARITH_TD
#define OPSMITH_ARITH_TD

include "opsmith/Dialect/Arith/Base.td"

// Constants.

def Arith_ConstantValueAttr
    : Attr<"isIntegerAttr(self) || isFloatAttr(self) || ElementsAttr.is(self)",
                                   "integer, float or elements attribute">;

def : Function<"constantName(value: attr) -> string", [{
  !isIntegerAttr(value) ? 'cst'
  : isIndex(type(value)) ? 'c{digits(value)}'
  : bitWidth(type(value)) == 1 ? (asInt(value) == 0 ? 'false' : 'true')
  : 'c{digits(value)}_{spelling(type(value))}'
}]>;

def Arith_ConstantOp : Op<Arith_Dialect, "constant", [Pure, ConstantLike]> {
  let summary = "Gives a constant";
  let description = "The value is a number, or the elements of a vector, tensor or memref.";
  let arguments = (ins Arith_ConstantValueAttr:$value);
  let results = (outs AnyType:$result);
  let rules = [
    Infer<"result", "type(value)", "failed to verify that all of {{value, result}} have same type">,
    Rule<"!isInteger(result) || isSignlessInteger(result)",
         "integer return type must be signless">,
    Rule<"!isVector(result) || !any(scalableDims(result)) || isSplat(value)",
         "a scalable vector can only be made from a splat">
  ];
  let assemblyFormat = "attr-dict $value";
  let resultNames = [ResultName<"result", "{constantName(value)}">];
  let examples = [[{
    func.func @constants() {
      %one = arith.constant 1 : i32
      %half = arith.constant 0.5 : f32
      %row = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
      %zeros = arith.constant dense<0.0> : vector<4xf16>
      return
    }
  }]];
}

// A scalar constant of type `t`, for decompositions and declared bodies.
def : Function<"createConstant(t: type, value: int) -> value",
    "Arith_ConstantOp.create(isFloat(t) ? floatAttr(t, value) : integerAttr(t, value), t)">;
def : Function<"createConstant(t: type, value: float) -> value",
    "Arith_ConstantOp.create(floatAttr(t, value), t)">;

// Integers.

class Arith_IntOp<string mnemonic, string summary, string description, list<Trait> traits,
                  Arith_Flags flags = Arith_NoFlags>
    : Arith_UniformOp<Arith_Dialect, mnemonic, summary, description, ["lhs", "rhs"],
                      SignlessIntegerOrIndexLike, "i32", flags, traits> {
  let hasFolder = 1;
}

def Arith_AddIOp : Arith_IntOp<"addi", "Adds integers",
    "The sum wraps around, unless a flag promises that it does not.", [Pure, Commutative],
    Arith_Overflow>;
def Arith_SubIOp : Arith_IntOp<"subi", "Subtracts integers",
    "The difference wraps around, unless a flag promises that it does not.", [Pure],
    Arith_Overflow>;
def Arith_MulIOp : Arith_IntOp<"muli", "Multiplies integers",
    "The product wraps around, unless a flag promises that it does not.", [Pure, Commutative],
    Arith_Overflow>;

// Division can fail, so it is not speculatable.
class Arith_DivisionOp<string mnemonic, string summary, string how,
                       Arith_Flags flags = Arith_NoFlags>
    : Arith_IntOp<mnemonic, summary, how # " The divisor must not be zero.", [NoMemoryEffect],
                  flags>;

def Arith_DivSIOp
    : Arith_DivisionOp<"divsi", "Divides signed integers", "Rounds toward zero.", Arith_Exact>;
def Arith_DivUIOp
    : Arith_DivisionOp<"divui", "Divides unsigned integers", "Rounds down.", Arith_Exact>;
def Arith_CeilDivSIOp
    : Arith_DivisionOp<"ceildivsi", "Divides signed integers, rounding up", "-7 by 2 is -3.">;
def Arith_CeilDivUIOp
    : Arith_DivisionOp<"ceildivui", "Divides unsigned integers, rounding up", "7 by 2 is 4.">;
def Arith_FloorDivSIOp
    : Arith_DivisionOp<"floordivsi", "Divides signed integers, rounding down", "-7 by 2 is -4.">;
def Arith_RemSIOp
    : Arith_DivisionOp<"remsi", "Gives the signed remainder", "It has the sign of the dividend.">;
def Arith_RemUIOp
    : Arith_DivisionOp<"remui", "Gives the unsigned remainder", "It is below the divisor.">;

def Arith_AndIOp : Arith_IntOp<"andi", "Gives the bitwise and", "A bit is set where both are.",
                               [Pure, Commutative]>;
def Arith_OrIOp : Arith_IntOp<"ori", "Gives the bitwise or", "A bit is set where either is.",
                              [Pure, Commutative]>;
def Arith_XOrIOp : Arith_IntOp<"xori", "Gives the bitwise exclusive or",
                               "A bit is set where the two differ.", [Pure, Commutative]>;

class Arith_ShiftOp<string mnemonic, string summary, string filling, Arith_Flags flags>
    : Arith_IntOp<mnemonic, summary, filling # " The amount must be below the width.", [Pure],
                  flags>;

def Arith_ShLIOp : Arith_ShiftOp<"shli", "Shifts left", "Zeros come in.", Arith_Overflow>;
def Arith_ShRSIOp : Arith_ShiftOp<"shrsi", "Shifts a signed integer right",
                                  "Copies of the sign bit come in.", Arith_Exact>;
def Arith_ShRUIOp
    : Arith_ShiftOp<"shrui", "Shifts an unsigned integer right", "Zeros come in.", Arith_Exact>;

class Arith_ExtremeOp<string mnemonic, string which, string sign>
    : Arith_IntOp<mnemonic, "Gives the " # which # " " # sign # " integer",
                  "Compares the operands as " # sign # " numbers.", [Pure, Commutative]>;

def Arith_MaxSIOp : Arith_ExtremeOp<"maxsi", "larger", "signed">;
def Arith_MaxUIOp : Arith_ExtremeOp<"maxui", "larger", "unsigned">;
def Arith_MinSIOp : Arith_ExtremeOp<"minsi", "smaller", "signed">;
def Arith_MinUIOp : Arith_ExtremeOp<"minui", "smaller", "unsigned">;

// Floats.

class Arith_FloatOp<string mnemonic, string summary, string description, list<Trait> traits = [],
                    list<string> names = ["lhs", "rhs"]>
    : Arith_UniformOp<Arith_Dialect, mnemonic, summary, description, names, FloatLike, "f32",
                      Arith_FastMath, [Pure] # traits> {
  let hasFolder = 1;
}

defvar Arith_Rounded = "The exact result is rounded to the nearest float, ties to even.";
defvar Arith_KeepsNaN = "The result is NaN if either operand is. -0 is below +0.";
defvar Arith_SkipsNaN = "If one operand is NaN, the result is the other.";

def Arith_AddFOp : Arith_FloatOp<"addf", "Adds floats", Arith_Rounded, [Commutative]>;
def Arith_SubFOp : Arith_FloatOp<"subf", "Subtracts floats", Arith_Rounded>;
def Arith_MulFOp : Arith_FloatOp<"mulf", "Multiplies floats", Arith_Rounded, [Commutative]>;
def Arith_DivFOp : Arith_FloatOp<"divf", "Divides floats", Arith_Rounded>;
def Arith_RemFOp : Arith_FloatOp<"remf", "Gives the float remainder",
                                 "It has the sign of the dividend, as with C's fmod.">;
def Arith_NegFOp
    : Arith_FloatOp<"negf", "Negates a float", "Only the sign bit changes.", [], ["operand"]>;
def Arith_MaximumFOp
    : Arith_FloatOp<"maximumf", "Gives the larger float", Arith_KeepsNaN, [Commutative]>;
def Arith_MinimumFOp
    : Arith_FloatOp<"minimumf", "Gives the smaller float", Arith_KeepsNaN, [Commutative]>;
def Arith_MaxNumFOp
    : Arith_FloatOp<"maxnumf", "Gives the larger number", Arith_SkipsNaN, [Commutative]>;
def Arith_MinNumFOp
    : Arith_FloatOp<"minnumf", "Gives the smaller number", Arith_SkipsNaN, [Commutative]>;

// Comparison and selection.

class Arith_CompareOp<string mnemonic, EnumInfo predicates, TypeConstraint type, Arith_Flags flags>
    : Op<Arith_Dialect, mnemonic, [Pure, SameTypeOperands, Elementwise]> {
  let arguments = !con((ins predicates:$predicate, type:$lhs, type:$rhs), flags.attributes);
  let results = (outs BoolLike:$result);
  let rules = [Infer<"result", "withElementType(lhs, integerType(1))">];
  let assemblyFormat = "$predicate `,` $lhs `,` $rhs" # flags.format # " attr-dict `:` type($lhs)";
}

def Arith_CmpIOp
    : Arith_CompareOp<"cmpi", Arith_CmpIPredicate, SignlessIntegerOrIndexLike, Arith_NoFlags> {
  let summary = "Compares integers";
  let description = "Predicates that start with `s` are signed, and those with `u` unsigned.";
  let hasFolder = 1;
  let examples = [[{
    func.func @in_bounds(%i: index, %n: index) {
      %below = arith.cmpi ult, %i, %n : index
      return
    }
  }]];
}

def Arith_CmpFOp : Arith_CompareOp<"cmpf", Arith_CmpFPredicate, FloatLike, Arith_FastMath> {
  let summary = "Compares floats";
  let description = [{
    With a NaN operand, predicates that start with `o` are false, and those with `u` true.
  }];
  let hasFolder = 1;
  let examples = [[{
    func.func @compare(%a: vector<4xf32>, %b: vector<4xf32>) {
      %greater = arith.cmpf ogt, %a, %b : vector<4xf32>
      return
    }
  }]];
}

def Arith_SelectOp : Op<Arith_Dialect, "select",
    [Pure, AllTypesMatch<["true_value", "false_value", "result"]>, Elementwise]> {
  let summary = "Chooses between two values";
  let description = [{
    An `i1` condition chooses a whole value; a shaped one chooses element by element.
  }];
  let arguments = (ins BoolLike:$condition, AnyType:$true_value, AnyType:$false_value);
  let results = (outs AnyType:$result);
  let rules = [
    Rule<"I1.is(condition) || type(condition) == withElementType(result, integerType(1))",
         "expected the condition to be i1 or to have the shape of the result, but got "
         "{type(condition)}">
  ];
  let assemblyFormat = [{
    $condition `,` $true_value `,` $false_value attr-dict `:`
    custom<SelectTypes>(type($condition), type($result))
  }];
  let hasFolder = 1;
  let examples = [[{
    func.func @whole(%c: i1, %a: f32, %b: f32) {
      %r = arith.select %c, %a, %b : f32
      return
    }
  }], [{
    func.func @by_element(%c: vector<4xi1>, %a: vector<4xf32>, %b: vector<4xf32>) {
      %r = arith.select %c, %a, %b : vector<4xi1>, vector<4xf32>
      return
    }
  }]];
}

// Casts. `allowed` is a condition on the element types `from` and `to`.

class Arith_CastOp<string mnemonic, string summary_, string description_, TypeConstraint source,
                   TypeConstraint target, string allowed, string exampleFrom, string exampleTo,
                   Arith_Flags flags = Arith_NoFlags>
    : Op<Arith_Dialect, mnemonic, [Pure, SameOperandsAndResultShape, Elementwise]> {
  let summary = summary_;
  let description = description_;
  let arguments = !con((ins source:$in), flags.attributes);
  let results = (outs target:$out);
  let rules = [
    Let<"from", "elementType(in)">,
    Let<"to", "elementType(out)">,
    Rule<"withElementType(in, to) == type(out) && !isUnrankedTensor(in) && " # allowed,
         "operand type {type(in)} and result type {type(out)} are cast incompatible">
  ];
  let assemblyFormat = "$in" # flags.format # " attr-dict `:` type($in) `to` type($out)";
  let hasFolder = 1;
  let examples = [InFunction<"%x: " # exampleFrom,
      "%r = arith." # mnemonic # " %x : " # exampleFrom # " to " # exampleTo>.text];
}

defvar Arith_Wider = "bitWidth(from) < bitWidth(to)";
defvar Arith_Narrower = "bitWidth(from) > bitWidth(to)";

def Arith_ExtSIOp
    : Arith_CastOp<"extsi", "Widens a signed integer", "The new bits copy the sign bit.",
    SignlessIntegerLike, SignlessIntegerLike, Arith_Wider, "i8", "i32">;
def Arith_ExtUIOp : Arith_CastOp<"extui", "Widens an unsigned integer", "The new bits are zero.",
    SignlessIntegerLike, SignlessIntegerLike, Arith_Wider, "i8", "i32">;
def Arith_TruncIOp : Arith_CastOp<"trunci", "Narrows an integer", "The high bits are dropped.",
    SignlessIntegerLike, SignlessIntegerLike, Arith_Narrower, "i32", "i8", Arith_Overflow>;
def Arith_ExtFOp : Arith_CastOp<"extf", "Widens a float", "The value is kept.",
    FloatLike, FloatLike, Arith_Wider, "f16", "f32",
    Arith_Flags<(ins OptionalAttr<Arith_FastMathAttr>:$fastmath), Arith_FastMathFormat>>;
def Arith_TruncFOp
    : Arith_CastOp<"truncf", "Narrows a float", "Rounds to the nearest, unless a mode is given.",
    FloatLike, FloatLike, Arith_Narrower, "f32", "f16",
    Arith_Flags<(ins OptionalAttr<Arith_RoundingMode>:$roundingmode,
                     OptionalAttr<Arith_FastMathAttr>:$fastmath),
                " ($roundingmode^)?" # !cast<string>(Arith_FastMathFormat)>>;

def Arith_SIToFPOp : Arith_CastOp<"sitofp", "Converts a signed integer to a float", Arith_Rounded,
    SignlessIntegerLike, FloatLike, "true", "i32", "f32">;
def Arith_UIToFPOp
    : Arith_CastOp<"uitofp", "Converts an unsigned integer to a float", Arith_Rounded,
    SignlessIntegerLike, FloatLike, "true", "i32", "f32">;
def Arith_FPToSIOp : Arith_CastOp<"fptosi", "Converts a float to a signed integer",
    "Rounds toward zero. The result must fit.", FloatLike, SignlessIntegerLike, "true", "f32",
    "i32">;
def Arith_FPToUIOp : Arith_CastOp<"fptoui", "Converts a float to an unsigned integer",
    "Rounds toward zero. The result must fit.", FloatLike, SignlessIntegerLike, "true", "f32",
    "i32">;

// These casts also take memrefs.
def Arith_IndexCastable
    : Type<"AnySignlessIntegerOrIndex.is(elementType(self)) && !isUnrankedMemRef(self)",
                               "signless-integer-like or memref of signless-integer">;
def Arith_Bitcastable
    : Type<"SignlessIntegerOrFloatLike.is(elementType(self)) && !isUnrankedMemRef(self)"
                             " && !isShaped(elementType(self))",
                             "signless-integer-or-float-like or memref of signless-integer or "
                             "float">;

def Arith_IndexCastOp : Arith_CastOp<"index_cast", "Converts between a signed integer and an index",
    "Widens with the sign bit, or drops high bits.",
    Arith_IndexCastable, Arith_IndexCastable, "isIndex(from) != isIndex(to)", "i32", "index">;
def Arith_IndexCastUIOp
    : Arith_CastOp<"index_castui", "Converts between an unsigned integer and an index",
    "Widens with zeros, or drops high bits.",
    Arith_IndexCastable, Arith_IndexCastable, "isIndex(from) != isIndex(to)", "i32", "index">;
def Arith_BitcastOp : Arith_CastOp<"bitcast", "Reads the same bits as another type",
    "The two element types have one width.",
    Arith_Bitcastable, Arith_Bitcastable, "bitWidth(from) == bitWidth(to)", "f32", "i32">;

include "opsmith/Dialect/Arith/Extended.td"
include "opsmith/Dialect/Arith/Patterns.td"

#endif
