/// The greedy driver. It sweeps the ops once, top down, so that producers are simple before their
/// users look at them, and then revisits in rounds only what the changes touched.
#include "ConstantPool.h"

#include "opsmith/IR/Context.h"
#include "opsmith/IR/Dominance.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Decomposition.h"
#include "opsmith/Rewrite/Simplify.h"

#include "llvm/ADT/DenseSet.h"

namespace opsmith {
namespace {

/// Far more than any chain of real simplifications takes.
constexpr size_t kMaxRewritesPerOp = 64;

bool mayBeGraph(Operation *op) { return op->hasTrait(trait::GraphRegions | trait::Unregistered); }

/// Whether a result is used before its op, as a graph region allows.
bool hasEarlyUse(Block *block) {
  for (Operation *op : *block)
    for (Value result : op->getResults())
      for (Use *use : result.getUses()) {
        Operation *user = use->getOwner();
        while (user && user->getBlock() != block)
          user = user->getParentOp();
        if (user && !op->isBeforeInBlock(user))
          return true;
      }
  return false;
}

class GreedyDriver final : Listener {
public:
  GreedyDriver(Operation *root, const GreedyOptions &options)
      : root(root), options(options), rewriter(root->getContext(), this),
        pool(root, rewriter, options.listener || !options.patterns.empty()),
        decompositions(root->getContext()) {
    if (options.canonicalize)
      for (const DialectInfo *dialect : root->getContext().getDialects())
        for (const ForeignPatterns &patterns : dialect->foreignPatterns)
          foreignPatterns.push_back({patterns.root, patterns.apply});
    for (const Pattern &pattern : llvm::concat<const Pattern>(options.patterns, foreignPatterns)) {
      if (!pattern.root) {
        patternsForAll.push_back(&pattern);
        continue;
      }
      root->getContext().loadDialect(*pattern.root->dialect);
      if (patternsById.size() <= pattern.root->id)
        patternsById.resize(pattern.root->id + 1);
      patternsById[pattern.root->id].push_back(&pattern);
    }
  }

  bool run() {
    SmallVector<Operation *, 64> round;
    collect(root, round);
    uint64_t budget =
        std::min<uint64_t>(kMaxRewritesPerOp * (round.size() + 1), options.maxRewrites);
    if (budget == 0)
      return false;
    while (!round.empty()) {
      for (Operation *op : round)
        while (!op->isErased() && simplify(op)) {
          eraseReleased();
          pool.forgetDeadValues();
          if (options.hasChanged)
            *options.hasChanged = true;
          if (--budget == 0)
            return false;
        }
      isFirstSweep = false;
      round.clear();
      llvm::DenseSet<Operation *> seen;
      for (Operation *op : touched)
        if (!op->isErased() && isInScope(op) && seen.insert(op).second)
          round.push_back(op);
      touched.clear();
    }
    return true;
  }

private:
  /// Leaves out declared bodies, which are part of their op's definition, and blocks in which a
  /// value may be defined by itself, as patterns that look back would then never end.
  void collect(Operation *parent, SmallVectorImpl<Operation *> &ops) {
    if (parent->getInfo().body)
      return;
    for (Region &region : parent->getRegions())
      for (Block *block : region) {
        if ((block != region.front() && !dominance.isReachable(block)) ||
            (mayBeGraph(parent) && hasEarlyUse(block))) {
          leftOut.insert(block);
          continue;
        }
        for (Operation *op : *block) {
          ops.push_back(op);
          if (!op->getRegions().empty())
            collect(op, ops);
        }
      }
  }

  bool isInScope(Operation *op) const {
    while (Operation *parent = op->getParentOp()) {
      if (parent->getInfo().body || leftOut.contains(op->getBlock()))
        return false;
      if (parent == root)
        return true;
      op = parent;
    }
    return false;
  }

  /// Erases the producers that lost their last user, while they are still in the cache.
  void eraseReleased() {
    while (!released.empty()) {
      Operation *op = released.pop_back_val();
      if (op->isErased() || !isInScope(op))
        continue;
      if (isDead(op))
        rewriter.eraseOp(op);
      else if (!op->hasTrait(trait::ConstantLike) && op->getResult().hasOneUse())
        touched.push_back(op);
    }
  }

  /// Makes one change to the op, if it can.
  bool simplify(Operation *op) {
    prefetchOpsAfter(op);
    if (isDead(op)) {
      rewriter.eraseOp(op);
      return true;
    }
    // A fold touches only the op and its users, which the first sweep has yet to reach.
    sweepWillSee = isFirstSweep && op->getBlock()->getParent()->hasOneBlock();
    bool folded = (op->hasTrait(trait::ConstantLike) && pool.gather(op) != op) || fold(op);
    sweepWillSee = false;
    if (folded)
      return true;
    bool applied = applyPatterns(op) || decompositions.fold(rewriter, op);
    if (applied)
      pool.keepValues();
    return applied;
  }

  bool fold(Operation *op) {
    const OpInfo &info = op->getInfo();
    bool commutes = op->hasTrait(trait::Commutative) && op->getNumOperands() == 2;
    if (!info.fold && !commutes)
      return false;
    constants.clear();
    for (Value operand : op->getOperands())
      constants.push_back(getConstant(operand));
    // With constants on the right, folds need only one case.
    if (commutes && constants[0] && !constants[1]) {
      Value lhs = op->getOperand(0);
      op->setOperand(0, op->getOperand(1));
      rewriter.setOperand(op->getUses()[1], lhs);
      return true;
    }
    if (!info.fold || op->getNumResults() != 1)
      return false;

    Value value = pool.fold(op, constants);
    if (!value || value.getType() != op->getResult().getType())
      return false;
    if (value == op->getResult())
      rewriter.notifyModified(op);
    else
      rewriter.replaceOp(op, value);
    return true;
  }

  bool applyPatterns(Operation *op) {
    const OpInfo &info = op->getInfo();
    auto tryAll = [&](ArrayRef<const Pattern *> patterns) {
      return llvm::any_of(patterns,
                          [&](const Pattern *pattern) { return pattern->apply(op, rewriter); });
    };
    rewriter.startAt(op);
    return (info.id < patternsById.size() && tryAll(patternsById[info.id])) ||
           tryAll(patternsForAll) ||
           (options.canonicalize && info.canonicalize && info.canonicalize(op, rewriter));
  }

  void notifyCreated(Operation *op) override {
    pool.notifyCreated(op);
    if (!sweepWillSee)
      touched.push_back(op);
    if (options.listener)
      options.listener->notifyCreated(op);
  }

  void notifyModified(Operation *op) override {
    if (!sweepWillSee)
      touched.push_back(op);
    // What a region yields may be what lets its op simplify.
    if (op->hasTrait(trait::Terminator) && op->getParentOp())
      touched.push_back(op->getParentOp());
    if (options.listener)
      options.listener->notifyModified(op);
  }

  void notifyReplaced(Operation *op, Operation *successor) override {
    if (options.listener)
      options.listener->notifyReplaced(op, successor);
  }

  void notifyErased(Operation *op) override {
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        released.push_back(producer);
    pool.notifyErased(op);
    if (Operation *parent = op->getParentOp(); parent && parent->hasTrait(trait::RecursiveEffects))
      touched.push_back(parent);
    if (options.listener)
      options.listener->notifyErased(op);
  }

  Operation *root;
  const GreedyOptions &options;
  Rewriter rewriter;
  ConstantPool pool;
  Decompositions decompositions;
  Dominance dominance;
  llvm::DenseSet<Block *> leftOut;
  std::vector<Pattern> foreignPatterns;
  std::vector<SmallVector<const Pattern *, 1>> patternsById;
  SmallVector<const Pattern *> patternsForAll;
  /// The ops for the next round, with repeats and erased ones among them.
  SmallVector<Operation *, 16> touched;
  /// The producers of erased ops' operands.
  SmallVector<Operation *, 16> released;
  bool isFirstSweep = true;
  bool sweepWillSee = false;
  SmallVector<Attribute, 8> constants;
};

} // namespace

bool rewriteGreedily(Operation *root, const GreedyOptions &options) {
  return GreedyDriver(root, options).run();
}

} // namespace opsmith
