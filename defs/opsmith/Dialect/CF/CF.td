// Branches between blocks, and assertions.

#ifndef OPSMITH_CF_TD
#define OPSMITH_CF_TD

include "opsmith/OpBase.td"

def CF_Dialect : Dialect {
  let name = "cf";
  let summary = "Branches between blocks, and assertions";
  let cppNamespace = "::opsmith::cf";
  let header = "opsmith/Dialect/CF/CF.h";
}

// A successor, and the operands that become its arguments.
class CF_Edge<string target> {
  Check rule = TypesAgree<target # "Operands", target # " operand", "arguments(" # target # ")",
                          "the block takes">;
  string format =
      "$" # target # " (`(` $" # target # "Operands^ `:` type($" # target # "Operands) `)`)?";
}

def CF_BranchOp : Op<CF_Dialect, "br", [Pure, Terminator]> {
  let summary = "Jumps to a block";
  let description = "The operands become the block's arguments.";
  let arguments = (ins Variadic<AnyType>:$destOperands);
  let successors = (successor AnySuccessor:$dest);
  let rules = [CF_Edge<"dest">.rule];
  let assemblyFormat = CF_Edge<"dest">.format # " attr-dict";
  let examples = [[{
    func.func @jump(%x: i32) -> i32 {
      cf.br ^done(%x : i32)
    ^done(%r: i32):
      return %r : i32
    }
  }]];
}

def CF_CondBranchOp : Op<CF_Dialect, "cond_br", [Pure, Terminator, AttrSizedOperandSegments]> {
  let summary = "Jumps to one of two blocks";
  let description = "Takes the first if the condition is true. The weights say how likely each is.";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$trueDestOperands,
                       Variadic<AnyType>:$falseDestOperands,
                       OptionalAttr<DenseI32ArrayAttr>:$branch_weights);
  let successors = (successor AnySuccessor:$trueDest, AnySuccessor:$falseDest);
  let rules = [
    CF_Edge<"trueDest">.rule,
    CF_Edge<"falseDest">.rule,
    Rule<"size(branch_weights) == 0 || (size(branch_weights) == 2 && branch_weights != [0, 0])",
         "expects a weight for each of its two successors, not both zero">
  ];
  let assemblyFormat = "$condition (`weights` `(` $branch_weights^ `)`)? `,` "
                       # CF_Edge<"trueDest">.format # " `,` " # CF_Edge<"falseDest">.format
                       # " attr-dict";
  let examples = [[{
    func.func @choose(%c: i1, %a: f32, %b: f32) -> f32 {
      cf.cond_br %c weights([9, 1]), ^done(%a : f32), ^rare
    ^rare:
      return %b : f32
    ^done(%r: f32):
      return %r : f32
    }
  }]];
}

def CF_AssertOp : Op<CF_Dialect, "assert"> {
  let summary = "Stops the program unless a condition holds";
  let description = "The message says what went wrong.";
  let arguments = (ins I1:$arg, StrAttr:$msg);
  let assemblyFormat = "$arg `,` $msg attr-dict";
  let examples = [[{
    func.func @check(%ok: i1) {
      cf.assert %ok, "the sizes differ"
      return
    }
  }]];
}

#endif
