/// How every tool gets from a file to IR that it can trust.
///
/// Both functions load the builtin dialect, and return null after reporting errors.
#pragma once

#include "opsmith/Asm/Parser.h"

namespace opsmith {

/// Reads, parses and verifies the file at `path`, or standard input for "-".
Operation *loadModule(Context &context, StringRef path, ParseOptions options = {});

/// Parses and verifies a copy of `text`, which diagnostics call `name`.
Operation *loadModuleFromText(Context &context, StringRef text, StringRef name,
                              ParseOptions options = {});

} // namespace opsmith
