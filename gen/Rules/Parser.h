/// The syntax of the rule language, loosest first:
///
///   a ? b : c      a || b      a && b      a == b, != < <= > >=      a + b, -      a * b, / %
///   !a, -a         a[i]
///   4   0.5   'text with {expressions}'   name   f(a, b)   f(x for x in xs if c)
///   [a, b]   [x for x in xs if c]   (i, j) -> (j, i)
///
/// Each function reports an error before it returns nothing.
#pragma once

#include "Rules/Cursor.h"
#include "Rules/Expr.h"

namespace opsmith::gen {

/// One expression, leaving what follows it.
std::optional<Expr> parseExpr(Cursor &cursor);
/// All that is left, as text with `{expressions}` in it.
std::optional<Expr> parseMessage(Cursor &cursor);

using EnumLookup = function_ref<const Enum *(StringRef)>;
std::optional<Ty> parseType(Cursor &cursor, EnumLookup lookupEnum);
/// `name: type`.
std::optional<Variable> parseTypedName(Cursor &cursor, EnumLookup lookupEnum);
/// `name(a: int, b: list<T>) -> bool`, into the name, parameters and result of `function`.
bool parseSignature(Cursor &cursor, EnumLookup lookupEnum, Function &function);

} // namespace opsmith::gen
