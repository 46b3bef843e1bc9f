/// The automatic schedule: a kernel for each structured op, with coalesced accesses.
///
/// Each block takes a tile, and neighbouring threads take neighbours along the *lane loop*, in
/// which the init is contiguous. An input that is contiguous in another loop is staged in shared
/// memory, by a copy that runs along that one. So a transpose moves 32x32 tiles, and a matmul
/// stages its left operand, 32 steps of the sum at a time.
#include "Fallbacks.h"
#include "Pipeline.h"
#include "ScheduleText.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Context.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/MapToGPU.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace opsmith::cuda {
namespace {

constexpr int64_t kTileElements = 1024;
constexpr int64_t kThreads = 256;
/// The most that a tile takes of a loop whose size is unknown, unless no other loop is left.
constexpr int64_t kDynamicTile = 128;
constexpr int64_t kStagingBytes = 48 << 10;
constexpr size_t kLinearDims = 10;

struct Plan {
  /// A tile size for each loop, or 0: those of the grid, and those of the loops in a block.
  SmallVector<int64_t, 6> blockTiles;
  SmallVector<int64_t, 6> stepTiles;
  /// The loops that the grid splits, the fastest first.
  SmallVector<unsigned, 6> gridLoops;
  struct Staged {
    int64_t input;
    std::string swizzle;
  };
  SmallVector<Staged, 4> staged;
};

class Planner {
public:
  explicit Planner(linalg::StructuredOp op)
      : op(op), maps(op.getIndexingMaps()), ranges(getStaticLoopRanges(op)),
        firstInit(op.getInputs().size()), tiles(ranges) {}

  /// Nothing if the op has no loop to share among blocks.
  std::optional<Plan> run() {
    if (firstInit == maps.size() || llvm::is_contained(ranges, 0) ||
        !llvm::all_of(op->getOperands(), hasStrides))
      return std::nullopt;
    SmallVector<linalg::IteratorType> kinds = op.getIteratorTypes();
    SmallVector<unsigned, 6> independent = getIndependentLoops(op), serial;
    for (unsigned loop : llvm::seq<unsigned>(ranges.size())) {
      if (!llvm::is_contained(independent, loop))
        serial.push_back(loop);
      else if (ranges[loop] != 1 && kinds[loop] == linalg::IteratorType::parallel && canTile(loop))
        parallel.push_back(loop);
    }
    if (parallel.empty())
      return std::nullopt;
    sortByStride(parallel, firstInit);
    if (parallel.size() > kLinearDims)
      parallel.erase(parallel.begin(), parallel.end() - kLinearDims);

    Plan plan;
    plan.stepTiles.resize(ranges.size());
    SmallVector<int64_t, 4> wanted = findInputsToStage();
    // Splitting the only serial loop keeps the order of its iterations.
    bool takesSteps = serial.size() == 1 && canTile(serial[0]) && chooseStep(serial[0]);
    SmallVector<int64_t, 4> staged;
    for (int64_t elements = kTileElements;
         elements >= kWarpThreads && staged.size() != wanted.size(); elements /= 2) {
      chooseTiles(wanted, elements);
      staged = keepThoseThatFit(wanted);
    }
    if (staged.empty())
      chooseTiles({}, kTileElements);
    else if (takesSteps)
      plan.stepTiles[serial[0]] = tiles[serial[0]];
    for (int64_t input : staged)
      plan.staged.push_back({input, writeSwizzle(input)});

    plan.blockTiles.resize(ranges.size());
    for (unsigned loop : parallel)
      if (isLonger(loop, tiles[loop]) || (loop == parallel.back() && plan.gridLoops.empty())) {
        plan.blockTiles[loop] = tiles[loop];
        plan.gridLoops.push_back(loop);
      }
    return plan;
  }

private:
  static bool hasStrides(Value operand) {
    auto type = operand.getType().as<MemRefType>();
    return !type || type.getStridedLayout();
  }

  int64_t getElementBytes(int64_t operand) const {
    return DenseElementsAttr::getElementBytes(
        op->getOperand(operand).getType().getElementTypeOrSelf());
  }

  bool isLonger(unsigned loop, int64_t size) const {
    return isDynamic(ranges[loop]) || ranges[loop] > size;
  }

  /// Cuts a loop into steps of a power of two, whose rows can be swizzled, unless it is short and
  /// that would split sectors. Returns whether there are several.
  bool chooseStep(unsigned loop) {
    if (isLonger(loop, kWarpThreads))
      tiles[loop] = kWarpThreads;
    else if (ranges[loop] % 8 == 0)
      tiles[loop] = llvm::bit_floor(uint64_t(ranges[loop]));
    return isLonger(loop, tiles[loop]);
  }

  /// Lanes read a column of a staged tile, so each line of 128 bytes gets its words in another
  /// order. Empty if the tile's rows do not allow that.
  std::string writeSwizzle(int64_t input) const {
    if (!maps[input].asProjection())
      return {};
    int64_t bytes = getElementBytes(input), row = tiles[*maps[input].getResults().back().asDim()];
    if (bytes > 8 || !llvm::isPowerOf2_64(bytes) || !llvm::isPowerOf2_64(row) || row * bytes < 8)
      return {};
    int64_t line = 128 / bytes;
    return llvm::formatv(", swizzle = #iree_codegen.xor_shuffle<{0}, {1}, {2}>",
                         std::min(line, row), std::max<int64_t>(4 / bytes, 1), std::max(line, row));
  }

  /// Whether every index that depends on `loop` is a sum that grows with it.
  bool canTile(unsigned loop) const {
    for (AffineMap map : maps)
      for (AffineExpr index : map.getResults()) {
        if (!index.usesDim(loop))
          continue;
        std::optional<LinearForm> form = LinearForm::get(index);
        if (!form || !form->isLinear() || form->constant < 0 ||
            llvm::any_of(form->terms, [](auto term) { return term.coefficient < 0; }))
          return false;
      }
    return true;
  }

  /// Puts first the loop that moves an operand least, or the inner of two that move it as far.
  void sortByStride(MutableArrayRef<unsigned> loops, unsigned operand) const {
    llvm::sort(loops, [&](unsigned a, unsigned b) {
      return std::pair(getLoopStride(op, operand, a), b) <
             std::pair(getLoopStride(op, operand, b), a);
    });
  }

  /// The loops that an operand depends on, from the one that moves it least.
  SmallVector<unsigned, 6> getLoopsByStride(unsigned operand) const {
    SmallVector<unsigned, 6> loops;
    for (unsigned loop : llvm::seq<unsigned>(ranges.size()))
      if (ranges[loop] != 1 && getLoopStride(op, operand, loop) != 0)
        loops.push_back(loop);
    sortByStride(loops, operand);
    return loops;
  }

  /// Whether the input's rows run along both the lanes and a serial loop, so that a thread reads
  /// what its neighbour did one step earlier.
  bool isWindow(unsigned input) const {
    auto slides = [&](unsigned loop) {
      return ranges[loop] != 1 && getLoopStride(op, input, loop) == 1 &&
             getLoopStride(op, firstInit, loop) == 0;
    };
    auto loops = llvm::seq<unsigned>(ranges.size());
    return getLoopStride(op, input, parallel.front()) == 1 && llvm::any_of(loops, slides) &&
           llvm::all_of(loops, [&](unsigned loop) { return canTile(loop); });
  }

  /// How many values an index takes in a tile.
  int64_t getExtent(AffineExpr index) const {
    std::optional<LinearForm> form = LinearForm::get(index);
    if (!form)
      return kDynamic;
    int64_t extent = 1;
    for (auto [term, coefficient] : form->terms) {
      int64_t tile = term.asDim() ? tiles[*term.asDim()] : kDynamic;
      extent = addSizes(extent, multiplySizes(addSizes(tile, -1), coefficient));
    }
    return extent;
  }

  SmallVector<int64_t, 4> findInputsToStage() const {
    SmallVector<int64_t, 4> inputs;
    OverlapIndex inits(op->getOperands().dropFront(firstInit));
    for (unsigned input = 0; input != firstInit; ++input) {
      SmallVector<unsigned, 6> loops = getLoopsByStride(input);
      bool isCut =
          !loops.empty() && loops.front() != parallel.front() && maps[input].asProjection();
      if ((isCut || isWindow(input)) && inits.getOverlaps(op->getOperand(input)).empty())
        inputs.push_back(input);
    }
    return inputs;
  }

  /// Widens the tile along `loops`, in order, until those hold `count` elements together.
  void widen(ArrayRef<unsigned> loops, int64_t count) {
    for (unsigned loop : loops) {
      if (llvm::is_contained(parallel, loop)) {
        int64_t most = !isDynamic(ranges[loop])  ? ranges[loop]
                       : loop == parallel.back() ? kTileElements
                                                 : kDynamicTile;
        tiles[loop] = std::max(tiles[loop], std::min(count, most));
      }
      count = isDynamic(tiles[loop]) ? 1 : ceilDiv(count, tiles[loop]);
    }
  }

  /// Gives the init and each staged input rows of a warp's length, and the rest to the init.
  void chooseTiles(ArrayRef<int64_t> staged, int64_t wanted) {
    for (unsigned loop : parallel)
      tiles[loop] = 1;
    widen(parallel, kWarpThreads);
    for (int64_t input : staged)
      widen(getLoopsByStride(input), kWarpThreads);
    for (unsigned loop : parallel) {
      int64_t elements = 1;
      for (unsigned other : parallel)
        elements = multiplySizes(elements, tiles[other]);
      if (!isDynamic(elements) && elements < wanted)
        widen(loop, tiles[loop] * llvm::bit_floor(uint64_t(wanted / elements)));
    }
  }

  SmallVector<int64_t, 4> keepThoseThatFit(ArrayRef<int64_t> inputs) const {
    SmallVector<int64_t, 4> kept;
    int64_t room = kStagingBytes;
    for (int64_t input : inputs) {
      int64_t bytes = getElementBytes(input);
      for (AffineExpr index : maps[input].getResults())
        bytes = multiplySizes(bytes, getExtent(index));
      if (isDynamic(bytes) || bytes > room)
        continue;
      room -= bytes;
      kept.push_back(input);
    }
    return kept;
  }

  linalg::StructuredOp op;
  SmallVector<AffineMap> maps;
  SmallVector<int64_t, 6> ranges;
  unsigned firstInit;
  /// The loops that blocks may split, from the one that moves the init least.
  SmallVector<unsigned, 6> parallel;
  /// How much of each loop a block works on at a time.
  SmallVector<int64_t, 6> tiles;
};

void writeSteps(raw_ostream &os, Operation *op, size_t number, const Plan &plan) {
  auto handle = [&](StringRef name) { return ("%" + name + Twine(number)).str(); };

  SmallVector<std::string> mapping;
  for (auto [loop, size] : llvm::enumerate(plan.blockTiles))
    if (size != 0)
      mapping.push_back("#gpu.block<linear_dim_" +
                        std::to_string(llvm::find(plan.gridLoops, loop) - plan.gridLoops.begin()) +
                        ">");
  std::string tile = handle("tile");
  writeHeading(os, op);
  os << "    " << tile << ", " << handle("grid") << " = transform.structured.tile_using_forall "
     << handle("op") << " tile_sizes " << toList(plan.blockTiles) << "\n        (mapping = ["
     << llvm::join(mapping, ", ") << "])\n       " << kTwoResults;
  if (llvm::any_of(plan.stepTiles, [](int64_t size) { return size != 0; })) {
    os << "    " << handle("step") << ", " << handle("loop")
       << " = transform.structured.tile_using_for " << tile << " tile_sizes "
       << toList(plan.stepTiles) << "\n       " << kTwoResults;
    tile = handle("step");
  }
  for (const auto &[input, swizzle] : plan.staged) {
    std::string staged = handle("staged") + "_" + std::to_string(input);
    os << "    " << staged << " = transform.structured.promote " << tile
       << " {operands_to_promote = " << toList(input) << swizzle
       << ",\n        mapping = [#gpu.memory_space<workgroup>]}" << kOneResult;
    tile = staged;
  }
  writeMapping(os, Twine(number), kThreads);
}

/// The loop nests that lie in no kernel.
llvm::DenseSet<Operation *> findNestsOnHost(Operation *module) {
  llvm::DenseSet<Operation *> nests;
  module->walk([&](Operation *op) {
    if (isLoopNest(op))
      nests.insert(op);
    return becomesKernel(op) ? WalkResult::SkipRegions : WalkResult::Advance;
  });
  return nests;
}

} // namespace

std::string toList(ArrayRef<int64_t> numbers) {
  return "[" + llvm::join(llvm::map_range(numbers, llvm::itostr), ", ") + "]";
}

std::string toLists(ArrayRef<SmallVector<int64_t, 4>> lists) {
  auto write = [](ArrayRef<int64_t> numbers) { return toList(numbers); };
  return "[" + llvm::join(llvm::map_range(lists, write), ", ") + "]";
}

void writeHeading(raw_ostream &os, Operation *op) {
  os << "\n    // " << op->getName() << " at line "
     << op->getContext().getPosition(op->getLocation()).line << "\n";
}

void writeVariants(raw_ostream &os, const Twine &target, size_t number,
                   function_ref<bool(const Twine &, const Twine &, int64_t)> write) {
  constexpr int64_t kVectorBytes = 16;
  if (!write(target, Twine(number), kVectorBytes))
    return;
  os << "    // The same, for pointers or sizes that do not allow vectors\n";
  write("%rest" + Twine(number), Twine(number) + "_scalar", 1);
}

void writeMapping(raw_ostream &os, const Twine &suffix, int64_t threads) {
  os << "    %launch" << suffix << " = transform.gpu.map_forall_to_blocks %grid" << suffix
     << " generate_gpu_launch\n       " << kOneResult;
  os << "    %kernel" << suffix << " = transform.gpu.map_nested_forall_to_threads %launch" << suffix
     << " block_dims = [" << threads << ", 1, 1]\n       " << kOneResult;
}

std::string writeAutomaticSchedule(Operation *module, const Architecture &architecture) {
  // The script finds an op by its place among all that match.
  SmallVector<std::string> handles;
  SmallVector<Operation *> ops;
  llvm::DenseMap<Operation *, size_t> unscheduled;
  llvm::DenseSet<Operation *> onHost = findNestsOnHost(module);
  module->walkPostOrder([&](Operation *op) {
    if (!op->is<linalg::StructuredOp>())
      return;
    if (onHost.contains(op) && !hasEmptyLoop(op))
      unscheduled[op] = ops.size();
    else if (isLoopNest(op) && op->getParentOfType<scf::ForallOp>() &&
             isBlockLoop(op->getParentOfType<scf::ForallOp>()))
      remarkOnFallback(op, KernelKind::UserScheduled);
    ops.push_back(op);
    handles.push_back("%op" + std::to_string(handles.size()));
  });
  std::string steps;
  llvm::raw_string_ostream os(steps);
  // Contractions go first, since they take their neighbours along.
  writeContractionSteps(os, ops, unscheduled, architecture);
  for (auto [number, op] : llvm::enumerate(ops)) {
    if (!unscheduled.contains(op) || writeElementwiseSteps(os, op, number))
      continue;
    KernelKind kind = KernelKind::SingleBlock;
    if (writeReductionSteps(os, op, number)) {
      kind = KernelKind::Reduction;
    } else if (std::optional<Plan> plan = Planner(op->as<linalg::StructuredOp>()).run()) {
      writeSteps(os, op, number, *plan);
      kind = KernelKind::ThreadPerResult;
    }
    remarkOnFallback(op, kind);
  }

  std::string text = "module attributes {transform.with_named_sequence} {\n"
                     "  transform.named_sequence @__transform_main(%root: !transform.any_op "
                     "{transform.readonly}) {\n"
                     "    transform.gpu.prepare %root {normalize} : !transform.any_op\n";
  if (!steps.empty())
    text += "    %ops = transform.structured.match interface{LinalgOp} in %root\n"
            "        : (!transform.any_op) -> !transform.any_op\n    " +
            llvm::join(handles, ", ") +
            " = transform.split_handle %ops\n        : (!transform.any_op) -> (" +
            llvm::join(SmallVector<StringRef>(handles.size(), "!transform.any_op"), ", ") + ")\n" +
            steps;
  return text + "    transform.yield\n  }\n}\n";
}

} // namespace opsmith::cuda
