/// Applies the plan. Ops are rewritten in order, and the uses of each tensor are given its buffer
/// at once, so an op finds memrefs among its operands while its results are still tensors.
#include "opsmith/Transforms/Bufferize.h"

#include "../Staging.h"
#include "InPlace.h"
#include "Temporaries.h"
#include "Views.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/IREECodegen/IREECodegen.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith::bufferizer {
namespace {

/// An operand, and the buffer that is to get its elements.
using Delivery = std::pair<Use *, Value>;

class FunctionRewriter {
public:
  FunctionRewriter(Rewriter &rewriter, const InPlacePlan &plan, const Destinations &destinations,
                   const BufferizeOptions &options)
      : rewriter(rewriter), plan(plan), destinations(destinations),
        temporaries(options.workgroupBytes) {}
  void run(func::FuncOp function);

private:
  void bind(Value tensor, Value buffer);
  void replace(Operation *op, Value buffer);
  Operation *dropTensors(Operation *op, bool keepOperands = false);

  Value allocateLike(Value buffer);
  void copy(Value from, Value to) { memref::CopyOp::create(rewriter, from, to); }
  Value getTarget(Use &init);
  Value getDestination(Value result) { return emptyBuffers.lookup(destinations.lookup(result)); }
  void deliver(ArrayRef<Delivery> deliveries);
  void leaveRegion(Operation *terminator, ArrayRef<Delivery> deliveries);
  Value passOn(Value result, Use &passed, SmallVectorImpl<Delivery> &deliveries);

  void rewriteRegion(Region &region);
  void rewrite(Operation *op);
  Value rewriteEmpty(tensor::EmptyOp empty);
  Value rewriteToTensor(bufferization::ToTensorOp op);
  Value rewriteView(Operation *op);
  Value rewriteCollapse(tensor::CollapseShapeOp collapse);
  void rewriteStructured(Operation *op);
  void rewriteLoop(Operation *op);
  void rewriteForall(Operation *op);
  void rewriteIf(Operation *op);
  void rewriteCall(func::CallOp call);
  void rewriteReturn(Operation *op);

  Rewriter &rewriter;
  const InPlacePlan &plan;
  const Destinations &destinations;
  Temporaries temporaries;
  /// The memrefs that stand for tensors.
  llvm::DenseSet<Value> buffers;
  /// The buffer of each `tensor.empty`, and of each result of an op that is yet to be replaced.
  llvm::DenseMap<Value, Value> emptyBuffers, resultBuffers;
};

} // namespace

/// Moves the attributes of tensor results to the arguments that they become.
static void moveResultAttrs(Operation *op, size_t numArguments, ArrayRef<Type> resultTypes) {
  Context &context = op->getContext();
  auto read = [&](StringRef name, size_t count) {
    auto list = op->getAttr(name).as<ArrayAttr>();
    return list ? SmallVector<Attribute>(list.getElements())
                : SmallVector<Attribute>(count, DictionaryAttr::get(context, {}));
  };
  auto write = [&](StringRef name, ArrayRef<Attribute> list) {
    bool isBlank = llvm::all_of(list, [](Attribute attrs) { return attrs.getChildren().empty(); });
    op->setAttr(name, isBlank ? Attribute() : ArrayAttr::get(context, list));
  };
  SmallVector<Attribute> arguments = read("arg_attrs", numArguments), results;
  for (auto [type, attrs] : llvm::zip(resultTypes, read("res_attrs", resultTypes.size())))
    (isTensorType(type) ? arguments : results).push_back(attrs);
  write("arg_attrs", arguments);
  write("res_attrs", results);
}

static void rewriteSignature(Rewriter &rewriter, func::FuncOp function) {
  auto type = function.getFunctionType().as<FunctionType>();
  SmallVector<Type> inputs, results;
  for (Type input : type.getInputs())
    inputs.push_back(isTensorType(input) ? getBufferType(input.as<ShapedType>()) : input);
  for (Type result : type.getResults()) {
    if (isTensorType(result))
      inputs.push_back(getBufferType(result.as<ShapedType>()));
    else
      results.push_back(result);
  }
  if (results.size() != type.getResults().size())
    moveResultAttrs(function, type.getInputs().size(), type.getResults());
  function.setFunctionType(FunctionType::get(rewriter.getContext(), inputs, results));
  rewriter.notifyModified(function);
}

void FunctionRewriter::bind(Value tensor, Value buffer) {
  buffers.insert(buffer);
  rewriter.replaceAllUsesWith(tensor, buffer);
}

void FunctionRewriter::replace(Operation *op, Value buffer) {
  buffers.insert(buffer);
  rewriter.replaceOp(op, buffer);
}

/// Replaces an op with one that has no tensor results or block arguments and, unless
/// `keepOperands`, none of the operands that were tensors. It takes over the ops in the regions.
Operation *FunctionRewriter::dropTensors(Operation *op, bool keepOperands) {
  SmallVector<uint32_t, 8> groupSizes = op->getGroupSizes();
  SmallVector<Value> operands;
  for (auto [index, operand] : llvm::enumerate(op->getOperands())) {
    if (keepOperands || !buffers.contains(operand))
      operands.push_back(operand);
    else if (!groupSizes.empty())
      --groupSizes[op->getGroupOfOperand(index)];
  }
  SmallVector<Type> types;
  for (Value result : op->getResults()) {
    if (!isTensor(result))
      types.push_back(result.getType());
    else if (!groupSizes.empty())
      --groupSizes[op->getGroupOfResult(result.getIndex())];
  }
  if (operands.size() == op->getNumOperands() && types.size() == op->getNumResults())
    return op;

  rewriter.startAt(op);
  Operation *successor = rewriter.cloneShell(op, operands, types, groupSizes);
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), successor->getRegions())) {
    for (Block *old : from) {
      Block *block = to.append(Block::create(rewriter.getContext()));
      for (Value argument : old->getArguments())
        if (!isTensor(argument))
          argument.replaceAllUsesWith(block->addArgument(
              argument.getType(), old->getArgumentLocation(argument.getIndex())));
      for (Operation *inner : *old)
        inner->moveTo(block);
    }
  }
  SmallVector<Value> replacements;
  unsigned next = 0;
  for (Value result : op->getResults()) {
    replacements.push_back(isTensor(result) ? resultBuffers.lookup(result)
                                            : successor->getResult(next++));
    if (isTensor(result))
      buffers.insert(replacements.back());
  }
  rewriter.replaceOp(op, replacements, successor);
  return successor;
}

Value FunctionRewriter::allocateLike(Value buffer) {
  return temporaries.allocate(rewriter, getShapedType(buffer).getElementType(),
                              getSizesAsTyped(rewriter, buffer));
}

Value FunctionRewriter::getTarget(Use &init) {
  Target target = plan.targets.lookup(&init);
  if (target == Target::InPlace)
    return init.get();
  Value buffer = allocateLike(init.get());
  if (target != Target::Fresh)
    copy(init.get(), buffer);
  return buffer;
}

/// Every source is read before any buffer is written.
void FunctionRewriter::deliver(ArrayRef<Delivery> deliveries) {
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [source, buffer] : deliveries) {
    Move move = plan.moves.lookup(source);
    if (move == Move::None)
      continue;
    copies.emplace_back(move == Move::Staged ? allocateLike(source->get()) : source->get(), buffer);
    if (move == Move::Staged)
      copy(source->get(), copies.back().first);
  }
  for (auto [from, to] : copies)
    copy(from, to);
}

void FunctionRewriter::leaveRegion(Operation *terminator, ArrayRef<Delivery> deliveries) {
  rewriter.startAt(terminator);
  deliver(deliveries);
  dropTensors(terminator);
}

/// Finds the buffer for a result of an `scf.if` or `scf.while`, which a terminator passes on.
Value FunctionRewriter::passOn(Value result, Use &passed, SmallVectorImpl<Delivery> &deliveries) {
  Value buffer = plan.forwarded.contains(result) ? passed.get() : getDestination(result);
  deliveries.emplace_back(&passed, buffer);
  return resultBuffers[result] = buffer;
}

Value FunctionRewriter::rewriteEmpty(tensor::EmptyOp empty) {
  ShapedType type = getShapedType(empty.getResult());
  IndexList sizes = joinMixed(rewriter.getContext(), type.getShape(), empty.getDynamicSizes());
  // An untouched buffer only answers questions about sizes, and is erased in the end.
  return emptyBuffers[empty.getResult()] =
             plan.untouched.contains(empty.getResult())
                 ? temporaries.allocatePlain(rewriter, type.getElementType(), sizes)
                 : temporaries.allocate(rewriter, type.getElementType(), sizes);
}

Value FunctionRewriter::rewriteToTensor(bufferization::ToTensorOp op) {
  Value source = op.getBuffer();
  if (!plan.unchangedBuffers.contains(op)) {
    Value buffer = allocateLike(source);
    copy(source, buffer);
    return buffer;
  }
  // The memref's other users must not take it for a tensor's buffer.
  return source.hasOneUse() ? source
                            : memref::CastOp::create(rewriter, source.getType(), source).getDest();
}

/// A buffer with gaps is copied. The plan still holds: it takes the result to be a place of its own
/// that may overlap the source, and never relies on it doing so.
Value FunctionRewriter::rewriteCollapse(tensor::CollapseShapeOp collapse) {
  Value source = collapse.getSrc();
  ShapedType type = getShapedType(collapse.getResult());
  ArrayRef<Attribute> groups = collapse.getReassociation();
  if (Value view = makeCollapsed(rewriter, source, groups, type.getShape()))
    return view;
  IndexList parts = getSizesAsTyped(rewriter, source);
  IndexList sizes;
  for (auto [group, extent] : llvm::zip_equal(groups, type.getShape())) {
    FoldResult size = getIndex(rewriter.getContext(), 1);
    for (int64_t dim : group.getInts())
      size = mulIndex(rewriter, size, parts[dim]);
    sizes.push_back(isDynamic(extent) ? materialize(rewriter, size) : size);
  }
  Value buffer = temporaries.allocate(rewriter, type.getElementType(), sizes);
  copy(source, makeExpanded(rewriter, buffer, groups, parts));
  return buffer;
}

Value FunctionRewriter::rewriteView(Operation *op) {
  Value source = op->getOperand(0);
  ShapedType type = getShapedType(op->getResult());
  if (auto slice = op->as<tensor::ExtractSliceOp>())
    return makeSubView(rewriter, source, Slice::of(slice), type.getShape());
  if (auto collapse = op->as<tensor::CollapseShapeOp>())
    return rewriteCollapse(collapse);
  if (auto expand = op->as<tensor::ExpandShapeOp>()) {
    IndexList sizes =
        joinMixed(rewriter.getContext(), expand.getStaticOutputShape(), expand.getOutputShape());
    for (auto [size, extent] : llvm::zip_equal(sizes, type.getShape()))
      if (isDynamic(extent))
        size = materialize(rewriter, size);
    return makeExpanded(rewriter, source, expand.getReassociation(), sizes);
  }
  if (op->is<tensor::CastOp>()) {
    auto from = source.getType().as<MemRefType>();
    auto to = MemRefType::get(type.getShape(), type.getElementType(), from.getLayout(),
                              from.getMemorySpace());
    return memref::CastOp::create(rewriter, to, source).getDest();
  }
  return rewriter.cloneWith(op, source, source.getType())->getResult();
}

void FunctionRewriter::rewriteStructured(Operation *op) {
  for (Value result : op->getResults()) {
    Use &init = *getAliasedOperand(result).use;
    init.set(resultBuffers[result] = getTarget(init));
  }
  rewriteRegion(op->getRegion());
  dropTensors(op, /*keepOperands=*/true);
}

void FunctionRewriter::rewriteLoop(Operation *op) {
  SmallVector<Delivery> yielded;
  for (const Carried &carried : getCarried(op)) {
    Value buffer = getTarget(*carried.init);
    bind(carried.argument, buffer);
    yielded.emplace_back(carried.next, buffer);
    if (Value result = getAliasingResult(*carried.init))
      resultBuffers[result] = buffer;
  }
  rewriteRegion(op->getRegion());
  if (auto loop = op->as<scf::WhileOp>()) {
    SmallVector<Delivery> passed;
    for (auto [result, argument] : llvm::zip_equal(op->getResults(), loop.getAfterArguments()))
      if (isTensor(result))
        bind(argument, passOn(result, getConditionUse(result), passed));
    leaveRegion(getTerminator(op), passed);
    rewriteRegion(loop.getAfter());
  }
  leaveRegion(getTerminator(op, op->getRegions().size() - 1), yielded);
  dropTensors(op);
}

void FunctionRewriter::rewriteForall(Operation *op) {
  Block *inserts = getTerminator(op)->getRegion().front();
  llvm::SmallDenseMap<Operation *, Value> wholes;
  for (const Carried &carried : getCarried(op)) {
    Value buffer = resultBuffers[getAliasingResult(*carried.init)] = getTarget(*carried.init);
    for (Use *use : carried.argument.getUses())
      if (auto insert = use->getOwner()->as<tensor::ParallelInsertSliceOp>();
          insert && use == &insert.getDestUse())
        wholes[insert] = buffer;
    bool readsInit = plan.targets.lookup(carried.init) == Target::CopyBesideReads;
    bind(carried.argument, readsInit ? carried.init->get() : buffer);
  }
  rewriteRegion(op->getRegion());

  rewriter.startAt(getTerminator(op));
  SmallVector<Delivery> deliveries;
  for (Operation *inner : *inserts) {
    auto insert = inner->as<tensor::ParallelInsertSliceOp>();
    rewriter.setLocation(inner->getLocation());
    if (plan.moves.lookup(&insert.getSourceUse()) != Move::None)
      deliveries.emplace_back(&insert.getSourceUse(),
                              makeSubView(rewriter, wholes[inner], Slice::of(insert),
                                          getShapedType(insert.getSource()).getShape()));
  }
  deliver(deliveries);
  for (Operation *insert : *inserts)
    rewriter.eraseOp(insert);
  dropTensors(op);
}

void FunctionRewriter::rewriteIf(Operation *op) {
  for (Region &branch : op->getRegions()) {
    if (branch.empty())
      continue;
    rewriteRegion(branch);
    Operation *yield = branch.front()->back();
    SmallVector<Delivery> deliveries;
    for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
      passOn(result, yield->getUses()[result.getIndex()], deliveries);
    leaveRegion(yield, deliveries);
  }
  dropTensors(op);
}

void FunctionRewriter::rewriteCall(func::CallOp call) {
  // The callee takes row-major buffers in the default memory space.
  auto makePlain = [&](Value buffer) {
    ShapedType type = getShapedType(buffer);
    return type == getBufferType(type)
               ? buffer
               : temporaries.allocatePlain(rewriter, type.getElementType(),
                                           getSizesAsTyped(rewriter, buffer));
  };
  SmallVector<Value> operands;
  for (Value operand : call->getOperands()) {
    operands.push_back(buffers.contains(operand) ? makePlain(operand) : operand);
    if (operands.back() != operand)
      copy(operand, operands.back());
  }
  SmallVector<Type> types;
  for (Value result : call->getResults()) {
    if (isTensor(result))
      operands.push_back(makePlain(getDestination(result)));
    else
      types.push_back(result.getType());
  }
  auto successor =
      func::CallOp::create(rewriter, types, call.getCallee(), operands, call.getArgAttrsAttr(),
                           call.getResAttrsAttr(), call.getNoInline());
  successor->setExtraAttrs(call->getExtraAttrs());
  moveResultAttrs(successor, call->getNumOperands(), call->getResults().getTypes());

  SmallVector<Value> replacements;
  unsigned nextOutput = call->getNumOperands(), nextResult = 0;
  for (Value result : call->getResults()) {
    if (!isTensor(result)) {
      replacements.push_back(successor->getResult(nextResult++));
      continue;
    }
    replacements.push_back(getDestination(result));
    buffers.insert(replacements.back());
    if (Value output = operands[nextOutput++]; output != replacements.back())
      copy(output, replacements.back());
  }
  rewriter.replaceOp(call, replacements, successor);
}

/// A temporary that is returned whole becomes the output. Anything else is copied there.
void FunctionRewriter::rewriteReturn(Operation *op) {
  for (Use &returned : op->getUses()) {
    if (!buffers.contains(returned.get()))
      continue;
    Value output = op->getBlock()->addArgument(getBufferType(getShapedType(returned.get())),
                                               op->getParentOp()->getLocation());
    auto viewLike = [&](Value buffer) {
      return buffer.getType() == output.getType() && getShapedType(output).hasStaticShape()
                 ? output
                 : makeReinterpreted(rewriter, output, getSizesAsTyped(rewriter, buffer));
    };
    if (Operation *alloc = temporaries.findAllocation(returned.get())) {
      rewriter.startAt(alloc);
      replace(alloc, viewLike(alloc->getResult()));
    } else {
      rewriter.startAt(op);
      copy(returned.get(), viewLike(returned.get()));
    }
  }
  SmallVector<Value, 6> returned = op->getOperands().toVector();
  dropTensors(op);
  for (Value value : returned)
    if (buffers.contains(value))
      rewriter.eraseIfDead(value.getDefiningOp());
}

void FunctionRewriter::rewriteRegion(Region &region) {
  for (Block *block : region)
    for (Operation *op : *block)
      rewrite(op);
}

void FunctionRewriter::rewrite(Operation *op) {
  rewriter.startAt(op);
  if (op->is<scf::ForOp, scf::WhileOp>())
    return rewriteLoop(op);
  if (op->is<scf::ForallOp>())
    return rewriteForall(op);
  if (op->is<scf::IfOp>())
    return rewriteIf(op);
  if (op->is<linalg::StructuredOp>())
    return rewriteStructured(op);
  if (!op->is<func::FuncOp, scf::InParallelOp>())
    for (Region &region : op->getRegions())
      rewriteRegion(region);
  if (llvm::none_of(op->getResults(), isTensor) &&
      llvm::none_of(op->getOperands(), [&](Value operand) { return buffers.contains(operand); }))
    return;

  if (auto empty = op->as<tensor::EmptyOp>()) {
    replace(op, rewriteEmpty(empty));
  } else if (auto dim = op->as<tensor::DimOp>()) {
    int64_t index = getConstantInt(dim.getIndex()).value_or(-1);
    rewriter.replaceOp(
        op, index >= 0 && index < getShapedType(dim.getSource()).getRank()
                ? materialize(rewriter, getSize(rewriter, dim.getSource(), index))
                : memref::DimOp::create(rewriter, dim.getSource(), dim.getIndex()).getResult());
  } else if (auto extract = op->as<tensor::ExtractOp>()) {
    rewriter.replaceOp(op,
                       memref::LoadOp::create(rewriter, extract.getTensor(), extract.getIndices()));
  } else if (auto insert = op->as<tensor::InsertOp>()) {
    Value buffer = getTarget(insert.getDestUse());
    memref::StoreOp::create(rewriter, insert.getScalar(), buffer, insert.getIndices());
    replace(op, buffer);
  } else if (auto slice = op->as<tensor::InsertSliceOp>()) {
    Value buffer = getTarget(slice.getDestUse());
    if (plan.moves.lookup(&slice.getSourceUse()) != Move::None)
      deliver(Delivery(&slice.getSourceUse(),
                       makeSubView(rewriter, buffer, Slice::of(slice),
                                   getShapedType(slice.getSource()).getShape())));
    replace(op, buffer);
  } else if (auto put = op->as<bufferization::MaterializeInDestinationOp>()) {
    Value buffer = getTarget(put.getDestUse());
    deliver(Delivery(&put.getSourceUse(), buffer));
    put.getResult() ? replace(op, buffer) : rewriter.eraseOp(op);
  } else if (auto read = op->as<bufferization::ToTensorOp>()) {
    replace(op, rewriteToTensor(read));
  } else if (auto call = op->as<func::CallOp>()) {
    rewriteCall(call);
  } else if (op->is<func::ReturnOp>()) {
    rewriteReturn(op);
  } else if (!op->hasTrait(trait::Terminator)) {
    replace(op, rewriteView(op));
  }
}

void FunctionRewriter::run(func::FuncOp function) {
  for (Value argument : function.getBody().front()->getArguments()) {
    if (isTensor(argument)) {
      argument.setType(getBufferType(getShapedType(argument)));
      buffers.insert(argument);
    }
  }
  rewriteRegion(function.getBody());
  temporaries.finish(rewriter);
}

} // namespace opsmith::bufferizer

namespace opsmith {

std::optional<Refusal> bufferize(Rewriter &rewriter, Operation *root,
                                 const BufferizeOptions &options) {
  using namespace bufferizer;
  OrRefusal<Destinations> destinations = prepare(rewriter, root, options);
  if (!destinations)
    return destinations.getRefusal();
  expand(rewriter, root, *destinations, options);

  // A plan looks into the functions that are called, so all are made before any is applied.
  IndexNumbers numbers;
  SymbolTables symbols;
  std::vector<std::pair<func::FuncOp, InPlacePlan>> plans;
  root->walkPostOrder([&](Operation *op) {
    if (auto function = op->as<func::FuncOp>())
      plans.emplace_back(function, function.getBody().empty()
                                       ? InPlacePlan()
                                       : planInPlace(op, *destinations, numbers, symbols));
  });
  for (auto &[function, plan] : plans) {
    if (!function.getBody().empty())
      FunctionRewriter(rewriter, plan, *destinations, options).run(function);
    rewriteSignature(rewriter, function);
  }
  return std::nullopt;
}

bool runBufferize(Operation *root) {
  Rewriter rewriter(root->getContext());
  // A pass on a function may run beside the same pass on others, and must not change the module.
  std::optional<Refusal> refusal =
      bufferize(rewriter, root, {.mayAddGlobals = !root->is<func::FuncOp>()});
  return !refusal || refusal->op->emitError() << refusal->reason;
}

} // namespace opsmith
