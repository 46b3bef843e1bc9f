/// The part of the search that is the same for ops, and for attributes and types.
#pragma once

#include "Population.h"
#include "Search.h"
#include "Trial.h"
#include "Values.h"

#include "opsmith/Asm/Parser.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

namespace opsmith::suite {

/// One search in one context, whose mutants are of type `T`.
template <typename T> class Engine {
public:
  Engine(Definition &definition, const Goal &goal, const Resources &resources, uint64_t round)
      : definition(definition), goal(goal), resources(resources), context(resources.dialects),
        random(llvm::xxh3_64bits((Twine(definition.quotedName) + " " + Twine(resources.seed) + " " +
                                  Twine(goal.variant) + " " + Twine(goal.patience) + " " +
                                  Twine(round))
                                     .str())),
        values(context, random, resources.samples), population(random),
        best(definition.checks.size() + 1) {
    context.setDiagnosticHandler([this](const Diagnostic &found) { diagnostics.push_back(found); });
    values.learn(definition);
  }
  virtual ~Engine() = default;

  /// Returns how many mutants in a row have brought nothing new, counting from `idle`; or the
  /// goal's patience, if there is no more to do.
  unsigned run(unsigned idle) {
    start();
    for (unsigned i = 0; i < kMutantsPerContext && idle < goal.patience; ++i, ++idle) {
      if (goal.isPolishing) {
        offer(mutate({population.pickSeed()}), Origin::Seed);
        continue;
      }
      SmallVector<size_t> wanted = getWanted();
      // An instance that has just been built is seldom the plainest.
      if (wanted.empty() && (!best.back() || idle >= kPolishing)) {
        idle = goal.patience;
        break;
      }
      if (offer(breed(wanted.empty() ? getValidDepth() : random.pick(wanted)), Origin::Remote))
        idle = 0;
    }
    for (auto [depth, finding] : llvm::enumerate(best))
      if (finding && (goal.isPolishing || depth == getValidDepth()))
        record(getFile(simplify(finding->mutant,
                                finding->origin == Origin::Remote && depth != getValidDepth())),
               depth);
    return idle;
  }

protected:
  using Member = typename Population<T>::Member;
  /// How a mutant came about. One that is close to a valid input shows best what a check is for.
  enum class Origin : uint8_t { OneBrokenPart, Seed, Remote };

  /// Adds the seeds, and offers the mutants that need no search.
  virtual void start() = 0;
  /// An instance that meets its constraints, made from nothing.
  virtual T invent() = 0;
  virtual T mutate(const Member &parent) = 0;
  /// Nothing for a mutant that is of no use.
  virtual std::optional<Outcome> evaluate(T mutant) = 0;
  virtual size_t getSize(T mutant) = 0;
  virtual std::string getFile(T mutant) = 0;
  /// A smaller mutant with the same outcome.
  virtual T simplify(T mutant, bool /*trimsSubject*/) { return mutant; }
  virtual void addSeed(T valid) = 0;

  size_t getValidDepth() const { return definition.checks.size(); }
  bool isWanted(const Check &check) const {
    return goal.isPolishing ? !llvm::is_contained(definition.counterexamples, check.input)
                            : !check.hasFired();
  }

  /// Reads `diagnostics`. An error from a C++ verifier counts as one besides those of the checks.
  Outcome getOutcome(function_ref<bool(const Diagnostic &)> isAboutSubject) {
    Outcome outcome{getValidDepth()};
    for (Diagnostic &diagnostic : diagnostics) {
      std::optional<size_t> check =
          isAboutSubject(diagnostic) ? definition.findCheck(diagnostic) : std::nullopt;
      if (check)
        outcome.depth = *check;
      else if (outcome.numOtherErrors++ == 0)
        outcome.otherCause = diagnostic.cause.entry;
      if (check || outcome.message.empty())
        outcome.message = std::move(diagnostic.message);
    }
    return outcome;
  }

  /// Returns whether the mutant is the first to fire its check, or the first that is valid.
  bool offer(T mutant, Origin origin) {
    std::optional<Outcome> outcome = evaluate(mutant);
    if (!outcome)
      return false;
    size_t depth = outcome->depth;
    const Check *check = depth == getValidDepth() ? nullptr : &definition.checks[depth];
    if (check && (!definition.obstacle || definition.obstacle < check))
      definition.obstacle = check;
    if (!goal.isPolishing && (!check || !check->isAboutOnePart()))
      if (Member *member = population.admit(mutant, *outcome))
        member->hints = values.learnFromText(StringRef(outcome->message).split("' ").second);

    std::optional<Finding> &old = best[depth];
    Finding found{mutant, outcome->numOtherErrors, origin, getSize(mutant)};
    bool isFirstValid = !check && definition.instances.empty();
    bool isUseful =
        check ? isWanted(*check) && (!old || found.isPlainerThan(*old))
              : found.numOtherErrors == 0 && (isFirstValid || (old && found.isPlainerThan(*old)));
    if (!isUseful || !record(getFile(mutant), depth))
      return false;
    old = found;
    if (isFirstValid)
      addSeed(mutant);
    return check || isFirstValid;
  }

  /// Takes the file as the input of a check, or as the valid instance, if a trial bears that out.
  bool record(std::string file, size_t depth) {
    Trial trial(resources.dialects, file);
    if (depth == getValidDepth() ? !trial.isValid() : !trial.fires(definition, depth))
      return false;
    if (depth == getValidDepth()) {
      definition.instances = {std::move(file)};
      definition.isDerived = true;
    } else {
      definition.checks[depth].input = std::move(file);
    }
    return true;
  }

  /// Parses a file, and learns what it holds. Null if it does not parse.
  Operation *read(StringRef file) {
    Operation *module = parseModule(context, file, "", {.allowUnregistered = true});
    if (module)
      walkAttributes(module, [&](Attribute attr) { values.learn(attr); });
    return module;
  }

  Definition &definition;
  const Goal &goal;
  const Resources &resources;
  Context context;
  Random random;
  Values values;
  Population<T> population;
  std::vector<Diagnostic> diagnostics;

private:
  /// An arena frees nothing, so a long search starts afresh after this many mutants.
  static constexpr unsigned kMutantsPerContext = 40000;
  static constexpr unsigned kPolishing = 100;

  struct Finding {
    bool isPlainerThan(const Finding &other) const {
      return std::tie(numOtherErrors, origin, size) <
             std::tie(other.numOtherErrors, other.origin, other.size);
    }

    T mutant;
    size_t numOtherErrors;
    Origin origin;
    size_t size;
  };

  SmallVector<size_t> getWanted() const {
    if (definition.instances.empty())
      return {getValidDepth()};
    return llvm::filter_to_vector(goal.checks,
                                  [&](size_t i) { return !definition.checks[i].hasFired(); });
  }

  T breed(size_t depth) {
    if (population.empty() || (definition.instances.empty() && random.oneIn(8)))
      return invent();
    return mutate(population.pick(depth));
  }

  /// For each depth, the plainest mutant that this search has recorded.
  std::vector<std::optional<Finding>> best;
};

} // namespace opsmith::suite
