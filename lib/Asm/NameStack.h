/// A table of names whose entries leave in the reverse of the order they came in.
///
/// Entries lie in one array and chain by index, so a scope costs nothing to open, and adding a name
/// allocates nothing of its own.
#pragma once

#include "opsmith/Support/LLVM.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DJB.h"

namespace opsmith {

template <typename T> class NameStack {
public:
  struct Entry {
    const char *data;
    [[no_unique_address]] T value;
    uint32_t length;
    uint32_t hash;
    /// One more than the index of the next entry in the bucket; 0 for none.
    uint32_t next;

    StringRef getName() const { return {data, length}; }
  };

  uint32_t size() const { return static_cast<uint32_t>(entries.size()); }
  const Entry &operator[](size_t index) const { return entries[index]; }

  const Entry *find(StringRef name) const { return find(name, hashName(name)); }

  /// Adds a name, which must outlive its entry. If it is taken, returns the entry that has it.
  const Entry *push(StringRef name, const T &value) {
    uint32_t hash = hashName(name);
    if (const Entry *taken = find(name, hash))
      return taken;
    if (entries.size() == buckets.size()) {
      buckets.assign(buckets.size() * 2, 0);
      for (uint32_t i = 0; i < size(); ++i)
        link(i);
    }
    entries.push_back({name.data(), value, static_cast<uint32_t>(name.size()), hash, 0});
    link(size() - 1);
    return nullptr;
  }

  void popTo(uint32_t count) {
    for (; size() > count; entries.pop_back())
      buckets[bucketOf(entries.back().hash)] = entries.back().next;
  }

private:
  /// Names that count up get runs of 1,000 consecutive hashes, so their buckets stay in the cache.
  static uint32_t hashName(StringRef name) {
    uint32_t number = 0;
    for (uint32_t unit = 1; unit < 1000 && !name.empty() && llvm::isDigit(name.back());
         unit *= 10) {
      number += unit * (name.back() - '0');
      name = name.drop_back();
    }
    return (llvm::djbHash(name) * 1021) + number;
  }

  size_t bucketOf(uint32_t hash) const { return hash & (buckets.size() - 1); }

  const Entry *find(StringRef name, uint32_t hash) const {
    for (uint32_t i = buckets[bucketOf(hash)]; i != 0; i = entries[i - 1].next)
      if (entries[i - 1].hash == hash && entries[i - 1].getName() == name)
        return &entries[i - 1];
    return nullptr;
  }

  void link(uint32_t index) {
    entries[index].next = std::exchange(buckets[bucketOf(entries[index].hash)], index + 1);
  }

  SmallVector<Entry, 0> entries;
  SmallVector<uint32_t, 0> buckets = SmallVector<uint32_t, 0>(64);
};

} // namespace opsmith
