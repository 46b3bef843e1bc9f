#include "Compiler.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

const OpTable &getOpTable() {
  static const OpTable table = [] {
    OpTable ops;
    for (auto add : {addArithmeticOps, addControlOps, addGpuOps, addViewOps, addDataOps,
                     addLinalgOps, addPrintOps})
      add(ops);
    return ops;
  }();
  return table;
}

/// A step that refuses, if one of `values` has a type that cannot be run; otherwise empty.
Step refuseTypes(Operation *op, ValueRange values) {
  for (Value value : values)
    if (!isRunnable(value.getType()))
      return refuse(op, "the interpreter does not support the type '" +
                            toShortString(value.getType()) + "'");
  return nullptr;
}

} // namespace

Step exec::refuse(Operation *op, std::string why) {
  return [op, why = std::move(why)](Frame &) -> bool {
    return op->emitOpError() << "cannot be run: " << why << Cause{&kUnsupported};
  };
}

bool exec::hasImplementation(Operation *op) {
  return getOpTable().contains(op->getName()) || op->is<linalg::StructuredOp>();
}

Slot Compiler::get(Value value) {
  auto [entry, isNew] = slots.try_emplace(value);
  if (bool isArray = value.getType().is<ShapedType>(); isNew)
    entry->second = {isArray ? numArrays++ : numScalars++, isArray};
  return entry->second;
}

Slots Compiler::get(ValueRange values) {
  Slots result;
  for (Value value : values)
    result.push_back(get(value));
  return result;
}

Slot Compiler::getGathered(Value sharedOut) {
  auto [entry, isNew] = gathered.try_emplace(sharedOut);
  if (isNew)
    entry->second = {numArrays++, /*isArray=*/true, /*isLastUse=*/true};
  return entry->second;
}

Slot Compiler::use(Operation *op, Value operand) {
  Slot slot = get(operand);
  Lifetime lifetime = getLifetime(operand);
  slot.isLastUse = lifetime.lastUser == op && lifetime.numUses == 1;
  return slot;
}

Slots Compiler::use(Operation *op, ValueRange operands) {
  Slots result;
  for (Value operand : operands)
    result.push_back(use(op, operand));
  return result;
}

Compiler::Lifetime Compiler::getLifetime(Value value) {
  Block *block = value.getBlock();
  // The shared outputs of a forall outlive each iteration.
  if (!value.getType().is<ShapedType>() || isMemRef(value) ||
      (value.isBlockArgument() && block->getParentOp()->is<scf::ForallOp>()))
    return {};
  auto [entry, isNew] = lifetimes.try_emplace(value);
  Lifetime &lifetime = entry->second;
  if (!isNew)
    return lifetime;
  for (Use *use : value.getUses()) {
    Operation *user = use->getOwner();
    while (user && user->getBlock() != block)
      user = user->getParentOp();
    if (!user)
      return lifetime = {};
    if (user == lifetime.lastUser)
      ++lifetime.numUses;
    else if (!lifetime.lastUser || lifetime.lastUser->isBeforeInBlock(user))
      lifetime = {user, 1};
  }
  return lifetime;
}

Step Compiler::compileOp(Operation *op) {
  for (ValueRange values : {op->getOperands(), op->getResults()})
    if (Step refusal = refuseTypes(op, values))
      return refusal;
  if (auto entry = getOpTable().find(op->getName()); entry != getOpTable().end())
    return entry->second(*this, op);
  if (Step step = compileStructured(*this, op))
    return step;
  return refuse(op, machine.decomposedFunctions.explainUnsupportedOp(op));
}

Body Compiler::compileBlock(Block *block) {
  Body body{block->getParentOp(), get(block->getArguments())};
  if (Step refusal = refuseTypes(body.owner, block->getArguments()))
    body.steps.push_back(refusal);

  // Letting go of a tensor frees its memory, or lets the last that shares it be updated in place.
  llvm::DenseMap<Operation *, Slots> deaths;
  auto noteDeaths = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *lastUser = getLifetime(value).lastUser)
        deaths[lastUser].push_back(get(value));
  };
  noteDeaths(block->getArguments());
  for (Operation *op : *block) {
    if (op->hasTrait(trait::Terminator)) {
      body.yields = use(op, op->getOperands());
      break;
    }
    body.steps.push_back(compileOp(op));
    noteDeaths(op->getResults());
    if (auto dead = deaths.find(op); dead != deaths.end())
      body.steps.emplace_back([slots = dead->second](Frame &frame) {
        for (Slot slot : slots)
          frame.array(slot).buffer = nullptr;
        return true;
      });
  }
  body.cost += body.steps.size();
  return body;
}

Graph Compiler::compileGraph(Region &region) {
  llvm::DenseMap<Block *, unsigned> numbers;
  for (Block *block : region)
    numbers.try_emplace(block, numbers.size());

  Graph result;
  for (Block *block : region) {
    Graph::Block &compiled = result.blocks.emplace_back(Graph::Block{compileBlock(block)});
    Operation *terminator = block->back();
    auto addSuccessor = [&](ValueRange operands) {
      Block *successor = terminator->getSuccessors()[compiled.successors.size()];
      compiled.successors.emplace_back(numbers[successor], use(terminator, operands));
    };
    if (terminator->is<cf::BranchOp>()) {
      addSuccessor(terminator->getOperands());
    } else if (auto branch = terminator->as<cf::CondBranchOp>()) {
      addSuccessor(branch.getTrueDestOperands());
      addSuccessor(branch.getFalseDestOperands());
    } else if (!terminator->is<func::ReturnOp, gpu::TerminatorOp>()) {
      compiled.body.steps.push_back(
          refuse(terminator, "the interpreter does not know where it goes"));
    }
  }
  return result;
}

ThreadValues Compiler::compileForThreads(Operation *op, function_ref<void()> compile) {
  auto hostSlots = std::exchange(slots, decltype(slots)());
  FrameSize hostSize{std::exchange(numScalars, 0), std::exchange(numArrays, 0)};
  compile();
  ThreadValues values{{std::exchange(numScalars, hostSize.numScalars),
                       std::exchange(numArrays, hostSize.numArrays)}};
  for (auto [value, slot] : std::exchange(slots, std::move(hostSlots)))
    if (!op->contains(value.getBlock()->getParentOp())) {
      values.inHost.push_back(get(value));
      values.inThread.push_back(slot);
    }
  return values;
}

Function Compiler::compileFunction(Operation *function) {
  return {compileGraph(function->getRegion()), {numScalars, numArrays}};
}
