/// The block arguments and scalar bodies that an op's definition declares for its regions, and
/// the calls that decompositions compile to.
#pragma once

#include "opsmith/IR/Builder.h"

namespace opsmith {

/// Where the expressions of a declared body or of a decomposition create their ops.
struct BodyWriter {
  Builder builder;
  /// When checking a body, the ops that the declaration has accounted for; otherwise nothing.
  std::optional<SmallVector<Operation *, 8>> matched;
  /// The message of the `Rule` that a decomposition has failed, which lives in the `Eval`.
  StringRef failure;
};

/// The values of a block-argument group; fewer if the block is short of them.
ValueRange getBlockArguments(Operation *op, unsigned group);

/// The types that a region's entry block should have, those of any undeclared arguments at its end
/// being as they are. Nothing if the region has no named arguments, or they cannot be computed.
std::optional<SmallVector<Type>> getDeclaredArgumentTypes(Operation *op, unsigned region);

/// Gives an entry block to each empty region that needs one or has named arguments, and writes
/// the declared body, if there is one. What cannot be computed is left for the verifier to report.
void populateRegions(Operation *op);
/// Does so for an op that `builder` has just created, and returns it.
Operation *populateRegions(Builder &builder, Operation *op);

/// These report an error through `e` unless the regions are as declared.
bool verifyBlockArguments(Eval &e, Operation *op);
bool verifyDeclaredBody(Eval &e, Operation *op);

/// `SomeOp.create(operands, type)` in a declared body: adds the op to the body that is being
/// written, or finds it in the one that is being checked.
Value createBodyOp(Eval &e, const OpInfo &info, ArrayRef<Value> operands, Type type);
/// The same for a constant op, whose one attribute is `value`.
Value createBodyOp(Eval &e, const OpInfo &info, Attribute value, Type type);

/// Whether a decomposition is being evaluated, and all has been defined so far.
bool canCreateOps(Eval &e);
/// Whether a value or type, or each in a list, is not null.
template <typename T> bool arePresent(T handle) { return static_cast<bool>(handle); }
template <typename T> bool arePresent(ArrayRef<T> handles) {
  return llvm::all_of(handles, [](T handle) { return arePresent(handle); });
}
/// Calls `createOps` with the ops that it creates going to the end of the region's entry block.
void fillRegion(Eval &e, Region &region, function_ref<void()> createOps);
/// A block-argument group of the op whose region is being filled.
ArrayRef<Value> getArgumentsOfNewOp(Eval &e, unsigned group);
/// Makes the evaluation undefined, for the reason `message`. Returns false.
bool rejectDecomposition(Eval &e, StringRef message);

} // namespace opsmith
