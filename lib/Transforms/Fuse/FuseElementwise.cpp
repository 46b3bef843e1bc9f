#include "opsmith/Transforms/FuseElementwise.h"

#include "../Bufferize/Tensors.h"
#include "../Gather.h"
#include "Finish.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {
namespace {

using bufferizer::getShapedType;
using linalg::StructuredOp;

/// Past these, a kernel would run out of registers or take long to compile.
constexpr size_t kMaxOperands = 16;
constexpr size_t kMaxBodyOps = 128;
/// Each fusion builds the reader anew. One with more operands uses few of them, or has no room.
constexpr size_t kMaxReaderOperands = 512;

bool isPlainTensor(Value value) {
  auto type = value.getType().as<TensorType>();
  return type && !type.getEncoding();
}

size_t countBodyOps(StructuredOp op) {
  size_t count = 0;
  for (Operation *top : *op.getBody())
    top->walkPostOrder([&](Operation *) { ++count; });
  return count;
}

/// A structured op on tensors and scalars, with a body that can run anywhere.
bool isFree(StructuredOp op) {
  return op && op->getNumResults() != 0 && !op->getExtraAttrs() &&
         llvm::all_of(*op.getBody(), isEffectFree) &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           return isPlainTensor(operand) || !operand.getType().is<ShapedType>();
         });
}

/// Whether each iteration has an element of each result to itself.
bool isElementwise(StructuredOp op) {
  SmallVector<AffineMap> maps = op.getIndexingMaps();
  return llvm::all_of(llvm::drop_begin(maps, op.getInputs().size()),
                      [](AffineMap map) { return map.asPermutation().has_value(); });
}

/// The body's argument for an operand, if the body uses it.
Value getUsedArgument(StructuredOp op, size_t operand) {
  ArrayRef<Value> arguments = op.getBody()->getArguments();
  return operand < arguments.size() && arguments[operand].hasUses() ? arguments[operand] : Value();
}

bool onlyMovesData(StructuredOp op) { return op.getBody()->front() == op.getBody()->back(); }

bool isReshapeOrSlice(Operation *op) {
  if (op->is<tensor::ExtractSliceOp>())
    return getShapedType(op->getOperand(0)).getRank() == getShapedType(op->getResult()).getRank();
  return op->is<tensor::ExpandShapeOp, tensor::CollapseShapeOp>() &&
         getShapedType(op->getOperand(0)).getRank() != 0 &&
         getShapedType(op->getResult()).getRank() != 0;
}

/// Whether nothing but `reader` needs the elements of `tensor`.
bool isOnlyFor(Value tensor, Operation *reader) {
  return llvm::all_of(tensor.getUses(), [&](Use *use) {
    Operation *user = use->getOwner();
    return user == reader || (user->is<tensor::DimOp>() && getConstantInt(user->getOperand(1)));
  });
}

/// The op behind `tensor`, and behind any views between, if it can move into `reader`. That is an
/// op in `block`, or a `tensor.extract` inside one.
StructuredOp findProducer(Value tensor, Operation *reader, Block *block) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !isPlainTensor(tensor))
    return {};
  auto producer = op->as<StructuredOp>();
  if (op->is<linalg::FillOp>() && isFree(producer))
    return producer;
  if (op->getBlock() != block || !(producer || isReshapeOrSlice(op)) || !isOnlyFor(tensor, reader))
    return {};
  if (isReshapeOrSlice(op))
    return findProducer(op->getOperand(0), op, block);
  bool setsEachOnce = isFree(producer) && op->getNumResults() == 1 && isElementwise(producer) &&
                      !getUsedArgument(producer, op->getNumOperands() - 1);
  return setsEachOnce ? producer : StructuredOp();
}

/// From the indices of a producer's result to its loops.
Permutation getLoopOrder(StructuredOp producer) {
  return producer.getIndexingMaps().back().asPermutation()->inverse();
}

/// Copies a body for the iteration `getLoop` gives, and returns what it yields.
SmallVector<Value, 2> inlineBody(Builder &b, StructuredOp op, Mapping &mapping,
                                 function_ref<FoldResult(unsigned loop)> getLoop) {
  Block *body = op.getBody();
  for (Operation *inner : *body)
    if (auto index = inner->as<linalg::IndexOp>())
      mapping.map(index.getResult(), materialize(b, getLoop(index.getDim())));
    else if (inner != body->back())
      b.clone(inner, mapping);
  SmallVector<Value, 2> yielded;
  for (Value value : body->back()->getOperands())
    yielded.push_back(mapping.lookup(value));
  return yielded;
}

class Fuser {
public:
  Fuser(Rewriter &rewriter, StructuredOp op) : rewriter(rewriter), op(op) {}

  void run() {
    if (isElementwise(op))
      readInitsAsInputs();
    while (op->getNumOperands() <= kMaxReaderOperands && (fuseOneInput() || fuseOneExtract()))
      ;
    hoistSizes();
  }

private:
  struct Operand {
    Value value;
    AffineMap map;
    bool operator==(const Operand &) const = default;
  };
  using Operands = SmallVector<Operand, 6>;
  /// Gives the element of an operand of the new generic.
  using Reader = function_ref<Value(const Operand &)>;

  static Operands getOperands(StructuredOp of) {
    Operands operands;
    for (auto [value, map] : llvm::zip_equal(of->getOperands(), of.getIndexingMaps()))
      operands.push_back({value, map});
    return operands;
  }

  FoldResult evaluate(Builder &b, AffineExpr expr) const {
    IndexList loops(op.getIteratorTypes().size(), getIndex(b.getContext(), 0));
    for (auto [loop, index] : llvm::enumerate(loops))
      if (expr.usesDim(loop))
        index = linalg::IndexOp::create(b, loop).getResult();
    return makeApply(b, expr, loops);
  }

  /// Replaces the op with a generic that has `added` for inputs in the place of `removed`, whose
  /// element `compute` builds. Does nothing if a loop would be left with no size.
  bool replaceInput(Operand removed, ArrayRef<Operand> added,
                    function_ref<Value(Builder &, Reader)> compute) {
    Operands old = getOperands(op), operands;
    ArrayRef<Operand> inits = ArrayRef(old).take_back(op->getNumResults());
    for (const Operand &input :
         llvm::concat<const Operand>(ArrayRef(old).drop_back(inits.size()), added))
      if (input != removed && !llvm::is_contained(operands, input))
        operands.push_back(input);
    size_t numInputs = operands.size();
    llvm::append_range(operands, inits);
    SmallVector<Value, 6> values;
    SmallVector<AffineMap> maps;
    for (auto [value, map] : operands) {
      values.push_back(value);
      maps.push_back(map);
    }
    for (unsigned loop : llvm::seq(op.getIteratorTypes().size()))
      if (llvm::none_of(maps, [&](AffineMap map) {
            return llvm::is_contained(map.getResults(), AffineExpr::dim(op->getContext(), loop));
          }))
        return false;
    if (operands.size() > std::max(kMaxOperands, old.size()))
      return false;

    Operation *generic = createLike(ValueRange(values).takeFront(numInputs),
                                    ValueRange(values).dropFront(numInputs), maps);
    Block *body = generic->getRegion().front();
    Builder b = rewriter;
    b.setInsertionPointToEnd(body);
    auto read = [&](const Operand &operand) {
      return body->getArgument(llvm::find(operands, operand) - operands.begin());
    };
    Value element = compute(b, read);
    Mapping mapping;
    for (auto [argument, operand] : llvm::zip(op.getBody()->getArguments(), old)) {
      size_t fromEnd = old.size() - argument.getIndex();
      mapping.map(argument, fromEnd <= inits.size() ? body->getArgument(operands.size() - fromEnd)
                            : operand == removed    ? element
                                                    : read(operand));
    }
    finish(b, mapping, generic);
    return true;
  }

  Operation *createLike(ValueRange inputs, ValueRange inits, ArrayRef<AffineMap> maps) {
    SmallVector<Attribute> kinds;
    for (linalg::IteratorType kind : op.getIteratorTypes())
      kinds.push_back(linalg::IteratorTypeAttr::get(op->getContext(), kind));
    rewriter.startAt(op);
    return linalg::GenericOp::create(rewriter, inputs, inits, maps, kinds);
  }

  void finish(Builder &b, Mapping &mapping, Operation *generic) {
    for (Operation *inner : *op.getBody())
      b.clone(inner, mapping);
    rewriter.replaceOp(op, generic);
    op = generic->as<StructuredOp>();
  }

  /// An init that has no buffer to update is replaced by an empty one, which saves a copy. Those
  /// that the body reads become inputs.
  void readInitsAsInputs() {
    SmallVector<Value, 6> inputs = op.getInputs(), inits = op.getInits();
    size_t numInputs = inputs.size();
    SmallVector<size_t, 2> moved;
    for (auto [number, init] : llvm::enumerate(inits)) {
      Value tensor = init;
      bool isArgument = tensor.isBlockArgument() &&
                        tensor.getBlock()->getParentOp()->hasTrait(trait::IsolatedFromAbove);
      if (!isArgument && !findProducer(tensor, op, op->getBlock()))
        continue;
      rewriter.startAt(op);
      init = bufferizer::makeEmpty(rewriter, getShapedType(tensor),
                                   [&](unsigned dim) { return getSize(rewriter, tensor, dim); });
      if (getUsedArgument(op, numInputs + number)) {
        inputs.push_back(tensor);
        moved.push_back(numInputs + number);
      } else {
        rewriter.setOperand(op->getUses()[numInputs + number], init);
        retire(rewriter, tensor);
      }
    }
    if (moved.empty())
      return;
    SmallVector<AffineMap> old = op.getIndexingMaps(), maps(old.begin(), old.begin() + numInputs);
    for (size_t operand : moved)
      maps.push_back(old[operand]);
    llvm::append_range(maps, llvm::drop_begin(old, numInputs));
    Operation *generic = createLike(inputs, inits, maps);
    Builder b = rewriter;
    b.setInsertionPointToEnd(generic->getRegion().front());
    Mapping mapping;
    for (auto [number, argument] : llvm::enumerate(op.getBody()->getArguments()))
      mapping.map(argument,
                  b.getBlock()->getArgument(number + (number < numInputs ? 0 : moved.size())));
    for (auto [number, operand] : llvm::enumerate(moved))
      mapping.map(op.getBody()->getArgument(operand),
                  b.getBlock()->getArgument(numInputs + number));
    finish(b, mapping, generic);
  }

  bool hasRoomFor(StructuredOp producer) const {
    return producer && countBodyOps(op) + countBodyOps(producer) <= kMaxBodyOps;
  }

  bool fuseInput(const Operand &input, StructuredOp producer) {
    if (input.value.getDefiningOp() != producer)
      // Views in between have no indexing maps, so their indices become part of the body.
      return replaceInput(input, {}, [&](Builder &b, Reader) {
        IndexList indices;
        for (AffineExpr expr : input.map.getResults())
          indices.push_back(evaluate(b, expr));
        return tensor::ExtractOp::create(b, input.value, materialize(b, indices)).getResult();
      });

    AffineMap loops =
        AffineMap::getPermutation(op->getContext(), getLoopOrder(producer)).compose(input.map);
    Operands all = getOperands(producer), added;
    for (auto [number, operand] : llvm::enumerate(all)) {
      operand.map = operand.map.compose(loops);
      if (getUsedArgument(producer, number))
        added.push_back(operand);
    }
    bool isFused = replaceInput(input, added, [&](Builder &b, Reader read) {
      Mapping mapping;
      for (auto [number, operand] : llvm::enumerate(all))
        if (Value argument = getUsedArgument(producer, number))
          mapping.map(argument, read(operand));
      return inlineBody(b, producer, mapping,
                        [&](unsigned loop) { return evaluate(b, loops.getResults()[loop]); })[0];
    });
    if (isFused)
      retire(rewriter, input.value);
    return isFused;
  }

  bool fuseOneInput() {
    Operands operands = getOperands(op);
    for (const Operand &input : llvm::drop_end(operands, op->getNumResults())) {
      StructuredOp producer = findProducer(input.value, op, op->getBlock());
      if (!hasRoomFor(producer) || !input.map.asProjection())
        continue;
      bool isRepeated = !input.map.asPermutation() || llvm::any_of(operands, [&](Operand other) {
        return other.value == input.value && other.map != input.map;
      });
      if ((!isRepeated || (isElementwise(op) && onlyMovesData(producer))) &&
          fuseInput(input, producer))
        return true;
    }
    return false;
  }

  /// Where the element of a reshape or slice at `indices` is in its source.
  static IndexList getSourceIndices(Builder &b, Operation *view, ArrayRef<FoldResult> indices) {
    IndexList found;
    if (auto extract = view->as<tensor::ExtractSliceOp>()) {
      Slice slice = Slice::of(extract);
      for (auto [index, offset, stride] : llvm::zip_equal(indices, slice.offsets, slice.strides))
        found.push_back(addIndex(b, offset, mulIndex(b, index, stride)));
      return found;
    }
    Builder outside = b;
    outside.setInsertionPointAfter(view);
    if (auto expand = view->as<tensor::ExpandShapeOp>()) {
      IndexList sizes =
          joinMixed(b.getContext(), expand.getStaticOutputShape(), expand.getOutputShape());
      for (Attribute group : expand.getReassociation()) {
        FoldResult &index = found.emplace_back(getIndex(b.getContext(), 0));
        for (int64_t dim : codec::readInts(group))
          index = addIndex(b, mulIndex(b, index, sizes[dim]), indices[dim]);
      }
      return found;
    }
    found.resize(getShapedType(view->getOperand(0)).getRank());
    for (auto [group, index] :
         llvm::zip_equal(view->as<tensor::CollapseShapeOp>().getReassociation(), indices)) {
      ArrayRef<int64_t> dims = codec::readInts(group);
      FoldResult rest = index;
      for (int64_t dim : llvm::reverse(llvm::drop_begin(dims))) {
        // An empty tensor may be padded, and a kernel divides before it checks the bounds.
        FoldResult size = maxIndex(outside, getSize(outside, view->getOperand(0), dim),
                                   getIndex(b.getContext(), 1));
        FoldResult quotient = floorDivIndex(b, rest, size);
        found[dim] = subIndex(b, std::exchange(rest, quotient), mulIndex(b, quotient, size));
      }
      found[dims.front()] = rest;
    }
    return found;
  }

  Value extractFrom(Builder &b, Operation *source, ArrayRef<FoldResult> indices) {
    auto extract = [&](Value tensor, ArrayRef<FoldResult> at) {
      return tensor::ExtractOp::create(b, tensor, materialize(b, at)).getResult();
    };
    auto producer = source->as<StructuredOp>();
    if (!producer)
      return extract(source->getOperand(0), getSourceIndices(b, source, indices));
    IndexList loops = getLoopOrder(producer).apply(indices);
    Mapping mapping;
    for (auto [number, operand] : llvm::enumerate(getOperands(producer)))
      if (Value argument = getUsedArgument(producer, number)) {
        IndexList at;
        for (AffineExpr expr : operand.map.getResults())
          at.push_back(makeApply(b, expr, loops));
        mapping.map(argument,
                    isPlainTensor(operand.value) ? extract(operand.value, at) : operand.value);
      }
    return inlineBody(b, producer, mapping, [&](unsigned loop) { return loops[loop]; })[0];
  }

  bool fuseOneExtract() {
    Operation *found = nullptr;
    if (op->is<linalg::GenericOp>())
      op->walk([&](Operation *inner) {
        if (inner->is<scf::ForOp, scf::WhileOp>())
          return WalkResult::SkipRegions;
        if (inner->is<tensor::ExtractOp>() &&
            hasRoomFor(findProducer(inner->getOperand(0), inner, op->getBlock())))
          found = inner;
        return found ? WalkResult::Stop : WalkResult::Advance;
      });
    if (!found)
      return false;
    Value tensor = found->getOperand(0);
    rewriter.startAt(found);
    IndexList indices(found->getOperands().dropFront(1).begin(), found->getOperands().end());
    rewriter.replaceOp(found, extractFrom(rewriter, tensor.getDefiningOp(), indices));
    retire(rewriter, tensor);
    return true;
  }

  /// Bounds that are computed outside the op let a kernel check them once for a vector.
  void hoistSizes() {
    op->walkPostOrder([&](Operation *inner) {
      auto isOutside = [&](Value operand) { return !op->definesInside(operand); };
      if (inner != op && inner->getNumResults() == 1 && inner->getResult().getType().isIndex() &&
          !inner->is<linalg::IndexOp>() && llvm::all_of(inner->getOperands(), isOutside) &&
          inner->getRegions().empty() &&
          (isSpeculatable(inner) ||
           (inner->is<tensor::DimOp>() && getConstantInt(inner->getOperand(1))))) {
        inner->moveTo(op->getBlock(), op);
        rewriter.notifyModified(inner);
      }
    });
  }

  Rewriter &rewriter;
  StructuredOp op;
};

/// Whether `op` has one tensor result, and no encoding or extra attribute that a rewrite would
/// drop.
bool isPlainTensorOp(Operation *op) {
  auto isPlain = [](Value value) {
    return isPlainTensor(value) || !value.getType().is<ShapedType>();
  };
  return op->getNumResults() == 1 && isPlainTensor(op->getResult()) && !op->getExtraAttrs() &&
         llvm::all_of(op->getOperands(), isPlain);
}

/// Whether the op has a `linalg.generic` form that nobody asked it not to take.
bool isWorthExpanding(Operation *op, Operation *function) {
  if (!isPlainTensorOp(op))
    return false;
  if (auto pad = op->as<tensor::PadOp>()) {
    auto isNegative = [](int64_t amount) { return amount < 0 && !isDynamic(amount); };
    return !pad.getNofold() && op->getParentOp() == function && isEffectFree(op) &&
           llvm::none_of(pad.getStaticLow(), isNegative) &&
           llvm::none_of(pad.getStaticHigh(), isNegative);
  }
  return op->is<linalg::PackOp, linalg::UnPackOp>() || isElementwiseOnTensors(op);
}

void fuseIn(Rewriter &rewriter, Operation *parent, Operation *function) {
  for (Region &region : parent->getRegions())
    for (Block *block : region) {
      for (Operation *op : llvm::to_vector(*block)) {
        if (op->isErased())
          continue;
        if (op->is<scf::ForOp, scf::IfOp, scf::WhileOp>())
          fuseIn(rewriter, op, function);
        if (isWorthExpanding(op, function)) {
          Operation *generic = isGather(op) ? makeGather(rewriter, op)
                                            : bufferizer::makeElementwiseGeneric(rewriter, op);
          rewriter.replaceOp(std::exchange(op, generic), generic);
        }
        if (isFree(op->as<StructuredOp>()))
          Fuser(rewriter, op->as<StructuredOp>()).run();
      }
      for (Operation *op : llvm::to_vector(*block))
        if (auto structured = op->as<StructuredOp>();
            isFree(structured) && isElementwise(structured))
          finishElementwise(rewriter, structured);
    }
}

} // namespace

bool isElementwiseOnTensors(Operation *op) {
  auto select = op->as<arith::SelectOp>();
  return op->hasTrait(trait::Elementwise) && op->getRegions().empty() && isPlainTensorOp(op) &&
         (!select || isPlainTensor(select.getCondition()));
}

void fuseElementwise(Rewriter &rewriter, Operation *function) {
  fuseIn(rewriter, function, function);
}

} // namespace opsmith
