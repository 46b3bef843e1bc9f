#include "Scopes.h"

using namespace opsmith;

bool Scopes::reportInOrder(SmallVectorImpl<StringRef> &names, StringRef message) const {
  llvm::sort(names, [](StringRef lhs, StringRef rhs) { return lhs.begin() < rhs.begin(); });
  for (StringRef name : names)
    stream.errorAt(name.begin()) << message << " '" << name << "'";
  return names.empty();
}

bool Scopes::leaveRegion() {
  SmallVector<StringRef, 0> missing;
  for (const auto &[name, named] : regions.back().blocks)
    if (!named.isDefined)
      missing.push_back(name);
  values.popTo(regions.back().numOuterValues);
  regions.pop_back();
  return missing.empty() || reportInOrder(missing, "reference to an undefined block");
}

bool Scopes::checkUses() const {
  SmallVector<StringRef, 0> missing;
  for (const auto &[key, use] : forwardUses)
    missing.push_back(key.first);
  return reportInOrder(missing, "use of undeclared SSA value name") && !sawMisuse;
}

bool Scopes::defineValues(StringRef name, Value first, uint32_t count) {
  if (const auto *taken = values.push(name, {first, count}))
    return (stream.errorAt(name.begin()) << "redefinition of SSA value '" << name << "'")
               .note(stream.locate(taken->data))
           << "previously defined here";
  return forwardUses.empty() || replaceForwardUses(name, {first, count});
}

bool Scopes::replaceForwardUses(StringRef name, NamedValues defined) {
  for (uint32_t index = 0; index < defined.count; ++index) {
    auto found = forwardUses.find({name, index});
    if (found == forwardUses.end())
      continue;
    auto [standIn, position] = found->second;
    Value value = defined[index];
    if (standIn.getType() != value.getType())
      return (stream.errorAt(name.begin()) << "definition of SSA value '" << name << '#' << index
                                           << "' has type " << value.getType())
                 .note(stream.locate(position))
             << "previously used here with type " << standIn.getType();
    standIn.replaceAllUsesWith(value);
    forwardUses.erase(found);
  }
  return true;
}

Value Scopes::makeStandIn(Type type) const {
  return Value(new (stream.context.allocate(sizeof(ArgumentImpl)))
                   ArgumentImpl{{.type = type, .isBlockArgument = 1}});
}

Value Scopes::checkType(const ValueUse &use, Type type, Value value, const char *prior) {
  if (value.getType() == type)
    return value;
  (stream.errorAt(use.name.begin())
   << "use of value '" << use.name << "' expects different type than prior uses: " << type << " vs "
   << value.getType())
          .note(stream.locate(prior))
      << "prior use here";
  sawMisuse = true;
  return makeStandIn(type);
}

Value Scopes::resolve(const ValueUse &use, Type type) {
  if (const auto *entry = values.find(use.name)) {
    if (use.index < entry->value.count)
      return checkType(use, type, entry->value[use.index], entry->data);
    stream.errorAt(use.name.begin()) << "reference to invalid result number";
    sawMisuse = true;
    return makeStandIn(type);
  }
  ForwardUse &forward = forwardUses[{use.name, use.index}];
  if (!forward.standIn)
    forward = {makeStandIn(type), use.name.begin()};
  return checkType(use, type, forward.standIn, forward.position);
}

Scopes::NamedBlock &Scopes::findBlock(StringRef name) {
  NamedBlock &named = regions.back().blocks[name];
  if (!named.block)
    named.block = Block::create(stream.context);
  return named;
}

Block *Scopes::defineBlock(StringRef name) {
  NamedBlock &named = findBlock(name);
  if (!std::exchange(named.isDefined, true))
    return named.block;
  stream.errorAt(name.begin()) << "redefinition of block '" << name << "'";
  return nullptr;
}
