/// Resolves the names in an expression and gives each part of it a type, so that the C++ written
/// for it compiles.
///
/// A value converts to its type; a type, map or affine expression to an attribute; an int to a
/// float; lists of those likewise; and `[]` to any list. A call takes the overload that needs the
/// least conversion.
#pragma once

#include "Rules/Cursor.h"
#include "Rules/Expr.h"

namespace opsmith::gen {

/// What the checker needs to know about the other definitions.
class Declarations {
public:
  virtual ~Declarations() = default;
  /// The functions of that name, `Owner.member` included.
  virtual std::vector<const Function *> lookupFunctions(StringRef name) = 0;
  virtual const Enum *lookupEnum(StringRef name) = 0;
  /// The one type that meets the constraint `name`, such as F32; null if there is no such.
  virtual const Expr *lookupType(StringRef name) = 0;
  /// The names that `name`, which is unknown, may have been meant to be.
  virtual std::vector<std::string> getCandidates(StringRef name) = 0;
};

class Scope {
public:
  void add(Variable variable) { variables.push_back(std::move(variable)); }
  /// Adds a local variable, which hides any other of its name.
  Variable bind(StringRef name, Ty type);
  /// Counts `name` as hidden once more, without making it visible.
  void reserve(StringRef name) { reserved.push_back(name.str()); }
  const Variable *lookup(StringRef name) const;
  ArrayRef<Variable> getVariables() const { return variables; }

private:
  std::vector<Variable> variables;
  std::vector<std::string> reserved;
};

/// Each function reports an error before it returns nothing.
class Checker {
public:
  Checker(Declarations &declarations, Scope scope)
      : declarations(declarations), scope(std::move(scope)) {}
  Scope &getScope() { return scope; }

  /// A whole string, converted to `wanted` if that is given.
  std::optional<Expr> checkExpr(const SourceText &source, std::optional<Ty> wanted = std::nullopt);
  /// The next expression of a longer string.
  std::optional<Expr> checkExpr(Cursor &cursor, std::optional<Ty> wanted);
  std::optional<Expr> checkMessage(const SourceText &source);

private:
  bool check(Expr &expr);
  bool check(Expr &expr, Ty wanted);
  bool checkName(Expr &expr);
  bool checkCall(Expr &expr);
  bool checkComprehension(Expr &expr);
  bool unify(MutableArrayRef<Expr> exprs, Ty &common);
  bool reportUnknown(const Expr &expr, StringRef kind, std::vector<std::string> candidates);
  /// The text of `expr`, for a message.
  std::string spell(const Expr &expr) const;
  bool error(const Expr &expr, const Twine &message) const;

  Declarations &declarations;
  Scope scope;
  const SourceText *source = nullptr;
};

/// Converts a checked expression, if its type converts to `wanted`.
bool convert(Expr &expr, Ty wanted);

} // namespace opsmith::gen
