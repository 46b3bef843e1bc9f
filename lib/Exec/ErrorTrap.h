/// Running code whose errors are not to be reported.
#pragma once

#include "opsmith/IR/Context.h"

#include <optional>

namespace opsmith::exec {

/// Runs `action` with diagnostics suppressed, and returns its first error, if it has one.
inline std::optional<Diagnostic> findError(Context &context, function_ref<void()> action) {
  std::optional<Diagnostic> first;
  Context::DiagnosticHandler outer = context.setDiagnosticHandler([&](const Diagnostic &reported) {
    if (!first && reported.severity == Severity::Error)
      first = reported;
  });
  action();
  context.setDiagnosticHandler(std::move(outer));
  return first;
}

} // namespace opsmith::exec
