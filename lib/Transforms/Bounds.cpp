/// Bounds by elimination. The latest value in a sum is replaced by what bounds it, which is an
/// expression of earlier ones, until a constant remains:
///
///   min(i + 4, n) - i   <=   (i + 4) - i   =   4
#include "Bounds.h"

#include "SizeTrace.h"
#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Arith.h"
#include "opsmith/Dialect/MemRef/MemRef.h"
#include "opsmith/Dialect/SCF/SCF.h"
#include "opsmith/Dialect/Tensor/Tensor.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Transforms/Indexing.h"
#include "opsmith/Transforms/Loops.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/SaveAndRestore.h"

namespace opsmith {
namespace {

using Bound = std::optional<int64_t>;

/// Each limit of each term is a case to try, so the search has to stop somewhere.
constexpr int kMaxCases = 512;
/// In a long program each size may come from the one before, all the way back. A search that gets
/// this deep is on such a chain, and tries only as many more cases.
constexpr int kNearDepth = 20;
/// Each size may also be the least of several earlier ones, which makes the search wide, not deep.
constexpr size_t kNearChoices = 12;

/// What limits a term on one side: each of `exprs` does, or else only the worst of them.
struct Limits {
  SmallVector<AffineExpr, 4> exprs;
  bool eachHolds = true;
};

unsigned getDepth(Value value) {
  unsigned depth = 0;
  for (Operation *op = value.getBlock()->getParentOp(); op; op = op->getParentOp())
    ++depth;
  return depth;
}

bool isDefinedBefore(Value lhs, Value rhs) {
  if (lhs.getBlock() != rhs.getBlock())
    return lhs.getBlock() && rhs.getBlock() && getDepth(lhs) < getDepth(rhs);
  if (lhs.isBlockArgument() || rhs.isBlockArgument())
    return !rhs.isBlockArgument();
  return lhs.getBlock() && lhs.getDefiningOp()->isBeforeInBlock(rhs.getDefiningOp());
}

class Bounder {
public:
  Bounder(affine::Composer &composer, int maxDepth, size_t maxChoices)
      : composer(composer), maxDepth(maxDepth), maxChoices(maxChoices) {}

  bool wasCutShort() const { return isCutShort; }

  Bound getUpper(AffineExpr expr) {
    std::optional<LinearForm> form = LinearForm::get(expr);
    if (!form || form->terms.empty())
      return form ? Bound(form->constant) : Bound();
    llvm::SaveAndRestore deeper(depth, depth + 1);
    if (depth > maxDepth || choices.size() > maxChoices) {
      isCutShort = true;
      fuel = std::min(fuel, maxDepth);
    }
    if (--fuel < 0 || depth > maxDepth)
      return std::nullopt;
    // Values go first, as what replaces them may cancel a quotient or product.
    auto *latest = llvm::max_element(form->terms, [&](const auto &lhs, const auto &rhs) {
      if (lhs.expr.isBinary() || rhs.expr.isBinary())
        return !rhs.expr.isBinary();
      return isDefinedBefore(composer.getValue(lhs.expr), composer.getValue(rhs.expr));
    });
    auto [term, coefficient] = *latest;
    form->terms.erase(latest);
    AffineExpr rest = form->toExpr(expr.getContext());

    Limits limits = term.isBinary() ? limitNonlinear(term, coefficient > 0)
                                    : limitValue(composer.getValue(term), coefficient > 0);
    Bound best;
    for (AffineExpr limit : limits.exprs) {
      Bound bound = getUpper(rest + limit * coefficient);
      if (!bound && !limits.eachHolds)
        return std::nullopt;
      if (bound && (!best || (*bound < *best) == limits.eachHolds))
        best = bound;
    }
    return best;
  }

  Bound get(AffineExpr expr, bool upper) {
    Bound bound = getUpper(upper ? expr : -expr);
    return upper || !bound ? bound : Bound(-*bound);
  }

  Limits limitSize(Value shaped, unsigned dim, bool upper) {
    AffineExpr zero = AffineExpr::constant(shaped.getType().getContext(), 0);
    Limits limits;
    if (!upper)
      limits.exprs.push_back(zero);
    if (SizeTrace trace = traceSize(shaped, dim); !trace.shaped)
      limits.exprs.push_back(llvm::sum_of(composer.getExprs(trace.addends), zero));
    return limits;
  }

private:
  Limits limitNonlinear(AffineExpr term, bool upper) {
    auto constant = [&](int64_t value) { return AffineExpr::constant(term.getContext(), value); };
    AffineExpr lhs = term.getLhs();
    AffineExpr rhs = term.getRhs();
    if (!(get(rhs, false) >= (term.getAffineKind() == AffineKind::Mul ? 0 : 1)))
      return {};
    if (term.getAffineKind() == AffineKind::Mod)
      return {{upper ? rhs - 1 : constant(0)}};
    if (!rhs.asConstant() && !(get(lhs, false) >= 0))
      return {};
    // With those signs the term grows with its left side, and a quotient falls with its right.
    Bound left = get(lhs, upper);
    Bound right = get(rhs, upper == (term.getAffineKind() == AffineKind::Mul));
    if (left && right) {
      AffineExpr limit =
          AffineExpr::binary(term.getAffineKind(), constant(*left), constant(*right));
      return limit.asConstant() ? Limits{{limit}} : Limits();
    }
    return !upper && left >= 0 ? Limits{{constant(0)}} : Limits();
  }

  Limits limitInduction(FoldResult from, FoldResult to, FoldResult step, bool upper) {
    AffineExpr first = composer.getExpr(from);
    if (!upper)
      return {{first}};
    AffineExpr last = composer.getExpr(to) - 1;
    // The last index that the steps really reach.
    Bound stride = getConstantInt(step);
    Bound span = stride > 1 ? getUpper(last - first) : Bound();
    if (span >= 0)
      return {{first + (*span - *span % *stride), last}};
    return {{last}};
  }

  Limits limitArgument(Value value, bool upper) {
    Operation *owner = value.getBlock()->getParentOp();
    unsigned position = value.getIndex();
    if (auto loop = scf::ForOp::from(owner); loop && position == 0 && !loop.getUnsignedCmp())
      return limitInduction(loop.getLowerBound(), loop.getUpperBound(), loop.getStep(), upper);
    if (!scf::ForallOp::from(owner))
      return {};
    ForallBounds bounds(owner);
    return limitInduction(bounds.lower[position], bounds.upper[position], bounds.steps[position],
                          upper);
  }

  Limits limitValue(Value value, bool upper) {
    Operation *op = value.getDefiningOp();
    if (!op)
      return limitArgument(value, upper);
    if (op->is<affine::MinOp, affine::MaxOp, arith::MinSIOp, arith::MaxSIOp>())
      choices.insert(op);
    auto operand = [&](unsigned position) { return composer.getExpr(op->getOperand(position)); };
    if (op->is<affine::MinOp, affine::MaxOp, affine::ApplyOp>())
      return {composer.getResults(op), op->is<affine::MinOp>() == upper};
    if (op->is<arith::MinSIOp, arith::MaxSIOp>())
      return {{operand(0), operand(1)}, op->is<arith::MinSIOp>() == upper};
    if (op->is<arith::SelectOp>())
      return {{operand(1), operand(2)}, false};
    if (op->is<arith::AddIOp>())
      return {{operand(0) + operand(1)}};
    if (op->is<arith::SubIOp>())
      return {{operand(0) - operand(1)}};
    if (op->is<arith::MulIOp>())
      return {{operand(0) * operand(1)}};
    if (op->is<tensor::DimOp, memref::DimOp>()) {
      int64_t dim = getConstantInt(op->getOperand(1)).value_or(-1);
      if (dim >= 0 && dim < op->getOperand(0).getType().as<ShapedType>().getRank())
        return limitSize(op->getOperand(0), dim, upper);
    }
    return {};
  }

  affine::Composer &composer;
  int maxDepth;
  size_t maxChoices;
  /// The minima and maxima that the search has come to.
  llvm::SmallPtrSet<Operation *, 16> choices;
  int depth = 0;
  bool isCutShort = false;
  int fuel = kMaxCases;
};

/// Asks about the nearest values, and about the others only if that gives no bound at all.
Bound search(affine::Composer &composer, function_ref<Bound(Bounder &)> ask) {
  Bounder near(composer, kNearDepth, kNearChoices), far(composer, kMaxCases, kMaxCases);
  Bound bound = ask(near);
  return bound || !near.wasCutShort() ? bound : ask(far);
}

Bound getBound(FoldResult index, bool upper) {
  if (Bound number = getConstantInt(index))
    return number;
  affine::Composer composer(index.getValue().getType().getContext());
  return search(composer,
                [&](Bounder &bounder) { return bounder.get(composer.getExpr(index), upper); });
}

} // namespace

Bound findUpperBound(affine::Composer &composer, AffineExpr expr) {
  return Bounder(composer, kNearDepth, kNearChoices).getUpper(expr);
}

Bound getUpperBound(FoldResult index) { return getBound(index, true); }
Bound getLowerBound(FoldResult index) { return getBound(index, false); }

Bound getUpperBound(AffineExpr expr, ArrayRef<FoldResult> operands) {
  affine::Composer composer(expr.getContext());
  SmallVector<AffineExpr, 6> inputs = composer.getExprs(operands);
  expr = expr.replace(inputs, inputs);
  return search(composer, [&](Bounder &bounder) { return bounder.getUpper(expr); });
}

Bound getSizeUpperBound(Value shaped, unsigned dim) {
  affine::Composer composer(shaped.getType().getContext());
  return search(composer, [&](Bounder &bounder) {
    Limits limits = bounder.limitSize(shaped, dim, true);
    return limits.exprs.empty() ? Bound() : bounder.getUpper(limits.exprs.front());
  });
}

} // namespace opsmith
