#include "opsmith/Verify/Verifier.h"

#include "opsmith/IR/Context.h"
#include "opsmith/IR/Dominance.h"
#include "opsmith/IR/Parallel.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Verify/Eval.h"
#include "opsmith/Verify/Regions.h"

#include <array>

using namespace opsmith;

namespace {

class Verifier {
public:
  explicit Verifier(Context &context, bool hasRecovered = false)
      : e(context), hasRecovered(hasRecovered) {}
  /// Checks `op` and all inside it. `isolated` is the closest op around it that is isolated.
  bool verifyTree(Operation *op, Operation *isolated);
  bool verifyOp(Operation *op, Operation *isolated);
  SymbolTables &getSymbolTables() { return e.getSymbolTables(); }

  bool checksDominance = true;

private:
  bool verifyConstraints(Operation *op);
  bool verifyDefinition(Operation *op);
  bool verifyDialectAttributes(Operation *op);
  bool verifyOperands(Operation *op, Operation *isolated);
  bool verifySymbol(Operation *op);

  /// Whether `attr` is known to meet `constraint`, or turns out to. Few pairs make up most IR.
  bool meets(const Constraint *constraint, Attribute attr) {
    auto &entry = metBefore[(reinterpret_cast<uintptr_t>(constraint) / sizeof(Constraint) +
                             attr.getStorage()->hash) %
                            std::size(metBefore)];
    if (entry.first == constraint && entry.second == attr)
      return true;
    if (!e.meets(*constraint, attr))
      return false;
    entry = {constraint, attr};
    return true;
  }

  Eval e;
  /// Whether the parser has left stand-ins in the IR.
  bool hasRecovered;
  Dominance dominance;
  struct Enclosing {
    Operation *op = nullptr;
    Operation *isolated = nullptr;
  };
  /// For each block around the op that is being checked, its op that holds that one.
  llvm::SmallDenseMap<Block *, Enclosing, 16> enclosing;
  std::pair<const Constraint *, Attribute> metBefore[256] = {};
};

} // namespace

bool Verifier::verifyConstraints(Operation *op) {
  const OpInfo &info = op->getInfo();
  for (size_t i = 0; i < info.slots.size(); ++i) {
    Attribute attr = op->getSlot(i);
    const SlotInfo &slot = info.slots[i];
    if (attr ? !meets(slot.constraint, attr) : slot.presence == Presence::Required)
      return e.reportSlot(slot, attr);
  }
  for (Use &use : op->getUses()) {
    unsigned index = use.getIndex();
    const GroupInfo &group = info.groups[op->getGroupOfOperand(index)];
    if (!meets(group.constraint, use.get().getType()))
      return e.reportType(group, "operand", index, use.get().getType());
  }
  for (Value result : op->getResults()) {
    const GroupInfo &group = info.groups[op->getGroupOfResult(result.getIndex())];
    if (!meets(group.constraint, result.getType()))
      return e.reportType(group, "result", result.getIndex(), result.getType());
  }
  return true;
}

static bool verifyBlockCounts(Operation *op) {
  for (auto [index, region] : llvm::enumerate(op->getRegions())) {
    const RegionInfo &info = op->getInfo().getRegion(index);
    size_t count = std::distance(region.begin(), region.end());
    if (count >= info.minBlocks && count <= info.maxBlocks)
      continue;
    StringRef bound = info.minBlocks == info.maxBlocks ? ""
                      : count < info.minBlocks         ? "at least "
                                                       : "at most ";
    return op->emitOpError() << Cause{&info} << "region #" << index << " ('" << info.name
                             << "') failed to verify constraint: region with " << bound
                             << (count < info.minBlocks ? info.minBlocks : info.maxBlocks)
                             << " blocks";
  }
  return true;
}

/// Whether `op` stands in for one that is misspelt, or did not fit its definition.
static bool isMisfit(Operation *op) {
  return op && op->hasTrait(trait::Unregistered) &&
         op->getContext().lookupDialect(op->getName().split('.').first);
}

static bool isStandIn(Value value) { return !value.getBlock(); }

bool Verifier::verifyDefinition(Operation *op) {
  const OpInfo &info = op->getInfo();
  if (info.hasTrait(trait::Unregistered))
    return true;
  e.start(op);
  bool hasRegions = !info.regions.empty();
  if (!verifyConstraints(op) || (hasRegions && !verifyBlockCounts(op)))
    return false;
  // Rules look at an op's neighbours, and would only repeat the parser's errors about those.
  if (hasRecovered && (llvm::any_of(op->getOperands(), isStandIn) || isMisfit(op->getParentOp()) ||
                       llvm::any_of(getChildren(op), isMisfit)))
    return true;
  if ((info.verify && !info.verify(e, op)) || (hasRegions && !verifyBlockArguments(e, op)))
    return false;
  for (const InterfaceImpl &interface : info.interfaces)
    if (interface.info->verify && !interface.info->verify(e, op))
      return false;
  return !info.body || verifyDeclaredBody(e, op);
}

bool Verifier::verifyDialectAttributes(Operation *op) {
  auto verifyEach = [&](Attribute dictionary, StringRef place) {
    return llvm::all_of(dictionary.as<DictionaryAttr>().getEntries(), [&](NamedAttribute entry) {
      StringRef key = entry.name.getValue();
      const DialectInfo *dialect =
          key.contains('.') ? op->getContext().lookupDialect(key.split('.').first) : nullptr;
      if (!dialect || !dialect->verifyAttribute)
        return true;
      e.start(op);
      return dialect->verifyAttribute(e, op, key, entry.value, place);
    });
  };
  auto verifySignature = [&](StringRef name, StringRef place) {
    auto dictionaries = op->getAttr(name).as<ArrayAttr>();
    return !dictionaries || llvm::all_of(dictionaries.getElements(), [&](Attribute dictionary) {
      return verifyEach(dictionary, place);
    });
  };
  return (!op->getExtraAttrs() || verifyEach(op->getExtraAttrs(), "op")) &&
         (!op->hasTrait(trait::Symbol) ||
          (verifySignature("arg_attrs", "argument") && verifySignature("res_attrs", "result")));
}

static bool needsTerminator(Block *block) {
  Operation *parent = block->getParentOp();
  return parent && !(parent->hasTrait(trait::NoTerminator | trait::Unregistered) &&
                     block->getParent()->hasOneBlock());
}

/// The op's place in its block, and where it branches to.
static bool verifyControlFlow(Operation *op) {
  Block *block = op->getBlock();
  if (!block)
    return true;
  if (op->getNext() && (op->hasTrait(trait::Terminator) || !op->getSuccessors().empty()))
    return op->emitOpError() << "must be the last operation in the parent block";
  if (!op->getNext() && !op->hasTrait(trait::Terminator | trait::Unregistered) &&
      needsTerminator(block))
    return op->emitError() << "block with no terminator, ends in '" << op->getName() << "'";
  for (Block *successor : op->getSuccessors())
    if (successor->getParent() != block->getParent())
      return op->emitOpError() << "branches to a block of a different region";
  return true;
}

static bool verifyBlocks(Operation *op) {
  for (Region &region : op->getRegions()) {
    if (op->hasTrait(trait::GraphRegions) && !region.empty() && !region.hasOneBlock())
      return op->emitOpError() << "expects a graph region to have at most one block";
    for (Block *block : region) {
      if (block->empty() && needsTerminator(block))
        return op->emitError() << "empty block: expect at least a terminator";
      if (!block->empty() && llvm::is_contained(block->back()->getSuccessors(), region.front()))
        return op->emitError() << "entry block of region may not have predecessors";
    }
  }
  return true;
}

static Location getDefinitionLocation(Value value) {
  return value.isBlockArgument() ? value.getBlock()->getArgumentLocation(value.getIndex())
                                 : value.getDefiningOp()->getLocation();
}

bool Verifier::verifyOperands(Operation *op, Operation *isolated) {
  for (Use &use : op->getUses()) {
    Value value = use.get();
    Operation *definition = value.getDefiningOp();
    // The usual case: defined earlier in the same block, or in one around it.
    Block *home = value.getBlock();
    Enclosing user = home == op->getBlock() ? Enclosing{op, isolated} : enclosing.lookup(home);
    if (home && user.op && user.isolated == isolated &&
        (!definition || definition->isBeforeInBlock(user.op)))
      continue;
    if (hasRecovered && isStandIn(value))
      continue;
    if (isolated && home && !isolated->definesInside(value))
      return (op->emitOpError() << "using value defined outside the region")
                 .note(isolated->getLocation())
             << "required by region isolation constraints";
    if (op->getBlock() && dominance.isReachable(op->getBlock()) && !dominance.dominates(value, op))
      return (op->emitError() << "operand #" << use.getIndex() << " does not dominate this use")
                 .note(getDefinitionLocation(value))
             << "operand defined here";
  }
  return true;
}

bool Verifier::verifySymbol(Operation *op) {
  Operation *table = op->getParentOp();
  StringAttr name = table && table->hasTrait(trait::SymbolTable) ? getSymbolName(op) : StringAttr();
  Operation *first = name ? e.getSymbolTables().lookupIn(table, name) : op;
  if (first == op)
    return true;
  return (op->emitError() << "redefinition of symbol named '" << name.getValue() << "'")
             .note(first->getLocation())
         << "see existing symbol definition here";
}

bool Verifier::verifyOp(Operation *op, Operation *isolated) {
  return verifyDefinition(op) && verifyControlFlow(op) &&
         (!checksDominance || verifyOperands(op, isolated)) && verifySymbol(op) &&
         verifyBlocks(op) && verifyDialectAttributes(op);
}

bool Verifier::verifyTree(Operation *op, Operation *isolated) {
  bool isValid = verifyOp(op, isolated);
  // The errors of a body that the parser wrote would only repeat the op's.
  auto isUnwritten = [&](Operation *inner) { return inner->getLocation() == op->getLocation(); };
  if (!isValid && op->getInfo().body && llvm::all_of(getChildren(op), isUnwritten))
    return false;
  if (op->getRegions().empty())
    return isValid;
  enclosing[op->getBlock()] = {op, isolated};
  if (op->hasTrait(trait::IsolatedFromAbove))
    isolated = op;
  for (Region &region : op->getRegions())
    for (Block *block : region)
      for (Operation *inner : *block)
        isValid = verifyTree(inner, isolated) && isValid;
  enclosing.erase(op->getBlock());
  return isValid;
}

static bool verifyTrees(ArrayRef<Operation *> ops, Operation *isolated) {
  // A block numbers its ops when first asked for their order, which threads must not do at once.
  for (Operation *op : ops)
    for (; op && op->getBlock(); op = op->getParentOp())
      op->isBeforeInBlock(op);
  // Each thread would index the module for itself.
  SymbolTables symbols;
  if (Operation *table = ops.size() > 1 ? ops.front()->getParentOp() : nullptr;
      table && table->hasTrait(trait::SymbolTable))
    symbols.index(table);
  std::array<std::unique_ptr<Verifier>, Context::kMaxThreads> verifiers;
  return forEachInParallel(ops, [&](Operation *op, unsigned thread) {
    if (!verifiers[thread]) {
      verifiers[thread] = std::make_unique<Verifier>(op->getContext());
      verifiers[thread]->getSymbolTables().borrow(symbols);
    }
    return verifiers[thread]->verifyTree(op, isolated);
  });
}

bool opsmith::verify(Operation *root) {
  Verifier verifier(root->getContext());
  if (!root->hasTrait(trait::SymbolTable) || !root->hasTrait(trait::IsolatedFromAbove))
    return verifier.verifyTree(root, nullptr);
  bool isValid = verifier.verifyOp(root, nullptr);
  return verifyTrees(getChildren(root), root) && isValid;
}

bool opsmith::verify(Operation *root, SymbolTables &symbols) {
  Verifier verifier(root->getContext());
  std::swap(verifier.getSymbolTables(), symbols);
  bool isValid = verifier.verifyTree(root, nullptr);
  std::swap(verifier.getSymbolTables(), symbols);
  return isValid;
}

bool opsmith::verifyWithoutDominance(ArrayRef<Operation *> ops, SymbolTables &symbols) {
  if (ops.empty())
    return true;
  Verifier verifier(ops.front()->getContext());
  verifier.checksDominance = false;
  std::swap(verifier.getSymbolTables(), symbols);
  bool isValid = llvm::all_of(ops, [&](Operation *op) { return verifier.verifyTree(op, nullptr); });
  std::swap(verifier.getSymbolTables(), symbols);
  return isValid;
}

void opsmith::verifyRemains(Operation *module) {
  Verifier(module->getContext(), /*hasRecovered=*/true).verifyTree(module, nullptr);
}

bool opsmith::verifyAll(ArrayRef<Operation *> roots) {
  return roots.size() == 1 ? verify(roots.front()) : verifyTrees(roots, nullptr);
}
