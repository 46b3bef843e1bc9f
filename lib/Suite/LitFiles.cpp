#include "LitFiles.h"

#include "Trial.h"

#include "opsmith/Support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace opsmith;
using namespace opsmith::suite;

namespace {

class LitFile {
public:
  explicit LitFile(DialectRegistry dialects) : dialects(dialects) {}

  /// Adds `file` as a part, with a comment for each diagnostic that it gives.
  void addPart(const Twine &title, StringRef file);
  std::string finish(StringRef tool) const;

private:
  DialectRegistry dialects;
  std::vector<std::string> parts;
  bool needsUnregistered = false;
};

} // namespace

/// Adds the comments that expect a diagnostic to those of its line, 0 if it has none.
static void expect(const Diagnostic &diagnostic, const Context &context,
                   std::map<unsigned, std::vector<std::string>> &comments) {
  static constexpr StringLiteral kSeverities[] = {"error", "warning", "remark", "note"};
  unsigned line = context.getPosition(diagnostic.location).line;
  StringRef text =
      StringRef(diagnostic.message).take_until([](char c) { return c == '\n' || c == '\r'; });
  comments[line].push_back(("// expected-" + kSeverities[static_cast<int>(diagnostic.severity)] +
                            (line == 0 ? " @unknown {{" : " @below {{") + text + "}}\n")
                               .str());
  for (const Diagnostic &note : diagnostic.notes)
    expect(note, context, comments);
}

/// An author's own expectations would point at the wrong lines, and a marker would split the part.
static std::string dropDirectives(StringRef file) {
  static const llvm::Regex directive("//( *expected-[a-z]+.*[{][{].*| -----[[:space:]]*)$");
  std::string kept;
  for (StringRef line : llvm::split(file.rtrim(), '\n'))
    if (std::string rest = directive.sub("", line); !StringRef(rest).trim().empty())
      kept += (StringRef(rest).rtrim() + "\n").str();
  return kept;
}

void LitFile::addPart(const Twine &title, StringRef file) {
  std::string input = dropDirectives(file);
  Trial trial(dialects, input);
  Trial strict(dialects, input, "", /*allowUnregistered=*/false);
  needsUnregistered |= !llvm::equal(
      trial.diagnostics, strict.diagnostics,
      [](const Diagnostic &lhs, const Diagnostic &rhs) { return lhs.message == rhs.message; });
  std::map<unsigned, std::vector<std::string>> comments;
  for (const Diagnostic &diagnostic : trial.diagnostics)
    expect(diagnostic, trial.context, comments);

  std::string part = ("// " + title + ".\n" + llvm::join(comments[0], "")).str();
  unsigned number = 0;
  for (StringRef line : llvm::split(StringRef(input).rtrim(), '\n')) {
    for (const std::string &comment : comments[++number])
      part += line.take_while(llvm::isSpace).str() + comment;
    part += (line + "\n").str();
  }
  parts.push_back(std::move(part));
}

std::string LitFile::finish(StringRef tool) const {
  // `END.` keeps lit from taking anything in a message for a command.
  return ("// RUN: " + tool + " %s --split-input-file --verify-diagnostics" +
          (needsUnregistered ? " --allow-unregistered-dialect" : "") + "\n// END.\n\n" +
          llvm::join(parts, "\n// -----\n\n"))
      .str();
}

bool suite::writeLitFile(const Definition &definition, DialectRegistry dialects, StringRef folder,
                         StringRef tool) {
  LitFile file(dialects);
  for (const std::string &input :
       ArrayRef(definition.instances).take_front(std::max<size_t>(definition.numOwnExamples, 1)))
    file.addPart("Valid", input);
  for (const Check &check : definition.checks)
    if (check.hasFired())
      file.addPart("Breaks " + check.description, check.input);
  for (const std::string &input : definition.counterexamples)
    if (llvm::none_of(definition.checks, [&](const Check &check) { return check.input == input; }))
      file.addPart("A counterexample", input);

  // An op, an attribute and a type may have the same name.
  std::string name = definition.op             ? definition.op->name.str()
                     : definition.attr->isType ? ("type-" + definition.attr->name).str()
                                               : ("attr-" + definition.attr->name).str();
  llvm::replace(name, '/', '-');
  SmallVector<char> path(folder.begin(), folder.end());
  llvm::sys::path::append(path, name + ".mlir");
  return writeFile({path.data(), path.size()}, file.finish(tool));
}
