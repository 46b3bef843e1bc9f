/// A checked `Pat`.
#pragma once

#include "Format/Format.h"

#include <set>

namespace opsmith::gen {

struct Constraint;
struct Definition;

struct Pattern {
  /// An op of the source DAG. The first is the root; each other defines operand `group` of the
  /// earlier match `parent`.
  struct Match {
    const Definition *op;
    unsigned parent = 0;
    unsigned group = 0;
  };
  /// An operand, attribute or result of a match that is named or constrained.
  struct Binding {
    unsigned match;
    Part part;
    /// Has no name if the part is only constrained.
    Variable variable;
    const Constraint *constraint = nullptr;
    /// The name is bound already, so the part must equal that.
    bool isRepeat = false;
  };
  /// The result of an earlier creation, or else `value`.
  struct Argument {
    std::optional<unsigned> creation;
    Expr value;
    bool isAbsent = false;
  };
  struct Creation {
    const Definition *op;
    std::vector<Argument> arguments;
    /// The op's result types are those of the root's groups from this one on, or else
    /// `resultTypes`, or else inferred.
    std::optional<unsigned> firstReplaced;
    std::vector<Expr> resultTypes;
  };

  /// The source DAG, as TableGen prints it.
  std::string text;
  std::vector<Match> matches;
  std::vector<Binding> bindings;
  std::vector<Expr> conditions;
  std::vector<Creation> creations;
  /// If the last creation does not replace the root, `replacement` has an entry for each result.
  bool lastReplacesRoot = false;
  std::vector<Argument> replacement;
  /// Whether it can match and still not apply, because a value that it passes on has the wrong
  /// type.
  bool canDecline = false;
  /// All that the pattern asks of the IR, in terms that do not depend on its choice of names. If
  /// an earlier pattern asks only for some of these, this one is never reached.
  std::set<std::string> demands;

  /// The binding that `expr` is the name of; null if it is anything else.
  const Binding *findBinding(const Expr &expr) const {
    auto found = llvm::find_if(bindings, [&](const Binding &binding) {
      return expr.kind == Expr::Var && binding.variable == expr.variable;
    });
    return found == bindings.end() ? nullptr : &*found;
  }
};

} // namespace opsmith::gen
