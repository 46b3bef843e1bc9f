#include "opsmith/Target/CUDA/Runtime.h"

#include "Emulator.h"
#include "Texts.h"
#include "Workshop.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>
#include <dlfcn.h>

using namespace opsmith;
using namespace opsmith::cuda;

namespace {

/// `opsmith_enter` of Harness.cuh.
using Entry = const char *(*)(void *device, void *const *data, const size_t *bytes);

struct Compiler {
  StringRef variable;
  StringRef program;
  std::vector<StringRef> flags;
};

/// nvcc 13.0 rejects GCC 16, the default compiler of Opsmith's users. Points `NVCC_CCBIN` at the
/// newest older GCC on the path, unless the user has set it.
void selectNvccHostCompiler() {
  constexpr int kMinGccVersion = 9, kMaxGccVersion = 15;
  for (int version = kMaxGccVersion; version >= kMinGccVersion; --version)
    if (auto program = llvm::sys::findProgramByName("g++-" + std::to_string(version)))
      setenv("NVCC_CCBIN", program->c_str(), /*replace=*/0);
}

Compiler getCompiler(const std::optional<GpuLimits> &gpu) {
  if (gpu) {
    selectNvccHostCompiler();
    return {"CUDACXX", "nvcc", {"-O3", "-arch", gpu->architecture, "-Xcompiler=-fPIC"}};
  }
  return {"CXX", "c++", {"-O1", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-xc++"}};
}

/// Keeps the iterations of each loop that nvcc unrolls fully from counting as steps. Such a loop
/// stands for straight-line code, as in the register tile of a matmul.
std::string exemptUnrolledLoops(StringRef source) {
  std::string text;
  StringRef unrollCount;
  for (StringRef line : llvm::split(source, '\n')) {
    StringRef statement = line.ltrim();
    bool isUnrolled = !unrollCount.empty() && statement.consume_front("for (") &&
                      statement.contains(" = 0; ") &&
                      statement.contains((" < " + unrollCount + "; ++").str());
    text += isUnrolled ? ("for OPSMITH_UNROLLED (" + statement).str() : line.str();
    text += '\n';
    unrollCount = statement.consume_front("#pragma unroll ") ? statement : "";
  }
  return text;
}

/// The .cu file between the stand-ins and the harness, with its own line numbers.
std::string wrap(Machine machine, StringRef source, StringRef launcher) {
  std::string text;
  llvm::raw_string_ostream os(text);
  if (machine == Machine::Emulator)
    os << texts::device << texts::emulated;
  os << "#line 1 \"kernel.cu\"\n"
     << (machine == Machine::Emulator ? exemptUnrolledLoops(source) : source);
  os << "\n#undef for\n#define OPSMITH_LAUNCHER " << launcher << "\n#line 1 \"harness.cu\"\n"
     << texts::harness;
  return text;
}

/// Builds `text` as a shared library and loads it. On failure, returns null and sets `error`.
Entry compileAndLoad(const Compiler &compiler, StringRef text, std::string &error) {
  auto fail = [&](const Twine &message) {
    error = message.str();
    return nullptr;
  };
  std::string name = llvm::sys::Process::GetEnv(compiler.variable).value_or(compiler.program.str());
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program)
    return fail("cannot find the compiler '" + name + "'; put it on the path or set " +
                compiler.variable);

  Workshop workshop;
  StringRef folder = workshop.getFolder();
  if (std::error_code code = workshop.getFailure())
    return fail("cannot create a folder in '" + llvm::sys::path::parent_path(folder) +
                "': " + code.message());
  std::string input = (folder + "/kernel.cu").str(), library = (folder + "/kernel.so").str(),
              log = (folder + "/log").str();
  if (std::error_code code = llvm::sys::writeFileWithEncoding(input, text))
    return fail("cannot write '" + input + "': " + code.message());

  std::vector<StringRef> command = {*program, "-std=c++17", "-w", "-shared", "-o", library};
  llvm::append_range(command, compiler.flags);
  command.emplace_back(input);
  if (std::string cause; !workshop.run(command, log, cause)) {
    if (auto output = llvm::MemoryBuffer::getFile(log))
      cause += (*output)->getBuffer().rtrim();
    if (cause.contains("unsupported GNU version"))
      return fail("'" + name + "' does not support its host compiler; nvcc 13.0 needs GCC 15 or " +
                  "older. Set NVCC_CCBIN to such a compiler.\n" + cause);
    return fail("'" + name + "' failed on the CUDA source:\n" + cause);
  }
  // The library stays loaded: suspended fibers and the CUDA runtime both point into it.
  void *handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = handle ? dlsym(handle, "opsmith_enter") : nullptr;
  if (!entry)
    return fail(Twine("cannot load the compiled kernels: ") + dlerror());
  return reinterpret_cast<Entry>(entry);
}

} // namespace

std::optional<GpuLimits> cuda::queryGpu() {
  // Values of `CUdevice_attribute`.
  constexpr int kMajor = 75, kMinor = 76, kSharedBytesPerBlockOptIn = 97;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!driver)
    return std::nullopt;
  auto initialize = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  auto getDevice = reinterpret_cast<int (*)(int *, int)>(dlsym(driver, "cuDeviceGet"));
  auto ask = reinterpret_cast<int (*)(int *, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  int device = 0, major = 0, minor = 0, bytes = 0;
  if (!initialize || !getDevice || !ask || initialize(0) || getDevice(&device, 0) ||
      ask(&major, kMajor, device) || ask(&minor, kMinor, device) ||
      ask(&bytes, kSharedBytesPerBlockOptIn, device))
    return std::nullopt;
  return GpuLimits{("sm_" + Twine(major) + Twine(minor)).str(), major, bytes};
}

Outcome cuda::runLauncher(Machine machine, StringRef source, StringRef launcher,
                          ArrayRef<HostArgument> arguments, uint64_t maxSteps) {
  std::optional<GpuLimits> gpu = machine == Machine::Gpu ? queryGpu() : std::nullopt;
  if (machine == Machine::Gpu && !gpu)
    return {{{"there is no usable GPU; --backend=cuda-emulator needs none"}}};
  std::string error;
  Entry enter = compileAndLoad(getCompiler(gpu), wrap(machine, source, launcher), error);
  if (!enter)
    return {{{error}}};

  std::vector<void *> data;
  std::vector<size_t> bytes;
  std::vector<std::string> names;
  for (const HostArgument &argument : arguments) {
    data.push_back(argument.bytes.data());
    bytes.push_back(argument.bytes.size());
    if (!argument.name.empty() && !argument.bytes.empty())
      names.push_back(argument.name);
  }

  Outcome outcome;
  auto device = std::make_unique<emulator::Emulator>(outcome, std::move(names), maxSteps);
  const char *failure = nullptr;
  // What a GPU lets pass, such as a division by zero, can be a signal on the host.
  llvm::CrashRecoveryContext::Enable();
  bool survived = llvm::CrashRecoveryContext().RunSafely([&] {
    failure = enter(static_cast<emulator::Device *>(device.get()), data.data(), bytes.data());
  });
  llvm::CrashRecoveryContext::Disable();
  if (!survived) {
    // A fiber that was left by a signal cannot be unwound.
    [[maybe_unused]] auto *abandoned = device.release();
    outcome.findings.push_back(
        {"the CUDA code crashed, as it does on an integer division by zero"});
  } else if (failure && outcome.findings.empty()) {
    outcome.findings.push_back({("cannot run '" + launcher + "': " + failure).str()});
  }
  return outcome;
}
