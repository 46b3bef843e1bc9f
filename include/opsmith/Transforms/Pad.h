/// Padding: a structured op on tensors runs its loops to round, static sizes.
///
///   %r = linalg.copy ins(%a : tensor<?xf32>) outs(%b : tensor<?xf32>)   // %n <= 4 elements
///
/// becomes
///
///   %x = tensor.pad %a low[0] high[4 - %n] : tensor<?xf32> to tensor<4xf32>
///   %y = tensor.pad %b low[0] high[4 - %n] : tensor<?xf32> to tensor<4xf32>
///   %padded = linalg.copy ins(%x) outs(%y)
///   %r = tensor.extract_slice %padded[0] [%n] [1]
///
/// The added iterations must change nothing. Given values that visibly would are refused. Where no
/// values can be shown to be neutral, the op becomes a generic whose body skips those iterations.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Transforms/Refusal.h"

namespace opsmith {

/// The op that puts each result back in its unpadded init.
enum class CopyBack : uint8_t { None, Materialize, LinalgCopy };

struct PadOptions {
  /// Each of these loops grows to the static bound of its trip count, if it has one.
  SmallVector<int64_t, 6> loops;
  /// Empty, or for each of `loops` a number that its trip count is then rounded up to a multiple
  /// of.
  SmallVector<int64_t, 6> multiples;
  /// For each operand, a value of its element type: a number, dense elements for a vector, or an
  /// array of two numbers for a complex one. Null and missing ones are chosen to be neutral.
  SmallVector<Attribute, 4> values;
  /// For each operand, whether it gets a `nofold` pad even if there is nothing to add.
  SmallVector<bool, 4> nofold;
  /// For each operand, the transpose that hoisting its pad will apply unless it is given another.
  SmallVector<std::optional<Permutation>, 4> transposes;
  CopyBack copyBack = CopyBack::None;
  /// Whether dynamic trip counts grow to their bounds, or are only rounded.
  bool useBounds = true;

  /// Null if the operand has none, or the identity.
  const Permutation *getTranspose(size_t operand) const {
    bool isSet = operand < transposes.size() && transposes[operand];
    return isSet && !transposes[operand]->isIdentity() ? &*transposes[operand] : nullptr;
  }
};

struct Padded {
  Operation *op = nullptr;
  SmallVector<Operation *, 4> pads;
  SmallVector<Operation *, 2> copies;
};

OrRefusal<Padded> pad(Rewriter &rewriter, Operation *op, const PadOptions &options);

} // namespace opsmith
