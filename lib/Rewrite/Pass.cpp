#include "opsmith/Rewrite/Pass.h"

#include "opsmith/IR/Effects.h"
#include "opsmith/IR/Parallel.h"
#include "opsmith/Rewrite/Checker.h"
#include "opsmith/Rewrite/Simplify.h"
#include "opsmith/Support/Spelling.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/Twine.h"

namespace opsmith {

static bool canonicalize(Operation *root) {
  bool hasChanged = false;
  rewriteGreedily(root, {.hasChanged = &hasChanged});
  return hasChanged;
}

static bool mergeRepeats(Operation *root) { return eliminateCommonSubexpressions(root); }

template <auto simplify> static constexpr Pass makeLocalPass(StringRef name, StringRef summary) {
  auto run = [](Operation *root) {
    simplify(root);
    return true;
  };
  return {.name = name, .summary = summary, .run = run, .isLocal = true, .simplify = simplify};
}

ArrayRef<Pass> getCorePasses() {
  static constexpr Pass passes[] = {
      makeLocalPass<canonicalize>("canonicalize",
                                  "Fold constants, simplify ops and erase dead ones"),
      makeLocalPass<mergeRepeats>("cse", "Merge ops that compute the same value"),
  };
  return passes;
}

class Pipeline::Parser {
public:
  Parser(StringRef text, ArrayRef<Pass> passes, std::string &error)
      : rest(text), passes(passes), error(error) {}

  bool parseWhole(Pipeline &pipeline) {
    StringRef name = takeName();
    if (name.empty() || !take("("))
      return fail("expected the name of the op to run on, as in 'builtin.module(...)'");
    return parseList(name, pipeline, 0) &&
           (rest.ltrim().empty() || fail("unexpected '" + rest.ltrim() + "' after the pipeline"));
  }

private:
  static constexpr unsigned kMaxDepth = 64;

  bool fail(const Twine &message) {
    error = message.str();
    return false;
  }

  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  StringRef takeName() {
    rest = rest.ltrim();
    StringRef name = rest.substr(0, rest.find_first_of("(){}, \t\r\n"));
    rest = rest.drop_front(name.size());
    return name;
  }

  /// Reads what follows `name(`.
  bool parseList(StringRef name, Pipeline &pipeline, unsigned depth) {
    if (depth == kMaxDepth)
      return fail("pipelines nest at most " + Twine(kMaxDepth) + " deep");
    pipeline.anchor = name.str();
    if (take(")"))
      return true;
    do {
      StringRef element = takeName();
      if (element.empty())
        return fail("expected the name of a pass in '" + name + "(...)'");
      if (!(take("(") ? parseList(element, pipeline.elements.emplace_back(), depth + 1)
                      : parsePass(element, pipeline)))
        return false;
    } while (take(","));
    return take(")") || fail("expected ',' or ')' in '" + name + "(...)'");
  }

  bool parsePass(StringRef name, Pipeline &pipeline) {
    const Pass *pass = llvm::find_if(passes, [&](const Pass &known) { return known.name == name; });
    if (pass == passes.end()) {
      SmallVector<StringRef> names;
      for (const Pass &known : passes)
        names.push_back(known.name);
      return fail("unknown pass '" + name + "'" + didYouMean(name, names));
    }
    if (take("{") && !take("}"))
      return fail("pass '" + name + "' takes no options");
    pipeline.add(*pass);
    return true;
  }

  StringRef rest;
  ArrayRef<Pass> passes;
  std::string &error;
};

std::optional<Pipeline> Pipeline::parse(StringRef text, ArrayRef<Pass> passes, std::string &error) {
  Pipeline pipeline;
  if (!Parser(text, passes, error).parseWhole(pipeline))
    return std::nullopt;
  return pipeline;
}

void Pipeline::add(const Pass &added) { elements.emplace_back().pass = added; }

bool Pipeline::accepts(Operation *op) const {
  return anchor == "any" ? op->hasTrait(trait::IsolatedFromAbove) : op->getName() == anchor;
}

/// Whether a local pass leaves the op itself as it is, and can take what is inside it alone.
static bool standsAlone(Operation *op) {
  const OpInfo &info = op->getInfo();
  return op->hasTrait(trait::Symbol | trait::SymbolTable) && op->getNumOperands() == 0 &&
         op->getNumResults() == 0 && !info.canonicalize && !isDead(op) &&
         (op->getRegions().empty() || op->hasTrait(trait::IsolatedFromAbove));
}

/// Splits modules into their functions, as far as they hold nothing else.
static void collectUnits(Operation *root, SmallVectorImpl<Operation *> &units) {
  if (root->hasTrait(trait::SymbolTable)) {
    SmallVector<Operation *> children = getChildren(root);
    if (llvm::all_of(children, standsAlone)) {
      for (Operation *child : children)
        collectUnits(child, units);
      return;
    }
  }
  units.push_back(root);
}

/// Narrows `roots` to the ops that the pass may have changed.
static bool runOnEach(const Pass &pass, SmallVectorImpl<Operation *> &roots) {
  // Ops that can see the same values would change the same lists of uses.
  if (!pass.isLocal ||
      !llvm::all_of(roots, [](Operation *op) { return op->hasTrait(trait::IsolatedFromAbove); }))
    return llvm::all_of(roots, pass.run);
  SmallVector<Operation *> units;
  for (Operation *root : roots)
    collectUnits(root, units);
  if (!pass.simplify)
    return forEachInParallel(units, [&](Operation *unit, unsigned) { return pass.run(unit); });
  roots = selectInParallel(units, [&](Operation *unit, unsigned) { return pass.simplify(unit); });
  return true;
}

static bool runCheckingSteps(const Pass &pass, Operation *root, const PipelineHooks &hooks) {
  auto checkStep = [&](Operation *step, ArrayRef<Operation *> scopes) {
    bool areSiblings = llvm::all_of(scopes, [&](Operation *scope) {
      return !scope->isErased() && root->contains(scope) &&
             scope->getParentOp() == scopes.front()->getParentOp();
    });
    return scopes.empty() ||
           hooks.checker->check(areSiblings ? scopes : root, "step '" + step->getName() + "'",
                                step->getLocation());
  };
  return pass.runInSteps ? pass.runInSteps(root, checkStep) : pass.run(root);
}

static bool runPass(const Pass &pass, ArrayRef<Operation *> roots, const PipelineHooks &hooks) {
  if (hooks.beforePass)
    hooks.beforePass(pass, roots);
  auto runChecked = [&](Operation *root) { return runCheckingSteps(pass, root, hooks); };
  SmallVector<Operation *> changed(roots);
  if (!(hooks.checker ? llvm::all_of(roots, runChecked) : runOnEach(pass, changed)))
    return false;
  if (hooks.afterPass)
    hooks.afterPass(pass, roots);
  if (hooks.checker)
    return hooks.checker->check(roots, "pass '" + pass.name + "'");
  return !hooks.verifyEach || verifyAll(changed);
}

bool Pipeline::runElements(ArrayRef<Operation *> roots, const PipelineHooks &hooks) const {
  return llvm::all_of(elements, [&](const Pipeline &element) {
    if (element.pass.run)
      return runPass(element.pass, roots, hooks);
    SmallVector<Operation *> nested = getChildren(roots);
    llvm::erase_if(nested, [&](Operation *op) { return !element.accepts(op); });
    return nested.empty() || element.runElements(nested, hooks);
  });
}

bool Pipeline::run(Operation *root, const PipelineHooks &hooks) const {
  if (anchor != "any" && !accepts(root))
    return root->emitOpError() << "cannot run a pipeline for '" << anchor << "'";
  return runElements(root, hooks);
}

} // namespace opsmith
