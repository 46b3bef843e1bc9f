// What run.py calls. Each function returns null, or what went wrong.
#include "Prelude.cuh"
#include "checks.cuh"

#include <algorithm>
#include <cstdio>
#include <cublas_v2.h>

namespace {

using checks::Matmul;
using checks::Permutation;
using PermuteLauncher = cudaError_t (*)(const void *, void *, cudaStream_t);
using MatmulLauncher = cudaError_t (*)(const void *, const void *, void *, cudaStream_t);

const char *explain(cudaError_t status) {
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

/// The median of 5 batches of 10 calls, after a batch that warms up.
template <typename Run> cudaError_t measure(Run run, float &milliseconds) {
  constexpr int kBatches = 5, kCalls = 10;
  cudaEvent_t marks[kBatches + 1];
  for (cudaEvent_t &mark : marks)
    OPSMITH_TRY(cudaEventCreate(&mark));
  for (cudaEvent_t mark : marks) {
    for (int call = 0; call != kCalls; ++call)
      OPSMITH_TRY(run());
    OPSMITH_TRY(cudaEventRecord(mark));
  }
  OPSMITH_TRY(cudaDeviceSynchronize());
  float times[kBatches];
  for (int batch = 0; batch != kBatches; ++batch)
    OPSMITH_TRY(cudaEventElapsedTime(&times[batch], marks[batch], marks[batch + 1]));
  for (cudaEvent_t mark : marks)
    OPSMITH_TRY(cudaEventDestroy(mark));
  std::sort(times, times + kBatches);
  milliseconds = times[kBatches / 2] / kCalls;
  return cudaSuccess;
}

cudaDataType getDataType(float) { return CUDA_R_32F; }
cudaDataType getDataType(__half) { return CUDA_R_16F; }
cudaDataType getDataType(__nv_bfloat16) { return CUDA_R_16BF; }

/// cuBLAS is column-major, so it computes the transpose of c. Its default mode uses no TF32.
template <typename T> cudaError_t callCublas(const Matmul &p, const T *a, const T *b, T *c) {
  static cublasHandle_t handle = nullptr;
  if (!handle && (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS ||
                  cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) !=
                      CUBLAS_STATUS_SUCCESS))
    return cudaErrorInitializationError;
  float one = 1, zero = 0;
  cudaDataType type = getDataType(T());
  cublasStatus_t status =
      cublasGemmEx(handle, p.isBTransposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                   p.isATransposed ? CUBLAS_OP_T : CUBLAS_OP_N, p.n, p.m, p.k, &one, b, type,
                   p.isBTransposed ? p.k : p.n, a, type, p.isATransposed ? p.m : p.k, &zero, c,
                   type, p.n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  return status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown;
}

template <typename T>
cudaError_t runPermutation(PermuteLauncher launcher, const Permutation &p, int64_t *wrong,
                           float *times) {
  auto run = [&](const T *in, T *out) { return launcher(in, out, nullptr); };
  for (int offset : {0, 1})
    OPSMITH_TRY(checks::checkPermutation<T>(run, p, offset, wrong[offset]));
  if (!times)
    return cudaSuccess;
  checks::Array<T> in, out;
  OPSMITH_TRY(in.allocate(countElements(p), 0));
  OPSMITH_TRY(out.allocate(in.count, 0));
  OPSMITH_TRY(in.fill(checks::fillBits<T>, 1));
  OPSMITH_TRY(measure([&] { return run(in.data, out.data); }, times[0]));
  auto copy = [&] {
    return cudaMemcpyAsync(out.data, in.data, in.count * sizeof(T), cudaMemcpyDeviceToDevice);
  };
  return measure(copy, times[1]);
}

template <typename T>
cudaError_t runMatmul(MatmulLauncher launcher, const Matmul &p, int64_t *wrong, float *times) {
  auto run = [&](const T *a, const T *b, T *c) { return launcher(a, b, c, nullptr); };
  auto rival = [&](const T *a, const T *b, T *c) { return callCublas(p, a, b, c); };
  for (int offset : {0, 1})
    OPSMITH_TRY(checks::checkMatmul<T>(run, p, offset, wrong[offset]));
  if (!times)
    return cudaSuccess;
  // This shows that cuBLAS is timed on the same problem.
  OPSMITH_TRY(checks::checkMatmul<T>(rival, p, 0, wrong[2]));
  // Fractions switch more bits than whole numbers, and so are slower on a GPU at its power limit.
  checks::Matrices<T> x;
  OPSMITH_TRY(x.prepare(p, 0, 100000, 1e-5F));
  OPSMITH_TRY(measure([&] { return run(x.a.data, x.b.data, x.c.data); }, times[0]));
  return measure([&] { return rival(x.a.data, x.b.data, x.c.data); }, times[1]);
}

} // namespace

extern "C" const char *describe_gpu(char *text, int64_t size) {
  cudaDeviceProp gpu;
  if (const char *error = explain(cudaGetDeviceProperties(&gpu, 0)))
    return error;
  std::snprintf(text, size, "%s (sm_%d%d)", gpu.name, gpu.major, gpu.minor);
  return nullptr;
}

/// `wrong` gets the number of wrong elements with aligned pointers, with pointers one element on,
/// and for the rival. `times`, unless it is null, gets the launcher's and the rival's milliseconds.
extern "C" const char *run_permutation(PermuteLauncher launcher, const char *type,
                                       const Permutation *p, int64_t *wrong, float *times) {
  auto run = !strcmp(type, "i8")    ? runPermutation<uint8_t>
             : !strcmp(type, "f16") ? runPermutation<uint16_t>
             : !strcmp(type, "f32") ? runPermutation<uint32_t>
                                    : runPermutation<uint64_t>;
  return explain(run(launcher, *p, wrong, times));
}

extern "C" const char *run_matmul(MatmulLauncher launcher, const char *type, const Matmul *p,
                                  int64_t *wrong, float *times) {
  auto run = !strcmp(type, "f16")    ? runMatmul<__half>
             : !strcmp(type, "bf16") ? runMatmul<__nv_bfloat16>
                                     : runMatmul<float>;
  return explain(run(launcher, *p, wrong, times));
}
