/// The suite's cases as regression tests for `--split-input-file --verify-diagnostics`.
#pragma once

#include "Definition.h"

namespace opsmith::suite {

/// Writes a definition's valid instances and then its invalid ones to a file in `folder`, whose
/// `RUN` line calls `tool`. Returns false after printing an error.
bool writeLitFile(const Definition &definition, DialectRegistry dialects, StringRef folder,
                  StringRef tool);

} // namespace opsmith::suite
