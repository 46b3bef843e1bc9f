/// Deciding which updates of tensors may overwrite their operand's buffer.
///
/// Each tensor has a *place*: a buffer, or a view of another place. The analysis visits the ops in
/// order and keeps one invariant: a tensor that may yet be read is intact in its place. An update
/// that would break it gets a new buffer.
///
///   %s = tensor.extract_slice %t[%i] [4] [1]         place T/[%i, 4]
///   %f = linalg.fill outs(%s)                        in place: %t is read later, but not there
///   %u = tensor.insert_slice %f into %t[%i] [4] [1]  nothing to move; place T
#pragma once

#include "Sizes.h"
#include "Tensors.h"

namespace opsmith::bufferizer {

/// The buffer that an op writes when it updates an operand.
enum class Target : uint8_t {
  /// The operand's own.
  InPlace,
  /// A new one, as nothing needs the old elements.
  Fresh,
  /// A copy of the operand.
  Copy,
  /// A copy, while the body of the `scf.forall` goes on reading the operand.
  CopyBesideReads,
};

/// How an operand's elements reach the place that an insertion or a terminator puts them in.
enum class Move : uint8_t {
  Direct,
  /// They are there already, or undefined.
  None,
  /// Through a temporary, as they may lie in what the op overwrites.
  Staged,
};

/// An operand that is not listed has the first case of each enum.
struct InPlacePlan {
  llvm::DenseMap<Use *, Target> targets;
  llvm::DenseMap<Use *, Move> moves;
  /// Results of `scf.if` and `scf.while` that stay in a buffer from outside the op, and so do not
  /// use their destination.
  llvm::DenseSet<Value> forwarded;
  /// Results of `tensor.empty` whose buffer is never read or written.
  llvm::DenseSet<Value> untouched;
  /// The `bufferization.to_tensor` ops whose memref nothing writes, so that it needs no copy.
  llvm::DenseSet<Operation *> unchangedBuffers;
};

/// For a function with a body, after `expand`.
InPlacePlan planInPlace(Operation *function, const Destinations &destinations,
                        IndexNumbers &numbers, SymbolTables &symbols);

/// The dimensions of a slice that a tensor of this shape keeps; the others have size 1.
SmallVector<unsigned, 6> getKeptDims(ArrayRef<int64_t> staticSizes, ArrayRef<int64_t> shape);

} // namespace opsmith::bufferizer
