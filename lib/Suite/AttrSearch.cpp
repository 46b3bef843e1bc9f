#include "Engine.h"

#include "opsmith/Asm/Printer.h"

using namespace opsmith;
using namespace opsmith::suite;

namespace {

class AttrSearch : public Engine<Attribute> {
public:
  using Engine::Engine;

  /// The texts of a few valid instances.
  std::vector<std::string> samples;

private:
  void start() override {
    for (const std::string &file : definition.instances)
      walkAttributes(read(file), [&](Attribute attr) {
        if (attr.getInfo() == definition.attr)
          addSeed(attr);
      });
  }

  void addSeed(Attribute valid) override {
    constexpr size_t kMaxSamples = 3;
    population.addSeed(valid);
    if (std::string text = toString(valid);
        samples.size() < kMaxSamples && !llvm::is_contained(samples, text))
      samples.push_back(text);
    if (std::exchange(hasBrokenParts, true))
      return;
    for (auto [index, check] : llvm::enumerate(definition.checks))
      if (check.kind == Check::Constraint && isWanted(check))
        breakParameter(valid, index);
  }

  void breakParameter(Attribute valid, size_t index) {
    const Check &check = definition.checks[index];
    const SlotInfo &slot = definition.attr->slots[check.part];
    Attribute wrong = values.findFailing(*slot.constraint, *check.cause.link, false);
    SmallVector<Attribute> parameters(valid.getChildren());
    if (!wrong)
      return;
    // One optional parameter may need another before it can be written.
    for (auto [parameter, info] : llvm::zip_equal(parameters, definition.attr->slots))
      if (!parameter && &info <= &slot)
        parameter = values.findMeeting(info);
    if (check.cause.link->base) {
      parameters[check.part] = wrong;
      offer(definition.attr->get(context, parameters), Origin::OneBrokenPart);
      return;
    }
    // A printer cannot be given a parameter of the wrong kind, so that goes in as text.
    if (llvm::is_contained(ArrayRef(parameters).take_front(check.part + 1), Attribute()))
      return;
    std::string text = toString(definition.attr->get(context, parameters));
    std::string right = toString(parameters[check.part]);
    for (size_t at = text.find(right); at != std::string::npos; at = text.find(right, at + 1))
      if (record(fileHolding(std::string(text).replace(at, right.size(), toString(wrong))), index))
        return;
  }

  Attribute invent() override { return values.inventDeclared(*definition.attr); }

  Attribute mutate(const Member &parent) override {
    Attribute mutant = parent.value;
    ArrayRef<Attribute> hints = parent.hints;
    do {
      Attribute changed = hints.empty() || !random.oneIn(4)
                              ? values.varyParameter(mutant)
                              : values.adapt(random.pick(hints), mutant);
      if (changed && changed.getInfo() == definition.attr)
        mutant = changed;
    } while (!goal.isPolishing && random.oneIn(3));
    return mutant;
  }

  std::optional<Outcome> evaluate(Attribute mutant) override {
    for (Attribute parameter : mutant.getChildren())
      if (parameter && !values.isWritable(parameter))
        return std::nullopt;
    diagnostics.clear();
    if (definition.attr->verify)
      definition.attr->verify(mutant, {});
    Outcome outcome = getOutcome([](const Diagnostic &) { return true; });
    // Most parameters are numbers, so every one counts as different.
    outcome.flavor = mutant.getStorage()->id;
    outcome.numLiterals = std::popcount(values.findLiterals(mutant));
    return isPrintable(mutant) ? std::optional(outcome) : std::nullopt;
  }

  /// Whether the parameters are of the kinds that the printer takes them for.
  bool isPrintable(Attribute mutant) {
    for (auto [slot, parameter] : llvm::zip_equal(definition.attr->slots, mutant.getChildren())) {
      const Constraint *root = slot.constraint;
      while (root->base)
        root = root->base;
      if (parameter ? !values.meets(root, parameter) : slot.presence == Presence::Required)
        return false;
    }
    return true;
  }

  size_t getSize(Attribute mutant) override { return toString(mutant).size(); }
  std::string getFile(Attribute mutant) override { return fileHolding(toString(mutant)); }

  bool hasBrokenParts = false;
};

} // namespace

void suite::searchAttr(Definition &definition, const Goal &goal, Resources &resources) {
  for (unsigned idle = 0, round = 0; idle < goal.patience; ++round) {
    AttrSearch search(definition, goal, resources, round);
    idle = search.run(idle);
    for (std::string &sample : search.samples)
      if (!llvm::is_contained(resources.samples, sample))
        resources.samples.push_back(std::move(sample));
  }
}
