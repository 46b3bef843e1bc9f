/// Running a file as the opt tool would. Whatever the suite counts has been through this.
#pragma once

#include "Definition.h"

#include "opsmith/IR/Operation.h"

namespace opsmith::suite {

/// Parses and verifies a file in a context of its own, and keeps the diagnostics.
class Trial {
public:
  Trial(DialectRegistry dialects, StringRef text, StringRef name = "<derived>",
        bool allowUnregistered = true);

  bool isValid() const { return module && diagnostics.empty(); }
  bool fires(const Definition &definition, size_t check) const;
  /// The diagnostics, each with its source line and caret.
  std::string printDiagnostics() const;

  Context context;
  /// Null if the file does not parse.
  Operation *module = nullptr;
  std::vector<Diagnostic> diagnostics;
};

/// What goes wrong when a valid file is printed in each form and read back; empty if nothing does.
/// With `ignoresEmpty`, an optional attribute that is zero or empty may come or go, as formats such
/// as a function's signature have it.
std::string findRoundTripFault(Trial &trial, bool ignoresEmpty = false);

/// The generic form of a module, less the module itself if that has no attributes.
std::string toFile(Operation *module);
/// A file that holds only an attribute or type, given as text.
std::string fileHolding(StringRef attribute);

/// Visits the types and attributes that `root` and the ops inside it hold, and their children.
void walkAttributes(Operation *root, function_ref<void(Attribute)> visit);

} // namespace opsmith::suite
