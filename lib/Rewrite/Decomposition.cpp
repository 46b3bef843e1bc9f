#include "opsmith/Rewrite/Decomposition.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Effects.h"
#include "opsmith/Verify/Eval.h"
#include "opsmith/Verify/Regions.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace opsmith {

/// The decompositions, one inside another or side by side, that folding one op may look into.
static constexpr unsigned kMaxFoldedExpansions = 256;

Expansion::Expansion(Operation *op, DecomposeFunction decompose, SymbolTables &symbols) : op(op) {
  Operation *previous = op->getPrevious();
  BodyWriter writer{Builder::before(op)};
  Eval e(op->getContext());
  e.body = &writer;
  std::swap(e.getSymbolTables(), symbols);
  llvm::append_range(results, decompose(e, op));
  std::swap(e.getSymbolTables(), symbols);
  for (Operation *created = op->getPrevious(); created != previous;
       created = created->getPrevious())
    ops.push_back(created);
  std::ranges::reverse(ops);

  if (!writer.failure.empty())
    failure = writer.failure.str();
  else if (e.isUndefined() || !arePresent(ArrayRef(results)))
    failure = "an expression in its decomposition has no value for these operands";
  else
    failure = checkOps(symbols);
}

Expansion::~Expansion() {
  for (Operation *created : llvm::reverse(ops))
    created->erase();
}

std::string Expansion::checkOps(SymbolTables &symbols) const {
  auto isOwnResult = [&](Value value) { return value.getDefiningOp() == op; };
  auto usesOwnResult = [&](Operation *created) {
    return !created->walk([&](Operation *inner) {
      return llvm::any_of(inner->getOperands(), isOwnResult) ? WalkResult::Stop
                                                             : WalkResult::Advance;
    });
  };
  if (llvm::any_of(results, isOwnResult) || llvm::any_of(ops, usesOwnResult))
    return "its decomposition uses the op's own result";

  std::string firstError;
  Context &context = op->getContext();
  Context::DiagnosticHandler outerHandler =
      context.setDiagnosticHandler([&](const Diagnostic &diagnostic) {
        if (firstError.empty())
          firstError = diagnostic.message;
      });
  bool isValid = verifyWithoutDominance(ops, symbols);
  context.setDiagnosticHandler(std::move(outerHandler));
  if (!isValid)
    return "its decomposition is invalid: " + firstError;

  if (results.size() != op->getNumResults())
    return "it has " + std::to_string(op->getNumResults()) +
           " results, but its decomposition gives " + std::to_string(results.size());
  for (auto [result, replacement] : llvm::zip_equal(op->getResults(), results))
    if (result.getType() != replacement.getType())
      return "result #" + std::to_string(result.getIndex()) + " has type '" +
             toShortString(result.getType()) + "', but its decomposition gives '" +
             toShortString(replacement.getType()) + "'";
  return "";
}

SmallVector<Operation *> Expansion::commit(Rewriter &rewriter) {
  if (Listener *listener = rewriter.getListener())
    for (Operation *created : ops)
      created->walkPostOrder([&](Operation *inner) { listener->notifyCreated(inner); });
  rewriter.replaceOp(op, results);
  // Sizes and constants that only decided which ops to create.
  for (Operation *created : llvm::reverse(ops))
    if (isDead(created))
      rewriter.eraseOp(created);
  llvm::erase_if(ops, [](Operation *created) { return created->isErased(); });
  return std::exchange(ops, {});
}

Decompositions::Decompositions(Context &context) {
  for (const DialectInfo *dialect : context.getDialects())
    for (const ForeignDecomposition &decomposition : dialect->foreignDecompositions)
      foreign.try_emplace(decomposition.op, decomposition.decompose);
}

/// Adds to `constants` the values that the ops of `expansion` fold to, and returns whether its
/// results are all among them.
bool Decompositions::evaluate(const Expansion &expansion, Constants &constants,
                              SymbolTables &symbols, unsigned &remainingExpansions) const {
  if (!expansion.getFailure().empty())
    return false;
  auto lookup = [&](Value value) {
    Attribute constant = getConstant(value);
    return constant ? constant : constants.lookup(value);
  };
  for (Operation *op : expansion.getOps()) {
    if (!isEffectFree(op))
      return false;
    if (op->getInfo().fold) {
      FoldResult folded = op->getInfo().fold(op, llvm::map_to_vector(op->getOperands(), lookup));
      Attribute constant = folded.getValue() ? lookup(folded.getValue()) : folded.getConstant();
      constants[op->getResult()] = constant;
    } else if (contains(op) && remainingExpansions > 0) {
      Expansion inner = expand(op, symbols);
      if (!evaluate(inner, constants, symbols, --remainingExpansions))
        continue;
      for (auto [result, replacement] : llvm::zip_equal(op->getResults(), inner.getResults())) {
        Attribute constant = lookup(replacement);
        constants[result] = constant;
      }
    }
  }
  return llvm::all_of(expansion.getResults(), [&](Value result) { return bool(lookup(result)); });
}

bool Decompositions::fold(Rewriter &rewriter, Operation *op) const {
  auto isShaped = [](Value value) { return value.getType().is<ShapedType>(); };
  if (!contains(op) || llvm::any_of(op->getResults(), isShaped) || !isEffectFree(op) ||
      !llvm::all_of(op->getOperands(),
                    [&](Value operand) { return isShaped(operand) || getConstant(operand); }))
    return false;
  SymbolTables symbols;
  Expansion expansion = expand(op, symbols);
  Constants constants;
  unsigned remainingExpansions = kMaxFoldedExpansions;
  if (!evaluate(expansion, constants, symbols, remainingExpansions))
    return false;
  expansion.commit(rewriter);
  return true;
}

} // namespace opsmith
