#include "Trial.h"

#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

using namespace opsmith;
using namespace opsmith::suite;

Trial::Trial(DialectRegistry dialects, StringRef text, StringRef name, bool allowUnregistered)
    : context(dialects) {
  context.setDiagnosticHandler([this](const Diagnostic &found) { diagnostics.push_back(found); });
  module = parseModule(context, text, name, {allowUnregistered});
  if (module)
    verify(module);
}

bool Trial::fires(const Definition &definition, size_t check) const {
  return llvm::any_of(
      diagnostics, [&](const Diagnostic &found) { return definition.findCheck(found) == check; });
}

std::string Trial::printDiagnostics() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const Diagnostic &diagnostic : diagnostics)
    context.print(diagnostic, os);
  return text;
}

static bool isEmpty(Attribute attr) {
  if (auto integer = attr.as<IntegerAttr>())
    return integer.getInt() == 0;
  auto isEmptyDictionary = [](Attribute element) {
    return element.is<DictionaryAttr>() && element.getChildren().empty();
  };
  return (attr.is<DenseArrayAttr>() && attr.getInts().empty()) ||
         (attr.is<ArrayAttr>() && llvm::all_of(attr.getChildren(), isEmptyDictionary));
}

/// The generic form, less the defaults that are written out, which a custom form may drop.
static std::string toComparableText(Operation *module, bool ignoresEmpty) {
  module->walkPostOrder([&](Operation *op) {
    for (auto [slot, attr] : llvm::zip_equal(op->getInfo().slots, op->getSlots()))
      if (slot.presence == Presence::DefaultedOptional
              ? attr == op->getContext().getDefault(slot)
              : slot.presence == Presence::Optional && ignoresEmpty && isEmpty(attr))
        attr = {};
  });
  return toString(module, {.generic = true});
}

static std::string showFirstDifference(StringRef before, StringRef after) {
  while (!before.empty() && before.split('\n').first == after.split('\n').first) {
    before = before.split('\n').second;
    after = after.split('\n').second;
  }
  return ("  before: " + before.split('\n').first.trim() +
          "\n  after:  " + after.split('\n').first.trim() + "\n")
      .str();
}

std::string suite::findRoundTripFault(Trial &trial, bool ignoresEmpty) {
  std::pair<std::string, std::string> forms[] = {
      {"generic form", toString(trial.module, {.generic = true})},
      {"custom form", toString(trial.module)}};
  std::string before = toComparableText(trial.module, ignoresEmpty);
  for (const auto &[form, text] : forms) {
    Trial again(trial.context.getDialects(), text, "<" + form + ">");
    if (!again.isValid())
      return "cannot be read back from its " + form + "\n" + again.printDiagnostics();
    if (std::string after = toComparableText(again.module, ignoresEmpty); after != before)
      return "changes when it is read back from its " + form + "\n" +
             showFirstDifference(before, after);
  }
  return "";
}

std::string suite::toFile(Operation *module) {
  constexpr StringLiteral kOpening = "\"builtin.module\"() ({";
  constexpr StringLiteral kClosing = "}) : () -> ()";
  std::string whole = toString(module, {.generic = true});
  SmallVector<StringRef> lines;
  StringRef(whole).rtrim().split(lines, '\n');
  auto *opening = llvm::find(lines, kOpening);
  auto *closing = std::find(opening, lines.end(), kClosing);
  if (closing == lines.end() || module->getRegion().front()->empty())
    return whole;
  std::string text;
  for (const StringRef &line : lines)
    if (&line != opening && &line != closing)
      text += (line.substr(&line > opening && &line < closing ? 2 : 0) + "\n").str();
  return text;
}

std::string suite::fileHolding(StringRef attribute) {
  return ("module attributes {suite.value = " + attribute + "} {}\n").str();
}

void suite::walkAttributes(Operation *root, function_ref<void(Attribute)> visit) {
  llvm::SetVector<Attribute> found;
  root->walkPostOrder([&](Operation *op) {
    found.insert_range(op->getResults().getTypes());
    found.insert_range(op->getSlots());
    found.insert(op->getExtraAttrs());
    for (Region &region : op->getRegions())
      for (Block *block : region)
        found.insert_range(ValueRange(block->getArguments()).getTypes());
  });
  for (size_t i = 0; i < found.size(); ++i) {
    if (Attribute attr = found[i]) {
      visit(attr);
      found.insert_range(attr.getChildren());
    }
  }
}
