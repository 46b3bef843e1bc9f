// Loops and conditionals.

#ifndef OPSMITH_SCF_TD
#define OPSMITH_SCF_TD

include "opsmith/Dialect/Common/Slices.td"
include "opsmith/Dialect/GPU/Mapping.td"

def SCF_Dialect : Dialect {
  let name = "scf";
  let summary = "Loops and conditionals";
  let cppNamespace = "::opsmith::scf";
  let header = "opsmith/Dialect/SCF/SCF.h";
}

class SCF_Op<string mnemonic, list<Trait> traits = []> : Op<SCF_Dialect, mnemonic, traits>;

def SCF_ForOp : SCF_Op<"for", [
    AllTypesMatch<["lowerBound", "upperBound", "step"]>, SingleBlockImplicitTerminator<"YieldOp">,
    RecursiveMemoryEffects, AutomaticAllocationScope, UpdateOf<"results", "initArgs">]> {
  let summary = "Counts from a lower bound up to an upper bound";
  let description = [{
    The upper bound is left out, and the step is positive. The `iter_args` start as the given
    values and become what each iteration yields; the results are their last values.
  }];
  let arguments = (ins AnySignlessIntegerOrIndex:$lowerBound, AnySignlessIntegerOrIndex:$upperBound,
                       AnySignlessIntegerOrIndex:$step, Variadic<AnyType>:$initArgs,
                       UnitAttr:$unsignedCmp);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let blockArguments = [BlockArgs<"inductionVar", "region", "type(lowerBound)">,
                        BlockArgs<"iterArgs", "region", "type(initArgs)">];
  let rules = [
    Rule<"size(initArgs) == size(results)",
         "mismatch in number of loop-carried values and defined values">,
    Infer<"results", "type(initArgs)">,
    TypesAgree<"results", "result", "initArgs", "the loop starts with">,
    TypesAgree<"results", "result", "yielded(region)", "the body yields">
  ];
  let assemblyFormat = [{
    (`unsigned` $unsignedCmp^)? $inductionVar `=` $lowerBound `to` $upperBound `step` $step
    (`iter_args` `(` bind($iterArgs, $initArgs)^ `)` `->` paren-list(type($initArgs)))?
    (`:` type($lowerBound)) : (implied(type($lowerBound) = indexType()))?
    $region attr-dict
  }];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @sum(%v: memref<?xf32>, %zero: f32, %from: index, %to: index, %by: index) {
      %total = scf.for %i = %from to %to step %by iter_args(%sum = %zero) -> (f32) {
        %x = memref.load %v[%i] : memref<?xf32>
        %next = arith.addf %sum, %x : f32
        scf.yield %next : f32
      }
      return
    }
  }], [{
    func.func @count(%from: i32, %to: i32, %by: i32, %last: memref<i32>) {
      scf.for unsigned %i = %from to %to step %by : i32 {
        memref.store %i, %last[] : memref<i32>
      }
      return
    }
  }]];
}

def SCF_ForallOp : SCF_Op<"forall", [
    AttrSizedOperandSegments, SingleBlockImplicitTerminator<"InParallelOp">, RecursiveMemoryEffects,
    AutomaticAllocationScope, UpdateOf<"results", "outputs">]> {
  let summary = "Runs its body for every point of a grid, in any order or all at once";
  let description = [{
    Each result is a shared output with the slices that the iterations insert in
    `scf.forall.in_parallel`. `mapping` gives each dimension to blocks or threads of a GPU.
  }];
  let arguments = (ins Variadic<Index>:$dynamicLowerBound, Variadic<Index>:$dynamicUpperBound,
                       Variadic<Index>:$dynamicStep, DenseI64ArrayAttr:$staticLowerBound,
                       DenseI64ArrayAttr:$staticUpperBound, DenseI64ArrayAttr:$staticStep,
                       Variadic<AnyRankedTensor>:$outputs,
                       OptionalAttr<DeviceMappingArrayAttr>:$mapping);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let blockArguments =
      [BlockArgs<"inductionVars", "region", "repeat(indexType(), size(staticUpperBound))">,
                        BlockArgs<"sharedOuts", "region", "type(outputs)">];
  let rules = [
    Let<"numLoops", "size(staticUpperBound)">,
    SizedMixedList<"dynamicLowerBound", "staticLowerBound", "numLoops", "lower bound">,
    MixedList<"dynamicUpperBound", "staticUpperBound">,
    SizedMixedList<"dynamicStep", "staticStep", "numLoops", "step">,
    Infer<"results", "type(outputs)">,
    TypesAgree<"results", "result", "outputs", "its outputs have">,
    Let<"numMasks", "size([m for m in mapping if MappingMaskAttr.is(m)])">,
    Rule<"size(mapping) == 0 || size(mapping) - numMasks == numLoops",
         "mapping attribute size must match op rank">,
    Rule<"numMasks <= 1", "supports at most one device masking attribute">
  ];
  let assemblyFormat = [{
    ` ` `(` $inductionVars `)`
    (`in` ` ` `(` mixed($dynamicUpperBound, $staticUpperBound) `)`
     implied($staticLowerBound = repeat(0, size(staticUpperBound)))
     implied($staticStep = repeat(1, size(staticUpperBound))))
    : (`=` `(` mixed($dynamicLowerBound, $staticLowerBound) `)`
       `to` ` ` `(` mixed($dynamicUpperBound, $staticUpperBound) `)`
       `step` ` ` `(` mixed($dynamicStep, $staticStep) `)`)?
    (`shared_outs` `(` bind($sharedOuts, $outputs)^ `)` `->` paren-list(type($outputs)))?
    $region attr-dict
  }];
  let examples = [[{
    func.func @fill(%x: f32, %m: memref<?x32xf32>, %n: index) {
      scf.forall (%i, %j) = (0, 0) to (%n, 32) step (1, 2) {
        memref.store %x, %m[%i, %j] : memref<?x32xf32>
      } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
      return
    }
  }], [{
    func.func @repeat_row(%row: tensor<8xf32>, %init: tensor<4x8xf32>) {
      %r = scf.forall (%i) in (4) shared_outs(%out = %init) -> (tensor<4x8xf32>) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %row into %out[%i, 0] [1, 8] [1, 1]
              : tensor<8xf32> into tensor<4x8xf32>
        }
      }
      return
    }
  }]];
}

def SCF_InParallelOp : SCF_Op<"forall.in_parallel",
    [Pure, Terminator, NoTerminator, NoRegionArguments, HasOnlyGraphRegion,
     HasParent<"ForallOp">]> {
  let summary = "Ends an `scf.forall` body with the slices that it contributes";
  let description = "Its region holds only `tensor.parallel_insert_slice` ops.";
  let regions = (region SizedRegion<1>:$region);
  let rules = [
    ForEach<"inner", "ops(blocks(region)[0])", Rule<"name(inner) == 'tensor.parallel_insert_slice'",
            "expected only tensor.parallel_insert_slice ops, but found '{name(inner)}'">>
  ];
  let assemblyFormat = "$region attr-dict";
  let examples = [[{
    func.func @repeat_row(%row: tensor<8xf32>, %init: tensor<4x8xf32>) {
      %r = scf.forall (%i) in (4) shared_outs(%out = %init) -> (tensor<4x8xf32>) {
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %row into %out[%i, 0] [1, 8] [1, 1]
              : tensor<8xf32> into tensor<4x8xf32>
        }
      }
      return
    }
  }]];
}

def SCF_IfOp : SCF_Op<"if",
    [SingleBlockImplicitTerminator<"YieldOp">, NoRegionArguments, RecursiveMemoryEffects,
     AlwaysSpeculatable]> {
  let summary = "Runs one of two regions";
  let description = [{
    The results are what that region yields. With no results, `else` may be left out.
  }];
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, AnyRegion:$elseRegion);
  let rules = [
    Rule<"size(results) == 0 || size(blocks(elseRegion)) > 0",
         "must have an else block if defining values">,
    ForEach<"branch", "[r for r in regions if size(blocks(r)) > 0]",
            TypesAgree<"results", "result", "yielded(branch)", "a branch yields">>
  ];
  let assemblyFormat = [{
    $condition (`->` paren-list(type($results))^)? $thenRegion (`else` $elseRegion^)? attr-dict
  }];
  let hasCanonicalizeMethod = 1;
  let examples = [[{
    func.func @guarded(%c: i1, %x: f32, %out: memref<f32>) {
      scf.if %c {
        memref.store %x, %out[] : memref<f32>
      }
      return
    }
  }], [{
    func.func @choose(%c: i1, %a: f32, %b: f32) {
      %r = scf.if %c -> (f32) {
        scf.yield %a : f32
      } else {
        scf.yield %b : f32
      }
      return
    }
  }]];
}

def SCF_WhileOp : SCF_Op<"while", [RecursiveMemoryEffects]> {
  let summary = "Repeats while a condition holds";
  let description = [{
    The first region ends in `scf.condition`. If that is true, its values go to the second region,
    which yields the first one's next arguments; if not, they are the results.
  }];
  let arguments = (ins Variadic<AnyType>:$inits);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$before, SizedRegion<1>:$after);
  let blockArguments = [BlockArgs<"beforeArguments", "before", "type(inits)">,
                        BlockArgs<"afterArguments", "after", "type(results)">];
  let rules = [
    RegionEndsWith<"before", "ConditionOp">,
    RegionEndsWith<"after", "YieldOp">,
    TypesAgree<"results", "result", "dropFront(yielded(before), 1)", "its condition passes on">,
    TypesAgree<"inits", "operand", "yielded(after)", "its second region yields">
  ];
  let assemblyFormat = [{
    (` ` `(` bind($beforeArguments, $inits)^ `)`)? `:` functional-type($inits, $results)
    $before `do` $after attr-dict-with-keyword
  }];
  let examples = [[{
    func.func @double_until(%start: i32, %limit: i32) {
      %r = scf.while (%x = %start) : (i32) -> i32 {
        %below = arith.cmpi slt, %x, %limit : i32
        scf.condition(%below) %x : i32
      } do {
      ^bb0(%y: i32):
        %twice = arith.addi %y, %y : i32
        scf.yield %twice : i32
      }
      return
    }
  }]];
}

def SCF_ConditionOp : SCF_Op<"condition", [Pure, Terminator, HasParent<"WhileOp">]> {
  let summary = "Says whether an `scf.while` goes on";
  let description = "The other operands go to the loop's second region, or become its results.";
  let arguments = (ins I1:$condition, Variadic<AnyType>:$args);
  let assemblyFormat = "`(` $condition `)` attr-dict ($args^ `:` type($args))?";
  let examples = [[{
    func.func @wait(%busy: memref<i1>) {
      scf.while : () -> () {
        %again = memref.load %busy[] : memref<i1>
        scf.condition(%again)
      } do {
        scf.yield
      }
      return
    }
  }]];
}

def SCF_YieldOp : SCF_Op<"yield", [Pure, Terminator, ParentOneOf<["ForOp", "IfOp", "WhileOp"]>]> {
  let summary = "Ends a region of a loop or conditional";
  let description = "Its operands go to the next iteration, or become the results.";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let examples = [[{
    func.func @choose(%c: i1, %a: f32, %b: f32) {
      %r = scf.if %c -> (f32) {
        scf.yield %a : f32
      } else {
        scf.yield %b : f32
      }
      return
    }
  }]];
}

#endif
