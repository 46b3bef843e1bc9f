#include "opsmith/Driver/Run.h"

#include "Call.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/Driver/Input.h"
#include "opsmith/Exec/Npy.h"
#include "opsmith/Exec/Reference.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Support/CommandLine.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Support/Memory.h"
#include "opsmith/Support/Spelling.h"
#include "opsmith/Support/Timeout.h"
#include "opsmith/Transforms/Schedule.h"
#include "opsmith/Verify/Verifier.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/WithColor.h"

using namespace opsmith;
using exec::Array;
namespace cl = llvm::cl;

namespace {

enum class Backend : uint8_t { Interpreter, Emulator, Cuda };
constexpr StringLiteral kBackendNames[] = {"interpreter", "cuda-emulator", "cuda"};

struct Options {
  static constexpr exec::InterpreterOptions kLimits{};

  cl::OptionCategory category{"Options"};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("<file>"), cl::cat(category)};
  cl::opt<std::string> entry{"entry", cl::init("main"), cl::value_desc("name"),
                             cl::desc("The function to run (default: main)"), cl::cat(category)};
  cl::opt<Backend> backend{
      "backend", cl::init(Backend::Interpreter), cl::desc("What runs it"), cl::cat(category),
      cl::values(clEnumValN(Backend::Interpreter, kBackendNames[0], "the reference (default)"),
                 clEnumValN(Backend::Emulator, kBackendNames[1], "the emitted CUDA, on the host"),
                 clEnumValN(Backend::Cuda, kBackendNames[2], "the emitted CUDA, on a GPU"))};
  cl::list<std::string> inputs{"input", cl::value_desc("A.npy"), cl::cat(category),
                               cl::desc("Once for each argument (default: random data)")};
  cl::opt<unsigned> seed{"seed", cl::desc("The seed of random data"), cl::cat(category)};
  cl::opt<std::string> outputDir{"output-dir", cl::value_desc("directory"), cl::cat(category),
                                 cl::desc("Write result<i>.npy, and arg<i>.npy for each memref")};
  cl::opt<bool> check{"check", cl::cat(category),
                      cl::desc("Compare with the interpreter on the unscheduled function")};
  cl::list<std::string> expected{"expected", cl::value_desc("R.npy"), cl::cat(category),
                                 cl::desc("Once for each result: compare it with this array")};
  cl::opt<std::string> report{"report", cl::value_desc("R.json"), cl::cat(category),
                              cl::desc("Write what the emulator counted; - is standard output")};
  cl::opt<uint64_t> maxSteps{"max-steps", cl::init(kLimits.maxSteps), cl::cat(category),
                             cl::desc("The limit on steps of the interpreter and the emulator")};
  cl::opt<unsigned> maxMemory{"max-memory", cl::init(kLimits.maxMemory >> 20), cl::cat(category),
                              cl::value_desc("MiB"), cl::desc("The limit on live arrays")};
  TimeoutFlag timeout{category};

  exec::InterpreterOptions getInterpreterOptions() const {
    return {.maxSteps = maxSteps,
            .maxMemory = uint64_t(maxMemory) << 20,
            .maxMemoryFlag = "--max-memory"};
  }
};

class Runner {
public:
  Runner(const Options &options, Operation *module) : options(options), module(module) {}
  bool run();

private:
  func::FuncOp findEntry(Operation *root) const;
  bool checkSignature(func::FuncOp function) const;
  bool checkRoom(func::FuncOp function) const;
  std::optional<std::vector<Array>> makeRandomInputs(func::FuncOp function,
                                                     exec::InputDistribution distribution) const;
  bool prepareInputs(func::FuncOp function);
  std::optional<Outputs> call(func::FuncOp function);
  bool checkAgainstUnscheduled(ArrayRef<Output> outputs);
  bool checkAgainstExpected(ArrayRef<Output> outputs) const;
  bool addReport(OutputFiles &files) const;
  bool addOutputs(OutputFiles &files, ArrayRef<Output> outputs) const;
  bool addSummary(OutputFiles &files, ArrayRef<Output> outputs) const;

  const Options &options;
  Operation *module;
  std::vector<Array> inputs;
  std::vector<Array> expected;
  /// With `--check` or `--expected`: a copy of the function that the schedule does not change.
  func::FuncOp unscheduled;
  /// With `--check`.
  std::optional<exec::Reference> reference;
  std::optional<cuda::Counters> counters;
};

func::FuncOp Runner::findEntry(Operation *root) const {
  func::FuncOp found;
  SmallVector<StringRef> names;
  root->walk([&](Operation *op) {
    auto function = op->as<func::FuncOp>();
    if (!function)
      return WalkResult::Advance;
    names.push_back(function.getSymName());
    if (names.back() == options.entry && (!found || op->getParentOp() == root))
      found = function;
    return WalkResult::SkipRegions;
  });
  if (found)
    return found;
  std::string hint = didYouMean(options.entry, names);
  if (hint.empty() && !names.empty())
    hint = ("; choose one with --entry, such as '" + names.front() + "'").str();
  root->emitError() << "there is no function '" << options.entry << "'" << hint;
  return {};
}

/// Reads the `.npy` file at each of `paths` as a value of the same position in `types`. `kind` is
/// "argument" or "result", and `allowsNarrowing` is as for `decodeNpy`.
std::optional<std::vector<Array>> readArrays(func::FuncOp function, StringRef kind,
                                             ArrayRef<Type> types, ArrayRef<std::string> paths,
                                             bool allowsNarrowing = false) {
  std::vector<Array> arrays;
  for (auto [index, type, path] : llvm::enumerate(types, paths)) {
    auto fail = [&](const Twine &message) {
      function->emitError() << kind << " " << index << " is " << type << ", but '" << path << "' "
                            << message;
      return std::nullopt;
    };
    auto file = readFile(path);
    if (!file)
      return fail("cannot be read: " + file.getError().message());
    llvm::Expected<Array> array =
        exec::decodeNpy((*file)->getBuffer(), *exec::ElementType::of(type), allowsNarrowing);
    if (!array)
      return fail("cannot be used: " + toString(array.takeError()));
    if (!exec::fitsShape(type, array->shape))
      return fail("has shape " + exec::formatIndex(array->shape));
    arrays.push_back(*array);
  }
  return arrays;
}

/// Random data takes long to make, so this finds out first whether all of it will fit.
bool Runner::checkRoom(func::FuncOp function) const {
  uint64_t left = options.getInterpreterOptions().maxMemory;
  std::vector<std::optional<Array>> held;
  for (auto [index, type] : llvm::enumerate(getSignature(function).getInputs())) {
    held.push_back(exec::makeZeros(type, left));
    // The function works on a copy of each memref.
    if (held.back() && type.is<MemRefType>())
      held.push_back(exec::makeZeros(type, left));
    if (!held.back())
      return function->emitError()
             << "argument " << index << " is " << type << ", but that passes the limit of "
             << options.maxMemory.getValue() << " MiB (--max-memory), or the memory that is free";
    left -= held.back()->buffer->getBytes().size();
  }
  return true;
}

bool Runner::checkSignature(func::FuncOp function) const {
  FunctionType signature = getSignature(function);
  for (Type type : signature.getChildren<Type>())
    if (!exec::isRunnable(type))
      return function->emitError() << "cannot run a function that takes or returns " << type;
  size_t argumentCount = signature.getInputs().size(), resultCount = signature.getResults().size();
  if (!options.inputs.empty() && options.inputs.size() != argumentCount)
    return function->emitError() << "the function has " << argumentCount
                                 << " arguments, but --input gives " << options.inputs.size();
  if (!options.expected.empty() && options.expected.size() != resultCount)
    return function->emitError() << "the function has " << resultCount
                                 << " results, but --expected gives " << options.expected.size();
  return true;
}

std::optional<std::vector<Array>>
Runner::makeRandomInputs(func::FuncOp function, exec::InputDistribution distribution) const {
  std::vector<Array> arrays;
  for (auto [index, type] : llvm::enumerate(getSignature(function).getInputs())) {
    std::optional<Array> array =
        exec::makeRandom(type, (uint64_t(options.seed) << 32) + index, UINT64_MAX,
                         {distribution, static_cast<unsigned>(index)});
    if (!array) {
      function->emitError() << "argument " << index << " is " << type
                            << ", but there is no memory for that";
      return std::nullopt;
    }
    arrays.push_back(*array);
  }
  return arrays;
}

/// Sets `inputs` and, with `--check`, `reference`, which chooses the distribution of random inputs.
bool Runner::prepareInputs(func::FuncOp function) {
  bool isRandom = options.inputs.empty();
  if (isRandom && !checkRoom(function))
    return false;
  auto makeInputs = [&](exec::InputDistribution distribution) {
    return isRandom ? makeRandomInputs(function, distribution)
                    : readArrays(function, "argument", getSignature(function).getInputs(),
                                 options.inputs);
  };
  if (options.check && isRandom) {
    reference =
        exec::Reference::createRandom(unscheduled, makeInputs, options.getInterpreterOptions());
    if (!reference)
      return false;
    inputs = reference->getInputs();
  } else {
    std::optional<std::vector<Array>> arrays = makeInputs(exec::InputDistribution::Unit);
    if (!arrays)
      return false;
    inputs = std::move(*arrays);
    if (options.check)
      reference = exec::Reference::create(unscheduled, inputs, options.getInterpreterOptions());
  }
  return !options.check ||
         (reference && exec::checkOutputsInitialized(function, reference->getOutputs()));
}

std::optional<Outputs> Runner::call(func::FuncOp function) {
  if (options.backend != Backend::Interpreter)
    return callOnCuda(options.backend == Backend::Cuda ? cuda::Machine::Gpu
                                                       : cuda::Machine::Emulator,
                      module, function, inputs, options.getInterpreterOptions(), counters);
  FunctionType signature = getSignature(function);
  if (findSchedule(module))
    function = applySchedule(module) && verify(module) ? findEntry(module) : func::FuncOp();
  if (!function)
    return std::nullopt;
  if (getSignature(function) != signature) {
    function->emitError() << "the schedule changed the function's type from " << signature;
    return std::nullopt;
  }
  exec::InterpreterOptions runOptions = options.getInterpreterOptions();
  runOptions.printStream = options.report == "-" ? &llvm::errs() : &llvm::outs();
  std::optional<Outputs> outputs = callOnInterpreter(function, inputs, runOptions);
  runOptions.printStream->flush();
  return outputs;
}

/// Compares `outputs` as `Reference::compare` does, and reports each that does not pass.
/// `describeExpected` names what the output at a position is compared with.
bool checkOutputs(func::FuncOp function, exec::Reference &reference, ArrayRef<Output> outputs,
                  ArrayRef<Array> expected, function_ref<std::string(size_t)> describeExpected) {
  bool passed = true;
  for (auto [i, output] : llvm::enumerate(outputs)) {
    std::optional<exec::Mismatch> mismatch =
        reference.compare(output, expected.empty() ? nullptr : &expected[i]);
    if (!mismatch)
      mismatch = reference.checkFinite(output.name);
    if (mismatch && mismatch->isInconclusive)
      passed = function->emitError()
               << "cannot tell whether " << output.name << " matches " << describeExpected(i)
               << ": " << mismatch->description << "; try other data with --input";
    else if (mismatch)
      passed = function->emitError() << output.name << " differs from " << describeExpected(i)
                                     << ": " << mismatch->description;
  }
  return passed;
}

bool Runner::checkAgainstUnscheduled(ArrayRef<Output> outputs) {
  return !reference || checkOutputs(unscheduled, *reference, outputs, {},
                                    [](size_t) { return "the unscheduled function's"; });
}

bool Runner::checkAgainstExpected(ArrayRef<Output> outputs) const {
  if (expected.empty())
    return true;
  exec::InterpreterOptions runOptions = options.getInterpreterOptions();
  runOptions.rounding = {.approximatesAllOps = true};
  std::optional<exec::Reference> anyRounding =
      exec::Reference::create(unscheduled, inputs, runOptions);
  auto describeExpected = [&](size_t i) {
    bool isRandom = options.inputs.empty() && !inputs.empty();
    return "'" + options.expected[i] + "'" + (isRandom ? " on random inputs (no --input)" : "");
  };
  return anyRounding && exec::checkOutputsInitialized(unscheduled, anyRounding->getOutputs()) &&
         checkOutputs(unscheduled, *anyRounding, outputs.take_front(expected.size()), expected,
                      describeExpected);
}

bool Runner::addReport(OutputFiles &files) const {
  if (options.report.empty())
    return true;
  llvm::json::Object report{
      {"backend", kBackendNames[static_cast<int>(options.backend.getValue())]}};
  if (options.backend == Backend::Emulator) {
    report["races"] = counters->races;
    report["shared_bank_conflicts"] = counters->sharedBankConflicts;
    report["global_sector_efficiency"] = counters->getGlobalSectorEfficiency();
    report["kernel_launches"] = counters->kernelLaunches;
  }
  return files.add(options.report,
                   llvm::formatv("{0:2}\n", llvm::json::Value(std::move(report))).str());
}

bool Runner::addOutputs(OutputFiles &files, ArrayRef<Output> outputs) const {
  if (options.outputDir.empty())
    return true;
  if (std::error_code failure = llvm::sys::fs::create_directories(options.outputDir)) {
    llvm::WithColor::error() << "cannot create '" << options.outputDir << "': " << failure.message()
                             << "\n";
    return false;
  }
  return llvm::all_of(outputs, [&](const Output &output) {
    return files.add(options.outputDir + "/" + output.name + ".npy", exec::encodeNpy(output.array));
  });
}

bool Runner::addSummary(OutputFiles &files, ArrayRef<Output> outputs) const {
  constexpr int kElementsShown = 6;
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const Output &output : outputs) {
    const Array &array = output.array;
    os << output.name << ": ";
    for (int64_t size : array.shape)
      os << size << "x";
    os << array.element.getName() << " =";
    int shown = 0;
    exec::forEachIndex(array.shape, [&](ArrayRef<int64_t> index) {
      os << " " << (shown == kElementsShown ? "..." : array.element.format(array.load(index).bits));
      return shown++ != kElementsShown;
    });
    os << "\n";
  }
  if (reference && reference->getDistribution() != exec::InputDistribution::Unit)
    os << "random inputs: " << exec::describeDistribution(reference->getDistribution()) << "\n";
  if (options.check)
    os << "check passed: the outputs match the unscheduled function on the interpreter\n";
  if (!expected.empty())
    os << "check passed: the results match the expected arrays\n";
  if (options.report != "-")
    return files.add("-", text);
  llvm::errs() << text;
  return true;
}

bool Runner::run() {
  func::FuncOp function = findEntry(module);
  if (!function)
    return false;
  SourcePosition position = module->getContext().getPosition(function->getLocation());
  setPlace({position.file, position.line, position.column});
  if (!checkSignature(function))
    return false;
  if (options.check || !options.expected.empty()) {
    Mapping mapping;
    unscheduled = findEntry(Builder(module->getContext()).clone(module, mapping));
  }
  if (!options.expected.empty()) {
    auto arrays = readArrays(function, "result", getSignature(function).getResults(),
                             options.expected, /*allowsNarrowing=*/true);
    if (!arrays)
      return false;
    expected = std::move(*arrays);
  }
  if (!prepareInputs(function))
    return false;

  std::optional<Outputs> outputs = call(function);
  OutputFiles files;
  // The count of races is only of use when there are some.
  if (!outputs && counters && counters->races != 0 && addReport(files))
    files.commit();
  return outputs && checkAgainstUnscheduled(*outputs) && checkAgainstExpected(*outputs) &&
         addOutputs(files, *outputs) && addReport(files) && addSummary(files, *outputs) &&
         files.commit();
}

} // namespace

int opsmith::runMain(int argc, char **argv, DialectRegistry dialects) {
  Options options;
  exitWhenOutOfMemory();
  parseCommandLine(argc, argv, options.category,
                   "Runs a function with its file's schedule applied\n");
  setPlace({options.file});
  if (!options.timeout.startTimer())
    return 1;
  Context context(dialects);
  Operation *module = loadModule(context, options.file);
  return module && Runner(options, module).run() ? 0 : 1;
}
