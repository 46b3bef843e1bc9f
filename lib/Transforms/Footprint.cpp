#include "Footprint.h"

#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/StridedView.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>

namespace opsmith {
namespace {

constexpr int kSearchSteps = 1024;
constexpr int kMaxViews = 64;

/// The first memref that has the base pointer of `view`. At the end of a long chain, one on the way
/// has to do, since each link may be asked about.
Value getBase(Value view) {
  for (int links = 0; links != kMaxViews; ++links) {
    Operation *op = view.getDefiningOp();
    if (!op || !(isStridedViewOp(op) || op->is<memref::ExtractStridedMetadataOp>()))
      break;
    view = op->getOperand(0);
  }
  return view;
}

/// Counts in the bytes of what `view` looks into, if they are known.
void convertToBytes(Footprint &footprint, memref::ViewOp view) {
  Type element = view->getResult().getType().getElementTypeOrSelf();
  // An index is as wide as the target makes it.
  unsigned bits = element.isIndex() ? 0 : element.getBitWidth();
  std::optional<int64_t> shift = getConstantInt(view.getByteShift());
  if (!shift || bits < 8 || !llvm::isPowerOf2_32(bits))
    return;
  int64_t width = bits / 8;
  footprint.base = getBase(view.getSource());
  footprint.start = addSizes(*shift, multiplySizes(footprint.start, width));
  for (Footprint::Axis &axis : footprint.axes)
    axis.stride = multiplySizes(axis.stride, width);
  footprint.axes.push_back({1, width});
}

/// Whether `distance` may be a sum of one multiple of each stride, below its size. The strides are
/// positive and rise, and `reach` is the greatest such sum.
bool mayReach(ArrayRef<Footprint::Axis> axes, int64_t reach, int64_t distance, int &steps) {
  if (axes.empty())
    return distance == 0;
  if (--steps < 0)
    return true;
  auto [stride, size] = axes.back();
  reach -= stride * (size - 1);
  for (int64_t count = std::max<int64_t>(ceilDiv(distance - reach, stride), 0);
       count < size && count <= distance / stride; ++count)
    if (mayReach(axes.drop_back(), reach, distance - (count * stride), steps))
      return true;
  return false;
}

} // namespace

std::optional<Footprint> Footprint::of(Value view) {
  auto type = view.getType().as<MemRefType>();
  std::optional<StridedLayout> layout = type ? type.getStridedLayout() : std::nullopt;
  if (!layout || !type.hasStaticShape() || isDynamic(layout->offset))
    return std::nullopt;
  Footprint footprint{getBase(view), layout->offset, {}};
  for (auto [stride, size] : llvm::zip_equal(layout->strides, type.getShape()))
    footprint.axes.push_back({stride, size});
  if (auto bytes = footprint.base.getDefiningOp<memref::ViewOp>())
    convertToBytes(footprint, bytes);
  auto isUnknown = [](Axis axis) { return isDynamic(axis.stride) || isDynamic(axis.size); };
  if (isDynamic(footprint.start) || llvm::any_of(footprint.axes, isUnknown))
    return std::nullopt;
  return footprint;
}

// They meet if steps up from this one's first place, and down from the other's last, cover the
// distance between those two.
bool Footprint::avoids(const Footprint &other) const {
  if (base != other.base)
    return false;
  int64_t distance = addSizes(other.start, -start);
  int64_t reach = 0;
  std::map<int64_t, int64_t> sizes;
  for (auto [index, axis] : llvm::enumerate(llvm::concat<const Axis>(axes, other.axes))) {
    if (axis.size == 0)
      return true;
    int64_t span = multiplySizes(std::abs(axis.stride), axis.size - 1);
    if (span == 0)
      continue;
    reach = addSizes(reach, span);
    if ((index < axes.size()) == (axis.stride < 0))
      distance = addSizes(distance, span);
    int64_t &size = sizes.try_emplace(std::abs(axis.stride), 1).first->second;
    size = addSizes(size, axis.size - 1);
  }
  if (isDynamic(distance) || isDynamic(addSizes(reach, 1)))
    return false;
  SmallVector<Axis, 12> merged;
  for (auto [stride, size] : sizes)
    merged.push_back({stride, size});
  int steps = kSearchSteps;
  return distance < 0 || !mayReach(merged, reach, distance, steps);
}

} // namespace opsmith
