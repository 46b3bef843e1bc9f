/// Splitting a group into a bare sum and its epilogue, and moving the sum into the epilogue's tile.
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Overlap.h"
#include "opsmith/Transforms/Structured.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {
namespace {

using Operand = ContractionGroup::Operand;

Value convert(Builder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  bool widens = value.getType().getBitWidth() < type.getBitWidth();
  if (!type.is<FloatType>())
    return widens ? arith::ExtSIOp::create(b, type, value).getOut()
                  : arith::TruncIOp::create(b, type, value).getOut();
  return widens ? arith::ExtFOp::create(b, type, value).getOut()
                : arith::TruncFOp::create(b, type, value).getOut();
}

Value add(Builder &b, Value lhs, Value rhs) {
  return lhs.getType().is<FloatType>() ? arith::AddFOp::create(b, lhs, rhs).getResult()
                                       : arith::AddIOp::create(b, lhs, rhs).getResult();
}

/// Erases a buffer whose elements nothing uses any more.
void eraseIfUnused(Rewriter &rewriter, Value buffer) {
  auto isIdle = [](Use *use) {
    Operation *user = use->getOwner();
    return user->is<memref::DeallocOp>() ||
           (user->is<memref::DimOp>() && getConstantInt(user->getOperand(1)) >= 0 &&
            getConstantInt(user->getOperand(1)) < use->get().getType().as<ShapedType>().getRank());
  };
  Operation *allocation = buffer.getDefiningOp();
  if (!isAllocation(buffer) || allocation->isErased() || !llvm::all_of(buffer.getUses(), isIdle))
    return;
  for (Use *use : buffer.getUses()) {
    Operation *user = use->getOwner();
    rewriter.startAt(user);
    if (user->is<memref::DimOp>())
      rewriter.replaceOp(
          user,
          materialize(rewriter, getSize(rewriter, buffer, *getConstantInt(user->getOperand(1)))));
    else
      rewriter.eraseOp(user);
  }
  rewriter.eraseOp(allocation);
}

class Splitter {
public:
  Splitter(Rewriter &rewriter, const ContractionGroup &group)
      : rewriter(rewriter), group(group), op(group.contraction.op), context(op->getContext()),
        rank(group.writes[0].map.getNumResults()),
        newPlace(Permutation::get(group.loopOrder)->inverse()) {}

  SplitContraction run() {
    Operation *last = group.ops.back();
    for (Operation *other = group.ops.front(); other != last;)
      if (Operation *passed = std::exchange(other, other->getNext());
          passed->is<memref::DeallocOp>())
        passed->moveTo(last->getBlock(), last->getNext());
    rewriter.startAt(last);
    rewriter.setLocation(op->getLocation());

    ranges = getMergedRanges(rewriter, group);
    IndexList sizes = Permutation::get(group.loopOrder)->apply(ranges);
    Value sum =
        allocateBuffer(rewriter, ArrayRef(sizes).take_front(rank), group.contraction.sumType);
    linalg::FillOp::create(rewriter, makeZero(rewriter, group.contraction.sumType), sum);
    SplitContraction split{buildSum(sum), buildEpilogue(sum)};
    memref::DeallocOp::create(rewriter, sum);

    SmallVector<Value> buffers;
    for (Operation *old : group.ops) {
      llvm::append_range(buffers, old->as<linalg::StructuredOp>().getInits());
      rewriter.replaceOp(old, {}, old == op ? split.contraction : split.epilogue);
    }
    for (Value buffer : buffers)
      eraseIfUnused(rewriter, buffer);
    return split;
  }

private:
  Value view(const Operand &operand) { return viewMerged(rewriter, group, operand, ranges); }

  /// A map of the old loops as one of the first `count` new ones.
  AffineMap renumber(AffineMap map, unsigned count) const {
    AffineMap all = map.compose(AffineMap::getPermutation(context, newPlace));
    return AffineMap::get(context, count, 0, all.getResults());
  }

  /// Builds a generic whose loops past the init's are summed, and moves `b` into it.
  Operation *enterGeneric(Builder &b, ValueRange inputs, ValueRange inits,
                          ArrayRef<AffineMap> maps) const {
    SmallVector<Attribute> kinds;
    for (unsigned loop : llvm::seq(maps[0].getNumDims()))
      kinds.push_back(linalg::IteratorTypeAttr::get(
          context, loop < rank ? linalg::IteratorType::parallel : linalg::IteratorType::reduction));
    auto generic = linalg::GenericOp::create(b, inputs, inits, maps, kinds);
    b.setInsertionPointToEnd(generic.getRegion().front());
    return generic;
  }

  Operation *buildSum(Value sum) {
    unsigned count = newPlace.size();
    Builder b = rewriter;
    Operation *generic = enterGeneric(
        b, {view(group.inputs[0]), view(group.inputs[1])}, sum,
        {renumber(group.inputs[0].map, count), renumber(group.inputs[1].map, count),
         AffineMap::getProjection(context, count, llvm::to_vector(llvm::seq<int64_t>(rank)))});
    Type type = group.contraction.sumType;
    SmallVector<Value, 2> factors;
    for (auto [input, cast] : llvm::enumerate(group.contraction.conversions)) {
      Value factor = b.getBlock()->getArgument(input);
      if (cast && !cast->is<arith::ExtFOp>())
        factor =
            b.cloneWith(cast, factor, type.is<FloatType>() ? cast->getResult().getType() : type)
                ->getResult();
      factors.push_back(convert(b, factor, type));
    }
    Value product = type.is<FloatType>()
                        ? arith::MulFOp::create(b, factors[0], factors[1]).getResult()
                        : arith::MulIOp::create(b, factors[0], factors[1]).getResult();
    linalg::YieldOp::create(b, add(b, b.getBlock()->getArgument(2), product));
    return generic;
  }

  Operation *buildEpilogue(Value sum) {
    for (const Operand &read : group.reads)
      if (!llvm::is_contained(group.writes, read))
        operands.push_back(read);
    llvm::append_range(operands, group.writes);
    SmallVector<Value> memrefs = {sum};
    SmallVector<AffineMap> maps = {AffineMap::getIdentity(context, rank)};
    for (const Operand &operand : operands) {
      memrefs.push_back(view(operand));
      maps.push_back(renumber(operand.map, rank));
    }
    Builder b = rewriter;
    Operation *generic = enterGeneric(b, ArrayRef(memrefs).drop_back(group.writes.size()),
                                      ArrayRef(memrefs).take_back(group.writes.size()), maps);
    llvm::append_range(elements, b.getBlock()->getArguments().drop_front());
    for (const ContractionGroup::Member &member : group.members) {
      b.setLocation(member.op->getLocation());
      member.op == op ? addSum(b) : inlineMember(b, member);
    }
    SmallVector<Value> yielded;
    for (const Operand &write : group.writes)
      yielded.push_back(getElement(write));
    linalg::YieldOp::create(b, yielded);
    return generic;
  }

  /// What the ops so far have left in the operand's element.
  Value &getElement(const Operand &operand) {
    size_t position = llvm::find(operands, operand) - operands.begin();
    if (position == operands.size()) {
      operands.push_back(operand);
      elements.emplace_back();
    }
    return elements[position];
  }

  void addSum(Builder &b) {
    Value &init =
        getElement({op->getOperand(2), op->as<linalg::StructuredOp>().getIndexingMaps()[2]});
    Value sum = b.getBlock()->getArgument(0);
    if (!isZero(init))
      sum = add(b, convert(b, init, sum.getType()), sum);
    init = convert(b, sum, init.getType());
  }

  void inlineMember(Builder &b, const ContractionGroup::Member &member) {
    auto structured = member.op->as<linalg::StructuredOp>();
    Block *body = structured.getBody();
    SmallVector<Operand> own;
    Mapping mapping;
    for (auto [value, map, argument] : llvm::zip_equal(
             member.op->getOperands(), structured.getIndexingMaps(), body->getArguments())) {
      own.push_back({value, map.compose(member.loops)});
      mapping.map(argument, value.getType().is<MemRefType>() ? getElement(own.back()) : value);
    }
    for (Operation *inner : *body) {
      if (auto index = inner->as<linalg::IndexOp>()) {
        int64_t loop = newPlace[*member.loops.getResults()[index.getDim()].asDim()];
        mapping.map(index.getResult(), linalg::IndexOp::create(b, loop).getResult());
      } else if (inner != body->back()) {
        b.clone(inner, mapping);
      }
    }
    for (Use &yielded : body->back()->getUses())
      getElement(own[structured.getInputs().size() + yielded.getIndex()]) =
          mapping.lookup(yielded.get());
  }

  Rewriter &rewriter;
  const ContractionGroup &group;
  Operation *op;
  Context &context;
  unsigned rank;
  Permutation newPlace;
  IndexList ranges;
  /// The epilogue's operands but the sum, and then the temporaries.
  SmallVector<Operand> operands;
  SmallVector<Value> elements;
};

/// Whether any slice of the op's init can be computed alone, from slices of its inputs.
bool isSliceable(Operation *op, Value init) {
  auto structured = op->as<linalg::StructuredOp>();
  auto isStrided = [](Value operand) {
    auto type = operand.getType().as<MemRefType>();
    return !type || type.getStridedLayout();
  };
  return structured && structured.getInits().size() == 1 && structured.getInits()[0] == init &&
         getIndexOps(op).empty() && llvm::all_of(*structured.getBody(), isEffectFree) &&
         llvm::all_of(op->getOperands(), isStrided) &&
         llvm::all_of(structured.getIndexingMaps(), [](AffineMap m) { return m.asProjection(); }) &&
         !llvm::is_contained(structured.getInputs(), init);
}

/// Builds `op` for one slice of its init, which `buffer` holds.
Operation *buildOnSlice(Builder &b, Operation *op, const Slice &slice, Value buffer) {
  Context &context = b.getContext();
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  IndexList sizes = getLoopRanges(b, op), offsets(sizes.size(), getIndex(context, 0));
  for (auto [dim, index] : llvm::enumerate(maps.back().getResults())) {
    offsets[*index.asDim()] = slice.offsets[dim];
    sizes[*index.asDim()] = slice.sizes[dim];
  }
  SmallVector<Value, 6> operands = op->getOperands().toVector();
  for (auto [operand, map] : llvm::zip(llvm::drop_end(operands), maps)) {
    Slice part;
    for (AffineExpr index : map.getResults()) {
      part.offsets.push_back(offsets[*index.asDim()]);
      part.sizes.push_back(sizes[*index.asDim()]);
    }
    if (!part.sizes.empty())
      operand = makeSlice(b, operand, Slice::get(context, part.offsets, part.sizes));
  }
  operands.back() = buffer;
  return b.cloneWith(op, operands, {});
}

} // namespace

Value allocateBuffer(Builder &b, ArrayRef<FoldResult> sizes, Type element) {
  SplitList shape = splitMixed(sizes);
  return memref::AllocOp::create(b, MemRefType::get(shape.statics, element), shape.values)
      .getMemref();
}

SplitContraction splitContraction(Rewriter &rewriter, const ContractionGroup &group) {
  return Splitter(rewriter, group).run();
}

OrRefusal<Operation *> fuseProducers(Rewriter &rewriter, Operation *producer, Operation *tile) {
  Operation *loop = tile->getParentOp();
  if (!isLoopNest(producer) || !tile->is<linalg::StructuredOp>() || !loop->is<scf::ForallOp>())
    return Refusal(tile, "expected structured ops on memrefs, the second in an 'scf.forall'");
  Value temporary = producer->getOperands().back();
  SmallVector<Value> inputs = tile->as<linalg::StructuredOp>().getInputs();
  auto *read = llvm::find_if(inputs, [&](Value input) {
    auto slice = input.getDefiningOp<memref::SubViewOp>();
    return slice && slice.getSource() == temporary && Slice::of(slice).hasUnitStrides() &&
           input.hasOneUse() &&
           input.getType().as<ShapedType>().getRank() == slice.getStaticSizes().size();
  });
  if (read == inputs.end() || !temporary.getDefiningOp<memref::AllocOp>())
    return Refusal(tile, "the op reads no slice of an allocation that the producer writes");
  auto view = read->getDefiningOp<memref::SubViewOp>();

  SmallVector<Operation *, 2> producers;
  for (Operation *op = loop->getPrevious(); op && (isEffectFree(op) || isSliceable(op, temporary));
       op = op->getPrevious())
    if (!isEffectFree(op))
      producers.insert(producers.begin(), op);
  for (Use *use : temporary.getUses())
    if (Operation *user = use->getOwner(); user != view && !llvm::is_contained(producers, user) &&
                                           !user->is<memref::DeallocOp, memref::DimOp>())
      return Refusal(user, "only ops just before the loop that can be tiled may use the buffer");
  bool isOverwritten = false;
  bool isKnown = forEachEffect(loop, [&](Value memref, uint8_t effects) {
    for (Operation *op : producers)
      for (Value operand : op->getOperands())
        isOverwritten |= (effects & ~effect::Read) && mayOverlap(memref, operand);
  });
  if (isOverwritten || !isKnown)
    return Refusal(loop, "the loop may write what the producers read");

  rewriter.startAt(tile);
  rewriter.setLocation(producer->getLocation());
  Slice slice = Slice::of(view);
  Value buffer = allocateBuffer(rewriter, slice.sizes, temporary.getType().getElementTypeOrSelf());
  Operation *fused = nullptr;
  for (Operation *op : producers) {
    Operation *moved = buildOnSlice(rewriter, op, slice, buffer);
    fused = op == producer ? moved : fused;
    rewriter.replaceOp(op, moved);
  }
  rewriter.setInsertionPointAfter(tile);
  memref::DeallocOp::create(rewriter, buffer);
  rewriter.replaceOp(view, buffer);
  eraseIfUnused(rewriter, temporary);
  return fused;
}

} // namespace opsmith
