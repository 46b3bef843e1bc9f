// Arithmetic that C++ lacks or leaves undefined, and what launchers share.
#ifndef OPSMITH_HELPERS
#define OPSMITH_HELPERS

namespace opsmith {

// Integers here have 32 or 64 bits.
template <typename T> OPSMITH_INLINE T min(T a, T b) { return a < b ? a : b; }
template <typename T> OPSMITH_INLINE T max(T a, T b) { return a < b ? b : a; }
template <typename T> OPSMITH_INLINE T abs(T a) { return a < 0 ? T(0 - uint64_t(a)) : a; }
template <typename T> OPSMITH_INLINE T floorDiv(T a, T b) {
  return a / b - (a % b != 0 && (a > 0) != (b > 0));
}
template <typename T> OPSMITH_INLINE T ceilDiv(T a, T b) {
  return a / b + (a % b != 0 && (a > 0) == (b > 0));
}
template <typename T> OPSMITH_INLINE T remainder(T a, T b) { return b == -1 ? 0 : a % b; }
// A negative power is rounded toward zero.
template <typename T> OPSMITH_INLINE T integerPower(T base, T exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  uint64_t power = 1, square = base;
  for (uint64_t bits = exponent; bits != 0; bits >>= 1, square *= square)
    power *= bits & 1 ? square : 1;
  return T(power);
}

// An amount of at least the width shifts every bit out.
template <typename T> OPSMITH_INLINE T shiftLeft(T a, T amount) {
  return amount < 8 * sizeof(T) ? a << amount : 0;
}
template <typename T, typename U> OPSMITH_INLINE T shiftRight(T a, U amount) {
  return amount < 8 * sizeof(T) ? a >> amount : a >> (8 * sizeof(T) - 1) >> 1;
}

template <typename T> OPSMITH_INLINE T countOnes(T a) {
#ifdef __CUDA_ARCH__
  return sizeof(T) == 4 ? __popc(uint32_t(a)) : __popcll(a);
#else
  return __builtin_popcountll(a);
#endif
}
template <typename T> OPSMITH_INLINE T countTrailingZeros(T a, int width) {
  return a == 0 ? width : countOnes(~a & (a - 1));
}
template <typename T> OPSMITH_INLINE T countLeadingZeros(T a, int width) {
#ifdef __CUDA_ARCH__
  return __clzll(a) - (64 - width);
#else
  return a == 0 ? width : __builtin_clzll(a) - (64 - width);
#endif
}

// Returns a loop's next index, or `end` where `index + step` could overflow.
template <typename T> OPSMITH_INLINE T advance(T index, T step, T end) {
  return uint64_t(end) - uint64_t(index) > uint64_t(step) ? index + step : end;
}

// Rounds toward zero and clamps. NaN gives 0.
template <typename F, typename T> OPSMITH_INLINE T saturate(F x, T lowest, T highest) {
  return x != x ? 0 : x <= F(lowest) ? lowest : x >= F(highest) ? highest : T(x);
}

// Returns a double that rounds to a 16-bit float as the integer itself does.
template <typename T> OPSMITH_INLINE double roundToOdd(T a) {
  constexpr T lowBits = 2047;
  bool isExact = double(a) > -0x1p53 && double(a) < 0x1p53;
  return double(isExact || !(a & lowBits) ? a : (a & ~lowBits) | (lowBits + 1));
}

// These round once, and are never contracted into an FMA.
#ifdef __CUDA_ARCH__
OPSMITH_INLINE float add(float a, float b) { return __fadd_rn(a, b); }
OPSMITH_INLINE double add(double a, double b) { return __dadd_rn(a, b); }
OPSMITH_INLINE float subtract(float a, float b) { return __fsub_rn(a, b); }
OPSMITH_INLINE double subtract(double a, double b) { return __dsub_rn(a, b); }
OPSMITH_INLINE float multiply(float a, float b) { return __fmul_rn(a, b); }
OPSMITH_INLINE double multiply(double a, double b) { return __dmul_rn(a, b); }
#else
template <typename T> OPSMITH_INLINE T materialize(T value) {
  volatile T rounded = value;
  return rounded;
}
template <typename T> OPSMITH_INLINE T add(T a, T b) { return materialize(a) + materialize(b); }
template <typename T> OPSMITH_INLINE T subtract(T a, T b) { return add(a, -b); }
template <typename T> OPSMITH_INLINE T multiply(T a, T b) { return materialize(a * b); }
#endif

// Returns `product + addend` rounded to odd, from the error term of the TwoSum algorithm.
OPSMITH_INLINE double addRoundingToOdd(double product, double addend) {
  double sum = add(product, addend), part = subtract(sum, product);
  double error = add(subtract(product, subtract(sum, part)), subtract(addend, part));
  int64_t bits = bitCast<int64_t>(sum);
  if (!(error < 0 || error > 0) || bits % 2 != 0)
    return sum;
  return bitCast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}
OPSMITH_INLINE float fusedMultiplyAdd(float a, float b, float c) { return fmaf(a, b, c); }
OPSMITH_INLINE double fusedMultiplyAdd(double a, double b, double c) { return fma(a, b, c); }
OPSMITH_INLINE __half fusedMultiplyAdd(__half a, __half b, __half c) {
#ifdef __CUDA_ARCH__
  return __hfma(a, b, c);
#else
  return toHalf(addRoundingToOdd(double(toFloat(a)) * toFloat(b), toFloat(c)));
#endif
}
OPSMITH_INLINE __nv_bfloat16 fusedMultiplyAdd(__nv_bfloat16 a, __nv_bfloat16 b, __nv_bfloat16 c) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __hfma(a, b, c);
#else
  return toBFloat16(addRoundingToOdd(double(toFloat(a)) * toFloat(b), toFloat(c)));
#endif
}

template <typename T> OPSMITH_INLINE T floatPower(T base, int64_t exponent) {
  if (exponent == 2 || exponent == 3)
    return multiply(multiply(base, base), exponent == 2 ? T(1) : base);
  // An exponent above 2^53 loses its parity as a double.
  double magnitude = pow(fabs(double(base)), double(exponent));
  return T(exponent % 2 == 0 ? magnitude : copysign(magnitude, double(base)));
}
OPSMITH_INLINE float reciprocalSqrt(float a) { return 1 / sqrtf(a); }
OPSMITH_INLINE double reciprocalSqrt(double a) { return 1 / sqrt(a); }

// -0 is below +0. `maximum` propagates a NaN, and `maxNumber` ignores one.
template <typename T> OPSMITH_INLINE T maximum(T a, T b) {
  return a == b ? (a == 0 ? a + b : a) : a > b || a != a ? a : b;
}
template <typename T> OPSMITH_INLINE T minimum(T a, T b) { return -maximum(-a, -b); }
#ifdef __CUDA_ARCH__
template <typename T> OPSMITH_INLINE T maxNumber(T a, T b) { return fmax(a, b); }
template <typename T> OPSMITH_INLINE T minNumber(T a, T b) { return fmin(a, b); }
#else
template <typename T> OPSMITH_INLINE T maxNumber(T a, T b) {
  return a != a ? b : b != b ? a : maximum(a, b);
}
template <typename T> OPSMITH_INLINE T minNumber(T a, T b) { return -maxNumber(-a, -b); }
#endif

// Waits for the stream, and reads one element of device memory.
template <typename T>
cudaError_t fetch(T &value, const T *base, int64_t index, cudaStream_t stream) {
  OPSMITH_TRY(cudaMemcpyAsync(&value, base + index, sizeof value, cudaMemcpyDeviceToHost, stream));
  return cudaStreamSynchronize(stream);
}

// The caller passes null for an output that it does not need.
inline void setOutput(int64_t *output, int index, int64_t value) {
  if (output)
    output[index] = value;
}

// A launcher's workspace: the caller's, or a new allocation if the caller passes null.
class WorkspaceLease {
public:
  static constexpr int kAlignment = 256;
  explicit WorkspaceLease(cudaStream_t stream) : allocation(stream) {}

  cudaError_t acquire(void *supplied, int64_t suppliedBytes, int64_t requiredBytes) {
    if (supplied && (suppliedBytes < requiredBytes || uintptr_t(supplied) % kAlignment != 0))
      return cudaErrorInvalidValue;
    OPSMITH_TRY(allocation.allocate(supplied ? 0 : requiredBytes));
    data = supplied ? static_cast<int8_t *>(supplied) : allocation.data;
    return cudaSuccess;
  }
  cudaError_t release() { return allocation.release(); }

  int8_t *data = nullptr;

private:
  Workspace<int8_t> allocation;
};

// Checks a launcher's buffers: each is there and aligned, and none overlaps one that is written.
template <int Count> class Buffers {
public:
  template <typename T> cudaError_t reads(int number, const T *data, int64_t length) {
    return add(number, data, length, false);
  }
  template <typename T> cudaError_t writes(int number, T *data, int64_t length) {
    return add(number, data, length, true);
  }

private:
  template <typename T> cudaError_t add(int number, T *data, int64_t length, bool isWritten) {
    constexpr int64_t width = sizeof(T);
    if (length < 0 || length > INT64_MAX / width || (length && !data) || uintptr_t(data) % width)
      return cudaErrorInvalidValue;
    Range &own = ranges[number] = {reinterpret_cast<const char *>(data), length * width, isWritten};
    for (Range &other : ranges)
      if (&other != &own && (isWritten || other.isWritten) &&
          overlap(own.start, own.bytes, other.start, other.bytes))
        return cudaErrorInvalidValue;
    return cudaSuccess;
  }

  struct Range {
    const char *start;
    int64_t bytes;
    bool isWritten;
  } ranges[Count] = {};
};

} // namespace opsmith
#endif // OPSMITH_HELPERS
