/// Expressions of the rule language, and their types.
#pragma once

#include "opsmith/Support/LLVM.h"

#include <string>
#include <vector>

namespace opsmith::gen {

struct Enum;
struct Function;

struct Ty {
  enum Kind : uint8_t {
    Bool,
    Int,
    Float,
    String,
    Attr,
    Type,
    Map,
    Expr,
    Value,
    Op,
    Block,
    Region,
    /// The cases of `enumDef`.
    Case,
    /// The type variable T.
    Generic,
    /// The elements of `[]`.
    Nothing,
  };

  Ty(Kind kind = Bool, unsigned depth = 0, const Enum *enumDef = nullptr)
      : kind(kind), depth(depth), enumDef(enumDef) {}
  bool operator==(const Ty &) const = default;

  bool isList() const { return depth > 0; }
  Ty list() const { return {kind, depth + 1, enumDef}; }
  Ty element() const { return {kind, depth - 1, enumDef}; }
  /// As a signature spells it.
  std::string str() const;

  Kind kind;
  /// How many lists are wrapped around `kind`.
  unsigned depth;
  const Enum *enumDef;
};

/// The words for the kinds up to `Region`.
inline constexpr StringRef kKindNames[] = {"bool", "int",  "float", "string", "attr",  "type",
                                           "map",  "expr", "value", "op",     "block", "region"};

struct Variable {
  enum Role : uint8_t {
    /// A parameter, or bound by `Let` or a loop. `index` counts the variables that it hides.
    Local,
    /// The values of group `index`, or only their types.
    Group,
    GroupTypes,
    /// The plain value in slot `index`, or the attribute itself, which may be null.
    Slot,
    RawSlot,
    Region,
    Successor,
    /// Interface method `index`.
    Method,
    Op,
    Operands,
    Results,
    Regions,
    Successors,
  };

  std::string name;
  Ty type;
  Role role = Local;
  unsigned index = 0;

  bool operator==(const Variable &) const = default;
};

struct Expr {
  enum Kind : uint8_t {
    /// A number, in `text`.
    Literal,
    /// The words of a string, in `text`.
    Words,
    /// A string made of `args`.
    Text,
    /// The name in `text`. Checking makes it a `Var`, `Literal`, `Case` or `Call`.
    Name,
    Var,
    /// The case of an enum whose symbol is `text`.
    Case,
    /// The function or operator `text`.
    Call,
    And,
    Or,
    /// `args[0] ? args[1] : args[2]`.
    Choice,
    List,
    /// `args[0]` for each turn of the `For` and `If` clauses that follow it.
    Comprehension,
    For,
    If,
    /// An implicit conversion of `args[0]`.
    Convert,

    // The terms of decompositions.
    /// Each of `args` in order, giving the last. A `Let` among them binds `variable` to `args[0]`.
    Sequence,
    Let,
    /// A step that fails the decomposition with the message `args[1]`, unless `args[0]` holds.
    Require,
    /// `args[2]` for each turn of the `For` `args[0]`, as the next value of the `Let` `args[1]`.
    Iterate,
    /// Creates the op of `function`. `args` are three lists: the result types, unless they are
    /// inferred; the arguments, which may be `Absent`; and a `Sequence` for each region.
    Create,
    Absent,
    /// The block-argument group `variable.index` of the op whose region is being filled.
    BlockArguments,
  };

  Kind kind = Literal;
  /// The position in the source text.
  size_t offset = 0;
  std::string text;
  std::vector<Expr> args;
  /// The stretch of the source text that spells it; empty for what the generator adds.
  size_t begin = 0;
  size_t end = 0;

  // Filled in by checking.
  Ty type;
  /// What a `Var` reads, or a `For` binds.
  Variable variable;
  const Function *function = nullptr;
  /// What T stands for in a call of a generic function.
  Ty typeArgument;

  /// Calls `visit` on this expression and each one inside it.
  void walk(function_ref<void(const Expr &)> visit) const;
  /// The group whose values this converts to their types; null if it is anything else.
  const Variable *getValuesReadAsTypes() const {
    bool isSo = kind == Convert && type.kind != Ty::Value && args[0].kind == Var &&
                args[0].variable.role == Variable::Group;
    return isSo ? &args[0].variable : nullptr;
  }
  bool isTrue() const { return kind == Literal && text == "true"; }
};

} // namespace opsmith::gen
