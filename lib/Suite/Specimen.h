/// A module with one op, its *subject*, under test; and edits that keep any module printable.
///
/// Values that an edit needs come from *sources*: `builtin.unrealized_conversion_cast` ops with no
/// operands, which every tool can read. Locations mark the subject and the sources, so that the
/// marks survive cloning.
#pragma once

#include "opsmith/IR/Operation.h"

namespace opsmith::suite {

class Specimen {
public:
  /// An empty module, which has no subject yet.
  explicit Specimen(Context &context);
  /// A copy of the parsed file `module`, of which `subject` is part.
  Specimen(Operation *module, Operation *subject);
  Specimen clone() const;

  /// A module with no attributes, which edits leave alone.
  Operation *getRoot() const { return root; }
  Block *getBody() const { return root->getRegion().front(); }
  /// Null if an edit has erased it.
  Operation *getSubject() const;
  void setSubject(Operation *op) const;
  static bool isAboutSubject(const Diagnostic &diagnostic);
  static bool isSource(Value value);

  /// All ops but the root and the sources, inner ones first.
  SmallVector<Operation *> getOps() const;
  /// About the length of its text.
  size_t getSize() const;
  void eraseUnusedSources() const;

private:
  explicit Specimen(Operation *root) : root(root) {}

  Operation *root;
};

/// An op's operands and result types, group by group, to be resized. An unregistered op has one
/// variadic group of each.
struct Signature {
  explicit Signature(Operation *op);
  /// Replaces the op by one with these lists, and returns that.
  Operation *apply() const;

  size_t getNumGroups() const { return groups.size(); }
  bool isOperandGroup(size_t group) const { return group < numOperandGroups; }
  ArrayRef<Type> getTypes(size_t group) const { return types[group]; }
  /// Operands that keep their place and type keep their value. Groups that must have equal sizes
  /// are resized together, with types from `fill`. Does nothing if the group cannot hold so many.
  void setTypes(size_t group, ArrayRef<Type> newTypes, function_ref<Type(const GroupInfo &)> fill);

  Operation *op;
  ArrayRef<GroupInfo> groups;

private:
  size_t numOperandGroups;
  SmallVector<SmallVector<Type, 2>> types;
};

/// A new value that `user` can use.
Value makeSource(Type type, Operation *user);
/// Gives an operand another type, by way of a new source.
void retype(Use &use, Type type);
/// An op of no dialect, in no block.
Operation *makeUnregistered(Context &context, StringRef name, unsigned numRegions);

/// These put sources in the place of any values that go out of reach.
void eraseOp(Operation *op);
void moveOp(Operation *op, Block *block, Operation *before = nullptr);
void setArgumentTypes(Block *block, ArrayRef<Type> types);
void clearRegion(Region &region);
/// Moves the op to the top level, and erases the op that held it there.
void hoistOp(Operation *op);

/// Takes away all that it can while `accepts` holds, from the subject itself only if
/// `trimsSubject`.
Specimen shrink(Specimen specimen, bool trimsSubject, function_ref<bool(Specimen)> accepts);

} // namespace opsmith::suite
