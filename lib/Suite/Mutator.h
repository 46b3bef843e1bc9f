/// Random changes to a specimen. They keep to the constraints, so that rules get to run.
#pragma once

#include "Specimen.h"
#include "Values.h"

namespace opsmith::suite {

class Mutator {
public:
  Mutator(Context &context, Random &random, Values &values, const DialectInfo &dialect);

  /// Makes one change or, unless `isSingle`, a few. `hints` are what the specimen's error mentions.
  void mutate(Specimen specimen, ArrayRef<Attribute> hints, bool isSingle);
  /// Makes the subject fail a check other than a rule, if it can.
  void breakPart(Specimen specimen, const Check &check);
  /// Puts an op that meets its constraints somewhere in the specimen, as its subject.
  void plant(Specimen specimen, const OpInfo &info);

private:
  /// Where an op holds a type or an attribute.
  struct Place {
    Attribute get() const;
    bool isType() const { return !slot; }

    const Constraint *constraint = nullptr;
    /// One of the three is set.
    Use *use = nullptr;
    Value value;
    Attribute *slot = nullptr;
    const SlotInfo *slotInfo = nullptr;
  };
  using Places = SmallVector<Place, 16>;

  static void addPlaces(Operation *op, Places &places);
  /// The op's own, and the operands of its terminators.
  static Places getPlaces(Operation *op);
  /// Does nothing if the attribute does not belong there.
  void put(const Place &place, Attribute attr);
  Type pickType(const GroupInfo &group, ArrayRef<Type> nearby = {});
  void resize(Operation *op, size_t group, ArrayRef<Type> types);

  // Mutator.cpp: changes to an op's types and attributes.
  void varyOne(Operation *op);
  void varyAlike(Operation *op);
  void copyAcross(Operation *op);
  void followHint(Operation *op);
  void substitute(Operation *op);
  void varyLists(Operation *op);
  void resizeGroup(Operation *op);
  void copyTypeList(Operation *op);
  void varyExtraAttrs(Operation *op);

  // Structure.cpp: changes to what is in and around an op.
  void rewire(Operation *op);
  void useVisibleValue(const Place &place);
  void varyArguments(Operation *op);
  void varyRegion(Operation *op);
  void addNeighbour(Operation *op);
  void relocate(Operation *op);
  /// Gives the op's regions the arguments and the body that its definition declares.
  void conformRegions(Operation *op);
  /// A new op that meets its constraints; null if no values for them are found.
  Operation *create(const OpInfo &info, Block *block, Operation *before, unsigned depth = 0);
  void terminate(Block *block, unsigned depth = 0);
  Block *addBlock(Region &region);
  /// An op for which `fits` holds, most often a named one or one of the dialect; null if none.
  const OpInfo *pickOp(function_ref<bool(const OpInfo &)> fits);

  Context &context;
  Random &random;
  Values &values;
  const DialectInfo &dialect;
  /// Those of the current call.
  std::optional<Specimen> specimen;
  ArrayRef<Attribute> hints;
};

} // namespace opsmith::suite
