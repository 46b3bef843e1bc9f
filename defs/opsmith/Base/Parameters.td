// Parameters of attributes and types as ODS declares them: by a C++ type, such as `"int64_t":$n`.
// Each stands for an attribute constraint. Namespaces in a type are ignored, and the class of a
// declared attribute, type or enum stands for itself.

class CppParameterType<Attr constraint_, list<string> spellings_> {
  Attr constraint = constraint_;
  list<string> spellings = spellings_;
}

// A format spells these lists as `1, 2`, with no brackets around them.
class BareList<Attr list_> : Attr<list_.predicate, list_.summary,
    AttrCodec<list_.codec.valueType, list_.codec.read, list_.codec.make, list_.codec.syntax,
              list_.codec.width, 1>>;

def : CppParameterType<BoolAttr, ["bool", "BoolAttr"]>;
def : CppParameterType<I8Attr, ["int8_t"]>;
def : CppParameterType<I16Attr, ["int16_t"]>;
def : CppParameterType<I32Attr, ["int", "int32_t"]>;
def : CppParameterType<I64Attr, ["int64_t", "long"]>;
def : CppParameterType<UI8Attr, ["uint8_t"]>;
def : CppParameterType<UI16Attr, ["uint16_t"]>;
def : CppParameterType<UI32Attr, ["unsigned", "unsignedint", "uint32_t"]>;
def : CppParameterType<UI64Attr, ["uint64_t", "size_t"]>;
def : CppParameterType<F32Attr, ["float"]>;
def : CppParameterType<F64Attr, ["double"]>;
def : CppParameterType<StrAttr, ["StringRef", "string", "StringAttr"]>;
def : CppParameterType<TypeAttr, ["Type", "TypeAttr"]>;
def : CppParameterType<TypeAttrOf<AnyInteger>, ["IntegerType"]>;
def : CppParameterType<TypeAttrOf<AnyFloat>, ["FloatType"]>;
def : CppParameterType<TypeAttrOf<AnyShaped>, ["ShapedType"]>;
def : CppParameterType<TypeAttrOf<AnyRankedTensor>, ["RankedTensorType"]>;
def : CppParameterType<TypeAttrOf<AnyMemRef>, ["MemRefType"]>;
def : CppParameterType<TypeAttrOf<AnyVector>, ["VectorType"]>;
def : CppParameterType<AnyAttr, ["Attribute"]>;
def : CppParameterType<APIntAttr, ["IntegerAttr"]>;
def : CppParameterType<AffineMapAttr, ["AffineMap"]>;
def : CppParameterType<BareList<DenseI64ArrayAttr>, ["ArrayRef<int64_t>"]>;
def : CppParameterType<BareList<DenseI32ArrayAttr>, ["ArrayRef<int>", "ArrayRef<int32_t>"]>;
def : CppParameterType<ConfinedAttr<BareList<DenseI64ArrayAttr>, [ArrayNonNegative]>,
                       ["ArrayRef<unsigned>", "ArrayRef<uint32_t>", "ArrayRef<uint64_t>"]>;
def : CppParameterType<BareList<TypeArrayAttr>, ["ArrayRef<Type>"]>;
def : CppParameterType<BareList<StrArrayAttr>, ["ArrayRef<StringAttr>"]>;
def : CppParameterType<BareList<ArrayAttr>, ["ArrayRef<Attribute>"]>;

class CppParameter<string type, string text, string default = "", bit optional = 0> {
  string cppType = type;
  string description = text;
  string defaultValue = default;
  bit isOptional = optional;
}
class AttrOrTypeParameter<string type, string text = ""> : CppParameter<type, text>;
class AttrParameter<string type, string text = ""> : CppParameter<type, text>;
class TypeParameter<string type, string text = ""> : CppParameter<type, text>;
class OptionalParameter<string type, string text = ""> : CppParameter<type, text, "", 1>;
class DefaultValuedParameter<string type, string value, string text = "">
    : CppParameter<type, text, value>;
class StringRefParameter<string text = "", string value = "">
    : CppParameter<"StringRef", text, value>;
class ArrayRefParameter<string element, string text = "">
    : CppParameter<"ArrayRef<" # element # ">", text>;
class OptionalArrayRefParameter<string element, string text = "">
    : CppParameter<"ArrayRef<" # element # ">", text, "{}">;
class EnumParameter<EnumInfo info> : CppParameter<!cast<string>(info), info.summary>;
