/// The `--timeout` flag of the tools.
#pragma once

#include "llvm/Support/CommandLine.h"

namespace opsmith {

class TimeoutFlag {
public:
  explicit TimeoutFlag(llvm::cl::OptionCategory &category);

  /// If the flag was given, makes the process exit with an error and status 1 after that much
  /// wall-clock time. Returns false after reporting a value that is not positive.
  bool startTimer() const;

private:
  llvm::cl::opt<double> seconds;
};

} // namespace opsmith
