/// A temporary folder in which a compiler runs, and of which even an interrupt leaves nothing.
///
/// While one exists, a signal that asks the program to end only kills the compiler. It takes its
/// usual effect once the folder is gone. Handlers belong to the process, so threads take turns.
#pragma once

#include "opsmith/Support/LLVM.h"

#include "llvm/ADT/SmallString.h"

#include <csignal>
#include <mutex>
#include <string>
#include <system_error>

namespace opsmith::cuda {

class Workshop {
public:
  Workshop();
  Workshop(const Workshop &) = delete;
  Workshop &operator=(const Workshop &) = delete;
  ~Workshop();

  StringRef getFolder() const { return folder; }
  /// Why the folder could not be made.
  std::error_code getFailure() const { return failure; }
  /// Runs a program whose output goes to `log`, and whose own temporary files go to the folder.
  /// Returns whether it succeeded. If it did not start or did not exit, `cause` says why.
  bool run(ArrayRef<StringRef> command, const std::string &log, std::string &cause) const;

private:
  static constexpr int kSignals[] = {SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM};

  std::scoped_lock<std::mutex> turn;
  struct sigaction outerActions[std::size(kSignals)]{};
  llvm::SmallString<128> folder;
  std::error_code failure;
};

} // namespace opsmith::cuda
