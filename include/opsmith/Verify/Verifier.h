/// Checks IR against its definitions. In IR that verifies:
///
///  - every operand, result, attribute and region meets its constraint, and every rule holds;
///  - every block ends in a terminator, unless its op needs none, and has none elsewhere;
///  - branches stay in their region and never target its entry block;
///  - every definition dominates its uses, and no use crosses an op that is isolated from above;
///  - the symbols of a table have distinct names.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith {

class SymbolTables;

/// Verifies `root` and the ops inside it. Reports the first error of every op that has one.
/// A large module's functions are verified side by side, so a hook must change nothing.
bool verify(Operation *root);
/// The same with tables that are up to date, which spares it indexing the symbols around `root`.
bool verify(Operation *root, SymbolTables &symbols);
/// The same for several ops, none inside another. It indexes the symbols around them only once.
bool verifyAll(ArrayRef<Operation *> roots);
/// Verifies ops that were just inserted, but for where their operands are defined: checking that
/// would renumber their block. It stops at the first op that has an error.
bool verifyWithoutDominance(ArrayRef<Operation *> ops, SymbolTables &symbols);

/// Reports the other errors of a module that the parser has reported some of. In it, an op that did
/// not fit its definition is an unregistered one, and a value that was misused has no definition.
void verifyRemains(Operation *module);

} // namespace opsmith
