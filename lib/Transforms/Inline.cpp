#include "opsmith/IR/Mapping.h"
#include "opsmith/IR/SymbolTable.h"
#include "opsmith/Transforms/PrepareForGPU.h"

namespace opsmith {
namespace {

constexpr unsigned kMaxCallDepth = 64;
constexpr uint64_t kMaxInlinedOps = 1'000'000;

class Inliner {
public:
  /// Finds the calls that `function` leads to, and how large it would grow.
  std::optional<Refusal> plan(func::FuncOp function, unsigned depth) {
    if (!function.getBody().hasOneBlock())
      return Refusal(function, function.getBody().empty()
                                   ? "cannot compile a call to a function that has no body"
                                   : "cannot compile a function that has branches: use 'scf' ops");
    if (sizes.contains(function))
      return std::nullopt;
    std::optional<Refusal> refusal;
    uint64_t size = 0, inlined = 0;
    function->walk([&](Operation *op) {
      ++size;
      if (!op->is<func::CallOp>())
        return WalkResult::Advance;
      Operation *callee = symbols.lookup(op, op->getAttr("callee").as<SymbolRefAttr>());
      if (depth == kMaxCallDepth)
        refusal.emplace(op, "cannot inline calls that are recursive, or more than " +
                                Twine(kMaxCallDepth) + " deep");
      else
        refusal = plan(callee->as<func::FuncOp>(), depth + 1);
      inlined += sizes.lookup(callee);
      if (!refusal && inlined > kMaxInlinedOps)
        refusal.emplace(op,
                        "cannot inline calls that add more than " + Twine(kMaxInlinedOps) + " ops");
      calls.emplace_back(op, callee);
      return refusal ? WalkResult::Stop : WalkResult::Advance;
    });
    sizes[function] = size + inlined;
    return refusal;
  }

  void apply(Rewriter &rewriter) {
    for (auto [call, callee] : calls) {
      Block *body = callee->getRegion().front();
      Mapping mapping;
      mapping.mapAll(body->getArguments(), call->getOperands());
      rewriter.startAt(call);
      for (Operation *op : *body)
        if (op != body->back())
          rewriter.clone(op, mapping);
      SmallVector<Value> results;
      for (Value returned : body->back()->getOperands())
        results.push_back(mapping.lookup(returned));
      rewriter.replaceOp(call, results);
    }
  }

private:
  SymbolTables symbols;
  llvm::DenseMap<Operation *, uint64_t> sizes;
  /// Each call and its callee. The calls inside a function come before those to it.
  std::vector<std::pair<Operation *, Operation *>> calls;
};

} // namespace

std::optional<Refusal> inlineCalls(Rewriter &rewriter, ArrayRef<func::FuncOp> functions) {
  Inliner inliner;
  for (func::FuncOp function : functions)
    if (std::optional<Refusal> refusal = inliner.plan(function, 0))
      return refusal;
  inliner.apply(rewriter);
  return std::nullopt;
}

} // namespace opsmith
