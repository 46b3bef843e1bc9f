// Dialects with planted faults. tests/lit/Suite/faults.test has what the suite says of them.

include "opsmith/OpBase.td"

class FaultyDialect<string name_> : Dialect {
  let name = name_;
  let cppNamespace = "::" # name_;
}

def Dead_Dialect : FaultyDialect<"dead">;

def Dead_RuleOp : Op<Dead_Dialect, "rule"> {
  let arguments = (ins AnyRankedTensor:$x,
                       ConfinedAttr<I64Attr, [IntMinValue<4>, IntMinValue<2>]>:$n);
  let rules = [
    Rule<"rank(x) > 2", "needs three dimensions">,
    Rule<"rank(x) != 1", "cannot be a vector">
  ];
  let examples = [[{
    %x = "test.source"() : () -> tensor<1x2x3xf32>
    "dead.rule"(%x) <{n = 4}> : (tensor<1x2x3xf32>) -> ()
  }]];
}

def Dead_EvenAttr : AttrDef<Dead_Dialect, "Even"> {
  let mnemonic = "even";
  let parameters = (ins I64Attr:$n);
  let rules = [Rule<"n % 2 == 0", "is odd">, Rule<"n != 7", "is seven">];
}

// An inherited rule has to fire in only one op.
def Dead_NotScalar : Trait<[Rule<"isShaped(x)", "cannot take a scalar">]>;
def Dead_AnyOp : Op<Dead_Dialect, "any", [Dead_NotScalar]> { let arguments = (ins AnyType:$x); }
def Dead_OneOp : Op<Dead_Dialect, "one", [Dead_NotScalar]> { let arguments = (ins AnyTensor:$x); }

def Broken_Dialect : FaultyDialect<"broken">;

def Broken_ExampleOp : Op<Broken_Dialect, "example"> {
  let arguments = (ins I64Attr:$n);
  let rules = [Rule<"n > 0", "needs a positive number">];
  let assemblyFormat = "$n attr-dict";
  let examples = [[{
    broken.example 1
    broken.example 0
  }], [{
    module {}
  }]];
  let counterexamples = [[{
    broken.example 2
  }], [{
    broken.exampel 0
  }]];
}

// Its C++ parser reads back another number than was printed.
def Broken_FormatOp : Op<Broken_Dialect, "format"> {
  let arguments = (ins I64Attr:$n);
  let assemblyFormat = "custom<Lossy>($n) attr-dict";
  let examples = [[{ "broken.format"() <{n = 5}> : () -> () }]];
}

def Broken_NeverOp : Op<Broken_Dialect, "never"> {
  let arguments = (ins I64Attr:$n);
  let rules = [Rule<"n % 4 == 1", "is wrong">, Rule<"n % 2 == 0", "is odd">];
}

// With no example, a derived instance shows the fault.
def Broken_GarbledOp : Op<Broken_Dialect, "garbled"> {
  let arguments = (ins StrAttr:$text);
  let assemblyFormat = "custom<Lossy>($text) attr-dict";
}

def Stale_Dialect : FaultyDialect<"stale">;

def Stale_BoxType : TypeDef<Stale_Dialect, "Box"> {
  let mnemonic = "box";
  let parameters = (ins I64Attr:$size);
  let rules = [Rule<"size > 0", "is empty">];
  let examples = ["!stale.box<0>"];
}

// TableGen makes one record of rules that read alike, but each is judged where it is written.
def Dead_TwiceOp : Op<Dead_Dialect, "twice"> {
  let arguments = (ins AnyType:$x);
  let rules = [Rule<"isFloat(x)", "needs a float">,
               Rule<"isFloat(x)", "needs a float">];
}
def Dead_CopiedOp : Op<Dead_Dialect, "copied"> {
  let arguments = (ins F32:$x);
  let rules = [Rule<"isFloat(x)", "needs a float">];
}
def Dead_LikeTraitOp : Op<Dead_Dialect, "like_trait", [AllRanksMatch<["x", "y"]>]> {
  let arguments = (ins AnyRankedTensor:$x, AnyRankedTensor:$y);
  let rules = [Rule<"allEqual([rank(x), rank(y)])",
                    "failed to verify that all of {{x, y}} have same rank">];
}
