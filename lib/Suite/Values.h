/// The supply of types and attributes that mutants are made from.
///
/// It starts with one of every builtin kind, and learns from the definition under test: the
/// contents of its examples, and the numbers, words and types in its rules and their messages.
#pragma once

#include "Definition.h"
#include "Random.h"

#include "opsmith/IR/AffineMap.h"
#include "opsmith/IR/Attributes.h"
#include "opsmith/Verify/Eval.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace opsmith::suite {

using Ints = SmallVector<int64_t, 6>;

/// The sizes of a ranked type, or the elements of an array of integers.
std::optional<Ints> getIntList(Attribute attr);
/// `attr`, which has such a list, with another.
Attribute withIntList(Attribute attr, ArrayRef<int64_t> list);
/// Applies `change` to each type and attribute in `attr`, innermost first.
Attribute rewrite(Attribute attr, function_ref<Attribute(Attribute)> change);

class Values {
public:
  /// `samples` are the texts of declared attributes and types. Errors that it causes in the
  /// context mean nothing.
  Values(Context &context, Random &random, ArrayRef<std::string> samples);

  void learn(Attribute attr);
  void learn(const Definition &definition);
  /// Returns the types, numbers, lists and words that a rule or message mentions.
  SmallVector<Attribute> learnFromText(StringRef text);

  /// A bit for each word and number of the definition's own that `attr` holds.
  uint64_t findLiterals(Attribute attr) const;

  /// Whether `attr` can stand in a file: it is valid, and its text reads back as it.
  bool isWritable(Attribute attr);
  bool meets(const Constraint *constraint, Attribute attr);
  /// Something writable that meets the constraint, most often like `near`; null if none is found.
  Attribute findMeeting(const Constraint *constraint, bool isType, Attribute near = {});
  Attribute findMeeting(const SlotInfo &slot, Attribute near = {});
  /// The same, for something whose first failure is `link`.
  Attribute findFailing(const Constraint &constraint, const Constraint &link, bool isType);

  /// These make something at random, which need not be writable.
  Attribute vary(Attribute attr);
  Attribute invent(bool isType);
  Ints varyInts(ArrayRef<int64_t> list);
  int64_t varyNumber(int64_t number);
  /// A declared attribute or type with one parameter changed, and with all chosen afresh.
  Attribute varyParameter(Attribute declared);
  Attribute inventDeclared(const AttrInfo &info);
  /// `hint`, or a part or measure of it, in the form of `model`; null if it has none.
  Attribute adapt(Attribute hint, Attribute model);
  /// A constant of the type; null if there is none.
  Attribute makeConstant(Type type);
  size_t pickLength();
  StringRef pickWord();
  /// The ops that rules and messages have named.
  ArrayRef<const OpInfo *> getNamedOps() const { return namedOps.getArrayRef(); }

private:
  /// What is learned stands apart from the stock, so that it is chosen as often.
  struct Pool {
    llvm::SetVector<Attribute> stock;
    llvm::SetVector<Attribute> learned;
  };

  Attribute parse(StringRef text);
  void learnNumber(int64_t number);
  Attribute pick(const Pool &pool);
  int64_t pickNumber();
  Type pickScalar() { return pick(scalars).as<Type>(); }
  /// One of a few things that are known to meet the constraint; null if none is found.
  Attribute pickWitness(const Constraint &constraint, bool isType);
  /// The first that `accepts` takes, of all in the pools and then of many variants of `stones`.
  Attribute search(bool isType, SmallVector<Attribute> stones, const Constraint *base,
                   function_ref<bool(Attribute)> accepts);

  Ints inventInts();
  Type makeShaped(ArrayRef<int64_t> shape, Type element);
  Type varyType(Type type);
  Type varyShaped(ShapedType type);
  Type varyLayout(MemRefType type);
  SmallVector<Attribute> varyElements(ArrayRef<Attribute> elements, bool areTypes);
  AffineMap varyMap(AffineMap map);
  Attribute varyDictionary(DictionaryAttr dictionary);
  Attribute varyString(StringRef text);

  Context &context;
  Random &random;
  Eval eval;
  Pool types;
  Pool scalars;
  Pool attributes;
  llvm::SetVector<int64_t, SmallVector<int64_t>, std::set<int64_t>> numbers;
  llvm::SetVector<StringRef> words;
  /// How many of the numbers and words, at their front, the definition itself has.
  size_t numOwnNumbers = 0;
  size_t numOwnWords = 0;
  llvm::SetVector<const OpInfo *> namedOps;
  llvm::DenseMap<Attribute, bool> writable;
  llvm::DenseMap<const Constraint *, SmallVector<Attribute, 0>> witnesses;
};

} // namespace opsmith::suite
