/// What generated parsers and printers call: one function for each element of an assembly format.
///
/// Groups, slots, regions and successors are numbered as in Definition.h. Parsing functions return
/// true on success; on failure they have reported an error. The same two classes serve ops and
/// declared attributes and types, which have only slots.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith {

class Parser;
class Printer;
struct ParseState;

/// Consecutive groups: one for `$name`, several for `operands` or `results`.
struct GroupSpan {
  GroupSpan(unsigned first, unsigned count = 1) : first(first), count(count) {}
  unsigned first;
  unsigned count;
};

/// Stands for an optional slot argument that a directive was not given.
inline constexpr unsigned kNoSlot = ~0U;

/// A set of slots, one bit each.
using SlotMask = uint64_t;

/// Gathers the parts of one op or attribute. When the generated function returns, operands are
/// resolved against their groups' types and the op is created.
class FormatParser {
public:
  FormatParser(Parser &parser, ParseState &state) : parser(parser), state(state) {}
  Context &getContext() const;

  /// A keyword or punctuation: require it, take it if it is next, or only look.
  bool expect(StringRef literal);
  bool consume(StringRef literal);
  bool at(StringRef literal) const;
  /// Whether the next token can start such an element. A line that begins with the next op's
  /// results, as in `%a = ` or `%a, %b:2 = `, does not start an operand.
  bool atOperand() const;
  bool atType() const;
  bool atRegion() const;
  bool atSuccessor() const;
  bool atAttr(unsigned slot) const;
  /// Reports an error at the next token, or at the name of the op, and returns false.
  bool error(StringRef message);
  bool errorAtName(StringRef message);

  /// `$operand` and `operands`: as many as the groups allow, separated by commas.
  bool operands(GroupSpan groups);
  /// `$blockArgument`: the names of a block-argument group, separated by commas.
  bool blockArguments(unsigned group);
  /// `type(...)`. A list for several operand groups is split as their operands were.
  bool types(GroupSpan groups);
  /// `$attr`, in the slot's `Syntax`.
  bool attr(unsigned slot);
  /// `qualified($attr)`: in full, whatever the slot's `Syntax`.
  bool qualifiedAttr(unsigned slot);
  /// `$region`. Its entry arguments are those that the format has named for it, if any, with the
  /// types that their groups have by now. A missing implicit terminator is added.
  bool region(unsigned index);
  bool successor(unsigned index);
  /// A variadic region or successor: any number, separated by commas.
  bool regions(unsigned first);
  bool successors(unsigned first);

  /// `attr-dict`: an optional dictionary, whose entries go to slots or become extra attributes.
  /// Naming a slot that is already filled is an error.
  bool attrDict();
  /// `attr-dict-with-keyword`: the same, after `attributes`.
  bool attrDictWithKeyword();
  /// `prop-dict`: an optional `<{...}>` that names only slots.
  bool propDict();
  /// `dict($a, $b)`: a required dictionary or an alias of one, read as `attr-dict` is. In a slot
  /// that holds an array of enum attributes, `attrInfo`, strings stand for the cases.
  bool dict();

  /// `functional-type(inputs, results)`: `(a, b) -> c`.
  bool functionalType(GroupSpan inputs, GroupSpan results);
  /// `result-list(type(...))` and `paren-list(type(...))`: `a`, or `(a, b)`.
  bool resultList(GroupSpan groups);
  /// `inline($map)`: `(i, j) -> (j, i)`.
  bool inlineMap(unsigned slot);
  /// `map-operands($map, $operands)`: `(%dims)[%symbols]`, for the map already in the slot.
  bool mapOperands(unsigned mapSlot, unsigned group);
  /// `mixed($dynamic, $static, $scalable)`: `%a, 4, [8]`, with no brackets around the list. The
  /// static slot gets `kDynamic` for each operand.
  bool mixed(unsigned group, unsigned staticSlot, unsigned scalableSlot = kNoSlot);
  /// `bind($blockArguments, $operands)`: `%a = %x, %b = %y`.
  bool bind(unsigned argumentGroup, unsigned operandGroup);
  /// `typed($blockArguments)`: `%a : t, %b : u`.
  bool typedArguments(unsigned group);
  /// `signature($type, $argAttrs, $resAttrs, $region)`: `(%a: t {attrs}) -> (u {attrs})`. Argument
  /// names are given exactly when the region follows.
  bool signature(unsigned typeSlot, unsigned argAttrsSlot, unsigned resAttrsSlot, unsigned region);
  /// `struct($a, $b)`: `a = 1, b = 2`, in any order.
  bool structOf(ArrayRef<unsigned> slots);

  /// What has been parsed, for inference and custom directives. A slot reads as its default.
  Attribute getSlot(unsigned slot) const;
  void setSlot(unsigned slot, Attribute value);
  /// How many operands or block arguments a group has been given.
  size_t getCount(unsigned group) const;
  ArrayRef<Type> getTypes(unsigned group) const;
  /// The first type of a group; null if it has none.
  Type getType(unsigned group) const;
  void setTypes(unsigned group, ArrayRef<Type> types);
  /// Gives one type to every value of a group; a result group gets one value.
  void setType(unsigned group, Type type);

  /// For custom directives.
  bool parseType(Type &type);
  bool parseAttribute(Attribute &attr);
  /// An elements attribute with no type after it. `type` has a static shape.
  bool parseElements(ShapedType type, Attribute &attr);
  /// A bare identifier, dots included.
  bool parseKeyword(StringRef &keyword);
  /// An optional `{...}`; null if there is none.
  bool parseDictionary(DictionaryAttr &dictionary);
  /// Whether the next token is `{` and the one after it is a bare identifier.
  bool atBracedKeyword() const;
  /// The region as it stands, to be filled by hand.
  Region &getRegion(unsigned index);
  Location getLocation() const;

private:
  Parser &parser;
  ParseState &state;
};

/// Prints the parts of one op or attribute. The generated function prints all spaces between
/// elements; only the dictionaries, which may print nothing, bring their own.
class FormatPrinter {
public:
  FormatPrinter(Printer &printer, Operation *op);
  FormatPrinter(Printer &printer, Attribute declared);

  void text(StringRef literal);
  /// A line break, indented under the op.
  void newline();
  /// Whether a slot holds something other than its default or, if required, an empty dense array.
  bool hasAttr(unsigned slot) const;
  /// The op being printed; null for an attribute.
  Operation *getOperation() const { return op; }

  void values(ValueRange values);
  void types(ValueRange values);
  void attr(unsigned slot);
  void qualifiedAttr(unsigned slot);
  /// Prints the entry block's label only if it has arguments and `argumentsShown` is false, or if
  /// the text would otherwise read back without the block. Leaves out an implicit terminator that
  /// has no operands, attributes or ops in its regions.
  void region(unsigned index, bool argumentsShown);
  void successor(unsigned index);
  void regions(unsigned first);
  void successors(unsigned first);

  /// The extra attributes, and the slots that are not `elided` and do not hold their defaults.
  void attrDict(SlotMask elided);
  void attrDictWithKeyword(SlotMask elided);
  /// Whether `attrDict` would print anything.
  bool hasAttrDict(SlotMask elided) const;
  /// ` <{...}>` with the slots that are not `elided` and do not hold their defaults, if any.
  void propDict(SlotMask elided);
  void dict(SlotMask shown);

  void functionalType(ValueRange inputs, ValueRange results);
  /// With parentheses if `always`, or if there is not exactly one type or it is a function type.
  void resultList(ValueRange values, bool always);
  void inlineMap(unsigned slot);
  void mapOperands(unsigned mapSlot, ValueRange operands);
  void mixed(ValueRange dynamic, unsigned staticSlot, unsigned scalableSlot = kNoSlot);
  void bind(ValueRange arguments, ValueRange operands);
  void typedArguments(ValueRange arguments);
  void signature(unsigned typeSlot, unsigned argAttrsSlot, unsigned resAttrsSlot, unsigned region);
  void structOf(ArrayRef<unsigned> slots);

  /// For custom directives.
  void printAttribute(Attribute attr);
  /// An elements attribute, without its type.
  void printElements(Attribute attr);

private:
  Attribute getSlot(unsigned slot) const;
  bool differsFromDefault(unsigned slot) const;
  bool hasSlots(SlotMask elided) const;
  void printDictionary(SlotMask elided, DictionaryAttr extraAttrs);

  Printer &printer;
  Operation *op = nullptr;
  ArrayRef<SlotInfo> slotInfos;
  ArrayRef<Attribute> slots;
};

} // namespace opsmith
