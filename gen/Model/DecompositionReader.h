/// Checks a term of the decomposition language, and turns it into an expression.
#pragma once

#include "Model/Reader.h"

namespace opsmith::gen {

/// Each function reports an error before it returns nothing.
class DecompositionReader {
public:
  /// `record` holds the term. `root` is the op that it decomposes; null for a function's body.
  DecompositionReader(Reader &reader, const Record &record, const Definition *root)
      : reader(reader), origin{.owner = &record, .after = "let decomposition"}, root(root) {}

  /// The list of values that replace the root's results.
  std::optional<Expr> readDecomposition(const llvm::DagInit &term);
  std::optional<Expr> readFunctionBody(const llvm::DagInit &term, const Function &function);

private:
  /// An entry of a DAG: `value:$name`, either part of which may be left out.
  struct Entry {
    const llvm::Init *value;
    StringRef name;
  };
  /// What the context of a term requires of it.
  struct Expected {
    /// Nothing if any type will do.
    std::optional<Ty> type;
    /// The operand group of `user` that the term fills.
    const Definition *user = nullptr;
    const Group *operand = nullptr;
    /// The result groups of the root that the term replaces.
    std::optional<ArrayRef<Group>> replaced;
    bool mayBeTerminator = false;
  };

  static SmallVector<Entry> getEntries(const llvm::DagInit &dag);
  /// The name that a step gives its value; empty if it has none.
  static StringRef getBoundName(Entry entry);
  Origin locate(Entry entry) const;

  std::optional<Expr> readTerm(Entry entry, Checker &checker, const Expected &expected);
  std::optional<Expr> readLeaf(Entry entry, Checker &checker, const Expected &expected);
  std::optional<Expr> readStep(Entry entry, Checker &checker, bool mayBeTerminator);
  std::optional<Expr> readSequence(const llvm::DagInit &dag, Checker checker,
                                   const Expected &expected);
  std::optional<Expr> readChoice(ArrayRef<Entry> entries, Checker &checker, Expected expected);
  std::optional<Expr> readIteration(const llvm::DagInit &dag, Checker checker);
  std::optional<Expr> readReplacement(const llvm::DagInit &dag, Checker &checker,
                                      const Expected &expected);
  std::optional<Expr> readCreation(const llvm::DagInit &dag, Checker &checker,
                                   const Expected &expected);
  std::optional<Expr> readResultTypes(const llvm::DagInit &dag, const Definition &op,
                                      const llvm::DagInit *types, Checker &checker,
                                      const Expected &expected);
  std::optional<Expr> readArgument(Entry entry, const Definition &op, const Part &part,
                                   Checker &checker);
  std::optional<Expr> readRegion(const llvm::DagInit &dag, const Definition &op, unsigned region,
                                 Checker checker);
  /// Reports an error unless a value that meets `given` can be what is expected.
  bool checkConstraint(const Constraint &given, const Twine &what, const Expected &expected,
                       const Origin &where) const;

  Reader &reader;
  Origin origin;
  const Definition *root;
  unsigned depth = 0;
};

} // namespace opsmith::gen
