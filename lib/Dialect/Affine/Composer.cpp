#include "opsmith/Dialect/Affine/Composer.h"

#include "opsmith/Dialect/Affine/Affine.h"
#include "opsmith/Dialect/Arith/Constants.h"
#include "opsmith/Rewrite/LinearForm.h"
#include "opsmith/Rewrite/MixedList.h"
#include "opsmith/Rewrite/Rewriter.h"

#include "llvm/Support/SaveAndRestore.h"

namespace opsmith::affine {

// Composition stops at these, as a chain of ops can stand for an exponentially large expression.
constexpr unsigned kMaxDepth = 8;
constexpr unsigned kMaxWeight = 128;

static AffineMap getMap(Operation *op) { return op->getSlot(0).as<AffineMap>(); }
static bool isSmall(Attribute attr) { return attr.getStorage()->weight <= kMaxWeight; }

AffineExpr Composer::getExpr(FoldResult index) {
  if (std::optional<int64_t> number = getConstantInt(index))
    return AffineExpr::constant(context, *number);
  Value value = index.getValue();
  if (AffineExpr expr = known.lookup(value))
    return expr;
  AffineExpr expr;
  if (auto apply = value.getDefiningOp<ApplyOp>(); apply && depth < kMaxDepth) {
    llvm::SaveAndRestore deeper(depth, depth + 1);
    expr = isSmall(apply.getMap()) ? getResults(apply).front() : AffineExpr();
  }
  if (!expr || !isSmall(expr)) {
    expr = AffineExpr::symbol(context, values.size());
    values.push_back(value);
  }
  return known[value] = expr;
}

SmallVector<AffineExpr, 6> Composer::getExprs(ArrayRef<FoldResult> indices) {
  SmallVector<AffineExpr, 6> exprs;
  for (FoldResult index : indices)
    exprs.push_back(getExpr(index));
  return exprs;
}

SmallVector<AffineExpr, 4> Composer::getResults(Operation *op) {
  AffineMap map = getMap(op);
  SmallVector<AffineExpr, 6> inputs = getExprs(llvm::to_vector_of<FoldResult>(op->getOperands()));
  SmallVector<AffineExpr, 4> results;
  for (AffineExpr result : map.getResults())
    results.push_back(result.replace(ArrayRef(inputs).take_front(map.getNumDims()),
                                     ArrayRef(inputs).drop_front(map.getNumDims())));
  return results;
}

/// Opens nested ops of the same kind, and of expressions a constant apart keeps the one that wins.
SmallVector<AffineExpr, 4> Composer::getCandidates(const OpInfo &kind, ArrayRef<AffineExpr> exprs) {
  SmallVector<AffineExpr, 4> candidates;
  llvm::SmallDenseMap<AffineExpr, std::pair<unsigned, int64_t>> byTerms;
  auto add = [&](AffineExpr expr) {
    std::optional<LinearForm> form = LinearForm::get(expr);
    if (!form)
      return candidates.push_back(expr);
    expr = form->toExpr(context);
    int64_t constant = std::exchange(form->constant, 0);
    auto [entry, isNew] = byTerms.try_emplace(form->toExpr(context), candidates.size(), constant);
    auto &[position, best] = entry->second;
    if (isNew) {
      candidates.push_back(expr);
    } else if ((constant < best) == (&kind == &MinOp::info)) {
      candidates[position] = expr;
      best = constant;
    }
  };
  if (exprs.size() == 1)
    return {simplify(exprs.front())};
  for (AffineExpr expr : exprs) {
    bool isValue = expr.getAffineKind() == AffineKind::Symbol;
    Operation *inner = isValue ? getValue(expr).getDefiningOp() : nullptr;
    if (inner && &inner->getInfo() == &kind && isSmall(getMap(inner)))
      llvm::for_each(getResults(inner), add);
    else
      add(expr);
  }
  return candidates;
}

namespace {
enum class Role : uint8_t { Unused, Dim, Symbol };
} // namespace

/// An input can be a dimension unless it is a factor of another input or part of a divisor.
static void assignRoles(AffineExpr expr, Role role, MutableArrayRef<Role> roles) {
  if (expr.getAffineKind() == AffineKind::Symbol)
    roles[expr.getNumber()] = std::max(roles[expr.getNumber()], role);
  if (!expr.isBinary())
    return;
  bool isSum = expr.getAffineKind() == AffineKind::Add;
  bool isProduct = expr.getAffineKind() == AffineKind::Mul && !expr.getRhs().asConstant();
  assignRoles(expr.getLhs(), isProduct ? Role::Symbol : role, roles);
  assignRoles(expr.getRhs(), isSum ? role : Role::Symbol, roles);
}

Composer::Form Composer::getForm(const OpInfo &kind, ArrayRef<AffineExpr> exprs) {
  SmallVector<AffineExpr, 4> results = getCandidates(kind, exprs);
  if (results.size() == 1 && !results[0].isBinary())
    return {results[0].asConstant() ? getIndex(context, results[0].getNumber())
                                    : getValue(results[0])};

  SmallVector<Role, 8> roles(values.size(), Role::Unused);
  for (AffineExpr result : results)
    assignRoles(result, Role::Dim, roles);
  Form form = {.kind = results.size() == 1 ? &ApplyOp::info : &kind};
  SmallVector<AffineExpr, 8> inputs(values.size());
  auto number = [&](Role role, AffineExpr (*make)(Context &, unsigned)) {
    unsigned count = 0;
    for (auto [value, itsRole, input] : llvm::zip_equal(values, roles, inputs))
      if (itsRole == role) {
        input = make(context, count++);
        form.operands.push_back(value);
      }
    return count;
  };
  unsigned numDims = number(Role::Dim, AffineExpr::dim);
  unsigned numSymbols = number(Role::Symbol, AffineExpr::symbol);
  for (AffineExpr &result : results)
    result = simplify(result.replace({}, inputs));
  form.map = AffineMap::get(context, numDims, numSymbols, results);
  return form;
}

FoldResult Composer::Form::create(Builder &b) const {
  if (folded)
    return folded;
  Type index = IndexType::get(b.getContext());
  return b.create(*kind, {ValueRange(operands)}, {ArrayRef(index)}, {map})->getResult();
}

/// Composes an op with the `affine.apply` ops and constants that feed it.
static bool recompose(Operation *op, Rewriter &rewriter) {
  if (!isSmall(getMap(op)))
    return false;
  Composer composer(op->getContext());
  Composer::Form form = composer.getForm(op->getInfo(), composer.getResults(op));
  bool isSame = form.kind == &op->getInfo() && form.map == getMap(op) &&
                llvm::equal(form.operands, op->getOperands());
  if (isSame || form.folded == op->getResult() || (form.map && !isSmall(form.map)))
    return false;
  Value value = materialize(rewriter, form.create(rewriter));
  rewriter.replaceOp(op, value, form.folded ? nullptr : value.getDefiningOp());
  return true;
}

bool ApplyOp::canonicalize(Rewriter &rewriter) { return recompose(*this, rewriter); }
bool MinOp::canonicalize(Rewriter &rewriter) { return recompose(*this, rewriter); }
bool MaxOp::canonicalize(Rewriter &rewriter) { return recompose(*this, rewriter); }

} // namespace opsmith::affine
