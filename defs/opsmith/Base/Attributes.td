// Constraints on attributes.

// How an attribute is seen as a plain value: its type in rules, the functions of
// opsmith/IR/AttrCodec.h that convert it, and its `Syntax` in formats.
class AttrCodec<string valueType_, string read_, string make_, string syntax_ = "Full",
                int width_ = 0, bit isBare_ = 0> {
  string valueType = valueType_;
  string read = read_;
  string make = make_;
  string syntax = syntax_;
  int width = width_;
  bit isBare = isBare_;
}

// In the predicate, `self` is the attribute.
class Attr<string predicate, string summary,
           AttrCodec codec_ = AttrCodec<"attr", "readAttr", "makeAttr">>
    : Constraint<predicate, summary> {
  AttrCodec codec = codec_;
}

// An attribute that adds something to another.
class WrappedAttr<Attr base> : Attr<"true", base.summary, base.codec> { Attr baseAttr = base; }

// An absent attribute reads as zero or as empty; `present(name)` tells.
class OptionalAttr<Attr base> : WrappedAttr<base>;

// The default is an expression, or the name of an enum's case. An op that is made without the
// attribute gets the default.
class DefaultValuedAttr<Attr base, string value>
    : WrappedAttr<base> { string defaultValue = value; }
class DefaultValuedStrAttr<Attr base, string text>
    : DefaultValuedAttr<base,
                        "'" # !subst("{", "{{", !subst("}", "}}", !subst("'", "''", text))) # "'">;
// The same, but the op does not store the default, so the generic form leaves it out.
class DefaultValuedOptionalAttr<Attr base, string value> : DefaultValuedAttr<base, value>;

// The generic form has the attribute in its trailing dictionary, and not among its properties.
class DiscardableAttr<Attr base> : WrappedAttr<base>;

// In the predicate, `self` is the plain value: an `int`, a `list<int>` and so on.
class AttrConstraint<string predicate, string summary = ""> : Constraint<predicate, summary>;
class ArrayConstraint<string predicate, string summary = ""> : AttrConstraint<predicate, summary>;
class IntConstraint<string predicate, string summary = ""> : AttrConstraint<predicate, summary>;

class ConfinedAttr<Attr base, list<AttrConstraint> constraints_> : WrappedAttr<base> {
  list<AttrConstraint> constraints = constraints_;
  let summary = !interleave([base.summary] # !foreach(c, constraints_, c.summary), " ");
}

class ArrayMinCount<int n>
    : ArrayConstraint<"size(self) >= " # n, "with at least " # n # " elements">;
class ArrayMaxCount<int n>
    : ArrayConstraint<"size(self) <= " # n, "with at most " # n # " elements">;
class ArrayCount<int n> : ArrayConstraint<"size(self) == " # n, "with exactly " # n # " elements">;
def ArrayNonNegative
    : ArrayConstraint<"all(x >= 0 for x in self)", "whose values are non-negative">;
def ArrayIncreasing
    : ArrayConstraint<"all(i == 0 || self[i - 1] < self[i] for i in indices(self))",
                      "should be in increasing order">;
class IntMinValue<int n> : IntConstraint<"self >= " # n, "whose minimum value is " # n>;
class IntMaxValue<int n> : IntConstraint<"self <= " # n, "whose maximum value is " # n>;
def IntNonNegative : IntConstraint<"self >= 0", "whose value is non-negative">;
def IntPositive : IntConstraint<"self > 0", "whose value is positive">;
def IntPowerOf2 : IntConstraint<"isPowerOfTwo(self)", "whose value is a power of two">;

def AnyAttr : Attr<"true", "any attribute">;
class AnyAttrOf<list<Attr> allowed, string summary = "">
    : Attr<MeetsAny<allowed, "self">.test,
           !if(!empty(summary), MeetsAny<allowed, "self">.summary, summary)>;

// True where it is present; it is always optional.
def UnitAttr
    : Attr<"isUnitAttr(self)", "unit attribute", AttrCodec<"bool", "readUnit", "makeUnit">>;
def BoolAttr : Attr<"isIntegerAttr(self) && I1.is(type(self))", "bool attribute",
                    AttrCodec<"bool", "readBool", "makeInt", "Integer", 1>>;

class IntegerAttrOf<TypeConstraint type, int width>
    : Attr<"isIntegerAttr(self) && " # MeetsAny<[type], "type(self)">.test,
           type.summary # " attribute",
           AttrCodec<"int", "readInt", "makeInt", "Integer", width>>;
foreach width = [8, 16, 32, 64] in
  def I # width # Attr : IntegerAttrOf<!cast<TypeConstraint>("I" # width), width>;
def IndexAttr : IntegerAttrOf<Index, 0>;
def AlignmentAttr : ConfinedAttr<I64Attr, [IntPowerOf2]>;

foreach width = [32, 64] in
  def F # width # Attr : Attr<"isFloatAttr(self) && F" # width # ".is(type(self))",
                              width # "-bit float attribute",
                              AttrCodec<"float", "readFloat", "makeFloat", "Float", width>>;

class StringAttrSpelled<string syntax>
    : Attr<"isStringAttr(self)", "string attribute",
           AttrCodec<"string", "readString", "makeString", syntax>>;
def StrAttr : StringAttrSpelled<"String">;
// In a format these are `@name` and a bare word.
def SymbolNameAttr : StringAttrSpelled<"SymbolName">;
def KeywordAttr : StringAttrSpelled<"Keyword">;

def SymbolRefAttr : Attr<"isSymbolRefAttr(self)", "symbol reference attribute">;
def FlatSymbolRefAttr : Attr<"isSymbolRefAttr(self) && size(elements(self)) == 1",
                             "flat symbol reference attribute",
                             AttrCodec<"string", "readString", "makeSymbolRef">>;

class TypeAttrOf<TypeConstraint type>
    : Attr<"isType(self) && " # MeetsAny<[type], "asType(self)">.test,
           "type attribute of " # type.summary, AttrCodec<"type", "readType", "makeAttr">>;
def TypeAttr : TypeAttrOf<AnyType>;

def AffineMapAttr
    : Attr<"isMap(self)", "affine map attribute", AttrCodec<"map", "readMap", "makeAttr">>;
def DictionaryAttr : Attr<"isDictionaryAttr(self)", "dictionary of named attribute values">;
def ElementsAttr
    : Attr<"isDenseElementsAttr(self) || isSparseElementsAttr(self) "
           "|| isResourceElementsAttr(self)",
           "constant vector/tensor attribute">;

class TypedArrayAttrBase<Attr element, string summary,
                         AttrCodec codec = AttrCodec<"list<attr>", "readAttrs", "makeArray">>
    : Attr<"isArrayAttr(self) "
           "&& all(" # MeetsAny<[element], "x">.test # " for x in elements(self))",
           summary, codec> {
  Attr elementAttr = element;
}
def ArrayAttr : TypedArrayAttrBase<AnyAttr, "array attribute">;
def StrArrayAttr : TypedArrayAttrBase<StrAttr, "string array attribute">;
def DictArrayAttr : TypedArrayAttrBase<DictionaryAttr, "array of dictionary attributes">;
def TypeArrayAttr : TypedArrayAttrBase<TypeAttr, "type array attribute",
                                       AttrCodec<"list<type>", "readTypes", "makeArray">>;
def AffineMapArrayAttr : TypedArrayAttrBase<AffineMapAttr, "affine map array attribute",
                                            AttrCodec<"list<map>", "readMaps", "makeArray">>;

class IntegerArrayAttr<Attr element, string summary>
    : TypedArrayAttrBase<element, summary,
          AttrCodec<"list<int>", "readInts", "makeIntArray", "IntegerArray", element.codec.width>>;
def BoolArrayAttr : IntegerArrayAttr<BoolAttr, "1-bit boolean array attribute">;
def I32ArrayAttr : IntegerArrayAttr<I32Attr, "32-bit integer array attribute">;
def I64ArrayAttr : IntegerArrayAttr<I64Attr, "64-bit integer array attribute">;
def IndexListArrayAttr
    : TypedArrayAttrBase<I64ArrayAttr, "array of 64-bit integer array attributes">;

class DenseArrayAttrOf<int width>
    : Attr<"isDenseArrayAttr(self) && I" # width # ".is(denseArrayType(self))",
           "i" # width # " dense array attribute",
           AttrCodec<"list<int>", "readInts", "makeDenseArray", "DenseArray", width>>;
def DenseBoolArrayAttr : DenseArrayAttrOf<1>;
foreach width = [8, 16, 32, 64] in
  def DenseI # width # ArrayAttr : DenseArrayAttrOf<width>;

// Permutations, as `[1, 2, 0]` and as `(i, j, k) -> (j, k, i)`. Both mean what they mean in NumPy:
// result dimension i is source dimension p[i].
def IsPermutation : AttrConstraint<"isPermutation(self)", "that is a permutation">;
def PermutationAttr : ConfinedAttr<DenseI64ArrayAttr, [IsPermutation]> {
  let message = "{name} is not valid: it must list each of 0 to its size - 1 once";
}
def PermutationMapAttr : ConfinedAttr<AffineMapAttr, [IsPermutation]> {
  let message = "expected a permutation map";
}

// A new attribute, whose C++ class is `name` followed by "Attr". It is also a constraint.
class AttrDef<Dialect dialect, string name, list<Trait> traits = []>
    : AttrOrTypeDef<dialect, name # "Attr", traits>, Attr<"true", name>;
