#include "AttrTable.h"

#include "opsmith/IR/Context.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

using namespace opsmith;

uint32_t AttrTable::hash(const AttrKey &key) {
  uint64_t hash = static_cast<uint64_t>(key.kind) ^ reinterpret_cast<uintptr_t>(key.info);
  auto mix = [&](uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
    hash ^= hash >> 32;
  };
  mix(key.ints.size());
  for (int64_t number : key.ints)
    mix(number);
  for (Attribute child : key.children)
    mix(reinterpret_cast<uintptr_t>(child.getStorage()));
  if (!key.bytes.empty())
    mix(llvm::xxh3_64bits(key.bytes));
  return static_cast<uint32_t>(hash);
}

static bool matches(Attribute attr, const AttrKey &key) {
  // Most lists are a word or two, which a loop compares faster than a call to `memcmp`.
  return attr.getKind() == key.kind && attr.getInfo() == key.info &&
         llvm::equal(attr.getInts(), key.ints, std::equal_to()) &&
         attr.getChildren() == key.children && attr.getBytes() == key.bytes;
}

constexpr uint8_t kFree = 0;
/// A probe goes on past it.
constexpr uint8_t kErased = 1;

static uint8_t getTag(uint32_t hash) { return std::max(hash >> 24, kErased + 1U); }

Attribute AttrTable::find(const AttrKey &key, uint32_t hash) const {
  if (slots.empty())
    return {};
  size_t mask = slots.size() - 1;
  // The slot is about to be read or written.
  __builtin_prefetch(&slots[hash & mask]);
  for (size_t i = hash & mask; tags[i] != kFree; i = (i + 1) & mask)
    if (tags[i] == getTag(hash) && matches(slots[i], key))
      return slots[i];
  return {};
}

void AttrTable::place(Attribute attr) {
  uint32_t hash = attr.getStorage()->hash;
  size_t mask = slots.size() - 1;
  size_t i = hash & mask;
  while (tags[i] > kErased)
    i = (i + 1) & mask;
  numErased -= tags[i] == kErased ? 1 : 0;
  tags[i] = getTag(hash);
  slots[i] = attr;
}

void AttrTable::reserve(size_t total) {
  constexpr size_t kFirstSize = 256;
  if (4 * (total + numErased) <= 3 * slots.size())
    return;
  size_t size = std::max<size_t>(kFirstSize, llvm::PowerOf2Ceil(2 * total));
  tags.assign(size, kFree);
  numErased = 0;
  placeAll(std::exchange(slots, std::vector<Attribute>(size)));
}

void AttrTable::placeAll(std::vector<Attribute> from) {
  constexpr size_t kAhead = 16;
  llvm::erase(from, Attribute());
  for (size_t i = 0; i < from.size(); ++i) {
    if (i + kAhead < from.size())
      __builtin_prefetch(&from[i + kAhead].getStorage()->hash);
    place(from[i]);
  }
}

void AttrTable::insert(Attribute attr) {
  reserve(++count);
  place(attr);
}

void AttrTable::erase(Attribute attr) {
  size_t mask = slots.size() - 1;
  size_t i = attr.getStorage()->hash & mask;
  for (; slots[i] != attr; i = (i + 1) & mask)
    if (tags[i] == kFree)
      return;
  --count;
  slots[i] = {};
  bool endsRun = tags[(i + 1) & mask] == kFree;
  tags[i] = endsRun ? kFree : kErased;
  numErased += endsRun ? 0 : 1;
}

void AttrTable::takeAll(AttrTable &other) {
  reserve(count += other.count);
  placeAll(std::exchange(other, {}).slots);
}

Attribute opsmith::createAttribute(Context &context, const AttrKey &key, uint32_t hash,
                                   uint32_t id) {
  uint32_t weight = 1;
  uint16_t depth = 0;
  for (Attribute child : key.children) {
    if (!child)
      continue;
    context.keep(child);
    weight = llvm::SaturatingAdd(weight, child.getStorage()->weight);
    depth = std::max(depth, child.getStorage()->depth);
  }
  bool hasTail = key.info || !key.bytes.empty();
  size_t size = sizeof(AttrStorage) + (8 * (key.ints.size() + key.children.size())) +
                (hasTail ? sizeof(AttrStorage::Tail) + key.bytes.size() : 0);
  auto *storage = new (context.allocate(size))
      AttrStorage{.context = &context,
                  .numInts = static_cast<uint32_t>(key.ints.size()),
                  .numChildren = static_cast<uint32_t>(key.children.size()),
                  .id = id,
                  .hash = hash,
                  .weight = weight,
                  .depth = llvm::SaturatingAdd<uint16_t>(depth, 1),
                  .kind = key.kind,
                  .hasTail = hasTail};
  int64_t *afterInts = llvm::copy(key.ints, reinterpret_cast<int64_t *>(storage + 1));
  Attribute *afterChildren = llvm::copy(key.children, reinterpret_cast<Attribute *>(afterInts));
  if (hasTail) {
    auto *tail = new (afterChildren) AttrStorage::Tail{key.info, key.bytes.size()};
    llvm::copy(key.bytes, reinterpret_cast<char *>(tail + 1));
  }
  return Attribute(storage);
}
