"""Dialects of any size that both opsmith-tblgen and mlir-tblgen take, but for their includes."""

OUR_INCLUDES = ["opsmith/OpBase.td"]
MLIR_INCLUDES = [
    "mlir/IR/OpBase.td",
    "mlir/IR/EnumAttr.td",
    "mlir/Interfaces/InferTypeOpInterface.td",
    "mlir/Interfaces/SideEffectInterfaces.td",
]
HEAD = """
def Bench_Dialect : Dialect { let name = "bench"; let cppNamespace = "::bench"; }
def Bench_Rounding : I32EnumAttr<"Rounding", "rounding", [
  I32EnumAttrCase<"down", 0>, I32EnumAttrCase<"up", 1>, I32EnumAttrCase<"even", 2>]> {
  let cppNamespace = "::bench";
}
"""
# Traits, arguments, results, regions and format.
KINDS = [
    (
        "Pure, SameOperandsAndResultType",
        "FloatLike:$a, FloatLike:$b, Bench_Rounding:$rounding",
        "FloatLike:$sum",
        "",
        "$rounding $a `,` $b attr-dict `:` type($sum)",
    ),
    (
        "Pure",
        "AnyRankedTensor:$input, ConfinedAttr<DenseI64ArrayAttr, [ArrayMaxCount<4>]>:$axes",
        "AnyRankedTensor:$output",
        "",
        "$input `over` $axes attr-dict `:` type($input) `to` type($output)",
    ),
    (
        "",
        "AnyMemRef:$buffer, Variadic<Index>:$indices, OptionalAttr<I32Attr>:$hint",
        "",
        "",
        "$buffer `[` $indices `]` (`hint` $hint^)? attr-dict `:` type($buffer)",
    ),
    (
        "NoTerminator, SingleBlock",
        "Index:$count",
        "",
        "SizedRegion<1>:$body",
        "$count $body attr-dict",
    ),
    (
        "",
        "StrAttr:$callee, Variadic<AnyType>:$inputs",
        "Variadic<AnyType>:$outputs",
        "",
        "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)",
    ),
]


def define_ops(count: int) -> str:
    text = HEAD
    for number in range(count):
        traits, arguments, results, regions, form = KINDS[number % len(KINDS)]
        text += (
            f'def Bench_N{number}Op : Op<Bench_Dialect, "n{number}", [{traits}]> {{\n'
            f"  let arguments = (ins {arguments});\n"
            f"  let results = (outs {results});\n"
            f"  let regions = (region {regions});\n"
            f'  let assemblyFormat = "{form}";\n}}\n'
        )
    return text


def with_includes(includes: list[str], definitions: str) -> str:
    return "".join(f'include "{path}"\n' for path in includes) + definitions
