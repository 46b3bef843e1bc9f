/// Keeping the scalars that are loaded from device memory on the device.
///
///   %position = memref.load %buffer[%c0]
///   %offset = arith.muli %position, %c128
///   gpu.launch { ... %offset ... }
///
/// The host would wait for the stream to read `%position`, so the kernel loads and multiplies it
/// instead. If such a value chooses between kernels, both are launched and each tests it.
#include "OpUtilities.h"
#include "Pipeline.h"
#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace opsmith::cuda {
namespace {

/// Whether `op`, which may have regions, only computes scalars.
bool isScalarComputation(Operation *op) {
  return op->getNumResults() != 0 && isEffectFree(op) &&
         llvm::none_of(op->getResults(),
                       [](Value result) { return result.getType().is<ShapedType>(); });
}

/// Whether `predicate` holds for an operand of `root`, or of an op inside it.
bool usesAny(Operation *root, function_ref<bool(Value)> predicate) {
  return !root->walk([&](Operation *op) {
    return llvm::any_of(op->getOperands(), predicate) ? WalkResult::Stop : WalkResult::Advance;
  });
}

/// Whether `op` is an `scf.if` that can run both branches once its launches test the condition.
bool isPredicable(Operation *op) {
  return op->is<scf::IfOp>() && op->getNumResults() == 0 && op->walk([](Operation *inner) {
    if (inner->is<gpu::LaunchOp>())
      return WalkResult::SkipRegions;
    bool isSafeInBothBranches =
        inner->is<scf::IfOp, scf::YieldOp>() || isSpeculatable(inner) ||
        (inner->is<memref::AllocOp>() &&
         llvm::all_of(inner->getOperands(), [](Value size) { return bool(getConstant(size)); })) ||
        (inner->is<memref::DeallocOp>() && inner->getOperand(0).getBlock() == inner->getBlock());
    return isSafeInBothBranches ? WalkResult::Advance : WalkResult::Stop;
  });
}

/// Makes the body of `launch` conditional on `condition == expected`.
void predicateLaunch(Rewriter &rewriter, Operation *launch, Value condition, bool expected) {
  Block *body = launch->getRegion().front();
  SmallVector<Operation *> ops(body->begin(), ListIterator(body->back()));
  rewriter.startAt(body->front());
  if (!expected) {
    Value isTrue =
        arith::ConstantOp::create(rewriter, IntegerAttr::get(condition.getType(), 1)).getResult();
    condition = arith::XOrIOp::create(rewriter, condition, isTrue).getResult();
  }
  enterIf(rewriter, condition);
  for (Operation *op : ops)
    op->moveTo(rewriter.getBlock(), rewriter.getInsertionPoint());
}

class ScalarSinker {
public:
  explicit ScalarSinker(func::FuncOp function)
      : function(function), rewriter(function->getContext()) {}

  void run() {
    findDeviceOps();
    if (deviceOps.empty())
      return;
    removeOpsNeededOnHost();
    findWriters();
    for (Operation *op : llvm::to_vector(deviceOps))
      for (Value result : op->getResults())
        for (Operation *branch : findPredicableUsers(result))
          predicate(branch);
    // Users come first, so each op is copied into a kernel after those that use it.
    for (Operation *op : llvm::reverse(deviceOps)) {
      if (op->is<memref::LoadOp>() && op->hasUses())
        op = protectFromWrites(op);
      sinkIntoLaunches(op);
    }
  }

private:
  /// Finds the loads on the host, and the scalar ops that depend on them, in program order.
  void findDeviceOps() {
    auto isDeviceValue = [&](Value value) { return deviceOps.contains(value.getDefiningOp()); };
    SmallVector<Operation *> hostOps;
    function->walk([&](Operation *op) {
      hostOps.push_back(op);
      return op->is<gpu::LaunchOp>() || isScalarComputation(op) ? WalkResult::SkipRegions
                                                                : WalkResult::Advance;
    });
    for (Operation *op : hostOps) {
      bool isDependent = isScalarComputation(op) && usesAny(op, isDeviceValue);
      if (isDependent && foldToConstant(op))
        continue;
      if (op->is<memref::LoadOp>() || isDependent)
        deviceOps.insert(op);
    }
  }

  /// An alignment check such as `(position * 128) mod 8` does not depend on the loaded value.
  bool foldToConstant(Operation *op) {
    auto apply = op->as<affine::ApplyOp>();
    if (!apply)
      return false;
    rewriter.startAt(op);
    AffineMap map = apply.getMap();
    SmallVector<AffineExpr, 6> symbols;
    for (unsigned index = map.getNumDims(); index != map.getNumInputs(); ++index)
      symbols.push_back(AffineExpr::symbol(op->getContext(), index));
    FoldResult folded = makeApply(rewriter, map.getResults()[0].replace({}, symbols),
                                  IndexList(op->getOperands().begin(), op->getOperands().end()));
    if (!getConstantInt(folded)) {
      rewriter.eraseIfDead(folded.getValue().getDefiningOp());
      return false;
    }
    rewriter.replaceOp(op, materialize(rewriter, folded));
    return true;
  }

  /// Removes from `deviceOps` those whose results the host uses, as a size or in an assertion.
  void removeOpsNeededOnHost() {
    llvm::DenseSet<Operation *> hostOps;
    auto isOnDevice = [&](Use *use) {
      Operation *user = use->getOwner();
      if (user->getParentOfType<gpu::LaunchOp>() || isPredicable(user))
        return true;
      while (user && !deviceOps.contains(user))
        user = user->getParentOp();
      return user && !hostOps.contains(user);
    };
    for (Operation *op : llvm::reverse(deviceOps))
      for (Value result : op->getResults())
        if (!llvm::all_of(result.getUses(), isOnDevice))
          hostOps.insert(op);
    // What depends only on loads that stay is computed on the host too.
    llvm::SetVector<Operation *> sunkOps;
    auto isSunk = [&](Value value) { return sunkOps.contains(value.getDefiningOp()); };
    for (Operation *op : deviceOps)
      if (!hostOps.contains(op) && (op->is<memref::LoadOp>() || usesAny(op, isSunk)))
        sunkOps.insert(op);
    deviceOps = std::move(sunkOps);
  }

  void findWriters() {
    function->walkPostOrder([&](Operation *op) {
      if (op->getRegions().empty())
        forEachEffect(op, [&](Value memref, uint8_t effects) {
          if (effects & (effect::Write | effect::Free))
            writers[getViewRoot(memref)].push_back(op);
        });
    });
  }

  static SmallVector<Operation *> findPredicableUsers(Value value) {
    SmallVector<Operation *> users;
    for (Use *use : value.getUses())
      if (Operation *user = use->getOwner();
          !user->getParentOfType<gpu::LaunchOp>() && isPredicable(user))
        users.push_back(user);
    return users;
  }

  /// Replaces an `scf.if` with both of its branches.
  void predicate(Operation *branch) {
    for (auto [index, region] : llvm::enumerate(branch->getRegions())) {
      if (region.empty())
        continue;
      for (Operation *op : *region.front())
        op->walk([&](Operation *inner) {
          if (!inner->is<gpu::LaunchOp>())
            return WalkResult::Advance;
          predicateLaunch(rewriter, inner, branch->getOperand(0), /*expected=*/index == 0);
          return WalkResult::SkipRegions;
        });
      rewriter.startAt(branch);
      rewriter.inlineBlock(region.front(), {});
    }
    rewriter.eraseOp(branch);
  }

  /// Returns a load that gives the value of `load` in every kernel that depends on it. That is
  /// `load` if nothing writes its buffer later, and otherwise a load of a copy.
  Operation *protectFromWrites(Operation *load) {
    Block *block = load->getBlock();
    Operation *lastUser = load;
    for (Use *use : load->getResult().getUses())
      if (Operation *user = findAncestorIn(block, use->getOwner()); lastUser->isBeforeInBlock(user))
        lastUser = user;
    Operation *deallocation = nullptr;
    bool isOverwritten = false;
    for (Operation *writer : writers.lookup(getViewRoot(load->getOperand(0)))) {
      Operation *ancestor = findAncestorIn(block, writer);
      if (!ancestor || ancestor->isBeforeInBlock(load) || lastUser->isBeforeInBlock(ancestor))
        continue;
      if (ancestor->is<memref::DeallocOp>())
        deallocation = ancestor;
      else
        isOverwritten = true;
    }
    if (!isOverwritten) {
      if (deallocation)
        deallocation->moveTo(block, lastUser->getNext());
      return load;
    }

    rewriter.startAt(load);
    Value value = load->getResult(), zero = makeIndexConstant(rewriter, 0);
    Value copy = memref::AllocOp::create(rewriter, MemRefType::get({kDynamic}, value.getType()),
                                         makeIndexConstant(rewriter, 1))
                     .getMemref();
    Operation *reload = memref::LoadOp::create(rewriter, copy, zero);
    rewriter.replaceAllUsesWith(value, reload->getResult());
    rewriter.startAt(reload);
    Operation *store = memref::StoreOp::create(rewriter, value, copy, zero);
    wrapInLaunch(rewriter, store);
    load->moveTo(store->getBlock(), store);
    rewriter.setInsertionPointAfter(lastUser);
    memref::DeallocOp::create(rewriter, copy);
    return reload;
  }

  /// Replaces `op` with a copy at the start of each launch that uses it.
  void sinkIntoLaunches(Operation *op) {
    llvm::MapVector<Operation *, SmallVector<Use *>> usesByLaunch;
    for (Value result : op->getResults())
      for (Use *use : result.getUses())
        usesByLaunch[use->getOwner()->getParentOfType<gpu::LaunchOp>()].push_back(use);
    for (auto &[launch, uses] : usesByLaunch) {
      rewriter.setInsertionPointToStart(launch->getRegion().front());
      Mapping mapping;
      rewriter.clone(op, mapping);
      for (Use *use : uses)
        rewriter.setOperand(*use, mapping.lookup(use->get()));
    }
    rewriter.eraseOp(op);
  }

  func::FuncOp function;
  Rewriter rewriter;
  llvm::SetVector<Operation *> deviceOps;
  /// For each buffer, the ops that write or free it.
  llvm::DenseMap<Value, SmallVector<Operation *, 2>> writers;
};

} // namespace

void sinkDeviceScalars(func::FuncOp function) { ScalarSinker(function).run(); }

} // namespace opsmith::cuda
