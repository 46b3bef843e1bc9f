#include "opsmith/Support/Permutation.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace opsmith;

bool Permutation::isValid(ArrayRef<int64_t> indices) {
  llvm::SmallBitVector seen(indices.size());
  for (int64_t index : indices) {
    if (index < 0 || index >= std::ssize(indices) || seen[index])
      return false;
    seen.set(index);
  }
  return true;
}

std::optional<Permutation> Permutation::get(ArrayRef<int64_t> indices) {
  return isValid(indices) ? std::optional(Permutation(indices)) : std::nullopt;
}

Permutation Permutation::identity(size_t size) {
  return Permutation(llvm::to_vector(llvm::seq(static_cast<int64_t>(size))));
}

bool Permutation::isIdentity() const { return llvm::is_sorted(indices); }

Permutation Permutation::inverse() const {
  Permutation result = *this;
  for (auto [position, index] : llvm::enumerate(indices))
    result.indices[index] = static_cast<int64_t>(position);
  return result;
}

Permutation Permutation::then(const Permutation &next) const {
  return Permutation(next.apply(indices));
}
