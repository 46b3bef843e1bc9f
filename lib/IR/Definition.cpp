#include "opsmith/IR/Definition.h"

#include "opsmith/IR/Context.h"

using namespace opsmith;

bool EnumInfo::isValid(int64_t value) const {
  if (separator.empty())
    return llvm::any_of(cases, [&](const EnumCase &known) { return known.value == value; });
  int64_t spelled = 0;
  for (const EnumCase &flag : cases) {
    if (flag.value == value)
      return true;
    spelled |= (value & flag.value) == flag.value ? flag.value : 0;
  }
  return value != 0 && spelled == value;
}

std::optional<int64_t> EnumInfo::lookup(StringRef keyword) const {
  for (const EnumCase &known : cases)
    if (known.keyword == keyword)
      return known.value;
  return std::nullopt;
}

std::string EnumInfo::spell(int64_t value) const {
  for (const EnumCase &known : cases)
    if (known.value == value)
      return known.keyword.str();
  if (separator.empty() || !isValid(value))
    return std::to_string(value);
  std::string text;
  int64_t left = value;
  for (const EnumCase &flag : cases) {
    if ((left & flag.value) == 0 || (value & flag.value) != flag.value)
      continue;
    if (!text.empty())
      text += separator;
    text += flag.keyword;
    left &= ~flag.value;
  }
  return text;
}

Attribute AttrInfo::get(Context &context, ArrayRef<Attribute> parameters) const {
  SmallVector<Attribute, 4> filled(parameters);
  filled.resize(slots.size());
  for (auto [parameter, slot] : llvm::zip_equal(filled, slots))
    if (!parameter)
      parameter = context.getDefault(slot);
  return context.intern(
      {isType ? AttrKind::DeclaredType : AttrKind::Declared, {}, filled, {}, this});
}

std::optional<unsigned> OpInfo::findSlot(StringRef slotName) const {
  if (hasTrait(trait::Unregistered))
    return std::nullopt;
  for (auto [index, slot] : llvm::enumerate(slots))
    if (slot.name == slotName)
      return index;
  return std::nullopt;
}

const void *OpInfo::findInterface(const InterfaceInfo &interface) const {
  for (const InterfaceImpl &impl : interfaces)
    if (impl.info == &interface)
      return impl.methods;
  return nullptr;
}

bool opsmith::shareAmongGroups(ArrayRef<GroupInfo> groups, size_t count,
                               SmallVectorImpl<uint32_t> &sizes) {
  size_t numSingle =
      llvm::count_if(groups, [](const GroupInfo &group) { return group.arity == Arity::Single; });
  size_t numOpen = groups.size() - numSingle;
  if (count < numSingle)
    return false;
  size_t share = numOpen == 0 ? 0 : (count - numSingle) / numOpen;
  if (numSingle + (share * numOpen) != count)
    return false;
  for (const GroupInfo &group : groups) {
    if (group.arity == Arity::Optional && share > 1)
      return false;
    sizes.push_back(group.arity == Arity::Single ? 1 : share);
  }
  return true;
}
