/// The correspondence between IR and its copy.
#pragma once

#include "opsmith/IR/Value.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith {

class Mapping {
public:
  void map(Value from, Value to) { values[from] = to; }
  void mapAll(ValueRange from, ValueRange to) {
    for (auto [key, value] : llvm::zip_equal(from, to))
      map(key, value);
  }
  void map(Block *from, Block *to) { blocks[from] = to; }

  bool contains(Value value) const { return values.contains(value); }
  /// What is not mapped stands for itself.
  Value lookup(Value value) const { return values.lookup_or(value, value); }
  Block *lookup(Block *block) const { return blocks.lookup_or(block, block); }

private:
  llvm::SmallDenseMap<Value, Value, 16> values;
  llvm::SmallDenseMap<Block *, Block *, 4> blocks;
};

} // namespace opsmith
