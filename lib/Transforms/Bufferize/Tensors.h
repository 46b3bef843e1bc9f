/// The steps of bufferization that work on tensors. Only the first can refuse.
#pragma once

#include "opsmith/Transforms/Bufferize.h"

#include "llvm/ADT/DenseMap.h"

namespace opsmith::bufferizer {

inline bool isTensorType(Type type) {
  return type.is<TensorType>() || type.is<UnrankedTensorType>();
}
inline bool isTensor(Value value) { return isTensorType(value.getType()); }
inline ShapedType getShapedType(Value value) { return value.getType().as<ShapedType>(); }

/// Whether a tensor is among the op's operands, results or block arguments.
bool touchesTensors(Operation *op);

/// A tensor that an `scf.for`, `scf.forall` or `scf.while` carries.
struct Carried {
  Use *init;
  Value argument;
  /// The value for the next iteration; null in an `scf.forall`.
  Use *next;
};
/// Empty for any other op.
SmallVector<Carried, 2> getCarried(Operation *op);

/// The last op of one of `op`'s regions.
inline Operation *getTerminator(Operation *op, unsigned region = 0) {
  return op->getRegion(region).front()->back();
}
/// The operand of `scf.condition` that becomes this result of an `scf.while`.
inline Use &getConditionUse(Value result) {
  return getTerminator(result.getDefiningOp())->getUses()[result.getIndex() + 1];
}

/// A `tensor.empty`. `getSize` is asked for the dynamic sizes; the result is null if it fails.
Value makeEmpty(Builder &b, ShapedType type, function_ref<FoldResult(unsigned dim)> getSize);

/// For each tensor result of a call, conditional or `scf.while`, a `tensor.empty` of the same sizes
/// before the op.
using Destinations = llvm::DenseMap<Value, Value>;

/// Decomposes the ops in `root` that have no buffer form, checks that everything can be bufferized,
/// and if so creates the destinations.
OrRefusal<Destinations> prepare(Rewriter &rewriter, Operation *root,
                                const BufferizeOptions &options);

/// Builds, before an elementwise op on tensors, the `linalg.generic` that does the same.
Operation *makeElementwiseGeneric(Rewriter &rewriter, Operation *op);

/// Spells pads, packs, constants, selects and elementwise ops with the other tensor ops.
void expand(Rewriter &rewriter, Operation *root, Destinations &destinations,
            const BufferizeOptions &options);

} // namespace opsmith::bufferizer
