/// The sizes that a launcher's caller needs before it allocates: those of results and workspace.
#include "ParameterSlice.h"
#include "Pipeline.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/Indexing.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace opsmith::cuda {

constexpr int64_t kUnknownSize = -1;
/// On the `memref.store`s of `recordResultSizes`: the name of their function, which tells them from
/// those of an inlined callee.
constexpr StringLiteral kResultSizeAttr = "opsmith.result_size";

void recordResultSizes(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return;
  Operation *terminator = function.getBody().front()->back();
  Builder b = Builder::before(terminator);
  for (Value result : terminator->getOperands()) {
    auto type = result.getType().as<ShapedType>();
    for (unsigned dim = 0; type && dim != type.getRank(); ++dim) {
      if (!isDynamic(type.getShape()[dim]))
        continue;
      Value size = materialize(b, getSize(b, result, dim));
      Value buffer = memref::AllocaOp::create(b, MemRefType::get({}, size.getType())).getMemref();
      memref::StoreOp::create(b, size, buffer, {})
          ->setAttr(kResultSizeAttr, function.getSymNameAttr());
    }
  }
}

/// Sets the results of a function whose body is one block.
static void setReturnedValues(func::FuncOp function, ValueRange values) {
  Rewriter rewriter(function->getContext());
  Operation *terminator = function.getBody().front()->back();
  SmallVector<Value, 6> previous = terminator->getOperands().toVector();
  rewriter.startAt(terminator);
  func::ReturnOp::create(rewriter, values);
  rewriter.eraseOp(terminator);
  for (Value value : previous)
    if (Operation *definition = value.getDefiningOp(); definition && !definition->isErased())
      rewriter.eraseIfDead(definition);
  function.setFunctionType(FunctionType::get(
      function->getContext(), function.getArguments().getTypes(), values.getTypes()));
}

void returnResultSizes(func::FuncOp function, FunctionType signature) {
  Rewriter b(function->getContext());
  SmallVector<Operation *> stores;
  SmallVector<Value> recorded, sizes;
  function->walkPostOrder([&](Operation *op) {
    if (Attribute owner = op->is<memref::StoreOp>() ? op->getAttr(kResultSizeAttr) : Attribute()) {
      stores.push_back(op);
      if (owner == function.getSymNameAttr())
        recorded.push_back(op->getOperand(0));
    }
  });
  b.startAt(function.getBody().front()->back());
  auto *next = recorded.begin();
  for (Type type : signature.getResults())
    if (auto shaped = type.as<ShapedType>())
      for (int64_t size : shaped.getShape())
        sizes.push_back(!isDynamic(size)         ? makeIndexConstant(b, size)
                        : next != recorded.end() ? *next++
                                                 : makeIndexConstant(b, kUnknownSize));
  setReturnedValues(function, sizes);
  for (Operation *store : stores) {
    Operation *allocation = store->getOperand(1).getDefiningOp();
    b.eraseOp(store);
    b.eraseIfDead(allocation);
  }
}

func::FuncOp extractSizeFunction(func::FuncOp function, const WorkspacePlan &workspace) {
  Context &context = function->getContext();
  Block *source = function.getBody().front();
  ParameterSlice slice(function);
  auto isInSlice = [&](Value value) { return slice.contains(value); };
  auto parameters = llvm::filter_to_vector(source->getArguments(), isInSlice);

  Builder b(context);
  b.setLocation(function->getLocation());
  SmallVector<Type, 6> parameterTypes = ValueRange(parameters).getTypes();
  auto sizeFunction = func::FuncOp::create(b, function.getSymName(),
                                           FunctionType::get(context, parameterTypes, {}));
  if (!sizeFunction.getBody().empty())
    sizeFunction.getBody().erase(sizeFunction.getBody().front());
  Block *body = sizeFunction.getBody().append(Block::create(context, parameterTypes));
  b.setInsertionPointToEnd(body);
  b.setInsertionPoint(func::ReturnOp::create(b));
  Mapping mapping;
  mapping.mapAll(parameters, body->getArguments());
  for (Operation *op : *source)
    if (op->is<cf::AssertOp>() && slice.contains(op->getOperand(0))) {
      slice.clone(b, op->getOperand(0), mapping);
      b.clone(op, mapping);
    }

  SmallVector<Value, 6> sizes = source->back()->getOperands().toVector();
  if (workspace.buffer)
    sizes.push_back(workspace.buffer.getDefiningOp()->getOperand(0));
  slice.clone(b, llvm::filter_to_vector(sizes, isInSlice), mapping);
  for (Value &size : sizes)
    size = slice.contains(size) ? mapping.lookup(size) : makeIndexConstant(b, kUnknownSize);
  if (!workspace.buffer)
    sizes.push_back(makeIndexConstant(b, 0));
  setReturnedValues(sizeFunction, sizes);
  setReturnedValues(function, {});
  return sizeFunction;
}

} // namespace opsmith::cuda
