#include "LoopSlice.h"

#include "SizeTrace.h"
#include "Staging.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/DenseSet.h"

using namespace opsmith;

static Refusal refuseDependence(Operation *op, const Twine &what) {
  return {op, "cannot hoist a pad that depends on " + what};
}

/// Why `op` cannot be run ahead of its loops, if it cannot.
static std::optional<Refusal> checkHoistable(Operation *op) {
  auto refuse = [op](const char *why) {
    return refuseDependence(op, "'" + op->getName() + "' in the loops, which " + why);
  };
  if (!isEffectFree(op))
    return refuse("has memory effects");
  if (auto pad = op->as<tensor::PadOp>()) {
    if (!isElementConstant(pad.getRegion().front()->back()->getOperand(0)))
      return Refusal(op, "cannot hoist a pad whose padding value is not a constant");
    return std::nullopt;
  }
  if (op->hasTrait(trait::ConstantLike) || op->is<tensor::DimOp>() ||
      isElementConstant(op->getResult()))
    return std::nullopt;
  if (op->getResult().getType().is<TensorType>()) {
    if (getAliasedOperand(op->getResult()).aliasing != Aliasing::View)
      return refuse("computes its source");
    return std::nullopt;
  }
  if (!op->getRegions().empty())
    return refuse("has a region");
  if (!llvm::all_of(op->getOperands(), [](Value operand) { return operand.getType().isIndex(); }))
    return refuse("has an operand that is not an index");
  return std::nullopt;
}

static bool isNeverEmpty(scf::ForOp loop) {
  Context &context = loop->getContext();
  std::optional<int64_t> shortfall =
      getUpperBound(AffineExpr::dim(context, 0) - AffineExpr::dim(context, 1),
                    {loop.getLowerBound(), loop.getUpperBound()});
  return shortfall && *shortfall < 0 && !loop.getUnsignedCmp();
}

/// Whether `op` asks for a size that a carried tensor keeps throughout its loop.
static bool readsKeptSize(Operation *op) {
  auto dim = op->as<tensor::DimOp>();
  auto type = dim ? dim.getSource().getType().as<TensorType>() : TensorType();
  int64_t position = type ? getConstantInt(dim.getIndex()).value_or(-1) : -1;
  return position >= 0 && position < type.getRank() && dim.getSource().isBlockArgument() &&
         traceSize(dim.getSource(), position).shaped != dim.getSource();
}

OrRefusal<LoopSlice> LoopSlice::collect(ArrayRef<scf::ForOp> loops, ValueRange values,
                                        Value carried, ValueRange unwritten) {
  LoopSlice slice;
  SmallVector<Value, 16> pending(values.begin(), values.end());
  auto keep = [&](Level &level, Role role) {
    level.role = role;
    pending.append({level.loop.getLowerBound(), level.loop.getUpperBound(), level.loop.getStep()});
  };
  for (scf::ForOp loop : loops) {
    slice.levels.push_back({loop});
    if (!isNeverEmpty(loop))
      keep(slice.levels.back(), Role::RunOnce);
  }

  auto findLevel = [&](Value value) -> Level * {
    Operation *owner = value.getBlock()->getParentOp();
    Level *level = llvm::find_if(slice.levels, [&](Level &level) { return level.loop == owner; });
    return level == slice.levels.end() || value == carried ? nullptr : level;
  };
  auto bypass = [&](Value argument) {
    if (Level *level = findLevel(argument)) {
      level->bypassed.push_back(argument);
      pending.push_back(level->loop.getInitArgs()[argument.getIndex() - 1]);
    }
  };

  llvm::SmallDenseSet<Operation *, 16> seen;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    Level *level = findLevel(value);
    if (!level)
      continue;
    if (llvm::is_contained(unwritten, value)) {
      bypass(value);
      continue;
    }
    Operation *op = value.getDefiningOp();
    if (!op && value != level->loop.getInductionVar())
      return refuseDependence(level->loop, "a value that this loop carries");
    if (!op && level->role != Role::Kept)
      keep(*level, Role::Kept);
    if (!op || !seen.insert(op).second)
      continue;
    if (std::optional<Refusal> refusal = checkHoistable(op))
      return *refusal;
    level->ops.push_back(op);
    if (readsKeptSize(op)) {
      bypass(op->getOperand(0));
      pending.push_back(op->getOperand(1));
      continue;
    }
    op->walkPostOrder([&](Operation *inner) { llvm::append_range(pending, inner->getOperands()); });
  }

  for (Level &level : slice.levels) {
    if (level.role != Role::Dropped &&
        (!level.loop.getStep().getType().isIndex() || level.loop.getUnsignedCmp()))
      return refuseDependence(level.loop, "a loop that does not count in signed indices");
    llvm::sort(level.ops, [](Operation *lhs, Operation *rhs) { return lhs->isBeforeInBlock(rhs); });
  }
  return slice;
}

bool LoopSlice::hasLoops() const {
  return llvm::any_of(levels, [](const Level &level) { return level.role != Role::Dropped; });
}

void LoopSlice::Level::cloneOps(Builder &b, Mapping &mapping) const {
  for (Value argument : bypassed)
    mapping.map(argument, mapping.lookup(loop.getInitArgs()[argument.getIndex() - 1]));
  for (Operation *op : ops)
    b.clone(op, mapping);
}

void LoopSlice::buildFlat(Builder &b, Mapping &mapping) const {
  for (const Level &level : levels)
    level.cloneOps(b, mapping);
}

Value LoopSlice::buildFrom(size_t depth, Builder &b, Mapping &mapping, Value carried,
                           Body body) const {
  if (depth == levels.size())
    return body(b, carried);
  scf::ForOp loop = levels[depth].loop;
  Role role = levels[depth].role;
  Builder inner = b;
  scf::ForOp copy;
  if (role != Role::Dropped) {
    Value lower = mapping.lookup(loop.getLowerBound());
    Value upper = mapping.lookup(loop.getUpperBound());
    if (role == Role::RunOnce)
      upper = materialize(b, minIndex(b, upper, addIndex(b, lower, getIndex(b.getContext(), 1))));
    copy = scf::ForOp::create(b, lower, upper, mapping.lookup(loop.getStep()), carried);
    mapping.map(loop.getInductionVar(), copy.getInductionVar());
    carried = copy.getIterArgs().front();
    inner.setInsertionPointToEnd(copy.getRegion().front());
  }
  levels[depth].cloneOps(inner, mapping);
  Value next = buildFrom(depth + 1, inner, mapping, carried, body);
  if (!copy)
    return next;
  scf::YieldOp::create(inner, next);
  return copy->getResult();
}
