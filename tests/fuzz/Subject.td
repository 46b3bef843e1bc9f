// The dialect whose strings the rule and format fuzzers replace. Its ops have a part of each kind.

include "opsmith/OpBase.td"

def Subject_Dialect : Dialect {
  let name = "subject";
  let cppNamespace = "::subject";
}

def Subject_Function : Function<"twice(x: int) -> int", "2 * x">;
def Subject_Rule : Rule<"true", "it fails">;
def Subject_Infer : Infer<"result", "type(source)">;

def Subject_TileAttr : AttrDef<Subject_Dialect, "Tile"> {
  let mnemonic = "tile";
  let parameters = (ins I64Attr:$width, DenseI64ArrayAttr:$sizes, OptionalAttr<StrAttr>:$name);
}

def Subject_RuleOp : Op<Subject_Dialect, "rule"> {
  let arguments = (ins AnyType:$source, Variadic<Index>:$indices, I64Attr:$index,
                       PermutationAttr:$permutation, AffineMapAttr:$map, OptionalAttr<StrAttr>:$name);
  let results = (outs AnyType:$result);
  let regions = (region AnyRegion:$body);
  let rules = [Subject_Rule, Subject_Infer];
}

def Subject_SmallOp : Op<Subject_Dialect, "small"> {
  let arguments = (ins AnyType:$source, OptionalAttr<I64Attr>:$value);
  let results = (outs AnyType:$result);
  let rules = [Infer<"result", "type(source)">];
}

def Subject_LargeOp : Op<Subject_Dialect, "large", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<AnyType>:$inputs, Variadic<Index>:$offsets, Optional<I1>:$mask,
                       DenseI64ArrayAttr:$static_offsets, UnitAttr:$nofold, AffineMapAttr:$map,
                       Subject_TileAttr:$tile);
  let results = (outs Variadic<AnyType>:$outputs);
  let regions = (region AnyRegion:$body);
  let successors = (successor AnySuccessor:$dest);
  let blockArguments = [BlockArgs<"args", "body", "type(inputs)">];
}
