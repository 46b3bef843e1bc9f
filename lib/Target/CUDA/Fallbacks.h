/// Remarks on large ops that get a serial or scalar kernel. Small ops get none.
#pragma once

#include "opsmith/Target/CUDA/Compile.h"
#include "opsmith/Transforms/Contraction.h"

namespace opsmith::cuda {

enum class KernelKind : uint8_t { Reduction, ThreadPerResult, SingleBlock, UserScheduled };

/// For a structured op that gets neither a contraction kernel nor an elementwise one.
void remarkOnFallback(Operation *op, KernelKind kind);
/// For a contraction with a 16-bit float input, if its kernel does not use tensor cores.
void remarkOnScalarContraction(const ContractionGroup &group, const Architecture &architecture);
/// For sequential loops that become a kernel of one thread.
void remarkOnSerialLoop(Operation *op);

} // namespace opsmith::cuda
