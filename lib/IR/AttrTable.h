/// The set that makes attributes unique.
///
/// A large table is bound by cache misses. A probe therefore goes through one byte for each slot,
/// which stay in the cache far longer, and reads a slot and its node only if that byte matches.
#pragma once

#include "opsmith/IR/Attribute.h"

#include <vector>

namespace opsmith {

class AttrTable {
public:
  static uint32_t hash(const AttrKey &key);

  /// Null if there is no such node.
  Attribute find(const AttrKey &key, uint32_t hash) const;
  /// Adds a node that the table lacks.
  void insert(Attribute attr);
  /// Does nothing if the table lacks it.
  void erase(Attribute attr);
  /// Moves here the nodes of a table that shares none with this one.
  void takeAll(AttrTable &other);

private:
  void place(Attribute attr);
  /// Skips the nulls.
  void placeAll(std::vector<Attribute> from);
  void reserve(size_t total);

  /// Some bits of each slot's hash, or a mark for a slot with no node.
  std::vector<uint8_t> tags;
  std::vector<Attribute> slots;
  uint32_t count = 0;
  uint32_t numErased = 0;
};

/// Lays out a new node in the context's arena.
Attribute createAttribute(Context &context, const AttrKey &key, uint32_t hash, uint32_t id);

} // namespace opsmith
