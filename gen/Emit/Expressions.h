/// Writes checked expressions as C++.
///
/// An expression reads an op's parts through local variables. Where those come from depends on the
/// *site*: a finished op, a parser, a builder. So a function's statements are written first, and
/// then the declarations of the variables that they turned out to read.
#pragma once

#include "Emit/Cpp.h"

#include "llvm/ADT/SetVector.h"

#include <set>

namespace opsmith::gen {

/// The functions and constraints that the written code needs.
struct Needs {
  llvm::SetVector<const Function *> functions;
  /// Each comes after its base.
  llvm::SetVector<const Constraint *> constraints;
  std::set<std::string> headers;

  /// The name of the constraint's table.
  std::string use(const Constraint &constraint);
};

enum class Site : uint8_t {
  /// `op` is the operation; in an interface's rules, `methods` is its table.
  Op,
  /// `attr` is the declared attribute or type.
  Attr,
  /// `p` is the `FormatParser`.
  Parser,
  /// The parameters of `create`, and the array `slots`.
  Builder,
};

class ExprWriter {
public:
  /// `definition` is null where there are no parts to read.
  explicit ExprWriter(Needs &needs, const Definition *definition = nullptr, Site site = Site::Op)
      : needs(needs), definition(definition), site(site) {}

  std::string write(const Expr &expr);
  std::string read(const Variable &variable);
  /// The declarations of the parts read since the last call.
  std::string takeDeclarations();

  /// The operands, results or block arguments of a group, as a `ValueRange`.
  std::string getGroup(unsigned group) const;

private:
  std::string writeCall(const Expr &call);
  std::string writeCallWith(const Expr &call, ArrayRef<std::string> args);
  std::string writeLoops(const Expr &comprehension, std::string statement);
  std::string writeConversion(const Expr &expr);
  std::string writeText(const Expr &expr);
  // Decompositions.cpp
  std::string writeTerm(const Expr &expr);
  std::string writeSteps(ArrayRef<Expr> steps);
  std::string writeIteration(const Expr &expr);
  std::string writeCreation(const Expr &expr);

  std::string getRawSlot(unsigned slot, bool withDefault) const;
  std::string getInitializer(const Variable &variable) const;

  Needs &needs;
  const Definition *definition;
  Site site;
  std::vector<Variable> partsRead;
};

std::string cppVariable(const Variable &variable);
/// `const T name = value;`, with no warning if it goes unused.
std::string declare(const Variable &variable, StringRef value);

/// Declares and defines all that is needed, and all that that needs in turn.
std::string writeNeeds(Needs &needs);

} // namespace opsmith::gen
