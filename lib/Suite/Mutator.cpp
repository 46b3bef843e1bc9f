#include "Mutator.h"

using namespace opsmith;
using namespace opsmith::suite;

Mutator::Mutator(Context &context, Random &random, Values &values, const DialectInfo &dialect)
    : context(context), random(random), values(values), dialect(dialect) {}

void Mutator::mutate(Specimen target, ArrayRef<Attribute> targetHints, bool isSingle) {
  struct Mutation {
    void (Mutator::*apply)(Operation *);
    size_t weight;
  };
  specimen = target;
  hints = targetHints;
  do {
    Operation *op = specimen->getSubject();
    if (!op)
      return;
    if (random.oneIn(4))
      op = random.pick(specimen->getOps());
    size_t ifBlocks = op->getRegions().empty() && op->getSuccessors().empty() ? 0 : 1;
    const Mutation mutations[] = {{&Mutator::varyOne, 24},
                                  {&Mutator::varyAlike, 10},
                                  {&Mutator::copyAcross, 8},
                                  {&Mutator::followHint, hints.empty() ? 0U : 16U},
                                  {&Mutator::substitute, 8},
                                  {&Mutator::varyLists, 5},
                                  {&Mutator::resizeGroup, 10},
                                  {&Mutator::copyTypeList, 5},
                                  {&Mutator::varyExtraAttrs, 2},
                                  {&Mutator::rewire, 4},
                                  {&Mutator::addNeighbour, 3},
                                  {&Mutator::relocate, 3},
                                  {&Mutator::varyArguments, 5 * ifBlocks},
                                  {&Mutator::varyRegion, 10 * ifBlocks}};
    size_t total = 0;
    for (const Mutation &mutation : mutations)
      total += mutation.weight;
    const Mutation *chosen = mutations;
    for (size_t draw = random.below(total); draw >= chosen->weight; ++chosen)
      draw -= chosen->weight;
    (this->*chosen->apply)(op);
  } while (!isSingle && random.below(5) < 2);

  if (Operation *subject = specimen->getSubject(); subject && !random.oneIn(3))
    conformRegions(subject);
  specimen->eraseUnusedSources();
}

void Mutator::breakPart(Specimen target, const Check &check) {
  specimen = target;
  Operation *op = target.getSubject();
  const OpInfo &info = op->getInfo();
  size_t slot = check.part - info.groups.size();
  if (check.kind == Check::Presence) {
    op->getSlots()[slot] = {};
  } else if (check.kind == Check::BlockCount) {
    size_t index = slot - info.slots.size();
    // A variadic region may not be there.
    if (index >= op->getRegions().size())
      return;
    if (info.getRegion(index).minBlocks > 0)
      clearRegion(op->getRegion(index));
    else
      for (unsigned i = 0; i <= info.getRegion(index).maxBlocks; ++i)
        addBlock(op->getRegion(index));
  } else if (check.kind == Check::Constraint && check.part >= info.groups.size()) {
    op->getSlots()[slot] =
        values.findFailing(*info.slots[slot].constraint, *check.cause.link, false);
  } else if (check.kind == Check::Constraint) {
    const Constraint &constraint = *info.groups[check.part].constraint;
    SmallVector<Type> types = op->getGroup(check.part).getTypes();
    types.resize(std::max<size_t>(types.size(), 1));
    types[0] = values.findFailing(constraint, *check.cause.link, true).as<Type>();
    resize(op, check.part, types);
  }
  target.eraseUnusedSources();
}

Attribute Mutator::Place::get() const {
  return slot ? *slot : (use ? use->get() : value).getType();
}

void Mutator::addPlaces(Operation *op, Places &places) {
  const OpInfo &info = op->getInfo();
  bool isKnown = !info.hasTrait(trait::Unregistered);
  for (Use &use : op->getUses())
    places.push_back(
        {.constraint =
             isKnown ? info.groups[op->getGroupOfOperand(use.getIndex())].constraint : nullptr,
         .use = &use});
  for (Value result : op->getResults())
    places.push_back(
        {.constraint =
             isKnown ? info.groups[op->getGroupOfResult(result.getIndex())].constraint : nullptr,
         .value = result});
  if (isKnown)
    for (auto [slot, attr] : llvm::zip_equal(info.slots, op->getSlots()))
      places.push_back({.constraint = slot.constraint, .slot = &attr, .slotInfo = &slot});
  // A declared body is written anew after every change.
  if (!info.body)
    for (Region &region : op->getRegions())
      for (Block *block : region)
        for (Value argument : block->getArguments())
          places.push_back({.value = argument});
}

Mutator::Places Mutator::getPlaces(Operation *op) {
  Places places;
  addPlaces(op, places);
  if (!op->getInfo().body)
    for (Region &region : op->getRegions())
      for (Block *block : region)
        if (!block->empty())
          for (Use &use : block->back()->getUses())
            places.push_back({.use = &use});
  return places;
}

void Mutator::put(const Place &place, Attribute attr) {
  if (attr == place.get() || (place.isType() && !attr.is<Type>()) ||
      !values.meets(place.constraint, attr) || !values.isWritable(attr))
    return;
  if (place.slot)
    *place.slot = attr;
  else if (place.use)
    retype(*place.use, attr.as<Type>());
  else
    place.value.setType(attr.as<Type>());
}

Type Mutator::pickType(const GroupInfo &group, ArrayRef<Type> nearby) {
  if (!nearby.empty() && !random.oneIn(4))
    if (Type type = random.pick(nearby); values.meets(group.constraint, type))
      return type;
  return values.findMeeting(group.constraint, true).as<Type>();
}

void Mutator::resize(Operation *op, size_t group, ArrayRef<Type> types) {
  Signature signature(op);
  signature.setTypes(group, types, [&](const GroupInfo &other) { return pickType(other, types); });
  signature.apply();
}

void Mutator::varyOne(Operation *op) {
  Places places = getPlaces(op);
  if (places.empty())
    return;
  Place place = random.pick(places);
  if (place.isType())
    return put(place, values.findMeeting(place.constraint, true, place.get()));
  Presence presence = place.slotInfo->presence;
  if ((presence == Presence::Optional || presence == Presence::DefaultedOptional) && place.get() &&
      random.oneIn(3))
    *place.slot = {};
  else
    put(place, values.findMeeting(*place.slotInfo, place.get()));
}

/// Makes the same change to several types, which keeps the rules that tie them together.
void Mutator::varyAlike(Operation *op) {
  Places places = getPlaces(op);
  if (places.empty())
    return;
  Attribute model = random.pick(places).get();
  size_t choice = random.below(3);
  llvm::erase_if(places, [&](const Place &place) {
    Attribute attr = place.get();
    return !attr || !model || attr.getKind() != model.getKind() || (choice == 0 && attr != model) ||
           (choice == 1 && random.oneIn(3));
  });
  Random start = random;
  SmallVector<Attribute> changed;
  for (const Place &place : places) {
    random = start;
    changed.push_back(values.vary(place.get()));
  }
  for (auto [place, attr] : llvm::zip_equal(places, changed))
    put(place, attr);
}

void Mutator::copyAcross(Operation *op) {
  Places places = getPlaces(op);
  if (places.empty())
    return;
  Place to = random.pick(places);
  if (random.oneIn(4))
    addPlaces(random.pick(specimen->getOps()), places);
  put(to, values.adapt(random.pick(places).get(), to.get()));
}

void Mutator::followHint(Operation *op) {
  Attribute hint = random.pick(hints);
  Places places = getPlaces(op);
  if (places.empty())
    return;
  Place place = random.pick(places);
  put(place, values.adapt(hint, place.get()));
}

/// Replaces one type or one number by another, throughout the op or the specimen.
void Mutator::substitute(Operation *op) {
  Places places = getPlaces(op);
  if (places.empty())
    return;
  SmallVector<Attribute> parts;
  rewrite(random.pick(places).get(), [&](Attribute part) { return parts.emplace_back(part); });
  if (parts.empty())
    return;
  Attribute from = random.pick(parts);
  if (random.oneIn(2)) {
    places.clear();
    for (Operation *other : specimen->getOps())
      addPlaces(other, places);
  }

  Ints list = getIntList(from).value_or(Ints());
  if (auto integer = from.as<IntegerAttr>())
    list = {integer.getInt()};
  bool isNumber = !list.empty() && !random.oneIn(4);
  int64_t fromNumber = isNumber ? random.pick(list) : 0;
  int64_t toNumber = values.varyNumber(fromNumber);
  Attribute to = isNumber ? Attribute() : values.vary(from);
  auto change = [&](Attribute part) -> Attribute {
    if (!isNumber)
      return part == from ? to : part;
    if (auto integer = part.as<IntegerAttr>(); integer && integer.getInt() == fromNumber)
      return IntegerAttr::get(integer.getType(), toNumber);
    std::optional<Ints> numbers = part.is<ArrayAttr>() ? std::nullopt : getIntList(part);
    if (!numbers)
      return part;
    llvm::replace(*numbers, fromNumber, toNumber);
    return withIntList(part, *numbers);
  };
  if (!isNumber && (!values.isWritable(to) || to.is<Type>() != from.is<Type>() ||
                    (!from.is<Type>() && to.getKind() != from.getKind())))
    return;
  // Definitions come first, so that their uses need no sources.
  for (bool isUse : {false, true})
    for (const Place &place : places)
      if ((place.use != nullptr) == isUse)
        put(place, rewrite(place.get(), change));
}

/// Makes the same change to shapes and to arrays of integers, as when an op gains a dimension.
void Mutator::varyLists(Operation *op) {
  Places places = getPlaces(op);
  if (random.oneIn(2))
    llvm::erase_if(places, [&](const Place &) { return random.oneIn(2); });
  Random start = random;
  for (const Place &place : places) {
    put(place, rewrite(place.get(), [&](Attribute part) {
          std::optional<Ints> list = getIntList(part);
          random = start;
          return list ? withIntList(part, values.varyInts(*list)) : part;
        }));
  }
}

void Mutator::resizeGroup(Operation *op) {
  Signature signature(op);
  SmallVector<size_t> resizable;
  for (auto [index, group] : llvm::enumerate(signature.groups))
    if (group.arity != Arity::Single)
      resizable.push_back(index);
  if (resizable.empty())
    return varyOne(op);
  size_t group = random.pick(resizable);
  SmallVector<Type> types(signature.getTypes(group));
  Type added = pickType(signature.groups[group],
                        types.empty() ? ArrayRef<Type>(op->getOperands().getTypes()) : types);
  if (random.oneIn(4))
    types.resize(std::min<size_t>(values.pickLength(), 80), added);
  else if (types.empty() || (signature.groups[group].arity == Arity::Variadic && random.oneIn(2)))
    types.push_back(added);
  else
    types.erase(types.begin() + random.below(types.size()));
  resize(op, group, types);
}

/// The lists of types that an op has.
static void addTypeLists(Operation *op, SmallVectorImpl<SmallVector<Type, 6>> &lists) {
  lists.push_back(op->getOperands().getTypes());
  lists.push_back(op->getResults().getTypes());
  Signature signature(op);
  for (size_t group = 0; group < signature.getNumGroups(); ++group)
    lists.emplace_back(signature.getTypes(group));
  for (Attribute attr : op->getSlots()) {
    if (auto function = attr.as<FunctionType>()) {
      lists.emplace_back(function.getInputs());
      lists.emplace_back(function.getResults());
    }
  }
  for (Region &region : op->getRegions())
    for (Block *block : region)
      lists.push_back(ValueRange(block->getArguments()).getTypes());
}

/// Makes one list of types match another, as those of a region and its op usually do.
void Mutator::copyTypeList(Operation *op) {
  SmallVector<SmallVector<Type, 6>> lists;
  addTypeLists(random.oneIn(2) ? op : random.pick(specimen->getOps()), lists);
  SmallVector<Type, 6> types = random.pick(lists);
  if (Block *entry = op->getRegions().empty() ? nullptr : op->getRegion().front()) {
    size_t choice = random.below(3);
    if (choice == 0)
      return setArgumentTypes(entry, types);
    if (choice == 1 && !entry->empty())
      op = entry->back();
  }
  Signature signature(op);
  if (signature.getNumGroups() == 0)
    return;
  size_t group = random.below(signature.getNumGroups());
  if (llvm::all_of(
          types, [&](Type type) { return values.meets(signature.groups[group].constraint, type); }))
    resize(op, group, types);
}

void Mutator::varyExtraAttrs(Operation *op) {
  DictionaryAttr old = op->getExtraAttrs();
  auto changed = values.vary(old ? old : DictionaryAttr::get(context, {})).as<DictionaryAttr>();
  auto namesSlot = [&](NamedAttribute entry) {
    return op->getInfo().findSlot(entry.name.getValue()).has_value();
  };
  if (values.isWritable(changed) && llvm::none_of(changed.getEntries(), namesSlot))
    op->setExtraAttrs(changed);
}
