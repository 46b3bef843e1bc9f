/// Splitting a long argmax or argmin into reductions that threads can share.
///
///   extremum = max(init, x[i] for all i)
///   selected = min(i for which x[i] == extremum)
///   results  = the original body, for i = selected
///
/// Front ends differ in how their bodies treat NaN, and some depend on the order. So if `extremum`
/// is NaN, the last op runs the original body for every `i`.
#include "../Bufferize/Tensors.h"
#include "GenericPlan.h"
#include "Reshapes.h"
#include "SelectionAnalysis.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Normalize.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/Support/MathExtras.h"

namespace opsmith {
namespace {

using linalg::StructuredOp;
using Analysis = SelectionAnalysis;
using Operand = GenericPlan::Operand;

/// With fewer terms or more results, one thread for each result is faster than three more ops.
constexpr int64_t kMinTerms = 1024;
constexpr int64_t kMaxResults = 1 << 14;

struct Argmax {
  Analysis analysis;
  Analysis::Mask keyMask;
  unsigned keyResult;
  /// Whether the last of several equal elements is selected.
  bool prefersLast;
};

/// Whether `value` is the index of `loop`, in the body of `op` or read from a tensor of indices.
bool isLoopIndex(StructuredOp op, Value value, int64_t loop) {
  if (auto cast = value.getDefiningOp<arith::IndexCastOp>())
    value = cast->getOperand(0);
  if (auto index = value.getDefiningOp<linalg::IndexOp>())
    return int64_t(index.getDim()) == loop;
  return llvm::any_of(GenericPlan(op).inputs, [&](const Operand &input) {
    Value element = getElementwiseValue(input.value.getDefiningOp());
    if (input.argument != value || !element)
      return false;
    auto producer = input.value.getDefiningOp()->as<StructuredOp>();
    return llvm::any_of(
        llvm::zip_equal(input.map.getResults(), producer.getIndexingMaps().back().getResults()),
        [&](auto indices) {
          auto [readIndex, writeIndex] = indices;
          return readIndex.asDim() == loop && producer.getInputs().empty() &&
                 isLoopIndex(producer, element, *writeIndex.asDim());
        });
  });
}

bool dependsOnAccumulators(const GenericPlan &plan, Value value) {
  return dependsOn(value, plan.inits[0].argument.getBlock(),
                   {plan.inits[0].argument, plan.inits[1].argument});
}

std::optional<Argmax> matchArgmax(const GenericPlan &plan, unsigned keyResult, int64_t loop,
                                  int64_t termCount) {
  Analysis analysis(plan.inits[keyResult].argument, plan.inits[1 - keyResult].argument);
  Value index = plan.yielded[1 - keyResult];
  std::optional<Analysis::Mask> keyMask = analysis.evaluateExtremum(plan.yielded[keyResult]);
  if (!keyMask || analysis.hasIndexComparison)
    return std::nullopt;
  std::optional<Analysis::Mask> laterMask = analysis.evaluateChoice(index, analysis.index);
  analysis.indexOrdering = Analysis::kLess;
  std::optional<Analysis::Mask> earlierMask = analysis.evaluateChoice(index, analysis.index);
  if (!laterMask || !analysis.index.element ||
      !analysis.evaluateExtremum(plan.yielded[keyResult]) ||
      dependsOnAccumulators(plan, analysis.key.element) ||
      dependsOnAccumulators(plan, analysis.index.element))
    return std::nullopt;
  // The index follows the key, and ties go either to the first element or always to the new one.
  bool prefersLast = *laterMask & Analysis::kEqual;
  if (((*laterMask ^ *keyMask) | (*earlierMask ^ *keyMask)) &
      (Analysis::kLess | Analysis::kGreater))
    return std::nullopt;
  if (analysis.hasIndexComparison) {
    Type type = index.getType();
    bool isIncreasing = isLoopIndex(plan.op, analysis.index.element, loop) &&
                        (type.isIndex() || type.getBitWidth() >= 64 ||
                         (!isDynamic(termCount) && llvm::isIntN(type.getBitWidth(), termCount)));
    if (prefersLast || !isIncreasing)
      return std::nullopt;
  }
  return Argmax{analysis, *keyMask, keyResult, prefersLast};
}

Value buildEquality(Builder &b, Value lhs, Value rhs) {
  return lhs.getType().is<FloatType>()
             ? arith::CmpFOp::create(b, arith::CmpFPredicate::OEQ, lhs, rhs).getResult()
             : arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lhs, rhs).getResult();
}

class ArgmaxSplitter {
public:
  ArgmaxSplitter(Rewriter &rewriter, StructuredOp op, const Argmax &argmax, int64_t loop)
      : rewriter(rewriter), op(op), original(op), argmax(argmax), loop(loop),
        keyInit(original.inits[argmax.keyResult]), inBody(Builder::before(op.getBody()->back())) {}

  StructuredOp split() {
    rewriter.startAt(op);
    termCount = materialize(rewriter, getLoopRanges(rewriter, op)[loop]);
    Value extremum = buildExtremum();
    StructuredOp results = buildResults(extremum, buildSelectedIndex(extremum));
    replaceAndPrune(rewriter, op, results->getResults(), results);
    return results;
  }

private:
  Value buildExtremum() {
    GenericPlan plan = original;
    plan.inits = {keyInit};
    plan.yielded = {argmax.analysis.buildExtremum(inBody, argmax.keyMask, /*propagatesNaN=*/true)};
    return plan.build(rewriter)->getResult();
  }

  /// The index of the selected element, or one outside the loop's range if the init is selected.
  Value buildSelectedIndex(Value extremum) {
    Value none = argmax.prefersLast ? makeIndexConstant(rewriter, -1) : termCount;
    // The old body only serves as a template from here on, so it may have another argument.
    Value selectedIndex = op.getBody()->addArgument(none.getType());
    Value isExtremum = buildEquality(inBody, argmax.analysis.key.element, keyInit.argument);
    Value index = linalg::IndexOp::create(inBody, loop).getResult();
    index = arith::SelectOp::create(inBody, isExtremum, index, none).getResult();
    GenericPlan plan = original;
    plan.inputs.push_back({extremum, keyInit.map, keyInit.argument});
    Value init = linalg::FillOp::create(rewriter, none,
                                        buildEmptyLike(rewriter, keyInit.value, none.getType()))
                     ->getResult();
    plan.inits = {{init, keyInit.map, selectedIndex}};
    plan.yielded = {argmax.prefersLast
                        ? arith::MaxSIOp::create(inBody, index, selectedIndex).getResult()
                        : arith::MinSIOp::create(inBody, index, selectedIndex).getResult()};
    return plan.build(rewriter)->getResult();
  }

  StructuredOp buildResults(Value extremum, Value selectedIndex) {
    Context &context = op->getContext();
    unsigned rank = keyInit.map.getNumResults();
    SmallVector<Value, 2> empties;
    for (const Operand &init : original.inits)
      empties.push_back(buildEmptyLike(rewriter, keyInit.value, init.argument.getType()));
    Operation *generic = linalg::GenericOp::create(
        rewriter, {extremum, selectedIndex, original.inits[0].value, original.inits[1].value},
        empties, SmallVector<AffineMap>(6, AffineMap::getIdentity(context, rank)),
        SmallVector<Attribute>(
            rank, linalg::IteratorTypeAttr::get(context, linalg::IteratorType::parallel)));
    Block *body = generic->getRegion().front();
    Builder b = rewriter;
    b.setInsertionPointToEnd(body);
    SmallVector<Value, 6> indices(original.loops.size());
    for (auto [dim, index] : llvm::enumerate(keyInit.map.getResults()))
      indices[*index.asDim()] = linalg::IndexOp::create(b, dim).getResult();

    Value zero = makeIndexConstant(b, 0), one = makeIndexConstant(b, 1);
    Value first = body->getArgument(1), last = arith::AddIOp::create(b, first, one).getResult();
    Value isNumber = buildEquality(b, body->getArgument(0), body->getArgument(0));
    first = arith::MaxSIOp::create(b, first, zero).getResult();
    last = arith::MinSIOp::create(b, last, termCount).getResult();
    first = arith::SelectOp::create(b, isNumber, first, zero).getResult();
    last = arith::SelectOp::create(b, isNumber, last, termCount).getResult();
    auto iterations = scf::ForOp::create(b, first, last, one, body->getArguments().slice(2, 2));
    SmallVector<Value, 6> results = iterations->getResults().toVector();
    // Unlike a selection, `arith.maximumf` orders -0 below +0, which may follow the selected index.
    Value &key = results[argmax.keyResult];
    if (!original.yielded[argmax.keyResult].getDefiningOp<arith::SelectOp>())
      key = arith::SelectOp::create(b, isNumber, body->getArgument(0), key).getResult();
    linalg::YieldOp::create(b, results);

    b.setInsertionPointToEnd(iterations.getRegion().front());
    indices[loop] = iterations.getInductionVar();
    buildIteration(b, indices, iterations.getIterArgs());
    return generic->as<StructuredOp>();
  }

  /// Builds the original body for the iteration at `indices`, and yields its results.
  void buildIteration(Builder &b, ArrayRef<Value> indices, ValueRange accumulators) {
    Mapping mapping;
    for (auto [init, accumulator] : llvm::zip_equal(original.inits, accumulators))
      mapping.map(init.argument, accumulator);
    for (const Operand &input : original.inputs) {
      SmallVector<Value, 6> position;
      for (AffineExpr index : input.map.getResults())
        position.push_back(indices[*index.asDim()]);
      if (input.argument)
        mapping.map(input.argument,
                    bufferizer::isTensor(input.value)
                        ? tensor::ExtractOp::create(b, input.value, position).getResult()
                        : input.value);
    }
    for (Operation *inner : originalOps)
      if (auto index = inner->as<linalg::IndexOp>())
        mapping.map(index.getResult(), indices[index.getDim()]);
      else
        b.clone(inner, mapping);
    scf::YieldOp::create(
        b, {mapping.lookup(original.yielded[0]), mapping.lookup(original.yielded[1])});
  }

  Rewriter &rewriter;
  StructuredOp op;
  GenericPlan original;
  const Argmax &argmax;
  int64_t loop;
  Operand keyInit;
  /// Appends to the body of `op`, which the first two ops copy.
  Builder inBody;
  SmallVector<Operation *> originalOps{op.getBody()->begin(), ListIterator(op.getBody()->back())};
  Value termCount;
};

} // namespace

StructuredOp splitArgmax(Rewriter &rewriter, StructuredOp op) {
  if (op->getNumResults() != 2 || !llvm::all_of(*op.getBody(), isEffectFree))
    return op;
  GenericPlan plan(op);
  AffineMap resultMap = plan.inits[0].map;
  if (!plan.inits[0].argument || !plan.inits[1].argument || resultMap != plan.inits[1].map ||
      resultMap.getNumResults() + 1 != resultMap.getNumDims() ||
      !llvm::all_of(plan.getOperands(),
                    [](Operand &operand) { return operand.map.asProjection(); }))
    return op;
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  int64_t loop = 0, resultCount = 1;
  for (auto [candidate, range] : llvm::enumerate(ranges))
    if (!usesLoop(resultMap, candidate))
      loop = int64_t(candidate);
    else if (!isDynamic(range))
      resultCount = std::min(resultCount * std::min(range, kMaxResults), kMaxResults);
  if (resultCount == kMaxResults || (!isDynamic(ranges[loop]) && ranges[loop] < kMinTerms))
    return op;
  for (unsigned keyResult : {0, 1})
    if (std::optional<Argmax> argmax = matchArgmax(plan, keyResult, loop, ranges[loop]))
      return ArgmaxSplitter(rewriter, op, *argmax, loop).split();
  return op;
}

} // namespace opsmith
