// The decompositions of tensor ops into linalg ops, and the functions that they share with
// linalg.softmax. The tensor dialect cannot hold them, as this one depends on it.

include "opsmith/Dialect/Builtin/Builtin.td"
include "opsmith/Dialect/Tensor/Tensor.td"

// The `iterator_types` of a `linalg.generic` with `count` loops, of which `reduced` are reductions.
def : Function<"getIteratorAttrs(count: int, reduced: list<int>) -> list<attr>",
               "[Linalg_IteratorTypeAttr.get(kind) for kind in loops(count, reduced)]">;
def : DecompositionFunction<"createLoopIndex(loop: int) -> value", (Linalg_IndexOp $loop)>;

def : Decomposition<Tensor_SplatOp,
  (Linalg_FillOp $input, (Tensor_EmptyOp $dynamicSizes, (returnType $aggregate)))>;

def : Decomposition<Tensor_GenerateOp,
  (Linalg_GenericOp ?, (Tensor_EmptyOp $dynamicExtents, (returnType $result)),
      "[identityMap(rank(result))]", "getIteratorAttrs(rank(result), [])",
      (region (Linalg_YieldOp
          "inlineRegion(body, [createLoopIndex(d) for d in range(rank(result))])")))>;

def : Function<"getSignlessType(t: type) -> type", "isInteger(t) ? integerType(bitWidth(t)) : t">;
// `x` as an integer type that differs from its own at most in signedness.
def : DecompositionFunction<"castSignedness(x: value, to: type) -> value",
  (choose "type(x) == to", $x, (Builtin_UnrealizedConversionCastOp $x, (returnType $to)))>;

def : Decomposition<Tensor_BitcastOp, (sequence
  Rule<"hasRank(source) && hasRank(dest)", "a tensor has no rank">,
  "[createTensorSize(source, d) for d in range(rank(source))]":$sizes,
  "getSignlessType(elementType(dest))":$signless,
  (Linalg_GenericOp $source,
      (Tensor_EmptyOp "selectDynamic(sizes, shape(dest))", (returnType $dest)),
      "repeat(identityMap(rank(dest)), 2)", "getIteratorAttrs(rank(dest), [])",
      (region
        "castSignedness(ins[0], getSignlessType(ins[0]))":$bits,
        "type(bits) == signless ? bits : Arith_BitcastOp.create([bits], signless)":$converted,
        (Linalg_YieldOp "castSignedness(converted, elementType(dest))"))))>;
