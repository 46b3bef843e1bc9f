#include "opsmith/Suite/Suite.h"

#include "Examples.h"
#include "LitFiles.h"
#include "Report.h"
#include "Search.h"
#include "Trial.h"

#include "opsmith/Support/Files.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/WithColor.h"

using namespace opsmith;
using namespace opsmith::suite;

/// The patience of the first search of each definition. Many inherited rules cannot fire in a given
/// op, so only what has fired nowhere gets the full effort.
constexpr unsigned kFirstPatience = 600;
/// Of the files that hold other ops, how many an op with no example is tried in.
constexpr size_t kMaxHosts = 24;
/// How many more instances are derived when the first does not round-trip.
constexpr unsigned kNumRetries = 3;

namespace {

class Suite {
public:
  Suite(DialectRegistry loaded, DialectRegistry tested, const SuiteOptions &options);
  bool run();

private:
  void addDefinitions(const DialectInfo &dialect);
  bool isTested(const Definition &definition) const {
    return llvm::is_contained(tested, definition.dialect);
  }
  void search(Definition &definition, const Goal &goal);
  void findHosts(const Definition &guest);
  void searchEach();
  void searchForUnfired(const Coverage &coverage);
  std::string findFault(const Definition &definition) const;
  bool checkInstance(Definition &definition);
  bool writeLitFiles();

  DialectRegistry tested;
  const SuiteOptions &options;
  llvm::SetVector<const DialectInfo *> dialects;
  /// A dialect's come after those of the dialects that it depends on, whose types they may need.
  std::deque<Definition> definitions;
  Resources resources;
};

} // namespace

Suite::Suite(DialectRegistry loaded, DialectRegistry tested, const SuiteOptions &options)
    : tested(tested), options(options) {
  for (const DialectInfo *dialect : llvm::concat<const DialectInfo *const>(loaded, tested))
    addDefinitions(*dialect);
  resources = {.dialects = dialects.getArrayRef(), .seed = options.seed};
}

void Suite::addDefinitions(const DialectInfo &dialect) {
  if (!dialects.insert(&dialect))
    return;
  for (const DialectInfo *dependency : dialect.dependencies)
    addDefinitions(*dependency);
  for (const AttrInfo *attr : dialect.attrsAndTypes)
    definitions.emplace_back(dialect, *attr);
  for (const OpInfo *op : dialect.ops)
    definitions.emplace_back(dialect, *op);
}

/// An op may need a parent, or a symbol beside it. Those of its own dialect come first.
void Suite::findHosts(const Definition &guest) {
  resources.hosts.clear();
  for (bool isOwn : {true, false})
    for (const Definition &host : definitions)
      if (host.op && (host.dialect == guest.dialect) == isOwn && !host.instances.empty() &&
          (!host.op->regions.empty() || host.op->hasTrait(trait::Symbol)) &&
          (isOwn || resources.hosts.size() < kMaxHosts))
        resources.hosts.push_back(host.instances.front());
}

void Suite::search(Definition &definition, const Goal &goal) {
  if (definition.attr)
    return searchAttr(definition, goal, resources);
  if (definition.instances.empty())
    findHosts(definition);
  searchOp(definition, goal, resources);
}

void Suite::searchEach() {
  auto searchBriefly = [&](Definition &definition) {
    Goal goal{.patience = std::min(kFirstPatience, options.effort)};
    if (isTested(definition))
      goal.checks = llvm::to_vector(llvm::seq(definition.checks.size()));
    search(definition, goal);
  };
  // Ops need samples of all attributes and types, tested or not.
  for (bool isOp : {false, true}) {
    auto chosen = llvm::make_filter_range(definitions, [&](const Definition &definition) {
      return isOp ? definition.op && isTested(definition) : definition.attr != nullptr;
    });
    for (Definition &definition : chosen)
      searchBriefly(definition);
    // By now there are more samples and hosts.
    for (Definition &definition : chosen) {
      if (definition.instances.empty() && definition.source->examples.empty()) {
        search(definition, {.patience = options.effort});
        searchBriefly(definition);
      }
    }
  }
}

void Suite::searchForUnfired(const Coverage &coverage) {
  // The ops that inherit a rule share the effort, and a short round spares most of them a long one.
  for (unsigned effort : {options.effort / 16, options.effort}) {
    llvm::MapVector<Definition *, Goal> goals;
    for (const Coverage::Entry &entry : coverage.getEntries()) {
      if (!entry.isMissed())
        continue;
      for (auto [definition, check] : entry.holders) {
        Goal &goal = goals[definition];
        goal.checks.push_back(check);
        goal.patience = std::max<unsigned>(goal.patience, (effort / entry.holders.size()) + 1);
      }
    }
    for (auto &[definition, goal] : goals)
      if (!definition->instances.empty())
        search(*definition, goal);
  }
}

/// What goes wrong in the round trip of a derived instance; empty if nothing does.
std::string Suite::findFault(const Definition &definition) const {
  Trial trial(resources.dialects, definition.instances.front());
  return findRoundTripFault(trial, /*ignoresEmpty=*/true);
}

bool Suite::checkInstance(Definition &definition) {
  const Excerpt &name = definition.source->name;
  if (definition.isDerived) {
    std::string fault = findFault(definition);
    // The author has not asked for an instance as odd as a derived one may be.
    for (unsigned i = 1; i <= kNumRetries && !fault.empty(); ++i) {
      Definition other = definition;
      other.instances.clear();
      search(other, {.patience = options.effort, .variant = i});
      if (!other.instances.empty() && findFault(other).empty()) {
        definition.instances = other.instances;
        fault.clear();
      }
    }
    if (!fault.empty())
      report(name, Severity::Error,
             "a valid " + definition.quotedName + " " + fault + "The input was:\n" +
                 definition.instances.front());
    return fault.empty();
  }
  // A broken example has had its error.
  if (!definition.instances.empty() || !definition.source->examples.empty())
    return true;
  report(name, Severity::Error,
         definition.quotedName + " needs an entry in `examples`: no valid instance was found");
  if (const Check *obstacle = definition.obstacle)
    report(*obstacle->where, Severity::Note, "the closest attempt broke " + obstacle->description);
  return false;
}

bool Suite::writeLitFiles() {
  if (std::error_code error = llvm::sys::fs::create_directories(options.litFolder)) {
    llvm::WithColor::error() << "cannot create '" << options.litFolder << "': " << error.message()
                             << '\n';
    return false;
  }
  return llvm::all_of(definitions, [&](Definition &definition) {
    if (!isTested(definition))
      return true;
    search(definition, {.patience = kFirstPatience, .isPolishing = true});
    return writeLitFile(definition, resources.dialects, options.litFolder, options.tool);
  });
}

bool Suite::run() {
  bool succeeded = readExamples(definitions, tested, resources.dialects);
  Coverage coverage(definitions, tested);
  searchEach();
  searchForUnfired(coverage);
  for (Definition &definition : definitions)
    if (isTested(definition))
      succeeded &= checkInstance(definition);
  succeeded &= coverage.reportUnfired();

  std::string table;
  llvm::raw_string_ostream os(table);
  coverage.printTable(os);
  return writeFile("-", table) && succeeded && (options.litFolder.empty() || writeLitFiles());
}

bool opsmith::runVerifierSuite(DialectRegistry loaded, DialectRegistry tested,
                               const SuiteOptions &options) {
  llvm::EnablePrettyStackTrace();
  llvm::setBugReportMsg("A verifier crashed on an invalid input.\n");
  return Suite(loaded, tested, options).run();
}
