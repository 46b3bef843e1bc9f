// The loops are grouped into batch, row, column and reduction loops, and each group is flattened.
// A block of columns is computed at once. Each sum takes its terms in the order of the loops.
#include "Contraction.h"

#include "opsmith/Dialect/Arith/Arith.h"

#include "llvm/Support/MathExtras.h"

using namespace opsmith;
using namespace opsmith::exec;

namespace {

/// One term for this many columns counts as a step.
constexpr int64_t kBlockColumns = 32;
constexpr int64_t kBlockRows = 256, kBlockTerms = 256;
/// Below this, the setup takes longer than running the body.
constexpr int64_t kMinIterations = 256;

enum OperandIndex : uint8_t { Lhs, Rhs, Init };
/// A byte offset for each operand.
using Offsets = std::array<int64_t, 3>;

/// Loops that are flattened into one, outermost first.
class LoopGroup {
public:
  void addLoop(int64_t range, Offsets steps) {
    loops.push_back({range, steps});
    iterationCount *= range;
  }
  int64_t getIterationCount() const { return iterationCount; }

  /// Sets `offsets` to those of at most `maxCount` iterations from number `first` on.
  void computeOffsets(int64_t first, int64_t maxCount, std::vector<Offsets> &offsets) const {
    offsets.assign(std::min(maxCount, iterationCount - first), {});
    for (auto [i, offset] : llvm::enumerate(offsets)) {
      int64_t remainder = first + static_cast<int64_t>(i);
      for (const Loop &loop : llvm::reverse(loops)) {
        for (auto [total, step] : llvm::zip_equal(offset, loop.steps))
          total += remainder % loop.range * step;
        remainder /= loop.range;
      }
    }
  }

private:
  struct Loop {
    int64_t range;
    Offsets steps;
  };
  SmallVector<Loop, 4> loops;
  int64_t iterationCount = 1;
};

struct KeepPrecision {
  template <typename T> static T round(T value) { return value; }
};

/// These round as `NarrowFloat::narrow` does, with no branch. A `float` has over twice the digits
/// of either type, so rounding a sum twice gives the same result as rounding it once.
struct RoundToHalf {
  static float round(float value) {
    constexpr int32_t kExponentMask = 0x7f800000, kMinNormal = 113 << 23, kOverflow = 143 << 23;
    auto exponent =
        std::clamp(std::bit_cast<int32_t>(value) & kExponentMask, kMinNormal, kOverflow);
    // The last place of `shifter` is that of an f16 of the value's size.
    float shifter = std::bit_cast<float>(exponent) * 0x1.8p13F;
    float rounded = (value + shifter) - shifter;
    // Scaling up and down turns 65536 and more into infinity.
    return std::copysign(rounded * 0x1p112F * 0x1p-112F, value);
  }
};
struct RoundToBFloat {
  static float round(float value) {
    auto bits = std::bit_cast<uint32_t>(value);
    return std::bit_cast<float>((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000);
  }
};

/// A row's sums for a block of columns, rounded after each operation.
template <typename T, typename Rounding> struct RoundedSums {
  using Number = T;
  T sums[kBlockColumns] = {};

  void setInit(size_t column, T init) { sums[column] = init; }
  void addProducts(T lhs, const T *rhs) {
    for (int64_t i = 0; i != kBlockColumns; ++i)
      sums[i] = Rounding::round(sums[i] + Rounding::round(lhs * rhs[i]));
  }
  Scalar getResult(size_t column, ElementType type, uint64_t, RoundingModel *model) const {
    if constexpr (std::is_integral_v<T>)
      return {type.wrap(sums[column])};
    else
      return {type.fromDouble(sums[column]), model ? Exactness::Approximate : Exactness::Bits};
  }
};

/// The same in a type `T` that is wider than the init's, for `RoundingModel::roundSum`.
template <typename T> struct ExactSums {
  using Number = T;
  T inits[kBlockColumns] = {}, sums[kBlockColumns] = {}, squares[kBlockColumns] = {};

  void setInit(size_t column, T init) { inits[column] = sums[column] = init; }
  void addProducts(T lhs, const T *rhs) {
    for (int64_t i = 0; i != kBlockColumns; ++i) {
      T product = lhs * rhs[i];
      sums[i] += product;
      squares[i] += product * product;
    }
  }
  Scalar getResult(size_t column, ElementType type, uint64_t termCount,
                   RoundingModel *model) const {
    return model->roundSum(
        {inits[column], sums[column], squares[column], termCount, /*isContraction=*/true}, type);
  }
};

class Contraction {
public:
  Contraction(ArrayRef<int64_t> ranges, const ContractionOperands &operands);

  uint64_t getStepCount() const {
    return batchLoops.getIterationCount() * rowLoops.getIterationCount() *
           llvm::divideCeil(columnLoops.getIterationCount(), kBlockColumns) *
           reductionLoops.getIterationCount();
  }
  int64_t getColumnCount() const { return columnLoops.getIterationCount(); }
  int64_t getRowCount() const { return rowLoops.getIterationCount(); }

  template <typename Sums> bool run(Machine &machine, Operation *op);

private:
  template <typename Sums> bool runBlock(Machine &machine, Operation *op);
  /// The position of an element of `operand` in the current batch.
  int64_t locate(OperandIndex operand, const Offsets &first, const Offsets &second) const {
    return operands[operand].access->start + batch.front()[operand] + first[operand] +
           second[operand];
  }
  template <typename Number>
  Number load(OperandIndex operand, const Offsets &first, const Offsets &second) const {
    const Array &array = operands[operand].access->array;
    uint64_t bits = array.buffer->loadBits(locate(operand, first, second), array.element);
    if constexpr (std::is_integral_v<Number>)
      return operands[operand].isZeroExtended ? array.element.zeroExtend(bits) : bits;
    else
      return static_cast<Number>(array.element.toDouble(bits));
  }

  ContractionOperands operands;
  LoopGroup batchLoops, rowLoops, columnLoops, reductionLoops;
  /// The offsets of the current block.
  std::vector<Offsets> batch, rows, columns, terms;
};

Contraction::Contraction(ArrayRef<int64_t> ranges, const ContractionOperands &operands)
    : operands(operands) {
  for (auto [loop, range] : llvm::enumerate(ranges)) {
    if (range == 1)
      continue;
    Offsets steps = {operands[Lhs].access->steps[loop], operands[Rhs].access->steps[loop],
                     operands[Init].access->steps[loop]};
    LoopGroup &group = steps[Init] == 0  ? reductionLoops
                       : steps[Lhs] == 0 ? columnLoops
                       : steps[Rhs] == 0 ? rowLoops
                                         : batchLoops;
    group.addLoop(range, steps);
  }
}

template <typename Sums> bool Contraction::runBlock(Machine &machine, Operation *op) {
  using Number = Sums::Number;
  std::vector<Sums> sums(rows.size());
  for (auto [row, rowSums] : llvm::zip_equal(rows, sums))
    for (auto [i, column] : llvm::enumerate(columns))
      rowSums.setInit(i, load<Number>(Init, row, column));

  int64_t termCount = reductionLoops.getIterationCount();
  std::vector<std::array<Number, kBlockColumns>> rhs(std::min(termCount, kBlockTerms));
  std::vector<Number> lhs(rhs.size());
  for (int64_t firstTerm = 0; firstTerm < termCount; firstTerm += kBlockTerms) {
    reductionLoops.computeOffsets(firstTerm, kBlockTerms, terms);
    if (!machine.spend(op, rows.size() * terms.size()))
      return false;
    for (size_t k = 0; k != terms.size(); ++k)
      for (size_t i = 0; i != columns.size(); ++i)
        rhs[k][i] = load<Number>(Rhs, terms[k], columns[i]);
    for (auto [row, rowSums] : llvm::zip_equal(rows, sums)) {
      for (size_t k = 0; k != terms.size(); ++k)
        lhs[k] = load<Number>(Lhs, row, terms[k]);
      // A local copy can stay in registers.
      Sums local = rowSums;
      for (size_t k = 0; k != terms.size(); ++k)
        local.addProducts(lhs[k], rhs[k].data());
      rowSums = local;
    }
  }

  const Array &init = operands[Init].access->array;
  for (auto [row, rowSums] : llvm::zip_equal(rows, sums))
    for (auto [i, column] : llvm::enumerate(columns))
      init.buffer->store(locate(Init, row, column), init.element,
                         rowSums.getResult(i, init.element, termCount, machine.rounding.get()));
  return true;
}

template <typename Sums> bool Contraction::run(Machine &machine, Operation *op) {
  for (int64_t i = 0; i != batchLoops.getIterationCount(); ++i) {
    batchLoops.computeOffsets(i, 1, batch);
    for (int64_t row = 0; row < getRowCount(); row += kBlockRows) {
      rowLoops.computeOffsets(row, kBlockRows, rows);
      for (int64_t column = 0; column < getColumnCount(); column += kBlockColumns) {
        columnLoops.computeOffsets(column, kBlockColumns, columns);
        if (!runBlock<Sums>(machine, op))
          return false;
      }
    }
  }
  return true;
}

/// Whether the loops that move `access` reach no element twice.
bool isInjective(ArrayRef<int64_t> ranges, const LinearAccess &access) {
  SmallVector<std::pair<int64_t, int64_t>, 6> loops;
  for (auto [step, range] : llvm::zip_equal(access.steps, ranges))
    if (step != 0)
      loops.emplace_back(std::abs(step), range);
  llvm::sort(loops);
  int64_t span = 0;
  for (auto [step, range] : loops) {
    if (step <= span)
      return false;
    span += step * (range - 1);
  }
  return true;
}

} // namespace

std::optional<std::array<Factor, 2>> exec::matchContraction(linalg::StructuredOp op) {
  Block *body = op.getBody();
  Operation *yield = body->back();
  Value init = body->getArguments().back();
  Operation *add = yield->getNumOperands() == 1 ? yield->getOperand(0).getDefiningOp() : nullptr;
  if (!add || !add->is<arith::AddFOp, arith::AddIOp>() ||
      !llvm::is_contained(add->getOperands(), init))
    return std::nullopt;
  Operation *multiply = add->getOperand(add->getOperand(0) == init ? 1 : 0).getDefiningOp();
  if (!multiply || !multiply->is<arith::MulFOp, arith::MulIOp>())
    return std::nullopt;
  SmallVector<Operation *, 5> matchedOps = {yield, add, multiply};
  std::array<Factor, 2> factors{};
  for (auto [factor, operand] : llvm::zip_equal(factors, multiply->getOperands())) {
    Value input = operand;
    if (Operation *cast = input.getDefiningOp();
        cast && cast->is<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>()) {
      matchedOps.push_back(cast);
      factor.isZeroExtended = cast->is<arith::ExtUIOp>();
      input = cast->getOperand(0);
    }
    if (!input.isBlockArgument() || input.getBlock() != body || input == init)
      return std::nullopt;
    factor.operandIndex = input.getIndex();
  }
  for (Operation *inner : *body)
    if (!llvm::is_contained(matchedOps, inner))
      return std::nullopt;
  return factors;
}

bool exec::canRunContraction(ArrayRef<int64_t> ranges, const ContractionOperands &operands) {
  const LinearAccess &init = *operands[Init].access;
  // An iteration count that overflows is negative.
  return multiplySizes(ranges) >= kMinIterations && isInjective(ranges, init) &&
         llvm::all_of(operands, [&](const ContractionOperand &operand) {
           const Array &array = operand.access->array;
           return (operand.access == &init || array.buffer != init.array.buffer) &&
                  !array.findUninitialized();
         });
}

bool exec::runContraction(Machine &machine, Operation *op, ArrayRef<int64_t> ranges,
                          const ContractionOperands &operands) {
  Contraction contraction(ranges, operands);
  if (contraction.getColumnCount() < std::min(kBlockColumns, contraction.getRowCount()))
    contraction = Contraction(ranges, {operands[Rhs], operands[Lhs], operands[Init]});
  if (!machine.canSpend(op, contraction.getStepCount()))
    return false;

  ElementType element = operands[Init].access->array.element;
  ElementType::Kind kind = element.kind;
  if (!element.isFloat())
    return element.width <= 32 ? contraction.run<RoundedSums<uint32_t, KeepPrecision>>(machine, op)
                               : contraction.run<RoundedSums<uint64_t, KeepPrecision>>(machine, op);
  if (machine.rounding && machine.rounding->hasExactSums())
    return kind == ElementType::F64 ? contraction.run<ExactSums<long double>>(machine, op)
                                    : contraction.run<ExactSums<double>>(machine, op);
  switch (kind) {
  case ElementType::F16:
    return contraction.run<RoundedSums<float, RoundToHalf>>(machine, op);
  case ElementType::BF16:
    return contraction.run<RoundedSums<float, RoundToBFloat>>(machine, op);
  case ElementType::F32:
    return contraction.run<RoundedSums<float, KeepPrecision>>(machine, op);
  default:
    return contraction.run<RoundedSums<double, KeepPrecision>>(machine, op);
  }
}
