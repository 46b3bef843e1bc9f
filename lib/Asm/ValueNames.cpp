#include "ValueNames.h"

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace opsmith;

namespace {
/// The low bits of `ValueImpl::scratch`, which say what the rest of it counts.
enum NameKind : uint32_t { Number, ArgumentNumber, GroupIndex };
constexpr unsigned kKindBits = 2;
} // namespace

static void setName(Value value, NameKind kind, uint32_t number) {
  value.getImpl()->scratch = number << kKindBits | kind;
}
static uint32_t getKind(Value value) { return value.getImpl()->scratch % (1U << kKindBits); }
static uint32_t getNumber(Value value) { return value.getImpl()->scratch >> kKindBits; }

ValueNames::ValueNames(Operation *root, bool isGeneric) : isGeneric(isGeneric) {
  SmallVector<Region *, 8> around;
  Operation *top = root;
  for (; !top->hasTrait(trait::IsolatedFromAbove) && top->getParentOp(); top = top->getParentOp())
    around.push_back(top->getBlock()->getParent());
  nameResults(top);
  if (isGeneric)
    nameAllRegions(top);
  else
    for (Region *region : llvm::reverse(around))
      nameRegion(*region);
}

void ValueNames::nameAllRegions(Operation *root) {
  SmallVector<Region *, 16> pending;
  llvm::append_range(pending, llvm::make_pointer_range(root->getRegions()));
  while (!pending.empty()) {
    Region &region = *pending.pop_back_val();
    nameRegion(region);
    for (Block *block : region)
      for (Operation *op : *block)
        llvm::append_range(pending, llvm::make_pointer_range(op->getRegions()));
  }
}

void ValueNames::enterOp(Operation *op) {
  for (Region &region : op->getRegions())
    if (!isGeneric && !region.empty())
      for (Value argument : region.front()->getArguments())
        setName(argument, ArgumentNumber, next.argument + argument.getIndex());
}

ValueNames::Counters ValueNames::enterRegion(Region &region) {
  next.numGroups = groups.size();
  Counters saved = next;
  if (!isGeneric)
    nameRegion(region);
  return saved;
}

void ValueNames::leaveRegion(const Counters &saved) {
  next = saved;
  groups.popTo(saved.numGroups);
}

void ValueNames::nameRegion(Region &region) {
  uint32_t numBlocks = 0;
  for (Block *block : region) {
    block->scratch = numBlocks++;
    for (Value argument : block->getArguments()) {
      if (block == region.front())
        setName(argument, ArgumentNumber, next.argument++);
      else
        setName(argument, Number, next.value++);
    }
    for (Operation *op : *block)
      nameResults(op);
  }
}

void ValueNames::nameResults(Operation *op) {
  if (op->getNumResults() == 0)
    return;
  const OpInfo &info = op->getInfo();
  SmallVector<char, 32> name;
  uint32_t first = 0;
  // A result with a hint starts a new group, and the results without one join the group before.
  for (unsigned i = 0; info.nameResults && !isGeneric && i < info.numResultGroups; ++i) {
    ValueRange results = op->getGroup(info.numOperandGroups + i);
    SmallVector<char, 32> hint;
    if (!results.empty())
      info.nameResults(op, info.numOperandGroups + i, hint);
    if (hint.empty())
      continue;
    uint32_t index = results.front().getIndex();
    if (index != first)
      nameGroup(op, {first, index - first}, name);
    first = index;
    name = hint;
  }
  nameGroup(op, {first, op->getNumResults() - first}, name);
}

/// Makes a hint a valid name that is not a number's or an argument's.
static void sanitize(SmallVectorImpl<char> &hint) {
  for (char &letter : hint)
    letter = isNameLetter(letter) ? letter : '_';
  StringRef rest(hint.data(), hint.size());
  rest.consume_front("arg");
  if (!rest.empty() && llvm::isDigit(rest.front()))
    hint.insert(hint.begin(), '_');
}

bool ValueNames::claim(ArrayRef<char> name, Group group) {
  return !groups.push(StringRef(name.data(), name.size()).copy(storage), group);
}

void ValueNames::nameGroup(Operation *op, Group group, SmallVectorImpl<char> &hint) {
  if (hint.empty() && group.count == 1) {
    setName(op->getResult(group.first), Number, next.value++);
    return;
  }
  Output name(hint);
  if (hint.empty())
    name << next.value++;
  else
    sanitize(hint);
  for (size_t stem = hint.size(); !claim(hint, group); name << '_' << next.conflict++)
    hint.truncate(stem);
  for (Value result : op->getResults().slice(group.first, group.count))
    setName(result, GroupIndex, groups.size() - 1);
}

const NameStack<ValueNames::Group>::Entry *ValueNames::findGroup(Value value) const {
  // IR that does not verify may use a value that is out of sight, whose name is then stale.
  bool isInGroup = getKind(value) == GroupIndex && getNumber(value) < groups.size();
  return isInGroup ? &groups[getNumber(value)] : nullptr;
}

void ValueNames::printUse(Output &out, Value value) const {
  if (!value) {
    out << "<<NULL VALUE>>";
    return;
  }
  out << '%';
  if (const auto *group = findGroup(value)) {
    out << group->getName();
    if (group->value.count > 1)
      out << '#' << value.getIndex() - group->value.first;
    return;
  }
  if (getKind(value) == ArgumentNumber)
    out << "arg";
  out << getNumber(value);
}

void ValueNames::printResults(Output &out, Operation *op) const {
  for (uint32_t index = 0; index < op->getNumResults();) {
    if (index != 0)
      out << ", ";
    Value result = op->getResult(index);
    const auto *group = findGroup(result);
    uint32_t count = group ? group->value.count : 1;
    if (count == 1)
      printUse(out, result);
    else
      out << '%' << group->getName() << ':' << count;
    index += count;
  }
}
