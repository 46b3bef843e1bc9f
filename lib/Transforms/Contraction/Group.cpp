/// Which ops can run in a contraction's kernel.
///
/// In that kernel each element of the init goes through all the elementwise ops on its own, while
/// other blocks still read the inputs. So whatever is written must be indexed in one way by all,
/// and be no input of the contraction.
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {
namespace {

using Operand = ContractionGroup::Operand;

/// The search for neighbours is quadratic in their number.
constexpr size_t kMaxGroupSize = 32;
/// Each op between a contraction and a neighbour is checked, once for every pair that it lies in.
constexpr int kMaxDistance = 1024;

bool isElementwise(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured || !isLoopNest(op) || !llvm::all_of(*structured.getBody(), isEffectFree))
    return false;
  auto isPlain = [](AffineExpr index) { return index.asDim() || index.asConstant(); };
  size_t numInputs = structured.getInputs().size();
  for (auto [position, map] : llvm::enumerate(structured.getIndexingMaps())) {
    Value operand = op->getOperand(position);
    auto type = operand.getType().as<MemRefType>();
    if (type ? !type.getStridedLayout() : operand.getType().is<ShapedType>())
      return false;
    if (position < numInputs ? !llvm::all_of(map.getResults(), isPlain)
                             : !map.asPermutation() || mayOverlapItself(operand))
      return false;
  }
  return !structured.getInits().empty();
}

class GroupBuilder {
public:
  GroupBuilder(const Contraction &contraction, ArrayRef<Operation *> neighbours)
      : op(contraction.op), maps(op->as<linalg::StructuredOp>().getIndexingMaps()),
        group{.contraction = contraction} {
    group.ops.assign(neighbours.begin(), neighbours.end());
    group.ops.push_back(op);
    group.inputs = {{{op->getOperand(0), maps[0]}, {op->getOperand(1), maps[1]}}};
    linked.push_back({op->getOperand(2), maps[2]});
  }

  OrRefusal<ContractionGroup> run() {
    for (Operation *other : group.ops)
      if (other != op && (other->getBlock() != op->getBlock() || !isElementwise(other)))
        return Refusal(other, "this is no elementwise op on memrefs in the contraction's block");
    llvm::sort(group.ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
    group.ops.erase(llvm::unique(group.ops), group.ops.end());
    for (auto step :
         {&GroupBuilder::linkMembers, &GroupBuilder::listOperands, &GroupBuilder::checkOpsBetween})
      if (std::optional<Refusal> refusal = (this->*step)())
        return *refusal;

    group.loopOrder = getLoopsByStride(group.writes[0].memref, group.writes[0].map);
    for (int64_t loop : llvm::seq<int64_t>(maps[2].getNumDims()))
      if (!llvm::is_contained(group.loopOrder, loop))
        group.loopOrder.push_back(loop);
    findMerges(group);
    return group;
  }

private:
  /// Whether nothing outside `users` can see the elements of `buffer`.
  static bool isTemporary(Value buffer, ArrayRef<Operation *> users) {
    return isAllocation(buffer) && llvm::all_of(buffer.getUses(), [&](Use *use) {
             return use->getOwner()->is<memref::DeallocOp, memref::DimOp>() ||
                    llvm::is_contained(users, use->getOwner());
           });
  }

  /// Reads an input from the source of `producer`, if that only transposes, broadcasts or widens.
  bool foldIntoInput(Operation *producer) {
    auto structured = producer->as<linalg::StructuredOp>();
    if (producer->getNumOperands() != 2 || structured.getInputs().size() != 1)
      return false;
    Value from = producer->getOperand(0), to = producer->getOperand(1);
    Value element = structured.getBody()->back()->getOperand(0);
    auto widening = element.getDefiningOp<arith::ExtFOp>();
    SmallVector<AffineMap> own = structured.getIndexingMaps();
    if ((widening ? widening.getIn() : element) != structured.getBody()->getArgument(0) ||
        !from.getType().is<MemRefType>() ||
        !isContractionElement(from.getType().getElementTypeOrSelf()) || !own[0].asProjection() ||
        from == to || !isTemporary(to, {producer, op}))
      return false;

    std::array<Operand, 2> inputs = group.inputs;
    for (auto [input, cast] : llvm::zip_equal(inputs, group.contraction.conversions)) {
      if (input.memref != to)
        continue;
      AffineMap map = own[0].compose(getLoops(own[1], input.map));
      // The init still gives the size of a loop that the source lacks.
      auto isLost = [&](AffineExpr loop) {
        return !llvm::is_contained(map.getResults(), loop) &&
               !llvm::is_contained(maps[2].getResults(), loop);
      };
      if (llvm::any_of(input.map.getResults(), isLost) ||
          (widening && cast && !cast->is<arith::ExtFOp>()))
        return false;
      input = {from, map};
    }
    return std::exchange(group.inputs, inputs) != inputs;
  }

  /// An op's loops in terms of the contraction's, from how both index one memref.
  static AffineMap getLoops(AffineMap own, AffineMap known) {
    return AffineMap::get(known.getContext(), known.getNumDims(), 0,
                          own.asPermutation()->inverse().apply(known.getResults()));
  }

  /// Finds an op's loops from an operand that it shares with the ops so far.
  bool link(Operation *other) {
    SmallVector<AffineMap> own = other->as<linalg::StructuredOp>().getIndexingMaps();
    AffineMap loops;
    for (auto [operand, map] : llvm::zip_equal(other->getOperands(), own))
      for (const Operand &known : linked)
        if (!loops && known.memref == operand && map.asPermutation())
          loops = getLoops(map, known.map);
    if (!loops)
      return false;
    for (auto [operand, map] : llvm::zip_equal(other->getOperands(), own))
      if (map.asPermutation())
        linked.push_back({operand, map.compose(loops)});
    group.members.push_back({other, loops});
    return true;
  }

  std::optional<Refusal> linkMembers() {
    group.members.push_back({op, {}});
    SmallVector<Operation *, 4> left = group.ops;
    llvm::erase_if(left, [&](Operation *other) {
      return other == op || (other->isBeforeInBlock(op) && foldIntoInput(other));
    });
    while (!left.empty()) {
      size_t count = left.size();
      llvm::erase_if(left, [&](Operation *other) { return link(other); });
      if (left.size() == count)
        return Refusal(left.front(), "this op shares no operand with the contraction's epilogue");
    }
    llvm::sort(group.members, [](auto &a, auto &b) { return a.op->isBeforeInBlock(b.op); });
    return std::nullopt;
  }

  std::optional<Refusal> listOperands() {
    SmallVector<Operand, 4> written;
    auto visit = [&](const Operand &operand, bool isRead) {
      if (isRead && !llvm::is_contained(written, operand) &&
          !llvm::is_contained(group.reads, operand))
        group.reads.push_back(operand);
    };
    for (auto [member, loops] : group.members) {
      auto structured = member->as<linalg::StructuredOp>();
      SmallVector<Operand, 4> operands;
      for (auto [operand, map] :
           llvm::zip_equal(member->getOperands(), structured.getIndexingMaps()))
        operands.push_back({operand, loops ? map.compose(loops) : map});
      for (size_t i = member == op ? 2 : 0; i != operands.size(); ++i)
        if (operands[i].memref.getType().is<MemRefType>())
          visit(operands[i], structured.getBody()->getArgument(i).hasUses());
      for (const Operand &init : ArrayRef(operands).drop_front(structured.getInputs().size())) {
        llvm::erase(written, init);
        written.push_back(init);
      }
    }

    for (const Operand &target : llvm::reverse(written)) {
      auto overlaps = [&](const Operand &other) { return mayOverlap(other.memref, target.memref); };
      auto crosses = [&](const Operand &other) { return other != target && overlaps(other); };
      if (llvm::any_of(group.inputs, overlaps) || llvm::any_of(group.reads, crosses) ||
          llvm::any_of(written, crosses))
        return Refusal(op, "one block of the kernel would write elements that another uses");
      if (target == written.back() || llvm::is_contained(group.reads, target) ||
          !isTemporary(target.memref, group.ops))
        group.writes.push_back(target);
    }
    return std::nullopt;
  }

  /// Deallocations move along, and an assertion may as well come first.
  std::optional<Refusal> checkOpsBetween() {
    SmallVector<std::pair<Value, uint8_t>> moving;
    for (Operation *other = group.ops.front(); other != group.ops.back();
         other = other->getNext()) {
      if (llvm::is_contained(group.ops, other)) {
        forEachEffect(other,
                      [&](Value memref, uint8_t bits) { moving.emplace_back(memref, bits); });
        continue;
      }
      bool conflicts = false;
      bool isKnown = forEachEffect(other, [&](Value memref, uint8_t bits) {
        for (auto [moved, own] : moving)
          conflicts |= ((bits | own) & (effect::Write | effect::Free)) && mayOverlap(memref, moved);
      });
      if ((conflicts || !isKnown) && !other->is<memref::DeallocOp, cf::AssertOp>())
        return Refusal(other, "the ops of one kernel cannot be moved past this op");
    }
    return std::nullopt;
  }

  Operation *op;
  SmallVector<AffineMap> maps;
  ContractionGroup group;
  /// The memrefs that have an element for each of the init's.
  SmallVector<Operand> linked;
};

/// The closest structured op on one side of `from` that uses `memref`. It may be far off, or there
/// may be many uses, so this goes along the block and the uses in step until either tells.
Operation *findUserBeside(Value memref, Operation *from, bool isAfter) {
  Operation *closest = nullptr, *beside = from;
  for (Use *use : memref.getUses()) {
    beside = isAfter ? beside->getNext() : beside->getPrevious();
    if (!beside ||
        (beside->is<linalg::StructuredOp>() && llvm::is_contained(beside->getOperands(), memref)))
      return beside;
    Operation *user = use->getOwner();
    if (user != from && user->getBlock() == from->getBlock() && user->is<linalg::StructuredOp>() &&
        from->isBeforeInBlock(user) == isAfter &&
        (!closest || user->isBeforeInBlock(closest) == isAfter))
      closest = user;
  }
  return closest;
}

bool isNear(Operation *op, Operation *other) {
  bool isAfter = op->isBeforeInBlock(other);
  for (int distance = 0; distance != kMaxDistance && op != other; ++distance)
    op = isAfter ? op->getNext() : op->getPrevious();
  return op == other;
}

} // namespace

OrRefusal<ContractionGroup> ContractionGroup::get(Operation *op, ArrayRef<Operation *> neighbours) {
  OrRefusal<Contraction> contraction = Contraction::match(op);
  if (!contraction)
    return contraction.getRefusal();
  return GroupBuilder(*contraction, neighbours).run();
}

OrRefusal<ContractionGroup> ContractionGroup::find(Operation *op,
                                                   function_ref<bool(Operation *)> isFree) {
  OrRefusal<ContractionGroup> best = get(op, {});
  SmallVector<Operation *, 4> ops = {op};
  auto consider = [&](Operation *candidate) {
    if (!candidate || ops.size() == kMaxGroupSize || llvm::is_contained(ops, candidate) ||
        !isFree(candidate) || !isNear(op, candidate))
      return;
    ops.push_back(candidate);
    if (OrRefusal<ContractionGroup> larger = get(op, ops))
      best = std::move(larger);
    else
      ops.pop_back();
  };
  for (size_t i = 0; best && i != ops.size(); ++i) {
    Operation *member = ops[i];
    for (Use &use : member->getUses()) {
      // What wrote the operand, and what reads it next if this op writes it.
      if (Operation *before = findUserBeside(use.get(), member, /*isAfter=*/false);
          before && llvm::is_contained(before->as<linalg::StructuredOp>().getInits(), use.get()))
        consider(before);
      if (getDeclaredEffects(use) & effect::Write)
        consider(findUserBeside(use.get(), member, /*isAfter=*/true));
    }
  }
  return best;
}

} // namespace opsmith
