/// Proves that a loop keeps the sizes of the tensors that it carries.
#include "Sizes.h"
#include "Tensors.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"

#include "llvm/ADT/EquivalenceClasses.h"

namespace opsmith::bufferizer {
namespace {

/// Bounds the ops that the proof for one loop looks at through calls and conditionals.
constexpr int kMaxNestedOps = 1 << 16;
constexpr unsigned kMaxNesting = 16;

/// The numbers of sizes that are equal once some ops have run, because those ops require it.
class EqualSizes {
public:
  EqualSizes(IndexNumbers &numbers, int &budget, unsigned depth = 0)
      : numbers(numbers), budget(budget), depth(depth) {}

  void addBlock(Block *block) {
    for (Operation *op : *block)
      if (depth == 0 || (depth < kMaxNesting && --budget > 0))
        addOp(op);
  }

  unsigned getLeader(Value tensor, unsigned dim) {
    return classes.getOrInsertLeaderValue(numbers.getSize(tensor, dim));
  }

private:
  /// Joins the size to the earlier one that had the same `key`.
  using Groups = llvm::SmallDenseMap<int64_t, unsigned, 8>;
  void join(Groups &groups, int64_t key, Value tensor, unsigned dim) {
    unsigned number = numbers.getSize(tensor, dim);
    classes.unionSets(groups.try_emplace(key, number).first->second, number);
  }

  static unsigned getRank(Value value) {
    return value.getType().is<TensorType>() ? getShapedType(value).getRank() : 0;
  }

  void addOp(Operation *op) {
    Groups groups;
    if (auto structured = op->as<linalg::StructuredOp>()) {
      for (auto [operand, map] : llvm::zip_equal(op->getOperands(), structured.getIndexingMaps()))
        for (unsigned dim = 0; dim < getRank(operand); ++dim)
          if (std::optional<int64_t> loop = map.getResults()[dim].asDim())
            join(groups, *loop, operand, dim);
    } else if (op->hasTrait(trait::Elementwise) ||
               op->is<tensor::CastOp, bufferization::MaterializeInDestinationOp>()) {
      for (ValueRange values : {op->getOperands(), op->getResults()})
        for (Value value : values)
          for (unsigned dim = 0; dim < getRank(value); ++dim)
            join(groups, dim, value, dim);
    } else if (op->is<func::CallOp>()) {
      addCall(op);
    } else if (op->is<scf::IfOp>() && op->getNumResults() > 0 && budget > 0) {
      addConditional(op);
    }
  }

  /// Sizes that are equal at the callee's end are equal after the call.
  void addCall(Operation *call) {
    Operation *callee = numbers.getCallee(call);
    if (!callee->getRegion().hasOneBlock())
      return;
    Block *body = callee->getRegion().front();
    EqualSizes inside(numbers, budget, depth + 1);
    inside.addBlock(body);
    Groups groups;
    auto transfer = [&](ValueRange inner, ValueRange outer) {
      for (auto [from, to] : llvm::zip(inner, outer))
        for (unsigned dim = 0; dim < getRank(to); ++dim)
          join(groups, inside.getLeader(from, dim), to, dim);
    };
    transfer(body->getArguments(), call->getOperands());
    transfer(body->back()->getOperands(), call->getResults());
  }

  /// A result's size equals each size that it equals at the end of both branches.
  void addConditional(Operation *op) {
    budget -= static_cast<int>(classes.getNumClasses());
    EqualSizes branches[] = {*this, *this};
    for (auto [branch, region] : llvm::zip_equal(branches, op->getRegions())) {
      ++branch.depth;
      branch.addBlock(region.front());
    }
    for (Value result : op->getResults())
      for (unsigned dim = 0; dim < getRank(result); ++dim) {
        auto getYielded = [&](unsigned region) {
          return branches[region].getLeader(
              getTerminator(op, region)->getOperand(result.getIndex()), dim);
        };
        for (unsigned number : branches[0].classes.members(getYielded(0)))
          if (branches[1].classes.isEquivalent(number, getYielded(1)))
            classes.unionSets(number, numbers.getSize(result, dim));
      }
  }

  IndexNumbers &numbers;
  int &budget;
  unsigned depth;
  llvm::EquivalenceClasses<unsigned> classes;
};

} // namespace

std::optional<std::pair<unsigned, unsigned>> findChangingSize(Operation *loop,
                                                              IndexNumbers &numbers) {
  int budget = kMaxNestedOps;
  std::optional<EqualSizes> sizes;
  for (const Carried &carried : getCarried(loop))
    for (unsigned dim = 0; carried.next && dim < getShapedType(carried.argument).getRank(); ++dim) {
      if (numbers.getSize(carried.next->get(), dim) == numbers.getSize(carried.argument, dim))
        continue;
      if (!sizes) {
        sizes.emplace(numbers, budget);
        for (Region &region : loop->getRegions())
          sizes->addBlock(region.front());
      }
      if (sizes->getLeader(carried.next->get(), dim) != sizes->getLeader(carried.argument, dim))
        return std::pair(carried.next->getIndex(), dim);
    }
  return std::nullopt;
}

} // namespace opsmith::bufferizer
