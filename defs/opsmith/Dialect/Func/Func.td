// Functions and calls.

#ifndef OPSMITH_FUNC_TD
#define OPSMITH_FUNC_TD

include "opsmith/Dialect/Common/FunctionLike.td"

def Func_Dialect : Dialect {
  let name = "func";
  let summary = "Functions and calls";
  let cppNamespace = "::opsmith::func";
  let header = "opsmith/Dialect/Func/Func.h";
}

def Func_FuncOp : FunctionLikeOp<Func_Dialect, "func", AnyRegion,
    [AutomaticAllocationScope, DefaultDialect<"func">], (ins UnitAttr:$no_inline)> {
  let summary = "Defines or declares a function";
  let description = [{
    A function with no body is a declaration, and must not be public. Distinct memref arguments do
    not overlap when one of them is written, unless a call in the module passes views that do.
  }];
  let rules = [
    Rule<"size(blocks(body)) > 0 || (present(sym_visibility) && sym_visibility != 'public')",
         "symbol declaration cannot have public visibility">
  ];
  let examples = [[{
    func.func @identity(%x: f32 {app.unit = "m"}) -> f32 {
      return %x : f32
    }
  }], [{
    func.func private @defined_elsewhere(i32, memref<?xf32>)
  }]];
}

def Func_ReturnOp : Op<Func_Dialect, "return", [Pure, Terminator, HasParent<"FuncOp">]> {
  let summary = "Returns from a function";
  let description = "Its operands become the results of the call.";
  let arguments = (ins Variadic<AnyType>:$operands);
  let rules = [
    Let<"declared", "resultTypes(FuncOp.function_type(parent(op)))">,
    TypesAgree<"operands", "operand", "declared", "the enclosing function returns">
  ];
  let assemblyFormat = "attr-dict ($operands^ `:` type($operands))?";
  let examples = [[{
    func.func @swap(%a: i32, %b: f32) -> (f32, i32) {
      return %b, %a : f32, i32
    }
  }]];
}

def Func_CallOp : Op<Func_Dialect, "call"> {
  let summary = "Calls a function by name";
  let description = "The callee is in the closest symbol table, and has exactly these types.";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$operands,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       UnitAttr:$no_inline);
  let results = (outs Variadic<AnyType>:$results);
  let rules = [
    Let<"function", "lookupSymbol(op, callee)">,
    Rule<"FuncOp.is(function)", "'{callee}' does not reference a valid function">,
    Let<"signature", "FuncOp.function_type(function)">,
    TypesAgree<"operands", "operand", "inputTypes(signature)", "the callee takes">,
    TypesAgree<"results", "result", "resultTypes(signature)", "the callee returns">
  ];
  let assemblyFormat =
      "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)";
  let examples = [[{
    func.func private @scale(f32, i32) -> f32
    func.func @caller(%x: f32, %n: i32) {
      %r = call @scale(%x, %n) : (f32, i32) -> f32
      return
    }
  }]];
}

#endif
