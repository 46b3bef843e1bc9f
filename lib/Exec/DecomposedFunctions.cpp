#include "DecomposedFunctions.h"

#include "Compiler.h"

#include "opsmith/IR/Mapping.h"
#include "opsmith/Rewrite/Decomposition.h"
#include "opsmith/Transforms/Decompose.h"

using namespace opsmith;
using namespace opsmith::exec;

DecomposedFunctions::~DecomposedFunctions() {
  for (Operation *copy : copies) {
    symbols.setOriginal(copy, nullptr);
    copy->erase();
  }
}

Operation *DecomposedFunctions::decompose(Operation *function) {
  Decompositions decompositions(function->getContext());
  auto needsDecomposition = [&](Operation *op) {
    return decompositions.contains(op) && !hasImplementation(op);
  };
  if (function->walk([&](Operation *op) {
        return needsDecomposition(op) ? WalkResult::Stop : WalkResult::Advance;
      }))
    return function;
  Rewriter rewriter(function->getContext());
  Mapping mapping;
  Operation *copy = copies.emplace_back(rewriter.clone(function, mapping));
  symbols.setOriginal(copy, function);
  for (Refusal &refusal : decomposeAll(rewriter, copy, {needsDecomposition, &symbols}))
    failures[refusal.op] = std::move(refusal.reason);
  return copy;
}

std::string DecomposedFunctions::explainUnsupportedOp(Operation *op) const {
  if (auto failure = failures.find(op); failure != failures.end())
    return failure->second;
  return ("the interpreter does not know what it does" + getDecompositionHint(op)).str();
}
