// What a structured op is. Include this file to define one of your own.
//
// A structured op is a nest of loops around a scalar body. Each operand has an indexing map from
// the loop indices to one of its elements; the body takes those elements and yields the new
// elements of the inits. On tensors the updated inits are the results; on memrefs they change in
// place. Transforms and back ends see only the `StructuredOp` interface.

#ifndef OPSMITH_STRUCTURED_TD
#define OPSMITH_STRUCTURED_TD

include "opsmith/Dialect/Arith/Arith.td"

def Linalg_Dialect : Dialect {
  let name = "linalg";
  let summary = "Structured ops: loop nests over tensors or buffers";
  let cppNamespace = "::opsmith::linalg";
  let header = "opsmith/Dialect/Linalg/Linalg.h";
  // MLIR's generic form has this cache. Nothing reads it here.
  let attributeRules = [
    Rule<"place != 'op' || key == 'linalg.memoized_indexing_maps'",
         "has attribute '{key}', which the linalg dialect does not know">
  ];
}

let cppNamespace = Linalg_Dialect.cppNamespace in {
def Linalg_IteratorType : I32EnumAttr<"IteratorType", "kind of loop",
    [EnumCase<"parallel", 0>, EnumCase<"reduction", 1>]>;
def Linalg_TypeFn : I32EnumAttr<"TypeFn", "way to convert integers",
    [EnumCase<"cast_signed", 0>, EnumCase<"cast_unsigned", 1>]>;
}
def Linalg_IteratorTypeAttr : EnumAttr<Linalg_Dialect, Linalg_IteratorType, "iterator_type">;
def Linalg_TypeFnAttr : EnumAttr<Linalg_Dialect, Linalg_TypeFn, "type_fn">;

// An operand that is not a tensor or memref is one element, the same in every iteration.
def : Function<"isIndexed(t: type) -> bool", "isTensor(t) || isAnyMemRef(t)">;
def : Function<"indexedShape(t: type) -> list<int>", "isIndexed(t) ? shape(t) : []">;
def : Function<"indexedElements(ts: list<type>) -> list<type>",
               "[isIndexed(t) ? elementType(t) : t for t in ts]">;

def Linalg_StructuredInterface : OpInterface<"StructuredOp"> {
  let cppNamespace = Linalg_Dialect.cppNamespace;
  let description = "A loop nest. The op's operands are its inputs and then its inits.";
  let methods = [
    InterfaceMethod<"The operands that are only read", "inputs: list<value>">,
    InterfaceMethod<"The operands that are updated", "inits: list<value>">,
    InterfaceMethod<"For each operand, the element that an iteration uses",
                    "indexingMaps: list<map>">,
    InterfaceMethod<"For each loop, outermost first, its kind",
                    "iteratorTypes: list<IteratorType>">,
    InterfaceMethod<"The scalar code, with an argument for each operand", "body: block",
                    "blocks(regions[0])[0]">
  ];
  let rules = [
    Rule<"operands == inputs + inits && all(hasRank(v) for v in inputs if isIndexed(v)) "
         "&& all(isIndexed(v) && hasRank(v) for v in inits)",
         "expected its operands to be its inputs and then its inits, as ranked tensors or memrefs">,
    Rule<"!any(isTensor(v) for v in operands) || !any(isMemRef(v) for v in operands)",
         "expected to have pure tensor or buffer semantics">,
    Let<"tensors", "[type(v) for v in inits if isTensor(v)]">,
    TypesAgree<"results", "result", "tensors", "its init has">,

    Rule<"size(indexingMaps) == size(operands)",
         "expected the number of indexing maps ({size(indexingMaps)}) to be equal to the number of "
         "operands ({size(operands)})">,
    Let<"shapes", "[indexedShape(v) for v in operands]">,
    ForEach<"i", "indices(operands)", Checks<[
      Rule<"numSymbols(indexingMaps[i]) == 0", "unexpected symbols in indexing_map #{i}">,
      Rule<"numDims(indexingMaps[i]) == size(iteratorTypes)",
           "expected indexing_map #{i} to have {size(iteratorTypes)} dim(s) to match the number of "
           "loops">,
      Rule<"size(exprs(indexingMaps[i])) == size(shapes[i])",
           "expected operand #{i} rank ({size(shapes[i])}) to match the result rank of "
           "indexing_map #{i} ({size(exprs(indexingMaps[i]))})">
    ]>>,

    // A loop runs over the first operand dimension that it alone indexes.
    Let<"loopOfDim", "[position(e) for m in indexingMaps for e in exprs(m)]">,
    ForEach<"loop", "indices(iteratorTypes)", Rule<"contains(loopOfDim, loop)",
            "cannot tell the size of loop {loop}: no operand dimension is indexed by it alone">>,
    Let<"bounds",
        "gather(flatten(shapes), [indexOf(loopOfDim, loop) for loop in indices(iteratorTypes)])">,
    When<"!contains(bounds, dynamic)", [
      Let<"firstPoint", "repeat(0, size(bounds))">,
      Let<"lastPoint", "[n - 1 for n in bounds]">,
      ForEach<"i", "indices(operands)",
              ForEach<"d", "indices(shapes[i])", When<"shapes[i][d] > 0", [
        Let<"index", "exprs(indexingMaps[i])[d]">,
        Let<"start", "evaluate(index, firstPoint)">,
        Let<"end", "evaluate(index, lastPoint)">,
        Rule<"min(start, end) >= 0",
             "unexpected result less than 0 at expression #{d} in {indexingMaps[i]}">,
        Let<"needed", "max(start, end) + 1">,
        Rule<"position(index) >= 0 ? needed == shapes[i][d] : needed <= shapes[i][d]",
             "inferred input/output operand #{i} has shape's dimension #{d} to be {needed}, but "
             "found {shapes[i][d]}">
      ]>>>
    ]>,

    Let<"elementTypes", "indexedElements(operands)">,
    TypesAgree<"arguments(body)", "block argument", "elementTypes", "its operands' elements have">
  ];
}

def Linalg_YieldOp : Op<Linalg_Dialect, "yield", [Pure, Terminator]> {
  let summary = "Gives the new elements of a structured op's inits";
  let description = "Ends the op's body, with one value for each init.";
  let arguments = (ins Variadic<AnyType>:$values);
  let rules = [
    Rule<"StructuredOp.is(parent(op))", "expected parent op with LinalgOp interface">,
    Let<"wanted", "indexedElements(StructuredOp.inits(parent(op)))">,
    TypesAgree<"values", "yield value", "wanted", "the elements of the enclosing op's inits have">
  ];
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
  let examples = [[{
    func.func @negate(%in: memref<8xf32>, %out: memref<8xf32>) {
      linalg.map ins(%in : memref<8xf32>) outs(%out : memref<8xf32>) (%x: f32, %old: f32) {
        %negated = arith.negf %x : f32
        linalg.yield %negated : f32
      }
      return
    }
  }]];
}

// Scalar code for the `body` of an op. On `i1`, add is or, and multiply is and.

def : Function<"add(a: value, b: value) -> value", [{
  isFloat(a) ? Arith_AddFOp.create([a, b], a)
  : I1.is(a) ? Arith_OrIOp.create([a, b], a) : Arith_AddIOp.create([a, b], a)
}]>;
def : Function<"sub(a: value, b: value) -> value",
               "isFloat(a) ? Arith_SubFOp.create([a, b], a) : Arith_SubIOp.create([a, b], a)">;
def : Function<"mul(a: value, b: value) -> value", [{
  isFloat(a) ? Arith_MulFOp.create([a, b], a)
  : I1.is(a) ? Arith_AndIOp.create([a, b], a) : Arith_MulIOp.create([a, b], a)
}]>;
def : Function<"div(a: value, b: value) -> value",
               "isFloat(a) ? Arith_DivFOp.create([a, b], a) : Arith_DivSIOp.create([a, b], a)">;
def : Function<"max(a: value, b: value) -> value",
               "isFloat(a) ? Arith_MaximumFOp.create([a, b], a) : Arith_MaxSIOp.create([a, b], a)">;
def : Function<"min(a: value, b: value) -> value",
               "isFloat(a) ? Arith_MinimumFOp.create([a, b], a) : Arith_MinSIOp.create([a, b], a)">;
def : Function<"maxUnsigned(a: value, b: value) -> value", "Arith_MaxUIOp.create([a, b], a)">;
def : Function<"minUnsigned(a: value, b: value) -> value", "Arith_MinUIOp.create([a, b], a)">;

def : Function<"convert(x: value, to: type, how: TypeFn) -> value", [{
  type(x) == to ? x
  : isIndex(x) ? Arith_IndexCastOp.create([x], to)
  : isFloat(x) && isFloat(to)
    ? (bitWidth(x) < bitWidth(to) ? Arith_ExtFOp.create([x], to) : Arith_TruncFOp.create([x], to))
  : isFloat(x) ? (how == TypeFn.cast_signed ? Arith_FPToSIOp.create([x], to)
    : Arith_FPToUIOp.create([x], to))
  : isFloat(to) ? (how == TypeFn.cast_signed ? Arith_SIToFPOp.create([x], to)
    : Arith_UIToFPOp.create([x], to))
  : bitWidth(x) > bitWidth(to) ? Arith_TruncIOp.create([x], to)
  : how == TypeFn.cast_signed ? Arith_ExtSIOp.create([x], to) : Arith_ExtUIOp.create([x], to)
}]>;
def : Function<"convert(x: value, to: type) -> value", "convert(x, to, TypeFn.cast_signed)">;

// The loops of an op that has `count` parallel loops, or reductions at `reduced`.
def : Function<"loops(count: int, reduced: list<int>) -> list<IteratorType>",
               "[contains(reduced, i) ? IteratorType.reduction : IteratorType.parallel "
               "for i in range(count)]">;
def : Function<"parallelLoops(count: int) -> list<IteratorType>", "loops(count, [])">;
// Identity maps of the last operand's rank, but an operand that has no dimensions is broadcast.
def : Function<"elementwiseMaps(ts: list<type>) -> list<map>", [{
  [projection(rank(last(ts)), range(size(indexedShape(t)) == 0 ? 0 : rank(last(ts)))) for t in ts]
}]>;

// The base of every structured op. `inputs` and `inits` are expressions for lists of operands, and
// `initName` is the name that the inits are declared under. Set `indexingMaps` and
// `iteratorTypes`; and `body`, from the block arguments `ins` and `outs`, unless users write it.
class StructuredOpBase<Dialect dialect, string mnemonic, string inputs, string inits,
                       string initName,
                       list<Trait> traits = []>
    : Op<dialect, mnemonic, traits # [
        Linalg_StructuredInterface, SingleBlockImplicitTerminator<"Linalg_YieldOp">,
        ExplicitTerminator, RecursiveMemoryEffects, AlwaysSpeculatable,
        UpdateOf<"results", initName>]> {
  string indexingMaps = ?;
  string iteratorTypes = ?;
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let blockArguments = [BlockArgs<"ins", "region", "indexedElements(" # inputs # ")">,
                        BlockArgs<"outs", "region", "indexedElements(" # inits # ")">];
  let methods = [Method<"inputs", inputs>, Method<"inits", inits>,
                 Method<"indexingMaps", indexingMaps>, Method<"iteratorTypes", iteratorTypes>];
}

class StructuredInput<ArgumentKind kind> : Arg<kind, "", [MemRead]>;
class StructuredInit<ArgumentKind kind> : Arg<kind, "", [MemRead, MemWrite]>;

// The results are the inits that are tensors.
class ResultsOfInits<string inits> : Trait<[
  Infer<"results", "[t for t in type(" # inits # ") if isTensor(t)]",
        "expected the tensor results {type(results)} to have the types of the tensor inits "
        "{expected}">
]>;

defvar InsAndOuts = (ins StructuredInput<Variadic<AnyType>>:$inputs,
                         StructuredInit<Variadic<AnyShaped>>:$outputs);
class InsAndOutsFormat<string afterOuts = ""> {
  string text = " (`ins` `(` $inputs^ `:` type($inputs) `)`)?"
                " (`outs` `(` $outputs^ `:` type($outputs) `)` " # afterOuts # ")? ";
}
defvar TensorResultsFormat = " (`->` result-list(type($results))^)?";
defvar NamedOpFormat = "prop-dict attr-dict" # InsAndOutsFormat<"also-attr-dict">.text
                       # !cast<string>(TensorResultsFormat);

// `count` is an expression.
class InputsAndOneInit<string count> : Trait<[
  Rule<"size(inputs) == " # count # " && size(outputs) == 1",
       "expects {" # count # "} inputs and 1 output, got {size(inputs)} and {size(outputs)}">,
  Rule<"all(hasRank(v) for v in operands if isShaped(v))",
       "expects its tensors and memrefs to be ranked">
]>;

// An op with one init and a fixed body, written as `linalg.matmul` is:
// `dialect.name ins(%a, %b : ...) outs(%c : ...) -> ...`.
class NamedStructuredOp<Dialect dialect, string mnemonic, int numInputs, dag attributes = (ins)>
    : StructuredOpBase<dialect, mnemonic, "inputs", "outputs", "outputs", [
        AttrSizedOperandSegments, InputsAndOneInit<!cast<string>(numInputs)>,
        ResultsOfInits<"outputs">]> {
  let arguments = !con(InsAndOuts, attributes);
  let assemblyFormat = NamedOpFormat;
}

#endif
