// Traits. Most are only rules; the rest name a property that the runtime acts on.

class FlagTrait<string flag, list<Check> rules = []> : Trait<rules> { let flags = [flag]; }

// Effects. An op with no trait here and no effect on an operand or result may do anything.

def NoMemoryEffect : FlagTrait<"DeclaredEffects">;
// The op has the effects of the ops in its regions.
def RecursiveMemoryEffects : FlagTrait<"RecursiveEffects">;
// The op may do anything, besides the effects on its operands and results.
def UnknownEffects : Trait;
// Running the op, and whatever is as harmless in its regions, cannot fail or hang.
def AlwaysSpeculatable : FlagTrait<"Speculatable">;
def Pure : TraitList<[NoMemoryEffect, AlwaysSpeculatable]>;

// Aliasing, pair by pair if the result and the operand are variadic.

class AliasTrait<string kind_, string result_, string operand_> : Trait {
  string kind = kind_;
  string result = result_;
  string operand = operand_;
}
// The result is a window on the operand's elements.
class ViewOf<string result, string operand> : AliasTrait<"View", result, operand>;
// The result is the operand with some elements replaced, and may reuse its buffer.
class UpdateOf<string result, string operand> : AliasTrait<"Update", result, operand>;

// Several variadic or optional operands or results need one of these to be told apart.

def AttrSizedOperandSegments : FlagTrait<"SizedOperandGroups">;
def AttrSizedResultSegments : FlagTrait<"SizedResultGroups">;
def SameVariadicOperandSize : Trait;
def SameVariadicResultSize : Trait;

// Algebra.

def Commutative : FlagTrait<"Commutative">;
// The result is the op's first attribute.
def ConstantLike : FlagTrait<"ConstantLike">;
def : Function<"isContainer(t: type) -> bool", "isShaped(t) && !isAnyMemRef(t)">;
// The op works on scalars, and on vectors and tensors element by element.
def Elementwise : FlagTrait<"Elementwise", [
  When<"any(isContainer(v) for v in operands) || any(isContainer(v) for v in results)", [
    Let<"shaped", "[type(v) for v in operands + results if isContainer(v)]">,
    Rule<"any(isContainer(v) for v in operands) && all(isContainer(v) for v in results)",
         "must have scalar results exactly if all its operands are scalar">,
    Rule<"all(isVector(a) == isVector(b) && canHaveSameShape(a, b) for a in shaped "
         "for b in shaped)",
         "requires the same shape and kind of container for all non-scalar operands and results">
  ]>
]>;

// Types.

class AllTypesMatch<list<string> names> : Trait<[
  SameType<names,
           "failed to verify that all of {{" # !interleave(names, ", ") # "}} have same type">
]>;
def SameTypeOperands
    : Trait<[SameType<["operands"], "requires all operands to have the same type">]>;
def SameOperandsAndResultType : Trait<[
  SameType<["operands", "results"], "requires the same type for all operands and results">
]>;

class AllMatch<list<string> names, string function, string what> : Trait<[
  Rule<"allEqual([" # !interleave(!foreach(name, names, function # "(" # name # ")"), ", ") # "])",
       "failed to verify that all of {{" # !interleave(names, ", ") # "}} have same " # what>
]>;
class AllElementTypesMatch<list<string> names> : AllMatch<names, "elementType", "element type">;
class AllRanksMatch<list<string> names> : AllMatch<names, "rank", "rank">;
class AllShapesMatch<list<string> names> : AllMatch<names, "shape", "shape">;

class SameElementType<string values, string what> : Trait<[
  Rule<"allEqual([elementType(v) for v in " # values # "])",
       "requires the same element type for all " # what>
]>;
def SameOperandsElementType : SameElementType<"operands", "operands">;
def SameOperandsAndResultElementType
    : SameElementType<"operands + results", "operands and results">;

class SameShape<string values, string what> : Trait<[
  Rule<"all(canHaveSameShape(a, b) for a in " # values # " for b in " # values # ")",
       "requires the same shape for all " # what>
]>;
def SameOperandsShape : SameShape<"operands", "operands">;
def SameOperandsAndResultShape : SameShape<"operands + results", "operands and results">;

// The two lists have the same types. `what` and `where` name them in the diagnostic.
class TypesAgree<string actual, string what, string wanted, string where> : Checks<[
  Let<"actualTypes", "type(" # actual # ")">,
  Let<"wantedTypes", "type(" # wanted # ")">,
  Rule<"size(actualTypes) == size(wantedTypes)",
       "has {size(actualTypes)} " # what # "s, but " # where # " {size(wantedTypes)}">,
  ForEach<"i", "indices(actualTypes)", Rule<"actualTypes[i] == wantedTypes[i]",
          what # " #{i} has type {actualTypes[i]}, but " # where # " {wantedTypes[i]}">>
]>;

// Structure. Ops are named as their records or their C++ classes are.

def Terminator : FlagTrait<"Terminator">;
def NoTerminator : FlagTrait<"NoTerminator">;
def IsolatedFromAbove : FlagTrait<"IsolatedFromAbove">;
// Values in the op's regions may be used before their definition.
def HasOnlyGraphRegion : FlagTrait<"GraphRegions">;
def AutomaticAllocationScope : FlagTrait<"AllocationScope">;

def SingleBlock : Trait<[
  ForEach<"i", "indices(regions)",
          Rule<"size(blocks(regions[i])) <= 1", "expects region #{i} to have 0 or 1 blocks">>
]>;
def NoRegionArguments : Trait<[
  ForEach<"i", "indices(regions)",
          Rule<"size(arguments(regions[i])) == 0", "region #{i} should have no arguments">>
]>;

class RegionEndsWith<string region, string terminator> : ForEach<"b", "blocks(" # region # ")",
  Rule<terminator # ".is(lastOp(b))", "expects regions to end with '{" # terminator # ".name}'">>;

// The custom form leaves the terminator out where it has no operands.
class SingleBlockImplicitTerminator<string terminator_>
    : Trait<[ForEach<"r", "regions", RegionEndsWith<"r", terminator_>>]> {
  string terminator = terminator_;
  let traits = [SingleBlock];
}

// Where the text has the op's region, it has the terminator too. Only a declared body implies it.
def ExplicitTerminator : Trait<[]>;

// Every tool has modules and functions, so these two need no include.
class OpNamed<string class_> {
  defvar short = !subst("mlir::", "", !subst("::mlir::", "", class_));
  defvar known = !cond(!eq(short, "ModuleOp"): "builtin.module",
                       !eq(short, "func::FuncOp"): "func.func", true: "");
  string isParent = !if(!empty(known), class_ # ".is(parent(op))",
                        "present(parent(op)) && name(parent(op)) == '" # known # "'");
  string quoted = "'" # !if(!empty(known), "{" # class_ # ".name}", known) # "'";
}
class ParentOneOf<list<string> parents> : Trait<[
  Rule<!interleave(!foreach(p, parents, OpNamed<p>.isParent), " || "),
       "expects parent op " # !interleave(!foreach(p, parents, OpNamed<p>.quoted), " or ")>
]>;
class HasParent<string parent> : ParentOneOf<[parent]>;

// Ops directly in this op's regions may leave out the prefix of that dialect.
class DefaultDialect<string name> : Trait { string dialectName = name; }

// Symbols.

def SymbolTable : FlagTrait<"SymbolTable">;
// The op is found by its `sym_name` attribute.
def Symbol : FlagTrait<"Symbol", [
  When<"present(attribute(op, 'sym_name'))", [
    Let<"visibility", "attribute(op, 'sym_visibility')">,
    Rule<"!present(visibility) || contains(['public', 'private', 'nested'], asString(visibility))",
         "visibility must be \"public\", \"private\" or \"nested\", but got {visibility}">,
    Rule<"!present(parent(op)) || isSymbolTable(parent(op)) || isUnregistered(parent(op))",
         "symbol's parent must have the SymbolTable trait">
  ]>
]>;
