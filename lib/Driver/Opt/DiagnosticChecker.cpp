#include "DiagnosticChecker.h"

#include "opsmith/IR/LocationScale.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

using namespace opsmith;

/// In the order of `Severity`.
constexpr StringLiteral kSeverityNames[] = {"error", "warning", "remark", "note"};

static StringRef getName(Severity severity) { return kSeverityNames[static_cast<int>(severity)]; }

/// The text is literal, but for what lies between `{{` and `}}`.
static std::string makePattern(StringRef text) {
  std::string pattern;
  while (!text.empty()) {
    auto [literal, rest] = text.split("{{");
    auto [expression, after] = rest.split("}}");
    pattern += llvm::Regex::escape(literal);
    if (!expression.empty())
      pattern += ("(" + expression + ")").str();
    text = after;
  }
  return pattern;
}

/// `llvm::Regex` copies a group for each repeat, and crashes if that exhausts memory.
static bool repeatsTooOften(StringRef pattern) {
  constexpr uint64_t kMaxCopies = 4096;
  uint64_t copies = 1;
  for (StringRef rest : llvm::drop_begin(llvm::split(pattern, "){"))) {
    uint64_t most = 1, count = 0;
    while (!rest.consumeInteger(10, count)) {
      most = std::max(most, count);
      rest.consume_front(",");
    }
    copies = llvm::SaturatingMultiply(copies, most);
  }
  return copies > kMaxCopies;
}

namespace {
/// The parts of `expected-KIND[-re] [@TARGET] {{TEXT}}`.
struct Comment {
  const char *position;
  Severity severity;
  bool isPattern;
  StringRef target;
  StringRef text;
};
} // namespace

static bool isTarget(StringRef target) {
  int32_t offset = 0;
  if (target.consume_front("+") || target.consume_front("-"))
    return !target.getAsInteger(10, offset) && offset >= 0;
  return target == "above" || target == "below" || target == "unknown";
}

static std::optional<Comment> findComment(StringRef line) {
  constexpr StringLiteral kPrefix = "expected-";
  size_t at = line.find(kPrefix);
  size_t end = at == StringRef::npos ? at : line.rfind("}}");
  for (; at < end && end != StringRef::npos; at = line.find(kPrefix, at + 1)) {
    StringRef rest = line.slice(at + kPrefix.size(), end);
    const auto *name =
        llvm::find_if(kSeverityNames, [&](StringRef name) { return rest.consume_front(name); });
    Comment comment{line.begin() + at, static_cast<Severity>(name - kSeverityNames),
                    rest.consume_front("-re")};
    rest = rest.ltrim();
    if (rest.consume_front("@")) {
      rest = rest.ltrim();
      comment.target = rest.substr(0, rest.find_first_of(" \t{"));
      if (!isTarget(comment.target))
        continue;
      rest = rest.drop_front(comment.target.size()).ltrim();
    }
    if (name != std::end(kSeverityNames) && rest.consume_front("{{")) {
      comment.text = rest;
      return comment;
    }
  }
  return std::nullopt;
}

DiagnosticChecker::DiagnosticChecker(Context &context, StringRef text, Location start)
    : context(context),
      report(context.setDiagnosticHandler([this](const Diagnostic &found) { check(found); })),
      file(context.getPosition(start).file) {
  readExpectations(text, start);
  for (Expectation &expectation : expectations)
    expectationsByLine[expectation.line].push_back(&expectation);
}

void DiagnosticChecker::readExpectations(StringRef text, Location start) {
  // `above` and `below` mean the closest line that holds no expectation.
  int64_t number = context.getPosition(start).line;
  int64_t lastPlainLine = 0;
  SmallVector<size_t, 4> awaitingLine;
  for (StringRef rest = text; !rest.empty(); ++number) {
    StringRef line;
    std::tie(line, rest) = rest.split('\n');
    std::optional<Comment> comment = findComment(line);
    if (!comment) {
      lastPlainLine = number;
      for (size_t index : std::exchange(awaitingLine, {}))
        expectations[index].line = number;
      continue;
    }

    size_t distance = LocationScale(text.size()).getDistance(comment->position - text.begin());
    Expectation expectation{comment->severity, start.advanced(distance), number, comment->text};
    StringRef target = comment->target;
    int64_t offset = 0;
    if (target == "below")
      awaitingLine.push_back(expectations.size());
    else if (target == "above")
      expectation.line = lastPlainLine;
    else if (target == "unknown")
      expectation.line = 0;
    else if (!target.ltrim('+').getAsInteger(10, offset))
      expectation.line += offset;

    std::string pattern = comment->isPattern ? makePattern(comment->text) : "";
    std::string error = "its groups repeat too often";
    if (comment->isPattern &&
        (repeatsTooOften(pattern) || !expectation.pattern.emplace(pattern).isValid(error)))
      fail(expectation.location, "invalid regular expression: " + error);
    expectations.push_back(std::move(expectation));
  }
}

void DiagnosticChecker::fail(Location location, const Twine &message) {
  hasFailed = true;
  report({Severity::Error, location, message.str()});
}

void DiagnosticChecker::check(const Diagnostic &diagnostic) {
  SourcePosition position = context.getPosition(diagnostic.location);
  int64_t line = position.file == file ? position.line : 0;
  bool isExpected = false;
  for (Expectation *expectation : expectationsByLine.lookup(line)) {
    if (expectation->severity != diagnostic.severity)
      continue;
    if (expectation->pattern ? expectation->pattern->match(diagnostic.message)
                             : StringRef(diagnostic.message).contains(expectation->text))
      isExpected = expectation->isMet = true;
  }
  if (!isExpected)
    fail(diagnostic.location,
         "unexpected " + getName(diagnostic.severity) + ": " + diagnostic.message);
  for (const Diagnostic &note : diagnostic.notes)
    check(note);
}

bool DiagnosticChecker::finish() {
  for (const Expectation &expectation : expectations)
    if (!expectation.isMet)
      fail(expectation.location, "expected " + getName(expectation.severity) + " \"" +
                                     expectation.text + "\" was not produced");
  return !hasFailed;
}
