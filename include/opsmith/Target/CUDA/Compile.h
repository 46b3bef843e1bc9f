/// From a verified module to one .cu file.
///
/// The module's own schedule runs first. What it leaves out is then filled in by rewrites: an
/// automatic schedule for the ops that are in no kernel, bufferization, distribution among threads,
/// and lowering to loops and flat indices. The emitter prints the result.
#pragma once

#include "opsmith/IR/Operation.h"
#include "opsmith/Target/CUDA/Launcher.h"

namespace opsmith::cuda {

struct Architecture {
  StringRef name;
  /// The most shared memory that one block may use.
  int64_t sharedBytes;
  /// Whether it has `mma.sync.m16n8k16` and `cp.async`.
  bool hasMatrixOps = true;
};
ArrayRef<Architecture> getArchitectures();
/// Null if the name is not one of those.
const Architecture *findArchitecture(StringRef name);

struct CompileOptions {
  const Architecture *architecture = findArchitecture("sm_90");
  /// The one function to compile. If it is empty, every public function gets a launcher.
  std::string entry;
  /// If not null, gets a schedule that can stand in for the module's: its steps, and then the
  /// automatic ones.
  std::string *schedule = nullptr;
  /// Constants of up to this many bytes in all are part of the source. More go to
  /// `Program::weights`.
  int64_t maxEmbeddedBytes = 512 << 10;
};

/// Applies the module's schedule, if it has one, and compiles it. This consumes the module, whose
/// context has the shipped dialects. Returns nothing after reporting an error.
std::optional<Program> compile(Operation *module, const CompileOptions &options = {});

} // namespace opsmith::cuda
