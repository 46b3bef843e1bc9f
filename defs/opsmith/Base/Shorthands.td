// Further names that ODS users know, each a line or two in terms of the rest of the vocabulary.

// Scalars.

class SI<int width> : ConfinedType<AnySignedInteger, "bitWidth(self) == " # width,
                                   width # "-bit signed integer">;
class UI<int width> : ConfinedType<AnyUnsignedInteger, "bitWidth(self) == " # width,
                                   width # "-bit unsigned integer">;
class OfWidths<TypeConstraint type, list<int> widths>
    : ConfinedType<type, "contains([" # !interleave(widths, ", ") # "], bitWidth(self))",
                   !interleave(widths, "/") # "-bit " # type.summary>;
class AnyIntOfWidths<list<int> widths> : OfWidths<AnyInteger, widths>;
class SignlessIntOfWidths<list<int> widths> : OfWidths<AnySignlessInteger, widths>;
class FloatOfWidths<list<int> widths> : OfWidths<AnyFloat, widths>;
class SignedIntOfWidths<list<int> widths> : OfWidths<AnySignedInteger, widths>;
class UnsignedIntOfWidths<list<int> widths> : OfWidths<AnyUnsignedInteger, widths>;
class AnyI<int width> : OfWidths<AnyInteger, [width]>;
class F<int width> : NamedFloat<"f" # width, width # "-bit float">;
def I128 : I<128>;
def F80 : F<80>;
def F128 : F<128>;
def TF32 : NamedFloat<"tf32", "tf32 type">;
foreach name = ["8E4M3FN", "8E5M2", "8E4M3FNUZ", "8E5M2FNUZ", "8E4M3B11FNUZ", "8E4M3", "8E3M4",
                "8E8M0FNU", "6E2M3FN", "6E3M2FN", "4E2M1FN"] in
  def F # name : NamedFloat<"f" # name, "f" # name # " type">;

class TypeAlias<TypeConstraint type, string summary = type.summary>
    : ConfinedType<type, "true", summary> { let onlyType = type.onlyType; }
class AllOfType<list<TypeConstraint> all, string summary = "">
    : Type<!interleave(!foreach(type, all, MeetsAny<[type], "self">.test), " && "),
           !if(!empty(summary), !interleave(!foreach(type, all, type.summary), " and "), summary)>;

// Containers.

class TypeOrValueSemanticsContainer<TypeConstraint type, string summary>
    : ScalarOrContainerOf<[type], summary>;
def SignlessIntegerOrIndexOrFloatLike
    : ScalarOrContainerOf<[AnySignlessInteger, Index, AnyFloat],
                          "signless-integer-or-index-like or floating-point-like">;
class UnrankedTensorOf<list<TypeConstraint> allowed>
    : ContainerOf<"isUnrankedTensor(self)", "unranked tensor", allowed>;
class UnrankedMemRefOf<list<TypeConstraint> allowed>
    : ContainerOf<"isUnrankedMemRef(self)", "unranked memref", allowed>;
class RankedOrUnrankedMemRefOf<list<TypeConstraint> allowed>
    : ContainerOf<"isAnyMemRef(self)", "ranked or unranked memref", allowed>;
class StridedMemRefRankOf<list<TypeConstraint> allowed, list<int> ranks>
    : OfRank<StridedMemRefOf<allowed>, ranks>;
class AnyStridedMemRefOfRank<int rank> : OfRank<AnyStridedMemRef, [rank]>;
def TensorOrMemRef : TypeAlias<TensorOrMemref>;

foreach element = ["I1", "I8", "I16", "I32", "I64", "BF16", "F16", "F32", "F64"] in {
  def "" # element # "Tensor" : TensorOf<[!cast<TypeConstraint>(element)]>;
  def "" # element # "MemRef" : MemRefOf<[!cast<TypeConstraint>(element)]>;
}
def IndexTensor : TensorOf<[Index]>;
class 0DTensorOf<list<TypeConstraint> allowed> : TensorRankOf<allowed, [0]>;
class 1DTensorOf<list<TypeConstraint> allowed> : TensorRankOf<allowed, [1]>;
class 2DTensorOf<list<TypeConstraint> allowed> : TensorRankOf<allowed, [2]>;
class 3DTensorOf<list<TypeConstraint> allowed> : TensorRankOf<allowed, [3]>;
class 4DTensorOf<list<TypeConstraint> allowed> : TensorRankOf<allowed, [4]>;
class StaticShapeMemRefOf<list<TypeConstraint> allowed>
    : ContainerOf<"isMemRef(self) && hasStaticShape(self)", "statically shaped memref", allowed>;
def AnyStaticShapeMemRef : StaticShapeMemRefOf<[AnyType]>;
def AnyUnrankedTensor : Type<"isUnrankedTensor(self)", "unranked tensor">;
def AnyUnrankedMemRef : Type<"isUnrankedMemRef(self)", "unranked memref">;

class OfNonZeroRank<TypeConstraint type>
    : ConfinedType<type, "rank(self) > 0", "non-0-ranked " # type.summary>;
def AnyNon0RankedTensor : OfNonZeroRank<AnyRankedTensor>;
def AnyNon0RankedMemRef : OfNonZeroRank<AnyMemRef>;
class Non0RankedTensorOf<list<TypeConstraint> allowed> : OfNonZeroRank<RankedTensorOf<allowed>>;
class Non0RankedMemRefOf<list<TypeConstraint> allowed> : OfNonZeroRank<MemRefOf<allowed>>;
def AnyVectorOfNonZeroRank : OfNonZeroRank<AnyVector>;
def AnyVectorOfAnyRank : VectorOf<[AnyType]>;
class VectorOfAnyRankOf<list<TypeConstraint> allowed> : VectorOf<allowed>;
class VectorOfNonZeroRankOf<list<TypeConstraint> allowed> : OfNonZeroRank<VectorOf<allowed>>;
class VectorOfRankAndType<list<int> ranks, list<TypeConstraint> allowed>
    : OfRank<VectorOf<allowed>, ranks>;
class VectorOfLengthAndType<list<int> lengths, list<TypeConstraint> allowed>
    : ConfinedType<VectorOf<allowed>,
                   "contains([" # !interleave(lengths, ", ") # "], product(shape(self)))",
                   VectorOf<allowed>.summary # " of length " # !interleave(lengths, "/")>;

class VectorOfRank<list<int> ranks> : OfRank<AnyVector, ranks>;
class VectorOfLength<list<int> lengths> : VectorOfLengthAndType<lengths, [AnyType]>;
class FixedVectorOfAnyRank<list<TypeConstraint> allowed>
    : ConfinedType<VectorOf<allowed>, "!any(scalableDims(self))",
                   "fixed-length " # VectorOf<allowed>.summary>;
def AnyFixedVectorOfAnyRank : FixedVectorOfAnyRank<[AnyType]>;
def AnyFixedVectorOfNonZeroRank : OfNonZeroRank<AnyFixedVectorOfAnyRank>;

// Attributes.

class IntegerAttrWithSign<TypeConstraint type, int width, string make>
    : IntegerAttrOf<type, width> {
  let codec = AttrCodec<"int", "readInt", make, "Integer", width>;
}
foreach width = [8, 16, 32, 64] in {
  def SI # width # Attr : IntegerAttrWithSign<SI<width>, width, "makeSigned">;
  def UI # width # Attr : IntegerAttrWithSign<UI<width>, width, "makeUnsigned">;
  // A format spells the type of these.
  def AnyI # width # Attr : IntegerAttrOf<AnyI<width>, width> {
    let codec = AttrCodec<"int", "readInt", "makeInt", "Full", width>;
  }
}
foreach width = [32, 64] in
  def DenseF # width # ArrayAttr
      : Attr<"isDenseArrayAttr(self) && F" # width # ".is(denseArrayType(self))",
             "f" # width # " dense array attribute">;
class DefaultValuedOptionalStrAttr<Attr base, string text>
    : DefaultValuedOptionalAttr<base, DefaultValuedStrAttr<base, text>.defaultValue>;
class DefaultValuedEnumAttr<Attr base, string value> : DefaultValuedAttr<base, value>;

def I1Attr : IntegerAttrOf<I1, 1>;
def APIntAttr : Attr<"isIntegerAttr(self)", "arbitrary integer attribute">;
def TypedAttrInterface
    : Attr<"isIntegerAttr(self) || isFloatAttr(self) || ElementsAttr.is(self)", "typed attribute">;
def F32ArrayAttr : TypedArrayAttrBase<F32Attr, "32-bit float array attribute">;
def F64ArrayAttr : TypedArrayAttrBase<F64Attr, "64-bit float array attribute">;
def SymbolRefArrayAttr : TypedArrayAttrBase<SymbolRefAttr, "symbol ref array attribute">;
def FlatSymbolRefArrayAttr
    : TypedArrayAttrBase<FlatSymbolRefAttr, "flat symbol ref array attribute">;
class DenseElementsOf<TypeConstraint element>
    : Attr<"isDenseElementsAttr(self) && " # MeetsAny<[element], "elementType(type(self))">.test,
           element.summary # " elements attribute">;
foreach element = ["I32", "I64", "Index", "F32", "F64"] in
  def "" # element # "ElementsAttr" : DenseElementsOf<!cast<TypeConstraint>(element)>;

class IntElementsAttrOf<int width> : DenseElementsOf<I<width>>;
class FloatElementsAttr<int width> : DenseElementsOf<F<width>>;
def AnyIntElementsAttr : DenseElementsOf<AnyInteger>;

// The value is an expression. In the result of a pattern, this stands for that value.
class ConstantAttr<Attr base, string value>
    : ConfinedAttr<base, [AttrConstraint<"self == (" # value # ")", "equal to " # value>]> {
  string constantValue = value;
}
class ConstantStrAttr<Attr base, string text>
    : ConstantAttr<base, DefaultValuedStrAttr<base, text>.defaultValue>;
class ConstF32Attr<string value> : ConstantAttr<F32Attr, value>;
def ConstUnitAttr : ConstantAttr<UnitAttr, "true">;
def ConstBoolAttrTrue : ConstantAttr<BoolAttr, "true">;
def ConstBoolAttrFalse : ConstantAttr<BoolAttr, "false">;

class IntNEQValue<int n> : IntConstraint<"self != " # n, "whose value is not " # n>;
class IntIsOneOf<list<int> values>
    : IntConstraint<"contains([" # !interleave(values, ", ") # "], self)",
                    "whose value is one of " # !interleave(values, ", ")>;
def IntPositivePowerOf2 : IntConstraint<IntPowerOf2.predicate, IntPowerOf2.summary>;
class NthElement<int index, string test, string summary>
    : ArrayConstraint<"self[" # index # "] " # test, "whose element " # index # " is " # summary>;
class IntArrayNthElemEq<int index, int n> : NthElement<index, "== " # n, "" # n>;
class IntArrayNthElemMinValue<int index, int n> : NthElement<index, ">= " # n, "at least " # n>;
class IntArrayNthElemMaxValue<int index, int n> : NthElement<index, "<= " # n, "at most " # n>;
// ODS asks for the array's kind; here the attribute that is confined says it.
class DenseArrayConstraint<Attr kind, string predicate, string summary>
    : ArrayConstraint<predicate, summary> { Attr arrayKind = kind; }
class DenseArrayNonNegative<Attr kind>
    : DenseArrayConstraint<kind, ArrayNonNegative.predicate, ArrayNonNegative.summary>;
class DenseArrayStrictlyPositive<Attr kind>
    : DenseArrayConstraint<kind, "all(x > 0 for x in self)", "whose values are positive">;
class DenseArrayStrictlySorted<Attr kind>
    : DenseArrayConstraint<kind, ArrayIncreasing.predicate, ArrayIncreasing.summary>;
class DenseArraySorted<Attr kind>
    : DenseArrayConstraint<kind, "all(i == 0 || self[i - 1] <= self[i] for i in indices(self))",
                           "should be in non-decreasing order">;
class DenseArrayCount<int n> : ArrayCount<n>;
class DenseArrayMinCt<int n> : ArrayMinCount<n>;
class DenseArrayMaxCt<int n> : ArrayMaxCount<n>;

class I32EnumCase<string symbol, int value, string keyword = symbol>
    : EnumCase<symbol, value, keyword>;
class I32Enum<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 32>;
class I64EnumCase<string symbol, int value, string keyword = symbol>
    : EnumCase<symbol, value, keyword>;
class I64Enum<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 64>;

class I32BitEnumCaseNone<string symbol, string keyword = symbol> : EnumCase<symbol, 0, keyword>;
class I32BitEnumCaseBit<string symbol, int position, string keyword = symbol>
    : I32BitEnumAttrCaseBit<symbol, position, keyword>;
class BitEnumCaseGroup<string symbol, list<EnumCase> flags, string keyword = symbol>
    : I32BitEnumAttrCaseGroup<symbol, flags, keyword>;
class I32BitEnum<string name, string summary, list<EnumCase> cases>
    : I32BitEnumAttr<name, summary, cases>;
class I64BitEnumAttrCaseNone<string symbol, string keyword = symbol> : EnumCase<symbol, 0, keyword>;
class I64BitEnumAttrCaseBit<string symbol, int position, string keyword = symbol>
    : I32BitEnumAttrCaseBit<symbol, position, keyword>;
class I64BitEnumAttrCaseGroup<string symbol, list<EnumCase> flags, string keyword = symbol>
    : I32BitEnumAttrCaseGroup<symbol, flags, keyword>;
class I64BitEnumAttr<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 64> { let separator = "|"; }

// Ops.

class Arguments<dag parts> { dag arguments = parts; }
class Results<dag parts> { dag results = parts; }

// Effects that name no operand may touch any memory.
class MemoryEffects<list<MemoryEffect> effects>
    : TraitList<[!if(!empty(effects), NoMemoryEffect, UnknownEffects)]>;
def GraphRegionNoTerminator : TraitList<[NoTerminator, SingleBlock, HasOnlyGraphRegion]>;
def ReturnLike : TraitList<[Terminator]>;
def RecursivelySpeculatable : TraitList<[AlwaysSpeculatable]>;
def ElementwiseMappable : TraitList<[Elementwise]>;
def SameOperandsAndResultRank : Trait<[
  Rule<"allEqual([rank(v) for v in operands + results if hasRank(v)])",
       "requires the same rank for all operands and results">
]>;
class AllElementCountsMatch<list<string> names> : AllMatch<names, "elementCount", "element count">;
def : Function<"elementCount(t: type) -> int", "product(shape(t))">;
