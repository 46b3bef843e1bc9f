/// What the emitter produces, and how its launchers are called.
///
///   func.func @main(%a: tensor<?x8xf32>, %s: f32, %m: memref<4x?xf16>) -> tensor<?xf32>
///
///   extern "C" cudaError_t launch_main(const float *a, float s, __half *m, float *result0,
///                                      int64_t aSize0, int64_t mSize1, cudaStream_t stream);
///
/// The parameters are, in order:
///
/// 1. For each argument, a device pointer for a tensor or memref, or the scalar by value.
/// 2. For each result, a device pointer. A scalar result is a buffer of one element.
/// 3. An `int64_t` for each dynamic size of the arguments.
/// 4. The stream.
///
/// Elements are `bool` (one byte, 0 or 1) for `i1`, `int8_t` to `int64_t`, `int64_t` for `index`,
/// `__half`, `__nv_bfloat16`, `float` and `double`. Tensors and results are row-major. A memref's
/// pointer is the start of its buffer, to which the launcher applies the type's offset and strides.
/// Those that the type leaves dynamic are as in `getArgumentLayout` (Exec/Array.h): offset 0 and
/// row-major strides. The pointer of a buffer with no elements may be null.
///
/// Beside `launch_NAME`, a function gets:
///
/// - `enqueue_NAME`, which also takes `void *workspace, int64_t workspaceBytes` before the stream.
/// - `get_sizes_NAME`, which takes the scalar parameters, and writes the shape of each result that
///   has a rank and the size of the workspace.
/// - `load_weights_NAME` and `free_weights_NAME`, if it uses `Program::weights`.
#pragma once

#include "opsmith/IR/Diagnostics.h"
#include "opsmith/IR/Types.h"
#include "opsmith/Support/BankMap.h"

namespace opsmith {
class Operation;
} // namespace opsmith

namespace opsmith::cuda {

/// A count that depends on the launcher's arguments is `kDynamic`.
struct KernelInfo {
  std::string name;
  int64_t blockCount = 0;
  int64_t threadCount = 0;
  int64_t sharedBytes = 0;
  /// "mma.sync", or empty if the kernel does not use tensor cores.
  StringRef matrixInstruction = {};
};

struct Launcher {
  /// The name of the `func.func`, and its type before any schedule or lowering.
  std::string function;
  FunctionType type;
  /// The C name: `launch_` and the function's name, with `_` for each character that C does not
  /// allow and a number after it if that is taken. So it is never `main`, a keyword or `exp`.
  std::string name;

  /// The `func.func` behind `get_sizes_NAME`. It takes the launcher's scalar parameters, and
  /// returns each size of each result and then the bytes of workspace. A size that depends on the
  /// contents of a buffer is -1.
  Operation *sizeFunction = nullptr;
  /// `kDynamic` if the memory for temporaries depends on the arguments.
  int64_t workspaceBytes = 0;
  bool needsWeights = false;
  /// Those on the aligned path, which takes the first branch with a kernel of each conditional.
  std::vector<KernelInfo> kernels = {};

  /// Returns `name` with `prefix` instead of "launch".
  std::string getEntryPoint(StringRef prefix) const {
    return prefix.str() + name.substr(name.find('_'));
  }
};

/// A safetensors file with no tensor.
inline constexpr StringRef kEmptyWeightFile("\x08\0\0\0\0\0\0\0{}      ", 16);

/// One .cu file, with the files that go with it.
struct Program {
  /// Holds `getPrelude()` before any code.
  std::string source;
  /// Declares the launchers, for C++.
  std::string header;
  /// The contents of a safetensors file; empty if the constants are in `source`.
  std::string weights;
  std::vector<Launcher> launchers;
  /// The op behind each line of `source`, from the first on, for the emulator's findings. Those
  /// that are unknown or missing are reported at the function.
  std::vector<Location> lineLocations;
  std::vector<SharedBuffer> sharedBuffers;
};

/// The wrappers that emitted code calls: the text of lib/Target/CUDA/Runtime/Prelude.cuh.
///
/// So that the emulator sees what a GPU would do, emitted code keeps to three rules:
///
/// - Global and shared memory is touched only through `load`, `store` and their vector forms. On
///   the emulator their pointers cannot be dereferenced. A thread's own array may go through them
///   too, to have its bounds checked.
/// - A line holds at most one such access or `barrier`. The line is what groups the lanes of a
///   warp into a request.
/// - It includes no header, and uses only those parts of CUDA that Emulated.cuh declares.
StringRef getPrelude();
/// What follows it in a file that has `nvgpu` ops: the text of Matrices.cuh.
StringRef getMatrixPrelude();

} // namespace opsmith::cuda
