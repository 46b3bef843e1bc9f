#include "opsmith/Support/StepLimit.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <unistd.h>

using namespace opsmith;

/// Buffers the escape sequence that erases the line. `llvm::errs()` is tied to it, and so flushes
/// it before writing.
static llvm::raw_fd_ostream &getEraseStream() {
  static llvm::raw_fd_ostream stream(STDERR_FILENO, /*shouldClose=*/false);
  return stream;
}

void ProgressLine::update(uint64_t stepCount) {
  auto now = std::chrono::steady_clock::now();
  // A check is many runs, each of which may be short.
  static thread_local auto nextUpdate = now + std::chrono::seconds(1);
  if (now < nextUpdate)
    return;
  nextUpdate = now + std::chrono::milliseconds(200);
  if (!llvm::errs().is_displayed())
    return;
  isShown = true;
  llvm::errs()
      << llvm::formatv("{0}: {1:N} of at most {2:N} steps\r", label, stepCount, maxSteps).str();
  getEraseStream().SetBufferSize(64);
  getEraseStream() << "\033[K";
  llvm::errs().tie(&getEraseStream());
}

ProgressLine::~ProgressLine() {
  if (!isShown)
    return;
  getEraseStream().flush();
  llvm::errs().tie(nullptr);
}
