/// Permutations with NumPy's meaning: result position `i` takes source position `p[i]`.
///
///   p = [1, 2, 0]
///   p.apply([a, b, c])           == [b, c, a]
///   p.inverse()                  == [2, 0, 1]
///   p.then(q).apply(x)           == q.apply(p.apply(x))
///
/// A `Permutation` is valid by construction, so code that holds one never checks it.
#pragma once

#include "opsmith/Support/LLVM.h"

namespace opsmith {

class Permutation {
public:
  /// Whether `indices` holds each of 0 to its size - 1 exactly once.
  static bool isValid(ArrayRef<int64_t> indices);
  /// The permutation that `indices` spells, if it is one.
  static std::optional<Permutation> get(ArrayRef<int64_t> indices);
  static Permutation identity(size_t size);

  size_t size() const { return indices.size(); }
  int64_t operator[](size_t position) const { return indices[position]; }
  ArrayRef<int64_t> getIndices() const { return indices; }
  bool isIdentity() const;
  bool operator==(const Permutation &) const = default;

  Permutation inverse() const;
  /// The one permutation that does this and then `next`, which has the same size.
  Permutation then(const Permutation &next) const;

  /// Permutes `items`, which has this permutation's size.
  template <typename Range> auto apply(const Range &items) const {
    assert(std::size(items) == size() && "permuting a list of another size");
    SmallVector<std::decay_t<decltype(items[0])>, 6> result;
    for (int64_t index : indices)
      result.push_back(items[index]);
    return result;
  }

private:
  explicit Permutation(ArrayRef<int64_t> indices) : indices(indices) {}

  SmallVector<int64_t, 6> indices;
};

} // namespace opsmith
