#include "opsmith/Transforms/LowerPacks.h"

#include "Staging.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/AttrCodec.h"
#include "opsmith/Transforms/Indexing.h"

namespace opsmith {
namespace {

/// The form between plain and packed: each plain dimension in its place, followed by its tile.
struct SplitForm {
  template <typename OpT> SplitForm(OpT op, Value packed) {
    auto packedType = packed.getType().as<TensorType>();
    ArrayRef<int64_t> tiled = op.getInnerDimsPos(), outer = op.getOuterDimsPerm();
    int64_t rank = packedType.getRank() - std::ssize(tiled);
    SmallVector<int64_t, 6> order, plainShape;
    for (int64_t dim = 0; dim != rank; ++dim) {
      SmallVector<int64_t, 2> group = {std::ssize(order)};
      order.push_back(outer.empty() ? dim : llvm::find(outer, dim) - outer.begin());
      int64_t size = packedType.getShape()[order.back()];
      if (const int64_t *tile = llvm::find(tiled, dim); tile != tiled.end()) {
        group.push_back(std::ssize(order));
        order.push_back(rank + (tile - tiled.begin()));
        int64_t tileSize = packedType.getShape()[order.back()];
        size = isDynamic(size) || isDynamic(tileSize) ? kDynamic : multiplySizes(size, tileSize);
      }
      groups.push_back(codec::makeIntArray(op->getContext(), group, 64));
      plainShape.push_back(size);
    }
    fromPacked = *Permutation::get(order);
    type = packedType.withShape(fromPacked.apply(packedType.getShape()));
    wholeTiles = packedType.withShape(plainShape);
  }

  Permutation fromPacked = Permutation::identity(0);
  /// The dimensions of this form that make up each plain one.
  SmallVector<Attribute, 6> groups;
  ShapedType type;
  /// The plain type, padded to whole tiles.
  ShapedType wholeTiles;
};

std::optional<Refusal> checkEncodings(Operation *op) {
  for (Value operand : op->getOperands().takeFront(2))
    if (operand.getType().as<TensorType>().getEncoding())
      return Refusal(op, "cannot reshape a tensor that has an encoding");
  return std::nullopt;
}

tensor::PadOp padToWholeTiles(Builder b, linalg::PackOp pack, const SplitForm &split,
                              ArrayRef<FoldResult> splitSizes) {
  Context &context = b.getContext();
  Value source = pack.getSource();
  IndexList high;
  SmallVector<int64_t, 6> shape(split.wholeTiles.getShape());
  for (auto [dim, group] : llvm::enumerate(split.groups)) {
    ArrayRef<int64_t> parts = codec::readInts(group);
    FoldResult extra = getIndex(context, 0);
    if (parts.size() == 2)
      extra = subIndex(b, mulIndex(b, splitSizes[parts[0]], splitSizes[parts[1]]),
                       getSize(b, source, dim));
    // A constant that is negative, in code that never runs, would not verify.
    if (getConstantInt(extra).value_or(0) < 0)
      extra = materialize(b, extra);
    int64_t inferred = addSizes(source.getType().as<ShapedType>().getShape()[dim],
                                splitMixed(extra).statics.front());
    shape[dim] = isDynamic(inferred) ? shape[dim] : inferred;
    high.push_back(extra);
  }
  SplitList after = splitMixed(high);
  auto pad = tensor::PadOp::create(b, split.wholeTiles.withShape(shape), source, {}, after.values,
                                   SmallVector<int64_t, 6>(shape.size()), after.statics, false);
  b.setInsertionPointToEnd(pad.getRegion().front());
  tensor::YieldOp::create(b, pack.getPaddingValue());
  return pad;
}

} // namespace

OrRefusal<LoweredPack> lowerPack(Rewriter &rewriter, Operation *op) {
  auto pack = op->as<linalg::PackOp>();
  if (!pack)
    return Refusal(op, "the target is not a 'linalg.pack'");
  if (std::optional<Refusal> refusal = checkEncodings(op))
    return *refusal;

  rewriter.startAt(op);
  SplitForm split(pack, pack.getDest());
  IndexList sizes = split.fromPacked.apply(getSizesAsTyped(rewriter, pack.getDest()));
  LoweredPack lowered;
  Value value = pack.getSource();
  if (pack.getPaddingValue()) {
    lowered.pad = padToWholeTiles(rewriter, pack, split, sizes);
    value = lowered.pad->getResult();
  }
  if (value.getType() != split.wholeTiles)
    value = tensor::CastOp::create(rewriter, split.wholeTiles, value).getDest();
  if (!pack.getInnerDimsPos().empty()) {
    SplitList shape = splitMixed(sizes);
    lowered.expand = tensor::ExpandShapeOp::create(rewriter, split.type, value, split.groups,
                                                   shape.values, shape.statics);
    value = lowered.expand->getResult();
  }
  lowered.transpose =
      makeTranspose(rewriter, value, split.fromPacked.inverse(), pack.getDest()).getDefiningOp();
  rewriter.replaceOp(op, lowered.transpose);
  return lowered;
}

OrRefusal<LoweredUnPack> lowerUnPack(Rewriter &rewriter, Operation *op) {
  auto unpack = op->as<linalg::UnPackOp>();
  if (!unpack)
    return Refusal(op, "the target is not a 'linalg.unpack'");
  if (std::optional<Refusal> refusal = checkEncodings(op))
    return *refusal;

  rewriter.startAt(op);
  SplitForm split(unpack, unpack.getSource());
  LoweredUnPack lowered;
  Value value = makeTranspose(rewriter, unpack.getSource(), split.fromPacked);
  lowered.transpose = value.getDefiningOp();
  lowered.empty = lowered.transpose->getOperand(1).getDefiningOp();
  if (!unpack.getInnerDimsPos().empty()) {
    lowered.collapse =
        tensor::CollapseShapeOp::create(rewriter, split.wholeTiles, value, split.groups);
    value = lowered.collapse->getResult();
  }
  IndexList sizes = getSizesAsTyped(rewriter, unpack.getDest());
  value = makeSlice(rewriter, value, Slice::get(op->getContext(), {}, sizes));
  lowered.slice = value.getDefiningOp();
  rewriter.replaceOp(op, linalg::CopyOp::create(rewriter, value, unpack.getDest()));
  return lowered;
}

} // namespace opsmith
