#include "Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

#include <map>

using namespace opsmith;
using namespace opsmith::suite;

void suite::report(const Excerpt &where, Severity severity, const Twine &message) {
  using llvm::WithColor;
  std::string place = llvm::formatv("{0}:{1}:{2}", where.file, where.line, where.column);
  (severity == Severity::Error     ? WithColor::error(llvm::errs(), place)
   : severity == Severity::Warning ? WithColor::warning(llvm::errs(), place)
                                   : WithColor::note(llvm::errs(), place))
      << StringRef(message.str()).rtrim() << '\n';
}

static bool isShipped(const Excerpt &excerpt) {
  return StringRef(excerpt.file).starts_with("opsmith/");
}

bool Coverage::Entry::hasFired() const {
  return llvm::any_of(holders,
                      [](auto holder) { return holder.first->checks[holder.second].hasFired(); });
}

bool Coverage::Entry::isMissed() const {
  return !isBorrowed && (getCheck().mustFire || getCheck().kind == Check::Rule) && !hasFired();
}

Coverage::Coverage(std::deque<Definition> &definitions, DialectRegistry tested)
    : definitions(definitions), tested(tested) {
  // A class's rule reads differently in each op. A part's checks share a place, and differ in text.
  using Key = std::tuple<StringRef, uint32_t, uint32_t, StringRef>;
  auto getKey = [](const Check &check) {
    return Key(check.where->file, check.where->line, check.where->column,
               check.kind == Check::Rule ? StringRef() : StringRef(check.description));
  };
  std::map<Key, size_t> positions;
  for (Definition &definition : definitions) {
    if (!llvm::is_contained(tested, definition.dialect))
      continue;
    for (auto [index, check] : llvm::enumerate(definition.checks)) {
      auto [position, isNew] = positions.try_emplace(getKey(check), entries.size());
      if (isNew)
        entries.push_back(
            {.isBorrowed = isShipped(*check.where) && !isShipped(definition.dialect->source)});
      entries[position->second].holders.emplace_back(&definition, index);
    }
  }
  for (const Definition &definition : definitions)
    if (!llvm::is_contained(tested, definition.dialect))
      for (const Check &check : definition.checks)
        if (auto position = positions.find(getKey(check)); position != positions.end())
          entries[position->second].isBorrowed = true;
}

bool Coverage::reportUnfired() const {
  constexpr size_t kMaxNames = 3;
  bool hasDead = false;
  for (const Entry &entry : entries) {
    // A definition with no instance has had its error.
    SmallVector<StringRef> names;
    for (const Definition *definition : llvm::make_first_range(entry.holders))
      if (!definition->instances.empty() && !llvm::is_contained(names, definition->quotedName))
        names.push_back(definition->quotedName);
    const Check &check = entry.getCheck();
    if (names.empty() || !entry.isMissed())
      continue;
    std::string text = "nothing makes " + check.description + " fire in " +
                       llvm::join(ArrayRef(names).take_front(kMaxNames), " or ") +
                       (names.size() > kMaxNames ? " or the other ops that have it" : "");
    if (check.mustFire)
      report(*check.where, Severity::Error, text);
    else
      report(*check.where, Severity::Warning, text + "; it only infers a type");
    hasDead |= check.mustFire;
  }
  if (hasDead)
    llvm::WithColor::note() << "delete what earlier checks imply; for anything else, add an input "
                               "that breaks it to `counterexamples`\n";
  return !hasDead;
}

namespace {

struct Row {
  struct Count {
    size_t fired = 0;
    size_t all = 0;
    std::string str() const { return llvm::formatv("{0}/{1}", fired, all); }
  };

  size_t numDefinitions = 0;
  size_t numExamples = 0;
  size_t numDerived = 0;
  size_t numInputs = 0;
  Count constraints;
  Count rules;
};

} // namespace

void Coverage::printTable(raw_ostream &os) const {
  static constexpr const char *kLayout = "{0,-16} {1,11} {2,9} {3,8} {4,12} {5,9} {6,7}\n";
  auto printRow = [&](StringRef name, DialectRegistry dialects) {
    auto isCounted = [&](const Definition *definition) {
      return llvm::is_contained(dialects, definition->dialect);
    };
    Row row;
    for (const Definition &definition : definitions) {
      if (!isCounted(&definition))
        continue;
      ++row.numDefinitions;
      row.numExamples += definition.source->examples.size();
      row.numDerived += definition.isDerived ? 1 : 0;
      row.numInputs +=
          llvm::count_if(definition.checks, [](const Check &check) { return check.hasFired(); });
    }
    for (const Entry &entry : entries) {
      const Check &check = entry.getCheck();
      bool isRule = check.kind == Check::Rule;
      if (llvm::none_of(llvm::make_first_range(entry.holders), isCounted) ||
          !(entry.hasFired() || entry.isMissed()))
        continue;
      Row::Count &count = isRule ? row.rules : row.constraints;
      ++count.all;
      count.fired += entry.hasFired() ? 1 : 0;
    }
    os << llvm::formatv(kLayout, name, row.numDefinitions, row.numExamples, row.numDerived,
                        row.constraints.str(), row.rules.str(), row.numInputs);
  };
  os << llvm::formatv(kLayout, "dialect", "definitions", "examples", "derived", "constraints",
                      "rules", "cases");
  for (const DialectInfo *dialect : tested)
    printRow(dialect->name, dialect);
  if (tested.size() > 1)
    printRow("total", tested);
}
