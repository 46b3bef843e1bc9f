#include "opsmith/Driver/Opt.h"

#include "DiagnosticChecker.h"

#include "opsmith/Asm/Parser.h"
#include "opsmith/Asm/Printer.h"
#include "opsmith/Dialect/Builtin/Builtin.h"
#include "opsmith/Suite/Suite.h"
#include "opsmith/Support/CommandLine.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Support/Memory.h"
#include "opsmith/Support/Timeout.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Timer.h"
#include "llvm/Support/WithColor.h"

using namespace opsmith;
namespace cl = llvm::cl;

namespace {

constexpr StringLiteral kSplitMarker = "// -----";

struct Flags {
  explicit Flags(ArrayRef<Pass> available) {
    for (const Pass &pass : available)
      passes.getParser().addLiteralOption(pass.name, &pass, pass.summary);
  }

  cl::OptionCategory category{"Options"};
  cl::cat here{category};
  cl::opt<std::string> input{cl::Positional, cl::desc("[FILE]"), cl::init("-"), here};
  cl::opt<std::string> output{"o", cl::desc("Write here instead of standard output"),
                              cl::value_desc("FILE"), cl::init("-"), here};
  cl::opt<bool> split{"split-input-file",
                      cl::desc("Treat the parts between '// -----' lines as separate files"), here};
  cl::opt<bool> verifyDiagnostics{
      "verify-diagnostics", cl::desc("Check diagnostics against 'expected-...' comments"), here};
  cl::opt<bool> verifyEach{"verify-each", cl::desc("Verify after each pass (the default)"),
                           cl::init(true), here};
  cl::opt<bool> allowUnregistered{"allow-unregistered-dialect",
                                  cl::desc("Keep the ops, attributes and types of other dialects"),
                                  here};
  cl::opt<bool> generic{"mlir-print-op-generic", cl::desc("Print the generic form"), here};
  cl::opt<bool> debugInfo{"mlir-print-debuginfo", cl::desc("Print locations"), here};
  cl::opt<bool> printAfterAll{"mlir-print-ir-after-all",
                              cl::desc("Print the IR to standard error after each pass"), here};
  cl::opt<bool> timing{"mlir-timing", cl::desc("Report the time of each stage"), here};
  cl::opt<bool> disableThreading{"mlir-disable-threading", cl::desc("Use only one thread"), here};
  cl::opt<bool> showDialects{"show-dialects", cl::desc("List the dialects and exit"), here};
  cl::list<std::string> suite{"verifier-suite",
                              cl::ValueOptional,
                              cl::CommaSeparated,
                              cl::desc("Test the dialects' examples and rules, and exit"),
                              cl::value_desc("DIALECT,..."),
                              here};
  cl::opt<std::string> suiteOutput{"verifier-suite-output",
                                   cl::desc("Run the suite, and write its cases as lit files"),
                                   cl::value_desc("FOLDER"), here};
  cl::opt<unsigned> suiteEffort{"verifier-suite-effort", cl::init(SuiteOptions::kDefaultEffort),
                                cl::desc("The mutants to try before a rule counts as dead"), here};
  cl::opt<unsigned> suiteSeed{"verifier-suite-seed", cl::desc("The seed of the mutants"), here};
  cl::opt<bool> checkRewrites{
      "check-rewrites", cl::desc("Run each function after each pass and step, and compare"), here};
  cl::opt<unsigned> checkSeed{"check-seed", cl::desc("The seed of the inputs that are checked"),
                              here};
  cl::opt<uint64_t> checkMaxSteps{"check-max-steps", cl::init(CheckOptions().maxSteps),
                                  cl::desc("Do not check functions that take more steps"), here};
  TimeoutFlag timeout{category};
  cl::opt<std::string> pipeline{
      "pass-pipeline", cl::desc("The passes to run, as in 'builtin.module(func.func(cse))'"),
      cl::value_desc("PIPELINE"), here};
  cl::list<const Pass *> passes{cl::desc("Passes, which run in the order given:"), here};
};

/// Adds up the time of each named stage, and reports to standard error when it is destroyed.
class StageTimers {
public:
  explicit StageTimers(bool isEnabled) {
    if (isEnabled)
      group.emplace("stages", "Execution time report");
  }
  ~StageTimers() { stop(); }

  /// Ends the stage before.
  void start(StringRef stage) {
    stop();
    if (!group)
      return;
    running = &timers.try_emplace(stage, stage, stage, *group).first->second;
    running->startTimer();
  }
  void stop() {
    if (running)
      std::exchange(running, nullptr)->stopTimer();
  }

private:
  std::optional<llvm::TimerGroup> group;
  llvm::StringMap<llvm::Timer> timers;
  llvm::Timer *running = nullptr;
};

class OptRun {
public:
  OptRun(const Flags &flags, DialectRegistry dialects, const Pipeline &pipeline,
         CheckerFactory makeChecker)
      : flags(flags), dialects(dialects), pipeline(pipeline), makeChecker(makeChecker),
        timers(flags.timing) {}

  bool run();

private:
  bool processPart(llvm::MemoryBufferRef part, unsigned firstLine);
  bool transform(Context &context, StringRef text, Location start);
  void printAfter(const Pass &pass, ArrayRef<Operation *> ops) const;

  const Flags &flags;
  DialectRegistry dialects;
  const Pipeline &pipeline;
  CheckerFactory makeChecker;
  StageTimers timers;
  SmallVector<char, 0> output;
};

} // namespace

static std::vector<StringRef> splitAtMarkers(StringRef text) {
  std::vector<StringRef> parts;
  const char *start = text.begin();
  for (StringRef rest = text; !rest.empty();) {
    StringRef line = rest.substr(0, rest.find('\n'));
    rest = rest.substr(line.size() + 1);
    if (line.trim() != kSplitMarker)
      continue;
    parts.emplace_back(start, line.begin() - start);
    start = rest.begin();
  }
  parts.emplace_back(start, text.end() - start);
  return parts;
}

bool OptRun::run() {
  timers.start("Read");
  setPlace({flags.input});
  std::unique_ptr<llvm::MemoryBuffer> file = readTextFile(flags.input);
  if (!file)
    return false;
  std::vector<StringRef> parts{file->getBuffer()};
  if (flags.split)
    parts = splitAtMarkers(file->getBuffer());

  bool succeeded = true;
  unsigned line = 1;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i != 0) {
      llvm::append_range(output, (kSplitMarker + "\n").str());
      line += parts[i - 1].count('\n') + 1;
    }
    succeeded &= processPart({parts[i], file->getBufferIdentifier()}, line);
  }
  // Standard output gets the parts that did succeed; a file is all or nothing.
  timers.start("Write");
  if (!succeeded && flags.output != "-")
    return false;
  if (!isStream(flags.output))
    allowOverwrite(flags.input);
  return writeFile(flags.output, {output.data(), output.size()}) && succeeded;
}

bool OptRun::processPart(llvm::MemoryBufferRef part, unsigned firstLine) {
  timers.start("Parse");
  setPlace({part.getBufferIdentifier(), firstLine});
  Context context(dialects);
  if (flags.disableThreading)
    context.setNumThreads(1);
  std::optional<Location> start = context.addSource(
      llvm::MemoryBuffer::getMemBuffer(part, /*RequiresNullTerminator=*/false), firstLine);
  if (!start)
    return false;
  if (!flags.verifyDiagnostics)
    return transform(context, part.getBuffer(), *start);
  DiagnosticChecker checker(context, part.getBuffer(), *start);
  transform(context, part.getBuffer(), *start);
  return checker.finish();
}

bool OptRun::transform(Context &context, StringRef text, Location start) {
  Operation *module = parseModule(context, text, start, {flags.allowUnregistered, verifyRemains});
  timers.start("Verify");
  if (!module || !verify(module))
    return false;

  std::unique_ptr<RewriteChecker> checker;
  if (flags.checkRewrites)
    checker = makeChecker(module, {flags.checkSeed, flags.checkMaxSteps});
  bool hasRunPass = false;
  auto beforePass = [&](const Pass &pass, ArrayRef<Operation *>) { timers.start(pass.name); };
  auto afterPass = [&](const Pass &pass, ArrayRef<Operation *> ops) {
    hasRunPass = true;
    timers.stop();
    if (flags.printAfterAll)
      printAfter(pass, ops);
    timers.start("Verify");
  };
  if (!pipeline.run(module, {flags.verifyEach, beforePass, afterPass, checker.get()}))
    return false;
  // The custom form can only be printed of IR that verifies.
  if (hasRunPass && !flags.verifyEach && !verify(module))
    return false;

  timers.start("Print");
  print(module, output, {flags.generic, flags.debugInfo});
  output.push_back('\n');
  return true;
}

void OptRun::printAfter(const Pass &pass, ArrayRef<Operation *> ops) const {
  Context &context = ops.front()->getContext();
  Context::DiagnosticHandler handler = context.setDiagnosticHandler([](const Diagnostic &) {});
  bool isValid = verifyAll(ops);
  context.setDiagnosticHandler(std::move(handler));
  for (Operation *op : ops)
    llvm::errs() << "// -----// IR Dump After " << pass.name << " //----- //\n"
                 << toString(op, {flags.generic || !isValid, flags.debugInfo}) << '\n';
}

static std::optional<Pipeline> makePipeline(const Flags &flags, ArrayRef<Pass> passes) {
  if (flags.pipeline.getNumOccurrences() == 0) {
    Pipeline pipeline;
    for (const Pass *pass : flags.passes)
      pipeline.add(*pass);
    return pipeline;
  }
  std::string error = "--pass-pipeline cannot be combined with the flags of single passes";
  std::optional<Pipeline> pipeline;
  if (flags.passes.empty())
    pipeline = Pipeline::parse(flags.pipeline, passes, error);
  if (!pipeline)
    llvm::WithColor::error() << error << '\n';
  return pipeline;
}

static bool showDialects(DialectRegistry dialects) {
  Context context(dialects);
  SmallVector<StringRef, 32> names;
  for (const DialectInfo *dialect : context.getDialects())
    names.push_back(dialect->name);
  llvm::sort(names);
  return writeFile("-", "Available Dialects: " + llvm::join(names, ",") + "\n");
}

static bool runSuite(const Flags &flags, DialectRegistry dialects, DialectRegistry own,
                     StringRef tool) {
  Context context(dialects);
  llvm::SetVector<const DialectInfo *> tested;
  for (const std::string &name : flags.suite) {
    if (name.empty())
      continue;
    const DialectInfo *dialect = context.lookupDialect(name);
    if (!dialect) {
      llvm::WithColor::error() << "unknown dialect '" << name << "'; --show-dialects lists them\n";
      return false;
    }
    tested.insert(dialect);
  }
  if (tested.empty())
    tested.insert_range(own.empty() ? context.getDialects() : own);
  return runVerifierSuite(dialects, tested.getArrayRef(),
                          {flags.suiteEffort, flags.suiteSeed, flags.suiteOutput, tool.str()});
}

int opsmith::optMain(int argc, char **argv, DialectRegistry dialects, ArrayRef<Pass> extraPasses,
                     DialectRegistry own, CheckerFactory makeChecker) {
  exitWhenOutOfMemory();
  SmallVector<const DialectInfo *, 32> allDialects{&builtinDialect};
  llvm::append_range(allDialects, dialects);
  SmallVector<Pass, 16> passes(getCorePasses());
  llvm::append_range(passes, extraPasses);

  Flags flags(passes);
  parseCommandLine(argc, argv, flags.category,
                   "Parses, verifies, transforms and prints MLIR text\n");
  if (!flags.timeout.startTimer())
    return 1;
  if (flags.showDialects)
    return showDialects(allDialects) ? 0 : 1;
  if (!flags.suite.empty() || !flags.suiteOutput.empty())
    return runSuite(flags, allDialects, own, llvm::sys::path::filename(argv[0])) ? 0 : 1;
  if (flags.checkRewrites && !makeChecker) {
    llvm::WithColor::error() << "--check-rewrites needs the interpreter, which this tool lacks; "
                                "make it with opsmith_add_tools\n";
    return 1;
  }
  std::optional<Pipeline> pipeline = makePipeline(flags, passes);
  return pipeline && OptRun(flags, allDialects, *pipeline, makeChecker).run() ? 0 : 1;
}
