#include "Accesses.h"

#include "opsmith/Dialect/CF/CF.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Transforms/Overlap.h"

namespace opsmith {

bool hasKnownEffects(Operation *root) {
  return root->walk([](Operation *op) {
    if (!op->hasTrait(trait::DeclaredEffects | trait::RecursiveEffects) && !op->is<cf::AssertOp>())
      return WalkResult::Stop;
    return takesInnerEffects(op) ? WalkResult::Advance : WalkResult::SkipRegions;
  });
}

Accesses::Accesses(Operation *op) {
  forEachEffect(op, [&](Value memref, uint8_t effects) {
    Value buffer = getViewRoot(memref);
    bool isOwn = op->definesInside(buffer) && (getDeclaredEffects(buffer) & effect::Allocate);
    if (!isOwn && (effects & (effect::Read | effect::Write)))
      (isDistinctRoot(buffer) ? distinct : chosen)[buffer] |= (effects & effect::Write) != 0;
  });
}

void Accesses::add(const Accesses &other) {
  for (auto [buffer, isWritten] : other.distinct)
    distinct[buffer] |= isWritten;
  for (auto [buffer, isWritten] : other.chosen)
    chosen[buffer] |= isWritten;
}

bool Accesses::writes() const {
  auto isWritten = [](auto access) { return access.second; };
  return llvm::any_of(distinct, isWritten) || llvm::any_of(chosen, isWritten);
}

bool Accesses::conflictsWith(const Accesses &other) const {
  for (auto [theirs, theyWrite] : other.distinct)
    if (distinct.contains(theirs) && (theyWrite || distinct.lookup(theirs)))
      return true;
  auto meet = [](const Buffers &outer, const Buffers &inner) {
    for (auto [first, isFirstWritten] : outer)
      for (auto [second, isSecondWritten] : inner)
        if ((isFirstWritten || isSecondWritten) && (first == second || mayOverlap(first, second)))
          return true;
    return false;
  };
  return meet(chosen, other.distinct) || meet(chosen, other.chosen) || meet(other.chosen, distinct);
}

BodyAccesses::BodyAccesses(Block *body) {
  SmallVector<Value> memrefs;
  for (Operation *op : *body) {
    forEachEffect(op, [&](Value memref, uint8_t effects) {
      memrefs.push_back(memref);
      accesses.push_back({op, memref, effects});
    });
    if (!unknown && !hasKnownEffects(op))
      unknown = op;
  }
  index.emplace(memrefs);
}

Operation *BodyAccesses::findAccess(Value view, bool countsReads) const {
  for (unsigned position : index->getCandidates(view))
    if (auto [op, memref, effects] = accesses[position];
        (countsReads || effects != effect::Read) && mayOverlap(view, memref))
      return op;
  return unknown;
}

} // namespace opsmith
