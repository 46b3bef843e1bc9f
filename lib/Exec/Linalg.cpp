// Structured ops, seen only through their interface, and `linalg.pack` and `unpack`.
#include "Compiler.h"
#include "Contraction.h"

#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// An index that is `constant` plus each loop's index times its coefficient.
struct LinearIndex {
  int64_t constant = 0;
  Shape coefficients;
};

/// Adds `expr` times `scale`; false if it is not linear.
bool accumulate(AffineExpr expr, int64_t scale, LinearIndex &sum) {
  switch (expr.getAffineKind()) {
  case AffineKind::Constant:
    return !isDynamic(sum.constant =
                          addSizes(sum.constant, multiplySizes(scale, expr.getNumber())));
  case AffineKind::Dim: {
    int64_t &coefficient = sum.coefficients[expr.getNumber()];
    return !isDynamic(coefficient = addSizes(coefficient, scale));
  }
  case AffineKind::Add:
    return accumulate(expr.getLhs(), scale, sum) && accumulate(expr.getRhs(), scale, sum);
  case AffineKind::Mul:
    return expr.getRhs().asConstant() &&
           accumulate(expr.getLhs(), multiplySizes(scale, expr.getRhs().getNumber()), sum);
  default:
    return false;
  }
}

struct Operand {
  Slot slot;
  Slot argument;
  AffineMap map;
  /// The map's results, if all are linear.
  std::optional<SmallVector<LinearIndex, 0>> linear;
  bool isRead;
  bool isInit;
  bool isMemRef;
  /// What each iteration adds to this init, if the run has exact sums.
  std::optional<Slot> term;
};

/// Where an operand's element is, as the loops go on.
struct Cursor : LinearAccess {
  const Operand *operand;
  Buffer::Row row{};
  /// For an init with a `term`, in a run with exact sums: the sum at each byte position.
  llvm::MapVector<int64_t, SumStatistics> sums;
};

/// If the body of `op` only adds a value to the init whose argument is `init`: that value.
Value findSumTerm(linalg::StructuredOp op, Value init) {
  Operation *yield = op.getBody()->back();
  size_t inputCount = op->getNumOperands() - yield->getNumOperands();
  Operation *add = yield->getOperand(init.getIndex() - inputCount).getDefiningOp();
  if (!add || !add->is<arith::AddFOp>() || !init.hasOneUse() ||
      !llvm::is_contained(add->getOperands(), init))
    return {};
  return add->getOperand(add->getOperand(0) == init ? 1 : 0);
}

/// Adds the term of the iteration that has just run to the sum at `init`.
void addSumTerm(Frame &frame, Cursor &init) {
  auto getValue = [&](Slot slot) { return init.array.element.toDouble(frame.scalar(slot).bits); };
  SumStatistics &statistics = init.sums[init.row.at];
  if (statistics.termCount++ == 0)
    statistics.init = statistics.sum = getValue(init.operand->argument);
  long double term = getValue(*init.operand->term);
  statistics.sum += term;
  statistics.sumOfSquaredTerms += term * term;
}

class Structured {
public:
  Structured(Compiler &c, linalg::StructuredOp op);
  bool operator()(Frame &frame) const;

private:
  bool findRanges(ArrayRef<Cursor> cursors, Shape &ranges) const;
  bool linearize(Cursor &cursor, ArrayRef<int64_t> ranges) const;
  bool moveTo(Cursor &cursor, ArrayRef<int64_t> iteration) const;
  bool runLoops(Frame &frame, MutableArrayRef<Cursor> cursors, Shape ranges) const;
  bool runRow(Frame &frame, MutableArrayRef<Cursor> cursors, Shape &iteration, int64_t count) const;
  bool checkBuffers(ArrayRef<Cursor> cursors) const;

  Operation *op;
  size_t numLoops;
  /// Tensors and memrefs, inputs first.
  std::vector<Operand> operands;
  Slots scalars, scalarArguments;
  Body body;
  Slots results;
  /// If the op only copies an operand to its one init: that operand.
  std::optional<size_t> copied;
  /// If the op is a contraction of two of `operands`.
  std::optional<std::array<Factor, 2>> factors;
};

Structured::Structured(Compiler &c, linalg::StructuredOp structured)
    : op(structured), numLoops(structured.getIteratorTypes().size()),
      results(c.get(op->getResults())) {
  bool isReduction =
      llvm::is_contained(structured.getIteratorTypes(), linalg::IteratorType::reduction);
  bool hasExactSums = isReduction && c.machine.rounding && c.machine.rounding->hasExactSums();
  llvm::SaveAndRestore isInReduction(c.isInReduction, c.isInReduction || isReduction);
  body = c.compileBlock(structured.getBody());
  // The limit is there for loops that may not end, and these do.
  body.cost = 1;
  Block *block = structured.getBody();
  for (auto [i, map] : llvm::enumerate(structured.getIndexingMaps())) {
    Value value = op->getOperand(i), argument = block->getArgument(i);
    if (value.getType() == argument.getType()) {
      scalars.push_back(c.get(value));
      scalarArguments.push_back(c.get(argument));
      continue;
    }
    if (body.steps.empty() && body.yields.size() == 1 && block->back()->getOperand(0) == argument)
      copied = operands.size();
    std::optional<SmallVector<LinearIndex, 0>> linear(std::in_place);
    for (AffineExpr expr : map.getResults())
      if (linear && !accumulate(expr, 1, linear->emplace_back(LinearIndex{0, Shape(numLoops, 0)})))
        linear.reset();
    operands.push_back({c.use(op, value), c.get(argument), map, linear, argument.hasUses(),
                        i + body.yields.size() >= op->getNumOperands(), isMemRef(value)});
    if (Value term =
            hasExactSums && operands.back().isInit ? findSumTerm(structured, argument) : Value())
      operands.back().term = c.get(term);
  }
  if (isReduction && scalars.empty())
    factors = matchContraction(structured);
}

bool Structured::findRanges(ArrayRef<Cursor> cursors, Shape &ranges) const {
  ranges.assign(numLoops, -1);
  for (const Cursor &cursor : cursors)
    for (auto [expr, size] :
         llvm::zip_equal(cursor.operand->map.getResults(), cursor.array.shape)) {
      std::optional<int64_t> loop = expr.asDim();
      if (loop && ranges[*loop] >= 0 && ranges[*loop] != size)
        return op->emitOpError() << "has operands whose sizes disagree: loop " << *loop
                                 << " runs over both " << ranges[*loop] << " and " << size;
      if (loop)
        ranges[*loop] = size;
    }
  return true;
}

/// Checks the bounds of a linear map once, at its corners.
bool Structured::linearize(Cursor &cursor, ArrayRef<int64_t> ranges) const {
  const Array &array = cursor.array;
  Shape first, least, greatest;
  for (const LinearIndex &index : *cursor.operand->linear) {
    for (Shape *corner : {&first, &least, &greatest})
      corner->push_back(index.constant);
    for (auto [coefficient, range] : llvm::zip_equal(index.coefficients, ranges)) {
      int64_t &end = coefficient < 0 ? least.back() : greatest.back();
      end = addSizes(end, multiplySizes(coefficient, range - 1));
    }
  }
  if (!checkIndex(op, array, least) || !checkIndex(op, array, greatest))
    return false;
  cursor.start = array.locate(first);
  cursor.steps.assign(numLoops, 0);
  for (auto [index, stride] : llvm::zip_equal(*cursor.operand->linear, array.layout.strides))
    for (size_t loop = 0; loop != numLoops; ++loop)
      if (ranges[loop] > 1)
        cursor.steps[loop] += index.coefficients[loop] * stride * array.element.bytes;
  return true;
}

/// The element of an iteration; -1 in a dimension where the arithmetic fails.
Shape getIndex(AffineMap map, ArrayRef<int64_t> iteration) {
  Shape index;
  for (AffineExpr expr : map.getResults())
    index.push_back(expr.evaluate(iteration).value_or(-1));
  return index;
}

bool Structured::moveTo(Cursor &cursor, ArrayRef<int64_t> iteration) const {
  cursor.row = {cursor.array.buffer.get(), cursor.start,
                cursor.steps.empty() ? 0 : cursor.steps.back()};
  if (cursor.operand->linear) {
    for (size_t loop = 0; loop != numLoops; ++loop)
      cursor.row.at += iteration[loop] * cursor.steps[loop];
    return true;
  }
  Shape index = getIndex(cursor.operand->map, iteration);
  if (!checkIndex(op, cursor.array, index))
    return false;
  cursor.row.at = cursor.array.locate(index);
  return true;
}

bool Structured::checkBuffers(ArrayRef<Cursor> cursors) const {
  return llvm::all_of(cursors, [&](const Cursor &cursor) { return checkLive(op, cursor.array); });
}

/// Runs `count` iterations of the innermost loop, from `iteration` on.
bool Structured::runRow(Frame &frame, MutableArrayRef<Cursor> cursors, Shape &iteration,
                        int64_t count) const {
  if (copied) {
    Buffer::copy(cursors[*copied].row, cursors.back().row, count, cursors.back().array.element);
    return frame.machine.spend(op, count);
  }
  MutableArrayRef<Cursor> inits = cursors.take_back(body.yields.size());
  for (uint64_t numFrees = frame.machine.numFrees;; ++iteration.back()) {
    for (Cursor &cursor : cursors) {
      if (!cursor.operand->isRead)
        continue;
      if (!cursor.row.buffer->isInitialized(cursor.row.at, cursor.array.element))
        return op->emitOpError() << "reads uninitialized element "
                                 << formatIndex(getIndex(cursor.operand->map, iteration))
                                 << (cursor.operand->isInit ? " of an init" : " of an input");
      cursor.row.buffer->load(cursor.row.at, cursor.array.element,
                              frame.scalar(cursor.operand->argument));
    }
    if (!body.run(frame) || (numFrees != frame.machine.numFrees && !checkBuffers(cursors)))
      return false;
    for (size_t i = 0; i != inits.size(); ++i) {
      inits[i].row.buffer->store(inits[i].row.at, inits[i].array.element,
                                 frame.scalar(body.yields[i]));
      if (inits[i].operand->term)
        addSumTerm(frame, inits[i]);
    }
    if (--count == 0)
      return true;
    for (Cursor &cursor : cursors)
      cursor.row.at += cursor.row.step;
  }
}

bool Structured::runLoops(Frame &frame, MutableArrayRef<Cursor> cursors, Shape ranges) const {
  bool isLinear = true;
  for (Cursor &cursor : cursors) {
    isLinear &= cursor.operand->linear.has_value();
    if (cursor.operand->linear && !linearize(cursor, ranges))
      return false;
  }
  if (factors && isLinear) {
    auto [lhs, rhs] = *factors;
    ContractionOperands accesses = {{{&cursors[lhs.operandIndex], lhs.isZeroExtended},
                                     {&cursors[rhs.operandIndex], rhs.isZeroExtended},
                                     {&cursors.back()}}};
    if (canRunContraction(ranges, accesses))
      return runContraction(frame.machine, op, ranges, accesses);
  }
  if (!frame.machine.canSpend(op, multiplySizes(ranges)))
    return false;
  int64_t rowLength = isLinear && numLoops ? std::exchange(ranges.back(), 1) : 1;
  Shape iteration(numLoops);
  llvm::SaveAndRestore<ArrayRef<int64_t>> outerIteration(frame.iteration, iteration);
  frame.pass(scalars, scalarArguments);
  return forEachIndex(ranges, [&](ArrayRef<int64_t> rowStart) {
    llvm::copy(rowStart, iteration.begin());
    return llvm::all_of(cursors, [&](Cursor &cursor) { return moveTo(cursor, iteration); }) &&
           runRow(frame, cursors, iteration, rowLength);
  });
}

bool Structured::operator()(Frame &frame) const {
  SmallVector<Cursor, 3> cursors;
  for (const Operand &operand : operands) {
    std::optional<Array> array = operand.isInit
                                     ? frame.takeDestination(op, operand.slot, operand.isMemRef)
                                     : frame.array(operand.slot);
    if (!array)
      return false;
    cursors.push_back({{std::move(*array)}, &operand});
  }
  Shape ranges;
  if (!checkBuffers(cursors) || !findRanges(cursors, ranges) ||
      (!llvm::is_contained(ranges, 0) && !runLoops(frame, cursors, ranges)))
    return false;
  for (const Cursor &cursor : cursors)
    for (const auto &[at, statistics] : cursor.sums)
      cursor.array.buffer->store(
          at, cursor.array.element,
          frame.machine.rounding->roundSum(statistics, cursor.array.element));
  for (auto [result, init] :
       llvm::zip_equal(results, MutableArrayRef(cursors).take_back(results.size())))
    frame.array(result) = std::move(init.array);
  return true;
}

Step compileIndex(Compiler &c, linalg::IndexOp op) {
  return [dim = op.getDim(), result = c.get(op.getResult())](Frame &frame) {
    frame.setInt(result, frame.iteration[dim]);
    return true;
  };
}

/// Both directions visit each element of the packed tensor, and find its place in the plain one.
template <typename OpT> Step compilePacking(Compiler &c, OpT op) {
  constexpr bool kPacks = std::is_same_v<OpT, linalg::PackOp>;
  Slots padding;
  if constexpr (kPacks)
    padding = c.get(ValueRange(op.getPaddingValue()));
  return [op, padding, source = c.get(op.getSource()), dest = c.use(op, op.getDest()),
          tileSizes = c.get(op.getStaticInnerTiles(), op.getInnerTiles()),
          result = c.get(op.getResult())](Frame &frame) -> bool {
    std::optional<Array> target = frame.takeDestination(op, dest, /*isMemRef=*/false);
    if (!target)
      return false;
    const Array &plain = kPacks ? frame.array(source) : *target;
    const Array &packed = kPacks ? *target : frame.array(source);
    size_t rank = plain.shape.size();
    ArrayRef<int64_t> tiled = op.getInnerDimsPos(), order = op.getOuterDimsPerm();
    Shape tiles = frame.getInts(tileSizes), tileOf(rank, 1), at(rank);
    for (auto [dim, tile] : llvm::zip_equal(tiled, tiles))
      tileOf[dim] = tile;
    auto getPlainDim = [&](size_t outer) { return order.empty() ? outer : order[outer]; };

    bool fits = ArrayRef(packed.shape).drop_front(rank) == ArrayRef(tiles);
    for (size_t outer = 0; outer != rank; ++outer) {
      int64_t covered = multiplySizes(packed.shape[outer], tileOf[getPlainDim(outer)]);
      int64_t size = plain.shape[getPlainDim(outer)];
      fits &= kPacks && padding.empty() ? covered == size : covered >= size;
    }
    if (!fits)
      return op->emitOpError() << "cannot match shape " << formatIndex(plain.shape) << " to "
                               << formatIndex(packed.shape) << " with tiles " << formatIndex(tiles);

    auto move = [&](ArrayRef<int64_t> index) {
      for (size_t outer = 0; outer != rank; ++outer)
        at[getPlainDim(outer)] = index[outer] * tileOf[getPlainDim(outer)];
      for (auto [dim, inner] : llvm::zip_equal(tiled, index.drop_front(rank)))
        at[dim] += inner;
      if (llvm::equal(at, plain.shape, std::less<>())) {
        Buffer::Row inPlain{plain.buffer.get(), plain.locate(at), 0};
        Buffer::Row inPacked{packed.buffer.get(), packed.locate(index), 0};
        Buffer::copy(kPacks ? inPlain : inPacked, kPacks ? inPacked : inPlain, 1, plain.element);
      } else if (kPacks) {
        packed.store(index, frame.scalar(padding[0]));
      }
      return true;
    };
    return frame.machine.spend(op, packed.getNumElements()) && forEachIndex(packed.shape, move) &&
           frame.set(result, std::move(target));
  };
}

} // namespace

Step exec::compileStructured(Compiler &c, Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured)
    return nullptr;
  return Structured(c, structured);
}

void exec::addLinalgOps(OpTable &table) {
  table.add(compileIndex);
  table.add(compilePacking<linalg::PackOp>);
  table.add(compilePacking<linalg::UnPackOp>);
}
