/// Names values and blocks for printing, as MLIR does.
///
/// All values of a region are numbered before any in the regions inside it. In the custom form each
/// of those starts again from where its parent ended, so a region is named only when the printer
/// gets to it. In the generic form no number repeats. Names are kept in the `scratch` fields.
#pragma once

#include "NameStack.h"
#include "Output.h"

#include "opsmith/IR/Operation.h"

#include "llvm/Support/Allocator.h"

namespace opsmith {

class ValueNames {
public:
  /// What `leaveRegion` goes back to.
  struct Counters {
    uint32_t value = 0;
    uint32_t argument = 0;
    uint32_t conflict = 0;
    uint32_t numGroups = 0;
  };

  /// Names what `root` defines, and what it can see of the regions around it.
  ValueNames(Operation *root, bool isGeneric);

  /// Names the entry arguments of an op's regions, which its format may print ahead of them.
  void enterOp(Operation *op);
  Counters enterRegion(Region &region);
  void leaveRegion(const Counters &saved);

  void printUse(Output &out, Value value) const;
  /// `%0, %name:2`.
  void printResults(Output &out, Operation *op) const;

private:
  /// Consecutive results that share a name.
  struct Group {
    uint32_t first;
    uint32_t count;
  };

  void nameRegion(Region &region);
  void nameAllRegions(Operation *root);
  void nameResults(Operation *op);
  /// An empty hint asks for a number.
  void nameGroup(Operation *op, Group group, SmallVectorImpl<char> &hint);
  bool claim(ArrayRef<char> name, Group group);
  /// Null for a value that has a number to itself.
  const NameStack<Group>::Entry *findGroup(Value value) const;

  bool isGeneric;
  Counters next;
  NameStack<Group> groups;
  llvm::BumpPtrAllocator storage;
};

} // namespace opsmith
