/// The tables in which generated code describes a dialect to the runtime.
///
/// An op's operands, results and named block arguments come in *groups*, one for each name in its
/// definition, numbered in that order. Its attributes lie in numbered *slots*, as do the
/// parameters of a declared attribute or type.
#pragma once

#include "opsmith/IR/Types.h"

namespace opsmith {

class Builder;
class Eval;
class FoldResult;
class FormatParser;
class FormatPrinter;
class Operation;
class Rewriter;
class Value;
struct DialectInfo;
struct OpInfo;

/// Text from a .td file, and where it stands. Opsmith's own files are named as they are included.
struct Excerpt {
  const char *file = "";
  uint32_t line = 0;
  uint32_t column = 0;
  const char *text = "";
  /// Whether the file has the text just so, and it is not pieced together.
  bool isVerbatim = false;
  /// For a rule: whether it also gives parsers and builders a type.
  bool infers = false;
};

/// How a definition was written. Only the verifier suite reads this.
struct Provenance {
  Excerpt name;
  /// The names of the groups, then of the slots, then of the regions.
  ArrayRef<Excerpt> parts;
  /// The condition of each rule, inherited ones included, in the order in which they run.
  ArrayRef<Excerpt> rules;
  /// Whole IR files that verify, and that do not.
  ArrayRef<Excerpt> examples;
  ArrayRef<Excerpt> counterexamples;
  /// The numbers, lists, 'strings' and 'op.names' that its constraints and rules depend on.
  const char *literals = "";
};

/// A predicate on a type or attribute.
struct Constraint {
  bool (*holds)(Eval &, Attribute);
  StringRef summary;
  /// Replaces the usual diagnostic, if not empty. `{name}` stands for what is constrained.
  StringRef message;
  /// Checked first.
  const Constraint *base = nullptr;
  /// The predicate as it is written; null if everything meets it.
  const char *text = nullptr;
};

enum class Arity : uint8_t { Single, Optional, Variadic };

/// What an op does to the memory behind an operand or result, when that is a memref.
namespace effect {
enum : uint8_t { Read = 1, Write = 2, Allocate = 4, Free = 8 };
} // namespace effect

/// How the values of a result group relate to those of an operand group, pair by pair.
enum class Aliasing : uint8_t {
  None,
  /// The result is a window on the operand's elements.
  View,
  /// The result is the operand with some elements replaced, and may reuse its buffer.
  Update,
};

struct GroupInfo {
  StringRef name;
  Arity arity = Arity::Single;
  const Constraint *constraint = nullptr;
  uint8_t effects = 0;
  /// For a result group: its relation to operand group `aliasOf`.
  Aliasing aliasing = Aliasing::None;
  uint8_t aliasOf = 0;
  /// For a block-argument group: its region, and its types. A group with no `types` is the
  /// region's last, and takes whatever arguments remain.
  uint8_t region = 0;
  ArrayRef<Type> (*types)(Eval &, Operation *) = nullptr;
};

struct EnumCase {
  StringRef keyword;
  int64_t value;
};

struct EnumInfo {
  StringRef name;
  ArrayRef<EnumCase> cases;
  /// What joins the flags of a bit enum; empty for a plain enum.
  StringRef separator;

  bool isValid(int64_t value) const;
  std::optional<int64_t> lookup(StringRef keyword) const;
  /// A case that equals `value` is preferred to its separate flags.
  std::string spell(int64_t value) const;
};

enum class Presence : uint8_t {
  Required,
  Optional,
  /// Filled with its default when an op is created without it.
  Defaulted,
  /// Left empty when an op is created without it, and then read as its default.
  DefaultedOptional,
};

/// How `$name` in a format spells an attribute whose kind the definition already fixes.
enum class Syntax : uint8_t {
  /// As anywhere else.
  Full,
  /// `4`, of `width` bits; width 0 is `index`, and width 1 is `true` or `false`.
  Integer,
  /// `1.5`, of `width` bits.
  Float,
  /// `[1, 2]`, a dense array of `width` bits.
  DenseArray,
  /// `[1, 2]`, an array of integers of `width` bits.
  IntegerArray,
  /// A string with no type after it.
  String,
  /// `@name`, held as a string.
  SymbolName,
  /// A bare word, held as a string.
  Keyword,
  /// A case of `enumInfo`, bare or quoted, held as an integer of `width` bits.
  Enum,
  /// A declared attribute `attrInfo`, without its `#dialect.name`.
  Declared,
};

struct SlotInfo {
  StringRef name;
  Presence presence = Presence::Required;
  const Constraint *constraint = nullptr;
  Attribute (*makeDefault)(Context &) = nullptr;
  Syntax syntax = Syntax::Full;
  uint8_t width = 0;
  const EnumInfo *enumInfo = nullptr;
  const AttrInfo *attrInfo = nullptr;
  /// The generic form has it in the trailing dictionary, and not among the properties.
  bool isDiscardable = false;
  Signedness signedness = Signedness::Signless;
  /// A format spells the list with no brackets around it.
  bool isBare = false;
};

/// A declared attribute or type. Its parameters are the node's children.
struct AttrInfo {
  StringRef name;
  bool isType = false;
  ArrayRef<SlotInfo> slots;
  /// Handle what follows the name. Null if nothing does.
  bool (*parse)(FormatParser &) = nullptr;
  void (*print)(FormatPrinter &, Attribute) = nullptr;
  /// Checks constraints and rules, reporting at the location. Null if there are no parameters.
  bool (*verify)(Attribute, class Location) = nullptr;
  Provenance source;

  /// The node with these parameters; null ones take their defaults. It is not verified.
  Attribute get(Context &context, ArrayRef<Attribute> parameters) const;
};

struct RegionInfo {
  StringRef name;
  unsigned minBlocks = 0;
  unsigned maxBlocks = ~0U;
};

/// The structural properties that the runtime itself acts on.
namespace trait {
enum : uint32_t {
  Terminator = 1U << 0,
  NoTerminator = 1U << 1,
  IsolatedFromAbove = 1U << 2,
  /// Values in the op's regions may be used before their definition.
  GraphRegions = 1U << 3,
  Symbol = 1U << 4,
  SymbolTable = 1U << 5,
  /// The op has no effects but those declared on its operands and results.
  DeclaredEffects = 1U << 6,
  /// The op also has the effects of the ops in its regions.
  RecursiveEffects = 1U << 7,
  /// Running the op when the program would not have is harmless.
  Speculatable = 1U << 8,
  Commutative = 1U << 9,
  /// The op's result is the attribute in slot 0.
  ConstantLike = 1U << 10,
  Elementwise = 1U << 11,
  /// Stack allocations in the op's regions end when the region does.
  AllocationScope = 1U << 12,
  /// The generic form spells the sizes of the operand groups as `operandSegmentSizes`.
  SizedOperandGroups = 1U << 13,
  /// A stand-in for an op of a dialect that is not loaded. Slot 0 holds its properties.
  Unregistered = 1U << 14,
  /// As `SizedOperandGroups`, for results and `resultSegmentSizes`.
  SizedResultGroups = 1U << 15,
  /// The last of `OpInfo::regions`, or the last successor, stands for any number of them.
  VariadicRegions = 1U << 16,
  VariadicSuccessors = 1U << 17,
};
} // namespace trait

struct InterfaceInfo {
  StringRef name;
  /// Checks the interface's own rules; null if it has none.
  bool (*verify)(Eval &, Operation *) = nullptr;
  Provenance source;
};

struct InterfaceImpl {
  const InterfaceInfo *info;
  /// The interface's generated `Methods` table.
  const void *methods;
};

/// Creates the ops of an op's decomposition, and returns the values that replace its results.
using DecomposeFunction = ArrayRef<Value> (*)(Eval &, Operation *);

struct OpInfo {
  StringRef name;
  const DialectInfo *dialect = nullptr;
  uint32_t traits = 0;
  /// Operand groups, then result groups, then block-argument groups.
  ArrayRef<GroupInfo> groups;
  uint8_t numOperandGroups = 0;
  uint8_t numResultGroups = 0;
  /// Whether some operand or result group is not single, so that ops store the groups' bounds.
  bool hasVariadicGroups = false;
  ArrayRef<SlotInfo> slots;
  ArrayRef<RegionInfo> regions;
  uint8_t numSuccessors = 0;
  ArrayRef<InterfaceImpl> interfaces;
  /// The terminator that the custom form may leave out when it has no operands.
  const OpInfo *implicitTerminator = nullptr;
  /// The dialect whose prefix ops directly in this op's regions may leave out.
  StringRef defaultDialect;

  /// The custom form. Null if the op has only the generic one.
  bool (*parse)(FormatParser &) = nullptr;
  void (*print)(FormatPrinter &, Operation *) = nullptr;
  /// Whether the custom form would say all that there is to the op. Null if it always does.
  bool (*canSpell)(const FormatPrinter &, Operation *) = nullptr;
  /// The name to print for a result group; empty for a number.
  void (*nameResults)(Operation *, unsigned group, SmallVectorImpl<char> &name) = nullptr;
  /// For an op whose region is declared: computes the values that the region yields.
  ArrayRef<Value> (*body)(Eval &, Operation *) = nullptr;
  /// Fills in such a region once the custom form is parsed.
  void (*populate)(Operation *) = nullptr;

  /// The op's rules. Its constraints hold when this is called.
  bool (*verify)(Eval &, Operation *) = nullptr;
  /// `operands` has each operand's constant value, or null. Returning the op's own result says
  /// that it changed in place.
  FoldResult (*fold)(Operation *, ArrayRef<Attribute> operands) = nullptr;
  /// Rewrites the op into a simpler form; returns whether it did.
  bool (*canonicalize)(Operation *, Rewriter &) = nullptr;
  DecomposeFunction decompose = nullptr;
  Provenance source;

  /// A small number for dispatch tables, the same in every context. It is given when the dialect
  /// is first loaded, and is 0 for unregistered ops.
  mutable uint32_t id = 0;

  bool hasTrait(uint32_t bits) const { return (traits & bits) != 0; }
  ArrayRef<GroupInfo> getOperandGroups() const { return groups.take_front(numOperandGroups); }
  ArrayRef<GroupInfo> getResultGroups() const {
    return groups.slice(numOperandGroups, numResultGroups);
  }
  /// The declaration of an op's region number `index`.
  const RegionInfo &getRegion(size_t index) const {
    return regions[std::min(index, regions.size() - 1)];
  }
  std::optional<unsigned> findSlot(StringRef slotName) const;
  const void *findInterface(const InterfaceInfo &interface) const;
};

/// A dialect's rewrites of another dialect's op, as `OpInfo::canonicalize`.
struct ForeignPatterns {
  const OpInfo *root;
  bool (*apply)(Operation *, Rewriter &);
};

/// A dialect's decomposition of another dialect's op.
struct ForeignDecomposition {
  const OpInfo *op;
  DecomposeFunction decompose;
};

struct DialectInfo {
  StringRef name;
  ArrayRef<const OpInfo *> ops;
  ArrayRef<const AttrInfo *> attrsAndTypes;
  ArrayRef<const DialectInfo *> dependencies;
  ArrayRef<ForeignPatterns> foreignPatterns;
  ArrayRef<ForeignDecomposition> foreignDecompositions;
  /// Creates the constant that one of the dialect's folds returned; null if it cannot.
  Value (*materializeConstant)(Builder &, Attribute, Type) = nullptr;
  /// Checks an attribute of any op whose key has the dialect's prefix; null if all are allowed.
  bool (*verifyAttribute)(Eval &, Operation *, StringRef key, Attribute, StringRef place) = nullptr;
  Excerpt source;
};

/// Shares `count` values among `groups`, those that are not single getting equal shares, and
/// appends each group's size. Returns false if they do not fit.
bool shareAmongGroups(ArrayRef<GroupInfo> groups, size_t count, SmallVectorImpl<uint32_t> &sizes);

} // namespace opsmith
