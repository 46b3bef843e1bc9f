#include "opsmith/Driver/Cuda.h"

#include "opsmith/Driver/Input.h"
#include "opsmith/Support/CommandLine.h"
#include "opsmith/Support/Files.h"
#include "opsmith/Support/Memory.h"
#include "opsmith/Support/Permutation.h"
#include "opsmith/Target/CUDA/Compile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/WithColor.h"

using namespace opsmith;
namespace cl = llvm::cl;

namespace {

struct Flags {
  cl::OptionCategory category{"Options"};
  cl::cat here{category};
  cl::opt<std::string> input{cl::Positional, cl::desc("[FILE]"), cl::init("-"), here};
  cl::opt<std::string> output{"o", cl::desc("Write the CUDA here instead of standard output"),
                              cl::value_desc("K.cu"), cl::init("-"), here};
  cl::opt<std::string> arch{"arch", cl::desc("The GPU whose limits apply (default sm_90)"),
                            cl::value_desc("sm_NN"), cl::init("sm_90"), here};
  cl::opt<std::string> header{"header", cl::desc("Also write a header that declares the launchers"),
                              cl::value_desc("K.h"), here};
  cl::opt<std::string> weights{
      "weights", cl::desc("Write the constants here (default: K.safetensors, if they are large)"),
      cl::value_desc("W.safetensors"), here};
  cl::opt<std::string> report{"report", cl::desc("Also describe each launcher's kernels"),
                              cl::value_desc("R.json"), here};
  cl::opt<std::string> bankMap{
      "bank-map", cl::desc("Also draw each shared buffer's banks, before and after its swizzle"),
      cl::value_desc("B.svg"), here};
  cl::opt<bool> printSchedule{
      "print-schedule", cl::desc("Print the whole schedule, and write CUDA only if -o is given"),
      here};
  cl::opt<std::string> permute{"permute", cl::desc("Compile this permutation instead of a file"),
                               cl::value_desc("64x128x32xf16:2,0,1"), here};
};

bool fail(const Twine &message) {
  llvm::WithColor::error() << message << '\n';
  return false;
}

/// Sets `text` to a function that permutes a tensor as `request` says.
bool writePermutation(StringRef request, std::string &text) {
  auto [type, order] = request.split(':');
  SmallVector<StringRef> sizes;
  while (!type.empty() && (llvm::isDigit(type.front()) || type.front() == '?')) {
    sizes.push_back(type.split('x').first);
    type = type.split('x').second;
  }
  auto isSize = [](StringRef size) { return size == "?" || llvm::all_of(size, llvm::isDigit); };
  if (sizes.empty() || !llvm::all_of(sizes, isSize) || type.empty() ||
      !llvm::all_of(type, llvm::isAlnum))
    return fail("--permute takes sizes, a type and an order, as in 64x128x32xf16:2,0,1");
  SmallVector<int64_t> indices;
  for (StringRef index : llvm::split(order, ','))
    if (index.trim().getAsInteger(10, indices.emplace_back()))
      indices.back() = -1;
  std::optional<Permutation> permutation = Permutation::get(indices);
  if (!permutation || permutation->size() != sizes.size())
    return fail("--permute needs each of 0 to " + Twine(sizes.size() - 1) +
                " once after the ':', but got '" + order + "'");

  std::string from = "tensor<" + llvm::join(sizes, "x") + "x" + type.str() + ">";
  std::string to = "tensor<" + llvm::join(permutation->apply(sizes), "x") + "x" + type.str() + ">";
  text = llvm::formatv("func.func @permute(%input: {0}) -> {1} {{\n", from, to);
  SmallVector<std::string> dynamicSizes;
  for (int64_t dim : indices)
    if (sizes[dim] == "?") {
      text += llvm::formatv(
          "  %c{0} = arith.constant {0} : index\n  %size{0} = tensor.dim %input, %c{0} : {1}\n",
          dim, from);
      dynamicSizes.push_back("%size" + std::to_string(dim));
    }
  text += llvm::formatv(
      "  %empty = tensor.empty({0}) : {2}\n"
      "  %result = linalg.transpose ins(%input : {1}) outs(%empty : {2}) permutation = [{3}]\n"
      "  return %result : {2}\n}\n",
      llvm::join(dynamicSizes, ", "), from, to,
      llvm::join(llvm::map_range(indices, llvm::itostr), ", "));
  return true;
}

std::string printReport(ArrayRef<cuda::Launcher> launchers) {
  using llvm::json::Value;
  auto toJSON = [](int64_t count) { return isDynamic(count) ? Value(nullptr) : Value(count); };
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::json::OStream json(os, /*IndentSize=*/2);
  auto printKernel = [&](const cuda::KernelInfo &kernel) {
    json.attribute("name", kernel.name);
    json.attribute("blocks", toJSON(kernel.blockCount));
    json.attribute("threads", toJSON(kernel.threadCount));
    json.attribute("shared_bytes", kernel.sharedBytes);
    json.attribute("matrix_instruction",
                   kernel.matrixInstruction.empty() ? Value(nullptr) : kernel.matrixInstruction);
  };
  auto printLauncher = [&](const cuda::Launcher &launcher) {
    json.attribute("name", llvm::json::isUTF8(launcher.function)
                               ? launcher.function
                               : llvm::json::fixUTF8(launcher.function));
    json.attribute("workspace_bytes", toJSON(launcher.workspaceBytes));
    json.attributeArray("kernels", [&] {
      for (const cuda::KernelInfo &kernel : launcher.kernels)
        json.object([&] { printKernel(kernel); });
    });
  };
  json.object([&] {
    json.attributeArray("functions", [&] {
      for (const cuda::Launcher &launcher : launchers)
        json.object([&] { printLauncher(launcher); });
    });
  });
  return text + '\n';
}

/// Adds the weight file that `--weights` names, or else the one beside the CUDA.
bool addWeights(OutputFiles &files, const Flags &flags, StringRef weights) {
  StringRef source = flags.output;
  if (!flags.weights.empty())
    return files.add(flags.weights, weights.empty() ? cuda::kEmptyWeightFile : weights);
  if (weights.empty() || source == "/dev/null")
    return true;
  if (isStream(source))
    return fail("the constants take " + Twine(weights.size()) +
                " bytes, which go to a file beside "
                "the CUDA, but the output '" +
                source +
                "' is not a file; give -o K.cu or "
                "--weights W.safetensors");
  llvm::SmallString<128> path(source);
  llvm::sys::path::replace_extension(path, "safetensors");
  return files.add(path, weights);
}

bool run(const Flags &flags, DialectRegistry dialects) {
  std::string schedule, payload;
  cuda::CompileOptions options{.architecture = cuda::findArchitecture(flags.arch),
                               .schedule = flags.printSchedule ? &schedule : nullptr};
  if (!flags.weights.empty())
    options.maxEmbeddedBytes = -1;
  if (!options.architecture) {
    auto getName = [](const cuda::Architecture &architecture) { return architecture.name; };
    return fail("unknown --arch '" + flags.arch + "'; the choices are " +
                llvm::join(llvm::map_range(cuda::getArchitectures(), getName), ", "));
  }
  bool permutes = flags.permute.getNumOccurrences() != 0;
  if (permutes && flags.input.getNumOccurrences() != 0)
    return fail("--permute stands in for the file; give only one of them");
  if (permutes && !writePermutation(flags.permute, payload))
    return false;

  setPlace({permutes ? "--permute" : StringRef(flags.input)});
  Context context(dialects);
  Operation *module = permutes ? loadModuleFromText(context, payload, "--permute")
                               : loadModule(context, flags.input);
  std::optional<cuda::Program> program = module ? cuda::compile(module, options) : std::nullopt;
  if (!program)
    return false;
  bool writesSource = !flags.printSchedule || flags.output.getNumOccurrences() != 0;
  OutputFiles files;
  return ((!writesSource && flags.weights.empty()) || addWeights(files, flags, program->weights)) &&
         (flags.report.empty() || files.add(flags.report, printReport(program->launchers))) &&
         (flags.header.empty() || files.add(flags.header, program->header)) &&
         (flags.bankMap.empty() ||
          files.add(flags.bankMap, drawBankMaps(program->sharedBuffers))) &&
         (!writesSource || files.add(flags.output, program->source)) &&
         (!flags.printSchedule || files.add("-", payload + schedule)) && files.commit();
}

} // namespace

int opsmith::cudaMain(int argc, char **argv, DialectRegistry dialects) {
  Flags flags;
  exitWhenOutOfMemory();
  parseCommandLine(argc, argv, flags.category, "Compiles the functions of an MLIR file to CUDA\n");
  return run(flags, dialects) ? 0 : 1;
}
