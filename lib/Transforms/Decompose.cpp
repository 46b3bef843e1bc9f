#include "opsmith/Transforms/Decompose.h"

#include "Bufferize/Tensors.h"
#include "opsmith/Dialect/All.h"
#include "opsmith/Dialect/Linalg/Linalg.h"
#include "opsmith/Dialect/Vector/Vector.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Rewrite/Decomposition.h"
#include "opsmith/Transforms/Generalize.h"
#include "opsmith/Verify/Eval.h"

namespace opsmith {

/// The decompositions that one op of the input may lead to. Dialects that are generated apart can
/// form a cycle that the generator does not see.
static constexpr int64_t kMaxExpansionsPerOp = 100'000;

/// Whether `op` is elementwise on tensors or vectors, and its definition also allows scalars.
static bool isScalarizable(Operation *op) {
  if (!op->hasTrait(trait::Elementwise) || op->getNumResults() == 0)
    return false;
  auto type = op->getResult(0).getType().as<ShapedType>();
  if (!type || type.is<MemRefType>() || type.is<UnrankedMemRefType>())
    return false;
  Eval e(op->getContext());
  auto allowsElement = [&](Value value, unsigned group) {
    return e.meets(*op->getInfo().groups[group].constraint, value.getType().getElementTypeOrSelf());
  };
  return llvm::all_of(op->getUses(),
                      [&](Use &use) {
                        return allowsElement(use.get(), op->getGroupOfOperand(use.getIndex()));
                      }) &&
         llvm::all_of(op->getResults(), [&](Value result) {
           return allowsElement(result, op->getGroupOfResult(result.getIndex()));
         });
}

/// op(x, y)  =>  from_elements(op(x[0], y[0]), op(x[1], y[1]), ...). Returns the scalar ops.
static SmallVector<Operation *> unrollVectorOp(Rewriter &rewriter, Operation *op) {
  rewriter.startAt(op);
  auto type = op->getResult(0).getType().as<VectorType>();
  SmallVector<Type, 2> elementTypes;
  for (Value result : op->getResults())
    elementTypes.push_back(result.getType().getElementTypeOrSelf());
  StridedLayout layout = StridedLayout::contiguous(type.getShape());
  SmallVector<Operation *> scalarOps;
  for (int64_t element = 0; element < type.getNumElements(); ++element) {
    SmallVector<int64_t, 4> position;
    for (auto [size, stride] : llvm::zip_equal(type.getShape(), layout.strides))
      position.push_back(element / stride % size);
    SmallVector<Value, 4> operands = op->getOperands().toVector();
    for (Value &operand : operands)
      if (operand.getType().is<VectorType>())
        operand = vector::ExtractOp::create(rewriter, operand, {}, position).getResult();
    scalarOps.push_back(rewriter.cloneWith(op, operands, elementTypes));
  }
  SmallVector<Value, 2> results;
  for (Value result : op->getResults()) {
    SmallVector<Value> elements;
    for (Operation *scalarOp : scalarOps)
      elements.push_back(scalarOp->getResult(result.getIndex()));
    results.push_back(
        vector::FromElementsOp::create(rewriter, result.getType(), elements).getDest());
  }
  rewriter.replaceOp(op, results);
  return scalarOps;
}

namespace {

class Decomposer {
public:
  Decomposer(Rewriter &rewriter, const DecomposeOptions &options)
      : rewriter(rewriter), options(options), decompositions(rewriter.getContext()) {}
  SmallVector<Refusal, 0> run(Operation *root);

private:
  void collect(Operation *root, SmallVectorImpl<Operation *> &ops);
  OrRefusal<SmallVector<Operation *>> replace(Operation *op);

  Rewriter &rewriter;
  const DecomposeOptions &options;
  Decompositions decompositions;
  SymbolTables ownSymbols;
  int64_t remainingExpansions = 0;
};

} // namespace

/// Appends the ops to replace in `root`, itself included, in post-order.
void Decomposer::collect(Operation *root, SmallVectorImpl<Operation *> &ops) {
  auto isReplaced = [&](Operation *op) {
    return decompositions.contains(op) && (!options.filter || options.filter(op));
  };
  root->walkPostOrder([&](Operation *op) {
    // A declared body cannot change, so its op is replaced with a generic first.
    Operation *parent = op->getParentOp();
    if (parent && parent->getInfo().body)
      return;
    if (isReplaced(op) || (op->getInfo().body && op->is<linalg::StructuredOp>() &&
                           llvm::any_of(*op->getRegion().front(), isReplaced)))
      ops.push_back(op);
  });
}

static Refusal refuse(Operation *op, const Twine &cause) {
  return {op, "cannot decompose '" + op->getName() + "': " + cause};
}

/// Returns those of the new ops that may have, or hold ops that have, decompositions.
OrRefusal<SmallVector<Operation *>> Decomposer::replace(Operation *op) {
  if (!decompositions.contains(op))
    return SmallVector<Operation *>{*generalize(rewriter, op)};
  if (--remainingExpansions < 0)
    return refuse(op, "it leads to more than " + Twine(kMaxExpansionsPerOp) + " decompositions");
  if (!isScalarizable(op)) {
    Expansion expansion =
        decompositions.expand(op, options.symbols ? *options.symbols : ownSymbols);
    if (!expansion.getFailure().empty())
      return refuse(op, expansion.getFailure());
    return expansion.commit(rewriter);
  }
  if (auto type = op->getResult(0).getType().as<VectorType>()) {
    if (type.isScalable() || type.getNumElements() > remainingExpansions)
      return refuse(op, "its vectors are scalable, or have more than " +
                            Twine(remainingExpansions) + " elements");
    return unrollVectorOp(rewriter, op);
  }
  auto isUnranked = [](Value value) { return value.getType().is<UnrankedTensorType>(); };
  if (llvm::any_of(op->getOperands(), isUnranked) || llvm::any_of(op->getResults(), isUnranked))
    return refuse(op, "a tensor has no rank");
  Operation *generic = bufferizer::makeElementwiseGeneric(rewriter, op);
  rewriter.replaceOp(op, generic);
  return SmallVector<Operation *>{generic};
}

SmallVector<Refusal, 0> Decomposer::run(Operation *root) {
  SmallVector<Operation *> inputOps, pending;
  collect(root, inputOps);
  llvm::erase(inputOps, root);
  SmallVector<Refusal, 0> refusals;
  // Users come first, as a decomposition may look at the ops that define its operands.
  for (Operation *inputOp : llvm::reverse(inputOps)) {
    remainingExpansions = kMaxExpansionsPerOp;
    pending = {inputOp};
    while (!pending.empty() && remainingExpansions >= 0) {
      Operation *op = pending.pop_back_val();
      if (op->isErased())
        continue;
      if (isDead(op)) {
        rewriter.eraseOp(op);
        continue;
      }
      OrRefusal<SmallVector<Operation *>> created = replace(op);
      if (!created)
        refusals.push_back(created.getRefusal());
      else
        for (Operation *next : *created)
          collect(next, pending);
    }
  }
  std::ranges::reverse(refusals);
  return refusals;
}

SmallVector<Refusal, 0> decomposeAll(Rewriter &rewriter, Operation *root,
                                     const DecomposeOptions &options) {
  return Decomposer(rewriter, options).run(root);
}

StringRef getDecompositionHint(Operation *op) {
  const DialectInfo *dialect = op->getInfo().dialect;
  return dialect && !llvm::is_contained(getShippedDialects(), dialect)
             ? "; give its definition a 'decomposition' into other ops"
             : "";
}

bool runDecompose(Operation *root) {
  Rewriter rewriter(root->getContext());
  SmallVector<Refusal, 0> refusals = decomposeAll(rewriter, root);
  for (const Refusal &refusal : refusals)
    refusal.op->emitError() << refusal.reason;
  return refusals.empty();
}

} // namespace opsmith
