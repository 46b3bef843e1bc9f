/// The limit on steps of the interpreter and the emulator, and the progress line of a long run.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace opsmith {

inline constexpr uint64_t kDefaultMaxSteps = 2'000'000'000;

/// A line on standard error that shows a run's step count. It appears only on a terminal and
/// a second after the process's first run has started. It is erased before any other output to
/// `llvm::errs()` and on destruction.
class ProgressLine {
public:
  /// The step count between two calls of `update`.
  static constexpr int64_t kUpdateInterval = 1 << 16;

  /// `label` is such as "interpreter".
  ProgressLine(llvm::StringRef label, uint64_t maxSteps) : label(label), maxSteps(maxSteps) {}
  ProgressLine(const ProgressLine &) = delete;
  ~ProgressLine();

  void update(uint64_t stepCount);

private:
  llvm::StringRef label;
  uint64_t maxSteps;
  bool isShown = false;
};

} // namespace opsmith
