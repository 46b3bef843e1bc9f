#include "opsmith/Transforms/LoopAccesses.h"

#include "RowGathers.h"
#include "opsmith/Dialect/Affine/Composer.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <numeric>

namespace opsmith {

using Spread = LoopAccesses::Spread;

static MemRefType getType(const LoopAccess &access) {
  return access.memref.getType().as<MemRefType>();
}

int64_t LoopAccess::getElementBytes() const {
  return DenseElementsAttr::getElementBytes(getType(*this).getElementType());
}

bool LoopAccess::ignores(const Axis &axis) const {
  auto usesAxis = [&](AffineExpr index) {
    return llvm::any_of(axis, [&](int64_t loop) { return index.usesDim(loop); });
  };
  return llvm::none_of(indices, usesAxis) &&
         llvm::none_of(llvm::make_first_range(bounds), usesAxis);
}

bool LoopAccess::isSpreadAlong(const Axis &axis) const {
  return ignores(axis) && llvm::any_of(distances, [](double distance) { return distance != 0; });
}

static bool isSupported(const LoopAccess &access) {
  std::optional<StridedLayout> layout = getType(access).getStridedLayout();
  auto isNegative = [](int64_t stride) { return stride < 0 && !isDynamic(stride); };
  return layout && llvm::none_of(layout->strides, isNegative) &&
         !getType(access).getElementType().is<ComplexType>() &&
         llvm::is_contained({1, 2, 4, 8}, access.getElementBytes());
}

static void measureDistances(LoopAccess &access, size_t numLoops, size_t numSymbols) {
  MemRefType type = getType(access);
  SmallVector<int64_t, 6> known = type.getStridedLayout()->strides;
  SmallVector<double, 6> strides(known.begin(), known.end());
  double next = 1;
  auto cover = [&](size_t dim) {
    int64_t size = type.getShape()[dim];
    next = std::max(next, strides[dim] * double(isDynamic(size) ? kTypicalSize : size));
  };
  for (bool dynamic : {false, true})
    for (size_t dim : llvm::reverse(llvm::seq(known.size())))
      if (isDynamic(known[dim]) == dynamic) {
        strides[dim] = dynamic ? next : strides[dim];
        cover(dim);
      }

  SmallVector<int64_t, 8> origin(numLoops), symbols(numLoops + numSymbols, kTypicalSize);
  for (size_t loop : llvm::seq(numLoops)) {
    SmallVector<int64_t, 8> step = origin;
    step[loop] = 1;
    double distance = 0;
    for (auto [index, stride] : llvm::zip_equal(access.indices, strides))
      distance += stride * (double(index.evaluate(step, symbols).value_or(0)) -
                            double(index.evaluate(origin, symbols).value_or(0)));
    access.distances.push_back(std::abs(distance));
  }
}

/// Null unless the index is affine in the loops and in values from outside the op.
AffineExpr LoopAccesses::readIndex(Value index) {
  Context &context = op->getContext();
  affine::Composer composer(context);
  auto translate = [&](auto &self, AffineExpr expr) -> AffineExpr {
    if (expr.isBinary()) {
      AffineExpr lhs = self(self, expr.getLhs()), rhs = self(self, expr.getRhs());
      bool isAffine = lhs && rhs &&
                      (rhs.isSymbolic() || expr.getAffineKind() == AffineKind::Add ||
                       (expr.getAffineKind() == AffineKind::Mul && lhs.isSymbolic()));
      return isAffine ? AffineExpr::binary(expr.getAffineKind(), lhs, rhs) : AffineExpr();
    }
    if (expr.asConstant())
      return expr;
    Value value = composer.getValue(expr);
    if (!op->definesInside(value)) {
      if (!llvm::is_contained(symbols, value))
        symbols.push_back(value);
      return AffineExpr::symbol(context,
                                ranges.size() + (llvm::find(symbols, value) - symbols.begin()));
    }
    auto loop = value.getDefiningOp<linalg::IndexOp>();
    return loop && loop->getParentOp() == op ? AffineExpr::dim(context, loop.getDim())
                                             : AffineExpr();
  };
  return translate(translate, composer.getExpr(index));
}

bool LoopAccesses::readBounds(Value condition, LoopAccess &access) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return readBounds(both->getOperand(0), access) && readBounds(both->getOperand(1), access);
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::ult ||
      !compare->getOperand(0).getType().isIndex())
    return false;
  Value limit = compare->getOperand(1);
  Attribute constant = getConstant(limit);
  AffineExpr index = readIndex(compare->getOperand(0));
  access.bounds.emplace_back(index, constant ? FoldResult(constant) : limit);
  return index && (constant || !op->definesInside(limit));
}

std::optional<LoopAccess> LoopAccesses::readLoad(Operation *inner) {
  auto load = inner->as<memref::LoadOp>();
  if (!load || op->definesInside(load.getMemref()))
    return std::nullopt;
  LoopAccess access{0, load.getMemref(), load.getResult()};
  for (Value index : load.getIndices())
    access.indices.push_back(readIndex(index));
  for (; inner->getParentOp() != op; inner = inner->getParentOp()) {
    auto guard = inner->getParentOp()->as<scf::IfOp>();
    if (!guard || inner->getBlock() != guard.getThenRegion().front() ||
        !readBounds(guard.getCondition(), access))
      return std::nullopt;
  }
  if (llvm::is_contained(access.indices, AffineExpr()) || !isSupported(access))
    return std::nullopt;
  return access;
}

OrRefusal<LoopAccesses> LoopAccesses::get(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured || !isLoopNest(op) || structured.getInputs().size() == op->getNumOperands())
    return Refusal(op, "expected a structured op that writes to memrefs");
  if (OrRefusal<PromotionRequests> requests = getPromotionRequests(op);
      requests && !requests->empty())
    return Refusal(op, "its 'lowering_config' says how to stage its operands");
  LoopAccesses found;
  found.op = op;
  found.ranges = getStaticLoopRanges(op);
  found.sources = getLoopSources(op);
  Block *body = structured.getBody();
  size_t numInputs = structured.getInputs().size();
  for (auto [number, map] : llvm::enumerate(structured.getIndexingMaps())) {
    LoopAccess access{int64_t(number), op->getOperand(number), {}, number >= numInputs};
    if (number < body->getArguments().size() && body->getArgument(number).hasUses())
      access.element = body->getArgument(number);
    if (!access.memref.getType().is<MemRefType>() || (!access.isInit && !access.element))
      continue;
    if (!isSupported(access) || map.getNumSymbols() != 0)
      return Refusal(op, "operand " + Twine(number) +
                             " needs strides that are not negative, and elements of 1, 2, 4 or 8 "
                             "bytes");
    llvm::append_range(access.indices, map.getResults());
    found.accesses.push_back(access);
  }
  int64_t number = op->getNumOperands();
  // Kernels perform accesses before the body, so a load that an assertion may guard is not one.
  bool followsAssertion = false;
  SmallVector<Operation *, 1> otherReads;
  for (Operation *top : *body)
    top->walkPostOrder([&](Operation *inner) {
      if (inner->is<cf::AssertOp>()) {
        followsAssertion = true;
      } else if (std::optional<LoopAccess> access =
                     followsAssertion ? std::nullopt : found.readLoad(inner)) {
        access->number = number++;
        found.accesses.push_back(*access);
      } else if (inner->getRegions().empty() && !isEffectFree(inner)) {
        otherReads.push_back(inner);
      }
    });
  for (LoopAccess &access : found.accesses)
    measureDistances(access, found.ranges.size(), found.symbols.size());
  if (std::optional<int64_t> loop = findRowGatherLoop(found, otherReads)) {
    found.rowGathers = otherReads;
    found.rowGatherLoop = *loop;
  } else {
    found.hasOtherReads = !otherReads.empty();
  }
  return found;
}

const LoopAccess &LoopAccesses::getFirstInit() const {
  return *llvm::find_if(accesses, [](const LoopAccess &access) { return access.isInit; });
}

int64_t LoopAccesses::getSize(ArrayRef<int64_t> loops) const {
  int64_t size = 1;
  for (int64_t loop : loops)
    size = multiplySizes(size, ranges[loop]);
  return size;
}

FoldResult LoopAccesses::buildSize(Builder &b, ArrayRef<int64_t> loops) const {
  FoldResult size = getIndex(b.getContext(), 1);
  for (int64_t loop : loops)
    size = mulIndex(b, size, opsmith::getSize(b, sources[loop].operand, sources[loop].dim));
  return size;
}

/// `kDynamic` unless every step of the loop moves the access by the same known amount.
int64_t LoopAccesses::getStride(const LoopAccess &access, int64_t loop) const {
  int64_t total = 0;
  SmallVector<int64_t, 6> strides = getType(access).getStridedLayout()->strides;
  for (auto [index, stride] : llvm::zip_equal(access.indices, strides)) {
    std::optional<LinearForm> form = LinearForm::get(index);
    if (!form)
      return kDynamic;
    for (auto [term, coefficient] : form->terms)
      if (term.usesDim(loop))
        total = term.isBinary() ? kDynamic : addSizes(total, multiplySizes(coefficient, stride));
  }
  return total;
}

bool LoopAccesses::continues(const LoopAccess &access, int64_t outer, int64_t inner) const {
  auto usesEither = [&](AffineExpr index) { return index.usesDim(outer) || index.usesDim(inner); };
  if (llvm::any_of(llvm::make_first_range(access.bounds), usesEither))
    return false;
  int64_t reach = multiplySizes(getStride(access, inner), ranges[inner]);
  if (!isDynamic(reach) && reach == getStride(access, outer))
    return true;
  // Neighbouring dimensions of a row-major operand, whatever their sizes.
  MemRefType type = getType(access);
  SmallVector<AffineExpr, 6> indices;
  for (auto [index, size] : llvm::zip_equal(access.indices, type.getShape()))
    if (size != 1)
      indices.push_back(index);
  auto *first = llvm::find_if(indices, usesEither);
  return !type.getLayout() && access.number < op->getNumOperands() &&
         llvm::count_if(indices, usesEither) == 2 && first[0].asDim() == outer &&
         first[1].asDim() == inner;
}

SmallVector<LoopRun, 4> LoopAccesses::getRuns(const LoopAccess &access, const Axis &axis) const {
  SmallVector<LoopRun, 4> runs;
  for (size_t end = axis.size(), start = end; start-- != 0;)
    if (start == 0 || !continues(access, axis[start - 1], axis[start]))
      runs.push_back(ArrayRef(axis).take_front(std::exchange(end, start)).drop_front(start));
  return runs;
}

SmallVector<unsigned, 8> LoopAccesses::sortAxes(const LoopAccess &access, ArrayRef<Axis> axes) {
  auto order = llvm::to_vector<8>(llvm::seq<unsigned>(axes.size()));
  auto getKey = [&](unsigned axis) {
    double distance = access.distances[axes[axis].back()];
    return distance == 0 ? HUGE_VAL : distance;
  };
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(getKey(a), b) < std::pair(getKey(b), a);
  });
  return order;
}

/// What an index is while `loop` takes `steps` steps from a multiple of that many: one number, or
/// consecutive ones from such a multiple, or neither.
static Spread classify(AffineExpr index, int64_t loop, int64_t steps) {
  std::optional<LinearForm> form = LinearForm::get(index);
  if (!form)
    return Spread::Scattered;
  bool isAligned = form->constant % steps == 0, counts = false;
  for (auto [term, coefficient] : form->terms) {
    Spread spread = term.usesDim(loop) ? Spread::Vector : Spread::One;
    if (spread == Spread::Vector && term.isBinary()) {
      AffineKind kind = term.getAffineKind();
      spread = classify(term.getLhs(), loop, steps);
      bool cutsBetweenVectors = (kind == AffineKind::Mod || kind == AffineKind::FloorDiv) &&
                                term.getRhs().asConstant().value_or(1) % steps == 0;
      if (spread == Spread::Scattered || term.getRhs().usesDim(loop) ||
          (spread == Spread::Vector && !cutsBetweenVectors))
        return Spread::Scattered;
      spread = kind == AffineKind::Mod ? spread : Spread::One;
    }
    if (spread == Spread::One)
      isAligned &= coefficient % steps == 0;
    else if (coefficient != 1 || std::exchange(counts, true))
      return Spread::Scattered;
  }
  return !counts ? Spread::One : isAligned ? Spread::Vector : Spread::Scattered;
}

Spread LoopAccesses::getSpread(const LoopAccess &access, ArrayRef<Axis> axes, unsigned axis,
                               int64_t steps, Precondition *needs) const {
  if (steps == 1)
    return Spread::One;
  Builder b = Builder::before(op);
  bool holds = true;
  auto requireMultiple = [&](int64_t known, int64_t divisor, function_ref<FoldResult()> build) {
    holds &= isDynamic(known) || known % divisor == 0;
    if (isDynamic(known) && needs)
      needs->requireMultiple(build(), divisor);
  };
  LoopRun row = getRuns(access, axes[axis]).front();
  requireMultiple(getSize(row), steps, [&] { return buildSize(b, row); });
  for (auto [index, limit] : access.bounds) {
    Spread spread = classify(index, row.back(), steps);
    holds &= spread != Spread::Scattered;
    if (FoldResult end = limit; spread == Spread::Vector)
      requireMultiple(getConstantInt(end).value_or(kDynamic), steps, [&] { return end; });
  }

  SmallVector<AffineExpr, 6> kept(ranges.size(), AffineExpr::constant(b.getContext(), 0));
  for (const Axis &other : axes)
    for (LoopRun run : getRuns(access, other))
      kept[run.back()] = AffineExpr::dim(b.getContext(), run.back());
  SmallVector<Spread, 6> spreads;
  for (AffineExpr index : access.indices)
    spreads.push_back(classify(index.replace(kept), row.back(), steps));
  if (llvm::is_contained(spreads, Spread::Scattered) || llvm::count(spreads, Spread::Vector) > 1)
    return Spread::Scattered;
  if (!llvm::is_contained(spreads, Spread::Vector))
    return holds ? Spread::One : Spread::Scattered;

  StridedLayout layout = *getType(access).getStridedLayout();
  for (size_t dim : llvm::seq(spreads.size()))
    if (spreads[dim] == Spread::Vector)
      holds &= layout.strides[dim] == 1;
    else
      requireMultiple(layout.strides[dim],
                      steps / std::gcd(steps, access.indices[dim].replace(kept).getKnownDivisor()),
                      [&] { return Placement(b, access.memref).strides[dim]; });
  holds &= isDynamic(layout.offset) || layout.offset % steps == 0;
  if (needs)
    needs->requireAligned(access.memref, steps * access.getElementBytes());
  return holds ? Spread::Vector : Spread::Scattered;
}

int64_t LoopAccesses::getVectorWidth(ArrayRef<const LoopAccess *> group, ArrayRef<Axis> axes,
                                     unsigned axis, int64_t maxBytes) const {
  int64_t steps = std::max<int64_t>(maxBytes, 1);
  auto fits = [&](const LoopAccess *access) {
    Spread spread = getSpread(*access, axes, axis, steps);
    return spread == Spread::One ||
           (spread == Spread::Vector && steps * access->getElementBytes() <= maxBytes);
  };
  while (!llvm::all_of(group, fits))
    steps /= 2;
  return steps;
}

} // namespace opsmith
