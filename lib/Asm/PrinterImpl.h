/// The printer's state. Each section of `Printer` is implemented in the file that it names.
///
/// The IR is visited once. An alias is defined when it is first used, and the definitions are put
/// in front of the text at the end.
#pragma once

#include "ValueNames.h"

#include "opsmith/Asm/Format.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Context.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/PagedVector.h"

#include <array>

namespace opsmith {

struct DictionaryEntry {
  StringRef name;
  Attribute value;
};

class Printer {
public:
  Printer(Context &context, SmallVectorImpl<char> &buffer, PrintOptions options = {})
      : context(context), out(buffer), options(options) {}

  // PrintOps.cpp
  /// The whole text of an op, with aliases and resources.
  void printFile(Operation *root);
  void printValue(Value value) { names->printUse(out, value); }
  void printValues(ValueRange values);
  void printTypesOf(ValueRange values);
  /// `%a: t`, with `separator` for the colon.
  void printArgument(Value argument, StringRef separator, DictionaryAttr attrs = {});
  void printBlockName(Block *block) { out << "^bb" << block->scratch; }
  void printNewline();
  /// `omitted` is an op to leave out, or null.
  void printRegion(Region &region, bool showEntryLabel, Operation *omitted = nullptr);

  // PrintTypes.cpp
  void printTypes(ArrayRef<Type> types);
  /// With parentheses unless there is one type, which is not a function type.
  void printResultTypes(ArrayRef<Type> types);

  // PrintAttributes.cpp
  void printAttribute(Attribute attr);
  /// Leaves out the type of an `i64` or `f64` number, where the text implies it.
  void printTersely(Attribute attr);
  /// An integer or float with no type.
  void printNumber(Attribute number);
  /// `{a = 1, b}`, sorted by name.
  void printEntries(MutableArrayRef<DictionaryEntry> entries);
  /// What follows the name of a declared attribute or type.
  void printDeclaredBody(Attribute attr);

  // PrintElements.cpp
  void printArrayValues(DenseArrayAttr array);
  /// A `dense`, `sparse` or `dense_resource` attribute, without its type.
  void printElements(Attribute attr);

  Context &context;
  Output out;
  /// Attributes are left out once the text is this long.
  size_t enough = SIZE_MAX;

private:
  /// The definitions of the aliases that share a prefix.
  struct Aliases {
    StringRef prefix;
    unsigned count = 0;
    SmallVector<char, 0> definitions;
  };
  /// A piece of `spellings`. With no length, an offset of 1 says that the text was not kept once.
  struct Spelling {
    uint32_t offset = 0;
    uint32_t length = 0;
  };

  // PrintOps.cpp
  void printOp(Operation *op);
  void printGenericOp(Operation *op);
  void printProperties(Operation *op);
  void printBlockLabel(Block *block, ArrayRef<uint32_t> predecessors);
  void printTrailingLocation(Location location);

  // PrintResources.cpp
  void printResources(Operation *root);

  // PrintTypes.cpp
  void spellType(Type type);
  void spellShapedType(ShapedType type);

  // PrintAttributes.cpp
  void spell(Attribute attr);
  void spellDeclared(Attribute attr);
  void spellLocation(Attribute location);
  void printNestedLocation(Attribute location);
  void printOptionalType(Type type);
  /// Moves the text from `start` on into a new alias, and writes the alias in its place.
  void replaceWithAlias(Aliases &family, size_t start);
  Aliases *getAliasFamily(Attribute attr);

  // PrintElements.cpp
  void spellElements(Attribute attr);
  /// `isTerse` allows one value for many equal ones, and a hex string for a long list.
  void printDenseValues(DenseElementsAttr dense, bool isTerse = true);
  void printHexValues(DenseElementsAttr dense);
  void printElement(DenseElementsAttr dense, size_t position);
  void printBits(Type type, const APInt &bits);

  PrintOptions options;
  std::optional<ValueNames> names;
  unsigned indent = 0;
  bool isSpelling = false;
  StringRef defaultDialect = "builtin";

  /// The text of each attribute that has been printed, by id. Empty outside `printFile`, and then
  /// there are no aliases either. In pages, as one op of a large module needs little of it.
  llvm::PagedVector<Spelling, 512> spellingOf;
  SmallVector<char, 0> spellings;
  /// In an order in which each uses only those before.
  std::array<Aliases, 3> aliases{{{"#map"}, {"#set"}, {"#loc"}}};
  llvm::DenseMap<Attribute, unsigned> distinctNumbers;
  SmallVector<StringRef, 0> resourceKeys;
};

// PrintAffine.cpp
void printAffineExpr(Output &out, AffineExpr expr);
/// `(d0, d1) -> (d1, d0)`.
void printAffineMap(Output &out, AffineMap map);
/// `(d0) : (d0 >= 0)`.
void printIntegerSet(Output &out, IntegerSet set);

/// A size, stride or offset.
inline void printSize(Output &out, int64_t size) {
  if (isDynamic(size))
    out << '?';
  else
    out << size;
}

} // namespace opsmith
