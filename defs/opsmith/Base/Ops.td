// Ops, and the parts that they are declared from.

// What an op does to the memory behind a memref operand or result. On a tensor, it says what the
// op will do to the tensor's buffer; a tensor operand with no effects is taken to be read.
class MemoryEffect<string name_> { string name = name_; }
def MemRead : MemoryEffect<"Read">;
def MemWrite : MemoryEffect<"Write">;
def MemAlloc : MemoryEffect<"Allocate">;
def MemFree : MemoryEffect<"Free">;

// An operand, attribute or result with a description and effects. An op that lists any effect is
// taken to have listed them all.
class Arg<ArgumentKind constraint_, string description_ = "", list<MemoryEffect> effects_ = []> {
  ArgumentKind constraint = constraint_;
  string description = description_;
  list<MemoryEffect> effects = effects_;
}
class Res<ArgumentKind constraint, string description = "", list<MemoryEffect> effects = []>
    : Arg<constraint, description, effects>;

class Region<int min, int max> {
  int minBlocks = min;
  // -1 for no limit.
  int maxBlocks = max;
}
def AnyRegion : Region<0, -1>;
class SizedRegion<int blocks> : Region<blocks, blocks>;
class MinSizedRegion<int blocks> : Region<blocks, -1>;
class MaxSizedRegion<int blocks> : Region<0, blocks>;
// Any number of such regions. Only an op's last region can be variadic; likewise for successors.
class VariadicRegion<Region each> : Region<each.minBlocks, each.maxBlocks>;

// An op with successors is a terminator.
class Successor;
def AnySuccessor : Successor;
class VariadicSuccessor<Successor each> : Successor { Successor baseSuccessor = each; }

// Names the next arguments of a region's entry block: one if `types` is a type, several if it is a
// list. The verifier checks them, builders create them, and formats can bind them. With no
// `types`, the name takes all remaining arguments.
class BlockArgs<string name_, string region_, string types_ = ""> {
  string name = name_;
  string regionName = region_;
  string types = types_;
}

// The name that a result is printed under; `{expression}` stands for a value.
class ResultName<string result_, string text_> {
  string result = result_;
  string text = text_;
}

// An op's answer to an interface's method.
class Method<string name_, string value_> {
  string name = name_;
  string value = value_;
}

// A typed question about an op, as in `InterfaceMethod<"The loops", "numLoops: int">`. An op that
// gives no `Method` for it answers with `fallback`, or else with its own part of that name.
class InterfaceMethod<string description_, string signature_, string fallback_ = ""> {
  string description = description_;
  string signature = signature_;
  string fallback = fallback_;
}

// A C++ class for any op that has this trait. Its `rules` see the methods by name, and run after
// the op's own. Other rules ask `Name.is(op)` and `Name.method(op)`.
class OpInterface<string name> : Trait {
  string cppClassName = name;
  // That of the dialect with which it is generated; by default, of the one in the same file.
  string cppNamespace = "";
  string description = "";
  list<InterfaceMethod> methods = [];
}

// Declares `static Name create(Builder &, parameters...)` in the op's class, to be written in C++.
// The parameters are C++ types, as in `(ins "opsmith::Value":$source, "int64_t":$index)`.
class OpBuilder<dag parameters_> { dag parameters = parameters_; }

// An example that is one line in a function, for classes whose ops share theirs.
class InFunction<string parameters, string line> {
  string text = "func.func @example(" # parameters # ") {\n  " # line # "\n  return\n}";
}

// The C++ class is named as the record is, less any prefix up to the first underscore.
class Op<Dialect dialect_, string mnemonic_, list<Trait> traits_ = []> {
  Dialect dialect = dialect_;
  string mnemonic = mnemonic_;
  list<Trait> traits = traits_;
  string summary = "";
  string description = "";
  // Whole IR files that use the op and verify.
  list<code> examples = [];
  // Whole IR files that break a rule for which the verifier suite derives no case by itself.
  list<code> counterexamples = [];

  // Operands and attributes.
  dag arguments = (ins);
  dag results = (outs);
  dag regions = (region);
  dag successors = (successor);
  list<BlockArgs> blockArguments = [];

  list<Check> rules = [];
  list<Method> methods = [];
  // If the first region's code is fixed, the list of values that it yields, computed from its
  // block arguments by `SomeOp.create(operands, resultType)`. Parsers and builders write the
  // region, and the verifier checks it.
  string body = "";
  // What the op computes, in terms of other ops; see Decompositions.td.
  dag decomposition = ?;

  // With none, the op has only the generic form.
  string assemblyFormat = ?;
  list<ResultName> resultNames = [];

  // Hooks for C++. Each of the first three declares a member function:
  // `bool verify()`, which runs after the op's own rules;
  bit hasVerifier = 0;
  // `FoldResult fold(ArrayRef<Attribute> operands)`, for an op with one result;
  bit hasFolder = 0;
  // `bool canonicalize(Rewriter &)`, which returns whether it changed anything.
  bit hasCanonicalizeMethod = 0;
  list<OpBuilder> builders = [];
  code extraClassDeclaration = "";
}
