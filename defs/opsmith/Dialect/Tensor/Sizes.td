// Sizes and indices for decompositions. Those that the types give are constants.

#ifndef OPSMITH_TENSOR_SIZES_TD
#define OPSMITH_TENSOR_SIZES_TD

include "opsmith/Dialect/Arith/Arith.td"
include "opsmith/Dialect/CF/CF.td"
include "opsmith/Dialect/Common/Slices.td"

def : Function<"createIndex(n: int) -> value", "createConstant(Index, n)">;
// The value of an index that is a constant, and else `dynamic`.
def : Function<"getStaticIndex(index: value) -> int", "constantOr(constantValue(index), dynamic)">;
// The entries of `values` at which `statics` has `dynamic`: the operands of a mixed list.
def : Function<"selectDynamic(values: list<value>, statics: list<int>) -> list<value>",
               "[values[i] for i in indices(values) if statics[i] == dynamic]">;

def : Function<"createIndexSum(a: value, b: value) -> value", [{
  getStaticIndex(a) == 0 ? b
  : getStaticIndex(a) + getStaticIndex(b) == dynamic ? Arith_AddIOp.create([a, b], Index)
  : createIndex(getStaticIndex(a) + getStaticIndex(b))
}]>;
def : Function<"createIndexProduct(a: value, b: value) -> value", [{
  getStaticIndex(a) == 1 ? b
  : getStaticIndex(a) * getStaticIndex(b) == dynamic ? Arith_MulIOp.create([a, b], Index)
  : createIndex(getStaticIndex(a) * getStaticIndex(b))
}]>;
def : DecompositionFunction<"createIndexProduct(factors: list<value>) -> value",
  (iterate "factors":$factor, "createIndex(1)":$product, "createIndexProduct(product, factor)")>;

// Creates a `cf.assert` that two sizes are equal, unless they are known to be. Gives no value.
def : DecompositionFunction<"assertEqual(a: value, b: value, message: string) -> list<value>",
  (choose "a != b && (getStaticIndex(a) == dynamic || getStaticIndex(a) != getStaticIndex(b))",
          (CF_AssertOp (Arith_CmpIOp "CmpIPredicate.eq", $a, $b), $message))>;

#endif
