#include "Fallbacks.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/ReduceCoalesced.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith::cuda {

/// A thread needs several launch latencies for this many sequential iterations.
constexpr double kMinSerialIterations = 1024;
/// The smallest op whose time depends on throughput rather than on the launch.
constexpr double kMinLargeIterations = 1 << 20;
/// With a thread for each of this many results, the GPU is occupied.
constexpr double kMinParallelResults = 1 << 16;
/// With fewer uses of each element, a contraction is limited by memory traffic in any kernel.
constexpr double kMinReuse = 8;

/// The product of the trip counts of `loops`, with `kTypicalSize` for each dynamic one.
static double estimateIterations(ArrayRef<int64_t> ranges, ArrayRef<unsigned> loops) {
  double count = 1;
  for (unsigned loop : loops)
    count *= double(isDynamic(ranges[loop]) ? kTypicalSize : ranges[loop]);
  return count;
}

static double estimateIterations(ArrayRef<int64_t> ranges) {
  return estimateIterations(ranges, llvm::to_vector(llvm::seq<unsigned>(ranges.size())));
}

static PendingDiagnostic emitRemarkAt(Operation *op) {
  return emitRemark(op->getContext(), op->getLocation());
}

static bool hasHalfElements(Value operand) {
  Type element = operand.getType().getElementTypeOrSelf();
  return element.is<FloatType>() && element.getBitWidth() == 16;
}

/// Why the dependent iterations of `op` are not shared among threads.
static std::string describeDependence(Operation *op, const Dependence &dependence) {
  if (OrRefusal<LoopAccesses> accesses = LoopAccesses::get(op); !accesses)
    return accesses.getRefusal().reason;
  auto structured = op->as<linalg::StructuredOp>();
  if (llvm::is_contained(structured.getIteratorTypes(), linalg::IteratorType::reduction))
    for (unsigned init : llvm::seq(structured.getInits().size()))
      if (!getCombiner(op, init))
        return "result " + std::to_string(init) +
               " is not updated by one associative op, such as 'arith.addf' or 'arith.maximumf'";
  return dependence.cause;
}

/// Whether `op` reduces two inputs that each have parallel loops of their own, as a matmul or a
/// convolution does. Only tiles in registers make use of the reuse that those loops give.
static bool hasMatrixReuse(linalg::StructuredOp op, ArrayRef<int64_t> ranges) {
  auto isUsed = [](Value argument) { return argument.hasUses(); };
  if (op->getNumOperands() != 3 || op.getInputs().size() != 2 ||
      !llvm::all_of(op.getBody()->getArguments(), isUsed))
    return false;
  return llvm::all_of(llvm::seq(2U), [&](unsigned input) {
    SmallVector<unsigned, 6> loops = getIndependentLoops(op);
    llvm::erase_if(loops, [&](unsigned loop) { return getLoopStride(op, 1 - input, loop) != 0; });
    return estimateIterations(ranges, loops) >= kMinReuse;
  });
}

void remarkOnFallback(Operation *op, KernelKind kind) {
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  double iterationCount = estimateIterations(ranges);
  if (iterationCount < kMinSerialIterations)
    return;
  double resultCount = estimateIterations(ranges, getIndependentLoops(op));
  bool isLarge = kind != KernelKind::UserScheduled && iterationCount >= kMinLargeIterations;
  if (kind != KernelKind::Reduction && resultCount < kMinParallelResults &&
      iterationCount >= kMinSerialIterations * resultCount && !Reduction::get(op)) {
    emitRemarkAt(op) << "this op runs on one thread" << (resultCount > 1 ? " for each result" : "")
                     << ": " << describeDependence(op, getDependences(op).front());
  } else if (isLarge && kind == KernelKind::SingleBlock) {
    emitRemarkAt(op) << "this op runs in one block: a parallel loop can be tiled only if each "
                        "operand has strides, and each index grows linearly with that loop";
  } else if (isLarge && iterationCount > resultCount &&
             hasMatrixReuse(op->as<linalg::StructuredOp>(), ranges)) {
    OrRefusal<Contraction> contraction = Contraction::match(op);
    emitRemarkAt(op) << "this op uses scalar arithmetic, not a tiled contraction kernel: "
                     << (contraction ? "no tile of a row loop, a column loop and a reduction loop "
                                       "spans the fastest dimension of each operand"
                                     : contraction.getRefusal().reason);
  }
}

void remarkOnScalarContraction(const ContractionGroup &group, const Architecture &architecture) {
  Value lhs = group.inputs[0].memref, rhs = group.inputs[1].memref;
  if (estimateIterations(group.ranges) < kMinLargeIterations ||
      !(hasHalfElements(lhs) || hasHalfElements(rhs)))
    return;
  StringRef prefix = "this contraction uses scalar arithmetic, not tensor cores: ";
  if (!group.contraction.suitsTensorCores(lhs, rhs))
    emitRemarkAt(group.contraction.op)
        << prefix << "it multiplies " << lhs.getType().getElementTypeOrSelf() << " by "
        << rhs.getType().getElementTypeOrSelf() << " and sums in " << group.contraction.sumType
        << ", but 'mma.sync' needs two 'f16' or two 'bf16' inputs and an 'f32' sum";
  else if (!architecture.hasMatrixOps)
    emitRemarkAt(group.contraction.op)
        << prefix << "--arch " << architecture.name << " has no 'mma.sync.m16n8k16'";
}

/// The most iterations of any nest of `scf.for` loops in `op`.
static double estimateSerialIterations(Operation *op) {
  double count = 1;
  for (Region &region : op->getRegions())
    for (Block *block : region)
      for (Operation *inner : *block)
        count = std::max(count, estimateSerialIterations(inner));
  auto loop = op->as<scf::ForOp>();
  if (!loop)
    return count;
  std::optional<int64_t> lower = getConstantInt(loop.getLowerBound()),
                         upper = getConstantInt(loop.getUpperBound()),
                         step = getConstantInt(loop.getStep());
  return count * (lower && upper && step > 0 ? (double(*upper) - double(*lower)) / double(*step)
                                             : double(kTypicalSize));
}

void remarkOnSerialLoop(Operation *op) {
  if (!isLoopNest(op) && estimateSerialIterations(op) >= kMinSerialIterations)
    emitRemarkAt(op) << "this op runs on one thread: 'scf.for' loops keep their order; write "
                        "independent iterations as a structured op or an 'scf.forall'";
}

} // namespace opsmith::cuda
