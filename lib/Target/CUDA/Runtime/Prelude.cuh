// Kernels launch, load, store and synchronize through these wrappers. nvcc inlines them away, and
// Opsmith's emulator replaces the first group to watch what the kernels do.
#ifndef OPSMITH_PRELUDE
#define OPSMITH_PRELUDE

#ifndef OPSMITH_EMULATOR
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <stdint.h>
#include <string.h>

#define OPSMITH_DEVICE __device__ __forceinline__
#define OPSMITH_INLINE __host__ __device__ __forceinline__

namespace opsmith {

template <typename T, int N> struct Vector;
template <typename To, typename From> OPSMITH_INLINE To bitCast(From from);

// nvcc keeps an access whole only if its type is one of these.
template <int Bytes> struct WordOf;
// clang-format off
template <> struct WordOf<2> { using Type = uint16_t; };
template <> struct WordOf<4> { using Type = uint32_t; };
template <> struct WordOf<8> { using Type = uint2; };
template <> struct WordOf<16> { using Type = uint4; };
// clang-format on

template <typename T> OPSMITH_DEVICE T load(const T *base, int64_t index) { return base[index]; }
template <int N, typename T> OPSMITH_DEVICE Vector<T, N> loadVector(const T *base, int64_t index) {
  using Word = typename WordOf<sizeof(T) * N>::Type;
  return bitCast<Vector<T, N>>(*reinterpret_cast<const Word *>(base + index));
}
template <typename T, typename V> OPSMITH_DEVICE void store(T *base, int64_t index, V value) {
  base[index] = value;
}
// nvcc splits a plain store to global memory if its address is hard to follow.
template <typename Word> OPSMITH_DEVICE void storeWord(Word *to, Word word) { *to = word; }
OPSMITH_DEVICE void storeWord(uint4 *to, uint4 word) {
  if (__isGlobal(to))
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(word.x), "r"(word.y), "r"(word.z), "r"(word.w)
                 : "memory");
  else
    *to = word;
}
template <typename T, int N>
OPSMITH_DEVICE void storeVector(T *base, int64_t index, Vector<T, N> value) {
  using Word = typename WordOf<sizeof(T) * N>::Type;
  storeWord(reinterpret_cast<Word *>(base + index), bitCast<Word>(value));
}

OPSMITH_DEVICE void barrier() { __syncthreads(); }
OPSMITH_DEVICE void trap() { __trap(); }

// A block's buffer of `Count` elements. Each buffer of a kernel has its own `Id`.
template <typename T, int Count, int Id, int Alignment = 16> OPSMITH_DEVICE T *shared() {
  __shared__ __align__(Alignment) T storage[Count];
  return storage;
}
// `count` elements that start `byteOffset` bytes into the launch's dynamic shared memory.
template <typename T> OPSMITH_DEVICE T *dynamicShared(int byteOffset, int /*count*/) {
  extern __shared__ __align__(128) unsigned char dynamicStorage[];
  return reinterpret_cast<T *>(dynamicStorage + byteOffset);
}

// `count` elements that start `byteOffset` bytes into a workspace, or into the file's constants.
template <typename T> T *getTemporary(void *workspace, int64_t byteOffset, int64_t /*count*/) {
  return reinterpret_cast<T *>(static_cast<char *>(workspace) + byteOffset);
}
template <typename T> T *getConstant(void *constants, int64_t byteOffset, int64_t count) {
  return getTemporary<T>(constants, byteOffset, count);
}

OPSMITH_INLINE float toFloat(__half x) { return __half2float(x); }
OPSMITH_INLINE float toFloat(__nv_bfloat16 x) { return __bfloat162float(x); }
OPSMITH_INLINE __half toHalf(float x) { return __float2half_rn(x); }
OPSMITH_INLINE __half toHalf(double x) { return __double2half(x); }
OPSMITH_INLINE __nv_bfloat16 toBFloat16(float x) { return __float2bfloat16_rn(x); }
OPSMITH_INLINE __nv_bfloat16 toBFloat16(double x) { return __double2bfloat16(x); }

template <typename... Parameters, typename... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), dim3 grid, dim3 block, int sharedBytes,
                    cudaStream_t stream, Arguments... arguments) {
  if (sharedBytes > 0) {
    cudaError_t status =
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes);
    if (status != cudaSuccess)
      return status;
  }
  // Unlike `<<<...>>>`, this returns its own status, and leaves that of earlier calls unread.
  cudaLaunchConfig_t config = {grid, block, size_t(sharedBytes), stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

} // namespace opsmith
#endif // OPSMITH_EMULATOR

// Returns from a launcher with the status of a call that failed.
#define OPSMITH_TRY(...)                                                                           \
  if (cudaError_t opsmithStatus = (__VA_ARGS__); opsmithStatus != cudaSuccess)                     \
  return opsmithStatus

namespace opsmith {

// Elements in registers. An access to them must be aligned to their whole size.
template <typename T, int N> struct Vector {
  T elements[N];
};

template <typename To, typename From> OPSMITH_INLINE To bitCast(From from) {
  static_assert(sizeof(To) == sizeof(From), "a bit cast keeps the size");
  To to;
  memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

template <typename A, typename B>
bool overlap(const A *a, int64_t aCount, const B *b, int64_t bCount) {
  return aCount > 0 && bCount > 0 && uintptr_t(a) < uintptr_t(b + bCount) &&
         uintptr_t(b) < uintptr_t(a + aCount);
}

struct Extent {
  int64_t x = 1, y = 1, z = 1;
  bool isEmpty() const { return x <= 0 || y <= 0 || z <= 0; }
  bool fits() const { return (x | y | z) <= INT32_MAX; }
  dim3 narrow() const { return dim3(unsigned(x), unsigned(y), unsigned(z)); }
};

// An empty grid or block is no launch and no error.
template <typename Kernel, typename... Arguments>
cudaError_t launch(Kernel kernel, Extent grid, Extent block, int sharedBytes, cudaStream_t stream,
                   Arguments... arguments) {
  if (grid.isEmpty() || block.isEmpty())
    return cudaSuccess;
  if (!grid.fits() || !block.fits())
    return cudaErrorInvalidConfiguration;
  return enqueue(kernel, grid.narrow(), block.narrow(), sharedBytes, stream, arguments...);
}

// Global memory in stream order. A launcher that returns early still gives it back.
template <typename T> struct Workspace {
  explicit Workspace(cudaStream_t stream) : stream(stream) {}
  Workspace(const Workspace &) = delete;
  ~Workspace() { release(); }

  cudaError_t allocate(int64_t count) {
    if (count < 0 || count > INT64_MAX / int64_t(sizeof(T)))
      return cudaErrorInvalidValue;
    return count ? cudaMallocAsync(reinterpret_cast<void **>(&data), count * sizeof(T), stream)
                 : cudaSuccess;
  }
  cudaError_t release() {
    T *old = data;
    data = nullptr;
    return old ? cudaFreeAsync(old, stream) : cudaSuccess;
  }

  cudaStream_t stream;
  T *data = nullptr;
};

} // namespace opsmith
#endif // OPSMITH_PRELUDE
