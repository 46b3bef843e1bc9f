#include "opsmith/Transforms/TileCoalesced.h"

#include "../Staging.h"
#include "AccessBuilder.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Support/TileLayout.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Swizzles.h"
#include "opsmith/Transforms/Variants.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace opsmith {
namespace {

/// One way through the tile by all threads, in the order of the first of its accesses.
struct Sweep {
  SmallVector<const LoopAccess *, 4> accesses;
  Traversal traversal;
  /// Whether all of a thread's turns lie in one row, from its start to its end.
  bool staysInRow = false;
};

struct Stage {
  Sweep sweep;
  TileLayout layout;
  Value buffer;
};

/// A number `variable + constant`, where `variable` is below `count`, which divides `constant`.
struct Counter {
  AffineExpr variable;
  int64_t count;
  int64_t constant;

  /// `number / unit % size`, with as little of it as possible left for run time.
  AffineExpr getDigit(int64_t unit, int64_t size) const {
    int64_t span = unit * size, fixed = constant / unit % size;
    if (unit % count == 0)
      return AffineExpr::constant(variable.getContext(), fixed);
    if (count % unit == 0 && span % count == 0)
      return variable.floorDiv(unit) + fixed;
    AffineExpr quotient = (variable + constant % span).floorDiv(unit);
    return constant % span + count <= span ? quotient : quotient % size;
  }

  /// The sum over `digits` of each one's value times its `getFactor`. The first counts `unit`s.
  AffineExpr weigh(ArrayRef<Digit> digits, int64_t unit,
                   function_ref<int64_t(Digit)> getFactor) const {
    AffineExpr sum = AffineExpr::constant(variable.getContext(), 0);
    while (!digits.empty()) {
      int64_t factor = getFactor(digits.front()), size = 1;
      while (!digits.empty() && getFactor(digits.front()) == factor * size)
        size *= digits.consume_front().size;
      sum = sum + getDigit(unit, size) * factor;
      unit *= size;
    }
    return sum;
  }
};

class KernelBuilder {
public:
  KernelBuilder(Builder &b, const LoopAccesses &loops, const CoalescedTiling &tiling,
                MutableArrayRef<Stage> stages, const Sweep &output)
      : context(b.getContext()), loops(loops), tiling(tiling), stages(stages), output(output),
        memory(b, loops, tiling.axes) {}

  Operation *build(Builder b) {
    findLeads();
    IndexList counts;
    FoldResult total = index(1);
    for (auto [size, tile, lead] :
         llvm::reverse(llvm::zip_equal(memory.sizes, tiling.tileSizes, leads))) {
      counts.push_back(ceilDivIndex(b, addIndex(b, size, index(lead)), index(tile)));
      total = mulIndex(b, total, counts.back());
    }
    IndexList numbers = delinearize(b, enterBlocks(b, total), counts);
    for (auto [number, tile, lead] :
         llvm::zip_equal(llvm::reverse(numbers), tiling.tileSizes, leads))
      origin.push_back(subIndex(b, mulIndex(b, number, index(tile)), index(lead)));
    Value isInterior = findEdges(b);

    for (Stage &stage : stages) {
      Type element = stage.sweep.accesses.front()->element.getType();
      stage.buffer = makeWorkgroupAlloc(b, element, stage.layout.size);
      if (stage.layout.swizzle)
        stage.buffer = iree_codegen::SwizzleHintOp::create(
                           b, stage.buffer, getSwizzleAttr(context, *stage.layout.swizzle))
                           .getResult();
    }
    for (const Stage &stage : stages)
      buildSweep(b, stage.sweep, isInterior,
                 [&](Builder &inner, const Turn &turn) { writeStage(inner, stage, turn); });
    buildSweep(b, output, isInterior,
               [&](Builder &inner, const Turn &turn) { computeAndStore(inner, turn); });
    return b.getBlock()->getParentOp();
  }

private:
  /// One vector of one thread.
  struct Turn {
    const Traversal *traversal;
    Counter slot;
    /// The thread, and then the value that stands for the first `numShifted` digits.
    IndexList variables;
    size_t numShifted = 0;
    AccessBuilder::Span span = {};
    Value guard = {};
    /// For each access of the sweep.
    SmallVector<Values, 2> loaded = {};
  };

  FoldResult index(int64_t value) const { return getIndex(context, value); }

  /// A pad moves the rows of its source off the sectors. If the output's rows run along another
  /// axis, the tiles can start early by as much, and so read whole sectors.
  void findLeads() {
    leads.assign(tiling.axes.size(), 0);
    if (stages.size() != 1)
      return;
    const Traversal &traversal = stages.front().sweep.traversal;
    const LoopAccess &access = *stages.front().sweep.accesses.front();
    const Axis &axis = tiling.axes[traversal.vectorAxis];
    int64_t sector = kSectorBytes / access.getElementBytes();
    if (traversal.vector != 1 || traversal.vectorAxis == output.traversal.vectorAxis ||
        axis.size() != 1 || access.bounds.empty() || access.indices.empty() ||
        tiling.tileSizes[traversal.vectorAxis] % sector != 0)
      return;
    std::optional<LinearForm> form = LinearForm::get(access.indices.back());
    int64_t row = access.memref.getType().as<MemRefType>().getShape().back();
    if (form && form->terms.size() == 1 && access.distances[axis.front()] == 1 &&
        (isDynamic(row) || row % sector == 0))
      leads[traversal.vectorAxis] = floorMod(form->constant, sector);
  }

  Value isInAxis(Builder &b, unsigned axis, FoldResult first, FoldResult last) const {
    return conjoin(b, leads[axis] == 0 ? Value() : isBelow(b, index(-1), first),
                   isBelow(b, last, memory.sizes[axis]));
  }

  /// Finds the axes that tiles may stick out of. Returns the condition under which this tile does
  /// not, or null if too few tiles are like that to deserve code of their own.
  Value findEdges(Builder &b) {
    double interiorShare = 1;
    Value isInterior;
    for (auto [axis, tile] : llvm::enumerate(tiling.tileSizes)) {
      int64_t size = loops.getSize(tiling.axes[axis]);
      if (tile == 1 || (!isDynamic(size) && size % tile == 0 && leads[axis] == 0))
        continue;
      raggedAxes.push_back(axis);
      if (int64_t end = addSizes(size, leads[axis]); !isDynamic(end))
        interiorShare *= double(std::max<int64_t>(end / tile - (leads[axis] != 0), 0)) /
                         double(ceilDiv(end, tile));
      FoldResult last = addIndex(b, origin[axis], index(tile - 1));
      isInterior = conjoin(b, isInterior, isInAxis(b, axis, origin[axis], last));
    }
    return interiorShare > 0.5 ? isInterior : Value();
  }

  FoldResult weigh(Builder &b, const Turn &turn, function_ref<int64_t(Digit)> getFactor) const {
    ArrayRef<Digit> digits = turn.traversal->digits;
    ArrayRef<Digit> row = digits.take_front(turn.numShifted);
    int64_t length = 1;
    for (Digit digit : row)
      length *= digit.size;
    Counter shifted{AffineExpr::symbol(context, 1), length, 0};
    return makeApply(b,
                     shifted.weigh(row, 1, getFactor) +
                         turn.slot.weigh(digits.drop_front(row.size()), length, getFactor),
                     turn.variables);
  }

  IndexList getPoint(Builder &b, const Turn &turn) const {
    IndexList point;
    for (unsigned axis : llvm::seq(origin.size()))
      point.push_back(addIndex(b, origin[axis], weigh(b, turn, [&](Digit digit) {
                                 return digit.axis == axis ? digit.weight : 0;
                               })));
    return point;
  }

  void alignToSectors(Builder &b, const Sweep &sweep, Turn &turn) const {
    const LoopAccess &access = *sweep.accesses.front();
    auto [length, count] = countAlignedBytes(access, tiling.axes, sweep.traversal);
    if (length == 0)
      return;
    Turn start = turn;
    start.numShifted = count;
    AffineExpr slot = turn.slot.variable + turn.slot.constant,
               column = turn.slot.getDigit(1, length);
    IndexList operands = {turn.variables[0], memory.getOffset(b, access, getPoint(b, start))};
    AffineExpr rowStart = length % kSectorBytes == 0 ? slot * 0 : slot - column;
    FoldResult shift =
        makeApply(b, (rowStart - AffineExpr::symbol(context, 1)) % kSectorBytes, operands);
    if (getConstantInt(shift) == 0)
      return;
    FoldResult moved = addIndex(b, makeApply(b, column, operands), shift);
    turn.variables[1] = delinearize(b, moved, {index(length), index(kSectorBytes)}).front();
    turn.numShifted = count;
  }

  Turn startTurn(Builder &b, const Sweep &sweep, Value thread, int64_t first, bool atEdge) const {
    const Traversal &traversal = sweep.traversal;
    Turn turn{
        &traversal, {AffineExpr::symbol(context, 0), tiling.threads, first}, {thread, index(0)}};
    alignToSectors(b, sweep, turn);
    turn.span = {getPoint(b, turn), traversal.vectorAxis, traversal.vector};
    if (int64_t left = traversal.countVectors() - first; left < tiling.threads)
      turn.guard = isBelow(b, thread, index(left));
    if (atEdge)
      for (unsigned axis : raggedAxes)
        turn.guard =
            conjoin(b, turn.guard, isInAxis(b, axis, turn.span.point[axis], turn.span.point[axis]));
    return turn;
  }

  /// What a row shares is read in its first turn, whose guard holds if any later one's does.
  void load(Builder &b, const Sweep &sweep, MutableArrayRef<Turn> turns) const {
    Turn &turn = turns.back();
    for (auto [number, access] : llvm::enumerate(sweep.accesses))
      if (!access->element)
        turn.loaded.emplace_back();
      else if (turns.size() > 1 && sweep.staysInRow && access->ignores(tiling.axes[turn.span.axis]))
        turn.loaded.push_back(turns.front().loaded[number]);
      else
        turn.loaded.push_back(memory.load(b, *access, turn.span, turn.guard));
  }

  using Finish = function_ref<void(Builder &, const Turn &)>;

  void buildTurns(Builder b, const Sweep &sweep, Value thread, bool atEdge, Finish finish) const {
    std::vector<Turn> turns;
    for (int64_t first = 0; first < sweep.traversal.countVectors(); first += tiling.threads) {
      turns.push_back(startTurn(b, sweep, thread, first, atEdge));
      load(b, sweep, turns);
    }
    for (const Turn &turn : turns) {
      Builder inner = b;
      if (turn.guard)
        enterIf(inner, turn.guard);
      finish(inner, turn);
    }
  }

  void buildSweep(Builder b, const Sweep &sweep, Value isInterior, Finish finish) const {
    Value thread = enterThreads(b, tiling.threads);
    if (!isInterior)
      return buildTurns(b, sweep, thread, true, finish);
    Branches branches = makeIf(b, isInterior, {});
    for (Block *block : {branches.thenBlock, branches.elseBlock}) {
      b.setInsertionPointToEnd(block);
      b.setInsertionPoint(scf::YieldOp::create(b));
      buildTurns(b, sweep, thread, block == branches.elseBlock, finish);
    }
  }

  /// Visits the pieces of a turn's vector that lie together in a staged tile.
  void
  forEachPiece(Builder &b, const TileLayout &layout, const Turn &turn,
               function_ref<void(FoldResult offset, int64_t first, int64_t width)> visit) const {
    FoldResult start =
        weigh(b, turn, [&](Digit digit) { return layout.getOffset(digit.axis, digit.weight); });
    int64_t width = layout.getAccessWidth(*turn.traversal);
    for (int64_t first = 0; first != turn.span.steps; first += width)
      visit(addIndex(b, start, index(layout.getOffset(turn.span.axis, first))), first, width);
  }

  void writeStage(Builder &b, const Stage &stage, const Turn &turn) const {
    forEachPiece(b, stage.layout, turn, [&](FoldResult offset, int64_t first, int64_t width) {
      storeRow(b, stage.buffer, offset, ArrayRef(turn.loaded.front()).slice(first, width));
    });
  }

  void computeAndStore(Builder &b, const Turn &turn) const {
    SmallVector<Mapping, 0> elements(turn.span.steps);
    for (auto [access, loaded] : llvm::zip_equal(output.accesses, turn.loaded))
      for (auto [mapping, value] : llvm::zip(elements, loaded))
        mapping.map(access->element, value);
    for (const Stage &stage : stages)
      forEachPiece(b, stage.layout, turn, [&](FoldResult offset, int64_t first, int64_t width) {
        for (Value value : loadRow(b, stage.buffer, offset, width))
          elements[first++].map(stage.sweep.accesses.front()->element, value);
      });

    int64_t firstInit = output.accesses.front()->number;
    SmallVector<Values, 2> results(loops.op->getNumOperands() - firstInit);
    AccessBuilder::GatheredRows gatheredRows;
    for (auto [step, mapping] : llvm::enumerate(elements))
      for (auto [values, value] : llvm::zip_equal(
               results, memory.buildBody(b, turn.span, int64_t(step), mapping, &gatheredRows)))
        values.push_back(value);
    for (const LoopAccess *access : output.accesses)
      if (access->isInit)
        memory.store(b, *access, turn.span, results[access->number - firstInit]);
  }

  Context &context;
  const LoopAccesses &loops;
  const CoalescedTiling &tiling;
  MutableArrayRef<Stage> stages;
  const Sweep &output;
  AccessBuilder memory;
  /// How far before the start of each axis its first tile starts.
  SmallVector<int64_t, 6> leads;
  /// The block's first point.
  IndexList origin;
  SmallVector<unsigned, 6> raggedAxes;
};

/// They hold each loop at most once, and leave out only those that run once.
std::optional<Refusal> checkAxes(const LoopAccesses &loops, ArrayRef<Axis> axes) {
  SmallVector<int64_t, 8> all;
  for (const Axis &axis : axes)
    llvm::append_range(all, axis);
  for (auto [loop, range] : llvm::enumerate(loops.ranges))
    if (range == 1 && !llvm::is_contained(all, int64_t(loop)))
      all.push_back(int64_t(loop));
  if (axes.empty() || llvm::is_contained(axes, Axis()) || all.size() != loops.ranges.size() ||
      !Permutation::isValid(all))
    return Refusal(loops.op, "the axes must hold each of the op's " + Twine(loops.ranges.size()) +
                                 " loops once, and none may be empty");
  if (llvm::is_contained(loops.ranges, 0))
    return Refusal(loops.op, "the op has no iterations");
  return std::nullopt;
}

Sweep planSweep(const LoopAccesses &loops, const CoalescedTiling &tiling,
                ArrayRef<const LoopAccess *> accesses, int64_t vectorBytes) {
  SmallVector<unsigned, 8> order = LoopAccesses::sortAxes(*accesses.front(), tiling.axes);
  int64_t most = std::max<int64_t>(vectorBytes / accesses.front()->getElementBytes(), 1);
  int64_t width = std::gcd(loops.getVectorWidth(accesses, tiling.axes, order.front(), vectorBytes),
                           std::gcd(most, tiling.tileSizes[order.front()]));
  return {llvm::to_vector<4>(accesses), Traversal(tiling.tileSizes, order, width)};
}

/// Gives each row of the tile its own threads, if a read has one element for each row. A thread
/// then reads it once, and not in every turn.
void keepThreadsInRows(Sweep &sweep, const CoalescedTiling &tiling) {
  Traversal &traversal = sweep.traversal;
  unsigned axis = traversal.vectorAxis;
  int64_t vectors = tiling.tileSizes[axis] / traversal.vector;
  int64_t rows = traversal.countVectors() / vectors, lanes = tiling.threads / rows;
  auto isSpread = [&](const LoopAccess *access) {
    return access->isSpreadAlong(tiling.axes[axis]);
  };
  if (llvm::none_of(sweep.accesses, isSpread) || lanes * rows != tiling.threads ||
      vectors % lanes != 0 || lanes < kLeastRowLanes || traversal.vector == 1)
    return;
  llvm::erase_if(traversal.digits, [&](Digit digit) { return digit.axis == axis; });
  traversal.digits.insert(traversal.digits.begin(), {axis, traversal.vector, lanes});
  if (vectors != lanes)
    traversal.digits.push_back({axis, traversal.vector * lanes, vectors / lanes});
  sweep.staysInRow = true;
}

} // namespace

std::pair<int64_t, size_t> countAlignedBytes(const LoopAccess &access, ArrayRef<Axis> axes,
                                             const Traversal &traversal) {
  int64_t length = 1;
  size_t count = 0;
  for (Digit digit : traversal.digits) {
    if (access.distances[axes[digit.axis].back()] * double(digit.weight) != double(length))
      break;
    length *= digit.size;
    ++count;
  }
  if (access.getElementBytes() * traversal.vector != 1 || length < 2 * kSectorBytes)
    return {};
  return {length, count};
}

std::optional<Refusal> checkTiling(const LoopAccesses &loops, const CoalescedTiling &tiling) {
  Operation *op = loops.op;
  if (SmallVector<Dependence, 2> dependences = getDependences(op); !dependences.empty())
    return Refusal(op, "cannot run its iterations at once: " + dependences.front().cause);
  if (std::optional<Refusal> refusal = checkAxes(loops, tiling.axes))
    return refusal;
  if (std::string problem = findBlockProblem({std::max<int64_t>(tiling.threads, 0), 1, 1});
      !problem.empty())
    return Refusal(op, problem);
  if (std::optional<Refusal> refusal = checkVectorBytes(op, tiling.vectorBytes))
    return refusal;
  if (tiling.tileSizes.size() != tiling.axes.size() || *llvm::min_element(tiling.tileSizes) < 1 ||
      isDynamic(multiplySizes(tiling.tileSizes)))
    return Refusal(op, "expected a positive tile size for each axis");
  for (int64_t number : tiling.staged)
    if (llvm::none_of(loops.accesses, [&](const LoopAccess &access) {
          return access.number == number && !access.isInit;
        }))
      return Refusal(op, "cannot stage " + Twine(number) + ": it is no input or load that is used");
  return std::nullopt;
}

OrRefusal<TiledVariants> tileCoalesced(Rewriter &rewriter, Operation *op,
                                       const CoalescedTiling &tiling) {
  OrRefusal<LoopAccesses> loops = LoopAccesses::get(op);
  if (!loops)
    return loops.getRefusal();
  if (std::optional<Refusal> refusal = checkTiling(*loops, tiling))
    return *refusal;

  SmallVector<const LoopAccess *, 4> direct = {&loops->getFirstInit()};
  std::vector<Sweep> sweeps;
  for (const LoopAccess &access : loops->accesses)
    if (llvm::is_contained(tiling.staged, access.number))
      sweeps.push_back(planSweep(*loops, tiling, &access, tiling.vectorBytes));
    else if (&access != direct.front())
      direct.push_back(&access);
  sweeps.push_back(
      planSweep(*loops, tiling, direct, loops->hasOtherReads ? 1 : tiling.vectorBytes));
  if (sweeps.size() == 1)
    keepThreadsInRows(sweeps.back(), tiling);
  for (const Sweep &sweep : sweeps)
    if (sweep.traversal.countVectors() > kMaxTurns * tiling.threads)
      return Refusal(op, "the tile is too large: a thread moves at most " + Twine(kMaxTurns) +
                             " vectors of an operand");

  Precondition needs(op);
  for (const Sweep &sweep : sweeps)
    for (const LoopAccess *access : sweep.accesses)
      loops->getSpread(*access, tiling.axes, sweep.traversal.vectorAxis, sweep.traversal.vector,
                       &needs);
  for (Operation *gather : loops->rowGathers) {
    Value table = gather->getOperand(0);
    needs.requireAligned(table, sweeps.back().traversal.vector *
                                    int64_t(DenseElementsAttr::getElementBytes(
                                        table.getType().getElementTypeOrSelf())));
  }
  Operation *general = needs.split(rewriter);

  auto chooseLayout = [&](Sweep &sweep) {
    return TileLayout::choose(sweep.traversal, sweeps.back().traversal,
                              sweep.accesses.front()->getElementBytes());
  };
  // Each choice may rearrange the output's lanes, so all do that before any layout is kept.
  if (sweeps.size() > 2)
    llvm::for_each(llvm::drop_end(sweeps), chooseLayout);
  std::vector<Stage> stages;
  for (Sweep &sweep : llvm::drop_end(sweeps)) {
    TileLayout layout = chooseLayout(sweep);
    stages.push_back({sweep, layout, {}});
  }
  rewriter.startAt(op);
  Operation *grid = KernelBuilder(rewriter, *loops, tiling, stages, sweeps.back()).build(rewriter);
  rewriter.eraseOp(op);
  return TiledVariants{{grid}, general};
}

} // namespace opsmith
