/// Turns TableGen records into the checked model.
///
/// Definitions may mention each other in any order, so each is read in two steps. Its *declaration*
/// (names, parts and their kinds) is read when it is first mentioned. Its rules, format and the
/// rest are checked afterwards, and only for the dialect at hand.
#pragma once

#include "Model/Model.h"
#include "Rules/Analysis.h"
#include "Rules/Checker.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/TableGen/Record.h"

#include <map>

namespace opsmith::gen {

using llvm::Record;

/// Reads the dialect named `dialectName` or, if that is empty, the one of the main file. With
/// `checkAll`, checks every dialect of that file, and there need not be exactly one. Reports
/// errors and returns false if there are any.
bool readModel(const llvm::RecordKeeper &records, StringRef dialectName, bool checkAll,
               Model &model);

/// A string field, with any CRLF made LF; empty if it is not set.
std::string getText(const Record &record, StringRef field);
/// An expression or format, exactly as it is written.
SourceText getSource(const Record &record, StringRef field, const Origin &origin);
/// The record that an entry of a DAG names; null for anything else.
const Record *getRecord(const llvm::Init *value);
/// What a message calls a record: its name or, if it has none, that of its class.
StringRef getDisplayName(const Record &record);

/// A trait, and the entry of the op's own list that brought it.
struct TraitUse {
  const Record *trait;
  Origin origin;
};

class Reader : public Declarations {
public:
  Reader(const llvm::RecordKeeper &records, Model &model) : records(records), model(model) {}
  void read(StringRef dialectName, bool checkAll);

  std::vector<const Function *> lookupFunctions(StringRef name) override;
  const Enum *lookupEnum(StringRef name) override;
  const Expr *lookupType(StringRef name) override;
  std::vector<std::string> getCandidates(StringRef name) override;

  // ReadParts.cpp
  Definition &getDefinition(const Record &record);

  // ReadRules.cpp
  enum class View : uint8_t {
    /// All of a finished op but its block arguments.
    Op,
    /// The same for a trait, to which `op`, `operands` and the like mean what they always do.
    Trait,
    /// Attributes and the types of values, as parsers and builders have them.
    Types,
    /// Attributes and block arguments.
    Body,
  };
  Checker makeChecker(const Definition &definition, View view);

private:
  friend class DecompositionReader;
  friend class PatternReader;

  // ReadDialect.cpp
  std::vector<const Record *> getDefs(StringRef className) const;
  void readDialects();
  void addUsedSiblings();
  void readContents(const Dialect &dialect);
  const Dialect *findOwner(const Record &record) const;
  void readAttributeRules(const Record &dialect);
  /// The definition that a rule calls `name`: a record, or a C++ class.
  const Record *findNamed(StringRef name);

  // ReadEnums.cpp
  const Enum &getEnum(const Record &record);

  // ReadInterfaces.cpp
  const Interface &getInterface(const Record &record);
  void checkInterface(const Record &record);

  // ReadFunctions.cpp
  void readFunctions();
  static void checkNotRecursive(const Function &function, const Record &record);
  const std::vector<Function> &getMembers(StringRef owner);

  // ReadConstraints.cpp
  const Constraint &getConstraint(const Record &record, const Origin &use);
  const Constraint &confine(const Record &record, const Origin &use);
  Codec getCodec(const Record &attr);
  Slot readSlot(const Record &attr, StringRef name, const Origin &origin);
  /// Reads and checks the `defaultValue` of `holder`.
  void readDefault(const Record &holder, Slot &slot, const Origin &origin);

  // ReadParameters.cpp
  const Record *findConstraintFor(StringRef cppType, const Origin &origin);
  std::optional<Slot> readParameter(const llvm::Init *value, StringRef name, const Origin &origin);

  // ReadParts.cpp
  void readPart(const Record &record, Definition &definition, const llvm::Init *value,
                StringRef name, Group::Kind kind);
  void readParts(const Record &record, Definition &definition);
  void readBlockArguments(const Record &record, Definition &op);

  // ReadDefinitions.cpp
  void checkDefinition(const Record &record);
  void checkOp(const Record &record, Definition &op);
  void readTraits(ArrayRef<TraitUse> traits, Definition &op);
  void readMethods(const Record &record, ArrayRef<TraitUse> traits, Definition &op);
  void readFormat(const Record &record, Definition &definition);

  // ReadPatterns.cpp
  /// The dialect with which a pattern or a `Decomposition` is generated. `named` are the dialects
  /// that it names outside `dags`.
  const Dialect *findRewriteOwner(const Record &rewrite, ArrayRef<const llvm::Init *> dags,
                                  SmallVector<const Record *> named = {}) const;
  void readPatterns(const Dialect &dialect);

  // ReadDecompositions.cpp
  void readDecompositions(ArrayRef<const Dialect *> chosen);
  void readDecomposition(const Record &record, const Record &opRecord);

  // ReadRules.cpp
  /// `op` is the definition that must always meet the rules; null if they are conditional.
  void readRules(ArrayRef<const Record *> rules, const Origin &origin, Checker checker,
                 const Definition *op, std::vector<Check> &checks);
  bool readRule(const Record &record, const Origin &origin, Checker &checker, const Definition *op,
                Check &check);
  bool readInfer(const Record &record, const Origin &origin, Checker checker, const Definition &op,
                 Check &check);
  bool readSameType(const Record &record, const Origin &origin, const Definition &op, Check &check);

  const llvm::RecordKeeper &records;
  Model &model;
  /// The dialect whose C++ class names rules may use without the record's prefix.
  const Dialect *current = nullptr;

  llvm::DenseMap<const Record *, const Dialect *> dialects;
  llvm::DenseMap<const Record *, const Enum *> enums;
  llvm::DenseMap<const Record *, Interface *> interfaces;
  llvm::DenseMap<const Record *, Definition *> definitions;
  llvm::DenseMap<const Record *, const Constraint *> constraints;
  llvm::DenseSet<const Record *> checked;
  /// The dialects of included files, which are generated from those.
  llvm::DenseSet<const Record *> includedDialects;
  SmallVector<const Record *> constraintsBeingRead;
  /// The nesting of the list of rules that is being read, and the rules of the outermost so far.
  unsigned ruleDepth = 0;
  size_t numRules = 0;
  /// The records of each C++ class name.
  llvm::StringMap<SmallVector<const Record *, 1>> classes;
  llvm::StringMap<std::vector<Function *>> functions;
  std::map<const Record *, std::vector<Function>> members;
  /// Their bodies create ops, so they are read after the ops are.
  std::vector<std::pair<Function *, const Record *>> decompositionFunctions;
};

/// The name of the C++ class that an op, attribute, type, enum or interface becomes.
std::string getClassName(const Record &record);
void checkPartNames(const Record &record, const Definition &definition);
/// Finds an operand or result, or reports that there is none.
std::optional<unsigned> findValueGroup(const Definition &op, StringRef name, const Origin &origin);

} // namespace opsmith::gen
