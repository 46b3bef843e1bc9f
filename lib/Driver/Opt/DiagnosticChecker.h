/// `--verify-diagnostics`: holds what is reported against the comments in the input.
///
///   // expected-error @below {{part of the message}}
///   // expected-note-re @-2 {{defined at {{[0-9]+}}}}
#pragma once

#include "opsmith/IR/Context.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Regex.h"

namespace opsmith {

class DiagnosticChecker {
public:
  /// Takes over the context's diagnostics. `text` lies in one of its sources, at `start`.
  DiagnosticChecker(Context &context, StringRef text, Location start);
  DiagnosticChecker(const DiagnosticChecker &) = delete;
  DiagnosticChecker &operator=(const DiagnosticChecker &) = delete;
  ~DiagnosticChecker() { context.setDiagnosticHandler(std::move(report)); }

  /// Reports the expectations that were not met. True if all were, and nothing else was reported.
  bool finish();

private:
  struct Expectation {
    Severity severity;
    /// Where the comment is, and the line that it is about. Line 0 is the unknown location.
    Location location;
    int64_t line;
    StringRef text;
    std::optional<llvm::Regex> pattern;
    bool isMet = false;
  };

  void readExpectations(StringRef text, Location start);
  void check(const Diagnostic &diagnostic);
  void fail(Location location, const Twine &message);

  Context &context;
  Context::DiagnosticHandler report;
  StringRef file;
  std::vector<Expectation> expectations;
  llvm::DenseMap<int64_t, SmallVector<Expectation *, 1>> expectationsByLine;
  bool hasFailed = false;
};

} // namespace opsmith
