// Loops, conditionals, calls and assertions.
#include "Compiler.h"

#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/GPU/GPU.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"

#include "llvm/Support/MathExtras.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// Counting the trips first keeps an induction variable near the type's end from wrapping round.
template <typename Int> uint64_t countTrips(Int lower, Int upper, Int step) {
  return lower < upper ? ((uint64_t(upper) - uint64_t(lower) - 1) / uint64_t(step)) + 1 : 0;
}

/// Whether the iterations of `forall` are a block's threads, and wait for each other.
bool hasBarrier(scf::ForallOp forall) {
  auto isThread = [](Attribute unit) { return unit.is<gpu::ThreadMappingAttr>(); };
  return forall->getNumResults() == 0 && llvm::any_of(forall.getMapping(), isThread) &&
         !forall->walk([](Operation *inner) {
           return inner->is<gpu::BarrierOp>() ? WalkResult::Stop : WalkResult::Advance;
         });
}

bool checkStep(Operation *op, int64_t step) {
  return step > 0 || op->emitOpError() << "needs a positive step, but has " << step;
}

Step compileFor(Compiler &c, scf::ForOp op) {
  return [op, bounds = c.get({op.getLowerBound(), op.getUpperBound(), op.getStep()}),
          type = getElement(op.getStep()), isUnsigned = op.getUnsignedCmp(),
          inits = c.use(op, op.getInitArgs()), body = c.compileRegion(op),
          results = c.get(op->getResults())](Frame &frame) {
    int64_t lower = frame.getInt(bounds[0]), upper = frame.getInt(bounds[1]),
            step = frame.getInt(bounds[2]);
    if ((!isUnsigned || step == 0) && !checkStep(op, step))
      return false;
    uint64_t trips = isUnsigned ? countTrips(type.zeroExtend(lower), type.zeroExtend(upper),
                                             type.zeroExtend(step))
                                : countTrips(lower, upper, step);
    if (!frame.machine.canSpend(op, llvm::SaturatingMultiply(trips, body.cost)))
      return false;
    ArrayRef<Slot> carried = inits;
    for (uint64_t i = 0; i != trips; ++i) {
      frame.pass(carried, ArrayRef(body.arguments).drop_front());
      frame.setInt(body.arguments[0], type.signExtend(lower + (i * step)));
      if (!body.run(frame))
        return false;
      carried = body.yields;
    }
    frame.pass(carried, results);
    return true;
  };
}

/// The iterations run in order, but none sees what another has inserted.
Step compileForall(Compiler &c, scf::ForallOp op) {
  Slots gathered;
  for (Value sharedOut : op.getSharedOuts())
    gathered.push_back(c.getGathered(sharedOut));
  Body body;
  auto compileBody = [&] { body = c.compileRegion(op); };
  std::optional<ThreadValues> threadValues;
  if (hasBarrier(op))
    threadValues = c.compileForThreads(op, compileBody);
  else
    compileBody();
  return [op, gathered, threadValues,
          lowers = c.get(op.getStaticLowerBound(), op.getDynamicLowerBound()),
          uppers = c.get(op.getStaticUpperBound(), op.getDynamicUpperBound()),
          steps = c.get(op.getStaticStep(), op.getDynamicStep()),
          outputs = c.use(op, op.getOutputs()), shared = c.get(op.getSharedOuts()),
          body = std::move(body), inserts = c.compileRegion(op.getRegion().front()->back()),
          results = c.get(op->getResults())](Frame &frame) {
    Shape lower = frame.getInts(lowers), trips = frame.getInts(uppers), step = frame.getInts(steps);
    for (size_t i = 0; i != trips.size(); ++i) {
      if (!checkStep(op, step[i]))
        return false;
      trips[i] = std::min<uint64_t>(countTrips(lower[i], trips[i], step[i]), INT64_MAX);
    }
    if (!frame.machine.canSpend(
            op, llvm::SaturatingMultiply<uint64_t>(multiplySizes(trips), body.cost)))
      return false;
    auto start = [&](Frame &own, ArrayRef<int64_t> index) {
      for (size_t i = 0; i != index.size(); ++i)
        own.setInt(body.arguments[i], lower[i] + (uint64_t(index[i]) * step[i]));
    };
    if (threadValues)
      return runAsThreads(op, frame, *threadValues, trips, start, body);
    frame.pass(outputs, shared);
    frame.pass(shared, gathered);
    bool succeeded = forEachIndex(trips, [&](ArrayRef<int64_t> index) {
      start(frame, index);
      return body.run(frame) && inserts.run(frame);
    });
    for (Slot output : shared)
      frame.array(output).buffer = nullptr;
    frame.pass(gathered, results);
    return succeeded;
  };
}

Step compileIf(Compiler &c, scf::IfOp op) {
  return [condition = c.get(op.getCondition()), thenBody = c.compileRegion(op),
          elseBody = op.getElseRegion().empty() ? Body{op} : c.compileRegion(op, 1),
          results = c.get(op->getResults())](Frame &frame) {
    const Body &body = frame.getInt(condition) ? thenBody : elseBody;
    if (!body.run(frame))
      return false;
    frame.pass(body.yields, results);
    return true;
  };
}

Step compileWhile(Compiler &c, scf::WhileOp op) {
  return [inits = c.use(op, op.getInits()), before = c.compileRegion(op),
          after = c.compileRegion(op, 1), results = c.get(op->getResults())](Frame &frame) {
    frame.pass(inits, before.arguments);
    while (before.run(frame)) {
      bool goesOn = frame.getInt(before.yields[0]);
      frame.pass(ArrayRef(before.yields).drop_front(), goesOn ? after.arguments : results);
      if (!goesOn)
        return true;
      if (!after.run(frame))
        break;
      frame.pass(after.yields, before.arguments);
    }
    return false;
  };
}

Step compileCall(Compiler &c, func::CallOp op) {
  Operation *callee = c.machine.findCallee(op);
  if (!callee)
    return refuse(op, "'" + op.getCallee().str() + "' has no body");
  return [op, callee, operands = c.use(op, op->getOperands()),
          results = c.get(op->getResults())](Frame &frame) {
    const Function &function = frame.machine.getFunction(callee);
    if (!frame.machine.spend(op, function.getCallSteps()))
      return false;
    Frame inner(frame.machine, function, &frame);
    if (!inner.hold(op, inner.getBytes()))
      return false;
    frame.pass(operands, inner, function.getArguments());
    const Slots *returned = function.call(inner);
    if (returned)
      inner.pass(*returned, frame, results);
    return returned != nullptr;
  };
}

Step compileAssert(Compiler &c, cf::AssertOp op) {
  return [op, condition = c.get(op.getArg())](Frame &frame) {
    return frame.getInt(condition) || op->emitError() << "assertion failed: " << op.getMsg();
  };
}

Step compileUnrealizedCast(Compiler &c, UnrealizedConversionCastOp op) {
  // Signedness is only how an integer is read.
  auto keepsBits = [](Type from, Type to) {
    return areEquivalent(from, to) || (from.is<IntegerType>() && to.is<IntegerType>() &&
                                       from.getBitWidth() == to.getBitWidth());
  };
  if (!llvm::equal(op->getOperands().getTypes(), op->getResults().getTypes(), keepsBits))
    return refuse(op, "a cast between different types has no meaning");
  return
      [operands = c.use(op, op->getOperands()), results = c.get(op->getResults())](Frame &frame) {
        frame.pass(operands, results);
        return true;
      };
}

} // namespace

void exec::addControlOps(OpTable &table) {
  table.add(compileFor);
  table.add(compileForall);
  table.add(compileIf);
  table.add(compileWhile);
  table.add(compileCall);
  table.add(compileAssert);
  table.add(compileUnrealizedCast);
}
