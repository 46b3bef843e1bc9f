// Loads the safetensors file that opsmith-cuda wrote with this file.
#ifndef OPSMITH_WEIGHT_LOADER
#define OPSMITH_WEIGHT_LOADER

#include <stdio.h>
#include <stdlib.h>

namespace opsmith {

// A part of the file. The first is its header, which is not copied to the device.
struct WeightSection {
  int64_t byteCount, deviceOffset;
};

// Each device has its own copy of the weights.
class Weights {
public:
  template <size_t Count>
  constexpr Weights(const WeightSection (&sections)[Count], uint64_t checksum)
      : sections(sections), sectionCount(Count), expectedChecksum(checksum) {}

  // After an error, the weights that were loaded before stay in use.
  cudaError_t load(const char *path) {
    Reader reader{path ? fopen(path, "rb") : nullptr};
    if (!reader.file)
      return cudaErrorFileNotFound;
    if (!hasExpectedSize(reader.file))
      return cudaErrorInvalidValue;
    void **slot = nullptr;
    OPSMITH_TRY(findSlot(slot));
    const WeightSection &last = sections[sectionCount - 1];
    OPSMITH_TRY(cudaMalloc(&reader.deviceData, last.deviceOffset + last.byteCount + 1));
    OPSMITH_TRY(copySections(reader));
    OPSMITH_TRY(cudaDeviceSynchronize());
    void *previous = *slot;
    *slot = reader.deviceData;
    reader.deviceData = previous;
    return cudaSuccess;
  }

  cudaError_t release() {
    void **slot = nullptr;
    OPSMITH_TRY(findSlot(slot));
    void *previous = *slot;
    *slot = nullptr;
    return previous ? cudaFree(previous) : cudaSuccess;
  }

  cudaError_t getAddress(void **address) {
    void **slot = nullptr;
    OPSMITH_TRY(findSlot(slot));
    *address = *slot;
    return *address ? cudaSuccess : cudaErrorIllegalState;
  }

private:
  static constexpr int kMaxDeviceCount = 128;
  static constexpr int64_t kChunkBytes = 4 << 20;

  struct Reader {
    FILE *file;
    char *chunk = static_cast<char *>(malloc(kChunkBytes));
    void *deviceData = nullptr;
    ~Reader() {
      if (file)
        fclose(file);
      if (deviceData)
        cudaFree(deviceData);
      free(chunk);
    }
  };

  cudaError_t findSlot(void **&slot) {
    int device = 0;
    OPSMITH_TRY(cudaGetDevice(&device));
    if (device >= kMaxDeviceCount)
      return cudaErrorInvalidDevice;
    slot = &deviceData[device];
    return cudaSuccess;
  }

  bool hasExpectedSize(FILE *file) const {
    int64_t size = 0;
    for (size_t i = 0; i != sectionCount; ++i)
      size += sections[i].byteCount;
    return fseek(file, 0, SEEK_END) == 0 && ftell(file) == size && fseek(file, 0, SEEK_SET) == 0;
  }

  cudaError_t copySections(Reader &reader) const {
    if (!reader.chunk)
      return cudaErrorMemoryAllocation;
    uint64_t checksum = 0;
    for (size_t i = 0; i != sectionCount; ++i) {
      char *target = static_cast<char *>(reader.deviceData) + sections[i].deviceOffset;
      for (int64_t offset = 0; offset < sections[i].byteCount; offset += kChunkBytes) {
        size_t count = min(kChunkBytes, sections[i].byteCount - offset);
        if (fread(reader.chunk, 1, count, reader.file) != count)
          return cudaErrorInvalidValue;
        checksum = updateChecksum(checksum, reader.chunk, count);
        if (i != 0) {
          OPSMITH_TRY(cudaMemcpy(target + offset, reader.chunk, count, cudaMemcpyHostToDevice));
        }
      }
    }
    return checksum == expectedChecksum ? cudaSuccess : cudaErrorInvalidValue;
  }

  const WeightSection *sections;
  size_t sectionCount;
  uint64_t expectedChecksum;
  void *deviceData[kMaxDeviceCount] = {};
};

} // namespace opsmith
#endif // OPSMITH_WEIGHT_LOADER
