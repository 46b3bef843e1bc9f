#include "Sizes.h"

#include "Tensors.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith::bufferizer {

static constexpr unsigned kMaxCallDepth = 16;
static constexpr int kMaxSteps = 512;

/// The dimension that a `dim` op reads; nothing for another op, or if it is not a valid constant.
static std::optional<unsigned> getReadDim(Operation *op) {
  if (!op->is<tensor::DimOp, memref::DimOp>())
    return std::nullopt;
  int64_t dim = getConstantInt(op->getOperand(1)).value_or(-1);
  bool isValid = dim >= 0 && dim < getShapedType(op->getOperand(0)).getRank();
  return isValid ? std::optional<unsigned>(dim) : std::nullopt;
}

/// What a function returns at a position; null unless it has one block.
static Value getReturned(Operation *function, unsigned position) {
  Region &body = function->getRegion();
  bool returns = body.hasOneBlock() && body.front()->back()->is<func::ReturnOp>();
  return returns ? getTerminator(function)->getOperand(position) : Value();
}

static bool isFunctionArgument(Value value) {
  Block *block = value.getBlock();
  return value.isBlockArgument() && block->getParentOp()->is<func::FuncOp>() &&
         block == block->getParent()->front();
}

static bool choosesWholeTensor(Operation *op) {
  return op->is<arith::SelectOp>() && !isTensor(op->getOperand(0));
}

template <typename Table, typename Key>
unsigned IndexNumbers::intern(Table &table, const Key &key, SizeSource origin) {
  auto [entry, isNew] = table.try_emplace(key, origins.size());
  if (isNew)
    origins.push_back(origin);
  return entry->second;
}

unsigned IndexNumbers::get(FoldResult index) {
  Attribute constant = index.getValue() ? getConstant(index.getValue()) : index.getConstant();
  return constant ? intern(constants, constant, {constant})
                  : intern(values, index.getValue(), {index});
}

unsigned IndexNumbers::getSize(Value tensor, unsigned dim) {
  int64_t size = getShapedType(tensor).getShape()[dim];
  return isDynamic(size) ? intern(sizes, std::pair(tensor, dim), {{}, tensor, dim})
                         : get(getIndex(tensor.getType().getContext(), size));
}

void IndexNumbers::add(Operation *function) {
  if (functions.insert(function).second)
    visit(function);
}

Operation *IndexNumbers::getCallee(Operation *call) {
  Operation *callee =
      symbols.lookup(call, call->as<func::CallOp>().getCalleeAttr().as<SymbolRefAttr>());
  if (callDepth < kMaxCallDepth) {
    ++callDepth;
    add(callee);
    --callDepth;
  }
  return callee;
}

void IndexNumbers::shareSizes(Value from, Value to) {
  for (auto [dim, size] : llvm::enumerate(getShapedType(to).getShape())) {
    if (isDynamic(size)) {
      unsigned number = getSize(from, dim);
      sizes[{to, dim}] = number;
    }
  }
}

void IndexNumbers::visit(Operation *op) {
  for (const Carried &carried : getCarried(op))
    shareSizes(carried.init->get(), carried.argument);
  for (Region &region : op->getRegions()) {
    if (auto loop = op->as<scf::WhileOp>(); loop && &region == &loop.getAfter())
      for (auto [result, argument] : llvm::zip_equal(op->getResults(), loop.getAfterArguments()))
        if (isTensor(result))
          shareSizes(getConditionUse(result).get(), argument);
    for (Block *block : region)
      for (Operation *inner : *block)
        visit(inner);
  }
  if (op->getNumResults() == 1 && op->getResult().getType().isIndex())
    numberIndex(op);
  for (Value result : llvm::make_filter_range(op->getResults(), isTensor))
    for (auto [dim, size] : llvm::enumerate(getShapedType(result).getShape()))
      if (std::optional<unsigned> number = isDynamic(size) ? deriveSize(result, dim) : std::nullopt)
        sizes[{result, dim}] = *number;
}

void IndexNumbers::numberIndex(Operation *op) {
  unsigned number = 0;
  if (std::optional<unsigned> dim = getReadDim(op)) {
    number = getSize(op->getOperand(0), *dim);
  } else if (op->getNumOperands() > 0 && op->getRegions().empty() && isEffectFree(op)) {
    SmallVector<uintptr_t, 6> key = {reinterpret_cast<uintptr_t>(&op->getInfo())};
    for (Attribute slot : op->getSlots())
      key.push_back(reinterpret_cast<uintptr_t>(slot.getStorage()));
    for (Value operand : op->getOperands())
      key.push_back(get(operand));
    number = intern(expressions, key, {op->getResult()});
  } else {
    return;
  }
  values[op->getResult()] = number;
}

std::optional<unsigned> IndexNumbers::deriveSize(Value result, unsigned dim) {
  Operation *op = result.getDefiningOp();
  auto ifSame = [&](Value lhs, Value rhs) {
    unsigned number = getSize(lhs, dim);
    return number == getSize(rhs, dim) ? std::optional(number) : std::nullopt;
  };
  if (op->is<scf::IfOp>())
    return ifSame(getTerminator(op, 0)->getOperand(result.getIndex()),
                  getTerminator(op, 1)->getOperand(result.getIndex()));
  if (choosesWholeTensor(op))
    return ifSame(op->getOperand(1), op->getOperand(2));
  if (op->is<scf::WhileOp>())
    return getSize(getConditionUse(result).get(), dim);
  if (op->is<func::CallOp>())
    return deriveCallSize(result, dim);
  if (op->hasTrait(trait::Elementwise))
    return getSize(*llvm::find_if(op->getOperands(), isTensor), dim);
  if (AliasedOperand init = getAliasedOperand(result); init.aliasing == Aliasing::Update)
    return getSize(init.use->get(), dim);
  SizeSource source = tensor::getSizeSource(result, dim);
  if (source.size)
    return get(source.size);
  return source.shaped ? std::optional(getSize(source.shaped, source.dim)) : std::nullopt;
}

std::optional<unsigned> IndexNumbers::deriveCallSize(Value result, unsigned dim) {
  Operation *call = result.getDefiningOp();
  Value returned = getReturned(getCallee(call), result.getIndex());
  if (!returned)
    return std::nullopt;
  SizeSource origin = getOrigin(getSize(returned, dim));
  if (origin.size.getConstant())
    return get(origin.size);
  Value argument = origin.shaped ? origin.shaped : origin.size.getValue();
  if (!isFunctionArgument(argument))
    return std::nullopt;
  Value operand = call->getOperand(argument.getIndex());
  return origin.shaped ? getSize(operand, origin.dim) : get(operand);
}

EarlyIndices::EarlyIndices(Operation *anchor, IndexNumbers *numbers)
    : anchor(anchor), numbers(numbers), b(anchor->getContext()) {
  b.setInsertionPointToEnd(Block::create(anchor->getContext()));
  b.setLocation(anchor->getLocation());
}

EarlyIndices::~EarlyIndices() {
  while (Operation *op = b.getBlock()->back())
    op->erase();
}

void EarlyIndices::commit(Listener *listener) {
  for (Operation *op : *b.getBlock()) {
    op->moveTo(anchor->getBlock(), anchor);
    if (listener)
      listener->notifyCreated(op);
  }
}

FoldResult EarlyIndices::get(FoldResult index) {
  stepsLeft = kMaxSteps;
  return get(index, nullptr);
}

FoldResult EarlyIndices::getSize(Value shaped, unsigned dim) {
  stepsLeft = kMaxSteps;
  return getSize(shaped, dim, nullptr);
}

bool EarlyIndices::isAvailable(Value value, const Frame *frame) {
  return !frame && dominance.dominates(value, anchor);
}

FoldResult EarlyIndices::get(FoldResult index, const Frame *frame) {
  Value value = index.getValue();
  if (!value || isAvailable(value, frame))
    return index;
  if (--stepsLeft < 0)
    return {};
  if (frame && isFunctionArgument(value))
    return get(frame->call->getOperand(value.getIndex()), frame->caller);
  Operation *op = value.getDefiningOp();
  if (!op || !op->getRegions().empty())
    return {};
  if (std::optional<unsigned> dim = getReadDim(op))
    return getSize(op->getOperand(0), *dim, frame);
  // The anchor's own callee would run the op anyway.
  bool alwaysRuns =
      frame && frame->call == anchor && !frame->caller && op->getParentOp()->is<func::FuncOp>();
  if (isTensor(value) || !(alwaysRuns ? isEffectFree(op) : isSpeculatable(op)))
    return {};
  SmallVector<Value, 6> operands;
  for (Value operand : op->getOperands()) {
    FoldResult early = get(operand, frame);
    if (!early)
      return {};
    operands.push_back(materialize(b, early));
  }
  return b.cloneWith(op, operands, op->getResults().getTypes())->getResult(value.getIndex());
}

FoldResult EarlyIndices::getSize(Value shaped, unsigned dim, const Frame *frame) {
  if (int64_t size = getShapedType(shaped).getShape()[dim]; !isDynamic(size))
    return getIndex(b.getContext(), size);
  if (isAvailable(shaped, frame))
    return opsmith::getSize(b, shaped, dim);
  if (!numbers || --stepsLeft < 0)
    return {};
  if (frame && isFunctionArgument(shaped))
    return getSize(frame->call->getOperand(shaped.getIndex()), dim, frame->caller);
  SizeSource origin = numbers->getOrigin(numbers->getSize(shaped, dim));
  if (origin.size)
    return get(origin.size, frame);
  return origin.shaped == shaped && origin.dim == dim ? computeSize(shaped, dim, frame)
                                                      : getSize(origin.shaped, origin.dim, frame);
}

/// A size that no other index of the program equals.
FoldResult EarlyIndices::computeSize(Value tensor, unsigned dim, const Frame *frame) {
  Operation *op = tensor.getDefiningOp();
  if (!op)
    return {};
  if (auto pad = op->as<tensor::PadOp>()) {
    FoldResult size = getSize(pad.getSource(), dim, frame);
    FoldResult low = get(joinMixed(b.getContext(), pad.getStaticLow(), pad.getLow())[dim], frame);
    FoldResult high =
        get(joinMixed(b.getContext(), pad.getStaticHigh(), pad.getHigh())[dim], frame);
    return size && low && high ? addIndex(b, addIndex(b, low, size), high) : FoldResult();
  }
  if (auto collapse = op->as<tensor::CollapseShapeOp>()) {
    FoldResult product = getIndex(b.getContext(), 1);
    for (int64_t part : collapse.getReassociation()[dim].getInts()) {
      FoldResult size = getSize(collapse.getSrc(), part, frame);
      if (!size)
        return {};
      product = mulIndex(b, product, size);
    }
    return product;
  }
  unsigned position = tensor.getIndex();
  if (op->is<scf::IfOp>())
    return choose(op->getOperand(0), getTerminator(op, 0)->getOperand(position),
                  getTerminator(op, 1)->getOperand(position), dim, frame);
  if (choosesWholeTensor(op))
    return choose(op->getOperand(0), op->getOperand(1), op->getOperand(2), dim, frame);
  if (Value returned =
          op->is<func::CallOp>() ? getReturned(numbers->getCallee(op), position) : Value()) {
    Frame inner{op, frame};
    return getSize(returned, dim, &inner);
  }
  return {};
}

FoldResult EarlyIndices::choose(Value condition, Value lhs, Value rhs, unsigned dim,
                                const Frame *frame) {
  SmallVector<Value, 3> operands;
  for (FoldResult part :
       {get(condition, frame), getSize(lhs, dim, frame), getSize(rhs, dim, frame)}) {
    if (!part)
      return {};
    operands.push_back(materialize(b, part));
  }
  return arith::SelectOp::create(b, operands[0], operands[1], operands[2]).getResult();
}

} // namespace opsmith::bufferizer
