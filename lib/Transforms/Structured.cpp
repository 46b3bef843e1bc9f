#include "opsmith/Transforms/Structured.h"

#include "Accesses.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/Twine.h"

namespace opsmith {

AffineMap getIndexingMap(Operation *op, unsigned operand) {
  if (auto generic = op->as<linalg::GenericOp>())
    return codec::readAttrs(generic.getIndexingMapsAttr())[operand].as<AffineMap>();
  return op->as<linalg::StructuredOp>().getIndexingMaps()[operand];
}

SmallVector<LoopSource, 6> getLoopSources(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  SmallVector<LoopSource, 6> sources(structured.getIteratorTypes().size());
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), structured.getIndexingMaps()))
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      if (!expr.asDim())
        continue;
      LoopSource &source = sources[*expr.asDim()];
      int64_t size = operand.getType().as<ShapedType>().getShape()[dim];
      if (!source.operand || (isDynamic(source.size) && !isDynamic(size)))
        source = {operand, static_cast<unsigned>(dim), size};
    }
  return sources;
}

namespace {

/// Drops from `loops` those whose index can be told from the value of `expr`. That is so for a loop
/// whose steps are longer than the reach of all the others, as `i` is in `4 * i + j` if `j < 4`.
void dropDetermined(SmallVectorImpl<unsigned> &loops, AffineExpr expr, ArrayRef<int64_t> ranges) {
  std::optional<LinearForm> form = LinearForm::get(expr);
  if (!form || !form->isLinear())
    return;
  auto &terms = form->terms;
  llvm::erase_if(terms, [&](auto &term) { return !llvm::is_contained(loops, *term.expr.asDim()); });
  llvm::sort(terms,
             [](auto &a, auto &b) { return std::abs(a.coefficient) < std::abs(b.coefficient); });
  while (!terms.empty()) {
    LinearForm::Term longest = terms.pop_back_val();
    int64_t reach = 0;
    for (auto [loop, coefficient] : terms)
      reach = addSizes(reach,
                       multiplySizes(std::abs(coefficient), addSizes(ranges[*loop.asDim()], -1)));
    if (isDynamic(reach) || reach >= std::abs(longest.coefficient))
      return;
    llvm::erase(loops, *longest.expr.asDim());
  }
}

/// Why any two iterations may touch the same memory; empty if they cannot.
std::string findHazard(linalg::StructuredOp op, ArrayRef<AffineMap> maps,
                       const OverlapIndex &index) {
  ValueRange operands = op->getOperands();
  size_t numInputs = op.getInputs().size();
  for (Operation *inner : *op.getBody()) {
    bool conflicts = false;
    forEachEffect(inner, [&](Value memref, uint8_t effects) {
      Value root = getViewRoot(memref);
      if (op->definesInside(root) && (getDeclaredEffects(root) & effect::Allocate))
        return;
      conflicts |= (effects & ~effect::Read) ||
                   llvm::any_of(index.getCandidates(memref), [&](unsigned other) {
                     return other >= numInputs && mayOverlap(operands[other], memref);
                   });
    });
    if (conflicts || !hasKnownEffects(inner))
      return ("'" + inner->getName() + "' in its body has effects on memory").str();
  }
  for (size_t init = numInputs; init < operands.size(); ++init) {
    if (mayOverlapItself(operands[init]))
      return ("the layout of operand " + Twine(init) + " may repeat elements").str();
    for (unsigned other : index.getCandidates(operands[init]))
      if (other < init && mayOverlap(operands[other], operands[init]) &&
          (maps[other] != maps[init] || !isSameOrDisjoint(operands[other], operands[init])))
        return ("operands " + Twine(other) + " and " + Twine(init) + " may overlap").str();
  }
  return {};
}

/// Whether the result is the same, but for rounding, whichever iteration comes first.
bool isOrderFree(Operation *op, Value accumulator) {
  if (op->is<arith::SubIOp, arith::SubFOp>())
    return op->getOperand(0) == accumulator;
  return op
      ->is<arith::AddIOp, arith::AddFOp, arith::MulIOp, arith::MulFOp, arith::AndIOp, arith::OrIOp,
           arith::XOrIOp, arith::MaxSIOp, arith::MaxUIOp, arith::MinSIOp, arith::MinUIOp,
           arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp, arith::MinNumFOp>();
}

} // namespace

SmallVector<int64_t, 6> getStaticLoopRanges(Operation *op) {
  SmallVector<int64_t, 6> ranges;
  for (const LoopSource &source : getLoopSources(op))
    ranges.push_back(source.size);
  return ranges;
}

IndexList getLoopRanges(Builder &b, Operation *op) {
  IndexList ranges;
  for (const LoopSource &source : getLoopSources(op))
    ranges.push_back(getSize(b, source.operand, source.dim));
  return ranges;
}

int64_t getLoopBound(Operation *op, unsigned loop) {
  int64_t least = kDynamic;
  for (auto [operand, map] :
       llvm::zip(op->getOperands(), op->as<linalg::StructuredOp>().getIndexingMaps()))
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      if (expr.asDim() != loop)
        continue;
      if (int64_t size = operand.getType().as<ShapedType>().getShape()[dim]; !isDynamic(size))
        return size;
      std::optional<int64_t> bound = getSizeUpperBound(operand, dim);
      if (bound && (isDynamic(least) || *bound < least))
        least = std::max<int64_t>(*bound, 0);
    }
  return least;
}

bool hasEmptyLoop(Operation *op) {
  for (auto [loop, range] : llvm::enumerate(getStaticLoopRanges(op)))
    if ((isDynamic(range) ? getLoopBound(op, loop) : range) == 0)
      return true;
  return false;
}

SmallVector<Operation *> getIndexOps(Operation *op) {
  SmallVector<Operation *> found;
  for (Operation *inner : *op->as<linalg::StructuredOp>().getBody())
    if (inner->is<linalg::IndexOp>())
      found.push_back(inner);
  return found;
}

Operation *getCombiner(Operation *op, unsigned init) {
  Block *body = op->as<linalg::StructuredOp>().getBody();
  Value accumulator =
      body->getArgument(op->getNumOperands() - body->back()->getNumOperands() + init);
  // A chain of one kind of op, such as (acc + x) + y, is as good as one.
  Operation *first = nullptr;
  while (accumulator.hasOneUse()) {
    Use *use = *accumulator.getUses().begin();
    Operation *user = use->getOwner();
    if (user == body->back())
      return use->getIndex() == init ? first : nullptr;
    if (!isOrderFree(user, accumulator) || (first && &first->getInfo() != &user->getInfo()))
      break;
    first = first ? first : user;
    accumulator = user->getResult();
  }
  return nullptr;
}

static void addContractFlag(Operation *op) {
  using Flags = arith::FastMathFlags;
  auto flags = op->getAttr("fastmath").as<arith::FastMathFlagsAttr>();
  op->setAttr("fastmath",
              arith::FastMathFlagsAttr::get(
                  op->getContext(), (flags ? flags.getValue() : Flags::none) | Flags::contract));
}

void allowFusedMultiplyAdds(Operation *op, const Mapping &clones) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!llvm::is_contained(structured.getIteratorTypes(), linalg::IteratorType::reduction))
    return;
  Operation *yield = structured.getBody()->back();
  for (unsigned init = 0; init != yield->getNumOperands(); ++init) {
    Operation *sum = getCombiner(op, init);
    if (!sum || !sum->is<arith::AddFOp, arith::SubFOp>())
      continue;
    for (; sum != yield; sum = (*sum->getResult().getUses().begin())->getOwner())
      for (Value term : sum->getOperands())
        if (term.getDefiningOp<arith::MulFOp>() && op->definesInside(term)) {
          addContractFlag(clones.lookup(term).getDefiningOp());
          addContractFlag(clones.lookup(sum->getResult()).getDefiningOp());
        }
  }
}

SmallVector<Dependence, 2> getDependences(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  SmallVector<AffineMap> maps = structured.getIndexingMaps();
  SmallVector<int64_t, 6> ranges = getStaticLoopRanges(op);
  if (llvm::is_contained(ranges, 0))
    return {};
  SmallVector<unsigned, 6> repeating;
  for (auto [loop, range] : llvm::enumerate(ranges))
    if (range != 1)
      repeating.push_back(loop);
  ValueRange operands = op->getOperands();
  OverlapScope scope;
  OverlapIndex index(operands);
  if (std::string hazard = findHazard(structured, maps, index); !hazard.empty())
    return {{repeating, false, hazard}};

  SmallVector<Dependence, 2> dependences;
  for (size_t numInputs = structured.getInputs().size(), init = numInputs; init < maps.size();
       ++init) {
    SmallVector<unsigned, 6> loops = repeating;
    for (AffineExpr expr : maps[init].getResults())
      dropDetermined(loops, expr, ranges);
    if (loops.empty())
      continue;
    // Through another operand, the body could see a partial result.
    bool isShared = index.getOverlaps(operands[init]).size() > 1;
    // If each iteration overwrites the element, the last one decides, and it is last in any order.
    bool lastDecides =
        !structured.getBody()->getArgument(init).hasUses() && maps[init].asProjection();
    dependences.push_back(
        {loops, !isShared && (lastDecides || getCombiner(op, init - numInputs)),
         ("several iterations update one element of operand " + Twine(init)).str()});
  }
  return dependences;
}

} // namespace opsmith
