/// The automatic schedule of a contraction. See docs/matmul.md for the reasons behind its sizes.
#include "Fallbacks.h"
#include "ScheduleText.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Transforms/Contraction.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Structured.h"
#include "opsmith/Transforms/Swizzles.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

namespace opsmith::cuda {
namespace {

constexpr int64_t kBankRowBytes = 128;
constexpr int64_t kChunkBytes = 16;
constexpr int64_t kLeastFragments = 16;
constexpr int64_t kUsualTile = 128;
/// About one block for each multiprocessor of an H100.
constexpr int64_t kEnoughBlocks = 128;
constexpr int64_t kStages = 3;
constexpr size_t kLinearDims = 10;
constexpr int64_t kLeastColumns = 4;
constexpr int64_t kLeastOutputs = 64;

int64_t getBytes(Type type) {
  return DenseElementsAttr::getElementBytes(type.getElementTypeOrSelf());
}

/// Moves pieces of `chunk` elements within each row of the banks, so that the same piece of
/// buffer rows that are `distance` elements apart falls in different banks.
std::optional<Swizzle> spread(int64_t chunk, int64_t distance, int64_t elementBytes) {
  int64_t line = kBankRowBytes / elementBytes;
  if (chunk >= line)
    return std::nullopt;
  return Swizzle::xorShuffle(line, chunk, std::max(line, distance));
}

class ContractionPlan {
public:
  ContractionPlan(const ContractionGroup &group, const Architecture &architecture)
      : group(group), op(group.contraction.op), architecture(architecture), ranges(group.ranges),
        rank(group.writes[0].map.getNumResults()),
        usesTensorCores(
            group.contraction.suitsTensorCores(group.inputs[0].memref, group.inputs[1].memref) &&
            architecture.hasMatrixOps) {}

  /// False if a tile of one row loop, column loop and summed loop would not suit the op.
  bool choose() {
    if (rank > kLinearDims || llvm::is_contained(ranges, 0) || !chooseLoops() ||
        (isThin() && !mustBeTiled()))
      return false;
    // A tile needs several columns, and its rows outside them. A loop that runs once, but whose
    // size the init's type hides, can break either.
    if (getLoopBound(op, outer[1]) == 1 ||
        llvm::find(group.loopOrder, outer[0]) > llvm::find(group.loopOrder, outer[1]))
      return false;
    chooseSizes();
    swizzles = {chooseInputSwizzle(inputs[0]), chooseInputSwizzle(inputs[1]), chooseSumSwizzle()};
    for (auto [operand, swizzle] : llvm::enumerate(swizzles))
      if (swizzle && !swizzle->isBijectionOn(countElements(operand)))
        swizzle.reset();
    return takeRequests();
  }

  /// The steps that follow the split.
  void write(raw_ostream &os, size_t number) const;

private:
  /// An operand's loops that run more than once, the fastest first.
  SmallVector<int64_t, 6> getLoops(const ContractionGroup::Operand &operand) const {
    SmallVector<int64_t, 6> loops = getLoopsByStride(operand.memref, operand.map);
    llvm::erase_if(loops, [&](int64_t loop) { return ranges[loop] == 1; });
    std::reverse(loops.begin(), loops.end());
    return loops;
  }

  int64_t getLength(int64_t loop) const { return isDynamic(ranges[loop]) ? 1 << 20 : ranges[loop]; }

  /// The tile must span the fastest loop of each operand, or it could not be moved coalesced.
  bool chooseLoops() {
    SmallVector<int64_t, 6> output = getLoops(group.writes[0]);
    std::array<SmallVector<int64_t, 6>, 2> loops = {getLoops(group.inputs[0]),
                                                    getLoops(group.inputs[1])};
    if (output.empty() ||
        llvm::is_contained(loops[0], output[0]) == llvm::is_contained(loops[1], output[0]))
      return false;
    outer[1] = output[0];
    inputs[0] = llvm::is_contained(loops[0], outer[1]);
    inputs[1] = 1 - inputs[0];
    ArrayRef<int64_t> left = loops[inputs[0]], right = loops[inputs[1]];
    auto pick = [&](bool isSummed) {
      int64_t best = -1;
      for (int64_t loop : left) {
        if (llvm::is_contained(output, loop) == isSummed ||
            llvm::is_contained(right, loop) != isSummed)
          continue;
        if (loop == left[0] || loop == right[0])
          return loop;
        best = best < 0 || getLength(loop) > getLength(best) ? loop : best;
      }
      // A loop that runs once will do, if there is no other.
      for (int64_t loop : llvm::seq<int64_t>(ranges.size()))
        if (best < 0 && ranges[loop] == 1 && group.inputs[inputs[0]].has(loop) &&
            group.inputs[inputs[1]].has(loop) == isSummed && group.writes[0].has(loop) != isSummed)
          best = loop;
      return best;
    };
    outer[0] = pick(/*isSummed=*/false);
    sum = pick(/*isSummed=*/true);
    if (outer[0] < 0 || sum < 0 || left.empty())
      return false;
    runsAlongSum = {left[0] == sum, right[0] == sum};
    return (runsAlongSum[0] || left[0] == outer[0]) && (runsAlongSum[1] || right[0] == outer[1]);
  }

  /// Whether most of a tile would be padding.
  bool isThin() const {
    return ranges[outer[0]] == 1 || ranges[sum] == 1 || getLength(outer[1]) < kLeastColumns ||
           getLength(outer[0]) < ceilDiv(kLeastOutputs, getLength(outer[1]));
  }

  /// Whether the other schedules would cost a launch for more than a fill, or cut across rows.
  bool mustBeTiled() const {
    auto isWorthFusing = [&](Operation *other) {
      return other != op && !other->is<linalg::FillOp>();
    };
    return llvm::any_of(group.ops, isWorthFusing) || (ranges[sum] != 1 && !suitsReductionSteps(op));
  }

  int64_t getInputBytes(unsigned which) const {
    return getBytes(group.inputs[inputs[which]].memref.getType());
  }

  /// How many blocks a tile size gives, up to the number that is enough.
  int64_t countBlocks() const {
    int64_t blocks = 1;
    for (int64_t loop : ArrayRef(group.loopOrder).take_front(rank)) {
      int64_t size = loop == outer[0] ? sizes[0] : loop == outer[1] ? sizes[1] : 1;
      blocks =
          std::min(blocks * std::min(ceilDiv(getLength(loop), size), kEnoughBlocks), kEnoughBlocks);
    }
    return blocks;
  }

  int64_t countElements(size_t operand) const {
    return operand == 2 ? sizes[0] * sizes[1] : sizes[operand == inputs[1]] * depth;
  }

  int64_t countSharedBytes() const {
    return std::max(stages * depth * (sizes[0] * getInputBytes(0) + sizes[1] * getInputBytes(1)),
                    sizes[0] * sizes[1] * getBytes(group.contraction.sumType));
  }

  /// Whether a thread's copies each hold an address of 64 bits. Those do not fit beside 128 sums,
  /// unless tensor cores leave room and constant strides relate them.
  bool hasCostlyAddresses() const {
    return llvm::any_of(group.inputs, [&](const ContractionGroup::Operand &input) {
      auto type = input.memref.getType().as<MemRefType>();
      StridedLayout layout = *type.getStridedLayout();
      int64_t span = layout.offset;
      for (auto [size, stride] : llvm::zip_equal(type.getShape(), layout.strides))
        span = addSizes(span, multiplySizes(size, stride));
      return llvm::is_contained(layout.strides, kDynamic) ||
             (!usesTensorCores && uint64_t(span) > INT32_MAX);
    });
  }

  void chooseSizes() {
    auto fit = [&](int64_t loop, int64_t least, int64_t most) {
      return std::max<int64_t>(least, llvm::PowerOf2Ceil(std::min(getLength(loop), most)));
    };
    int64_t widest = std::max({getInputBytes(0), getInputBytes(1), int64_t(2)});
    depth = fit(sum, usesTensorCores ? kLeastFragments : 2 * kChunkBytes / widest,
                kBankRowBytes / widest);
    stages = architecture.hasMatrixOps ? std::min(kStages, ceilDiv(getLength(sum), depth)) : 1;
    bool isWide = usesTensorCores && !llvm::is_contained(ranges, kDynamic) && !hasCostlyAddresses();
    int64_t least = usesTensorCores ? kLeastFragments : kLaneGrid[1];
    sizes = {fit(outer[0], least, kUsualTile),
             fit(outer[1], least, isWide ? 2 * kUsualTile : kUsualTile)};

    // Conversions and 64-bit sums need registers too.
    bool isPlain = getBytes(group.contraction.sumType) == 4 && getInputBytes(0) == 4 &&
                   getInputBytes(1) == 4 && group.contraction.sumType.is<FloatType>();
    // Bytes stay four to a register, and are summed so fast that their copies need more reuse.
    bool isPacked = getBytes(group.contraction.sumType) == 4 && getInputBytes(0) == 1 &&
                    getInputBytes(1) == 1 && !group.contraction.sumType.is<FloatType>();
    int64_t most = usesTensorCores ? 2 * kUsualTile * kUsualTile
                   : isPlain       ? kUsualTile * kUsualTile
                   : isPacked      ? kUsualTile * kUsualTile / 2
                                   : kUsualTile * kUsualTile / 4;
    while (sizes[0] * sizes[1] > most || countSharedBytes() > architecture.sharedBytes ||
           (countBlocks() < kEnoughBlocks && std::max(sizes[0], sizes[1]) > kUsualTile / 2))
      sizes[sizes[1] > sizes[0]] /= 2;

    chooseWarps();
  }

  /// Four warps, or eight for the largest tiles, but no more than have full squares or fragments.
  void chooseWarps() {
    SmallVector<Type, 3> types = {group.contraction.sumType};
    for (const ContractionGroup::Operand &input : group.inputs)
      types.push_back(input.memref.getType().getElementTypeOrSelf());
    side = getSquareSide(types, sizes);
    auto getMost = [&](unsigned which) {
      return sizes[which] / (usesTensorCores ? kLeastFragments : kLaneGrid[which] * side);
    };
    bool needsEight =
        sizes[0] * sizes[1] > kUsualTile * kUsualTile / (hasCostlyAddresses() ? 2 : 1);
    warps[1] = std::min<int64_t>(getMost(1), needsEight ? 4 : 2);
    warps[0] = std::min<int64_t>(getMost(0), warps[1] == 1 ? 4 : 2);
  }

  /// Takes the swizzles that the op's `lowering_config` asks for. False if the tiles cannot have
  /// them, unless tensor cores are at stake: the general schedule then does as it is asked.
  bool takeRequests() {
    OrRefusal<PromotionRequests> requests = getPromotionRequests(op);
    for (const PromotionRequest &request : requests ? *requests : PromotionRequests()) {
      if (!request.swizzle)
        continue;
      unsigned which = request.operand == inputs[1];
      bool isSum = request.operand == 2;
      int64_t elements = countElements(request.operand);
      int64_t chunk =
          kChunkBytes / (isSum ? getBytes(group.contraction.sumType) : getInputBytes(which));
      if (request.swizzle->accessWidth % chunk == 0 && request.swizzle->isBijectionOn(elements))
        swizzles[request.operand] = request.swizzle;
      else if (usesTensorCores)
        dropped.emplace_back(op, "it does not suit a tile of " + Twine(elements) +
                                     " elements that moves in pieces of " + Twine(chunk));
      else
        return false;
    }
    return true;
  }

  /// A warp reads the same 16 bytes of 8 neighbouring rows at once, unless it has scalars and the
  /// rows run along its lanes.
  std::optional<Swizzle> chooseInputSwizzle(unsigned which) const {
    int64_t bytes = getInputBytes(which), chunk = kChunkBytes / bytes;
    if (runsAlongSum[which])
      return spread(chunk, depth, bytes);
    return usesTensorCores ? spread(chunk, sizes[which], bytes) : std::nullopt;
  }

  /// A warp writes 8 neighbouring elements, or vectors, of each of 4 rows at once.
  std::optional<Swizzle> chooseSumSwizzle() const {
    auto getSpacing = [&](unsigned which) {
      return usesTensorCores || runsAlongSum[which] ? 1 : side;
    };
    return spread(kLaneGrid[1] * getSpacing(1), sizes[1] * getSpacing(0),
                  getBytes(group.contraction.sumType));
  }

  std::string describeSwizzles() const {
    SmallVector<std::string> entries;
    auto add = [&](StringRef name, std::optional<Swizzle> swizzle) {
      if (swizzle)
        entries.push_back(name.str() + " = " +
                          toString(getSwizzleAttr(op->getContext(), *swizzle)));
    };
    add("lhs_swizzle", swizzles[0]);
    add("rhs_swizzle", swizzles[1]);
    add("sum_swizzle", swizzles[2]);
    return entries.empty() ? "" : "\n        {" + llvm::join(entries, ",\n         ") + "}";
  }

  const ContractionGroup &group;
  Operation *op;
  const Architecture &architecture;
  SmallVector<int64_t, 6> ranges;
  size_t rank;
  bool usesTensorCores;

  /// For the tile's rows and its columns: the loop, the input that has it, and so on.
  std::array<int64_t, 2> outer{};
  std::array<unsigned, 2> inputs{};
  std::array<bool, 2> runsAlongSum{};
  std::array<int64_t, 2> sizes{};
  std::array<int64_t, 2> warps{};
  int64_t side = 1;
  int64_t sum = 0;
  int64_t depth = 0;
  int64_t stages = 1;
  /// For each operand.
  std::array<std::optional<Swizzle>, 3> swizzles;
  SmallVector<Refusal, 1> dropped;
};

/// Writes a step and its type. In `text`, $ stands for `number`.
void writeStep(raw_ostream &os, size_t number, const Twine &text, size_t operands, size_t results) {
  auto handles = [](size_t count) {
    return "(" + llvm::join(SmallVector<StringRef>(count, "!transform.any_op"), ", ") + ")";
  };
  os << "    " << llvm::join(llvm::split(text.str(), '$'), std::to_string(number))
     << "\n        : " << handles(operands) << " -> "
     << (results == 1 ? "!transform.any_op" : handles(results)) << "\n";
}

void ContractionPlan::write(raw_ostream &os, size_t number) const {
  auto step = [&](const Twine &text, size_t operands, size_t results) {
    writeStep(os, number, text, operands, results);
  };
  SmallVector<int64_t, 6> tile;
  for (int64_t loop : group.loopOrder)
    tile.push_back(loop == outer[0]   ? sizes[0]
                   : loop == outer[1] ? sizes[1]
                   : loop == sum      ? depth
                                      : 1);
  // Neighbouring blocks share rows of one input, and then of the other. Batches come last.
  auto loops = llvm::to_vector<6>(llvm::seq<int64_t>(tile.size()));
  auto isOuter = [&](int64_t a, int64_t b) {
    return std::pair(tile[a] != 1, a) < std::pair(tile[b] != 1, b);
  };
  std::sort(loops.begin(), loops.begin() + rank, isOuter);
  SmallVector<std::string> mapping(rank);
  for (size_t i : llvm::seq(rank))
    mapping[loops[i]] = "#gpu.block<linear_dim_" + std::to_string(rank - 1 - i) + ">";
  SmallVector<int64_t, 6> steps(tile);
  std::fill_n(steps.begin(), rank, 0);
  std::iota(loops.begin(), loops.end(), 0);
  std::sort(loops.begin() + rank, loops.end(), isOuter);
  size_t numSums = tile.size() - rank;
  int64_t threads = warps[0] * warps[1] * kWarpThreads;

  for (const Refusal &why : dropped)
    remarkDroppedSwizzle(op->getLocation(), why);
  writeHeading(os, op);
  step("%tile$, %blocks$ = transform.structured.tile_using_forall %epilogue$ tile_sizes " +
           toList(ArrayRef(tile).take_front(rank)) + "\n        (mapping = [" +
           llvm::join(mapping, ", ") + "])",
       1, 2);
  step("%fused$ = transform.structured.fuse_producers %sum$ into %tile$", 2, 1);
  step("%step$, %steps$" + (numSums == 1 ? "" : ":" + std::to_string(numSums)) +
           " = transform.structured.tile_using_for %fused$ tile_sizes " + toList(steps) +
           (llvm::is_sorted(loops) ? "" : " interchange = " + toList(loops)),
       1, numSums + 1);
  step("%staged$ = transform.gpu.stage_contraction %step$ sizes = " + toList(tile) +
           describeSwizzles(),
       1, 1);
  step("transform.gpu.map_rows_to_threads %tile$ threads = " + Twine(threads) + " width = " +
           Twine(std::min<int64_t>(4, kChunkBytes / getBytes(group.contraction.sumType))),
       1, 0);
  step("%loop$, %grid$ = transform.gpu.map_contraction_to_warps %staged$ warps = " + toList(warps) +
           (usesTensorCores             ? "\n        {async_copies, tensor_cores}"
            : architecture.hasMatrixOps ? " {async_copies}"
                                        : ""),
       1, 2);
  if (stages > 1)
    step("%pipelined$ = transform.gpu.pipeline %loop$ stages = " + Twine(stages), 1, 1);
  os << "    transform.gpu.overlay_buffers %grid" << number << " : !transform.any_op\n";
  writeMapping(os, Twine(number), threads);
}

/// The largest group that has a plan. The layout of a producer's source, or of the last output, may
/// not suit a tile where the op's own does.
std::optional<ContractionGroup> findGroup(Operation *op, function_ref<bool(Operation *)> isFree,
                                          const Architecture &architecture) {
  // Bit `i` keeps out the ops that use operand `i`.
  for (unsigned apart : llvm::seq(8U)) {
    OrRefusal<ContractionGroup> group = ContractionGroup::find(op, [&](Operation *other) {
      return isFree(other) && llvm::none_of(op->getUses(), [&](Use &use) {
               return (apart >> use.getIndex() & 1) &&
                      llvm::is_contained(other->getOperands(), use.get());
             });
    });
    if (!group)
      break;
    if (ContractionPlan(*group, architecture).choose())
      return *group;
  }
  return std::nullopt;
}

} // namespace

void writeContractionSteps(raw_ostream &os, ArrayRef<Operation *> ops,
                           llvm::DenseMap<Operation *, size_t> &unscheduled,
                           const Architecture &architecture) {
  auto isFree = [&](Operation *op) { return unscheduled.contains(op); };
  // Every group is formed before any kernel, since ops are not moved past those.
  std::string kernels;
  llvm::raw_string_ostream later(kernels);
  for (Operation *op : llvm::make_filter_range(ops, isFree)) {
    std::optional<ContractionGroup> group = findGroup(op, isFree, architecture);
    if (!group)
      continue;
    ContractionPlan plan(*group, architecture);
    plan.choose();
    remarkOnScalarContraction(*group, architecture);
    size_t number = unscheduled.at(op);
    std::string split = "%sum$, %epilogue$ = transform.structured.split_contraction %op$";
    llvm::ListSeparator comma;
    split += group->ops.size() == 1 ? "" : " with ";
    for (Operation *other : group->ops) {
      if (other != op)
        split += (StringRef(comma) + "%op" + Twine(unscheduled.at(other))).str();
      unscheduled.erase(other);
    }
    writeStep(os, number, split, group->ops.size(), 2);
    plan.write(later, number);
  }
  os << kernels;
}

} // namespace opsmith::cuda
