// Constraints on the types of operands and results.

class TypeConstraint<string predicate, string summary = ""> : Constraint<predicate, summary> {
  // If only one type meets the constraint, the expression for it. Formats then need not spell it.
  string onlyType = "";
}
class Type<string predicate, string summary = ""> : TypeConstraint<predicate, summary>;

// Any number of values, or at most one, of a type.
class Variadic<TypeConstraint type> : ArgumentKind { TypeConstraint baseType = type; }
class Optional<TypeConstraint type> : ArgumentKind { TypeConstraint baseType = type; }

class AnyTypeOf<list<TypeConstraint> allowed, string summary = "">
    : Type<MeetsAny<allowed, "self">.test,
           !if(!empty(summary), MeetsAny<allowed, "self">.summary, summary)>;

// A type that also meets a predicate.
class ConfinedType<TypeConstraint type, string predicate, string summary>
    : Type<MeetsAny<[type], "self">.test # " && (" # predicate # ")", summary>;

def AnyType : Type<"true", "any type">;
def NoneType : Type<"isNone(self)", "none type">;
def FunctionType : Type<"isFunction(self)", "function type">;
def AnyTuple : Type<"isTuple(self)", "tuple">;
def AnyComplex : Type<"isComplex(self)", "complex type">;

def Index : Type<"isIndex(self)", "index"> { let onlyType = "indexType()"; }
def AnyInteger : Type<"isInteger(self)", "integer">;
def AnySignlessInteger : Type<"isSignlessInteger(self)", "signless integer">;
def AnySignedInteger : Type<"isSignedInteger(self)", "signed integer">;
def AnyUnsignedInteger : Type<"isUnsignedInteger(self)", "unsigned integer">;
def AnySignlessIntegerOrIndex : AnyTypeOf<[AnySignlessInteger, Index]>;

class I<int width> : Type<"isSignlessInteger(self) && bitWidth(self) == " # width,
                          width # "-bit signless integer"> {
  let onlyType = "integerType(" # width # ")";
}
foreach width = [1, 8, 16, 32, 64] in {
  def I # width : I<width>;
  def AnyI # width : ConfinedType<AnyInteger, "bitWidth(self) == " # width, width # "-bit integer">;
  def SI # width : ConfinedType<AnySignedInteger, "bitWidth(self) == " # width,
                                width # "-bit signed integer">;
  def UI # width : ConfinedType<AnyUnsignedInteger, "bitWidth(self) == " # width,
                                width # "-bit unsigned integer">;
}

def AnyFloat : Type<"isFloat(self)", "floating-point">;
class NamedFloat<string name, string summary> : Type<"self == floatType('" # name # "')", summary> {
  let onlyType = "floatType('" # name # "')";
}
foreach width = [16, 32, 64] in
  def F # width : NamedFloat<"f" # width, width # "-bit float">;
def BF16 : NamedFloat<"bf16", "bfloat16 type">;

// A shaped type for which `kind` holds, with one of the allowed element types.
class ContainerOf<string kind, string name, list<TypeConstraint> allowed>
    : Type<kind # " && " # MeetsAny<allowed, "elementType(self)">.test,
           name # " of " # MeetsAny<allowed, "self">.summary # " values">;

class TensorOf<list<TypeConstraint> allowed> : ContainerOf<"isTensor(self)", "tensor", allowed>;
class RankedTensorOf<list<TypeConstraint> allowed>
    : ContainerOf<"isRankedTensor(self)", "ranked tensor", allowed>;
class StaticShapeTensorOf<list<TypeConstraint> allowed>
    : ContainerOf<"isTensor(self) && hasStaticShape(self)", "statically shaped tensor", allowed>;
class MemRefOf<list<TypeConstraint> allowed> : ContainerOf<"isMemRef(self)", "memref", allowed>;
class StridedMemRefOf<list<TypeConstraint> allowed>
    : ContainerOf<"isStrided(self)", "strided memref", allowed>;
class VectorOf<list<TypeConstraint> allowed> : ContainerOf<"isVector(self)", "vector", allowed>;

class OfRank<TypeConstraint type, list<int> ranks>
    : ConfinedType<type, "contains([" # !interleave(ranks, ", ") # "], rank(self))",
                   !interleave(ranks, "D/") # "D " # type.summary>;
class TensorRankOf<list<TypeConstraint> allowed, list<int> ranks>
    : OfRank<RankedTensorOf<allowed>, ranks>;
class MemRefRankOf<list<TypeConstraint> allowed, list<int> ranks>
    : OfRank<MemRefOf<allowed>, ranks>;

def AnyShaped : ContainerOf<"isShaped(self)", "shaped", [AnyType]>;
def AnyTensor : TensorOf<[AnyType]>;
def AnyRankedTensor : RankedTensorOf<[AnyType]>;
def AnyStaticShapeTensor : StaticShapeTensorOf<[AnyType]>;
def AnyMemRef : MemRefOf<[AnyType]>;
def AnyStridedMemRef : StridedMemRefOf<[AnyType]>;
def AnyRankedOrUnrankedMemRef
    : ContainerOf<"isAnyMemRef(self)", "ranked or unranked memref", [AnyType]>;
def AnyVector : VectorOf<[AnyType]>;
def TensorOrMemref : AnyTypeOf<[AnyMemRef, AnyRankedTensor]>;

// A scalar, or a vector or tensor of such scalars.
class ScalarOrContainerOf<list<TypeConstraint> allowed, string summary>
    : Type<MeetsAny<allowed, "elementType(self)">.test # " && !isAnyMemRef(self)", summary>;

def BoolLike : ScalarOrContainerOf<[I1], "bool-like">;
def FloatLike : ScalarOrContainerOf<[AnyFloat], "floating-point-like">;
def SignlessIntegerLike
    : ScalarOrContainerOf<[AnySignlessInteger], "signless-fixed-width-integer-like">;
def SignlessIntegerOrIndexLike
    : ScalarOrContainerOf<[AnySignlessInteger, Index], "signless-integer-like">;
def SignlessIntegerOrFloatLike
    : ScalarOrContainerOf<[AnySignlessInteger, AnyFloat],
                          "signless-integer-like or floating-point-like">;

// What declared attributes and types have in common.
class AttrOrTypeDef<Dialect dialect_, string cppClassName_, list<Trait> traits_> {
  Dialect dialect = dialect_;
  string cppClassName = cppClassName_;
  // Their rules see the parameters.
  list<Trait> traits = traits_;
  // The name after `#dialect.` or `!dialect.`.
  string mnemonic = ?;
  string description = "";
  // As for an op.
  list<code> examples = [];
  list<code> counterexamples = [];
  // Each is declared with a constraint, as in `(ins I64Attr:$width, AnyFloat:$element)`, or with a
  // C++ type that Parameters.td lists.
  dag parameters = (ins);
  list<Check> rules = [];
  // What follows the mnemonic. By default the parameters, in order, between `<` and `>`.
  string assemblyFormat = ?;
  code extraClassDeclaration = "";
}

// A new type, whose C++ class is `name` followed by "Type". It is also a constraint.
class TypeDef<Dialect dialect, string name, list<Trait> traits = []>
    : AttrOrTypeDef<dialect, name # "Type", traits>, Type<"true", name>;
