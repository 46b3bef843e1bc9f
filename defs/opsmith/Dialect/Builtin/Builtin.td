// The ops that every context has.

#ifndef OPSMITH_BUILTIN_TD
#define OPSMITH_BUILTIN_TD

include "opsmith/OpBase.td"

def Builtin_Dialect : Dialect {
  let name = "builtin";
  let summary = "The module, and a cast between any types";
  let cppNamespace = "::opsmith";
  let header = "opsmith/Dialect/Builtin/Builtin.h";
}

def Builtin_ModuleOp : Op<Builtin_Dialect, "module", [
    IsolatedFromAbove, NoRegionArguments, NoTerminator, HasOnlyGraphRegion, SymbolTable, Symbol,
    DefaultDialect<"builtin">]> {
  let summary = "Holds functions and other top-level ops";
  let description = "A symbol table with one block. The ops of a file are put in one if need be.";
  let arguments = (ins OptionalAttr<SymbolNameAttr>:$sym_name,
                       OptionalAttr<StrAttr>:$sym_visibility);
  let regions = (region SizedRegion<1>:$bodyRegion);
  let rules = [
    ForEach<"key", "keys(extraAttributes(op))", Rule<"contains(key, '.')",
            "can only contain attributes with dialect-prefixed names, found: '{key}'">>
  ];
  let assemblyFormat = "($sym_name^)? attr-dict-with-keyword $bodyRegion";
  let examples = [[{
    module @kernels attributes {app.version = 2} {
      func.func private @scale(f32) -> f32
    }
  }]];
}

def Builtin_UnrealizedConversionCastOp : Op<Builtin_Dialect, "unrealized_conversion_cast", [Pure]> {
  let summary = "Stands for a conversion that has not been written yet";
  let description = "Gives values of any types for values of any others. It cannot be run.";
  let arguments = (ins Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let rules = [Rule<"size(outputs) > 0", "expected at least one result for cast operation">];
  let assemblyFormat = "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict";
  let examples = [[{
    func.func @split(%x: i64) {
      %low, %high = builtin.unrealized_conversion_cast %x : i64 to i32, i32
      return
    }
  }]];
}

#endif
