/// The parts of the automatic schedule, each of which writes the steps for one kind of op.
#pragma once

#include "opsmith/Target/CUDA/Compile.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/raw_ostream.h"

namespace opsmith::cuda {

inline constexpr StringLiteral kOneResult = " : (!transform.any_op) -> !transform.any_op\n";
inline constexpr StringLiteral kTwoResults =
    " : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n";

/// Such as `[1, 2]`.
std::string toList(ArrayRef<int64_t> numbers);
std::string toLists(ArrayRef<SmallVector<int64_t, 4>> lists);
/// A comment that says which op the next steps are for.
void writeHeading(raw_ostream &os, Operation *op);
/// Makes a kernel of the block-mapped loop `%grid<suffix>`.
void writeMapping(raw_ostream &os, const Twine &suffix, int64_t threads);
/// Writes steps for `target` with vectors of 16 bytes and, if `write` says that it used any,
/// for the rest with none. `write` names its results `%grid<suffix>` and `%rest<suffix>`.
void writeVariants(
    raw_ostream &os, const Twine &target, size_t number,
    function_ref<bool(const Twine &target, const Twine &suffix, int64_t vectorBytes)> write);

/// These write steps for `op`, whose handle is `%op<number>`, unless it is not of their kind.
bool writeElementwiseSteps(raw_ostream &os, Operation *op, size_t number);
bool writeReductionSteps(raw_ostream &os, Operation *op, size_t number);
bool suitsReductionSteps(Operation *op);
/// Writes steps for the contractions among `ops`. `unscheduled` has the number of each op that has
/// no steps yet; those that the contractions' kernels take in are removed.
void writeContractionSteps(raw_ostream &os, ArrayRef<Operation *> ops,
                           llvm::DenseMap<Operation *, size_t> &unscheduled,
                           const Architecture &architecture);

} // namespace opsmith::cuda
