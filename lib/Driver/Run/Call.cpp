#include "Call.h"

#include "opsmith/Asm/Printer.h"
#include "opsmith/IR/Builder.h"
#include "opsmith/IR/Context.h"
#include "opsmith/IR/Mapping.h"
#include "opsmith/Target/CUDA/Compile.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/mman.h>

using namespace opsmith;
using exec::Array;

namespace {

/// Reports each finding at the op behind its line, with a note that shows the CUDA.
void reportFindings(Context &context, Location fallback, const cuda::Program &program,
                    ArrayRef<cuda::Finding> findings) {
  std::optional<Location> start =
      context.addSource(llvm::MemoryBuffer::getMemBufferCopy(program.source, "<emitted CUDA>"));
  auto inSource = [&](unsigned line) {
    bool isKnown =
        line - 1 < program.lineLocations.size() && program.lineLocations[line - 1].isKnown();
    return isKnown ? program.lineLocations[line - 1] : fallback;
  };
  auto inCuda = [&](unsigned line) {
    StringRef rest = program.source;
    while (--line != 0)
      rest = rest.split('\n').second;
    return start ? start->advanced(program.source.size() - rest.ltrim(' ').size()) : Location();
  };
  for (const cuda::Finding &finding : findings) {
    PendingDiagnostic error = emitError(context, inSource(finding.line));
    error << finding.message;
    if (finding.line)
      error.note(inCuda(finding.line)) << "in this line of the kernel";
    if (finding.otherLine)
      error.note(inCuda(finding.otherLine)) << "the other is here";
  }
}

/// Returns a copy of `function` in a copy of `module` if a result's size is dynamic; otherwise
/// null.
func::FuncOp cloneIfDynamic(Operation *module, func::FuncOp function) {
  auto isDynamicType = [](Type type) {
    return type.is<ShapedType>() && !type.as<ShapedType>().hasStaticShape();
  };
  if (function.getBody().empty() ||
      llvm::none_of(getSignature(function).getResults(), isDynamicType))
    return {};
  Mapping mapping;
  Builder(module->getContext()).clone(module, mapping);
  return mapping.lookup(function.getBody().front())->getParentOp()->as<func::FuncOp>();
}

/// Returns the shape of each result, from the launcher's size function on `scalars`. Only a size
/// that depends on the contents of a buffer needs a run of `original` on `inputs`.
std::optional<std::vector<exec::Shape>>
computeResultShapes(const cuda::Launcher &launcher, ArrayRef<Array> scalars, func::FuncOp original,
                    ArrayRef<Array> inputs, const exec::InterpreterOptions &options) {
  std::vector<exec::Shape> shapes;
  for (Type type : launcher.type.getResults())
    shapes.emplace_back(type.is<ShapedType>() ? type.as<ShapedType>().getShape()
                                              : ArrayRef<int64_t>());
  if (!original)
    return shapes;
  std::optional<std::vector<Array>> sizes =
      exec::interpret(launcher.sizeFunction, scalars, options);
  if (!sizes)
    return std::nullopt;
  bool areKnown = true;
  auto next = sizes->begin();
  for (exec::Shape &shape : shapes)
    for (int64_t &size : shape) {
      size = static_cast<int64_t>((next++)->load().bits);
      areKnown &= size >= 0;
    }
  if (areKnown)
    return shapes;
  std::optional<Outputs> outputs = callOnInterpreter(original, inputs, options);
  if (!outputs)
    return std::nullopt;
  for (auto [shape, output] : llvm::zip(shapes, *outputs))
    shape = output.array.shape;
  return shapes;
}

/// Returns the text that makes the harness load `weights` from a file in memory, which lasts as
/// long as the process.
llvm::Expected<std::string> exposeWeights(const cuda::Launcher &launcher, StringRef weights) {
  int descriptor = memfd_create("weights", MFD_CLOEXEC);
  if (descriptor < 0)
    return llvm::errorCodeToError(llvm::errnoAsErrorCode());
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  os << weights;
  std::error_code failure = os.error();
  os.clear_error();
  if (failure)
    return llvm::errorCodeToError(failure);
  return "#define OPSMITH_LOAD_WEIGHTS " + launcher.getEntryPoint("load_weights") +
         "(\"/proc/self/fd/" + std::to_string(descriptor) + "\")\n";
}

} // namespace

std::optional<Outputs> opsmith::callOnInterpreter(func::FuncOp function, ArrayRef<Array> inputs,
                                                  const exec::InterpreterOptions &options) {
  std::optional<std::vector<Array>> arguments = exec::placeArguments(function, inputs);
  auto results = arguments ? exec::interpret(function, *arguments, options) : std::nullopt;
  if (!results)
    return std::nullopt;
  Outputs outputs = exec::collectOutputs(getSignature(function), *arguments, *results);
  if (!exec::checkOutputsInitialized(function, outputs))
    return std::nullopt;
  return outputs;
}

std::optional<Outputs> opsmith::callOnCuda(cuda::Machine machine, Operation *module,
                                           func::FuncOp function, ArrayRef<Array> inputs,
                                           const exec::InterpreterOptions &options,
                                           std::optional<cuda::Counters> &counters) {
  Context &context = module->getContext();
  FunctionType signature = getSignature(function);
  Location location = function->getLocation();
  std::string entry = function.getSymName().str();
  std::optional<std::vector<Array>> arguments = exec::placeArguments(function, inputs);
  // Tiles are sized for the GPU at hand, whose shared memory may be less than the default's.
  auto gpu = machine == cuda::Machine::Gpu ? cuda::queryGpu() : std::nullopt;
  cuda::Architecture architecture =
      gpu ? cuda::Architecture{gpu->architecture, gpu->sharedBytes, gpu->majorVersion >= 8}
          : *cuda::CompileOptions().architecture;
  func::FuncOp original = cloneIfDynamic(module, function);
  auto program = arguments ? cuda::compile(module, {&architecture, entry}) : std::nullopt;
  if (!program)
    return std::nullopt;

  const cuda::Launcher &launcher = program->launchers.front();
  std::vector<cuda::HostArgument> parameters;
  std::vector<Array> scalars, sizes;
  for (auto [i, type, argument] : llvm::enumerate(signature.getInputs(), *arguments)) {
    auto shaped = type.as<ShapedType>();
    parameters.push_back({argument.buffer->getBytes(), shaped ? "arg" + std::to_string(i) : ""});
    if (!shaped)
      scalars.push_back(argument);
    for (unsigned dim = 0; shaped && dim != shaped.getRank(); ++dim)
      if (isDynamic(shaped.getShape()[dim])) {
        sizes.push_back(*Array::create(exec::ElementType::getInteger(64), {}));
        sizes.back().store({}, {static_cast<uint64_t>(argument.shape[dim])});
      }
  }
  llvm::append_range(scalars, sizes);
  auto shapes = computeResultShapes(launcher, scalars, original, inputs, options);
  if (!shapes)
    return std::nullopt;
  std::vector<Array> results;
  for (const auto &[i, type, shape] : llvm::enumerate(signature.getResults(), *shapes)) {
    std::optional<Array> result = Array::create(*exec::ElementType::of(type), shape);
    if (!result) {
      emitError(context, location) << "result " << i << " does not fit in memory";
      return std::nullopt;
    }
    // An element that no kernel writes then shows as a NaN or -1, not as a plausible 0.
    result->fill({~uint64_t(0)});
    parameters.push_back({result->buffer->getBytes(), "result" + std::to_string(i)});
    results.push_back(*result);
  }
  for (const Array &size : sizes)
    parameters.push_back({size.buffer->getBytes()});

  std::string source = program->source;
  if (launcher.needsWeights) {
    llvm::Expected<std::string> loader =
        exposeWeights(launcher, std::exchange(program->weights, {}));
    if (!loader) {
      emitError(context, location) << "cannot write the weights: " << toString(loader.takeError());
      return std::nullopt;
    }
    source += *loader;
  }
  cuda::Outcome outcome =
      cuda::runLauncher(machine, source, launcher.name, parameters, options.maxSteps);
  if (outcome.findings.empty() || outcome.counters.kernelLaunches != 0)
    counters = outcome.counters;
  if (outcome.findings.empty())
    return exec::collectOutputs(signature, *arguments, results);
  reportFindings(context, location, *program, outcome.findings);
  return std::nullopt;
}
