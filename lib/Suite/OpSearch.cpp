#include "Engine.h"
#include "Mutator.h"

#include "opsmith/Verify/Verifier.h"

#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

using namespace opsmith;
using namespace opsmith::suite;

namespace {

/// How much larger than the largest seed a mutant may grow, as `Specimen::getSize` counts.
constexpr size_t kMaxGrowth = 1500;

/// Names the mutant on which a C++ verifier crashes.
class CrashNote : public llvm::PrettyStackTraceEntry {
public:
  explicit CrashNote(Specimen specimen) : specimen(specimen) {}
  void print(raw_ostream &os) const override {
    os << "The verifier suite was verifying:\n" << toFile(specimen.getRoot());
  }

private:
  Specimen specimen;
};

class OpSearch : public Engine<Specimen> {
public:
  using Engine::Engine;

private:
  void start() override {
    for (const std::string &file : definition.instances)
      forEachInstance(file, [&](Specimen specimen) { addSeed(specimen); });
    // What earlier searches have found, and the author has written, is there to go on from.
    std::vector<std::string> invalid = definition.counterexamples;
    for (const Check &check : definition.checks)
      if (!check.isAboutOnePart() && check.hasFired())
        invalid.push_back(check.input);
    for (const std::string &file : invalid)
      forEachInstance(file, [&](Specimen specimen) { offer(specimen, Origin::Remote); });
    if (definition.instances.empty())
      for (const std::string &file : resources.hosts)
        hosts.emplace_back(read(file), nullptr);
  }

  void forEachInstance(StringRef file, function_ref<void(Specimen)> visit) {
    constexpr size_t kMaxPerFile = 4;
    SmallVector<Operation *> instances;
    Operation *module = read(file);
    if (!module)
      return;
    module->walkPostOrder([&](Operation *op) {
      if (&op->getInfo() == definition.op && instances.size() < kMaxPerFile)
        instances.push_back(op);
    });
    for (Operation *op : instances) {
      Specimen specimen(module, op);
      maxSize = std::max(maxSize, specimen.getSize() + kMaxGrowth);
      visit(specimen);
    }
  }

  void addSeed(Specimen valid) override {
    Specimen bare = simplify(valid, /*trimsSubject=*/false);
    // Most rules look only at the op, and bare specimens are quicker and give plainer inputs.
    for (Specimen seed : {valid, bare, bare})
      population.addSeed(seed);
    if (std::exchange(hasBrokenParts, true))
      return;
    for (const Check &check : definition.checks) {
      if (!check.isAboutOnePart() || !isWanted(check))
        continue;
      Specimen mutant = bare.clone();
      mutator.breakPart(mutant, check);
      offer(mutant, Origin::OneBrokenPart);
    }
  }

  Specimen invent() override {
    // Most ops need no host, and are plainer without one.
    bool isAlone = hosts.empty() || numInvented++ < 8 || random.oneIn(2);
    Specimen fresh = isAlone ? Specimen(context) : random.pick(hosts).clone();
    mutator.plant(fresh, *definition.op);
    return fresh;
  }

  Specimen mutate(const Member &parent) override {
    Specimen mutant = parent.value.clone();
    mutator.mutate(mutant, parent.hints, goal.isPolishing);
    return mutant;
  }

  std::optional<Outcome> evaluate(Specimen mutant) override {
    Operation *subject = mutant.getSubject();
    if (!subject || mutant.getSize() > maxSize)
      return std::nullopt;
    CrashNote note(mutant);
    diagnostics.clear();
    verify(mutant.getRoot());
    Outcome outcome = getOutcome(Specimen::isAboutSubject);
    for (ValueRange list : {subject->getOperands(), subject->getResults()})
      for (Value value : list.takeFront(std::min<size_t>(list.size(), 6)))
        outcome.addPart(value.getType(), values.findLiterals(value.getType()));
    for (Attribute attr : subject->getSlots())
      outcome.addPart(attr, values.findLiterals(attr));
    outcome.flavor += std::min<size_t>(mutant.getOps().size(), 8);
    return outcome;
  }

  size_t getSize(Specimen mutant) override { return mutant.getSize(); }
  std::string getFile(Specimen mutant) override { return toFile(mutant.getRoot()); }

  Specimen simplify(Specimen mutant, bool trimsSubject) override {
    std::optional<Outcome> before = evaluate(mutant);
    return shrink(mutant, trimsSubject, [&](Specimen smaller) {
      std::optional<Outcome> after = evaluate(smaller);
      if (!before || !after || after->depth != before->depth ||
          after->numOtherErrors > before->numOtherErrors)
        return false;
      before = after;
      return true;
    });
  }

  Mutator mutator{context, random, values, *definition.dialect};
  std::vector<Specimen> hosts;
  size_t maxSize = kMaxGrowth;
  size_t numInvented = 0;
  bool hasBrokenParts = false;
};

} // namespace

void suite::searchOp(Definition &definition, const Goal &goal, const Resources &resources) {
  for (unsigned idle = 0, round = 0; idle < goal.patience; ++round)
    idle = OpSearch(definition, goal, resources, round).run(idle);
}
