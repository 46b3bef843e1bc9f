// Tensor cores and asynchronous copies.
#if !defined(OPSMITH_MATRICES) && !defined(OPSMITH_EMULATOR)
#define OPSMITH_MATRICES

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
#error "give nvcc -arch=sm_80 or later, or give opsmith-cuda --arch sm_75"
#endif

namespace opsmith {

OPSMITH_DEVICE uint32_t sharedAddress(const void *pointer) {
  return uint32_t(__cvta_generic_to_shared(pointer));
}

// Lane 8 * i + j names row j of matrix i. Each lane gets 4 bytes of each matrix.
template <int Count, bool Transposed, typename T>
OPSMITH_DEVICE Vector<T, Count * 4 / sizeof(T)> loadMatrices(const T *base, int64_t index) {
  uint32_t row = sharedAddress(base) + uint32_t(index) * uint32_t(sizeof(T)), r[4];
#define OPSMITH_LOAD(count, registers, address, ...)                                               \
  if constexpr (Count == count && Transposed)                                                      \
    asm volatile("ldmatrix.sync.aligned.m8n8.x" #count ".trans.shared.b16 " registers ", " address \
                 : __VA_ARGS__                                                                     \
                 : "r"(row)                                                                        \
                 : "memory");                                                                      \
  else if constexpr (Count == count)                                                               \
  asm volatile("ldmatrix.sync.aligned.m8n8.x" #count ".shared.b16 " registers ", " address         \
               : __VA_ARGS__                                                                       \
               : "r"(row)                                                                          \
               : "memory")
  OPSMITH_LOAD(1, "{%0}", "[%1];", "=r"(r[0]));
  OPSMITH_LOAD(2, "{%0, %1}", "[%2];", "=r"(r[0]), "=r"(r[1]));
  OPSMITH_LOAD(4, "{%0, %1, %2, %3}", "[%4];", "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]));
#undef OPSMITH_LOAD
  return *reinterpret_cast<Vector<T, Count * 4 / sizeof(T)> *>(r);
}

// The warp's 16x16 `a` times its 16x8 `b`, plus its 16x8 `c`.
#define OPSMITH_MULTIPLY(T, name)                                                                  \
  OPSMITH_DEVICE Vector<float, 4> multiplyMatrices(Vector<T, 8> a, Vector<T, 4> b,                 \
                                                   Vector<float, 4> c) {                           \
    uint4 x = bitCast<uint4>(a);                                                                   \
    uint2 y = bitCast<uint2>(b);                                                                   \
    float *z = c.elements;                                                                         \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." name "." name ".f32 "                    \
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                 \
                 : "+f"(z[0]), "+f"(z[1]), "+f"(z[2]), "+f"(z[3])                                  \
                 : "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(y.x), "r"(y.y));                    \
    return c;                                                                                      \
  }
OPSMITH_MULTIPLY(__half, "f16")
OPSMITH_MULTIPLY(__nv_bfloat16, "bf16")
#undef OPSMITH_MULTIPLY

// Starts to copy `count` elements to shared memory, and zeros after them up to `N`.
template <int N, bool BypassL1, typename T>
OPSMITH_DEVICE void copyAsync(T *to, int64_t toIndex, const T *from, int64_t fromIndex,
                              int64_t count) {
  constexpr uint32_t width = sizeof(T);
  uint32_t target = sharedAddress(to) + uint32_t(toIndex) * width, bytes = uint32_t(count) * width;
  if constexpr (BypassL1)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(target), "l"(from + fromIndex), "r"(bytes)
                 : "memory");
  else
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
                 :
                 : "r"(target), "l"(from + fromIndex), "n"(N * width), "r"(bytes)
                 : "memory");
}
OPSMITH_DEVICE void commitCopies() { asm volatile("cp.async.commit_group;" ::: "memory"); }
// Waits for all but the thread's latest `Pending` groups of copies.
template <int Pending> OPSMITH_DEVICE void waitForCopies() {
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
}

} // namespace opsmith
#endif // OPSMITH_MATRICES
