"""opsmith-tblgen reports each mistake in a definition once it reads the file, where it is written.

A case is the text of a .td file after PRELUDE. `«wrong|right»` marks the mistake and its repair.
The error must be on that line and hold the case's words, and the repaired file must be accepted.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

TBLGEN = Path(os.environ["OPSMITH_BIN"]) / "opsmith-tblgen"
MARK = re.compile(r"«(.*?)\|([^|]*?)»", re.S)
PRELUDE = """include "opsmith/OpBase.td"
def D : Dialect { let name = "d"; let cppNamespace = "::d"; }
def Order : I32EnumAttr<"Order", "order", [I32EnumAttrCase<"lt", 0>, I32EnumAttrCase<"gt", 1>]>;
def NegOp : Op<D, "neg", [SameOperandsAndResultType]> {
  let arguments = (ins I32:$x);
  let results = (outs I32:$r);
}
def ShiftOp : Op<D, "shift"> {
  let arguments = (ins I32:$x, I64Attr:$by);
  let results = (outs I32:$r);
}
"""
TENSOR = "AnyRankedTensor:$input, I64Attr:$axis"


def op(ins="", outs="", traits="", rules="", form=None, more=""):
    lines = [
        f'def TheOp : Op<D, "the", [{traits}]> {{',
        f"  let arguments = (ins {ins});",
        f"  let results = (outs {outs});",
        f"  let rules = [{rules}];",
        f'  let assemblyFormat = "{form}";' if form is not None else "",
        more,
        "}",
    ]
    return "\n".join(lines)


def rule(condition, message="no"):
    return op(TENSOR, rules=f'Rule<"{condition}", "{message}">')


def confined(base, constraints):
    return op(f"ConfinedAttr<{base}, [{constraints}]>:$a")


def typedef(parameters, more=""):
    return (
        f'def T : TypeDef<D, "T"> {{ let mnemonic = "t";\n'
        f"  let parameters = (ins {parameters});\n  {more}\n}}"
    )


def dialect(namespace):
    return f'def E : Dialect {{ let name = "e"; let cppNamespace = "::{namespace}"; }}'


def enum(cases):
    return f'def E : I32EnumAttr<"E", "e", [{cases.replace("Case", "I32EnumAttrCase")}]>;'


def regions(declared, traits="", form=None):
    """On one line, as the error may be at the trait or at the region."""
    return op(traits=traits, form=form, more=f"let regions = (region {declared});").replace(
        "\n", " "
    )


def decomposed(term):
    return op("I32:$a, F32:$f", "I32:$r", more=f"  let decomposition = {term};")


def pat(source, result, conditions=""):
    return f"def : Pat<{source}, {result}, [{conditions}]>;"


NAMES = [
    (op(traits='HasParent<"«scf|d»::NegOp">'), "scf::NegOp", "included"),
    (op(traits="«AllTypesMatch|Pure»"), "AllTypesMatch<...>"),
    (op("«AnyTensr|AnyTensor»:$x"), "AnyTensr", "did you mean 'AnyTensor'"),
    (op(traits="«Comutative|Commutative»"), "did you mean 'Commutative'"),
    (op("«OptionalAtr|OptionalAttr»<I64Attr>:$x"), "did you mean 'OptionalAttr'"),
    (op(more='let «sumary|summary» = "";'), "did you mean 'summary'"),
    (op("I32:$x, F32:$«x|y»"), "two parts are named 'x'"),
    (op("I32:$x", "I32:$«x|default»"), "two parts are named 'x'"),
    (op("I64Attr:$tile_size, I64Attr:$«tileSize|class»"), "tileSize"),
    ('def «Other_NegOp|OtherOp» : Op<D, "other">;', "NegOp"),
    ('def OtherOp : Op<D, "«neg|other»">;', "'d.neg' is defined twice"),
    ('def OtherOp : Op<D, "«my op|my_op»">;', "my op"),
    (op("I32:$x", "I32:$r", traits='AllTypesMatch<["x", "«res|r»"]>'), "'res'"),
    (op(traits='HasParent<"«NegOpp|NegOp»">'), "NegOpp"),
    (op("I32:$x", "I32:$r", rules='Infer<"«out|r»", "type(x)">'), "'out'"),
    (op("I64Attr:$«operandSegmentSizes|operation»"), "operandSegmentSizes"),
    (op("I32:$x").replace("(ins", "(«outs|ins»"), "'outs'"),
    (dialect("«time|dialects::time»"), "'time'", "C library"),
    (dialect("my::«llvm|ir»"), "'llvm'"),
    (dialect("«new|fresh»"), "'new'"),
    (enum('Case<"a", 0>, Case<"«a|b»", 1, "b">'), "'a'", "twice"),
    (enum('Case<"a", 0, "go">, Case<"b", 1, "«go|stop»">'), "'go'"),
    (enum('Case<"new", 0>, Case<"«new_|old_»", 1>'), "new_"),
]

RULES = [
    (rule("«rnk|rank»(input) > 0"), "rnk", "did you mean 'rank'"),
    (rule("«$|»axis > 0"), "$"),
    (rule("«rank(input)|rank(input) > 0»"), "bool", "'rank(input)' is int"),
    (rule("«rank(axis)|rank(input)» > 0"), "'rank'", "'axis' (int)"),
    (rule("«dim(input)|dim(input, 0)» > 0"), "dim"),
    (rule("«size(axis)|axis» > 0"), "size"),
    (rule("«axis == type(input)|axis == 1»"), "int", "type"),
    (rule("«(axis > 0|axis > 0»"), "')'"),
    (rule("axis «=|==» 0"), "'='"),
    (rule("«input.getRank()|rank(input)» > 0"), "input.getRank"),
    (rule("axis > 0", "bad {«axes|axis»}"), "axes", "did you mean 'axis'"),
    (rule("axis > 0", "bad «{axis|{axis}»"), "'}'"),
    (op(TENSOR, rules='ForEach<"i", "«axis|range(axis)»", Rule<"i < 4", "no">>'), "list"),
    (op(TENSOR, "AnyType:$r", rules='Infer<"r", "«rank|type»(input)">'), "type", "int"),
    (op("Order:$o", rules='Rule<"o == Order.«le|lt»", "no">'), "le"),
    ('def : Function<"f(n: int) -> «bool|int»", "n + 1">;', "bool", "int"),
    ('def : Function<"f(n: int) -> int", "«f(n)|n»">;', "'f'"),
    (
        'def : Function<"f(n: int) -> bool", "«f(n) && f(n)|n > 0»">;\n'
        + op('DefaultValuedAttr<ConfinedAttr<I64Attr, [AttrConstraint<"f(self)">]>, "1">:$a'),
        "calls itself",
    ),
    (
        'def : Function<"f(t: type) -> bool", "«f(t)|isFloat(t)»">;\n'
        + op('Type<"f(self)">:$x, I32:$y'),
        "calls itself",
    ),
    ('def : Function<"f(n: «integer|int») -> int", "n">;', "integer"),
    ('def Big : Type<"rank(«slef|self») > 4">;', "slef"),
    ('def Even : AttrConstraint<"«slef|self» % 2 == 0">;\n' + confined("I64Attr", "Even"), "slef"),
    ('def Odd : Trait<[Rule<"«sise|size»(operands) == 1", "no">]>;\n' + op(traits="Odd"), "sise"),
]

CONSTRAINTS = [
    (confined("DenseI64ArrayAttr", "«IntMinValue|ArrayMinCount»<1>"), "IntMinValue"),
    (confined("I64Attr", "«ArrayCount|IntMaxValue»<1>"), "ArrayCount"),
    (confined("StrAttr", "«ArrayMaxCount<1>|»"), "ArrayMaxCount"),
    (confined("I64Attr", "IntMinValue<5>, IntMaxValue<«4|5»>"), "IntMinValue and IntMaxValue"),
    (confined("I64ArrayAttr", "ArrayCount<3>, ArrayMaxCount<«2|3»>"), "'a'", "ArrayMaxCount"),
    (confined("I64ArrayAttr", "ArrayMaxCount<«-1|1»>"), "ArrayMaxCount"),
    (op('DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "«0|1»">:$a'), "'0'"),
    (op('ConfinedAttr<DefaultValuedAttr<I64Attr, "«0|1»">, [IntPositive]>:$a'), "IntPositive"),
    (op('DefaultValuedAttr<PermutationAttr, "{«0|1», 0}">:$a'), "default"),
    (op('DefaultValuedAttr<I8Attr, "«300|3»">:$a'), "300"),
    (op('DefaultValuedAttr<I64Attr, "«true|1»">:$a'), "int"),
    (op('DefaultValuedAttr<Order, "Order::«le|lt»">:$a'), "le"),
    (op("«OptionalAttr|Optional»<I32>:$x"), "OptionalAttr", "Optional<"),
    (op("«Optional|OptionalAttr»<I32Attr>:$x"), "OptionalAttr<"),
    (op("«Variadic<I64Attr>|I64ArrayAttr»:$x"), "Variadic"),
    (op("«Variadic<Optional<I32>>|Variadic<I32>»:$x"), "Variadic"),
    (op("«ConfinedAttr<AnyTensor, [ArrayMaxCount<1>]>|AnyTensor»:$x"), "ConfinedAttr"),
    (op("«ArrayMaxCount<1>|ArrayAttr»:$x"), "ArrayMaxCount", "ConfinedAttr"),
    (op(outs="«I32Attr|I32»:$r"), "I32Attr"),
    (op("«AnyRegion|I32»:$body"), "AnyRegion"),
    (op(more="let regions = (region «I32|AnyRegion»:$body);"), "body"),
    (op(traits="«I32|Pure»"), "I32"),
    (op("AnyTensor:$x", "AnyMemRef:$r", traits="«SameOperandsAndResultType|»"), "'x'", "'r'"),
    (op("AnyFloat:$x, AnyInteger:$y", traits="«SameTypeOperands|»"), "'x'", "'y'"),
    (op("Optional<I32>:$x, «Optional<I32>|I32»:$y"), "AttrSizedOperandSegments"),
    (op(outs="Variadic<I32>:$x, «Variadic<I32>|I32»:$y"), "SameVariadicResultSize"),
    (op('Arg<AnyMemRef, "", [MemWrite]>:$m', traits="«Pure|»"), "Pure", "'m'"),
    (op("I32:$x", "«F32|I32»:$r", rules='Infer<"r", "type(x)">').replace("\n", " "), "'r'"),
    (typedef("«I32|I32Attr»:$n"), "'n'"),
    (typedef('"«intt64_t|int64_t»":$n'), "intt64_t", "did you mean 'int64_t'"),
    (typedef('DefaultValuedParameter<"unsigned", "«-1|1»">:$n'), "'n'", "'-1'"),
    (confined("«F32Attr|I32Attr»", "IntMinValue<1>"), "'a'", "IntMinValue"),
    (confined("«I8Attr|I16Attr»", "IntMinValue<300>"), "'a'", "IntMinValue"),
    (
        op('DefaultValuedAttr<ConfinedAttr<F32Attr, [AttrConstraint<"self>0">]>, "«0.0|1e-5»">:$a'),
        "'0.0'",
    ),
    (op("«TensorOf|AnyTypeOf»<[AnyTensor]>:$x"), "'x'", "TensorOf"),
    (op('Arg<«I64Attr|AnyMemRef», "", [MemRead]>:$x'), "'x'", "MemRead"),
    (enum('Case<"big", «0x100000000|0xFFFFFFFF»>'), "'big'"),
    (regions("SizedRegion<«-2|2»>:$body"), "'body'"),
    (regions("«VariadicRegion<AnyRegion>|AnyRegion»:$a, AnyRegion:$b"), "'a'", "'b'"),
    ('def T : TypeDef<D, "T"> {«|let mnemonic = "t";»}', "mnemonic"),
    (
        'def E : I32EnumAttr<"E", "e", [I32EnumAttrCase<"a", 0>, I32EnumAttrCase<"b", «0|1»>]>;',
        "'a'",
        "'b'",
    ),
]

CONTRADICTIONS = [
    (op("I32:$x, «I64|I32»Attr:$n", traits='AllTypesMatch<["x", "n"]>'), "'x'", "'n'"),
    (op("F32Attr:$n", "«AnyTensor|AnyFloat»:$r", rules='Infer<"r", "type(n)">'), "'r'", "'n'"),
    (op("2DTensorOf<[F32]>:$x", rules='Rule<"dim(x, «2|1») > 0">'), "'x'"),
    (op("I32Tensor:$x", rules='Rule<"elementType(x) == «F32|I32»">'), "'x'"),
    (op('DefaultValuedAttr<«UnitAttr|BoolAttr», "true">:$x'), "'x'"),
    (op("«I32|AnyTensor»:$x", rules='Rule<"rank(x) == 2", "no">'), "'x'", "rank(x)"),
    (op("«AnyTensor|AnyMemRef»:$x", rules='Rule<"strides(x)[0] == 1", "no">'), "'x'"),
    (op("2DTensorOf<[F32]>:$x", rules='Rule<"rank(x) «>|>=» 2", "no">'), "'x'"),
    (op("F32Tensor:$x", rules='Rule<"«isInteger|isFloat»(elementType(x))", "no">'), "'x'"),
    (op(TENSOR, rules='Rule<"rank(input) == 2", "a">, Rule<"rank(input) «>|<» 3", "b">'), "before"),
    (op("ConfinedAttr<I64Attr, [IntPositive]>:$n", rules='Rule<"n < «0|9»", "no">'), "'n'"),
    (op('DefaultValuedAttr<I64Attr, "«3|4»">:$n', rules='Rule<"n % 2 == 0", "no">'), "default"),
    (op("F32Tensor:$x, «I32Tensor|AnyTensor»:$y", traits="SameTypeOperands"), "'x'", "'y'"),
    (op("I32:$x, «AnyI64|AnyI32»:$y", traits="SameTypeOperands"), "SameTypeOperands"),
    (op("F32Tensor:$x", "«F16|F32»MemRef:$r", "SameOperandsAndResultElementType"), "element type"),
    (op("F32Tensor:$x, «I32|F32»:$y", traits='AllElementTypesMatch<["x", "y"]>'), "'y'"),
    (
        op("1DTensorOf<[F32]>:$x, «2|1»DTensorOf<[I8]>:$y", traits='AllRanksMatch<["x", "y"]>'),
        "rank",
    ),
    (op("AnyTensor:$x, «I32|I32Tensor»:$y", traits='AllShapesMatch<["x", "y"]>'), "'y'"),
    (op("I32Tensor:$x", "«F32|I32»:$r", rules='Infer<"r", "elementType(x)">'), "'r'"),
    (op("AnyType:$x", "AnyType:$r", rules='Infer<"r", "type(«r|x»)">'), "'r'", "itself"),
    (op(traits="Pure«, MemoryEffects<[MemWrite]>|»"), "Pure", "MemoryEffects"),
    (op(traits="AttrSizedOperandSegments«, SameVariadicOperandSize|»"), "AttrSizedOperandSegments"),
    (op("SymbolNameAttr:$«name|sym_name»", traits="Symbol"), "sym_name"),
    (regions("SizedRegion<«2|1»>:$body", "SingleBlock"), "SingleBlock", "'body'"),
    (regions("AnyRegion:$body", '«SingleBlockImplicitTerminator<"NegOp">|»'), "NegOp"),
]
# The error is at the rule or trait, which need not be the line of the part that is changed.
CONTRADICTIONS = [(text.replace("\n", " "), *words) for text, *words in CONTRADICTIONS]

FORMATS = [
    (op("UnitAttr:$a", form="(`«return|returning»` $a^)? attr-dict"), "'return'", "'a'"),
    (
        op(
            "Variadic<I32>:$a, Variadic<I32>:$b",
            traits="AttrSizedOperandSegments",
            form="$a `:` «type(operands) `and` $b|`and` $b `:` type(operands)» attr-dict",
        ),
        "'b'",
    ),
    (op("I64Attr:$a, I64Attr:$b", form="$a «``|» `x` $b attr-dict"), "'a'", "'x'"),
    (op("I32:$x", form="attr-dict $x «attr-dict|»"), "attr-dict", "twice"),
    (op("I32:$x", form="$x«^|» attr-dict"), "'x'", "'^'"),
    (
        op(
            "Variadic<I32>:$a, Variadic<I32>:$b",
            traits="AttrSizedOperandSegments",
            form="«operands|$a `and` $b» attr-dict",
        ),
        "'a'",
        "'b'",
    ),
    (
        op(
            "Variadic<I32>:$a, Variadic<I32>:$b",
            traits="SameVariadicOperandSize",
            form="operands «`,`|`by`» $n attr-dict",
        ).replace(":$b)", ":$b, I64Attr:$n)"),
        "','",
    ),
    (
        op(
            "AnyAttrOf<[StrAttr, I64Attr]>:$a, AnyType:$x",
            form="$x $a «`:`|`->`» type($x) attr-dict",
        ),
        "'a'",
    ),
    (
        op("AnyAttrOf<[«DictionaryAttr|ArrayAttr», I64Attr]>:$a", form="attr-dict $a").replace(
            "\n", " "
        ),
        "'a'",
    ),
    (
        typedef(
            'ArrayRefParameter<"int64_t">:$a, "int":$b', 'let assemblyFormat = "$a «`,`|`by`» $b";'
        ),
        "'a'",
    ),
    (op("I32:$x", form="$x «|attr-dict»"), "attr-dict"),
    (op("I32:$x, I32:$y", form="$x «|$y» attr-dict"), "'y'"),
    (op("I32:$x", form="$x «$x|» attr-dict"), "'x'", "twice"),
    (op("I32:$x", "AnyType:$r", form="$x attr-dict «|`:` type($r)»"), "'r'"),
    (op("I32:$x", "I32:$r", form="$x «$r|» attr-dict"), "'r'"),
    (op("I32:$x", form="$x «atr-dict|attr-dict»"), "atr-dict", "did you mean 'attr-dict'"),
    (op("I32:$x", form="$x «`to|`to`» attr-dict"), "`"),
    (op("I32:$x", form="$x «`@@`|`+`» attr-dict"), "@@"),
    (op("I64Attr:$n", form="$n «type($n)|» attr-dict"), "'n'"),
    (op(form="«|$body» attr-dict", more="let regions = (region AnyRegion:$body);"), "body"),
    (op("OptionalAttr<I64Attr>:$n", form="(`n` $n«|^»)? attr-dict"), "'^'", "'n'"),
    (op("I64Attr:$n", form="«(`n` $n^)?|`n` $n» attr-dict"), "'n'"),
    (op("Variadic<I32>:$xs, I32:$y", form="$xs «`,`|`and`» $y attr-dict"), "ambiguous", "'xs'"),
    (op("Optional<I32>:$x, I32:$y", form="$x «|`and`» $y attr-dict"), "ambiguous", "'x'"),
    (op("AnyAttr:$a", "AnyType:$r", form="$a attr-dict «`:`|`->`» type($r)"), "ambiguous", "'a'"),
    (op("DictionaryAttr:$a", form="attr-dict «|`with`» $a"), "ambiguous", "attr-dict"),
    (
        op("OptionalAttr<I64Attr>:$a, OptionalAttr<I64Attr>:$b", form="$a («|`b`» $b^)? attr-dict"),
        "ambiguous",
    ),
    (
        op(form="attr-dict«|-with-keyword» $body", more="let regions = (region AnyRegion:$body);"),
        "ambiguous",
        "'body'",
    ),
    (op("UnitAttr:$a, UnitAttr:$b", form="oilist(`a` $a | `«a|b»` $b) attr-dict"), "'a'"),
    (typedef("I64Attr:$n, I64Attr:$m", 'let assemblyFormat = "`<` $n «|`,` $m» `>`";'), "'m'"),
]

PATTERNS = [
    # Where the first can decline a type, the second has something left to do.
    (
        op("«I32|AnyType»:$x", "I32:$r").replace("\n", " ")
        + pat("(TheOp $x)", "(NegOp $x)")
        + pat("(TheOp (TheOp $x))", "(TheOp $x)"),
        "shadowed",
    ),
    (pat("(NegOp (NegOp $x))", "(replaceWithValue $«y|x»)"), "'y'"),
    (pat("(NegOp $x«, $y|»)", "(replaceWithValue $x)"), "d.neg", "gives 2"),
    (pat("(ShiftOp $x, $n)", "(replaceWithValue $«n|x»)"), "value", "int"),
    (pat("(NegOp $x)", '(ShiftOp $x, «$x|"1"»)'), "value", "int"),
    (pat("(ShiftOp $x, $n)", "(replaceWithValue $x)", '"«n|n == 0»"'), "bool"),
    (pat("(ShiftOp $x, $«x|n»)", "(replaceWithValue $x)"), "'x'"),
    (pat("(ShiftOp $x, «I32|I64Attr»:$n)", "(replaceWithValue $x)"), "attribute constraint"),
    (pat("(NegOp («I32|NegOp» $x))", "(replaceWithValue $x)"), "not an op"),
    (pat("(NegOp:$r $x)", "(ShiftOp $«r|x», 1)"), "'r'"),
    (pat("(NegOp $x)", "(ShiftOp «?|$x», 1)"), "'x'"),
    (pat("(NegOp «F32|I32»:$x)", "(replaceWithValue $x)"), "'x'", "32-bit float"),
    (pat("(ShiftOp $x, «StrAttr|I64Attr»:$n)", "(replaceWithValue $x)"), "'n'", "string"),
    (pat("(ShiftOp «(either $x)|$x», $n)", "(replaceWithValue $x)"), "either"),
    (op("F32:$f, I32:$i", "I32:$r") + pat("(TheOp $f, $i)", "(NegOp $«f|i»)"), "'f'", "NegOp"),
    (op("F32:$f, I32:$i", "I32:$r") + pat("(TheOp $f, $i)", "(replaceWithValue $«f|i»)"), "'f'"),
    (
        op("«F32|I32»:$x", "I32:$r").replace("\n", " ") + pat("(TheOp (NegOp $x))", "(NegOp $x)"),
        "NegOp",
    ),
    (
        op("I32:$x", "AnyType:$r")
        + pat("(NegOp $x)", "(ShiftOp (TheOp $x«|, (returnType $x)»), 1)"),
        "returnType",
    ),
    (
        pat("(NegOp $x)", "(replaceWithValue $x)", '«|"false"»')
        + pat("(NegOp (NegOp $x))", "(NegOp $x)"),
        "shadowed",
    ),
    (
        pat("(ShiftOp $x, $n)", "(replaceWithValue $x)", '"n == 0"')
        + "\n"
        + pat("(ShiftOp (NegOp $y), $m)", "(NegOp $y)", '"m == «0|32»"'),
        "shadowed",
    ),
]

HABITS = [
    ('def Big : Type<«CPred<"isBig($_self)">|"rank(self) > 4"», "big">;', "CPred", "Rule<"),
    (op(traits='«PredOpTrait<"p", CPred<"true">>|»'), "PredOpTrait", "Rule<"),
    (op("I32:$x", "I32:$r", traits='«TypesMatchWith<"", "x", "r", "$_self">|»'), "Infer<"),
    (op(traits="«BranchOpInterface|»"), "BranchOpInterface", "TypesAgree"),
    (
        'def I : OpInterface<"I"> { let methods = [InterfaceMethod<"", "«int64_t|n: int»">]; }',
        "int64_t",
    ),
    (op(more="«let hasCustomAssemblyFormat = 1;|»"), "assemblyFormat"),
    ('«include "mlir/IR/OpBase.td"|»', "opsmith/OpBase.td"),
    ('def Big : Type<"«::llvm::isa<FloatType>($_self)|isFloat(self)»">;', "C++"),
]
BRANCH = """def BranchOp : Op<D, "branch", [SingleBlock]> {
  let results = (outs I32:$r);
  let regions = (region SizedRegion<1>:$body);
  let blockArguments = [BlockArgs<"counter", "body", "I32">];
}
def YieldOp : Op<D, "yield", [Terminator]> { let arguments = (ins I32:$value); }
"""
DECOMPOSITIONS = [
    (decomposed("(NegOp $«b|a»)"), "unknown name 'b'"),
    (decomposed("(NegOp $«r|a»)"), "'r' is a result", "only its type"),
    (decomposed("(NegOp $«f|a»)"), "'f' is 32-bit float"),
    (decomposed("(NegOp «1|$a»)"), "expected value", "createConstant"),
    (decomposed("(NegOp «?|$a»)"), "cannot be left out"),
    (decomposed("(NegOp $a«, $a|»)"), "has 1 operands and attributes (x)", "gives 2"),
    (decomposed('(ShiftOp $a, "«rnak|bitWidth»(a)")'), "unknown function 'rnak'"),
    (decomposed("(ShiftOp $a, «(NegOp $a)|1»)"), "expected int"),
    (decomposed("(«D|NegOp» $a)"), "expected an op"),
    (decomposed("(replaceWithValue $a«, $a|»)"), "has 1 results", "gives 2"),
    (decomposed("(NegOp («replaceWithValue|NegOp» $a))"), "must be the last term"),
    (decomposed("(sequence«| (NegOp $a)»)"), "at least one term"),
    (decomposed("(sequence (NegOp:$n $a),\n(NegOp $«m|n»))"), "unknown name 'm'"),
    (decomposed('(sequence Rule<"«a|true»">, (NegOp $a))'), "expected bool"),
    (decomposed('(choose "true", (NegOp $a)«|, $a»)'), "needs a last term"),
    (decomposed('(iterate "[1]"«|:$i», "a":$s, (NegOp $s))'), "expected (iterate"),
    (decomposed('(iterate "«4|[4]»":$i, "a":$s, (NegOp $s))'), "needs a list"),
    (decomposed("(«TheOp $a, $f|NegOp $a»)"), "never ends: d.the -> d.the"),
    (
        decomposed('(choose "false", (NegOp $a), $a)')
        + '\ndef : Decomposition<NegOp, «(TheOp $x, "operands[0]")|(ShiftOp $x, 1)»>;',
        "never ends: d.neg -> d.the -> d.neg",
    ),
    (
        decomposed("(NegOp $a)")
        + "\ndef : Decomposition<«TheOp, (NegOp $a)|ShiftOp, (NegOp $x)»>;",
        "has a decomposition already",
    ),
    (
        'def : DecompositionFunction<"f(x: value) -> value", (NegOp "«f(x)|x»")>;',
        "'f' calls itself",
    ),
    (BRANCH + decomposed("(BranchOp«| (region (YieldOp $counter))»)"), "takes 1 'region'"),
    (BRANCH + decomposed("(sequence «(YieldOp $a), |»$a)"), "is a terminator"),
    (BRANCH + decomposed("(«YieldOp|NegOp» (BranchOp (region (YieldOp $a))))"), "is a terminator"),
]


class Mistakes(unittest.TestCase):
    def generate(self, text):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "case.td").write_text(text)
            return subprocess.run([TBLGEN, "case.td"], cwd=folder, capture_output=True, text=True)

    def check(self, cases):
        for text, *words in cases:
            with self.subTest(MARK.search(text).group(0)):
                text = PRELUDE + text + "\n"
                repaired = self.generate(MARK.sub(r"\2", text))
                self.assertEqual((repaired.returncode, repaired.stderr), (0, ""))
                broken = self.generate(MARK.sub(r"\1", text))
                self.assertEqual(broken.returncode, 1, broken.stderr)
                first = broken.stderr.partition("\n")[0]
                line = text[: text.index("«")].count("\n") + 1
                self.assertRegex(first, rf"^case.td:{line}:\d+: error: ")
                for word in words:
                    self.assertIn(word, first)

    def test_names(self):
        self.check(NAMES)

    def test_rules(self):
        self.check(RULES)

    def test_constraints(self):
        self.check(CONSTRAINTS)

    def test_contradictions(self):
        self.check(CONTRADICTIONS)

    def test_endless_patterns(self):
        there = pat("(NegOp $x)", "(ShiftOp $x, 1)")
        said = self.generate(PRELUDE + there + pat("(ShiftOp $x, $_)", "(NegOp $x)"))
        self.assertEqual(said.returncode, 0)
        self.assertIn("warning: rewriting 'd.shift' always gives another", said.stderr)

    def test_formats(self):
        self.check(FORMATS)

    def test_patterns(self):
        self.check(PATTERNS)

    def test_decompositions(self):
        self.check(DECOMPOSITIONS)

    def test_habits_from_ods(self):
        self.check(HABITS)
