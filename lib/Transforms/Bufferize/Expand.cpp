/// Spells the ops that have no buffer form of their own with those that do.
#include "../Gather.h"
#include "../Staging.h"
#include "Tensors.h"
#include "Views.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Bufferization/Bufferization.h"
#include "opsmith/Dialect/Func/Func.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Transforms/FoldTranspose.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/LoweringConfig.h"
#include "opsmith/Transforms/Swizzles.h"

namespace opsmith::bufferizer {

/// The value of every padding element, made available before the pad; null if they may differ.
static Value getUniformPadding(Rewriter &rewriter, tensor::PadOp pad) {
  Value padding = getTerminator(pad)->getOperand(0);
  if (!pad->definesInside(padding))
    return padding;
  Attribute constant = getConstant(padding);
  return constant ? arith::ConstantOp::create(rewriter, constant).getResult() : Value();
}

/// If a pad is only inserted into a tensor, moves the rewriter there and returns the slice that it
/// replaces, so that it can be built in place.
static Value takeInsertedSlice(Rewriter &rewriter, tensor::PadOp pad) {
  Value padded = pad.getResult();
  auto insert = tensor::InsertSliceOp::from(
      padded.hasOneUse() ? (*padded.getUses().begin())->getOwner() : nullptr);
  if (!insert || insert.getSource() != padded || insert->getBlock() != pad->getBlock())
    return {};
  rewriter.setInsertionPoint(insert);
  return Slice::of(insert)
      .create<tensor::ExtractSliceOp>(rewriter, padded.getType(), insert.getDest())
      .getResult();
}

/// pad(x)  =>  insert_slice(x, fill(empty)), or a generic if the padding depends on the indices
static void expandPad(Rewriter &rewriter, tensor::PadOp pad) {
  Context &context = rewriter.getContext();
  Value source = pad.getSource();
  ShapedType type = getShapedType(pad.getResult());
  IndexList low = joinMixed(context, pad.getStaticLow(), pad.getLow());
  IndexList high = joinMixed(context, pad.getStaticHigh(), pad.getHigh());
  Value padding = getUniformPadding(rewriter, pad);
  if (!padding)
    return rewriter.replaceOp(pad, makeGather(rewriter, pad));
  Value result = takeInsertedSlice(rewriter, pad);
  if (!result)
    result = makeEmpty(rewriter, type,
                       [&](unsigned dim) { return getSize(rewriter, pad.getResult(), dim); });

  if (!areAll(low, 0) || !areAll(high, 0))
    result = linalg::FillOp::create(rewriter, padding, result)->getResult();
  Slice interior = Slice::get(context, low, getSizesAsTyped(rewriter, source));
  rewriter.replaceOp(pad, makeInsertSlice(rewriter, source, result, interior));
}

/// Whether `op` is a constant whose elements may differ.
static bool needsGlobal(Operation *op) {
  auto constant = op->as<arith::ConstantOp>();
  if (!constant || getShapedType(constant.getResult()).getNumElements() == 0)
    return false;
  auto dense = constant.getValue().as<DenseElementsAttr>();
  return !dense || !dense.isSplat();
}

/// Whether `use` only reads elements, and gives no result that may share the operand's buffer.
static bool isElementRead(Use *use) {
  auto structured = use->getOwner()->as<linalg::StructuredOp>();
  return structured ? use->getIndex() < structured.getInputs().size()
                    : use->getOwner()->is<tensor::ExtractOp>();
}

namespace {

/// The constant globals that bufferization adds: one for each value in each symbol table.
class ConstantGlobals {
public:
  /// dense<[x, y]>  =>  to_tensor(get_global @__constant_0)
  void replaceConstant(Rewriter &rewriter, arith::ConstantOp op, bool mayCopy) {
    Operation *symbol = op->getParentOfType<func::FuncOp>();
    memref::GlobalOp &global = globals[{symbol->getParentOp(), op.getValue()}];
    if (!global)
      global = createGlobal(rewriter, symbol, op.getValue());
    Value buffer =
        memref::GetGlobalOp::create(rewriter, global.getType(), global.getSymName()).getResult();
    Type type = op.getResult().getType();
    Operation *tensor =
        bufferization::ToTensorOp::create(rewriter, type, buffer, /*restrict=*/true);
    if (mayCopy && op.getValue().is<DenseElementsAttr>() &&
        !llvm::all_of(op.getResult().getUses(), isElementRead))
      tensor = bufferization::MaterializeInDestinationOp::create(
          rewriter, tensor->getResult(), tensor::EmptyOp::create(rewriter, type, {}).getResult());
    rewriter.replaceOp(op, tensor);
  }

private:
  memref::GlobalOp createGlobal(Builder builder, Operation *function, Attribute value) {
    Context &context = builder.getContext();
    std::string name;
    do
      name = "__constant_" + std::to_string(nextNumber++);
    while (symbols.lookupIn(function->getParentOp(), StringAttr::get(context, name)));
    builder.setInsertionPoint(function);
    return memref::GlobalOp::create(builder, name, StringAttr::get(context, "private"),
                                    getBufferType(getAttrType(value).as<ShapedType>()), value,
                                    /*constant=*/true);
  }

  llvm::DenseMap<std::pair<Operation *, Attribute>, memref::GlobalOp> globals;
  SymbolTables symbols;
  unsigned nextNumber = 0;
};

} // namespace

/// dense<x>  =>  fill(x, empty);  dense<[x, y]>  =>  insert(y, insert(x, empty))
static void expandConstant(Rewriter &rewriter, arith::ConstantOp op) {
  auto elements = op.getValue().as<DenseElementsAttr>();
  ShapedType type = getShapedType(op.getResult());
  Value result = tensor::EmptyOp::create(rewriter, type, {}).getResult();
  llvm::DenseMap<Attribute, Value> constants;
  auto getScalar = [&](Attribute number) {
    Value &scalar = constants[number];
    return scalar = scalar ? scalar : makeElementConstant(rewriter, getAttrType(number), number);
  };
  if (type.getNumElements() != 0 && elements.isSplat()) {
    result =
        linalg::FillOp::create(rewriter, getScalar(elements.getElement(0)), result)->getResult();
  } else {
    StridedLayout layout = StridedLayout::contiguous(type.getShape());
    for (int64_t position = 0; position < type.getNumElements(); ++position) {
      SmallVector<Value, 6> indices;
      for (auto [size, stride] : llvm::zip_equal(type.getShape(), layout.strides))
        indices.push_back(
            getScalar(getIndex(type.getContext(), position / stride % size).getConstant()));
      Value scalar = getScalar(elements.getElement(position));
      result = tensor::InsertOp::create(rewriter, scalar, result, indices).getResult();
    }
  }
  rewriter.replaceOp(op, result);
}

/// select(c, x, y)  =>  if c then x else y
static void expandSelect(Rewriter &rewriter, arith::SelectOp select, Destinations &destinations) {
  Operation *branch = makeChoice(
      rewriter, select.getResult().getType(), select.getCondition(),
      [&](Rewriter &) { return select.getTrueValue(); },
      [&](Rewriter &) { return select.getFalseValue(); });
  Value destination = destinations.lookup(select.getResult());
  destinations[branch->getResult()] = destination;
  rewriter.replaceOp(select, branch);
}

/// op(x, y)  =>  generic(x, y) { op }
Operation *makeElementwiseGeneric(Rewriter &rewriter, Operation *op) {
  rewriter.startAt(op);
  SmallVector<Value, 6> inputs(llvm::make_filter_range(op->getOperands(), isTensor));
  SmallVector<Value, 2> inits;
  SmallVector<Type, 2> elementTypes;
  for (Value result : op->getResults()) {
    inits.push_back(makeEmpty(rewriter, getShapedType(result),
                              [&](unsigned dim) { return getSize(rewriter, inputs[0], dim); }));
    elementTypes.push_back(getShapedType(result).getElementType());
  }
  return makeGeneric(rewriter, inputs, inits, [&](Rewriter &body) {
    SmallVector<Value, 6> operands;
    unsigned next = 0;
    for (Value operand : op->getOperands())
      operands.push_back(isTensor(operand) ? body.getBlock()->getArgument(next++) : operand);
    return body.cloneWith(op, operands, elementTypes)->getResults().toVector();
  });
}

/// Gives an update of a swizzled `tensor.empty` that tensor to itself, so that it is never moved to
/// a buffer without the swizzle.
static void separateSwizzledInit(Rewriter &rewriter, Use &init) {
  if (!findHintedEmpty(init.get()))
    return;
  SmallVector<Operation *, 4> chain = {init.get().getDefiningOp()};
  while (!chain.back()->is<tensor::EmptyOp>())
    chain.push_back(chain.back()->getOperand(0).getDefiningOp());
  Mapping mapping;
  for (Operation *op : llvm::reverse(chain))
    rewriter.clone(op, mapping);
  rewriter.setOperand(init, mapping.lookup(init.get()));
  rewriter.eraseIfDead(chain.front());
}

void expand(Rewriter &rewriter, Operation *root, Destinations &destinations,
            const BufferizeOptions &options) {
  ConstantGlobals globals;
  root->walkPostOrder([&](Operation *op) {
    if (llvm::none_of(op->getResults(), isTensor))
      return;
    // A staging copy does the transposing itself, which saves the buffer in between.
    if (op->is<linalg::CopyOp>() &&
        (isCopyConfig(op->getAttr(kLoweringConfig)) || findHintedEmpty(op->getOperand(1))))
      op = foldInputTransposes(rewriter, op);
    rewriter.startAt(op);
    for (Value result : op->getResults())
      if (AliasedOperand init = getAliasedOperand(result); init.aliasing == Aliasing::Update)
        separateSwizzledInit(rewriter, *init.use);

    if (auto pad = op->as<tensor::PadOp>())
      expandPad(rewriter, pad);
    else if (isGather(op))
      rewriter.replaceOp(op, makeGather(rewriter, op));
    else if (options.mayAddGlobals && needsGlobal(op))
      globals.replaceConstant(rewriter, op->as<arith::ConstantOp>(), options.copiesConstants);
    else if (auto constant = op->as<arith::ConstantOp>())
      expandConstant(rewriter, constant);
    else if (auto select = op->as<arith::SelectOp>(); select && !isTensor(select.getCondition()))
      expandSelect(rewriter, select, destinations);
    else if (op->hasTrait(trait::Elementwise))
      rewriter.replaceOp(op, makeElementwiseGeneric(rewriter, op));
  });
}

} // namespace opsmith::bufferizer
