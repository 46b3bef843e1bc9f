#include "Specimen.h"

#include "opsmith/IR/Context.h"

#include "llvm/ADT/Sequence.h"

using namespace opsmith;
using namespace opsmith::suite;

/// The ways to make an op smaller are numbered, so that each can be tried on a fresh copy. After
/// these come one for each slot, and one for each group.
enum : size_t { kHoist, kErase, kDropExtraAttrs, kFirstSlot };

static size_t countCuts(Operation *op) {
  return kFirstSlot + op->getSlots().size() + op->getInfo().groups.size();
}

static void applyCut(Operation *op, size_t cut) {
  if (cut == kHoist)
    return hoistOp(op);
  if (cut == kErase)
    return eraseOp(op);
  if (cut == kDropExtraAttrs)
    return op->setExtraAttrs({});
  if (size_t slot = cut - kFirstSlot; slot < op->getSlots().size()) {
    const SlotInfo &info = op->getInfo().slots[slot];
    op->getSlots()[slot] =
        info.presence == Presence::Defaulted ? op->getContext().getDefault(info) : Attribute();
    return;
  }
  size_t group = cut - kFirstSlot - op->getSlots().size();
  Signature signature(op);
  if (group >= signature.getNumGroups() || signature.getTypes(group).empty())
    return;
  signature.setTypes(group, signature.getTypes(group).drop_back(),
                     [](const GroupInfo &) { return Type(); });
  signature.apply();
}

/// Whether to try a cut. Erasing a terminator or part of a declared body only adds a second fault.
static bool isWorthTrying(Operation *op, size_t cut, Operation *subject, bool trimsSubject) {
  if (cut == kHoist)
    return op->contains(subject) && op->getParentOp()->getParentOp();
  if (op == subject)
    return trimsSubject && cut != kErase;
  return !op->getParentOp()->getInfo().body && (cut != kErase || !op->hasTrait(trait::Terminator));
}

Specimen suite::shrink(Specimen specimen, bool trimsSubject, function_ref<bool(Specimen)> accepts) {
  auto tryCut = [&](size_t position, size_t cut) {
    Specimen smaller = specimen.clone();
    applyCut(smaller.getOps()[position], cut);
    smaller.eraseUnusedSources();
    // Hoisting is worth the sources that it may add.
    bool isSmaller = cut == kHoist ? smaller.getOps().size() < specimen.getOps().size()
                                   : smaller.getSize() < specimen.getSize();
    if (!isSmaller || !smaller.getSubject() || !accepts(smaller))
      return false;
    specimen = smaller;
    return true;
  };
  auto cutOnce = [&] {
    SmallVector<Operation *> ops = specimen.getOps();
    Operation *subject = specimen.getSubject();
    // Outer ops first, as they take the most with them.
    for (size_t position : llvm::reverse(llvm::seq(ops.size())))
      for (size_t cut : llvm::seq(countCuts(ops[position])))
        if (isWorthTrying(ops[position], cut, subject, trimsSubject) && tryCut(position, cut))
          return true;
    return false;
  };
  while (cutOnce())
    ;
  return specimen;
}
