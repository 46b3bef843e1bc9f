// What ops that define a function have in common.

#ifndef OPSMITH_FUNCTIONLIKE_TD
#define OPSMITH_FUNCTIONLIKE_TD

include "opsmith/OpBase.td"

// `attrs` is absent, or has a dictionary of dialect attributes for each of `types`.
class HasDictionaryEach<string attrs, string types, string what> : When<"present(" # attrs # ")", [
  Rule<"size(" # attrs # ") == size(" # types # ")",
       "has {size(" # attrs # ")} " # what # " attribute dictionaries for {size(" # types # ")} "
       # what # "s">,
  Rule<"all(contains(key, '.') for dictionary in " # attrs # " for key in keys(dictionary))",
       what # "s may only have dialect attributes">
]>;

def FunctionLike : Trait<[
  HasDictionaryEach<"arg_attrs", "inputTypes(function_type)", "argument">,
  HasDictionaryEach<"res_attrs", "resultTypes(function_type)", "result">
]> {
  let traits = [IsolatedFromAbove, Symbol];
}

class FunctionLikeOp<Dialect dialect, string mnemonic, Region bodyKind, list<Trait> traits,
                     dag moreArguments = (ins)>
    : Op<dialect, mnemonic, [FunctionLike] # traits> {
  let arguments = !con((ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                            OptionalAttr<KeywordAttr>:$sym_visibility,
                            OptionalAttr<DictArrayAttr>:$arg_attrs,
                            OptionalAttr<DictArrayAttr>:$res_attrs), moreArguments);
  let regions = (region bodyKind:$body);
  let blockArguments = [BlockArgs<"arguments", "body", "inputTypes(function_type)">];
  let assemblyFormat = [{
    ($sym_visibility^)? $sym_name `` signature($function_type, $arg_attrs, $res_attrs, $body)
    attr-dict-with-keyword ($body^)?
  }];
}

#endif
