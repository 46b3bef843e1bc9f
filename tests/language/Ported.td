// Two dialects in one file, spelled as an ODS user would spell them.

include "opsmith/OpBase.td"
include "opsmith/Dialect/Arith/Arith.td"

def Wire_Dialect : Dialect {
  let name = "wire";
  let cppNamespace = "::mlir::wire";
  let useDefaultTypePrinterParser = 1;
}

class Wire_Type<string name, string typeMnemonic, list<Trait> traits = []>
    : TypeDef<Wire_Dialect, name, traits> { let mnemonic = typeMnemonic; }

def Wire_Status : I32EnumAttr<"Status", "status", [
  I32EnumAttrCase<"EINVAL", 0>, I32EnumAttrCase<"NULL", 1>, I32EnumAttrCase<"errno", 2>,
  I32EnumAttrCase<"linux", 3>, I32EnumAttrCase<"M_PI", 4>, I32EnumAttrCase<"BUFSIZ", 0xFFFFFFFF>
]> { let cppNamespace = "::mlir::wire"; }

def Wire_Read : I32BitEnumAttrCaseBit<"read", 0>;
def Wire_Write : I32BitEnumAttrCaseBit<"write", 1>;
def Wire_Access : I32BitEnumAttr<"Access", "access", [
  Wire_Read, Wire_Write, I32BitEnumAttrCaseBit<"top", 31>,
  I32BitEnumAttrCaseGroup<"all", [Wire_Read, Wire_Write]>
]> { let cppNamespace = "::mlir::wire"; }

def Wire_BusType : Wire_Type<"Bus", "bus", [Trait<[Rule<"bytes <= 64">]>]> {
  let parameters = (ins "unsigned":$bytes, StringRefParameter<"its name">:$context);
  let assemblyFormat = "`<` params `>`";
}

def Wire_GridType : Wire_Type<"Grid", "grid"> {
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, AnyFloat:$element,
                        OptionalArrayRefParameter<"::mlir::Type">:$extras);
  let assemblyFormat = "`<` `[` $shape `]` `of` $element (`with` $extras^)? `>`";
}

def Wire_PinAttr : AttrDef<Wire_Dialect, "Pin"> {
  let mnemonic = "pin";
  let parameters = (ins OptionalParameter<"std::optional<int64_t>">:$children,
                        DefaultValuedParameter<"double", "1e-5">:$delay,
                        EnumParameter<Wire_Access>:$access, Wire_BusType:$bus);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Port_Dialect : Dialect {
  let name = "port";
  let cppNamespace = "::mlir::port";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

class Port_Op<string mnemonic, list<Trait> traits = []> : Op<Port_Dialect, mnemonic, traits>;
class Port_Example<string line> : InFunction<"%x: i32, %f: f32", line>;

// Parts with the names that rules, C++ and its headers have other uses for.
def Port_default : Port_Op<"default", [SameOperandsElementType, MemoryEffects<[MemWrite]>]> {
  let arguments = (ins AnyType:$operation, Variadic<AnyType>:$operands, UI32Attr:$errno,
                       DefaultValuedAttr<Wire_Status, "::mlir::wire::Status::EINVAL">:$NULL,
                       DefaultValuedAttr<DenseI64ArrayAttr, "llvm::SmallVector<int64_t>{1, 1}">:$op,
                       DefaultValuedAttr<F32Attr, "1.0f">:$linux, OptionalAttr<Wire_PinAttr>:$int);
  let rules = [Rule<"NULL != Status.M_PI", "cannot be {NULL} with {op} and {linux * 2}">];
  let assemblyFormat = "$errno `of` operands attr-dict `:` type(operands)";
  let examples = [Port_Example<"port.default 4294967295 of %x, %x : i32, i32">.text];
}

def Port_WidenOp : Port_Op<"widen", [Pure]> {
  let arguments = (ins I64Attr:$bytes);
  let results = (outs Wire_BusType:$result);
  let rules = [Infer<"result", "BusType.get(bytes, 'wide')">];
  let assemblyFormat = "$bytes attr-dict";
  let examples = [Port_Example<"%r = port.widen 8">.text];
}

def Port_RealOp : Port_Op<"real", [AllTypesMatch<["value", "result"]>,
                                   ParentOneOf<["ModuleOp", "func::FuncOp"]>]> {
  let arguments = (ins F64Attr:$value);
  let results = (outs AnyFloat:$result);
  let assemblyFormat = "$value attr-dict";
  let examples = [Port_Example<"%r = port.real 1.5">.text];
}

def Port_SplitOp : Port_Op<"split", [AttrSizedResultSegments]> {
  let results = (outs Variadic<AnyType>:$low, Optional<AnyType>:$high);
  let assemblyFormat = "attr-dict `low` `(` type($low) `)` `high` `(` type($high) `)`";
  let examples = [Port_Example<"%r:2 = port.split low(i32, f32) high()">.text];
}

def Port_ZipOp : Port_Op<"zip", [SameVariadicOperandSize]> {
  let arguments = (ins Variadic<I32>:$left, Variadic<I32>:$right);
  let assemblyFormat = "`(` $left `)` `(` $right `)` attr-dict";
  let examples = [Port_Example<"port.zip(%x) (%x)">.text];
}

def Port_CasesOp : Port_Op<"cases", [SingleBlockImplicitTerminator<"YieldOp">]> {
  let arguments = (ins DenseI64ArrayAttr:$values);
  let regions = (region SizedRegion<1>:$otherwise, VariadicRegion<SizedRegion<1>>:$cases);
  let rules = [Rule<"size(values) == size(cases)", "has {size(cases)} cases for {values}">];
  let assemblyFormat = "$values regions attr-dict-with-keyword";
  let examples = [Port_Example<"port.cases [1, 2] {}, {}, {}">.text];
}

def Port_YieldOp : Port_Op<"yield", [Terminator, HasParent<"::mlir::port::CasesOp">]> {
  let assemblyFormat = "attr-dict";
  let examples = [Port_Example<"port.cases [] { port.yield {kept} }">.text];
}

def Port_SwitchOp : Port_Op<"switch"> {
  let successors = (successor AnySuccessor:$default, VariadicSuccessor<AnySuccessor>:$targets);
  let rules = [Rule<"isDistinct(targets)", "repeats a target">];
  let assemblyFormat = "attr-dict $default $targets";
  let examples = [Port_Example<"port.switch ^a ^a, ^b\n^a:\n  port.switch ^b\n^b:">.text];
}

// A method that asks itself has no answer.
def Port_Deep : OpInterface<"DeepOp"> { let methods = [InterfaceMethod<"", "depth: int">]; }
def Port_DeepOp2 : Port_Op<"deep", [Port_Deep]> {
  let arguments = (ins UnitAttr:$endless);
  let methods = [Method<"depth", "endless ? DeepOp.depth(op) + DeepOp.depth(op) : 1">];
  let rules = [Rule<"DeepOp.depth(op) > 0", "has no depth">];
  let assemblyFormat = "attr-dict";
  let examples = [Port_Example<"port.deep">.text];
}

def Port_CastOp : Port_Op<"cast", [Pure]> {
  let arguments = (ins AnyType:$input);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `to` type($result)";
  let examples = [Port_Example<"%r = port.cast %x : i32 to f32">.text];
}

def Port_FmaOp : Port_Op<"fma", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins I32:$a, I32:$b, Optional<I32>:$c);
  let results = (outs I32:$result);
  let assemblyFormat = "$a `*` $b (`+` $c^)? attr-dict";
  let examples = [Port_Example<"%r = port.fma %x * %x + %x">.text];
}

def Port_ShiftOp : Port_Op<"shift", [Pure]> {
  let arguments = (ins I32:$input, ConfinedAttr<I8Attr, [IntNonNegative]>:$by,
                       OptionalAttr<I64Attr>:$hint);
  let results = (outs I32:$result);
  let assemblyFormat = "$input `by` $by attr-dict";
  let examples = [Port_Example<"%r = port.shift %x by 2">.text];
}

def Port_PairOp : Port_Op<"pair", [Pure]> {
  let arguments = (ins I32:$input, OptionalAttr<I32Attr>:$hint);
  let results = (outs I32:$same, F32:$converted);
  let assemblyFormat = "$input attr-dict";
  let examples = [Port_Example<"%r:2 = port.pair %x">.text];
}

def Port_LogOp : Port_Op<"log"> {
  let arguments = (ins AnyType:$input, Wire_Status:$status);
  let assemblyFormat = "$status $input attr-dict `:` type($input)";
  let examples = [Port_Example<"port.log errno %x : i32">.text];
}

// The first applies only where the types agree, so it leaves the second something to do.
def : Pat<(Port_CastOp $x), (replaceWithValue $x)>;
def : Pat<(Port_CastOp (Port_CastOp $x)), (Port_CastOp $x)>;

// Another dialect's op. It applies only to i32, which is all that `fma` takes.
def : Pat<(Arith_AddIOp (either (Arith_MulIOp $a, $b), $c)), (Port_FmaOp $a, $b, $c)>;
def : Pat<(Port_FmaOp $a, $b, $c), (Port_FmaOp $a, $b, ?), ["asInt(constantValue(c)) == 0"]>;
// With no `c`, there is nothing to shift.
def : Pat<(Port_FmaOp $a, $a, $c), (Port_ShiftOp $c, 1)>;

def : Pat<(Port_ShiftOp $x, 0), (replaceWithValue $x)>;
def : Pat<(Port_ShiftOp (Port_ShiftOp $x, $m), $n), (Port_ShiftOp $x, "m * n")>;

def : Pattern<(Port_PairOp $x, $hint), [
  (Port_ShiftOp:$shifted $x, 5, $hint),
  (Port_LogOp $shifted, "Status.linux"),
  (replaceWithValue $x, (Arith_NegFOp (Arith_SIToFPOp $shifted, (returnType "F32"))))
]>;
def : Pattern<(Port_LogOp $_, "Status.NULL"), []>;

// Classes with the names of macros, in their own dialect and in another.
def Wire_Range : I32EnumAttr<"ERANGE", "range", [I32EnumAttrCase<"low", 0>]> {
  let cppNamespace = "::mlir::wire";
}
def Port_INT64_MIN : Port_Op<"least"> {
  let arguments = (ins Wire_Range:$range);
  let assemblyFormat = "$range attr-dict";
  let examples = [Port_Example<"port.least low">.text];
}
