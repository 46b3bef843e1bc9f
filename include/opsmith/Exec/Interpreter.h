/// The reference interpreter: what a function means, against which transforms and kernels are
/// judged.
///
/// What MLIR leaves undefined is an error at the op: an access that is out of bounds, freed or
/// uninitialized, sizes that disagree, a division by zero. Whole arrays may be copied while they
/// are uninitialized; only a load or a computation may not read such an element.
#pragma once

#include "opsmith/Exec/Array.h"
#include "opsmith/Support/StepLimit.h"

namespace opsmith {
class Operation;
class SymbolTables;
} // namespace opsmith

namespace opsmith::exec {

enum class RoundingMode : uint8_t {
  /// Each op rounds its result, as in a run with no `RoundingOptions`.
  AsWritten,
  /// Each sum of a structured op is computed in a wider type, and rounded once.
  ExactSums,
  /// As `ExactSums`, and each approximate result gets a random error.
  Perturbed,
  /// As `Perturbed`, but sums of a 16-bit type get only the error of summing in f32.
  PerturbedWideSums,
};

/// For the runs of a `Reference`.
struct RoundingOptions {
  RoundingMode mode = RoundingMode::AsWritten;
  uint64_t seed = 0;
  /// Treats every float op as approximate, as another framework may round anywhere.
  bool approximatesAllOps = false;
};

struct InterpreterOptions {
  /// If set, the run tracks the `Exactness` of its values.
  std::optional<RoundingOptions> rounding;
  /// A step is an op that runs, an iteration of a structured op, or an element made or copied.
  uint64_t maxSteps = kDefaultMaxSteps;
  /// Bytes in live arrays, the caller's included.
  uint64_t maxMemory = uint64_t(4) << 30;
  /// Calls and regions, one inside another.
  unsigned maxDepth = 2000;
  /// Tables that are up to date, so that many runs in a large module need not each index it.
  SymbolTables *symbols = nullptr;
  /// The flag that the error for `maxSteps` names.
  StringRef maxStepsFlag = "--max-steps";
  /// The same for `maxMemory`; empty if the tool has none.
  StringRef maxMemoryFlag;
  /// If not null, receives the number of steps of a run that succeeds.
  uint64_t *stepCount = nullptr;
  /// Where `vector.print` writes; null to discard its text.
  raw_ostream *printStream = nullptr;
};

/// Its address is the `Cause` of the errors that blame the interpreter and not the program: an op
/// or type that it does not support.
inline constexpr char kUnsupported = 0;
/// The same for the errors of `maxSteps` and `maxMemory`.
inline constexpr char kLimitExceeded = 0;

/// Whether values of `type` can be run.
bool isRunnable(Type type);

/// Runs a `func.func` that verifies, and returns its results, or nothing after reporting an error.
///
/// There is an argument for each of the function's, as `placeArgument` lays it out. Memrefs are
/// changed in place, and tensors are left as they were.
std::optional<std::vector<Array>> interpret(Operation *function, ArrayRef<Array> arguments,
                                            const InterpreterOptions &options = {});

} // namespace opsmith::exec
