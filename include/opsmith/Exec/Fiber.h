/// A function that can be suspended, on a stack of its own.
#pragma once

#include <functional>
#include <memory>

namespace opsmith {

class Fiber {
public:
  /// Room for the 512 KB of local memory that CUDA allows a thread, and for the emulator's calls.
  static constexpr size_t kStackBytes = size_t(576) << 10;

  /// `body` starts at the first `resume`, and again at the next one after it returns.
  explicit Fiber(std::function<void()> body);
  /// Unwinds the stack of a suspended body.
  ~Fiber();

  void resume();
  /// Called from the body; returns to the caller of `resume`.
  void suspend();
  bool isOnStack(const void *pointer) const;

private:
  struct Impl;
  std::unique_ptr<Impl> impl;
};

} // namespace opsmith
