#include "opsmith/Rewrite/MixedList.h"

#include "opsmith/IR/Effects.h"

namespace opsmith {

FoldResult getIndex(Context &context, int64_t value) {
  return IntegerAttr::get(IndexType::get(context), value);
}

IndexList getIndices(Context &context, ArrayRef<int64_t> values) {
  IndexList list;
  for (int64_t value : values)
    list.push_back(getIndex(context, value));
  return list;
}

std::optional<int64_t> getConstantInt(FoldResult index) {
  if (Value value = index.getValue())
    return getConstantInt(value);
  if (auto number = index.getConstant().as<IntegerAttr>())
    return number.getInt();
  return std::nullopt;
}

bool isSameIndex(FoldResult lhs, FoldResult rhs) {
  if (lhs == rhs)
    return true;
  std::optional<int64_t> number = getConstantInt(lhs);
  return number && number == getConstantInt(rhs);
}

IndexList joinMixed(Context &context, ArrayRef<int64_t> statics, ValueRange values) {
  IndexList list;
  size_t next = 0;
  for (int64_t entry : statics)
    list.push_back(isDynamic(entry) ? values[next++] : getIndex(context, entry));
  return list;
}

SplitList splitMixed(ArrayRef<FoldResult> list) {
  SplitList split;
  for (FoldResult entry : list) {
    if (Value value = entry.getValue())
      split.values.push_back(value);
    split.statics.push_back(entry.getValue() ? kDynamic : *getConstantInt(entry));
  }
  return split;
}

bool foldConstants(MutableArrayRef<FoldResult> list, int64_t minimum) {
  bool changed = false;
  for (FoldResult &entry : list) {
    Value value = entry.getValue();
    std::optional<int64_t> number = value ? getConstantInt(value) : std::nullopt;
    if (number && *number >= minimum && !isDynamic(*number)) {
      entry = getIndex(value.getType().getContext(), *number);
      changed = true;
    }
  }
  return changed;
}

Slice Slice::get(Context &context, ArrayRef<FoldResult> offsets, ArrayRef<FoldResult> sizes) {
  return {offsets.empty() ? IndexList(sizes.size(), getIndex(context, 0)) : IndexList(offsets),
          IndexList(sizes), IndexList(sizes.size(), getIndex(context, 1))};
}

bool areAll(ArrayRef<FoldResult> list, int64_t number) {
  return llvm::all_of(list, [&](FoldResult entry) { return getConstantInt(entry) == number; });
}

bool Slice::foldConstants() {
  bool changed = opsmith::foldConstants(offsets);
  changed |= opsmith::foldConstants(sizes);
  changed |= opsmith::foldConstants(strides, 1);
  return changed;
}

bool Slice::fitsIn(ArrayRef<int64_t> shape) const {
  for (auto [extent, offset, size, stride] : llvm::zip_equal(shape, offsets, sizes, strides)) {
    if (isDynamic(extent) || offset.getValue())
      continue;
    int64_t first = *getConstantInt(offset);
    int64_t last =
        size.getValue() || stride.getValue()
            ? first
            : addSizes(first, multiplySizes(*getConstantInt(size) - 1, *getConstantInt(stride)));
    if (first >= extent || last >= extent || isDynamic(last))
      return false;
  }
  return true;
}

bool Slice::hasUnitStrides() const { return areAll(strides, 1); }
bool Slice::hasZeroOffsets() const { return areAll(offsets, 0); }

bool Slice::operator==(const Slice &other) const {
  return llvm::equal(offsets, other.offsets, isSameIndex) &&
         llvm::equal(sizes, other.sizes, isSameIndex) &&
         llvm::equal(strides, other.strides, isSameIndex);
}

} // namespace opsmith
