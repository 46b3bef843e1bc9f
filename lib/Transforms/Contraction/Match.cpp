/// Recognizing contractions, through the structured-op interface alone.
#include "Tiles.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Math/Math.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Loops.h"
#include "opsmith/Transforms/Overlap.h"

#include "llvm/ADT/Sequence.h"

namespace opsmith {

/// Each keeps zero, so padding adds nothing to a sum.
static bool isConversion(Operation *op) {
  return op && op->is<arith::ExtFOp, arith::TruncFOp, arith::ExtSIOp, arith::ExtUIOp,
                      arith::TruncIOp, arith::SIToFPOp, arith::UIToFPOp>();
}

/// The two values whose product the body adds to the init's element; none if it does not.
static SmallVector<Value, 2> findFactors(Block *body) {
  Value init = body->getArgument(2);
  Operation *sum = body->back()->getOperand(0).getDefiningOp();
  if (math::FmaOp::from(sum) && sum->getOperand(2) == init)
    return {sum->getOperand(0), sum->getOperand(1)};
  if (!sum || !sum->is<arith::AddFOp, arith::AddIOp>() ||
      !llvm::is_contained(sum->getOperands(), init))
    return {};
  Operation *product = sum->getOperand(sum->getOperand(0) == init).getDefiningOp();
  // Leaving out the rounding of a product is what an FMA does too.
  if (auto widened = arith::ExtFOp::from(product);
      widened && widened.getIn().getDefiningOp<arith::MulFOp>())
    product = widened.getIn().getDefiningOp();
  if (!product || !product->is<arith::MulFOp, arith::MulIOp>())
    return {};
  return {product->getOperand(0), product->getOperand(1)};
}

bool isContractionElement(Type type) {
  return (type.is<FloatType>() || type.is<IntegerType>()) &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getBitWidth());
}

OrRefusal<Contraction> Contraction::match(Operation *op) {
  auto structured = op->as<linalg::StructuredOp>();
  if (!structured || !isLoopNest(op) || op->getNumOperands() != 3 ||
      structured.getInputs().size() != 2)
    return Refusal(op, "a contraction is a structured op on memrefs with two inputs and one init");
  for (auto [operand, map] : llvm::zip_equal(op->getOperands(), structured.getIndexingMaps())) {
    auto type = operand.getType().as<MemRefType>();
    if (!type || !type.getStridedLayout() || !isContractionElement(type.getElementType()) ||
        !map.asProjection())
      return Refusal(op, "each operand of a contraction is a strided memref of numbers of 8 to 64 "
                         "bits, indexed by distinct loops");
  }
  Value init = op->getOperand(2);
  if (mayOverlapItself(init) || mayOverlap(init, op->getOperand(0)) ||
      mayOverlap(init, op->getOperand(1)))
    return Refusal(op, "the init of a contraction must overlap nothing");

  Block *body = structured.getBody();
  Contraction contraction{op, {}, init.getType().getElementTypeOrSelf()};
  unsigned found = 0;
  for (Value factor : findFactors(body)) {
    Operation *conversion = isConversion(factor.getDefiningOp()) ? factor.getDefiningOp() : nullptr;
    Value input = conversion ? conversion->getOperand(0) : factor;
    if (input != body->getArgument(0) && input != body->getArgument(1))
      break;
    contraction.conversions[input.getIndex()] = conversion;
    found |= 1U << input.getIndex();
  }
  if (found != 3 || !llvm::all_of(*body, isEffectFree))
    return Refusal(op, "the body of a contraction adds the product of its inputs to its init");

  if (contraction.sumType.is<FloatType>() && contraction.sumType.getBitWidth() <= 16)
    contraction.sumType = FloatType::get(op->getContext(), "f32");
  // The low bits come out the same, and narrow sums would be packed and unpacked at every term.
  if (contraction.sumType.is<IntegerType>() && contraction.sumType.getBitWidth() <= 16 &&
      llvm::none_of(contraction.conversions,
                    [](Operation *cast) { return bool(arith::TruncIOp::from(cast)); }))
    contraction.sumType = IntegerType::get(op->getContext(), 32);
  return contraction;
}

bool Contraction::suitsTensorCores(Value lhs, Value rhs) const {
  Type element = lhs.getType().getElementTypeOrSelf();
  return element.is<FloatType>() && element.getBitWidth() == 16 &&
         element == rhs.getType().getElementTypeOrSelf() && sumType.getBitWidth() == 32 &&
         llvm::all_of(conversions,
                      [](Operation *cast) { return !cast || cast->is<arith::ExtFOp>(); });
}

bool isAllocation(Value buffer) {
  return buffer.getDefiningOp() && buffer.getDefiningOp()->is<memref::AllocOp, memref::AllocaOp>();
}

SmallVector<int64_t, 6> getLoopsByStride(Value memref, AffineMap map) {
  return sortDimsByStride(memref).apply(*map.asProjection());
}

Permutation sortDimsByStride(Value memref) {
  auto type = memref.getType().as<MemRefType>();
  StridedLayout layout = *type.getStridedLayout();
  auto getReach = [&](int64_t dim) {
    return std::tuple(type.getShape()[dim] == 1,
                      isDynamic(layout.strides[dim]) ? INT64_MAX : std::abs(layout.strides[dim]),
                      -dim);
  };
  auto dims = llvm::to_vector<6>(llvm::seq<int64_t>(type.getRank()));
  llvm::sort(dims, [&](int64_t a, int64_t b) { return getReach(a) > getReach(b); });
  return *Permutation::get(dims);
}

OrRefusal<TileLoops> TileLoops::get(Operation *op, ArrayRef<int64_t> sizes) {
  SmallVector<AffineMap> maps = op->as<linalg::StructuredOp>().getIndexingMaps();
  if (sizes.size() != maps[2].getNumDims() ||
      !llvm::all_of(sizes, [](int64_t size) { return size > 0 && size <= kMaxTileSize; }) ||
      !llvm::all_of(sizes, llvm::isPowerOf2_64))
    return Refusal(op, "a tile needs a size for each loop, which is a power of two up to " +
                           Twine(kMaxTileSize));
  std::array<SmallVector<int64_t, 6>, 3> loops;
  for (auto [wide, map] : llvm::zip_equal(loops, maps)) {
    wide = *map.asProjection();
    llvm::erase_if(wide, [&](int64_t loop) { return sizes[loop] == 1; });
  }
  if (llvm::all_of(loops, [](ArrayRef<int64_t> wide) { return wide.size() == 2; })) {
    unsigned rowInput = llvm::is_contained(loops[1], loops[2][0]);
    TileLoops tile{{loops[2][0], loops[2][1]}, 0, {rowInput, 1 - rowInput}};
    tile.sum = loops[rowInput][loops[rowInput][0] == tile.outer[0]];
    auto spans = [&](unsigned side) {
      return llvm::is_contained(loops[tile.inputs[side]], tile.outer[side]) &&
             llvm::is_contained(loops[tile.inputs[side]], tile.sum) && tile.sum != tile.outer[side];
    };
    if (spans(0) && spans(1))
      return tile;
  }
  return Refusal(op, "a tile must be a matrix product: of its loops, one of each input's own and "
                     "one summed loop have a size above 1");
}

int64_t getSquareSide(ArrayRef<Type> elementTypes, std::array<int64_t, 2> sizes) {
  int64_t side = std::min<int64_t>({4, sizes[0] / kLaneGrid[0], sizes[1] / kLaneGrid[1]});
  for (Type type : elementTypes)
    side = std::min<int64_t>(side, kWidestAccess / DenseElementsAttr::getElementBytes(type));
  return side;
}

} // namespace opsmith
