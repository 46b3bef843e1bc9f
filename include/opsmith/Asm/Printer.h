/// Writes MLIR's textual form, custom and generic.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith {

struct PrintOptions {
  /// The generic form is safe for IR that does not verify; the custom form is not.
  bool generic = false;
  bool debugInfo = false;
};

/// The op's text, after the aliases that it uses and before its resources. It ends in a line break.
/// Printing overwrites the `scratch` fields of values and blocks.
std::string toString(Operation *op, PrintOptions options = {});
/// Appends the same text to `out`, which saves copying a large module.
void print(Operation *op, SmallVectorImpl<char> &out, PrintOptions options = {});
/// An attribute's or type's text, with no aliases.
std::string toString(Attribute attr);
/// The same for a message: a text of more than a few thousand bytes is cut short, with "...".
std::string toShortString(Attribute attr);

/// Adds an attribute to a message; a type goes in single quotes.
const PendingDiagnostic &operator<<(const PendingDiagnostic &diagnostic, Attribute attr);

} // namespace opsmith
