/// Tiling a reduction for a GPU, with neighbouring threads along its largest input's fastest loop.
///
///   scf.forall blocks {
///     scf.forall threads { %partial = scf.for ... over this thread's share of one result }
///     scf.forall threads { the upper half of the partials into the lower }   // until one is left
///     scf.forall threads { the init's element, combined with that }
///   }
///
/// If there are too few results to fill a GPU, several blocks share each. They leave their results
/// in a temporary, which a second such loop reduces.
#pragma once

#include "opsmith/Rewrite/Rewriter.h"
#include "opsmith/Transforms/LoopAccesses.h"
#include "opsmith/Transforms/Variants.h"

#include <array>
#include <optional>

namespace opsmith {

/// A structured op whose iterations fold into its inits in any order.
struct Reduction {
  static OrRefusal<Reduction> get(Operation *op);

  /// The read that moves over the most elements.
  const LoopAccess &getMainInput() const { return loops.accesses[mainInput]; }
  /// The parallel axis if there is one, and then the reduced one.
  SmallVector<Axis, 2> getAxes() const;
  /// Whether neighbouring threads share a result, and how many steps each takes at once.
  bool isAlongRows() const;
  int64_t getVectorWidth(int64_t vectorBytes) const;

  /// The results as a matrix, whose rows are neighbours in the first init and columns in the main
  /// input. A block that takes `leastTile` of it writes whole sectors, and still reads whole lines.
  struct Transposition {
    int64_t columns;
    std::array<int64_t, 2> leastTile;
  };
  /// Nothing if the init has the input's order, or if the number of columns is dynamic.
  std::optional<Transposition> findTransposition() const;

  LoopAccesses loops;
  size_t mainInput = 0;
  /// Each in the main input's order. The first may be empty.
  Axis parallel = {}, reduced = {};
};

struct ReductionTiling {
  /// How many threads of a block take different results, and how many share one: a power of two.
  int64_t resultThreads;
  int64_t sharingThreads;
  /// How many blocks share a result.
  int64_t splits;
  int64_t vectorBytes;
};

OrRefusal<TiledVariants> reduceCoalesced(Rewriter &rewriter, Operation *op,
                                         const ReductionTiling &tiling);

/// Replaces a reduction that one block runs with loops over its threads. The reduction has at most
/// `resultThreads` results, and `sharingThreads` is a power of two.
void reduceInBlock(Rewriter &rewriter, const Reduction &reduction, int64_t resultThreads,
                   int64_t sharingThreads);

} // namespace opsmith
