/// A dialect's definitions, checked. Emitters read only this, and whatever they write compiles.
#pragma once

#include "Format/Format.h"
#include "Model/Pattern.h"
#include "Rules/Expr.h"

#include "llvm/ADT/SetVector.h"

#include <deque>

namespace opsmith::gen {

struct Definition;
struct Interface;

/// Text from a .td file, and where it stands.
struct Excerpt {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string text;
  bool isVerbatim = false;
  bool infers = false;
};

/// As `opsmith::Provenance`, less the rules, each of which has its own excerpt.
struct Provenance {
  Excerpt name;
  std::vector<Excerpt> parts;
  std::vector<Excerpt> examples;
  std::vector<Excerpt> counterexamples;
};

struct Dialect {
  std::string name;
  std::string summary;
  std::string description;
  /// With no leading `::`.
  std::string cppNamespace;
  /// How other dialects' code includes this one's header.
  std::string header;
  bool hasConstantMaterializer = false;
  Excerpt source;
};

/// Something that becomes a C++ class in its dialect's namespace.
struct Named {
  const Dialect *dialect = nullptr;
  std::string name;
  std::string summary;
  std::string description;
  Provenance source;
};

struct Enum : Named {
  struct Case {
    std::string symbol;
    std::string keyword;
    int64_t value;
  };
  std::vector<Case> cases;
  std::string separator;
};

/// How an attribute is seen as a plain value; see `AttrCodec` in Attributes.td.
struct Codec {
  Ty type = Ty::Attr;
  std::string read = "readAttr";
  std::string make = "makeAttr";
  std::string syntax = "Full";
  unsigned width = 0;
  /// The declared attribute that the slot holds, or that its array's elements are.
  const Definition *declared = nullptr;
  /// A list that formats spell with no brackets.
  bool isBare = false;

  bool isUnsigned() const { return make == "makeUnsigned"; }
  bool isEnumAttr() const { return type.kind == Ty::Case && declared; }
};

struct Constraint {
  /// Unique among constraints.
  std::string name;
  /// What the author calls it.
  std::string title;
  std::string summary;
  std::string message;
  const Constraint *base = nullptr;
  /// How the predicate sees `self`.
  Codec self;
  Expr predicate;
  std::string predicateText;
  /// Tested before the predicate: that the attribute is this declared one, or a case of this enum.
  const Definition *declared = nullptr;
  const Enum *enumDef = nullptr;
  std::optional<Expr> onlyType;
  /// Its text, which is the same for the same type.
  std::string onlyTypeText;
};

struct Function {
  enum Kind : uint8_t {
    Composed,
    Native,
    Operator,
    /// The members that definitions have: `X.is`, `X.name`, `X.create`, `X.get`, and `X.part`.
    Meets,
    IsOp,
    OpName,
    CreateOp,
    GetDeclared,
    ReadSlot,
    Implements,
    CallMethod,
  };

  Kind kind = Composed;
  std::string name;
  std::vector<Variable> parameters;
  Ty result;
  /// For a composed function, a name that is unique among them.
  std::string cppName;
  std::string header;
  Expr body;
  /// Whether it adds ops to a declared body, so that the order of calls matters.
  bool createsOps = false;
  /// Whether it is a `DecompositionFunction`, or `inlineRegion`.
  bool isForDecompositions = false;

  const Constraint *constraint = nullptr;
  const Definition *definition = nullptr;
  const Interface *interface = nullptr;
  /// The slot or method.
  unsigned index = 0;

  bool isGeneric() const {
    return llvm::any_of(parameters, [](const Variable &p) { return p.type.kind == Ty::Generic; });
  }
};

/// An entry of a `rules` list.
struct Check {
  enum Kind : uint8_t { Rule, Let, ForEach, When, Infer, SameType };
  Kind kind = Rule;
  /// The condition, value or list, and its text. For `SameType`, the type of the attribute among
  /// its names, if `text` is not empty.
  Expr expr;
  std::string text;
  Expr message;
  std::string messageText;
  /// What `Let` or `ForEach` binds; for `Infer`, `expected`.
  Variable variable;
  std::vector<Check> body;
  /// The target of `Infer`, or the groups of `SameType`.
  std::vector<unsigned> groups;
  /// For the kinds that can fail: `Rule`, `Infer` and `SameType`.
  Excerpt source;
};

enum class Arity : uint8_t { Single, Optional, Variadic };

struct Group {
  enum Kind : uint8_t { Operand, Result, BlockArgument };
  Kind kind = Operand;
  std::string name;
  Arity arity = Arity::Single;
  const Constraint *constraint = nullptr;
  std::vector<std::string> effects;
  std::string aliasing;
  unsigned aliasOf = 0;
  /// For block arguments: their region, and their types unless they take all that remain.
  unsigned region = 0;
  std::optional<Expr> types;
};

enum class Presence : uint8_t { Required, Optional, Defaulted, DefaultedOptional };

struct Slot {
  std::string name;
  Presence presence = Presence::Required;
  const Constraint *constraint = nullptr;
  Codec codec;
  std::optional<Expr> defaultValue;
  bool isDiscardable = false;

  bool isUnit() const { return codec.read == "readUnit"; }
};

struct Region {
  std::string name;
  unsigned minBlocks = 0;
  std::optional<unsigned> maxBlocks;
};

struct Interface : Named {
  struct Method {
    Variable variable;
    std::string description;
    std::string fallback;
  };
  std::vector<Method> methods;
  std::vector<Check> rules;
};

/// An op, a declared attribute or a declared type. The last two have only slots.
struct Definition : Named {
  enum Kind : uint8_t { Op, Attr, Type };
  struct Implementation {
    const Interface *interface;
    std::vector<Expr> methods;
  };
  struct Parameter {
    std::string cppType;
    std::string name;
  };

  Kind kind = Op;
  /// With the dialect's prefix.
  std::string irName;
  /// Operands, then results, then block arguments.
  std::vector<Group> groups;
  unsigned numOperands = 0;
  unsigned numResults = 0;
  std::vector<Slot> slots;
  std::vector<Region> regions;
  std::vector<std::string> successors;
  /// Whether the last region, or the last successor, stands for any number of them.
  bool hasVariadicRegions = false;
  bool hasVariadicSuccessors = false;
  /// The operands and attributes in the order of `arguments`.
  std::vector<Part> arguments;

  std::vector<std::string> flags;
  const Definition *implicitTerminator = nullptr;
  std::string defaultDialect;
  std::vector<Implementation> interfaces;
  std::vector<Check> rules;
  std::optional<Expr> body;
  std::optional<Format> format;
  std::vector<std::pair<unsigned, Expr>> resultNames;
  /// How a builder works out the result types that it does not take.
  std::vector<Inference> builderInferences;

  std::vector<Pattern> patterns;
  std::optional<Expr> decomposition;
  /// Whether that is generated with another dialect than the op's.
  bool hasForeignDecomposition = false;

  bool hasVerifier = false;
  bool hasFolder = false;
  bool hasCanonicalizeMethod = false;
  std::vector<std::vector<Parameter>> builders;
  std::string extraClassDeclaration;

  std::optional<unsigned> findGroup(StringRef groupName) const;
  ArrayRef<Group> getOperands() const { return ArrayRef(groups).take_front(numOperands); }
  ArrayRef<Group> getResults() const { return ArrayRef(groups).slice(numOperands, numResults); }
  bool hasFlag(StringRef flag) const { return llvm::is_contained(flags, flag); }
  /// How many values, regions or successors a part of a format stands for.
  Arity getArity(const Part &part) const;
  /// The variable that stands for the types of a group.
  Variable getTypesVariable(unsigned group) const;
};

struct Model {
  /// The dialect to generate, its definitions in the order of the source, and the dialects whose
  /// files it includes.
  const Dialect *dialect = nullptr;
  std::vector<const Enum *> enums;
  std::vector<const Interface *> interfaces;
  std::vector<const Definition *> attrsAndTypes;
  std::vector<const Definition *> ops;
  std::vector<const Dialect *> dependencies;
  std::vector<Check> attributeRules;
  /// The ops of other dialects that this one has patterns for.
  std::vector<const Definition *> foreignRoots;
  /// The ops of other dialects that this one has decompositions for.
  std::vector<const Definition *> foreignDecompositions;

  /// Owns all that the pointers above lead to.
  struct {
    std::deque<Dialect> dialects;
    std::deque<Enum> enums;
    std::deque<Interface> interfaces;
    std::deque<Definition> definitions;
    std::deque<Constraint> constraints;
    std::deque<Function> functions;
  } storage;
};

/// Every function that evaluating `root` can call, through constraints too, in the order found.
llvm::SetVector<const Function *> getCallees(const Expr &root);
/// The ops that evaluating `root` can create, in the order found.
llvm::SetVector<const Definition *> getCreatedOps(const Expr &root);

/// `static_sizes` as `StaticSizes`.
std::string toUpperCamel(StringRef name);
/// Whether C++ or its headers keep a word for themselves.
bool isReservedInCpp(StringRef word);
/// Whether `#include "..."` can name a file.
inline bool isIncludable(StringRef path) { return path.find_first_of("\"\n\r") == StringRef::npos; }

} // namespace opsmith::gen
