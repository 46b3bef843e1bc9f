/// Allocates a launcher's temporaries in one buffer.
///
/// Kernels run in stream order, so a temporary is live from its first use to its last in program
/// order. Those of static size get offsets from a best-fit allocator. Each of the others gets a
/// slot after those, which is as large as the largest temporary that uses it.
#include "OpUtilities.h"
#include "ParameterSlice.h"
#include "Pipeline.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Rewriter.h"

#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

namespace opsmith::cuda {
namespace {

/// That of `cudaMalloc`, and `WorkspaceLease::kAlignment` in Helpers.cuh.
constexpr int64_t kAlignment = 256;
/// More than any GPU holds, and small enough that sums of sizes do not overflow.
constexpr int64_t kMaxLength = int64_t{1} << 40;

/// Allocates byte ranges from a space that grows on demand.
class RangeAllocator {
public:
  int64_t allocate(int64_t bytes) {
    auto best = freeBySize.lower_bound({bytes, 0});
    if (best != freeBySize.end()) {
      auto [size, offset] = *best;
      removeFreeRange(offset);
      addFreeRange(offset + bytes, size - bytes);
      return offset;
    }
    int64_t offset = absorbPrecedingRange(end);
    end = offset + bytes;
    return offset;
  }

  void release(int64_t offset, int64_t bytes) {
    int64_t limit = offset + bytes;
    if (freeByOffset.contains(limit))
      limit += removeFreeRange(limit);
    offset = absorbPrecedingRange(offset);
    addFreeRange(offset, limit - offset);
  }

  int64_t getSize() const { return end; }

private:
  void addFreeRange(int64_t offset, int64_t bytes) {
    if (bytes == 0)
      return;
    freeByOffset[offset] = bytes;
    freeBySize.emplace(bytes, offset);
  }

  /// Returns the size of the range.
  int64_t removeFreeRange(int64_t offset) {
    int64_t bytes = freeByOffset.extract(offset).mapped();
    freeBySize.erase({bytes, offset});
    return bytes;
  }

  /// Removes the free range that ends at `offset`, and returns its start; `offset` if there is
  /// none.
  int64_t absorbPrecedingRange(int64_t offset) {
    auto next = freeByOffset.lower_bound(offset);
    if (next == freeByOffset.begin())
      return offset;
    auto [start, bytes] = *std::prev(next);
    return start + bytes == offset ? offset - removeFreeRange(start) : offset;
  }

  std::map<int64_t, int64_t> freeByOffset;
  std::set<std::pair<int64_t, int64_t>> freeBySize;
  int64_t end = 0;
};

struct Temporary {
  Operation *allocation;
  /// A byte offset if the size is static, and otherwise the index of a slot.
  int64_t position = 0;

  Value getLength() const { return allocation->getOperand(0); }
  int64_t getElementBytes() const {
    return DenseElementsAttr::getElementBytes(
        allocation->getResult().getType().getElementTypeOrSelf());
  }
  std::optional<int64_t> getStaticBytes() const {
    return getConstantInt(getLength()).transform([&](int64_t length) -> int64_t {
      return llvm::alignTo(std::max<int64_t>(length, 1) * getElementBytes(), kAlignment);
    });
  }
};

class WorkspacePlanner {
public:
  explicit WorkspacePlanner(func::FuncOp function)
      : function(function), slice(function), b(function->getContext()) {}

  WorkspacePlan run() {
    for (Operation *allocation : findAllocations())
      if (Operation *lastUser = shortenLifetime(allocation)) {
        indices[allocation] = temporaries.size();
        lastUses[lastUser].push_back(temporaries.size());
        temporaries.push_back({allocation});
      }
    if (temporaries.empty())
      return {};
    assignPositions(function);
    return buildOffsets();
  }

private:
  SmallVector<Operation *> findAllocations() const {
    SmallVector<Operation *> allocations;
    function->walk([&](Operation *op) {
      if (op->is<memref::AllocOp>() && slice.contains(op->getOperand(0)) &&
          uint64_t(getConstantInt(op->getOperand(0)).value_or(0)) <= kMaxLength)
        allocations.push_back(op);
      return op->is<gpu::LaunchOp>() ? WalkResult::SkipRegions : WalkResult::Advance;
    });
    return allocations;
  }

  /// Moves `allocation` to its first user and erases its deallocations. Returns the last user, or
  /// null after erasing an allocation that has none.
  Operation *shortenLifetime(Operation *allocation) {
    Operation *first = nullptr, *last = nullptr;
    for (SmallVector<Value> views = {allocation->getResult()}; !views.empty();)
      for (Use *use : views.pop_back_val().getUses()) {
        Operation *user = use->getOwner();
        if (user->is<memref::DeallocOp>()) {
          b.eraseOp(user);
          continue;
        }
        if (Value view = getAliasingResult(*use))
          views.push_back(view);
        user = findAncestorIn(allocation->getBlock(), user);
        first = !first || user->isBeforeInBlock(first) ? user : first;
        last = !last || last->isBeforeInBlock(user) ? user : last;
      }
    if (first)
      allocation->moveTo(first->getBlock(), first);
    else
      b.eraseOp(allocation);
    return last;
  }

  void assignPositions(Operation *op) {
    if (auto found = indices.find(op); found != indices.end())
      acquire(temporaries[found->second]);
    if (!op->is<gpu::LaunchOp>())
      for (Region &region : op->getRegions())
        for (Block *block : region)
          for (Operation *inner : *block)
            assignPositions(inner);
    for (size_t index : lastUses.lookup(op))
      release(temporaries[index]);
  }

  void acquire(Temporary &temporary) {
    if (std::optional<int64_t> bytes = temporary.getStaticBytes())
      temporary.position = ranges.allocate(*bytes);
    else
      temporary.position = freeSlots.empty() ? slotCount++ : freeSlots.pop_back_val();
  }

  void release(const Temporary &temporary) {
    if (std::optional<int64_t> bytes = temporary.getStaticBytes())
      ranges.release(temporary.position, *bytes);
    else
      freeSlots.push_back(temporary.position);
  }

  /// Returns the first top-level op that has a launch or a temporary.
  Operation *findFirstUser() const {
    return *llvm::find_if(*function.getBody().front(), [&](Operation *top) {
      return !top->walk([&](Operation *op) {
        return op->is<gpu::LaunchOp>() || indices.contains(op) ? WalkResult::Stop
                                                               : WalkResult::Advance;
      });
    });
  }

  template <typename OpT> Value apply(Value lhs, int64_t rhs) {
    return OpT::create(b, lhs, makeIndexConstant(b, rhs)).getResult();
  }

  template <typename OpT> Value applyWithoutOverflow(Value lhs, Value rhs) {
    auto flags =
        arith::IntegerOverflowFlagsAttr::get(b.getContext(), arith::IntegerOverflowFlags::nsw);
    return OpT::create(b, lhs, rhs, flags).getResult();
  }

  /// A length in a branch that is not taken may be invalid, so here it is only clamped.
  Value buildBytes(Value length, int64_t elementBytes) {
    length = apply<arith::MinSIOp>(apply<arith::MaxSIOp>(length, 0), kMaxLength);
    Value bytes = applyWithoutOverflow<arith::MulIOp>(length, makeIndexConstant(b, elementBytes));
    bytes = applyWithoutOverflow<arith::AddIOp>(bytes, makeIndexConstant(b, kAlignment - 1));
    return apply<arith::AndIOp>(bytes, -kAlignment);
  }

  static void assertValidLength(const Temporary &temporary) {
    Builder at = Builder::before(temporary.allocation);
    Value isValid = buildComparison(at, arith::CmpIPredicate::ule, temporary.getLength(),
                                    getIndex(at.getContext(), kMaxLength));
    cf::AssertOp::create(at, isValid, "a temporary's size is negative or too large");
  }

  WorkspacePlan buildOffsets() {
    Operation *firstUser = findFirstUser();
    b.startAt(firstUser);
    Mapping mapping;
    for (Operation *op = firstUser->getPrevious(); op; op = op->getPrevious())
      mapping.mapAll(op->getResults(), op->getResults());
    SmallVector<Value> slotSizes(slotCount);
    for (const Temporary &temporary : temporaries) {
      if (temporary.getStaticBytes())
        continue;
      slice.clone(b, temporary.getLength(), mapping);
      Value bytes = buildBytes(mapping.lookup(temporary.getLength()), temporary.getElementBytes());
      Value &size = slotSizes[temporary.position];
      size = size ? arith::MaxSIOp::create(b, size, bytes).getResult() : bytes;
    }
    SmallVector<Value> slotOffsets = {makeIndexConstant(b, ranges.getSize())};
    for (Value size : slotSizes)
      slotOffsets.push_back(applyWithoutOverflow<arith::AddIOp>(slotOffsets.back(), size));

    WorkspacePlan plan;
    for (const Temporary &temporary : temporaries)
      plan.offsets[temporary.allocation] = temporary.getStaticBytes()
                                               ? makeIndexConstant(b, temporary.position)
                                               : slotOffsets[temporary.position];
    auto type = MemRefType::get({kDynamic}, IntegerType::get(b.getContext(), 8));
    plan.buffer = memref::AllocOp::create(b, type, slotOffsets.back()).getMemref();
    for (const Temporary &temporary : temporaries)
      if (!temporary.getStaticBytes())
        assertValidLength(temporary);
    b.startAt(function.getBody().front()->back());
    memref::DeallocOp::create(b, plan.buffer);
    return plan;
  }

  func::FuncOp function;
  ParameterSlice slice;
  Rewriter b;
  std::vector<Temporary> temporaries;
  /// Indices into `temporaries`, by allocation and by last user.
  llvm::DenseMap<Operation *, size_t> indices;
  llvm::DenseMap<Operation *, SmallVector<size_t, 2>> lastUses;
  RangeAllocator ranges;
  SmallVector<int64_t> freeSlots;
  int64_t slotCount = 0;
};

} // namespace

WorkspacePlan planWorkspace(func::FuncOp function) { return WorkspacePlanner(function).run(); }

} // namespace opsmith::cuda
