#include "opsmith/Support/Timeout.h"

#include "opsmith/Support/Memory.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <string>
#include <sys/time.h>

using namespace opsmith;
namespace cl = llvm::cl;

TimeoutFlag::TimeoutFlag(cl::OptionCategory &category)
    : seconds("timeout", cl::desc("Fail after this much wall-clock time (default: no limit)"),
              cl::value_desc("seconds"), cl::cat(category)) {}

bool TimeoutFlag::startTimer() const {
  if (seconds.getNumOccurrences() == 0)
    return true;
  auto secondsText = llvm::format("%g", seconds.getValue());
  if (std::isnan(seconds.getValue()) || seconds <= 0) {
    llvm::WithColor::error() << "--timeout must be a positive number of seconds, but is "
                             << secondsText << "\n";
    return false;
  }
  // The handler must not allocate, and may run during the destruction of static objects.
  static const std::string &message = *new std::string(
      llvm::formatv("timed out: the run exceeds --timeout={0} seconds", secondsText));
  struct sigaction action{};
  action.sa_handler = [](int) { exitWithError(message); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGALRM, &action, nullptr);

  constexpr int64_t kMicrosecondsPerSecond = 1'000'000;
  constexpr double kMaxSeconds = 1e8;
  auto microseconds = static_cast<int64_t>(
      std::ceil(std::min(seconds.getValue(), kMaxSeconds) * kMicrosecondsPerSecond));
  itimerval timer{{},
                  {microseconds / kMicrosecondsPerSecond, microseconds % kMicrosecondsPerSecond}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  return true;
}
