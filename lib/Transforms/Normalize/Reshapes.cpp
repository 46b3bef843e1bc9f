#include "Reshapes.h"

#include "../Bufferize/Tensors.h"
#include "../SizeTrace.h"
#include "GenericPlan.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Normalize.h"

namespace opsmith {

using bufferizer::getShapedType;
using Groups = SmallVector<SmallVector<int64_t, 4>, 6>;

bool isReshape(Operation *op) {
  return op && op->is<tensor::ExpandShapeOp, tensor::CollapseShapeOp>();
}

bool isTensorView(Operation *op) {
  return isReshape(op) || (op && op->is<tensor::ExtractSliceOp, tensor::CastOp>());
}

FoldResult buildSize(Builder &b, Value tensor, unsigned dim) {
  for (unsigned length = 0; length != kMaxViewDepth; ++length) {
    SizeTrace trace = traceSize(tensor, dim);
    auto collapse =
        tensor::CollapseShapeOp::from(trace.shaped ? trace.shaped.getDefiningOp() : nullptr);
    if (!collapse || !trace.addends.empty())
      break;
    Value source = collapse->getOperand(0);
    SmallVector<int64_t> group(codec::readInts(collapse.getReassociation()[trace.dim]));
    llvm::erase_if(group,
                   [&](int64_t index) { return getShapedType(source).getShape()[index] == 1; });
    if (group.size() != 1)
      break;
    tensor = source;
    dim = group[0];
  }
  return getSize(b, tensor, dim);
}

Value buildEmptyLike(Builder &b, Value tensor, Type elementType) {
  return bufferizer::makeEmpty(b, getShapedType(tensor).withElementType(elementType),
                               [&](unsigned dim) { return buildSize(b, tensor, dim); });
}

/// For each dimension of the shape of lower rank, the dimensions of the other that it merges.
static std::optional<Groups> inferGroups(ArrayRef<int64_t> expanded, ArrayRef<int64_t> collapsed) {
  if (expanded.size() < collapsed.size())
    std::swap(expanded, collapsed);
  Groups groups;
  int64_t dim = 0;
  for (int64_t size : collapsed) {
    groups.emplace_back();
    int64_t product = 1;
    do {
      if (dim == std::ssize(expanded))
        return std::nullopt;
      if (product != 1 && expanded[dim] != 1 && isDynamic(multiplySizes(product, expanded[dim])))
        return std::nullopt;
      product = multiplySizes(product, expanded[dim]);
      groups.back().push_back(dim++);
    } while (product != size);
  }
  for (; dim != std::ssize(expanded); ++dim) {
    if (expanded[dim] != 1)
      return std::nullopt;
    if (!groups.empty())
      groups.back().push_back(dim);
  }
  return groups;
}

/// The earliest tensor in the chain of reshapes behind `tensor` that one reshape turns into
/// `shape`.
static Value findEarliestSource(Value tensor, ArrayRef<int64_t> shape) {
  Value earliest;
  for (unsigned length = 0; length != kMaxViewDepth; ++length) {
    ArrayRef<int64_t> current = getShapedType(tensor).getShape();
    if (inferGroups(current, shape))
      earliest = tensor;
    if (!isReshape(tensor.getDefiningOp()))
      break;
    tensor = tensor.getDefiningOp()->getOperand(0);
    if (!inferGroups(current, getShapedType(tensor).getShape()))
      break;
  }
  return earliest;
}

/// Whether `tensor` is the result of an op that can be built again with any shape.
static bool isUniform(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  return tensor.getDefiningOp<tensor::EmptyOp>() || (fill && isNormalizable(fill));
}

Value buildReshape(Builder &b, Value tensor, ArrayRef<int64_t> shape) {
  Value source = findEarliestSource(tensor, shape);
  if (!source || getShapedType(source).getShape() == shape)
    return source;
  ShapedType sourceType = getShapedType(source);
  Type type = sourceType.withShape(shape);
  auto buildDynamicSizes = [&] {
    SmallVector<Value, 6> sizes;
    for (auto [dim, size] : llvm::enumerate(sourceType.getShape()))
      if (isDynamic(size))
        sizes.push_back(materialize(b, buildSize(b, source, dim)));
    return sizes;
  };
  if (isUniform(source)) {
    Value empty = tensor::EmptyOp::create(b, type, buildDynamicSizes()).getResult();
    auto fill = source.getDefiningOp<linalg::FillOp>();
    return fill ? linalg::FillOp::create(b, fill->getOperand(0), empty)->getResult() : empty;
  }
  SmallVector<Attribute, 6> reassociation;
  Groups groups = *inferGroups(sourceType.getShape(), shape);
  for (ArrayRef<int64_t> group : groups)
    reassociation.push_back(codec::makeIntArray(b.getContext(), group, 64));
  if (shape.size() < sourceType.getRank())
    return tensor::CollapseShapeOp::create(b, type, source, reassociation).getResult();
  return tensor::ExpandShapeOp::create(b, type, source, reassociation, buildDynamicSizes(), shape)
      .getResult();
}

void mergeReshapes(Rewriter &rewriter, Operation *op) {
  if (!isReshape(op) || op->getResult().getType().as<TensorType>().getEncoding())
    return;
  Value result = op->getResult();
  ArrayRef<int64_t> shape = getShapedType(result).getShape();
  Value source = findEarliestSource(result, shape);
  if (source == result || (source == op->getOperand(0) && !isUniform(source)))
    return;
  rewriter.startAt(op);
  replaceAndPrune(rewriter, op, buildReshape(rewriter, result, shape), nullptr);
}

} // namespace opsmith
