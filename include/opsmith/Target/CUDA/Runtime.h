/// Compiles a .cu file and calls one of its launchers, on a GPU or on the emulator.
///
/// The emulator runs the very same text. The host compiler builds it against stand-ins for the
/// prelude's wrappers, which call back into this library, where a block's threads run as fibers.
#pragma once

#include "opsmith/Support/LLVM.h"
#include "opsmith/Support/StepLimit.h"

#include <optional>
#include <string>
#include <vector>

namespace opsmith::cuda {

/// Something wrong with a run. Lines are those of the .cu file, and 0 if there is none.
struct Finding {
  std::string message;
  unsigned line = 0;
  /// The other access of a race, or the other barrier.
  unsigned otherLine = 0;
};

/// What the emulator counts, from the addresses that were really touched.
struct Counters {
  /// Accesses that no barrier or launch orders after a conflicting one by another thread.
  uint64_t races = 0;
  /// Passes through shared memory beyond the one that each phase of a request needs.
  uint64_t sharedBankConflicts = 0;
  /// Over all warp requests: distinct bytes used, and bytes of the 32-byte sectors touched.
  uint64_t globalBytesUsed = 0;
  uint64_t globalBytesMoved = 0;
  uint64_t kernelLaunches = 0;

  double getGlobalSectorEfficiency() const {
    return globalBytesMoved ? double(globalBytesUsed) / double(globalBytesMoved) : 1;
  }
};

struct Outcome {
  /// Empty if the run succeeded.
  std::vector<Finding> findings;
  Counters counters;
};

/// A launcher's parameter other than the stream: a scalar's bytes, or a buffer's. A buffer is
/// copied to the device, and back unless its pointer is to `const`.
struct HostArgument {
  MutableArrayRef<char> bytes;
  /// What findings call the buffer; empty for a scalar.
  std::string name;
};

/// What the driver says of the GPU that `Machine::Gpu` runs on.
struct GpuLimits {
  /// Such as "sm_86".
  std::string architecture;
  int majorVersion;
  int64_t sharedBytes;
};
/// Nothing if there is no driver or no GPU.
std::optional<GpuLimits> queryGpu();

enum class Machine : uint8_t { Emulator, Gpu };

/// Compiles with `c++` or `nvcc` from the path, or with what `CXX` or `CUDACXX` names. On the
/// emulator each thread is a step, and so is each iteration of a `for` loop that is not fully
/// unrolled.
Outcome runLauncher(Machine machine, StringRef source, StringRef launcher,
                    ArrayRef<HostArgument> arguments, uint64_t maxSteps = kDefaultMaxSteps);

} // namespace opsmith::cuda
