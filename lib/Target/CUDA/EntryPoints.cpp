/// The .cu file and its header: the functions that users call, around what `FunctionEmitter`
/// prints.
#include "Emitter.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

namespace opsmith::cuda {

/// The text of Helpers.cuh.
extern const char helpersText[];

static std::string printPrototype(const Twine &name, ArrayRef<std::string> parameters) {
  return layOut("extern \"C\" cudaError_t " + name + "(", parameters, ")");
}

/// Returns the names of the launcher's parameters, less the stream.
static SmallVector<std::string> getParameterNames(FunctionType signature) {
  SmallVector<std::string> names, sizes;
  for (auto [index, type] : llvm::enumerate(signature.getInputs())) {
    names.push_back("arg" + std::to_string(index));
    if (auto shaped = type.as<ShapedType>())
      for (auto [dim, size] : llvm::enumerate(shaped.getShape()))
        if (isDynamic(size))
          sizes.push_back(names.back() + "Size" + std::to_string(dim));
  }
  for (size_t index : llvm::seq(signature.getResults().size()))
    names.push_back("result" + std::to_string(index));
  llvm::append_range(names, sizes);
  return names;
}

static ArrayRef<int64_t> getShape(Type type) {
  return type.is<ShapedType>() ? type.as<ShapedType>().getShape() : ArrayRef<int64_t>();
}

/// Returns comment lines with the type of each result and the size of the workspace.
static std::string describeSizes(const Launcher &launcher) {
  std::string text;
  for (auto [index, type] : llvm::enumerate(launcher.type.getResults())) {
    text += ("// result" + Twine(index) + ": " + getTypeName(type.getElementTypeOrSelf())).str();
    for (int64_t size : getShape(type))
      text += isDynamic(size) ? "[?]" : "[" + std::to_string(size) + "]";
    text += '\n';
  }
  return text + "// workspace: " +
         (isDynamic(launcher.workspaceBytes) ? "?" : std::to_string(launcher.workspaceBytes)) +
         " bytes";
}

namespace {

class EntryPointEmitter {
public:
  EntryPointEmitter(const LoweredFunction &function, Launcher &launcher, FileState &file,
                    Listing &header)
      : function(function), launcher(launcher), file(file), header(header),
        names(getParameterNames(launcher.type)) {}

  bool run() {
    if (!emitLaunchers() || !emitSizeFunction())
      return false;
    if (launcher.needsWeights)
      emitWeightFunctions();
    return true;
  }

private:
  void declare(const Twine &comment, StringRef prototype) {
    header.add(comment + "\n" + prototype + ";");
  }

  void defineWrapper(StringRef prototype, StringRef call) {
    file.code.setSource(function.op);
    file.code.open("\n" + prototype);
    file.code.add("return " + call + ";");
    file.code.close();
  }

  bool emitLaunchers() {
    FunctionEmitter emitter(function.op, names, function.workspace, launcher, file);
    SmallVector<std::string> parameters = emitter.declareParameters(), arguments = names;
    parameters.emplace_back("cudaStream_t stream");
    std::string launch = printPrototype(launcher.name, parameters);
    // `maybe_unused` would be noise in the header.
    auto printEnqueue = [&](const std::string &attribute) {
      SmallVector<std::string> all(llvm::drop_end(parameters));
      for (StringRef extra : {"void *workspace", "int64_t workspaceBytes", "cudaStream_t stream"})
        all.push_back((attribute + extra).str());
      return printPrototype(launcher.getEntryPoint("enqueue"), all);
    };
    std::string origin =
        "\n// " + quote(launcher.function) + " from " + describeSource(function.op) + ".";
    if (!emitter.run(origin + "\n" +
                     printEnqueue(function.workspace.buffer ? "" : "[[maybe_unused]] ")))
      return false;
    arguments.append({"nullptr", "0", "stream"});
    defineWrapper(launch, layOut(launcher.getEntryPoint("enqueue") + "(", arguments, ")"));
    declare(origin + "\n" + describeSizes(launcher), launch);
    declare("// The same, with temporaries in `workspace`, which is aligned to 256 bytes.",
            printEnqueue(""));
    return true;
  }

  bool emitSizeFunction() {
    SmallVector<std::string> scalarNames;
    for (auto [parameter, name] : llvm::zip_equal(function.op.getArguments(), names))
      if (!parameter.getType().is<MemRefType>())
        scalarNames.push_back(name);
    WorkspacePlan noWorkspace;
    FunctionEmitter emitter(launcher.sizeFunction->as<func::FuncOp>(), scalarNames, noWorkspace,
                            launcher, file);
    SmallVector<std::string> parameters = emitter.declareParameters();
    SmallVector<std::pair<std::string, size_t>> results;
    for (auto [index, type] : llvm::enumerate(launcher.type.getResults())) {
      std::string name = "result" + std::to_string(index) + "Shape";
      size_t rank = getShape(type).size();
      if (rank != 0)
        parameters.push_back("int64_t " + name + "[" + std::to_string(rank) + "]");
      for (size_t dim : llvm::seq(rank))
        results.emplace_back(name, dim);
    }
    parameters.emplace_back("int64_t *workspaceBytes");
    results.emplace_back("workspaceBytes", 0);
    std::string prototype = printPrototype(launcher.getEntryPoint("get_sizes"), parameters);
    declare("// Writes each output that is not null. A size that depends on a buffer's contents "
            "is -1.",
            prototype);
    return emitter.run("\n" + prototype, results);
  }

  void emitWeightFunctions() {
    std::string load = printPrototype(launcher.getEntryPoint("load_weights"), {"const char *path"});
    std::string release = printPrototype(launcher.getEntryPoint("free_weights"), {});
    declare("// Copies the weight file to the current device. Call it before the first launch.",
            load);
    header.add(release + ";");
    defineWrapper(load, file.constants.getName() + ".load(path)");
    defineWrapper(release, file.constants.getName() + ".release()");
  }

  const LoweredFunction &function;
  Launcher &launcher;
  FileState &file;
  Listing &header;
  SmallVector<std::string> names;
};

} // namespace

/// Returns directives that reject each architecture whose blocks have less than `sharedBytes`.
static std::string printSharedMemoryCheck(int64_t sharedBytes) {
  SmallVector<std::string> conditions;
  for (const Architecture &architecture : getArchitectures())
    if (architecture.sharedBytes < sharedBytes)
      conditions.push_back("__CUDA_ARCH__ == " +
                           architecture.name.drop_front(3).take_while(llvm::isDigit).str() + "0");
  if (conditions.empty())
    return {};
  return "\n#ifdef __CUDA_ARCH__\n#if " + llvm::join(conditions, " || \\\n    ") +
         "\n#error \"a kernel needs " + std::to_string(sharedBytes) +
         " bytes of shared memory, more than nvcc's -arch has; give opsmith-cuda the same "
         "--arch\"\n#endif\n#endif";
}

std::optional<Program> emit(ArrayRef<LoweredFunction> functions, const CompileOptions &options) {
  Program program;
  std::optional<ConstantTable> constants = ConstantTable::build(functions, options);
  if (!constants)
    return std::nullopt;
  FileState state{*options.architecture, *constants};
  Listing file, header;
  header.add("// Generated by opsmith-cuda.\n#pragma once\n\n#include <cuda_bf16.h>\n"
             "#include <cuda_fp16.h>\n#include <cuda_runtime_api.h>\n#include <stdint.h>");
  for (const LoweredFunction &function : functions)
    if (!EntryPointEmitter(function, program.launchers.emplace_back(function.launcher), state,
                           header)
             .run())
      return std::nullopt;

  file.add("// Generated by opsmith-cuda for " + options.architecture->name +
           ". The kernels follow the prelude.\n");
  file.add(getPrelude().trim() + "\n\n" + StringRef(helpersText).trim());
  if (state.hasMatrixOps)
    file.add("\n" + getMatrixPrelude().trim());
  if (std::string check = printSharedMemoryCheck(state.maxSharedBytes); !check.empty())
    file.add(check);
  constants->emitDefinition(file);
  file.append(state.code);
  program.source = std::move(file.text);
  program.header = std::move(header.text);
  program.weights = constants->takeWeightFile();
  program.lineLocations = std::move(file.locations);
  return program;
}

} // namespace opsmith::cuda
