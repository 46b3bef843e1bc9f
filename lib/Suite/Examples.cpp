#include "Examples.h"

#include "Report.h"
#include "Trial.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace opsmith;
using namespace opsmith::suite;

/// Of other definitions' examples, how many each search starts from.
constexpr size_t kMaxBorrowed = 3;

/// An attribute or type may stand alone, in place of a file.
static bool isBare(const Definition &definition, StringRef text) {
  text = text.ltrim();
  return definition.attr && text.consume_front(definition.attr->isType ? "!" : "#") &&
         text.consume_front(definition.dialect->name) &&
         (text.starts_with('.') || text.starts_with('<'));
}

/// The example as a file of its own, with its indentation taken off.
static std::string getFile(const Definition &definition, const Excerpt &example) {
  StringRef text = StringRef(example.text).rtrim();
  if (isBare(definition, text))
    return fileHolding(text.ltrim());
  size_t indent = StringRef::npos;
  for (StringRef line : llvm::split(text, '\n'))
    indent = std::min(indent, line.find_first_not_of(" \t"));
  std::string file;
  for (StringRef line : llvm::split(text, '\n'))
    if (!line.trim().empty())
      file += (line.substr(indent) + "\n").str();
  return file;
}

/// Runs an example so that its diagnostics point into the .td file, if that has it as it is.
static std::string printDiagnostics(const Definition &definition, const Excerpt &example,
                                    DialectRegistry dialects) {
  if (!example.isVerbatim || isBare(definition, example.text))
    return Trial(dialects, getFile(definition, example), "<example>").printDiagnostics();
  std::string padding = std::string(example.line - 1, '\n') + std::string(example.column - 1, ' ');
  return Trial(dialects, padding + example.text, example.file).printDiagnostics();
}

/// The `OpInfo` or `AttrInfo` of everything in a module.
static llvm::SetVector<const void *> findUsed(Operation *module) {
  llvm::SetVector<const void *> used;
  module->walkPostOrder([&](Operation *op) { used.insert(&op->getInfo()); });
  walkAttributes(module, [&](Attribute attr) { used.insert(attr.getInfo()); });
  return used;
}

static const void *getInfo(const Definition &definition) {
  return definition.op ? static_cast<const void *>(definition.op) : definition.attr;
}

static bool checkExample(const Definition &definition, const Excerpt &example, Trial &trial) {
  std::string fault =
      !trial.isValid()
          ? "does not verify\n" + printDiagnostics(definition, example, trial.context.getDialects())
      : !findUsed(trial.module).contains(getInfo(definition)) ? "does not use it"
                                                              : findRoundTripFault(trial);
  if (!fault.empty())
    report(example, Severity::Error, "this example of " + definition.quotedName + " " + fault);
  return fault.empty();
}

static bool readCounterexample(Definition &definition, const Excerpt &example,
                               DialectRegistry dialects) {
  std::string file = getFile(definition, example);
  Trial trial(dialects, file);
  // A typing mistake must not pass for a broken rule.
  bool isRejected = false;
  for (const Diagnostic &diagnostic : trial.diagnostics) {
    std::optional<size_t> check = definition.findCheck(diagnostic);
    if (check && !definition.checks[*check].hasFired())
      definition.checks[*check].input = file;
    isRejected |= check.has_value();
    if (trial.module)
      trial.module->walkPostOrder([&](Operation *op) {
        isRejected |= &op->getInfo() == definition.op && op->getLocation() == diagnostic.location;
      });
  }
  if (isRejected)
    definition.counterexamples.push_back(file);
  else
    report(example, Severity::Error,
           "this counterexample of " + definition.quotedName +
               (trial.isValid() ? " verifies"
                                : " fails for another reason\n" +
                                      printDiagnostics(definition, example, dialects)));
  return isRejected;
}

bool suite::readExamples(std::deque<Definition> &definitions, DialectRegistry tested,
                         DialectRegistry loaded) {
  bool succeeded = true;
  llvm::DenseMap<const void *, std::vector<std::string>> borrowed;
  for (Definition &definition : definitions) {
    bool isTested = llvm::is_contained(tested, definition.dialect);
    for (const Excerpt &example : definition.source->examples) {
      std::string file = getFile(definition, example);
      Trial trial(loaded, file);
      if (isTested)
        succeeded &= checkExample(definition, example, trial);
      if (!trial.isValid())
        continue;
      for (const void *info : findUsed(trial.module)) {
        if (info == getInfo(definition))
          definition.instances.push_back(file);
        else if (borrowed[info].size() < kMaxBorrowed)
          borrowed[info].push_back(file);
      }
    }
    definition.numOwnExamples = definition.instances.size();
    if (isTested)
      for (const Excerpt &example : definition.source->counterexamples)
        succeeded &= readCounterexample(definition, example, loaded);
  }
  for (Definition &definition : definitions)
    llvm::append_range(definition.instances, borrowed.lookup(getInfo(definition)));
  return succeeded;
}
