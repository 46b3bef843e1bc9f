#include "opsmith/Transforms/Loops.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

/// Gives a new block its terminator, and moves `b` before that.
static void enterBlock(Builder &b, Block *block, ValueRange yielded = {}) {
  b.setInsertionPointToEnd(block);
  b.setInsertionPoint(scf::YieldOp::create(b, yielded));
}

/// The loop yields its `iter_args` unchanged.
static scf::ForOp enterCarryingLoop(Builder &b, ArrayRef<FoldResult> bounds, ValueRange inits) {
  SmallVector<Value, 6> values = materialize(b, bounds);
  auto loop = scf::ForOp::create(b, values[0], values[1], values[2], inits, false);
  enterBlock(b, loop.getRegion().front(), loop.getIterArgs());
  return loop;
}

Value enterLoop(Builder &b, FoldResult lowerBound, FoldResult upperBound, FoldResult step) {
  return enterCarryingLoop(b, {lowerBound, upperBound, step}, {}).getInductionVar();
}

void enterIf(Builder &b, Value condition) {
  enterBlock(b, scf::IfOp::create(b, ArrayRef<Type>(), condition).getThenRegion().front());
}

Value isBelow(Builder &b, FoldResult index, FoldResult limit) {
  SmallVector<Value, 6> values = materialize(b, {index, limit});
  return arith::CmpIOp::create(b, arith::CmpIPredicate::slt, values[0], values[1]).getResult();
}

/// Counts from 0 to `count`, with no loop if that is 1.
static FoldResult enterCount(Builder &b, FoldResult count) {
  FoldResult zero = getIndex(b.getContext(), 0);
  if (getConstantInt(count) == 1)
    return zero;
  return enterLoop(b, zero, count, getIndex(b.getContext(), 1));
}

bool isLoopNest(Operation *op) {
  auto isMemRef = [](Value value) { return value.getType().is<MemRefType>(); };
  if (op->is<memref::CopyOp>())
    return llvm::all_of(op->getOperands(), isMemRef);
  return op->is<linalg::StructuredOp>() && op->getNumResults() == 0 &&
         llvm::any_of(op->getOperands(), isMemRef);
}

Operation *makeStructured(Rewriter &rewriter, Operation *op) {
  auto copy = op->as<memref::CopyOp>();
  if (!copy || !isLoopNest(op))
    return op;
  rewriter.startAt(op);
  Operation *structured = linalg::CopyOp::create(rewriter, copy.getSource(), copy.getTarget());
  rewriter.replaceOp(op, structured);
  return structured;
}

SmallVector<unsigned, 6> getIndependentLoops(Operation *op) {
  size_t numLoops = op->as<linalg::StructuredOp>().getIteratorTypes().size();
  auto loops = llvm::to_vector<6>(llvm::seq<unsigned>(numLoops));
  for (const Dependence &dependence : getDependences(op))
    llvm::erase_if(loops,
                   [&](unsigned loop) { return llvm::is_contained(dependence.loops, loop); });
  return loops;
}

int64_t getLoopStride(Operation *op, unsigned operand, unsigned loop) {
  auto type = op->getOperand(operand).getType().as<MemRefType>();
  if (!type)
    return 0;
  std::optional<StridedLayout> layout = type.getStridedLayout();
  AffineMap map = getIndexingMap(op, operand);
  int64_t stride = 0;
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    if (!expr.usesDim(loop))
      continue;
    std::optional<LinearForm> form = LinearForm::get(expr);
    if (!layout || !form)
      return INT64_MAX;
    // A quotient or remainder moves at most as fast as its dividend, so it counts as that.
    for (LinearForm::Term term : form->terms)
      if (term.expr.usesDim(loop))
        stride = addSizes(stride, multiplySizes(term.coefficient, layout->strides[dim]));
  }
  return isDynamic(stride) ? INT64_MAX : std::abs(stride);
}

namespace {

class IterationBuilder {
public:
  IterationBuilder(Operation *op, ArrayRef<FoldResult> ranges, IndexList indices)
      : op(op->as<linalg::StructuredOp>()), body(this->op.getBody()),
        maps(this->op.getIndexingMaps()), firstInit(this->op.getInputs().size()), ranges(ranges),
        indices(std::move(indices)) {}

  void build(Builder b) {
    // Independent loops go outermost, which leaves the order of the others' iterations as it was.
    for (unsigned loop : getIndependentLoops(op))
      if (!indices[loop])
        indices[loop] = enterCount(b, ranges[loop]);
    SmallVector<Value, 2> starts;
    if (llvm::all_of(*body, isEffectFree)) {
      OverlapIndex operands(op->getOperands());
      for (unsigned init = firstInit; init != maps.size(); ++init)
        if (canStayInRegister(init, operands)) {
          accumulators.push_back(init);
          starts.push_back(load(b, init));
        }
    }
    SmallVector<Value, 2> results = buildDependentLoops(b, starts);
    for (auto [init, result] : llvm::zip_equal(accumulators, results))
      store(b, init, result);
  }

private:
  /// Whether the loops that are left touch one element of the init, and no other operand can.
  bool canStayInRegister(unsigned init, const OverlapIndex &operands) {
    if (!body->getArgument(init).hasUses())
      return false;
    for (auto [loop, index] : llvm::enumerate(indices))
      for (AffineExpr expr : maps[init].getResults())
        if (!index && expr.usesDim(loop))
          return false;
    return operands.getOverlaps(op->getOperand(init)).size() <= 1;
  }

  SmallVector<Value, 2> buildDependentLoops(Builder b, ValueRange carried) {
    auto *open = llvm::find(indices, FoldResult());
    if (open == indices.end())
      return buildBody(b, carried);
    Context &context = b.getContext();
    scf::ForOp loop = enterCarryingLoop(
        b, {getIndex(context, 0), ranges[open - indices.begin()], getIndex(context, 1)}, carried);
    *open = loop.getInductionVar();
    SmallVector<Value, 2> yielded = buildDependentLoops(b, loop.getIterArgs());
    for (auto [use, value] : llvm::zip_equal(b.getInsertionPoint()->getUses(), yielded))
      use.set(value);
    return llvm::to_vector<2>(loop->getResults());
  }

  SmallVector<Value, 2> buildBody(Builder &b, ValueRange carried) {
    Mapping mapping;
    for (auto [init, value] : llvm::zip_equal(accumulators, carried))
      mapping.map(body->getArgument(init), value);
    for (Value argument : body->getArguments())
      if (argument.hasUses() && !mapping.contains(argument))
        mapping.map(argument, load(b, argument.getIndex()));

    SmallVector<std::pair<Value, Value>> indexValues;
    for (Operation *index : getIndexOps(op))
      indexValues.emplace_back(index->getResult(),
                               materialize(b, indices[index->as<linalg::IndexOp>().getDim()]));
    for (Operation *inner : *body)
      if (inner != body->back())
        b.clone(inner, mapping);
    allowFusedMultiplyAdds(op, mapping);
    for (auto [original, value] : indexValues) {
      Value copy = mapping.lookup(original);
      copy.replaceAllUsesWith(value);
      copy.getDefiningOp()->erase();
      mapping.map(original, value);
    }

    SmallVector<Value, 2> next;
    for (Use &yielded : body->back()->getUses()) {
      unsigned init = firstInit + yielded.getIndex();
      if (llvm::binary_search(accumulators, init))
        next.push_back(mapping.lookup(yielded.get()));
      else
        store(b, init, mapping.lookup(yielded.get()));
    }
    return next;
  }

  SmallVector<Value, 6> getElementIndices(Builder &b, unsigned operand) {
    IndexList known = indices;
    llvm::replace(known, FoldResult(), getIndex(b.getContext(), 0));
    SmallVector<Value, 6> element;
    for (AffineExpr expr : maps[operand].getResults())
      element.push_back(materialize(b, makeApply(b, expr, known)));
    return element;
  }

  Value load(Builder &b, unsigned operand) {
    Value source = op->getOperand(operand);
    if (!source.getType().is<MemRefType>())
      return source;
    return memref::LoadOp::create(b, source, getElementIndices(b, operand)).getResult();
  }

  void store(Builder &b, unsigned operand, Value value) {
    memref::StoreOp::create(b, value, op->getOperand(operand), getElementIndices(b, operand));
  }

  linalg::StructuredOp op;
  Block *body;
  SmallVector<AffineMap> maps;
  unsigned firstInit;
  ArrayRef<FoldResult> ranges;
  IndexList indices;
  /// The operand numbers of the inits that the dependent loops carry.
  SmallVector<unsigned, 2> accumulators;
};

} // namespace

void buildIterations(Builder b, Operation *op, ArrayRef<FoldResult> ranges, IndexList indices) {
  IterationBuilder(op, ranges, std::move(indices)).build(b);
}

ForallBounds::ForallBounds(Operation *forall) {
  auto op = forall->as<scf::ForallOp>();
  Context &context = op->getContext();
  lower = joinMixed(context, op.getStaticLowerBound(), op.getDynamicLowerBound());
  upper = joinMixed(context, op.getStaticUpperBound(), op.getDynamicUpperBound());
  steps = joinMixed(context, op.getStaticStep(), op.getDynamicStep());
}

IndexList getTripCounts(Builder &b, Operation *forall) {
  ForallBounds bounds(forall);
  IndexList counts;
  for (auto [lower, upper, step] : llvm::zip_equal(bounds.lower, bounds.upper, bounds.steps)) {
    FoldResult count = ceilDivIndex(b, subIndex(b, upper, lower), step);
    if (getLowerBound(count).value_or(-1) < 0)
      count = maxIndex(b, count, getIndex(b.getContext(), 0));
    counts.push_back(count);
  }
  return counts;
}

void inlineIteration(Rewriter &rewriter, Operation *forall, Builder b,
                     ArrayRef<FoldResult> numbers) {
  ForallBounds bounds(forall);
  SmallVector<Value, 6> indices;
  for (auto [lower, step, number] : llvm::zip_equal(bounds.lower, bounds.steps, numbers))
    indices.push_back(materialize(b, addIndex(b, lower, mulIndex(b, number, step))));
  rewriter.setInsertionPoint(b.getBlock(), b.getInsertionPoint());
  rewriter.inlineBlock(forall->getRegion().front(), indices);
  rewriter.eraseOp(forall);
}

void lowerToLoops(Rewriter &rewriter, Operation *op) {
  op = makeStructured(rewriter, op);
  rewriter.startAt(op);
  Builder b = rewriter;
  if (op->is<scf::ForallOp>()) {
    IndexList numbers = getTripCounts(b, op);
    for (FoldResult &number : numbers)
      number = enterCount(b, number);
    return inlineIteration(rewriter, op, b, numbers);
  }
  IndexList ranges = getLoopRanges(b, op);
  buildIterations(b, op, ranges, IndexList(ranges.size()));
  rewriter.eraseOp(op);
}

} // namespace opsmith
