/// How the loops of a structured op on memrefs move through memory.
///
/// An access is an operand, or a load in the body at affine indices, perhaps under bounds checks:
///
///   %i = affine.apply (d0 - 1) (linalg.index 0)
///   scf.if (arith.cmpi ult, %i, %size) { memref.load %source[%i] } else { %padding }
///
/// which is what fusion makes of a pad or a pack. Kernels see the loops grouped into *axes*. An
/// axis counts through its loops in row-major order, so that several short loops make one long row.
#pragma once

#include "opsmith/IR/AffineMap.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Transforms/Refusal.h"
#include "opsmith/Transforms/Structured.h"

namespace opsmith {

class Precondition;

/// What a dynamic size is taken to be, where that changes nothing but speed.
inline constexpr int64_t kTypicalSize = 1024;

/// Loops, from the outermost.
using Axis = SmallVector<int64_t, 4>;

struct LoopAccess {
  /// An operand's position. The loads follow the operands, in their order in the body.
  int64_t number;
  Value memref;
  /// The block argument, or the result of the load.
  Value element;
  bool isInit = false;
  /// Of the loops, and of symbols numbered after them.
  SmallVector<AffineExpr, 6> indices;
  /// It takes place only if each of these indices is at least 0 and below its limit.
  SmallVector<std::pair<AffineExpr, FoldResult>, 2> bounds;
  /// How many elements a step of each loop moves it, with a guess for what is dynamic.
  SmallVector<double, 6> distances;

  int64_t getElementBytes() const;
  /// Whether neither its indices nor its bounds depend on a loop of the axis.
  bool ignores(const Axis &axis) const;
  /// Whether it reads one element for each run of the axis, but not the same for all of them.
  bool isSpreadAlong(const Axis &axis) const;
};

/// Neighbouring loops of an axis that an access can take as one: the last, with their whole range.
using LoopRun = ArrayRef<int64_t>;

class LoopAccesses {
public:
  /// Leaves out the inputs that the body ignores.
  static OrRefusal<LoopAccesses> get(Operation *op);

  const LoopAccess &getFirstInit() const;
  /// The product of the loops' ranges, or `kDynamic`.
  int64_t getSize(ArrayRef<int64_t> loops) const;
  FoldResult buildSize(Builder &b, ArrayRef<int64_t> loops) const;

  /// Whether a step of `outer` moves the access as far as all the steps of `inner` do.
  bool continues(const LoopAccess &access, int64_t outer, int64_t inner) const;
  /// From the innermost.
  SmallVector<LoopRun, 4> getRuns(const LoopAccess &access, const Axis &axis) const;
  /// From the axis that moves the access least. Those that do not move it come last.
  static SmallVector<unsigned, 8> sortAxes(const LoopAccess &access, ArrayRef<Axis> axes);

  /// What the elements of an access are, over an aligned group of steps along an axis.
  enum class Spread : uint8_t { One, Vector, Scattered };
  /// What only run time can tell is taken to be favourable, and added to `needs` if that is given.
  Spread getSpread(const LoopAccess &access, ArrayRef<Axis> axes, unsigned axis, int64_t steps,
                   Precondition *needs = nullptr) const;
  /// The most steps over which none of `group` is scattered or moves more than `maxBytes`.
  int64_t getVectorWidth(ArrayRef<const LoopAccess *> group, ArrayRef<Axis> axes, unsigned axis,
                         int64_t maxBytes) const;

  Operation *op = nullptr;
  SmallVector<int64_t, 6> ranges;
  SmallVector<LoopAccess, 4> accesses;
  SmallVector<Value, 2> symbols;
  /// Loads in the body whose last index is `rowGatherLoop`. Neither their other indices nor any
  /// assertion depends on that loop, so a vector of the first init needs one vector of each.
  SmallVector<Operation *, 1> rowGathers;
  int64_t rowGatherLoop = -1;
  /// Whether the body reads memory in other ways too.
  bool hasOtherReads = false;

private:
  AffineExpr readIndex(Value index);
  bool readBounds(Value condition, LoopAccess &access);
  std::optional<LoopAccess> readLoad(Operation *load);
  int64_t getStride(const LoopAccess &access, int64_t loop) const;

  SmallVector<LoopSource, 6> sources;
};

} // namespace opsmith
