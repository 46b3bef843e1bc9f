// Stands in for the CUDA headers, the first half of Prelude.cuh and Matrices.cuh when the host
// compiler builds a .cu file. It follows Device.h. It is compiled on every run, so it stays small.
#define OPSMITH_EMULATOR

#include <string.h>

#define __global__
#define __device__
#define __host__
#define __restrict__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define OPSMITH_DEVICE inline
#define OPSMITH_INLINE inline
// -O1 would leave a call for each access to a thread's registers.
#define OPSMITH_ALWAYS_INLINE __attribute__((always_inline)) inline

namespace opsmith::emulator {
inline Device *device;
} // namespace opsmith::emulator

#define threadIdx (opsmith::emulator::device->threadIndex)
#define blockIdx (opsmith::emulator::device->blockIndex)
#define blockDim (opsmith::emulator::device->blockSize)
#define gridDim (opsmith::emulator::device->gridSize)

struct dim3 : opsmith::emulator::Index3 {
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : Index3{x, y, z} {}
};
struct __half {
  uint16_t bits;
};
struct __nv_bfloat16 {
  uint16_t bits;
};

using cudaStream_t = struct CUstream_st *;
using cudaError_t = opsmith::emulator::Status;
constexpr cudaError_t cudaSuccess = cudaError_t::Success;
constexpr cudaError_t cudaErrorInvalidValue = cudaError_t::InvalidValue;
constexpr cudaError_t cudaErrorInvalidConfiguration = cudaError_t::InvalidConfiguration;
constexpr cudaError_t cudaErrorMemoryAllocation = cudaError_t::OutOfMemory;
constexpr cudaError_t cudaErrorInvalidDevice = cudaError_t(101);
constexpr cudaError_t cudaErrorFileNotFound = cudaError_t(301);
constexpr cudaError_t cudaErrorIllegalState = cudaError_t(401);
constexpr cudaError_t cudaErrorAssert = cudaError_t(710);
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };

inline const char *cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorInvalidValue           ? "invalid argument"
         : status == cudaError_t::OutOfMemory      ? "out of memory"
         : status == cudaErrorInvalidConfiguration ? "invalid configuration argument"
         : status == cudaErrorFileNotFound         ? "file not found"
         : status == cudaErrorIllegalState         ? "illegal state"
         : status == cudaErrorAssert               ? "device-side assert triggered"
                                                   : "unspecified launch failure";
}

// Every call completes before it returns, which is one of the orders that a stream allows.
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }
inline cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t) {
  return opsmith::emulator::device->allocate(pointer, bytes);
}
inline cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) {
  return opsmith::emulator::device->release(pointer);
}
inline cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t) {
  return opsmith::emulator::device->copy(to, from, bytes);
}
inline cudaError_t cudaMalloc(void **pointer, size_t bytes) {
  return cudaMallocAsync(pointer, bytes, {});
}
inline cudaError_t cudaFree(void *pointer) { return cudaFreeAsync(pointer, {}); }
inline cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind, {});
}
inline cudaError_t cudaGetDevice(int *device) {
  *device = 0;
  return cudaSuccess;
}
template <typename T> cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol) {
  return opsmith::emulator::device->getSymbolAddress(pointer, &symbol, sizeof symbol);
}

// <math.h> takes longer to compile than everything else together.
#define OPSMITH_MATH(name, ...)                                                                    \
  extern "C" double name OPSMITH_PARAMETERS_##__VA_ARGS__(double) noexcept;                        \
  extern "C" float name##f OPSMITH_PARAMETERS_##__VA_ARGS__(float) noexcept;
#define OPSMITH_PARAMETERS_(T) (T)
#define OPSMITH_PARAMETERS_2(T) (T, T)
#define OPSMITH_PARAMETERS_3(T) (T, T, T)
// clang-format off
OPSMITH_MATH(fabs) OPSMITH_MATH(ceil) OPSMITH_MATH(floor) OPSMITH_MATH(sqrt) OPSMITH_MATH(exp)
OPSMITH_MATH(exp2) OPSMITH_MATH(log) OPSMITH_MATH(log2) OPSMITH_MATH(tanh) OPSMITH_MATH(erf)
OPSMITH_MATH(sin) OPSMITH_MATH(cos) OPSMITH_MATH(pow, 2) OPSMITH_MATH(fmod, 2)
OPSMITH_MATH(fmax, 2) OPSMITH_MATH(fmin, 2) OPSMITH_MATH(copysign, 2) OPSMITH_MATH(fma, 3)
OPSMITH_MATH(acos) OPSMITH_MATH(acosh) OPSMITH_MATH(asin) OPSMITH_MATH(asinh) OPSMITH_MATH(atan)
OPSMITH_MATH(atanh) OPSMITH_MATH(atan2, 2) OPSMITH_MATH(cbrt) OPSMITH_MATH(cosh) OPSMITH_MATH(sinh)
OPSMITH_MATH(tan) OPSMITH_MATH(erfc) OPSMITH_MATH(expm1) OPSMITH_MATH(log10) OPSMITH_MATH(log1p)
OPSMITH_MATH(round) OPSMITH_MATH(rint) OPSMITH_MATH(trunc)
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
// clang-format on
inline double rsqrt(double x) { return 1 / sqrt(x); }
template <typename T> T min(T a, T b) { return b < a ? b : a; }
template <typename T> T max(T a, T b) { return a < b ? b : a; }

namespace opsmith {

template <typename T, int N> struct Vector;

namespace emulator {

template <typename T>
T *locate(T *const &base, int64_t index, unsigned count, unsigned line, bool isWrite) {
  return static_cast<T *>(device->access({base, index, sizeof(T), count, line, isWrite}));
}
/// A thread's own array. Only its bounds can be wrong.
template <typename T, size_t Size>
OPSMITH_ALWAYS_INLINE T *locate(T (&base)[Size], int64_t index, unsigned count, unsigned line,
                                bool /*isWrite*/) {
  if (index < 0 || index > int64_t(Size) - count) {
    device->trap("out-of-bounds access to a private array", line);
    __builtin_unreachable();
  }
  return base + index;
}
template <int N, typename T> Vector<T, N> readVector(const T *from) {
  Vector<T, N> value;
  memcpy(&value, from, sizeof value);
  return value;
}

inline WarpInstruction getMultiplication(__half) { return WarpInstruction::MultiplyHalves; }
inline WarpInstruction getMultiplication(__nv_bfloat16) { return WarpInstruction::MultiplyBFloats; }

} // namespace emulator

template <typename Base>
OPSMITH_ALWAYS_INLINE auto load(Base &&base, int64_t index, unsigned line = __builtin_LINE()) {
  return *emulator::locate(base, index, 1, line, false);
}
template <int N, typename Base>
auto loadVector(Base &&base, int64_t index, unsigned line = __builtin_LINE()) {
  return emulator::readVector<N>(emulator::locate(base, index, N, line, false));
}
template <typename Base, typename V>
OPSMITH_ALWAYS_INLINE void store(Base &&base, int64_t index, V value,
                                 unsigned line = __builtin_LINE()) {
  *emulator::locate(base, index, 1, line, true) = value;
}
template <typename Base, typename T, int N>
void storeVector(Base &&base, int64_t index, Vector<T, N> value, unsigned line = __builtin_LINE()) {
  T *to = emulator::locate(base, index, N, line, true);
  memcpy(to, &value, sizeof value);
}

template <int Count, bool Transposed, typename T>
auto loadMatrices(const T *base, int64_t index, unsigned line = __builtin_LINE()) {
  using emulator::WarpInstruction;
  emulator::Registers registers{};
  if ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32 < Count * 8)
    emulator::device->readMatrixRow({base, index, sizeof(T), 16 / sizeof(T), line, false},
                                    registers);
  emulator::device->runTogether(
      Transposed ? WarpInstruction::ShareColumns : WarpInstruction::ShareRows, registers, line);
  return emulator::readVector<Count * 4 / sizeof(T)>(reinterpret_cast<T *>(registers.b));
}
template <typename T>
auto multiplyMatrices(Vector<T, 8> a, Vector<T, 4> b, const Vector<float, 4> &c,
                      unsigned line = __builtin_LINE()) {
  emulator::Registers registers;
  memcpy(registers.a, &a, sizeof a);
  memcpy(registers.b, &b, sizeof b);
  memcpy(registers.c, &c, sizeof registers.c);
  emulator::device->runTogether(emulator::getMultiplication(T()), registers, line);
  return emulator::readVector<sizeof(T) * 2>(registers.c);
}

template <int N, bool BypassL1, typename T>
void copyAsync(T *to, int64_t toIndex, const T *from, int64_t fromIndex, int64_t count,
               unsigned line = __builtin_LINE()) {
  emulator::device->startCopy({to, toIndex, sizeof(T), N, line, true},
                              {from, fromIndex, sizeof(T), N, line, false}, count);
}
inline void commitCopies() { emulator::device->commitCopies(); }
template <int Pending> void waitForCopies() { emulator::device->waitForCopies(Pending); }

inline void barrier(unsigned line = __builtin_LINE()) { emulator::device->barrier(line); }
inline void trap(unsigned line = __builtin_LINE()) {
  emulator::device->trap("the kernel trapped", line);
}

template <typename T, int Count, int Id, int Alignment = 16>
T *shared(unsigned line = __builtin_LINE()) {
  return static_cast<T *>(emulator::device->getStaticShared(Id, Count * sizeof(T), line));
}
template <typename T>
T *dynamicShared(int byteOffset, int count, unsigned line = __builtin_LINE()) {
  return static_cast<T *>(emulator::device->getDynamicShared(byteOffset, count * sizeof(T), line));
}

template <typename T> T *getTemporary(void *workspace, int64_t byteOffset, int64_t count) {
  return static_cast<T *>(emulator::device->getSlice(workspace, byteOffset, count * sizeof(T),
                                                     /*isTemporary=*/true));
}
template <typename T> T *getConstant(void *constants, int64_t byteOffset, int64_t count) {
  return static_cast<T *>(emulator::device->getSlice(constants, byteOffset, count * sizeof(T),
                                                     /*isTemporary=*/false));
}

inline float toFloat(__half x) { return emulator::device->widen(x.bits, false); }
inline float toFloat(__nv_bfloat16 x) { return emulator::device->widen(x.bits, true); }
inline __half toHalf(double x) { return {emulator::device->narrow(x, false)}; }
inline __nv_bfloat16 toBFloat16(double x) { return {emulator::device->narrow(x, true)}; }

template <typename... Parameters, typename... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), dim3 grid, dim3 block, int sharedBytes,
                    cudaStream_t, Arguments... arguments) {
  auto thread = [&] { kernel(arguments...); };
  auto call = [](void *closure) { (*static_cast<decltype(thread) *>(closure))(); };
  return emulator::device->launch(grid, block, sharedBytes, call, &thread);
}

} // namespace opsmith

// Each iteration of a loop that follows is a step, unless it is spelled `for OPSMITH_UNROLLED
// (...)`.
#define OPSMITH_UNROLLED
#define for(...)                                                                                   \
  for (__VA_ARGS__)                                                                                \
    if (!__builtin_is_constant_evaluated() && !opsmith::emulator::device->step(__LINE__))          \
      break;                                                                                       \
    else
