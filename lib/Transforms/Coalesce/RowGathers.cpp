#include "RowGathers.h"

#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"

#include "llvm/ADT/DenseSet.h"

namespace opsmith {

constexpr int64_t kMaxVectorBytes = 16;

/// The values in the body of `op` that may change along `loop`. Returns nothing if an assertion
/// does, since it would not guard the later elements of a vector.
static std::optional<llvm::DenseSet<Value>> findVaryingValues(linalg::StructuredOp op,
                                                              int64_t loop) {
  llvm::DenseSet<Value> varying;
  for (auto [argument, map] : llvm::zip(op.getBody()->getArguments(), op.getIndexingMaps()))
    if (llvm::any_of(map.getResults(), [&](AffineExpr index) { return index.usesDim(loop); }))
      varying.insert(argument);
  for (Operation *top : *op.getBody()) {
    auto index = top->as<linalg::IndexOp>();
    bool isVarying = index && int64_t(index.getDim()) == loop, hasAssertion = false;
    top->walkPostOrder([&](Operation *inner) {
      isVarying |= llvm::any_of(inner->getOperands(),
                                [&](Value operand) { return varying.contains(operand); });
      hasAssertion |= inner->is<cf::AssertOp>();
    });
    if (isVarying && hasAssertion)
      return std::nullopt;
    if (isVarying)
      varying.insert_range(top->getResults());
  }
  return varying;
}

/// Whether each row of `type` is contiguous, and starts at a multiple of `width` elements.
static bool hasAlignedRows(MemRefType type, int64_t width) {
  std::optional<StridedLayout> layout = type.getStridedLayout();
  auto isMultiple = [&](int64_t number) { return !isDynamic(number) && number % width == 0; };
  return layout && layout->strides.back() == 1 && isMultiple(layout->offset) &&
         llvm::all_of(llvm::drop_end(layout->strides), isMultiple);
}

std::optional<int64_t> findRowGatherLoop(const LoopAccesses &loops, ArrayRef<Operation *> reads) {
  const LoopAccess &init = loops.getFirstInit();
  std::optional<int64_t> loop = init.indices.empty() ? std::nullopt : init.indices.back().asDim();
  int64_t width = kMaxVectorBytes / init.getElementBytes();
  if (reads.empty() || !loop || isDynamic(loops.ranges[*loop]) || loops.ranges[*loop] % width != 0)
    return std::nullopt;
  auto varying = findVaryingValues(loops.op->as<linalg::StructuredOp>(), *loop);
  for (Operation *read : reads) {
    auto load = read->as<memref::LoadOp>();
    if (!varying || !load || load->getParentOp() != loops.op || load.getIndices().empty() ||
        loops.op->definesInside(load.getMemref()))
      return std::nullopt;
    auto type = load.getMemref().getType().as<MemRefType>();
    auto column = load.getIndices().back().getDefiningOp<linalg::IndexOp>();
    int64_t bytes = DenseElementsAttr::getElementBytes(type.getElementType());
    if (!column || int64_t(column.getDim()) != *loop || !hasAlignedRows(type, width) ||
        !llvm::isPowerOf2_64(bytes) || bytes > init.getElementBytes() ||
        type.getElementType().is<ComplexType>() ||
        llvm::any_of(llvm::drop_end(load.getIndices()),
                     [&](Value index) { return varying->contains(index); }))
      return std::nullopt;
  }
  return loop;
}

} // namespace opsmith
