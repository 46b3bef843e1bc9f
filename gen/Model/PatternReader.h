/// Checks one `Pattern` record, for one choice of its `either`s.
#pragma once

#include "Model/Reader.h"

namespace opsmith::gen {

class PatternReader {
public:
  PatternReader(Reader &reader, const Record &record)
      : reader(reader), record(record), origin{&record}, checker(reader, {}) {}
  /// `source` is the record's, with no `either` left in it.
  bool read(const llvm::DagInit &source);

  // What decompositions share with patterns.
  /// The expression for a number, a string or a case of `type`; nothing for any other entry.
  static std::optional<std::string> getExpression(const llvm::Init *entry, Ty type);
  static Ty getType(const Definition &op, const Part &part);
  /// Reports an error unless a value of `given` can be the operand or result `expected` of `op`.
  static bool checkFits(const Constraint *given, const Twine &what, const Definition &op,
                        const Group &expected, const Origin &where);
  /// Reports an error unless `op`, written `name`, can take `count` operands and attributes.
  static bool checkArgumentCount(const Definition &op, size_t count, StringRef name,
                                 StringRef rewriteKind, const Origin &where);

  Pattern pattern;

private:
  // ReadPatternSources.cpp
  /// `numEntries` are those of `dag` that stand for operands and attributes.
  const Definition *readOp(const llvm::DagInit &dag, unsigned numEntries);
  bool readMatch(const llvm::DagInit &dag, unsigned parent, unsigned group,
                 const std::string &path);
  bool readSourceEntry(const llvm::Init *entry, StringRef name, unsigned match, const Part &part,
                       const std::string &path);
  bool bind(Pattern::Binding binding, StringRef name, const std::string &path);
  bool readCondition(StringRef text);
  std::string describe(const Expr &expr) const;

  // ReadPatternResults.cpp
  bool readResults();
  bool readCreation(const llvm::DagInit &dag,
                    std::optional<ArrayRef<Group>> replaced = std::nullopt);
  bool readResultTypes(const llvm::DagInit &types, Pattern::Creation &creation);
  bool readArgument(const llvm::DagInit &dag, unsigned position, const Definition &op,
                    const Part &part, Pattern::Argument &argument);
  bool readValue(const llvm::DagInit &dag, unsigned position, std::optional<Ty> wanted,
                 Expr &value);
  bool readReplacement(const llvm::DagInit &dag);
  const Definition &getRoot() const { return *pattern.matches[0].op; }

  Reader &reader;
  const Record &record;
  Origin origin;
  Checker checker;
  /// For each name, the positions of the entries that lead from the root to what it is bound to.
  llvm::StringMap<std::string> paths;
  /// The creations that have names.
  llvm::StringMap<unsigned> created;
  /// The conditions that the source's constants stand for.
  std::vector<std::string> impliedConditions;
};

} // namespace opsmith::gen
