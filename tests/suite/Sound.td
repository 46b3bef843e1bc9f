// A dialect with no dead rule and almost no examples. Its suite has to build the instances.

include "opsmith/OpBase.td"

def Sound_Dialect : Dialect {
  let name = "sound";
  let cppNamespace = "::sound";
}

class Sound_Op<string mnemonic, list<Trait> traits = []> : Op<Sound_Dialect, mnemonic, traits>;

// Attributes and types.

def Sound_Mode : I32EnumAttr<"Mode", "a mode", [EnumCase<"slow", 10>, EnumCase<"fast", 77>]>;
def Sound_ModeAttr : EnumAttr<Sound_Dialect, Sound_Mode, "mode">;

def Sound_TileType : TypeDef<Sound_Dialect, "Tile"> {
  let mnemonic = "tile";
  let parameters = (ins ConfinedAttr<DenseI64ArrayAttr, [ArrayMinCount<2>]>:$sizes,
                        TypeAttrOf<AnyFloat>:$element);
  let rules = [Rule<"all(n > 0 for n in sizes)", "cannot have the sizes {sizes}">,
               Rule<"product(sizes) <= 65536", "is too large">];
}

def Sound_RangeAttr : AttrDef<Sound_Dialect, "Range"> {
  let mnemonic = "range";
  let parameters = (ins I64Attr:$from, I64Attr:$to, ConfinedAttr<I64Attr, [IntMinValue<3>]>:$step,
                        Sound_ModeAttr:$mode);
  let rules = [Rule<"from < to", "is empty">, Rule<"(to - from) % step == 0", "is ragged">,
               Rule<"mode != Mode.fast || from == 0", "cannot be fast">];
}

def Sound_NameAttr : AttrDef<Sound_Dialect, "Name"> {
  let mnemonic = "name";
  let parameters = (ins StrAttr:$text);
  let rules = [Rule<"size(text) <= 20", "is long">, Rule<"text != 'reserved'", "is taken">];
  let examples = [[{ #sound.name<"bare"> }]];
}

// Constraints that no stock value meets, or breaks.

def Sound_NarrowOp : Sound_Op<"narrow"> {
  let arguments = (ins TensorRankOf<[BF16], [5]>:$a, MemRefRankOf<[UI16], [3]>:$b,
                       TensorOf<[Sound_TileType]>:$c, I<13>:$d,
                       Type<"!isRankedTensor(self) || rank(self) != 7", "not 7D">:$e,
                       ConfinedAttr<PermutationAttr, [ArrayMinCount<4>, ArrayMaxCount<9>]>:$order,
                       ConfinedAttr<I32Attr, [IntMinValue<1000>, IntMaxValue<1024>]>:$count,
                       ConfinedAttr<TypedArrayAttrBase<Sound_ModeAttr, "modes">,
                                    [ArrayCount<3>]>:$modes,
                       Sound_RangeAttr:$span);
}

// Rules that tie parts together.

def Sound_AddOp : Sound_Op<"add", [Pure, SameOperandsAndResultType, Elementwise]> {
  let arguments = (ins I32:$lhs, I32:$rhs);
  let results = (outs I32:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict";
}

def Sound_MatmulOp : Sound_Op<"matmul", [SameOperandsAndResultElementType]> {
  let arguments = (ins AnyRankedTensor:$a, AnyRankedTensor:$b);
  let results = (outs AnyRankedTensor:$c);
  let rules = [
    Rule<"rank(a) == 2 && rank(b) == 2 && rank(c) == 2", "needs matrices">,
    Rule<"hasStaticShape(a) && hasStaticShape(b)", "needs static shapes">,
    Rule<"dim(a, 1) == dim(b, 0)", "has a wrong inner size">,
    Rule<"shape(c) == [dim(a, 0), dim(b, 1)]", "has a wrong result">,
    Rule<"dim(a, 1) % 16 == 0", "needs whole tiles">,
    Rule<"dim(c, 0) <= 4096", "is too tall">
  ];
  let assemblyFormat = "$a `,` $b attr-dict `:` functional-type(operands, results)";
}

def Sound_TransposeOp : Sound_Op<"transpose"> {
  let arguments = (ins Sound_TileType:$input, PermutationAttr:$order);
  let results = (outs Sound_TileType:$result);
  let rules = [
    Rule<"size(order) == size(TileType.sizes(input))", "has a wrong order">,
    Rule<"order != indices(order)", "does nothing">,
    Infer<"result", "TileType.get(permuted(TileType.sizes(input), order), TileType.element(input))">
  ];
  let assemblyFormat = "$input `by` $order attr-dict `:` type($input)";
}

def : Function<"isSupported(kind: string) -> bool", "contains(['sum', 'max'], kind)">;

def Sound_ReduceOp : Sound_Op<"reduce"> {
  let arguments = (ins StaticShapeTensorOf<[AnyFloat]>:$input, I64Attr:$axis, StrAttr:$kind,
                       Sound_Mode:$mode, OptionalAttr<F32Attr>:$tolerance);
  let results = (outs AnyRankedTensor:$result);
  let rules = [
    Rule<"isSupported(kind)", "has an unknown kind">,
    Rule<"axis >= 0 && axis < rank(input)", "has no such axis">,
    Infer<"result", "withShape(input, without(shape(input), [axis]))">,
    When<"mode == Mode.fast && kind == 'max'", [
      Rule<"present(tolerance)", "needs a tolerance">,
      Rule<"tolerance < 0.25", "is too lax">,
      Rule<"dim(input, axis) != 777", "cannot be fast at this size">
    ]>
  ];
}

def Sound_ConcatOp : Sound_Op<"concat"> {
  let arguments = (ins Variadic<VectorOf<[AnyType]>>:$inputs);
  let results = (outs AnyVector:$result);
  let rules = [
    Rule<"size(inputs) >= 2", "needs two inputs">,
    Rule<"size(inputs) <= 12", "has too many inputs">,
    Rule<"all(rank(v) == 1 for v in operands + results)", "needs rank 1">,
    Rule<"dim(result, 0) == sum(dim(v, 0) for v in inputs)",
         "should have {sum(dim(v, 0) for v in inputs)} elements">
  ];
}

// Rules that look around the op.

def Sound_ConstantOp : Sound_Op<"constant", [Pure, ConstantLike]> {
  let arguments = (ins IndexAttr:$value);
  let results = (outs Index:$result);
  let assemblyFormat = "$value attr-dict";
}

def Sound_ShiftOp : Sound_Op<"shift"> {
  let arguments = (ins Index:$amount);
  let results = (outs Index:$result);
  let rules = [
    Rule<"present(constantValue(amount))", "needs a constant">,
    Rule<"asInt(constantValue(amount)) < 64", "shifts too far">,
    Rule<"size(users(result)) <= 1", "has several users">
  ];
}

def Sound_LoopOp : Sound_Op<"loop", [SingleBlockImplicitTerminator<"YieldOp">]> {
  let arguments = (ins Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region MinSizedRegion<1>:$body);
  let blockArguments = [BlockArgs<"carried", "body", "type(inits)">];
  let rules = [
    Rule<"size(inits) > 0", "carries nothing">,
    Infer<"results", "type(inits)">,
    Rule<"type(yielded(body)) == type(inits)", "yields other types">,
    Rule<"!any(LoopOp.is(o) for o in ancestors(op))", "cannot nest">
  ];
}

def Sound_YieldOp : Sound_Op<"yield", [Terminator, HasParent<"LoopOp">]> {
  let arguments = (ins Variadic<AnyType>:$values);
}

def Sound_IterationOp : Sound_Op<"iteration", [HasParent<"LoopOp">]> {
  let results = (outs Index:$result);
  let rules = [Infer<"result", "indexType()">];
}

def Sound_GlobalOp : Sound_Op<"global", [Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<AnyMemRef>:$type);
  let assemblyFormat = "$sym_name `:` $type attr-dict";
}

def Sound_AddressOp : Sound_Op<"address"> {
  let arguments = (ins FlatSymbolRefAttr:$global);
  let results = (outs AnyMemRef:$result);
  let rules = [
    Let<"found", "lookupSymbol(op, global)">,
    Rule<"GlobalOp.is(found)", "names no global">,
    Rule<"type(result) == GlobalOp.type(found)", "has another type than its global">
  ];
}

def Sound_JumpOp : Sound_Op<"jump", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let successors = (successor AnySuccessor:$target);
  let rules = [Rule<"type(values) == type(arguments(target))", "passes other types">];
}

// No mutant finds this one.

def Sound_LockOp : Sound_Op<"lock"> {
  let arguments = (ins I64Attr:$key);
  let rules = [Rule<"key * 7 + 3 != 864197526", "has the key {key}: \"RUN: false\" }} {{">];
  let examples = [[{ "sound.lock"() <{key = 1}> : () -> () }]];
  let counterexamples = [[{
    // expected-error @+1 {{the comment of someone who is used to lit}}
    "sound.lock"() <{key = 123456789}> : () -> ()
  }]];
}
