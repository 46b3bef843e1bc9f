// Enums. Each becomes a C++ `enum class` and a type in rules, whose cases are `Name.symbol`.

class EnumCase<string symbol_, int value_, string keyword_ = symbol_> {
  string symbol = symbol_;
  int value = value_;
  // The spelling in the IR.
  string keyword = keyword_;
}

// As a constraint, an enum is an integer attribute that holds one of its cases.
class EnumInfo<string name, string summary_, list<EnumCase> cases_, int width>
    : IntegerAttrOf<!cast<TypeConstraint>("I" # width), width> {
  string className = name;
  list<EnumCase> cases = cases_;
  // That of the dialect with which it is generated; by default, of the one in the same file.
  string cppNamespace = "";
  // What joins the flags of a bit enum; empty for a plain enum.
  string separator = "";
  let summary = summary_ # " (" # !interleave(!foreach(c, cases_, c.keyword), ", ") # ")";
  // Accepted for the sake of ODS files. An enum is always usable as an attribute.
  bit genSpecializedAttr = 1;
  bit printBitEnumPrimaryGroups = 1;
}

class I32EnumAttrCase<string symbol, int value, string keyword = symbol>
    : EnumCase<symbol, value, keyword>;
class I64EnumAttrCase<string symbol, int value, string keyword = symbol>
    : EnumCase<symbol, value, keyword>;
class I32EnumAttr<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 32>;
class I64EnumAttr<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 64>;

class I32BitEnumAttrCaseNone<string symbol, string keyword = symbol> : EnumCase<symbol, 0, keyword>;
class I32BitEnumAttrCaseBit<string symbol, int position, string keyword = symbol>
    : EnumCase<symbol, !shl(1, position), keyword>;
class I32BitEnumAttrCaseGroup<string symbol, list<EnumCase> flags, string keyword = symbol>
    : EnumCase<symbol, !foldl(0, flags, bits_, flag, !or(bits_, flag.value)), keyword>;
class I32BitEnumAttr<string name, string summary, list<EnumCase> cases>
    : EnumInfo<name, summary, cases, 32> {
  let separator = "|";
}

// The attribute `#dialect.name<case>`. Ops and rules see the enum that it holds.
class EnumAttr<Dialect dialect, EnumInfo info, string name, list<Trait> traits = []>
    : AttrDef<dialect, info.className, traits> {
  let mnemonic = name;
  let summary = info.summary;
  let parameters = (ins info:$value);
  EnumInfo enum = info;
}
