// Checks a launcher's result against a naive kernel. It follows a prelude, and uses only what the
// emulator has too.
#pragma once

namespace checks {

using opsmith::load;
using opsmith::store;
using opsmith::Workspace;

constexpr int kThreads = 256;
constexpr int kMaxBlocks = 1024;
constexpr int kMaxRank = 8;

/// `numpy.transpose` of a row-major array of this shape.
struct Permutation {
  int64_t rank, shape[kMaxRank], order[kMaxRank];
};

/// Row-major; an input that is transposed is stored so.
struct Matmul {
  int64_t m, n, k, isATransposed, isBTransposed;
};

inline int64_t countElements(const Permutation &permutation) {
  int64_t count = 1;
  for (int dim = 0; dim != permutation.rank; ++dim)
    count *= permutation.shape[dim];
  return count;
}

inline int64_t countBlocks(int64_t count) {
  return count < int64_t(kThreads) * kMaxBlocks ? count / kThreads + 1 : kMaxBlocks;
}

OPSMITH_DEVICE int64_t getThread() { return int64_t(blockIdx.x) * kThreads + threadIdx.x; }
OPSMITH_DEVICE int64_t countThreads() { return int64_t(gridDim.x) * kThreads; }

OPSMITH_DEVICE uint64_t scramble(uint64_t x) {
  x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
  return x ^ x >> 32;
}

OPSMITH_DEVICE float widen(float x) { return x; }
template <typename T> OPSMITH_DEVICE float widen(T x) { return opsmith::toFloat(x); }
OPSMITH_DEVICE float narrow(float x, float) { return x; }
OPSMITH_DEVICE __half narrow(float x, __half) { return opsmith::toHalf(x); }
OPSMITH_DEVICE __nv_bfloat16 narrow(float x, __nv_bfloat16) { return opsmith::toBFloat16(x); }

template <typename T> __global__ void fillBits(T *data, int64_t count, int64_t seed) {
  for (int64_t i = getThread(); i < count; i += countThreads())
    store(data, i, T(scramble(i + (seed << 40))));
}

/// With multiples of `step`, from `-most * step` to `most * step`.
template <typename T>
__global__ void fillNumbers(T *data, int64_t count, int64_t seed, int most, float step) {
  for (int64_t i = getThread(); i < count; i += countThreads()) {
    int multiple = int(scramble(i + (seed << 40)) % (2 * most + 1)) - most;
    store(data, i, narrow(float(multiple) * step, T()));
  }
}

template <typename T>
__global__ void comparePermuted(const T *in, const T *out, Permutation p, int64_t count,
                                int *wrong) {
  int own = 0;
  for (int64_t i = getThread(); i < count; i += countThreads()) {
    int64_t index[kMaxRank], rest = i, from = 0;
    for (int dim = int(p.rank) - 1; dim >= 0; --dim) {
      index[p.order[dim]] = rest % p.shape[p.order[dim]];
      rest /= p.shape[p.order[dim]];
    }
    for (int dim = 0; dim != p.rank; ++dim)
      from = from * p.shape[dim] + index[dim];
    T expected = load(in, from);
    own += load(out, i) != expected;
  }
  store(wrong, getThread(), own);
}

template <typename T>
__global__ void compareProduct(const T *a, const T *b, const T *c, Matmul p, int *wrong) {
  int own = 0;
  for (int64_t i = getThread(); i < p.m * p.n; i += countThreads()) {
    int64_t row = i / p.n, column = i % p.n;
    float sum = 0;
    for (int64_t k = 0; k != p.k; ++k) {
      float x = widen(load(a, p.isATransposed ? k * p.m + row : row * p.k + k));
      sum += x * widen(load(b, p.isBTransposed ? column * p.k + k : k * p.n + column));
    }
    own += !(widen(load(c, i)) == widen(narrow(sum, T())));
  }
  store(wrong, getThread(), own);
}

/// Device memory that starts `offset` elements past an aligned address.
template <typename T> struct Array {
  cudaError_t allocate(int64_t length, int64_t offset) {
    OPSMITH_TRY(storage.allocate(length + offset));
    data = storage.data + offset;
    count = length;
    return cudaSuccess;
  }
  template <typename Kernel, typename... Rest> cudaError_t fill(Kernel kernel, Rest... rest) {
    return opsmith::launch(kernel, {countBlocks(count)}, {kThreads}, 0, {}, data, count, rest...);
  }

  Workspace<T> storage{nullptr};
  T *data = nullptr;
  int64_t count = 0;
};

/// Runs a comparison over `count` elements, and adds up what its threads found.
template <typename Kernel, typename... Arguments>
cudaError_t countWrong(int64_t &wrong, int64_t count, Kernel compare, Arguments... arguments) {
  static int found[kThreads * kMaxBlocks];
  Array<int> counts;
  OPSMITH_TRY(counts.allocate(countBlocks(count) * kThreads, 0));
  OPSMITH_TRY(
      opsmith::launch(compare, {countBlocks(count)}, {kThreads}, 0, {}, arguments..., counts.data));
  OPSMITH_TRY(
      cudaMemcpyAsync(found, counts.data, counts.count * sizeof(int), cudaMemcpyDeviceToHost, {}));
  OPSMITH_TRY(cudaDeviceSynchronize());
  wrong = 0;
  for (int64_t i = 0; i != counts.count; ++i)
    wrong += found[i];
  return cudaSuccess;
}

/// `T` is an integer of the elements' size, and `run(in, out)` calls the launcher.
template <typename T, typename Run>
cudaError_t checkPermutation(Run run, const Permutation &p, int64_t offset, int64_t &wrong) {
  Array<T> in, out;
  OPSMITH_TRY(in.allocate(countElements(p), offset));
  OPSMITH_TRY(out.allocate(in.count, offset));
  OPSMITH_TRY(in.fill(fillBits<T>, 1));
  OPSMITH_TRY(out.fill(fillBits<T>, 2));
  OPSMITH_TRY(run(in.data, out.data));
  return countWrong(wrong, in.count, comparePermuted<T>, in.data, out.data, p, in.count);
}

template <typename T> struct Matrices {
  cudaError_t prepare(const Matmul &p, int64_t offset, int most, float step) {
    OPSMITH_TRY(a.allocate(p.m * p.k, offset));
    OPSMITH_TRY(b.allocate(p.k * p.n, offset));
    OPSMITH_TRY(c.allocate(p.m * p.n, offset));
    OPSMITH_TRY(a.fill(fillNumbers<T>, 1, most, step));
    OPSMITH_TRY(b.fill(fillNumbers<T>, 2, most, step));
    return c.fill(fillNumbers<T>, 3, 1000, 0.001F);
  }
  Array<T> a, b, c;
};

/// `run(a, b, c)` sets c to a * b. The inputs are small whole numbers, so the sums are exact in any
/// order and there is no tolerance.
template <typename T, typename Run>
cudaError_t checkMatmul(Run run, const Matmul &p, int64_t offset, int64_t &wrong) {
  Matrices<T> x;
  OPSMITH_TRY(x.prepare(p, offset, 3, 1));
  OPSMITH_TRY(run(x.a.data, x.b.data, x.c.data));
  return countWrong(wrong, x.c.count, compareProduct<T>, x.a.data, x.b.data, x.c.data, p);
}

} // namespace checks
