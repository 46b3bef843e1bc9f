// Follows a .cu file, on a GPU and on the emulator alike, and calls its launcher OPSMITH_LAUNCHER
// on data in host memory. OPSMITH_LOAD_WEIGHTS, if defined, is a call that comes first.
namespace opsmith::harness {

template <typename T> constexpr bool isBuffer = false;
template <typename T> constexpr bool isBuffer<T *> = true;
template <typename T> constexpr bool isWritten = isBuffer<T>;
template <typename T> constexpr bool isWritten<const T *> = false;

template <typename T> T takeNext(void **&values) { return *static_cast<T *>(*values++); }

/// A constructor, because braces evaluate arguments in order and a call does not.
template <typename... Parameters> struct Call {
  Call(cudaError_t (*launcher)(Parameters...), Parameters... arguments)
      : status(launcher(arguments...)) {}
  cudaError_t status;
};

struct Buffer : Workspace<char> {
  Buffer() : Workspace(nullptr) {}
};

template <typename... Parameters>
cudaError_t run(cudaError_t (*launcher)(Parameters...), void *const *data, const size_t *bytes) {
  constexpr int stream = sizeof...(Parameters) - 1;
  const bool buffer[] = {isBuffer<Parameters>...};
  const bool written[] = {isWritten<Parameters>...};
  Buffer buffers[stream + 1];
  void *values[stream + 1];
  values[stream] = &buffers[stream].stream;
  for (int i = 0; i != stream; ++i) {
    values[i] = buffer[i] ? &buffers[i].data : data[i];
    if (!buffer[i] || bytes[i] == 0)
      continue;
    OPSMITH_TRY(buffers[i].allocate(bytes[i]));
    OPSMITH_TRY(cudaMemcpyAsync(buffers[i].data, data[i], bytes[i], cudaMemcpyHostToDevice, {}));
  }
#ifdef OPSMITH_LOAD_WEIGHTS
  OPSMITH_TRY(OPSMITH_LOAD_WEIGHTS);
#endif
  void **next = values;
  OPSMITH_TRY(Call<Parameters...>{launcher, takeNext<Parameters>(next)...}.status);
  for (int i = 0; i != stream; ++i) {
    if (!written[i] || bytes[i] == 0)
      continue;
    OPSMITH_TRY(cudaMemcpyAsync(data[i], buffers[i].data, bytes[i], cudaMemcpyDeviceToHost, {}));
  }
  return cudaDeviceSynchronize();
}

} // namespace opsmith::harness

/// Returns null, or what went wrong.
extern "C" __attribute__((visibility("default"))) const char *
opsmith_enter([[maybe_unused]] void *device, void *const *data, const size_t *bytes) {
#ifdef OPSMITH_EMULATOR
  opsmith::emulator::device = static_cast<opsmith::emulator::Device *>(device);
#endif
  cudaError_t status = opsmith::harness::run(OPSMITH_LAUNCHER, data, bytes);
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
