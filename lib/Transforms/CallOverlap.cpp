#include "CallOverlap.h"

#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

#include <algorithm>
#include <cassert>
#include <optional>

namespace opsmith {

static thread_local unsigned scopeDepth = 0;
static thread_local std::optional<CallOverlap> scopeFacts;

OverlapScope::OverlapScope() { ++scopeDepth; }

OverlapScope::~OverlapScope() {
  if (--scopeDepth == 0)
    scopeFacts.reset();
}

const CallOverlap &CallOverlap::get(Value value) {
  assert(scopeDepth > 0 && "needs an OverlapScope");
  CallOverlap &facts = scopeFacts ? *scopeFacts : scopeFacts.emplace();
  Operation *root =
      value.isBlockArgument() ? value.getBlock()->getParentOp() : value.getDefiningOp();
  while (root->getParentOp())
    root = root->getParentOp();
  // The analysis asks about overlap itself, and then sees the facts that it has found so far.
  if (facts.roots.insert(root).second)
    facts.analyze(root);
  return facts;
}

bool CallOverlap::recordArguments(func::CallOp call, Block *callee) {
  bool hasChanged = false;
  OverlapIndex index(call->getOperands());
  for (auto [position, operand] : llvm::enumerate(call->getOperands())) {
    Value argument = callee->getArgument(position);
    if (mayOverlapItself(operand))
      hasChanged |= repeating.insert(argument).second;
    if (isMemRefValue(operand) && mayViewGlobal(operand))
      hasChanged |= receivingGlobals.insert(argument).second;
    for (unsigned other : index.getOverlaps(operand)) {
      if (other == position)
        continue;
      Relation relation = isSameOrDisjoint(operand, call->getOperand(other))
                              ? Relation::SameOrDisjoint
                              : Relation::Unknown;
      shared.insert(argument);
      Relation &recorded = relations[{argument, callee->getArgument(other)}];
      hasChanged |= recorded < relation;
      recorded = std::max(recorded, relation);
    }
  }
  return hasChanged;
}

bool CallOverlap::recordRepeatingResults(func::CallOp call, Block *callee) {
  bool hasChanged = false;
  for (Block *block : *callee->getParent())
    if (block->back()->is<func::ReturnOp>())
      for (auto [value, result] : llvm::zip(block->back()->getOperands(), call->getResults()))
        if (mayOverlapItself(value))
          hasChanged |= repeating.insert(result).second;
  return hasChanged;
}

bool CallOverlap::recordFreshResults(func::CallOp call, Block *callee) {
  if (!callee->getParent()->hasOneBlock() || !callee->back()->is<func::ReturnOp>())
    return false;
  bool hasChanged = false;
  ValueRange returned = callee->back()->getOperands();
  OverlapIndex index(returned);
  for (auto [value, result] : llvm::zip(returned, call->getResults())) {
    Value root = getViewRoot(value);
    if (!root.isBlockArgument() && isDistinctRoot(root) && index.getCandidates(value).size() == 1)
      hasChanged |= fresh.insert(result).second;
  }
  return hasChanged;
}

void CallOverlap::analyze(Operation *root) {
  SymbolTables symbols;
  // Each call that passes or returns a memref, and its callee's entry block.
  llvm::MapVector<Operation *, Block *> callees;
  // By a function's entry block: the calls to it, and the calls in it.
  llvm::DenseMap<Block *, SmallVector<Operation *, 2>> adjacentCalls;
  auto getCaller = [](Operation *call) {
    auto caller = call->getParentOfType<func::FuncOp>();
    return caller ? caller.getBody().front() : nullptr;
  };
  root->walkPostOrder([&](Operation *op) {
    auto call = op->as<func::CallOp>();
    if (!call || (llvm::none_of(op->getOperands(), isMemRefValue) &&
                  llvm::none_of(op->getResults(), isMemRefValue)))
      return;
    auto callee = func::FuncOp::from(symbols.lookup(op, call.getCalleeAttr().as<SymbolRefAttr>()));
    Block *entry = callee ? callee.getBody().front() : nullptr;
    if (!entry || entry->getArguments().size() != op->getNumOperands())
      return;
    callees[op] = entry;
    adjacentCalls[entry].push_back(op);
    adjacentCalls[getCaller(op)].push_back(op);
  });

  // A new fact about a function's values makes the calls in it and the calls to it pending again.
  llvm::SetVector<Block *> changed;
  auto revisitIf = [&](bool hasChanged, Block *function) {
    if (hasChanged)
      changed.insert(function);
  };
  auto runToFixedPoint = [&](function_ref<void(func::CallOp, Block *)> visit) {
    for (auto [call, callee] : callees)
      visit(call->as<func::CallOp>(), callee);
    while (!changed.empty())
      for (Block *function : changed.takeVector())
        for (Operation *call : adjacentCalls.lookup(function))
          visit(call->as<func::CallOp>(), callees[call]);
  };
  // Fresh results go first, since they keep the arguments of other calls apart.
  runToFixedPoint([&](func::CallOp call, Block *callee) {
    revisitIf(recordFreshResults(call, callee), getCaller(call));
  });
  runToFixedPoint([&](func::CallOp call, Block *callee) {
    revisitIf(recordArguments(call, callee), callee);
    revisitIf(recordRepeatingResults(call, callee), getCaller(call));
  });
}

} // namespace opsmith
